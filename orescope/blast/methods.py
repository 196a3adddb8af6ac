"""The methods that can be kept as a model. Fitting gives arrays; predicting needs only numpy."""

from typing import Any

import numpy as np

from . import envelope, law
from .blasts import BLOCK, POWDER, Blasts

Weights = dict[str, np.ndarray]

METHODS = {
    "hybrid": "Power law and trees",
    "power_law": "Power law",
    "paper": "XGBoost as published",
}
PAPER = {"eta": 0.3, "max_depth": 3, "min_child_weight": 3}  # Ye et al.
PAPER_TREES = 50
BATCH = 256  # blasts, whose nodes stay in the cache


def fit(method: str, blasts: Blasts, seed: int) -> Weights:
    if method == "paper":
        from ..learning.members import from_xgboost

        booster, weights = _boosted(blasts)
        trees = from_xgboost(booster, int(PAPER["max_depth"]))
        return weights | {"leaves": trees.pop("odds")} | trees
    blasts = blasts.merged()
    weights = law.fit(blasts)
    if method == "hybrid":
        from .extratrees import grow

        powder = blasts.names.index(POWDER)
        weights |= grow(_with_level(weights, blasts), blasts.x50, powder, seed)
        if BLOCK in blasts.names:
            weights["knots"] = envelope.knots_of(np.log(blasts.input(BLOCK)))
    return weights


def predict(weights: Weights, blasts: Blasts) -> np.ndarray:
    """x50 in metres."""
    if "exponents" not in weights:
        return np.maximum(
            weights["base"] + _sum_of_leaves(weights, blasts.inputs), weights["least"]
        )
    x50 = law.predict(weights, blasts)
    if "leaves" in weights:  # trees recall a site well, and know nothing of the next
        is_seen = weights["is_seen"][blasts.site]
        rows = _with_level(weights, blasts[is_seen])
        recalled = (
            envelope.rising_sum(weights, rows, blasts.names.index(BLOCK))
            if BLOCK in blasts.names
            else _sum_of_leaves(weights, rows)
        )
        x50[is_seen] = np.sqrt(x50[is_seen] * recalled)
    return x50


def fit_and_predict(method: str, past: Blasts, planned: Blasts, seed: int) -> np.ndarray:
    """The same as the two in turn, without the work that only a kept model needs."""
    if method == "paper":
        booster, weights = _boosted(past)
        return np.maximum(booster.inplace_predict(planned.inputs), weights["least"])
    has_known_site = np.isin(planned.site, past.site).any()
    return predict(fit(method if has_known_site else "power_law", past, seed), planned)


def _with_level(weights: Weights, blasts: Blasts) -> np.ndarray:
    """The site's level lets trees tell apart sites whose inputs are alike."""
    return np.c_[np.log(blasts.inputs), weights["levels"][blasts.site]]


def _boosted(blasts: Blasts) -> tuple[Any, Weights]:
    """The paper scales its inputs to 0..1, which changes nothing for trees."""
    import xgboost

    base = blasts.x50.mean(keepdims=True)
    settings = PAPER | {"base_score": base[0], "nthread": 1}
    matrix = xgboost.DMatrix(blasts.inputs, blasts.x50, nthread=1)
    least = blasts.x50.min(keepdims=True) / 2  # boosting can overshoot below zero
    return xgboost.train(settings, matrix, PAPER_TREES), {"base": base, "least": least}


def _sum_of_leaves(trees: Weights, rows: np.ndarray) -> np.ndarray:
    """As `learning.trees.descend`, without numba, which loads more slowly than this runs."""
    count, inner = trees["features"].shape
    sums, tree = np.zeros(len(rows)), np.arange(count)
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH].astype(np.float32)
        node, first = np.zeros((len(batch), count), int), np.arange(len(batch))[:, None]
        for _ in range(inner.bit_length()):
            at = tree * inner + node
            values = batch.take(first * batch.shape[1] + trees["features"].take(at))
            node = 2 * node + 1 + (values > trees["thresholds"].take(at))
        sums[start : start + BATCH] = trees["leaves"][tree, node - inner].sum(axis=1, dtype=float)
    return sums
