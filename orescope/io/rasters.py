"""Block rasters: GeoTIFFs whose bands are levels, read in windows."""

import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from pyproj import CRS
from rasterio.enums import ColorInterp, MaskFlags

from ..data.footprints import Footprint
from ..data.grid import STRIP_ROWS, Grid, Window
from ..data.layer import FILLED, Layer, class_names
from ..feedback import InputError, check_limit, log, some
from . import envi
from .fills import FILLS, LARGEST, in_precision_of, is_fill, suspects
from .geosoft import as_geotiff, is_geosoft
from .levels import read_levels
from .records import Checksum, RecordFile, read_record, record_in_tag
from .unread import refuse_unread

VERSION = 2  # of the tags and the record file
FIRST_DOMAIN = "ORESCOPE"  # of the tags in which format 1 kept the record itself
MAX_CELLS = 10_000_000_000  # a tool that needs all of a raster at once has a lower limit
CACHE_BYTES = 128 * 1024**2  # GDAL would otherwise fill a share of all memory
SAMPLE_SIDE, SAMPLE_BANDS = 700, 8
_NO_MASK_BAND = [MaskFlags.all_valid], [MaskFlags.nodata]


@dataclass(frozen=True)
class RasterSource:
    """A file, and what the user set for it in QGIS."""

    path: str
    name: str | None = None
    crs: str | None = None
    nodata: list[list[float]] | None = None  # ranges of further values that mean nodata
    use_file_nodata: bool = True
    band: str | None = None  # the number or name of the one band to read
    shown_band: int | None = None  # the one that QGIS draws, which counts if none is chosen

    @classmethod
    def of(cls, given: RasterInput) -> RasterSource:
        """A path may name a band, as in `radiometrics.tif|band=2`."""
        if isinstance(given, RasterSource):
            return given
        path, _, band = str(given).partition("|band=")
        return cls(path, band=band or None)


RasterInput = RasterSource | str | Path


def quietly() -> warnings.catch_warnings:
    return warnings.catch_warnings(
        action="ignore", category=rasterio.errors.NotGeoreferencedWarning
    )


def bands_and_window(window: Window, first_band: int = 0) -> dict[str, Any]:
    levels, rows, columns = window
    return {
        "indexes": [first_band + level + 1 for level in range(levels.start, levels.stop)],
        "window": ((rows.start, rows.stop), (columns.start, columns.stop)),
    }


def _has_own_layout(dataset: Any) -> bool:
    """Whether it lies as `RasterWriter` lays it out. Other programs keep the tags, but not that."""
    strip = min(STRIP_ROWS, dataset.height), dataset.width
    return bool(dataset.profile.get("compress") == "deflate" and dataset.block_shapes[0] == strip)


def own_name(path: Path) -> str | None:
    """The NAME of a raster that is as Orescope wrote it, and None for any other file."""
    with suppress(rasterio.errors.RasterioIOError), quietly(), rasterio.open(path) as dataset:
        return dataset.tags().get("NAME") if _has_own_layout(dataset) else None
    return None


def band_names(source: RasterSource) -> list[str]:
    """Empty for a file that GDAL does not open, which `Raster` then reads or refuses."""
    with suppress(rasterio.errors.RasterioIOError), quietly(), rasterio.open(source.path) as file:
        return [name or "" for name in file.descriptions]
    return []


