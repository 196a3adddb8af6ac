"""Holes as lines in space, whether they were drilled, proposed by the user or designed here."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy
import shapely
from pyproj import CRS

from ..data.angles import azimuth_of, dip_of
from ..data.columns import Columns
from ..data.coordinates import reproject
from ..data.samples import Samples
from ..data.table import Table
from ..drillholes.trajectory import MAX_DEPTH, depth_key, ragged_range
from ..feedback import InputError, log, some
from ..geostats.ground import collars_of


@dataclass(frozen=True)
class Points(Columns):
    """The middles of equal steps along holes, in order."""

    hole: np.ndarray
    depth: np.ndarray
    length: np.ndarray  # that each stands for
    xyz: np.ndarray
    count: int  # of holes

    def along(self, values: np.ndarray) -> np.ndarray:
        """For each hole, the sum of the values times their lengths. They may have columns."""
        places = self.hole, np.arange(len(self.hole))
        return scipy.sparse.csr_array((self.length, places), (self.count, len(self.hole))) @ values


@dataclass(frozen=True)
class Holes:
    """Each has two or more vertices, which run from its collar."""

    names: np.ndarray
    hole: np.ndarray  # of each vertex
    xyz: np.ndarray

    @classmethod
    def of_paths(cls, paths: np.ndarray) -> Holes:
        """From (holes, vertices, 3)."""
        count, vertices = paths.shape[:2]
        numbers = np.arange(count)
        return cls(numbers.astype(str), numbers.repeat(vertices), paths.reshape(-1, 3))

    @classmethod
    def of_lines(cls, table: Table, crs: CRS | None) -> Holes:
        """The rows of one hole are joined, in their order. Lines of no length are left out."""
        shapes = table.geometry
        is_line = shapes is not None and shapely.get_dimensions(shapes) == 1
        if shapes is None or not (np.any(is_line) and shapely.has_z(shapes[is_line]).all()):
            raise InputError(
                f"'{table.name}' does not hold 3D lines. Give traces as Desurvey writes them."
            )
        xyz, line = shapely.get_coordinates(shapes, include_z=True, return_index=True)
        labels = table.hole_names().astype(str)
        names, first, hole = np.unique(labels, return_index=True, return_inverse=True)
        hole, names = np.argsort(np.argsort(first))[hole][line], names[np.argsort(first)]
        order = np.argsort(hole, kind="stable")
        order = order[np.isfinite(xyz[order]).all(axis=1)]
        hole, xyz = hole[order], reproject(xyz[order], table.crs or crs, crs)
        steps = np.linalg.norm(np.diff(xyz, axis=0), axis=1) * (np.diff(hole) == 0)
        lengths = np.bincount(hole[1:], steps, len(names))
        if not (is_usable := (lengths > 0) & (lengths < MAX_DEPTH)).any():
            raise InputError(f"No line of '{table.name}' has a length. Check its geometry.")
        if not is_usable.all():
            log.warning("%s: %s left out, having no length.", table.name, some(names[~is_usable]))
        kept = is_usable[hole]
        return cls(names[is_usable], (is_usable.cumsum() - 1)[hole[kept]], xyz[kept])

    @classmethod
    def of_samples(cls, samples: Samples) -> Holes:
        """From each collar, as far as the samples show it, to the last sample."""
        assert samples.holes is not None
        names, hole = np.unique(samples.holes, return_inverse=True)
        depth = -samples.xyz[:, 2] if samples.depths is None else samples.depths
        hole, depth = np.r_[np.arange(len(names)), hole], np.r_[[-np.inf] * len(names), depth]
        xyz = np.r_[collars_of(samples.xyz, samples.holes, samples.depths), samples.xyz]
        order = np.lexsort((depth, hole))
        return cls(names, hole[order], xyz[order])

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, holes: np.ndarray) -> Holes:
        """By their numbers."""
        hole, vertex = ragged_range(np.bincount(self.hole)[holes])
        return Holes(self.names[holes], hole, self.xyz[self._first[holes][hole] + vertex])

    def __add__(self, other: Holes) -> Holes:
        names, hole = np.r_[self.names, other.names], np.r_[self.hole, other.hole + len(self)]
        return Holes(names, hole, np.r_[self.xyz, other.xyz])

    def named(self, names: np.ndarray) -> Holes:
        return replace(self, names=names)

    @cached_property
    def _first(self) -> np.ndarray:
        return np.searchsorted(self.hole, np.arange(len(self)))

    @cached_property
    def _depth(self) -> np.ndarray:
        travelled = np.r_[0, np.linalg.norm(np.diff(self.xyz, axis=0), axis=1).cumsum()]
        return travelled - travelled[self._first][self.hole]

    @property
    def collars(self) -> np.ndarray:
        return self.xyz[self._first]

    @property
    def lengths(self) -> np.ndarray:
        return self._depth[np.r_[self._first[1:], len(self.hole)][: len(self)] - 1]

    def at(self, hole: np.ndarray, depth: np.ndarray) -> np.ndarray:
        keys, asked = depth_key(self.hole, self._depth), depth_key(hole, depth)
        return np.column_stack([np.interp(asked, keys, axis) for axis in self.xyz.T])

    def angles(self, share: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Azimuths and dips in degrees, at that share of the way down."""
        hole, top = np.arange(len(self)), 0.999 * share * self.lengths
        steps = self.at(hole, top + self.lengths / 1000) - self.at(hole, top)
        dip = dip_of(steps)
        return azimuth_of(steps).round(6) % 360 * (np.abs(dip) < 89.9994), dip

    def points(self, step: float) -> Points:
        counts = np.rint(self.lengths / step).clip(1).astype(int)
        hole, number = ragged_range(counts)
        length = (self.lengths / counts)[hole]
        depth = (number + 0.5) * length
        return Points(hole, depth, length, self.at(hole, depth), len(self))

    def lines(self) -> np.ndarray:
        return shapely.linestrings(self.xyz, indices=self.hole)
