"""Evidence layers together with the known ore that a learner is to explain."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from ..data.grid import Grid
from ..data.layer import Layer, unblinded
from ..feedback import InputError, steps
from ..grids.evidence import Rasters, read_evidence
from ..io.rasters import RasterInput
from ..io.tables import TableInput
from ..parallel import meanwhile
from .known import Known, thinning
from .labels import dated, read_labels, sized, under_cover
from .rows import INNER_POINTS, Rows, graded_labels, is_sparse, offsets_of, reach_of
from .split import Holding, Split, holding, split
from .surroundings import Around, surroundings, usual_surroundings


class Evidence:
    """Evidence layers and known ore: what `Prospectivity` and the methods of weights learn from.

    Parameters
    ----------
    rasters
        Maps or block models, in a list or by name in a dict. Each is a path, a `DataArray`, or a
        `Dataset` such as `Kriging.predict` gives. They are aligned to the first.
    known
        Composites or deposits, as a path, a GeoDataFrame, or a DataFrame with coordinate columns.
    ore_field, cutoff
        The column of grades in `known`, and the grade from which rock is ore, in the same unit.
        Without them, every row of `known` is a deposit.
    ore
        A raster of ore (1) and other ground (0), in place of `known`.
    area
        Polygons, outside which the evidence is ignored.
    names, categorical
        Names for the rasters, and the names of those that hold classes, with commas between.
    hole_field
        The column of hole ids, if its name is not a usual one.
    independent
        Declares that block models which Orescope did not estimate owe nothing to the known holes,
        as with geophysics. Otherwise they cannot be held out, and scores are not blind.
    seed
        Of the draw of rows, where there are more than learning needs.
    cover, cover_raster
        Where people looked for deposits: polygons of cover or of outcrop, or points such as
        collars; or else a raster, such as the thickness of cover. The background is drawn to match.
    date_field
        The column of `known` that says when each was found, for `DateSplit`.
    size_field
        The column of the deposits' sizes, such as tonnes. Larger ones then weigh more in
        `Prospectivity`.
    nearness
        Lets `Prospectivity` use the distance to known deposits as evidence.
    find_cover
        With no `cover`, takes it from the evidence: a layer that is named as cover, or the units of
        a geological map that are, such as alluvium or Qa.
    """

    def __init__(
        self,
        rasters: Rasters,
        known: TableInput | None = None,
        ore_field: str | None = None,
        cutoff: float | None = None,
        ore: RasterInput | None = None,
        area: TableInput | None = None,
        names: str | None = None,
        categorical: str | None = None,
        hole_field: str | None = None,
        independent: bool = False,
        seed: int = 0,
        cover: TableInput | None = None,
        cover_raster: RasterInput | None = None,
        date_field: str | None = None,
        size_field: str | None = None,
        nearness: bool = False,
        find_cover: bool = True,
    ) -> None:
        layers = read_evidence(rasters, names, categorical, area)
        self.grid: Grid = layers[0].grid
        self.metres = self.grid.metres_per_unit(layers[0].name)  # in a map unit
        self.layers, self.labels = read_labels(
            layers, known, ore_field, cutoff, ore, hole_field, seed
        )
        self.labels = under_cover(self.labels, layers, cover, cover_raster, seed, find_cover)
        if size_field:
            self.labels = sized(self.labels, size_field)
        if date_field:
            self.labels = dated(self.labels, date_field)
            if self.labels.known.holes is None:  # so nothing can be kriged again as of a year
                self.layers = [
                    replace(each, recipe=None, altered=True) if each.recipe else each
                    for each in self.layers
                ]
        if nearness and (self.grid.is_3d or not self.labels.truth):
            raise InputError(
                "Nearness to known deposits is evidence only on maps, with no grade field. Among "
                "samples, kriging already says what lies near ore."
            )
        self.independent, self.nearness = independent, nearness
        self.leaky = unblinded(self.layers, independent)  # names of layers that are not blind
        every = self.labels.known
        weight = every.weight * thinning(every.ore, self.grid.holds(every.cells), seed)
        self.known: Known = replace(every, weight=weight)[weight > 0]
        self._stored: dict[float, list[np.ndarray]] = {}
        self._remade: dict[tuple[int | None, bool, float], np.ndarray] = {}
        self._remade_for: Split | None = None
        self._begun: dict[tuple[int, int | None, bool, float], Future[np.ndarray]] = {}

    def __repr__(self) -> str:
        names, ore = ", ".join(layer.name for layer in self.layers), self.known.ore
        return f"<Evidence of {names}: {ore.sum():,} of {len(ore):,} known rows are ore>"

    @property
    def truth(self) -> np.ndarray:
        return self.known.ore

    @property
    def is_drilled(self) -> bool:
        """Whether ore is known from holes, as against deposits on a map."""
        return self.grid.is_3d or self.known.holes is not None

    @cached_property
    def anchor(self) -> int | None:
        """The layer that estimates the grade which defines ore, if there is one."""
        names = [None if layer.classes else layer.name.casefold() for layer in self.layers]
        field = (self.labels.field or "").casefold()
        return names.index(field) if field in names else None

    @cached_property
    def reach(self) -> float:
        return reach_of(self.layers)

    def holding(
        self, validation: str, fold_size: float | None, seed: int, year: int | None = None
    ) -> Holding:
        """The splitter that a tool's parameters name. `fold_size` is in metres."""
        width = fold_size and fold_size / self.metres
        return holding(self.known, self.grid, validation, width, seed, year)

    def split(self, cv: Any) -> Split:
        """`cross_validate` asks for this, since dropping rows would leave them in the evidence."""
        if isinstance(cv, Split):
            return cv
        return split(self.known, self.labels.known, self.grid, cv)

    def subset(self, split: Split, fold: int | None, rows: np.ndarray) -> Subset:
        return Subset(self, split, fold, rows)

    def read_by(self, reach: float) -> list[Layer]:
        """A learner that looks around it also reads the by-products of the kriged grade and, on a
        map, the surroundings of each cell."""
        if not reach:
            return self.layers
        if self.anchor is None:
            return self.layers + self.surroundings
        from ..geostats.recipes import by_products  # which loads numba

        return self.layers + by_products(self.layers[self.anchor]) + self.surroundings

    @cached_property
    def surroundings(self) -> list[Layer]:
        if self.grid.is_3d:
            return []
        cells = self.known.weight.sum() if self.labels.truth else self.grid.size
        if self.labels.effort:
            cells = self.labels.effort.cells.sum()
        wanted = usual_surroundings(self.layers, cells * self.grid.cell_area)
        if self.nearness:
            sites, crs = self.known.xyz[self.known.ore].tolist(), self.grid.crs
            wanted.append(Around("nearness", sites=sites, crs=crs.to_wkt() if crs else None))
        return list(surroundings(self.layers, wanted))

    @cached_property
    def _surrounding_values(self) -> list[np.ndarray]:
        return [layer.at(self.cells(0)) for layer in steps(self.surroundings)]

    def _nearness(self, split: Split, fold: int | None) -> np.ndarray:
        """A row learns from deposits as far off as those of a held-out row will be."""
        known, is_seen = self.known, split.training(fold) & self.known.ore
        distance = scipy.spatial.KDTree(known.xyz[is_seen]).query(known.xyz, k=2)[0]
        distance = distance[np.arange(len(known)), 1 * is_seen]  # never itself
        for group in np.unique(split.groups[is_seen]) if split.unit != "date" else ():
            is_own = split.groups == group
            tree = scipy.spatial.KDTree(known.xyz[is_seen & ~is_own])
            distance[is_own] = tree.query(known.xyz[is_own])[0]
        return distance.clip(max=1e9).astype(np.float32)[:, None]

    def cells(self, reach: float) -> np.ndarray:
        return self.known.cells[:, None] + offsets_of(self.grid, reach * self.grid.is_3d)

    def stored(self, reach: float = 0.0) -> list[np.ndarray]:
        """Each layer's own values, as (rows, points of the patch)."""
        if (reach := reach * self.grid.is_3d) not in self._stored:
            cells = self.cells(reach)
            self._stored[reach] = [layer.at(cells) for layer in self.layers]
            self._thin([each[None] for each in self._stored[reach]])
        return self._stored[reach]

    def _thin(self, values: list[np.ndarray]) -> None:
        """Blank the points that are not read."""
        for index, each in enumerate(values):
            if is_sparse(self.layers, index, self.anchor):
                each[..., 1 : INNER_POINTS.get(each.shape[-1], 1)] = np.nan

    @contextmanager
    def remaking(self, split: Split, reach: float, final: list[bool]) -> Iterator[None]:
        """Krige every fold's evidence in the background, while the earlier folds learn.

        `final` lists the ways, blind or not, in which the final fit will ask for its own.
        """
        asked = [(fold, True) for fold in split] + [(None, blind) for blind in final]
        wanted = [
            (fold, blind) for fold, blind in asked if self._kept(split, fold, blind, reach) is None
        ]
        self.stored(reach)  # files are read here
        try:
            with meanwhile() as pool:
                self._begun = {
                    key: pool.submit(self._one_layer, split, *key)
                    for fold, blind in wanted
                    for key in ((index, fold, blind, reach) for index in range(len(self.layers)))
                }
                yield
        finally:
            self._begun = {}

    def _one_layer(
        self, split: Split, index: int, fold: int | None, blind: bool, reach: float
    ) -> np.ndarray:
        stored = self.stored(reach)[index]
        if not (blind or index == self.anchor):
            return stored[None]
        return split.remade(self.layers[index], self.cells(reach), stored, fold, blind)

    def _kept(self, split: Split, fold: int | None, blind: bool, reach: float) -> np.ndarray | None:
        if split is not self._remade_for:
            self._remade_for, self._remade, self._begun = split, {}, {}
        for (*key, made_with), values in self._remade.items():
            if key == [fold, blind] and reach in (0, made_with):
                return values if reach else values[: len(self.layers), :, :1]
        return None

    def remade(self, split: Split, fold: int | None, blind: bool, reach: float) -> np.ndarray:
        """The values of `read_by(reach)` as a fold sees them, as (layers, rows, points)."""
        if (kept := self._kept(split, fold, blind, reach)) is not None:
            return kept
        made = [
            self._begun.pop(each).result() if each in self._begun else self._one_layer(split, *each)
            for each in steps((index, fold, blind, reach) for index in range(len(self.layers)))
        ]
        self._thin(made)
        around = list(self._surrounding_values) if reach else []
        if around and self.nearness:
            around[-1] = self._nearness(split, fold)
        derived = made[self.anchor or 0][1 : 1 + len(self.read_by(reach)) - len(made) - len(around)]
        own = (each[0] for each in made)
        self._remade[fold, blind, reach] = np.stack([*own, *derived, *around])
        return self._remade[fold, blind, reach]


@dataclass(frozen=True)
class Subset:
    """Some known rows, with the evidence that one fold may see."""

    evidence: Evidence
    split: Split
    fold: int | None
    mask: np.ndarray

    @property
    def known(self) -> Known:
        return self.evidence.known[self.mask]

    def rows(self, reach: float = 0.0, blind: bool = True) -> Rows:
        """If `blind`, a training row's evidence is made without its own hole."""
        values, known = self.evidence.remade(self.split, self.fold, blind, reach), self.split.known
        graded = graded_labels(known.grades, self.evidence.labels.cutoff)
        columns = known.ore, known.learning_weight, self.split.groups, graded, known.emphasis
        return Rows(values, *columns)[self.mask]
