"""A table whose rows are points: their positions, holes, values and domains."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pyproj import CRS

from ..feedback import InputError, log, some
from .assays import read_values
from .coordinates import coordinates, reproject
from .headers import length_unit
from .layer import Layer
from .projections import metres_per_unit
from .samples import Samples
from .table import Table


@dataclass(frozen=True)
class Points:
    table: Table
    xyz: np.ndarray  # z is 0 on a map
    is_3d: bool
    crs: CRS | None
    holes: np.ndarray | None

    @property
    def placed(self) -> np.ndarray:
        return np.isfinite(self.xyz).all(axis=1)

    def all_rows(self) -> Samples:
        """With no values."""
        return Samples(
            self.xyz, np.zeros(len(self.xyz)), self.holes, crs=self.crs, depths=self._depths
        )

    def located(self) -> Samples:
        return self.all_rows()[self.placed]

    def values(self, field: str) -> np.ndarray:
        """Of every row, NaN where it has no value or no position."""
        column = self.table.column(field)
        values = np.where(self.placed, read_values(self.table, column), np.nan)
        if np.isnan(values).all():
            raise InputError(
                f"Column '{column}' of '{self.table.name}' holds no numbers. Choose a column of "
                "grades."
            )
        count, blank = np.isfinite(values).sum(), (self.placed & np.isnan(values)).sum()
        log.info(
            "%s: %s samples%s.",
            column,
            f"{count:,}",
            f"; {blank:,} rows have no value" if blank else "",
        )
        return values

    def samples(self, field: str) -> Samples:
        """The rows that have a position and a value."""
        values = self.values(field)
        return replace(self.all_rows(), values=values, name=self.table.column(field))[
            np.isfinite(values)
        ]

    def domains(self, zones: Layer, field: str | None) -> tuple[np.ndarray, np.ndarray]:
        """Each row's code, as logged or else from its block; and which came from their blocks.

        With no `field`, a column that has the raster's name and its classes is the log.
        """
        table, codes = self.table, np.full(len(self.xyz), np.nan)
        by_name = {name.casefold(): code for code, name in (zones.classes or {}).items()}
        blank = np.ones(len(codes), bool)
        if field or zones.name in table.columns:
            column = table.column(field or zones.name)
            labels = table.labels(column)
            logged = np.array([by_name.get(label.casefold(), np.nan) for label in labels])
            if not np.isnan(logged).all():
                codes, blank = logged, labels == ""
            elif field:
                raise InputError(
                    f"Column '{column}' ({some(np.unique(labels), 4)}) has none of the classes of "
                    f"'{zones.name}' ({some(by_name, 4)}). Choose another, or none."
                )
        rows = blank & self.placed
        codes[rows] = zones.at(zones.grid.locate(self.xyz[rows]))
        log.info(
            "Domains: %d samples as logged, and %d from their blocks.", (~blank).sum(), rows.sum()
        )
        table.log_left_out(np.isnan(codes) & self.placed, f"being in no domain of '{zones.name}'")
        return codes, rows

    @cached_property
    def _depths(self) -> np.ndarray | None:
        top, bottom = self.table.find("from"), self.table.find("to")
        return (
            (self.table.numbers(top) + self.table.numbers(bottom)) / 2 if top and bottom else None
        )

    def depths(self) -> np.ndarray | None:
        """How far along its hole each placed row lies."""
        return None if self._depths is None else self._depths[self.placed]


def points_of(
    table: Table, hole_field: str | None = None, as_map: bool = False, crs: CRS | None = None
) -> Points:
    """Points in `crs` if one is given, which must not be in degrees."""
    xyz, own_crs, used = coordinates(table, assumed=crs)
    if crs is not None and own_crs is crs and table.crs is None:
        log.warning("'%s' has no CRS, and is taken to be in %s.", table.name, crs.name)
    up, crs = xyz[:, 2].copy(), crs or own_crs
    xyz = reproject(xyz, own_crs, crs)
    metres = metres_per_unit(crs, table.name, xyz)
    if unit := length_unit(used[2]):  # the survey foot is a foot
        xyz[:, 2] = up * (unit / metres if abs(unit / metres - 1) > 1e-5 else 1)
    is_3d = not as_map and bool(np.nan_to_num(xyz[:, 2]).any())
    if not is_3d:
        xyz[:, 2] = 0

    holes = table.hole_names(hole_field).astype(str) if table.find("hole", hole_field) else None
    points = Points(table, xyz, is_3d, crs, holes)
    if not points.placed.any():
        raise InputError(
            f"No row of '{table.name}' has a position. Check its geometry or coordinate columns."
        )
    table.log_left_out(~points.placed, "having no full position")
    return points
