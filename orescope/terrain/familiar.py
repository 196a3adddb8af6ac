"""Where ground is unlike any that a model learned from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter, uniform_filter

from ..data.layer import Layer
from ..learning.device import to_numpy, to_torch
from .dems import in_blocks
from .ground import UNKNOWN, Ground
from .networks import Scaling
from .surface import RIM, morphometry

BLOCK = 8  # cells along a side of the squares in which ground is measured
REGION = 3  # patches across
BASE = 3  # cells between the elevations compared, so that a coarser DEM gives much the same
LEEWAY = 1.5  # times the most in training
LOW_LEEWAY = 2.0  # times less than the least
AS_A_WHOLE = 1.4, 1.5, 1.5, 2.0  # times the usual relief, and each of `morphometry`, either way
STRIP_CELLS = 2_000_000  # that are read at once
# How ground under the least, and over the most, of each measure is described.
FAULTS = {
    "slope": ("flatter", "steeper"),
    "ruggedness": ("smoother", "more rugged"),
    "relief": ("", "among higher mountains"),
}


@dataclass(frozen=True)
class Measures:
    """Of the ground about each block, in metres. Each is NaN where there are too few elevations."""

    slope: np.ndarray  # the mean rise in a cell, over a patch
    ruggedness: np.ndarray  # the mean height above or below the ground nearby, over a patch
    relief: np.ndarray  # of the region

    @classmethod
    def of(
        cls, read: Callable[[slice], np.ndarray], shape: tuple[int, ...], patch: int
    ) -> Measures:
        """`read` gives some rows of the elevations, which have this `shape`."""
        rows, tall = shape[0], max(STRIP_CELLS // shape[1] // BLOCK, 1) * BLOCK
        strips = (read(slice(top, min(top + tall, rows))) for top in range(0, rows, tall))
        parts = zip(*map(_by_block, strips), strict=True)
        lowest, highest, *shapes = (np.concatenate(each) for each in parts)
        near, wide = (max(round(side / BLOCK) | 1, 3) for side in (patch - BLOCK, REGION * patch))
        relief = maximum_filter(highest, wide) - minimum_filter(lowest, wide)
        slope, ruggedness = (_mean_about(each, near) for each in shapes)
        return cls(slope, ruggedness, np.where(relief >= 0, relief, np.nan))


@dataclass(frozen=True)
class Familiar:
    """The least and the most of each of `Measures` that still count as like the training ground."""

    bounds: dict[str, list[float]]
    is_measured: bool = True  # or else worked out from the little that an older model stored

    @classmethod
    def of(cls, ground: Ground) -> Familiar:
        """So all the ground that has labels is familiar."""
        measures = Measures.of(ground.heights.__getitem__, ground.heights.shape, ground.patch)
        seen, bounds = _blocks(ground.labels != UNKNOWN, False).any(axis=(1, 3)), {}
        for name, values in vars(measures).items():
            if len(found := values[seen & ~np.isnan(values)]):
                # A small DEM has little relief, wherever it lies.
                least = 0 if name == "relief" else float(found.min()) / LOW_LEEWAY
                bounds[name] = [least, float(found.max()) * LEEWAY]
        return cls(bounds)

    @classmethod
    def guessed(cls, scaling: Scaling) -> Familiar:
        """From the mean slope and ruggedness of the training patches, and their greatest relief."""
        ruggedness, slope, _ = scaling.spreads
        means = {"slope": slope, "ruggedness": ruggedness}
        bounds = {name: [mean / 4, mean * 3] for name, mean in means.items()}
        return cls(bounds | {"relief": [0, scaling.relief * LEEWAY]}, is_measured=False)

    def faults(self, measures: Measures) -> dict[str, np.ndarray]:
        """The blocks that are unfamiliar in each way."""
        found = dict[str, np.ndarray]()
        for name, (least, most) in self.bounds.items():
            values, (under, over) = getattr(measures, name), FAULTS[name]
            found |= {under: values < least, over: values > most}
        return found

    def strange_cells(self, ground: Ground) -> np.ndarray:
        """Whether each of its rows is unfamiliar."""
        measures = Measures.of(ground.heights.__getitem__, ground.heights.shape, ground.patch)
        return np.any(list(self.faults(measures).values()), axis=0)[tuple(ground.cells.T // BLOCK)]

    def strange_layer(self, heights: Layer, patch: int) -> tuple[Layer | None, str]:
        """1 in each block that is unfamiliar, if there are any, and the commonest fault."""
        grid = heights.grid
        level, _, columns = grid.whole
        faults = self.faults(
            Measures.of(lambda rows: heights.read((level, rows, columns))[0], grid.shape[1:], patch)
        )
        strange = np.any(list(faults.values()), axis=0)[None]
        if not strange.any():
            return None, ""
        blocks = in_blocks(grid, BLOCK)
        layer = Layer("unfamiliar", blocks, lambda window: strange[window].astype(np.float32))
        return layer, max(faults, key=lambda fault: faults[fault].sum())


def unlikeness(scaling: Scaling, relief: float, strips: Iterable[np.ndarray]) -> str:
    """How a DEM as a whole differs from the ground of an older model, if it does.

    Such a model stored only averages, and takes any smooth ground for a mine. `relief` is the DEM's
    usual relief over that of training, which is exactly 1 for the DEM that it was trained on.
    """
    if np.isclose(relief, 1, 1e-5):
        return ""
    totals = np.full((2, len(scaling.spreads)), 1e-9)
    for strip in (each for each in strips if min(each.shape) > 2 * RIM):
        sizes = np.abs([to_numpy(each) for each in morphometry(to_torch(strip))])
        totals += np.nansum(sizes, (1, 2)), np.isfinite(sizes).sum((1, 2))
    found = np.r_[relief, totals[0] / totals[1] / scaling.spreads]
    apart = np.log(found) / np.log(AS_A_WHOLE)
    worst = int(np.abs(apart).argmax())
    faults = FAULTS["ruggedness" if worst % 2 else "slope"]
    return faults[int(apart[worst] > 0)] if abs(apart[worst]) > 1 else ""


def _blocks(cells: np.ndarray, beyond: float) -> np.ndarray:
    """As (block row, row, block column, column)."""
    whole = np.pad(cells, [(0, -side % BLOCK) for side in cells.shape], constant_values=beyond)
    return whole.reshape(len(whole) // BLOCK, BLOCK, -1, BLOCK)


def _by_block(heights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each block's lowest and highest elevations, and the slope and ruggedness of its middle."""
    blocks = _blocks(heights, np.nan)
    lowest = np.fmin.reduce(np.fmin.reduce(blocks, 1, initial=np.inf), 2)
    highest = np.fmax.reduce(np.fmax.reduce(blocks, 1, initial=-np.inf), 2)

    def near(down: int, across: int) -> np.ndarray:
        return blocks[
            :, BASE + down : BLOCK - BASE + down, :, BASE + across : BLOCK - BASE + across
        ]

    north, south, west, east = (
        near(*step) - near(0, 0) for step in ((-BASE, 0), (BASE, 0), (0, -BASE), (0, BASE))
    )
    slope = np.hypot(south - north, east - west) / (2 * BASE)
    ruggedness = np.abs(north + south + west + east) / 4
    return lowest, highest, slope.mean(axis=(1, 3)), ruggedness.mean(axis=(1, 3))


def _mean_about(values: np.ndarray, side: int) -> np.ndarray:
    """NaN where under a quarter of the square has values."""
    total, share = (
        uniform_filter(each, side, float, "constant")
        for each in (np.nan_to_num(values), ~np.isnan(values))
    )
    return np.where(share >= 0.25, total.round(9) / share.clip(0.25), np.nan).astype(np.float32)
