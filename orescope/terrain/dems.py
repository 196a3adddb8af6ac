"""Read a DEM as metres on square, north-up cells that are true to the ground."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from affine import Affine
from pyproj import CRS

from ..data.coordinates import local_projection, reproject
from ..data.grid import STRIP_ROWS, Grid, Window
from ..data.layer import Layer
from ..data.projections import metres_per_unit, unit_length
from ..data.units import FOOT
from ..feedback import InputError, check_choice, log
from ..grids.rims import without_zero_rim
from ..io.rasters import Raster, RasterInput
from ..io.warping import aligned

if TYPE_CHECKING:
    import xarray

type DemInput = RasterInput | xarray.DataArray

Z_UNITS = {"metres": 1.0, "feet": FOOT}
TOLERANCE = 0.02  # of a length: less than this is not worth resampling for
WIDEST = 6_000_000  # metres; one projection cannot hold more to within a few percent
MOST_CELLS, MOST_COLUMNS = 1_000_000_000, 60_000
READ_CELLS = 4_000_000


@dataclass(frozen=True)
class Dem:
    own: Grid  # as the file states it
    layer: Layer  # in metres, on the same cells
    spacing: np.ndarray  # of rows and columns, in metres on the ground
    crs: CRS | None  # one that is true to scale here: the file's own, if that is
    z_unit: float  # metres
    is_unit_known: bool  # or else taken from the map units

    @property
    def name(self) -> str:
        return self.layer.name

    def grid(self, cell: float) -> Grid:
        """Over the whole DEM. It is the DEM's own grid wherever that serves."""
        own = self.layer.grid
        size = cell / metres_per_unit(self.crs, self.name)
        is_upright = not own.rotation and own.transform.e < 0 and not own.transform.b
        if self.crs is own.crs and is_upright and np.allclose(self.spacing, cell, TOLERANCE):
            return own
        xy = reproject(own.lattice(), own.crs, self.crs)[:, :2]
        rim = 0 if self.crs is own.crs else size  # edges bend between the outline's points
        (west, south), (east, north) = xy.min(axis=0) - rim, xy.max(axis=0) + rim
        rows, columns = (int(np.ceil(side / size - 1e-6)) for side in (north - south, east - west))
        return Grid(Affine(size, 0, west, 0, -size, north), (1, rows, columns), crs=self.crs)


