"""The report on a geochemical survey."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.legends import RAMP
from ..feedback import some
from ..geostats.geochemistry import THRESHOLDS, Analysis, Rows
from .charts import plain_ticks
from .maps import Key, points_map
from .page import Report, Verdict, rounded

MOST_PANELS = 12
BY_CHANCE = 0.023  # the share of a background that lies two deviations above its mean


def geochemistry_report(
    found: Analysis, xyz: np.ndarray, settings: dict[str, Any], in_full: bool
) -> Report:
    """Unless `in_full`, it has only its verdict and cautions."""
    page = Report("Geochemistry", _verdict(found, len(xyz)), settings)
    for caution in found.cautions:
        page.caution(caution)
    if in_full:
        page.open_with(_anomaly_map, xyz, found)
        page.text(found.verdict)
        _elements(page, found)
        if found.surveys:
            _surveys(page, pd.DataFrame(found.surveys))
        if found.units:
            _units(page, pd.DataFrame(found.units))
        _components(page, found.loadings)
    return page


def most_anomalous(found: Analysis) -> Rows:
    return sorted(found.summary, key=lambda row: -row["Anomalous samples"])


def _verdict(found: Analysis, count: int) -> Verdict:
    """An element stands out if it has twice the anomalies that its background would give."""
    striking = [
        row
        for row in most_anomalous(found)
        if row["Anomalous samples"] > max(2 * BY_CHANCE * (count - row["Missing"]), 2)
    ]
    if not striking:
        return Verdict(
            f"No element stands out from its background in these {count:,} samples.",
            "The few that are marked as anomalous may be chance, unless they lie together.",
        )
    best = striking[0]
    level = f"{rounded(best['Anomalous over'])}, against a background of "
    level += rounded(best["Background"])
    return Verdict(
        f"{best['Element']} stands out most: {best['Anomalous samples']:,} of {count:,} samples "
        f"are over {'the threshold of their rock unit' if found.units else level}.",
        f"Other anomalies are in {some((row['Element'] for row in striking[1:]), 5)}."
        * (len(striking) > 1),
        "Follow up those that lie together"
        + ("." if found.units else ", once you have ruled out a change of rock type."),
    )


def _anomaly_map(report: Report, xyz: np.ndarray, found: Analysis) -> None:
    row = most_anomalous(found)[0]
    over = [f"over {rounded(row[each])}" for each in ("Anomalous over", "Strongly over")]
    labels = ["background", *(["anomalous", "strongly anomalous"] if found.units else over)]
    key = Key(row["Element"], THRESHOLDS.tolist(), [RAMP[0], RAMP[3], RAMP[5]], labels)
    caption = "The element with the most anomalies."
    points_map(report, xyz[:, :2], found.scores[row["Element"]], key, caption)


def _elements(report: Report, found: Analysis) -> None:
    report.section(
        "Elements",
        "Thresholds lie 2 and 3 robust deviations above the background, in logarithms. About 2% of "
        "any background passes the first. "
        + (
            "These are the thresholds of all samples together. A rock unit with enough samples has "
            "its own, which are listed below. "
            if found.units
            else "A rock type with its own background can pass both. "
        )
        + "An element that is mostly below detection, or often missing, stays out of the "
        "log-ratios.",
    )
    report.table(found.summary)
    shown = found.summary[:MOST_PANELS]
    caption = "Each element's distribution, with its two thresholds."
    with report.panels(caption, len(shown), 3, 2.2) as axes:
        for plot, row in zip(axes, shown, strict=True):
            values = found.grades[row["Element"]]
            plot.hist(
                values[values > 0],
                np.geomspace(np.nanmin(values) * 0.9, np.nanmax(values) * 1.1, 30),
            )
            for threshold in (row["Anomalous over"], row["Strongly over"]):
                plot.axvline(threshold, color="C1", linewidth=0.8)
            plot.set(xscale="log", title=row["Element"], ylabel="Samples")
            plain_ticks(plot.xaxis)


def _surveys(report: Report, table: pd.DataFrame) -> None:
    report.section(
        "Levelling",
        "Each survey's values were multiplied by its factor, to match the largest survey. A factor "
        "comes from pairs of samples that lie close together, and stays 1 where they show no clear "
        "difference. A sample below detection is never anomalous.",
    )
    report.table(table.drop(columns="Touches"))


def _units(report: Report, table: pd.DataFrame) -> None:
    report.section(
        "Backgrounds by rock unit",
        "A unit with few samples borrows its spread from the others, and has wider thresholds.",
    )
    report.table(table)


def _components(report: Report, loadings: pd.DataFrame) -> None:
    if len(loadings):
        report.section(
            "Principal components",
            "Loadings on the centred log-ratios. A high score means more of the positive elements, "
            "against the negative ones.",
        )
        report.table(
            loadings.T.rename(index={"share": "Share of variance"})
            .round(2)
            .reset_index(names="Element")
        )
