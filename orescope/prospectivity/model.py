"""A trained prospectivity model: log odds from one layer, plus the mean of its members'."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.special import expit

from ..data.grid import WINDOW_CELLS, Grid, Window, first_cell, shape_of
from ..data.layer import Layer
from ..data.samples import hole_tree
from ..feedback import InputError, log, some, stage
from ..geostats.recipes import Kriged, by_products
from ..grids.evidence import picked
from ..grids.spool import spooled
from ..grids.tiles import tiled
from ..learning.dense import Layout
from ..learning.members import Member, each_log_odds
from ..learning.swarm import Search, Settings
from ..parallel import in_threads
from .familiar import Familiar
from .patches import Patches, Predictor, centre_copies
from .patchnet import branches
from .rows import offsets_of
from .surroundings import surroundings

CHUNK, PATCH_CHUNK = 16_384, 4096  # blocks scored at a time, alone and with their surroundings
WINDOW_VALUES = 16_000_000  # in all channels of a window of a map


@dataclass(frozen=True)
class OreModel:
    method: str
    predictors: list[Predictor]
    is_3d: bool
    prior: float  # the share of ore in known ground
    reach: float = 0.0  # of a patch, in map units
    has_outer_ring: bool = True
    anchor: int | None = None  # the predictor that the log odds start from
    twin: int | None = None  # or its by-product, kriged in logarithms, which ranks better
    slope: float = 0.0
    intercept: float = 0.0
    rescaling: list[float] = field(default_factory=lambda: [0.0, 1.0])  # of the summed log odds
    threshold: float = 0.5
    tested_to: float | None = None  # how far from data its held-out ground lay
    settings: Settings = field(default_factory=dict)
    members: list[Member] = field(default_factory=list)  # whose log odds are averaged
    networks: list[Member] = field(default_factory=list)  # each corrects some members, or the start
    lines: list[list[float]] = field(default_factory=list)  # intercept and slope, drawn again
    is_anchored: bool = False  # the anchor is the grade that defines ore
    fewest_layers: int = 1  # that a block needs for a score
    familiar: Familiar | None = None
    search: Search | None = None  # the swarm that chose the settings; it is not stored
    gain: float | None = None  # in AUC that networks gave in inner folds; it is not stored

    @property
    def size(self) -> int:
        """How many fits are averaged."""
        return max(len(self.members), len(self.networks))

    def encode(self, values: list[np.ndarray], layers: list[Layer]) -> np.ndarray:
        """Values of further layers, which the model came not to use, are ignored."""
        parts = zip(self.predictors, values, layers, strict=False)
        encoded = [each.encode(v, layer) for each, v, layer in parts]
        return np.concatenate(encoded, axis=-1, dtype=np.float32)

    @cached_property
    def _channels(self) -> np.ndarray:
        """Each predictor's first channel, and then the count of channels."""
        return np.cumsum([0] + [predictor.width for predictor in self.predictors])

    @cached_property
    def _given(self) -> int:
        """How many predictors come before those of a map's surroundings."""
        return sum(not each.made for each in self.predictors)

    @property
    def own_channels(self) -> int:
        return int(self._channels[self._given])

    @cached_property
    def _largest(self) -> np.ndarray:
        """A rank stops at the ends of its scale: nothing was learned about what lies beyond."""
        largest = [1 if each.ranks else np.inf for each in self.predictors]
        return np.repeat(largest, np.diff(self._channels)).astype(np.float32)

    @property
    def heads(self) -> list[int]:
        """The predictors that are derived from no layer."""
        return [
            index
            for index, each in enumerate(self.predictors)
            if not each.derived or (each.made and each.made.parent < 0)
        ]

    def family(self, index: int) -> list[int]:
        """A layer, and all that is derived from it."""
        parents = [each.made.parent if each.made else self.anchor for each in self.predictors]
        derived = [i for i, each in enumerate(self.predictors) if each.derived]
        return [index] + [i for i in derived if parents[i] == index]

    def with_value(
        self, values: np.ndarray, layers: list[Layer], index: int, value: float
    ) -> np.ndarray:
        """Values as (layers, rows, points), with one layer at a value all around each row.

        At the layer's usual value, its surroundings are usual too.
        """
        changed, name = values.copy(), (layers[index].classes or {}).get(int(value))
        is_usual = self.predictors[index].usual == (name or value)
        changed[index] = value
        for each in self.family(index)[1:]:
            if made := self.predictors[each].made:
                if is_usual:
                    changed[each] = self.predictors[each].usual
                elif made.statistic in ("mean", "share"):
                    changed[each] = made.classes == [name] if made.classes else value
            elif each == self.twin:
                changed[each] = value
        return changed

    def channels(self, predictor: int) -> slice:
        return slice(*self._channels[predictor : predictor + 2])

    def reaches(self, centres: np.ndarray) -> np.ndarray:
        """Which blocks, given by their channels, have the evidence for a score."""
        present = ~np.isnan(centres[..., self._channels[: self._given]])
        required = [predictor.required for predictor in self.predictors[: self._given]]
        has_enough = present[..., : len(self.trained_on)].sum(axis=-1) >= self.fewest_layers
        return present[..., required].all(axis=-1) & has_enough

    def start(self, centres: np.ndarray, line: list[float] | None = None) -> np.ndarray:
        """The log odds before any member."""
        intercept, slope = line or (self.intercept, self.slope)
        if self.anchor is None:
            return np.full(len(centres), intercept)
        layer = centres[:, self._channels[self.twin or self.anchor]].astype(float)
        return intercept + slope * np.nan_to_num(layer)  # a gap reads as the mean

    @cached_property
    def _sparse(self) -> np.ndarray:
        return np.repeat([each.sparse for each in self.predictors], np.diff(self._channels))

    @cached_property
    def _committee(self) -> Callable[[np.ndarray], np.ndarray]:
        """From patches to the outputs of the networks, as (networks, rows)."""
        points = (33 if self.has_outer_ring else 27) if self.is_3d else 17 if self.reach else 1
        if self.method == "paper":
            from .networks import Committee  # torch takes a second to load

            return Committee(self.method, 1, len(self._sparse), self.settings, self.networks)
        layout = Layout(branches(points, self.settings), centre_copies(points, self._sparse))
        return partial(layout.outputs, np.array([layout.packed(each) for each in self.networks]))

    def _assess(self, patches: Patches, in_full: bool) -> np.ndarray:
        """Rows of the score and, `in_full`, of its spread among members and of `is_strange`."""
        centres = patches.at_centres()
        patches = replace(patches, sparse=self._sparse)
        if any(each.ranks for each in self.predictors):
            patches = Patches.of(centres.clip(-self._largest, self._largest)[:, None])
        added = np.zeros((max(self.size, 1), len(centres)), np.float32)
        if self.networks:
            added += self._committee(patches.points()).repeat(self.size // len(self.networks), 0)
        if self.members:
            added += each_log_odds(self.members, patches.summary())
        start, has_evidence = self.start(centres), self.reaches(centres)
        shift, stretch = self.rescaling
        odds = shift + stretch * (start + added)
        score = np.where(has_evidence, expit(odds.mean(axis=0)), 0)
        if not in_full:
            return score[None]
        assert self.familiar is not None
        if not self.size:
            odds = np.array([self.start(centres, line) for line in self.lines])
        spread = expit(odds).std(axis=0) if len(odds) > 1 else np.full(len(score), np.nan)
        return np.array([score, spread, self.familiar.is_strange(centres[:, : self.own_channels])])

    def assess(self, patches: np.ndarray) -> np.ndarray:
        return self._assess(Patches.of(patches), True)

    def score(self, patches: np.ndarray) -> np.ndarray:
        """From 0 to 1, of encoded (rows, points, channels). It is 0 where the map is blank."""
        return self._assess(Patches.of(patches), False)[0]

    def offsets(self, grid: Grid) -> np.ndarray:
        return offsets_of(grid, self.reach if self.size else 0, self.has_outer_ring)

    def assess_grid(
        self, layers: list[Layer], in_full: bool
    ) -> Iterator[tuple[Window, np.ndarray]]:
        """NaN where the evidence is missing. `layers` are in the order of the predictors."""
        grid, given, kriged = layers[0].grid, [each for each in layers if not each.derived], None
        # Bare layers, as their makers hold files and could not go to a cluster.
        around = [Layer(each.name, grid, each.read) for each in layers[self._given :]]
        if self.anchor is not None and len(given) < self._given:
            recipe = given[self.anchor].recipe
            assert isinstance(recipe, Kriged)
            kriged = recipe.fitted(grid, recipe.samples)
        model = replace(self, search=None)  # without its cached networks, which may be on a GPU
        count, channels = len(given), int(self._channels[-1])
        cells = WINDOW_CELLS if grid.is_3d else min(WINDOW_CELLS // 2, WINDOW_VALUES // channels)
        windows, margin = list(grid.windows(cells)), self.offsets(grid).max(axis=0)

        def encode(held: list[Layer], window: Window) -> np.ndarray:
            derived = by_products(held[model.anchor or 0], kriged) if kriged else []
            every = held[:count] + derived + held[count:]
            return model.encode([layer.read(window) for layer in every], every)

        def assess(held: list[Layer], window: Window) -> np.ndarray:
            return model._assess_window(held, window, encode(held, window), window, in_full)

        if not margin.any():
            yield from tiled(assess, given + around, windows)
            return

        def with_margin(window: Window) -> tuple[np.ndarray, Window]:
            sides = zip(window, margin.tolist(), strict=True)
            levels, rows, columns = (slice(max(s.start - m, 0), s.stop + m) for s, m in sides)
            return encoded[levels, rows, columns], (levels, rows, columns)

        def assess_beside(
            held: list[Layer], window: Window, channels: np.ndarray, wider: Window
        ) -> np.ndarray:
            return model._assess_window(held, window, channels, wider, in_full)

        # A patch reaches far past its window, so every block is kriged and encoded beforehand.
        with stage(0, 0.5):
            encoded = spooled(grid, tiled(encode, given + around, windows), channels)
        with stage(0.5, 1):
            yield from tiled(assess_beside, given, windows, with_margin)

    def _assess_window(
        self, layers: list[Layer], window: Window, encoded: np.ndarray, wider: Window, in_full: bool
    ) -> np.ndarray:
        """`encoded` has the channels of a `wider` window, which holds the patches of this one."""
        offsets, corner = self.offsets(layers[0].grid), first_cell(window) - first_cell(wider)
        inner = tuple(map(slice, corner, corner + shape_of(window), strict=True))
        reached = self.reaches(encoded[inner])
        results = np.full((3 if in_full else 1, *reached.shape), np.nan, np.float32)
        centres = np.flatnonzero(reached)
        again: slice | np.ndarray = slice(None)
        # Classes and stepped layers repeat themselves, but their surroundings do not.
        if self.size and len(offsets) == 1 and len(self.trained_on) == len(self.predictors):
            kinds = _kinds([each.read(window)[reached] for each in layers])
            firsts = np.empty(kinds.max(initial=-1) + 1, int)
            firsts[kinds] = centres
            centres, again = firsts, kinds

        def assess(part: np.ndarray) -> np.ndarray:
            cells = np.column_stack(np.unravel_index(part, reached.shape)) + corner
            return self._assess(Patches(encoded, cells, offsets), in_full).astype(np.float32)

        if len(centres):
            size = CHUNK if len(offsets) == 1 else PATCH_CHUNK
            parts = np.array_split(centres, -(-len(centres) // size))
            results[:, reached] = np.hstack(in_threads(assess, parts))[:, again]
        for predictor, layer in zip(self.predictors, layers[: len(self.trained_on)], strict=False):
            if in_full and layer.classes:
                seen = predictor.seen or []
                new = [code for code, name in layer.classes.items() if name not in seen]
                results[2, reached & np.isin(layer.read(window), new)] = 1
        self._fade(results[0], layers, window)
        return results

    def _fade(self, scores: np.ndarray, layers: list[Layer], window: Window) -> None:
        """Past the tested distance from data, high scores fall, reaching the prior at twice it.

        Kriging carries the last grade of a hole to the end of its search. No test backs that.
        """
        recipe = None if self.anchor is None else layers[self.anchor].recipe
        if recipe and self.tested_to and (high := scores > self.prior).any():
            xyz = layers[0].grid.centres(np.argwhere(high) + first_cell(window))
            tree = hole_tree(recipe.samples.xyz)
            # A rough search is far quicker, and any sample that is near enough will do.
            distance = tree.query(xyz, eps=2, workers=-1)[0]
            is_far = distance > self.tested_to
            distance[is_far] = tree.query(xyz[is_far], 1, 0, 2, 2 * self.tested_to, workers=-1)[0]
            scores[high] -= (scores[high] - self.prior) * (distance / self.tested_to - 1).clip(0, 1)

    @property
    def trained_on(self) -> dict[str, bool]:
        return {each.name: bool(each.classes) for each in self.predictors if not each.derived}

    def select(self, layers: list[Layer]) -> list[Layer]:
        """The layers that the predictors name, in their order."""
        needed = [predictor for predictor in self.predictors if not predictor.derived]
        chosen = picked(layers, self.trained_on)
        if chosen[0].grid.is_3d != self.is_3d:
            kind = "block rasters" if self.is_3d else "maps"
            raise InputError(f"The model was trained on {kind}. Give it {kind}, or train it again.")
        for predictor, layer in zip(needed, chosen, strict=True):
            if new := [
                name
                for name in (layer.classes or {}).values()
                if name not in (predictor.seen or [])
            ]:
                log.warning("%s: the model never saw the class %s.", layer.name, some(new))
        if self.anchor is not None and len(needed) < self._given:
            if not (derived := by_products(chosen[self.anchor])):
                raise InputError(
                    "The model also reads the samples that Krige keeps in "
                    f"'{chosen[self.anchor].name}', but this raster was changed since, or made "
                    "another way. Use one as Krige wrote it, or train on this one."
                )
            chosen += derived
        wanted = [each.made for each in self.predictors if each.made]
        return chosen + list(surroundings(chosen[: len(needed)], wanted))


def _kinds(columns: list[np.ndarray]) -> np.ndarray:
    """A number for each row, shared by rows that are the same."""
    kinds = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        kinds = pd.factorize(kinds << 32 | column.view(np.uint32))[0]
    return kinds
