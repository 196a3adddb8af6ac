"""Bring depths and elevations into the unit of the map."""

from dataclasses import dataclass, replace

import numpy as np
from pyproj import CRS

from ..data import headers
from ..data.projections import MINE_GRID_IN_FEET, metres_per_unit, unit_name
from ..data.units import FOOT

METRES = {"metres": 1.0, "feet": FOOT}


@dataclass(frozen=True)
class Units:
    """Metres per unit. What the user leaves open comes from headers, or the collars' CRS."""

    depth: float | None = None
    grid: float | None = None
    hinted: float | None = None  # named by some depth header, so likely meant by the others
    original: float | None = None  # of the collars' own CRS, before they were reprojected

    @property
    def name(self) -> str:
        return unit_name(self.grid or 1.0)

    def on_grid(self, crs: CRS | None, source: str, at: np.ndarray) -> tuple[Units, CRS | None]:
        if crs is None and self.grid == FOOT:
            crs = CRS(MINE_GRID_IN_FEET)  # so that later steps get volumes right
        return replace(self, grid=metres_per_unit(crs, source, at)), crs

    def _to_map(self, metres: float | None) -> float:
        ratio = metres / self.grid if metres and self.grid else 1.0
        return 1.0 if abs(ratio - 1) < 1e-5 else ratio  # the survey foot is a foot

    def of_depth(self, header: str) -> float:
        return self._to_map(
            self.depth or headers.length_unit(header) or self.hinted or self.original
        )

    def of_elevation(self, header: str) -> float:
        return self._to_map(headers.length_unit(header) or self.original)
