"""Subtract two aligned DEMs, a strip at a time."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy

from ..feedback import steps
from .coregistration import Alignment, powers
from .detection import averaged
from .noise import block_sums, some_of
from .overlap import Overlap, Sheet

WIDE_GAP = 5  # blocks across; a narrower gap is bridged


@dataclass(frozen=True)
class Difference:
    """After less before, in metres: for every cell, and averaged over blocks of cells."""

    cells: Sheet
    means: np.ndarray  # 0 in gaps
    counts: np.ndarray  # of cells with a value, or in a small gap
    slopes: np.ndarray  # down the rows and along them, in metres per metre
    roughness: np.ndarray  # the squares of slope and of curvature

    @classmethod
    def of(cls, overlap: Overlap, found: Alignment, block: int, folder: Path | None) -> Difference:
        _, height, width = overlap.grid.shape
        sheet, columns, parts = Sheet((height, width), folder), np.arange(width), []
        tall = block * max(250_000 // (width * block), 8)
        for top in steps(range(0, height, tall)):
            rows = np.arange(top, min(top + tall, height))
            before = overlap.before.at(rows, columns)
            values = overlap.moved(rows, columns, found.shift, found.turn) - before
            values -= found.height(rows, columns, (height, width))
            sheet.append(values)
            is_gap = np.isnan(values)
            before += values / 2
            values[is_gap] = before[is_gap] = 0
            parts.append([block_sums(each, block) for each in (values, before, ~is_gap)])
        sums, surface, counts = (
            np.vstack(each).astype(np.float32) for each in zip(*parts, strict=True)
        )
        with np.errstate(invalid="ignore"):
            padded = np.pad(surface / counts, 3, constant_values=np.nan)

        def near(down: int, across: int) -> np.ndarray:
            return padded[3 + down :, 3 + across :][: len(sums), : sums.shape[1]]

        runs = (2 * block * overlap.metres * overlap.grid.spacing[1:]).tolist()
        slopes = np.array(
            [(near(1, 0) - near(-1, 0)) / runs[0], (near(0, 1) - near(0, -1)) / runs[1]]
        )
        # The cell itself takes no part, or its own noise would pass for rough ground.
        inner, outer = (near(k, 0) + near(-k, 0) + near(0, k) + near(0, -k) for k in (1, 3))
        roughness = np.array([slopes[0] ** 2 + slopes[1] ** 2, ((inner - outer) / 4) ** 2])
        for each in roughness:  # beside a gap, the ground is taken to be rather rough
            known = some_of(each, ~(is_unknown := np.isnan(each)))
            each[is_unknown] = np.percentile(known, 90) if len(known) else 0
        slopes[np.isnan(slopes)] = 0
        return cls(sheet, *_bridged(sums, counts, block), slopes, roughness)

    def less(self, level: float) -> np.ndarray:
        return (self.means - np.float32(level)) * (self.counts > 0)

    def level(self, stable: np.ndarray) -> float:
        """The mean of the stable ground, unmoved by spikes."""
        low, high = np.percentile(some_of(self.means, stable), [0.1, 99.9]).tolist()
        return float(self.means[stable].clip(low, high).mean(dtype=float))

    def effects(self, found: Alignment) -> list[np.ndarray]:
        """Maps of what each unknown of the alignment does to the difference."""
        shape = self.means.shape
        rows, columns = np.arange(shape[0])[:, None], np.arange(shape[1])
        terms = powers(rows, columns, shape, len(found.surface))
        effects = [np.broadcast_to(each, shape) for each in terms]
        if found.shift.any():
            effects += list(np.tensordot(found.axes.T.astype(np.float32), self.slopes, 1))
        if found.turn:
            _, down, across = powers(rows, columns, shape, 3)
            effects.append(self.slopes[0] * across - self.slopes[1] * down * (shape[0] / shape[1]))
        return effects


def _bridged(sums: np.ndarray, counts: np.ndarray, block: int) -> tuple[np.ndarray, np.ndarray]:
    """Means and counts. Small gaps take the change around them, or volumes would be short."""
    means, inner = sums / counts.clip(1), slice(WIDE_GAP, -WIDE_GAP)
    is_gap = np.pad(counts == 0, WIDE_GAP, constant_values=True)
    # With one block more on each side, as those along a wide gap are partly in it.
    is_wide = scipy.ndimage.maximum_filter(
        scipy.ndimage.minimum_filter(is_gap, WIDE_GAP), WIDE_GAP + 2
    )
    is_bridged = (counts < block**2) & ~is_wide[inner, inner]
    if (is_empty := is_bridged & (counts == 0)).any():
        total, count = (averaged(each, WIDE_GAP)[is_empty] for each in (sums, counts))
        means[is_empty] = total / count
    return means, np.where(is_bridged, np.float32(block**2), counts)
