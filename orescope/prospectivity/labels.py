"""Read known ore: samples with a cut-off, deposits as points or polygons, or a raster."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import shapely

from ..data.dates import read_years
from ..data.grid import Grid, Window, first_cell
from ..data.layer import Layer
from ..data.points import Points
from ..data.table import Table
from ..feedback import InputError, log, some
from ..grids.evidence import read_layer
from ..io.points import read_points
from ..io.rasters import RasterInput
from ..io.shapes import read_shapes, shapes_in
from ..io.tables import TableInput, read_table
from ..io.warping import aligned, burned
from .effort import Effort, named_cover, read_effort, telltale_extent
from .known import Known, deposit_cells, drawn_from

SIZE_RANGE = 1000  # deposits that are this much smaller than the largest all count alike


@dataclass(frozen=True)
class Labels:
    known: Known
    meaning: str  # of "ore"
    truth: Layer | None = None  # every cell's label, where rows are drawn from cells
    field: str | None = None
    cutoff: float | None = None
    points: Points | None = None  # that the rows came from
    effort: Effort | None = None


def read_labels(
    layers: list[Layer],
    known: TableInput | None,
    ore_field: str | None,
    cutoff: float | None,
    ore: RasterInput | None,
    hole_field: str | None,
    seed: int,
) -> tuple[list[Layer], Labels]:
    """Also returns the layers as validation is to treat them."""
    grid = layers[0].grid
    if ore is not None and known is None:
        truth, meaning = _ore_raster(read_layer(ore), cutoff, layers[0])
        drawn = drawn_from(truth, layers, seed)
        if only_ore := bool(drawn.ore.all()) and cutoff is None:  # the rest is nodata
            marked = truth.read
            truth = replace(truth, read=lambda window: np.nan_to_num(marked(window)))
            drawn = drawn_from(truth, layers, seed)
        labels = Labels(
            replace(drawn, unlabelled=only_ore or not (grid.is_3d or cutoff)),
            meaning,
            truth,
            None,
            cutoff,
        )
    elif known is not None and ore is None:
        points = points_on(grid, known, hole_field)
        if ore_field:
            labels = _labelled_samples(points, grid, ore_field, cutoff)
        else:
            truth = deposit_cells(grid, _deposits(points, grid, cutoff, layers))
            labels = Labels(
                replace(drawn_from(truth, layers, seed), unlabelled=True),
                f"a cell with a deposit of '{points.table.name}'",
                truth,
            )
        labels = replace(labels, points=points)
    else:
        raise InputError("Give either known points or an ore raster, and not both.")
    inside = grid.holds(labels.known.cells)
    if inside.any() and not inside.all():
        log.warning(
            "%d of %d known samples lie outside the grid, and are not used.",
            (~inside).sum(),
            len(inside),
        )
    found = labels.known.ore[inside]
    if not len(found):
        raise InputError(
            f"No known ground lies where there is evidence ({grid.describe()}). Check its CRS and "
            "elevations."
        )
    if found.all() or not found.any():
        raise InputError(
            f"{'All' if found.any() else 'None'} of the known ground with evidence is ore "
            f"({labels.meaning}), but learning needs both ore and barren ground. Check the "
            "cut-off and its unit; in a raster, barren is 0, not nodata."
        )
    if labels.truth and not grid.is_3d:  # soils and surveys owe nothing to a list of deposits
        layers = [
            layer
            if layer.recipe and layer.recipe.samples.holes is not None
            else replace(layer, recipe=None, altered=False)
            for layer in layers
        ]
    return layers, labels


def under_cover(
    labels: Labels,
    layers: list[Layer],
    shapes: TableInput | None,
    raster: RasterInput | Layer | None,
    seed: int,
    find_cover: bool,
) -> Labels:
    """With the background drawn from ground that was explored as the deposits' ground was."""
    has_cover = shapes is not None or raster is not None
    if not (labels.truth and labels.known.unlabelled) or labels.truth.grid.is_3d:
        if not has_cover:
            return labels
        raise InputError(
            "A layer of cover needs maps, and known deposits with no grade field. Samples already "
            "show where people looked, so leave the cover out."
        )
    if find_cover and not has_cover:
        cells, is_ore = labels.known.cells, labels.known.ore
        has_cover = bool(raster := named_cover(layers, cells[is_ore], cells[~is_ore]))
    if not (extent := telltale_extent(labels.known, layers)) and not has_cover:
        return labels
    effort = read_effort(shapes, raster, extent, labels.truth, layers)
    known = drawn_from(truth := effort.matched(labels.truth, seed), layers, seed)
    known = replace(known, unlabelled=True, zones=effort.zones.at(known.cells).astype(int))
    return replace(labels, known=known, truth=truth, effort=effort)


