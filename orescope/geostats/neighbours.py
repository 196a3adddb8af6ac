"""The exact nearest samples of many targets at once, with a limit per hole.

The octree's candidates are pieces: runs of a few samples along a hole. The samples of a piece lie
within its `girth` of the segment from its first to its last, which bounds their distances almost
as tightly as measuring each one would.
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
    sqrt,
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
    load_targets,
    pass_down,
    split,
    store_chosen,
    to_centre,
)

# The columns of a piece after those of its middle. BOX is half of each side of the box around it.
HALF, BOX, GIRTH, INVERSE, SIZE = 3, 6, 9, 10, 11
FEW_PIECES = 32
MOST_MOVES = 64  # of a hole, in sorting them by distance. Their order only saves time.


@kernel
def _pieces(samples: np.ndarray, starts: np.ndarray) -> np.ndarray:
    pieces = np.empty((len(starts) - 1, SIZE + 1))
    for piece in range(len(pieces)):
        first, last = starts[piece], starts[piece + 1] - np.uint64(1)
        for axis in range(3):
            pieces[piece, axis] = (samples[last, axis] + samples[first, axis]) / 2
            pieces[piece, HALF + axis] = (samples[last, axis] - samples[first, axis]) / 2
        a, b, c = pieces[piece, HALF], pieces[piece, HALF + 1], pieces[piece, HALF + 2]
        inverse, widest = 1 / (a * a + b * b + c * c + 1e-200), 0.0
        east, north, up = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
        for sample in range(first, last):
            x, y, z = samples[sample, 0] - east, samples[sample, 1] - north, samples[sample, 2] - up
            along = min(max((x * a + y * b + z * c) * inverse, -1.0), 1.0)
            widest = max(widest, (x - along * a) ** 2 + (y - along * b) ** 2 + (z - along * c) ** 2)
        girth = np.sqrt(widest) + 1e-13 * (abs(east) + abs(north) + abs(up))  # with rounding
        for axis in range(3):
            pieces[piece, BOX + axis] = abs(pieces[piece, HALF + axis]) + girth
        pieces[piece, GIRTH], pieces[piece, INVERSE] = girth, inverse
        pieces[piece, SIZE] = last - first + 1
    return pieces


@inlined
def _offsets(points: np.ndarray, pieces: np.ndarray, piece: int) -> tuple[Lanes, Lanes, Lanes]:
    return (
        load(points, 0) - pieces[piece, 0],
        load(points, 1) - pieces[piece, 1],
        load(points, 2) - pieces[piece, 2],
    )


@inlined
def _to_box(box: np.ndarray, pieces: np.ndarray, piece: int) -> tuple[Lanes, Lanes]:
    """The least and the greatest squared distance from a box to the samples of a piece."""
    x, y, z = gaps(box, pieces, piece)
    a = load(box, 3) + pieces[piece, BOX]
    b = load(box, 4) + pieces[piece, BOX + 1]
    c = load(box, 5) + pieces[piece, BOX + 2]
    farthest = (x + a) * (x + a) + (y + b) * (y + b) + (z + c) * (z + c)
    x, y, z = maximum(x - a, 0.0), maximum(y - b, 0.0), maximum(z - c, 0.0)
    return x * x + y * y + z * z, farthest


@inlined
def _to_piece(points: np.ndarray, pieces: np.ndarray, piece: int) -> Lanes:
    """No sample of the piece has a smaller key."""
    x, y, z = _offsets(points, pieces, piece)
    a, b, c = pieces[piece, HALF], pieces[piece, HALF + 1], pieces[piece, HALF + 2]
    along = minimum(maximum((x * a + y * b + z * c) * pieces[piece, INVERSE], -1.0), 1.0)
    x, y, z = x - along * a, y - along * b, z - along * c
    distance = maximum(sqrt(x * x + y * y + z * z) - pieces[piece, GIRTH], 0.0)
    return distance * distance * (1 / SLACK)


@inlined
def _rival_bounds(
    box: np.ndarray, pieces: np.ndarray, hole: np.ndarray, per_hole: int, lower: np.ndarray
) -> Lanes:
    """The bound that `lower` must be under for a piece to hold any of its hole's nearest samples.

    Less the squared distance to one reference point, squared distances are linear across the
    box. Along a hole, that bounds them far more tightly than the box's own size does.
    """
    nearest, east, north, up = spread(FAR), spread(0.0), spread(0.0), spread(0.0)
    for index in range(len(hole)):
        piece = hole[index]
        distance = to_centre(box, pieces, piece)
        east = if_less(distance, nearest, pieces[piece, 0], east)
        north = if_less(distance, nearest, pieces[piece, 1], north)
        up = if_less(distance, nearest, pieces[piece, 2], up)
        nearest = minimum(distance, nearest)
    bound = spread(FAR)
    for index in range(len(hole)):
        piece = hole[index]
        x, y, z = _offsets(box, pieces, piece)
        a, b, c = pieces[piece, HALF], pieces[piece, HALF + 1], pieces[piece, HALF + 2]
        wide, long, tall = pieces[piece, BOX], pieces[piece, BOX + 1], pieces[piece, BOX + 2]
        swing = 2.0 * (
            (absolute(east - pieces[piece, 0]) + wide) * load(box, 3)
            + (absolute(north - pieces[piece, 1]) + long) * load(box, 4)
            + (absolute(up - pieces[piece, 2]) + tall) * load(box, 5)
            + absolute(x * a + y * b + z * c)
            + (absolute(x) + absolute(y) + absolute(z)) * pieces[piece, GIRTH]
        )
        distance = x * x + y * y + z * z
        store(lower, index, distance - swing)
        if pieces[piece, SIZE] >= per_hole:
            bound = minimum(bound, distance + swing + (wide * wide + long * long + tall * tall))
    return bound * SLACK + 1e-30


@inlined
def _insert_copies(best: np.ndarray, key: Lanes, copies: int) -> None:
    if less_bits(key, load(best, len(best) - 1)):
        for rank in range(len(best) - 1, copies - 1, -1):
            store(best, rank, minimum(load(best, rank), maximum(load(best, rank - copies), key)))
        for rank in range(copies):
            store(best, rank, minimum(load(best, rank), key))


@kernel
def _narrow(
    targets: np.ndarray,
    slots: np.ndarray,
    shift: int,
    nodes: np.ndarray,
    candidates: np.ndarray,
    pieces: np.ndarray,
    holes: np.ndarray,
    count: int,
    per_hole: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The next level down."""
    total = most = 0
    for _, _, first, last in nodes:
        total, most = total + last - first, max(most, last - first)
    children, kept = np.empty((WIDTH * len(nodes), 4), np.int64), np.empty(WIDTH * total, np.uint32)
    closest, lower = np.empty((most, WIDTH)), np.empty((most, WIDTH))
    best, wanted = np.empty((count, WIDTH)), np.empty(most, np.uint8)
    box, ends = np.empty((6, WIDTH)), np.empty(WIDTH, np.int64)
    child = used = 0
    for first_target, last_target, first, last in nodes:
        lanes = split(targets, slots, first_target, last_target, shift, box, ends)

        # No target has to look farther than the far corner of its box does.
        clear(best, REACH)
        start = first
        while start < last:
            end = hole_end(holes, candidates, start, last)
            to_enough, to_all, size = spread(FAR), spread(0.0), 0.0
            for index in range(start, end):
                piece = candidates[index]
                near, far = _to_box(box, pieces, piece)
                store(closest, index - first, near)
                to_all, size = maximum(to_all, far), size + pieces[piece, SIZE]
                if pieces[piece, SIZE] >= per_hole:
                    to_enough = minimum(to_enough, far)
            _insert_copies(best, minimum(to_enough, to_all), min(int(size), per_hole))
            start = end
        horizon = load(best, count - 1) * SLACK + 1e-30

        start = first
        while start < last:
            end, within = hole_end(holes, candidates, start, last), 0
            for index in range(start - first, end - first):
                wanted[index] = bits = less_bits(load(closest, index), horizon)
                within += bits != 0
            if within > 2:
                bound = _rival_bounds(box, pieces, candidates[start:end], per_hole, lower)
                for index in range(end - start):
                    wanted[start - first + index] &= less_bits(load(lower, index), bound)
            start = end

        used = pass_down(
            children, child, lanes, ends, first_target, candidates, first, last, wanted, kept, used
        )
        child += lanes
    return children[:child], kept


