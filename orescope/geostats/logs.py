"""Logs and assays as samples of classes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from ..blockmodel.outlines import Outline, drawn_samples
from ..data.assays import read_values
from ..data.grid import Grid
from ..data.layout import Layout
from ..data.points import Points, points_of
from ..data.samples import Samples
from ..data.table import Table
from ..drillholes.core import read_core
from ..drillholes.spans import Overlay, Spans, cut, sampled_runs
from ..feedback import InputError, log, some
from .sheets import FEWEST_CUTS

MAX_CLASSES = 60
USUAL_POINTS, MOST_POINTS = 12_000, 500_000
SHELL = ["below", "above"]


def logged_points(
    table: Table, field: str, is_grade: bool, layout: Layout, grid: Grid | None
) -> Points:
    """Intervals are sampled every half block."""
    if layout.block_size and not grid and table.geometry is not None:
        # Refuse too fine a grid now, before its block height samples the logs as finely.
        ends = np.nan_to_num(shapely.get_coordinates(table.geometry, include_z=True))
        layout.over(ends, bool(ends[:, 2].any()), None, 0, 0)
    height = grid.block_height if grid and grid.is_3d else layout.block_height or layout.block_size
    table = _as_points(table, field, is_grade, (height or 10.0) / 2)
    return points_of(table, None, bool(grid and not grid.is_3d), grid.crs if grid else None)


def _as_points(table: Table, field: str, is_grade: bool, length: float) -> Table:
    """Intervals as evenly spaced points, so that each length of core weighs the same."""
    if table.geometry is None or shapely.get_dimensions(table.geometry).max() < 1:
        return table
    core = read_core(table)
    values = read_values(table, field) if is_grade else core.logged(field)
    if not pd.notna(values).any():
        raise InputError(
            f"Column '{field}' of '{table.name}' holds no {'numbers' if is_grade else 'names'}. "
            "Choose another."
        )
    if not is_grade and pd.Series(values).nunique() <= MAX_CLASSES:
        # A unit that is thinner than a sample would lose every vote.
        finest = core.spans.length.sum() / USUAL_POINTS
        length = min(length, max(_thinnest(core.spans, values) / 1.5, finest))
    length = max(length, core.spans.length.sum() / MOST_POINTS)
    spans = cut(sampled_runs(core.spans[pd.notna(values)], length), length)
    overlay = Overlay(core.spans, spans)
    frame = pd.DataFrame(
        {"hole": core.names[spans.hole], "from_depth": spans.top, "to_depth": spans.bottom}
    )
    frame[field] = overlay.mean(values)[0] if is_grade else overlay.majority(values)
    return Table(
        table.name,
        frame,
        table.crs,
        shapely.points(core.at(spans.hole, (spans.top + spans.bottom) / 2)),
    )


def _thinnest(spans: Spans, labels: np.ndarray) -> float:
    """The least, among the units that are met often, of their median lengths along a hole."""
    units = [sampled_runs(spans[labels == name], 0.002) for name in pd.unique(labels) if name]
    often = [np.median(runs.length) for runs in units if len(runs) >= FEWEST_CUTS]
    return float(min(often, default=np.inf))


def coded(points: Points, field: str, cutoff: float | None) -> tuple[Samples, list[str]]:
    """Samples whose values are codes, and the codes' names."""
    if cutoff is not None:
        samples = points.samples(field)
        if not np.ptp(above := (samples.values >= cutoff).astype(float)):
            raise InputError(
                f"{field} runs from {samples.values.min():g} to {samples.values.max():g}, so a "
                f"cut-off of {cutoff:g} makes no shell. Check its unit."
            )
        return replace(samples, values=above), list(SHELL)
    labels = pd.Series(points.table.labels(field))
    rows = (labels != "").to_numpy() & points.placed
    codes, folded = pd.factorize(labels[rows].str.casefold(), sort=True)
    if not 1 <= len(folded) <= MAX_CLASSES:
        raise InputError(
            f"Column '{field}' of '{points.table.name}' has {len(folded):,} different values, and "
            f"1 to {MAX_CLASSES} classes can be modelled. Group them or, for a grade, give a "
            "cut-off."
        )
    if blank := (labels == "").sum():
        log.info("%s: %d samples are not logged.", field, blank)
    names = labels[rows].groupby(codes).agg(lambda spellings: spellings.mode()[0])
    return replace(points.all_rows()[rows], values=codes.astype(float)), list(names)


def with_outlines(
    outlines: list[Outline], names: list[str], grid: Grid, logged: Samples
) -> tuple[list[str], Samples | None]:
    """The classes, with any that only the outlines have; and the blocks that the outlines fix."""
    if not outlines:
        return names, None
    known = {name.casefold(): name for name in names}
    for label in sorted({each.label for each in outlines}):
        if label.casefold() not in known:
            log.warning(
                "The outlines' '%s' is not among the logged %s, so it is a new class.",
                label,
                some(names),
            )
            known[label.casefold()] = label
    codes = [list(known).index(each.label.casefold()) for each in outlines]
    drawn = drawn_samples(outlines, codes, grid, logged)
    log.info("%d outline(s) fix %d blocks.", len(outlines), len(drawn))
    return list(known.values()), drawn
