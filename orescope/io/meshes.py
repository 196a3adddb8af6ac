"""Wireframes, as triangles."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..feedback import InputError, check_file
from . import omf
from .gocad import read_gocad
from .surpac import read_surpac
from .unread import refuse_unread, unread

SUFFIXES = (".dxf", ".obj", ".stl", ".ply", ".omf", ".dtm", ".str", ".ts", ".mx")
MAX_BYTES = 1024**3


def read_meshes(path: Path) -> dict[str, np.ndarray]:
    """Triangles as (count, 3, 3), by layer or object. A lone one takes the file's name."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"There is no file '{path}'. Check the path.")
    refuse_unread(path)
    if suffix == ".msh":
        raise unread(path, "a mesh in its maker's own format", "that program", "export DXF or OBJ")
    if suffix not in SUFFIXES:
        raise InputError(
            f"'{path.name}' is not a DXF, OBJ, STL, PLY, OMF, Surpac (.dtm) or GOCAD (.ts) file. "
            "Export the wireframes as one."
        )
    if suffix != ".omf":  # which may hold much else
        check_file(path, MAX_BYTES, "a wireframe", "Simplify it.")
    readers = {".dxf": _read_dxf, ".omf": omf.read_surfaces}
    readers |= {".dtm": read_surpac, ".str": read_surpac, ".ts": read_gocad, ".mx": read_gocad}
    try:
        meshes = readers.get(suffix, _read_with_trimesh)(path)
    except InputError:
        raise
    except Exception as error:  # the libraries raise whatever their parsers do
        raise InputError(f"'{path.name}' cannot be read ({error}). Export it again.") from error
    meshes = {name: triangles for name, triangles in meshes.items() if len(triangles)}
    if not meshes or not all((np.abs(each) < 1e10).all() for each in meshes.values()):
        raise InputError(f"'{path.name}' has no usable faces. Export the solids as triangles.")
    return meshes if len(meshes) > 1 else {path.stem: meshes.popitem()[1]}


def _read_with_trimesh(path: Path) -> dict[str, np.ndarray]:
    import trimesh

    scene = trimesh.load_scene(
        path,
        split_objects=True,
        split_groups=True,
        group_material=False,
        skip_materials=True,
        process=False,
    )
    return {
        name: np.array(mesh.triangles)
        for name, mesh in scene.geometry.items()
        if len(getattr(mesh, "faces", ()))
    }


def _read_dxf(path: Path) -> dict[str, np.ndarray]:
    from ezdxf.filemanagement import readfile

    layers: dict[str, list[Any]] = defaultdict(list)
    for entity in readfile(path).modelspace():
        for corners in _dxf_faces(entity):
            # A fan also suits a concave face, as its overlaps cancel.
            layers[entity.dxf.layer] += [
                (corners[0], *corners[i : i + 2]) for i in range(1, len(corners) - 1)
            ]
    return {name: np.array(triangles, float) for name, triangles in layers.items()}


def _dxf_faces(entity: Any) -> Iterator[list[tuple[float, ...]]]:
    from ezdxf.render import MeshBuilder

    kind = entity.dxftype()
    if kind == "INSERT":
        for part in entity.virtual_entities():
            yield from _dxf_faces(part)
    elif kind == "3DFACE":
        yield [corner.xyz for corner in entity.wcs_vertices()]
    elif kind == "MESH" or (
        kind == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh)
    ):
        mesh: Any = (
            MeshBuilder.from_mesh(entity) if kind == "MESH" else MeshBuilder.from_polyface(entity)
        )
        yield from ([corner.xyz for corner in face] for face in mesh.faces_as_vertices())


def write_mesh(path: Path, vertices: np.ndarray, faces: np.ndarray) -> None:
    """As text, since a binary STL's numbers are too short for map coordinates."""
    if path.suffix.lower() == ".dxf":
        from ezdxf.addons import r12writer

        with r12writer(path) as drawing:
            for corners in vertices[faces].tolist():
                drawing.add_3dface(corners, layer="shell")
    else:
        import trimesh

        kind = "obj" if path.suffix.lower() == ".obj" else "stl_ascii"
        trimesh.Trimesh(vertices, faces, process=False).export(path, kind)
