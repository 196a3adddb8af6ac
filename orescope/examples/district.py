"""A district that lies mostly under cover, whose true deposits are known.

Its iron oxide copper deposits lie in dense, magnetic alteration near faults, under cover as often
as not. Only those in outcrop were found. Outcrop also shows in the potassium, in the geological map
and in the small faults that could be mapped there, and none of those says where ore is.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio.features
import shapely
from affine import Affine
from scipy.ndimage import distance_transform_edt, gaussian_filter

from ..data.grid import Grid
from ..data.layer import Layer
from ..io.rasterwriter import write_raster
from ..io.tables import write_layer
from .drillholes import EXAMPLE_CRS

SHAPE, CELL = (180, 240), 500.0
PLACE = Affine(CELL, 0, 580_000, 0, -CELL, 3_340_000)
INCLINATION = 46.0  # degrees, as at that place; the declination there is about 0
OUTCROP, DEPOSITS, COLLARS = 0.3, 240, 600
UNITS = ["granite", "volcanics", "schist", "gneiss", "alluvium", "sand plain"]
DEPTHS = np.array([150.0, 400.0, 700.0])  # m under the survey, at which fields are worked out


@dataclass(frozen=True)
class District:
    """The paths of its files."""

    magnetics: Path  # total field anomaly, nT
    gravity: Path  # mGal
    potassium: Path  # %
    thickness: Path  # of the cover, m
    units: Path  # polygons with `unit`, as mapped at the surface
    faults: Path
    cover: Path  # polygons
    collars: Path  # where people drilled
    area: Path
    found: Path  # deposits with `year` and `tonnes`
    truth: Path  # all deposits, with `covered` too


def plant(folder: Path, seed: int = 0) -> District:
    random, grid = np.random.default_rng(seed), Grid(PLACE, (1, *SHAPE), crs=EXAMPLE_CRS)
    xy = grid.plan().reshape(-1, 2)
    area = shapely.box(*rasterio.transform.array_bounds(*SHAPE, PLACE))

    def field(metres: float) -> np.ndarray:
        values = gaussian_filter(random.normal(size=SHAPE), metres / CELL, mode="wrap")
        return (values - values.mean()) / values.std()

    def drawn(odds: np.ndarray, count: int) -> np.ndarray:
        return random.choice(odds.size, count, replace=False, p=odds.ravel() / odds.sum())

    relief = field(7_000) + 0.25 * field(1_500)
    thickness = 200 * (np.quantile(relief, 1 - OUTCROP) - relief).clip(0)
    is_outcrop = thickness == 0
    basement = np.argmax([field(4_000) for _ in range(4)], axis=0)
    surface = np.where(is_outcrop, basement, 4 + (field(6_000) > 0))

    major = _faults(random, xy[drawn(np.ones(SHAPE), 36)], 4_000, area)
    minor = _faults(random, xy[drawn(1.0 * is_outcrop, 60)], 600, area)
    is_fault = rasterio.features.rasterize(major, SHAPE, transform=PLACE)
    to_fault = CELL * distance_transform_edt(1 - is_fault)
    alteration = np.logaddexp(0, 3 * (field(1_600) - 0.6)) / 3
    odds = (0.02 + alteration**2) * (0.08 + np.exp(-to_fault / 1_500))
    # Barren rocks are magnetic or dense too, so no one layer gives the deposits away.
    magnetic = 1.5 * alteration + np.array([0.1, 0.5, 0, 0.2])[basement] + 0.25 * field(1_200)
    dense = 200 * alteration + np.array([-60, 30, 0, 10])[basement] + 30 * field(2_000)
    rasters = {
        "magnetics": _seen(magnetic, thickness, True) + 40 * field(12_000) + 3 * field(200),
        "gravity": _seen(dense, thickness, False) + 2 * field(15_000) + 0.1 * field(200),
        "potassium": (0.6 + 2 * gaussian_filter(1.0 * is_outcrop, 1)) * np.exp(0.2 * field(800)),
        "thickness": thickness,
    }
    paths = {name: folder / f"{name}.tif" for name in rasters}
    for name, values in rasters.items():
        write_raster(paths[name], Layer.of(name, grid, values.round(3)))

    cells = drawn(odds, DEPOSITS)
    is_found, size = is_outcrop.ravel()[cells], random.normal(size=DEPOSITS)
    year = (1975 - 12 * size + 20 * random.normal(size=DEPOSITS)).clip(1890, 2024).round()
    deposits = pd.DataFrame(
        {
            "deposit": np.arange(DEPOSITS) + 1,
            "tonnes": (2e6 * np.exp(1.5 * size)).round(-3),
            "year": pd.Series(year).where(is_found).astype("Int64"),
            "covered": ~is_found,
        }
    )
    sites = shapely.points(xy[cells] + random.uniform(-0.4, 0.4, (DEPOSITS, 2)) * CELL)
    faults, holes = np.r_[major, minor], xy[drawn(0.01 + np.exp(-thickness / 15), COLLARS)]
    layers = {
        "units": ([_outline(surface == code) for code in range(len(UNITS))], {"unit": UNITS}),
        "faults": (faults, {"fault": np.arange(len(faults)) + 1}),
        "cover": ([_outline(~is_outcrop)], {"name": ["cover"]}),
        "collars": (shapely.points(holes), {"hole": [f"RC{n + 1:03}" for n in range(COLLARS)]}),
        "area": ([area], {"name": ["district"]}),
        "found": (sites[is_found], deposits[is_found].drop(columns="covered")),
        "truth": (sites, deposits),
    }
    for name, (shapes, columns) in layers.items():
        paths[name] = folder / f"{name}.gpkg"
        write_layer(paths[name], pd.DataFrame(columns), np.array(shapes), crs=EXAMPLE_CRS)
    return District(**paths)


def _faults(
    random: np.random.Generator, middles: np.ndarray, stride: float, area: shapely.Polygon
) -> np.ndarray:
    """Wavy lines of two strikes."""
    count = len(middles)
    bearings = random.choice([0.5, 2.1], (count, 1)) + random.normal(0, 0.1, (count, 9)).cumsum(1)
    paths = (stride * np.stack([np.cos(bearings), np.sin(bearings)], axis=-1)).cumsum(axis=1)
    return shapely.intersection(shapely.linestrings(middles[:, None] + paths - paths[:, 4:5]), area)


def _outline(mask: np.ndarray) -> shapely.MultiPolygon:
    parts = rasterio.features.shapes(mask.astype(np.uint8), mask, transform=PLACE)
    return shapely.MultiPolygon([shapely.geometry.shape(part) for part, _ in parts])


def _seen(source: np.ndarray, thickness: np.ndarray, is_magnetic: bool) -> np.ndarray:
    """The field of a slab 1.5 km thick under the cover, after Blakely (1995), chapter 11.

    `source` is its magnetisation in A/m, which gives nT, or its density in kg/m³, which gives mGal.
    """
    north = -2 * np.pi * np.fft.fftfreq(SHAPE[0], CELL)[:, None]
    k = np.hypot(north, 2 * np.pi * np.fft.rfftfreq(SHAPE[1], CELL)).clip(1e-12)
    slab, dip = (
        np.fft.rfft2(source - source.mean()) * -np.expm1(-k * 1_500),
        np.radians(INCLINATION),
    )
    if is_magnetic:
        slab *= 2 * np.pi * 100 * (np.sin(dip) + 1j * np.cos(dip) * north / k) ** 2
    else:
        slab *= 2 * np.pi * 6.674e-6 / k
    shares = [np.interp(DEPTHS[0] + thickness, DEPTHS, row) for row in np.eye(len(DEPTHS))]
    fields = [np.fft.irfft2(slab * np.exp(-k * depth), SHAPE) for depth in DEPTHS]
    return np.sum(np.multiply(shares, fields), axis=0)
