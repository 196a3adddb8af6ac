"""An airborne survey of the example district: its total magnetic field, and its radiometrics."""

from pathlib import Path

import numpy as np
import rasterio

from ..data.grid import Grid
from ..data.layer import Layer
from ..io.rasterwriter import write_raster
from ..io.warping import burned

STRENGTH, INCLINATION, DECLINATION = 49_500, 47.0, 0.3  # of the Earth's field there, in 2020
DEPTH, THICKNESS = 400, 3000  # of the magnetic rocks below the aircraft, in metres
# For each unit: its field at the pole in nT, K in %, and Th and U in ppm.
ROCKS = np.array([[600, 3.0, 16, 4.0], [250, 1.8, 6, 1.5], [0, 0.3, 2, 2.2], [20, 1.2, 11, 1.6]])


def write(folder: Path, units: np.ndarray, grid: Grid, seed: int) -> dict[str, Path]:
    random = np.random.default_rng(seed)
    unit = burned(units, np.arange(len(units)), grid, grid.whole).astype(int)
    rocks = np.moveaxis(ROCKS[unit], -1, 0) * random.normal(1, 0.12, (4, *unit.shape))
    paths = {name.upper(): folder / f"{name}.tif" for name in ("magnetics", "radiometrics")}
    field = STRENGTH + _anomaly(rocks[0], grid.spacing[1])
    write_raster(paths["MAGNETICS"], Layer.of("TMI", grid, field))
    with rasterio.open(paths["MAGNETICS"]) as model:
        profile = model.profile | {"count": 3}
    with rasterio.open(paths["RADIOMETRICS"], "w", **profile) as file:
        file.write(rocks[1:])
        file.descriptions = "K_pct", "eTh_ppm", "eU_ppm"
        file.update_tags(NAME="radiometrics")
    return paths


def _anomaly(magnetisation: np.ndarray, cell: float) -> np.ndarray:
    """Of a level slab (Blakely 1995, chapter 11)."""
    wide = np.pad(magnetisation, 32, "edge")
    north = -2 * np.pi * np.fft.fftfreq(wide.shape[0], cell)[:, None]
    east = 2 * np.pi * np.fft.rfftfreq(wide.shape[1], cell)
    k, (dip, azimuth) = np.hypot(east, north), np.radians([INCLINATION, DECLINATION])
    along = (east * np.sin(azimuth) + north * np.cos(azimuth)) / np.maximum(k, 1e-12)
    slab = np.exp(-k * DEPTH) * -np.expm1(-k * THICKNESS)
    spectrum = np.fft.rfft2(wide) * slab * (np.sin(dip) + 1j * np.cos(dip) * along) ** 2
    return np.fft.irfft2(spectrum, wide.shape)[32:-32, 32:-32]
