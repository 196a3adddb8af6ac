"""Filters for magnetic and gravity grids. The formulas are in Blakely (1995), chapter 12."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.layer import Layer
from ..data.rounding import round_size, significant
from ..feedback import InputError, check_choice, log
from ..grids.kinds import is_named_tmi
from ..grids.rims import without_zero_rim
from .fourier import Response, Transform, Waves
from .frames import Frame, Frames
from .mainfield import main_field, survey_date

TITLES = {
    "rtp": "reduced to the pole",
    "rte": "reduced to the equator",
    "upward": "continued {height:g} m up",
    "downward": "continued {depth:g} m down",
    "residual": "residual from {height:g} m up",
    "vertical_derivative": "vertical derivative",
    "second_vertical_derivative": "second vertical derivative",
    "x_derivative": "derivative along x",
    "y_derivative": "derivative along y",
    "horizontal_gradient": "horizontal gradient",
    "analytic_signal": "analytic signal",
    "tilt": "tilt",
    "lowpass": "low pass ({wavelength:g} m)",
    "highpass": "high pass ({wavelength:g} m)",
    "bandpass": "band pass ({wavelength:g} to {long_wavelength:g} m)",
}
ROLL_OFFS = "gaussian", "butterworth"
MOST_CELLS = 200_000_000
LEAST_SIDE, MOST_SIDE = 8, 50_000
MOST_GAIN = 10.0
X, Y = np.eye(2)


@dataclass(frozen=True)
class Settings:
    """Lengths are in metres and angles in degrees, whatever the grid's CRS."""

    height: float | None = None
    wavelength: float | None = None
    long_wavelength: float | None = None
    inclination: float | None = None
    declination: float | None = None
    date: str | None = None
    to_pole: bool = False
    most_gain: float = MOST_GAIN
    roll_off: str = ROLL_OFFS[0]
    padding: bool = True


