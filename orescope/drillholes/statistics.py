"""Length-weighted statistics of real assays, by domain, and what top cuts would remove."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..feedback import InputError, check_limit, log, some
from ..io.tables import TableInput
from .contacts import Log
from .core import Core, read_core
from .sampling import TRIAL_CUTS, by_field, grade_fields, top_cut
from .spans import counted_lengths

ALL, UNLOGGED = "all", "not logged"
MAX_SAMPLES, MAX_DOMAINS = 5_000_000, 100
QUANTILES = {"minimum": 0, "lower_quartile": 25, "median": 50, "upper_quartile": 75, "maximum": 100}


@dataclass(frozen=True)
class Assayed:
    """The samples of one grade in one domain."""

    field: str
    domain: str
    grades: np.ndarray
    lengths: np.ndarray
    holes: np.ndarray

    @property
    def mean(self) -> float:
        return float(np.average(self.grades, weights=self.lengths))

    def percentiles(self, shares: Any) -> Any:
        """The lowest grades with at least these percentages of the length at or under them."""
        return np.percentile(self.grades, shares, weights=self.lengths, method="inverted_cdf")

    def moments(self, cap: float = np.inf) -> dict[str, float]:
        """The mean, the standard deviation and their ratio, after any top cut."""
        grades = np.minimum(self.grades, cap)
        mean = np.average(grades, weights=self.lengths)
        deviation = np.sqrt(np.average((grades - mean) ** 2, weights=self.lengths))
        return {
            "mean": mean,
            "deviation": deviation,
            "cv": deviation / mean if mean > 0 else np.nan,
        }

    def metal_in_top(self, share: float) -> float:
        """The share of the metal that lies in this richest share of the length."""
        order = np.argsort(-self.grades)
        length, metal = (np.r_[0, each[order].cumsum()] for each in (self.lengths, self.metal))
        if self.grades.min() < 0 or not metal[-1]:
            return np.nan
        return float(np.interp(share * length[-1], length, metal) / metal[-1])

    @property
    def metal(self) -> np.ndarray:
        return self.grades * self.lengths

    def described(self) -> dict[str, Any]:
        row = {"field": self.field, "domain": self.domain, "samples": len(self.grades)}
        row |= {"holes": len(np.unique(self.holes)), "length": self.lengths.sum()}
        row |= self.moments() | dict(
            zip(QUANTILES, self.percentiles([*QUANTILES.values()]), strict=True)
        )
        return row | {"metal_in_top_1_pct": 100 * self.metal_in_top(0.01)}

    def cut_at(self, cap: float, basis: str) -> dict[str, Any]:
        _, _, count, removed = top_cut(self.field, self.grades, self.lengths, cap).values()
        after = self.moments(cap)
        row = {"field": self.field, "domain": self.domain, "basis": basis, "top_cut": cap}
        row |= {"samples_cut": count, "metal_removed_pct": removed}
        return row | {"mean_after": after["mean"], "cv_after": after["cv"]}


class Statistics:
    """A sample lies in the domain that was logged at its middle."""

    def __init__(
        self,
        intervals: TableInput,
        fields: list[str] | None,
        geology: TableInput | None,
        domain_field: str | None,
    ) -> None:
        self.core = core = read_core(intervals)
        check_limit(
            f"'{core.table.name}' has",
            len(core.spans),
            "intervals",
            MAX_SAMPLES,
            "Filter it to one deposit.",
        )
        self.values = _grades(core, fields)
        self.lengths = counted_lengths(core.spans, self.values)
        self.log = Log.of(core, geology, domain_field)
        self.domains = self.log.at(core.spans) if self.log else np.full(len(core.spans), ALL)
        self.domains = np.where(pd.isna(self.domains), UNLOGGED, self.domains)
        if self.log and len(names := pd.unique(self.domains)) > MAX_DOMAINS:
            raise InputError(
                f"'{self.log.name}' has {len(names):,} different values, such as {some(names, 3)}; "
                f"the limit is {MAX_DOMAINS} domains. Choose a column of grouped rock types."
            )

    def parts(self, field: str) -> list[Assayed]:
        """The whole, and then each domain, the one with the most metal first."""
        spans, grades = self.core.spans, self.values[field].to_numpy()
        lengths = self.lengths[field].to_numpy()

        def part(domain: str, rows: np.ndarray) -> Assayed:
            return Assayed(field, domain, grades[rows], lengths[rows], spans.hole[rows])

        known = np.flatnonzero(np.isfinite(grades))
        groups = pd.Series(known).groupby(self.domains[known]) if self.log else []
        parts = [part(str(name), rows.to_numpy()) for name, rows in groups]
        return [part(ALL, known), *sorted(parts, key=lambda each: -each.metal.sum())]

    def _every_part(self) -> Iterator[Assayed]:
        return (part for field in self.values for part in self.parts(field))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame([part.described() for part in self._every_part()])

    def top_cuts(self, written: str | None) -> pd.DataFrame:
        """The user's, and some percentiles of the samples, counted as Composite counts them."""
        given, rows = by_field(written or "", self.values, "top cut"), []
        for part in self._every_part():
            if part.field in given:
                rows.append(part.cut_at(given[part.field], "given"))
            caps = zip(TRIAL_CUTS, np.percentile(part.grades, TRIAL_CUTS), strict=True)
            rows += [part.cut_at(cap, f"p{share:g}") for share, cap in caps]
        return pd.DataFrame(rows)


def _grades(core: Core, fields: list[str] | None) -> pd.DataFrame:
    numbers = core.values(fields).select_dtypes("number")
    values = core.assayed(numbers).dropna(axis=1, how="all")
    empty = [name for name in map(core.table.column, fields or []) if name not in values]
    if empty or not (names := list(values) if fields else grade_fields(values)):
        raise InputError(
            f"'{core.table.name}' has no grades{f' in {some(empty)}' * bool(empty)}. Choose the "
            "desurveyed assays, and their columns of grades."
        )
    if others := [name for name in values if name not in names]:
        log.info("Not taken for grades: %s. Choose the fields to add one.", some(others))
    return values[names]
