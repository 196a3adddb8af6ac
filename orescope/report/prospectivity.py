"""Report parts on how a prospectivity model was trained."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.projections import unit_name
from ..prospectivity.evidence import Evidence
from ..prospectivity.learner import Prospectivity
from ..prospectivity.model import OreModel
from ..prospectivity.study import Study
from ..prospectivity.verdicts import what_it_holds
from .charts import learning_curves
from .page import Report, distance, titled
from .skill import describe_split, opening, skill_sections

MOST_CURVES = 12


def training_report(
    learner: Prospectivity, evidence: Evidence, study: Study, scores: Path | None
) -> Report:
    known, unit = evidence.known, unit_name(evidence.metres)
    settings = {
        "Known rows used": f"{len(known):,}, of which {known.ore.sum():,} are ore",
        "Method": learner.method_,
        "Validation": describe_split(learner.split_, unit),
        "Other evidence declared independent": evidence.independent,
        "Threshold": learner.threshold_,
        "Seed": str(learner.seed),
    }
    if scales := sorted({e.made.scale for e in study.final.predictors if e.made} - {0}):
        settings["Scales of the surroundings"] = [distance(s * evidence.metres) for s in scales]
        settings["Nearness to deposits used as evidence"] = evidence.nearness
        settings["Deposits weighed by size"] = known.emphasis is not None
    page = opening("Prospectivity", learner, evidence, scores, settings)
    page.text(what_it_holds(learner.model_))
    if known.unlabelled:
        page.text(
            "Ground with no known deposit is not taken as barren: models are averaged over "
            "several draws of it. The score ranks ground, with about 0.5 as an even chance "
            "against that background. It is not the chance of a deposit."
        )
    if study.unreached:
        page.text(
            f"{study.unreached:,} of {len(known):,} held-out rows were beyond the reach of the "
            "evidence. The map is blank there, so they count with the lowest score."
        )
    skill_sections(page, learner, evidence)
    layer_sections(page, study)
    training_sections(page, study)
    return page


def layer_sections(report: Report, study: Study) -> None:
    names = [study.final.predictors[index].name for index in study.final.heads]
    report.section(
        "What each layer does",
        "Importance is the held-out AUC that is lost when a layer is shuffled. Layers that repeat "
        "each other hide each other's.",
    )
    lost = (
        pd.DataFrame(study.importance, columns=names).agg(["mean", "min", "max"]).T.round(3) + 0.0
    )
    lost = lost.sort_values("mean", ascending=False).reset_index()
    report.table(
        lost.set_axis(["Layer", "AUC lost", "In the lowest fold", "In the highest"], axis=1)
    )
    curves = study.responses(list(lost["index"][:MOST_CURVES]))
    shown = [name for name in lost["index"] if name in curves]
    caption = "The mean score as one layer changes, with the others as they are."
    with report.panels(caption, len(shown), 3, 2.7) as axes:
        for plot, name in zip(axes, shown, strict=True):
            steps, scores = curves[name]
            if isinstance(steps[0], str):
                order = np.argsort(scores)
                plot.barh(
                    range(len(order)),
                    np.take(scores, order),
                    tick_label=[steps[i][:22] for i in order],
                )
                plot.tick_params(axis="y", labelsize=6)
                plot.set(title=name, xlabel="Mean score")
            else:
                plot.plot(steps, scores, ".-")
                plot.set(title=name, ylabel="Mean score", ylim=(0, None))
                plot.locator_params(axis="x", nbins=4)


def training_sections(report: Report, study: Study) -> None:
    report.section(
        "Figures that are not blind",
        "These come from ground that the model learned from, or that lies right beside it. They "
        "show that it fits what is known, and allow comparison with papers. They do not say how it "
        "will do on new ground.",
    )
    tests = {
        "Fit to known ore": study.known_fit,
        "Random 70/30 split of a 1:1 draw": study.random_split,
    }
    report.table(
        [
            {"Test": name, "AUC": each.auc, "Precision": each.precision, "Recall": each.recall}
            for name, each in tests.items()
        ]
    )

    if not study.final.networks:
        return
    report.section(
        "The swarm",
        "Each fold has a swarm of its own, which sees only that fold's training ground.",
    )
    named = {f"Fold {number}": fit for number, fit in enumerate(study.folds, 1)} | {
        "Final": study.final
    }
    report.table([{"Model": name} | _choice(fit) for name, fit in named.items()])
    if search := study.final.search:
        costs = np.array([[run.cost for run in iteration] for iteration in search.trials])
        iterations, best = np.arange(1, len(costs) + 1), search.best
        with report.figure("The final model's swarm, and the training that it chose.", 2) as (
            swarm,
            loss,
        ):
            swarm.plot(iterations, costs, "o", color="C0", alpha=0.45)
            swarm.plot(
                iterations,
                np.minimum.accumulate(costs.min(axis=1)),
                color="C1",
                label="Best so far",
            )
            cost = "Error rate" if study.final.method == "paper" else "Log loss"
            swarm.set(
                title="Particles",
                xlabel="Iteration",
                ylabel=f"{cost} on the validation set",
                xticks=iterations,
            )
            swarm.legend()
            curves = best.training_loss, best.validation_loss
            learning_curves(loss, "Log loss", *curves, best.settings["epochs"])
            loss.set_title("Loss curves")
            loss.legend()


def _choice(model: OreModel) -> dict[str, Any]:
    row: dict[str, Any] = {titled(name): value for name, value in model.settings.items()}
    if model.gain is not None:
        row["AUC gained in inner folds"] = f"{model.gain:+.3f}"
    return row
