"""An image as the few bands that geological ratios use, whichever sensor took it."""

import re

import numpy as np

from ..data.bands import Bands
from ..feedback import InputError, log
from ..io import satellites
from ..io.images import Image
from ..io.rasters import RasterInput
from ..io.wavelengths import typed_wavelengths
from .resampling import resampling

ROLES = {  # nm: the centre, the width, and how far from that centre a sensor's band may lie
    "blue": (485, 60, 35),
    "green": (560, 60, 25),
    "red": (660, 40, 30),
    "nir": (860, 40, 60),
    "swir1": (1630, 90, 70),
    "swir2": (2202, 175, 25),
    "b5": (2165, 40, 12),
    "b6": (2205, 40, 12),
    "b7": (2260, 50, 12),
    "b8": (2330, 70, 12),
    "b9": (2395, 70, 12),
    "b10": (8300, 350, 120),
    "b11": (8650, 350, 120),
    "b12": (9100, 350, 120),
    "b13": (10_600, 700, 150),
    "b14": (11_300, 700, 150),
}
THERMAL = ["b10", "b11", "b12", "b13", "b14"]
MOST_BANDS = 30  # of a multispectral image
C1, C2 = 1.191e8, 14_388.0  # Planck's constants, for W/m2/sr/um, micrometres and kelvin


