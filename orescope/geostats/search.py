"""The search for each target's neighbours."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..feedback import InputError
from .interpolator import TargetBatch, z_order
from .variogram import Triple, to_unit_sphere

MAX_NEIGHBOURS = 1000
EVERYWHERE = 1e9  # map units: a radius that always finds samples
PIECE = 8  # the fewest samples in a piece, where its hole has as many


@dataclass(frozen=True)
class Search:
    radii: Triple
    angles: Triple = (0.0, 0.0, 0.0)
    neighbours: int = 24
    min_neighbours: int = 1
    max_per_hole: int = 0  # 0: no limit
    sectors: int = 0  # or 4, or 8
    max_per_sector: int = 0  # 0: an equal share of the neighbours
    extrapolation: float | None = None  # a target needs a neighbour this near


@dataclass(frozen=True)
class Pieces:
    """Short runs of samples that lie close together, each of one hole and one group."""

    numbers: np.ndarray  # of the samples, in the order of the pieces
    xyz: np.ndarray  # in that order too
    starts: np.ndarray  # of each piece, and then the end

    @classmethod
    def of(
        cls, xyz: np.ndarray, holes: np.ndarray | None, groups: np.ndarray | None, size: int
    ) -> Pieces:
        keys = [each for each in (groups, holes) if each is not None]
        if holes is None:
            along = z_order(xyz)
        else:  # the axis that each hole runs most nearly along
            _, first, hole = np.unique(holes, return_index=True, return_inverse=True)
            spans = np.maximum.reduceat(xyz, first) - np.minimum.reduceat(xyz, first)
            along = xyz[np.arange(len(xyz)), spans.argmax(axis=1)[hole]]
        order = np.lexsort([along, *keys])
        changes = [np.diff(key[order]) != 0 for key in keys]
        edges = np.r_[0, np.flatnonzero(np.any(changes, axis=0)) + 1, len(xyz)]
        counts = np.r_[0, np.maximum(np.diff(edges) // size, 1).cumsum()]
        starts = np.interp(np.arange(counts[-1] + 1), counts, edges).round()
        return cls(order, xyz[order], starts.astype(np.uint64))


class Neighbourhood:
    """Of points that are sorted by their `holes`, which are numbers or None."""

    def __init__(
        self, search: Search, xyz: np.ndarray, holes: np.ndarray | None, groups: np.ndarray | None
    ) -> None:
        self.origin = xyz.mean(axis=0, dtype=float).round()  # keeps digits for the distances
        self.xyz = np.ascontiguousarray(xyz - self.origin, float)
        self.holes, self.groups = holes, groups
        self._sizes = np.ones(1, int) if holes is None else np.bincount(holes)
        self._cuts: dict[tuple[int, bool], Pieces] = {}  # shared with other searches
        self._adopt(search)

    def with_search(self, search: Search) -> Neighbourhood:
        (other := copy(self))._adopt(search)
        return other

    def _adopt(self, search: Search) -> None:
        from .lanes import TAG_MASK

        total = len(self.xyz)
        count = min(search.neighbours, total)
        if count > MAX_NEIGHBOURS or total > TAG_MASK:
            raise InputError(
                f"Kriging takes up to {MAX_NEIGHBOURS:,} neighbours from {TAG_MASK:,} samples, not "
                f"{count:,} from {total:,}. Use fewer neighbours or longer composites."
            )
        limited = self.holes is not None and search.max_per_hole > 0
        per_hole = min(search.max_per_hole, count) if limited else count
        most = int(np.minimum(self._sizes, per_hole).sum()) if limited else count
        self.search, self.fewest = search, min(search.min_neighbours, count, most)
        first, holes = np.arange(total), self.holes if limited else None
        if search.sectors:
            size = search.max_per_sector or -(-search.neighbours // search.sectors)
            limits = [search.max_per_hole * limited or 1, search.sectors, size]
        else:
            longest = int(self._sizes.max())
            limited = limited and per_hole < min(count, longest)
            cut = max(PIECE, per_hole * limited), limited or longest > PIECE
            if cut not in self._cuts:
                lines = self.holes if cut[1] else None
                self._cuts[cut] = Pieces.of(self.xyz, lines, self.groups, cut[0])
            self._pieces = pieces = self._cuts[cut]
            first, holes = pieces.numbers[pieces.starts[:-1]], holes if limited else None
            limits = [per_hole if limited else min(count, int(np.diff(pieces.starts).max()))]
        # With no limit, each candidate is a hole of its own.
        holes = np.arange(len(first)) if holes is None else holes[first]
        self._limits: tuple[Any, ...] = holes.astype(np.int32), count, *limits
        self._groups = np.full(len(first), np.nan) if self.groups is None else self.groups[first]
        self._to_sphere = to_unit_sphere(search.radii, search.angles).T.copy()

    def of(self, batch: TargetBatch) -> tuple[np.ndarray, np.ndarray]:
        """The targets from `origin`; and each one's neighbours, nearest first and then -1."""
        from .neighbours import drop_distant, nearest
        from .octree import scaled
        from .sectors import nearest_by_sector

        cut = None if self.search.sectors else self._pieces
        samples = scaled(cut.xyz if cut else self.xyz, np.zeros(3), self._to_sphere)[1]
        targets, turned = scaled(
            np.ascontiguousarray(batch.xyz, float), self.origin, self._to_sphere
        )
        asked = turned, batch.slots, *self._roots(batch), samples
        found = (
            nearest(*asked, cut.numbers, cut.starts, *self._limits)
            if cut
            else nearest_by_sector(*asked, *self._limits)
        )
        if self.search.extrapolation:
            drop_distant(found, targets, self.xyz, self.search.extrapolation)
        return targets, found

    def _roots(self, batch: TargetBatch) -> tuple[np.ndarray, np.ndarray]:
        """A node for each run of targets that leave out the same group, and their candidates."""
        everyone = np.arange(len(self._limits[0]), dtype=np.uint32)
        if batch.left_out is None:
            return np.array([[0, len(batch.xyz), 0, len(everyone)]]), everyone
        runs = np.flatnonzero(np.diff(batch.left_out, prepend=np.nan, append=np.nan))
        seen = self._groups != batch.left_out[runs[:-1], None]
        ends = np.r_[0, np.count_nonzero(seen, axis=1).cumsum()]
        roots = np.stack([runs[:-1], runs[1:], ends[:-1], ends[1:]], axis=1)
        return roots, np.broadcast_to(everyone, seen.shape)[seen]


def search_ellipsoid(
    major: float | None, semi: float | None, minor: float | None, *angles: float | None
) -> tuple[Triple | None, Triple | None]:
    """The radii and the angles, each None if left to the variogram."""
    if not major and (semi or minor):
        raise InputError("The search has a shorter radius but no major one. Give RADIUS too.")
    azimuth, dip, roll = (angle or 0.0 for angle in angles)
    return (
        (major, semi or major, minor or semi or major) if major else None,
        None if set(angles) == {None} else (azimuth, dip, roll),
    )
