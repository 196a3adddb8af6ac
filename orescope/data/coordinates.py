"""Positions from a table: its geometry, or else its coordinate columns."""

import re
from dataclasses import replace

import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.crs import ProjectedCRS
from pyproj.crs.coordinate_operation import LambertAzimuthalEqualAreaConversion

from ..feedback import InputError, log
from . import headers
from .placing import check_place
from .projections import (
    MINE_GRID_IN_FEET,
    degrees_outside,
    in_degrees,
    same_crs,
    unit_length,
    unit_name,
)
from .recognition import best_of, is_degrees, pairs
from .roles import DATUMS, fits
from .table import Table
from .units import FOOT

_DATUM_CODES = {
    **{"gda94": 4283, "gda2020": 7844, "agd66": 4202, "agd84": 4203, "wgs84": 4326, "nad27": 4267},
    **{"nad83": 4269, "sad69": 4618, "psad56": 4248, "ed50": 4230, "etrs89": 4258, "sirgas": 4674},
}


def coordinates(
    table: Table,
    columns: dict[str, str | None] | None = None,
    elevation_column: bool = False,
    assumed: CRS | None = None,
    is_stated: bool = False,
) -> tuple[np.ndarray, CRS | None, list[str]]:
    """(east, north, up) of each row, NaN where unknown; their CRS; and where each axis came from.

    Soil samples often have an elevation and are still a map. So such a column counts only if it is
    called z, if the table has holes, or with `elevation_column`. A line counts at its middle.

    A table with no CRS is in the `assumed` one. With `is_stated`, the user has given their unit.
    """
    chosen = {role: name for role, name in (columns or {}).items() if name and role in "xyz"}
    table = replace(table, chosen=table.chosen | chosen)
    crs, used = table.crs or assumed, ["geometry"] * 3
    if table.geometry is not None and not table.chosen.keys() & {"x", "y"}:
        xyz = _middles(table)
    else:
        used[:2] = _pair(table, crs)
        table = replace(table, chosen=table.chosen | {"x": used[0], "y": used[1]})
        xyz = np.column_stack([*map(table.numbers, used[:2]), np.full(len(table), np.nan)])
        crs, scale = _frame(table, used[0], crs)
        xyz[:, :2] *= scale
    if check_place(table, xyz[:, :2], used[:2], crs, is_stated):
        xyz[:, :2], used[:2] = xyz[:, 1::-1].copy(), used[1::-1]
    is_flat = not np.nan_to_num(xyz[:, 2]).any()
    is_wanted = "z" in table.chosen or (is_flat and (elevation_column or _is_spatial(table)))
    if is_wanted and (column := table.find("z")):
        xyz[:, 2], used[2] = table.numbers(column), column
    if read := {axis: name for axis, name in zip("xyz", used, strict=True) if name != "geometry"}:
        table.log_use(**read)
    return xyz, crs, used


def _is_spatial(table: Table) -> bool:
    frames = {fit.rest for fit in fits("x", table.columns).values()}
    return bool(fits("hole", table.columns)) or any(
        fit.name in ("z", "zc") and (not fit.is_loose or fit.rest in frames)
        for fit in fits("z", table.columns).values()
    )


def _pair(table: Table, crs: CRS | None) -> list[str]:
    """Of several pairs of columns, the CRS may show which is meant."""
    ranks = pairs(table)
    if crs and len(ranks) > 1 and not table.chosen.keys() & {"x", "y"}:

        def is_inside(pair: tuple[str, str]) -> bool:
            return degrees_outside(np.column_stack([*map(table.numbers, pair)]), crs) < 2

        inside = {p: r for p, r in ranks.items() if is_degrees(p[0]) == crs.is_geographic}
        if len(best := best_of({p: r for p, r in inside.items() if is_inside(p)})) == 1:
            return list(best[0])
    return [table.require("x"), table.require("y")]


