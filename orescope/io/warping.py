"""Read a layer on another grid, and burn shapes into one."""

from dataclasses import replace

import numpy as np
import rasterio.features
import rasterio.warp
import shapely
from affine import Affine
from pyproj import CRS
from rasterio.enums import Resampling

from ..data.coordinates import local_projection, reproject
from ..data.grid import Grid, Window, shape_of
from ..data.layer import Layer
from ..data.projections import is_true_to_scale, same_crs, unit_length
from ..data.rounding import significant
from ..feedback import InputError

ANY_CRS = CRS(3857)  # GDAL needs one, even between two mine grids


def projected(grid: Grid) -> Grid:
    """The grid itself or, if it is not true to scale, one in metres with cells about as fine."""
    if not grid.crs or is_true_to_scale(grid.crs, grid.middle):
        return grid
    crs = local_projection(grid.lattice(), grid.crs)
    xyz = reproject(grid.lattice(), grid.crs, crs)
    size = significant(
        np.sqrt(shapely.MultiPoint(xyz).convex_hull.area / np.prod(grid.shape[1:])), 2
    )
    (west, south, _), (east, north, _) = xyz.min(axis=0), xyz.max(axis=0)
    shape = grid.shape[0], int(np.ceil((north - south) / size)), int(np.ceil((east - west) / size))
    transform, metres = Affine(size, 0, west, 0, -size, north), unit_length(grid.crs)
    if grid.z_top is None:
        return Grid(transform, shape, crs=crs)
    return Grid(transform, shape, grid.z_top * metres, grid.block_height * metres, crs)


def aligned(layer: Layer, grid: Grid, by_highest: bool = False) -> Layer:
    """Classes by the nearest cell; measurements interpolated, or averaged into larger cells.

    `by_highest` keeps a small patch of a high class in a larger cell.

    A map serves every level of a block grid. The recipe and the companions belong to the old grid,
    and are dropped.
    """
    source = layer.grid
    if source.matches(grid):
        return layer
    if (source.crs is None) != (grid.crs is None):
        raise InputError(
            f"'{layer.name}' has {source.describe()}, but the evidence has {grid.describe()}. Only "
            "one has a CRS: assign the other its own."
        )
    if source.is_3d and not grid.is_3d:
        raise InputError(f"'{layer.name}' is a block raster, but the grid is a map. Use one kind.")

    up = unit_length(grid.crs) / unit_length(source.crs)

    def read(window: Window) -> np.ndarray:
        position = source.position(reproject(grid.part(window).lattice(), grid.crs, source.crs))
        position = position[np.isfinite(position).all(axis=1), 1:]
        result = np.full(shape_of(window), np.nan, np.float32)
        low = np.maximum(position.min(axis=0, initial=1e9) - 3, 0).astype(int).tolist()
        high = (
            np.minimum(position.max(axis=0, initial=-9) + 3, source.shape[1:]).astype(int).tolist()
        )
        levels = source.locate(np.outer(grid.elevations(window[0]), [0, 0, up]))[:, 0]
        inside = (levels >= 0) & (levels < source.shape[0])
        if low[0] >= high[0] or low[1] >= high[1] or not inside.any():
            return result
        part = (
            slice(levels[inside].min(), levels[inside].max() + 1),
            slice(low[0], high[0]),
            slice(low[1], high[1]),
        )
        is_finer = np.ptp(position, axis=0).prod() > 2 * result[0].size
        method = Resampling.average if is_finer else Resampling.bilinear
        if layer.classes:
            method = Resampling.max if by_highest and is_finer else Resampling.nearest
        used, again = np.unique(levels[inside], return_inverse=True)
        warped = result[: len(used)].copy()
        rasterio.warp.reproject(
            layer.read(part)[used - used[0]],
            warped,
            src_transform=source.part(part).transform,
            dst_transform=grid.part(window).transform,
            src_crs=(ANY_CRS if same_crs(source.crs, grid.crs) else source.crs or ANY_CRS).to_wkt(),
            dst_crs=(ANY_CRS if same_crs(source.crs, grid.crs) else grid.crs or ANY_CRS).to_wkt(),
            src_nodata=np.nan,
            dst_nodata=np.nan,
            resampling=method,
        )
        result[inside] = warped[again]
        return result

    altered = layer.altered or bool(layer.recipe)
    return replace(layer, grid=grid, read=read, recipe=None, altered=altered, companions={})


def burned(shapes: np.ndarray, values: np.ndarray, grid: Grid, window: Window) -> np.ndarray:
    """The value of the last polygon over each cell's centre, as (rows, columns); else NaN."""
    blank = np.full(shape_of(window)[1:], np.nan, np.float32)
    near = shapely.intersects(
        shapely.envelope(shapes), shapely.MultiPoint(grid.part(window).lattice()).envelope
    )
    if not near.any():
        return blank
    return rasterio.features.rasterize(
        zip(shapes[near], values[near].tolist(), strict=True),
        out=blank,
        transform=grid.part(window).transform,
    )


def mask_of(polygons: np.ndarray, grid: Grid, window: Window) -> np.ndarray:
    """1 where a polygon lies over a cell's centre, as (rows, columns); else NaN."""
    return burned(polygons, np.ones(len(polygons)), grid, window)