class Raster:
    """A map, one band of a multiband file, or a block raster."""

    def __init__(self, given: RasterInput) -> None:
        self.source = RasterSource.of(given)
        path = Path(self.source.path)
        self.label = self.source.name or path.stem
        self._converted = as_geotiff(path) if is_geosoft(path) else None
        self._first_band, self._band_name = 0, ""
        self._fills: dict[float, bool] = {}
        with self._open() as dataset:
            self.tags: dict[str, str] = dataset.tags()
            self._first = dataset.tags(ns=FIRST_DOMAIN)
            if (version := self.tags.get("ORESCOPE", "")).isdecimal() and int(version) > VERSION:
                raise InputError(f"'{self.label}' is from a later Orescope. Upgrade the plugin.")
            self.grid = self._grid(dataset)
            check_limit(f"'{self.label}' has", self.grid.size, "cells", MAX_CELLS, "Clip it.")
            if dataset.driver == "ENVI":
                envi.check_length(dataset, self.label)
            self.unit: str = dataset.units[self._first_band] or ""  # of the values
            self._nodata = np.array(dataset.nodatavals, float)  # NaN for a band that has none
            self._scales, self._offsets = np.array(dataset.scales), np.array(dataset.offsets)
            self._has_mask = dataset.mask_flag_enums[self._first_band] not in _NO_MASK_BAND
            self._is_own = "NAME" in self.tags and _has_own_layout(dataset)
        self.name = self._band_name or self.tags.get("NAME") or self.label
        self.classes = self._classes()

    def _classes(self) -> dict[int, str] | None:
        classes = class_names(self._json("CLASSES"))
        if classes and not self._is_own:
            values = self._sample[~self._is_declared(self._sample, self._bands)]
            if not np.isin(values, list(classes)).all():
                raise InputError(
                    f"'{self.label}' holds values that are none of its classes, as if it was "
                    "rescaled or interpolated. Use the original, or resample that by nearest "
                    "neighbour."
                )
        return classes or None

    def _json(self, tag: str) -> dict[str, Any]:
        """GDAL writes a star for a tag on which the rasters of a mosaic disagree."""
        return json.loads(text) if (text := self.tags.get(tag, "")).startswith("{") else {}

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:
            with (
                quietly(),
                rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES),
                rasterio.MemoryFile(self._converted) if self._converted else nullcontext() as held,
                held.open() if held is not None else rasterio.open(self.source.path) as dataset,
            ):
                yield dataset
        except rasterio.errors.RasterioIOError as error:
            refuse_unread(Path(self.source.path))
            raise InputError(
                f"'{self.label}' cannot be read as a raster ({error.__cause__ or error}). "
                "Make it again, or save it as a GeoTIFF."
            ) from error

    def _crs(self, dataset: Any) -> CRS | None:
        written = self.source.crs or (dataset.crs and dataset.crs.to_wkt())
        return CRS(written) if written else None

    def _grid(self, dataset: Any) -> Grid:
        plan, crs = (dataset.height, dataset.width), self._crs(dataset)
        if "Z_TOP" not in self.tags:
            self._choose_band(dataset)
            return Grid(dataset.transform, (1, *plan), crs=crs)
        if self.source.band:
            raise InputError(f"The bands of '{self.label}' are levels. Give the whole raster.")
        top, height = read_levels(dataset, self.label, not _has_own_layout(dataset))
        return Grid(dataset.transform, (dataset.count, *plan), top, height, crs)

    def _choose_band(self, dataset: Any) -> None:
        names = {
            band: name or f"{self.label}_band{band}"
            for band, name, kind in zip(
                dataset.indexes, dataset.descriptions, dataset.colorinterp, strict=True
            )
            if kind != ColorInterp.alpha
        }
        if len(names) == 1 and not self.source.band:
            return
        if not names:
            raise InputError(
                f"'{self.label}' holds several grids. Open one in QGIS, and give that."
            )
        wanted = str(self.source.band or self.source.shown_band).strip().casefold()
        chosen = [band for band in names if str(band) == wanted] or [
            band for band, name in names.items() if name.casefold() == wanted
        ]
        if len(chosen) != 1:
            is_picture = dataset.colorinterp[0] == ColorInterp.red and dataset.dtypes[0] == "uint8"
            raise InputError(
                f"'{self.label}' has no Z_TOP tag, so it is no block raster, and one of its bands "
                f"must be chosen: {some(f'{band} ({name})' for band, name in names.items())}. In "
                "QGIS, show the layer as that single band. In a script, end the path with |band=1."
                + " It looks like a picture, whose colours are no measurements."
                * is_picture
            )
        self._first_band, self._band_name = chosen[0] - 1, names[chosen[0]]
        log.info("Of '%s', band %d (%s) is used.", self.label, chosen[0], self._band_name)

    @cached_property
    def _bands(self) -> np.ndarray:
        """A few, spread over those in use."""
        count = len(self._nodata)
        spread = np.linspace(0, count - 1, min(count, SAMPLE_BANDS)).astype(int)
        return np.array([self._first_band]) if self._band_name else spread

    @cached_property
    def _sample(self) -> np.ndarray:
        """Stored values from all over the raster, with `_bands` on the last axis."""
        with self._open() as dataset:
            shape = tuple(min(side, SAMPLE_SIDE) for side in dataset.shape)
            return np.stack([dataset.read(int(b) + 1, out_shape=shape) for b in self._bands], -1)

    def missing(self, stored: np.ndarray, bands: slice | np.ndarray) -> np.ndarray:
        """The one rule of nodata, for values as they are stored, with `bands` on the last axis."""
        missing = self._is_declared(stored, bands)
        if self.source.use_file_nodata and not (self._is_own or "CHECKSUM" in self.tags):
            for value in suspects(stored, ~missing):
                found = (stored == in_precision_of(stored, np.array(value))) & ~missing
                if found.any() and self._is_fill(value):
                    missing |= found
        return missing

    def _is_declared(self, stored: np.ndarray, bands: slice | np.ndarray) -> np.ndarray:
        is_float = stored.dtype.kind == "f"
        missing = ~(np.abs(stored) < LARGEST) if is_float else np.zeros_like(stored, bool)
        if self.source.use_file_nodata and (np.abs(nodata := self._nodata[bands]) < LARGEST).any():
            missing |= stored == in_precision_of(stored, nodata)
        for low, high in self.source.nodata or []:
            missing |= (stored >= low) & (stored <= high)
        return missing

    def _is_fill(self, value: float) -> bool:
        if value not in self._fills:
            self._fills[value] = is_fill(value, self._sample)
            if self._fills[value]:
                log.warning(
                    "In '%s', %.10g is taken as nodata, though the file does not declare it.",
                    self.label,
                    value,
                )
        return self._fills[value]

    def read(self, window: Window) -> np.ndarray:
        """float32, with NaN for nodata."""
        place = bands_and_window(window, self._first_band)
        bands = np.array(place["indexes"]) - 1
        with self._open() as dataset:
            stored = dataset.read(**place)
            hidden = self._has_mask and dataset.read_masks(**place) == 0
        missing = hidden
        if self._may_hold_nodata(stored, bands):
            missing = missing | self.missing(stored.T, bands).T
        scale, offset = self._scales[bands, None, None], self._offsets[bands, None, None]
        if (scale != 1).any() or offset.any():
            stored = stored * scale + offset
        values = stored if missing is False else np.where(missing, np.nan, stored)
        return values.astype(np.float32, copy=False)

    def _may_hold_nodata(self, stored: np.ndarray, bands: np.ndarray) -> bool:
        """Other than NaN. Most windows hold none, and their range shows that at little cost."""
        low, high = (each.reduce(stored, None, initial=0) for each in (np.fmin, np.fmax))
        marks = in_precision_of(stored, np.r_[self._nodata[bands], FILLS])
        is_marked = ((low <= marks) & (marks <= high)).any()
        return bool(is_marked or self.source.nodata or max(-float(low), float(high)) >= LARGEST)

    def layer(self, name: str | None = None) -> Layer:
        """With its companions, but without its recipe."""
        return Layer(
            name or self.name,
            self.grid,
            self.read,
            self.classes,
            altered="ESTIMATED" in self.tags,
            companions=_Companions(self),
            taught=self._taught(),
            findings=self.findings,
        )

    def _taught(self) -> list[Footprint]:
        """It outlives clipping and warping. A mosaic of several models' scores has a star."""
        return self._json("TAUGHT").get("ground", [{}]) if "TAUGHT" in self.tags else []

    @cached_property
    def checksum(self) -> str:
        """It costs a pass over the raster."""
        checksum = Checksum(self.grid)
        for window in self.grid.windows():
            checksum.add(window, self.read(window))
        return str(checksum)

    @property
    def is_changed(self) -> bool:
        """Whether it was clipped, warped or edited after a checksum was written into it."""
        written = self.tags.get("CHECKSUM") or self._first.get("CHECKSUM")
        return written is not None and written != self.checksum

    def findings(self, tag: str) -> dict[str, Any]:
        """What `RasterWriter.findings` stored. They are void once the raster is changed."""
        if (found := self._json(tag)) and self.is_changed:
            log.warning(
                "'%s' was changed after it was made, so its %s tag is not used.", self.label, tag
            )
            return {}
        return found

    @property
    def companion_files(self) -> dict[str, dict[str, str]]:
        """By role, whether or not they still fit. Format 1 had one role, and no checksum."""
        first = {FILLED: {"file": self.tags["FILLED"]}} if "FILLED" in self.tags else {}
        return self._json("COMPANIONS") or first

    def beside(self, name: str) -> Path:
        return Path(self.source.path).parent / Path(name).name

    def record(self) -> dict[str, Any] | None:
        """How the raster was made, if its values are still those that were made."""
        link = self._json("RECORD")
        if not (link or "RECORD" in self._first) or self.is_changed:
            return None
        if not link:
            return record_in_tag(self._first["RECORD"])
        renamed = RecordFile(Path(self.source.path)).path  # together with its raster
        for path in (self.beside(link["file"]), renamed):
            if record := read_record(path, link["name"]):
                return record
        log.warning(
            "The file '%s' that was written with '%s' is not beside it. Without those samples, "
            "validation cannot make the raster again, and is not blind.",
            link["file"],
            self.label,
        )
        return None


