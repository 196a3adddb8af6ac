"""Weights of evidence: the prior odds of a deposit, updated by each layer in turn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy

from ..data.layer import Layer
from ..feedback import InputError, check_choice
from ..grids.evidence import named
from ..learner import Parts
from ..validation.metrics import Ranking
from .contrasts import MOST_STEPS, Steps
from .dependence import Coded, Conditions
from .evidence import Evidence, Subset
from .weighing import Batch, Weighing, every_cell

CORRECTIONS = "auto", "logistic", "none"
MOST_KEPT = 100_000_000  # pairs of bytes


@dataclass
class WeightsOfEvidence(Weighing):
    """The chance of a deposit by Bayes' rule, with a weight from each layer. It fits `Evidence`.

    `predict` gives the `posterior` and its standard `deviation`.

    Parameters
    ----------
    unit_area
        In km². Every deposit then counts, and the posterior is the chance of one in that area. By
        default a cell is the unit, and counts once.
    ascending, descending
        The names of layers that favour ore where they are low, and where they are high, with
        commas between. Other measurements are accumulated from their better end.
    cv
        `HoleKFold` or `GroundKFold`, for the blind test whose results are `scores_` and `verdict_`.
    correction
        With "logistic", each layer's weights are scaled by a factor from logistic regression, so
        that layers which repeat each other count once. With "none", they are added as they are.
        "auto" is "logistic", but for the textbook form that published studies take: a `unit_area`,
        and layers that are all binary already.

    References
    ----------
    Bonham-Carter (1994), Geographic Information Systems for Geoscientists, chapter 9.
    Agterberg and Cheng (2002), Conditional independence test for weights-of-evidence modeling.
    """

    unit_area: float | None = None
    ascending: str | None = None
    descending: str | None = None
    cv: Any = None
    seed: int = 0
    correction: str = "auto"

    kind = "weights of evidence"
    title = "Weights of evidence"
    outputs = ("posterior", "deviation")

    @property
    def is_corrected(self) -> bool:
        if self.correction != "auto":
            return self.correction == "logistic"
        return not (self.unit_area and all(len(each.values) <= 2 for each in self.steps_))

    def fit(self, data: Evidence | Subset) -> Self:
        check_choice("correction", self.correction, CORRECTIONS)
        is_mapped = isinstance(data, Subset) or (data.labels.truth and not data.grid.is_3d)
        if self.unit_area and not is_mapped:
            raise InputError(
                "A unit area needs maps, and deposits with no grade field. Leave it empty: each "
                "block or sample then counts once."
            )
        super().fit(data)
        if self.unit_area and isinstance(data, Evidence) and "calibration" in self.tested_:
            # Folds count cells, so their odds are lower than those of a larger unit.
            self.tested_["calibration"]["middle"] -= float(np.log(self._units(data)))
        return self

    def _units(self, evidence: Evidence) -> float:
        """In one cell."""
        square_km = evidence.grid.cell_area * evidence.metres**2 / 1e6
        return square_km / self.unit_area if self.unit_area else 1.0

    def _count(self, evidence: Evidence, batch: Batch, every: Layer | None) -> None:
        layers, units = evidence.layers, self._units(evidence) if every else 1.0
        kinds = dict.fromkeys(named(self.ascending, layers), "ascending")
        kinds |= dict.fromkeys(named(self.descending, layers), "descending")
        self.steps_ = [
            Steps.of(layer, _distinct(layer, drawn) if every else drawn, kinds.get(layer.name, ""))
            for layer, drawn in zip(layers, batch[0].T, strict=True)
        ]

        def batches() -> Iterator[Coded]:
            cells = every_cell(layers, every, bool(self.unit_area)) if every else [batch]
            for values, ore, weight in cells:
                steps = [each.index(row) for each, row in zip(self.steps_, values.T, strict=True)]
                yield [each.astype(np.int16) for each in steps], ore * weight, weight * units

        # The cells are needed twice, and warping them is slow, so those of a small map are kept.
        is_small = np.prod(evidence.grid.shape) * (len(layers) + 8) <= MOST_KEPT
        kept = list(batches()) if is_small else []
        self._weigh(*_counted(self.steps_, kept or batches(), units))
        self.conditions_ = Conditions.of(self._lookups(), kept or batches())
        self.start_ = float(scipy.special.logit(self.deposits_ / self.area_))
        self.factors_ = np.ones(len(layers))
        if self.is_corrected:
            self.start_, self.factors_ = self.conditions_.regression()

    def _weigh(self, counts: list[np.ndarray], totals: np.ndarray) -> None:
        self.counts_, (self.deposits_, self.area_) = counts, totals.tolist()  # in unit cells
        self.tables_ = [each.weigh(*own) for each, own in zip(self.steps_, counts, strict=True)]
        for table in self.tables_:
            used = table[(table["kind"] == "categorical") | table["note"].str.startswith("the cut")]
            for row in used[used["deposits"] > used["area"] * (1 + 1e-9)].to_dict("records"):
                raise InputError(
                    f"Class {row['class']} of '{row['layer']}' holds {row['deposits']:g} deposits "
                    f"in {row['area']:.3g} unit cells. Use a smaller unit area."
                )
        if self.deposits_ >= self.area_:
            raise InputError(
                f"The study area holds {self.deposits_:g} deposits in {self.area_:.3g} unit "
                "cells. Use a smaller unit area."
            )

    def _lookups(self) -> list[np.ndarray]:
        """Each step's weight and its variance. Missing evidence comes last, and weighs nothing."""
        pairs = [np.c_[table["weight"], table["s_weight"] ** 2] for table in self.tables_]
        return [np.vstack([each, [0, 0]]) for each in pairs]

    def _maps(self, values: np.ndarray) -> np.ndarray:
        odds, variance = maps = np.empty((2, len(values)))
        odds[:], variance[:] = self.start_, 1 / self.deposits_
        layers = zip(self.steps_, self._lookups(), self.factors_, values.T, strict=True)
        for each, lookup, factor, column in layers:
            index = each.index(column)
            odds += (factor * lookup[:, 0])[index]
            variance += (factor * lookup[:, 1])[index]  # not its square: copies share their errors
        scipy.special.expit(odds, out=maps[0])
        maps[1] = maps[0] * np.sqrt(variance)
        return maps

    def score(self, values: np.ndarray) -> np.ndarray:
        return self._maps(values)[0].astype(np.float32)

    def _threshold(self, values: np.ndarray, ore: np.ndarray, weight: np.ndarray) -> float:
        return Ranking(ore, self.score(values), weight).break_even()

    def table(self) -> pd.DataFrame:
        """W+, W- and the contrast of every class. Its `weight` on the map includes the `factor`."""
        tables = [
            table.assign(
                weight=table["weight"] * factor,
                s_weight=table["s_weight"] * np.sqrt(factor),
                factor=factor if table["weight"].any() else np.nan,
            )
            for table, factor in zip(self.tables_, self.factors_, strict=True)
        ]
        return pd.concat(tables, ignore_index=True).query("area > 0")

    @property
    def predicted_(self) -> float:
        """The sum of the posterior over the ground that was fitted, in deposits."""
        return self.conditions_.expected(self.start_, self.factors_)

    def to_parts(self) -> Parts:
        names = "unit_area", "ascending", "descending", "correction"
        settings = {name: getattr(self, name) for name in names}
        arrays = {
            "totals": np.array([self.deposits_, self.area_]),
            "terms": np.r_[self.start_, self.factors_],
        }
        for number, (steps, counts) in enumerate(zip(self.steps_, self.counts_, strict=True)):
            arrays |= {f"{number}/steps": steps.values, f"{number}/counts": counts}
        kinds = [each.kind for each in self.steps_]
        return self._manifest() | {"settings": settings, "kinds": kinds}, arrays

    @classmethod
    def from_parts(cls, manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        learner = cls(**manifest["settings"], seed=manifest["seed"])._restore(manifest)
        learner.steps_ = [
            Steps(name, classes, arrays[f"{number}/steps"], manifest["kinds"][number])
            for number, (name, classes) in enumerate(learner.classes_.items())
        ]
        counts = [arrays[f"{number}/counts"] for number in range(len(learner.steps_))]
        learner._weigh(counts, arrays["totals"])
        learner.start_, learner.factors_ = float(arrays["terms"][0]), arrays["terms"][1:]
        return learner


def _counted(
    steps: list[Steps], batches: Iterable[Coded], units: float
) -> tuple[list[np.ndarray], np.ndarray]:
    """The deposits and the area in each layer's steps, and in all. A cell is `units` large."""
    sums, totals = [np.zeros((2, len(each.values) + 1)) for each in steps], np.zeros(2)
    for indices, deposits, area in batches:
        held = np.flatnonzero(deposits)
        totals += deposits[held].sum(dtype=float), area.sum()
        # Where a row stands for many cells, a small class may have been missed by the draw.
        missed = (area.max(initial=units) - units) / 2
        for each, index, counts in zip(steps, indices, sums, strict=True):
            counts[1] += missed * (each.kind == "categorical")
            counts += (
                np.bincount(index[held], deposits[held], counts.shape[1]),
                np.bincount(index, area, counts.shape[1]),
            )
    return [counts[:, :-1].copy() for counts in sums], totals


def _distinct(layer: Layer, drawn: np.ndarray) -> np.ndarray:
    """Every value of a layer that has few; otherwise the draw."""
    found = np.zeros(0, np.float32)
    for window in layer.grid.windows():
        if layer.classes or max(len(found), len(np.unique(drawn))) > MOST_STEPS:
            return drawn
        found = np.union1d(found, pd.unique(layer.read(window).ravel()))
    return found if len(found) <= MOST_STEPS else drawn
