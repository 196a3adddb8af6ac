"""Connected bodies of high score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..data.columns import Columns
from ..data.grid import Grid, first_cell
from ..data.layer import Layer
from ..feedback import InputError
from ..kernels import kernel

MAX_BLOCKS = 20_000_000  # above the threshold
SUBSAMPLE = 2_000_000  # scores that the threshold is read from
NECK = 0.5  # two bodies stay apart where their link rises less than this share as high as either


@dataclass(frozen=True)
class Body(Columns):
    cells: np.ndarray  # in the order of the grid
    scores: np.ndarray

    @classmethod
    def joined(cls, bodies: list[Body]) -> Body:
        cells = np.concatenate([np.zeros((0, 3), int), *(each.cells for each in bodies)])
        return cls(cells, np.concatenate([np.zeros(0, np.float32), *(b.scores for b in bodies)]))

    def __len__(self) -> int:
        return len(self.scores)


def among(blocks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As `np.isin`, but quick for the numbers of a body's blocks, which are nearly in order."""
    rising = np.r_[np.sort(others, kind="stable"), np.iinfo(np.int64).max]
    return rising[np.searchsorted(rising, blocks)] == blocks


def sampled_scores(score: Layer) -> np.ndarray:
    if not len(scores := score.sample(SUBSAMPLE)):
        raise InputError(f"'{score.name}' holds only nodata. Choose a score raster with values.")
    return scores


def threshold_for(scores: np.ndarray, share: float) -> float:
    """The score that the best `share` of them reach."""
    threshold = np.quantile(scores, 1 - share, method="higher")
    # Many blocks may tie there. A wide plateau is background, and no target.
    if (scores >= threshold).mean() > max(0.4, share + 0.1):
        threshold = np.nextafter(threshold, np.float32(np.inf))
    return float(threshold)


def cells_above(score: Layer, threshold: float) -> Body:
    parts = []
    for window in score.grid.windows():
        values = score.read(window)
        high = values >= np.float32(threshold)
        parts.append(Body(np.argwhere(high) + first_cell(window), values[high]))
        if sum(map(len, parts)) > MAX_BLOCKS:
            raise InputError(
                f"Over {MAX_BLOCKS:,} blocks score {threshold:g} or more. Give a higher threshold."
            )
    whole = Body.joined(parts)
    return whole[np.argsort(np.ravel_multi_index(tuple(whole.cells.T), score.grid.shape))]


def connected(
    grid: Grid, ground: Body, fewest: int, threshold: float | None = None
) -> tuple[list[Body], int]:
    """The bodies of `fewest` blocks or more, and how many were smaller.

    Given the `threshold` that the ground was taken from, they are also parted at narrow necks.
    """
    if not len(ground):
        return [], 0
    flat = np.ravel_multi_index(tuple(ground.cells.T), grid.shape)
    falling = np.argsort(-ground.scores, kind="stable")
    parted = len(flat) if threshold is None else fewest
    peak = _flood(flat, ground.scores, falling, np.array(grid.shape), threshold or 0.0, parted)
    order = np.argsort(peak, kind="stable")
    _, starts, sizes = np.unique(peak[order], return_index=True, return_counts=True)
    kept = zip(starts[sizes >= fewest], sizes[sizes >= fewest], strict=True)
    return [ground[order[start : start + size]] for start, size in kept], int(
        (sizes < fewest).sum()
    )


def halved(
    grid: Grid, body: Body, longest: float, fewest: int, wraps: Callable[[Body], bool]
) -> list[Body]:
    """In parts of at most `longest` map units, as a deposit's rim is no one place to drill.

    A part that `wraps` around other ground is cut in two levels, so that its outline and its
    range of depth describe it.
    """
    offsets = (xyz := grid.centres(body.cells)) - xyz.mean(axis=0)
    along = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
    is_wrapped = wraps(body)
    if not is_wrapped and np.ptp(along) <= longest:
        return [body]
    along = xyz[:, 2] if is_wrapped else along
    is_first = along < (along.min() + along.max()) / 2
    if min(is_first.sum(), (~is_first).sum()) < (1 if is_wrapped else fewest):
        return [body]
    return [
        part
        for rows in (is_first, ~is_first)
        for half in connected(grid, body[rows], 1)[0]
        for part in halved(grid, half, longest, fewest, wraps)
    ]


@kernel
def _root(parent: np.ndarray, block: int) -> int:
    while parent[block] != block:
        parent[block] = parent[parent[block]]
        block = parent[block]
    return block


@kernel
def _flood(
    flat: np.ndarray,
    scores: np.ndarray,
    falling: np.ndarray,
    shape: np.ndarray,
    threshold: float,
    fewest: int,
) -> np.ndarray:
    """The peak of each block's body. Bodies grow from their peaks down, through shared faces."""
    parent, size = np.full(len(flat), -1), np.ones(len(flat), np.int64)
    steps = np.array([shape[1] * shape[2], shape[2], 1])
    for block in falling:
        parent[block] = block
        for face in range(6):
            axis, sign = face // 2, face % 2 * 2 - 1
            if not 0 <= flat[block] // steps[axis] % shape[axis] + sign < shape[axis]:
                continue
            wanted = flat[block] + sign * steps[axis]
            other = min(np.searchsorted(flat, wanted), len(flat) - 1)
            if flat[other] != wanted or parent[other] < 0:
                continue
            higher, lower = _root(parent, other), _root(parent, block)
            if scores[lower] > scores[higher]:
                higher, lower = lower, higher
            is_neck = scores[block] - threshold < NECK * (scores[lower] - threshold)
            if higher != lower and not (
                is_neck and size[lower] >= fewest and size[higher] >= fewest
            ):
                parent[lower] = higher
                size[higher] += size[lower]
    return np.array([_root(parent, block) for block in range(len(flat))])
