from pathlib import Path

from ..feedback import InputError, stage
from ..grids.evidence import read_layer
from ..io.rasters import RasterInput
from ..io.tables import TableInput, read_table
from ..scene import bodies
from ..scene import holes as drilling
from ..scene.page import write_page
from ..scene.parts import Part, Space, check_together
from ..toolbox import declare, drawing
from ..toolbox.results import Result


@declare.tool("3D view", "Geology")
def run(
    output: Path = declare.file_out("3D view", "HTML files (*.html)"),
    holes: TableInput | None = declare.table("Desurveyed intervals or composites").placed,
    field: str | None = declare.field("Colour the holes by", "holes"),
    traces: TableInput | None = drawing.TRACES,
    blocks: list[RasterInput] | None = declare.rasters("Block rasters"),
    cutoffs: str | None = declare.text("Cut-offs of the shells, as 2, 5 (the classes, if not set)"),
    targets: TableInput | None = drawing.TARGETS,
    planned: TableInput | None = drawing.PLANNED,
    topography: RasterInput | None = declare.raster("Ground elevations"),
    ground_mesh: Path | None = drawing.GROUND_MESH,
    title: str | None = declare.text("Title"),
    legend: str | None = drawing.LEGEND,
) -> Result:
    """Writes holes, grade shells, targets, planned holes and the ground as one HTML file, which
    turns in any browser with no internet and no QGIS.

    Give whichever of them you have. Holes are coloured by grade, or by a logged field. Each block
    raster gives see-through shells of the blocks that the holes support, or one shell for each of
    its classes. The cut-offs are for the first raster. Every part has a switch, and pointing at a
    hole or a target shows its values.

    Give the target solids, as an outline can only be stood upright. Of planned holes, only the
    chosen are drawn.

    The view takes up to 250,000 intervals or composites, and large shells are simplified. The file
    holds the names, positions and assays of the holes, so send it only to those who may see them.
    """
    if topography and ground_mesh:
        raise InputError("The ground is given both as elevations and as a mesh. Give only one.")
    given = {"holes": holes, "traces": traces, "targets": targets, "planned": planned}
    tables = {name: read_table(each) for name, each in given.items() if each is not None}
    layers = [read_layer(each) for each in blocks or []]
    systems = [*(layer.grid.crs for layer in layers), *(table.crs for table in tables.values())]
    space = Space(next(filter(None, systems), None))

    parts: list[Part] = []
    kriged = [layer.name for layer in layers]
    if sampled := "holes" in tables and drilling.Holes(tables["holes"], space):
        field = sampled.table.column(field) if field else sampled.main_field(kriged)
        parts += sampled.parts(field, legend)
    assays = sampled.grades if sampled else {}
    # Classes that name no grade are for the main one.
    main = field if field in assays else next(iter(kriged), None)
    written = [legend if name == main else drawing.named_only(legend) for name in kriged]
    with stage(0.2, 0.8):
        parts += bodies.shells(layers, assays, written, cutoffs, space)
    if "targets" in tables:
        parts += bodies.targets(tables["targets"], space, bool(layers))
    if "planned" in tables:
        parts += drilling.planned(tables["planned"], space)
    if "traces" in tables:
        parts += drilling.traces(tables["traces"], space, sampled.covered if sampled else set())
    elif sampled:
        parts += sampled.names()
    check_together(parts)
    if surface := topography or ground_mesh:
        parts.append(bodies.ground(surface, parts, space))
    write_page(output, title or "3D view", parts, space)
    return Result()
