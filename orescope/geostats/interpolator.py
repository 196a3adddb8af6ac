"""What every kind of kriging shares: points and blocks go through one method, a batch at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from ..data.grid import Grid, Window, first_cell, shape_of
from ..parallel import in_threads

BATCH_BITS = 15
POINTS_AT_ONCE, GROUPS_AT_ONCE = 8192, 32
_INTERLEAVED = sum((np.arange(1024) >> bit & 1) << 3 * bit for bit in range(10))


@dataclass(frozen=True)
class TargetBatch:
    """Targets that lie close together, in the order of an octree."""

    xyz: np.ndarray
    slots: np.ndarray  # in that octree
    left_out: np.ndarray | None = None  # the group of samples that each may not see, in runs
    spacing: float = 0.0  # of the blocks, if they fill a part of a grid

    def __getitem__(self, rows: np.ndarray) -> TargetBatch:
        left_out = None if self.left_out is None else self.left_out[rows]
        return TargetBatch(self.xyz.take(rows, axis=0), self.slots[rows], left_out, self.spacing)


class Interpolator(ABC):
    width: int  # the count of columns that it gives

    @abstractmethod
    def estimate(self, batch: TargetBatch) -> np.ndarray:
        """A row for each target, NaN where there is no estimate."""

    def predict(self, xyz: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """At points, each without the samples of its own group if `groups` are given."""
        result = np.empty((len(xyz), self.width))

        def krige(part: tuple[np.ndarray, TargetBatch]) -> None:
            result[part[0]] = self.estimate(part[1])

        in_threads(krige, batches(xyz, groups))
        return result

    def predict_grid(
        self,
        grid: Grid,
        window: Window,
        wanted: np.ndarray | None = None,
        out: np.ndarray | None = None,
    ) -> np.ndarray:
        """At a window's blocks, or at those of them that are `wanted`."""
        shape = shape_of(window)
        result = np.full((*shape, self.width), np.nan) if out is None else out
        wanted = np.ones(shape, bool) if wanted is None else wanted
        slot_of, cell_of = _brick(shape, tuple(grid.spacing))
        sides = slot_of.shape
        offsets = cell_of @ grid.axes
        steps = np.ravel_multi_index(tuple(cell_of.T), shape, mode="clip")
        start, spacing = first_cell(window), grid.spacing[1:].max()

        def krige(corner: tuple[int, ...]) -> None:
            inside = wanted[
                tuple(slice(c, c + side) for c, side in zip(corner, sides, strict=True))
            ]
            used = np.zeros(slot_of.size, bool)
            used[slot_of[tuple(map(slice, inside.shape))]] = inside
            slots = np.flatnonzero(used)
            if len(slots):
                xyz = offsets.take(slots, axis=0)
                for axis, first in zip(xyz.T, grid.centres(start + corner), strict=True):
                    axis += first
                cells = steps[slots] + np.ravel_multi_index(corner, shape)
                found = self.estimate(TargetBatch(xyz, slots, None, spacing))
                _rows(result)[cells] = _rows(np.ascontiguousarray(found, result.dtype))

        in_threads(
            krige, product(*(range(0, n, side) for n, side in zip(shape, sides, strict=True)))
        )
        return result


def _rows(array: np.ndarray) -> np.ndarray:
    """A view with each row as one item, which numpy copies far faster."""
    return array.reshape(-1, copy=False).view(f"V{array.shape[-1] * array.itemsize}")


def batches(xyz: np.ndarray, groups: np.ndarray | None) -> Iterator[tuple[np.ndarray, TargetBatch]]:
    """Of scattered points, each with its rows."""
    if not len(xyz):
        return
    group = np.zeros(len(xyz), int) if groups is None else np.unique(groups, return_inverse=True)[1]
    order = np.argsort(group << 30 | z_order(xyz), kind="stable")
    for run in np.split(order, np.flatnonzero(np.diff(group[order] // GROUPS_AT_ONCE)) + 1):
        for rows in np.array_split(run, -(-len(run) // POINTS_AT_ONCE)):
            slots = np.arange(len(rows)) - np.searchsorted(group[rows], group[rows])
            yield rows, TargetBatch(xyz[rows], slots, None if groups is None else groups[rows])


@lru_cache(8)
def _brick(shape: tuple[int, ...], spacing: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """A batch of blocks, holding each one's slot in an octree of near-cubic nodes; and the cell
    of each slot."""
    slots = np.zeros((1, 1, 1), np.int64)
    for _ in range(BATCH_BITS):
        if short := [axis for axis in range(3) if slots.shape[axis] < shape[axis]]:
            axis = min(short, key=lambda axis: slots.shape[axis] * spacing[axis])
            slots = np.concatenate([slots, slots + slots.size], axis=axis)
    return slots, np.array(np.unravel_index(np.argsort(slots, axis=None), slots.shape)).T


def z_order(xyz: np.ndarray) -> np.ndarray:
    """Morton codes, which keep nearby points together when sorted."""
    axes = xyz.T.astype(float, order="C")
    axes -= axes.min(axis=1, keepdims=True)
    cells = (axes * (1023 / max(axes.max(), 1e-9))).astype(int)
    x, y, z = np.take(_INTERLEAVED, cells)
    return x | y << 1 | z << 2
