"""Fit a prospectivity model to training rows. Every choice is made among these rows alone."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ..cores import in_processes
from ..evidence.layers import Layer
from ..feedback import InputError, some
from ..learning.folds import balanced, group_folds
from ..learning.metrics import Auc, Ranking, interval, resampled
from ..learning.swarm import Flight, Settings, Span
from ..learning.training import Examples, Lesson, Run, train, tune
from .model import Model
from .networks import PaperNet, PatchNet
from .patches import Predictor, filled

SPACE = {
    "batch_size": Span(64, 1024),
    "epochs": Span(4, 30),
    "learning_rate": Span(0.001, 0.03),
    "depth": Span(1, 3),
    "width": Span(8, 32),
}
PAPER_SPACE = {"batch_size": Span(32, 512), "epochs": Span(4, 40)}
PAPER_RATE = {"learning_rate": 0.001}
INNER_FOLDS = 4
LEAST_SLOPE = 0.01  # richer rock never ranks lower
FEWEST_ORE_GROUPS = 5  # fewer cannot show that networks help
SURE = 90  # the interval, in percent, that a gain in AUC must clear


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # (layers, rows, points of the patch)
    ore: np.ndarray
    weight: np.ndarray  # the same within a class
    groups: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Rows":
        return Rows(self.values[:, rows], self.ore[rows], self.weight[rows], self.groups[rows])


@dataclass(frozen=True)
class Fit:
    model: Model
    flight: Flight[Run] | None = None
    gain: float | None = None  # in AUC that the networks gave on rows that they had not seen


def start(layers: list[Layer], rows: Rows, anchor: int | None) -> Model:
    """One layer alone, as a chance of ore. With no `anchor`, it is the one that ranks best."""
    centres, rising = rows.values[..., 0], True
    if anchor is None:
        leads = {
            index: Auc(rows.ore, np.nan_to_num(column, nan=np.nanmean(column)))() - 0.5
            for index, (layer, column) in enumerate(zip(layers, centres, strict=True))
            if not layer.classes and not np.isnan(column).all()
        }
        anchor = max(leads, key=lambda index: abs(leads[index]), default=None)
        rising = anchor is None or leads[anchor] >= 0
    predictors = [
        Predictor.fitted(layer, column, index == anchor or not (layer.recipe or layer.derived))
        for index, (layer, column) in enumerate(zip(layers, centres, strict=True))
    ]
    prior = float(np.average(rows.ore, weights=rows.weight))
    model = Model("pso_cnn", predictors, layers[0].grid.is_3d, prior, anchor=anchor, slope=1.0)
    patches, rows = _reached(model, layers, replace(rows, values=rows.values[..., :1]))
    x, sign = model.start(patches), 1 if rising else -1

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = line[0] + line[1] * sign * x
        error = expit(odds) - rows.ore
        # The light penalty keeps the slope finite where a layer parts the classes cleanly.
        value = (np.logaddexp(0, odds) - rows.ore * odds).sum() + 0.01 * line[1] ** 2
        return value, np.array([error.sum(), sign * (error * x).sum() + 0.02 * line[1]])

    intercept, slope = minimize(
        loss, [0, 1], jac=True, bounds=[(None, None), (LEAST_SLOPE, None)]
    ).x
    model = replace(
        model, slope=float(sign * slope), intercept=float(intercept - _draw_offset(rows))
    )
    return replace(
        model, threshold=Ranking(rows.ore, model.score(patches), rows.weight).break_even()
    )


def _draw_offset(rows: Rows) -> float:
    """How much higher the log odds of ore are among drawn rows than in the ground."""
    return float(logit(rows.ore.mean()) - logit(np.average(rows.ore, weights=rows.weight)))


def _reached(model: Model, layers: list[Layer], rows: Rows) -> tuple[np.ndarray, Rows]:
    """The encoded patches that have evidence, and their rows."""
    patches = model.encode(list(rows.values), layers)
    reached = model.reaches(patches[:, 0])
    if len(np.unique(rows.ore[reached])) < 2:
        raise InputError(
            "Once its own hole or block is left out, no known ore or no barren ground has values "
            f"of {some(each.name for each in model.predictors if each.required)}. Check that the "
            "evidence covers the known ground, or krige with a wider search."
        )
    return patches[reached], rows[reached]


def lessons_for(
    base: Model, layers: list[Layer], rows: Rows, seed: int
) -> tuple[list[Lesson], Rows, np.ndarray]:
    """A lesson for each inner fold; the rows that they share; and each row's inner fold."""
    patches, rows = _reached(base, layers, rows)
    examples = Examples(filled(patches), rows.ore, base.start(patches) + _draw_offset(rows))
    inner = group_folds(rows.ore, rows.groups, INNER_FOLDS, seed)
    build = partial(PatchNet, *patches.shape[1:])
    lessons = [
        Lesson(build, examples[inner != k], examples[inner == k], seed + k)
        for k in np.unique(inner).tolist()
    ]
    return lessons, rows, inner


