"""Geosoft's binary grids, which GDAL does not read."""

import re
import struct
import zlib
from pathlib import Path

import numpy as np
import rasterio
from affine import Affine
from pyproj import CRS
from pyproj.exceptions import CRSError

from ..feedback import InputError, check_limit, log

MAX_CELLS = 100_000_000
_HEAD = struct.Struct("<5i")  # bytes in a value, its type, columns, rows, and which come first
_SIZES = {size + packed for size in (1, 2, 4, 8) for packed in (0, 1024)}
_COLOURS = 3
_CRS_IN_XML = rb'wellknown_epsg="(\d+)"', rb"CharacterString>\s*((?:PROJCS|GEOGCS)\[[^<]+)<"


def _head(path: Path) -> tuple[int, ...]:
    with path.open("rb") as file:
        return _HEAD.unpack(file.read(_HEAD.size).ljust(_HEAD.size, b"\0"))


def is_geosoft(path: Path) -> bool:
    """Surfer and GMT use the same ending, and GDAL reads those."""
    return path.suffix.lower() == ".grd" and path.is_file() and _head(path)[0] in _SIZES


def as_geotiff(path: Path) -> bytes:
    _, kind, columns, rows, _ = _head(path)
    if kind == _COLOURS:
        raise InputError(f"'{path.name}' holds colours, not values. Use the grid that it shows.")
    remedy = "Export it from Oasis montaj as a GeoTIFF of values."
    check_limit(f"The Geosoft grid '{path.name}' has", columns * rows, "cells", MAX_CELLS, remedy)
    import harmonica  # takes seconds to load

    try:
        with np.errstate(all="ignore"):
            grid = harmonica.load_oasis_montaj_grid(path)
            values, header = grid.to_numpy()[::-1].astype(np.float32), grid.attrs
        across, up = (header["spacing_e"], header["spacing_v"])[:: header["ordering"]]
        # The origin is the centre of the first cell, and the grid turns anticlockwise about it.
        transform = (
            Affine.translation(header["x_origin"], header["y_origin"])
            @ Affine.rotation(header["rotation"])
            @ Affine(across, 0, -across / 2, 0, -up, (len(values) - 0.5) * up)
        )
        if not (min(across, up, columns, rows) > 0 and 0 < abs(transform.determinant) < np.inf):
            raise ValueError("its cells have no size")
        if not np.isfinite(transform[:6]).all():
            raise ValueError("it has no origin")
    except (ValueError, IndexError, NotImplementedError, UnboundLocalError, zlib.error) as error:
        raise InputError(
            f"The Geosoft grid '{path.name}' is cut short or damaged ({error}). Copy it again, or "
            "export it from Oasis montaj as a GeoTIFF of values."
        ) from error
    with rasterio.MemoryFile() as memory:
        height, width = values.shape
        with memory.open(
            "GTiff", width, height, 1, _crs(path), transform, "float32", np.nan
        ) as file:
            file.write(values, 1)
        return bytes(memory.getbuffer())


def _crs(path: Path) -> str | None:
    """The grid itself has none. Oasis montaj describes it in an XML file."""
    wanted = f"{path.name}.xml".casefold()
    for beside in (each for each in path.parent.iterdir() if each.name.casefold() == wanted):
        for found in filter(None, (re.search(each, beside.read_bytes()) for each in _CRS_IN_XML)):
            try:
                return CRS(found[1].decode(errors="replace")).to_wkt()
            except CRSError:
                continue
    log.warning("'%s' has no CRS, as no '%s.xml' beside it gives one.", path.name, path.name)
    return None
