"""Reports on importing drillholes, and on their composites."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.legends import grade_legend
from ..drillholes.angles import spread
from ..drillholes.composite import Composites
from ..drillholes.core import HOST_ROCK
from ..drillholes.desurvey import Drillholes
from ..drillholes.sampling import TRIAL_CUTS, grade_fields, selective_sampling, top_cut
from ..drillholes.spans import Spans, counted_lengths
from .maps import Key, points_map
from .page import Report, Standing, Verdict, counted, rounded


def grade_statistics(values: pd.DataFrame, spans: Spans) -> list[dict[str, Any]]:
    values = values.select_dtypes("number").dropna(axis=1, how="all")
    rows, lengths = [], counted_lengths(spans, values)
    for name, column in values.items():
        present = column.notna().to_numpy()
        grades, weights = column.to_numpy()[present], lengths[name].to_numpy()[present]
        mean = np.average(grades, weights=weights)
        deviation = np.sqrt(np.average((grades - mean) ** 2, weights=weights))
        rows.append(
            {
                "Field": name,
                "Values": len(grades),
                "Length": weights.sum(),
                "Lowest": grades.min(),
                "Mean by length": mean,
                "Highest": grades.max(),
                "Coefficient of variation": deviation / mean if mean > 0 else None,
            }
        )
    return rows


def import_verdict(holes: Drillholes) -> Verdict:
    serious = int(holes.found.table()["serious"].sum())
    return Verdict(
        f"{len(holes.spans):,} of {len(holes.interval_table):,} intervals are placed, in "
        f"{counted(len(np.unique(holes.spans.hole)), 'hole')}.",
        f"Check {counted(serious, 'problem')}, which lost data or may misplace it."
        if serious
        else "No problem lost or misplaced data.",
        assumption(holes)[0],
        standing=Standing.DOUBTFUL if serious else Standing.GOOD,
    )


def assumption(holes: Drillholes) -> tuple[str, str]:
    """What was assumed of unsampled core; and what more to know, such as how to overrule it."""
    gaps, unit = holes.gaps, holes.holes.units.name
    word, taken = ("sampled", "barren") if gaps.grades else ("logged", HOST_ROCK)
    unknown = sum(spans.length.sum() for spans in gaps.unknown.values())
    if not len(gaps.barren):
        remedy = f"If the unknown core was passed over as {taken}, set UNSAMPLED to barren."
        assumed = f"{unknown:,.0f} {unit} of core that was not {word} counts as unknown."
        return (assumed, remedy * (holes.unsampled == "auto")) if unknown >= 1 else ("", "")
    is_judged = holes.unsampled == "auto" and not holes.background
    where = f"{len(np.unique(gaps.barren.hole)):,} of {gaps.holes:,} holes"
    return (
        (f"The core was {word} selectively, so in {where}" if is_judged else f"As set, in {where}")
        + f" the {gaps.barren.length.sum():,.0f} {unit} that was passed over counts as {taken}.",
        Verdict(
            f"Another {unknown:,.0f} {unit} of core stays unknown." * bool(unknown >= 1),
            f"In {counted(len(gaps.supposed), 'hole')} with no total depth, the "
            f"{gaps.supposed.length.max(initial=0):.0f} {unit} below the last sample also count "
            f"as {taken}." * bool(len(gaps.supposed)),
            f"To count no core as {taken}, set UNSAMPLED to unknown." * is_judged,
        ),
    )


def core_map(
    report: Report,
    xyz: np.ndarray,
    values: pd.DataFrame,
    caption: str,
    traces: np.ndarray | None = None,
) -> None:
    """By the first grade, or else by the first column of names."""
    if grades := grade_fields(values):
        shown = values[grades[0]].to_numpy(float)
        key = Key.of(grade_legend(grades[0], shown))
    else:
        names = values.select_dtypes(exclude="number").dropna(axis=1, how="all")
        column = names.iloc[:, 0] if names.shape[1] else pd.Series("core", values.index, name="")
        codes, labels = pd.factorize(column)
        counts, shown = np.bincount(codes[codes >= 0]), np.where(codes < 0, np.nan, codes)
        key = Key.of_classes(str(column.name), dict(enumerate(map(str, labels))), counts)
    points_map(report, xyz, shown, key, caption, traces)


def import_report(holes: Drillholes) -> Report:
    crs, spans, values = holes.holes.crs, holes.spans, holes.values
    readings = holes.stations.readings
    settings = {
        "Collars": holes.holes.table.name,
        "Surveys": holes.survey_table and holes.survey_table.name,
        "Intervals": holes.interval_table.name,
        "CRS": crs.name if crs else "none (a local grid in metres)",
        "Dips read as": [each.convention.replace("_", " ") for each in readings] or None,
        "Degrees added to azimuths": spread(readings[0].added) if readings else None,
        "Values below detection": holes.below_detection,
        "Negative values": holes.negatives,
        "Missing-value codes": holes.missing_codes,
        "Unsampled core": holes.unsampled,
        "Background": holes.background,
    }
    report = Report("Drillhole import", import_verdict(holes), settings)
    middles = holes.paths.at(spans.hole, (spans.top + spans.bottom) / 2)
    report.open_with(
        core_map,
        middles,
        values,
        "The middles of the intervals, on their holes.",
        holes.traces().geometry.to_numpy(),
    )
    report.text(assumption(holes)[1])
    summary = holes.found.summary()
    for heading, rows in (
        ("Problems to check", summary[summary["serious"]]),
        ("Settled by rule", summary[~summary["serious"]]),
    ):
        if len(rows):
            report.section(heading, "Each is also a feature of the problems layer.")
            report.table(
                rows[["problem", "table", "count", "rows", "holes", "example", "action"]].rename(
                    columns=str.capitalize
                )
            )
    if statistics := grade_statistics(values, spans):
        report.section("Values", "These are of real assays alone.")
        report.table(statistics)
    fates = {"Barren" if holes.gaps.grades else "Host rock": holes.gaps.barren} | {
        f"Unknown. {reason}": gaps for reason, gaps in holes.gaps.unknown.items()
    }
    if fates := {fate: gaps for fate, gaps in fates.items() if len(gaps)}:
        report.section(
            "Unsampled core",
            "Core that counts as barren or as host rock has 'yes' in the background column. "
            "Unknown core is left out, so kriging estimates it from the samples around. A hole "
            "with no samples gives no grade.",
        )
        report.table(
            [
                {"Counts as": fate, "Length": gaps.length.sum(), "Holes": len(np.unique(gaps.hole))}
                for fate, gaps in fates.items()
            ]
        )
        if len(holes.gaps.barren) and holes.gaps.grades:
            grades = "; ".join(f"{name} = {grade:g}" for name, grade in holes.gaps.grades.items())
            report.text(f"Barren core has these grades: {grades}.")
    if sampling := selective_sampling(spans, values, holes.ends):
        report.section("Selective sampling", "This is how much the assumption matters.")
        report.table(sampling)
    return report


def composite_verdict(made: Composites) -> Verdict:
    is_filled, unit = made.core.is_filled, made.core.unit
    filled, blank = made.core.spans.length[is_filled].sum(), (~made.sampled).sum()
    removed = ", ".join(
        f"{cut['Metal removed, %']:.1f}% of the {cut['Field']}" for cut in made.cuts
    )
    return Verdict(
        f"{(made.sampled & ~is_filled).sum():,} sampled intervals give {len(made.spans):,} "
        f"composites, up to {made.spans.length.max():g} {unit} long"
        + f"; {blank:,} have no value, and count as unsampled" * bool(blank)
        + ".",
        f"They include {rounded(filled)} {unit} that Desurvey filled in as barren." * bool(filled),
        f"Top cuts remove {removed}." if removed else "No grade is cut.",
    )


def composite_report(made: Composites) -> Report:
    settings = {
        "Intervals": made.core.table.name,
        "Length": made.length,
        "Broken at changes of": made.domain,
        "Least coverage, %": made.min_coverage,
        "Short ends": made.short_ends,
    }
    page = Report("Composites", composite_verdict(made), settings)
    middles = made.core.at(made.spans.hole, (made.spans.top + made.spans.bottom) / 2)
    page.open_with(core_map, middles, made.means, "The composites.")
    values, lengths = made.assayed, made.core.spans.length
    if before := grade_statistics(values, made.core.spans):
        page.section("Before", "Real assays alone.")
        page.table(before)
        page.section(
            "After",
            "But for top cuts and barren core, compositing should keep the mean and lower the "
            "variation.",
        )
        page.table(grade_statistics(made.means, made.spans))
    if made.cuts:
        page.section("Top cuts applied", "Samples are cut before compositing.")
        page.table(made.cuts)
    trials = [
        {"Percentile": share} | top_cut(name, values[name].to_numpy(), lengths, cap)
        for name in grade_fields(values)
        for share, cap in zip(TRIAL_CUTS, np.nanpercentile(values[name], TRIAL_CUTS), strict=True)
    ]
    if trials:
        page.section(
            "Top cuts to consider",
            "Where a few samples hold much of the metal, kriging spreads it too far.",
        )
        page.table(trials)
    return page
