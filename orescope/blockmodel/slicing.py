"""What a section shows: the blocks under its line, and the holes near it."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from affine import Affine
from pyproj import CRS

from ..data.coordinates import reproject, reproject_shapes
from ..data.grid import Grid
from ..data.headers import distinct_names
from ..data.layer import Layer
from ..data.projections import unit_length, unit_name
from ..data.table import Table
from ..feedback import InputError, log
from ..io.tables import TableInput, read_table, write_layer
from .sections import Section

MOST_COLUMNS = 20_000


def section_line(
    layer: Layer, line: TableInput | None, start: list[float] | None, end: list[float] | None
) -> shapely.LineString:
    grid = layer.grid
    if bool(start) != bool(end) or (line and start):
        raise InputError("Give either a line, or both a start and an end.")
    if start and end:
        return shapely.LineString([start, end])
    if line:
        lines = read_lines(table := read_table(line), grid.crs)
        if len(lines) != 1:
            raise InputError(
                f"'{table.name}' must hold exactly one line. Select one and tick 'Selected "
                "features only', or iterate over the layer."
            )
        return lines[0]
    sums = np.zeros(grid.shape[1])
    for window in grid.windows():
        values = layer.read(window)
        sums[window[1]] += np.nansum(
            np.isfinite(values) if layer.classes else values**2, axis=(0, 2)
        )
    log.info("With no line given, the section runs along the fullest or richest row of blocks.")
    return shapely.LineString(
        grid.centres(np.array([[0, sums.argmax(), side] for side in (-0.5, grid.shape[2] - 0.5)]))
    )


def read_lines(table: Table, crs: CRS | None) -> np.ndarray:
    if table.geometry is None or (shapely.get_dimensions(table.geometry) != 1).any():
        raise InputError(f"Not every row of '{table.name}' is a line. Draw the sections as lines.")
    return reproject_shapes(shapely.get_parts(table.geometry), table.crs, crs)


def check_unit(layer: Layer, crs: CRS | None) -> None:
    """Blocks in feet would be drawn at the wrong elevations among holes in metres."""
    own, wanted = (unit_name(unit_length(each)) for each in (layer.grid.crs, crs))
    if layer.grid.crs and crs and own != wanted:
        raise InputError(
            f"'{layer.name}' is in {own}, but the section is in {wanted}. Reproject it to "
            f"{crs.name} with Warp."
        )


def values_on(layer: Layer, section: Section, along: np.ndarray, crs: CRS | None) -> np.ndarray:
    """By level, at distances along a section that lies in `crs`."""
    check_unit(layer, crs)
    grid = layer.grid
    plan = reproject(section.to_map(np.c_[along, along]), crs, grid.crs)
    cells = np.repeat(grid.locate(plan)[None], grid.shape[0], axis=0)
    cells[..., 0] = np.arange(grid.shape[0])[:, None]
    return layer.at(cells)


def sliced(layer: Layer, section: Section, crs: CRS | None) -> Layer:
    """As a map with no CRS, which QGIS draws as it is in any project."""
    grid = layer.grid
    # Columns much finer than the blocks keep their edges in place on an oblique line.
    columns = min(int(np.ceil(section.length / grid.spacing[1:].min() * 8)), MOST_COLUMNS)
    step = section.length / columns
    transform = Affine(step, 0, 0, 0, -grid.block_height, grid.corner[2])
    values = values_on(layer, section, (np.arange(columns) + 0.5) * step, crs)[None]
    return Layer.of(layer.name, Grid(transform, values.shape), values, layer.classes)


def holes_on(table: Table, section: Section, width: float) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows within a corridor, with their offsets; and their shapes on the section."""
    rows, shapes, offsets = section.features(table.geometry, width)
    (log.info if len(rows) else log.warning)(
        "%d of %d rows of '%s' lie within %g of the section.",
        len(set(rows)),
        len(table),
        table.name,
        width / 2,
    )
    (name,) = distinct_names(["offset"], tuple(table.columns))
    return table.frame.iloc[rows].assign(**{name: offsets.round(2)}), shapes


def write_outlines(path: Path, section: Section, grid: Grid) -> None:
    """A layer to digitise in. Its first feature is the section's border, which records the line."""
    top = grid.corner[2]
    sides = shapely.box(0, top - grid.shape[0] * grid.block_height, section.length, top)
    blank = pd.DataFrame({"domain": [""], "section": [section.line.wkt]})
    write_layer(path, blank, np.array([sides]), "Polygon")
