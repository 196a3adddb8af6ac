"""Keep a result for every block in a temporary file, so that it is worked out only once."""

import tempfile
from collections.abc import Iterable

import numpy as np

from ..data.grid import Grid, Window


def spooled(grid: Grid, tiles: Iterable[tuple[Window, np.ndarray]], channels: int) -> np.ndarray:
    """float32 (levels, rows, columns, channels), from windows that are as wide as the grid."""
    shape = _, rows, columns, _ = (*grid.shape, channels)
    with tempfile.TemporaryFile() as file:
        # Plain writes, as writing to a mapped file would crash the process on a full disk.
        for (levels, part, _), tile in tiles:
            for level, values in enumerate(tile, levels.start):
                file.seek(4 * channels * columns * (level * rows + part.start))
                file.write(np.ascontiguousarray(values, np.float32).data)
        file.flush()
        return np.asarray(np.memmap(file, np.float32, "r+", shape=shape))
