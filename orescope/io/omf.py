"""Open Mining Format 1, whose own library has no wheel and is no longer kept up.

It is a header, zlib arrays, and JSON objects that refer to each other by id. A volume's values run
up first, then north, then east, as its open readers expect.
"""

import json
import re
import struct
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from pyproj import CRS
from pyproj.exceptions import CRSError

from ..data.headers import distinct_names
from ..data.layer import NO_CLASS, Layer
from ..data.projections import MINE_GRID_IN_FEET, unit_length, unit_name
from ..feedback import InputError, log, some, steps
from .blocktables import BlockTable, check_cell_count
from .unread import unread
from .volumes import frame_of, levels_of

HEADER, MAGIC = "<4s32s16sQ", b"\x84\x83\x82\x81"
MAX_ARRAY_BYTES = 1024**3

type Part = dict[str, Any]


class _Project:
    def __init__(self, file: BinaryIO, path: Path) -> None:
        self.file, head = file, file.read(struct.calcsize(HEADER))
        if head.startswith(b"PK"):
            raise unread(path, "an OMF 2 file", "the program that made it", "export OMF 1")
        magic, _, key, start = struct.unpack(HEADER, head)
        if magic != MAGIC:
            raise ValueError("it has no OMF header")
        file.seek(start)
        self.parts: dict[str, Part] = json.load(file)
        self.own = self.parts[str(uuid.UUID(bytes=key))]

    def elements(self, kind: str) -> dict[str, Part]:
        found = [self.parts[key] for key in self.own["elements"]]
        found = [each for each in found if each["__class__"] == kind]
        names = distinct_names([str(each.get("name") or "unnamed") for each in found])
        return dict(zip(names, found, strict=True))

    def origin(self, geometry: Part) -> np.ndarray:
        return np.add(
            *(each.get("origin", [0, 0, 0]) for each in (geometry, self.own)), dtype=float
        )

    def array(self, key: str) -> np.ndarray:
        """Flat."""
        if isinstance(stored := self.parts[key]["array"], list):
            return np.array(stored)
        self.file.seek(stored["start"])
        packed = self.file.read(min(stored["length"], MAX_ARRAY_BYTES))
        content = (unpacker := zlib.decompressobj()).decompress(packed, MAX_ARRAY_BYTES)
        if not unpacker.eof:
            raise ValueError("an array is cut short, or is over the limit of 1 GB")
        return np.frombuffer(content, {"<f8": "<f8", "<i8": "<i8"}[stored["dtype"]])


@contextmanager
def _opened(path: Path) -> Iterator[_Project]:
    with path.open("rb") as file:
        try:
            yield _Project(file, path)
        except InputError:
            raise
        except (
            *(ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError),
            *(struct.error, zlib.error),
        ) as error:
            raise InputError(
                f"'{path.name}' is cut short or damaged ({error}). Export it again as OMF 1."
            ) from error


def read_surfaces(path: Path) -> dict[str, np.ndarray]:
    with _opened(path) as project:
        return {
            name: _triangles(project, project.parts[element["geometry"]])
            for name, element in project.elements("SurfaceElement").items()
        }


def _triangles(project: _Project, geometry: Part) -> np.ndarray:
    if geometry["__class__"] == "SurfaceGeometry":
        faces = project.array(geometry["triangles"]).reshape(-1, 3)
        if (faces < 0).any():
            raise ValueError("a triangle has no corner")
        return project.array(geometry["vertices"]).reshape(-1, 3)[faces] + project.origin(geometry)
    u, v = (np.r_[0, np.cumsum(geometry[f"tensor_{axis}"])] for axis in "uv")
    check_cell_count(len(u) * len(v), "A gridded surface")
    first, second = (np.array(geometry[f"axis_{axis}"], float) for axis in "uv")
    nodes = u[None, :, None] * first + v[:, None, None] * second + project.origin(geometry)
    if geometry.get("offset_w"):
        heights = project.array(geometry["offset_w"]).reshape(len(v), len(u), 1)
        nodes = nodes + heights * np.cross(first, second)
    a, b, c, d = nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
    return triangles[~np.isnan(triangles).any(axis=(1, 2))]


def read_volume(path: Path, chosen: str | None = None) -> BlockTable:
    with _opened(path) as project:
        volumes = project.elements("VolumeElement")
        if not volumes:
            raise InputError(f"'{path.name}' has no block model. Flag solids reads its surfaces.")
        names = [name for name in volumes if name.casefold() == (chosen or name).casefold()]
        if len(names) != 1:
            raise InputError(
                f"'{path.name}' holds the block models {some(volumes, 30)}. Name one under MODEL."
            )
        element = volumes[names[0]]
        geometry = project.parts[element["geometry"]]
        widths = [np.array(geometry[f"tensor_{axis}"], float) for axis in "uvw"]
        shape = [len(each) for each in widths]
        check_cell_count(shape[0] * shape[1] * shape[2], f"'{path.name}'")
        data = [project.parts[key] for key in element.get("data", [])]
        titles = distinct_names([str(each.get("name") or "unnamed") for each in data])
        columns, classes = {}, {}
        for title, each in zip(titles, data, strict=True):
            if (values := _column(project, each)) is None:
                log.warning("'%s' is left out, as it is no number or class of each block.", title)
                continue
            columns[title] = values
            if isinstance(values, pd.Categorical) and len(values.categories) < NO_CLASS:
                classes[title] = dict(enumerate(values.categories))
        frame = _in_order(pd.DataFrame(columns, range(np.prod(shape))), shape, path.name)
        axes = np.array([geometry[f"axis_{axis}"] for axis in "uvw"], float)
        blocks = BlockTable.of_mesh(path.name, frame, widths, project.origin(geometry), axes)
        blocks.classes, blocks.crs = classes, _crs(project)
        return blocks


