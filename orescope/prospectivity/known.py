"""Ground known to be ore or barren."""

from dataclasses import dataclass

import numpy as np

from ..data.columns import Columns
from ..data.grid import Grid, Window, first_cell, shape_of
from ..data.layer import Layer
from ..validation.folds import even_weights

MOST_CELLS = 6_000  # of each class; neighbouring cells say much the same
MOST_SAMPLES = 25_000


@dataclass(frozen=True)
class Known(Columns):
    """Labelled rows: samples, or cells drawn from a layer of ore."""

    cells: np.ndarray
    xyz: np.ndarray
    ore: np.ndarray
    weight: np.ndarray  # how many rows each stands for
    holes: np.ndarray | None = None
    unlabelled: bool = False  # the ground that is not ore was never shown to be barren
    grades: np.ndarray | None = None
    dates: np.ndarray | None = None  # the year in which each was found; NaN if that is not known
    emphasis: np.ndarray | None = None  # of a deposit in learning, from its size
    zones: np.ndarray | None = None  # of cover or of exploration effort

    @property
    def learning_weight(self) -> np.ndarray:
        """Unlabelled ground cannot show how common ore is, so both classes then weigh the same."""
        return even_weights(self.ore) if self.unlabelled else self.weight

    @property
    def truth(self) -> np.ndarray:
        return self.ore

    def __len__(self) -> int:
        return len(self.ore)


def thinning(ore: np.ndarray, usable: np.ndarray, seed: int) -> np.ndarray:
    """Weights that let a limited draw of each class stand for all its usable rows; 0 elsewhere."""
    random, weight = np.random.default_rng(seed), np.zeros(len(ore))
    for side in (ore & usable, ~ore & usable):
        kept = random.permutation(np.flatnonzero(side))[:MOST_SAMPLES]
        weight[kept] = side.sum() / max(len(kept), 1)
    return weight


def deposit_cells(grid: Grid, cells: np.ndarray) -> Layer:
    """How many deposits each cell holds."""

    def read(window: Window) -> np.ndarray:
        values = np.zeros(shape_of(window), np.float32)
        local = cells - first_cell(window)
        np.add.at(values, tuple(local[((local >= 0) & (local < values.shape)).all(axis=1)].T), 1)
        return values

    return Layer("deposits", grid, read)


def drawn_from(truth: Layer, layers: list[Layer], seed: int) -> Known:
    """A random draw of ore (1) and barren (0) cells, from those that have any evidence."""
    random, grid = np.random.default_rng(seed), truth.grid
    totals, drawn, tickets = [0, 0], [np.zeros((0, 3), int)] * 2, [np.zeros(0)] * 2
    for window in grid.windows():
        labels = np.minimum(truth.read(window), 1)
        seen = np.any([~np.isnan(layer.read(window)) for layer in layers], axis=0)
        for side in (0, 1):
            found = np.flatnonzero(seen & (labels == side))
            totals[side] += len(found)
            ticket = random.random(len(found))
            lucky = np.flatnonzero(ticket * len(found) < 2 * MOST_CELLS)  # the rest cannot win
            cells = np.column_stack(np.unravel_index(found[lucky], seen.shape)) + first_cell(window)
            ticket = np.r_[tickets[side], ticket[lucky]]
            kept = np.sort(np.argsort(ticket)[:MOST_CELLS])
            drawn[side], tickets[side] = np.r_[drawn[side], cells][kept], ticket[kept]
    cells, counts = np.concatenate(drawn), [len(each) for each in drawn]
    weight = np.repeat(np.divide(totals, np.maximum(counts, 1)), counts)
    return Known(cells, grid.centres(cells), np.repeat([False, True], counts), weight)
