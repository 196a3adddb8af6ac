"""Information value: I = log10((Nj / N) / (Sj / S)), summed over the markers that a cell bears.

S cells hold N of ore; Sj of them bear marker j, and Nj of those are ore. Each marker counts only
the cells where its layer has a value, and adds nothing elsewhere.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.layer import Layer
from ..learner import Parts
from ..validation.metrics import Ranking
from .evidence import Evidence
from .markers import Marker, Ranges, automatic, parse
from .weighing import Batch, Weighing, every_cell


def enrichment(
    marked_ore: np.ndarray | float, marked: np.ndarray, ore: Any, cells: Any, prior: float = 0.0
) -> np.ndarray:
    """The ore that markers hold over what chance would give them. A `prior` is added to both."""
    return (marked_ore + prior) / (marked * ore / cells + prior)


@dataclass
class InformationValue(Weighing):
    """Scores a block by how strongly its markers go with known ore. It fits `Evidence`.

    `predict` gives `information_value`, and `favourable`, which is 1 from the threshold up.

    Parameters
    ----------
    markers
        Conditions such as "Cu_pct > 0.2; alteration = potassic". By default they are classes of
        each layer.
    classes
        The number of automatic classes in a layer. By default it follows the amount of ore.
    threshold
        Of the favourable zone. By default it lies where the share of ore kept meets the share of
        ore in what is kept.
    cv
        `HoleKFold` or `GroundKFold`, for the blind test whose results are `scores_` and `verdict_`.
    """

    markers: str | None = None
    classes: int | None = None
    threshold: float | None = None
    cv: Any = None
    seed: int = 0

    kind = "information value"
    title = "Information value"
    is_chance = False
    outputs = ("information_value", "favourable")

    def _count(self, evidence: Evidence, batch: Batch, every: Layer | None) -> None:
        layers = evidence.layers
        self.markers_ = parse(self.markers or "", layers) or automatic(layers, *batch, self.classes)
        self.counts_ = np.zeros((len(self.markers_), 4))  # Nj, Sj, N and S of each marker
        for values, ore, weight in every_cell(layers, every) if every else [batch]:
            for ranges in Ranges.of(self.markers_):
                column = values[:, ranges.layer]
                index, present = ranges.index(column), weight * ~np.isnan(column)
                sums = np.column_stack(
                    [np.bincount(index, each, ranges.count) for each in (present * ore, present)]
                )
                self.counts_[ranges.markers, :2] += ranges.marked @ sums
                self.counts_[ranges.markers, 2:] += sums.sum(axis=0)

    @property
    def weights_(self) -> np.ndarray:
        marked_ore, marked, ore, cells = self.counts_.T
        with np.errstate(divide="ignore", invalid="ignore"):
            plain = np.log10(enrichment(marked_ore, marked, ore, cells))
        # With no ore, add 0.5 to the four counts of the table; finding none never counts in favour.
        corrected = np.minimum(np.log10(enrichment(0.5, marked + 1, ore + 1, cells + 2)), 0)
        return np.where(marked_ore > 0, plain, corrected * (marked > 0) * (ore > 0))

    def score(self, values: np.ndarray) -> np.ndarray:
        total, weights = np.zeros(len(values)), self.weights_
        for ranges in Ranges.of(self.markers_):
            summed = weights[ranges.markers] @ ranges.marked
            total += summed[ranges.index(values[:, ranges.layer])]
        return total.astype(np.float32)  # as stored, so that the threshold means the same there

    def _maps(self, values: np.ndarray) -> np.ndarray:
        scores = self.score(values)
        return np.stack([scores, scores >= np.float32(self.threshold_)])

    def _threshold(self, values: np.ndarray, ore: np.ndarray, weight: np.ndarray) -> float:
        if self.threshold is not None:
            return self.threshold
        return Ranking(ore, self.score(values), weight).break_even()

    def table(self) -> pd.DataFrame:
        """Each marker's counts and weight."""
        names = list(self.classes_)
        marked_ore, marked, ore, cells = self.counts_.round().astype(int).T
        return pd.DataFrame(
            {
                "layer": [names[marker.layer] for marker in self.markers_],
                "class": [marker.label for marker in self.markers_],
                "cells": marked,
                "ore_cells": marked_ore,
                "layer_cells": cells,
                "layer_ore_cells": ore,
                "information_value": self.weights_,
                "note": np.select(
                    [marked == 0, marked_ore == 0],
                    ["marks nothing", "no ore: 0.5 added to the counts"],
                    "",
                ),
            }
        )

    def to_parts(self) -> Parts:
        markers = [(each.layer, each.label) for each in self.markers_]
        ranges = np.array([(each.low, each.high) for each in self.markers_], float)
        settings = {"markers": self.markers, "classes": self.classes, "threshold": self.threshold}
        manifest = self._manifest() | {"settings": settings, "markers": markers}
        return manifest, {"ranges": ranges, "counts": self.counts_}

    @classmethod
    def from_parts(cls, manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        learner = cls(**manifest["settings"], seed=manifest["seed"])
        markers = zip(manifest["markers"], arrays["ranges"], strict=True)
        learner.markers_ = [Marker(layer, label, *ends) for (layer, label), ends in markers]
        learner.counts_ = arrays["counts"]
        return learner._restore(manifest)
