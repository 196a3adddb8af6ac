"""Fit the two network methods to training rows. Every choice is made among these rows alone."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from ..learning.members import drawn_rows, held_out_blend
from ..learning.swarm import Settings, Span
from ..learning.training import Examples, Task, train, tune
from ..parallel import in_threads
from ..validation.crossvalidation import cross_validate
from ..validation.folds import balanced, group_folds
from ..validation.metrics import Auc, Ranking
from ..validation.splitters import Folds
from .bagging import fit_bagged
from .baseline import draw_offset, logistic_line
from .model import OreModel
from .networks import Correction, PaperNet
from .patches import Patches
from .rows import Rows

SPACE = {
    "batch_size": Span(64, 1024),
    "epochs": Span(4, 30),
    "learning_rate": Span(0.001, 0.03),
    "depth": Span(1, 3),
    "width": Span(8, 32),
}
# A map's cells are near copies of their neighbours, so a dense layer would learn them by heart.
BLOCK_SPACE = SPACE | {"dense_width": Span(4, 32)}
PAPER_SPACE = {"batch_size": Span(32, 512), "epochs": Span(4, 40)}
PAPER_RATE = {"learning_rate": 0.001}
INNER_FOLDS = 4


def corrections(
    simple: OreModel, patches: np.ndarray, rows: Rows, seed: int
) -> tuple[Examples, Rows, Folds]:
    """What the networks learn from, the rows that it comes from, and their inner folds."""
    inner = Folds(rows.groups, group_folds(rows.ore, rows.groups, INNER_FOLDS, seed))
    if simple.members:  # they know their own rows too well, so their held-out odds are corrected
        features, penalty = Patches.of(patches).summary(), simple.settings["penalty"]
        drawn = drawn_rows(rows.ore, seed)
        odds = held_out_blend(features, rows.ore, inner, penalty, seed)[drawn]
        odds += logit(rows.ore[drawn].mean())  # as they take the classes to be even
        weight = rows.weight * np.bincount(rows.ore)[1 * rows.ore]
        weight /= np.bincount(rows.ore[drawn])[1 * rows.ore]
        patches, rows = patches[drawn], replace(rows, weight=weight)[drawn]
        inner = Folds(rows.groups, inner.numbers[drawn])
    else:
        odds = simple.start(patches[:, 0]) + draw_offset(rows)
    labels = rows.ore if rows.graded is None else rows.graded
    return Examples(Patches.of(patches).points(), labels, odds), rows, inner


def fit_cnn(
    base: OreModel,
    patches: np.ndarray,
    rows: Rows,
    reach: float,
    seed: int,
    settings: Settings | None = None,
) -> OreModel:
    """Networks learn a correction to a simpler model, one without each inner fold.

    That model is the kriged grade or, with none, a blend of logistic regression and a forest. The
    swarm tunes on the first inner fold, unless `settings` are given. Where the surroundings add
    nothing, it settles on a short, slow training that changes little.
    """
    simple = base if base.is_anchored else fit_bagged("pso_cnn", base, patches, rows, reach, seed)
    examples, rows, inner = corrections(simple, patches, rows, seed)
    search = None
    if not settings:
        task = Correction({}, seed).task(*inner.partition(examples, 0))
        search = tune(task, BLOCK_SPACE if base.is_3d else SPACE, {})
        settings = search.best.settings
    scores = cross_validate(Correction(settings, seed), examples, inner, spread=in_threads)
    before, after = (
        Auc(rows.ore, odds, inner.numbers)(rows.weight * (inner.numbers > 0))
        for odds in (examples.offset, scores.predicted)
    )
    offset, shift, stretch = draw_offset(rows), 0.0, 1.0
    if rows.graded is not None:  # the score is to be a chance of ore, not a graded label
        shift, stretch = logistic_line(scores.predicted, rows.ore, np.ones(len(rows.ore)))
    chances = expit(shift + stretch * scores.predicted - offset)
    return replace(
        simple,
        reach=reach,
        rescaling=[shift + (stretch - 1) * offset, stretch],
        threshold=Ranking(rows.ore, chances, rows.weight).break_even(),
        settings=settings,
        networks=[each.network_ for each in scores.fitted[Correction.title]],
        search=search,
        gain=after - before,
    )


def fit_paper(
    base: OreModel,
    patches: np.ndarray,
    rows: Rows,
    reach: float,
    seed: int,
    settings: Settings | None = None,
) -> OreModel:
    """As published: ore and barren drawn one to one, a random 30% to tune on, no use of kriging."""
    model = replace(
        base, method="paper", prior=0.5, anchor=None, slope=0.0, intercept=0.0, threshold=0.5
    )
    examples = Examples(Patches.of(patches[:, :1]).points(), rows.ore, np.zeros(len(patches)))
    drawn = balanced(rows.ore, seed)
    training, validation = np.split(drawn, [round(0.7 * len(drawn))])
    build = partial(PaperNet, *examples.inputs.shape[1:])
    task = Task(build, examples[training], examples[validation], seed, by_accuracy=True)
    search = None if settings else tune(task, PAPER_SPACE, PAPER_RATE)
    run = search.best if search else train(task, settings or {})
    return replace(model, settings=run.settings, networks=[run.weights], search=search)
