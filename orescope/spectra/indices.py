"""Published band ratios for iron oxide, clay, carbonate and silica, on bare ground only.

The formulas are as Geoscience Australia describes the products of the ASTER Geoscience Map of
Australia, and as github.com/rodreras/awesome-mining-band-ratio lists those of the papers named.
"""

import inspect
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.grid import Window
from ..feedback import InputError, log
from ..io import satellites
from ..io.rasters import RasterInput
from ..io.rasterwriter import RasterWriter, raster_paths
from .scene import ROLES, THERMAL, Scene
from .stripes import gathered, stripes, write_stripes

if TYPE_CHECKING:
    import xarray

COVER = ["water or snow", "bare ground", "plants", "shadow", "cloud", "sparse plants"]
WATER, BARE, PLANTS, SHADOW, CLOUD, SPARSE = range(len(COVER))
GREEN = 0.3  # the NDVI from which a pixel counts as plants
SPARSE_SHARE = 2 / 3  # of that NDVI, from which leaves would pass for hydroxyl minerals
WHITE, OVER_GROUND = 0.3, 3  # cloud's least blue, as reflectance and against the scene's median
DARK = 0.05  # reflectance
FAINTEST = 0.004  # a darker band is noise, and a ratio of it is no measurement


@dataclass(frozen=True)
class Index:
    title: str
    formula: Callable[..., np.ndarray]  # its arguments are roles of `Scene`: b5 is ASTER's band 5

    @property
    def roles(self) -> list[str]:
        return list(inspect.signature(self.formula).parameters)

    @property
    def is_of_hydroxyl(self) -> bool:
        """Whether it reads past 2000 nm, where leaves absorb too."""
        return any(2000 < ROLES[role][0] < 2500 for role in self.roles)


INDICES = {
    "iron_oxide": Index("Iron oxide", lambda red, blue: red / blue),  # USGS Bulletin 1975
    "ferric_iron": Index("Ferric iron", lambda red, green: red / green),  # Rowan and Mars, 2003
    "gossan": Index("Gossan", lambda swir1, red: swir1 / red),  # Volesky and others, 2003
    "clay": Index("Clay and other hydroxyl minerals", lambda swir1, swir2: swir1 / swir2),
    "aloh": Index("White mica and Al clay", lambda b5, b6, b7: (b5 + b7) / b6),  # Rowan and Mars
    "advanced_argillic": Index("Alunite, pyrophyllite and kaolinite", lambda b5, b6: b6 / b5),
    "carbonate": Index(  # Rowan and Mars
        "Carbonate, chlorite and epidote", lambda b7, b8, b9: (b7 + b9) / b8
    ),
    "mgoh": Index("Mg-OH minerals and carbonate", lambda b6, b7, b8, b9: (b6 + b9) / (b7 + b8)),
    "carbonate_thermal": Index("Carbonate, thermal", lambda b13, b14: b13 / b14),  # Ninomiya, 2002
    "silica": Index("Silica", lambda b10, b13: b13 / b10),
    "quartz": Index("Quartz", lambda b10, b11, b12: b11 * b11 / (b10 * b12)),  # Ninomiya
}


class IndexMap:
    """Those of the indices that a scene's bands support, and the cover that hides the ground."""

    def __init__(self, scene: Scene, plants: float = GREEN) -> None:
        self.scene, roles = scene, set(scene.roles)
        self.names = [name for name, index in INDICES.items() if roles >= set(index.roles)]
        if roles - set(THERMAL) and not roles >= {"red", "nir"}:
            raise InputError(
                f"'{scene.label}' lacks a red or a near-infrared band, so plants cannot be told "
                "from clay. Stack those bands with the others."
            )
        if not self.names:
            raise InputError(
                f"'{scene.label}' has the bands of no index. Give surface reflectance from ASTER, "
                "Sentinel-2, Landsat or a hyperspectral sensor, or ASTER's emissivity."
            )
        if lacking := [name for name in ("clay", "carbonate", "silica") if name not in self.names]:
            log.info("Its bands give no index of %s.", " or ".join(lacking))
        if "red" not in roles:
            log.warning("Thermal bands alone do not show plants or water, so none are masked.")
        self._work = partial(_layers, scene, self.names, plants, _cloud_level(scene))

    def stripes(self) -> Iterator[tuple[Window, np.ndarray]]:
        """The cover, and then each index. The last stripe sets `bare_share`."""
        counts = np.zeros(len(COVER), int)
        for window, layers in stripes(self.scene, self._work):
            counts += np.bincount(layers[0][~np.isnan(layers[0])].astype(int), None, len(COVER))
            yield window, layers
        shares = counts / max(counts.sum(), 1)
        self.bare_share = float(shares[BARE])
        listed = ", ".join(f"{s:.0%} {name}" for name, s in zip(COVER, shares, strict=True) if s)
        log.info("The image is %s.", listed)
        if self.bare_share < 0.2:
            log.warning("Little of the ground is bare. Try an image from the dry season.")

    def write(self, folder: Path) -> list[RasterWriter]:
        names = ["cover", *self.names]
        writers = [
            RasterWriter(path, self.scene.grid, name, None if layer else dict(enumerate(COVER)))
            for layer, (name, path) in enumerate(
                zip(names, raster_paths(folder, names), strict=True)
            )
        ]
        write_stripes(self.stripes(), writers)
        return writers


