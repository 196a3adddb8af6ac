"""A large block that holds both a thin body and barren rock is the mean of simulated sub-blocks.

The discrete Gaussian model takes the grade to vary alike within every block. It would make such a
block either rich or barren, when in truth it is diluted, and so it would give too few tonnes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from affine import Affine

from ..data.grid import Grid
from .distributions import Estimates
from .interpolator import Interpolator, TargetBatch, z_order

SIDE = 0.25  # of a sub-block, in hole spacings: that of the usual block
MOST_PARTS = 4  # along each side of a block
MIXED = np.log(0.5)  # the evenness under which a block's samples are both rich and barren
DRAWS = 100  # the realisations that give such a block its range and its chance
AT_ONCE = 8192  # sub-blocks


def finer_grid(grid: Grid, spacing: float) -> Grid | None:
    """Of sub-blocks, unless the blocks are small beside the `spacing` between holes."""
    _, rows, columns = parts = np.rint(grid.spacing / (SIDE * spacing)).clip(1, MOST_PARTS)
    if not grid.is_3d or parts.max() == 1:
        return None
    return replace(
        grid,
        transform=grid.transform @ Affine.scale(1 / columns, 1 / rows),
        shape=tuple((parts.astype(int) * grid.shape).tolist()),
        block_height=grid.block_height / parts[0],
    )


@dataclass(frozen=True)
class SubBlocks:
    """The `simulation` gives columns for the `fine` cells of a grid's blocks."""

    simulation: Interpolator
    grid: Grid
    fine: Grid
    slight: float  # a block of a lower grade is barren, however it is divided

    def averaged(
        self, batch: TargetBatch, known: Estimates
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows of the batch that are of mixed blocks, and the means of those columns in them."""
        parts = np.floor_divide(self.fine.shape, self.grid.shape)
        offsets = (np.argwhere(np.ones(parts)) + 0.5 - parts / 2) @ self.fine.axes
        mixed = np.flatnonzero((known.evenness < MIXED) & (known.grade > self.slight))
        # Fields are drawn over a whole box, so each run of blocks is one node of the octree.
        node = batch.slots[mixed] >> (AT_ONCE // len(offsets)).bit_length() - 1
        for rows in filter(len, np.split(mixed, np.flatnonzero(np.diff(node)) + 1)):
            xyz = (batch.xyz[rows, None] + offsets).reshape(-1, 3)
            order = np.argsort(z_order(xyz), kind="stable")
            cells = TargetBatch(xyz[order], np.arange(len(xyz)), None, self.fine.spacing[1:].max())
            found = self.simulation.estimate(cells)[np.argsort(order)]
            found = found.reshape(len(rows), len(offsets), -1)
            is_whole = ~np.isnan(found[..., 0]).any(axis=1)  # and not at the rim of the estimate
            yield rows[is_whole], found[is_whole].mean(axis=1)
