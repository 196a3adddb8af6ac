"""Solve ordinary kriging systems: eight at a time, and each distinct set of neighbours once.

With the samples' covariances C = L L', and u = L⁻¹ 1, v = L⁻¹ values, w = L⁻¹ c for a target's
covariances c, the Lagrange multiplier is m = (u·w - 1) / u·u. The estimate is v·w - m u·v and the
variance is C(block, block) - w·w + m² u·u, so the weights, L'⁻¹ (w - m u), are formed only on
request.
"""

import numpy as np

from ..kernels import kernel
from .lanes import (
    WIDTH,
    Lanes,
    double,
    if_less,
    inlined,
    load,
    maximum,
    minimum,
    single,
    spread,
    sqrt,
    store,
)

SPHERICAL, EXPONENTIAL, GAUSSIAN = range(3)
MOST_SHARING = 32  # larger groups would leave the other lanes idle
COINCIDENT = 1e-11  # in ranges
NOWHERE = 1e15  # where absent neighbours lie, each as far again, so that they get no weight
FEW_NODES = 8  # of a block; for these, float32 saves no time
ROWS = 4  # of a matrix, worked on together

type Point = tuple[Lanes, Lanes, Lanes]
# Two structures of one model and shape, which share each lag and so its square root: the model,
# both sills, and the first range over the second.
type Pair = tuple[float, float, float, float]


@inlined
def _decay(x: Lanes) -> Lanes:
    """exp(-x) for x >= 0, to 12 digits, as exp(-x / 256) squared eight times."""
    x = minimum(x, 40.0) * (-1 / 256)
    y = spread(1.0)
    for term in range(9, 0, -1):
        y = 1.0 + y * x * (1 / term)
    for _ in range(8):
        y *= y
    return y


@inlined
def _correlation(model: float, lag: Lanes) -> Lanes:
    if model == SPHERICAL:
        lag = minimum(lag, 1.0)
        return 1.0 - lag * (1.5 - 0.5 * lag * lag)
    return _decay(3.0 * (lag if model == EXPONENTIAL else lag * lag))


@inlined
def _covariance(pair: Pair, lag: Lanes) -> Lanes:
    model, sill, second_sill, ratio = pair
    first = sill * _correlation(model, lag)
    return first + second_sill * _correlation(model, lag * ratio) if second_sill else first


@inlined
def _pair(pairs: np.ndarray, row: int) -> Pair:
    return pairs[row, 0], pairs[row, 1], pairs[row, 2], pairs[row, 3]


@inlined
def _offset(points: np.ndarray, row: int, x: Lanes, y: Lanes, z: Lanes) -> Point:
    return (
        load(points, 3 * row) - x,
        load(points, 3 * row + 1) - y,
        load(points, 3 * row + 2) - z,
    )


