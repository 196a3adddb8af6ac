"""Two DEMs on one grid, where the later one can be moved by any fraction of a cell."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..data.coordinates import reproject
from ..data.grid import Grid, Window
from ..data.layer import Layer
from ..data.projections import same_crs, unit_length
from ..feedback import InputError, stage, steps
from .dems import Dem, check_size, resampled

IN_MEMORY = 8_000_000  # cells; a larger sheet is kept on disk
COARSER = 1.2  # times larger cells, for the later DEM to give the grid


class Sheet:
    """Values on a grid, written once from the top, and then read at any rows and columns."""

    def __init__(self, shape: tuple[int, ...], folder: Path | None) -> None:
        self.shape, self._rows = shape, 0
        is_small = shape[0] * shape[1] <= IN_MEMORY
        self._held = np.empty(shape, np.float32) if is_small else None
        self._file: Any = None if is_small else tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def __del__(self) -> None:
        if self._file:
            self._file.close()

    def append(self, values: np.ndarray) -> None:
        if self._held is None:
            self._file.write(np.ascontiguousarray(values, np.float32).data)
        else:
            self._held[self._rows : self._rows + len(values)] = values
        self._rows += len(values)

    def _values(self) -> np.ndarray:
        if self._held is not None:
            return self._held
        self._file.flush()  # It is mapped for one read at a time, so that its pages do not pile up.
        return np.memmap(self._file, np.float32, "r", shape=self.shape)

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Where rising `rows` and `columns` cross. It is NaN off the sheet."""
        values, found = self._values(), np.full((len(rows), len(columns)), np.nan, np.float32)
        down = slice(*np.searchsorted(rows, [0, self.shape[0]]))
        across = slice(*np.searchsorted(columns, [0, self.shape[1]]))
        first, second = _sliced(rows[down]), _sliced(columns[across])
        is_scattered = not (isinstance(first, slice) or isinstance(second, slice))
        found[down, across] = values[rows[down, None] if is_scattered else first, second]
        return found

    def between(self, rows: np.ndarray, columns: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """At those cells plus `shift`, in rows and columns."""
        whole = np.floor(shift + 1e-4).astype(int)
        taps = [np.arange(-1, 3) if part > 1e-4 else np.zeros(1, int) for part in shift - whole]
        wanted = [rows + whole[0], columns + whole[1]]
        read = [np.unique(own[:, None] + each) for own, each in zip(wanted, taps, strict=True)]
        values = self.at(*read)
        for axis, t in enumerate((shift - whole).tolist()):
            if len(taps[axis]) > 1:
                place = np.searchsorted(read[axis], wanted[axis])
                a, b, c, d = (
                    values[(slice(None),) * axis + (_sliced(place + k),)] for k in taps[axis]
                )
                values = _interpolated(a, b, c, d, t)
        return values

    def picked(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """At cells that need not line up. It is NaN off the sheet."""
        height, width = self.shape
        found = np.asarray(self._values()).ravel().take(rows * width + columns, mode="clip")
        found[(rows < 0) | (rows >= height) | (columns < 0) | (columns >= width)] = np.nan
        return found

    def sampled(self, places: np.ndarray) -> np.ndarray:
        """As `between`, at any `places`, whose first axis has the row and the column."""
        rows, columns = whole = np.floor(places).astype(int)
        down, across = (places - whole).astype(np.float32)

        def along(column: int) -> np.ndarray:
            a, b, c, d = (self.picked(rows + row, columns + column) for row in range(-1, 3))
            return _interpolated(a, b, c, d, down)

        a, b, c, d = map(along, range(-1, 3))
        return _interpolated(a, b, c, d, across)


def _interpolated(
    a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray, t: float | np.ndarray
) -> np.ndarray:
    """A share `t` of the way from b to c, on a parabola.

    It bends only as far as both sides agree (van Leer's limiter). A cubic would overshoot at a
    pit's edge, and draw a rim of fill around it.
    """
    rise = c - b
    first, second = b - a - rise, rise - d + c
    agreed = first * second
    bend = np.divide(agreed, first + second, out=np.zeros_like(b), where=agreed > 0)
    return b + (rise * t + bend * (t * (1 - t)))


def _sliced(index: np.ndarray) -> Any:
    """Evenly spaced indices as a slice, which reads many times faster."""
    if len(index) < 2 or np.ptp(steps := np.diff(index)):
        return index
    return slice(index[0], index[-1] + 1, steps[0])


@dataclass(frozen=True)
class Overlap:
    grid: Grid  # true to scale
    before: Sheet  # metres
    after: Sheet
    offset: np.ndarray  # rows and columns from a cell of the grid to its place in `after`

    @classmethod
    def of(cls, before: Dem, after: Dem, folder: Path | None = None) -> Overlap:
        """On the cells of the earlier DEM, unless the later one's are coarser."""
        if (before.crs is None) != (after.crs is None):
            raise InputError(
                f"Of '{before.name}' and '{after.name}', only one has a CRS. Give the other's."
            )
        ratio = np.sqrt(after.spacing.prod() / before.spacing.prod())
        is_better = _is_true(after) and not _is_true(before) and ratio > 1 / COARSER
        base, other = (after, before) if ratio > COARSER or is_better else (before, after)
        own = base.layer.grid if _is_true(base) else base.grid(np.sqrt(base.spacing.prod()))
        window = _covering(own, other.layer.grid)
        if window is None:
            raise InputError(
                f"'{before.name}' and '{after.name}' do not overlap. Check the CRS of each."
            )
        check_size(grid := own.part(window), base.name)
        later, offset = grid, np.zeros(2)
        if _has_cells_of(after.layer.grid, grid):  # it is then interpolated only once
            later = after.layer.grid.part(_covering(after.layer.grid, grid) or window)
            offset = later.position(grid.corner)[1:]
        with stage(0, 0.5):
            first = _copied(before.layer, grid, folder)
        with stage(0.5, 1):
            return cls(grid, first, _copied(after.layer, later, folder), offset)

    @property
    def metres(self) -> float:
        """In a map unit."""
        return unit_length(self.grid.crs)

    @property
    def nearest(self) -> np.ndarray:
        """The least shift that needs no interpolation."""
        return np.rint(self.offset) - self.offset

    def shared(self, block: int) -> np.ndarray:
        """Which blocks of so many cells a side have both DEMs at their middle."""
        rows, columns = (np.arange(0, side, block) + block // 2 for side in self.grid.shape[1:])
        return ~np.isnan(self.before.at(rows, columns) + self.moved(rows, columns, self.nearest))

    def moved(
        self, rows: np.ndarray, columns: np.ndarray, shift: np.ndarray, turn: float = 0.0
    ) -> np.ndarray:
        """The later DEM, if its features lie `shift` rows and columns from where they were, and
        are turned by `turn` radians about the middle of the grid.
        """
        if not turn:
            return self.after.between(rows, columns, self.offset + shift)
        cells = np.array(np.meshgrid(rows, columns, indexing="ij"))
        return self.after.sampled(self.places(cells, shift, turn))

    def places(self, cells: np.ndarray, shift: np.ndarray, turn: float) -> np.ndarray:
        """Where some cells then lie in `after`. The first axis has the row and the column."""
        swing = self.swing(cells)
        turned = cells + np.sin(turn) * swing + (np.cos(turn) - 1) * (cells.T - self.middle).T
        return (turned.T + self.offset + shift).T

    def swing(self, cells: np.ndarray) -> np.ndarray:
        """The rows and columns that cells move for each radian of a small turn."""
        down, across = (cells.T - self.middle).T
        oblong = self.grid.spacing[2] / self.grid.spacing[1]
        return np.array([across * oblong, -down / oblong])

    @property
    def middle(self) -> np.ndarray:
        return (np.array(self.grid.shape[1:]) - 1) / 2


def _is_true(dem: Dem) -> bool:
    return dem.crs is dem.layer.grid.crs


def _has_cells_of(grid: Grid, other: Grid) -> bool:
    drift = np.abs(grid.axes - other.axes)[1:].max() * max(other.shape)
    return bool(drift < 1e-3 * other.spacing[1:].min()) and same_crs(grid.crs, other.crs)


def _covering(grid: Grid, other: Grid) -> Window | None:
    """The part of a grid that another covers, with a margin for their misfit."""
    xyz = reproject(other.lattice(), other.crs, grid.crs)
    places = grid.position(np.nan_to_num(xyz, posinf=np.nan))[:, 1:]
    if np.isnan(places).any():  # it reaches beyond this projection
        return grid.whole
    low, high = places.min(axis=0), places.max(axis=0)
    if (high <= 0).any() or (low >= grid.shape[1:]).any():
        return None
    margin = 0.05 * (high - low) + 10
    (top, left), (bottom, right) = (
        np.clip([low - margin, high + margin], 0, grid.shape[1:]).astype(int).tolist()
    )
    return slice(0, 1), slice(top, bottom), slice(left, right)


def _copied(layer: Layer, grid: Grid, folder: Path | None) -> Sheet:
    sheet, corner = Sheet(grid.shape[1:], folder), layer.grid.position(grid.corner)[1:]
    is_part = _has_cells_of(layer.grid, grid) and np.allclose(corner, corner.round(), 0, 1e-3)
    top, left = corner.round().astype(int).tolist()
    is_part &= (
        min(top, left) >= 0 and (corner.round() + grid.shape[1:] <= layer.grid.shape[1:]).all()
    )
    for level, rows, columns in steps(grid.windows()):
        if is_part:
            part = slice(rows.start + top, rows.stop + top), slice(left, left + columns.stop)
            sheet.append(layer.read((level, *part))[0])
        else:
            for _, strip in resampled(layer, grid, (level, rows, columns)):
                sheet.append(strip[0])
    return sheet
