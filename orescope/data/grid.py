"""One grid for maps and block models. Arrays are (level, row, column), the top level first."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from affine import Affine
from pyproj import CRS

from ..feedback import InputError
from .projections import metres_per_unit, same_crs
from .rounding import round_size

if TYPE_CHECKING:
    import xarray

    from .samples import Samples

Window = tuple[slice, slice, slice]

MAX_BLOCKS = 2_000_000_000
MAX_LEVELS = 5_000
WINDOW_CELLS = 2_000_000
STRIP_ROWS = 32  # windows start on the strips that files are written in


@dataclass(frozen=True)
class Grid:
    """Where blocks, or a map's cells, lie. Make one with `Grid.around`.

    Attributes
    ----------
    transform
        From a column and a row to an easting and a northing, in map units.
    shape
        The levels, rows and columns. The top level comes first, and a map has one.
    z_top, block_height
        The elevation of the top face and the height of a level, in map units. A map has no `z_top`.
    crs
        None for a mine grid, whose unit counts as a metre.
    """

    transform: Affine
    shape: tuple[int, int, int]
    z_top: float | None = None
    block_height: float = 1.0
    crs: CRS | None = None

    @classmethod
    def around(
        cls,
        samples: Samples,
        block_size: float | None = None,
        block_height: float | None = None,
        rotation: float = 0.0,
    ) -> Grid:
        """Blocks over 3D samples, or a map over 2D ones, with a margin of one or two holes.

        Parameters
        ----------
        block_size
            In map units. By default it is about a quarter of the spacing between holes.
        block_height
            In map units. By default blocks are cubes.
        rotation
            The azimuth of the grid's own north, in degrees.
        """
        from .layout import Layout

        return Layout(block_size, block_height, rotation=rotation).around(samples)

    def to_xarray(self, **variables: np.ndarray) -> xarray.Dataset:
        """Arrays of this grid's shape, on z, y and x. A map has no z."""
        from .arrays import to_dataset

        return to_dataset(self, variables)

    @property
    def is_3d(self) -> bool:
        return self.z_top is not None

    @property
    def size(self) -> int:
        """The number of blocks."""
        return self.shape[0] * self.shape[1] * self.shape[2]

    @property
    def axes(self) -> np.ndarray:
        """The (east, north, up) step to the next level, row and column."""
        t = self.transform
        return np.array([[0, 0, -self.block_height], [t.b, t.e, 0], [t.a, t.d, 0]], dtype=float)

    @property
    def spacing(self) -> np.ndarray:
        """The length of a block along levels, rows and columns, in map units."""
        return np.linalg.norm(self.axes, axis=1)

    @property
    def cell_area(self) -> float:
        """In plan, in square map units."""
        return float(self.spacing[1:].prod())

    @property
    def corner(self) -> np.ndarray:
        """The outer corner of the first block. A map's centres lie at elevation 0."""
        top = self.block_height / 2 if self.z_top is None else self.z_top
        return np.array([self.transform.c, self.transform.f, top])

    @property
    def rotation(self) -> float:
        """Of the rows from due east, in degrees clockwise."""
        return float(np.degrees(np.arctan2(-self.transform.d, self.transform.a))) + 0.0

    @property
    def whole(self) -> Window:
        return slice(0, self.shape[0]), slice(0, self.shape[1]), slice(0, self.shape[2])

    def centres(self, cells: np.ndarray) -> np.ndarray:
        """(east, north, up) of cells given as (level, row, column)."""
        return (cells + 0.5) @ self.axes + self.corner

    def position(self, xyz: np.ndarray) -> np.ndarray:
        """In levels, rows and columns from the corner."""
        return (xyz - self.corner) @ np.linalg.inv(self.axes)

    def locate(self, xyz: np.ndarray) -> np.ndarray:
        """The (level, row, column) that holds each point, inside the grid or not."""
        cells = np.floor(self.position(xyz) + 1e-9).astype(np.int64)
        if not self.is_3d:
            cells[..., 0] = 0
        return cells

    def holds(self, cells: np.ndarray) -> np.ndarray:
        return np.asarray(((cells >= 0) & (cells < self.shape)).all(axis=-1))

    def plan(self) -> np.ndarray:
        """(east, north) of every column of blocks, as (rows, columns, 2)."""
        return self.centres(cells_of((slice(0, 1), *self.whole[1:])))[0, ..., :2]

    def lattice(self) -> np.ndarray:
        """Points spread over it in plan, out to its edges, to see where it lies in another CRS."""
        rows, columns = (np.linspace(0, side, 33) for side in self.shape[1:])
        return self.centres(np.stack(np.meshgrid(0, rows, columns), axis=-1).reshape(-1, 3) - 0.5)

    def elevations(self, levels: slice) -> np.ndarray:
        """The elevations of the levels' centres."""
        return self.corner[2] - (np.arange(levels.start, levels.stop) + 0.5) * self.block_height

    def windows(self, cells: int = WINDOW_CELLS) -> Iterator[Window]:
        """Cover the grid in pieces of about `cells` blocks, each as wide as the grid."""
        levels, rows, columns = self.shape
        # Thin pieces are slow to work on, so they may hold some times more before they lose levels.
        deep = min(levels, 32, max(1, 4 * cells // (columns * STRIP_ROWS)))
        tall = max(1, cells // (deep * columns * STRIP_ROWS)) * STRIP_ROWS
        for level, row in product(range(0, levels, deep), range(0, rows, tall)):
            yield (
                slice(level, min(level + deep, levels)),
                slice(row, min(row + tall, rows)),
                slice(0, columns),
            )

    def part(self, window: Window) -> Grid:
        """The grid of a window's blocks."""
        level, row, column = first_cell(window).tolist()
        levels, rows, columns = shape_of(window)
        transform = self.transform @ Affine.translation(column, row)
        top = None if self.z_top is None else self.z_top - level * self.block_height
        return Grid(transform, (levels, rows, columns), top, self.block_height, self.crs)

    def matches(self, other: Grid) -> bool:
        """Whether the same blocks lie in the same place, within a thousandth of a block."""
        if (self.shape, self.is_3d) != (other.shape, other.is_3d):
            return False
        ends = np.array(list(product(*((0, length) for length in self.shape))))
        apart = np.abs(self.centres(ends) - other.centres(ends))
        return bool((apart <= 1e-3 * self.spacing[[2, 1, 0]]).all()) and same_crs(
            self.crs, other.crs
        )

    @property
    def middle(self) -> np.ndarray:
        return self.centres(np.array([self.shape]) / 2 - 0.5)

    def metres_per_unit(self, source: str) -> float:
        """Refused for a grid in degrees, or in a CRS that is far from true to scale there."""
        return metres_per_unit(self.crs, source, self.middle)

    def describe(self) -> str:
        counts, sizes = self.shape[::-1], self.spacing[::-1]
        axes = 3 if self.is_3d else 2
        corner = ", ".join(f"{value:.10g}" for value in self.corner[:axes])
        return (
            f"{' x '.join(map(str, counts[:axes]))} {'blocks' if self.is_3d else 'cells'} of "
            f"{' x '.join(f'{size:g}' for size in sizes[:axes])} from ({corner})"
            f"{f', turned {self.rotation:.6g} degrees' if self.rotation else ''}"
            f"{f' in {self.crs.name}' if self.crs else ''}"
        )

    def check_size(self) -> None:
        excess = max(
            (self.size / MAX_BLOCKS) ** (1 / (3 if self.is_3d else 2)), self.shape[0] / MAX_LEVELS
        )
        if excess > 1:
            raise InputError(
                f"The grid would have {self.size:,} blocks in {self.shape[0]:,} level(s); the "
                f"limits are {MAX_BLOCKS:,} and {MAX_LEVELS:,}. Use blocks of at least "
                f"{round_size(self.spacing[2] * excess):g}, or a smaller extent."
            )


def cells_of(window: Window) -> np.ndarray:
    """Every (level, row, column) of a window, as (levels, rows, columns, 3)."""
    return np.moveaxis(np.mgrid[window], 0, -1)


def first_cell(window: Window) -> np.ndarray:
    return np.array([side.start for side in window])


def shape_of(window: Window) -> tuple[int, ...]:
    return tuple(side.stop - side.start for side in window)
