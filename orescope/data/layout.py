"""Lay a grid over samples, and tell its rock from its air."""

from dataclasses import dataclass

import numpy as np
from affine import Affine
from pyproj import CRS

from ..feedback import InputError, log
from .grid import Grid, Window
from .rounding import round_size
from .samples import Samples, hole_spacing

USUAL_BLOCKS = 4_000_000  # the most that a default block size gives
SPARSE_BLOCKS = 20_000_000  # in a box that is mostly undrilled
FINE_STEPS = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10, 20)
USUAL_CELLS = 250_000


@dataclass(frozen=True)
class Layout:
    """What the user set of a grid."""

    block_size: float | None = None
    block_height: float | None = None
    extent: list[float] | None = None  # west, south, east, north
    z_min: float | None = None
    z_max: float | None = None
    rotation: float = 0.0  # the azimuth of the grid's own north

    def template(self, *grids: Grid) -> Grid | None:
        """The grid of the rasters that were given, if any. It overrules the settings."""
        if not grids:
            return None
        if not all(grid.matches(grids[0]) for grid in grids):
            raise InputError(
                f"The domains have {grids[0].describe()}, but the template has "
                f"{grids[1].describe()}. Leave out the template."
            )
        if self != Layout():
            log.warning(
                "The grid is that of the raster given; block size, extent and rotation are not "
                "used."
            )
        return grids[0]

    def around(self, samples: Samples, reach: float = np.inf) -> Grid:
        """With a margin of a hole or two, or else of `reach`, past which nothing is estimated."""
        if not min(self.block_size or 1, self.block_height or 1) > 0:
            raise InputError("The size and height of a block must be over 0.")
        spacing = hole_spacing(samples)
        margin = min(reach, max(1.5 * spacing, 0.1 * np.ptp(samples.xyz, axis=0).max()) or reach)
        is_3d, side = bool(samples.xyz[:, 2].any()), 4 * (spacing or margin)
        drilled = 2 * len(np.unique(samples.xyz // side, axis=0)) * side**3
        return self.over(samples.xyz, is_3d, samples.crs, spacing, margin, drilled)

    def over(
        self,
        xyz: np.ndarray,
        is_3d: bool,
        crs: CRS | None,
        spacing: float,
        margin: float,
        drilled: float = np.inf,
    ) -> Grid:
        """Sides that are not given lie `margin` past the points, on whole blocks.

        The default block is about a quarter of the `spacing` between holes, as smaller ones only
        look more precise. Where the `drilled` volume is a small part of the box, the rest will be
        nodata, so the box can hold more blocks.
        """
        turn = Affine.rotation(-self.rotation)
        xyz = np.column_stack([*(~turn @ (xyz[:, 0], xyz[:, 1])), xyz[:, 2]])
        low, high = xyz.min(axis=0) - margin, xyz.max(axis=0) + np.array([margin, margin, 0])
        west, south, east, north = self.extent or (np.nan,) * 4
        if self.rotation:
            x, y = ~turn @ (np.array([west, west, east, east]), np.array([south, north] * 2))
            west, south, east, north = x.min(), y.min(), x.max(), y.max()
        given_low = np.array([west, south, self.z_min], float)
        given_high = np.array([east, north, self.z_max], float)
        low = np.where(np.isnan(given_low), low, given_low)
        high = np.where(np.isnan(given_high), high, given_high)
        axes = 3 if is_3d else 2
        for axis, name in enumerate(("Easting", "Northing", "Elevation")[:axes]):
            if not low[axis] < high[axis]:
                raise InputError(
                    f"{name} would run from {low[axis]:.10g} up to {high[axis]:.10g}, which leaves "
                    "no blocks. Check the extent, and the lowest and highest elevation."
                )
        box = np.prod((high - low)[:axes])
        least = (
            max(min(box, drilled) / USUAL_BLOCKS, box / SPARSE_BLOCKS)
            if is_3d
            else box / USUAL_CELLS
        )
        finest, usual = least ** (1 / axes), round_size(max(spacing / 5, 1e-9))
        width = self.block_size or (usual if usual >= finest else round_size(finest, FINE_STEPS))
        size = np.array([width, width, self.block_height or width])
        low = np.where(np.isnan(given_low), np.floor(low / size) * size, low)
        high = np.where(np.isnan(given_high), np.ceil(high / size) * size, high)
        if self.z_max is None and self.z_min is not None:
            high[2] = low[2] + np.ceil((high[2] - low[2]) / size[2] - 1e-6) * size[2]
        columns, rows, levels = (max(int(n), 1) for n in np.ceil((high - low) / size - 1e-6))

        transform = turn @ Affine(width, 0, low[0], 0, -width, high[1])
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
