"""Which blocks the holes support, in a model that does not say: plain kriging, or an import."""

from dataclasses import replace
from functools import cache

import numpy as np

from ..data.grid import Window, shape_of
from ..data.layer import CONFIDENCE, Layer
from ..data.samples import Samples
from ..feedback import InputError
from ..geostats.pattern import Pattern
from ..geostats.surroundings import Surroundings
from ..io.points import read_points
from ..io.tables import TableInput
from .resources import UNCLASSIFIED

CLASSES = {0: "unsupported", UNCLASSIFIED: "not classified"}
MOST_OVERHANG = 0.5  # gaps outside the drilled ground, as in the default kriging


def with_support(layer: Layer, holes: TableInput | None = None) -> Layer:
    """With classes of confidence: its own, or from its samples, or else from the given `holes`."""
    if CONFIDENCE in layer.companions:
        return layer
    if layer.recipe:
        samples = layer.recipe.samples
    elif holes is not None:
        samples = _samples_in(layer, holes)
    else:
        return layer
    grid, pattern = layer.grid, Pattern.of(samples)
    around = Surroundings(replace(samples, values=np.zeros((len(samples), 1))), pattern, None)

    @cache  # at a bit for each block, since a tool reads its model several times
    def packed(window: Window) -> np.ndarray:
        overhang = around.predict_grid(grid, window, ~np.isnan(layer.read(window)))[..., -1]
        is_supported, part = overhang < MOST_OVERHANG * pattern.gap, grid.part(window)
        # A block that is larger than the gap may hold samples far from its centre.
        cells = part.locate(samples.xyz)
        is_supported[*cells[part.holds(cells)].T] = True
        return np.packbits(is_supported, axis=-1)

    def read(window: Window) -> np.ndarray:
        bits = np.unpackbits(packed(window), axis=-1, count=shape_of(window)[2])
        return bits * np.float32(UNCLASSIFIED)

    classes = Layer(f"{layer.name}_{CONFIDENCE}", grid, read, CLASSES)
    return replace(layer, companions={**layer.companions, CONFIDENCE: classes})


def _samples_in(layer: Layer, holes: TableInput) -> Samples:
    grid, points = layer.grid, read_points(holes, crs=layer.grid.crs)
    samples = points.located()
    if not (points.is_3d and grid.holds(grid.locate(samples.xyz)).any()):
        raise InputError(
            f"No sample of '{points.table.name}' lies among the blocks of '{layer.name}'. Give the "
            "composites of this deposit, and check the CRS and elevations of both."
        )
    return samples


def countable(layer: Layer, holes: TableInput | None) -> Layer:
    """As `with_support`. An estimate that has lost its samples and its classes is refused."""
    if (layer := with_support(layer, holes)).altered and CONFIDENCE not in layer.companions:
        raise InputError(
            f"'{layer.name}' was estimated from holes, but no longer shows which blocks they "
            "support. It was clipped, edited, given another CRS, or moved without the files beside "
            "it. Give the composites as SAMPLES. To count every block, set ALL_BLOCKS."
        )
    return layer


def without_support(layer: Layer) -> Layer:
    """With no classes of confidence, so that all of its blocks count."""
    kept = {role: each for role, each in layer.companions.items() if role != CONFIDENCE}
    return replace(layer, companions=kept)
