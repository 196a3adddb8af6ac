"""Work out an expression over rasters, and pass on their recipes and companions."""

from functools import partial
from pathlib import Path

import numpy as np

from ..data.grid import Grid, Window, cells_of, shape_of
from ..data.layer import Given, Layer, class_pairs
from ..data.provenance import to_record
from ..feedback import InputError, log, steps
from ..io.rasterwriter import RasterWriter
from .checks import CHECKS, passed_on
from .expressions import Expression
from .findings import findings_of
from .recipes import MOST_KEPT_VALUES, Calculated


def calculate(given: list[Layer], expression: str, name: str, path: Path) -> RasterWriter:
    """Each block takes the least of its ingredients' companions, such as the smallest share."""
    grid, by_name = given[0].grid, {layer.name: layer for layer in given}
    formula = Expression(expression, {layer.name: layer.classes or {} for layer in given})
    layers = [by_name[key] for key in formula.layers]
    is_repeatable = any(layer.recipe for layer in layers) and (
        grid.size <= MOST_KEPT_VALUES or all(layer.recipe or layer.classes for layer in layers)
    )
    gaps, lost = np.zeros(grid.shape if is_repeatable else 0, bool), 0
    companions: dict[str, list[Layer]] = {}
    for layer in layers:
        for role, companion in layer.companions.items():
            companions.setdefault(role, []).append(companion)

    classes = {0: "no", 1: "yes"} if formula.is_condition else None
    with RasterWriter(path, grid, name, classes) as writer:
        writer.taught = [footprint for layer in layers for footprint in layer.taught]
        for role, sources in companions.items():
            writer.companion(role, classes=sources[0].classes)
        for window in steps(grid.windows()):
            values = {layer.name: layer.read(window) for layer in layers}
            result = formula(values, partial(_centres, grid, window), shape_of(window))
            writer.write(window, result)
            for role, sources in companions.items():
                least = np.fmin.reduce([each.read(window) for each in sources])
                writer.companions[role].write(window, least)
            missing = [np.isnan(each) for each in values.values()]
            lost += int((np.isnan(result) & ~np.any(missing, axis=0)).sum())
            if is_repeatable:
                gaps[window] = np.isnan(result) & ~np.all(missing, axis=0)
        if not writer.count:
            raise InputError(
                f"The expression {expression} gives no block a value. Check it, and that the "
                "layers overlap."
            )
        if found := passed_on({layer.name: findings_of(layer) for layer in layers}):
            writer.findings[CHECKS] = found
        if is_repeatable:
            writer.record = to_record(_recipe(expression, layers, gaps))
        elif any(layer.recipe or layer.altered for layer in layers):
            writer.tags["ESTIMATED"] = "from samples"
    log.info("%s of %s blocks have a value.", f"{writer.count:,}", f"{grid.size:,}")
    if lost:
        log.warning(
            "%s blocks are nodata by the expression itself: a null, a division by zero or the "
            "like.",
            f"{lost:,}",
        )
    return writer


def _centres(grid: Grid, window: Window) -> np.ndarray:
    return grid.centres(cells_of(window))


def _recipe(expression: str, layers: list[Layer], gaps: np.ndarray) -> Calculated:
    return Calculated(
        expression,
        {layer.name: layer.recipe or Given.of(layer) for layer in layers},
        {layer.name: class_pairs(layer) for layer in layers},
        gaps if gaps.any() else None,
    )
