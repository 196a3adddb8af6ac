from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from ..blockmodel.sections import Section
from ..blockmodel.slicing import read_lines
from ..feedback import check_limit, stage
from ..figures.assays import Assays, read_assays
from ..figures.fences import find_fences, is_central
from ..figures.longsection import add_long_section
from ..figures.marks import joined, marks
from ..figures.pages import MARGIN, PANEL, PAPERS, Book
from ..figures.plan import add_plan
from ..figures.serial import MOST_SECTIONS, add_sections, lines_on
from ..figures.site import Site, map_unit, read_blocks
from ..figures.striplog import add_strip_log, holes_to_log
from ..io.rasters import RasterInput
from ..io.tables import TableInput, read_table
from ..toolbox import declare, drawing
from ..toolbox.results import Result


@declare.tool(
    "Figures",
    "Geology",
    PAGES=declare.number("Number of pages"),
    AZIMUTH=declare.number("Azimuth of the sections"),
    SPACING=declare.number("Spacing of the sections"),
)
def run(
    input: TableInput = declare.table("Desurveyed assays, or composites", "any"),
    layers: Path = declare.folder_out("Folder for the layout's layers (beside it, if not set)"),
    field: str | None = declare.field("Grade field"),
    cutoff: float | None = declare.number("Cut-off for intercepts (the middle class, if not set)"),
    title: str | None = declare.text("Name of the project, for the title block"),
    traces: TableInput | None = drawing.TRACES,
    logs: TableInput | None = drawing.LOGS,
    log_field: str | None = drawing.LOG_FIELD,
    blocks: RasterInput | None = declare.raster("Block raster"),
    domains: RasterInput | None = drawing.DOMAINS,
    targets: TableInput | None = drawing.TARGETS,
    planned: TableInput | None = drawing.PLANNED,
    topography: RasterInput | None = drawing.TOPOGRAPHY,
    ground_mesh: Path | None = drawing.GROUND_MESH,
    legend: str | None = drawing.LEGEND,
    sections: int = declare.count(
        "Most sections: those with the most metal are kept", 30, 0, MOST_SECTIONS
    ),
    strip_logs: str | None = declare.text(
        "Holes for strip logs, or all, or none (the best three, if not set)"
    ),
    paper: str = declare.choice("Paper", *PAPERS),
    azimuth: float | None = declare.number(
        "Azimuth of the sections, degrees (from the drilling, if not set)", None, 0, 360
    ).advanced,
    spacing: float | None = declare.number(
        "Spacing of the sections, in map units (from the drilling, if not set)", None, 1
    ).advanced,
    lines: TableInput | None = declare.table("Your own section lines", "lines").advanced,
    scale: float | None = declare.number(
        "Scale of the sections, 1 to (the largest that fits, if not set)", None, 10, 1e6
    ).advanced,
) -> Result:
    """Makes the figures of a technical report: a plan, serial sections, a long section of grade
    times thickness, and strip logs. Each page has a scale bar, legend, key plan and title.

    Only the assays are needed. The direction and spacing of the sections come from the drilling.
    Each section shows the holes within half the spacing.

    The pages are saved as one PDF, or as a PNG or SVG file each. They also join the project as a
    print layout, which you can edit and export again.

    Lengths of intercepts are along the hole. The long section suits a steep lens or vein. It says
    little about a flat body, and it lays parallel lenses over one another.
    """
    table = read_assays(input)
    site = Site.read(
        table.crs,
        map_unit(table),
        table,
        traces=traces,
        logs=logs,
        log_field=log_field,
        domains=domains,
        targets=targets,
        planned=planned,
        topography=topography or ground_mesh,
    )
    paths = site.paths
    assert paths
    assays = Assays.of(table, paths, field, cutoff, legend)
    logged = holes_to_log(strip_logs, assays)
    model = read_blocks(blocks) if blocks else None
    holes = np.flatnonzero(is_central(paths.collars[:, :2]))
    fences = find_fences(paths, holes, assays.middles(assays.intercepts), azimuth, spacing)
    if lines:
        cuts = list(map(Section, read_lines(read_table(lines), site.crs)))
        check_limit("There are", len(cuts), "section lines", MOST_SECTIONS, "Select some.")
    else:
        cuts = lines_on(fences, site, assays, holes, sections)

    book, in_plan = Book(paper, site.metres), list[pd.DataFrame]()
    with stage(0, 0.3):
        if cuts:
            in_plan.append(add_sections(book, site, assays, model, cuts, fences.spacing, scale))
    in_plan.append(add_long_section(book, site, assays, model, holes, fences.azimuth))
    for name in logged:
        add_strip_log(book, site, assays, name)
    add_plan(book, site, assays, holes, joined(in_plan))
    traced = shapely.simplify(paths.traces, fences.spacing / 20)
    book.layers["key_plan"].append(marks("trace", traced).assign(page=0))

    shown = drawing.write_book(layers, book, site, assays, model, legend)
    layout = {  # from which QGIS makes the pages
        "title": title or "",
        "paper": [*PAPERS[paper], MARGIN, PANEL],
        "paper_name": paper,
        "unit": site.unit,
        "grade": assays.legend.element,
        "blocks": model and model.name.casefold() != assays.field.casefold() and model.name,
        "drilling": shapely.total_bounds(paths.traces[holes]),
        "pages": [asdict(page) for page in book.pages],
        "layers": {each.path.name: each.title for each in shown},
    }
    values = {"PAGES": len(book.pages), "AZIMUTH": fences.azimuth, "SPACING": fences.spacing}
    return Result(shown, values | {"LAYOUT": layout})
