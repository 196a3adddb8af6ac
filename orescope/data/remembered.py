"""Elements share their samples' places, and so all that is worked out from those alone."""

import hashlib
from collections.abc import Callable
from functools import lru_cache, wraps

import numpy as np

RECENT = 12  # more than the folds of a validation


def remembered(function: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """For a function of arrays of numbers: it is not run again for the same ones."""
    slot: Callable[[object], list[np.ndarray]] = lru_cache(RECENT)(lambda _: [])

    @wraps(function)
    def recalled(*arrays: np.ndarray) -> np.ndarray:
        known = slot(
            tuple((a.dtype, a.shape, hashlib.sha256(a.tobytes()).digest()) for a in arrays)
        )
        if not known:
            known.append(function(*arrays))
        return known[0].copy()

    return recalled