def dated(labels: Labels, field: str) -> Labels:
    """A cell has the year of its first deposit."""
    points = _points_for(labels, "date", field)
    table, column = points.table, points.table.column(field)
    years = read_years(table, column)
    if np.isnan(years).all():
        raise InputError(
            f"Column '{column}' of '{table.name}' holds no dates "
            f"({some(np.unique(table.labels(column)), 4)}). Choose a column of years or of dates."
        )
    if np.isnan(years).any():
        log.warning(
            "%s: row %s has no year in '%s'. It takes no part in the test by date, but the final "
            "map learns from it.",
            table.name,
            some(dict.fromkeys(table.rows[np.isnan(years)])),
            column,
        )
    if labels.truth:
        dates = _of_cells(labels, points, years, "min")
    else:
        dates = years[np.isfinite(points.values(labels.field or ""))]
    return replace(labels, known=replace(labels.known, dates=dates))


def sized(labels: Labels, field: str) -> Labels:
    """By the cube root of size, so that one giant cannot outweigh a whole district."""
    points = _points_for(labels, "size", field)
    table, column = points.table, points.table.column(field)
    if not labels.truth:
        raise InputError("Samples have no size. Leave out either the size or the grade field.")
    cells = table.cells(column)
    if (is_odd := cells.is_text | (cells.values < 0)).any() or not (cells.values > 0).any():
        example = (
            f", but row {table.rows[is_odd][0]} has '{table.labels(column)[is_odd][0]}'"
            if is_odd.any()
            else ""
        )
        raise InputError(
            f"Column '{column}' of '{table.name}' must hold sizes above 0, such as tonnes"
            f"{example}. Leave an unknown size empty."
        )
    if (is_blank := ~(cells.values > 0)).any():
        log.info(
            "%d deposits have no size, and count as the smallest.", len(set(table.rows[is_blank]))
        )
    # The cells of an outline share its weight.
    shares = pd.Series(table.rows).groupby(table.rows).transform("size").to_numpy()
    sizes = np.nan_to_num(_of_cells(labels, points, cells.values, "max"))
    least = max(sizes.max() / SIZE_RANGE, sizes[sizes > 0].min(initial=np.inf))
    cell_counts = np.nan_to_num(_of_cells(labels, points, shares, "min"), nan=1)
    emphasis = np.cbrt(np.maximum(sizes / least, 1)) / cell_counts
    return replace(labels, known=replace(labels.known, emphasis=emphasis))


def _points_for(labels: Labels, what: str, field: str) -> Points:
    if labels.points is None:
        raise InputError(
            f"A raster of ore has no {what} field '{field}'. Give the deposits as a vector layer."
        )
    return labels.points


def _of_cells(labels: Labels, points: Points, values: np.ndarray, how: str) -> np.ndarray:
    """For each known row, one value of the deposits in its cell; NaN in the background."""
    assert labels.truth
    cells = labels.truth.grid.locate(points.xyz[points.placed])
    found = pd.Series(values[points.placed], dtype=float).groupby(list(cells.T)).agg(how)
    return found.reindex(pd.MultiIndex.from_arrays(labels.known.cells.T)).to_numpy()


