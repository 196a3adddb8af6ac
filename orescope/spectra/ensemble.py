"""The default classifier: a linear and a kernel learner on each view, weighted by blind trials.

What it learns is a dictionary of arrays, named `<view>/<part>`.
"""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from ..kernels import kernel
from ..validation.crossvalidation import cross_validate
from ..validation.splitters import SpecimenKFold, TooFewGroups
from . import familiarity
from .closeness import as_columns, closeness, complete, likeness
from .library import Arrays, Library, records
from .others import something_else
from .views import BRIGHTNESS, views

LEARNERS = "linear discriminant", "kernel ridge"
SHRINKAGE, RIDGE = 0.5, 0.03
LANDMARKS = 320  # the spectra that others are compared with, which bounds the cost of a pixel
OUTLIERS = 0.02  # the share of new specimens of known classes that lie too far from the others
SHARPNESSES = np.geomspace(0.1, 100, 40)


@dataclass
class Ensemble:
    seed: int = 0
    with_brightness: bool = True
    outliers: float = OUTLIERS
    arrays: Arrays = field(default_factory=dict)
    title = "Orescope's ensemble"

    def fit(self, library: Library) -> Self:
        self.library = library
        data = _Viewed(library, self._views(library.reflectance))
        members, count = _Members(self.seed), 2 * len(data.views)
        # Unless some class has a second specimen to try, nothing is trusted.
        blend = {"weights": np.full(count, 1 / count), "shares": np.zeros(count)}
        blend |= {"strangeness": np.zeros(2), "limit": np.full(1, -1.0)}
        with suppress(TooFewGroups):
            blind = cross_validate(members, data, SpecimenKFold(5, self.seed), spread=map).predicted
            if (fair := blind["was_learnt"]).any():
                scores = blind["scores"][fair]
                strangeness = blind["strangeness"][fair].astype(float)
                spread = 1 / strangeness.std(axis=0).clip(1e-3)
                limit = np.quantile(strangeness @ spread, 1 - self.outliers)
                blend = _blend(np.ascontiguousarray(scores.swapaxes(0, 1)), library[fair])
                blend |= {"strangeness": spread, "limit": np.full(1, limit + 0.01)}
        self.arrays = members.fit(data).arrays | blend
        self.arrays |= self._limits()
        self._ready = _with_columns(self.arrays, list(data.views))
        return self

    def restored(self, library: Library, arrays: Arrays) -> Self:
        self.library, self.arrays = library, arrays
        if "familiar/votes" not in arrays:  # an older model keeps the confidence that it gave
            self.arrays |= {n: each for n, each in self._limits().items() if n != "familiar/odds"}
        self._ready = _with_columns(self.arrays, list(self._views(library.reflectance[:1])))
        return self

    def __call__(self, reflectance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's probability, and whether a spectrum is unfamiliar.

        What the probabilities lack of 1 is the chance that it is of none of the classes.
        """
        return self._answers(reflectance)[:2]

    def predict_rows(self, library: Library) -> np.ndarray:
        chances, unfamiliar, scores = self._answers(library.reflectance)
        return records(scores=chances, strangeness=unfamiliar, choices=scores.argmax(axis=2).T)

    @property
    def members(self) -> list[str]:
        seen = self._views(self.library.reflectance[:1])
        return [f"{learner} on {view}" for view in seen for learner in LEARNERS]

    def _views(self, reflectance: np.ndarray) -> Arrays:
        return views(self.library.bands, reflectance, self.with_brightness)

    def _limits(self) -> Arrays:
        """What `familiarity` learns from the landmarks and the examples of something else."""
        own = self.library[_landmarks(self.library, self.seed)]
        seen = _centred(self.arrays, self._views(something_else(self.library, self.seed)))[0]
        others = {name: each[:, :-2] for name, each in seen.items()}
        rows = {
            name: np.vstack([self.arrays[f"{name}/landmarks"], others[name]]) for name in others
        }
        close = np.mean([closeness(each, each) for each in rows.values()], axis=0, dtype=float)
        arrays, used = familiarity.learn(close, own)
        kept = {"familiar/others": np.hstack(list(others.values()))[used]}
        return arrays | kept if used.any() else arrays

    def _answers(self, reflectance: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        arrays = self._ready
        centred, whole = _centred(arrays, self._views(reflectance))
        scores, strangeness, close = _member_scores(arrays, centred)
        parts = [close]
        if "familiar/others" in arrays:
            parts.append(whole @ arrays["familiar/columns"])
        for part in parts:
            part /= len(centred)
        blended = np.tensordot(arrays["weights"].astype(np.float32), scores, 1)
        is_outlier = strangeness @ arrays["strangeness"] > arrays["limit"]
        known, unfamiliar = familiarity.judge(arrays, parts, blended.argmax(axis=1), is_outlier)
        return softmax(blended, axis=1) * known[:, None], unfamiliar, scores


class _Viewed:
    """A library whose views are taken once, for all of the inner folds."""

    def __init__(self, library: Library, seen: Arrays) -> None:
        self.library, self.views = library, seen
        self.truth, self.specimens = library.labels, library.specimens

    def __getitem__(self, rows: np.ndarray) -> _Viewed:
        return _Viewed(self.library[rows], {name: v[rows] for name, v in self.views.items()})


@dataclass
class _Members:
    seed: int
    title = "members"

    def fit(self, data: _Viewed) -> Self:
        self.arrays = _learn(data.views, data.library, self.seed)
        return self

    def predict_rows(self, data: _Viewed) -> np.ndarray:
        ready = _with_columns(self.arrays, list(data.views))
        scores, strangeness, _ = _member_scores(ready, _centred(ready, data.views)[0])
        known = ~self.arrays["absent"][data.truth]
        return records(scores=scores.swapaxes(0, 1), strangeness=strangeness, was_learnt=known)


def _landmarks(library: Library, seed: int) -> np.ndarray:
    return library.spread(max(LANDMARKS, 4 * len(library.classes)), seed)


def _learn(seen: Arrays, library: Library, seed: int) -> Arrays:
    member_of = np.eye(len(library.classes))[library.labels]
    landmarks = _landmarks(library, seed)
    fitted = {"absent": ~member_of.any(axis=0)}
    for name, rows in seen.items():
        centre = rows.mean(axis=0, dtype=float)
        centred = rows - centre
        scale = 1 / np.sqrt(2 * np.square(centred).sum(axis=1).mean() + 1e-12)
        centred *= scale  # two spectra are now 1 apart, on average
        parts = {"centre": centre, "scale": np.full(1, scale), "landmarks": centred[landmarks]}
        parts |= _discriminant(centred, member_of) | _kernel_ridge(centred, member_of, landmarks)
        fitted |= {
            f"{name}/{part}": np.array(v, np.float32, order="C") for part, v in parts.items()
        }
    return fitted


def _discriminant(rows: np.ndarray, member_of: np.ndarray) -> Arrays:
    """Fisher's, with the covariance shrunk, as there may be more bands than spectra."""
    means = member_of.T @ rows / member_of.sum(axis=0).clip(1)[:, None]
    within = rows - member_of @ means
    floor = SHRINKAGE * max(np.square(within).mean(), 1e-4 / rows.shape[1])
    within *= np.sqrt((1 - SHRINKAGE) / len(rows))
    if len(rows) < rows.shape[1]:  # Woodbury's identity gives the same from a smaller system
        inner = np.linalg.solve(within @ within.T + floor * np.eye(len(rows)), within @ means.T)
        directions = (means.T - within.T @ inner) / floor
    else:
        directions = np.linalg.solve(within.T @ within + floor * np.eye(rows.shape[1]), means.T)
    return {"directions": directions, "offsets": -(means * directions.T).sum(axis=1) / 2}


def _kernel_ridge(rows: np.ndarray, member_of: np.ndarray, landmarks: np.ndarray) -> Arrays:
    """Nyström's form, which is exact while every spectrum is a landmark."""
    alike = np.exp(closeness(rows, rows[landmarks]))
    penalty = RIDGE * (alike[landmarks] + 1e-3 * np.eye(len(landmarks)))
    return {"votes": np.linalg.solve(alike.T @ alike + penalty, alike.T @ member_of)}


def _with_columns(fitted: Arrays, names: list[str]) -> Arrays:
    """And the spectra that others are compared with, as `closeness.as_columns` gives them."""
    columns = {f"{name}/columns": as_columns(fitted[f"{name}/landmarks"]) for name in names}
    if "familiar/others" in fitted:
        ends = np.cumsum([len(fitted[f"{name}/centre"]) for name in names])
        others = np.split(fitted["familiar/others"], ends[:-1], axis=1)
        columns["familiar/columns"] = np.vstack(list(map(as_columns, others)))
    return fitted | columns


def _centred(fitted: Arrays, seen: Arrays) -> tuple[Arrays, np.ndarray]:
    """Each view as `closeness.as_rows` gives it, and the array that holds them side by side."""
    ends = np.cumsum([rows.shape[1] + 2 for rows in seen.values()])
    whole = np.empty((len(next(iter(seen.values()))), ends[-1]), np.float32)
    parts = dict(zip(seen, np.split(whole, ends[:-1], axis=1), strict=True))
    for (name, rows), end in zip(seen.items(), ends, strict=True):
        _centre(rows, fitted[f"{name}/centre"], fitted[f"{name}/scale"][0], whole, end - 2)
        complete(parts[name])
    return parts, whole


@kernel
def _centre(
    rows: np.ndarray, centre: np.ndarray, scale: float, whole: np.ndarray, end: int
) -> None:
    for number in range(len(rows)):
        row, result = rows[number], whole[number, end - len(centre) : end]
        for band in range(len(centre)):
            result[band] = (row[band] - centre[band]) * scale


def _member_scores(fitted: Arrays, centred: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scores as (member, spectrum, class); (spectrum, [distance, lack of support]); and the
    closeness to each landmark, summed over the views."""
    scores, distances, supports = [], [], []
    first = next(iter(centred))
    summed = np.zeros((len(centred[first]), len(fitted[f"{first}/landmarks"])), np.float32)
    for name, rows in centred.items():
        linear = rows[:, :-2] @ fitted[f"{name}/directions"] + fitted[f"{name}/offsets"]
        linear[:, fitted["absent"]] = -np.inf
        # The root tames a discriminant's certainty far from the boundary.
        scores.append(-np.sqrt((linear.max(axis=1, keepdims=True) - linear).clip(0, 400) + 1))
        close = rows @ fitted[f"{name}/columns"]
        summed += close
        nearest = np.sqrt(np.maximum(-close.max(axis=1), 0))
        scores.append(likeness(close) @ fitted[f"{name}/votes"])
        if name != BRIGHTNESS:
            distances.append(nearest)
            supports.append(scores[-1].max(axis=1).clip(0, 1))
    return np.array(scores), np.c_[np.mean(distances, 0), 1 - np.mean(supports, 0)], summed


def _blend(scores: np.ndarray, library: Library) -> Arrays:
    """Weights that favour the members with the least blind loss, and that make the sum honest."""
    doubt = 1 / (len(np.unique(library.specimens)) + 2)  # a few right answers prove no certainty
    count, rows = len(library.classes), np.arange(len(library))

    def calibrated(score: np.ndarray) -> tuple[float, float]:
        def loss(sharpness: float) -> float:
            logs = log_softmax(score * np.float32(sharpness), axis=1)
            right = logs[rows, library.labels]
            others = (logs.sum(axis=1) - right) / (count - 1)
            return -float((1 - doubt) * right.mean() + doubt * others.mean())

        pairs = list(pairwise(SHARPNESSES))  # the loss is convex: find where it stops falling
        best = SHARPNESSES[bisect_left(pairs, True, key=lambda two: loss(two[0]) <= loss(two[1]))]
        return loss(best), best

    losses, sharpnesses = np.array([calibrated(score) for score in scores]).T
    shares = softmax(-losses / (0.15 * losses.min()))
    weights = shares * sharpnesses
    return {"weights": weights * calibrated(np.tensordot(weights, scores, 1))[1], "shares": shares}
