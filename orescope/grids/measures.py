"""Mapped features as evidence: distances, densities and categories on a grid."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ..data.coordinates import at_zero, local_projection
from ..data.grid import Grid, Window, cells_of
from ..data.layer import NO_CLASS, Layer
from ..data.layout import Layout
from ..data.projections import is_true_to_scale, metres_per_unit
from ..data.table import Table
from ..feedback import InputError, log
from ..io.rasters import Raster, RasterInput
from ..io.shapes import read_area, read_shapes, shapes_in
from ..io.tables import TableInput
from ..io.warping import burned, mask_of, projected
from .vectors import Segments, density, junctions, shared_rims

NEEDS = {"intersections": (1, "lines"), "contacts": (2, "polygons"), "categories": (2, "polygons")}
MAX_RADIUS = 2000  # cells


class NothingToMeasure(InputError):
    """The layer has none of the features that a distance was asked to, such as intersections."""


def grid_for(
    table: Table,
    area: TableInput | None,
    size: float | None,
    template: RasterInput | None,
    crs: str | None,
) -> Grid:
    """Cell sizes are in metres. A CRS in degrees, or out of scale, gives way to a true one."""
    if template:
        grid = projected(Raster(template).grid)
        return replace(grid, shape=(1, *grid.shape[1:]), z_top=None)
    covered = read_shapes(area) if area else table
    target = CRS(crs) if crs else covered.crs
    xy = shapely.get_coordinates(shapes_in(covered, target))
    if target and not is_true_to_scale(target, xy):
        target = local_projection(xy, target)
        xy = shapely.get_coordinates(shapes_in(covered, target))
    size = size and size / metres_per_unit(target, covered.name)
    margin = (
        0
        if area or shapely.get_dimensions(table.geometry).max() == 2
        else 0.05 * np.ptp(xy, axis=0).max() or 1000
    )
    return Layout(size).over(at_zero(xy), False, target, 0, margin)


def measured(
    table: Table,
    grid: Grid,
    measure: str,
    field: str | None,
    radius: float | None,
    area: TableInput | None,
) -> Layer:
    """Worked out as it is read, and nodata outside the `area`. The `radius` is in metres."""
    if measure in NEEDS and (shapely.get_dimensions(table.geometry) != NEEDS[measure][0]).any():
        raise InputError(
            f"The measure '{measure}' needs {NEEDS[measure][1]}, which '{table.name}' is not all "
            "made of. Choose another."
        )
    metres, shapes = grid.metres_per_unit(table.name), shapes_in(table, grid.crs)
    mask = read_area(area, grid.crs) if area else None
    classes, step = None, float(grid.spacing[1:].min())
    plan: Callable[[Window], np.ndarray]
    if measure == "categories":
        shapes, codes, classes = _categories(table, shapes, field, grid)
        plan = partial(burned, shapes, codes, grid)
    elif measure == "density":
        plan = _density(Segments.along(shapes, step / 2), grid, radius, metres)
    else:
        plan = _distance(table, shapes, measure, field, grid, metres)

    def read(window: Window) -> np.ndarray:
        inside = 1 if mask is None else mask_of(mask, grid, window)
        return (plan(window) * inside)[None]

    return Layer(f"{Path(table.name).stem}_{field if classes else measure}", grid, read, classes)


def _categories(
    table: Table, shapes: np.ndarray, field: str | None, grid: Grid
) -> tuple[np.ndarray, np.ndarray, dict[int, str]]:
    if not field:
        raise InputError(f"Choose the field of '{table.name}' that names its units.")
    labels = table.labels(table.column(field))
    if blank := (labels == "").sum():
        log.warning("%d polygon(s) have no %s, and stay nodata.", blank, field)
    corners = grid.centres(
        cells_of((slice(0, 1), slice(0, 2), slice(0, 2))).reshape(-1, 3) * grid.shape - 0.5
    )
    rows = np.flatnonzero(
        (labels != "") & shapely.intersects(shapes, shapely.MultiPoint(corners).convex_hull)
    )
    rows = rows[np.argsort(-shapely.area(shapes[rows]), kind="stable")]  # so an inlier stays on top
    codes, names = pd.factorize(labels[rows], sort=True)
    if not 0 < len(names) < NO_CLASS:
        raise InputError(
            f"'{field}' has {len(names):,} values on the grid, and 1 to {NO_CLASS - 1} are needed. "
            "Choose a broader field, or check the area."
        )
    return shapes[rows], codes, dict(enumerate(names))


def _density(
    segments: Segments, grid: Grid, radius: float | None, metres: float
) -> Callable[[Window], np.ndarray]:
    """In km of line, or points, per km²."""
    cell = float(grid.spacing[1:].min())
    reach = (
        radius / metres
        if radius
        else max(3 * cell, np.sqrt(np.prod(grid.shape[1:] * grid.spacing[1:])) / 30)
    )
    if reach > MAX_RADIUS * cell:
        raise InputError(
            f"A radius of {reach * metres:g} m spans over {MAX_RADIUS:,} cells. Use a shorter one, "
            "or larger cells."
        )
    log.info("Density is per square kilometre, within %.0f m.", reach * metres)
    scale = (1000 / metres) ** (1 if (segments.start != segments.end).any() else 2)
    return lambda window: density(segments, grid, window, reach) * scale


def _distance(
    table: Table, shapes: np.ndarray, measure: str, field: str | None, grid: Grid, metres: float
) -> Callable[[Window], np.ndarray]:
    """In metres, and 0 inside a polygon. Features off the grid count too."""
    from .distances import distances

    step, solid = float(grid.spacing[1:].min()), shapes[shapely.get_dimensions(shapes) == 2]
    if measure == "contacts":
        units = table.labels(table.column(field)) if field else np.arange(len(shapes))
        segments, solid = shared_rims(shapes, units, step), solid[:0]
    else:
        segments = Segments.along(
            junctions(shapes) if measure == "intersections" else shapes, np.inf
        )
    if not len(segments.owner):
        raise NothingToMeasure(f"'{table.name}' has no {measure}. Choose another layer or measure.")
    ends = np.c_[segments.start, segments.end]

    def read(window: Window) -> np.ndarray:
        values = distances(grid.centres(cells_of(window))[0, ..., :2], ends) * metres
        return np.where(mask_of(solid, grid, window) == 1, 0, values)

    return read
