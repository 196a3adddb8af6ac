"""Report parts on a terrain model."""

import numpy as np

from ..terrain.dems import Dem
from ..terrain.ground import MINED, OTHER, UNKNOWN, Ground
from ..terrain.model import THRESHOLD
from ..terrain.surface import patches_at
from ..terrain.validation import TerrainValidation, accuracy
from ..validation.metrics import Auc
from .charts import learning_curves, roc_curve
from .page import Report, titled

EXAMPLES = 4  # of each kind
SUN = np.array([-0.5, 0.5, np.sqrt(0.5)])  # east, north and up
EDGE = 5  # cells
MAP_CELLS = 700  # along a side


def training_report(tested: TerrainValidation, dem: Dem, ground: Ground) -> Report:
    learner = tested.final
    settings = {
        "DEM": dem.name,
        "Metres in a unit of elevation": dem.z_unit,
        "Grid": ground.grid and ground.grid.describe(),
        "Known ground": repr(ground),
        "Patch": f"{ground.patch} cells, or {ground.patch * ground.cell:,.0f} m",
        "Greatest relief of a training patch, m": learner.classifier_.scaling.relief,
        "Network": learner.network,
        "Tuned by the swarm": learner.tune,
        "Seed": str(learner.seed),
    }
    report = Report("Mining areas from terrain", tested.verdict(), settings)
    report.open_with(_map, tested, ground)
    _held_out(report, tested, ground)
    _examples(report, tested, ground)
    _curves(report, tested)
    return report


def _hillshade(heights: np.ndarray, cell: float, relief: float = 1.0) -> np.ndarray:
    """Lit from the north-west, on one scale of grey for every patch."""
    south, east = np.gradient(heights * relief, cell)
    normal = np.stack([-east, south, np.ones_like(east)], axis=-1)
    return normal @ SUN / np.linalg.norm(normal, axis=-1)


def _lift(tested: TerrainValidation) -> float:
    """Exaggerates gentle ground, such as a seabed, until it shows."""
    model = tested.final.classifier_
    return max(0.3 * model.cell / model.scaling.spreads[1], 1.0)


def _held_out(report: Report, tested: TerrainValidation, ground: Ground) -> None:
    skill, model = tested.skill, tested.final.classifier_
    report.section(
        "On held-out ground",
        tested.statistics(),
    )
    report.text(
        f"{len(np.unique(skill.groups))} blocks, {tested.folds.width * ground.cell:,.0f} m wide, "
        f"in {len(tested.folds)} folds. Each fold is scored by a network of its own, and no "
        "patch that it learned from overlaps one that it is tested on. AUC is the chance that a "
        "mined cell outscores another of its fold. Accuracy is the mean of the last two columns, "
        f"at a score of {THRESHOLD}.",
    )
    report.table(
        [
            {
                "Method": name,
                "AUC": skill.auc(name),
                "95% interval": "{:.3f} to {:.3f}".format(*skill.interval(name)),
                "Accuracy": accuracy(skill.positive, flagged),
                "Mined ground marked": flagged[skill.positive].mean(),
                "Other ground left": 1 - flagged[~skill.positive].mean(),
            }
            for name, flagged in skill.flagged.items()
        ]
    )
    about = patches_at(ground.labels, tested.cells, 2 * EDGE + 1)
    clear = ~((about == MINED).any(axis=(1, 2)) & (about == OTHER).any(axis=(1, 2)))
    if np.isfinite(auc := Auc(skill.positive, skill.scores[model.network], skill.folds)(clear)):
        right = accuracy(skill.positive[clear], skill.flagged[model.network][clear])
        report.text(
            f"Outlines are seldom exact. On the {clear.mean():.0%} of tested cells that lie over "
            f"{EDGE * ground.cell:,.0f} m from one, its AUC is {auc:.3f} and its accuracy "
            f"{right:.1%}."
        )
    if (unlike := np.mean(skill.scores[model.network] == 0)) > 0.001:
        report.text(
            f"{unlike:.1%} of the tested cells were unfamiliar: unlike any ground that their fold "
            "learned from. They count as not marked, as they would on a map."
        )
    mined, other = ground.areas
    hits, false = (
        skill.flagged[model.network][side].mean() for side in (skill.positive, ~skill.positive)
    )
    if hits and (known := hits * mined / (hits * mined + false * other)) < 0.5:
        report.caution(
            f"Only about {known:.0%} of the ground that it marks is known to be mined. The rest "
            "is unrecorded workings, or ground that merely looks like them: check it on imagery."
        )
    with report.figure("All folds together.") as (roc,):
        for name, style in zip(skill.scores, ("-", "--"), strict=True):
            roc_curve(roc, skill.ranking(name), linestyle=style, label=name)
        roc.set(
            title="ROC",
            xlabel="Share of other ground marked",
            ylabel="Share of mined ground marked",
        )
        roc.legend(loc="lower right")


