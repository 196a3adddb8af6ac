"""Reports on importing and compositing drillholes."""

from typing import Any

import numpy as np
import pandas as pd

from ..drillholes.composite import Spans
from ..drillholes.problems import Problems
from ..drillholes.sampling import selective_sampling
from .page import Report


def grade_statistics(values: pd.DataFrame, lengths: np.ndarray) -> list[dict[str, Any]]:
    rows = []
    for name, column in values.select_dtypes("number").dropna(axis=1, how="all").items():
        present = column.notna().to_numpy()
        grades, weights = column.to_numpy()[present], lengths[present]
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


def import_report(
    verdict: str,
    settings: dict[str, Any],
    problems: Problems,
    values: pd.DataFrame,
    spans: Spans,
    ends: np.ndarray,
) -> Report:
    summary = problems.summary()
    serious = int(summary["count"][summary["serious"]].sum())
    verdict += (
        f" {serious:,} problem(s) lost data or may misplace it."
        if serious
        else " No problem lost or misplaced data."
    )
    report = Report("Drillhole import", verdict, settings)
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
    if statistics := grade_statistics(values, spans.length):
        report.section("Values")
        report.table(statistics)
    if sampling := selective_sampling(spans, values, ends):
        report.section(
            "Selective sampling",
            "Unsampled core is left out, so kriging fills it from the samples around. If it was "
            "passed over because it looked barren, grades are too high by up to the last column. "
            "To count it as barren, give Desurvey a background grade.",
        )
        report.table(sampling)
    return report