class Filters:
    """The filters of one map. They share its transform, and its three derivatives."""

    def __init__(self, layer: Layer, settings: Settings) -> None:
        check_map(layer)
        _check_grid(layer)
        self.layer, self.settings = layer, settings
        self.frames = Frames(layer.grid, layer.name)
        self.cell = significant(self.frames.middle.spacing.max(), 3)
        self.height = settings.height or round_size(10 * self.cell)
        self.depth = settings.height or self.cell
        self.wavelength = settings.wavelength or round_size(20 * self.cell)
        self.long_wavelength = settings.long_wavelength or 5 * self.wavelength
        self.date = survey_date(settings.date)
        check_choice("The roll-off", settings.roll_off, ROLL_OFFS)

    def for_edges(self) -> Filters:
        """The edges of a total magnetic field lie beside its contacts, so it is reduced first."""
        if self.settings.to_pole or not is_named_tmi(self.layer.name):
            return self
        log.info("By its name, '%s' is reduced to the pole for its edges.", self.layer.name)
        return Filters(self.layer, replace(self.settings, to_pole=True))

    def title(self, name: str) -> str:
        first = f"{TITLES['rtp']}, " if self._is_after_pole(name) else ""
        return first + TITLES[name].format_map(vars(self))

    def name_of(self, name: str) -> str:
        """As evidence, such as `TMI_rtp_upward_500m`, so that no two results have one name."""
        sizes = re.findall(r"{(\w+):g}", TITLES.get(name, ""))
        parts = [name, *(f"{getattr(self, size):g}m" for size in sizes)]
        return "_".join([self.layer.name, *["rtp"] * self._is_after_pole(name), *parts])

    def _is_after_pole(self, name: str) -> bool:
        return self.settings.to_pole and name not in ("rtp", "rte")

    def __getitem__(self, name: str) -> np.ndarray:
        """As (rows, columns), with NaN where the map has none."""
        check_choice("The filter", name, TITLES)
        match name:
            case "rtp":
                return self.transform.filtered(self._to_pole, self._field)
            case "rte":
                return self.transform.filtered(self._to_equator, self._field)
            case "upward":
                return self.upward(self.height)
            case "downward":
                return self._apply(self._downward)
            case "residual":
                return self._apply(lambda waves: -np.expm1(-self.height * waves.k))
            case "vertical_derivative":
                return self._vertical
            case "second_vertical_derivative":
                return self._apply(lambda waves: waves.k**2)
            case "x_derivative":
                return self._apply(_unchanged, X)
            case "y_derivative":
                return self._apply(_unchanged, Y)
            case "horizontal_gradient":
                return self._horizontal
            case "analytic_signal":
                return np.hypot(self._horizontal, self._vertical)
            case "tilt":
                tilt = np.arctan2(self._vertical, self._horizontal)
                return np.degrees(tilt, out=tilt)
            case "lowpass":
                return self._apply(lambda waves: self._lowpass(waves, self.wavelength))
            case "highpass":
                return self._apply(lambda waves: 1 - self._lowpass(waves, self.wavelength))
            case _:
                if self.long_wavelength <= self.wavelength:
                    raise InputError(
                        f"The band's long wavelength ({self.long_wavelength:g} m) is not above its "
                        f"short one ({self.wavelength:g} m). Give a longer one."
                    )
                return self._apply(self._bandpass)

    def upward(self, height: float, along: np.ndarray | None = None) -> np.ndarray:
        """The field at a height in metres, or its derivative `along` a vector (x, y) there."""
        return self._apply(lambda waves: np.exp(-height * waves.k), along)

    def vertical_derivative(self, height: float) -> np.ndarray:
        """At a height in metres. It is taken downward, so that it is positive over a source."""
        return self._apply(lambda waves: waves.k * np.exp(-height * waves.k))

    def angles(self, frame: Frame) -> tuple[float, float]:
        """The inclination and declination of the field: as given, or else from the IGRF."""
        inclination, declination = self.settings.inclination, self.settings.declination
        if inclination is not None and declination is not None:
            return inclination, declination
        if frame.place is None:
            raise InputError(
                f"'{self.layer.name}' has no CRS that says where on Earth it is, so the field "
                "there is not known. Assign it its CRS, or give both the inclination and the "
                "declination."
            )
        found = main_field(*frame.place, self.date)
        return (
            found[0] if inclination is None else inclination,
            found[1] if declination is None else declination,
        )

    @cached_property
    def transform(self) -> Transform:
        grid = self.layer.grid
        values = np.empty(grid.shape, np.float32)
        for window in grid.windows():
            values[window] = np.where(np.isfinite(part := self.layer.read(window)), part, np.nan)
        if np.isnan(values).all():
            raise InputError(f"'{self.layer.name}' has no values. Check its nodata setting.")
        held = without_zero_rim(replace(self.layer, read=values.__getitem__))
        return Transform(held.read(grid.whole)[0], self.frames, self.settings.padding)

    @cached_property
    def _vertical(self) -> np.ndarray:
        return self._apply(lambda waves: waves.k)

    @cached_property
    def _horizontal(self) -> np.ndarray:
        return np.hypot(self._apply(_unchanged, X), self._apply(_unchanged, Y))

    def _apply(self, response: Response, along: np.ndarray | None = None) -> np.ndarray:
        if not self.settings.to_pole:
            return self.transform.filtered(response, None, along)
        return self.transform.filtered(
            lambda waves: response(waves) * self._to_pole(waves), self._field, along
        )

    def _field(self, frame: Frame) -> np.ndarray:
        return frame.direction(*self.angles(frame))

    def _to_pole(self, waves: Waves) -> np.ndarray:
        """Near the equator, bodies that strike along the field give almost no anomaly, and to
        restore them would amplify noise. The phase is corrected in full, but the gain is limited.
        """
        field, k = self._field(waves.frame), waves.k
        with np.errstate(invalid="ignore", divide="ignore"):
            # The field and the magnetisation each weaken and shift a wave by this much.
            factor = float(field[2]) - 1j * (waves.along(field) / k)
            strength = np.maximum(factor.real**2 + factor.imag**2, 1e-12)
            gain = factor**2 * (np.minimum(1 / strength, self.settings.most_gain) / strength)
        gain[k == 0] = 1
        return gain

    def _to_equator(self, waves: Waves) -> np.ndarray:
        level = waves.frame.direction(0, self.angles(waves.frame)[1])
        field, k = self._field(waves.frame), waves.k
        with np.errstate(invalid="ignore", divide="ignore"):
            gain = (waves.along(level) / (waves.along(field) - 1j * float(field[2]) * k)) ** 2
        return np.where(np.isfinite(gain), gain, np.complex64(1))

    def _downward(self, waves: Waves) -> np.ndarray:
        """Tikhonov's filter: the gain follows exp(kh) up to `most_gain`, and then falls again."""
        weakening = np.exp(-self.depth * waves.k)
        turn = 3**0.75 / 4 / self.settings.most_gain
        return weakening**3 / (weakening**4 + turn**4) * (1 + turn**4)

    def _lowpass(self, waves: Waves, wavelength: float) -> np.ndarray:
        ratio = (waves.k * (wavelength / (2 * np.pi))) ** 2
        if self.settings.roll_off == "gaussian":
            return np.exp(-ratio / 2)
        return 1 / (1 + np.minimum(ratio, 1e6) ** 4)

    def _bandpass(self, waves: Waves) -> np.ndarray:
        short, long = self.wavelength, self.long_wavelength
        return self._lowpass(waves, short) * (1 - self._lowpass(waves, long))


