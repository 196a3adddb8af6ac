"""Hyperspectral and multispectral images, read in tiles of reflectance."""

import re
from itertools import product
from typing import Any

import numpy as np
import rasterio
from pyproj import CRS
from rasterio.enums import Interleaving, MaskFlags

from ..feedback import InputError, log
from ..grid import STRIP_ROWS, Grid, Window, shape_of
from ..spectra.bands import SENSORS, Bands, numbered
from ..spectra.readings import Batch
from ..spectra.tables import scale_of
from . import envi
from .rasters import Raster, RasterInput

TILE_VALUES = 4_000_000
MAX_VALUES = 10**11
SAMPLE = 4_000  # pixels


class Image(Raster):
    """`bands` are those in use: in range, clear of water vapour, and not bad or empty."""

    def __init__(self, given: RasterInput, wavelengths: str | None = None) -> None:
        super().__init__(given)
        with self._open() as dataset:
            header, count = dataset.tags(ns="ENVI"), dataset.count
            if count < 3:
                raise InputError(
                    f"'{self.label}' has {count} band(s), and 3 are needed. Stack the bands into "
                    "one raster, with Merge or Build virtual raster."
                )
            if self.grid.size * count > MAX_VALUES:
                raise InputError(
                    f"'{self.label}' has {self.grid.size * count:,} values, over the limit of "
                    f"{MAX_VALUES:,}. Clip it."
                )
            try:
                bands, self.indexes = _bands(dataset, header, wavelengths)
                good = envi.listed(header, "bbl", count)
            except InputError as cause:
                raise InputError(f"'{self.label}' cannot be used: {cause}.") from cause
            if good is None:
                good = np.array([float(dataset.tags(i).get("bbl", 1)) for i in dataset.indexes])
            self._block = dataset.block_shapes[0]
            self._gain, self._offset = np.array([dataset.scales, dataset.offsets], np.float32)
            self._nodata = dataset.nodata if self.source.use_file_nodata else None
            self._count, self.bands = count, bands
        self.stated_scale = float(header.get("reflectance_scale_factor", 0)) or None
        self.scale = 1.0
        self.keep(bands.in_range & ~bands.in_water & (good[self.indexes] > 0))
        self.sample = self._sample()

    def _grid(self, dataset: Any) -> Grid:
        written = self.source.crs or (dataset.crs and dataset.crs.to_wkt())
        return Grid(
            dataset.transform,
            (1, dataset.height, dataset.width),
            crs=CRS(written) if written else None,
        )

    def keep(self, chosen: np.ndarray) -> None:
        if not chosen.any():
            raise InputError(
                f"'{self.label}' has no good band between 350 and 2500 nm. Check its wavelengths."
            )
        self.bands, self.indexes = self.bands[chosen], self.indexes[chosen]

    def rescale(self, scale: float | None, offset: float, usual: float | None = None) -> None:
        """Divide by the scale that is given, else stated, else `usual`, else inferred."""
        if not (scale := scale or self.stated_scale or usual):
            try:
                scale = scale_of(self.sample)
            except InputError as cause:
                raise InputError(
                    f"'{self.label}' cannot be used: {cause}, or give the scale and offset under "
                    "the advanced parameters."
                ) from cause
            log.info("%s: a value of %g is taken as a reflectance of 1.", self.label, scale)
        self.scale, self.sample = scale, self.sample / np.float32(scale) + np.float32(offset)
        self._gain, self._offset = self._gain / scale, self._offset / scale + offset

    def tiles(self) -> list[Window]:
        """In whole blocks of the file, so that none is unpacked twice."""
        (_, rows, columns), (block_rows, block_columns) = self.grid.shape, self._block
        tall = block_rows if block_rows <= 1024 else STRIP_ROWS
        tall *= max(1, TILE_VALUES // (self._count * columns * tall))
        wide = block_columns * max(1, TILE_VALUES // (self._count * tall * block_columns))
        return [
            (slice(0, 1), slice(row, min(row + tall, rows)), slice(at, min(at + wide, columns)))
            for row, at in product(range(0, rows, tall), range(0, columns, wide))
        ]

    def stored(self, window: Window) -> np.ndarray:
        """(pixel, band) in the file's own type, which may be half the size; nodata pixels are 0."""
        place = {"window": tuple((side.start, side.stop) for side in window[1:])}
        with rasterio.Env(GDAL_ONE_BIG_READ=True), self._open() as dataset:
            shape, kind = shape_of(window)[1:], np.result_type(*dataset.dtypes)
            if dataset.interleaving == Interleaving.pixel:  # read it as it lies
                cube = np.empty((*shape, self._count), kind).transpose(2, 0, 1)
            else:
                cube = np.empty((self._count, *shape), kind)
            dataset.read(out=cube, **place)
            values = cube.reshape(self._count, -1).T
            if MaskFlags.per_dataset in dataset.mask_flag_enums[0]:
                values[dataset.read_masks(1, **place).ravel() == 0] = 0
        return values

    def reflectance(self, stored: np.ndarray) -> np.ndarray:
        """In the bands in use, with NaN for nodata. A pixel of nothing but zeros is nodata too."""
        chosen = stored[:, self.indexes]
        values = np.ascontiguousarray(chosen, np.float32)
        missing = ~(np.abs(values) < 1e20) | ~values.any(axis=1, keepdims=True)
        if self._nodata is not None:
            missing |= chosen == self._nodata
        for low, high in self.source.nodata or []:
            missing |= (values >= low) & (values <= high)
        values = values * self._gain[self.indexes] + self._offset[self.indexes]
        values[missing] = np.nan
        return values

    def _sample(self) -> np.ndarray:
        """Whole pixels from all over the image. Bands that are mostly empty go out of use."""
        tiles, parts = self.tiles(), []
        for index in np.random.default_rng(0).permutation(len(tiles)):
            stored = self.stored(tiles[index])
            values = self.reflectance(stored[:: len(stored) // (4 * SAMPLE) | 1])
            values = values[np.isfinite(values).any(axis=1)]
            parts.append(values[:: len(values) // (SAMPLE // min(len(tiles), 8)) | 1])
            if len(parts) >= 8 and sum(map(len, parts)) >= SAMPLE // 4:
                break
        sample = np.concatenate(parts)
        if len(sample):
            # Sensors write a dead band as zeros.
            is_filled = (np.isfinite(sample).mean(axis=0) > 0.9) & (
                np.nan_to_num(sample - self._offset[self.indexes]) != 0
            ).any(axis=0)
            self.keep(is_filled)
            sample = sample[:, is_filled]
        if not len(sample := sample[np.isfinite(sample).all(axis=1)]):
            raise InputError(f"'{self.label}' has no pixel with values. Check its nodata.")
        return sample


def _bands(dataset: Any, header: dict[str, str], given: str | None) -> tuple[Bands, np.ndarray]:
    """Ascending, with each one's index in the file."""
    centres, widths = _typed(given, dataset.count) if given else _stated(dataset, header)
    if centres is None:
        return numbered(dataset.count), np.arange(dataset.count)
    batch = Batch.of(centres, np.arange(dataset.count), widths)
    return batch.bands, batch.reflectance[0].astype(int)


def _typed(text: str, count: int) -> tuple[np.ndarray, np.ndarray | None]:
    listed = SENSORS.get(re.sub(r"\W|_", "", text.lower()).replace("landsat9", "landsat8"), text)
    try:
        bands = np.array([each.split("/") for each in re.split(r"[,;\s]+", listed.strip())], float)
    except ValueError as error:
        raise InputError(
            f"'{text}' is no list of wavelengths. Write them in nm with commas between, or name "
            f"a sensor: {', '.join(SENSORS)}"
        ) from error
    if len(bands) != count:
        raise InputError(
            f"it has {count} bands, but '{text}' gives {len(bands)}. List a wavelength for each "
            "band, in the file's order"
        )
    return bands[:, 0], bands[:, 1] if bands.shape[1] > 1 else None


def _stated(dataset: Any, header: dict[str, str]) -> tuple[np.ndarray | None, np.ndarray | None]:
    if "wavelength" in header:
        return envi.listed(header, "wavelength", dataset.count), envi.listed(
            header, "fwhm", dataset.count
        )
    tags = [
        {
            key.lower(): value
            for key, value in (dataset.tags(band) | dataset.tags(band, ns="IMAGERY")).items()
        }
        for band in dataset.indexes
    ]
    for centre, width in (("wavelength", "fwhm"), ("central_wavelength_um", "fwhm_um")):
        if (centres := _figures([each.get(centre) for each in tags], r"([\d.]+)")) is not None:
            return centres, _figures([each.get(width) for each in tags], r"([\d.]+)")
    unit = r"(\d+\.?\d*) ?(?:nm|[uµμ]m|nanomet|micro)|^(\d{3,4}\.?\d*|\d\.\d+)$"
    return _figures(dataset.descriptions, unit), None


def _figures(texts: list[str | None], pattern: str) -> np.ndarray | None:
    found = [re.search(pattern, text or "", re.I) for text in texts]
    return np.array([at[at.lastindex or 0] for at in found if at], float) if all(found) else None
