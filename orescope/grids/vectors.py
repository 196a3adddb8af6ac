"""Mapped features as segments: their density, junctions and contacts."""

from dataclasses import dataclass

import numpy as np
import scipy
import shapely

from ..data.columns import Columns
from ..data.coordinates import at_zero
from ..data.grid import Grid, Window
from ..feedback import InputError

MAX_SEGMENTS = 20_000_000


@dataclass(frozen=True)
class Segments(Columns):
    """A point is a segment of no length."""

    start: np.ndarray
    end: np.ndarray
    owner: np.ndarray  # the shape that each is part of

    @classmethod
    def along(cls, shapes: np.ndarray, longest: float) -> Segments:
        """Of points, lines and the rims of polygons."""
        if shapely.length(shapes).sum() / longest > MAX_SEGMENTS:
            raise InputError(
                "The features are too long for cells this small. Use larger cells, or clip the "
                "layer."
            )
        rims = np.where(shapely.get_dimensions(shapes) == 2, shapely.boundary(shapes), shapes)
        parts, owner = shapely.get_parts(rims, return_index=True)
        xy, part = shapely.get_coordinates(shapely.segmentize(parts, longest), return_index=True)
        goes_on = np.diff(part, append=-1) == 0
        first = np.flatnonzero(goes_on | (np.bincount(part) == 1)[part])
        return cls(xy[first], xy[first + goes_on[first]], owner[part[first]])

    @property
    def middle(self) -> np.ndarray:
        return (self.start + self.end) / 2


def density(segments: Segments, grid: Grid, window: Window, radius: float) -> np.ndarray:
    """Length, or the count of points, per unit of area within `radius` of each cell's centre."""
    margin = np.ceil(radius / grid.spacing[1:]).astype(int)
    cells = grid.locate(at_zero(segments.middle))[:, 1:]
    cells += margin - [side.start for side in window[1:]]
    amounts = np.zeros(2 * margin + [side.stop - side.start for side in window[1:]])
    inside = ((cells >= 0) & (cells < amounts.shape)).all(axis=1)
    lengths = np.linalg.norm(segments.end - segments.start, axis=1)
    np.add.at(amounts, tuple(cells[inside].T), lengths[inside] if lengths.any() else 1)
    rows, columns = np.ogrid[-margin[0] : margin[0] + 1, -margin[1] : margin[1] + 1]
    apart = np.hypot(rows * grid.spacing[1], columns * grid.spacing[2])
    disc = (0.5 + (radius - apart) / grid.spacing[1:].mean()).clip(0, 1)  # rim cells count in part
    sums = scipy.signal.fftconvolve(amounts, disc, "valid")
    return np.where(sums > 1e-9 * amounts.max(), sums, 0) / (disc.sum() * grid.cell_area)


def junctions(lines: np.ndarray) -> np.ndarray:
    """Points where lines cross or branch. Two that only carry on from each other make none."""
    pieces = shapely.get_parts(shapely.union_all(lines))
    ends = shapely.get_coordinates(
        np.r_[shapely.get_point(pieces, 0), shapely.get_point(pieces, -1)]
    )
    places, counts = np.unique(ends, axis=0, return_counts=True)
    return shapely.points(places[counts > 2])


def shared_rims(polygons: np.ndarray, units: np.ndarray, longest: float) -> Segments:
    """The rims that two different units share. The edge of the map is no contact."""
    rims = Segments.along(polygons, longest)
    # A step to each side of a rim finds the units that meet there, across slivers too.
    run = rims.end - rims.start
    normal = (
        run[:, ::-1]
        * [1, -1]
        * (longest / 20 / np.maximum(np.linalg.norm(run, axis=1), 1e-300))[:, None]
    )
    probes = shapely.STRtree(shapely.points(np.r_[rims.middle + normal, rims.middle - normal]))
    polygon, probe = probes.query(polygons, "contains")
    rim = probe % len(run)
    return rims[np.unique(rim[units[polygon] != units[rims.owner[rim]]])]
