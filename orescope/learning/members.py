"""Logistic regression, forests and boosted trees, each fitted to one draw and kept as arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit

from ..data.columns import Columns
from ..validation.crossvalidation import cross_validate
from ..validation.folds import group_folds
from ..validation.splitters import Folds
from .treearrays import from_scikit_learn, from_xgboost
from .trees import descend, run_ranges

type Member = dict[str, np.ndarray]

MOST_POSITIVES = 2000
NEGATIVES_EACH, FEWEST_NEGATIVES = 4, 500
PENALTIES = (0.003, 0.03, 0.3, 3.0)  # the inverse of the ridge's strength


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
    ) -> Draw:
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
    fitted = LogisticRegression(alpha=1 / penalty, solver="newton-cholesky").fit(
        terms, draw.positive, draw.weight
    )
    return {"coefficients": np.r_[fitted.coef_[0], fitted.intercept_].astype(np.float32)}


@dataclass(frozen=True)
class _Features(Columns):
    values: np.ndarray
    truth: np.ndarray
    groups: np.ndarray


@dataclass
class _OneMember:
    learn: Callable[[Draw, float], Member]
    penalty: float
    seed: int

    @property
    def title(self) -> str:
        return str(self.penalty)

    def fit(self, data: _Features) -> Self:
        draw = Draw.of(data.values, data.truth, data.groups, self.seed, False)
        self.member_ = self.learn(draw, self.penalty)
        return self

    def predict_rows(self, data: _Features) -> np.ndarray:
        return log_odds(self.member_, data.values)


def _is_mixed(positive: np.ndarray, folds: Folds) -> bool:
    """Whether every fold has both classes to learn from."""
    return all(len(np.unique(positive[folds.training(fold)])) == 2 for fold in folds)


def best_penalty(
    features: np.ndarray, positive: np.ndarray, groups: np.ndarray, seed: int
) -> float:
    """By folds of whole groups among these rows."""
    folds = Folds(groups, group_folds(positive, groups, 4, seed))
    if not _is_mixed(positive, folds):
        return PENALTIES[2]
    first, *others = (_OneMember(logistic, penalty, seed) for penalty in PENALTIES)
    scores = cross_validate(first, _Features(features, positive, groups), folds, others, map)
    return max(PENALTIES, key=lambda penalty: scores[str(penalty)].auc)


def forest(draw: Draw) -> Member:
    from sklearn.ensemble import RandomForestClassifier

    fitted = RandomForestClassifier(
        20, max_depth=8, min_samples_leaf=5, random_state=draw.seed
    ).fit(draw.features, draw.positive, draw.weight)
    return from_scikit_learn([each.tree_ for each in fitted.estimators_], 8, "chances")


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


def blend(draw: Draw, penalty: float) -> Member:
    """The forest keeps the squares from running away at a layer's extremes."""
    return logistic(draw, penalty) | forest(draw)


def held_out_blend(
    features: np.ndarray, positive: np.ndarray, folds: Folds, penalty: float, seed: int
) -> np.ndarray:
    """Each row's log odds, from a blend that has not seen its fold."""
    if not _is_mixed(positive, folds):
        return np.zeros(len(positive))
    data = _Features(features, positive, folds.groups)
    return cross_validate(_OneMember(blend, penalty, seed), data, folds, spread=map).predicted


def log_odds(member: Member, features: np.ndarray) -> np.ndarray:
    return each_log_odds([member], features)[0]


def each_log_odds(members: list[Member], features: np.ndarray) -> list[np.ndarray]:
    ranges = run_ranges(features)
    return [_mean_of_parts(member, features, ranges) for member in members]


def _mean_of_parts(member: Member, features: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    parts = []
    if "coefficients" in member:
        linear, square = np.split(member["coefficients"][:-1], 2)
        parts.append(
            np.einsum("ij,ij->i", features, linear + square * features) + member["coefficients"][-1]
        )
    for leaves in member.keys() & {"odds", "chances"}:
        sums = descend(features, ranges, member["features"], member["thresholds"], member[leaves])
        parts.append(sums if leaves == "odds" else logit(sums.clip(0.005, 0.995)))
    return np.mean(parts, axis=0)
