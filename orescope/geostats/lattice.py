"""Smooth fields are worked out on a coarse lattice, and interpolated to a grid's blocks."""

from collections.abc import Callable

import numpy as np

from ..kernels import kernel
from .interpolator import TargetBatch, z_order
from .lanes import WIDTH, inlined, load, spread, store

COARSER = 1.25  # than the blocks; a finer lattice would not halve the work


def smooth(
    field: Callable[[TargetBatch], np.ndarray], batch: TargetBatch, step: float
) -> np.ndarray:
    """The lattice lies on multiples of `step`, so that batches agree where they meet."""
    if not 0 < COARSER * batch.spacing <= step:
        return field(batch)
    low, used = _corners(batch.xyz, step)
    xyz = (np.argwhere(used) + low) * step
    order = np.argsort(z_order(xyz), kind="stable")
    index = np.zeros(used.shape, np.uint32)
    index[used] = np.argsort(order)
    values = field(TargetBatch(xyz.take(order, axis=0), np.arange(len(xyz))))
    padded = np.zeros((len(values), -(-values.shape[1] // WIDTH) * WIDTH))
    padded[:, : values.shape[1]] = values
    return _interpolate(batch.xyz, step, low, index, padded, values.shape[1])


@inlined
def _along(position: float) -> tuple[np.uint32, np.uint32, float]:
    """The nodes on either side, and the second one's share. On a map they are the same node."""
    first = np.uint32(position)
    return first, np.uint32(first + (position > first)), position - first


@kernel
def _corners(xyz: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
    """The lattice's lowest node, in steps, and which of its nodes are needed."""
    low, size = np.empty(3), np.empty(3, np.int64)
    for axis in range(3):
        least = most = xyz[0, axis]
        for row in range(len(xyz)):
            least, most = min(least, xyz[row, axis]), max(most, xyz[row, axis])
        low[axis] = np.floor(least / step)
        size[axis] = int(most / step - low[axis]) + 2
    used = np.zeros((size[0], size[1], size[2]), np.bool_)
    for row in range(len(xyz)):
        west, east, _ = _along(xyz[row, 0] / step - low[0])
        south, north, _ = _along(xyz[row, 1] / step - low[1])
        below, above, _ = _along(xyz[row, 2] / step - low[2])
        used[west, south, below] = used[west, north, below] = True
        used[east, south, below] = used[east, north, below] = True
        used[west, south, above] = used[west, north, above] = True
        used[east, south, above] = used[east, north, above] = True
    return low, used


@kernel
def _interpolate(
    xyz: np.ndarray, step: float, low: np.ndarray, index: np.ndarray, values: np.ndarray, width: int
) -> np.ndarray:
    """The first `width` columns of `values`, whose rows are whole lanes."""
    result, found = np.empty((len(xyz), width)), np.empty(values.shape[1])
    parts = values.shape[1] // WIDTH
    for row in range(len(xyz)):
        west, east, x = _along(xyz[row, 0] / step - low[0])
        south, north, y = _along(xyz[row, 1] / step - low[1])
        below, above, z = _along(xyz[row, 2] / step - low[2])
        for part in range(parts):
            total = spread(0.0)
            for corner in range(4):
                i, j = east if corner & 1 else west, north if corner & 2 else south
                share = (x if corner & 1 else 1 - x) * (y if corner & 2 else 1 - y)
                lower = load(values, index[i, j, below] * parts + part)
                upper = load(values, index[i, j, above] * parts + part)
                total += share * (lower + z * (upper - lower))
            store(found, part, total)
        for column in range(width):
            result[row, column] = found[column]
    return result


@kernel
def overhangs(
    targets: np.ndarray, found: np.ndarray, nodes: np.ndarray, ways: np.ndarray, radius: float
) -> np.ndarray:
    """How far each target lies outside the ground from which its neighbours keep a rolling ball.

    Beside a lone hole that is the distance to it. Between holes that the ball cannot pass, it is 0.
    """
    result = np.full(len(targets), np.inf)
    offsets = np.empty((found.shape[1], 4))
    for target in range(len(targets)):
        count = 0
        while count < found.shape[1] and found[target, count] >= 0:
            offsets[count, 3] = 0
            for axis in range(3):
                offsets[count, axis] = nodes[found[target, count], axis] - targets[target, axis]
                offsets[count, 3] += offsets[count, axis] ** 2
            count += 1
        if not count:
            continue
        # The squared clearance of a ball that touches the target, less its squared radius.
        widest, away = 0.0, -1 / np.sqrt(offsets[0, 3] + 1e-12)
        for way in range(-1, len(ways)):
            x, y, z = ways[way, 0], ways[way, 1], ways[way, 2]
            if way < 0:  # straight away from the nearest
                x, y, z = away * offsets[0, 0], away * offsets[0, 1], away * offsets[0, 2]
            clear = np.inf
            for rank in range(count):
                along = x * offsets[rank, 0] + y * offsets[rank, 1] + z * offsets[rank, 2]
                clear = min(clear, offsets[rank, 3] - 2 * radius * along)
                if clear <= widest:
                    break
            widest = max(widest, clear)
        result[target] = np.sqrt(widest + radius**2) - radius
    return result
