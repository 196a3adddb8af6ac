"""What information value and weights of evidence share: they count cells, and add up weights."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from ..data.grid import Window
from ..data.layer import Layer
from ..feedback import stage
from ..grids.evidence import picked
from ..grids.tiles import tiled
from ..parallel import in_threads
from ..validation.metrics import Auc
from ..validation.splitters import TooFewGroups
from .evidence import Evidence, Subset
from .mapper import Mapper, Tiles

CHUNK = 65_536  # cells scored at a time

type Batch = tuple[np.ndarray, np.ndarray, np.ndarray]  # values as (rows, layers), ore, weight


class Weighing(Mapper):
    classes_: dict[str, dict[int, str] | None]  # of each layer, by its name

    @abstractmethod
    def _count(self, evidence: Evidence, batch: Batch, every: Layer | None) -> None:
        """Choose classes from the batch, and weigh them on it or on `every` labelled cell."""

    @abstractmethod
    def _maps(self, values: np.ndarray) -> np.ndarray:
        """Of values as (rows, layers), a row for each output."""

    @abstractmethod
    def _threshold(self, values: np.ndarray, ore: np.ndarray, weight: np.ndarray) -> float: ...

    @abstractmethod
    def score(self, values: np.ndarray) -> np.ndarray:
        """Of values as (rows, layers)."""

    def fit(self, data: Evidence | Subset) -> Self:
        """Test the method blind, if there is enough ore for that, and then learn from all of it."""
        evidence = data.evidence if isinstance(data, Subset) else data
        self.classes_ = {layer.name: layer.classes for layer in evidence.layers}
        if isinstance(data, Subset):
            rows = data.rows()
            self._count(evidence, (rows.values[..., 0].T, rows.ore, data.known.weight), None)
            self.threshold_ = self._threshold(rows.values[..., 0].T, rows.ore, rows.weight)
            return self
        values, known, obstacle = np.hstack(data.stored()), data.known, None
        try:
            # A sample's own hole would all but give its grade away.
            is_blind = not data.labels.truth
            with data.remaking(split := self._split(data), 0.0, final=[True] * is_blind):
                with stage(0, 0.8):
                    self._validate(data, split)
                if is_blind:
                    values = data.remade(split, None, True, 0.0)[..., 0].T
        except TooFewGroups as error:
            obstacle = error
            vars(self).pop("skill_", None)  # of an earlier fit
        self._count(data, (values, known.ore, known.weight), data.labels.truth)
        # Deposits are so rare that the curves cross only if both classes weigh the same.
        self.threshold_ = self._threshold(values, known.ore, known.learning_weight)
        self.values_ = values
        fit = Auc(known.ore, self.score(values))()
        self.is_tested_ = obstacle is None
        figures = {
            "AUC": self.skill_.auc(self.title) if self.is_tested_ else fit,
            "BLIND": self.is_tested_ and not data.leaky,
            "FIT_AUC": fit,
        }
        self.tested_ = self._record(data, figures, str(obstacle or ""))
        return self

    def predict_rows(self, data: Subset) -> np.ndarray:
        return self.score(data.rows().values[..., 0].T)

    @property
    def trained_on(self) -> dict[str, bool]:
        return {name: bool(classes) for name, classes in self.classes_.items()}

    def tiles(self, layers: list[Layer], in_full: bool = True) -> Tiles:
        pairs = zip(picked(layers, self.trained_on), self.classes_.values(), strict=True)
        layers = [_recoded(layer, classes) for layer, classes in pairs]
        bare = self.from_parts(*self.to_parts())  # without its folds, as it may go to a cluster
        return tiled(partial(_tile, bare), layers, layers[0].grid.windows())

    def _manifest(self) -> dict[str, Any]:
        classes = {name: each and list(each.items()) for name, each in self.classes_.items()}
        learned = {"threshold": self.threshold_, "validation": self.tested_}
        return {"seed": self.seed, "classes": classes} | learned

    def _restore(self, manifest: dict[str, Any]) -> Self:
        self.classes_ = {name: each and dict(each) for name, each in manifest["classes"].items()}
        self.threshold_, self.tested_ = manifest["threshold"], manifest["validation"]
        return self


def _recoded(layer: Layer, classes: dict[int, str] | None) -> Layer:
    """With the codes that its classes had in training. A new class is missing evidence."""
    if not classes or layer.classes == classes:
        return layer
    codes = {name: code for code, name in classes.items()}
    own = sorted((layer.classes or {}).items())
    old, new = np.array([(code, codes.get(name, np.nan)) for code, name in own], np.float32).T

    def read(window: Window) -> np.ndarray:
        values = layer.read(window)
        place = np.searchsorted(old, values).clip(max=len(old) - 1)
        return np.where(old[place] == values, new[place], np.float32(np.nan))

    return replace(layer, read=read, classes=classes, recipe=None)


def _seen(layers: list[Layer], window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Which of a window's cells have any evidence, and their values as (cells, layers)."""
    values = np.stack([layer.read(window) for layer in layers])
    present = ~np.isnan(values).all(axis=0)
    return present, np.compress(present.ravel(), values.reshape(len(layers), -1), axis=1).T


def _tile(learner: Weighing, layers: list[Layer], window: Window) -> np.ndarray:
    present, values = _seen(layers, window)
    maps = np.hstack(in_threads(learner._maps, np.array_split(values, len(values) // CHUNK + 1)))
    tile = np.full((len(maps), *present.shape), np.nan, maps.dtype)
    for whole, part in zip(tile, maps, strict=True):
        whole[present] = part
    return tile


def every_cell(layers: list[Layer], truth: Layer, each_deposit: bool = False) -> Iterator[Batch]:
    for window in truth.grid.windows():
        present, values = _seen(layers, window)
        labels = truth.read(window)[present]
        yield values, np.nan_to_num(labels) if each_deposit else labels >= 1, ~np.isnan(labels)
