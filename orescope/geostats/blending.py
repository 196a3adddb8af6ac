"""The compiled loops that blend estimates: those of several ellipsoids, and then the local mean."""

import numpy as np

from ..kernels import kernel


@kernel
def by_nearness(
    targets: np.ndarray, found: np.ndarray, nodes: np.ndarray, values: np.ndarray, least: float
) -> np.ndarray:
    """The mean of the nodes' rows of values, by the inverse square of distance plus `least`."""
    result, shares = np.zeros((len(targets), values.shape[1])), np.empty(found.shape[1])
    for target in range(len(targets)):
        total = 0.0
        for rank in range(len(shares)):
            node, squared = max(found[target, rank], 0), 0.0
            for axis in range(3):
                squared += (nodes[node, axis] - targets[target, axis]) ** 2
            shares[rank] = 1 / (np.sqrt(squared) + least) ** 2
            total += shares[rank]
        for rank in range(len(shares)):
            node, share = max(found[target, rank], 0), shares[rank] / total
            for column in range(values.shape[1]):
                result[target, column] += share * values[node, column]
    return result


@kernel
def strongest(weights: np.ndarray, count: int, least: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` largest columns, and their shares, which change smoothly between rows.

    Together they keep their weight. A share falls to 0 as its weight falls to that of the first
    column left out, and all do as their lead over it falls under `least`.
    """
    columns = np.zeros((len(weights), count), np.int32)
    shares = np.zeros((len(weights), count))
    best, where = np.empty(count + 1), np.zeros(count + 1, np.int32)
    for row in range(len(weights)):
        best[:] = 0
        for column in range(weights.shape[1]):
            weight = weights[row, column]
            if weight > best[count]:
                place = count
                while place > 0 and weight > best[place - 1]:
                    best[place], where[place] = best[place - 1], where[place - 1]
                    place -= 1
                best[place], where[place] = weight, column
        total = lead = 0.0
        for rank in range(count):
            total, lead = total + best[rank], lead + best[rank] - best[count]
        for rank in range(count):
            columns[row, rank] = where[rank]
            shares[row, rank] = (best[rank] - best[count]) * total / max(lead, least)
    return columns, shares


@kernel
def add_change(
    result: np.ndarray, plain: np.ndarray, rows: np.ndarray, shares: np.ndarray, own: np.ndarray
) -> None:
    """Add to some rows a share of what an ellipsoid's `own` estimate adds to the `plain` one."""
    for index, row in enumerate(rows):
        if not np.isnan(own[index, 0] - plain[row, 0]):  # a flat ellipsoid may find no sample
            for column in range(own.shape[1]):
                result[row, column] += shares[index] * (own[index, column] - plain[row, column])


@kernel
def faded(
    kriged: np.ndarray,
    is_near: np.ndarray,
    is_drawn: np.ndarray,
    around: np.ndarray,
    means: np.ndarray,
    lasting: np.ndarray,
    fade: float,
    unknown: float,
    spacing: float,
    gap: float,
    is_bounded: bool,
) -> np.ndarray:
    """The columns of `SafeKriging`, for each row of `around`. Those that are near were `kriged`.

    Each column of values becomes its mean over its `lasting` times `fade` of overhang. The
    variance then rises to `unknown`. If the search `is_bounded`, only kriged targets are drawn.
    """
    count = len(lasting)
    result, own = np.full((len(around), count + 5), np.nan), -1
    for row in range(len(around)):
        own += is_near[row]
        is_kriged = is_near[row] and not np.isnan(kriged[own, count])
        if not is_drawn[row] or (is_bounded and not is_kriged):
            continue
        holes, distance = 0.0, around[row, count]
        if is_near[row]:
            holes, distance = kriged[own, count + 2], kriged[own, count + 3]
        overhang = distance if distance < around[row, count + 2] else around[row, count + 2]
        for column in range(count):
            result[row, column] = mean = means[row, column]
            if is_kriged:
                kept = min(max(1 - overhang / (fade * lasting[column]), 0.0), 1.0)
                result[row, column] = kriged[own, column] + (1 - kept) * (
                    mean - kriged[own, column]
                )
        variance, slope, confidence = max(unknown, 0.0), 0.0, 0
        if is_kriged:
            trust, variance = min(max(1 - overhang / fade, 0.0), 1.0), kriged[own, count]
            variance += (1 - trust) * max(unknown - variance, 0.0)
            slope = min(kriged[own, count + 1], 1.0) * trust if kriged[own, count + 1] > 0 else 0.0
        if is_kriged and overhang < min(fade, gap) / 2:
            is_medium = holes >= 2 and slope >= 0.5 and distance <= 1.5 * spacing
            confidence = (
                1 + is_medium + (holes >= 3 and slope >= 0.8 and distance <= 0.75 * spacing)
            )
        result[row, count], result[row, count + 1] = variance, slope
        result[row, count + 2], result[row, count + 3] = holes, distance
        result[row, count + 4] = confidence
    return result
