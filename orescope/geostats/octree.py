"""What both neighbour searches share: an octree of targets, and sorted lists in lanes.

Coordinates are scaled so that the search ellipsoid is the unit sphere. Targets come in the order
of an octree, each with its `slot` in it. Every node passes to its eight children, one per lane,
only the candidates that can still be a neighbour somewhere in their boxes. A node is its range of
targets, and then its range of candidates, which are sorted by hole.
"""

from typing import Any

import numpy as np

from ..kernels import kernel
from .lanes import (
    TAG_MASK,
    WIDTH,
    Lanes,
    absolute,
    inlined,
    less_bits,
    load,
    maximum,
    minimum,
    spread,
    store,
)

FAR = 1e300
REACH = 1 + 1e-7  # a sample exactly on the ellipsoid counts
SLACK = 1 + 1e-6  # bounds allow for the digits that tags overwrite


@kernel
def scaled(xyz: np.ndarray, origin: np.ndarray, scale: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`xyz - origin`, and that times the matrix. Numpy is slow on rows of three."""
    moved, turned = np.empty_like(xyz), np.empty_like(xyz)
    for row in range(len(xyz)):
        x, y, z = xyz[row, 0] - origin[0], xyz[row, 1] - origin[1], xyz[row, 2] - origin[2]
        moved[row, 0], moved[row, 1], moved[row, 2] = x, y, z
        for axis in range(3):
            turned[row, axis] = x * scale[0, axis] + y * scale[1, axis] + z * scale[2, axis]
    return moved, turned


@inlined
def clear(best: np.ndarray, value: float) -> None:
    for rank in range(len(best)):
        store(best, rank, spread(value))


@inlined
def insert_at(best: np.ndarray, first: int, count: int, key: Lanes) -> None:
    """Keep in `count` rows of `best`, ascending, the smallest keys of each lane."""
    if less_bits(key, load(best, first + count - 1)):
        for rank in range(first, first + count):
            held = load(best, rank)
            store(best, rank, minimum(held, key))
            key = maximum(held, key)


@inlined
def insert(best: np.ndarray, key: Lanes) -> None:
    insert_at(best, 0, len(best), key)


@inlined
def hole_end(holes: np.ndarray, candidates: np.ndarray, start: int, stop: int) -> int:
    end, hole = start + 1, holes[candidates[start]]
    while end < stop and holes[candidates[np.uint64(end)]] == hole:
        end += 1
    return end


@inlined
def gaps(box: np.ndarray, samples: np.ndarray, sample: int) -> tuple[Lanes, Lanes, Lanes]:
    return (
        absolute(load(box, 0) - samples[sample, 0]),
        absolute(load(box, 1) - samples[sample, 1]),
        absolute(load(box, 2) - samples[sample, 2]),
    )


@inlined
def to_centre(box: np.ndarray, samples: np.ndarray, sample: int) -> Lanes:
    x, y, z = gaps(box, samples, sample)
    return x * x + y * y + z * z


@inlined
def split(
    targets: np.ndarray,
    slots: np.ndarray,
    start: int,
    stop: int,
    shift: int,
    box: np.ndarray,
    ends: np.ndarray,
) -> int:
    """Count a node's children; note each one's last target, and its centre and half sides."""
    children = 0
    while start < stop:
        end = start + 1
        while end < stop and slots[end] >> shift == slots[start] >> shift:
            end += 1
        for axis in range(3):
            low = high = targets[start, axis]
            for target in range(start + 1, end):
                low, high = min(low, targets[target, axis]), max(high, targets[target, axis])
            for lane in range(children, WIDTH):  # spare lanes repeat the last child
                box[axis, lane], box[3 + axis, lane] = (low + high) / 2, (high - low) / 2
        ends[children] = start = end
        children += 1
    return children


@inlined
def pass_down(
    children: np.ndarray,
    child: int,
    lanes: int,
    ends: np.ndarray,
    first_target: int,
    candidates: np.ndarray,
    first: int,
    last: int,
    wanted: np.ndarray,
    kept: np.ndarray,
    used: int,
) -> int:
    """Give each child the candidates that have its bit of `wanted`. Returns how many are `kept`."""
    offered = candidates[first:last]
    for lane in range(lanes):
        children[child + lane, 0] = ends[lane - 1] if lane else first_target
        children[child + lane, 1], children[child + lane, 2] = ends[lane], used
        for index in range(len(offered)):
            kept[np.uint64(used)] = offered[index]
            used += (wanted[index] >> lane) & 1
        children[child + lane, 3] = used
    return used


@inlined
def load_targets(points: np.ndarray, targets: np.ndarray, first: int, last: int) -> None:
    for lane in range(WIDTH):
        for axis in range(3):
            points[axis, lane] = targets[min(first + lane, last - 1), axis]


@inlined
def store_chosen(
    chosen: np.ndarray, first: int, last: int, best: np.ndarray, tags: np.ndarray
) -> None:
    for rank in range(len(best)):
        found = less_bits(load(best, rank), REACH)
        for lane in range(min(WIDTH, last - first)):
            absent = (found >> lane & 1) - 1
            chosen[np.uint64(first + lane), rank] = tags[rank, lane] & TAG_MASK | absent


def descend(
    narrow: Any,
    targets: np.ndarray,
    slots: np.ndarray,
    nodes: np.ndarray,
    candidates: np.ndarray,
    few: int,
    *search: Any,
) -> tuple[np.ndarray, np.ndarray]:
    """The last nodes and their candidates. Nodes of 64 targets that have `few` are not split."""
    for shift in range(max(int(slots.max()).bit_length() - 1, 3) // 3 * 3, 0, -3):
        if shift == 3 and nodes[-1, 3] < few * len(nodes):
            break
        nodes, candidates = narrow(targets, slots, shift, nodes, candidates, *search)
    return nodes, candidates
