"""The compiled loop over pairs of samples."""

import numpy as np

from ..kernels import kernel
from .lanes import (
    WIDTH,
    Lanes,
    absolute,
    floor,
    if_less,
    inlined,
    less_bits,
    load,
    maximum,
    spread,
    sqrt,
    store,
)

FACETS = 5  # directions are the cells of three faces of a cube, this many a side


@inlined
def _direction(x: Lanes, y: Lanes, z: Lanes) -> tuple[Lanes, Lanes]:
    """Its number, and the sign that turns it towards its face of the cube."""
    east, north, up = absolute(x), absolute(y), absolute(z)
    face = if_less(east, maximum(north, up), if_less(north, up, 2.0, 1.0), 0.0)
    along = if_less(face, 0.5, x, if_less(face, 1.5, y, z))
    half = FACETS * 0.4999999
    a = floor(
        (if_less(face, 0.5, y, x) / if_less(absolute(along), 1e-300, 1.0, along) + 1.0) * half
    )
    b = floor(
        (if_less(face, 1.5, z, y) / if_less(absolute(along), 1e-300, 1.0, along) + 1.0) * half
    )
    return (face * float(FACETS) + a) * float(FACETS) + b, if_less(along, 0.0, -1.0, 1.0)


@kernel
def sum_pairs(
    xyz: np.ndarray,
    values: np.ndarray,
    scores: np.ndarray,
    holes: np.ndarray,
    heads: np.ndarray,
    edges: np.ndarray,
) -> np.ndarray:
    """Sums by (same hole, direction, lag). Samples are sorted by x, and `heads` ascend."""
    count, lags = len(xyz), len(edges) - 1
    sums = np.zeros((2, 3 * FACETS * FACETS, lags, 9))
    by_bin, lowest, highest = sums.reshape(-1, 9), edges[0] ** 2, edges[-1] ** 2
    axes = np.full((4, count + WIDTH), 1e100)  # x, y, z and the hole; the rest lie out of reach
    for j in range(count):
        axes[0, j], axes[1, j], axes[2, j], axes[3, j] = xyz[j, 0], xyz[j, 1], xyz[j, 2], holes[j]
    bins, distances, signs = (
        np.empty(count + WIDTH),
        np.empty(count + WIDTH),
        np.empty(count + WIDTH),
    )
    partners, stop = np.empty(count + WIDTH, np.uint32), 0
    for i in heads:
        while stop < count and xyz[stop, 0] - xyz[i, 0] <= edges[-1]:
            stop += 1
        east, north, up, hole = (
            axes[0, i + 1 :],
            axes[1, i + 1 :],
            axes[2, i + 1 :],
            axes[3, i + 1 :],
        )
        found = 0
        for row in range((stop - i - 2 + WIDTH) // WIDTH):
            x, y, z = (
                load(east, row) - xyz[i, 0],
                load(north, row) - xyz[i, 1],
                load(up, row) - xyz[i, 2],
            )
            squared = x * x + y * y + z * z
            inside = less_bits(lowest, squared) & ~less_bits(highest, squared)
            if inside:
                distance, lag = sqrt(if_less(highest, squared, 0.0, squared)), spread(0.0)
                for edge in range(1, lags):
                    lag += if_less(edges[edge], distance, 1.0, 0.0)
                facet, sign = _direction(x, y, z)
                facet += if_less(absolute(load(hole, row) - axes[3, i]), 0.5, 3.0 * FACETS**2, 0.0)
                store(bins, row, facet * float(lags) + lag)
                store(distances, row, distance)
                store(signs, row, sign)
                for lane in range(WIDTH):
                    partners[np.uint32(found)] = row * WIDTH + lane
                    found += inside >> lane & 1

        value, score, own = values[i], scores[i], (xyz[i, 0], xyz[i, 1], xyz[i, 2])
        others, other_scores = values[i + 1 :], scores[i + 1 :]
        for j in partners[:found]:
            at, other, side = np.uint32(bins[j]), others[j], signs[j]
            by_bin[at, 0] += 1
            by_bin[at, 1] += distances[j]
            by_bin[at, 2] += (value - other) ** 2 / 2
            by_bin[at, 3] += (value + other) / 2
            by_bin[at, 4] += (value**2 + other**2) / 2
            by_bin[at, 5] += side * (east[j] - own[0])
            by_bin[at, 6] += side * (north[j] - own[1])
            by_bin[at, 7] += side * (up[j] - own[2])
            by_bin[at, 8] += (score - other_scores[j]) ** 2 / 2
    return sums
