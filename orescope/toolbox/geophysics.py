"""Write the results of Filter grid, and say how QGIS is to colour and shade them."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from affine import Affine

from ..data.grid import Grid
from ..data.layer import Layer
from ..data.legends import breaks_of
from ..feedback import InputError, log, steps
from ..geophysics.filters import Filters
from ..geophysics.radiometrics import ELEMENTS, RATIOS, Radiometrics, element_named
from ..io.pictures import write_picture, write_shade
from ..io.rasters import Raster, RasterInput, RasterSource, band_names
from ..io.rasterwriter import RasterWriter, write_raster
from ..io.warping import aligned, burned
from .results import Shown, raster

if TYPE_CHECKING:
    import geopandas

PERCENTILES = np.linspace(0.5, 99.5, 13).tolist()  # each colour covers as much of the map
SLOPE_PERCENTILE, SLOPE = 75, 0.5  # so much of the shaded surface is gentler than 1 in 2
UNITS = {"tilt": "°", "second_vertical_derivative": "per m²"} | dict.fromkeys(
    (
        "vertical_derivative",
        "x_derivative",
        "y_derivative",
        "horizontal_gradient",
        "analytic_signal",
    ),
    "per m",
)


def read_survey(given: RasterInput, others: dict[str, RasterInput | None]) -> Radiometrics:
    """The input is potassium, unless its name or the names of its bands say otherwise."""
    source = RasterSource.of(given)
    bands = {} if source.band else {element_named(name): name for name in band_names(source)}
    layers = {
        element: Raster(replace(source, band=name)).layer()
        for element, name in bands.items()
        if element and len(bands) > 1
    }
    if not layers:
        layer = Raster(source).layer()
        layers = {element_named(layer.name) or "potassium": layer}
    grid = next(iter(layers.values())).grid
    layers |= {element: Raster(each).layer() for element, each in others.items() if each}
    return Radiometrics(layers, grid)


def write_filter(path: Path, filters: Filters, name: str, is_shaded: bool) -> list[Shown]:
    source = filters.layer
    layer = Layer.of(filters.name_of(name), source.grid, filters[name])
    title = f"{source.name}, {filters.title(name)}"
    return _coloured(_written(path, layer, source.altered), layer, title, name, is_shaded)


def write_radiometrics(path: Path, survey: Radiometrics, name: str, is_shaded: bool) -> list[Shown]:
    if name in RATIOS:
        layer = survey.ratio(name)
        return _coloured(_written(path, layer), layer, RATIOS[name][0], name, is_shaded)
    bands = [element.title() for element in ELEMENTS]
    _check_some(write_picture(path, survey.grid, name, bands, survey.ternary()))
    return [Shown(path, "Ternary image", "picture")]


def write_edges(path: Path | None, filters: Filters) -> tuple[geopandas.GeoDataFrame, list[Shown]]:
    from ..geophysics.edges import edge_lines, heights_of
    from ..io.tables import write_features

    lines, heights = edge_lines(filters), heights_of(filters)
    log.info("There are %d edges, from %g to %g m up.", len(lines), heights[0], heights[-1])
    if not path:
        log.warning("The edges are saved only as a raster. For lines too, name the output EDGES.")
        return lines, []
    write_features(path, lines, "LineString")
    return lines, [Shown(path, f"{filters.layer.name}, edges", "worms", {"heights": heights})]


def write_edge_heights(path: Path, filters: Filters, lines: geopandas.GeoDataFrame) -> list[Shown]:
    """The greatest height at which an edge crosses each cell, and 0 where none does."""
    source, grid = filters.layer, filters.layer.grid
    heights = burned(lines.geometry.to_numpy(), lines["height_m"].to_numpy(), grid, grid.whole)
    values = np.where(filters.transform.gaps, np.nan, np.nan_to_num(heights))
    layer = Layer.of(filters.name_of("edges"), grid, values)
    written = _written(path, layer, source.altered)
    shown = raster(written, f"{source.name}, height of edges", "Magma", [0, filters.height])
    shown.options["unit"] = "m"
    return [shown]


def _written(path: Path, layer: Layer, is_estimated: bool = False) -> RasterWriter:
    tags = {"ESTIMATED": "from samples"} if is_estimated else {}  # no score from it is then blind
    writer = write_raster(path, layer, steps(layer.grid.windows()), **tags)
    _check_some(writer.count)
    return writer


def _check_some(count: int) -> None:
    if not count:
        raise InputError(
            "No cell has a value in all of the grids. Check that they are of one survey, and "
            "have the right CRS."
        )


def _coloured(
    written: RasterWriter, layer: Layer, title: str, name: str, is_shaded: bool
) -> list[Shown]:
    colours = raster(written, title, "Spectrum", breaks_of(written.subsample, PERCENTILES))
    colours.options.update(unit=UNITS.get(name, ""), is_smooth=True)
    if not is_shaded:
        return [colours]
    if (upright := _north_up(layer.grid)) is layer.grid:
        shade = write_shade(written.path, layer.grid)
    else:  # QGIS would turn it by nearest cells, and each step would cast a shadow
        path = written.path.with_stem(f"{written.path.stem}_shade")
        shade = _written(path, aligned(layer, upright), "ESTIMATED" in written.tags).path
    log.info("For sun shading, put the layer '%s' above '%s'.", shade.name, written.path.name)
    return [Shown(shade, "Sun shading", "shaded", {"relief": _relief(layer)}), colours]


def _north_up(grid: Grid) -> Grid:
    """The grid itself, or one over the same ground whose rows run east from the north."""
    place = grid.transform
    if place.b == place.d == 0 and place.a > 0 > place.e:
        return grid
    _, rows, columns = grid.shape
    x, y = np.transpose([place @ corner for corner in product((0, columns), (0, rows))])
    size = float(grid.spacing[1:].min())
    shape = 1, int(np.ceil(np.ptp(y) / size)), int(np.ceil(np.ptp(x) / size))
    return Grid(Affine(size, 0, x.min(), 0, -size, y.max()), shape, crs=grid.crs)


def _relief(layer: Layer) -> float:
    """What to multiply the values by, for them to cast the shadows of gentle hills."""
    grid, slopes = layer.grid, []
    step = grid.size // 200_000 + 1  # between the rows that are looked at
    for window in grid.windows():
        values = layer.read(window)[0]
        rows, below = values[:-1:step], values[1::step]
        down, across = (below - rows)[:, 1:], np.diff(rows)
        slope = np.hypot(down / grid.spacing[1], across / grid.spacing[2])
        slopes.append(slope[slope > 0])
    known = np.concatenate(slopes)
    return SLOPE / float(np.percentile(known, SLOPE_PERCENTILE)) if len(known) else 1.0