@inlined
def _length(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    return sqrt(x * x + y * y + z * z)


@inlined
def _scaled(m: np.ndarray, points: np.ndarray, row: int) -> Point:
    x, y, z = load(points, 3 * row), load(points, 3 * row + 1), load(points, 3 * row + 2)
    return (
        x * m[0, 0] + y * m[0, 1] + z * m[0, 2],
        x * m[1, 0] + y * m[1, 1] + z * m[1, 2],
        x * m[2, 0] + y * m[2, 1] + z * m[2, 2],
    )


@inlined
def _add_among(
    matrix: np.ndarray,
    points: np.ndarray,
    raw: np.ndarray,
    scale: np.ndarray,
    pair: Pair,
    is_first: bool,
) -> None:
    """Add the covariances of the samples, and keep them scaled in `points`."""
    for i in range(len(raw) // 3):
        x, y, z = _scaled(scale, raw, i)
        store(points, 3 * i, x)
        store(points, 3 * i + 1, y)
        store(points, 3 * i + 2, z)
        for j in range(i):
            a, b, c = _offset(points, j, x, y, z)
            part = _covariance(pair, _length(a, b, c))
            store(matrix, _row(i) + j, part if is_first else part + load(matrix, _row(i) + j))


@inlined
def _add_block(
    w: np.ndarray, points: np.ndarray, centre: Point, nodes: np.ndarray, pair: Pair, nugget: float
) -> None:
    """Add each sample's covariances with the nodes of a block."""
    for node in range(len(nodes)):
        x, y, z = centre[0] + nodes[node, 0], centre[1] + nodes[node, 1], centre[2] + nodes[node, 2]
        for i in range(len(w)):
            a, b, c = _offset(points, i, x, y, z)
            lag = _length(a, b, c)
            exact = if_less(lag, COINCIDENT, nugget, 0.0)
            store(w, i, load(w, i) + _covariance(pair, lag) + exact)


@inlined
def _cubic(lag: Lanes, sill: float, reach: float) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """For `_change`: how far a lag lies past and within a spherical range, and the three terms."""
    x, scale = minimum(lag * (1 / reach), 1.0), sill / reach
    return (
        single(maximum(lag - reach, 0.0)),
        single(maximum(reach - lag, 0.0)),
        single(1.5 * scale * (x * x - 1.0)),
        single(1.5 * scale / reach * x),
        single(spread(0.5 * scale / reach**2)),
    )


@inlined
def _change(cubic: tuple[Lanes, Lanes, Lanes, Lanes, Lanes], longer: Lanes) -> Lanes:
    """Of the covariance, as the lag gets `longer`."""
    past, within, first, second, third = cubic
    step = minimum(longer + past, within)
    return step * (first + step * (second + step * third))


@inlined
def _add_spherical(
    w: np.ndarray, points: np.ndarray, centre: Point, nodes: np.ndarray, pair: Pair
) -> None:
    """The same in half the time. Only the small changes from the centre to each node are in
    float32, which keeps about nine digits."""
    _, sill, second_sill, ratio = pair
    both = max(sill + second_sill, 1e-300)
    for i in range(len(w)):
        a, b, c = _offset(points, i, centre[0], centre[1], centre[2])
        lag = _length(a, b, c)
        first, second = _cubic(lag, sill / both, 1.0), _cubic(lag, second_sill / both, 1 / ratio)
        x, y, z, middle = single(a), single(b), single(c), single(0.5 * lag + 1e-30)
        total = single(spread(0.0))
        for node in range(len(nodes)):
            east, north, up = nodes[node, 0], nodes[node, 1], nodes[node, 2]
            squares = nodes[node, 3] - x * east - y * north - z * up  # half their difference
            longer = squares / (middle + 0.5 * _length(x - east, y - north, z - up))
            total += _change(first, longer) + _change(second, longer)
        store(w, i, load(w, i) + float(len(nodes)) * _covariance(pair, lag) + both * double(total))


@inlined
def _dot(a: np.ndarray, first_a: int, b: np.ndarray, first_b: int, count: int) -> Lanes:
    total = spread(0.0)
    for index in range(count):
        total += load(a, first_a + index) * load(b, first_b + index)
    return total


@inlined
def _row(index: int) -> int:
    """Where a row of the packed lower triangle starts."""
    return index * (index + 1) >> 1


@inlined
def _dots(
    matrix: np.ndarray, row: int, vector: np.ndarray, first: int, count: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Of four rows at once. One sum alone would wait for each of its additions."""
    a = b = c = d = spread(0.0)
    for index in range(count):
        shared = load(vector, first + index)
        a += load(matrix, _row(row) + index) * shared
        b += load(matrix, _row(row + 1) + index) * shared
        c += load(matrix, _row(row + 2) + index) * shared
        d += load(matrix, _row(row + 3) + index) * shared
    return a, b, c, d


@inlined
def _factor(matrix: np.ndarray, count: int, rows: int, floor: float) -> None:
    """Cholesky's factor in place, with reciprocals on the diagonal. Later `rows` become L⁻¹ row."""
    for j in range(count):
        pivot = load(matrix, _row(j) + j) - _dot(matrix, _row(j), matrix, _row(j), j)
        inverse = 1.0 / sqrt(maximum(pivot, floor))
        store(matrix, _row(j) + j, inverse)
        i = j + 1
        while i + ROWS <= rows:
            a, b, c, d = _dots(matrix, i, matrix, _row(j), j)
            _reduce(matrix, _row(i) + j, a, inverse)
            _reduce(matrix, _row(i + 1) + j, b, inverse)
            _reduce(matrix, _row(i + 2) + j, c, inverse)
            _reduce(matrix, _row(i + 3) + j, d, inverse)
            i += ROWS
        for rest in range(i, rows):
            _reduce(matrix, _row(rest) + j, _dot(matrix, _row(rest), matrix, _row(j), j), inverse)


@inlined
def _reduce(array: np.ndarray, place: int, known: Lanes, inverse: Lanes) -> Lanes:
    solved = (load(array, place) - known) * inverse
    store(array, place, solved)
    return solved


@inlined
def _substitute(factor: np.ndarray, vector: np.ndarray, count: int) -> None:
    for i in range(count % ROWS):
        _reduce(vector, i, _dot(factor, _row(i), vector, 0, i), load(factor, _row(i) + i))
    for i in range(count % ROWS, count, ROWS):
        a, b, c, d = _dots(factor, i, vector, 0, i)
        second, third, fourth = _row(i + 1) + i, _row(i + 2) + i, _row(i + 3) + i
        a = _reduce(vector, i, a, load(factor, _row(i) + i))
        b = _reduce(vector, i + 1, b + a * load(factor, second), load(factor, second + 1))
        c += a * load(factor, third) + b * load(factor, third + 1)
        c = _reduce(vector, i + 2, c, load(factor, third + 2))
        d += a * load(factor, fourth) + b * load(factor, fourth + 1) + c * load(factor, fourth + 2)
        _reduce(vector, i + 3, d, load(factor, fourth + 3))


@inlined
def _substitute_back(factor: np.ndarray, vector: np.ndarray, count: int) -> None:
    for i in range(count - 1, -1, -1):
        solved = load(vector, i) * load(factor, _row(i) + i)
        store(vector, i, solved)
        for j in range(i):
            store(vector, j, load(vector, j) - solved * load(factor, _row(i) + j))


@kernel
def _share(
    neighbours: np.ndarray, fingerprints: np.ndarray, fewest: int
) -> tuple[np.ndarray, np.ndarray]:
    """Chain targets that have the same neighbours: each chain's head, longest first, and links."""
    total = len(neighbours)
    size = 4096  # recent sets are enough, as targets come in spatial order
    seen, chain_of = np.zeros(size, np.uint64), np.full(size, -1, np.int32)
    heads, lengths = np.empty(total, np.int32), np.zeros(total, np.int32)
    following = np.empty(total, np.int32)
    chains = 0
    for target in range(total):
        if neighbours[target, fewest - 1] < 0:
            continue
        fingerprint = np.uint64(0)
        for rank in range(neighbours.shape[1]):
            fingerprint += fingerprints[np.uint32(neighbours[target, rank] + 1)]
        place = fingerprint & np.uint64(size - 1)
        chain = chain_of[place]
        if chain < 0 or seen[place] != fingerprint or lengths[chain] == MOST_SHARING:
            chain = chain_of[place] = chains
            seen[place], heads[chain] = fingerprint, -1
            chains += 1
        following[target], heads[chain] = heads[chain], target
        lengths[chain] += 1

    starts = np.zeros(MOST_SHARING + 1, np.int64)
    for chain in range(chains):
        starts[MOST_SHARING - lengths[chain] + 1] += 1
    starts = starts.cumsum()
    ordered = np.empty(chains, np.int32)
    for chain in range(chains):
        ordered[starts[MOST_SHARING - lengths[chain]]] = heads[chain]
        starts[MOST_SHARING - lengths[chain]] += 1
    return ordered, following


@inlined
def _gather(
    raw: np.ndarray,
    matrix: np.ndarray,
    heads: np.ndarray,
    neighbours: np.ndarray,
    samples: np.ndarray,
    values: np.ndarray,
) -> None:
    """The places of each lane's neighbours, and as the matrix's last rows, ones and values."""
    count = neighbours.shape[1]
    for i in range(count):
        places, ones = raw[3 * i :], matrix[_row(count) + i]
        for lane in range(WIDTH):
            sample = neighbours[np.uint32(heads[lane]), i]
            ones[lane] = sample >= 0
            for axis in range(3):
                places[axis, lane] = samples[np.uint32(max(sample, 0)), axis]
        present = load(ones, 0)
        store(places, 0, if_less(present, 0.5, NOWHERE * (i + 1), load(places, 0)))
        for column in range(values.shape[1]):
            own = matrix[_row(count + 1 + column) + i]
            for lane in range(WIDTH):
                own[lane] = values[np.uint32(max(neighbours[np.uint32(heads[lane]), i], 0)), column]
            store(own, 0, load(own, 0) * present)


@kernel
def solve(
    result: np.ndarray,
    weights: np.ndarray,
    targets: np.ndarray,
    neighbours: np.ndarray,
    fewest: int,
    samples: np.ndarray,
    values: np.ndarray,
    limits: np.ndarray,
    fingerprints: np.ndarray,
    sill: float,
    point_nugget: float,
    pairs: np.ndarray,
    matrices: np.ndarray,
    nodes: np.ndarray,
    block_covariance: float,
) -> None:
    """Fill a row per target: an estimate for each column of `values`, the variance, and, if
    `result` has room, the slope of regression. If `weights` has rows, they are filled too, and
    `neighbours` are put in their order.

    `limits` are the least and the greatest estimate of each column. Each of the `pairs` has a
    matrix that scales its first range to 1, and `nodes`, scaled so, that discretise the block.
    `fingerprints` holds a random number for "no sample" and then one for each sample.
    """
    count, columns, shapes = neighbours.shape[1], values.shape[1], len(matrices)
    written, rows = min(result.shape[1], columns + 2), count + 1 + columns
    heads, following = _share(neighbours, fingerprints, fewest)
    short_nodes = np.zeros((shapes, nodes.shape[1], 4), np.float32)  # with half the squared length
    for shape in range(shapes):
        for node in range(nodes.shape[1]):
            for axis in range(3):
                short_nodes[shape, node, axis] = nodes[shape, node, axis]
                short_nodes[shape, node, 3] += nodes[shape, node, axis] ** 2 / 2

    raw, points = np.empty((3 * count, WIDTH)), np.empty((shapes, 3 * count, WIDTH))
    factor, w = np.empty((_row(rows), WIDTH)), np.empty((count, WIDTH))
    uv = np.empty((columns, WIDTH))
    centre, answers = np.zeros((3, WIDTH)), np.empty((columns + 2, WIDTH))
    current, u = np.empty(WIDTH, np.int32), factor[_row(count) :]

    for first in range(0, len(heads), WIDTH):
        for lane in range(WIDTH):
            current[lane] = heads[min(first + lane, len(heads) - 1)]
        _gather(raw, factor, current, neighbours, samples, values)
        for i in range(count):
            store(factor, _row(i) + i, spread(sill))
        for shape in range(shapes):
            _add_among(factor, points[shape], raw, matrices[shape], _pair(pairs, shape), shape == 0)
        _factor(factor, count, rows, 1e-13 * sill)
        uu = _dot(u, 0, u, 0, count)
        for column in range(columns):
            store(uv, column, _dot(u, 0, factor, _row(count + 1 + column), count))

        while current[0] >= 0:  # the first lane has the longest chain
            for lane in range(WIDTH):
                for axis in range(3):
                    centre[axis, lane] = targets[np.uint32(max(current[lane], 0)), axis]
            for i in range(count):
                store(w, i, spread(0.0))
            for shape in range(shapes):
                at, pair = _scaled(matrices[shape], centre, 0), _pair(pairs, shape)
                if pair[0] == SPHERICAL and nodes.shape[1] > FEW_NODES:
                    _add_spherical(w, points[shape], at, short_nodes[shape], pair)
                else:
                    _add_block(
                        w, points[shape], at, nodes[shape], pair, point_nugget * (shape == 0)
                    )
            for i in range(count):
                store(w, i, load(w, i) * (1 / nodes.shape[1]))
            _substitute(factor, w, count)
            uw, ww = _dot(u, 0, w, 0, count), _dot(w, 0, w, 0, count)
            multiplier = (uw - 1.0) / uu
            for column in range(columns):
                vw = _dot(factor, _row(count + 1 + column), w, 0, count)
                estimate = maximum(vw - multiplier * load(uv, column), limits[0, column])
                store(answers, column, minimum(estimate, limits[1, column]))
            variance = block_covariance - ww + multiplier * multiplier * uu
            store(answers, columns, maximum(variance, 0.0))
            covariance = ww - multiplier * uw  # of the estimate with the truth
            store(answers, columns + 1, covariance / (covariance - multiplier))
            if len(weights):
                for i in range(count):
                    store(w, i, load(w, i) - multiplier * load(u, i))
                _substitute_back(factor, w, count)
            for lane in range(WIDTH):
                if current[lane] >= 0:
                    target = np.uint32(current[lane])
                    for column in range(written):
                        result[target, column] = answers[column, lane]
                    head = heads[min(first + lane, len(heads) - 1)]
                    for i in range(count if len(weights) else 0):
                        weights[target, i], neighbours[target, i] = w[i, lane], neighbours[head, i]
                    current[lane] = following[target]
