"""Round figures, for sizes and limits that people will read."""

import numpy as np

PLAIN_STEPS = 1, 2, 5, 10, 20


def significant(value: float, figures: int) -> float:
    return float(f"{value:.{figures}g}")


def round_size(size: float, steps: tuple[float, ...] = (1, 2, 2.5, 5, 10, 20)) -> float:
    """The least of the `steps`, in any decade, that is at or above `size`."""
    decade = 10.0 ** np.floor(np.log10(size))
    return float(next(step * decade for step in steps if step * decade >= size))
