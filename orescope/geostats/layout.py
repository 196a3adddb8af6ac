"""Lay a grid over samples, and tell its rock from its air."""

import numpy as np
from affine import Affine
from pyproj import CRS

from ..feedback import InputError
from ..grid import Grid, Window, round_size

USUAL_BLOCKS = 4_000_000  # the most that a default block size gives
USUAL_CELLS = 250_000


def lay_out(
    xyz: np.ndarray,
    is_3d: bool,
    crs: CRS | None,
    spacing: float,
    margin: float,
    block_size: float | None = None,
    block_height: float | None = None,
    extent: list[float] | None = None,
    z_min: float | None = None,
    z_max: float | None = None,
) -> Grid:
    """A grid from its top north-west corner. `extent` is west, south, east, north.

    Sides that are not given lie `margin` past the samples, on whole blocks. The default block is
    about a quarter of the `spacing` between holes, as smaller ones only look more precise.
    """
    low, high = xyz.min(axis=0) - margin, xyz.max(axis=0) + np.array([margin, margin, 0])
    west, south, east, north = extent or (np.nan,) * 4
    given_low, given_high = (
        np.array([west, south, z_min], float),
        np.array([east, north, z_max], float),
    )
    low, high = (
        np.where(np.isnan(given_low), low, given_low),
        np.where(np.isnan(given_high), high, given_high),
    )
    axes = 3 if is_3d else 2
    for axis, name in enumerate(("Easting", "Northing", "Elevation")[:axes]):
        if not low[axis] < high[axis]:
            raise InputError(
                f"{name} would run from {low[axis]:.10g} up to {high[axis]:.10g}, which leaves no "
                "blocks. Check the extent, and the lowest and highest elevation."
            )
    finest = (np.prod((high - low)[:axes]) / (USUAL_BLOCKS if is_3d else USUAL_CELLS)) ** (1 / axes)
    width = block_size or round_size(max(spacing / 5, finest))
    size = np.array([width, width, block_height or width])
    low = np.where(np.isnan(given_low), np.floor(low / size) * size, low)
    high = np.where(np.isnan(given_high), np.ceil(high / size) * size, high)
    if z_max is None and z_min is not None:
        high[2] = low[2] + np.ceil((high[2] - low[2]) / size[2] - 1e-6) * size[2]
    columns, rows, levels = (max(int(count), 1) for count in np.ceil((high - low) / size - 1e-6))

    transform = Affine(width, 0, low[0], 0, -width, high[1])
    if is_3d:
        grid = Grid(transform, (levels, rows, columns), float(high[2]), float(size[2]), crs)
    else:
        grid = Grid(transform, (1, rows, columns), crs=crs)
    grid.check_size()
    return grid


def with_samples_buried(ground: np.ndarray, grid: Grid, xyz: np.ndarray) -> np.ndarray:
    """Raise the ground over any block that holds a sample, since that is rock."""
    cells = grid.locate(xyz)
    cells = cells[grid.holds(cells * [0, 1, 1])]
    raised = ground.copy()
    np.maximum.at(raised, (cells[:, 1], cells[:, 2]), grid.centres(cells)[:, 2] + 1e-6)
    return raised


def rock(grid: Grid, window: Window, ground: np.ndarray) -> np.ndarray:
    """Which of a window's blocks have their centre under the ground."""
    return grid.elevations(window[0])[:, None, None] <= ground[window[1:]]
