"""Write a map or a block raster in windows, with its tags, companions and record."""

import json
import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import rasterio

from ..data.footprints import Footprint
from ..data.grid import STRIP_ROWS, Grid, Window
from ..data.headers import distinct_names
from ..data.layer import NO_CLASS, Layer
from ..feedback import log, writing
from .levels import level_tags
from .rasters import VERSION, Raster, bands_and_window, quietly
from .records import Checksum, RecordFile


def raster_paths(folder: Path, names: list[str]) -> list[Path]:
    """A file of its own for each name, in a folder that is made if need be."""
    folder.mkdir(parents=True, exist_ok=True)
    stems = [re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", name) for name in names]
    return [folder / f"{stem}.tif" for stem in distinct_names(stems)]


class RasterWriter:
    """Takes the grid's windows in order. Class codes start at 0 and stop short of 255.

    The `record` goes to a file beside the raster. Pass another writer's `records` to share its
    file. `findings` become JSON tags, so they must hold nothing of any one sample or hole.
    """

    def __init__(
        self,
        path: Path,
        grid: Grid,
        name: str,
        classes: dict[int, str] | None = None,
        record: dict[str, Any] | None = None,
        records: RecordFile | None = None,
    ) -> None:
        self.path, self.grid, self.name, self.classes = path, grid, name, classes
        self.record = record
        self.records = (
            records if records and records.path.parent == path.parent else RecordFile(path)
        )
        self.tags = {"NAME": name}
        self.findings: dict[str, dict[str, Any]] = {}
        self.companions: dict[str, RasterWriter] = {}
        self.taught: list[Footprint] = []
        self.count = 0
        self.level_sums = np.zeros(grid.shape[0])  # of each level's strongest values
        self._subsamples: list[np.ndarray] = []
        self._checksum = Checksum(grid)
        self._open_companions = ExitStack()

    def __enter__(self) -> RasterWriter:
        RecordFile(self.path).path.unlink(missing_ok=True)  # of the raster that this replaces
        levels, rows, columns = self.grid.shape
        self._dataset = rasterio.open(
            self.path,
            "w",
            driver="GTiff",
            width=columns,
            height=rows,
            count=levels,
            transform=self.grid.transform,
            crs=self.grid.crs and self.grid.crs.to_wkt(),
            dtype="uint8" if self.classes else "float32",
            nodata=NO_CLASS if self.classes else np.nan,
            interleave="band",
            photometric="minisblack",
            blockysize=STRIP_ROWS,
            compress="deflate",
            zlevel=1,
            num_threads="all_cpus",
            bigtiff="if_safer",
        )
        return self

    def write(self, window: Window, values: np.ndarray) -> None:
        values = np.ascontiguousarray(values, np.float32)
        present = ~np.isnan(values)
        stored = np.where(present, values, NO_CLASS).astype(np.uint8) if self.classes else values
        with writing(self.path, rasterio.errors.RasterioIOError):
            self._dataset.write(stored, **bands_and_window(window))
        self._checksum.add(window, values)
        self.count += int(np.count_nonzero(present))
        squares = np.square(values)
        self.level_sums[window[0]] += np.fmax(squares, 0, out=squares).sum(axis=(1, 2))
        self._subsamples.append(values[present][:: self.grid.size // 200_000 | 1].copy())

    def companion(
        self, role: str, path: Path | None = None, classes: dict[int, str] | None = None
    ) -> RasterWriter:
        """A raster in the same folder that says more about each block, such as its filled share.

        Ask for it inside `with`, and write its windows too. It is closed with this raster.
        """
        path = path or self.path.with_stem(f"{self.path.stem}_{role}")
        writer = RasterWriter(path, self.grid, f"{self.name}_{role}", classes)
        self.companions[role] = self._open_companions.enter_context(writer)
        return writer

    def layer(self) -> Layer:
        """Once it is closed. Its companions are known to fit, which spares a pass over each."""
        companions = {role: each.layer() for role, each in self.companions.items()}
        return replace(Raster(self.path).layer(), companions=companions)

    @property
    def subsample(self) -> np.ndarray:
        """An even sample of the values written, for legends."""
        return np.concatenate(self._subsamples)

    def __exit__(self, failure: type[BaseException] | None, *details: Any) -> None:
        with self._dataset as dataset, self._open_companions:
            if failure:
                self._open_companions.__exit__(failure, *details)
                return
            dataset.update_tags(**self._own_tags() | self.tags)
            if (grid := self.grid).is_3d:
                half = grid.block_height / 2
                dataset.descriptions = [
                    f"{z - half:g} to {z + half:g}" for z in grid.elevations(grid.whole[0])
                ]
        check_whole(self.path)

    def _own_tags(self) -> dict[str, str]:
        tied: dict[str, Any] = dict(self.findings)
        if self.record:
            if not self.records.names:
                log.info("'%s' holds the samples. The raster does not.", self.records.path.name)
            tied["RECORD"] = {"file": self.records.path.name, "name": self.records.add(self.record)}
            self.tags["ESTIMATED"] = "from samples"  # outlives the record in copies
        for role, each in self.companions.items():
            link = {"file": each.path.name, "checksum": str(each._checksum)}
            tied.setdefault("COMPANIONS", {})[role] = link
            if "ESTIMATED" in self.tags:
                each.tags["ESTIMATED"] = self.tags["ESTIMATED"]
        tags = {tag: json.dumps(value) for tag, value in tied.items()} | {"ORESCOPE": str(VERSION)}
        if tied:
            tags["CHECKSUM"] = str(self._checksum)
        if self.taught:
            tags["TAUGHT"] = json.dumps({"ground": self.taught})
        if self.classes:
            tags["CLASSES"] = json.dumps(self.classes)
        return tags | level_tags(self.grid) if self.grid.is_3d else tags


def write_raster(
    path: Path, layer: Layer, windows: Iterable[Window] | None = None, **tags: str
) -> RasterWriter:
    """The whole of a layer. Give its `windows` through `steps` to show progress."""
    with RasterWriter(path, layer.grid, layer.name, layer.classes) as writer:
        writer.tags.update(tags)
        for window in windows or layer.grid.windows():
            writer.write(window, layer.read(window))
    return writer


def check_whole(path: Path) -> None:
    """GDAL only logs a failure to write as a file closes, and the part that was written opens."""
    with writing(path, rasterio.errors.RasterioIOError), quietly(), rasterio.open(path) as file:
        length, is_tagged = path.stat().st_size, "NAME" in file.tags()
        strips = range(-(-file.height // file.block_shapes[0][0]))
        for band, strip in product(file.indexes, strips):
            start, size = (
                int(file.get_tag_item(f"BLOCK_{part}_0_{strip}", "TIFF", band) or 0)
                for part in ("OFFSET", "SIZE")
            )
            if not (is_tagged and 0 < size <= length - start):
                raise rasterio.errors.RasterioIOError("it is cut short")
