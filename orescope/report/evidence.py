"""Report parts for weights of evidence."""

import numpy as np
import pandas as pd

from .page import Report, Standing, Verdict

MOST_PANELS = 12


def dependence_verdict(known: float, plain: float, chance: float, is_corrected: bool) -> Verdict:
    """Of the deposits that the `plain` weights predict, and Agterberg and Cheng's p."""
    test = (
        f"Added as they are, the weights predict {plain:,.1f} deposits where {known:,.0f} are "
        f"known (Agterberg-Cheng p = {chance:.2g})."
    )
    if chance >= 0.05 and plain <= known / 0.85:
        finding, remedy = "That shows no conditional dependence between the layers.", ""
    else:
        finding = "The layers are not conditionally independent."
        remedy = "High posteriors are therefore too high. Set CORRECTION to logistic to mend them."
    if is_corrected:
        remedy = (
            "On the map, each layer's weights are scaled by a factor from logistic regression, so "
            "it predicts as many deposits as are known."
        )
    is_wrong = bool(remedy) and not is_corrected
    return Verdict(
        test, finding, remedy, standing=Standing.DOUBTFUL if is_wrong else Standing.PLAIN
    )


def contrast_sections(report: Report, table: pd.DataFrame) -> None:
    report.section(
        "Weights",
        "In natural logarithms; area is in unit cells. A measurement is cut where its studentised "
        "contrast is highest, if that is 2 or more. Classes whose own is under 2 share one weight. "
        "The weight on the map includes the layer's factor. A factor near 0 means that other "
        "layers already say the same. The weights table has every class.",
    )
    is_class = table["kind"] == "categorical"
    few = table.groupby("layer")["class"].transform("size") <= 10
    listed = table[
        np.where(
            is_class, few | (table["studentised"].abs() >= 2), table["note"].str.startswith("the")
        )
    ]
    titles = {"w_plus": "W+", "w_minus": "W-"}
    columns = [
        "layer",
        "kind",
        "class",
        "area",
        "deposits",
        "w_plus",
        "w_minus",
        "contrast",
        "studentised",
        "factor",
        "weight",
        "note",
    ]
    report.table(listed[columns].rename(columns=lambda name: titles.get(name, name.capitalize())))
    curves = list(table[~is_class].groupby("layer", sort=False))[:MOST_PANELS]
    if curves:
        with report.panels(
            "Cumulative contrast. The grey line is the cut.", len(curves), 3, 2.6
        ) as axes:
            for plot, (name, rows) in zip(axes, curves, strict=True):
                values = rows["class"].astype(float)
                plot.plot(values, rows["contrast"], label="Contrast")
                plot.plot(values, rows["studentised"], "--", label="Studentised")
                for cut in values[rows["note"].str.startswith("the cut")]:
                    plot.axvline(cut, color="grey", linewidth=0.8)
                plot.set(title=f"{name}, {rows['kind'].iloc[0]}")
            axes[0].legend()
