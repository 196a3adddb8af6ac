"""Ground known to be ore or barren, and its split into folds that are blind to each other."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..feedback import InputError
from ..geostats.samples import Samples, families, places
from ..grid import Grid
from ..learning.folds import group_folds
from .layers import Blindfold, Layer

FOLDS = 5
FEWEST_GROUPS = 3  # with ore, and with barren ground
ORE_COLUMNS = 15  # default columns are the widest that spread the ore over this many
BUFFER = 0.1  # of a column's width


@dataclass(frozen=True)
class Known:
    """Labelled rows: samples, or the cells of an ore raster."""

    cells: np.ndarray
    xyz: np.ndarray
    ore: np.ndarray
    weight: np.ndarray  # how many rows each stands for
    holes: np.ndarray | None = None
    are_samples: bool = False

    def __len__(self) -> int:
        return len(self.ore)

    def __getitem__(self, rows: np.ndarray) -> "Known":
        holes = None if self.holes is None else self.holes[rows]
        return Known(
            self.cells[rows],
            self.xyz[rows],
            self.ore[rows],
            self.weight[rows],
            holes,
            self.are_samples,
        )

    def thinned(self, most: int, seed: int) -> "Known":
        """At most `most` rows of each class, weighted to stand for the rest."""
        random, weight = np.random.default_rng(seed), np.zeros(len(self))
        for side in (self.ore, ~self.ore):
            kept = random.permutation(np.flatnonzero(side))[:most]
            weight[kept] = self.weight[kept] * side.sum() / max(len(kept), 1)
        return replace(self, weight=weight)[weight > 0]


@dataclass(frozen=True)
class Split:
    known: Known
    unit: str  # what a group is: "holes" or "blocks"
    groups: np.ndarray
    folds: np.ndarray
    grouping: Callable[[Samples], np.ndarray]
    width: float = 0.0  # of a spatial block

    @property
    def count(self) -> int:
        return int(self.folds.max()) + 1

    def held_out(self, fold: int | None) -> np.ndarray:
        """The groups of a fold. `None` is the final fit, which holds nothing out."""
        return np.unique(self.groups[self.folds == fold])

    def training(self, fold: int | None) -> np.ndarray:
        rows = self.folds != fold
        if self.width:
            for shift in np.mgrid[-1:2, -1:2, :1].reshape(3, -1).T * BUFFER * self.width:
                near = self.grouping(Samples(self.known.xyz + shift, self.known.weight))
                rows &= ~np.isin(near, self.held_out(fold))
        return rows

    def evidence(self, layer: Layer, offsets: np.ndarray, fold: int | None) -> np.ndarray:
        """A layer at each row's cell plus `offsets`, made without the fold or the row's own group."""
        cells = self.known.cells[:, None] + offsets
        values = layer.at(cells)
        if layer.recipe is None:
            return values
        present = ~np.isnan(values)  # so the air stays empty
        own = np.broadcast_to(self.groups[:, None], present.shape)[present]
        flat = np.ravel_multi_index(tuple(cells[present].T), layer.grid.shape)
        held_out = self.held_out(fold)
        own = np.where(np.isin(own, held_out), -2, own)  # these all see the same samples
        _, first, again = np.unique(
            own * layer.grid.size + flat, return_index=True, return_inverse=True
        )
        blindfold = Blindfold(self.grouping, held_out, own[first])
        values[present] = layer.recipe.estimate(layer.grid, cells[present][first], blindfold)[again]
        return values

    def distance_to_data(self, layer: Layer, fold: int) -> np.ndarray:
        """From a fold's rows to the nearest sample that the layer could use, or else training row."""
        seen = self.known.xyz[self.training(fold)]
        if layer.recipe is not None:
            samples = layer.recipe.samples
            seen = samples.xyz[~np.isin(self.grouping(samples), self.held_out(fold))]
        return KDTree(seen).query(self.known.xyz[self.folds == fold])[0]


def split(known: Known, grid: Grid, validation: str, width: float | None, seed: int) -> Split:
    """By whole holes where there are holes, and otherwise by columns of ground `width` wide."""
    if validation == "holes" and known.holes is None:
        raise InputError(
            "Validation by holes needs known samples with a hole column. Choose blocks instead."
        )
    if known.holes is not None and validation != "blocks":
        unit, width = "holes", 0.0
        groups = families(places(known.xyz), known.holes).astype(np.int64)
        grouping = _by_hole(known, groups, grid.spacing[1:].max())
    else:
        unit, width = "blocks", width or _default_width(known, grid)
        grouping = _by_column(grid, width)
        groups = grouping(Samples(known.xyz, known.weight))
    for name, side in (("Ore", known.ore), ("Barren ground", ~known.ore)):
        if (found := len(np.unique(groups[side]))) < FEWEST_GROUPS:
            remedy = (
                "Change the cut-off, or add holes."
                if unit == "holes"
                else "Use a smaller fold size, or add known ground."
            )
            raise InputError(
                f"{name} is known in {found} of the {unit}, and a blind test needs "
                f"{FEWEST_GROUPS}. {remedy}"
            )
    with_ore = len(np.unique(groups[known.ore]))
    folds = group_folds(known.ore, groups, min(FOLDS, with_ore), seed)
    return Split(known, unit, groups, folds, grouping, width)


def _by_hole(known: Known, groups: np.ndarray, near: float) -> Callable[[Samples], np.ndarray]:
    """Match samples to known holes by name, and by place where they were renamed or unnamed."""
    names, first = np.unique(np.asarray(known.holes), return_index=True)
    tree = KDTree(known.xyz)
    along = np.median(tree.query(known.xyz, k=[2])[0])  # the usual distance between rows

    def grouping(samples: Samples) -> np.ndarray:
        distance, row = tree.query(samples.xyz)
        by_place = np.where(distance <= max(near, along), groups[row], -1)
        if samples.holes is None:
            return by_place
        named = pd.Index(names).get_indexer(samples.holes)
        by_name = groups[first[named]]
        # Two databases may use the same names for different holes.
        hole = np.unique(samples.holes, return_inverse=True)[1]
        confirmed = (np.bincount(hole, (named >= 0) & (by_name == by_place)) > 0)[hole]
        return np.where(confirmed, by_name, by_place)

    return grouping


def _by_column(grid: Grid, width: float) -> Callable[[Samples], np.ndarray]:
    def grouping(samples: Samples) -> np.ndarray:
        east, north = ((samples.xyz[:, :2] - grid.corner[:2]) // width).astype(np.int64).T
        return east % 2**15 * 2**15 + north % 2**15

    return grouping


def _default_width(known: Known, grid: Grid) -> float:
    ore = Samples(known.xyz, known.weight)[known.ore]
    width, least = np.ptp(known.xyz[:, :2], axis=0).max() / 4, 3 * grid.spacing[1:].max()

    def columns(width: float) -> int:
        return len(np.unique(_by_column(grid, width)(ore)))

    wanted = min(ORE_COLUMNS, max(columns(least) // 2, FOLDS))
    while width > least and columns(width) < wanted:
        width *= 0.8
    return float(f"{max(width, least):.2g}")
