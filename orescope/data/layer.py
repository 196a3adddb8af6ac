"""A map or block raster of one attribute, read a window at a time."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..feedback import InputError, log
from .arrays import checksum, from_array
from .footprints import Footprint, overlaps
from .grid import Grid, Window
from .provenance import Holdout, Recipe

if TYPE_CHECKING:
    import xarray

MOST_CODES = 2000
NO_CLASS = 255  # nodata, in a class raster
FILLED = "filled"  # the role of the companion that holds the filled share of each block
CONFIDENCE = "confidence"  # the role of the companion whose class 0 is unsupported


@dataclass(frozen=True)
class Layer:
    name: str
    grid: Grid
    read: Callable[[Window], np.ndarray]  # float32, with NaN for nodata
    classes: dict[int, str] | None = None
    recipe: Recipe | None = None
    altered: bool = False  # made from samples, but changed since, so that its recipe is void
    derived: bool = False  # a by-product of another layer's recipe
    companions: Mapping[str, Layer] = field(default_factory=dict, compare=False)  # by role
    # The ground that a model learned from, if this is its score or was calculated from one.
    taught: list[Footprint] = field(default_factory=list, compare=False)
    # By tag, what its maker found and stored with it.
    findings: Callable[[str], dict[str, Any]] = field(default=lambda _: {}, compare=False)

    @classmethod
    def of(
        cls, name: str, grid: Grid, values: np.ndarray, classes: dict[int, str] | None = None
    ) -> Layer:
        """From values in memory. Those of a map may be (rows, columns)."""
        return cls(name, grid, values.reshape(grid.shape).__getitem__, classes)

    @classmethod
    def from_xarray(cls, array: xarray.DataArray, name: str | None = None) -> Layer:
        """An estimate keeps its recipe for as long as its grid and values are as they were made."""
        grid, values = from_array(array)
        made = array.encoding.get("provenance", ())
        is_intact = made and made[0].matches(grid) and made[1] == checksum(values)
        return cls(
            str(name or array.attrs.get("long_name") or array.name),
            grid,
            values.__getitem__,
            class_names(json.loads(array.attrs.get("classes", "{}"))) or None,
            made[2] if is_intact else None,
            bool(made) and not (is_intact and made[2]),
            taught=json.loads(array.attrs.get("taught", "[]")),
        )

    def to_xarray(self) -> xarray.DataArray:
        values = self.read(self.grid.whole)
        array = self.grid.to_xarray(layer=values)["layer"].rename(self.name)
        array.attrs = {"long_name": self.name}
        if self.classes:
            array.attrs["classes"] = json.dumps(self.classes)
        if self.taught:
            array.attrs["taught"] = json.dumps(self.taught)
        if self.recipe or self.altered:
            array.encoding["provenance"] = self.grid, checksum(values), self.recipe
        return array

    @property
    def codes(self) -> dict[str, int]:
        """Each class's code, by its name."""
        return {name: code for code, name in (self.classes or {}).items()}

    def sample(self, most: int) -> np.ndarray:
        """Values at even steps all over it, without nodata: up to about `most` of them."""
        step, parts = self.grid.size // most | 1, map(self.read, self.grid.windows())
        return np.concatenate([each[~np.isnan(each)][::step].copy() for each in parts])

    def supported(self) -> Layer:
        """Without the blocks that lie too far outside the drilling."""
        if not (confidence := self.companions.get(CONFIDENCE)):
            return self
        return replace(
            self, read=lambda at: np.where(confidence.read(at) > 0, self.read(at), np.nan)
        )

    def at(self, cells: np.ndarray) -> np.ndarray:
        """The values of (level, row, column) cells, NaN outside the grid."""
        flat = cells.reshape(-1, 3)
        values = np.full(len(flat), np.nan, np.float32)
        for window, rows, local in by_window(self.grid, flat):
            values[rows] = self.read(window)[local]
        return values.reshape(cells.shape[:-1])

    def interpolated(self, xyz: np.ndarray) -> np.ndarray:
        """A map's values, linear between the centres of its cells, and NaN in its nodata."""
        position = self.grid.position(np.nan_to_num(xyz, posinf=0, neginf=0)) - 0.5
        position[:, 0] = 0
        cells = np.floor(position)[:, None] + list(product([0], [0, 1], [0, 1]))
        weights = (1 - np.abs(cells - position[:, None])).prod(axis=-1)
        values = self.at(cells.astype(np.int64))
        own = values[np.arange(len(xyz)), weights.argmax(axis=1)]
        return (np.where(np.isnan(values), own[:, None], values) * weights).sum(axis=1)

    def around(self, window: Window, margin: np.ndarray) -> np.ndarray:
        """A window with `margin` more cells on each side, NaN outside the grid."""
        wanted = np.array([(side.start, side.stop) for side in window]) + np.c_[-margin, margin]
        inside = wanted.clip(0, np.c_[list(self.grid.shape)])
        levels, rows, columns = (slice(*ends) for ends in inside.tolist())
        values = self.read((levels, rows, columns))
        return np.pad(values, np.abs(wanted - inside), constant_values=np.nan)


