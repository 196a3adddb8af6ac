"""What a 3D view is made of, and the space that its parts share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ..data.coordinates import reproject
from ..data.projections import metres_per_unit, unit_name
from ..data.table import Table
from ..feedback import InputError

# As QGIS colours named classes here, and then darker hues.
_COLOURS = (
    "#0072B2 #E69F00 #009E73 #CC79A7 #56B4E9 #D55E00 #F0E442 #332288 #882255 #999933 #44AA99 "
    "#661100 #393b79 #637939 #8c6d31 #843c39 #7b4173 #9c9ede #cedb9c #e7cb94 #e7969c #de9ed6"
)
COLOURS = _COLOURS.split()
GREY = "#b0b0b0"
GROUND = "Ground"  # the group of the one part that is cut to fit the others
FARTHEST = 20_000  # map units between two inputs, however small they are


@dataclass(frozen=True)
class Drawn:
    """Vertices of "lines", "points", "names" or a "mesh", in map units."""

    kind: str
    xyz: np.ndarray
    rows: np.ndarray | None = None  # of each vertex in the facts; a line is one row's vertices
    faces: np.ndarray | None = None
    size: float = 1.0  # pixels, or a surface's opacity
    names: np.ndarray | None = None
    is_inert: bool = False  # the pointer passes through it, as through whatever is see-through


@dataclass(frozen=True)
class Part:
    """What one switch shows."""

    group: str
    label: str
    colour: str
    drawn: list[Drawn]
    facts: pd.DataFrame | None = None  # to show on hover, under the first column as their title
    is_on: bool = True
    is_subject: bool = False  # the view opens around these

    @property
    def points(self) -> np.ndarray:
        return np.concatenate([each.xyz for each in self.drawn])


@dataclass(frozen=True)
class Space:
    crs: CRS | None

    @property
    def unit(self) -> str:
        return unit_name(metres_per_unit(self.crs, "the view"))

    def placed(self, xyz: np.ndarray, crs: CRS | None, source: str) -> np.ndarray:
        """From another CRS, whose elevations are in the unit of its coordinates."""
        metres_per_unit(crs, source, xyz)  # which refuses degrees
        return reproject(xyz, crs, self.crs)

    def vertices(self, table: Table, dimensions: int, remedy: str) -> tuple[np.ndarray, np.ndarray]:
        """Of a layer of 3D points (0), lines (1) or polygons (2); and the row of each."""
        shapes = np.full(len(table), None) if table.geometry is None else table.geometry
        xyz, rows = shapely.get_coordinates(shapes, include_z=True, return_index=True)
        is_other = (shapely.get_dimensions(shapes[rows]) != dimensions).any()
        if is_other or not np.nan_to_num(xyz[:, 2]).any():
            kind = ("points", "lines", "polygons")[dimensions]
            raise InputError(f"'{table.name}' is not a layer of 3D {kind}. {remedy}")
        is_placed = np.isfinite(xyz).all(axis=1)
        table.log_left_out(np.setdiff1d(np.arange(len(table)), rows[is_placed]), "having no shape")
        return self.placed(xyz[is_placed], table.crs, table.name), rows[is_placed]


def palette(count: int) -> list[str]:
    return [GREY, COLOURS[5]] if count == 2 else np.resize(COLOURS, count).tolist()


def facts_of(table: Table, headings: dict[str, str]) -> pd.DataFrame:
    """Those of the columns that the table has. A chance is given in percent."""
    facts = {
        heading: table.numbers(column) * (100 if column.endswith("chance") else 1)
        if np.isfinite(table.numbers(column)).any() and column != "nearest_hole"
        else table.labels(column)
        for column, heading in headings.items()
        if column in table.columns
    }
    return pd.DataFrame(facts, index=range(len(table)))


def bounds(parts: list[Part]) -> np.ndarray:
    """The lowest and the highest corner."""
    xyz = np.concatenate([part.points for part in parts])
    return np.array([xyz.min(axis=0), xyz.max(axis=0)])


def check_together(parts: list[Part]) -> None:
    """Inputs in different grids would each be a speck in an empty box."""
    if not parts:
        raise InputError("There is nothing to draw. Give holes, block rasters or targets.")
    groups = {each.group: bounds([p for p in parts if p.group == each.group]) for each in parts}
    (first, (low, high)), *others = groups.items()
    for group, (other_low, other_high) in others:
        gap = np.maximum(other_low - high, low - other_high).max()
        if gap > max(FARTHEST, 5 * (high - low).max(), 5 * (other_high - other_low).max()):
            raise InputError(
                f"'{group}' and '{first}' lie {gap:,.0f} map units apart. Check that they are of "
                "one deposit, and that each has its true CRS."
            )
