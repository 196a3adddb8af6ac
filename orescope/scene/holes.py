"""Drilled and planned holes in the 3D view."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import shapely

from ..data.assays import is_measured, read_values
from ..data.headers import is_element
from ..data.legends import Legend, grade_legend
from ..data.metals import main_grade
from ..data.points import points_of
from ..data.table import Table
from ..drillholes.core import FLAG
from ..feedback import InputError, check_limit
from ..figures.assays import FILLED_SHARE
from ..figures.site import chosen_holes
from .parts import COLOURS, GREY, Drawn, Part, Space, facts_of, palette

MAX_ROWS = 250_000
MOST_GRADES = 6  # that are given on hover
TRACE, PLANNED = "#7b858d", "#0033cc"
DESURVEYED = "Use what Desurvey or Composite makes."


class Holes:
    """Intervals as 3D lines, or composites as 3D points."""

    def __init__(self, table: Table, space: Space) -> None:
        remedy = "Give composites, or select the holes of one area."
        check_limit(f"'{table.name}' has", len(table), "rows to show", MAX_ROWS, remedy)
        self.table, self.space = table, space
        self.is_lines = (
            table.geometry is not None and shapely.get_dimensions(table.geometry).max() > 0
        )
        if self.is_lines:
            self.xyz, self.rows = space.vertices(table, 1, DESURVEYED)
        elif (points := points_of(table)).is_3d:
            self.rows = np.flatnonzero(points.placed)
            self.xyz = space.placed(points.xyz[self.rows], points.crs, table.name)
        else:
            raise InputError(f"'{table.name}' has no elevations. {DESURVEYED}")
        axes = [] if table.geometry is not None else [table.find(axis) for axis in "xyz"]
        # Desurvey gives core that was passed over a barren grade, which is no assay.
        self.is_filled = np.zeros(len(table), bool)
        if FLAG in table.columns:
            self.is_filled = table.labels(FLAG) == "yes"
        elif FILLED_SHARE in table.columns:
            self.is_filled = table.numbers(FILLED_SHARE) >= 1
        self.grades = {
            column: np.where(self.is_filled, np.nan, read_values(table, column))
            for column in table.columns
            if column not in axes and is_element(column) and is_measured(table, column)
        }

    def main_field(self, kriged: list[str]) -> str | None:
        """That of the blocks, or else the main metal, or else the first column of names."""
        table = self.table
        if shared := [name for name in kriged if name in table.columns]:
            return shared[0]
        if self.grades:
            return main_grade({name: pd.Series(each).mean() for name, each in self.grades.items()})
        others = (each for each in table.columns if each not in (table.find("hole"), FLAG))
        return next((each for each in others if not is_measured(table, each)), None)

    def parts(self, field: str | None, written: str | None) -> Iterator[Part]:
        """One for each class of the field, the richest first."""
        values, classes = self._classes(field, written) if field else ({}, [])
        shown = dict(list((values | self.grades).items())[:MOST_GRADES])
        facts = self._depths().join(pd.DataFrame(shown))
        facts.insert(0, "", self.table.hole_names())
        group, is_left = f"Holes by {field}" if field else "Holes", np.ones(len(facts), bool)
        for label, colour, width, is_in in classes:
            yield from self._part(group, label, colour, width, is_in & is_left, facts)
            is_left = is_left & ~is_in
        rest = "not assayed" if field in self.grades else "no value" if field else self.table.name
        yield from self._part(group, rest, TRACE, 1.5, is_left, facts)

    def _classes(
        self, field: str, written: str | None
    ) -> tuple[dict[str, np.ndarray], list[tuple[str, str, float, np.ndarray]]]:
        """The field's values; and each class's label, colour, width and rows."""
        if not is_measured(self.table, field):
            labels = self.table.labels(field)
            names = sorted(pd.Series(labels[labels != ""]).value_counts().index[: len(COLOURS)])
            rows = [labels == name for name in names]
            listed = [*zip(names, palette(len(names)), [7.0] * len(names), rows, strict=True)]
            return {field: labels}, [*listed, ("other", GREY, 3, labels != "")]
        values = self.grades[field] if field in self.grades else read_values(self.table, field)
        if np.isnan(values).all():
            raise InputError(f"Column '{field}' of '{self.table.name}' is empty. Choose another.")
        legend = grade_legend(field, values, written)
        place = np.where(np.isnan(values), -1, legend.classes(values))
        widths = np.linspace(3, 12, len(legend.labels))  # so that ore shows among waste
        return {field: values}, [
            (with_unit(label, legend), legend.colours[index], widths[index], place == index)
            for index, label in reversed(list(enumerate(legend.labels)))
        ]

    def _depths(self) -> pd.DataFrame:
        found = {role: self.table.find(role) for role in ("from", "to")}
        headings = {
            each: f"{role.title()}, {self.space.unit}" for role, each in found.items() if each
        }
        return facts_of(self.table, headings)

    def _part(
        self,
        group: str,
        label: str,
        colour: str,
        size: float,
        rows: np.ndarray,
        facts: pd.DataFrame,
    ) -> Iterator[Part]:
        if (kept := rows[self.rows]).any():
            kind, size = ("lines", size) if self.is_lines else ("points", 1.5 + size / 4)
            drawn = Drawn(kind, self.xyz[kept], (np.cumsum(rows) - 1)[self.rows[kept]], size=size)
            yield Part(group, label, colour, [drawn], facts[rows])

    @property
    def covered(self) -> set[str]:
        """The names of the holes that are drawn as lines."""
        return set(self.table.hole_names()) if self.is_lines else set()

    def names(self) -> Iterator[Part]:
        if self.table.find("hole"):
            yield _name_part(self.xyz, self.rows, self.table)


def with_unit(label: str, legend: Legend) -> str:
    return f"{label}{legend.unit}" if legend.unit == "%" else f"{label} {legend.unit}".strip()


def traces(table: Table, space: Space, covered: set[str]) -> list[Part]:
    """Along the `covered` holes, the pointer is left to their intervals."""
    xyz, rows = space.vertices(table, 1, "Use the traces that Desurvey makes.")
    facts = facts_of(table, {"length": f"Length, {space.unit}"})
    facts.insert(0, "", table.hole_names())
    is_covered = facts[""].isin(covered).to_numpy()[rows]
    drawn = [
        Drawn("lines", xyz[own], rows[own], size=1.5, is_inert=is_inert)
        for is_inert in (True, False)
        if (own := is_covered == is_inert).any()
    ]
    return [Part("Drilling", "Traces", TRACE, drawn, facts), _name_part(xyz, rows, table)]


def planned(table: Table, space: Space) -> list[Part]:
    """Of a plan's candidates, only those that were chosen."""
    if not len(table := chosen_holes(table)):
        return []
    xyz, rows = space.vertices(table, 1, "Use the lines that Plan holes or Desurvey makes.")
    headings = {
        "rank": "Rank",
        "azimuth": "Azimuth",
        "dip": "Dip",
        "length": f"Length, {space.unit}",
        "ore_chance": "Chance of ore, %",
        "ore_m": "Ore to expect, m",
        "ore_m_low": "Low case, m",
        "ore_m_high": "High case, m",
    }
    facts = facts_of(table, headings)
    facts.insert(0, "", table.hole_names())
    first = np.unique(rows, return_index=True)[1]
    drawn = [
        Drawn("lines", xyz, rows, size=5),
        Drawn("names", xyz[first], rows[first], size=3, names=table.hole_names()[rows[first]]),
    ]
    return [Part("Drilling", "Planned holes", PLANNED, drawn, facts, is_subject=True)]


def _name_part(xyz: np.ndarray, rows: np.ndarray, table: Table) -> Part:
    """Each name stands where its hole starts."""
    top = table.find("from")
    order = np.argsort(table.numbers(top)[rows] if top else rows, kind="stable")
    names, first = np.unique(table.hole_names()[rows[order]].astype(str), return_index=True)
    drawn = Drawn("names", xyz[order[first]], size=1.5, names=names)
    return Part("Drilling", "Hole names", TRACE, [drawn], is_on=False)
