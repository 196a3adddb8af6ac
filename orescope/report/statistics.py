"""The report of grade statistics: distributions, top cuts and contacts."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..data.legends import Legend
from ..drillholes.contacts import Contact
from ..drillholes.statistics import UNLOGGED, Assayed, Statistics
from .drillholes import core_map
from .page import COLOURS, Report, Verdict, counted, rounded, titled

MOST_GRADES, MOST_CURVES, MOST_BOXES, MOST_CONTACTS = 8, 6, 20, 6  # that are drawn
HEAVY_TAIL = 0.1  # of the metal in the richest 1% of the length (Parrish, 1997)
FEWEST = 30  # samples in a domain, for the verdict to name it
PERCENTS = [0.1, 1, 10, 50, 90, 99, 99.9]
TITLES = {
    "cv": "CV",
    "metal_in_top_1_pct": "Top 1% has, % of metal",
    "metal_removed_pct": "Metal removed, %",
    "cv_after": "CV after",
}


def statistics_verdict(found: Statistics, contacts: dict[str, list[Contact]]) -> Verdict:
    """Of the first grade."""
    field, unit = found.values.columns[0], found.core.unit
    whole, *parts = found.parts(field)
    amount = partial(Legend(field).amount, is_measured=True)
    mean = (
        f"The assays average {amount(whole.mean)} over {rounded(whole.lengths.sum())} {unit} of "
        f"core, in {counted(len(np.unique(whole.holes)), 'hole')}."
    )
    tail = ""
    if np.isfinite(share := whole.metal_in_top(0.01)):
        cut = whole.cut_at(np.percentile(whole.grades, 99), "")
        tail = f"The richest 1% of that core holds {share:.0%} of the metal" + (
            f", so consider top cuts{', domain by domain' * (len(parts) > 1)}: one at "
            f"{amount(cut['top_cut'])} would remove "
            f"{cut['metal_removed_pct']:.1f}% of it."
            if share > HEAVY_TAIL
            else ", so a top cut would change little."
        )
    named = [part for part in parts if len(part.grades) >= FEWEST and part.domain != UNLOGGED]
    if len(named) < 2:
        return Verdict(mean, tail)
    best = max(named, key=lambda part: part.mean)
    richest = f"The richest domain is {best.domain}, at {amount(best.mean)}"
    for each in contacts[field]:
        if each.kind == "sharp" and best.domain in (each.first, each.second):
            other = each.first if each.second == best.domain else each.second
            richest += f"; its contact with {other} is sharp, so estimate the two apart"
            break
    return Verdict(mean, tail, f"{richest}.")


def statistics_report(
    found: Statistics, table: pd.DataFrame, cuts: pd.DataFrame, contacts: dict[str, list[Contact]]
) -> Report:
    core, fields = found.core, list(found.values)
    table = table.drop(columns=["lower_quartile", "upper_quartile", "deviation"])  # for room
    settings = {"Assays": core.table.name, "Domains": found.log and found.log.name}
    page = Report("Grade statistics", statistics_verdict(found, contacts), settings)
    middles = core.at(core.spans.hole, (core.spans.top + core.spans.bottom) / 2)
    page.open_with(core_map, middles, found.values[fields[:1]], "The assays.")
    page.text(
        "All figures are of real assays, weighted by length. They are not declustered: holes crowd "
        "into rich ground, so these means are no estimate of the deposit's grade."
    )
    if filled := core.spans.length[core.is_filled].sum():
        page.caution(
            f"{rounded(filled)} {core.unit} of core was passed over as barren, and is in no figure "
            "here. The poorer domains therefore look richer than they are."
        )
    for field in fields[:MOST_GRADES]:
        page.page(field)
        parts = found.parts(field)
        _distribution(page, parts)
        page.table(_titled(table[table["field"] == field], core.unit))
        if len(parts) > 2:
            _boxes(page, parts[0], parts[1 : MOST_BOXES + 1])
        _top_cuts(page, parts[0], cuts[cuts["field"] == field])
        if contacts.get(field):
            _contacts(page, field, contacts[field], core.unit)
    if others := fields[MOST_GRADES:]:
        page.section("Other grades", "Choose them as the fields to see their plots.")
        page.table(_titled(table[table["field"].isin(others)], core.unit, "field"))
    return page


def _titled(table: pd.DataFrame, unit: str, *kept: str) -> pd.DataFrame:
    titles = TITLES | {"length": f"Length, {unit}"}
    table = table.drop(columns=[name for name in ["field"] if name not in kept])
    return table.rename(columns=lambda name: titles.get(name, titled(name)))


def _scale(whole: Assayed) -> str:
    return "log" if whole.grades.min() >= 0 and whole.grades.max() > 0 else "linear"


def _grade_axis(plot: Any, whole: Assayed) -> None:
    plot.set(xscale=_scale(whole), xlabel=whole.field)
    if _scale(whole) == "log":
        plot.xaxis.set_major_formatter("{x:g}")
        is_narrow = np.ptp(np.log10(plot.get_xlim())) < 1.2
        plot.xaxis.set_minor_formatter("{x:g}" * bool(is_narrow))
        plot.tick_params(axis="x", which="minor", labelsize=7)


def _distribution(page: Report, parts: list[Assayed]) -> None:
    whole, is_log = parts[0], _scale(parts[0]) == "log"
    shown = whole.grades > 0 if is_log else np.isfinite(whole.grades)
    caption = (
        "On the right, a straight line is one population. A bend suggests two, and the grade at "
        "which the top breaks up into scattered dots is a usual place for a top cut."
    )
    if not shown.all():
        caption += f" The scale cannot show the {(~shown).sum():,} samples that have a grade of 0."
    with page.figure(caption, 2, height=3.8) as (bars, curves):
        low, high = whole.grades[shown].min(), whole.grades.max()
        edges = np.geomspace(low * 0.9, high * 1.1, 41) if is_log else 40
        shares = 100 * whole.lengths[shown] / whole.lengths.sum()
        bars.hist(
            whole.grades[shown], edges, weights=shares, color="0.65", edgecolor="white", lw=0.3
        )
        bars.axvline(whole.mean, color="C1", label=f"Mean, {rounded(whole.mean)}")
        bars.set(title="Histogram", ylabel="Share of the length, %")
        bars.legend()
        drawn = parts[: MOST_CURVES + 1] if len(parts) > 2 else parts[:1]
        lines = [
            curves.plot(*_probabilities(part, is_log), ".", ms=3, color=colour, rasterized=True)[0]
            for part, colour in zip(drawn, ["black", *COLOURS], strict=False)
        ]
        curves.set_yticks(scipy.special.ndtri(np.divide(PERCENTS, 100)), map(str, PERCENTS))
        curves.set(title="Probability plot", ylabel="Length under that grade, %")
        curves.grid(color="0.9")
        curves.legend(lines, [part.domain[:25] for part in drawn], markerscale=3, fontsize=8)
        for plot in (bars, curves):
            _grade_axis(plot, whole)


def _probabilities(part: Assayed, is_log: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each grade, at the normal score of the middle of its length. Every high one is kept."""
    lengths = pd.Series(part.lengths).groupby(part.grades).sum()
    scores = scipy.special.ndtri((lengths.cumsum() - lengths / 2) / lengths.sum())
    scores = scores[(scores.index > 0) | (not is_log)]
    scores = scores[~scores.round(2).duplicated() | (np.arange(len(scores))[::-1] < 200)]
    return scores.index.to_numpy(), scores.to_numpy()