def fit_cnn(
    base: Model,
    layers: list[Layer],
    rows: Rows,
    reach: float,
    seed: int,
    settings: Settings | None = None,
) -> Fit:
    """Networks learn a correction to `base`, which is kept only if it clearly ranks better.

    The swarm tunes on the first inner fold, unless `settings` are given. The others then judge
    the correction, each with a network that has not seen it.
    """
    lessons, rows, inner = lessons_for(base, layers, rows, seed)
    plain = replace(base, predictors=[each for each in base.predictors if not each.derived])
    if len(np.unique(rows.groups[rows.ore])) < FEWEST_ORE_GROUPS:
        return Fit(plain)
    flight = None
    if not settings:
        flight = tune(lessons[0], SPACE, {})
        settings = flight.best.settings
    runs = [flight.best] if flight else []
    runs += in_processes(partial(train, settings=settings), lessons[len(runs) :])
    before, after = np.zeros((2, len(inner)))
    for fold, (lesson, run) in enumerate(zip(lessons, runs, strict=True)):
        before[inner == fold] = lesson.checking.offset
        after[inner == fold] = lesson.checking.offset + run.outputs

    aucs, unseen = (
        [Auc(rows.ore, odds, inner) for odds in (before, after)],
        rows.weight * (inner > 0),
    )
    gain = aucs[1](unseen) - aucs[0](unseen)
    alone, corrected = resampled(aucs, unseen, rows.groups).T
    # Where a layer ranks worse than chance by luck, undoing that is no gain.
    if not interval(corrected - np.maximum(alone, 0.5), SURE)[0] > 0:
        return Fit(replace(plain, settings=settings), flight, gain)
    threshold = Ranking(rows.ore, expit(after - _draw_offset(rows)), rows.weight).break_even()
    members = [run.weights for run in runs]
    return Fit(
        replace(base, reach=reach, threshold=threshold, settings=settings, members=members),
        flight,
        gain,
    )


def fit_paper(
    base: Model,
    layers: list[Layer],
    rows: Rows,
    reach: float,
    seed: int,
    settings: Settings | None = None,
) -> Fit:
    """As published: ore and barren drawn one to one, a random 30% to tune on, no use of kriging."""
    model = replace(
        base, method="paper", prior=0.5, anchor=None, slope=0.0, intercept=0.0, threshold=0.5
    )
    patches, rows = _reached(model, layers, rows)
    drawn = Examples(filled(patches[:, :1]), rows.ore, np.zeros(len(patches)))[
        balanced(rows.ore, seed)
    ]
    training, checking = np.split(
        np.arange(len(drawn.positive)), [round(0.7 * len(drawn.positive))]
    )
    build = partial(PaperNet, *drawn.inputs.shape[1:])
    lesson = Lesson(build, drawn[training], drawn[checking], seed, by_accuracy=True)
    flight = None if settings else tune(lesson, PAPER_SPACE, PAPER_RATE)
    run = flight.best if flight else train(lesson, settings or {})
    return Fit(replace(model, settings=run.settings, members=[run.weights]), flight)


METHODS = {"pso_cnn": fit_cnn, "paper": fit_paper}
