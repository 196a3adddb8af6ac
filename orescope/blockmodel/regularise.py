"""Put rows of any size into a grid's blocks: each block takes one row, or a mean by volume."""

import numpy as np
import pandas as pd

from ..data.grid import Grid, Window
from ..drillholes.trajectory import ragged_range
from ..feedback import InputError
from ..kernels import kernel
from .lattice import TOLERANCE

MAX_PIECES = 100_000_000
# Even points in a block. No two share a coordinate, so thin sub-blocks get their due.
PROBES = (np.arange(101)[:, None] * [1, 40, 85] % 101 + [0.47, 0.51, 0.53]) / 101

MIDDLE = 0.487, 0.509, 0.511  # of a block: just off its centre, where sub-blocks often meet
CORE = 0.9  # of a row's size. Rows whose cores share a point overlap by more than rounding.
BATCH = 100_000  # rows
WHOLE = 0.02  # a block within this share of full is full


class Owners:
    """Each block takes the row that holds its middle, so no grade is diluted.

    That is exact if rows are made of whole blocks, and otherwise right on average.
    """

    def __init__(
        self, grid: Grid, xyz: np.ndarray, sizes: np.ndarray, axes: np.ndarray | None = None
    ) -> None:
        """`axes` are those of rows that dip. Other rows lie square to the grid."""
        turn = np.diag(grid.spacing)[:, ::-1].copy() if axes is None else grid.axes @ axes.T
        self.grid, self._owners = grid, np.zeros(grid.shape, np.int32)  # a row's index, plus 1
        self.is_overlapping, counts = np.zeros(len(xyz), bool), np.zeros(len(xyz))
        middles, halves = np.empty((2, *xyz.shape), np.float32)
        for rows in (slice(start, start + BATCH) for start in range(0, len(xyz), BATCH)):
            middles[rows], halves[rows] = grid.position(xyz[rows]) - MIDDLE, sizes[rows] / 2
        spans = np.abs(np.linalg.inv(turn))
        _claim(self._owners, counts, self.is_overlapping, middles, halves, turn, spans)
        self.volumes = sizes.prod(axis=1)
        self.taken = counts * grid.spacing.prod()  # the volume that each row has in the grid

    def filled(self, present: np.ndarray, density: np.ndarray | None = None) -> np.ndarray:
        return present

    def mean(self, values: np.ndarray, density: np.ndarray | None) -> np.ndarray:
        return values

    def majority(self, codes: np.ndarray) -> np.ndarray:
        return np.where(codes < 0, np.nan, codes)

    def placed(self, values: np.ndarray, window: Window) -> np.ndarray:
        """What those three give, in a window's blocks."""
        owners = self._owners[window]
        return np.where(owners > 0, values[owners - 1], np.nan)


@kernel
def _claim(
    owners: np.ndarray,
    counts: np.ndarray,
    is_overlapping: np.ndarray,
    middles: np.ndarray,
    halves: np.ndarray,
    turn: np.ndarray,
    spans: np.ndarray,
) -> None:
    first, end = np.empty(3, np.int64), np.empty(3, np.int64)
    for row in range(len(middles)):
        x, y, z = halves[row, 0], halves[row, 1], halves[row, 2]
        for axis in range(3):
            reach = x * spans[0, axis] + y * spans[1, axis] + z * spans[2, axis]
            first[axis] = max(np.ceil(middles[row, axis] - reach), 0)
            end[axis] = min(np.floor(middles[row, axis] + reach) + 1, owners.shape[axis])
        for level in range(first[0], end[0]):
            for line in range(first[1], end[1]):
                for column in range(first[2], end[2]):
                    cell = level, line, column
                    depth, other = _depth(cell, row, middles, halves, turn), owners[cell] - 1
                    if depth < 1 and other < 0:
                        owners[cell] = row + 1
                        counts[row] += 1
                    elif depth < CORE and _depth(cell, other, middles, halves, turn) < CORE:
                        is_overlapping[row] = is_overlapping[other] = True


@kernel
def _depth(
    cell: tuple[int, int, int], row: int, middles: np.ndarray, halves: np.ndarray, turn: np.ndarray
) -> float:
    """0 at the row's centre, and 1 on its faces."""
    a, b, c = cell[0] - middles[row, 0], cell[1] - middles[row, 1], cell[2] - middles[row, 2]
    most = 0.0
    for axis in range(3):
        along = a * turn[0, axis] + b * turn[1, axis] + c * turn[2, axis]
        most = max(most, abs(along) / halves[row, axis])
    return most


