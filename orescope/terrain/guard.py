"""Fit what `GuardedNet` has beside its convolutions: the broad view, and the guard."""

from dataclasses import replace

import numpy as np
import torch

from ..learning.device import to_numpy
from ..learning.logistic import ridge_logistic
from ..learning.training import Examples, Task, train
from ..validation.folds import even_weights
from .crops import Crops
from .networks import GuardedNet, guard_layers

REAL, MADE_UP = 0.22, 0.35  # crops, as shares of all that the convolutions may see
WORKED = 0.3  # of the made-up crops
ROWS_A_CROP = 120  # neighbouring patches say much the same
SHRINKAGE = 0.05  # of the broad view's coefficients: a few mines cannot support more detail
MOST_LOST = 0.05  # of the known mined ground that would be marked, to the guard
SHARES = 0.15, 0.35, 0.35, 0.15  # of the guard's rows: other and mined; made-up natural and worked
GUARD = {"batch_size": 256, "epochs": 3, "learning_rate": 0.004}


def added_weights(
    shape: GuardedNet, training: Crops, checking: Crops, crops: int, seed: int
) -> dict[str, np.ndarray]:
    """`crops` is how many the convolutions may see, so that a short training stays short."""
    whole = replace(training, spliced=0, made_up=0)
    own, mined = _rows(shape, replace(whole, per_epoch=max(round(REAL * crops), 16)), seed)
    made_up = replace(whole, per_epoch=max(round(MADE_UP * crops), 16), made_up=1, worked=WORKED)
    natural, is_worked = _rows(shape, made_up, seed + 1)
    held_out, held_mined = _rows(shape, replace(checking, spliced=0), seed)

    present = np.ma.masked_invalid(own)
    middle, spread = present.mean(axis=0).filled(0), present.std(axis=0).filled(0) + 0.01
    own, natural, held_out = (
        np.nan_to_num((each - middle) / spread).astype(np.float32)
        for each in (own, natural, held_out)
    )
    slopes, intercept = _logistic(own[::3], mined[::3])

    random, inputs = np.random.default_rng(seed), np.r_[own, natural]
    positive, kinds = np.r_[mined, is_worked], np.r_[mined, 2 + is_worked]
    chances = np.take(SHARES, kinds) / np.bincount(kinds)[kinds]
    drawn = random.choice(len(inputs), len(inputs), p=chances / chances.sum())
    checked = held_mined & (held_out @ slopes + intercept > 0)
    checked |= held_mined & ~checked.any()
    taught, validation = (
        Examples(rows, labels, np.zeros(len(rows)))
        for rows, labels in ((inputs[drawn], positive[drawn]), (held_out, held_mined))
    )
    guard = train(Task(lambda _: guard_layers(), taught, validation, seed, averaged=100), GUARD)
    # Where known ground looks natural, as a seamount does, the guard gives way to the labels.
    least = np.quantile(guard.outputs[checked], MOST_LOST) if checked.any() else -np.inf
    found = {
        "middle": middle,
        "spread": spread,
        "broad.weight": slopes[None],
        "broad.bias": [intercept],
        "allowance": [np.clip(-least, 0, 100)],
    } | {f"guard.{name}": each for name, each in guard.weights.items()}
    return {name: np.asarray(each, np.float32) for name, each in found.items()}


def _rows(shape: GuardedNet, crops: Crops, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The statistics about some labelled cells of each crop, and whether each is mined."""
    random, rows, mined = np.random.default_rng(seed), [], []
    for heights, positive, _, weight in crops.shuffled(4, torch.Generator().manual_seed(seed)):
        assert weight is not None
        # Drawn by weight, or a mine of a few cells would be passed over.
        weights = to_numpy(weight)
        taken = random.random(weights.shape) * weights[0].size < weights * ROWS_A_CROP
        rows.append(to_numpy(shape.surroundings(heights)[0])[taken])
        mined.append(to_numpy(positive)[taken] > 0)
    return np.concatenate(rows), np.concatenate(mined)


def _logistic(rows: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, float]:
    """The coefficients and the intercept, with both classes weighing the same."""
    terms, weights = np.c_[rows, np.ones(len(rows))], even_weights(positive)
    firmness = np.r_[np.full(rows.shape[1], SHRINKAGE), 1e-3]
    found = ridge_logistic(terms, positive, weights / weights.sum(), 0 * firmness, firmness, 7)
    return found[:-1], float(found[-1])
