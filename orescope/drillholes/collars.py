"""Read the collar table, and match other tables' rows to its holes."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pyproj import CRS

from ..data import headers
from ..data.coordinates import coordinates, reproject
from ..data.headers import loosely
from ..data.projections import unit_length
from ..data.roles import LOCAL, fits
from ..data.table import Table
from ..feedback import InputError, log, some
from .problems import Problems
from .trajectory import MAX_DEPTH
from .units import Units

SAME_COLLAR = 0.5
FAR_COLLAR = 50_000


@dataclass(frozen=True)
class Collars:
    table: Table
    written: np.ndarray  # the hole id of every row of the table
    rows: np.ndarray  # the row that each usable hole comes from
    xyz: np.ndarray
    total_depth: np.ndarray  # NaN where not given
    crs: CRS | None
    units: Units
    ids: list[str]  # the columns that name holes, the main one first
    is_local: bool  # on a mine grid

    @property
    def names(self) -> np.ndarray:
        return self.written[self.rows]

    def note(self, problems: Problems, problem: str, holes: np.ndarray) -> None:
        problems.add(problem, self.table, self.rows[holes], self.written)

    def _holes(self, written: np.ndarray, id_column: str) -> np.ndarray:
        """The hole that each name is in one of the collars' columns, or else -1."""
        ids = self.table.labels(id_column)
        spellings = pd.Series(pd.unique(ids), dtype=object)
        usable = pd.Series(ids[self.rows], dtype=object).drop_duplicates(keep=False)
        exact = {name: hole for hole, name in usable.items() if name}
        single = spellings[~spellings.map(loosely).duplicated(keep=False)]
        loose = {loosely(name): exact.get(name, -1) for name in single}
        return np.array([exact.get(n.strip(), loose.get(loosely(n), -1)) for n in written])

    def shared_id(self, table: Table, chosen: str | None) -> str:
        """Of a table's columns of hole ids, that which finds the most collars."""
        columns = id_columns(table, chosen)
        if len(columns) == 1:
            return columns[0]
        return max(columns, key=lambda column: self._best(table.text(column))[0])

    def _best(self, text: pd.Categorical) -> tuple[int, np.ndarray, str]:
        """By the collars' column that matches most rows: their count, and each name's hole."""
        found = {column: self._holes(text.categories.to_numpy(), column) for column in self.ids}
        counts = {column: int((holes[text.codes] >= 0).sum()) for column, holes in found.items()}
        column = max(counts, key=counts.__getitem__)
        return counts[column], found[column], column

    def match(self, table: Table, column: str, problems: Problems) -> tuple[np.ndarray, np.ndarray]:
        """Each row's hole (-1 if it has no usable collar), and that hole's name."""
        text = table.text(column)
        written, (_, holes, shared) = text.categories.to_numpy(), self._best(text)
        if shared != self.ids[0]:
            log.info("%s: joined to the collars' column '%s'.", table.name, shared)
        if (holes < 0).all():
            raise InputError(
                f"No hole in column '{column}' of '{table.name}' "
                f"({some(filter(None, written), 3)}) is in '{self.table.name}' "
                f"({some(self.names, 3)}). Check both hole id columns."
            )
        names = np.where(holes < 0, written, self.names[holes])
        blank = np.array([not name.strip() for name in written])[text.codes]
        respelled = np.unique(text.codes, return_index=True)[1]
        differs = (holes >= 0) & (self.table.labels(shared)[self.rows][holes] != written)
        respelled = respelled[differs[text.codes[respelled]]]

        hole, name = holes[text.codes], names[text.codes]
        problems.add("no hole id", table, blank, name)
        problems.add("hole has no collar", table, (hole < 0) & ~blank, name)
        spelled = (f"written '{cell}'" for cell in text[respelled])
        problems.add("hole id spelled differently", table, respelled, name, spelled)
        return hole, name


def id_columns(table: Table, chosen: str | None) -> list[str]:
    """Those that may name holes, best first. A bare `name` or `id` does for want of any other."""
    if chosen:
        return [table.column(chosen)]
    named = fits("hole", table.columns)
    sure = [column for column, fit in named.items() if not fit.is_loose]
    plain = [c for spelling in ("name", "id") for c in table.columns if headers.key(c) == spelling]
    found = sure or list(named) or plain[:1] or [table.require("hole")]
    return sorted(found, key=lambda c: (table.text(c) == "").mean()) if len(found) > 1 else found


def read_collars(
    table: Table, columns: dict[str, str | None], crs: CRS | None, units: Units, problems: Problems
) -> Collars:
    """`columns` overrides the recognised ones, by role."""
    hole, *_ = ids = id_columns(table, columns.get("hole"))
    table.log_use(hole=hole)
    written = table.labels(hole)
    xyz, source_crs, used = coordinates(table, columns, True, crs, is_stated=units.grid is not None)
    crs = crs or source_crs
    xyz[:, :2] = reproject(xyz, source_crs, crs)[:, :2]  # `units` settles the elevations
    if source_crs and source_crs.is_projected:
        units = replace(units, original=unit_length(source_crs))
    units, crs = units.on_grid(crs, table.name, xyz)
    if used[2] == "geometry" and np.isnan(xyz[:, 2]).all():
        table.require("z")
    xyz[:, 2] *= units.of_elevation(used[2])

    placed = np.isfinite(xyz).all(axis=1) & ~np.isin(xyz, [-999, -9999, -99999]).any(axis=1)
    if not (placed & (written != "")).any():
        raise InputError(
            f"No row of '{table.name}' has a hole id and numbers in {some(used)}. Check those "
            "columns."
        )
    middle = np.median(xyz[placed, :2], axis=0)
    is_zeroed = (xyz[:, :2] == 0) & (np.abs(middle) > FAR_COLLAR)  # 0 typed for "unknown"
    placed &= ~is_zeroed.any(axis=1)
    problems.add("no hole id", table, written == "", written)
    problems.add("collar has no position", table, ~placed & (written != ""), written)

    rows = np.flatnonzero(placed & (written != ""))
    by_hole = pd.DataFrame(xyz[rows]).groupby(written[rows])
    apart = (by_hole.transform("max") - by_hole.transform("min")).to_numpy()
    torn = apart.max(axis=1) > SAME_COLLAR
    repeat = by_hole.cumcount().to_numpy() > 0
    problems.add("collars disagree", table, rows[torn], written)
    problems.add("collar repeated", table, rows[repeat & ~torn], written)
    rows = rows[~torn & ~repeat]
    if not len(rows):
        raise InputError(
            f"Every hole in column '{hole}' of '{table.name}' has several positions. Give each "
            "hole one row."
        )
    away = np.linalg.norm(xyz[rows, :2] - middle, axis=1)
    is_far = away > max(FAR_COLLAR, 20 * np.median(away))
    problems.add("collar far from the rest", table, rows[is_far], written)

    total_depth = np.full(len(table), np.nan)
    if column := table.find("total_depth", columns.get("total_depth")):
        total_depth = table.numbers(column) * units.of_depth(column)
        total_depth[(total_depth <= 0) | (total_depth > MAX_DEPTH)] = np.nan
        table.log_use(total_depth=column)
    is_local = bool(re.search(LOCAL, used[0], re.I)) or (
        (crs is None or crs.is_engineering) and np.abs(middle).max() < 2 * FAR_COLLAR
    )
    return Collars(table, written, rows, xyz[rows], total_depth[rows], crs, units, ids, is_local)
