"""Zeros that clipping has left around a survey. They would pass for a contact, or for a pit."""

from dataclasses import replace

import numpy as np

from ..data.grid import Window
from ..data.layer import Layer
from ..feedback import log

CLIFF = 5  # usual steps between cells; no ground and no field falls by so much to lie flat at zero
LINES, FEWEST_STEPS = 200, 8  # rows, and as many columns, that are read; steps to judge by


def without_zero_rim(layer: Layer) -> Layer:
    """With 0 as nodata, if the map drops abruptly to patches of it."""
    _, height, width = layer.grid.shape
    down, across = height // LINES + 1, width // LINES + 1
    rows, columns = [], []
    for window in layer.grid.windows():
        (values,) = layer.read(window)
        rows.append(values[-window[1].start % down :: down].copy())
        columns.append(values[:, ::across].copy())
    if not _has_cliffs(np.vstack(rows), np.vstack(columns).T):
        return layer
    log.warning("In '%s', 0 is taken as nodata, as the values drop abruptly to it.", layer.name)

    def read(window: Window) -> np.ndarray:
        values = layer.read(window)
        return np.where(values == 0, np.float32(np.nan), values)

    return replace(layer, read=read)


def _has_cliffs(*sets: np.ndarray) -> bool:
    cliffs, steps = [], []
    for lines in sets:
        for run in (lines, lines[:, ::-1]):
            padded = np.pad(run, [(0, 0), (1, 0)])  # so that a rim may be one cell wide
            first, second, third = padded[:, :-2], padded[:, 1:-1], padded[:, 2:]
            step = np.abs(third - second)
            cliffs.append(step[(first == 0) & (second == 0) & (step > 0)])
        steps.append(step[(second != 0) & (third != 0) & (step > 0)])
    cliff, usual = np.concatenate(cliffs), np.concatenate(steps)
    is_enough = min(len(cliff), len(usual)) >= FEWEST_STEPS
    return is_enough and bool(np.median(cliff) > CLIFF * np.median(usual))
