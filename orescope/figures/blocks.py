"""The legend of blocks on a section."""

import numpy as np

from ..data.layer import Layer
from ..data.legends import Legend, grade_legend

MOST_VALUES = 200_000


def blocks_legend(blocks: Layer, holes: np.ndarray | None, written: str | None) -> Legend:
    """From the holes' grades or else the whole model, so that it is the same on every section."""
    if holes is None or not np.isfinite(holes).any():
        holes = blocks.sample(MOST_VALUES)
    return grade_legend(blocks.name, holes, written)
