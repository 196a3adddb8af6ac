"""The compiled loop over pairs of samples."""

import numpy as np

from ..kernels import kernel

FACETS = 5  # directions are the cells of three faces of a cube, this many a side


@kernel
def sum_pairs(
    xyz: np.ndarray,
    values: np.ndarray,
    scores: np.ndarray,
    holes: np.ndarray,
    heads: np.ndarray,
    edges: np.ndarray,
) -> np.ndarray:
    """Sums by (same hole, direction, lag). Samples are sorted by their first coordinate."""
    sums = np.zeros((2, 3 * FACETS * FACETS, len(edges) - 1, 9))
    lowest, highest = edges[0] ** 2, edges[-1] ** 2
    for i in heads:
        for j in range(i + 1, len(xyz)):
            x, y, z = xyz[j, 0] - xyz[i, 0], xyz[j, 1] - xyz[i, 1], xyz[j, 2] - xyz[i, 2]
            if x > edges[-1]:
                break
            squared = x * x + y * y + z * z
            if squared <= lowest or squared > highest:
                continue
            distance = np.sqrt(squared)
            lag = 0
            for edge in range(1, len(edges) - 1):
                lag += distance > edges[edge]
            if abs(x) >= max(abs(y), abs(z)):
                face, along, a, b = 0, x, y, z
            elif abs(y) >= abs(z):
                face, along, a, b = 1, y, x, z
            else:
                face, along, a, b = 2, z, x, y
            half = FACETS * 0.4999999
            facet = (face * FACETS + int((a / along + 1) * half)) * FACETS + int(
                (b / along + 1) * half
            )
            same, sign = int(holes[i] == holes[j]), np.sign(along)
            sums[same, facet, lag, 0] += 1
            sums[same, facet, lag, 1] += distance
            sums[same, facet, lag, 2] += (values[i] - values[j]) ** 2 / 2
            sums[same, facet, lag, 3] += (values[i] + values[j]) / 2
            sums[same, facet, lag, 4] += (values[i] ** 2 + values[j] ** 2) / 2
            sums[same, facet, lag, 5] += sign * x
            sums[same, facet, lag, 6] += sign * y
            sums[same, facet, lag, 7] += sign * z
            sums[same, facet, lag, 8] += (scores[i] - scores[j]) ** 2 / 2
    return sums
