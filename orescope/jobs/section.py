from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ..blockmodel.sections import Section
from ..blockmodel.slicing import holes_on, section_line, sliced, write_outlines
from ..data.layer import Layer
from ..data.legends import grade_legend
from ..feedback import InputError
from ..figures import crosssection
from ..figures.blocks import blocks_legend
from ..figures.marks import write_marks
from ..figures.site import Site, in_space, read_blocks
from ..io.rasters import RasterInput
from ..io.rasterwriter import write_raster
from ..io.tables import TableInput, read_table, write_layer
from ..toolbox import declare, drawing
from ..toolbox.results import Result, Shown, by_value


@declare.tool("Section", "Geology", WIDTH=declare.number("Width of the corridor of holes"))
def run(
    input: RasterInput = declare.raster("Block raster"),
    output: Path = declare.raster_out("Section"),
    line: TableInput | None = declare.table("Line", "lines"),
    start: list[float] | None = declare.point("Start, if there is no line"),
    end: list[float] | None = declare.point("End, if there is no line"),
    holes: TableInput | None = declare.table("Desurveyed intervals or composites").placed,
    field: str | None = declare.field("Colour the holes by", "holes"),
    width: float | None = declare.positive(
        "Width of the corridor of holes (4 blocks, if not set)"
    ).advanced,
    intervals: Path | None = declare.table_out("Holes on section", "any"),
    frame: Path | None = declare.table_out("Section frame", "lines"),
    outlines: Path | None = declare.table_out("Section outlines", "polygons"),
    traces: TableInput | None = drawing.TRACES,
    logs: TableInput | None = drawing.LOGS,
    log_field: str | None = drawing.LOG_FIELD,
    domains: RasterInput | None = drawing.DOMAINS,
    targets: TableInput | None = drawing.TARGETS,
    planned: TableInput | None = drawing.PLANNED,
    topography: RasterInput | None = drawing.TOPOGRAPHY,
    ground_mesh: Path | None = drawing.GROUND_MESH,
    legend: str | None = drawing.LEGEND,
) -> Result:
    """Cuts a vertical slice through a block raster, with the nearby holes projected onto it.

    Give a line, which may bend, or click a start and an end. In the result, x is the distance along
    the line and y is the elevation, so the layers lie near the map's origin: use Zoom to Layer. The
    frame holds the traces, depths, logs, ground, domains, targets and planned holes.

    For a quick look, use Draw a section in the Orescope menu. For printed pages, use Figures.

    To interpret the section, digitise polygons in the outlines layer, name their domain, and give
    that layer to Model domains.

    A hole may lie up to half the width off the section, so it need not match the blocks behind it.
    """
    blocks = read_blocks(input)
    grid, metres = blocks.grid, blocks.grid.metres_per_unit(blocks.name)
    section = Section(section_line(blocks, line, start, end))
    width = width or 4 * float(grid.spacing[1:].max())
    sheet = sliced(blocks, section, grid.crs)
    if np.isnan(sheet.read(sheet.grid.whole)).all():
        raise InputError(
            f"The line crosses no block of '{blocks.name}' that has a value. Draw it over the "
            f"model ({grid.describe()})."
        )
    write_raster(output, sheet, SECTION=section.line.wkt)

    table = in_space(read_table(holes), grid.crs) if holes else None
    same = table.numbers(blocks.name) if table and blocks.name in table.columns else None
    field = table.column(field) if table and field else None
    written = legend if field in (None, blocks.name) else drawing.named_only(legend)
    breaks = [] if blocks.classes else blocks_legend(blocks, same, written).breaks
    shown = [drawing.blocks_shown(output, f"Section of {blocks.name}", blocks, breaks)]

    projected, shapes = pd.DataFrame({"offset": np.zeros(0)}), np.zeros(0, object)
    if table:
        projected, shapes = holes_on(table, section, width)
    if intervals:
        kind = shapes[0].geom_type if len(shapes) else "LineString"
        write_layer(intervals, projected, shapes, kind)
        whole = table.frame if table else projected
        written = legend if field or same is not None else drawing.named_only(legend)
        shown.insert(0, _holes_shown(intervals, whole, field or blocks.name, blocks, written))
    if frame:
        site = Site.read(
            grid.crs,
            metres,
            table,
            traces=traces,
            logs=logs,
            log_field=log_field,
            domains=domains,
            targets=targets,
            planned=planned,
            topography=topography or ground_mesh,
        )
        drawn = crosssection.fitted(site, section, width, sheet, shapely.get_coordinates(shapes))
        write_marks(frame, drawn)
        shown.insert(0, drawing.marks_shown(frame, "Section frame", drawn, site, blocks))
    if outlines:
        write_outlines(outlines, section, grid)
        options = {"section": section.line.wkt, "names": list((blocks.classes or {}).values())}
        shown.insert(0, Shown(outlines, "Section outlines", "outlines", options))
    return Result([replace(each, is_section=True) for each in shown], {"WIDTH": width})


def _holes_shown(
    path: Path, holes: pd.DataFrame, field: str, blocks: Layer, legend: str | None
) -> Shown:
    """From all the holes, so that the colours are the same on every section."""
    values = holes.drop(columns=["hole", "from_depth", "to_depth"], errors="ignore")
    shown = by_value(path, "Holes on section", holes[[field]] if field in holes else values)
    options: dict[str, Any] = shown.options | {"cased": True} if shown.options else {}
    if "breaks" in options:
        grades = holes[options["field"]].to_numpy(float)
        options |= drawing.grade_options(grade_legend(options["field"], grades, legend))
        shown = replace(shown, style="assayed")
    elif options.get("field") == blocks.name and blocks.classes:
        options["names"] = list(blocks.classes.values())
    return replace(shown, options=options)
