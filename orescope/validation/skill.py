"""Held-out scores of a method and its baselines, and what they say of its skill."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..data.rounding import round_size
from .metrics import Auc, Ranking, bootstrap, interval, precision_recall, score_interval
from .scores import Scores

FEWEST_GROUPS = 3  # of each class, for an AUC to mean anything
FEWEST_CAMPS = 5  # groups with deposits, for an interval to mean anything
OUTER_GROUPS = 30  # are enough to judge the far end of a range
LEAST_AUC = 0.6  # there; so many ranges are tried that one would pass its interval by luck


@dataclass
class Skill:
    positive: np.ndarray
    weights: np.ndarray
    groups: np.ndarray
    folds: np.ndarray
    distance: np.ndarray  # from each row to the data that its fold could see
    scores: dict[str, np.ndarray]  # the method, then its baselines
    flagged: dict[str, np.ndarray]
    of_deposits: bool = False  # the positives are deposits on a map, and so may be very few

    @classmethod
    def of(cls, scores: Scores, weights: np.ndarray, distance: np.ndarray) -> Skill:
        """A row is flagged from the `threshold_` of its fold's learner up, or else from 0.5."""
        tested = scores.folds.numbers >= 0
        groups, folds = scores.folds.groups[tested], scores.folds.numbers[tested]
        place, flagged = np.unique(folds, return_inverse=True)[1], {}
        for name, fitted in scores.fitted.items():
            thresholds = np.array([getattr(each, "threshold_", 0.5) for each in fitted])
            flagged[name] = scores.predictions[name] >= thresholds[place]
        return cls(scores.truth, weights, groups, folds, distance, scores.predictions, flagged)

    def within(self, rows: np.ndarray) -> Skill:
        """Of some rows only."""
        parts: dict[str, Any] = {
            name: getattr(self, name)[rows]
            for name in ("positive", "weights", "groups", "folds", "distance")
        }
        for name in ("scores", "flagged"):
            parts[name] = {title: each[rows] for title, each in getattr(self, name).items()}
        return replace(self, **parts)

    @cached_property
    def camps(self) -> int:
        """How many groups hold a positive."""
        return len(np.unique(self.groups[self.positive]))

    def supported_auc(self, name: str) -> float | None:
        """None where too few groups have a positive."""
        auc = self.auc(name) if self.camps >= FEWEST_GROUPS else np.nan
        return None if np.isnan(auc) else auc

    @cached_property
    def _aucs(self) -> dict[str, Auc]:
        return {
            name: Auc(self.positive, scores, self.folds) for name, scores in self.scores.items()
        }

    @cached_property
    def _draws(self) -> dict[str, np.ndarray]:
        draws = bootstrap(list(self._aucs.values()), self.weights, self.groups)
        return dict(zip(self.scores, draws.T, strict=True))

    def auc(self, name: str) -> float:
        return self._aucs[name](self.weights)

    def interval(self, name: str, less: str | None = None) -> tuple[float, float]:
        """Of an AUC, or of its lead over another. It is NaN where deposits are too few."""
        if self.of_deposits and self.camps < FEWEST_CAMPS:
            return np.nan, np.nan
        ends = np.array(interval(self._draws[name] - (self._draws[less] if less else 0)))
        if self.of_deposits:  # a bootstrap of few groups is too narrow, by Student's factor
            middle, count = self.auc(name) - (self.auc(less) if less else 0), self.camps
            factor = scipy.special.stdtrit(count - 1, 0.975) / 1.96 * np.sqrt(count / (count - 1))
            ends = (middle + factor * (ends - middle)).clip(-1 if less else 0, 1)
            if not less:
                ends = np.r_[ends, score_interval(middle, int(self.positive.sum()))]
        return float(ends.min()), float(ends.max())

    def ranking(self, name: str) -> Ranking:
        return Ranking(self.positive, self.scores[name], self.weights)

    def precision_recall(self, name: str) -> tuple[float, float]:
        return precision_recall(self.positive, self.flagged[name], self.weights)

    def shown_to(self, name: str, is_mapped: np.ndarray) -> float:
        """The distance from data up to which a method showed skill; 0 if it showed none.

        It is the farthest at which ore was held out, provided that several groups lie in the outer
        third of that range, and that the method ranks them better than chance. Rows that the map
        leaves blank show nothing.
        """
        is_ore = self.positive & is_mapped
        if not (self.interval(name)[0] > 0.5 and is_ore.any()):
            return 0.0
        ore = pd.Series(self.distance[is_ore]).groupby(self.groups[is_ore]).max()
        far, least = float(ore.max()), self._far_half(name, is_mapped) if self.of_deposits else 0.0
        while far > least:
            near = max(far * 2 / 3, ore[ore <= far].nlargest(OUTER_GROUPS).iloc[-1])
            rows = is_mapped & (self.distance >= near) & (self.distance <= far)
            fewest = FEWEST_CAMPS if self.of_deposits else FEWEST_GROUPS
            if len(np.unique(self.groups[rows & self.positive])) >= fewest:
                auc = Auc(self.positive[rows], self.scores[name][rows], self.folds[rows])
                draws = bootstrap([auc], self.weights[rows], self.groups[rows], 100)
                if interval(draws, 90)[0] > 0.5 and auc(self.weights[rows]) >= LEAST_AUC:
                    return far
            far = float(ore[ore < 0.95 * far].max())
        return max(least, float(ore.median()), 1e-3)  # only a wider range showed skill

    def _far_half(self, name: str, is_mapped: np.ndarray) -> float:
        """The median distance of the farther half of the deposits, if those alone show skill.

        A few deposits may be so spread out that no third of their range holds enough for a test.
        """
        middle = np.median(self.distance[self.positive & is_mapped])
        far = self.within(is_mapped & (self.distance >= middle))
        is_shown = far.interval(name)[0] > 0.5 and far.auc(name) >= LEAST_AUC
        return float(np.median(far.distance[far.positive])) if is_shown else 0.0

    def by_distance(self, farthest: float | None = None) -> list[dict[str, Any]]:
        """Bands of distance from data. An AUC is None where too few groups lie in its band.

        Such a band joins the next one out, which can only understate its skill, if that helps.
        If the bands are to end at `farthest`, the last one joins those before it instead.
        """
        first = round_size(max(np.median(self.distance) / 2.5, 1e-3))
        end = farthest or float(np.ceil(self.distance.max()))
        edges = [edge for edge in (first, 2 * first, 4 * first, 8 * first) if edge < end]
        bands, near = [], 0.0
        for far in (*edges, end):
            band = self._band(near, far)
            if None not in band["auc"].values() or far == end:
                bands.append(band)
                near = far
        if farthest and len(bands) > 1 and None in bands[-1]["auc"].values():
            bands[-2:] = [self._band(bands[-2]["from"], end)]
        return bands

    def _band(self, near: float, far: float) -> dict[str, Any]:
        rows = ((self.distance > near) | (near == 0)) & (self.distance <= far)
        counts = [
            len(np.unique(self.groups[rows & side])) for side in (self.positive, ~self.positive)
        ]
        aucs = {name: auc(self.weights * rows) for name, auc in self._aucs.items()}
        enough = min(counts) >= FEWEST_GROUPS and np.isfinite(list(aucs.values())).all()
        return {
            "from": near,
            "to": far,
            "rows": int(rows.sum()),
            "positives": int(self.positive[rows].sum()),
            "auc": aucs if enough else dict.fromkeys(aucs),
        }
