"""Read rasters as named layers on one grid."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ..data.grid import Grid, Window
from ..data.layer import NO_CLASS, Layer, class_codes, common_grid
from ..data.provenance import UnknownKind, from_record
from ..feedback import InputError, log, some
from ..io.rasters import Raster, RasterInput, RasterSource
from ..io.shapes import read_area
from ..io.tables import TableInput
from ..io.warping import aligned, mask_of, projected

MOST_KEPT = 20_000_000  # resampled values
MOST_HELD = 60_000_000  # values of all the evidence, which is then unpacked only once

type Rasters = Any  # paths, layers or xarray objects: one, a list, or a dict of them by name


class HeldRaster(Raster):
    """For tools that pass over a raster several times. `count` such rasters share the memory."""

    def __init__(self, given: RasterInput, count: int = 1) -> None:
        super().__init__(given)
        self._is_held = self.grid.size * count <= MOST_HELD

    @cached_property
    def _values(self) -> np.ndarray:
        values = np.empty(self.grid.shape, np.float32)
        for window in self.grid.windows():
            values[window] = super().read(window)
        return values

    def read(self, window: Window) -> np.ndarray:
        return self._values[window].copy() if self._is_held else super().read(window)


def read_layers(
    evidence: list[RasterInput], names: str | None = None, recipes: bool = True
) -> list[Layer]:
    """On one grid, with distinct names. Checking `recipes` costs a pass over each raster."""
    layers = _named_layers(evidence, names, recipes, hold=False)
    common_grid(layers)
    return layers


def read_layer(source: RasterInput) -> Layer:
    """One raster, without its recipe."""
    return read_layers([source], recipes=False)[0]


def _named_layers(
    evidence: Rasters, names: str | None, recipes: bool = True, hold: bool = True
) -> list[Layer]:
    if isinstance(evidence, dict):
        names, evidence = names or ",".join(evidence), list(evidence.values())
    given = evidence if isinstance(evidence, list | tuple) else [evidence]
    opened = partial(HeldRaster, count=len(given)) if hold else Raster
    layers = [layer for each in given for layer in _layers_in(each, recipes, opened)]
    if not layers:
        raise InputError("There is no evidence. Choose at least one raster.")
    called = _split(names) if names else [layer.name for layer in layers]
    if len(called) != len(layers):
        raise InputError(
            f"There are {len(layers)} evidence layers but {len(called)} names. Give one for each, "
            "in order, with commas between."
        )
    if twice := [name for name, count in Counter(map(str.casefold, called)).items() if count > 1]:
        name = next(name for name in called if name.casefold() == twice[0])
        raise InputError(
            f"Several evidence layers are called '{name}'. Remove one, or give each its own name "
            "under NAMES."
        )
    return [replace(layer, name=name) for layer, name in zip(layers, called, strict=True)]


def _layers_in(source: Any, with_recipe: bool, opened: Callable[[Any], Raster]) -> list[Layer]:
    """A dataset from kriging stands for its estimate, and any other for all of its variables."""
    if hasattr(source, "data_vars"):
        names = ["estimate"] if "estimate" in source else list(source.data_vars)
        return [layer for name in names for layer in _layers_in(source[name], with_recipe, opened)]
    if isinstance(source, Layer):
        layer, label = source, source.name
    elif hasattr(source, "dims"):
        layer, label = Layer.from_xarray(source), source.name
    elif isinstance(source, RasterSource | str | Path):
        raster = opened(source)
        layer, label = as_layer(raster, raster.name, with_recipe), raster.label
    else:
        raise InputError(
            f"Evidence cannot be a {type(source).__name__}. Give the path of a raster, or an "
            "xarray object with coordinates."
        )
    if all(np.isnan(layer.read(window)).all() for window in layer.grid.windows()):
        raise InputError(f"'{label}' holds only nodata. Choose a raster with values.")
    return [layer]


def as_layer(raster: Raster, name: str, with_recipe: bool) -> Layer:
    recipe = None
    if with_recipe and (record := raster.record()):
        # Their modules make the kinds of recipe known.
        from ..blockmodel import recipes as _calculated  # noqa: F401
        from ..geostats import recipes as _kriged  # noqa: F401

        with suppress(UnknownKind):
            recipe = from_record(record)
    layer = raster.layer(name)
    return replace(layer, recipe=recipe, altered=False) if recipe else layer


def read_classes(source: RasterInput) -> Layer:
    """A class raster. One from elsewhere has its codes as names."""
    (layer,) = read_layers([source])
    if layer.classes:
        return layer
    if not set(codes := class_codes(layer, True)) <= set(range(NO_CLASS)):
        raise InputError(
            f"'{layer.name}' is not a class raster: its values must be whole numbers from 0 to "
            f"{NO_CLASS - 1}. Make one with Model domains, Flag solids or the Block calculator."
        )
    return replace(layer, classes={code: str(code) for code in codes})


def read_evidence(
    evidence: Rasters,
    names: str | None = None,
    categorical: str | None = None,
    area: TableInput | None = None,
    grid: Grid | None = None,
) -> list[Layer]:
    """To learn from. Unless `categorical` names them, class rasters are recognised."""
    layers = _named_layers(evidence, names)
    if not categorical:
        layers = [each if each.recipe else _with_classes(each, False) for each in layers]
    elif categorical.strip().casefold() != "none":
        marked = named(categorical, layers)
        layers = [_with_classes(each, True) if each.name in marked else each for each in layers]
    return _inside(_on_one_grid(layers, grid), area)


def read_like(
    evidence: Rasters,
    trained: dict[str, bool],
    names: str | None = None,
    area: TableInput | None = None,
    grid: Grid | None = None,
) -> list[Layer]:
    """For a model. `trained` has its layers' names in order, and whether each held classes."""
    wanted = {name.casefold(): is_classes for name, is_classes in trained.items()}
    layers = [
        _with_classes(each, True) if wanted.get(each.name.casefold()) else each
        for each in _named_layers(evidence, names)
    ]
    layers.sort(key=lambda each: [*wanted, each.name.casefold()].index(each.name.casefold()))
    return _inside(_on_one_grid(layers, grid), area)


