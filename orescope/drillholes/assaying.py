"""Join the results on laboratory certificates to intervals, by sample number."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data import headers
from ..data.headers import loosely
from ..data.roles import fits
from ..data.table import Table
from ..data.units import GRADES
from ..feedback import InputError, log, some
from ..io.certificates import Certificate
from .problems import Problems

_SAMPLE = re.compile(
    r"(lab|assay)?(samp(le)?|tag|ticket|muestra|echantillon|amostra)(id|n[or]?|num(ber)?|name)?|样品?编?号"
)


def sample_column(table: Table, chosen: str | None) -> str | None:
    if chosen:
        return table.column(chosen)
    return next((c for c in table.columns if _SAMPLE.fullmatch("".join(headers.words(c)))), None)


class Assays:
    """One analyte's results for each interval, in the unit in which it was first met."""

    def __init__(self, heading: str, count: int) -> None:
        self.heading = heading
        self.values = np.full(count, np.nan)
        self.qualifier = np.zeros(count, np.int8)
        self.words = np.full(count, None, object)  # such as NSS

    @classmethod
    def of(cls, table: Table, column: str, heading: str, rows: np.ndarray) -> Assays:
        """From the table's row for each interval, which is -1 if it has none."""
        made, cells, has = cls(heading, len(rows)), table.cells(column), rows >= 0
        made.values[has], made.qualifier[has] = cells.values[rows[has]], cells.qualifier[rows[has]]
        made.words[has] = np.where(cells.is_text, table.labels(column), np.array(None))[rows[has]]
        return made

    @property
    def is_settled(self) -> np.ndarray:
        return np.isfinite(self.values) & (self.qualifier <= 0)

    def take(self, other: Assays, fill: bool) -> np.ndarray:
        """Its values where ours are over the limit, and with `fill` where we have none.

        Gives the intervals for which it has another value that was not taken.
        """
        ours, theirs = (headers.grade_unit(each.heading) for each in (self, other))
        if bool(ours) != bool(theirs):
            raise InputError(
                f"'{self.heading}' and '{other.heading}' are of one element, but only one states a "
                "unit. Add the unit to the other heading."
            )
        scale = GRADES[theirs] / GRADES[ours] if ours and theirs else 1
        values = np.where(other.values > -99, other.values * scale, other.values)  # codes stay
        # A weaker digestion of the same sample is no answer to a result over the limit.
        taken = (self.qualifier > 0) & (values >= 0.9 * self.values)
        taken |= fill & np.isnan(self.values) & (np.isfinite(values) | pd.notna(other.words))
        self.values[taken], self.qualifier[taken] = values[taken], other.qualifier[taken]
        self.words[taken] = other.words[taken]
        return other.is_settled & ~np.isclose(values, self.values)

    def written(self) -> np.ndarray:
        """As a laboratory writes them, so that Desurvey's rules apply as to any assay."""
        cells, rows = self.words.copy(), np.isfinite(self.values)
        signs = np.array(["", ">", "<"])[self.qualifier[rows]]
        cells[rows] = [f"{s}{value:.9f}" for s, value in zip(signs, self.values[rows], strict=True)]
        return cells


def with_results(
    table: Table, numbers: np.ndarray, certificates: list[Certificate], problems: Problems
) -> Table:
    """The intervals with a column for each analyte. `numbers` are their samples' keys.

    The first result for a sample stands, unless it was over the method's upper limit.
    """
    count, hole = len(table), next(iter(fits("hole", table.columns)), None)
    holes = table.labels(hole) if hole else np.full(count, "", object)
    repeated = pd.Series(numbers).duplicated(keep=False).to_numpy() & (numbers != "")
    problems.add("sample number repeated", table, repeated, holes, numbers[repeated])
    own = {_analyte(column): column for column in reversed(table.columns)}
    merged: dict[tuple[str, int], Assays] = {}
    for certificate in certificates:
        results, samples = certificate.table, certificate.samples
        blank = np.full(len(results), "", object)
        is_first = ~pd.Series(samples).duplicated().to_numpy()
        is_known = np.isin(samples, numbers[numbers != ""])
        problems.add("sample has no interval", results, ~is_known, blank, samples[~is_known])
        rows = np.append(np.flatnonzero(is_first), -1)[
            pd.Index(samples[is_first]).get_indexer(numbers)
        ]
        is_repeat = is_known & ~is_first
        for key, found in _by_method(certificate, rows).items():
            if key not in merged and not key[1] and (column := own.get(key[0])):
                merged[key] = Assays.of(table, column, column, np.arange(count))
            if merged.setdefault(key, found) is not found:
                is_repeat[rows[merged[key].take(found, fill=True)]] = True
        problems.add("sample assayed again", results, is_repeat, blank, samples[is_repeat])
        log.info(
            "%s: %d of %d samples are joined to intervals.",
            results.name,
            is_known.sum(),
            len(results),
        )

    awaited = ~np.isin(numbers, np.concatenate([[""], *(each.samples for each in certificates)]))
    awaited &= np.all([np.isnan(each.values) for each in merged.values()], axis=0)
    problems.add("sample has no result", table, awaited, holes, numbers[awaited])
    frame = table.frame.copy()
    in_order = sorted(merged.items(), key=lambda each: not headers.is_element(each[1].heading))
    for (analyte, method), each in in_order:
        is_own = not method and analyte in own
        name = each.heading if is_own else headers.distinct_names([each.heading], tuple(frame))[0]
        frame[name] = pd.Series(each.written(), frame.index, object)
    return replace(table, frame=frame)


def _analyte(heading: str) -> str:
    return " ".join(headers.split_unit(heading)[0])


def _by_method(certificate: Certificate, rows: np.ndarray) -> dict[tuple[str, int], Assays]:
    """A later method for an analyte joins the first, and also stays apart if it says more."""
    found: dict[tuple[str, int], Assays] = {}
    apart = Counter[str]()
    for column, heading in zip(certificate.table.columns, certificate.analytes, strict=True):
        results, analyte = Assays.of(certificate.table, column, heading, rows), _analyte(heading)
        if first := found.get((analyte, 0)):
            is_overlimit = not (first.is_settled & results.is_settled).any()
            first.take(results, fill=is_overlimit)
            if is_overlimit:
                continue
            log.info(
                "%s: a further method for %s gets its own column.", certificate.table.name, heading
            )
        found[analyte, apart[analyte]] = results
        apart[analyte] += 1
    return found


def sample_numbers(table: Table, chosen: str | None) -> np.ndarray:
    if not (column := sample_column(table, chosen)):
        raise InputError(
            f"'{table.name}' has no column of sample numbers among {some(table.columns, 30)}, so "
            "certificates cannot be joined to it. Choose the column under the advanced parameters."
        )
    log.info("%s: sample numbers from '%s'.", table.name, column)
    return np.array([loosely(each) for each in table.labels(column)], object)
