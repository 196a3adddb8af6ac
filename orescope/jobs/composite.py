from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from ..drillholes.composite import Overlay, cut, sampled_runs
from ..feedback import InputError, log
from ..headers import distinct_names
from ..io.tables import TableInput, write_layer
from ..report.drillholes import grade_statistics
from ..report.page import Report
from .core import read_core
from .results import Result, by_value

MAX_COMPOSITES = 20_000_000


def run(
    input: TableInput,
    output: Path,
    fields: list[str] | None = None,
    length: float = 5.0,
    min_coverage: float = 50.0,
    short_ends: str = "keep",
    report: Path | None = None,
) -> Result:
    core = read_core(input)
    values = core.values(fields)
    grades = values.select_dtypes("number")
    sampled = (grades if grades.notna().any(axis=None) else values).notna().any(axis=1).to_numpy()
    if not sampled.any():
        raise InputError(
            f"The chosen fields of '{core.table.name}' hold no values. Choose its grades or rock "
            "types."
        )
    runs = sampled_runs(core.spans[sampled], bridge=length)
    if (count := runs.length.sum() / length) > MAX_COMPOSITES:
        raise InputError(
            f"A length of {length:g} makes {count:,.0f} composites, over the limit of "
            f"{MAX_COMPOSITES:,}. Use a longer one."
        )
    spans = cut(runs, length, merge_ends=short_ends == "merge")
    overlay = Overlay(core.spans, spans)

    composites, coverages, thin = {}, {}, {}
    for name, column in values.items():
        if name in grades:
            mean, covered = overlay.mean(column.to_numpy())
            coverage = coverages[f"{name}_coverage"] = (covered / spans.length).round(6)
            too_thin = coverage * 100 < min_coverage - 1e-4
            composites[name], thin[name] = (
                np.where(too_thin, np.nan, mean),
                int((too_thin & (covered > 0)).sum()),
            )
            if thin[name]:
                log.info(
                    "%s: %d composites under %g%% sampled are left empty.",
                    name,
                    thin[name],
                    min_coverage,
                )
        else:
            composites[name] = overlay.majority(column.to_numpy())
    keys = {"hole": core.names[spans.hole], "from_depth": spans.top, "to_depth": spans.bottom}
    frame = pd.DataFrame(composites).set_axis(
        distinct_names(list(composites), (*keys, *coverages)), axis=1
    )
    points = shapely.points(core.at(spans.hole, (spans.top + spans.bottom) / 2))
    write_layer(
        output,
        pd.DataFrame(keys).join(frame).assign(**coverages),
        points,
        "Point Z",
        core.table.crs,
    )

    verdict = (
        f"{sampled.sum():,} sampled intervals give {len(spans):,} composites, {length:g} long."
    )
    if not sampled.all():
        verdict += f" {(~sampled).sum():,} intervals have no value, and count as unsampled."
    log.info(verdict)
    if report:
        settings = {
            "Intervals": core.table.name,
            "Length": length,
            "Least coverage, %": min_coverage,
            "Short ends": short_ends,
        }
        page = Report("Composites", verdict, settings)
        if thin:
            page.section("Before", "Intervals, with any overlaps counted twice.")
            page.table(grade_statistics(values, core.spans.length))
            page.section("After", "Compositing should keep the mean and lower the variation.")
            after = grade_statistics(pd.DataFrame(composites), spans.length)
            page.table([row | {"Too thinly sampled": thin[row["Field"]]} for row in after])
        page.save(report)
    return Result([by_value(output, "Composites", frame)])
