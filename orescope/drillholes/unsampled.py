"""Core that has no sample: which of it is barren, which is unknown, and the rows that say so."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data import headers
from ..data.table import Table
from .assaying import sample_column
from .core import FLAG, HOST_ROCK
from .sampling import by_field, grade_fields
from .selective import passed_over
from .spans import LEAST_GAP, Overlay, Spans, joined, whole_holes, without
from .trajectory import Trajectories
from .wedges import shared_depths

UNSAMPLED = ("auto", "barren", "unknown")
FOOTWALL = 30.0  # m that a hole of unknown depth is taken to go on below its last sample

# Barren rock still holds these, so they stay unknown, unless one is the table's first grade.
ROCK_FORMING = {"Al", "Ba", "Ca", "K", "Mg", "Na", "P", "Rb", "Sr", "Ti", "Zr"}
_DILUENT = re.compile(r"si|sio2|silica|ash|loi\d*|moisture|h2o")
_NOT_TAKEN = re.compile(
    r"(?i)n[/.]?[sa]\.?|n(ot|o) ?(sampled?|assay(ed)?)|unsampled|null|nan|未取样|\W*"
)
_NO_RESULT = re.compile(
    r"(?i)\b(lost|(core ?)?loss|no (core|recovery|return)|not (recovered|received)|void|cavity|"
    r"stope|pending|await\w*|lnr|snr|nss|ncr|cnr)\b|^(lc|cl|nc|nr)$"
)


@dataclass(frozen=True)
class Unsampled:
    """What was assumed of the core that has no sample, in the holes that have any."""

    barren: Spans
    unknown: dict[str, Spans]  # by the reason
    grades: dict[str, float]  # of barren core; there are none in a log
    holes: int  # that have samples
    supposed: Spans  # the barren core that lies below all that is known of its hole

    def filled(self, spans: Spans, values: pd.DataFrame) -> tuple[Spans, pd.DataFrame]:
        """The intervals with the barren core among them, flagged."""
        is_inside = Overlay(self.barren, spans).mean(np.ones(len(self.barren)))[1] > np.maximum(
            spans.length - LEAST_GAP, 0
        )
        added = without(self.barren, spans[is_inside])
        spans, is_filled = joined(spans, added), np.r_[is_inside, np.ones(len(added), bool)]
        values = values.reset_index(drop=True).reindex(range(len(spans)))
        for name, grade in self.grades.items():
            # Zeros beside ore that was never analysed for this element would understate it.
            was_analysed = np.isin(spans.hole, spans.hole[values[name].notna()])
            values.loc[is_filled & was_analysed, name] = grade
        if not self.grades:
            values.loc[is_filled, list(values.select_dtypes(exclude="number"))] = HOST_ROCK
        values.columns = headers.distinct_names(list(values), (FLAG,))
        values[FLAG] = np.where(is_filled, "yes", "no")
        order = np.lexsort(spans.keys[::-1])
        return spans[order], values.iloc[order]


def classify_gaps(
    table: Table,
    spans: Spans,
    values: pd.DataFrame,
    names: np.ndarray,
    ends: np.ndarray,
    may_go_on: np.ndarray,
    paths: Trajectories,
    metre: float,
    rule: str,
    background: str | None,
) -> Unsampled:
    """`values` are indexed by their place in `table`, and `metre` is a metre in map units.

    A hole that `may_go_on` is known only down to its end in `ends`.
    """
    assays = [n for n in grade_fields(values) if headers.is_element(n) or "grade" in n.lower()]
    grades = by_field(background, values, "background") if background else _barren_grades(assays)
    columns = [*{*assays, *grades}] or list(values.select_dtypes(exclude="number"))
    is_sample = values[columns].notna().any(axis=1).to_numpy()
    samples = spans[is_sample]
    holes = np.unique(samples.hole)
    gaps = without(whole_holes(ends)[holes], samples)
    if not len(gaps) or rule == "unknown" or (assays and not grades):
        return Unsampled(gaps[:0], {"Not judged": gaps}, grades, len(holes), gaps[:0])

    is_judged = rule == "auto" and not background
    blank = spans[~is_sample]
    is_awaited, is_empty = _blank_rows(table, values[~is_sample], columns)
    # Empty rows of a sample's length await results, unless this table lists all its core that way.
    is_empty &= blank.length <= 3 * np.median(samples.length)
    if is_judged and np.isin(holes, blank.hole[is_empty]).mean() < 0.5:
        is_awaited |= is_empty
    first = np.full(len(ends), np.inf)
    np.minimum.at(first, samples.hole, samples.top)
    shared = whole_holes(shared_depths(names, paths, first, ends, metre))

    unknown, barren = {}, gaps
    if is_judged:
        assayed = values.loc[is_sample, list(grades)]
        # Without barren core below the ore, kriging would carry the ore into the footwall.
        longer = ends.copy()
        np.maximum.at(longer, samples.hole, samples.bottom + FOOTWALL * metre)
        asked = without(whole_holes(np.where(may_go_on, longer, ends))[holes], samples)
        barren = asked[passed_over(asked, samples, assayed, ends, may_go_on, paths, metre)]
    for reason, held in (
        ("Lost core, or assays not yet received", blank[is_awaited]),
        ("The part of a wedge that is its parent's", shared[shared.length > 0]),
    ):
        rest = without(gaps, held)
        unknown[reason], gaps, barren = without(gaps, rest), rest, without(barren, held)
    unknown["No evidence that it was passed over as barren"] = without(gaps, barren)
    supposed = without(barren, whole_holes(ends)[holes])
    return Unsampled(barren, unknown, grades, len(holes), supposed)


def _barren_grades(assays: list[str]) -> dict[str, float]:
    ores = [
        name
        for name in assays
        if not any(map(_DILUENT.fullmatch, re.split(r"[\W_]+", name.lower())))
    ]
    return {n: 0.0 for n in ores if n == ores[0] or headers.element_of(n) not in ROCK_FORMING}


def _blank_rows(
    table: Table, values: pd.DataFrame, grades: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows with no grade say that their core is lost or at the laboratory, and which say
    nothing at all."""
    written = table.frame.iloc[values.index]
    is_awaited, is_empty = np.zeros(len(values), bool), np.ones(len(values), bool)
    for name in values if len(values) else ():
        words = set(headers.words(name))
        if words & {"recovery", "rec"} and pd.api.types.is_numeric_dtype(values[name]):
            is_awaited |= (values[name] == 0).to_numpy()
            continue
        cells = written.get(name, values[name]).astype(object).fillna("").astype(str).str.strip()
        is_word = ~cells.str.fullmatch(_NOT_TAKEN).to_numpy(bool)
        if name in grades:  # any word but NS, such as LNR or IS
            is_awaited |= is_word & cells.str.contains(r"[^\W\d]").to_numpy(bool)
            is_empty &= (cells == "").to_numpy()
        elif name == sample_column(table, None):
            is_awaited |= is_word
        else:
            is_awaited |= cells.map(_NO_RESULT.search).notna().to_numpy()
    return is_awaited, is_empty
