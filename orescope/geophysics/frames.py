"""How a grid lies on the ground: the metres in a cell, and the direction of true north."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from pyproj import Transformer

from ..data.grid import Grid
from ..data.projections import degrees_outside, in_degrees, is_true_to_scale, unit_length
from ..feedback import InputError

# Changes across a grid, as a share of a cell's size or in radians of the field's direction.
NEGLIGIBLE = 0.015
BETWEEN_FRAMES = 0.08
TRUE_TO_SCALE = 0.004  # map units count as they are, as in every other program
MOST_FRAMES = 12  # along each side


@dataclass(frozen=True)
class Frame:
    """The flat ground about one place, in metres along the map's own x and y."""

    steps: np.ndarray  # to the next row and to the next column, each as (x, y)
    compass: np.ndarray  # true east and true north, each as (x, y)
    place: tuple[float, float] | None  # longitude and latitude

    @property
    def spacing(self) -> np.ndarray:
        """Between rows and between columns, in metres."""
        return np.linalg.norm(self.steps, axis=1)

    def direction(self, inclination: float, declination: float) -> np.ndarray:
        """A unit vector as (x, y, down), from degrees. The declination is from true north."""
        dip, azimuth = np.radians([inclination, declination])
        level = np.array([np.sin(azimuth), np.cos(azimuth)]) @ self.compass
        return np.append(level / np.linalg.norm(level) * np.cos(dip), np.sin(dip))


class Frames:
    """A grid's frames. They differ across a large grid, most of all if it is in degrees."""

    def __init__(self, grid: Grid, name: str) -> None:
        self.grid, self.name, crs = grid, name, grid.crs
        self._to_degrees = None
        # Far outside its region, a projected CRS was only assigned to a mine grid.
        is_placed = crs and (
            not is_true_to_scale(crs, grid.middle) or degrees_outside(grid.middle, crs) <= 5
        )
        if crs and is_placed and (degrees := in_degrees(crs)):
            self._to_degrees = Transformer.from_crs(crs, degrees, always_xy=True)
            self._earth = degrees.get_geod()
            meridian = crs.prime_meridian
            self._first_meridian = meridian and np.degrees(
                meridian.longitude * float(meridian.unit_conversion_factor)
            )

    @cached_property
    def middle(self) -> Frame:
        return self.at(0.5, 0.5)

    def at(self, down: float, across: float) -> Frame:
        """At these shares of the way from the first row and column to the last."""
        grid = self.grid
        steps, unit = grid.axes[1:, :2], unit_length(grid.crs)
        if not (self._to_degrees and self._earth):
            return Frame(steps * unit, np.eye(2), None)
        cell = np.array([0, down, across]) * (np.array(grid.shape) - 1)
        nudge = grid.spacing[1:].min() / 10
        points = grid.centres(cell)[:2] + nudge * np.eye(3, 2, -1)
        east, north = self._to_degrees.transform(*points.T)
        azimuth, _, length = self._earth.inv(east[[0, 0]], north[[0, 0]], east[1:], north[1:])
        if not (length > 0).all():
            raise InputError(
                f"'{self.name}' reaches a pole or lies off the Earth, with {grid.describe()}. "
                "Assign it its true CRS, or clip it."
            )
        turn = np.radians(azimuth)
        # What a step of one unit along x, and along y, is in metres to true east and north.
        ground = np.c_[np.sin(turn), np.cos(turn)] * length[:, None] / nudge
        left, _, right = np.linalg.svd(ground)
        compass = (left @ right).T
        metres = ground @ compass
        if np.allclose(metres / unit, np.eye(2), atol=TRUE_TO_SCALE):
            metres = unit * np.eye(2)
        place = float(east[0] + (self._first_meridian or 0)), float(north[0])
        return Frame(steps @ metres, compass, place)

    def blend(
        self, field: Callable[[Frame], np.ndarray] | None = None
    ) -> Iterator[tuple[Frame, np.ndarray, np.ndarray]]:
        """Frames, each with its weight in every row and in every column. The weights add up to 1.

        There are enough of them to follow the size of the cells, and the direction of a `field`.
        """
        probes = [[self.at(down, across) for across in (0, 0.5, 1)] for down in (0, 0.5, 1)]
        traits = [np.array([[np.log(each.spacing) for each in row] for row in probes])]
        if field:
            traits.append(np.array([[field(each) for each in row] for row in probes]))
        sides = []
        for axis, length in enumerate(self.grid.shape[1:]):
            change = max(
                np.linalg.norm(np.diff(each, axis=axis), axis=-1).sum(axis).max() for each in traits
            )
            count = 1 if change < NEGLIGIBLE else 1 + int(np.ceil(change / BETWEEN_FRAMES))
            if count > MOST_FRAMES:
                raise InputError(
                    f"'{self.name}' covers too much of the Earth to be filtered as a flat map. "
                    "Clip it to your region."
                )
            shares = np.linspace(0, 1, count) if count > 1 else np.array([0.5])
            cells = np.linspace(0, 1, length)
            weights = [np.interp(cells, shares, one).astype(np.float32) for one in np.eye(count)]
            sides.append(list(zip(shares, weights, strict=True)))
        for (down, in_rows), (across, in_columns) in product(*sides):
            yield self.at(down, across), in_rows, in_columns
