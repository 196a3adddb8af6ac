"""Closeness is minus the squared distance between two spectra, and likeness is its exponential.

Every pixel of an image is compared with hundreds of spectra, so this is where its time goes.
"""

import numpy as np

from ..kernels import kernel

FARTHEST = -30.0  # like nothing


def as_rows(spectra: np.ndarray) -> np.ndarray:
    """With two more columns, so that `as_rows(a) @ as_columns(b)` is their closeness."""
    rows = np.pad(spectra, ((0, 0), (0, 2)))
    complete(rows)
    return rows


def complete(rows: np.ndarray) -> None:
    """Fills in those two columns."""
    rows[:, -2], rows[:, -1] = np.vecdot(rows[:, :-2], rows[:, :-2]), 1


def as_columns(spectra: np.ndarray) -> np.ndarray:
    squares = np.vecdot(spectra, spectra)[:, None]
    return np.hstack([2 * spectra, -np.ones_like(squares), -squares]).T


def closeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return as_rows(first) @ as_columns(second)


@kernel
def likeness(close: np.ndarray) -> np.ndarray:
    """In place, for float32. Rounding can leave a closeness above zero.

    Taylor's series gives the 32nd root, less 1, and that is squared five times. It is as exact as
    the exponential to within 2e-7, and several times faster.
    """
    values, single = close.reshape(-1), np.float32
    for each in range(len(values)):
        x = max(min(values[each], single(0)), single(FARTHEST)) * single(1 / 32)
        tail = single(1 / 6) + x * (single(1 / 24) + x * single(1 / 120))
        less = x * (single(1) + x * (single(1 / 2) + x * tail))
        for _ in range(5):
            less *= less + single(2)
        values[each] = less + single(1)
    return close
