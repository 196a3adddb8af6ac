"""Read a DEM and known mining areas as labelled ground."""

from dataclasses import replace

import numpy as np
import shapely

from ..data.coordinates import at_zero
from ..data.grid import Grid
from ..data.projections import metres_per_unit
from ..data.rounding import significant
from ..feedback import InputError, log, some
from ..io.shapes import read_area, read_shapes, shapes_in
from ..io.tables import TableInput
from ..io.warping import burned, mask_of
from .dems import Dem, DemInput, read_dem, resampled
from .ground import MINED, OTHER, UNKNOWN, Ground

LEAST_PATCH, MOST_PATCH = 16, 128  # cells
PATCHES_ACROSS = 6  # the fewest, for blocks to be held out
MOST_TESTED = 12_000  # cells, in all folds together
MOST_CELLS = 50_000_000
COARSEST_CELL = 10.0  # metres, of those chosen unasked: benches and dumps still show
POINT_WIDTH = 250.0  # metres, for choosing the cell where nothing has an outline
POINT_RADIUS = 0.1  # of a patch


def read_ground(
    dem: DemInput | Dem,
    known: TableInput,
    area: TableInput | None = None,
    patch_size: int | None = None,
    cell_size: float | None = None,
    radius: float | None = None,
    z_unit: str = "auto",
    seed: int = 0,
    usual_patch: int = 72,
) -> Ground:
    """A DEM with its known mining areas, for `Terrain` to learn from or be tested on.

    Parameters
    ----------
    dem
        The path of a raster, or an `xarray.DataArray`.
    known, area
        GeoDataFrames or paths. All other ground inside `area` counts as not mined.
    patch_size
        In cells. By default it is `usual_patch`, or less where the ground is small.
    cell_size, radius
        In metres: of the network's cells, and of a mine that is given as a point.
    z_unit
        Of the elevations: `metres`, `feet`, or `auto` to take it from the DEM.
    seed
        Draws the cells that validation scores.
    """
    dem, patch, cell = dem if isinstance(dem, Dem) else read_dem(dem, z_unit), patch_size, cell_size
    if patch and not LEAST_PATCH <= patch <= MOST_PATCH:
        raise InputError(
            f"The patch size is in cells, from {LEAST_PATCH} to {MOST_PATCH}, and cannot be "
            f"{patch}. For a wider patch, set a larger cell size."
        )
    table, metres = read_shapes(known), metres_per_unit(dem.crs, dem.name)
    shapes, row = shapely.get_parts(shapes_in(table, dem.crs), return_index=True)
    is_outline = shapely.get_dimensions(shapes) == 2
    if cell and cell < dem.spacing.min() * 0.9:
        raise InputError(
            f"Cells of {cell:g} m are finer than those of '{dem.name}' ({dem.spacing.min():.3g} "
            "m), and would add no detail. Leave the cell size unset, or enlarge it."
        )
    cell = cell or _cell_for(dem, shapes[is_outline], metres, patch or usual_patch, radius)
    bounds = None if area is None else read_area(area, dem.crs)
    grid, heights = _heights(dem, cell, bounds)
    present = ~np.isnan(heights)
    patch = patch or int(np.clip(np.sqrt(present.sum()) / PATCHES_ACROSS, LEAST_PATCH, usual_patch))

    # A point says nothing of where its mine ends, so the ground about it is of neither class.
    reach = max(radius or POINT_RADIUS * patch * cell, cell) / metres
    doubtful = shapely.buffer(shapes[~is_outline], reach + patch * cell / metres / 2)
    shapes[~is_outline] = shapely.buffer(shapes[~is_outline], reach)
    codes = np.r_[np.full(len(doubtful), UNKNOWN), np.full(len(shapes), MINED)]
    labels = burned(np.r_[doubtful, shapes], codes, grid, grid.whole)
    labels = np.nan_to_num(labels, nan=OTHER).astype(np.int8)
    inner = shapely.get_coordinates(shapely.point_on_surface(shapes))  # one may be under a cell
    cells = grid.locate(at_zero(inner))
    labels[tuple(cells[grid.holds(cells), 1:].T)] = MINED
    labels[~present] = UNKNOWN

    inside = "" if area is None else " inside the study area"
    if not (labels == MINED).any():
        raise InputError(
            f"Nothing in '{table.name}' lies on '{dem.name}'{inside}. Check the CRS of each."
        )
    if not (labels == OTHER).any():
        raise InputError(
            f"All of '{dem.name}'{inside} is in or beside '{table.name}', but learning needs other "
            "ground too. Widen the DEM or the study area."
        )
    corners = np.array([[0, 0, 0], [0, *grid.shape[1:]]]) - 0.5
    is_on = shapely.intersects(shapes, shapely.MultiPoint(grid.centres(corners)).envelope)
    if len(off := np.setdiff1d(row, row[is_on])):
        log.warning("%s: row %s left out, being off the ground.", table.name, some(table.rows[off]))
    ground = Ground(heights, labels, cell, patch, grid=grid)
    return replace(ground, cells=ground.draw(MOST_TESTED, seed + 1))


def _cell_for(
    dem: Dem, outlines: np.ndarray, metres: float, patch: int, radius: float | None
) -> float:
    """The DEM's own, or a multiple of it if a patch would be lost inside a mine, as with lidar."""
    own, width = float(np.sqrt(dem.spacing.prod())), 2 * radius if radius else POINT_WIDTH
    if len(outlines):
        width = 2 * shapely.area(outlines).sum() / shapely.length(outlines).sum() * metres
    return significant(own * max(int(min(width / patch, COARSEST_CELL) / own + 1e-6), 1), 6)


def _heights(dem: Dem, cell: float, area: np.ndarray | None) -> tuple[Grid, np.ndarray]:
    whole = dem.grid(cell)
    first, last = np.zeros(2, int), np.array(whole.shape[1:])
    if area is not None:
        ends = whole.locate(np.c_[shapely.total_bounds(area).reshape(2, 2), [0, 0]])[:, 1:]
        first, last = ends.min(axis=0).clip(0, last), (ends.max(axis=0) + 1).clip(0, last)
    rows, columns = map(slice, first.tolist(), last.tolist(), strict=True)
    grid = whole.part(window := (slice(0, 1), rows, columns))
    if grid.size > MOST_CELLS:
        raise InputError(
            f"The ground to learn from has {grid.size:,} cells of {cell:.3g} m; the limit is "
            f"{MOST_CELLS:,}. Give a smaller study area, or a cell size of at least "
            f"{np.ceil(cell * np.sqrt(grid.size / MOST_CELLS) * 1.01):g} m."
        )
    heights = np.full(grid.shape[1:], np.nan, np.float32)
    if grid.size:
        heights = np.concatenate([part[0] for _, part in resampled(dem.layer, whole, window)])
        if area is not None:
            heights *= mask_of(area, grid, grid.whole)
    if np.isnan(heights).all():
        raise InputError(
            f"'{dem.name}' has no elevations{'' if area is None else ' inside the study area'}. "
            "Check its nodata value and its CRS."
        )
    return grid, heights