class _Companions(Mapping[str, Layer]):
    """Those that still fit their raster. They are checked when they are first asked for."""

    def __init__(self, raster: Raster) -> None:
        self.raster = raster

    def __getitem__(self, role: str) -> Layer:
        return self._fitting[role]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fitting)

    def __len__(self) -> int:
        return len(self._fitting)

    @cached_property
    def _fitting(self) -> dict[str, Layer]:
        raster, fitting = self.raster, {}
        for role, link in raster.companion_files.items():
            path = raster.beside(link["file"])
            if not path.is_file():
                fault = f"'{path.name}' is no longer beside it. Put it back."
            elif other := self._if_it_fits(path, link.get("checksum")):
                fitting[role] = Layer(other.name, raster.grid, other.read, other.classes)
                continue
            else:
                fault = (
                    f"'{path.name}' no longer fits it, as one of them was clipped, edited or "
                    "replaced. Use both as they were written, and change them with the Block "
                    "calculator."
                )
            if role == FILLED:  # to count whole blocks instead would give too many tonnes
                raise InputError(
                    f"The blocks of '{raster.label}' are partly filled, and the file of their "
                    f"shares is needed. {fault}"
                )
            log.warning("'%s' is used without its %s. %s", raster.label, role, fault)
        return fitting

    def _if_it_fits(self, path: Path, checksum: str | None) -> Raster | None:
        other = Raster(path)
        fits = (
            replace(other.grid, crs=self.raster.grid.crs).matches(self.raster.grid)
            and not self.raster.is_changed
            and (checksum is None or checksum == other.checksum)
        )
        return other if fits else None
