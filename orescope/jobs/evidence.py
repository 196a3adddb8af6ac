"""Read evidence rasters and known ore, for the jobs that learn from them."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..evidence.known import Known, deposit_cells, drawn_from
from ..evidence.layers import Layer, common_grid
from ..evidence.recipes import NO_CLASS, from_record
from ..feedback import InputError, log, some
from ..grid import Grid, Window
from ..io.rasters import Raster, RasterInput
from ..io.tables import TableInput
from .samples import Points, read_points


def read_layers(
    evidence: list[RasterInput], names: str | None = None, recipes: bool = True
) -> list[Layer]:
    """On one grid, with distinct names. Checking `recipes` costs a pass over each raster."""
    rasters = [Raster(each) for each in evidence]
    if not rasters:
        raise InputError("There is no evidence. Choose at least one raster.")
    called = [raster.name for raster in rasters]
    if names:
        called = [name.strip() for name in re.split("[;,；，\n]", names) if name.strip()]
        if len(called) != len(rasters):
            raise InputError(
                f"There are {len(rasters)} evidence layers but {len(called)} names. Give one for "
                "each, in order, with commas between."
            )
    if twice := [name for name, count in Counter(map(str.casefold, called)).items() if count > 1]:
        name = next(name for name in called if name.casefold() == twice[0])
        raise InputError(
            f"Several evidence layers are called '{name}'. Remove one, or give each its own name "
            "under NAMES."
        )
    layers = [as_layer(raster, name, recipes) for raster, name in zip(rasters, called, strict=True)]
    common_grid(layers)
    return layers


def as_layer(raster: Raster, name: str, with_recipe: bool) -> Layer:
    record = raster.record() if with_recipe else None
    recipe = from_record(record) if record else None
    return Layer(
        name, raster.grid, raster.read, raster.classes, recipe, raster.has_record and not record
    )


def read_classes(source: RasterInput) -> Layer:
    """A class raster. One from elsewhere has its codes as names."""
    (layer,) = read_layers([source])
    if layer.classes:
        return layer
    codes: set[float] = set()
    for window in layer.grid.windows():
        values = layer.read(window)
        codes |= set(np.unique(values[~np.isnan(values)])[: NO_CLASS + 1].tolist())
        if not codes <= set(range(NO_CLASS)):
            break
    if not codes or not codes <= set(range(NO_CLASS)):
        raise InputError(
            f"'{layer.name}' is not a class raster: its values must be whole numbers from 0 to "
            f"{NO_CLASS - 1}. Make one with Model domains, Flag solids or the Block calculator."
        )
    return replace(layer, classes={int(code): f"{code:g}" for code in sorted(codes)})


@dataclass(frozen=True)
class Labels:
    known: Known
    meaning: str  # of "ore"
    truth: Layer | None = None  # every cell's label, where rows are drawn from cells
    field: str | None = None
    cutoff: float | None = None


def read_labels(
    layers: list[Layer],
    known: TableInput | None,
    ore_field: str | None,
    cutoff: float | None,
    ore: RasterInput | None,
    hole_field: str | None,
    seed: int,
) -> Labels:
    grid = layers[0].grid
    if ore and not known:
        truth, meaning = _ore_raster(Raster(ore), cutoff, layers[0])
        labels = Labels(drawn_from(truth, layers, seed), meaning, truth, cutoff=cutoff)
    elif known and not ore:
        points = points_on(grid, known, hole_field)
        if ore_field:
            labels = _labelled_samples(points, grid, ore_field, cutoff)
        else:
            truth = deposit_cells(grid, _deposits(points, grid, cutoff, layers))
            labels = Labels(
                drawn_from(truth, layers, seed),
                f"a cell with a point of '{points.table.name}'",
                truth,
            )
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
    return labels


def points_on(grid: Grid, source: TableInput, hole_field: str | None) -> Points:
    points = read_points(source, hole_field, not grid.is_3d, grid.crs)
    if grid.is_3d and not points.is_3d:
        raise InputError(
            f"The rasters are block models, but '{points.table.name}' has no elevations. Use 3D "
            "points, such as composites."
        )
    return points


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
    if unseen.any():
        log.warning(
            "%s: row %s left out, having no evidence.",
            table.name,
            some(table.rows[points.placed][unseen]),
        )
    return cells


def _ore_raster(raster: Raster, cutoff: float | None, like: Layer) -> tuple[Layer, str]:
    def read(window: Window) -> np.ndarray:
        values = raster.read(window)
        if cutoff is None and (values % 1 > 0).any():
            raise InputError(
                f"'{raster.label}' holds grades, not 0 for barren and 1 for ore. Give the cut-off "
                "at which they are ore."
            )
        is_ore = values > 0 if cutoff is None else values >= np.float32(cutoff)
        return np.where(np.isnan(values), values, is_ore)

    truth = Layer(raster.name, raster.grid, read)
    common_grid([like, truth])
    return truth, f"'{raster.name}' {'above 0' if cutoff is None else f'of {cutoff:g} or more'}"
