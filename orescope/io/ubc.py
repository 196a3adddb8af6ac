"""UBC-GIF inversions: a mesh file of cell widths, and model files of one value for each cell.

The mesh gives its counts, its top south-west corner, and widths running east, north and down.
Values run down first, then east, then north.
"""

import math
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..feedback import InputError, check_file, log, some
from .blocktables import BlockTable, check_cell_count
from .unread import unread

MESH = ".msh"
MODELS = (".den", ".sus", ".con", ".res", ".chg", ".mod", ".amp")
AIR = (-100, -1, 1e-8, -99, -999, -9999, -99999)  # what the programs put above the ground
MAX_MESH_BYTES, MAX_MODEL_BYTES = 10 * 1024**2, 2 * 1024**3


def read_inversion(path: Path, mesh: Path | None = None) -> BlockTable:
    """`path` is a model, or a mesh that stands for all the models beside it."""
    if path.suffix.lower() == MESH:
        mesh, (corner, widths) = path, _read_mesh(path)
        models = _models_of(mesh, _count(widths))
    else:
        models = {path: _read_model(path)}
        mesh = mesh or _mesh_of(path, len(models[path]))
        corner, widths = _read_mesh(mesh)
        if len(models[path]) != _count(widths):
            raise InputError(
                f"'{path.name}' has {len(models[path]):,} values, but the mesh '{mesh.name}' has "
                f"{_count(widths):,} cells. Give the model's own mesh under MESH."
            )
    log.info("Reading %s on the mesh '%s'.", some(each.name for each in models), mesh.name)
    east, north, down = map(len, widths)
    stems = [each.stem for each in models]
    columns = {
        file.stem if stems.count(file.stem) == 1 else file.name.replace(".", "_"): _below_ground(
            values.reshape(north, east, down).transpose(1, 0, 2), file.name
        ).ravel()
        for file, values in models.items()
    }
    axes = np.diag([1.0, 1, -1])
    blocks = BlockTable.of_mesh(path.name, pd.DataFrame(columns), widths, corner, axes)
    return replace(blocks, is_physical=True)


def _count(widths: list[np.ndarray]) -> int:
    return math.prod(map(len, widths))


def _read_mesh(path: Path) -> tuple[np.ndarray, list[np.ndarray]]:
    """The format lets widths wrap over lines, and `3*25` is three cells of 25."""
    with path.open("rb") as file:
        content = file.read(MAX_MESH_BYTES + 1).removeprefix(b"\xef\xbb\xbf")
    if content.startswith(b"%ARANZ"):
        raise unread(path, "a Leapfrog mesh", "Leapfrog", "export a block model as CSV or OMF")
    lines = [
        words
        for line in content.splitlines()
        if (words := line.split(b"!")[0].replace(b",", b" ").split())
    ]
    try:
        counts, corner = [int(each) for each in lines[0]], np.array(lines[1], float)
        if len(counts) != 3 or corner.shape != (3,) or min(counts) < 1:
            raise ValueError("it does not start with three counts and a corner")
        check_cell_count(math.prod(counts), f"'{path.name}'")
        if [len(line) for line in lines[2:5]] == [3, 1, 4] and int(lines[3][0]) == len(lines) - 4:
            raise unread(path, "an octree mesh", "GIFtools", "put the model on a tensor mesh")
        runs = [word.rpartition(b"*") for line in lines[2:] for word in line]
        repeats = [int(times or 1) for times, _, _ in runs]
        if len(content) > MAX_MESH_BYTES or min(repeats) < 1 or sum(repeats) != sum(counts):
            raise ValueError(f"it should list {sum(counts):,} widths, in under 10 MB")
        widths = np.repeat([float(width) for *_, width in runs], repeats)
    except InputError:
        raise
    except (ValueError, IndexError) as error:
        raise InputError(
            f"'{path.name}' is not a 3D UBC-GIF tensor mesh ({error}). Export the model as one, or "
            "as a CSV of cell centres and sizes."
        ) from error
    return corner, np.split(widths, np.cumsum(counts)[:2])


def _read_model(path: Path) -> np.ndarray:
    check_file(path, MAX_MODEL_BYTES, "a model", "Crop it.")
    content = re.sub(rb"!.*|\xef\xbb\xbf|\x1a", b"", path.read_bytes())
    try:
        return np.array(content.translate(bytes.maketrans(b"dD", b"eE")).split(), float)  # Fortran
    except ValueError as error:
        raise InputError(
            f"'{path.name}' is not a UBC-GIF model, which has one number on each line ({error})."
            " Export it again, with decimal points."
        ) from error


def _beside(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(each for each in path.parent.iterdir() if each.suffix.lower() in suffixes)


def _meshes(path: Path, count: int) -> list[Path]:
    """Those that a model could be on: its namesake, or else all with as many cells."""
    fitting = []
    for mesh in _beside(path, (MESH,)):
        with suppress(InputError):
            fitting += [mesh] * (_count(_read_mesh(mesh)[1]) == count)
    return [mesh for mesh in fitting if mesh.stem == path.stem] or fitting


def _mesh_of(model: Path, count: int) -> Path:
    if len(meshes := _meshes(model, count) or _beside(model, (MESH,))) != 1:
        raise InputError(
            f"'{model.name}' needs its UBC-GIF mesh, of {count:,} cells, and its folder has "
            f"{some(each.name for each in meshes) or 'no .msh file'}. Choose it under MESH."
        )
    return meshes[0]


def _models_of(mesh: Path, count: int) -> dict[Path, np.ndarray]:
    models = {}
    for path in _beside(mesh, MODELS):
        with suppress(InputError):
            if len(values := _read_model(path)) == count and _meshes(path, count) == [mesh]:
                models[path] = values
        if path not in models:
            log.info("'%s' is left out, as it is not surely a model on this mesh.", path.name)
    if not models:
        raise InputError(
            f"'{mesh.name}' is a mesh, with no values. Give a model of its {count:,} cells as the "
            "input, and this file under MESH."
        )
    return models


def _below_ground(values: np.ndarray, name: str) -> np.ndarray:
    """A code counts as air if it lies only at the tops of columns, as a bound of -1 would not."""
    for code in AIR:
        is_air = np.isclose(values, code, rtol=1e-6, atol=0)
        is_on_top = not (is_air[..., 1:] & ~is_air[..., :-1]).any() and not is_air.all()
        if is_air.any() and is_on_top and not (code == -1 and (values[~is_air] < 0).any()):
            log.info("In '%s', %s cells of %g are air.", name, f"{is_air.sum():,}", code)
            return np.where(is_air, np.nan, values)
    return values