def filtered_layers(
    layer: Layer, names: Iterable[str], settings: Settings | None = None
) -> Iterator[Layer]:
    """Each named filter of a map, on the same grid and with the same gaps, as `TMI_tilt`."""
    filters = Filters(layer, settings or Settings())
    for name in names:
        yield replace(
            layer,
            name=f"{layer.name}_{name}",
            read=filters[name][None].__getitem__,
            recipe=None,
            altered=layer.altered or bool(layer.recipe),
            companions={},
            findings=lambda _: {},
        )


def _unchanged(waves: Waves) -> np.ndarray:
    return np.ones((1, 1), np.float32)


def check_map(layer: Layer) -> None:
    if layer.grid.is_3d or layer.classes:
        raise InputError(
            f"'{layer.name}' holds {'classes' if layer.classes else 'blocks'}. Give a map of "
            "measurements, such as a magnetic or gravity grid."
        )


def _check_grid(layer: Layer) -> None:
    grid, (_, rows, columns) = layer.grid, layer.grid.shape
    is_like_degrees = grid.spacing[1:].max() < 0.05 and np.abs(grid.middle).max() < 360
    if is_like_degrees and not (grid.crs and grid.crs.is_geographic):
        raise InputError(
            f"'{layer.name}' has {grid.describe()}, which look like degrees. Assign it its true "
            "CRS, such as EPSG:4326."
        )
    if grid.transform.is_identity:
        raise InputError(
            f"'{layer.name}' does not say where it lies, or how large its cells are. Georeference "
            "it, or export it again as a GeoTIFF."
        )
    if min(rows, columns) < LEAST_SIDE:
        raise InputError(
            f"'{layer.name}' has {columns} x {rows} cells, which is too few to filter. Give a grid "
            f"of at least {LEAST_SIDE} x {LEAST_SIDE}."
        )
    if rows * columns > MOST_CELLS or max(rows, columns) > MOST_SIDE:
        raise InputError(
            f"'{layer.name}' has {columns:,} x {rows:,} cells. The limits for filters are "
            f"{MOST_CELLS:,} cells, and {MOST_SIDE:,} a side. Clip it, or resample it to larger "
            "cells."
        )
