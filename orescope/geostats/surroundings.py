"""Where a target lies among the holes: how far outside the drilling, and in what mean grade."""

import numpy as np
import scipy

from ..data.samples import Samples, middles
from .interpolator import Interpolator, TargetBatch
from .pattern import Pattern
from .search import Neighbourhood, Search

MOST_OVERHANG = 4.0  # gaps
ENCLOSED = 2.0  # gaps; a hollow in the hull that is deeper lies outside the drilling
OPEN_GROUND = 0.75  # of a gap; no point of a regular pattern is farther from a hole


class Surroundings(Interpolator):
    """Gives the declustered local mean of each column of values, and then three distances: to the
    samples (roughly), outside their convex hull, and the overhang.

    The overhang is how far a target lies outside the drilled ground, in map units. Samples are
    first averaged by hole within cells, and the holes of one cell share its weight.
    """

    def __init__(self, samples: Samples, pattern: Pattern, groups: np.ndarray | None) -> None:
        self.gap, self.width = pattern.gap, samples.values.shape[1] + 3
        is_3d = bool(samples.xyz[:, 2].any())
        side = pattern.gap / 3
        cells = np.unique(
            ((samples.xyz - samples.xyz.min(axis=0)) // side) @ [2**34, 2**17, 1],
            return_inverse=True,
        )[1]
        group = (
            np.zeros(len(samples), int)
            if groups is None
            else np.unique(groups, return_inverse=True)[1]
        )
        _, first, node = np.unique(
            np.c_[pattern.holes, cells, group], axis=0, return_index=True, return_inverse=True
        )
        xyz, self.values = middles(samples.xyz, node), middles(samples.values, node)
        self.weights = np.bincount(node) / np.bincount(cells)[cells[first]]
        self.farthest = MOST_OVERHANG * pattern.gap
        radius = self.farthest + pattern.gap
        search = Search((radius,) * 3, neighbours=32, max_per_hole=6, sectors=8 if is_3d else 4)
        self.neighbourhood = Neighbourhood(
            search, xyz, pattern.holes[first], None if groups is None else groups[first]
        )
        self.faces = _hull(samples.xyz - self.neighbourhood.origin, is_3d)
        self.enclosed_to = (ENCLOSED if is_3d else MOST_OVERHANG) * pattern.gap
        count = 48 if is_3d else 16
        up = (1 - (2 * np.arange(count) + 1) / count) * is_3d
        turn = np.arange(count) * (np.pi * (3 - np.sqrt(5)) if is_3d else 2 * np.pi / count)
        self.ways = np.c_[np.sqrt(1 - up**2) * np.cos(turn), np.sqrt(1 - up**2) * np.sin(turn), up]

    def estimate(self, batch: TargetBatch) -> np.ndarray:
        from .lattice import smooth

        return smooth(self._exactly, batch, max(self.gap / 4, 2 * batch.spacing))

    def is_enclosed(self, found: np.ndarray) -> np.ndarray:
        """Which rows of `estimate` lie in an opening among the holes."""
        return (found[:, -2] < self.gap / 8) & (found[:, -1] < self.enclosed_to)

    def _exactly(self, batch: TargetBatch) -> np.ndarray:
        from .lattice import overhangs

        nodes = self.neighbourhood.xyz
        targets, found = self.neighbourhood.of(batch)
        result = np.zeros((len(targets), self.width))
        result[:, -3:] = 2 * self.farthest
        near = found[:, 0] >= 0
        targets, found = targets[near], found[near]
        apart = (nodes[:, axis].take(found) - targets[:, axis, None] for axis in range(3))
        squared = np.add.reduce([each * each for each in apart]) / self.gap**2
        weights = (found >= 0) * self.weights.take(found) / (1 + squared) ** 2
        means = np.vecmat(weights, self.values.take(found, axis=0)) / weights.sum(axis=1)[:, None]
        outside = overhangs(targets, found, nodes, self.ways, self.gap)
        nearest = np.sqrt(squared[:, 0]) * self.gap
        past_hull = (targets @ self.faces[:, :3].T + self.faces[:, 3]).max(axis=1)
        result[near] = np.c_[
            means, nearest, past_hull, np.maximum(outside, nearest - OPEN_GROUND * self.gap)
        ]
        return result


def _hull(xyz: np.ndarray, is_3d: bool) -> np.ndarray:
    """The faces' outward normals and offsets. Points in a plane or a line enclose nothing."""
    try:
        faces = scipy.spatial.ConvexHull(xyz if is_3d else xyz[:, :2]).equations
    except scipy.spatial.QhullError:
        return np.array([[0, 0, 0, 1e9]])
    return faces if is_3d else np.insert(faces, 2, 0, axis=1)
