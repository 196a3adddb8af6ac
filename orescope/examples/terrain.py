"""A made-up DEM, and most of the mines in it. The rest are for a model to find."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from affine import Affine
from scipy.ndimage import gaussian_filter

from ..data.grid import Grid
from ..data.layer import Layer
from ..data.legends import breaks_of
from ..io.rasterwriter import write_raster
from ..io.tables import write_layer
from ..toolbox.results import Result, Shown, raster
from .drillholes import EXAMPLE_CRS

SHAPE, CELL = (480, 600), 10.0
MINES = 3, 4  # rows and columns of them
BENCH = 12.0  # metres high
PLACE = Affine(CELL, 0, 650_000, 0, -CELL, 3_252_400)
UNRECORDED = [5, 10]


def write(folder: Path, seed: int) -> Result:
    heights, outlines = mined_hills(seed)
    grid = Grid(PLACE, (1, *SHAPE), crs=EXAMPLE_CRS)
    dem = write_raster(folder / "terrain.tif", Layer.of("elevation", grid, heights.round(2)))
    # An older survey of the hills before mining: noisier, too low, and out of place.
    old = _hills(random := np.random.default_rng(seed)) + random.normal(-1.5, 0.4, SHAPE)
    moved = replace(grid, transform=Affine.translation(-6, 4) @ PLACE)
    before = write_raster(folder / "terrain_before.tif", Layer.of("elevation", moved, old.round(2)))
    known = shapely.transform(
        np.delete(outlines, UNRECORDED), lambda xy: np.column_stack(PLACE @ tuple(xy.T)).round(1)
    )
    areas = folder / "mined_areas.gpkg"
    write_layer(
        areas, pd.DataFrame({"mine": np.arange(len(known)) + 1}), known, "Polygon", grid.crs
    )
    stops = breaks_of(heights, [0, 25, 50, 75, 100])
    return Result(
        [Shown(areas, "Mined areas"), raster(dem, "Terrain", "Cividis", stops)],
        {"DEM": dem.path, "DEM_BEFORE": before.path, "MINED_AREAS": areas},
    )


def _hills(random: np.random.Generator) -> np.ndarray:
    def noise(cells: float) -> np.ndarray:
        field = gaussian_filter(random.normal(size=SHAPE), cells)
        return field / field.std()

    # Folding noise at zero cuts V-shaped valleys.
    return 900 + 45 * np.abs(noise(22)) + 11 * np.abs(noise(8)) + 40 * noise(50) + 0.8 * noise(2)


def mined_hills(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Elevations in metres, and each mine's outline in columns and rows."""
    hills = _hills(random := np.random.default_rng(seed))
    heights, outlines = hills.copy(), []
    cells, turn = np.mgrid[: SHAPE[0], : SHAPE[1]] + 0.5, np.linspace(-np.pi, np.pi, 73)
    for index, place in enumerate(np.ndindex(MINES)):
        centre = np.add(place, random.uniform(0.3, 0.7, 2)) * SHAPE / MINES
        lobes = sum(
            random.uniform(0.05, 0.15) * np.cos(k * turn + random.uniform(0, 7)) for k in (2, 3)
        )
        rim = random.uniform(22, 34) * np.add(1, lobes)
        down, across = cells[0] - centre[0], cells[1] - centre[1]
        inward = (np.interp(np.arctan2(down, across), turn, rim) - np.hypot(down, across)) * CELL
        inside = inward > 0
        ground, depth = hills[inside], inward[inside]
        if index % 3:
            worked = np.maximum(ground - 0.45 * depth, ground.min() - 2 * BENCH)
        else:
            worked = np.minimum(ground + 0.45 * depth, ground.max() + BENCH / 2)
        benched = (worked // BENCH + np.clip((worked / BENCH % 1 - 0.5) * 4 + 0.5, 0, 1)) * BENCH
        heights[inside] += (benched - ground) * np.minimum(depth / (2 * CELL), 1)
        outlines.append(
            shapely.Polygon(centre[::-1] + rim[:, None] * np.c_[np.cos(turn), np.sin(turn)])
        )
    return heights + random.normal(0, 0.15, SHAPE), np.array(outlines)
