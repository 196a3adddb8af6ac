"""What lies around each cell of a map: means of its layers, at several scales.

Each is a Gaussian mean over the cells that have a value. It is worked out once for the whole map,
on a coarser lattice, so that it is smooth and no window has a seam.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
import scipy
from pyproj import CRS

from ..data.coordinates import reproject
from ..data.grid import Grid, Window, cells_of
from ..data.layer import Layer, SampledLayer
from ..data.rounding import significant
from ..feedback import InputError

NEAREST = 0.01  # of a map's width: the deviation of the narrowest Gaussian
# Each statistic, with its scale as a multiple of that.
OF_MEASUREMENTS = ("mean", 1), ("mean", 4), ("residual", 2), ("roughness", 1)
OF_CLASSES = ("share", 1), ("share", 4), ("variety", 1), ("variety", 4)
MOST_SHARES = 24  # the classes that cover most ground
MOST_VALUES = 200_000_000  # on the lattice; only a far wider map than that of training has more


@dataclass(frozen=True)
class Around:
    """How a derived layer is made. Its field names are part of the stored format."""

    # "mean"; "residual", the cell less that mean; "roughness", the standard deviation; a class's
    # "share"; the "variety" of classes; or "nearness", which is the distance to the `sites`.
    statistic: str
    parent: int = -1  # the layer that it is made from
    scale: float = 0.0  # the Gaussian's deviation, in map units
    classes: list[str] = field(default_factory=list)
    sites: list[list[float]] = field(default_factory=list)  # (east, north, 0) of known deposits
    crs: str | None = None  # of those, as WKT


@dataclass(frozen=True)
class Surrounding(SampledLayer):
    made: Around = field(kw_only=True)


def usual_surroundings(layers: list[Layer], area: float) -> list[Around]:
    """For a map whose evidence covers `area` square map units.

    Kriged layers get none: they are smooth already, and differ from fold to fold.
    """
    nearest = significant(max(NEAREST * np.sqrt(area), 0.7 * layers[0].grid.spacing[1:].max()), 2)
    found = []
    for index, layer in enumerate(layers):
        if layer.recipe:
            continue
        common = _commonest(layer) if layer.classes else []
        for statistic, times in OF_CLASSES if layer.classes else OF_MEASUREMENTS:
            groups = [[name] for name in common] if statistic == "share" else [common]
            found += [Around(statistic, index, times * nearest, each) for each in groups]
    return found


def _commonest(layer: Layer) -> list[str]:
    parts = (pd.Series(layer.read(each).ravel()).value_counts() for each in layer.grid.windows())
    counts, names = pd.concat(parts).groupby(level=0).sum(), layer.classes or {}
    return [names[int(code)] for code in counts.nlargest(MOST_SHARES).index if code in names]


def surroundings(layers: list[Layer], wanted: list[Around]) -> Iterator[Layer]:
    """Nothing is worked out until it is read."""
    grid = layers[0].grid
    lattice = Lattice(grid, min((each.scale for each in wanted if each.scale), default=0.0))
    if np.prod(lattice.shape) * sum(each.scale > 0 for each in wanted) > MOST_VALUES:
        raise InputError(
            f"The map ({grid.describe()}) is too large for the scales that the model learned at. "
            "Clip the rasters, or train on a region of about this size."
        )
    means = [
        Means(layer, lattice, {name for a in wanted if a.parent == index for name in a.classes})
        for index, layer in enumerate(layers)
    ]
    for made in wanted:
        if made.statistic == "nearness":
            name, reader = "distance to known deposits", _Distances(grid, made)
        else:
            words = [layers[made.parent].name, made.statistic, f"{made.scale:g}"]
            name, reader = ", ".join(words), _Statistic(means[made.parent], made)  # type: ignore[assignment]
        yield Surrounding(name, grid, reader.read, derived=True, made=made, sampled=reader.at)


class Lattice:
    """Blocks of whole cells, half as wide as the narrowest Gaussian."""

    def __init__(self, grid: Grid, nearest: float) -> None:
        self.strides = (nearest / 2 // grid.spacing[1:]).clip(1).astype(int)
        self.shape = tuple(-(-np.array(grid.shape[1:]) // self.strides))
        self.spacing = grid.spacing[1:] * self.strides

    def nodes(self, window: Window) -> np.ndarray:
        """The flat index of the block that holds each cell."""
        rows, columns = np.ogrid[window[1:]]
        return (rows // self.strides[0] * self.shape[1] + columns // self.strides[1]).ravel()

    def smoothed(self, sums: np.ndarray, scale: float) -> np.ndarray:
        return scipy.ndimage.gaussian_filter(
            sums.reshape(self.shape), scale / self.spacing, mode="constant", truncate=3.5
        )

    def _between(self, axis: int, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The nodes on either side of some rows or columns, and the weight of the second."""
        place = ((cells + 0.5) / self.strides[axis] - 0.5).clip(0, self.shape[axis] - 1)
        return place.astype(int), np.ceil(place).astype(int), (place % 1).astype(np.float32)

    def read(self, values: np.ndarray, window: Window) -> np.ndarray:
        above, below, down = self._between(0, np.r_[window[1]])
        left, right, along = self._between(1, np.r_[window[2]])
        rows = values[above[0] : below[-1] + 1]
        rows = _mixed(rows[:, left], rows[:, right], along)
        return _mixed(rows[above - above[0]], rows[below - above[0]], down[:, None])[None]

    def at(self, values: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """The same, to the last bit."""
        *rows, down = self._between(0, cells[:, 1])
        left, right, along = self._between(1, cells[:, 2])
        above, below = (_mixed(values[row, left], values[row, right], along) for row in rows)
        return _mixed(above, below, down)


def _mixed(first: np.ndarray, second: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return first + weight * (second - first)


class Means:
    """One layer's sums on the lattice, from a single pass, and their Gaussian means."""

    def __init__(self, layer: Layer, lattice: Lattice, classes: set[str]) -> None:
        self.layer, self.lattice, self.classes = layer, lattice, sorted(classes)
        self._sums, self._count = cache(self._summed), cache(self._counted)
        self.share = cache(self._share)

    def _summed(self) -> np.ndarray:
        """Of 1, and then of the value and its square, or of each class."""
        size, known = int(np.prod(self.lattice.shape)), self.layer.codes
        codes = pd.Index([known.get(name, -0.5 - n) for n, name in enumerate(self.classes)], float)
        sums = np.zeros((1 + (len(codes) if self.layer.classes else 2), size))
        for window in self.layer.grid.windows():
            values = self.layer.read(window).ravel()
            nodes = self.lattice.nodes(window)[present := ~np.isnan(values)]
            values = values[present].astype(float)
            if self.layer.classes:
                keys = (codes.get_indexer(values) + 1) * size + nodes
                counts = np.bincount(keys, minlength=sums.size).reshape(sums.shape)
                sums += np.vstack([counts.sum(axis=0), counts[1:]])
            else:
                sums += [np.bincount(nodes, each, size) for each in (None, values, values**2)]
        return sums

    def _counted(self, scale: float) -> np.ndarray:
        count = self.lattice.smoothed(self._sums()[0], scale)
        return np.where(count > 0, count, np.nan)

    def of(self, row: int, scale: float) -> np.ndarray:
        return self.lattice.smoothed(self._sums()[row], scale) / self._count(scale)

    def _share(self, name: str, scale: float) -> np.ndarray:
        return self.of(1 + self.classes.index(name), scale).astype(np.float32)


class _Statistic:
    def __init__(self, means: Means, made: Around) -> None:
        self.means, self.made, self.values = means, made, cache(self._values)

    def _values(self) -> np.ndarray:
        means, made = self.means, self.made
        if made.statistic == "share":
            return means.share(made.classes[0], made.scale)
        if made.statistic == "variety":  # the chance that two cells differ (Simpson, 1949)
            same = np.sum([means.share(name, made.scale) ** 2 for name in made.classes], axis=0)
            return (1 - same).round(3)
        values = means.of(1, made.scale)
        if made.statistic == "roughness":
            variance = means.of(2, made.scale) - values**2
            values = np.sqrt(np.where(variance <= 1e-13 * values**2, 0, variance))  # rounding
        return values.astype(np.float32)

    def read(self, window: Window) -> np.ndarray:
        values = self.means.lattice.read(self.values(), window)
        is_residual = self.made.statistic == "residual"
        return self.means.layer.read(window) - values if is_residual else values

    def at(self, cells: np.ndarray) -> np.ndarray:
        values = self.means.lattice.at(self.values(), cells)
        return self.means.layer.at(cells) - values if self.made.statistic == "residual" else values


class _Distances:
    def __init__(self, grid: Grid, made: Around) -> None:
        sites = reproject(np.array(made.sites), CRS(made.crs) if made.crs else None, grid.crs)
        self.grid, self.tree = grid, scipy.spatial.KDTree(sites[:, :2].clip(-1e9, 1e9))

    def read(self, window: Window) -> np.ndarray:
        return self.at(cells_of(window))

    def at(self, cells: np.ndarray) -> np.ndarray:
        return self.tree.query(self.grid.centres(cells)[..., :2])[0].astype(np.float32)
