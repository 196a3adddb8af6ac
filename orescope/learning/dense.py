"""Run and train small networks of dense layers on the CPU, without torch.

Torch spends longer on starting each step of such a network than on its sums, and holds the GIL
meanwhile. These kernels give its results to within rounding.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..kernels import kernel
from .products import BLOCK, product

type Weights = dict[str, np.ndarray]  # as torch names and shapes them

TILE = 16  # patches that go through the layers together, and stay in the processor's cache

# Where a layer's matrix lies among the weights, and its inputs and outputs among a tile's values.
# Values go place by place. A last layer is linear, so it reads the mean of the `pooled` places.
_LAYER = np.dtype(
    [(name, int) for name in ("weights", "source", "inputs", "outputs", "places", "pooled")]
    + [(name, int) for name in ("tall", "wide", "reads", "units")]
    + [("is_first", bool), ("is_last", bool)]
)


class Branch(NamedTuple):
    """Layers, with ReLU between them, whose one output is averaged over some places in a patch.

    A network is the sum of its branches, and takes patches as (rows, points, channels).
    """

    taps: np.ndarray  # the points that each place reads, as (places, taps)
    layers: dict[str, int]  # the name and the units of each


def centre_copies(patches: np.ndarray) -> np.ndarray:
    """Which (point, channel) equals the first point's in every patch."""
    return (patches == patches[:, :1]).all(axis=0)


class Layout:
    """A network's weights as one vector of padded matrices.

    Each layer passes on a constant 1, whose weights are the next layer's biases. Inputs that are
    `copies` of the centre are read once, with the sum of their weights.
    """

    def __init__(self, branches: Sequence[Branch], copies: np.ndarray) -> None:
        columns = np.arange(copies.size).reshape(copies.shape)
        columns = np.where(copies, columns[0], columns)
        self.slots: Weights = {}  # of each weight in the vector
        layers, gathers, self.constants, size, used = [], [], [], 0, 0
        for taps, units_of in branches:
            places = len(taps)
            read, rows = np.unique(columns[taps].reshape(places, -1), axis=1, return_inverse=True)
            sizes = [read.shape[1], *units_of.values()]
            gathers.append(read.ravel())
            for number, (name, (reads, units)) in enumerate(
                zip(units_of, pairwise(sizes), strict=True), 1
            ):
                tall, wide, is_last = _padded(reads), _padded(units), number == len(units_of)
                slots = size + np.arange(tall * wide).reshape(tall, wide)
                self.slots[f"{name}.weight"] = slots[rows, :units].T
                self.slots[f"{name}.bias"] = slots[reads, :units]
                self.constants.append(slots[reads, units])
                pooled, places = (places, 1) if is_last else (1, places)
                source, inputs = used, used + (pooled > 1) * TILE * pooled * tall
                used = inputs + TILE * places * tall
                sides = places, pooled, tall, wide, reads + 1, units
                layers.append((size, source, inputs, used, *sides, number == 1, is_last))
                size, rows = size + slots.size, np.arange(units)
            used += TILE * BLOCK
        self.plan = np.array(layers, _LAYER), np.concatenate(gathers).astype(np.uint32), used
        self._all = np.concatenate([each.ravel() for each in self.slots.values()])
        self.counts = np.bincount(self._all, minlength=size).astype(np.float32)

    def packed(self, weights: Weights) -> np.ndarray:
        values = np.concatenate([weights[name].ravel() for name in self.slots])
        vector = np.bincount(self._all, values, len(self.counts)).astype(np.float32)
        vector[self.constants] = 1
        return vector

    def outputs(self, vectors: np.ndarray, patches: np.ndarray) -> np.ndarray:
        """Of (networks, weights), as (networks, rows)."""
        return _outputs(self.plan, vectors, _flat(patches))


