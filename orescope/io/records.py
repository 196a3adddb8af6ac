"""The file beside a raster that holds its record: the samples and settings that make it again.

It is a zip of JSON records and numpy arrays. Each is named by the hash of its content, so a raster
finds only its own record, and the rasters of one run store their samples once.
"""

import base64
import hashlib
import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..data.grid import Grid, Window

SUFFIX = ".samples"  # after the raster's whole name. bridge/outputs.py knows it too


class Checksum:
    """Of a grid's place and values. Windows are as wide as the grid, and come in order."""

    def __init__(self, grid: Grid) -> None:
        place = np.r_[grid.corner, grid.axes.ravel()].round(4) + 0.0
        self.levels = [zlib.crc32(place.tobytes())] * grid.shape[0]

    def add(self, window: Window, values: np.ndarray) -> None:
        plain = np.fmin(values, np.float32(np.inf), order="C")  # NaN has many spellings
        for level, part in enumerate(plain, window[0].start):
            self.levels[level] = zlib.crc32(part, self.levels[level])

    def __str__(self) -> str:
        return f"{zlib.crc32(np.array(self.levels, '<u4').tobytes()):08x}"


class RecordFile:
    def __init__(self, raster: Path) -> None:
        self.path = raster.with_name(raster.name + SUFFIX)
        self.names: set[str] = set()  # of what this run has stored

    def add(self, record: dict[str, Any]) -> str:
        """Returns the name that `read_record` needs."""
        mode: Any = "a" if self.names else "w"
        with zipfile.ZipFile(self.path, mode) as file:

            def store(content: bytes, suffix: str) -> str:
                if (name := hashlib.sha256(content).hexdigest()[:32] + suffix) not in self.names:
                    # With no date, so that the same run gives the same file.
                    file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
                    self.names.add(name)
                return name

            def encode(array: np.ndarray) -> dict[str, str]:
                plain, buffer = array.astype(str) if array.dtype == object else array, io.BytesIO()
                np.save(buffer, plain, allow_pickle=False)
                return {"npy": store(buffer.getvalue(), ".npy")}

            return store(json.dumps(record, default=encode).encode(), ".json")


def read_record(path: Path, name: str) -> dict[str, Any] | None:
    """None if the file is absent, damaged or of another run."""
    try:
        with zipfile.ZipFile(path) as file:
            return _parsed(file.read(name), file.read)
    except OSError, KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error:
        return None


def record_in_tag(text: str) -> dict[str, Any]:
    """As format 1 stored it, inside the raster."""
    return _parsed(text, lambda packed: zlib.decompress(base64.b64decode(packed)))


def _parsed(text: str | bytes, fetch: Any) -> dict[str, Any]:
    def decode(part: dict[str, Any]) -> Any:
        if part.keys() != {"npy"}:
            return part
        return np.load(io.BytesIO(fetch(part["npy"])), allow_pickle=False)

    return json.loads(text, object_hook=decode)
