"""Read an interval table, and check its depths and values."""

import numpy as np
import pandas as pd

from ..data.assays import AssayRules, is_measured, read_grades
from ..data.table import Table
from ..feedback import InputError, log
from .collars import Collars
from .problems import Problems
from .trajectory import MAX_DEPTH, depth_key

TOUCHING = 0.001  # depths this close differ by rounding alone


def read_intervals(
    collars: Collars,
    table: Table,
    columns: dict[str, str | None],
    rules: AssayRules,
    problems: Problems,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, pd.DataFrame]:
    """The hole, top, bottom and values of each usable row, sorted by hole and depth.

    The values are indexed by their place in the table.
    """
    keys = [collars.shared_id(table, columns.get("hole"))]
    keys += [table.require(role, columns.get(role)) for role in ("from", "to")]
    scale = collars.units.of_depth(keys[1]), collars.units.of_depth(keys[2])
    table.log_use(**dict(zip(("hole", "from", "to"), keys, strict=True)))
    if scale[0] != 1:
        log.info("%s: depths are multiplied by %.6g to give map units.", table.name, scale[0])
    hole, names = collars.match(table, keys[0], problems)
    top, bottom = table.numbers(keys[1]) * scale[0], table.numbers(keys[2]) * scale[1]

    usable = (top >= 0) & (top < bottom) & (bottom <= MAX_DEPTH)
    bad = np.flatnonzero((hole >= 0) & ~usable)
    written = (
        f"from '{a}' to '{b}'"
        for a, b in table.frame[keys[1:]].iloc[bad].astype(object).fillna("").to_numpy()
    )
    problems.add("depths unusable", table, bad, names, written)
    rows = np.flatnonzero((hole >= 0) & usable)
    if not len(rows):
        raise InputError(
            f"No row of '{table.name}' has a '{keys[1]}' of 0 or more and a greater '{keys[2]}'. "
            "Check the from and to columns."
        )

    rows = rows[np.argsort(hole[rows], kind="stable")]
    steps_back = np.diff(depth_key(hole[rows], top[rows]), prepend=-1) < 0
    problems.add("rows out of order", table, rows[steps_back], names, depth=top)
    rows = rows[np.lexsort((bottom[rows], top[rows], hole[rows]))]
    _check_depths(collars, table, rows, hole, names, top, bottom, problems)

    values: dict[str, np.ndarray] = {}
    for column in (column for column in table.columns if column not in keys):
        if is_measured(table, column):
            grades, applied = read_grades(table, column, rules)
            values[column] = grades[rows]
            for rule, where in applied.items():
                at = rows[where[rows]]
                cells = (f"{column} = {cell}" for cell in table.frame[column].iloc[at])
                problems.add(rule, table, at, names, cells, top)
        else:
            labels = table.labels(column)[rows]
            values[column] = np.where(labels == "", np.array(None), labels)
    frame = pd.DataFrame(values, index=rows)
    if values:
        blank = rows[frame.isna().all(axis=1).to_numpy()]
        lengths = _lengths((bottom - top)[blank], collars.units.name)
        problems.add("blank row", table, blank, names, lengths, top)
    collars.note(
        problems, "hole has no intervals", ~np.isin(np.arange(len(collars.rows)), hole[rows])
    )
    return hole[rows], top[rows], bottom[rows], frame


def _check_depths(
    collars: Collars,
    table: Table,
    rows: np.ndarray,
    hole: np.ndarray,
    names: np.ndarray,
    top: np.ndarray,
    bottom: np.ndarray,
    problems: Problems,
) -> None:
    start, end = depth_key(hole[rows], top[rows]), depth_key(hole[rows], bottom[rows])
    reached = np.r_[-1, np.maximum.accumulate(end)[:-1]]
    follows = np.diff(hole[rows], prepend=-1) == 0
    repeat = np.maximum(np.diff(start, prepend=-1), np.abs(np.diff(end, prepend=-1))) < TOUCHING
    overlap = ~repeat & (start < reached - TOUCHING)
    gap = follows & (start > reached + TOUCHING)
    past = bottom[rows] - collars.total_depth[hole[rows]]
    for problem, where, length in (
        ("interval repeated", repeat, end - start),
        ("overlap", overlap, np.minimum(end, reached) - start),
        ("gap", gap, start - reached),
        ("interval past the hole's end", past > 10 * TOUCHING, past),
    ):
        problems.add(
            problem, table, rows[where], names, _lengths(length[where], collars.units.name), top
        )


def _lengths(lengths: np.ndarray, unit: str) -> list[str]:
    return [f"{length:g} {unit}" for length in lengths.round(3)]
