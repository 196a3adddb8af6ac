"""Desurveyed intervals as a layer: making one, and reading it to work along its holes."""

from dataclasses import dataclass
from functools import cached_property

import geopandas
import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pyproj import CRS

from ..data.assays import is_measured, read_values
from ..data.projections import unit_length, unit_name
from ..data.table import Table
from ..feedback import InputError, some
from ..io.tables import TableInput, clear_of, read_table
from .sampling import grade_fields
from .spans import Spans, positions
from .trajectory import MAX_DEPTH

KEYS = {"hole": "hole", "from_depth": "from", "to_depth": "to"}  # with their roles
FLAG = "background"  # "yes" in the rows that Desurvey filled
HOST_ROCK = "host rock"  # the name of filled core in a log


@dataclass(frozen=True)
class Core:
    table: Table
    names: np.ndarray  # of the holes that `spans` number
    spans: Spans
    keys: list[str]  # the hole, from and to columns

    @cached_property
    def is_filled(self) -> np.ndarray:
        """Which rows are core that was passed over, and not samples."""
        if FLAG not in self.table.columns:
            return np.zeros(len(self.spans), bool)
        return self.table.labels(FLAG) == "yes"

    @property
    def unit(self) -> str:
        """Of depths, which is that of the map."""
        return unit_name(unit_length(self.table.crs))

    def assayed(self, values: pd.DataFrame) -> pd.DataFrame:
        """The values without the grades that were filled in.

        Release 0.1.0 also flagged a sample in which it filled one element, so the background is
        told from a real assay by being the commonest value in the flagged rows.
        """
        if not self.is_filled.any():
            return values
        grades = values[grade_fields(values)]
        backgrounds = grades[self.is_filled].mode().reindex([0]).iloc[0]
        return values.assign(**grades.mask((grades == backgrounds) & self.is_filled[:, None]))

    def logged(self, column: str) -> np.ndarray:
        """As `labels`, but filled core that has no name is host rock."""
        labels = self.labels(column)
        return np.where(self.is_filled & pd.isna(labels), HOST_ROCK, labels)

    def values(self, fields: list[str] | None = None) -> pd.DataFrame:
        """Grades as numbers and the rest as text: of the given fields, or of all."""
        table = self.table
        columns = dict.fromkeys(map(table.column, fields or table.columns))
        return pd.DataFrame(
            {
                column: read_values(table, column)
                if is_measured(table, column)
                else self.labels(column)
                for column in columns
                if column not in self.keys
            }
        )

    def labels(self, column: str) -> np.ndarray:
        labels = self.table.labels(column)
        return np.where(labels == "", np.array(None), labels)

    def at(self, hole: np.ndarray, depth: np.ndarray) -> np.ndarray:
        vertices, line = shapely.get_coordinates(
            self.table.geometry, include_z=True, return_index=True
        )
        return positions(self.spans, vertices, line, hole, depth)


def features(
    names: np.ndarray,
    spans: Spans,
    values: pd.DataFrame,
    geometry: np.ndarray,
    crs: CRS | None,
    before: dict[str, np.ndarray] | None = None,
    after: dict[str, np.ndarray] | None = None,
) -> GeoDataFrame:
    """The hole and depths, then the user's values, between the columns that Orescope adds."""
    keys = dict(zip(KEYS, (names[spans.hole], spans.top, spans.bottom), strict=True))
    before, after = keys | (before or {}), after or {}
    values = clear_of(values, (*before, *after, "fid", "geom", "geometry"))
    frame = pd.DataFrame(before).join(values.reset_index(drop=True)).assign(**after)
    return GeoDataFrame(frame, geometry=geopandas.array.GeometryArray(geometry, crs))


def own_columns(layer: GeoDataFrame) -> pd.DataFrame:
    """All but the hole, the depths and the geometry."""
    return layer.drop(columns=[*KEYS, "geometry"])


def read_core(source: TableInput, name: str = "core") -> Core:
    table = read_table(source, name)
    lines = table.geometry
    if lines is None or not ((shapely.get_dimensions(lines) == 1) & shapely.has_z(lines)).all():
        raise InputError(
            f"'{table.name}' is not a layer of 3D lines. Use the intervals that Desurvey makes."
        )
    keys = [key if key in table.columns else table.require(role) for key, role in KEYS.items()]
    hole, names = pd.factorize(table.labels(keys[0]))
    top, bottom = table.numbers(keys[1]), table.numbers(keys[2])
    if (bad := ~((top >= 0) & (top < bottom) & (bottom <= MAX_DEPTH))).any():
        raise InputError(
            f"Row {some(table.rows[bad])} of '{table.name}' has no '{keys[2]}' greater than its "
            f"'{keys[1]}'. Mend the source table and run Desurvey again."
        )
    return Core(table, names, Spans(hole, top, bottom), keys)
