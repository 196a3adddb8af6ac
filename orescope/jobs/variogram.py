from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..feedback import stage
from ..geostats.experimental import default_edges
from ..geostats.fitting import fit_variogram
from ..geostats.pattern import Pattern
from ..geostats.variogramfiles import write_variogram
from ..io.points import read_points
from ..io.tables import TableInput, write_layer
from ..report.variograms import variogram_report, variogram_verdict
from ..toolbox import common, declare
from ..toolbox.results import Result, Shown


@declare.tool("Fit variogram", "Estimation")
def run(
    input: TableInput = declare.table("Composites or samples").placed,
    field: str = declare.field("Field"),
    output: Path = declare.file_out("Variogram", declare.JSON_FILES),
    model: str = declare.choice("Model", "spherical", "exponential", "gaussian").advanced,
    structures: int = declare.count("Most nested structures", 2, 1, 3).advanced,
    anisotropy: str = declare.choice("Anisotropy", "auto", "none", "always").advanced,
    lag: float | None = declare.positive("Lag, in map units (widening, if not set)").advanced,
    lags: int = declare.count("Lags", 20, 3, 200).advanced,
    hole_field: str | None = common.HOLE_FIELD,
    as_map: bool = common.AS_MAP,
    experimental: Path | None = declare.table_out("Measured variogram"),
    report: Path | None = common.REPORT,
    normal_scores: bool = declare.flag("Fit the normal scores, for Simulate").advanced,
) -> Result:
    """Measures how the grades of composites or samples differ with distance, and fits a nested
    model for Krige to use.

    The report plots the model against the measurements in all directions, down the hole and along
    each axis. Anisotropy is kept only if it predicts left-out holes clearly better, unless you
    insist on it. Ranges are practical ranges, and angles follow GSLIB.

    Look at the plots: with few holes, or a trend, a fitted range can be far from the truth. The
    file is JSON, and can be edited.
    """
    points = read_points(input, hole_field, as_map)
    field = points.table.column(field)
    samples = points.samples(field)
    if normal_scores:
        from ..geostats.anamorphosis import Anamorphosis, declustering_weights

        weights = declustering_weights(samples.xyz, Pattern.of(samples).gap)
        samples = replace(samples, values=Anamorphosis(samples.values, weights).scores)
        field = f"normal scores of {field}"
    with stage(0, 0.7):
        edges = lag * np.arange(lags + 1.0) if lag else default_edges(samples.xyz, lags)
        fit = fit_variogram(samples, model, structures, anisotropy, edges)
    write_variogram(output, fit, field)
    verdict = variogram_verdict(fit, samples)
    verdict.log()

    measured = fit.experimental.omnidirectional()
    table = pd.DataFrame({"distance": measured.distance, "pairs": measured.pairs.astype(int)})
    table["gamma" if fit.capped_at is None else "gamma_from_correlogram"] = measured.gamma
    if report:
        settings = {
            "Samples": points.table.name,
            "Field": field,
            "Count": len(samples),
            "Anisotropy": anisotropy,
        }
        variogram_report(fit, samples, table, verdict, settings).save(report)
    if not experimental:
        return Result()
    write_layer(experimental, table)
    return Result([Shown(experimental, f"Variogram of {field}", "")])
