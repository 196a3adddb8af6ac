"""EMIT's L2A reflectance: a netCDF swath, which its geometry lookup table puts on a map.

`reflectance` is (downtrack, crosstrack, bands). For each cell of the grid in `geotransform`,
`location/glt_y` and `glt_x` give the swath's row and column, counted from 1, or 0 for none.
The granule's second file, `EMIT_L2A_MASK_*.nc`, has flags in `mask`, on the same swath.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
from affine import Affine
from pyproj import CRS

from ..data.grid import Grid, Window, shape_of
from ..feedback import InputError, log
from .wavelengths import Stated

FILL = -9999
HIDING = [0, 1, 3, 4]  # the flags of cloud, cirrus, the spacecraft, and the margin of a cloud
MAX_SIDE, MAX_BANDS = 10_000, 2_000  # a granule is about 2,000 cells across, in 285 bands
_BANDS, _LOOKUP = "sensor_band_parameters", ("location/glt_y", "location/glt_x")


def is_emit(path: Path) -> bool:
    if not (path.exists() and h5py.is_hdf5(path)):
        return False
    with _opened(path) as file:
        return "reflectance" in file and _BANDS in file


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r", locking=False) as file:  # network drives refuse locks
            yield file
    except InputError:
        raise
    except (OSError, RuntimeError, LookupError, ValueError, TypeError) as error:
        raise InputError(
            f"'{path.name}' is cut short or damaged ({error}). Download it again."
        ) from error


def _hidden(path: Path, sides: list[int]) -> np.ndarray:
    """The pixels of the swath that the granule's mask flags."""
    mask = path.with_name(path.name.replace("_RFL_", "_MASK_"))
    if mask == path or not mask.exists():
        log.warning(
            "Clouds in '%s' are not masked. Put the granule's EMIT_L2A_MASK file beside it, and "
            "keep the names of both.",
            path.name,
        )
        return np.zeros(sides, bool)
    with _opened(mask) as file:
        if list(file["mask"].shape[:-1]) != sides:
            raise ValueError("its size is not that of the granule")
        is_hidden = (file["mask"][..., HIDING] == 1).any(axis=-1)
    log.info("'%s' marks %.0f%% as cloud, which is left out.", mask.name, 100 * is_hidden.mean())
    return is_hidden


class EmitCube:
    scale: float | None = 1.0
    block = 128, 128  # squares, since the swath lies askew on the grid

    def __init__(self, path: Path, label: str) -> None:
        self.path, self.label = path, label
        with _opened(path) as file:
            (*sides, count), bands = file["reflectance"].shape, file[_BANDS]
            self._is_placed = _LOOKUP[0] in file
            rows, columns = file[_LOOKUP[0]].shape if self._is_placed else sides
            if max(rows, columns, *sides) > MAX_SIDE or count > MAX_BANDS:
                raise InputError(
                    f"'{label}' is over the limit of {MAX_SIDE:,} pixels a side and {MAX_BANDS:,} "
                    "bands for an EMIT file. Give one granule."
                )
            self._centres, self._widths, good = (
                np.array(bands[name], float).reshape(count) if name in bands else None
                for name in ("wavelengths", "fwhm", "good_wavelengths")
            )
            if self._is_placed:
                transform = Affine.from_gdal(*map(float, file.attrs["geotransform"]))
                self.grid = Grid(transform, (1, rows, columns), crs=CRS(4326))
            else:
                self.grid = Grid(Affine.identity(), (1, rows, columns))
                log.warning(
                    f"'{label}' has no geometry lookup table (glt_x and glt_y), so it stays in the "
                    "sensor's rows and columns, with no place on the map. Use the whole granule."
                )
        self.names, self.scaling = [""] * count, np.array([np.ones(count), np.zeros(count)])
        self.good = np.ones(count, bool) if good is None else good > 0
        self._is_hidden = _hidden(path, sides)

    def wavelengths(self) -> Stated:
        return self._centres, self._widths

    def stored(self, window: Window) -> np.ndarray:
        values = np.zeros((np.prod(shape_of(window)), len(self.names)), np.float32)
        with _opened(self.path) as file:
            if not self._is_placed:
                return self._clear(file, *window[1:]).reshape(values.shape)
            cells = np.array([file[name][window[1:]].ravel() for name in _LOOKUP], int)
            if (seen := (cells > 0).all(axis=0)).any():
                cells = cells[:, seen] - 1
                (top, left), (bottom, right) = cells.min(axis=1), cells.max(axis=1) + 1
                swath = self._clear(file, slice(top, bottom), slice(left, right))
                values[seen] = swath[cells[0] - top, cells[1] - left]
        return values

    def _clear(self, file: h5py.File, rows: slice, columns: slice) -> np.ndarray:
        swath = file["reflectance"][rows, columns]
        swath[self._is_hidden[rows, columns]] = 0
        return swath

    def missing(self, stored: np.ndarray, bands: np.ndarray) -> np.ndarray:
        return (stored == FILL) | ~np.isfinite(stored)
