"""Whether a spectrum is of a model's classes at all.

A kernel ridge regression learns each class against the other classes and against examples of
something else. Its score for a class is the spectrum's support: near 1 among that class's own
spectra, and near 0 among the examples or far from everything.
"""

import numpy as np
from scipy.special import expit

from ..learning.logistic import ridge_logistic
from .closeness import likeness
from .library import Arrays, Library

RIDGE = 0.05
FARTHEST = -8.0  # an example with less closeness to any class changes nothing
FLAGGED = 0.05  # the share of new specimens of known classes that have too little support
ENOUGH = 0.5  # no more support than this is asked for
STRANGERS = 1 / 3  # the share of readings that are expected to be of something else
USUAL_CURVE = np.array([-3.0, 8.0])  # log odds, against support, where trials are few
PULL = 0.1  # towards that curve
# A set of spectra like the model's own: its unfamiliar share, and confidence over accuracy.
MOST_UNFAMILIAR, LEAST_CONFIDENCE = 0.25, 0.55


def learn(closeness: np.ndarray, own: Library) -> tuple[Arrays, np.ndarray]:
    """From minus the squared distances among `own` spectra and then the examples.

    Also gives the rows that it uses: an example that is like a class is not something else.
    """
    count = len(own)
    is_new = own.specimens[:, None] != own.specimens
    usual = np.median(np.where(is_new, closeness[:count, :count], -np.inf).max(axis=1))
    nearest = closeness[count:, :count].max(axis=1, initial=-np.inf)
    used = np.r_[np.ones(count, bool), (nearest < usual) & (nearest > FARTHEST)]
    inverse = np.linalg.inv(
        np.exp(closeness[np.ix_(used, used)].clip(max=0)) + RIDGE * np.eye(used.sum())
    )
    member_of = np.zeros((len(inverse), len(own.classes)))
    member_of[np.arange(count), own.labels] = 1
    votes = inverse @ member_of

    def without(groups: np.ndarray) -> np.ndarray:
        """Each own spectrum's supports, had its group been left out. Ridge needs no refit."""
        supports = member_of[:count].copy()
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            supports[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], votes[rows])
        return supports

    is_tried = own.specimen_counts()[own.labels] > 1
    known = without(own.specimens).max(axis=1)[is_tried]
    strange = without(own.labels).max(axis=1)
    limit = min(np.quantile(known, FLAGGED), ENOUGH) if len(known) else ENOUGH
    trials = len(np.unique(own.specimens[is_tried]))
    arrays = {"votes": votes, "limit": [limit], "odds": _odds(known, strange, trials)}
    return {f"familiar/{name}": np.array(v, np.float32) for name, v in arrays.items()}, used[count:]


def judge(
    arrays: Arrays, closeness: list[np.ndarray], best: np.ndarray, is_outlier: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The chance that each spectrum is of a known class, and whether it is unfamiliar.

    `closeness` is to the own spectra, and then to any examples. It is overwritten.
    """
    votes = np.split(arrays["familiar/votes"], [closeness[0].shape[1]])
    support = np.sum(
        [np.vecdot(likeness(c), v.T.take(best, 0)) for c, v in zip(closeness, votes, strict=False)],
        axis=0,
    )
    is_unfamiliar = is_outlier | (support < arrays["familiar/limit"])
    if "familiar/odds" not in arrays:
        return np.ones(len(best), np.float32), is_unfamiliar
    chance = expit(arrays["familiar/odds"][0] + arrays["familiar/odds"][1] * support.clip(0, 1))
    return np.where(is_unfamiliar, chance.clip(max=0.5), chance), is_unfamiliar


def are_unlike(unfamiliar: int, confidence: float, count: int, accuracy: float) -> bool:
    """Whether a model's accuracy says nothing of a set of spectra, with this mean confidence."""
    is_doubtful = count >= 10 and confidence < LEAST_CONFIDENCE * accuracy
    return is_doubtful or unfamiliar > MOST_UNFAMILIAR * count + 0.5


def _odds(known: np.ndarray, strange: np.ndarray, trials: int) -> np.ndarray:
    """A logistic curve through the supports of new specimens, and of classes that were left out."""
    is_known = np.arange(len(known) + len(strange)) < len(known)
    shares = np.where(is_known, (1 - STRANGERS) / max(len(known), 1), STRANGERS / len(strange))
    design = np.c_[np.ones(len(is_known)), np.r_[known, strange].clip(0, 1)]
    return ridge_logistic(design, is_known, trials * shares, USUAL_CURVE, np.full(2, PULL), 20, 0.5)
