"""The neighbour search with sectors: quadrants around the ellipsoid's minor axis, or octants.

Each hole offers its nearest samples, each sector keeps the nearest of those offered, and the
nearest of those kept are used. The octree drops only whole holes:
without a hole's nearest samples, farther ones would be offered in their place.

A sector's number has bit 0, 1 or 2 set where the sample is on the low side of that axis.
"""

from typing import Any

import numpy as np

from ..kernels import kernel
from .lanes import (
    WIDTH,
    Lanes,
    absolute,
    if_less,
    inlined,
    less_bits,
    load,
    maximum,
    minimum,
    spread,
    store,
    tagged,
)
from .octree import (
    FAR,
    REACH,
    SLACK,
    clear,
    descend,
    gaps,
    hole_end,
    insert,
    insert_at,
    load_targets,
    pass_down,
    split,
    store_chosen,
    to_centre,
)

MARGIN = 1e-9  # a box's rounded sides must not decide a sector


@inlined
def _to_box(box: np.ndarray, samples: np.ndarray, sample: int, side: float) -> Lanes:
    """Squared distance to the box's farthest (side 1) or nearest (side -1) point."""
    x, y, z = gaps(box, samples, sample)
    x = maximum(x + side * load(box, 3), 0.0)
    y = maximum(y + side * load(box, 4), 0.0)
    z = maximum(z + side * load(box, 5), 0.0)
    return x * x + y * y + z * z


@inlined
def _rival_bounds(
    box: np.ndarray, samples: np.ndarray, hole: np.ndarray, in_hole: np.ndarray, lower: np.ndarray
) -> Lanes:
    """The bound that `lower` must be under for a sample to be among its own hole's nearest.

    Less the squared distance to one reference sample, squared distances are linear across the
    box. Along a hole, that bounds them far more tightly than the box's own size does.
    """
    nearest, x, y, z = spread(FAR), spread(0.0), spread(0.0), spread(0.0)
    for sample in hole:
        distance = to_centre(box, samples, sample)
        x = if_less(distance, nearest, samples[sample, 0], x)
        y = if_less(distance, nearest, samples[sample, 1], y)
        z = if_less(distance, nearest, samples[sample, 2], z)
        nearest = minimum(distance, nearest)
    clear(in_hole, FAR)
    for index, sample in enumerate(hole):
        swing = 2.0 * (
            absolute(x - samples[sample, 0]) * load(box, 3)
            + absolute(y - samples[sample, 1]) * load(box, 4)
            + absolute(z - samples[sample, 2]) * load(box, 5)
        )
        distance = to_centre(box, samples, sample)
        store(lower, index, distance - swing)
        insert(in_hole, distance + swing)
    return load(in_hole, len(in_hole) - 1) * SLACK + 1e-30


@inlined
def _sector(x: Lanes, y: Lanes, z: Lanes, sectors: int) -> Lanes:
    """Of an offset from the target."""
    return (
        if_less(x, 0.0, 1.0, 0.0) + if_less(y, 0.0, 2.0, 0.0) + if_less(z, 0.0, sectors - 4.0, 0.0)
    )


@inlined
def _worst(kept: np.ndarray, size: int, sectors: int, sector: Lanes) -> Lanes:
    """The key that a sample must beat to be kept in its sector."""
    worst = load(kept, size - 1)
    for other in range(1, sectors):
        worst = if_less(sector, other - 0.5, worst, load(kept, (other + 1) * size - 1))
    return worst


@inlined
def _keep(kept: np.ndarray, size: int, sectors: int, sector: Lanes, key: Lanes) -> None:
    if less_bits(key, _worst(kept, size, sectors, sector)):
        for each in range(sectors):
            insert_at(
                kept, each * size, size, if_less(absolute(sector - float(each)), 0.5, key, FAR)
            )


@inlined
def _span(
    box: np.ndarray,
    samples: np.ndarray,
    hole: np.ndarray,
    lower: np.ndarray,
    bound: Lanes,
    axis: int,
) -> tuple[Lanes, Lanes]:
    """The least and greatest offset from a target in the box to a sample that may be offered."""
    low, high = spread(FAR), spread(-FAR)
    for index, sample in enumerate(hole):
        low = if_less(load(lower, index), bound, minimum(low, samples[sample, axis]), low)
        high = if_less(load(lower, index), bound, maximum(high, samples[sample, axis]), high)
    half = load(box, 3 + axis) + MARGIN
    return low - load(box, axis) - half, high - load(box, axis) + half