def _boxes(page: Report, whole: Assayed, parts: list[Assayed]) -> None:
    parts = sorted(parts, key=lambda part: part.mean)
    is_log = _scale(whole) == "log"
    floor = whole.grades[whole.grades > 0].min() if is_log else -np.inf
    boxes = [
        dict(
            zip(
                ("whislo", "q1", "med", "q3", "whishi"),
                part.percentiles([0, 25, 50, 75, 100]).clip(floor),
                strict=True,
            ),
            mean=max(part.mean, floor),
            label=f"{part.domain[:25]} ({len(part.grades):,})",
        )
        for part in parts
    ]
    caption = (
        "A box holds the middle half of a domain's length, and its whiskers reach the extremes. "
        "The line is the median, and the dot the mean. Counts are of samples."
    )
    with page.figure(caption, height=0.9 + 0.26 * len(parts)) as (plot,):
        dot = {"marker": "o", "markersize": 4, "mfc": "C1", "mec": "C1"}
        style = {"meanprops": dot, "medianprops": {"color": "C0", "linewidth": 2}, "widths": 0.6}
        plot.bxp(boxes, orientation="horizontal", showmeans=True, showfliers=False, **style)
        _grade_axis(plot, whole)


def _top_cuts(page: Report, whole: Assayed, cuts: pd.DataFrame) -> None:
    if _scale(whole) != "log":
        return
    page.section(
        f"Top cuts of {whole.field}",
        "p99 is the 99th percentile of a domain's samples. CV is the standard deviation over the "
        "mean; well over 2, a few samples rule the estimate. No grade is cut here: give the top "
        "cut that you choose to Composite.",
    )
    is_whole = np.arange(len(cuts)) < cuts["basis"].nunique()
    page.table(_titled(cuts[is_whole | cuts["basis"].isin(["given", "p99"])], ""))


def _contacts(page: Report, field: str, contacts: list[Contact], unit: str) -> None:
    page.section(
        f"{field} at the contacts",
        "A step at a contact calls for a hard boundary, so that each domain is estimated from its "
        "own samples. A slope calls for none. Distances are along the holes, so a contact that "
        "they cross at a low angle looks more gradual than it is.",
    )
    drawn, columns = contacts[:MOST_CONTACTS], min(len(contacts), 3)
    caption = "Mean grades by distance from the contact. Dots are larger with more samples."
    caption += " Samples that span the contact are left out."
    with page.panels(caption, len(drawn), columns, 2.8) as plots:
        for plot, each in zip(plots, drawn, strict=True):
            for side, name, colour in ((-1, each.first, "C0"), (1, each.second, "C1")):
                bins = each.bins[side * each.bins["distance"] > 0]
                sizes = 5 + 35 * bins["samples"] / each.bins["samples"].max()
                plot.plot(bins["distance"], bins["grade"], color=colour, linewidth=1)
                plot.scatter(bins["distance"], bins["grade"], sizes, colour)
                plot.set_title(name[:20], loc="left" if side < 0 else "right", color=colour, size=8)
            plot.axvline(0, color="grey", linewidth=0.8)
            reach = 1.1 * each.bins["distance"].abs().max()
            plot.set(xlabel=f"Distance, {unit}", ylabel=field, xlim=(-reach, reach))
            plot.set_ylim(min(0, each.bins["grade"].min()), 1.1 * each.bins["grade"].max() or 1)
            plot.xaxis.set_major_formatter(lambda distance, _: f"{abs(distance):g}")
    page.table(
        [
            {
                "Contact": f"{each.first} | {each.second}",
                "Crossings": each.crossings,
                "First, farther off": each.grade(-1, False),
                "First, beside it": each.grade(-1, True),
                "Second, beside it": each.grade(1, True),
                "Second, farther off": each.grade(1, False),
                "Change": each.kind,
            }
            for each in contacts[:MOST_BOXES]
        ]
    )
