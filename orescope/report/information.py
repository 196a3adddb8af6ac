"""Report parts for information value."""

from pathlib import Path

import numpy as np

from ..prospectivity.evidence import Evidence
from ..prospectivity.information import InformationValue
from ..validation.metrics import Ranking
from .page import Report, titled
from .skill import weighing_report


def information_report(
    learner: InformationValue, evidence: Evidence, scores: Path | None
) -> Report:
    settings = {"Markers": learner.markers or "automatic classes"}
    report = weighing_report(learner, evidence, scores, settings)
    known, table, threshold = evidence.known, learner.table(), learner.threshold_
    ranking = Ranking(known.ore, learner.score(learner.values_), known.learning_weight)
    kept = int((ranking.thresholds >= np.float32(threshold)).sum())
    hits, misses = ranking.hits[kept], ranking.misses[kept]
    report.section(
        "The favourable zone",
        f"Scores of {threshold:.3g} or more cover "
        f"{misses / ranking.misses[-1]:.1%} of the ground that is not ore, and "
        f"keep {hits / ranking.hits[-1]:.1%} of the ore. That is a fit, not a blind test.",
    )
    with report.figure("Unless one is given, the threshold lies where the two curves cross.") as (
        plot,
    ):
        every = slice(None, None, len(ranking.thresholds) // 500 + 1)
        for values, label in (
            (ranking.recall, "Share of the ore that is kept"),
            (ranking.precision, "Share of ore in what is kept"),
        ):
            plot.step(ranking.thresholds[every], values[every], where="post", label=label)
        plot.axvline(threshold, color="grey", linestyle="--", linewidth=0.8, label="Threshold")
        plot.set(xlabel="Information value", ylabel="Share", ylim=(0, 1.02))
        plot.legend()
    report.section(
        "Weights",
        "Each is the base-10 logarithm of a marker's share of the ore over its share of the "
        "ground: 0.3 means twice the usual chance of ore. With known samples, a cell is a sample.",
    )
    report.table(table.rename(columns=titled))
    return report
