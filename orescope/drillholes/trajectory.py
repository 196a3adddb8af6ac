"""Minimum-curvature paths of many holes at once: a circular arc between each pair of stations."""

import numpy as np

MAX_DEPTH = 100_000.0
SAGITTA = 0.0004  # how far a drawn line may stray from its arc
MOST_SEGMENTS = 512


def bend(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The angle between unit vectors, in radians."""
    return 2 * np.arcsin(np.minimum(np.linalg.norm(second - first, axis=-1) / 2, 1))


def depth_key(hole: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """One number that sorts by hole, then depth."""
    return hole * 2 * MAX_DEPTH + depth


def ragged_range(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of the given lengths: each item's run, and its place within it."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


class Trajectories:
    """Every hole needs a station. The first holds up to the collar, and the last to any depth."""

    def __init__(
        self, collars: np.ndarray, hole: np.ndarray, depth: np.ndarray, direction: np.ndarray
    ) -> None:
        """Stations are sorted by hole and depth; `hole` indexes `collars`."""
        late = np.flatnonzero((np.diff(hole, prepend=-1) != 0) & (depth > 0))
        hole = np.insert(hole, late, hole[late])
        self.depth = np.insert(depth, late, 0)
        self.tangent = np.insert(direction, late, direction[late], axis=0)
        self.key = depth_key(hole, self.depth)

        last = np.diff(hole, append=-1) != 0
        length = np.where(last, 1, np.diff(self.depth, append=0))
        ahead = np.where(last[:, None], self.tangent, np.roll(self.tangent, -1, axis=0))
        angle = bend(self.tangent, ahead)
        normal = ahead - self.tangent * np.cos(angle)[:, None]
        self.normal = normal / np.maximum(np.linalg.norm(normal, axis=1), 1e-300)[:, None]
        self.curvature = angle / length

        first = np.searchsorted(hole, hole)
        steps = self._along(np.arange(len(hole)), length)
        travelled = np.cumsum(steps, axis=0) - steps
        self.position = collars[hole] + (travelled - travelled[first])
        self.turned = np.cumsum(angle) - angle

    def _along(self, station: np.ndarray, length: np.ndarray) -> np.ndarray:
        """The offset after `length` along the arc that leaves a station."""
        half = self.curvature[station] * length / 2
        chord = length * np.sinc(half / np.pi)
        return (chord * np.cos(half))[:, None] * self.tangent.take(station, axis=0) + (
            chord * np.sin(half)
        )[:, None] * self.normal.take(station, axis=0)

    def _station(self, hole: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        station = np.searchsorted(self.key, depth_key(hole, depth), side="right") - 1
        return station, depth - self.depth[station]

    def at(self, hole: np.ndarray, depth: np.ndarray) -> np.ndarray:
        station, beyond = self._station(hole, depth)
        return self.position.take(station, axis=0) + self._along(station, beyond)

    def _turn(self, hole: np.ndarray, depth: np.ndarray) -> np.ndarray:
        station, beyond = self._station(hole, depth)
        return self.turned[station] + self.curvature[station] * beyond

    def lines(
        self, hole: np.ndarray, top: np.ndarray, bottom: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Vertices evenly spaced along each interval's arc, and the interval of each."""
        turn = np.abs(self._turn(hole, bottom) - self._turn(hole, top))
        needed = np.sqrt((bottom - top) * turn / (8 * SAGITTA))
        segments = np.where(needed <= 1, 1, np.minimum(2 * np.ceil(needed / 2), MOST_SEGMENTS))
        line, vertex = ragged_range(segments.astype(int) + 1)
        return self.at(hole[line], top[line] + ((bottom - top) / segments)[line] * vertex), line
