"""Filters and edges for Python users: an array or a file in, and xarray or GeoPandas out."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..data.layer import Layer
from ..io.rasters import Raster, RasterInput
from .filters import Filters, Settings

if TYPE_CHECKING:
    import geopandas
    import xarray


def filter_grid(
    grid: xarray.DataArray | RasterInput, filters: str | Iterable[str], **settings: Any
) -> xarray.Dataset:
    """Filter a magnetic or gravity grid. The result has one variable for each filter.

    Parameters
    ----------
    grid
        A raster's path, or an array on `y` and `x` with its CRS in `spatial_ref`. It may have gaps.
    filters
        Names such as `rtp`, `upward`, `residual`, `vertical_derivative`, `analytic_signal` and
        `tilt`. Derivatives are per metre, and the tilt is in degrees.
    height, wavelength, long_wavelength
        In metres, whatever the CRS.
    inclination, declination, date
        The field in degrees, or the date of the survey as text, to take the field from the IGRF.
    to_pole, most_gain, roll_off, padding
        As in the tool Filter grid.
    """
    made = _filters(grid, settings)
    names = [filters] if isinstance(filters, str) else filters
    return made.layer.grid.to_xarray(**{name: made[name] for name in names})


def multiscale_edges(
    grid: xarray.DataArray | RasterInput, **settings: Any
) -> geopandas.GeoDataFrame:
    """The ridges of the horizontal gradient, as lines at several heights up to `height` metres.

    It takes the settings of `filter_grid`. Give `to_pole=True` for a total magnetic field, unless
    its name says TMI.
    """
    from .edges import edge_lines

    return edge_lines(_filters(grid, settings).for_edges())


def _filters(grid: Any, settings: dict[str, Any]) -> Filters:
    layer = Layer.from_xarray(grid) if hasattr(grid, "dims") else Raster(grid).layer()
    return Filters(layer, Settings(**settings))