def resampled(layer: Layer, grid: Grid, window: Window) -> Iterator[tuple[Window, np.ndarray]]:
    """A window of another grid in strips, made of parts that each need little of the layer."""
    read, (level, rows, columns) = aligned(layer, grid).read, window
    wide = columns.stop - columns.start
    side = max(int(np.sqrt(READ_CELLS / max(layer.grid.size / grid.size, 1))), 8)
    tall = min(side, max(READ_CELLS // wide, STRIP_ROWS))
    for top in range(rows.start, rows.stop, tall):
        strip = slice(top, min(top + tall, rows.stop))
        parts = [
            read((level, strip, slice(left, min(left + side, columns.stop))))
            for left in range(columns.start, columns.stop, side)
        ]
        yield (level, strip, columns), np.concatenate(parts, axis=2)


def in_blocks(grid: Grid, block: int) -> Grid:
    """Of so many cells a side. The last ones may reach beyond the grid."""
    shape = 1, -(-grid.shape[1] // block), -(-grid.shape[2] // block)
    return replace(grid, transform=grid.transform @ Affine.scale(block), shape=shape)


def check_size(grid: Grid, name: str) -> None:
    if grid.size > MOST_CELLS or grid.shape[2] > MOST_COLUMNS:
        raise InputError(
            f"'{name}' needs {grid.shape[2]:,} x {grid.shape[1]:,} cells; the limits are "
            f"{MOST_CELLS:,} cells and {MOST_COLUMNS:,} columns. Clip it into parts that overlap "
            "by a patch."
        )


def read_dem(source: DemInput, z_unit: str) -> Dem:
    check_choice("z_unit", z_unit, ("auto", *Z_UNITS))
    raster, written_unit = _opened(source)
    grid, name = raster.grid, raster.name
    if grid.is_3d or raster.classes:
        raise InputError(f"'{name}' holds blocks or classes. Choose a raster of elevations.")
    if grid.transform.is_identity or (grid.crs is None and grid.spacing[1:].max() < 0.02):
        raise InputError(
            f"'{name}' has no CRS, and cells of {grid.spacing[2]:g} are not likely to be metres. "
            "Assign its CRS, or georeference it."
        )
    placed = _clear_of_the_date_line(grid)
    spacing, crs = _on_the_ground(placed, name)
    stated = Z_UNITS.get(z_unit) or _stated_unit(written_unit.casefold(), grid.crs)
    unit = stated or unit_length(grid.crs)
    is_depth = grid.crs and any(axis.direction == "down" for axis in grid.crs.axis_info)
    log.info(
        "'%s' has cells of %.3g x %.3g m, and %s in %s.",
        name,
        *spacing[::-1],
        "depths" if is_depth else "elevations",
        "metres" if unit == 1 else "feet" if round(unit, 4) == FOOT else f"units of {unit:g} m",
    )

    def read(window: Window) -> np.ndarray:
        return raster.read(window) * np.float32(-unit if is_depth else unit)

    layer = Layer(name, placed, read)
    if _has_zeros_at_edge(layer):
        layer = without_zero_rim(layer)
    return Dem(grid, layer, spacing, crs, unit, bool(stated))


def _has_zeros_at_edge(layer: Layer) -> bool:
    """Any rim shows in the first or the last row, so most DEMs need no further pass."""
    level, rows, columns = layer.grid.whole
    ends = (layer.read((level, slice(row, row + 1), columns)) for row in (0, rows.stop - 1))
    return any((each == 0).any() for each in ends)


def _opened(source: Any) -> tuple[Layer, str]:
    """With the unit that its band names."""
    if hasattr(source, "coords"):
        masked = source.where(source != source.attrs.get("_FillValue", np.nan))
        return Layer.from_xarray(masked, source.name or "the DEM"), source.attrs.get("units", "")
    raster = Raster(source)
    return Layer(raster.label, raster.grid, raster.read, raster.classes), raster.unit


def _stated_unit(unit: str, crs: CRS | None) -> float | None:
    if unit in ("m", "metre", "metres", "meter", "meters"):
        return 1.0
    if any(word in unit for word in ("ft", "foot", "feet")):
        return FOOT
    axes = crs.axis_info if crs else []
    return axes[2].unit_conversion_factor if len(axes) == 3 else None


def _clear_of_the_date_line(grid: Grid) -> Grid:
    """Pacific grids run past 180 degrees, where projections wrap. Count theirs from that line."""
    if not (grid.crs and grid.crs.is_geographic and np.abs(grid.lattice()[:, 0]).max() > 180):
        return grid
    shift = Affine.translation(-np.copysign(180, grid.transform.c), 0)
    crs = CRS(proj="longlat", datum="WGS84", pm=180)
    return replace(grid, transform=shift @ grid.transform, crs=crs)


def _on_the_ground(grid: Grid, name: str) -> tuple[np.ndarray, CRS | None]:
    """The middle cell's sides in metres, and a CRS that is true to scale: Web Mercator is not."""
    crs = grid.crs
    if crs is None or crs.geodetic_crs is None:
        return grid.spacing[1:] * metres_per_unit(crs, name), crs
    middle = np.array(grid.shape) // 2 + np.array([[0, 0, 0], [0, 1, 0], [0, 0, 1]])
    earth, degrees = crs.get_geod(), crs.geodetic_crs
    assert earth
    here, *next_to = reproject(grid.centres(middle), crs, degrees)[:, :2]
    spacing = np.array([earth.inv(*here, *there)[2] for there in next_to])
    if not np.isfinite(spacing).all():
        raise InputError(f"'{name}' lies off the Earth in {crs.name}. Assign it its true CRS.")
    if not crs.is_geographic:
        nominal = grid.spacing[1:] * unit_length(crs)
        if np.allclose(spacing, nominal, TOLERANCE):
            return nominal, crs
    if (across := np.hypot(*spacing * grid.shape[1:])) > WIDEST:
        raise InputError(
            f"'{name}' is {across / 1000:,.0f} km across, too wide for one projection. Clip it to "
            f"under {WIDEST / 1000:,.0f} km."
        )
    return spacing, local_projection(reproject(grid.lattice(), crs, degrees), degrees)
