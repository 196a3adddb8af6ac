"""The two tables of an announcement: intercepts with their richer parts, and collars."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame

from ..data.angles import azimuth_of, dip_of
from ..data.rounding import significant
from ..data.table import Table
from ..feedback import InputError, some
from ..io.tables import clear_of
from .intercepts import Intercepts
from .spans import LEAST_GAP

NO_INTERCEPT, NO_ASSAYS, OPEN = "no significant intercept", "no assays", "open: no assays below"


def published_table(made: Intercepts, including: float | None) -> pd.DataFrame:
    """By hole and depth. `interval` is "intercept", "including" or, for a hole with none, empty."""
    core, spans, wholes = made.core, made.spans, made.lines()
    is_known = core.is_filled | made.grades[made.name].notna().to_numpy()
    last = pd.Series(core.spans.bottom[is_known]).groupby(core.spans.hole[is_known]).max()
    is_open = spans.bottom >= last[spans.hole].to_numpy() - LEAST_GAP
    numbers = list(wholes.columns[1 : 4 + made.grades.shape[1]])  # the depths, length and grades
    numbers.insert(3, "true_width")
    rows = pd.concat([wholes, parts := made.included(including)])
    table = clear_of(rows[["hole", *numbers]], ("interval", "note"))
    grades = table.columns[5:]
    table[grades] = table[grades].map(lambda grade: significant(grade, 4))
    table.insert(1, "interval", ["intercept"] * len(wholes) + ["including"] * len(parts))
    table["note"] = [*np.where(is_open, OPEN, ""), *[""] * len(parts)]
    results = _results(made, core.names)
    barren = pd.DataFrame({"hole": core.names, "interval": "", "note": results})
    table = pd.concat([table.sort_index(kind="stable"), barren[results == NO_INTERCEPT]])
    return table.sort_values("hole", kind="stable", ignore_index=True)


def _results(made: Intercepts, names: np.ndarray) -> np.ndarray:
    core = made.core
    assayed = core.names[np.unique(core.spans.hole[made.grades[made.name].notna()])]
    kinds = [pd.Index(names).isin(each) for each in (core.names[made.spans.hole], assayed)]
    return np.select(kinds, ["intercept", NO_INTERCEPT], NO_ASSAYS)


def collar_table(made: Intercepts, traces: Table | None) -> GeoDataFrame:
    """Every hole, with its azimuth from grid north and its dip, which is negative down.

    Without `traces`, no depth is known, nor the collar of a hole whose intervals start below it.
    """
    core = made.core
    if traces is None:
        names, crs, depths = core.names, core.table.crs, np.full(len(core.names), np.nan)
        lines, starts = np.full(len(names), None), core.spans.top < LEAST_GAP
        lines[core.spans.hole[starts]] = np.asarray(core.table.geometry)[starts]
    else:
        (names, lines), crs = _whole_holes(traces, core.names), traces.crs
        xyz, line = shapely.get_coordinates(lines, include_z=True, return_index=True)
        steps = np.linalg.norm(np.diff(xyz, axis=0), axis=1) * (np.diff(line) == 0)
        depths = np.bincount(line[1:], steps, len(names))
        if "total_depth" in traces.columns:  # a trace may end at the last survey or sample
            depths[np.isnan(traces.numbers("total_depth"))] = np.nan
    xyz, line = shapely.get_coordinates(lines, include_z=True, return_index=True)
    placed, first = np.unique(line, return_index=True)
    collars, headings = np.full((2, len(names), 3), np.nan)
    collars[placed], headings[placed] = xyz[first], xyz[first + 1] - xyz[first]
    headings[~headings.any(axis=1)] = depths[depths == 0] = np.nan  # a collar, and no more
    azimuth, dip = azimuth_of(headings).round() % 360, dip_of(headings).round()
    table = pd.DataFrame(collars.round(2), columns=["easting", "northing", "elevation"]).assign(
        azimuth=np.where(np.abs(dip) == 90, 0, azimuth),
        dip=dip + 0.0,
        total_depth=depths.round(2),
        result=_results(made, names),
    )
    table.insert(0, "hole", names)
    points = np.where(np.isnan(collars[:, 0]), np.array(None), shapely.points(collars))
    return GeoDataFrame(table, geometry=points, crs=crs).sort_values("hole", ignore_index=True)


def _whole_holes(traces: Table, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lines, names = traces.geometry, traces.labels(traces.require("hole"))
    is_3d = (
        lines is not None and ((shapely.get_dimensions(lines) == 1) & shapely.has_z(lines)).all()
    )
    if not is_3d or pd.Index(names).has_duplicates:
        raise InputError(
            f"'{traces.name}' does not have one 3D line for each hole. Use the traces that "
            "Desurvey makes."
        )
    if missing := sorted(set(wanted) - set(names)):
        raise InputError(
            f"'{traces.name}' has no trace of {some(missing)}. Use the traces and the assays of "
            "one run of Desurvey."
        )
    return names, np.asarray(lines)