@inlined
def _line_up(
    points: np.ndarray,
    pieces: np.ndarray,
    holes: np.ndarray,
    candidates: np.ndarray,
    lower: np.ndarray,
    queue: np.ndarray,
) -> int:
    """Fill `lower` for the candidates. Count their holes, and list them about nearest first, each
    as its nearest candidate and its range of them."""
    start = count = 0
    while start < len(candidates):
        end, lead = hole_end(holes, candidates, start, len(candidates)), start
        for index in range(start, end):
            store(lower, index, _to_piece(points, pieces, candidates[np.uint64(index)]))
        least = FAR
        for index in range(start, end):
            key = lower[np.uint64(index), 0]
            lead, least = index if key < least else lead, min(key, least)
        place = count
        while place > max(count - MOST_MOVES, 0) and lower[queue[place - 1, 0], 0] > least:
            for column in range(3):
                queue[place, column] = queue[place - 1, column]
            place -= 1
        queue[place, 0], queue[place, 1], queue[place, 2] = lead, start, end
        start, count = end, count + 1
    return count


@inlined
def _merge(best: np.ndarray, filled: int, keys: np.ndarray) -> int:
    """Add ascending keys to `best`, from its far end, where most belong. Returns `filled`."""
    for index in range(len(keys)):
        key, rank = load(keys, index), min(filled, len(best) - 1)
        held = load(best, rank)
        if not less_bits(key, held):
            break
        while rank:
            nearer = load(best, rank - 1)
            if not less_bits(key, nearer):
                break
            store(best, rank, maximum(nearer, minimum(held, key)))
            held, rank = nearer, rank - 1
        store(best, rank, minimum(held, key))
        filled += 1
    return filled