def _column(project: _Project, data: Part) -> np.ndarray | pd.Categorical | None:
    if data["location"] != "cells":
        return None
    if data["__class__"] in ("ScalarData", "StringData"):
        return project.array(data["array"])
    if data["__class__"] != "MappedData":
        return None
    index = project.array(data["array"]).astype(int)
    legends = [project.parts[key]["values"] for key in data.get("legends", [])]
    for kind in ("StringArray", "ScalarArray"):
        for key in (key for key in legends if project.parts[key]["__class__"] == kind):
            values = project.array(key)
            if kind == "ScalarArray":
                return np.r_[values, np.nan][index]
            codes, names = pd.factorize(np.array([str(each).strip() for each in values], object))
            return pd.Categorical.from_codes(np.r_[codes, -1][index], names)
    return pd.Categorical(np.where(index < 0, np.array(None), index.astype(str)))


def _in_order(frame: pd.DataFrame, shape: list[int], name: str) -> pd.DataFrame:
    """The format does not say which axis runs first, and programs differ. Rock is not noise, so
    the order that makes neighbours far more alike is the true one."""
    usual = np.arange(len(frame)).reshape(shape)
    other = usual.reshape(shape[::-1]).T
    if len(frame) < 500:
        return frame
    roughness = np.zeros(2)
    for column in frame.columns[:8]:
        cells = frame[column]
        values = cells.to_numpy(float) if cells.dtype.kind in "fi" else pd.factorize(cells)[0]
        if not len(known := values[np.isfinite(values)]):
            continue
        is_high = values > np.median(known)  # so that neither outliers nor codes weigh much
        changes = [
            sum(int(np.diff(is_high[order], axis=axis).sum()) for axis in range(3))
            for order in (usual, other)
        ]
        roughness += np.array(changes) / max(*changes, 1)
    if roughness[1] >= 0.7 * roughness[0]:
        return frame
    log.warning("The values of '%s' run east first, not up first, and are read so.", name)
    return frame.iloc[other.ravel()].reset_index(drop=True)


def _crs(project: _Project) -> CRS | None:
    """The format has none, but Orescope names it in the description."""
    if found := re.fullmatch(r"[\dx ]+blocks of .*? in (.+)", project.own.get("description", "")):
        with suppress(CRSError):
            if (crs := CRS(found[1])).name == found[1]:
                return crs
    is_in_feet = project.own.get("units", "").casefold() in ("ft", "feet", "foot")
    return CRS(MINE_GRID_IN_FEET) if is_in_feet else None


def write_omf(path: Path, layers: list[Layer]) -> None:
    grid, objects = layers[0].grid, {}
    origin, sides, _ = frame_of(grid)

    units = unit_name(unit_length(grid.crs)) if grid.crs and not grid.crs.is_geographic else ""

    def add(kind: str, **fields: Any) -> str:
        dates = dict.fromkeys(("date_created", "date_modified"), "2000-01-01T00:00:00Z")
        objects[key := str(uuid.uuid4())] = fields | dates | {"__class__": kind}
        return key

    with path.open("wb") as file:
        file.seek(60)
        data = []
        for layer in steps(layers):
            values, more = np.stack(list(levels_of(layer))).T, {}
            if layer.classes:
                index = np.full(NO_CLASS + 1, -1, "<i8")
                index[list(layer.classes)] = range(len(layer.classes))
                values = index[np.nan_to_num(values, nan=NO_CLASS).astype(np.uint8)]
                names = add("StringArray", array=list(layer.classes.values()))
                more = {"legends": [add("Legend", name=layer.name, description="", values=names)]}
            start, kind, packer = file.tell(), "<i8" if more else "<f8", zlib.compressobj(1)
            file.writelines(packer.compress(part.astype(kind).tobytes()) for part in values)
            file.write(packer.flush())
            array = add(
                "ScalarArray", array={"start": start, "dtype": kind, "length": file.tell() - start}
            )
            data.append(
                add(
                    "MappedData" if more else "ScalarData",
                    name=layer.name,
                    description="",
                    location="cells",
                    array=array,
                    **more,
                )
            )
        shape: dict[str, Any] = {}
        for axis, side, size, count in zip(
            "uvw", sides, grid.spacing[::-1], grid.shape[::-1], strict=True
        ):
            shape |= {f"axis_{axis}": (side / size).tolist(), f"tensor_{axis}": [size] * count}
        named = {"name": path.stem, "description": grid.describe()}
        geometry = add("VolumeGridGeometry", origin=origin.tolist(), **shape)
        element = add(
            "VolumeElement",
            **named,
            data=data,
            color=[128] * 3,
            subtype="volume",
            geometry=geometry,
        )
        project = add(
            "Project",
            **named,
            author="",
            revision="",
            units=units,
            elements=[element],
            origin=[0.0] * 3,
        )
        start = file.tell()
        file.write(json.dumps(objects).encode())
        file.seek(0)
        file.write(struct.pack(HEADER, MAGIC, b"OMF-v0.9.0", uuid.UUID(project).bytes, start))
