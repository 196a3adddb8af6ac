"""A trained prospectivity model: log odds from one layer, plus what networks add to them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from ..cores import in_threads
from ..evidence.layers import Layer
from ..evidence.recipes import by_products
from ..feedback import InputError, log, some
from ..grid import Window, shape_of
from ..learning.swarm import Settings
from .patches import Predictor, filled, offsets_of

CHUNK = 16_384  # blocks scored at a time


@dataclass(frozen=True)
class Model:
    method: str
    predictors: list[Predictor]
    is_3d: bool
    prior: float  # the score of ground about which nothing is known
    reach: float = 0.0  # of a patch, in map units
    anchor: int | None = None  # the predictor that the log odds start from
    slope: float = 0.0
    intercept: float = 0.0
    threshold: float = 0.5
    tested_to: float | None = None  # how far from data its held-out ground lay
    settings: Settings = field(default_factory=dict)
    members: list[dict[str, np.ndarray]] = field(default_factory=list)  # each network's weights

    def encode(self, values: list[np.ndarray], layers: list[Layer]) -> np.ndarray:
        """Values of further layers, which the model came not to use, are ignored."""
        parts = zip(self.predictors, values, layers, strict=False)
        return np.concatenate([each.encode(v, layer) for each, v, layer in parts], axis=-1)

    @cached_property
    def _channels(self) -> np.ndarray:
        """Each predictor's first channel, and then the count of channels."""
        return np.cumsum([0] + [predictor.width for predictor in self.predictors])

    def reaches(self, centres: np.ndarray) -> np.ndarray:
        """Which blocks, given by their channels, have the evidence for a score."""
        present = ~np.isnan(centres[..., self._channels[:-1]])
        required = [predictor.required for predictor in self.predictors]
        return present[..., required].all(axis=-1) if any(required) else present.any(axis=-1)

    def start(self, patches: np.ndarray) -> np.ndarray:
        """The log odds before any network."""
        if self.anchor is None:
            return np.full(len(patches), self.intercept)
        return self.intercept + self.slope * patches[:, 0, self._channels[self.anchor]].astype(
            float
        )

    @cached_property
    def _committee(self) -> Callable[[np.ndarray], np.ndarray]:
        from .networks import Committee  # torch takes a second to load

        points = 27 if self.is_3d else 9
        return Committee(self.method, points, int(self._channels[-1]), self.settings, self.members)

    def score(self, patches: np.ndarray) -> np.ndarray:
        """From 0 to 1, of encoded (rows, points, channels)."""
        odds = self.start(patches)
        if self.members:
            odds += self._committee(filled(patches))
        return np.where(self.reaches(patches[:, 0]), expit(odds), self.prior)

    def score_window(self, layers: list[Layer], window: Window) -> np.ndarray:
        """NaN where the evidence is missing. `layers` are in the order of the predictors."""
        offsets = offsets_of(layers[0].grid, self.reach if self.members else 0)
        margin = offsets.max(axis=0)
        encoded = self.encode([layer.around(window, margin) for layer in layers], layers)
        inner = tuple(
            slice(m, m + length) for m, length in zip(margin, shape_of(window), strict=True)
        )
        reached = self.reaches(encoded[inner])
        _, rows, columns, channels = encoded.shape
        steps = np.array([rows * columns, columns, 1])
        centres, flat = (np.argwhere(reached) + margin) @ steps, encoded.reshape(-1, channels)
        scores = np.full(reached.shape, np.nan, np.float32)
        if len(centres):
            parts = np.array_split(centres, -(-len(centres) // CHUNK))
            scores[reached] = np.concatenate(
                in_threads(
                    lambda part: self.score(flat.take(part[:, None] + offsets @ steps, axis=0)),
                    parts,
                )
            )
        return self._faded(scores, layers, window)

    def _faded(self, scores: np.ndarray, layers: list[Layer], window: Window) -> np.ndarray:
        """Past the tested distance from data, high scores fall, reaching the prior at twice it.

        Kriging carries the last grade of a hole to the end of its search. No test backs that.
        """
        recipe = None if self.anchor is None else layers[self.anchor].recipe
        if recipe and self.tested_to and (high := scores > self.prior).any():
            xyz = layers[0].grid.centres(
                np.argwhere(high) + np.array([side.start for side in window])
            )
            distance = KDTree(recipe.samples.xyz).query(xyz, workers=-1)[0]
            scores[high] -= (scores[high] - self.prior) * (distance / self.tested_to - 1).clip(0, 1)
        return scores

    def select(self, layers: list[Layer]) -> list[Layer]:
        """The layers that the predictors name, in their order."""
        needed = [predictor for predictor in self.predictors if not predictor.derived]
        given = {layer.name.casefold(): layer for layer in layers}
        if missing := [each.name for each in needed if each.name.casefold() not in given]:
            raise InputError(
                f"The model needs the evidence {some(missing, 20)}, but was given "
                f"{some((layer.name for layer in layers), 20)}. Add it, or give the layers' names."
            )
        chosen = [given.pop(predictor.name.casefold()) for predictor in needed]
        if given:
            log.warning("The model does not use %s.", some(layer.name for layer in given.values()))
        if chosen[0].grid.is_3d != self.is_3d:
            kind = "block rasters" if self.is_3d else "maps"
            raise InputError(f"The model was trained on {kind}. Give it {kind}, or train it again.")
        for predictor, layer in zip(needed, chosen, strict=True):
            if bool(predictor.classes) != bool(layer.classes):
                kind = "named classes" if predictor.classes else "measurements"
                raise InputError(
                    f"The model was trained with {kind} in '{layer.name}'. Give it such a raster."
                )
            if new := [
                name
                for name in (layer.classes or {}).values()
                if name not in (predictor.classes or [])
            ]:
                log.warning("%s: the model never saw the class %s.", layer.name, some(new))
        if self.anchor is not None and len(needed) < len(self.predictors):
            if not (derived := by_products(chosen[self.anchor])):
                raise InputError(
                    "The model also reads the samples that Krige keeps in "
                    f"'{chosen[self.anchor].name}', but this raster was changed since, or made "
                    "another way. Use one as Krige wrote it, or train on this one."
                )
            chosen += derived
        return chosen

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A manifest and named weights."""
        plain = {name: getattr(self, name) for name in self.__dataclass_fields__}
        plain |= {
            "predictors": [vars(each) for each in self.predictors],
            "members": len(self.members),
        }
        weights = {
            f"{n}/{name}": array
            for n, member in enumerate(self.members)
            for name, array in member.items()
        }
        return plain, weights

    @classmethod
    def from_parts(cls, plain: dict[str, Any], weights: dict[str, np.ndarray]) -> "Model":
        members: list[dict[str, np.ndarray]] = [{} for _ in range(plain["members"])]
        for key, array in weights.items():
            number, name = key.split("/")
            members[int(number)][name] = array
        parts: dict[str, Any] = {
            "predictors": [Predictor(**each) for each in plain["predictors"]],
            "members": members,
        }
        return cls(**plain | parts)
