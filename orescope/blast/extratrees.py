"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006) that fall along one column.

Validation grows 30,000 small trees, on which scikit-learn would spend nearly all its time
setting up.
"""

import numpy as np

from ..kernels import kernel

TREES, DEPTH = 200, 8
MOST_ROWS = 1000  # for each tree


def grow(rows: np.ndarray, values: np.ndarray, falling: int, seed: int) -> dict[str, np.ndarray]:
    """Complete trees, as in `learning.trees`, whose sum never rises with column `falling`."""
    random, inner = np.random.default_rng(seed), 2**DEPTH - 1
    features = np.zeros((TREES, inner), np.uint32)
    thresholds = np.full((TREES, inner), np.inf, np.float32)
    leaves = np.zeros((TREES, inner + 1), np.float32)
    drawn = (
        np.tile(np.arange(len(rows)), (TREES, 1))
        if len(rows) <= MOST_ROWS
        else random.integers(len(rows), size=(TREES, MOST_ROWS))
    )
    columns = np.ascontiguousarray(rows.T, np.float32)
    _grow(columns, np.array(values), drawn, falling, random, features, thresholds, leaves)
    return {"features": features, "thresholds": thresholds, "leaves": leaves / TREES}


@kernel
def _grow(
    columns: np.ndarray,
    values: np.ndarray,
    drawn: np.ndarray,
    falling: int,
    random: np.random.Generator,
    features: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
) -> None:
    inner = features.shape[1]
    for tree, order in enumerate(drawn):
        # A node, its span of `order`, its value, and the bounds on every value beneath it.
        waiting = [(0, 0, len(order), values[order].mean(), -np.inf, np.inf)]
        while waiting:
            node, start, stop, value, floor, ceiling = waiting.pop()
            rows, best, column, cut, left, right = order[start:stop], 1e-12, -1, 0.0, value, value
            for each in range(len(columns) if node < inner and len(rows) > 1 else 0):
                gain, at, below, above = _try_cut(
                    columns[each], values, rows, value, floor, ceiling, random.random()
                )
                if gain > best and (each != falling or below >= above):
                    best, column, cut, left, right = gain, each, at, below, above
            if column < 0:
                while node < inner:  # with no threshold, all rows go left
                    node = 2 * node + 1
                leaves[tree, node - inner] = value
                continue
            features[tree, node], thresholds[tree, node], split = column, cut, start
            for index in range(start, stop):
                row = order[index]
                order[index], order[split] = order[split], row
                split += columns[column, row] <= cut
            middle, is_bound = (left + right) / 2, column == falling
            waiting.append(
                (2 * node + 1, start, split, left, middle if is_bound else floor, ceiling)
            )
            waiting.append(
                (2 * node + 2, split, stop, right, floor, middle if is_bound else ceiling)
            )


@kernel
def _try_cut(
    column: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    value: float,
    floor: float,
    ceiling: float,
    share: float,
) -> tuple[float, float, float, float]:
    """The fall in squared error, the threshold, and the values on its two sides."""
    low = high = column[rows[0]]
    for row in rows:
        low, high = min(low, column[row]), max(high, column[row])
    cut, count, below, total = float(np.float32(low + share * (high - low))), 0, 0.0, 0.0
    if cut >= high:
        return 0.0, cut, value, value
    for row in rows:
        count += column[row] <= cut
        below += values[row] * (column[row] <= cut)
        total += values[row]
    others, above = len(rows) - count, total - below
    left, right = min(max(below / count, floor), ceiling), min(max(above / others, floor), ceiling)
    gain = (left - value) * (2 * below - count * (left + value))
    return gain + (right - value) * (2 * above - others * (right + value)), cut, left, right
