"""Simulate a whole grid, a tile at a time, and count the ore of each realisation on the way."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy

from ..blockmodel.checks import Draw
from ..data.grid import WINDOW_CELLS, Window, first_cell
from ..data.layer import Layer
from ..feedback import InputError
from ..grids.tiles import tiled
from ..io.rasterwriter import RasterWriter, raster_paths
from ..kernels import kernel
from .distributions import HIGH, LOW
from .safeguards import CONFIDENCE
from .simulation import COLUMNS, BlockSimulation


@dataclass(frozen=True)
class Tally:
    """The count of ore blocks and the sum of their grades, in each realisation."""

    curve: np.ndarray  # (2, cut-offs, realisations), of the supported blocks
    targets: np.ndarray  # (2, targets, realisations), at the headline's cut-off

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.curve + other.curve, self.targets + other.targets)


def ranges(
    counted: np.ndarray, block_tonnes: float, metal_per_tonne: float, doubt: float
) -> pd.DataFrame:
    """Of either part of a `Tally`: the expected tonnes, grade and metal, and their 80% ranges.

    Those of tonnes and metal are widened by the `doubt` of the blind test.
    """
    blocks, grades = counted
    total = blocks.sum(axis=1)
    means = {
        "tonnes": block_tonnes * blocks.mean(axis=1),
        "grade": grades.sum(axis=1) / np.where(total, total, np.nan),
        "metal": block_tonnes * metal_per_tonne * grades.mean(axis=1),
    }
    each = {
        "tonnes": block_tonnes * blocks,
        "grade": grades / np.where(blocks, blocks, np.nan),
        "metal": block_tonnes * metal_per_tonne * grades,
    }
    columns: dict[str, np.ndarray] = {}
    for name, values in each.items():
        low, high = pd.DataFrame(values.T).quantile([LOW, HIGH]).to_numpy()
        if name != "grade":
            mean, more = means[name], doubt * scipy.special.ndtri(HIGH) * np.abs(means[name])
            low = np.maximum(mean - np.hypot(mean - low, more), np.minimum(low, 0))
            high = mean + np.hypot(high - mean, more)
        columns |= {f"{name}_low": low, name: means[name], f"{name}_high": high}
    return pd.DataFrame(columns)


@dataclass(frozen=True)
class Written:
    writers: dict[str, RasterWriter]  # by `COLUMNS`, and then by realisation
    tally: Tally
    draw: Draw  # of the supported blocks, with their means


def write_simulation(
    folder: Path,
    name: str,
    simulation: BlockSimulation,
    layers: list[Layer],
    cutoffs: np.ndarray,
    cutoff: float,
    kept: int,
) -> Written:
    """`layers` are the blocks' domains, which are NaN in the air, and perhaps their targets."""
    grid, draw = simulation.grid, Draw(simulation.grid)
    stems = [*COLUMNS, *(f"realisation_{number:03}" for number in range(1, kept + 1))]
    files = dict(zip(stems, raster_paths(folder, stems), strict=True))
    names = {stem: f"{name}_{stem}" for stem in ("low", "high", "chance")}
    work, tally = partial(_simulated, simulation, cutoffs, cutoff, kept), None
    with ExitStack() as stack:
        writers = {
            stem: stack.enter_context(RasterWriter(path, grid, names.get(stem, name)))
            for stem, path in files.items()
            if stem != "confidence"
        }
        support = writers["mean"].companion("confidence", files["confidence"], CONFIDENCE)
        for writer in writers.values():
            writer.companions["confidence"], writer.tags["ESTIMATED"] = support, "from samples"
        windows = grid.windows(WINDOW_CELLS * 10 // (10 + kept))
        for window, (values, counted) in tiled(work, layers, windows):
            for column, stem in enumerate(stems):
                writers.get(stem, support).write(window, values[column])
            draw.add(window, values[0], values[stems.index("confidence")], layers[0].read(window))
            tally = tally + counted if tally else counted
        if not (tally and support.count):
            raise InputError(
                f"No block has samples of {name} near it. Check that the grid ({grid.describe()}) "
                "covers the samples, or widen the search."
            )
    return Written(writers | {"confidence": support}, tally, draw)


def _simulated(
    simulation: BlockSimulation,
    cutoffs: np.ndarray,
    cutoff: float,
    kept: int,
    layers: list[Layer],
    window: Window,
) -> tuple[np.ndarray, Tally]:
    grid, (domains, *others), found = simulation.grid, layers, {}
    zones = np.nan_to_num(others[0].read(window), nan=-1).astype(int) if others else None
    count, zone_count = simulation.realisations, len(others[0].classes or ()) if others else 0
    levels, headline = cutoffs.astype(np.float32), np.array([cutoff], np.float32)
    nothing = Tally(np.zeros((2, len(cutoffs), count)), np.zeros((2, zone_count, count)))

    def observe(xyz: np.ndarray, confidence: np.ndarray, grades: np.ndarray) -> None:
        curve = _ore(grades, np.flatnonzero(confidence > 0), levels)
        targets = np.zeros_like(nothing.targets)
        if zones is not None:
            own = zones[*(grid.locate(xyz) - first_cell(window)).T]
            for zone in np.unique(own[own >= 0]):
                targets[:, zone] = _ore(grades, np.flatnonzero(own == zone), headline)[:, 0]
        found[tuple(xyz[0])] = Tally(curve, targets)

    values = simulation.over(window, domains.read(window), cutoff, kept, observe)
    # In an order that does not depend on which thread finished first.
    return np.moveaxis(values, -1, 0), sum((found[key] for key in sorted(found)), nothing)


@kernel
def _ore(grades: np.ndarray, rows: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
    total = np.zeros((2, len(cutoffs), grades.shape[1]))
    for first in range(0, len(rows), 1024):  # single precision is fast, and enough for so many
        part = np.zeros(total.shape, np.float32)
        for row in rows[first : first + 1024]:
            own = grades[row]
            for index, cutoff in enumerate(cutoffs):
                blocks, sums, any_ore = part[0, index], part[1, index], 0
                for number in range(len(own)):
                    is_ore = own[number] >= cutoff
                    blocks[number] += np.float32(is_ore)
                    sums[number] += np.float32(is_ore) * own[number]
                    any_ore |= is_ore
                if not any_ore:
                    break
        total += part
    return total
