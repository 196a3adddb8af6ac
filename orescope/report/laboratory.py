"""The report of a laboratory's quality control, with its control charts."""

from typing import Any

import numpy as np
import pandas as pd

from ..feedback import some
from ..laboratory.checks import FAILED, PASSED, UNJUDGED, WARNING, summary
from ..laboratory.sheet import BLANK, DUPLICATE, STANDARD
from .charts import plain_ticks
from .page import Report, Standing, Verdict, counted

MARKS = {PASSED: (".", "#0072B2"), WARNING: ("^", "#E69F00"), FAILED: ("X", "#b3261e")}
FEW_FAILED, MANY_FAILED = 0.02, 0.1  # shares of an element's standards, or of its blanks
BIAS, GROSS_BIAS = 5.0, 10.0  # percent
FEWEST = 5  # results, for a bias or a precision to be stated
MOST_ELEMENTS, MOST_PANELS = 8, 12  # that are charted
EDGE = 5  # of a chart of standards, in standard deviations


def findings(checks: pd.DataFrame) -> list[tuple[Standing, str]]:
    """What is wrong, the gravest first."""
    sums, found = summary(checks), []
    totals = sums.groupby(["field", "kind"], sort=False)[["count", FAILED]].sum()
    for (field, kind), (count, failed) in totals.iterrows():
        if failed > FEW_FAILED * count:
            standing = Standing.FAILED if failed > MANY_FAILED * count else Standing.DOUBTFUL
            text = f"{failed:,} of {counted(count, kind)} failed for {field}"
            if kind == BLANK and failed > count / 2:
                text += ": if your blank is not barren of it, set its limit"
            found.append((standing, f"{text}."))
    for row in sums[sums["count"] >= FEWEST].to_dict("records"):
        field, name = row["field"], row["material"]
        if abs(bias := row["bias"]) > BIAS:
            standing = Standing.FAILED if abs(bias) > GROSS_BIAS else Standing.DOUBTFUL
            how = "high" if bias > 0 else "low"
            found.append((standing, f"{field} reads {abs(bias):.0f}% {how} in {name}."))
        if row["kind"] == DUPLICATE and (poor := row[WARNING] / row["count"]) > 0.1:
            text = f"{field} repeats poorly: {poor:.0%} of the pairs of type '{name}' disagree."
            found.append((Standing.DOUBTFUL, text))
    for field in checks["field"].unique():
        own = sums[sums["field"] == field]
        tests = {
            "accuracy, for lack of certified standards": own["expected"].notna().any(),
            "contamination, for lack of blanks with a limit": (own["kind"] == BLANK).any(),
            "precision, for lack of duplicates": (own["kind"] == DUPLICATE).any(),
        }
        found += [
            (Standing.DOUBTFUL, f"{field} is not tested for {test}.")
            for test, is_made in tests.items()
            if not is_made
        ]
    return sorted(found, key=lambda each: each[0] != Standing.FAILED)


def laboratory_verdict(checks: pd.DataFrame) -> Verdict:
    found, failed = findings(checks), checks[checks["result"] == FAILED]
    standing = found[0][0] if found else Standing.GOOD
    opening = {
        Standing.GOOD: f"The assays of {some(checks['field'].unique(), 4)} pass their checks.",
        Standing.DOUBTFUL: "Some of these assays are in doubt.",
        Standing.FAILED: "Do not rely on these assays until the laboratory has explained them.",
    }[standing]
    samples = failed.drop_duplicates("row").sort_values("row")
    if len(batches := samples["batch"][samples["batch"] != ""].unique()):
        count = counted(len(batches), "batch", "batches")
        action = f"Ask for {count} to be checked: {some(batches, 5)}."
    elif len(samples):
        action = f"Ask for new assays around the {counted(len(samples), 'control')} that failed."
    else:
        action = "No standard or blank failed."
    if found:
        return Verdict(opening, found[0][1], action, standing=standing)
    counts = checks.drop_duplicates("row")["kind"].value_counts()
    tested = ", ".join(counted(counts[kind], kind) for kind in (STANDARD, BLANK))
    tested = f"There are {tested} and {counted(counts[DUPLICATE], DUPLICATE)}."
    return Verdict(opening, tested, action, standing=standing)


