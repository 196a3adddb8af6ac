"""Significant intercepts: runs of core at or above a cut-off, with limited waste inside."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame

from ..data.angles import azimuth_of
from ..data.equivalents import equivalent_name, read_factors
from ..data.headers import distinct_names
from ..feedback import InputError
from ..io.tables import TableInput
from .core import Core, features, read_core
from .spans import DIGITS, Overlay, Spans
from .trajectory import ragged_range
from .widths import found_poles, pole_of

MIN_LENGTH = 2.0
MAX_WASTE = 3.0
MOST_UNSAMPLED = 0.1  # of the length, since the grade quoted is that of the sampled part
VERTEX_SPACING = 2.0
RICHER, NOTABLE = 2.0, 0.2  # by default, a part's cut-off over the whole's grade, and its metal


@dataclass(eq=False, repr=False)
class Intercepts:
    """Intercepts, with what their tables need. `intercepts` describes the settings."""

    intervals: TableInput | Core
    field: str
    cutoff: float
    min_length: float = MIN_LENGTH
    max_waste: float = MAX_WASTE
    _: KW_ONLY
    equivalent: str | None = None
    plane_dip: float | None = None
    dip_direction: float | None = None

    def __post_init__(self) -> None:
        lengths = self.min_length, self.max_waste
        if not (np.isfinite([self.cutoff, *lengths]).all() and min(lengths) >= 0):
            raise InputError("cutoff must be a number, and min_length and max_waste 0 or more.")
        given = pole_of(self.plane_dip, self.dip_direction)
        source = self.intervals
        self.core = core = source if isinstance(source, Core) else read_core(source)
        self.grades = self._grades()
        self.name = self.grades.columns[0]  # of the grade that is cut
        self.spans = spans = pick(
            core.spans, self.grades[self.name].to_numpy(), self.cutoff, *lengths
        )
        self.poles = np.tile(given, (len(spans), 1))  # upward, and NaN where it is not known
        if len(spans) and self.plane_dip is None:
            mean, sampled = Overlay(core.spans, spans).mean(self.grades[self.name].to_numpy())
            self.poles = found_poles(*self._ends(spans), spans.hole, mean * sampled)

    def _grades(self) -> pd.DataFrame:
        """Real assays, with the grade that is cut first."""
        core = self.core
        field, grades = core.table.column(self.field), core.values().select_dtypes("number")
        grades = core.assayed(grades)
        if field not in grades or grades[field].isna().all():
            raise InputError(
                f"Column '{field}' of '{core.table.name}' holds no grades. Choose another."
            )
        others = list(grades.columns.drop(field))
        grades, self.factors = grades[[field, *others]], read_factors(self.equivalent, others)
        if self.factors:
            credits = (each * grades[name].fillna(0) for name, each in self.factors.items())
            (name,) = distinct_names([equivalent_name(field)], tuple(grades))
            grades.insert(0, name, sum(credits, grades[field]))
        return grades

    def _ends(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        return self.core.at(spans.hole, spans.top), self.core.at(spans.hole, spans.bottom)

    def lines(self) -> GeoDataFrame:
        return self._described(self.spans, self.poles)

    def included(self, cutoff: float | None = None) -> GeoDataFrame:
        """The richer parts, indexed by the row of the intercept that each lies in.

        By default a part has twice the grade of its intercept, and a fifth of its metal. It may
        then be of any length, as one rich sample that carries a long intercept must be disclosed.
        """
        if cutoff is not None and cutoff <= max(self.cutoff, 0):
            raise InputError(
                f"The cut-off for 'including' is {cutoff:g}. It must be over 0, and over that of "
                f"the intercepts, {self.cutoff:g}."
            )
        whole, wholes, intervals = self.spans, self.lines(), self.core.spans
        if not len(whole):
            return wholes
        least = (
            RICHER * wholes[self.name].to_numpy() if cutoff is None else np.full(len(whole), cutoff)
        )
        ends, pieces, grade = _pieces(intervals, self.grades[self.name].to_numpy())
        owner = np.searchsorted(whole.keys[0], ends[:-1], "right") - 1
        inside = (owner >= 0) & (ends[1:] <= whole.keys[1][owner])
        # Each intercept stands for a hole here, so that no part reaches from one into another.
        relative = grade[inside] / np.where(least > 0, least, np.nan)[owner[inside]]
        shortest = 0 if cutoff is None else self.min_length
        parts = pick(replace(pieces, hole=owner)[inside], relative, 1, shortest, self.max_waste)
        parts = parts[parts.length < whole.length[parts.hole] - 10**-DIGITS]
        found = self._described(replace(parts, hole=whole.hole[parts.hole]), self.poles[parts.hole])
        found = found.set_axis(parts.hole)
        share = found["grade_length"].to_numpy() / wholes["grade_length"].to_numpy()[parts.hole]
        return found[share >= NOTABLE] if cutoff is None else found

    def _described(self, found: Spans, poles: np.ndarray) -> GeoDataFrame:
        core, grades = self.core, self.grades
        means = pd.DataFrame(columns=grades.columns, dtype=float)
        coverage = waste = np.zeros(0)
        lines = np.zeros(0, object)
        if len(found):
            overlay, grade = Overlay(core.spans, found), grades[self.name]
            coverage = overlay.mean(grade.to_numpy())[1] / found.length
            waste = found.length - overlay.mean(grade.where(grade >= self.cutoff).to_numpy())[1]
            for name in means:  # a mean of little of the length would pass for that of all of it
                mean, sampled = overlay.mean(grades[name].to_numpy())
                means[name] = np.where(sampled >= coverage * found.length / 2, mean, np.nan)
            pieces = np.ceil(found.length / VERTEX_SPACING).astype(int)
            line, vertex = ragged_range(pieces + 1)
            depths = found.top[line] + vertex * (found.length / pieces)[line]
            lines = shapely.linestrings(core.at(found.hole[line], depths), indices=line)
        top, bottom = self._ends(found)
        before = {"length": found.length.round(4)}
        after = {
            "grade_length": means[self.name].to_numpy() * coverage * found.length,
            "coverage": coverage.round(6),
            "waste_length": waste.round(4) + 0.0,
            "true_width": np.abs(np.vecdot(bottom - top, poles)).round(2),
            "body_dip": np.degrees(np.arccos(poles[:, 2].clip(max=1))).round(),
            "body_dip_direction": azimuth_of(poles).round() % 360,
        }
        return features(core.names, found, means, lines, core.table.crs, before, after)


def intercepts(
    core: TableInput | Core,
    field: str,
    cutoff: float,
    min_length: float = MIN_LENGTH,
    max_waste: float = MAX_WASTE,
    **settings: Any,
) -> GeoDataFrame:
    """The significant intervals of each hole, as 3D lines with their length and uncut grades.

    Only real assays count. `length` is along the hole, in the unit of the map. `true_width` is NaN
    where it is not known, which clause 19 of the JORC Code (2012) asks a public report to say.

    Args:
        core: What `desurvey` gives, or the path of the Desurvey tool's output.
        field: The grade that must reach the cut-off.
        cutoff: In the unit of that grade.
        min_length: Shorter intercepts are left out.
        max_waste: The longest stretch of waste or unsampled core that an intercept may span.
        equivalent: Factors, as "Pb_pct = 0.9; Ag_ppm = 0.03". The cut-off then applies to `field`
            plus each other grade times its factor.
        plane_dip, dip_direction: Of the body, in degrees, for true widths. Without them, they come
            from the intercepts of neighbouring holes, where those lie in a plane.
    """
    return Intercepts(core, field, cutoff, min_length, max_waste, **settings).lines()


def _pieces(intervals: Spans, grades: np.ndarray) -> tuple[np.ndarray, Spans, np.ndarray]:
    """The keys of all ends, the pieces between those, and their grades. A gap is a piece too."""
    ends = np.unique(np.concatenate(intervals.keys))
    pieces = Spans.between(ends[:-1], ends[1:])
    return ends, pieces, Overlay(intervals, pieces).mean(grades)[0]


def pick(
    intervals: Spans, grades: np.ndarray, cutoff: float, min_length: float, max_waste: float
) -> Spans:
    """Each starts and ends in ore, and averages the cut-off even if unsampled core is barren.

    `max_waste` limits each stretch of waste or unsampled core.
    """
    ends, pieces, grade = _pieces(intervals, grades)
    lengths = np.minimum(pieces.length, max_waste + intervals.length.max())
    surplus = np.r_[0, np.cumsum((np.nan_to_num(grade) - cutoff) * lengths)]
    unsampled = np.r_[0, np.cumsum(np.diff(ends) * np.isnan(grade))]
    edges = np.flatnonzero(np.diff(np.r_[False, grade >= cutoff, False])).reshape(-1, 2)

    joined: list[tuple[int, int]] = []
    for first, last in edges.tolist():
        # A rich run can carry waste that the run before it could not, so look back again.
        while (
            joined
            and ends[first] - ends[joined[-1][1]] <= round(max_waste * 10**DIGITS)
            and surplus[last] >= surplus[joined[-1][0]] - 1e-7
            and unsampled[last] - unsampled[joined[-1][0]]
            <= MOST_UNSAMPLED * (ends[last] - ends[joined[-1][0]])
        ):
            first = joined.pop()[0]
        joined.append((first, last))
    found = Spans.between(*ends[np.array(joined, int).reshape(-1, 2)].T)
    return found[found.length >= min_length - 10**-DIGITS / 2]
