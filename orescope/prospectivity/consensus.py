"""The default on maps of deposits: three cautious learners, averaged in log odds.

A district has tens of deposits in a few camps, which is too few to tune anything on. So nothing is
tuned, and each learner makes up for what the others miss.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..learning.members import MOST_POSITIVES, Draw, Member, logistic
from ..learning.treearrays import from_scikit_learn
from ..parallel import in_threads
from .information import enrichment
from .rows import Rows

DRAWS = 4
BACKGROUND = 1000  # rows in a draw, or four for each deposit if that is more
RIDGE = 0.5  # for each feature
FORESTS = 3  # in each draw, so that the trees have three votes in five
TREES, DEPTH, LEAF = 12, 8, 5
CLASSES = 8  # of each layer, for information value
PRIOR_DEPOSITS = 2.0  # are added to those that a class holds, and to those that chance would give
SPREAD = 1.0  # the most that information value may deviate, in log odds


def consensus(features: np.ndarray, layers: int, rows: Rows, seed: int) -> list[Member]:
    """The first `layers` of the features are the layers' own values."""
    draws = [_draw(features, rows, (seed * DRAWS + each) % 2**31) for each in range(DRAWS)]

    def members(draw: Draw) -> list[Member]:
        penalty = 1 / (RIDGE * features.shape[1])
        own = replace(draw, features=draw.features[:, :layers])
        forests = (extra_trees(draw, number) for number in range(FORESTS))
        return [logistic(draw, penalty), *forests, information(own)]

    # The first draw goes alone, as it loads the library.
    return [each for part in (members(draws[0]), *in_threads(members, draws[1:])) for each in part]


def _draw(features: np.ndarray, rows: Rows, seed: int) -> Draw:
    """A camp of n deposits counts as √n, since they were found by following one another."""
    random = np.random.default_rng(seed)
    ones = random.permutation(np.flatnonzero(rows.ore))[:MOST_POSITIVES]
    others = random.permutation(np.flatnonzero(~rows.ore))[: max(BACKGROUND, 4 * len(ones))]
    camp = pd.factorize(rows.groups[ones])[0]
    weight = (random.gamma(4, size=camp.max() + 1) / np.sqrt(np.bincount(camp)))[camp]
    if rows.emphasis is not None:
        weight *= rows.emphasis[ones]
    drawn = np.r_[ones, others]
    weight = np.r_[weight / weight.mean(), np.full(len(others), len(ones) / len(others))]
    return Draw(features[drawn], rows.ore[drawn], weight, seed)


def extra_trees(draw: Draw, number: int) -> Member:
    """After Geurts and others (2006). Their random cuts average to smooth curves."""
    from sklearn.tree import ExtraTreeClassifier

    random, trees = np.random.default_rng([draw.seed, number]), []
    ones, others = np.flatnonzero(draw.positive), np.flatnonzero(~draw.positive)
    count = max(2 * len(ones), 200)
    for seed in random.integers(2**31, size=TREES):
        rows = np.r_[ones, random.choice(others, count)]
        weight = np.r_[draw.weight[ones], np.full(count, len(ones) / count)]
        tree = ExtraTreeClassifier(max_depth=DEPTH, min_samples_leaf=LEAF, random_state=seed)
        trees.append(tree.fit(draw.features[rows], draw.positive[rows], weight, False).tree_)
    return from_scikit_learn(trees, DEPTH, "chances")


def information(draw: Draw) -> Member:
    """Information value in natural logarithms, as one small tree for each feature.

    Each draw shifts its class breaks, so that their steps do not line up on the map.
    """
    shares = np.arange(1, CLASSES) + np.random.default_rng(draw.seed).uniform(-0.5, 0.5)
    breaks = np.quantile(draw.features[~draw.positive], shares / CLASSES, axis=0, method="lower").T
    leaves, total = [], np.zeros(len(draw.features))
    for column, cuts in zip(draw.features.T, breaks, strict=True):
        index = np.searchsorted(cuts, column)
        sides = draw.positive, ~draw.positive
        ore, ground = (np.bincount(index, draw.weight * side, CLASSES) for side in sides)
        leaves.append(np.log(enrichment(ore, ground, ore.sum(), ground.sum(), PRIOR_DEPOSITS)))
        total += leaves[-1][index]
    # Layers that repeat each other would swamp the other learners.
    scale = SPREAD / max(total[~draw.positive].std(), SPREAD)
    middle = np.average(total, weights=draw.weight) / len(leaves)
    return {
        "features": np.repeat(np.arange(len(breaks), dtype=np.uint32)[:, None], CLASSES - 1, 1),
        "thresholds": np.ascontiguousarray(breaks[:, [3, 1, 5, 0, 2, 4, 6]]),  # level by level
        "odds": (scale * (np.array(leaves) - middle)).astype(np.float32),
    }