def outputs(
    branches: Sequence[Branch], networks: Sequence[Weights], patches: np.ndarray
) -> np.ndarray:
    """As (networks, rows)."""
    layout = Layout(branches, centre_copies(patches))
    return layout.outputs(np.array([layout.packed(each) for each in networks]), patches)


class Training:
    """Adam (Kingma and Ba, 2015) on the log loss, with torch's default settings."""

    def __init__(self, layout: Layout, start: Weights, rate: float) -> None:
        self.layout, self.start, self.vector = layout, start, layout.packed(start)
        self._first, self._steps = self.vector.copy(), 0
        self._moments = np.zeros((2, len(self.vector)), np.float32)
        # Weights that were summed all have the same gradient, so their sum moves that much faster.
        self._rates = np.float32(rate) * layout.counts

    def epoch(
        self,
        patches: np.ndarray,
        labels: np.ndarray,
        offset: np.ndarray,
        order: np.ndarray,
        size: int,
    ) -> np.ndarray:
        """Learn from batches of `size` rows. Gives each row's log odds when it was met."""
        data = _flat(patches), labels.astype(np.float32), offset.astype(np.float32)
        state = self.vector, self._moments, self._rates, self._steps
        self._steps += -(-len(order) // size)
        return _epoch(self.layout.plan, *state, *data, order, size)

    def weights(self) -> Weights:
        moved = (self.vector - self._first) / self.layout.counts.clip(1)
        return {name: self.start[name] + moved[slots] for name, slots in self.layout.slots.items()}


def _padded(units: int) -> int:
    """With room for the constant."""
    return (units // BLOCK + 1) * BLOCK


def _flat(patches: np.ndarray) -> np.ndarray:
    _, points, channels = patches.shape
    return np.ascontiguousarray(patches, np.float32).reshape(-1, points * channels)


@kernel
def _matrix(vector: np.ndarray, start: int, rows: int, columns: int) -> np.ndarray:
    return vector[start : start + rows * columns].reshape(rows, columns)


@kernel
def _gather(plan: tuple, values: np.ndarray, patches: np.ndarray, rows: np.ndarray) -> None:
    """Fill each branch's inputs. The `values` start as ones, which gives the constant."""
    layers, columns, _ = plan
    for layer in layers:
        if layer.is_first:
            inputs = _matrix(values, layer.inputs, TILE * layer.places, layer.tall)
            reads = _matrix(columns, 0, layer.places, layer.reads - 1)
            columns = columns[reads.size :]
            for number, row in enumerate(rows):
                for place in range(len(reads)):
                    line = np.uint64(place * TILE + number)
                    for each in range(reads.shape[1]):
                        inputs[line, each] = patches[np.uint64(row), reads[place, each]]


@kernel
def _forward(layers: np.ndarray, vector: np.ndarray, values: np.ndarray, odds: np.ndarray) -> None:
    """Add the outputs for a tile to `odds`."""
    for layer in layers:
        rows = TILE * layer.places
        result = _matrix(values, layer.outputs, rows, layer.wide)
        inputs = _matrix(values, layer.inputs, rows, layer.tall)
        if layer.pooled > 1:
            size, share = inputs.size, np.float32(1 / layer.pooled)
            mean = values[layer.inputs : layer.outputs]
            mean[:] = 0
            for place in range(layer.pooled):
                part = values[layer.source + place * size :]
                for each in range(size):
                    mean[each] += share * part[each]
        matrix = _matrix(vector, layer.weights, layer.reads, layer.wide)
        product(result, inputs, matrix, False, -np.inf if layer.is_last else 0.0)
        if layer.is_last:
            for row in range(len(odds)):
                odds[row] += result[row, 0]


@kernel
def _outputs(plan: tuple, vectors: np.ndarray, patches: np.ndarray) -> np.ndarray:
    values, rows = np.ones(plan[2], np.float32), np.arange(len(patches))
    odds = np.zeros((len(vectors), len(patches)), np.float32)
    for first in range(0, len(patches), TILE):
        _gather(plan, values, patches, rows[first : first + TILE])
        for network in range(len(vectors)):
            _forward(plan[0], vectors[network], values, odds[network][first : first + TILE])
    return odds


@kernel
def _backward(
    layers: np.ndarray,
    transposed: np.ndarray,
    values: np.ndarray,
    errors: np.ndarray,
    slopes: np.ndarray,
    spare: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """Add a tile's share to the gradient. `slopes` are laid out as the `values` are."""
    for number in range(len(layers) - 1, -1, -1):
        layer = layers[number]
        rows = TILE * layer.places
        after = _matrix(slopes, layer.outputs, rows, layer.wide)
        if layer.is_last:
            for row in range(TILE):
                after[row, 0] = errors[row]
        inputs = _matrix(values, layer.inputs, rows, layer.tall)
        total = _matrix(gradient, layer.weights, layer.tall, layer.wide)
        product(total, inputs.T, after, True, -np.inf)
        if not layer.is_first:
            matrix = _matrix(transposed, layer.weights, layer.units, layer.tall)
            product(_matrix(spare, 0, rows, layer.tall), after, matrix, False, -np.inf)
            size, share = inputs.size, np.float32(1 / layer.pooled)
            for place in range(layer.pooled):
                start = layer.source + place * size
                before, active = slopes[start:], values[start:]
                for each in range(size):
                    before[each] = share * spare[each] * np.float32(active[each] > 0)


@kernel
def _epoch(
    plan: tuple,
    vector: np.ndarray,
    moments: np.ndarray,
    rates: np.ndarray,
    steps: int,
    patches: np.ndarray,
    labels: np.ndarray,
    offset: np.ndarray,
    order: np.ndarray,
    size: int,
) -> np.ndarray:
    layers, met = plan[0], np.empty(len(patches), np.float32)
    values, slopes = np.ones(plan[2], np.float32), np.zeros(plan[2], np.float32)
    spare = np.empty(plan[2], np.float32)
    gradient, transposed = np.zeros(len(vector), np.float32), np.zeros(len(vector), np.float32)
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        _transpose(layers, vector, transposed)
        for first in range(0, len(batch), TILE):
            rows = batch[first : first + TILE]
            odds, errors = np.zeros(TILE, np.float32), np.zeros(TILE, np.float32)
            _gather(plan, values, patches, rows)
            _forward(layers, vector, values, odds)
            for number, row in enumerate(rows):
                met[row] = odds[number] + offset[row]
                errors[number] = (1 / (1 + np.exp(-met[row])) - labels[row]) / len(batch)
            _backward(layers, transposed, values, errors, slopes, spare, gradient)
        steps += 1
        _adam(vector, gradient, moments[0], moments[1], rates, steps)
    return met


@kernel
def _transpose(layers: np.ndarray, vector: np.ndarray, transposed: np.ndarray) -> None:
    for layer in layers:
        if not layer.is_first:
            matrix = _matrix(vector, layer.weights, layer.tall, layer.wide)
            result = _matrix(transposed, layer.weights, layer.wide, layer.tall)
            for unit in range(layer.units):
                for read in range(layer.reads):
                    result[unit, read] = matrix[read, unit]


@kernel
def _adam(
    vector: np.ndarray,
    gradient: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    rates: np.ndarray,
    step: int,
) -> None:
    """One step, which also clears the gradient."""
    single = np.float32
    first, second = single(1 / (1 - 0.9**step)), single(1 / (1 - 0.999**step))
    for each in range(len(vector)):
        slope, gradient[each] = gradient[each], 0
        mean = means[each] + single(0.1) * (slope - means[each])
        means[each] = mean if abs(mean) > single(1e-30) else single(0)  # smaller numbers are slow
        squares[each] += single(0.001) * (slope * slope - squares[each])
        vector[each] -= (
            rates[each] * first * mean / (np.sqrt(second * squares[each]) + single(1e-8))
        )