class Pieces:
    """Each row cut at the grid's faces. `blocks` are the flat indices of those that get any."""

    def __init__(
        self, grid: Grid, xyz: np.ndarray, sizes: np.ndarray, axes: np.ndarray | None = None
    ) -> None:
        """`axes` are those of rows that dip. Other rows lie square to the grid."""
        cut = _square(grid, xyz, sizes) if axes is None else _dipping(grid, xyz, sizes, axes)
        self.grid, (self.row, flat, self.share) = grid, cut
        self.blocks, self.block = np.unique(flat, return_inverse=True)
        is_over = np.bincount(self.block, self.share) > 1 + 5 * WHOLE
        self.is_overlapping = np.bincount(self.row, is_over[self.block], len(xyz)) > 0

    def filled(self, present: np.ndarray, density: np.ndarray | None = None) -> np.ndarray:
        """The share of each block that the `present` rows fill: of its mass, given a density."""
        weights = self.share * (1 if density is None else density[self.row])
        whole, part = (np.bincount(self.block, weights * each) for each in (1, present[self.row]))
        return np.bincount(self.block, self.share) * part / np.maximum(whole, 1e-300)

    def mean(self, values: np.ndarray, density: np.ndarray | None) -> np.ndarray:
        """By mass if there is a density, so that metal is kept, and otherwise by volume."""
        weights = (
            self.share
            * np.isfinite(values)[self.row]
            * (1 if density is None else density[self.row])
        )
        with np.errstate(invalid="ignore"):
            return np.bincount(self.block, weights * np.nan_to_num(values)[self.row]) / np.bincount(
                self.block, weights
            )

    def majority(self, codes: np.ndarray) -> np.ndarray:
        """The code with the most volume, where -1 is none."""
        pieces = pd.DataFrame({"block": self.block, "code": codes[self.row], "share": self.share})
        volumes = pieces[pieces["code"] >= 0].groupby(["block", "code"], as_index=False).sum()
        volumes = volumes.iloc[::-1].sort_values("share", kind="stable")
        result = np.full(len(self.blocks), np.nan)
        result[volumes["block"]] = volumes["code"]  # the largest comes last
        return result

    def placed(self, values: np.ndarray, window: Window) -> np.ndarray:
        """What those three give, in a window's blocks."""
        flat = np.ravel_multi_index(np.ogrid[window], self.grid.shape)
        place = np.searchsorted(self.blocks, flat).clip(max=len(self.blocks) - 1)
        return np.where(self.blocks[place] == flat, values[place], np.nan)


def _check_count(counts: np.ndarray) -> None:
    if counts.prod(axis=1, dtype=float).sum() > MAX_PIECES:
        raise InputError(
            f"The blocks would be cut into over {MAX_PIECES:,} pieces. Use a larger block size."
        )


def _square(grid: Grid, xyz: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each piece's row, its block, and the share of that block that it fills."""
    middle, half = grid.position(xyz), sizes[:, ::-1] / grid.spacing / 2
    # Rounded centres must not shed slivers into the next block.
    slack = 4 * TOLERANCE * np.minimum(half, 0.5)
    low, high = middle - half, middle + half
    low, high = (
        np.where(np.abs(end - np.rint(end)) < slack, np.rint(end), end) for end in (low, high)
    )
    first, counts = (
        np.floor(low).astype(np.int64),
        (np.ceil(high) - np.floor(low)).astype(np.int64),
    )
    _check_count(counts)
    row, flat, share = np.arange(len(xyz)), np.zeros(len(xyz), np.int64), np.ones(len(xyz))
    for axis, length in enumerate(grid.shape):
        piece, place = ragged_range(counts[row, axis])
        row = row[piece]
        cell = first[row, axis] + place
        flat = flat[piece] * length + cell.clip(0, length - 1)
        share = share[piece] * (
            np.minimum(high[row, axis], cell + 1) - np.maximum(low[row, axis], cell)
        )
    return row, flat, share


def _dipping(
    grid: Grid, xyz: np.ndarray, sizes: np.ndarray, axes: np.ndarray
) -> tuple[np.ndarray, ...]:
    """As `_square`, by counting the probes of each block that lie within each row."""
    middle, turn = grid.position(xyz), grid.axes @ axes.T
    reach = sizes @ np.abs(np.linalg.inv(turn)) / 2
    first = np.floor(middle - reach).clip(0).astype(np.int64)
    counts = np.minimum(np.ceil(middle + reach), grid.shape).astype(np.int64) - first
    _check_count(counts)
    row, place = ragged_range(counts.prod(axis=1))
    offsets = place // counts[row, 2] // counts[row, 1], place // counts[row, 2], place
    cells = first[row] + np.column_stack(offsets) % counts[row]
    hits = _count_within((cells - middle[row]) @ turn, PROBES @ turn, sizes[row] / 2)
    flat = np.ravel_multi_index(tuple(cells[hits > 0].T), grid.shape)
    return row[hits > 0], flat, hits[hits > 0] / len(PROBES)


@kernel
def _count_within(corners: np.ndarray, probes: np.ndarray, halves: np.ndarray) -> np.ndarray:
    hits = np.zeros(len(corners), np.int64)
    for piece in range(len(corners)):
        (x, y, z), (dx, dy, dz) = corners[piece], halves[piece]
        for u, v, w in probes:
            hits[piece] += (abs(x + u) < dx) & (abs(y + v) < dy) & (abs(z + w) < dz)
    return hits
