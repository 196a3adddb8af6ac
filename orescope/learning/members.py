"""Logistic regression, forests and boosted trees, each fitted to one draw and kept as arrays.

Trees are stored complete, level by level: node n has the children 2n + 1 and 2n + 2. So both kinds
run on one kernel with no branches, and applying a model needs neither library.
"""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit

from ..geostats.lanes import kernel
from .folds import group_folds
from .metrics import Auc

Member = dict[str, np.ndarray]

MOST_POSITIVES = 2000
NEGATIVES_EACH, FEWEST_NEGATIVES = 4, 500
RUN = 16  # rows
PENALTIES = (0.003, 0.03, 0.3, 3.0)  # scikit-learn's C


@dataclass(frozen=True)
class Draw:
    """Both classes weigh the same, so log odds of 0 are those of average ground."""

    features: np.ndarray
    positive: np.ndarray
    weight: np.ndarray
    seed: int

    @classmethod
    def of(
        cls,
        features: np.ndarray,
        positive: np.ndarray,
        groups: np.ndarray,
        seed: int,
        is_resampled: bool = True,
    ) -> "Draw":
        """A new background, and groups weighted at random as in a bootstrap."""
        rows, random = drawn_rows(positive, seed), np.random.default_rng(seed)
        names, group = np.unique(groups[rows], return_inverse=True)
        weight = random.gamma(2, size=len(names))[group] if is_resampled else np.ones(len(rows))
        side = positive[rows].astype(int)
        weight *= side.sum() / np.bincount(side, weight)[side]
        return cls(features[rows], positive[rows], weight, seed)


def drawn_rows(positive: np.ndarray, seed: int) -> np.ndarray:
    random = np.random.default_rng(seed)
    ones = random.permutation(np.flatnonzero(positive))[:MOST_POSITIVES]
    return np.r_[
        ones,
        random.permutation(np.flatnonzero(~positive))[
            : max(NEGATIVES_EACH * len(ones), FEWEST_NEGATIVES)
        ],
    ]


def logistic(draw: Draw, penalty: float) -> Member:
    """With squares, since ore often favours a middling value: near a fault, but not on it."""
    from sklearn.linear_model import LogisticRegression

    terms = np.c_[draw.features, draw.features**2].astype(float)
    fitted = LogisticRegression(C=penalty, solver="newton-cholesky").fit(
        terms, draw.positive, draw.weight
    )
    return {"coefficients": np.r_[fitted.coef_[0], fitted.intercept_].astype(np.float32)}


def best_penalty(
    features: np.ndarray, positive: np.ndarray, groups: np.ndarray, seed: int
) -> float:
    """By folds of whole groups among these rows."""
    folds, odds = group_folds(positive, groups, 4, seed), np.zeros((len(PENALTIES), len(groups)))
    for fold in np.unique(folds):
        if len(np.unique(positive[rows := folds != fold])) < 2:
            return PENALTIES[2]
        draw = Draw.of(features[rows], positive[rows], groups[rows], seed, False)
        odds[:, ~rows] = [log_odds(logistic(draw, each), features[~rows]) for each in PENALTIES]
    return PENALTIES[int(np.argmax([Auc(positive, each, folds)() for each in odds]))]


def forest(draw: Draw) -> Member:
    from sklearn.ensemble import RandomForestClassifier

    fitted = RandomForestClassifier(
        20, max_depth=8, min_samples_leaf=5, random_state=draw.seed
    ).fit(draw.features, draw.positive, draw.weight)
    trees = [each.tree_ for each in fitted.estimators_]
    # A float32 is at most a float64 threshold exactly when it is at most that, rounded down.
    lower = [
        np.where(
            (near := each.threshold.astype(np.float32)) > each.threshold,
            np.nextafter(near, -np.inf),
            near,
        )
        for each in trees
    ]
    nodes = [
        (
            each.children_left,
            each.children_right,
            each.feature,
            most,
            each.value[:, 0, 1] / len(trees),
        )
        for each, most in zip(trees, lower, strict=True)
    ]
    return _complete(nodes, 8, "chances")


def boosted(draw: Draw) -> Member:
    import xgboost

    settings = {
        "objective": "binary:logistic",
        "base_score": 0.5,
        "max_depth": 3,
        "eta": 0.08,
        "subsample": 0.7,
        "colsample_bytree": 0.5,
        "min_child_weight": 2,
        "lambda": 5,
        "seed": draw.seed,
        "nthread": 1,
    }
    return from_xgboost(
        xgboost.train(
            settings, xgboost.DMatrix(draw.features, draw.positive, weight=draw.weight), 60
        ),
        3,
    )


