"""A vertical section along a line. On it, x is the distance along the line and y the elevation."""

import numpy as np
import shapely

from ..data.angles import azimuth_of
from ..drillholes.trajectory import ragged_range
from ..feedback import InputError

MAX_VERTICES = 1000


class Section:
    def __init__(self, line: shapely.LineString) -> None:
        self.line = shapely.force_2d(shapely.remove_repeated_points(line))
        self.corners = shapely.get_coordinates(self.line)
        if not (self.line.length > 0 and len(self.corners) <= MAX_VERTICES):
            raise InputError(
                f"A section's line needs 2 to {MAX_VERTICES:,} different points. Draw it again, or "
                "simplify it."
            )
        self.chainage = np.r_[0, np.linalg.norm(np.diff(self.corners, axis=0), axis=1).cumsum()]

    @property
    def length(self) -> float:
        return float(self.chainage[-1])

    @property
    def azimuth(self) -> float:
        """From its start to its end, in degrees."""
        return float(azimuth_of(self.corners[-1] - self.corners[0]))

    def to_map(self, points: np.ndarray) -> np.ndarray:
        """(east, north, up) of points on the section. Past either end, it runs straight on."""
        leg = (np.searchsorted(self.chainage, points[:, 0]) - 1).clip(0, len(self.corners) - 2)
        share = (points[:, 0] - self.chainage[leg]) / np.diff(self.chainage)[leg]
        plan = self.corners[leg] + share[:, None] * np.diff(self.corners, axis=0)[leg]
        return np.column_stack([plan, points[:, 1]])

    def part(self, start: float, stop: float) -> shapely.LineString:
        """The line in plan, between two distances along it."""
        along = np.r_[start, self.chainage[(self.chainage > start) & (self.chainage < stop)], stop]
        return shapely.LineString(self.to_map(np.c_[along, along])[:, :2])

    def beside(self, leg: int, xyz: np.ndarray) -> np.ndarray:
        """How far points lie ahead of the start of one straight leg, and to its left."""
        step = self.corners[leg + 1] - self.corners[leg]
        east, north = step / np.linalg.norm(step)
        return np.asarray(((xyz[:, :2] - self.corners[leg]) @ [[east, -north], [north, east]]).T)

    def project(self, xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Points on the section, and how far behind it they are: to the left, looking along it.

        That is NaN past either end.
        """
        along, offset, nearest = np.zeros(len(xyz)), np.zeros(len(xyz)), np.full(len(xyz), np.inf)
        for leg, length in enumerate(np.diff(self.chainage)):
            ahead, left = self.beside(leg, xyz)
            within = ahead.clip(0, length)
            distance = np.hypot(ahead - within, left)
            rows = distance < nearest
            chainage = self.chainage[leg] + within
            is_past = (np.abs(ahead - within) > 1e-6) & (
                (chainage <= 0) | (chainage >= self.length - 1e-9)
            )
            along[rows], nearest[rows] = chainage[rows], distance[rows]
            offset[rows] = np.where(is_past, np.nan, np.copysign(distance, left))[rows]
        return np.column_stack([along, xyz[:, 2]]), offset

    def features(
        self, geometry: np.ndarray | None, width: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The parts of 3D points or lines within a corridor: their rows, shapes and offsets."""
        assert geometry is not None
        near = np.flatnonzero(shapely.dwithin(self.line, geometry, width / 2))
        xyz, row = shapely.get_coordinates(geometry[near], include_z=True, return_index=True)
        if not len(near) or not shapely.get_dimensions(geometry[near]).any():
            points, offset = self.project(xyz)
            kept = np.isfinite(offset)
            return near[row[kept]], shapely.points(points[kept]), offset[kept]

        # Lines are cut into short steps, and runs of steps inside the corridor are kept.
        step = width / 50
        counts = (
            np.where(
                np.diff(row, append=-1) == 0,
                np.ceil(np.linalg.norm(np.diff(xyz[:, :2], axis=0, append=0), axis=1) / step),
                1,
            )
            .astype(int)
            .clip(1)
        )
        vertex, place = ragged_range(counts)
        xyz = (
            xyz[vertex] + np.diff(xyz, axis=0, append=0)[vertex] * (place / counts[vertex])[:, None]
        )
        (points, offset), row = self.project(xyz), row[vertex]
        inside = np.abs(offset) <= width / 2 + 1e-9
        joined = (
            inside[:-1]
            & inside[1:]
            & (np.diff(row) == 0)
            & (np.abs(np.diff(points[:, 0])) <= 2 * step)
        )
        before, after = np.r_[False, joined], np.r_[joined, False]
        kept, starts = before | after, after & ~before
        if not kept.any():
            return near[:0], geometry[:0], offset[:0]
        part = starts.cumsum()[kept] - 1
        return (
            near[row[starts]],
            shapely.linestrings(points[kept], indices=part),
            np.bincount(part, offset[kept]) / np.bincount(part),
        )