def spectral_indices(
    image: RasterInput,
    sensor: str | None = None,
    bands: str | None = None,
    wavelengths: str | None = None,
    scale: float | None = None,
    offset: float | None = None,
    plants: float = GREEN,
) -> xarray.Dataset:
    """The band ratios that an image supports, and its `cover`. Only bare ground has ratios.

    Parameters
    ----------
    sensor
        "sentinel2", "landsat8", "landsat7" or "aster". By default it is recognised.
    bands
        The sensor's band in each place of the file, such as "2, 3, 4, 8A, 11, 12".
    wavelengths
        In nm, for an image of another sensor that states none.
    scale, offset
        Reflectance is the image's value / scale + offset. By default they are inferred.
    plants
        The NDVI from which a pixel is masked.
    """
    mapped = IndexMap(Scene(image, sensor, bands, wavelengths, scale, offset), plants)
    names = ["cover", *mapped.names]
    layers = gathered(mapped.stripes(), mapped.scene, len(names), "spectralindices")
    result = mapped.scene.grid.to_xarray(**dict(zip(names, layers[:, None], strict=True)))
    result["cover"].attrs["classes"] = json.dumps(dict(enumerate(COVER)))
    return result


def _bluest(bands: dict[str, np.ndarray]) -> np.ndarray:
    return bands.get("blue", bands.get("green", bands["red"]))


def _cloud_level(scene: Scene) -> float:
    """The blue from which white is cloud. A product's quality band knows better."""
    if scene.quality or "red" not in scene.roles:
        return np.inf
    usual = np.nanmedian(_bluest(scene.sample_by_role()))
    return max(WHITE, OVER_GROUND * float(usual))


def cover(bands: dict[str, np.ndarray], plants: float, cloud: float) -> np.ndarray:
    """A code of `COVER` for each pixel, or NaN where there are no data."""
    if "red" not in bands:
        return np.where(np.isnan(sum(bands.values())), np.nan, BARE)
    red, nir = bands["red"], bands["nir"]
    visible, infrared = bands.get("green", red), bands.get("swir1", nir)
    # Iron oxides also rise from red to near infrared, but unlike leaves they go on rising.
    is_leafy = (infrared < 1.5 * nir) & (nir > DARK)
    is_green, is_sparse = (
        is_leafy & (nir - red > least * (nir + red)) for least in (plants, SPARSE_SHARE * plants)
    )
    blue = _bluest(bands)
    is_cloud = (blue > cloud) & (blue > 0.85 * red) & (infrared < 0.85 * nir)  # droplets absorb
    is_wet = (visible > 1.2 * infrared) & (infrared < np.where(visible > 0.4, 0.2, 0.06))
    brightness = (red + nir + infrared) / 3
    return np.select(
        [np.isnan(brightness + visible), is_wet, is_cloud, is_green, brightness < DARK, is_sparse],
        [np.nan, WATER, CLOUD, PLANTS, SHADOW, SPARSE],
        BARE,
    )


def _layers(
    scene: Scene, names: list[str], plants: float, cloud: float, stored: np.ndarray
) -> np.ndarray:
    bands, layers = scene.by_role(stored), np.empty((1 + len(names), len(stored)), np.float32)
    layers[0] = cover(bands, plants, cloud)
    has_data = ~np.isnan(layers[0])
    for band in scene.quality:
        clouds, shadows = satellites.clouds_and_shadows(scene.names[band], stored[:, band])
        layers[0, has_data & shadows], layers[0, has_data & clouds] = SHADOW, CLOUD
    is_sparse = layers[0] == SPARSE
    is_seen = is_sparse | (layers[0] == BARE)
    usable = {r: np.where(is_seen & (each > FAINTEST), each, np.nan) for r, each in bands.items()}
    for layer, name in enumerate(names, 1):
        layers[layer] = INDICES[name].formula(*(usable[role] for role in INDICES[name].roles))
        if INDICES[name].is_of_hydroxyl:
            layers[layer, is_sparse] = np.nan
    return layers