@kernel
def _narrow(
    targets: np.ndarray,
    slots: np.ndarray,
    shift: int,
    nodes: np.ndarray,
    candidates: np.ndarray,
    samples: np.ndarray,
    holes: np.ndarray,
    count: int,
    per_hole: int,
    sectors: int,
    size: int,
) -> tuple[np.ndarray, np.ndarray]:
    children = np.empty((WIDTH * len(nodes), 4), np.int64)
    passed = np.empty(WIDTH * (nodes[:, 3] - nodes[:, 2]).sum() + 1, np.uint32)
    most = (nodes[:, 3] - nodes[:, 2]).max()
    lower, wanted = np.empty((most, WIDTH)), np.empty(most, np.uint8)
    reach, sides = np.empty((most, WIDTH)), np.empty((2 * most, WIDTH))
    kept, in_hole = np.empty((sectors * size, WIDTH)), np.empty((per_hole, WIDTH))
    box, ends = np.empty((6, WIDTH)), np.empty(WIDTH, np.int64)
    child = used = 0
    for first_target, last_target, first, last in nodes:
        lanes = split(targets, slots, first_target, last_target, shift, box, ends)

        # A hole that lies in one sector for the whole box limits how far that sector has to look.
        clear(kept, REACH)
        start = first
        while start < last:
            end = hole_end(holes, candidates, start, last)
            hole, at = candidates[start:end], start - first
            bound = _rival_bounds(box, samples, hole, in_hole, lower)
            x0, x1 = _span(box, samples, hole, lower, bound, 0)
            y0, y1 = _span(box, samples, hole, lower, bound, 1)
            z0, z1 = _span(box, samples, hole, lower, bound, 2)
            may, must = _sector(x0, y0, z0, sectors), _sector(x1, y1, z1, sectors)
            closest = spread(FAR)
            clear(in_hole, FAR)
            for index, sample in enumerate(hole):
                wanted[at + index] = less_bits(load(lower, index), bound)
                closest = minimum(closest, _to_box(box, samples, sample, -1.0))
                insert(in_hole, if_less(must, may, FAR, _to_box(box, samples, sample, 1.0)))
            for rank in range(min(per_hole, size)):
                _keep(kept, size, sectors, must, load(in_hole, rank))
            store(reach, at, closest)
            store(sides, 2 * at, must)
            store(sides, 2 * at + 1, may)
            start = end

        start = first
        while start < last:
            end, at, bits = hole_end(holes, candidates, start, last), start - first, 0
            for lane in range(lanes):
                surely, perhaps = int(sides[2 * at, lane]), int(sides[2 * at + 1, lane])
                for each in range(surely, perhaps + 1):
                    if each & surely == surely and each | perhaps == perhaps:
                        horizon = kept[(each + 1) * size - 1, lane] * SLACK + 1e-30
                        bits |= (reach[at, lane] < horizon) << lane
            for index in range(at, end - first):
                wanted[index] &= bits
            start = end
        used = pass_down(
            children,
            child,
            lanes,
            ends,
            first_target,
            candidates,
            first,
            last,
            wanted,
            passed,
            used,
        )
        child += lanes
    return children[:child], passed


@kernel
def _choose(
    targets: np.ndarray,
    nodes: np.ndarray,
    candidates: np.ndarray,
    samples: np.ndarray,
    holes: np.ndarray,
    count: int,
    per_hole: int,
    sectors: int,
    size: int,
) -> np.ndarray:
    chosen = np.empty((len(targets), count), np.int32)
    most = (nodes[:, 3] - nodes[:, 2]).max()
    keys, sides = np.empty((most, WIDTH)), np.empty((most, WIDTH))
    kept, in_hole = np.empty((sectors * size, WIDTH)), np.empty((per_hole, WIDTH))
    best, points = np.empty((count, WIDTH)), np.empty((3, WIDTH))
    tags = best.view(np.int64)
    for first_target, last_target, first, last in nodes:
        for target in range(first_target, last_target, WIDTH):
            load_targets(points, targets, target, last_target)
            clear(kept, REACH)
            start = first
            while start < last:
                end, useful = hole_end(holes, candidates, start, last), 0
                for index in range(end - start):
                    sample = candidates[start + index]
                    key = tagged(to_centre(points, samples, sample) + 1e-40, sample)
                    x, y = (
                        samples[sample, 0] - load(points, 0),
                        samples[sample, 1] - load(points, 1),
                    )
                    sector = _sector(x, y, samples[sample, 2] - load(points, 2), sectors)
                    store(keys, index, key)
                    store(sides, index, sector)
                    useful |= less_bits(key, _worst(kept, size, sectors, sector))
                if useful:
                    clear(in_hole, FAR)
                    for index in range(end - start if end - start > per_hole else 0):
                        insert(in_hole, load(keys, index))
                    for index in range(end - start):
                        key = if_less(
                            load(in_hole, per_hole - 1), load(keys, index), FAR, load(keys, index)
                        )
                        _keep(kept, size, sectors, load(sides, index), key)
                start = end
            clear(best, REACH)
            for rank in range(len(kept)):
                insert(best, load(kept, rank))
            store_chosen(chosen, target, last_target, best, tags)
    return chosen


def nearest_by_sector(
    targets: np.ndarray, slots: np.ndarray, roots: np.ndarray, candidates: np.ndarray, *search: Any
) -> np.ndarray:
    """As `nearest`, but the candidates are samples.

    `search` is the samples, their holes, how many to find, the most from one hole, the count of
    sectors, and the most in each.
    """
    found = descend(_narrow, targets, slots, roots, candidates, 4 * search[2], *search)
    return _choose(targets, *found, *search)