@kernel
def _choose(
    targets: np.ndarray,
    nodes: np.ndarray,
    candidates: np.ndarray,
    samples: np.ndarray,
    numbers: np.ndarray,
    starts: np.ndarray,
    pieces: np.ndarray,
    holes: np.ndarray,
    count: int,
    per_hole: int,
) -> np.ndarray:
    chosen = np.empty((len(targets), count), np.int32)
    lower, queue = np.empty((len(pieces), WIDTH)), np.empty((len(pieces), 3), np.int64)
    best, in_hole = np.empty((count, WIDTH)), np.empty((per_hole, WIDTH))
    points, tags = np.empty((3, WIDTH)), best.view(np.int64)
    for first_target, last_target, first, last in nodes:
        near = candidates[first:last]
        for target in range(first_target, last_target, WIDTH):
            load_targets(points, targets, target, last_target)
            clear(best, REACH)
            filled = 0
            for hole in range(_line_up(points, pieces, holes, near, lower, queue)):
                lead, start, end = queue[hole, 0], queue[hole, 1], queue[hole, 2]
                for rank in range(per_hole):
                    store(in_hole, rank, load(best, count - 1))
                for step in range(lead, lead + end - start):  # to its end, then back from `lead`
                    index = step if step < end else lead + end - 1 - step
                    if less_bits(load(lower, index), load(in_hole, per_hole - 1)):
                        for sample in range(starts[near[index]], starts[near[index] + 1]):
                            squared = to_centre(points, samples, sample)
                            insert(in_hole, tagged(squared + 1e-40, numbers[sample]))
                filled = _merge(best, filled, in_hole)
            store_chosen(chosen, target, last_target, best, tags)
    return chosen


def nearest(
    targets: np.ndarray,
    slots: np.ndarray,
    roots: np.ndarray,
    candidates: np.ndarray,
    samples: np.ndarray,
    numbers: np.ndarray,
    starts: np.ndarray,
    *limits: Any,
) -> np.ndarray:
    """The `numbers` of each target's nearest samples within distance 1, nearest first, then -1.

    Pieces begin at `starts`. `limits` are their holes, how many samples to find, and the most from
    one hole. Of two samples equally near, the lower number wins.
    """
    pieces = _pieces(samples, starts)
    found = descend(_narrow, targets, slots, roots, candidates, FEW_PIECES, pieces, *limits)
    return _choose(targets, *found, samples, numbers, starts, pieces, *limits)


@kernel
def drop_distant(
    neighbours: np.ndarray, targets: np.ndarray, samples: np.ndarray, most: float
) -> None:
    """Take all neighbours from targets that have none within a plain distance."""
    for target in range(len(targets)):
        for rank in range(neighbours.shape[1]):
            sample, squared = neighbours[target, rank], 0.0
            for axis in range(3):
                squared += (samples[sample, axis] - targets[target, axis]) ** 2
            if sample >= 0 and squared <= most * most:
                break
        else:
            neighbours[target] = -1


@kernel
def add_support(
    result: np.ndarray,
    neighbours: np.ndarray,
    targets: np.ndarray,
    samples: np.ndarray,
    holes: np.ndarray,
    within: float,
) -> None:
    """Fill the last two columns: the holes with a neighbour `within`, and the least distance."""
    counted_for = np.full(holes.max() + 1, -1, np.int32)
    for target in range(len(targets)):
        count, least = 0, np.inf
        for sample in neighbours[target]:
            if sample < 0:
                break
            row, squared = np.uint32(sample), 0.0
            for axis in range(3):
                squared += (samples[row, axis] - targets[target, axis]) ** 2
            least, hole = min(least, squared), np.uint32(holes[row])
            if squared <= within * within and counted_for[hole] != target:
                counted_for[hole] = target
                count += 1
        result[target, -2], result[target, -1] = count, np.sqrt(least)
