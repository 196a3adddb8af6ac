"""What a network sees: a block and the blocks around it, with each layer on a common scale."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..evidence.layers import Layer
from ..geostats.samples import hole_spacing
from ..grid import Grid

USUAL_REACH = 2  # blocks, where no holes give a scale
LARGEST_INPUT = 5.0  # deviations; a network is not asked to extrapolate past it


@dataclass(frozen=True)
class Predictor:
    """A class layer gives a channel per class. Grades are taken on a near-logarithmic scale."""

    name: str
    required: bool  # no score is given where it is missing
    classes: list[str] | None = None
    knee: float = 1.0  # values are linear below it
    mean: float = 0.0
    deviation: float = 1.0
    derived: bool = False  # a by-product of the anchor, not a raster of its own

    @classmethod
    def fitted(cls, layer: Layer, values: np.ndarray, required: bool) -> "Predictor":
        plain = cls(layer.name, required, derived=layer.derived)
        if layer.classes:
            return replace(plain, classes=list(layer.classes.values()))
        values = values[~np.isnan(values)].astype(float)
        if not len(values) or not np.ptp(values):
            return replace(plain, deviation=1e30)  # nothing can be learned from it, so it reads 0
        knee = float(0.1 * values.mean() if values.min() >= 0 else values.std())
        scaled = np.arcsinh(values / knee)
        return replace(plain, knee=knee, mean=float(scaled.mean()), deviation=float(scaled.std()))

    @property
    def width(self) -> int:
        return len(self.classes) if self.classes else 1

    def encode(self, values: np.ndarray, layer: Layer) -> np.ndarray:
        """Channels in a new last axis, NaN where missing. Classes are matched by name."""
        if self.classes is None:
            return ((np.arcsinh(values / self.knee) - self.mean) / self.deviation)[..., None]
        codes = {name: code for code, name in (layer.classes or {}).items()}
        matches = values[..., None] == np.array([codes.get(name, np.nan) for name in self.classes])
        return np.where(np.isnan(values)[..., None], np.float32(np.nan), matches)


def reach_of(layers: list[Layer]) -> float:
    """How far a patch looks from its centre: about as far as the next hole."""
    spacings = [hole_spacing(layer.recipe.samples) for layer in layers if layer.recipe]
    return min(
        filter(None, spacings), default=USUAL_REACH * float(layers[0].grid.spacing[1:].max())
    )


def offsets_of(grid: Grid, reach: float) -> np.ndarray:
    """The (level, row, column) steps of a patch, its centre first. A `reach` of 0 has no others."""
    if not reach:
        return np.zeros((1, 3), int)
    strides = np.rint(reach / grid.spacing).clip(1, grid.shape).astype(int)
    steps = (0, -1, 1)
    return np.array(list(product(steps if grid.is_3d else [0], steps, steps))) * strides


def filled(patches: np.ndarray) -> np.ndarray:
    """Encoded (rows, points, channels) without gaps: a centre takes the mean, others take it."""
    centre = np.nan_to_num(patches[:, :1])
    return np.where(np.isnan(patches), centre, patches).clip(-LARGEST_INPUT, LARGEST_INPUT)