def laboratory_report(checks: pd.DataFrame, settings: dict[str, Any]) -> Report:
    """Only its verdict and cautions, until `laboratory_sections` adds the rest."""
    page = Report("Quality control of assays", laboratory_verdict(checks), settings)
    for _, text in findings(checks)[1:]:
        page.caution(text)
    lost = checks[checks["reason"] == "its original is not in the table"].drop_duplicates("row")
    if len(lost):
        page.caution(
            f"The duplicate in row {some(lost['row'])} has no single original in the table. Give "
            "the original's sample number in a column named 'original'."
        )
    own = checks[(checks["kind"] == STANDARD) & ~checks["is_certified"]]
    for field, names in own.groupby("field", sort=False)["material"]:
        page.caution(
            f"{some(names.unique())}: no value of {field} is certified. With ten results or more, "
            "each is held against their median, which shows drift and mistakes but no bias."
        )
    return page


def laboratory_sections(page: Report, checks: pd.DataFrame) -> None:
    judged, sums = checks[checks["result"] != UNJUDGED], summary(checks)
    fields = list(judged["field"].unique())
    if len(standards := judged[judged["kind"] == STANDARD]):
        page.open_with(_overview, standards)
    if len(failed := checks[checks["result"] == FAILED]):
        page.section(
            "Failures",
            "First rule out a swapped packet. Then have the samples around each assayed again.",
        )
        columns = ["batch", "sample", "row", "material", "field", "value", "expected", "reason"]
        failed = failed.sort_values("row", kind="stable")[columns].replace("", None)
        page.table(failed.dropna(axis=1, how="all").rename(columns=str.capitalize))
    for field in fields:
        page.page(field)
        for kind, chart in ((STANDARD, _standards), (BLANK, _blanks), (DUPLICATE, _duplicates)):
            if len(rows := judged[(judged["field"] == field) & (judged["kind"] == kind)]):
                if field in fields[:MOST_ELEMENTS]:
                    chart(page, rows, field)
                page.table(_titled(sums[(sums["field"] == field) & (sums["kind"] == kind)], kind))
    if len(left := checks[checks["result"] == UNJUDGED]):
        page.section("Not judged")
        groups = left.groupby(["field", "kind", "reason"], sort=False)["row"]
        table = groups.agg(count="size", rows=lambda rows: some(rows, 5)).reset_index()
        page.table(table.rename(columns=str.capitalize))


def _titled(sums: pd.DataFrame, kind: str) -> pd.DataFrame:
    titles = {
        STANDARD: {"expected": "Certified", "limit": "SD", "median": "Median", "bias": "Bias, %"}
        | {WARNING: "Warnings", FAILED: "Failures"},
        BLANK: {"limit": "Limit", "median": "Median", FAILED: "Failures"},
        DUPLICATE: {"limit": "Limit of HARD, %", "within": "Pairs within it, %"}
        | {"cv": "Average CV, %"},
    }[kind]
    titles = {"material": kind.capitalize(), "count": "Results"} | titles
    sums = sums.assign(within=100 - 100 * sums[WARNING] / sums["count"]).round({"bias": 1})
    return sums[list(titles)].rename(columns=titles)


def _dots(plot: Any, rows: pd.DataFrame, x: Any, y: Any) -> None:
    """Results differ in shape as well as in colour."""
    for result, (marker, colour) in MARKS.items():
        if (shown := (rows["result"] == result).to_numpy()).any():
            places = np.asarray(x)[shown], np.asarray(y)[shown]
            plot.plot(
                *places,
                marker,
                color=colour,
                ms=5,
                label=result.capitalize(),
                rasterized=len(rows) > 2000,
                clip_on=False,
            )


