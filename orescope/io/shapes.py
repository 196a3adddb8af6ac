"""Read a layer of points, lines or polygons."""

from dataclasses import replace

import numpy as np
import shapely
from pyproj import CRS

from ..data.coordinates import reproject_shapes, with_points
from ..data.table import Table
from ..feedback import InputError, log
from .tables import TableInput, read_table


def read_shapes(source: TableInput) -> Table:
    """With a geometry in every row, made from coordinate columns if need be."""
    table = read_table(source)
    if table.geometry is None:
        table = with_points(table)
    assert table.geometry is not None
    if (blank := shapely.get_num_coordinates(table.geometry) == 0).all():
        raise InputError(
            f"No row of '{table.name}' has a shape. Check its geometry or coordinate columns."
        )
    table.log_left_out(blank, "having no shape")
    return replace(table, geometry=shapely.force_2d(table.geometry))[~blank]


def shapes_in(table: Table, crs: CRS | None) -> np.ndarray:
    assert table.geometry is not None
    shapes = table.geometry
    if crs and not table.crs:
        log.warning("'%s' has no CRS, and is taken to be in %s.", table.name, crs.name)
    if table.crs and table.crs.is_geographic:
        shapes = shapely.segmentize(shapes, 0.05)  # a straight line in degrees bends on the map
    moved = reproject_shapes(shapes, table.crs or crs, crs)
    if not np.isfinite(shapely.get_coordinates(moved)).all():
        raise InputError(
            f"Part of '{table.name}' cannot be placed on the grid. Check its CRS, or clip it to "
            "the region."
        )
    return shapely.make_valid(moved, method="structure")


def read_area(source: TableInput, crs: CRS | None) -> np.ndarray:
    table = read_shapes(source)
    if (shapely.get_dimensions(table.geometry) != 2).any():
        raise InputError(f"The study area '{table.name}' must be polygons. Choose another layer.")
    return shapes_in(table, crs)