def picked(layers: list[Layer], trained: dict[str, bool]) -> list[Layer]:
    """The layers that a model names, in its order."""
    given = {layer.name.casefold(): layer for layer in layers}
    if missing := [name for name in trained if name.casefold() not in given]:
        raise InputError(
            f"The model needs the evidence {some(missing, 20)}, but was given "
            f"{some((layer.name for layer in layers), 20)}. Add it, or give the layers' names."
        )
    chosen = [given.pop(name.casefold()) for name in trained]
    if given:
        log.warning("The model does not use %s.", some(layer.name for layer in given.values()))
    for layer, is_classes in zip(chosen, trained.values(), strict=True):
        if is_classes != bool(layer.classes):
            kind = "named classes" if is_classes else "measurements"
            raise InputError(
                f"The model was trained with {kind} in '{layer.name}'. Give it such a raster."
            )
    return chosen


def _with_classes(layer: Layer, is_marked: bool) -> Layer:
    if layer.classes or not (codes := class_codes(layer, is_marked)):
        return layer
    reason = "" if is_marked else ", as its patches are numbered in no order"
    log.info("%s is read as %d classes%s.", layer.name, len(codes), reason)
    return replace(layer, classes={code: str(code) for code in codes})


def _on_one_grid(layers: list[Layer], grid: Grid | None) -> list[Layer]:
    def precedence(layer: Layer) -> tuple[bool, ...]:
        """A block raster, then one that validation can make again, then one not in degrees."""
        return layer.grid.is_3d, bool(layer.recipe), layer.grid is projected(layer.grid)

    grid = grid or projected(max(layers, key=precedence).grid)
    if moved := [layer.name for layer in layers if not layer.grid.matches(grid)]:
        log.info("Resampling %s onto %s.", some(moved), grid.describe())
    found = [aligned(layer, grid) for layer in layers]
    if grid.is_3d or grid.size * len(moved) > MOST_KEPT:
        return found
    # Learning passes over a map several times, and resampling it is the slow part.
    return [replace(e, read=lru_cache(1)(e.read)) if e.name in moved else e for e in found]


def _inside(layers: list[Layer], area: TableInput | None) -> list[Layer]:
    """Empty outside the study area."""
    if area is None:
        return layers
    grid = layers[0].grid
    polygons = read_area(area, grid.crs)
    inside = lru_cache(2)(
        lambda rows, columns: mask_of(polygons, grid, (slice(0, 1), rows, columns))
    )

    def masked(layer: Layer, window: Window) -> np.ndarray:
        return layer.read(window) * inside(*window[1:])

    return [replace(layer, read=partial(masked, layer)) for layer in layers]


def named(written: str | None, layers: list[Layer]) -> list[str]:
    """The layers that a list of names picks."""
    known = {layer.name.casefold(): layer.name for layer in layers}
    wanted = _split(written or "")
    if unknown := [name for name in wanted if name.casefold() not in known]:
        raise InputError(
            f"There is no evidence called {some(unknown)}. Choose from {some(known.values(), 20)}."
        )
    return [known[name.casefold()] for name in wanted]


def _split(names: str) -> list[str]:
    return [name.strip() for name in re.split("[;,；，\n]", names) if name.strip()]
