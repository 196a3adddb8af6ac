"""Lay out the blocks to be filled from samples, and tell the rock from the air."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import CRS

from ..data.coordinates import at_zero, reproject
from ..data.grid import Grid, Window, shape_of
from ..data.layout import Layout, rock, with_samples_buried
from ..data.points import Points
from ..data.projections import same_crs, unit_length
from ..data.samples import Samples
from ..data.units import FOOT
from ..feedback import InputError, log
from ..io import meshes
from ..io.rasters import Raster, RasterInput, RasterSource
from .ground import ground_surface, surface_collars

FEWEST_COLLARS = 6  # to show the relief of the ground


@dataclass(frozen=True)
class Blocks:
    grid: Grid
    ground: np.ndarray | None = None  # the elevation over each column
    source: str = "not applied"  # of the ground

    def rock(self, window: Window) -> np.ndarray:
        if self.ground is None:
            return np.ones(shape_of(window), bool)
        return rock(self.grid, window, self.ground)


def blocks_for(
    points: Points,
    reach: float,
    layout: Layout,
    template: Grid | None,
    topography: RasterInput | None,
    has_top: bool = False,
) -> Blocks:
    """`has_top` says that the air is already known, so that collars need not show it."""
    if template and points.crs and not template.crs:
        log.warning("The template has no CRS, and is taken to be in %s.", points.crs.name)
    located = points.located()
    grid = replace(template or layout.around(located, reach), crs=points.crs)
    has_top = has_top or layout.z_max is not None or (template is not None and points.holes is None)
    blocks = blocks_on(grid, located, topography, has_top, not (template or has_top))
    log.info("The grid has %s.", blocks.grid.describe())
    return blocks


def blocks_on(
    grid: Grid,
    samples: Samples,
    topography: RasterInput | None,
    has_top: bool = False,
    may_rise: bool = False,
) -> Blocks:
    """`may_rise` lets the grid gain levels, up to the top of the topography."""
    if grid.is_3d != samples.xyz[:, 2].any():
        raise InputError(
            "The grid is of blocks, but the samples have no elevations. Use 3D points."
            if grid.is_3d
            else "The grid is a map, but the samples have elevations. Read them as a map."
        )
    if grid.crs and samples.crs and not same_crs(grid.crs, samples.crs):
        raise InputError(
            f"The grid is in {grid.crs.name}, but the samples are in {samples.crs.name}. Use one."
        )
    if not grid.is_3d or (has_top and not topography):
        return Blocks(grid)
    collars = surface_collars(samples, samples.depths)
    ground = ground_surface(collars, grid.plan().reshape(-1, 2)).reshape(grid.shape[1:])
    blocks = Blocks(
        grid, with_samples_buried(ground, grid, samples.xyz), "from the uppermost collars"
    )
    if not topography:
        return blocks
    return _under(*surface(topography, grid.crs), blocks, collars, may_rise)


def surface(source: RasterInput, crs: CRS | None) -> tuple[str, Callable[[np.ndarray], np.ndarray]]:
    """Its name, and its elevations at points in the CRS. A mesh is taken to be in that CRS."""
    path = Path(source.path if isinstance(source, RasterSource) else source)
    if path.suffix.lower() in meshes.SUFFIXES:
        import shapely

        triangles = np.concatenate(list(meshes.read_meshes(path).values()))
        faces = shapely.STRtree(shapely.polygons(triangles[..., :2]))
        return path.name, lambda xyz: _mesh_elevations(triangles, faces, xyz[:, :2])
    dem = Raster(source)
    if dem.grid.is_3d:
        raise InputError(
            f"'{dem.label}' is a block raster. Give a map of elevations as the topography."
        )
    up = unit_length(dem.grid.crs) / unit_length(crs) if crs and dem.grid.crs else 1.0
    return dem.label, lambda xyz: up * dem.layer().interpolated(reproject(xyz, crs, dem.grid.crs))


def _mesh_elevations(triangles: np.ndarray, faces: Any, xy: np.ndarray) -> np.ndarray:
    """Of the highest face over each point, or NaN. `faces` is an STRtree of them in plan."""
    import shapely

    point, face = faces.query(shapely.points(xy), "intersects")
    corner = triangles[face, 0]
    normals = np.cross(triangles[face, 1] - corner, triangles[face, 2] - corner)
    with np.errstate(divide="ignore", invalid="ignore"):  # an upright face has no elevation
        heights = (
            corner[:, 2] - np.vecdot(xy[point] - corner[:, :2], normals[:, :2]) / normals[:, 2]
        )
    result = np.full(len(xy), np.nan)
    np.fmax.at(result, point, np.where(np.isfinite(heights), heights, np.nan))
    return result


def check_datum(name: str, collars: np.ndarray, ground: np.ndarray, tolerated: float) -> str:
    """A caution if the collars' elevations are not the ground's. It is refused if surely wrong.

    Collars in a pit or underground are off the surface too, but do not follow its relief.
    """
    collars, ground = collars[np.isfinite(ground)], ground[np.isfinite(ground)]
    if not len(ground) or abs(offset := np.median(collars - ground)) <= tolerated:
        return ""
    apart = f"{abs(offset):.0f} {'above' if offset > 0 else 'below'}"
    for scale in (1, FOOT, 1 / FOOT) if len(collars) >= FEWEST_COLLARS else ():
        shift = collars - scale * ground
        if shift.std() < min(abs(offset), collars.std() * 2) / 10:
            change = f"multiply it by {scale:.5g}, and " * (scale != 1)
            raise InputError(
                f"The collars follow the relief of '{name}', but lie {apart} it, so it has another "
                f"unit or datum. In the Block calculator, {change}add {np.median(shift):.0f}."
            )
    return (
        f"Collars lie about {apart} '{name}'. Unless that ground was mined, check the unit and "
        "datum of both."
    )


def _under(
    name: str,
    elevations: Callable[[np.ndarray], np.ndarray],
    blocks: Blocks,
    collars: np.ndarray,
    may_rise: bool,
) -> Blocks:
    grid = blocks.grid
    plan = grid.plan().reshape(-1, 2)
    at_collars, ground = np.split(elevations(np.r_[collars, at_zero(plan)]), [len(collars)])
    if (missing := np.isnan(ground)).all():
        raise InputError(
            f"'{name}' has no elevations over the grid ({grid.describe()}). Check its CRS."
        )
    if missing.any():
        log.warning(
            "'%s' misses %.0f%% of the grid, where collars give the ground.",
            name,
            100 * missing.mean(),
        )
    if caution := check_datum(name, collars[:, 2], at_collars, max(grid.block_height, 5)):
        log.warning("%s", caution)
    assert blocks.ground is not None
    assert grid.z_top is not None
    if (
        may_rise
        and (more := int(np.ceil((np.nanmax(ground) - grid.z_top) / grid.block_height))) > 0
    ):
        grid = replace(
            grid,
            shape=(grid.shape[0] + more, *grid.shape[1:]),
            z_top=grid.z_top + more * grid.block_height,
        )
        grid.check_size()
    return Blocks(
        grid,
        np.where(missing, blocks.ground.ravel(), ground).reshape(grid.shape[1:]),
        f"from '{name}'",
    )
