"""Closed surfaces around the blocks that reach a cut-off, or around a body of blocks."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely
import skimage

from ..data.grid import Grid, first_cell
from ..data.layer import Layer, drawn_blocks
from ..data.samples import middles
from ..feedback import InputError, log
from ..io.meshes import write_mesh
from ..io.tables import write_layer
from .solids import signed_volume

MAX_BLOCKS = 200_000_000  # in the box around the shell

type Mesh = tuple[np.ndarray, np.ndarray]  # vertices, and triangles that face outward


def shell(layer: Layer, cutoff: float) -> Mesh:
    grid, level = layer.grid, np.float32(cutoff)
    low, high = np.array(grid.shape), np.zeros(3, int)
    for window in grid.windows():
        if len(cells := np.argwhere(layer.read(window) >= level) + first_cell(window)):
            low, high = np.minimum(low, cells.min(axis=0)), np.maximum(high, cells.max(axis=0) + 1)
    if not high.any():
        raise InputError(f"No block of '{layer.name}' reaches {cutoff:g}. Lower the cut-off.")
    if (high - low).prod() > MAX_BLOCKS:
        raise InputError(
            f"The shell spans over {MAX_BLOCKS:,} blocks. Raise the cut-off, or use larger blocks."
        )
    levels, rows, columns = map(slice, low.tolist(), high.tolist(), strict=False)
    excess = layer.around((levels, rows, columns), np.ones(3, int)) - level
    return _surface(grid, low - 1, np.where(excess >= 0, 1, np.nan) if layer.classes else excess)


def solid(grid: Grid, cells: np.ndarray) -> Mesh:
    """Around (level, row, column) cells. It touches their outer faces, and cuts their corners."""
    corner = cells.min(axis=0) - 1
    inside = np.full(cells.max(axis=0) - corner + 2, np.nan, np.float16)
    inside[tuple((cells - corner).T)] = 1
    return _surface(grid, corner, inside)


def _surface(grid: Grid, corner: np.ndarray, excess: np.ndarray) -> Mesh:
    """Where `excess` passes zero, in a box of blocks that starts at the cell `corner`."""
    points, faces, *_ = skimage.measure.marching_cubes(
        (excess >= 0).astype(np.float32), 0.5, method="lorensen"
    )

    # Each vertex lies midway between a centre inside and one outside. Slide it to the cut-off,
    # but not onto a centre, where faces would pinch. Beside nodata it stays on the block's face.
    first, second = np.floor(points).astype(int), np.ceil(points).astype(int)
    with np.errstate(invalid="ignore"):
        share = excess[tuple(first.T)] / (excess[tuple(first.T)] - excess[tuple(second.T)])
    share = np.nan_to_num(share, nan=0.5).clip(0.02, 0.98)
    vertices = grid.centres(first + share[:, None] * (second - first) + corner)
    is_outward = signed_volume(vertices, faces) > 0
    return vertices, faces if is_outward else faces[:, ::-1]


def simplified(meshes: list[Mesh], most: int) -> list[Mesh]:
    """With `most` triangles in all. Vertices merge, which keeps a thin body where averaging its
    blocks would lose it. The smallest meshes are kept whole.
    """
    done = {}
    for place, index in enumerate(np.argsort([len(faces) for _, faces in meshes])):
        done[index] = _merged(meshes[index], most // (len(meshes) - place))
        most -= len(done[index][1])
    return [done[index] for index in range(len(meshes))]


def _merged(mesh: Mesh, most: int) -> Mesh:
    """The vertices in each cube of a lattice become one, at their mean."""
    (points, triangles), (vertices, faces) = mesh, mesh
    side = np.linalg.norm(points[triangles[:, 0]] - points[triangles[:, 1]], axis=1).mean()
    while len(faces) > most:
        side *= max(np.sqrt(len(faces) / most), 1.1)
        cubes = ((points - points.min(axis=0)) // side).astype(np.int64)
        cube = pd.factorize(np.ravel_multi_index(tuple(cubes.T), cubes.max(axis=0) + 1))[0]
        vertices, faces = middles(points, cube), cube[triangles]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    return vertices, faces


def as_polygons(mesh: Mesh) -> shapely.MultiPolygon:
    vertices, faces = mesh
    return shapely.multipolygons(shapely.polygons(vertices[faces]))


def write_shell(
    layer: Layer, cutoff: float | None, polygons: Path | None, mesh: Path | None
) -> None:
    """As a layer of `polygons`, with its volume in m³, and as a `mesh` file."""

    if layer.classes and len(layer.classes) != 2:
        raise InputError(
            f"'{layer.name}' has several classes. Pick one out first with the Block calculator, as "
            f"in: {layer.name} = '{[*layer.classes.values()][-1]}'"
        )
    if layer.classes:
        cutoff = max(layer.classes)
    elif cutoff is None:
        raise InputError(
            f"A shell needs the cut-off of '{layer.name}' that it is to follow. Give one."
        )
    vertices, faces = shell(drawn_blocks(layer), cutoff)
    volume = signed_volume(vertices, faces) * layer.grid.metres_per_unit(layer.name) ** 3
    log.info("The shell has %s triangles, and holds %s m³.", f"{len(faces):,}", f"{volume:,.0f}")
    if mesh:
        write_mesh(mesh, vertices, faces)
    if not polygons:
        return
    surface = as_polygons((vertices, faces))
    table = pd.DataFrame({"layer": [layer.name], "cutoff": cutoff, "volume": volume})
    write_layer(polygons, table, np.array([surface]), "MultiPolygon Z", layer.grid.crs)