def _map(report: Report, tested: TerrainValidation, ground: Ground) -> None:
    from matplotlib.colors import ListedColormap

    skill, model = tested.skill, tested.final.classifier_
    caption = (
        "The known mined ground, and the tested cells that the model got wrong. The squares were "
        f"held out in turn, and are {tested.folds.width * ground.cell:,.0f} m wide."
    )
    with report.figure(caption, height=5) as (plan,):
        step = max(ground.labels.shape) // MAP_CELLS + 1
        labels, heights = ground.labels[::step, ::step], ground.heights[::step, ::step]
        plan.imshow(
            _hillshade(heights, ground.cell * step, _lift(tested)), "gray", vmin=-0.6, vmax=1
        )
        tint = ListedColormap([(0, 0, 0, 0), (0.94, 0.89, 0.26, 0.45)])
        plan.imshow(np.ma.masked_equal(labels, UNKNOWN), tint, vmin=0, vmax=1)
        plan.plot([], "s", color=tint(1), label="Known")
        wrong = skill.flagged[model.network] != skill.positive
        for side, label in ((skill.positive, "Missed"), (~skill.positive, "Marked, not known")):
            rows, columns = tested.cells[wrong & side].T / step
            plan.plot(columns, rows, ".", markersize=1.5, label=label, rasterized=True)
        for line, side in zip((plan.axhline, plan.axvline), ground.labels.shape, strict=True):
            for edge in range(tested.folds.width, side, tested.folds.width):
                line(edge / step, color="black", linewidth=0.3)
        plan.set_axis_off()
        key = plan.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, columnspacing=0.8)
        for mark in key.legend_handles:
            mark.set_markersize(9)


def _examples(report: Report, tested: TerrainValidation, ground: Ground) -> None:
    skill, model = tested.skill, tested.final.classifier_
    scores = skill.scores[model.network]
    flagged = skill.flagged[model.network]
    patch = model.scaling.patch
    kinds = {
        "Mined, marked": skill.positive & flagged,
        "Other, left": ~skill.positive & ~flagged,
        "Wrong: missed": skill.positive & ~flagged,
        "Wrong: marked": ~skill.positive & flagged,
    }
    report.section(
        "Held-out patches",
        "Drawn at random, from different blocks. The class is that of the middle cell. A wrong "
        "patch may also be a fault of the outlines.",
    )
    caption = (
        f"Hillshades, {patch * ground.cell:,.0f} m across, with their scores and known outlines."
    )
    with report.figure(caption, 2 * EXAMPLES, 2, 1.5) as axes:
        for plot in axes:
            plot.set_axis_off()
        for index, (kind, rows) in enumerate(kinds.items()):
            drawn = np.random.default_rng(0).permutation(np.flatnonzero(rows))
            drawn = drawn[np.sort(np.unique(skill.groups[drawn], return_index=True)[1])]
            for plot, row in zip(axes[index * EXAMPLES :], drawn[:EXAMPLES], strict=False):
                heights, labels = (
                    patches_at(each, tested.cells[[row]], patch)[0]
                    for each in (ground.heights, ground.labels)
                )
                plot.imshow(_hillshade(heights, ground.cell, _lift(tested)), "gray", vmin=0, vmax=1)
                known = np.ma.masked_where(np.isnan(heights), labels > 0)
                if known.any() and not known.all():
                    plot.contour(known, [0.5], colors="C4", linewidths=0.8)
                plot.plot(patch // 2, patch // 2, "+", color="C1" if index > 1 else "C0")
                plot.set_title(f"{kind}\n{scores[row]:.2f}", fontsize=8)


def _curves(report: Report, tested: TerrainValidation) -> None:
    run, (auc, right) = tested.final.run_, tested.random_split
    report.section(
        "Training, and figures that are not blind",
        "The saved model learned from all the ground, with a fifth set aside to choose its epoch. "
        "That fifth lies among the rest, so its curves are too kind. So is the paper's test, on "
        f"random patches of the ground that was learned from: AUC {auc:.3f}, accuracy {right:.1%}.",
    )
    curves = {
        "Log loss": (run.training_loss, run.validation_loss),
        "Accuracy": (run.training_accuracy, run.validation_accuracy),
    }
    with report.figure("The saved model's training.", 2, height=3) as axes:
        for plot, (name, (training, validation)) in zip(axes, curves.items(), strict=True):
            learning_curves(plot, name, training, validation, run.settings["epochs"])
        axes[0].legend()
    if search := tested.final.search_:
        costs = [[trial.cost for trial in iteration] for iteration in search.trials]
        report.text(
            "Each model had a swarm of its own, which saw only that model's training ground. The "
            f"saved model's tried {np.size(costs)} settings, with validation costs from "
            f"{np.min(costs):.3f} to {np.max(costs):.3f}."
        )
    named = {f"Fold {number}": each for number, each in enumerate(tested.settings, 1)}
    report.table(
        [
            {"Model": name} | {titled(key): value for key, value in each.items()}
            for name, each in (named | {"Saved": run.settings}).items()
        ]
    )
