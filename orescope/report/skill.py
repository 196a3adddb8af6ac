"""Report parts that say how far to trust a score."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.projections import unit_name
from ..grids.evidence import read_layer
from ..prospectivity.bias import Bias
from ..prospectivity.evidence import Evidence
from ..prospectivity.mapper import Mapper
from ..prospectivity.split import Split
from ..prospectivity.verdicts import leak_caution, skill_statistics
from ..prospectivity.weighing import Weighing
from ..validation.skill import Skill
from .charts import roc_curve
from .maps import Key, points_map, raster_map
from .page import Report, distance, rounded


def describe_split(split: Split, unit: str) -> str:
    if split.unit == "deepest":
        return f"All ground below an elevation of {split.floor:.0f}, in one fold"
    if split.unit == "date":
        earlier, later = (
            (split.known.ore & rows).sum() for rows in (split.training(0), split.numbers == 0)
        )
        rows = "deposits" if split.known.unlabelled else "ore samples"
        return f"{earlier:,} {rows} known by {split.until} to learn from, and {later:,} later ones"
    groups = (
        "holes"
        if split.unit == "holes"
        else f"columns of ground, {split.width:g} {unit} wide and buffered,"
    )
    return f"{len(np.unique(split.groups)):,} {groups} in {len(split)} folds"


def skill_sections(report: Report, learner: Mapper, evidence: Evidence) -> None:
    skill, split, unit = learner.skill_, learner.split_, unit_name(evidence.metres)
    report.section("On held-out ground", skill_statistics(skill, split, evidence.leaky))
    report.text(
        f"The test had {describe_split(split, unit).replace('All', 'all')}. Each fold is scored by "
        "a model that never saw it"
        + ", from evidence kriged again without it"
        * any(each.recipe for each in evidence.layers)
        + ". AUC is the chance that ore outscores other ground of the same fold: 0.5 is a guess, "
        "and 1 is perfect. Precision and recall are at thresholds chosen in training."
    )
    figures = pd.DataFrame([_figures(skill, name) for name in skill.scores])
    report.table(figures.drop(columns="Precision") if split.known.unlabelled else figures)
    bands = skill.by_distance()
    with report.figure(
        "Left and middle: all folds together. Right: skill by distance from data.", 3, height=3.1
    ) as (roc, precise, far):
        for index, name in enumerate(skill.scores):
            ranking, style = skill.ranking(name), {"linestyle": ["-", "--", ":", "-."][index % 4]}
            shown = roc_curve(roc, ranking, label=name, **style)
            precise.plot(ranking.recall[shown[1:] - 1], ranking.precision[shown[1:] - 1], **style)
            far.plot(np.array([band["auc"][name] for band in bands], float), marker="o", **style)
        roc.plot([0, 1], [0, 1], color="grey", linewidth=0.6)
        roc.set(title="ROC", xlabel="Share of other ground flagged", ylabel="Share of ore found")
        roc.legend(loc="lower right")
        precise.set(
            title="Precision and recall", xlabel="Recall", ylabel="Precision", ylim=(0, 1.02)
        )
        if split.known.unlabelled:  # precision would need to know what is barren
            precise.clear()
            shares = np.linspace(0, 0.5, 101)
            for name, line in zip(skill.scores, roc.lines, strict=False):
                precise.plot(
                    shares,
                    list(map(skill.ranking(name).capture, shares)),
                    linestyle=line.get_linestyle(),
                )
            precise.set(
                title="Capture", xlabel="Best share of the ground", ylabel="Share of ore found"
            )
        far.axhline(0.5, color="grey", linewidth=0.6)
        far.set_xticks(
            range(len(bands)), [_span(band, "–") for band in bands], fontsize=7, rotation=20
        )
        far.set(title="AUC by distance", xlabel=f"Distance from data, {unit}", ylim=(None, 1.01))
    report.section(
        "By distance from data",
        "Skill usually falls away from known ground. For new ground, read the band of its "
        "distance, not the headline figure. A dash means too little ground to tell.",
    )
    report.table(
        [
            {
                f"Distance, {unit}": _span(band, " to "),
                "Rows": band["rows"],
                "Ore": band["positives"],
            }
            | {name: np.nan if auc is None else auc for name, auc in band["auc"].items()}
            for band in bands
        ]
    )
    if bias := learner.bias_:
        bias_sections(report, bias, evidence, learner.title)


def _interval(skill: Skill, name: str) -> str | None:
    low, high = skill.interval(name)
    return None if np.isnan(low) else f"{low:.3f} to {high:.3f}"


def bias_sections(report: Report, bias: Bias, evidence: Evidence, title: str) -> None:
    def row(ground: str, skill: Skill) -> dict[str, Any]:
        return {
            "Ground": ground,
            "Deposits": int(skill.positive.sum()),
            title: skill.supported_auc(title),
            "95% interval": _interval(skill, title),
        } | {name: skill.supported_auc(name) for name in skill.scores}

    far = distance(bias.far_from * evidence.metres)
    rows = [row(f"Over {far} from any known deposit", bias.far)]
    if bias.hidden:
        rows.append(row("The least explored zones", bias.hidden))
    if bias.carrier:
        rows.append(row(f"The favoured classes of {bias.carrier.layer}", bias.carrier.inside))
    report.section(
        "Away from what is known",
        "New deposits are most likely far from the known ones, or under cover. These are the AUCs "
        "within such ground alone. A dash means too few deposits to tell.",
    )
    report.table(rows)
    if carrier := bias.carrier:
        report.caution(f"{carrier} Those classes alone have an AUC of {carrier.auc:.2f}.")
    if effort := evidence.labels.effort:
        report.section(
            "Where people looked",
            f"Each zone of {effort.zones.name} gave background in step with its deposits. So the "
            "map gains nothing by favouring a zone, and every figure on this page compares "
            "deposits with ground that was explored alike.",
        )
        report.table(
            [
                {
                    "Zone": name,
                    "Share of the ground": f"{effort.cells[zone] / effort.cells.sum():.0%}",
                    "Deposits": round(effort.deposits[zone]),
                    "Among the least explored": bool(effort.is_hidden[zone]),
                    "AUC": bias.zones[zone].supported_auc(title) if zone in bias.zones else None,
                }
                for zone, name in (effort.zones.classes or {}).items()
                if effort.cells[zone]
            ]
        )


def _span(band: dict[str, Any], between: str) -> str:
    return between.join(rounded(band[end]) for end in ("from", "to"))


def _figures(skill: Skill, name: str) -> dict[str, Any]:
    precision, recall = skill.precision_recall(name)
    return {
        "Method": name,
        "AUC": skill.auc(name),
        "95% interval": _interval(skill, name),
        "Precision": precision,
        "Recall": recall,
    } | {
        f"Ore in the best {share}%": f"{skill.ranking(name).capture(share / 100):.0%}"
        for share in (1, 5, 10)
    }


def weighing_report(
    learner: Weighing, evidence: Evidence, scores: Path | None, settings: dict[str, Any]
) -> Report:
    """The start of a report on information value or weights of evidence."""
    page = opening(learner.title, learner, evidence, scores, settings | {"Seed": str(learner.seed)})
    if learner.is_tested_:
        skill_sections(page, learner, evidence)
    return page


def opening(
    title: str, learner: Mapper, evidence: Evidence, scores: Path | None, settings: dict[str, Any]
) -> Report:
    """It opens with the map of `scores` or, where none was asked for, with the known ground."""
    shared = {
        "Evidence": [layer.name for layer in evidence.layers],
        "Grid": evidence.grid.describe(),
        "Ore": evidence.labels.meaning,
    }
    if effort := evidence.labels.effort:
        shared["Background matched to"] = effort.zones.name
    page, known = Report(title, learner.verdict_, shared | settings), evidence.known
    label = "Known ore" if evidence.is_drilled else "Known deposits"
    if scores:
        page.open_with(_scores_map, scores, known.xyz[known.ore], label)
    else:
        key = Key("", [0.5], ["#d5d9de", "#d7191c"], ["Other ground", label])
        caption = "The ground that was learned from. Ask for the raster to see the scores here."
        page.open_with(points_map, known.xyz, known.ore * 1.0, key, caption)
    if evidence.leaky:
        page.caution(leak_caution(evidence.leaky))
    return page


def _scores_map(page: Report, scores: Path, ore: np.ndarray, label: str) -> None:
    """The raster is opened only now, as the rest of the page may be made while it is written."""
    raster_map(page, read_layer(scores), ore, label, is_score=True)
