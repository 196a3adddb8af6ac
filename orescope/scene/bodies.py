"""Shells, targets and the ground in the 3D view."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import shapely

from ..blockmodel.shells import Mesh, shell, simplified
from ..blockmodel.solids import signed_volume
from ..data.grid import Window
from ..data.layer import Layer, drawn_blocks
from ..data.legends import grade_legend
from ..data.table import Table
from ..feedback import InputError, log, some
from ..figures.blocks import blocks_legend
from ..geostats.blocks import surface
from ..io.rasters import RasterInput
from ..report.targets import STATUS_COLOURS
from .holes import with_unit
from .parts import GREY, GROUND, Drawn, Part, Space, bounds, facts_of, palette

SHELL_TRIANGLES, TARGET_TRIANGLES = 200_000, 80_000  # in all
GROUND_POINTS = 160  # along each side
OUTER, INNER, SOLID = 0.18, 0.3, 1.0  # opacities

type Shell = tuple[str, str, Mesh, float, bool]  # its label, colour and opacity, and if it is on


def shells(
    layers: list[Layer],
    assays: dict[str, np.ndarray],
    legends: list[str | None],
    cutoffs: str | None,
    space: Space,
) -> list[Part]:
    """Only the first raster's are switched on, and it alone follows the `cutoffs`."""
    parts = []
    for index, (layer, written) in enumerate(zip(map(drawn_blocks, layers), legends, strict=True)):
        if not layer.grid.is_3d:
            raise InputError(f"'{layer.name}' is a map, with no levels. Choose a block raster.")
        is_first = index == 0
        found = (
            _of_classes(layer)
            if layer.classes
            else _of_grades(layer, assays.get(layer.name), written, cutoffs if is_first else None)
        )
        for label, colour, (vertices, faces), opacity, is_on in found:
            xyz = space.placed(vertices, layer.grid.crs, layer.name)
            drawn, is_on = [Drawn("mesh", xyz, faces=faces, size=opacity)], is_on and is_first
            parts.append(Part(f"Shells of {layer.name}", label, colour, drawn, None, is_on, is_on))
    meshes = simplified([_mesh(part.drawn[0]) for part in parts], SHELL_TRIANGLES)
    return [
        replace(part, drawn=[replace(part.drawn[0], xyz=xyz, faces=faces)])
        for part, (xyz, faces) in zip(parts, meshes, strict=True)
    ]


def _mesh(drawn: Drawn) -> Mesh:
    assert drawn.faces is not None
    return drawn.xyz, drawn.faces


def _of_grades(
    layer: Layer, assays: np.ndarray | None, written: str | None, cutoffs: str | None
) -> Iterator[Shell]:
    """At each step of the legend, in the colour of the class above it. The richest is first."""
    blocks = map(layer.read, layer.grid.windows())
    richest = max(np.nanmax(each, initial=-np.inf) for each in blocks)
    if richest == -np.inf:
        log.warning("'%s' has no shell, as the holes support none of its blocks.", layer.name)
        return
    legend = blocks_legend(layer, assays, written)
    wanted = grade_legend(layer.name, np.zeros(0), cutoffs).breaks if cutoffs else legend.breaks
    reached = [each for each in wanted if richest >= np.float32(each)]
    if (missed := wanted[len(reached) :]) and (cutoffs or not reached):
        grades = some(f"{each:g}" for each in missed)
        log.warning("No block of '%s' reaches %s, so there is no shell there.", layer.name, grades)
    outer = (len(reached) - 1) // 3  # two shells are clear, where five are a fog
    inner = len(reached) - 1 if cutoffs else min(outer + 2, len(reached) - 1)
    for place, cutoff in reversed(list(enumerate(reached))):
        yield (
            f"{with_unit(f'{cutoff:g}', legend)} or more",
            legend.colours[np.searchsorted(legend.breaks, cutoff, "right")],
            shell(layer, cutoff),
            INNER if place >= inner else OUTER,
            bool(cutoffs) or place in (outer, inner),
        )


def _of_classes(layer: Layer) -> Iterator[Shell]:
    """The largest class is taken for the host, which would veil the others."""

    def is_class(code: int, window: Window) -> np.ndarray:
        return (layer.read(window) == code).astype(np.float32)

    meshes = {
        name: shell(replace(layer, read=partial(is_class, code)), 1)
        for name, code in layer.codes.items()
        if any(is_class(code, window).any() for window in layer.grid.windows())
    }
    host = max(meshes, key=lambda name: signed_volume(*meshes[name]), default=None)
    for name, colour in zip(layer.codes, palette(len(layer.codes)), strict=True):
        if name in meshes:
            yield name, colour, meshes[name], INNER, name != host or len(meshes) == 1