def from_xgboost(booster: Any, depth: int) -> Member:
    nodes = []
    for tree in json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"][
        "trees"
    ]:
        values = np.array(tree["split_conditions"], np.float32)  # a leaf's is its value
        links = (
            np.array(tree[name]) for name in ("left_children", "right_children", "split_indices")
        )
        nodes.append((*links, np.nextafter(values, -np.inf), values))
    return _complete(nodes, depth, "odds")


def _complete(trees: list[Any], depth: int, leaves: str) -> Member:
    """From each node's left and right child, feature, largest value that goes left, and value."""
    member: dict[str, list[np.ndarray]] = {"features": [], "thresholds": [], leaves: []}
    for left, right, feature, most, value in trees:
        levels = [np.zeros(1, int)]
        for _ in range(depth):  # a leaf is its own two children
            level = levels[-1]
            levels.append(
                np.where(
                    left[level, None] < 0, level[:, None], np.c_[left[level], right[level]]
                ).ravel()
            )
        inner = np.concatenate(levels[:-1])
        member["features"].append(feature[inner].clip(0).astype(np.uint32))
        member["thresholds"].append(most[inner].astype(np.float32))
        member[leaves].append(value[levels[-1]].astype(np.float32))
    return {name: np.array(parts) for name, parts in member.items()}


def blend(draw: Draw, penalty: float) -> Member:
    """The forest keeps the squares from running away at a layer's extremes."""
    return logistic(draw, penalty) | forest(draw)


def log_odds(member: Member, features: np.ndarray) -> np.ndarray:
    return each_log_odds([member], features)[0]


def each_log_odds(members: list[Member], features: np.ndarray) -> list[np.ndarray]:
    ranges = _ranges(features)
    return [_mean_of_parts(member, features, ranges) for member in members]


def _mean_of_parts(member: Member, features: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    parts = []
    if "coefficients" in member:
        linear, square = np.split(member["coefficients"][:-1], 2)
        parts.append(
            np.einsum("ij,ij->i", features, linear + square * features) + member["coefficients"][-1]
        )
    for leaves in member.keys() & {"odds", "chances"}:
        sums = _descend(features, ranges, member["features"], member["thresholds"], member[leaves])
        parts.append(sums if leaves == "odds" else logit(sums.clip(0.005, 0.995)))
    return np.mean(parts, axis=0)


@kernel
def _ranges(rows: np.ndarray) -> np.ndarray:
    """The lowest and highest of each column, in each run of rows."""
    ranges = np.empty((-(-len(rows) // RUN), 2, rows.shape[1]), np.float32)
    ranges[:, 0], ranges[:, 1] = np.inf, -np.inf
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            ranges[row // RUN, 0, column] = min(ranges[row // RUN, 0, column], rows[row, column])
            ranges[row // RUN, 1, column] = max(ranges[row // RUN, 1, column], rows[row, column])
    return ranges


@kernel
def _descend(
    rows: np.ndarray,
    ranges: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:
    """The sum of each row's leaves.

    Neighbouring cells are alike, so a run of rows goes down as one for as long as its ranges allow.
    From there its rows go side by side, so that none waits for memory.
    """
    sums, nodes = np.zeros(len(rows), np.float32), np.empty(RUN, np.uint32)
    inner, one = np.uint32(features.shape[1]), np.uint32(1)
    for first in range(0, len(rows), RUN):
        run, totals, shared = (
            rows[first : first + RUN],
            sums[first : first + RUN],
            0.0,
        )
        low, high = ranges[first // RUN, 0], ranges[first // RUN, 1]
        for tree in range(len(leaves)):
            node = np.uint32(0)
            while node < inner:
                column, threshold = features[tree, node], thresholds[tree, node]
                is_right = low[column] > threshold
                if is_right != (high[column] > threshold):
                    break
                node = np.uint32(node + node + one + is_right)
            if node >= inner:
                shared += leaves[tree, np.uint32(node - inner)]
                continue
            nodes[:] = node
            while node < inner:
                node = np.uint32(node + node + one)
                for row in range(len(run)):
                    at = nodes[row]
                    nodes[row] = (
                        at + at + one + (run[row, features[tree, at]] > thresholds[tree, at])
                    )
            for row in range(len(run)):
                totals[row] += leaves[tree, np.uint32(nodes[row] - inner)]
        totals += shared
    return sums
