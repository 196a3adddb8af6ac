"""Hold out holes or ground, both from the labels and from the evidence that was made of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..data.grid import Grid
from ..data.layer import Layer
from ..data.provenance import NO_GROUP, Holdout
from ..data.rounding import significant
from ..data.samples import Samples, families, places
from ..feedback import InputError, log
from ..validation.skill import FEWEST_GROUPS
from ..validation.splitters import DateSplit, Folds, GroundKFold, HoleKFold, TooFewGroups
from .effort import matched_rows
from .known import Known

FOLDS = 5
ORE_COLUMNS = 15  # default columns are the widest that spread the ore over this many
DEEPEST = 0.25  # of the known ore


@dataclass(frozen=True)
class Deepest:
    """One fold: all that lies under the level which leaves a quarter of the ore below it."""

    grouped_by: HoleKFold | GroundKFold


type Holding = HoleKFold | GroundKFold | Deepest | DateSplit


@dataclass(frozen=True)
class Split(Folds):
    """Wherever a fold is asked for, `None` is the final fit, which holds nothing out."""

    known: Known
    dealt: Folds  # as the splitter gave them, with any buffers
    grouping: Callable[[Samples], np.ndarray]  # of the samples that evidence was made from
    unit: str  # what is held out: "holes", "blocks", "deepest" or "date"
    width: float = 0.0  # of a column of ground
    floor: float = -np.inf  # if finite, the one fold is all that lies deeper
    until: int | None = None  # or else all that was found after this year

    def training(self, fold: int | None) -> np.ndarray:
        rows = self.dealt.training(fold)
        if len(np.unique(self.known.ore[rows])) < 2:
            raise TooFewGroups(
                f"Holding out {self.unit} leaves no ore or no barren ground to learn from. Use a "
                "smaller fold size, or add known ground."
            )
        return matched_rows(self.known, rows)

    def partition(self, data: Any, fold: int) -> tuple[Any, Any]:
        masks = self.training(fold), self.numbers == fold
        training, test = (data.subset(self, fold, rows) for rows in masks)
        return training, test

    def holdout(self, fold: int | None, own: np.ndarray) -> Holdout:
        held_out = np.unique(self.groups[(self.numbers == fold) & np.isinf(self.floor)])
        return Holdout(self.grouping, held_out, own, -np.inf if fold is None else self.floor)

    def remade(
        self, layer: Layer, cells: np.ndarray, stored: np.ndarray, fold: int | None, blind: bool
    ) -> np.ndarray:
        """The `stored` values at each row's `cells`, made again if the layer can be.

        Each is then made without the fold and, if `blind`, without the row's own group. The result
        is (columns, rows, cells), where columns after the first are the recipe's by-products.
        """
        if layer.recipe is None:
            return stored[None]
        present = ~np.isnan(stored)  # so the air stays empty
        if layer.recipe.gaps is not None:
            inside = layer.grid.holds(cells)
            present[inside] |= layer.recipe.gaps[tuple(cells[inside].T)]
        cells = cells[present]
        own = np.where((self.numbers != fold) & blind, self.groups, NO_GROUP)
        own = np.broadcast_to(own[:, None], present.shape)[present]
        keys = own * layer.grid.size + np.ravel_multi_index(tuple(cells.T), layer.grid.shape)
        _, first, again = np.unique(keys, return_index=True, return_inverse=True)
        made = layer.recipe.estimate(layer.grid, cells[first], self.holdout(fold, own[first]))
        values = np.full((made.shape[1], *stored.shape), np.nan, np.float32)
        values[:, present] = made[again].T
        return values

    def distances(self, layer: Layer | None) -> np.ndarray:
        """From each tested row to what its fold saw: the samples of `layer`, or else labels."""
        known, distance = self.known, np.zeros(len(self.known))
        for fold in self:
            seen = known.xyz[self.training(fold) & (known.ore | (not known.unlabelled))]
            if layer and layer.recipe:
                samples = layer.recipe.samples
                visible = samples.xyz[self.holdout(fold, self.groups).sees(samples)[0]]
                seen = visible if len(visible) else seen
            rows = self.numbers == fold
            distance[rows] = scipy.spatial.KDTree(seen).query(known.xyz[rows])[0]
        return distance[self.numbers >= 0]


def holding(
    known: Known,
    grid: Grid,
    validation: str,
    width: float | None,
    seed: int,
    year: int | None = None,
) -> Holding:
    """By date or by whole holes where there are such, and otherwise by columns `width` wide."""
    if validation == "date" or (validation == "auto" and (year or known.dates is not None)):
        return DateSplit(year)
    if year or known.dates is not None:
        log.warning("Validation is by %s, so the dates are not used.", validation)
    if validation == "holes" and known.holes is None:
        raise InputError(
            "Validation by holes needs known samples with a hole column. Choose blocks instead."
        )
    by_holes = known.holes is not None and validation != "blocks"
    cv: HoleKFold | GroundKFold = HoleKFold(FOLDS, seed)
    if not by_holes or (validation == "auto" and width):
        cv = _widest_columns(known, grid, width, seed)
    return Deepest(cv) if validation == "deepest" else cv


def split(known: Known, every: Known, grid: Grid, cv: Holding) -> Split:
    """Of the `known` rows. The others of `every` row are held out along with their holes."""
    dealer = cv.grouped_by if isinstance(cv, Deepest) else cv
    if isinstance(cv, DateSplit):
        dealer = _widest_columns(known, grid, None, 0) if known.holes is None else HoleKFold()
    if isinstance(dealer, GroundKFold):
        unit, width, grouping = "blocks", dealer.width, _by_column(dealer)
        groups, data = dealer.columns(known.xyz), known
    elif isinstance(dealer, HoleKFold) and known.holes is not None and every.holes is not None:
        names, first = np.unique(every.holes, return_index=True)
        family = families(places(every.xyz), every.holes).astype(np.int64)
        unit, width, grouping = "holes", 0.0, _by_hole(every, family, grid.spacing[1:].max())
        groups = family[first[np.searchsorted(names, known.holes)]]
        data = replace(known, holes=groups)
    else:
        raise InputError(
            f"{type(dealer).__name__} cannot hold out this known ore. Use GroundKFold or, for "
            "samples that have a hole column, HoleKFold."
        )
    counts = [len(np.unique(groups[side])) for side in (known.ore, ~known.ore)]
    for name, found in zip(("Ore", "Barren ground"), counts, strict=True):
        if found < FEWEST_GROUPS:
            remedy = (
                "Change the cut-off, or add holes."
                if unit == "holes"
                else "Use a smaller fold size, or add known ground."
            )
            if known.unlabelled and not grid.is_3d:
                remedy += " With so few deposits, Fuzzy overlay can find ground like them."
            raise TooFewGroups(
                f"{name} is known in {found} of the {unit}, and a blind test needs "
                f"{FEWEST_GROUPS}. {remedy}"
            )
    if isinstance(cv, Deepest):
        floor = _floor(known, grid)
        dealt = Folds(groups, np.where(known.xyz[:, 2] <= floor, 0, -1))
        return Split(groups, dealt.numbers, known, dealt, grouping, "deepest", floor=floor)
    if isinstance(cv, DateSplit):
        until, dealt = _by_date(known, groups, cv)
        return Split(groups, dealt.numbers, known, dealt, grouping, "date", width, until=until)
    dealt = replace(dealer, folds=min(dealer.folds, counts[0])).split(data)
    return Split(groups, dealt.numbers, known, dealt, grouping, unit, width)


def _by_date(known: Known, groups: np.ndarray, cv: DateSplit) -> tuple[int, Folds]:
    """A hole has the year of its first sample. The background has none, and is dealt in halves."""
    if (years := known.dates) is None:
        raise InputError(
            "Validation by date needs the year in which each deposit or hole became known. Choose "
            "that column as the date field."
        )
    if known.holes is not None:
        years = pd.Series(years).groupby(groups).transform("min").to_numpy()
    until = cv.cut(years[known.ore])
    if known.unlabelled:
        years = np.where(known.ore, years, until + np.arange(len(known)) % 2)
    for when, rows in (("by", years <= until), ("after", years > until)):
        if (found := len(np.unique(groups[rows & known.ore]))) < FEWEST_GROUPS:
            raise TooFewGroups(
                f"Ore was found in {found} place(s) {when} {until}, and a blind test needs "
                f"{FEWEST_GROUPS}. Choose another year, or validate by blocks."
            )
        if known.ore[rows].all():
            raise TooFewGroups(f"All that was found {when} {until} is ore. Choose another year.")
    return until, DateSplit(until).split(SimpleNamespace(dates=years))


def _floor(known: Known, grid: Grid) -> float:
    if not grid.is_3d:
        raise InputError("A map has no deepest part. Validate by blocks instead.")
    floor = float(np.quantile(known.xyz[known.ore, 2], DEEPEST))
    if known.ore[known.xyz[:, 2] <= floor].all():
        raise TooFewGroups(
            "The deepest ground is all ore, so it tests nothing. Validate by holes or blocks."
        )
    return floor


def _by_hole(known: Known, groups: np.ndarray, near: float) -> Callable[[Samples], np.ndarray]:
    """Match samples to known holes by name, and by place where they were renamed or unnamed."""
    names, first = np.unique(np.asarray(known.holes), return_index=True)
    tree = scipy.spatial.KDTree(known.xyz)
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


def _by_column(cv: GroundKFold) -> Callable[[Samples], np.ndarray]:
    return lambda samples: cv.columns(samples.xyz)


def _widest_columns(known: Known, grid: Grid, width: float | None, seed: int) -> GroundKFold:
    def columns(width: float) -> GroundKFold:
        return GroundKFold(width, FOLDS, seed, tuple(grid.corner[:2]))

    def with_ore(width: float) -> int:
        return len(np.unique(columns(width).columns(known.xyz[known.ore])))

    if width:
        return columns(width)
    width, least = np.ptp(known.xyz[:, :2], axis=0).max() / 4, 3 * grid.spacing[1:].max()
    wanted = min(ORE_COLUMNS, max(with_ore(least) // 2, FOLDS))
    while width > least and with_ore(width) < wanted:
        width *= 0.8
    return columns(significant(max(width, least), 2))