def targets(table: Table, space: Space, has_shells: bool) -> Iterator[Part]:
    """By status. Drilled ones are see-through, and known ore is left to the shells at first."""
    are_solids = table.geometry is not None and shapely.has_z(table.geometry).any()
    if not are_solids:
        table = replace(table, geometry=_prisms(table))
    meshes = simplified(_meshes(table, space), TARGET_TRIANGLES)
    headings = {
        "status": "Status",
        "chance": "Chance of ore, %",
        "tonnes": "Ore to expect, t",
        "grade": "Its grade",
        "depth_top": "From depth, m",
        "depth_bottom": "To depth, m",
        "nearest_hole": "Nearest hole",
    }
    facts = facts_of(table, headings)
    ranks = table.labels("rank") if "rank" in table.columns else table.rows.astype(str)
    facts.insert(0, "", [f"Target {rank}" for rank in ranks])
    statuses = table.labels("status") if "status" in table.columns else np.full(len(table), "all")
    group = "Targets" if are_solids else "Targets, as upright outlines"
    for status in dict.fromkeys([*STATUS_COLOURS, *statuses]):
        if not len(rows := np.flatnonzero(statuses == status)):
            continue
        vertices, faces = zip(*(meshes[row] for row in rows), strict=True)
        counts = [len(each) for each in vertices]
        joined = np.concatenate([*map(np.add, faces, np.cumsum([0, *counts[:-1]]), strict=True)])
        opacity = SOLID if are_solids and status in ("new", "extension") else OUTER
        tops = np.array([each[each[:, 2].argmax()] for each in vertices])
        drawn = [
            Drawn("mesh", np.concatenate(vertices), rows.repeat(counts), joined, opacity),
            Drawn("names", tops, rows, size=3, names=ranks[rows]),
        ]
        is_on = not (status == "known ore" and has_shells and len(rows) < len(table))
        yield Part(group, status, STATUS_COLOURS.get(status, GREY), drawn, facts, is_on, True)


def _meshes(table: Table, space: Space) -> list[Mesh]:
    """Of each row, whose polygons are triangles."""
    remedy = "Give the solids that the Targets tool makes."
    xyz, rows = space.vertices(table, 2, remedy)
    counts = np.bincount(rows, minlength=len(table))
    if not counts.all() or (counts != 4 * shapely.get_num_geometries(table.geometry)).any():
        raise InputError(f"Not every row of '{table.name}' is a solid of triangles. {remedy}")
    meshes = []
    for rings in np.split(xyz, np.cumsum(counts)[:-1]):
        vertices, index = np.unique(rings, axis=0, return_inverse=True)
        meshes.append((vertices, index.reshape(-1, 4)[:, :3]))
    return meshes


def _prisms(table: Table) -> np.ndarray:
    """Each outline from its bottom to its top, as triangles."""
    ends = [table.numbers(each) for each in ("z_bottom", "z_top") if each in table.columns]
    is_area = table.geometry is not None and (shapely.get_dimensions(table.geometry) == 2).all()
    if not (is_area and len(ends) == 2 and np.isfinite(ends).all()):
        raise InputError(
            f"'{table.name}' has no solids, and no outlines with z_top and z_bottom. Give targets "
            "that were made from a block raster."
        )
    log.warning(
        "'%s' holds only outlines, so each target is drawn upright from its top to its bottom. A "
        "dipping one then looks too large. Give the Target solids to see its true shape.",
        table.name,
    )
    assert table.geometry is not None
    outlines = shapely.make_valid(table.geometry, method="structure")
    return np.array([*map(_prism, outlines, *ends, strict=True)])


def _prism(outline: shapely.Geometry, bottom: float, top: float) -> shapely.MultiPolygon:
    caps = shapely.get_parts(shapely.constrained_delaunay_triangles(outline))
    triangles = [*shapely.force_3d(caps, bottom), *shapely.force_3d(caps, top)]
    for ring in shapely.get_rings(shapely.get_parts(outline)):
        low, high = (np.array(shapely.force_3d(ring, z).coords) for z in (bottom, top))
        for corners in ((low[:-1], low[1:], high[1:]), (low[:-1], high[1:], high[:-1])):
            triangles += [*shapely.polygons(np.stack(corners, axis=1))]
    return shapely.MultiPolygon(triangles)


def ground(source: RasterInput, parts: list[Part], space: Space) -> Part:
    """Over the other parts, and a little beyond them."""
    name, elevations = surface(source, space.crs)
    low, high = bounds(parts)
    margin = 0.1 * (high - low).max()
    sides = np.linspace(low[:2] - margin, high[:2] + margin, GROUND_POINTS).T
    xyz = np.stack(np.meshgrid(*sides, 0), axis=-1).reshape(-1, 3)
    xyz[:, 2] = elevations(xyz)
    if np.isnan(xyz[:, 2]).all():
        raise InputError(f"The ground '{name}' does not lie over the other inputs. Check its CRS.")
    first = np.arange(len(xyz)).reshape(GROUND_POINTS, -1)[:-1, :-1].reshape(-1, 1, 1)
    faces = (
        first + np.array([[0, 1, GROUND_POINTS], [1, GROUND_POINTS + 1, GROUND_POINTS]])
    ).reshape(-1, 3)
    is_known = np.isfinite(xyz[:, 2])
    faces = (np.cumsum(is_known) - 1)[faces[is_known[faces].all(axis=1)]]
    return Part(GROUND, name, "#a9a27c", [Drawn("mesh", xyz[is_known], faces=faces, size=0.3)])
