"""Put rasters, their filters, mapped features and samples on one grid."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import shapely
from affine import Affine

from ..data.coordinates import at_zero
from ..data.grid import Grid, Window
from ..data.layer import NO_CLASS, Layer
from ..feedback import InputError, check_limit, log, some
from ..grids.evidence import read_evidence, read_layer
from ..grids.kinds import filters_in, kind_of
from ..grids.measures import NothingToMeasure, grid_for, measured
from ..grids.rims import without_zero_rim
from ..io.rasters import RasterInput
from ..io.shapes import read_area, read_shapes
from ..io.tables import TableInput, read_table
from ..io.warping import aligned, mask_of, projected
from .fields import filtered, wanted_filters
from .surveys import survey_layers

USUAL_CELLS = 2_000_000  # finer rasters are averaged, unless a cell size is given
MOST_CELLS = 100_000_000
SURVEYS = "magnetics", "gravity", "radiometrics"
MEASURES = {
    "fault_distance": ("faults", "distance"),
    "fault_density": ("faults", "density"),
    "intersection_distance": ("faults", "intersections"),
    "contact_distance": ("geology", "contacts"),
    "unit": ("geology", "categories"),
}


def read_rasters(rasters: list[RasterInput], **declared: RasterInput | None) -> list[Layer]:
    """Each on its own grid. One that is declared to be of a kind gets a name that says so."""
    layers = []
    for kind, source in [*declared.items(), *(("", each) for each in rasters)]:
        if not source or (not kind and source in declared.values()):
            continue
        layer = read_layer(source)
        if layer.grid.is_3d:
            raise InputError(f"'{layer.name}' is a block raster, but maps are needed. Remove it.")
        if kind and kind_of(layer.name) != kind:
            layer = replace(layer, name=kind)
        is_survey = kind_of(layer.name) in SURVEYS and not layer.classes
        layers.append(without_zero_rim(layer) if is_survey else layer)
    return layers


@dataclass
class Region:
    rasters: list[Layer]
    faults: TableInput | None = None
    geology: TableInput | None = None
    field: str | None = None
    samples: TableInput | None = None
    elements: list[str] | None = None
    known: TableInput | None = None
    area: TableInput | None = None
    cell_size: float | None = None  # m
    categorical: str | None = None
    earth: dict[str, Any] | None = None  # its magnetic field, as `filtered` takes it

    def __post_init__(self) -> None:
        shapes = [each for each in (self.geology, self.faults, self.samples) if each is not None]
        if self.rasters:
            self.grid = self._raster_grid()
        elif shapes:
            self.grid = grid_for(read_shapes(shapes[0]), self.area, self.cell_size, None, None)
        else:
            raise InputError("There is no evidence. Give rasters, faults, geology or samples.")
        check_limit(
            "The map would have", self.grid.size, "cells", MOST_CELLS, "Give a larger cell size."
        )
        if self.geology is not None and not self.field:
            raise InputError("Choose the field of the geological map that names its units.")
        log.info("The grid has %s.", self.grid.describe())

    def _raster_grid(self) -> Grid:
        """That of the raster with the most cells, over the study area if there is one."""
        grid = projected(max(self.rasters, key=lambda each: each.grid.size).grid)
        low, high = np.zeros(2), np.array(grid.shape[1:], float)
        if self.area is not None:
            xy = shapely.get_coordinates(read_area(self.area, grid.crs))
            cells = grid.position(at_zero(xy))[:, 1:]
            low, high = np.floor(cells.min(axis=0) + 1e-6), np.ceil(cells.max(axis=0) - 1e-6)
        steps = np.full(2, np.ceil(np.sqrt((high - low).prod() / USUAL_CELLS)))
        if self.cell_size:
            steps = self.cell_size / grid.metres_per_unit("The evidence") / grid.spacing[1:]
        rows, columns = np.ceil((high - low) / steps - 1e-6).clip(1).astype(int).tolist()
        place = Affine.translation(*low[::-1].tolist()) @ Affine.scale(*steps[::-1].tolist())
        return Grid(grid.transform @ place, (1, rows, columns), crs=grid.crs)

    def layers(self) -> Iterator[Layer]:
        """One at a time, as a filter is held in memory. None covers more ground than the study
        area or, if there is none, than the rasters do together.
        """
        grid = self.grid
        inside = np.full(grid.shape, not self.rasters)
        if self.area is not None:
            inside[0] = mask_of(read_area(self.area, grid.crs), grid, grid.whole) == 1
        masked = partial(_masked, inside)
        given = self.rasters and read_evidence(self.rasters, None, self.categorical, None, grid)
        for layer in given:
            values = _whole(layer)
            if self.area is None:
                inside |= ~np.isnan(values)
            yield masked(_with_small_codes(replace(layer, read=values.__getitem__)))
        plain = {each.name for each in given if not each.classes}
        wanted = wanted_filters([each.name for each in self.rasters if each.name in plain])
        fields = [name for name in sorted(plain) if kind_of(name) in ("magnetics", "gravity")]
        if given and not fields:
            log.info("No raster is named as magnetics or gravity, so none is filtered.")
        if done := [name for name in fields if filters_in(name) - {"rtp"}]:
            log.info("By its name, %s is filtered already, and is used as it is.", some(done))
        for layer in (each for each in self.rasters if each.name in wanted):
            for each in filtered(layer, wanted[layer.name], self.earth or {}):
                yield masked(aligned(each, grid))
        yield from map(masked, self._mapped())
        if self.samples is not None:
            table, units = read_table(self.samples), (self.geology, self.field)
            yield from map(masked, survey_layers(table, self.elements, grid, self.known, *units))

    def _mapped(self) -> Iterator[Layer]:
        sources = {"faults": self.faults, "geology": self.geology}
        tables = {kind: read_shapes(each) for kind, each in sources.items() if each is not None}
        for name, (kind, measure) in MEASURES.items():
            if kind not in tables:
                continue
            try:
                layer = measured(tables[kind], self.grid, measure, self.field, None, None)
            except NothingToMeasure:
                log.info("'%s' has no %s, so there is no %s.", tables[kind].name, measure, name)
                continue
            yield replace(layer, name=name)


def _whole(layer: Layer) -> np.ndarray:
    return np.concatenate([layer.read(window) for window in layer.grid.windows()], axis=1)


def _masked(inside: np.ndarray, layer: Layer) -> Layer:
    def read(window: Window) -> np.ndarray:
        return np.where(inside[window], layer.read(window), np.nan)

    return replace(layer, read=read)


def _with_small_codes(layer: Layer) -> Layer:
    """A raster of classes holds a byte a cell. Rules and models go by the classes' names."""
    codes = sorted(layer.classes or {})
    if not layer.classes or 0 <= codes[0] <= codes[-1] < NO_CLASS:
        return layer
    if len(codes) >= NO_CLASS:
        raise InputError(
            f"'{layer.name}' has {len(codes):,} classes ({some(codes)}), and the limit is "
            f"{NO_CLASS - 1}. Merge them into broader units."
        )

    def read(window: Window) -> np.ndarray:
        return np.searchsorted(codes, values := layer.read(window)) + 0 * values

    return replace(layer, read=read, classes=dict(enumerate(layer.classes[c] for c in codes)))