def _limits(plot: Any, middle: float, deviation: float) -> None:
    plot.axhline(middle, color="0.3", linewidth=0.8)
    for times, result, style in ((2, WARNING, "--"), (3, FAILED, "-")):
        for side in (-times, times):
            plot.axhline(middle + side * deviation, color=MARKS[result][1], lw=0.7, ls=style)
    plot.set_ylim(middle - EDGE * deviation, middle + EDGE * deviation)


def _overview(page: Report, standards: pd.DataFrame) -> None:
    groups = list(standards.groupby("field", sort=False))[:2]
    caption = (
        "Every standard, in the order of the table. The lines lie 2 and 3 standard deviations (SD) "
        "from its value. A result that is off the chart is drawn at the edge."
    )
    with page.figure(caption, len(groups)) as plots:
        for plot, (field, rows) in zip(plots, groups, strict=True):
            _limits(plot, 0, 1)
            _dots(plot, rows, rows["row"], rows["departure"].clip(-EDGE, EDGE))
            plot.set(title=field, xlabel="Row of the table", ylabel="SD from its value")
        marks = {line.get_label(): line for plot in plots for line in plot.lines[5:]}
        plots[0].figure.legend(marks.values(), marks, loc="outside lower center", ncols=3)


def _panels(page: Report, rows: pd.DataFrame, caption: str) -> Any:
    """Yield a plot for each of the commonest materials, with its rows."""
    groups = sorted(rows.groupby("material"), key=lambda each: -len(each[1]))[:MOST_PANELS]
    columns = min(len(groups), 2 if len(groups) == 4 else 3)
    with page.panels(caption, len(groups), columns, 2.7) as plots:
        for plot, (name, own) in zip(plots, groups, strict=True):
            plot.set_title(name[:30])
            yield plot, own


def _standards(page: Report, rows: pd.DataFrame, field: str) -> None:
    caption = "Standards test accuracy. One fails past 3 SD, and so do two in a row past 2 SD."
    for plot, own in _panels(page, rows, caption):
        _limits(plot, own["expected"].iloc[0], own["limit"].iloc[0])
        values = own["value"].clip(*plot.get_ylim())
        plot.plot(own["row"], values, color="0.8", linewidth=0.6)
        _dots(plot, own, own["row"], values)
        plot.set(xlabel="Row of the table", ylabel=field)


def _blanks(page: Report, rows: pd.DataFrame, field: str) -> None:
    caption = "Blanks test for contamination. The line is their limit."
    for plot, own in _panels(page, rows, caption):
        if (limit := own["limit"].iloc[0]) >= 0:
            plot.axhline(limit, color=MARKS[FAILED][1], linewidth=0.7)
        _dots(plot, own, own["row"], own["value"])
        plot.set(xlabel="Row of the table", ylabel=field, ylim=(0, None))


def _duplicates(page: Report, rows: pd.DataFrame, field: str) -> None:
    caption = (
        "Duplicates test precision. HARD is the difference of a pair over its sum. Nine pairs in "
        "ten should be within its limit, which the dashed lines show."
    )
    for plot, own in _panels(page, rows, caption):
        pairs, share = own[["expected", "value"]].to_numpy(), own["limit"].iloc[0] / 100
        ends = np.array([0.7 * pairs[pairs > 0].min(), 1.4 * pairs.max()])
        plot.plot(ends, ends, color="0.3", linewidth=0.8)
        for ratio in ((1 + share) / (1 - share), (1 - share) / (1 + share)):
            plot.plot(ends, ratio * ends, "--", color=MARKS[WARNING][1], linewidth=0.7)
        _dots(plot, own, *pairs.clip(ends[0]).T)
        plot.set(xscale="log", yscale="log", xlim=ends, ylim=ends, aspect=1)
        plot.set(xlabel=f"Original, {field}", ylabel="Duplicate")
        for axis in (plot.xaxis, plot.yaxis):
            plain_ticks(axis)