def _frame(table: Table, easting: str, crs: CRS | None) -> tuple[CRS | None, float]:
    """The CRS that a column is in, given its heading, and the factor to that CRS's unit."""
    if is_degrees(easting):
        if datum := re.search(DATUMS, headers.key(easting)):
            return CRS(_DATUM_CODES[re.sub("19(?=..)|2000", "", datum[0])]), 1
        is_own = crs and (crs.is_geographic or (table.crs and table.geometry is None))
        return (in_degrees(crs) if crs and is_own else None) or CRS(4326), 1
    if not (unit := headers.length_unit(easting)) or (crs and crs.is_geographic):
        return crs, 1
    if crs is None:  # a CRS in feet lets later steps get volumes right
        return (CRS(MINE_GRID_IN_FEET), 1) if unit == FOOT else (None, unit)
    if (unit == FOOT) != (unit_name(unit_length(crs)) == "ft"):
        raise InputError(
            f"Column '{easting}' of '{table.name}' is in {headers.split_unit(easting)[1]}, but "
            f"{crs.name} is in {unit_name(unit_length(crs))}. Correct the heading or the CRS."
        )
    return crs, 1 if unit == FOOT else unit


def with_points(table: Table) -> Table:
    """With a point from each row's coordinate columns, or None where they are blank."""
    xyz, crs, _ = coordinates(table)
    is_placed = np.isfinite(xyz[:, :2]).all(axis=1)
    points = np.where(is_placed, shapely.points(xyz[:, :2]), np.array(None))
    return replace(table, geometry=points, crs=crs)


def _middles(table: Table) -> np.ndarray:
    assert table.geometry is not None
    dimensions = shapely.get_dimensions(table.geometry)
    if (dimensions == 2).any() or (shapely.get_num_geometries(table.geometry) > 1).any():
        raise InputError(
            f"'{table.name}' has polygons or multi-part features, but single points are needed. "
            "Convert it with Centroids or Multipart to singleparts."
        )
    vertices, row = shapely.get_coordinates(table.geometry, include_z=True, return_index=True)
    counts = np.bincount(row, minlength=len(table))
    with np.errstate(invalid="ignore"):
        return np.column_stack([np.bincount(row, axis, len(table)) / counts for axis in vertices.T])


def at_zero(xy: np.ndarray) -> np.ndarray:
    """Points in plan as (east, north, 0), which is how a map holds them."""
    return np.column_stack([xy[:, :2], np.zeros(len(xy))])


def reproject(xyz: np.ndarray, source: CRS | None, target: CRS | None) -> np.ndarray:
    """Move points to another CRS. With no CRS, they stay put.

    Elevations are in map units, so they change between feet and metres, but in no other way.
    """
    if (source is None) != (target is None) and (only := source or target):
        log.warning("Some input has no CRS, and is taken to be in %s like the others.", only.name)
    if source is None or target is None or same_crs(source, target):
        return xyz
    if source.is_engineering or target.is_engineering:
        raise InputError(
            f"Points in '{source.name}' cannot be placed in '{target.name}'. Use one CRS for all "
            "inputs."
        )
    east, north = Transformer.from_crs(source, target, always_xy=True).transform(*xyz[:, :2].T)
    is_projected = source.is_projected and target.is_projected
    up = unit_length(source) / unit_length(target) if is_projected else 1.0
    return np.column_stack([east, north, up * xyz[:, 2]])


def reproject_shapes(shapes: np.ndarray, source: CRS | None, target: CRS | None) -> np.ndarray:
    """The same for shapes, in plan."""
    return shapely.transform(shapes, lambda xy: reproject(at_zero(xy), source, target)[:, :2])


def reproject_in_space(shapes: np.ndarray, source: CRS | None, target: CRS | None) -> np.ndarray:
    """With their elevations, which are 0 where they have none."""
    raised = shapely.force_3d(shapes)
    return shapely.transform(raised, lambda xyz: reproject(xyz, source, target), include_z=True)


def local_projection(points: np.ndarray, crs: CRS) -> CRS:
    """For points in `crs`: equal in area, and true to 0.3% in length within 1,000 km."""
    degrees = in_degrees(crs) or crs
    points = reproject(at_zero(points), crs, degrees)
    turned = np.exp(1j * np.radians(points[:, 0]))  # safe across the date line
    middle = turned.mean()
    offsets = np.angle(turned / middle)
    east = round(float(np.degrees(np.angle(middle) + (offsets.min() + offsets.max()) / 2)), 1)
    north = round(float(points[:, 1].min() + points[:, 1].max()) / 2, 1)
    if np.abs(points[:, 1]).max() > 90:
        raise InputError(
            f"A latitude of {np.abs(points[:, 1]).max():g} is not in degrees. Assign the layer its "
            "true CRS."
        )
    conversion = LambertAzimuthalEqualAreaConversion(north, east)
    return ProjectedCRS(conversion, f"Equal area at {north}, {east}", geodetic_crs=degrees)