def drawn_blocks(layer: Layer) -> Layer:
    """The supported ones, with a word to the user if there may be others."""
    if (supported := layer.supported()) is not layer:
        log.info(
            "Unsupported blocks of '%s' lie too far from the holes, and are not drawn.", layer.name
        )
    return supported


@dataclass(frozen=True)
class SampledLayer(Layer):
    """A derived layer that can be worked out at a few cells, without a pass over the grid."""

    sampled: Callable[[np.ndarray], np.ndarray] = field(kw_only=True, compare=False)

    def at(self, cells: np.ndarray) -> np.ndarray:
        return self.sampled(cells.reshape(-1, 3)).reshape(cells.shape[:-1])


def by_window(grid: Grid, cells: np.ndarray) -> Iterator[tuple[Window, np.ndarray, Any]]:
    """Each window that holds any of these cells, their rows, and their index into the window."""
    level, row, column = np.ascontiguousarray(cells.T)
    inside = (column >= 0) & (column < grid.shape[2])
    for window in grid.windows():
        levels, rows, _ = window
        in_levels = (level >= levels.start) & (level < levels.stop)
        here = np.flatnonzero(inside & in_levels & (row >= rows.start) & (row < rows.stop))
        if len(here):
            yield window, here, (level[here] - levels.start, row[here] - rows.start, column[here])


def class_names(stored: Mapping[str, str]) -> dict[int, str]:
    """From JSON, whose keys are always text."""
    return {int(code): name for code, name in stored.items()}


def class_pairs(layer: Layer) -> list[list[Any]]:
    return [list(pair) for pair in (layer.classes or {}).items()]


@dataclass(frozen=True)
class Given(Recipe):
    """An ingredient from elsewhere, such as a wireframe's classes. It can only be kept as it is."""

    values: np.ndarray
    names: list[list[Any]]  # (code, name) of each class
    is_altered: bool = False

    @classmethod
    def of(cls, layer: Layer) -> Given:
        values = np.empty(layer.grid.shape, np.uint8 if layer.classes else np.float32)
        for window in layer.grid.windows():
            part = layer.read(window)
            values[window] = np.nan_to_num(part, nan=NO_CLASS) if layer.classes else part
        return cls(values, class_pairs(layer), layer.altered)

    def __getitem__(self, where: Any) -> np.ndarray:
        values = self.values[where]
        missing = values == NO_CLASS if values.dtype == np.uint8 else False
        return np.where(missing, np.float32(np.nan), values)

    def estimate(self, grid: Grid, cells: np.ndarray, holdout: Holdout) -> np.ndarray:
        return self[tuple(cells.T)][:, None]

    def leaks(self, independent: bool) -> bool:
        return self.is_altered or not independent


def class_codes(layer: Layer, is_marked: bool) -> list[int]:
    """The codes of a layer that is marked as classes, or that looks like a map of units.

    Such a map has wide patches of whole numbers, and the patches that touch are seldom next to
    each other in number, as they are where a measurement was put into classes.
    """
    codes, pairs, same = np.zeros(0), [], 0
    for window in layer.grid.windows():
        values = layer.read(window)
        codes = np.union1d(codes, pd.unique(values[~np.isnan(values)]))
        if len(codes) > MOST_CODES or (codes % 1).any():
            break
        for near, far in ((values[..., 1:], values[..., :-1]), (values[:, 1:], values[:, :-1])):
            differs = np.abs(near - far) > 0
            same += int((near == far).sum())
            pairs.append(np.c_[near[differs], far[differs]])
        if not is_marked and sum(map(len, pairs)) > max(same, 100_000):
            return []
    if not 0 < len(codes) <= MOST_CODES or (codes % 1).any():
        if is_marked:
            raise InputError(
                f"'{layer.name}' is not a class raster, which has up to {MOST_CODES:,} different "
                "whole numbers. Put it into classes first."
            )
        return []
    steps = np.abs(np.diff(np.searchsorted(codes, np.concatenate(pairs))))
    is_unordered = (
        len(codes) > 4
        and same > 3 * len(steps) > 0
        and np.mean(steps <= max(1, len(codes) // 20)) < 0.5
    )
    return codes.astype(int).tolist() if is_marked or is_unordered else []


def common_grid(layers: list[Layer]) -> Grid:
    first = layers[0]
    for layer in layers[1:]:
        if (layer.grid.crs is None) != (first.grid.crs is None):
            raise InputError(
                f"Only one of '{first.name}' and '{layer.name}' has a CRS. Assign it to the other "
                "too."
            )
        if not layer.grid.matches(first.grid):
            raise InputError(
                f"'{layer.name}' has {layer.grid.describe()}, but '{first.name}' has "
                f"{first.grid.describe()}. Put them on one grid: krige with one as the template, "
                "or for maps use Align rasters."
            )
    return first.grid


def unblinded(layers: list[Layer], independent: bool) -> list[str]:
    """The layers that may hold what held-out holes know, and cannot be made again without them."""
    return [
        layer.name
        for layer in layers
        if layer.altered
        or any(overlaps(footprint, layer.grid) for footprint in layer.taught)
        or (
            layer.recipe.leaks(independent or not layer.grid.is_3d)
            if layer.recipe
            else layer.grid.is_3d and not independent
        )
    ]
