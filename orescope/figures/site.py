"""All that a figure may show, read once and put in one CRS."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy
import shapely
from pyproj import CRS

from ..data.assays import is_measured
from ..data.coordinates import at_zero, coordinates, reproject_in_space
from ..data.headers import key
from ..data.layer import Layer, drawn_blocks
from ..data.projections import metres_per_unit, unit_name
from ..data.samples import Samples
from ..data.table import Table
from ..drillholes.core import FLAG, Core, read_core
from ..feedback import InputError, log, some
from ..geostats.blocks import surface
from ..geostats.ground import ground_surface, surface_collars
from ..grids.evidence import read_classes, read_layer
from ..io.rasters import RasterInput
from ..io.tables import TableInput, read_table
from .paths import Paths

MOST_UNITS = 12  # more colours than this cannot be told apart
OTHER = "other"


@dataclass(frozen=True)
class Logs:
    core: Core
    field: str
    units: np.ndarray  # of each row, None where it has none
    names: list[str]  # those with a colour of their own


@dataclass(frozen=True)
class Site:
    crs: CRS | None
    metres: float  # in a map unit
    paths: Paths | None
    logs: Logs | None
    domains: Layer | None
    targets: Table | None
    planned: Table | None
    surface: Callable[[np.ndarray], np.ndarray] | None  # elevations at points, or NaN

    @classmethod
    def read(
        cls,
        crs: CRS | None,
        metres: float,
        holes: Table | None,
        *,
        traces: TableInput | None,
        logs: TableInput | None,
        log_field: str | None,
        domains: RasterInput | None,
        targets: TableInput | None,
        planned: TableInput | None,
        topography: RasterInput | None,
    ) -> Site:
        """`holes` have been through `in_space` already."""
        logged = _read_logs(in_space(read_table(logs), crs), log_field) if logs else None
        sampled = [each for each in (holes, logged and logged.core.table) if each]
        paths = Paths.of(_lines(traces, crs) if traces else None, sampled)
        ground = surface(topography, crs) if topography else None
        if ground and paths and np.isnan(ground[1](paths.collars)).all():
            log.warning("'%s' has no elevation at any collar. Check its place and CRS.", ground[0])
        return cls(
            crs,
            metres,
            paths,
            logged,
            with_levels(read_classes(domains)) if domains else None,
            _read_targets(read_table(targets), crs) if targets else None,
            chosen_holes(_lines(planned, crs)) if planned else None,
            ground[1] if ground else None,
        )

    @property
    def unit(self) -> str:
        return unit_name(self.metres)

    def ground(self, xy: np.ndarray) -> tuple[str, np.ndarray]:
        """The kind of line, and the elevations along one: surveyed, or else from the collars."""
        if self.surface:
            heights = self.surface(at_zero(xy))
            if np.isfinite(heights).any():
                return "ground", heights
        if self.paths is None:
            return "ground", np.full(len(xy), np.nan)
        collars = self._surface_collars
        drilled = shapely.multipoints(collars).convex_hull
        reach = max(drilled.length / 25, float(np.median(self.paths.lengths)) / 4)
        heights = ground_surface(collars, xy)
        # It jumps from one collar to the next outside them, and soon means nothing.
        heights = scipy.ndimage.uniform_filter1d(heights, len(xy) // 30 + 1, mode="nearest")
        is_known = shapely.dwithin(drilled, shapely.points(xy), reach)
        return "collar ground", np.where(is_known, heights, np.nan)

    @cached_property
    def _surface_collars(self) -> np.ndarray:
        assert self.paths
        xyz, hole, depth = self.paths.xyz, self.paths.hole, self.paths.depth
        return surface_collars(Samples(xyz, depth, hole), depth)


def in_space(table: Table, crs: CRS | None) -> Table:
    """With 3D lines or points in the CRS."""
    geometry = table.geometry
    if geometry is None or not shapely.get_dimensions(geometry).any():
        geometry = shapely.points(coordinates(table)[0])
    if (
        shapely.get_dimensions(geometry).max() > 1
        or not np.nan_to_num(shapely.get_coordinates(geometry, include_z=True)[:, 2]).any()
    ):
        raise InputError(
            f"'{table.name}' has no 3D lines or points. Use desurveyed intervals or composites."
        )
    return _moved(replace(table, geometry=geometry), crs)


def map_unit(table: Table) -> float:
    """In metres, for a table that has been through `in_space`."""
    return metres_per_unit(table.crs, table.name, shapely.get_coordinates(table.geometry))


def read_blocks(source: RasterInput) -> Layer:
    """Without the blocks that kriging found unsupported."""
    layer = read_layer(source)
    return drawn_blocks(with_levels(layer))


def with_levels(layer: Layer) -> Layer:
    if not layer.grid.is_3d:
        raise InputError(f"'{layer.name}' is a map, with no levels to cut. Choose a block raster.")
    return layer


def _moved(table: Table, crs: CRS | None) -> Table:
    assert table.geometry is not None
    return replace(table, geometry=reproject_in_space(table.geometry, table.crs, crs), crs=crs)


def _lines(source: TableInput, crs: CRS | None) -> Table:
    table = read_table(source)
    if table.geometry is None or not shapely.has_z(table.geometry).any():
        raise InputError(f"'{table.name}' is not a layer of 3D lines. Use traces from Desurvey.")
    if (shapely.get_dimensions(table.geometry) != 1).any():
        raise InputError(f"Not every row of '{table.name}' is a line. Use traces from Desurvey.")
    table.require("hole")
    return _moved(table, crs)


def _read_targets(table: Table, crs: CRS | None) -> Table:
    if table.geometry is None or shapely.get_dimensions(table.geometry).max() != 2:
        raise InputError(f"'{table.name}' has no polygons. Use a layer that Targets made.")
    return _moved(table, crs)


def _read_logs(table: Table, field: str | None) -> Logs:
    core = read_core(table)
    if not field:
        names = [
            name
            for name in table.columns
            if name not in (*core.keys, FLAG)
            and not key(name).startswith("samp")
            and not is_measured(table, name)
        ]
        if not names:
            raise InputError(f"'{table.name}' has no column of rock types. Choose the logs' field.")
        log.info("The logs show '%s'.", field := names[0])
    field = table.column(field)
    units = np.where(core.is_filled, np.array(None), core.labels(field))  # assumed, and not logged
    common = pd.Series(core.spans.length).groupby(units).sum().sort_values(ascending=False).index
    if len(rare := common[MOST_UNITS:]):
        log.info("The rarest logged units share one colour, as '%s': %s.", OTHER, some(rare))
    return Logs(core, field, units, sorted(common[:MOST_UNITS]))


def chosen_holes(planned: Table) -> Table:
    """Of a plan's candidates, those that were chosen."""
    if "chosen" not in planned.columns:
        return planned
    is_chosen = np.isin([each.lower() for each in planned.labels("chosen")], ["true", "1", "yes"])
    (log.info if is_chosen.any() else log.warning)(
        "%s: %d of %d holes were chosen, and are drawn.",
        planned.name,
        is_chosen.sum(),
        len(planned),
    )
    return planned[is_chosen]