class Scene(Image):
    """Each of `roles` is one of the image's bands, or a mean of a hyperspectral image's."""

    def __init__(
        self,
        given: RasterInput,
        sensor: str | None = None,
        listed: str | None = None,
        wavelengths: str | None = None,
        scale: float | None = None,
        offset: float | None = None,
    ) -> None:
        self._open(given)
        files = getattr(self.cube, "files", self.cube.names)
        self.names = [name or file for name, file in zip(self.cube.names, files, strict=True)]
        self._weights: np.ndarray | None = None
        self._is_radiance = False
        is_quality = [re.search(satellites.QUALITY, satellites.plain(n)) for n in self.names]
        self.quality = [band for band, found in enumerate(is_quality) if found]
        if len(self.names) > MOST_BANDS:
            super().__init__(given, wavelengths)
            self._resample(scale, offset)
            return
        self.indexes = np.arange(len(self.names))
        if not len(sample := self._scattered()):
            raise InputError(f"'{self.label}' has no pixel with values. Check its nodata.")
        if (named := re.sub(r"\W|_", "", (wavelengths or "").lower())) in satellites.CENTRES:
            sensor, wavelengths = named, None
        try:
            sensor, centres = self._recognised(sample, sensor, listed, wavelengths)
            self._choose(centres, sample)
            self._scale(sensor, sample, scale, offset)
        except InputError as cause:
            raise InputError(f"'{self.label}' cannot be used: {cause}.") from cause

    def by_role(self, stored: np.ndarray) -> dict[str, np.ndarray]:
        """Reflectance, or emissivity in the thermal bands, with NaN for nodata."""
        return self._by_role(self.reflectance(stored))

    def sample_by_role(self) -> dict[str, np.ndarray]:
        return self._by_role(self._scattered())

    def _by_role(self, values: np.ndarray) -> dict[str, np.ndarray]:
        values = values if self._weights is None else values @ self._weights
        bands = dict(zip(self.roles, np.ascontiguousarray(values.T), strict=True))
        return bands | _emissivity(bands) if self._is_radiance else bands

    def _resample(self, scale: float | None, offset: float | None) -> None:
        if not self.bands.are_known:
            raise InputError(
                f"'{self.label}' states no wavelengths. List them in nm, {satellites.ADVANCED}."
            )
        self.rescale(scale, offset)
        centres, widths, _ = np.array(list(ROLES.values()), float).T
        weights, covered = resampling(self.bands, Bands(centres, widths))
        self.roles = [role for role, is_there in zip(ROLES, covered, strict=True) if is_there]
        log.info("%s: its %s are averaged to the satellites' bands.", self.label, self.bands)
        if self.roles:
            self.keep(used := weights.sum(axis=1) > 0)
            self._weights = weights[used]

    def _recognised(
        self, sample: np.ndarray, sensor: str | None, listed: str | None, wavelengths: str | None
    ) -> tuple[str | None, np.ndarray]:
        """The sensor, and each band's wavelength in nm: NaN if it is of no use."""
        names = re.split(r"[,;\s]+", listed.strip()) if listed else self.names
        if len(names) != len(self.names):
            raise InputError(
                f"it has {len(self.names)} bands, but '{listed}' names {len(names)}. Name each "
                "band, in the file's order"
            )
        sensor = sensor or satellites.marked_sensor([*names, self.label])
        stated = (
            typed_wavelengths(wavelengths, names) if wavelengths else self.cube.wavelengths()
        )[0]
        if stated is not None and not listed:
            centres = np.where(stated < 100, 1000 * stated, stated)
            return sensor or satellites.nearest_sensor(centres), centres
        if (coloured := satellites.colour_centres(names)) is not None:
            return sensor or "sentinel2", coloured  # of the three, only its offset is in doubt
        numbers = satellites.band_numbers(names)
        if listed and not numbers:
            raise InputError(f"'{listed}' is no list of bands. Write it as 2, 3, 4, 8A, 11, 12")
        found = sensor or satellites.sensor_of(numbers, sample)
        if not numbers:
            numbers = satellites.stacked_numbers(found, sample)
            (log.info if sensor else log.warning)(
                f"The bands of '{self.label}' have no names. They are taken as "
                f"{satellites.TITLES[found]}'s {', '.join(numbers)}."
            )
        return found, np.array([satellites.CENTRES[found].get(each, np.nan) for each in numbers])

    def _choose(self, centres: np.ndarray, sample: np.ndarray) -> None:
        is_live = (np.nan_to_num(sample) > 0).mean(axis=0) > 0.5
        if len(empty := np.flatnonzero(~is_live & np.isfinite(centres))):
            log.warning("%s: band %s is empty.", self.label, ", ".join(map(str, empty + 1)))
        chosen = {}
        for role, (centre, _, reach) in ROLES.items():
            apart = np.where(is_live & self.cube.good, np.abs(centres - centre), np.nan)
            if (apart <= reach).any():
                chosen[role] = int(np.nanargmin(apart))
        if "b5" not in chosen:  # a broad band lies there, and it is no narrow one
            chosen.pop("b6", None)
        self.roles, self.indexes = list(chosen), np.array(list(chosen.values()), int)
        listing = ", ".join(f"{role} = {band + 1}" for role, band in chosen.items())
        log.info("%s: the bands in use, by their place in the file, are %s.", self.label, listing)

    def _scale(
        self, sensor: str | None, sample: np.ndarray, scale: float | None, offset: float | None
    ) -> None:
        """As given; else by the file's tags; else as that sensor's products are."""
        stored = dict(zip(self.roles, sample.T[self.indexes], strict=True))
        self._gain[:], self._offset[:] = self.cube.scaling
        if {"red", "nir"} <= set(reflected := {r: stored[r] for r in stored if r not in THERMAL}):
            own = self.indexes[: len(reflected)]
            if scale or (self._gain[own] == 1).all():
                names = [*self.names, self.label]
                scale = scale or self.cube.scale
                scale = scale or satellites.scale_of(sensor, reflected, names, offset)
                self._gain[own], self._offset[own] = 1 / scale, 0
            scale = 1 / float(self._gain[own[0]])
            if offset is not None:
                self._offset[own] = offset
            elif not self._offset[own].any():
                self._offset[own] = satellites.offset_of(sensor, reflected, scale)
            added = self._offset[own[0]]
            log.info("%s: reflectance is taken as value / %g %+g.", self.label, scale, added)
        if "b13" in stored:
            gain = self._gain[self.indexes[self.roles.index("b13")]]
            self._check_thermal(float(gain * np.nanmedian(stored["b13"])))

    def _check_thermal(self, level: float) -> None:
        """At 10.6 micrometres, all ground has an emissivity near 1."""
        self._is_radiance = 3 < level < 20
        if self._is_radiance or any(0.7 < level / unit <= 1.02 for unit in (1, 1000, 10_000)):
            return
        log.warning(
            "The thermal bands of '%s' hold neither emissivity nor radiance, and are not used. "
            "For silica, use ASTER's emissivity product, AST_05.",
            self.label,
        )
        kept = [role not in THERMAL for role in self.roles]
        self.roles, self.indexes = self.roles[: sum(kept)], self.indexes[kept]


def _emissivity(radiance: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Relative to band 13, which gives the temperature. Otherwise ratios would map warm slopes."""
    microns = {role: ROLES[role][0] / 1000 for role in THERMAL if role in radiance}
    with np.errstate(all="ignore"):
        kelvin = C2 / microns["b13"] / np.log1p(C1 / microns["b13"] ** 5 / radiance["b13"])
        return {
            role: radiance[role] * um**5 * np.expm1(C2 / um / kelvin) / C1
            for role, um in microns.items()
        }
