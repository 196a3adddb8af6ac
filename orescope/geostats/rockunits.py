"""The rock unit of each geochemical sample, from a map, a class raster or a column."""

import numpy as np
import shapely
from pyproj import CRS

from ..data.coordinates import at_zero, reproject
from ..data.layer import class_codes
from ..feedback import InputError
from ..grids.evidence import read_layer
from ..io.rasters import RasterInput
from ..io.shapes import read_shapes, shapes_in
from ..io.tables import TableInput


def units_on_map(
    xyz: np.ndarray, crs: CRS | None, geology: TableInput, field: str | None
) -> np.ndarray:
    """Empty text off the map. Where polygons overlap, the smaller counts."""
    table = read_shapes(geology)
    if (shapely.get_dimensions(table.geometry) != 2).any():
        raise InputError(f"The geological map '{table.name}' must be polygons. Choose another.")
    if not field:
        raise InputError(f"Choose the field of '{table.name}' that names its units.")
    labels = table.labels(table.column(field))
    # The samples move to the map, which may reach far outside their own projection.
    points = shapely.points(reproject(xyz, crs, table.crs)[:, :2])
    polygons = shapes_in(table, table.crs)
    polygon, point = shapely.STRtree(points).query(polygons, "intersects")
    order = np.argsort(-shapely.area(polygons)[polygon], kind="stable")
    order = order[labels[polygon[order]] != ""]
    units = np.full(len(xyz), "", object)
    units[point[order]] = labels[polygon[order]]
    return _some_in(table.name, units)


def units_on_raster(xyz: np.ndarray, crs: CRS | None, source: RasterInput) -> np.ndarray:
    """A raster from elsewhere has its codes as names."""
    layer = read_layer(source)
    if layer.grid.is_3d:
        raise InputError(f"'{layer.name}' is a block raster. Choose a map of rock units.")
    names = layer.classes or {code: str(code) for code in class_codes(layer, True)}
    if not names:
        raise InputError(f"'{layer.name}' holds no classes. Choose a raster of rock units.")
    xy = np.nan_to_num(reproject(xyz, crs, layer.grid.crs)[:, :2], False, -1e12, -1e12, -1e12)
    codes = layer.at(layer.grid.locate(at_zero(xy)))
    return _some_in(layer.name, np.array([names.get(code, "") for code in codes.tolist()], object))


def _some_in(name: str, units: np.ndarray) -> np.ndarray:
    if not (units != "").any():
        raise InputError(f"No sample lies on a unit of '{name}'. Check the CRS of both.")
    return units