def points_on(grid: Grid, source: TableInput, hole_field: str | None) -> Points:
    """Polygons give the centres of their cells, and one too small for any a point of its own."""
    table = read_table(source)
    if (
        table.geometry is not None
        and not grid.is_3d
        and (
            (shapely.get_dimensions(table.geometry) == 2)
            | (shapely.get_num_geometries(table.geometry) > 1)
        ).any()
    ):
        table = _as_points(read_shapes(table), grid)
    points = read_points(table, hole_field, not grid.is_3d, grid.crs)
    if points.crs and not grid.crs:
        log.warning("The rasters have no CRS, and are taken to be in %s.", points.crs.name)
    if grid.is_3d and not points.is_3d:
        raise InputError(
            f"The rasters are block models, but '{points.table.name}' has no elevations. Use 3D "
            "points, such as composites."
        )
    return points


def _as_points(table: Table, grid: Grid) -> Table:
    parts, row = shapely.get_parts(shapes_in(table, grid.crs), return_index=True)
    areas, xy, owners = np.flatnonzero(shapely.get_dimensions(parts) == 2), [], []
    for window in grid.windows():
        owner = burned(parts[areas], areas, grid, window)[None]
        xy.append(grid.centres(np.argwhere(owner >= 0) + first_cell(window))[:, :2])
        owners.append(owner[owner >= 0].astype(int))
    small = np.setdiff1d(np.arange(len(parts)), np.concatenate(owners))
    points = np.r_[shapely.points(np.concatenate(xy)), shapely.point_on_surface(parts[small])]
    return Table(
        table.name, table.frame.iloc[row[np.concatenate([*owners, small])]], grid.crs, points
    )


def cutoff_for(values: np.ndarray, field: str, cutoff: float | None) -> float:
    """A field of 0 and 1 needs none."""
    if cutoff is None and not np.isin(values[np.isfinite(values)], [0, 1]).all():
        raise InputError(
            f"'{field}' holds grades, from {np.nanmin(values):g} to {np.nanmax(values):g}. Give "
            "the cut-off at which they are ore."
        )
    return 1.0 if cutoff is None else cutoff


def _labelled_samples(points: Points, grid: Grid, ore_field: str, cutoff: float | None) -> Labels:
    field = points.table.column(ore_field)
    samples = points.samples(field)
    cutoff = cutoff_for(samples.values, field, cutoff)
    known = Known(
        grid.locate(samples.xyz),
        samples.xyz,
        samples.values >= cutoff,
        np.ones(len(samples)),
        samples.holes,
        grades=None if np.isin(samples.values, [0, 1]).all() else samples.values,
    )
    return Labels(known, f"{field} of {cutoff:g} or more", None, field, cutoff)


def _deposits(points: Points, grid: Grid, cutoff: float | None, layers: list[Layer]) -> np.ndarray:
    table = points.table
    if cutoff is not None or points.depths() is not None:
        raise InputError(
            f"With no ore field, every point of '{table.name}' would count as a deposit. Choose "
            "the field that holds the grade."
        )
    cells = grid.locate(points.xyz[points.placed])
    unseen = np.all([np.isnan(layer.at(cells)) for layer in layers], axis=0)
    table.log_left_out(np.flatnonzero(points.placed)[unseen], "having no evidence")
    return cells


def _ore_raster(raster: Layer, cutoff: float | None, like: Layer) -> tuple[Layer, str]:
    def read(window: Window) -> np.ndarray:
        values = raster.read(window)
        if cutoff is None and (values % 1 > 0).any():
            raise InputError(
                f"'{raster.name}' holds grades, not 0 for barren and 1 for ore. Give the cut-off "
                "at which they are ore."
            )
        is_ore = values > 0 if cutoff is None else values >= np.float32(cutoff)
        return np.where(np.isnan(values), values, is_ore)

    truth = Layer(raster.name, raster.grid, read, {0: "other", 1: "ore"})
    truth = aligned(truth, like.grid, by_highest=not like.grid.is_3d)  # a deposit may be one cell
    return truth, f"'{raster.name}' {'above 0' if cutoff is None else f'of {cutoff:g} or more'}"
