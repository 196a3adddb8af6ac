"""The ground, the old holes, and the places where a rig may stand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy
import shapely
from pyproj import CRS

from ..data.coordinates import at_zero, coordinates, reproject, reproject_in_space
from ..data.projections import metres_per_unit
from ..data.samples import Samples
from ..drillholes.angles import AmbiguousDips, Angles
from ..drillholes.collars import read_collars
from ..drillholes.problems import Problems
from ..drillholes.surveys import read_stations
from ..drillholes.units import Units
from ..feedback import InputError, check_limit, log, some
from ..geostats.blocks import check_datum, surface
from ..geostats.ground import ground_surface, surface_collars
from ..io.rasters import RasterInput
from ..io.shapes import read_area
from ..io.tables import TableInput, read_table
from .holes import Holes
from .rig import Drift

FINE_STEP = 2.5  # m between the points by which clearance is measured
OFF_THE_GROUND = 15.0  # m
PAD_STEP = 15.0  # m between the places to stand in a working or an area
MOST_PADS, MOST_CANDIDATES, MOST_AIMS = 50_000, 5_000, 1_000


@dataclass(frozen=True)
class Site:
    crs: CRS | None
    metre: float  # in map units
    old: Holes
    collars: np.ndarray  # of the old holes at the surface
    elevations: Callable[[np.ndarray], np.ndarray] | None  # of the topography, NaN past its edge
    no_go: shapely.Geometry | None
    caution: str  # if the old collars do not lie on the topography

    @classmethod
    def read(
        cls,
        samples: Samples,
        traces: TableInput | None,
        topography: RasterInput | None,
        no_go: TableInput | None,
    ) -> Site:
        crs, old = samples.crs, Holes.of_samples(samples)
        metre = 1 / metres_per_unit(crs, samples.name, samples.xyz)
        if traces is None:
            log.warning("With no traces, the plan cannot keep clear of core that has no assays.")
        else:
            lines = Holes.of_lines(read_table(traces, "the traces"), crs)
            old = lines + old[np.flatnonzero(~np.isin(old.names, lines.names))]
        points = old.points(4 * FINE_STEP * metre)
        collars = surface_collars(Samples(points.xyz, points.depth, points.hole), points.depth)
        elevations, caution = None, ""
        if topography:
            name, elevations = surface(topography, crs)
            if np.isnan(ground := elevations(collars)).all():
                raise InputError("The topography has no elevation at any collar. Check its CRS.")
            caution = check_datum(name, collars[:, 2], ground, OFF_THE_GROUND * metre)
        areas = None if no_go is None else shapely.union_all(read_area(no_go, crs))
        return cls(crs, metre, old, collars, elevations, areas, caution)

    def ground(self, xy: np.ndarray, is_needed: bool = True) -> np.ndarray:
        """Past the topography it is that of the collars if it `is_needed`, and otherwise NaN."""
        if not self.elevations:
            return ground_surface(self.collars, xy)
        found = self.elevations(at_zero(xy)).astype(float)
        if is_needed and (missing := np.isnan(found)).any():
            found[missing] = ground_surface(self.collars, xy[missing])
        return found

    def remarks(self, holes: Holes) -> np.ndarray:
        """A few words for each collar that is far from the ground, as after a slip in typing."""
        heights = (holes.collars[:, 2] - self.ground(holes.collars[:, :2])) / self.metre
        most = OFF_THE_GROUND * (1 if self.elevations else 3)
        words = [
            f"collar {abs(each):,.0f} m {'above' if each > 0 else 'below'} the ground"
            for each in heights
        ]
        return np.where(np.abs(heights) > most, np.array(words, object), "")

    def is_allowed(self, collars: np.ndarray) -> np.ndarray:
        if self.no_go is None:
            return np.ones(len(collars), bool)
        return ~shapely.intersects_xy(self.no_go, collars[:, 0], collars[:, 1])

    @cached_property
    def _tree(self) -> tuple[scipy.spatial.KDTree, np.ndarray]:
        points = self.old.points(FINE_STEP * self.metre)
        return scipy.spatial.KDTree(points.xyz, balanced_tree=False), points.hole

    def from_old(self, xyz: np.ndarray, within: float) -> tuple[np.ndarray, np.ndarray]:
        """The distance to an old hole and its number; or else infinity and -1."""
        tree, holes = self._tree
        distance, point = tree.query(xyz, distance_upper_bound=within, workers=-1)
        return distance, np.r_[holes, -1][point]

    def read_pads(self, source: TableInput) -> np.ndarray:
        """Those with no elevation lie on the ground."""
        pads = self._read_places(source, "the pads")[0]
        if (is_flat := np.isnan(pads[:, 2])).any():
            pads[is_flat, 2] = self.ground(pads[is_flat, :2])
        return pads

    def read_aims(self, source: TableInput) -> tuple[np.ndarray, np.ndarray]:
        """The points to pierce, and their rows."""
        xyz, rows = self._read_places(source, "the points to pierce")
        if np.isnan(xyz[:, 2]).any() or len(set(rows)) < len(rows) or len(rows) > MOST_AIMS:
            raise InputError(
                f"The layer to pierce must hold up to {MOST_AIMS:,} single points, each with an "
                "elevation. Give them a Z value, or a column of elevations."
            )
        return xyz, rows

    def _read_places(self, source: TableInput, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Places in points, along lines and inside polygons, and the row of each.

        Those with no elevation have NaN.
        """
        table, step = read_table(source, name), PAD_STEP * self.metre
        if table.geometry is None or (shapely.get_dimensions(table.geometry) <= 0).all():
            xyz, crs, _ = coordinates(table, elevation_column=True, assumed=self.crs)
            xyz, row = reproject(xyz, crs, self.crs), np.arange(len(table))
        else:
            shapes = reproject_in_space(table.geometry, table.crs or self.crs, self.crs)
            dense = shapely.segmentize(shapes, step)
            xyz, row = shapely.get_coordinates(dense, include_z=True, return_index=True)
            if not xyz[:, 2].any():
                inside = [_inside(each, step) for each in shapes]
                row = np.r_[row, np.arange(len(table)).repeat(list(map(len, inside)))]
                xyz = np.vstack([xyz, *inside])
        if not np.nan_to_num(xyz[:, 2]).any():
            xyz[:, 2] = np.nan
        is_placed = np.isfinite(xyz[:, :2]).all(axis=1)
        if not is_placed.any() or len(xyz) > MOST_PADS:
            raise InputError(
                f"'{table.name}' gives {is_placed.sum():,} places, and 1 to {MOST_PADS:,} are "
                "needed. Check its geometry or coordinate columns, or clip it to the deposit."
            )
        table.log_left_out(np.setdiff1d(np.arange(len(table)), row[is_placed]), "having no place")
        return xyz[is_placed], table.rows[row[is_placed]]

    def read_candidates(self, source: TableInput, drift: Drift) -> Holes:
        """3D lines, or a collar table with azimuths, dips and lengths."""
        table = read_table(source, "the candidates")
        names = pd.Series(table.labels(column) if (column := table.find("hole")) else [], dtype=str)
        if len(repeated := names[names.duplicated() & (names != "")].unique()):
            raise InputError(
                f"'{table.name}' has several rows for {some(repeated)}. Give each hole one row, "
                "and a name of its own."
            )
        if table.geometry is not None and (shapely.get_dimensions(table.geometry) == 1).any():
            holes = Holes.of_lines(table, self.crs)
        else:
            table.require("dip")
            table.require("total_depth")
            problems = Problems()
            collars = read_collars(table, {}, self.crs, Units(), problems)
            lengths, nothing = collars.total_depth, np.zeros(len(collars.rows))
            try:
                stations = read_stations(collars, None, {}, Angles(), nothing, problems)
            except AmbiguousDips as error:
                raise InputError(
                    f"The dips of '{table.name}' may point up or down. Write downward dips as "
                    "negative, or give the holes as 3D lines."
                ) from error
            unaimed = problems.table().query("problem == 'hole has no survey'")["hole"]
            is_faulty = np.isin(collars.names, unaimed) | stations.unaimed | np.isnan(lengths)
            if is_faulty.any():
                raise InputError(
                    f"'{table.name}' has no usable azimuth, dip or length in row "
                    f"{some(table.rows[collars.rows[is_faulty]])}. Fill them in."
                )
            problems.log()
            azimuth, dip, _ = Drift().aimed(np.zeros(stations.direction.shape), stations.direction)
            holes = Holes.of_paths(drift.paths(collars.xyz, azimuth, dip, lengths))
            holes = holes.named(collars.names.astype(str))
        check_limit(f"'{table.name}' has", len(holes), "holes", MOST_CANDIDATES, "Select some.")
        return holes


def _inside(shape: shapely.Geometry | None, step: float) -> np.ndarray:
    """Points of a polygon, with no elevation. Other shapes have none."""
    if shape is None or not shape.area:
        return np.zeros((0, 3))
    west, south, east, north = shape.bounds
    step = max(step, np.sqrt((east - west) * (north - south) / 10_000))
    x, y = np.mgrid[west + step / 2 : east : step, south + step / 2 : north : step].reshape(2, -1)
    return np.c_[x, y, np.full(len(x), np.nan)][shapely.contains_xy(shape, x, y)]
