from pathlib import Path

from ..blockmodel.digitised import read_outlines
from ..data.layout import Layout
from ..feedback import log, stage
from ..geostats.blocks import blocks_for
from ..geostats.classes import IndicatorKriging, blind_classes
from ..geostats.logs import coded, logged_points, with_outlines
from ..geostats.recipes import Modelled
from ..geostats.safeguards import farthest_estimate
from ..geostats.structures import read_orientation
from ..geostats.variogramfiles import read_variogram
from ..geostats.writing import class_writers, write_classes
from ..grids.evidence import read_layer
from ..io.rasters import Raster, RasterInput
from ..io.tables import TableInput, read_table
from ..report.domains import describe_sheet, domain_sections, domains_verdict
from ..report.geostats import describe_orientation
from ..report.maps import raster_map
from ..report.page import Report
from ..report.variograms import describe_variogram
from ..toolbox import common, declare
from ..toolbox.results import Result, raster


@declare.tool(
    "Model domains",
    "Geology",
    LAYERS=declare.rasters("Chance of each class"),
    ACCURACY=declare.number("Share of held-out core that is classed right"),
)
def run(
    input: TableInput = declare.table("Desurveyed logs or assays").placed,
    field: str = declare.field("Field of classes, or of grades"),
    output: Path = declare.raster_out("Domains"),
    cutoff: float | None = declare.number("Cut-off, for a grade shell"),
    outlines: list[TableInput] | None = declare.tables(
        "Outlines digitised on sections", "polygons"
    ).advanced,
    variogram: Path | None = declare.file(
        "Variogram, to give a trend (fitted, if not set)", declare.JSON_FILES
    ).advanced,
    radius: float | None = common.RADIUS,
    block_size: float | None = common.BLOCK_SIZE,
    block_height: float | None = common.BLOCK_HEIGHT,
    extent: list[float] | None = common.EXTENT,
    z_min: float | None = common.Z_MIN,
    z_max: float | None = common.Z_MAX,
    rotation: float = common.ROTATION,
    template: RasterInput | None = common.TEMPLATE,
    topography: RasterInput | None = common.TOPOGRAPHY,
    seed: int = common.SEED,
    probability: Path | None = declare.raster_out("Chance that the class is right"),
    probabilities: Path | None = declare.folder_out(
        "Folder for the chance of each class", skipped=True
    ),
    report: Path | None = common.REPORT,
    orientation: str = common.ORIENTATION,
    plane_dip: float | None = common.PLANE_DIP,
    dip_direction: float | None = common.DIP_DIRECTION,
    structures: TableInput | None = common.STRUCTURES,
    surface: Path | None = common.SURFACE,
    ground_mesh: Path | None = common.GROUND_MESH,
    safeguards: bool = common.SAFEGUARDS,
) -> Result:
    """Models lithology, alteration or a grade shell in blocks, with the chance of each class.

    Give desurveyed logs and the column of classes, or assays and a cut-off for a shell whose
    classes are below and above. Each block takes its likeliest class, by indicator kriging along
    the local orientation of the geology. A lens that is thinner than a block keeps its volume. A
    dyke or a vein is joined from hole to hole, if four or more of its intercepts lie on a plane.

    Outlines overrule the holes in the blocks that they cross, and guide those nearby. Digitise them
    in the outlines layer that Section makes, around the whole of a body, and name their domain.

    The result can bound Krige, and serve as evidence: blind validation models it again without the
    held-out holes. With outlines, that score is not blind. The report shows which classes were
    lost between the holes.
    """
    table = read_table(input)
    field = table.column(field)
    layout = Layout(block_size, block_height, extent, z_min, z_max, rotation)
    grid = layout.template(Raster(template).grid) if template else None
    points = logged_points(table, field, cutoff is not None, layout, grid)
    logged, names = coded(points, field, cutoff)
    name = field if cutoff is None else f"{field}_shell"

    kriging = IndicatorKriging(
        read_variogram(variogram)[0] if variogram else None,
        (radius, radius, radius) if radius else None,
        orientation=read_orientation(
            orientation, plane_dip, dip_direction, structures, surface, points.crs
        ),
        safeguards=safeguards,
    )
    with stage(0, 0.15):
        part = kriging.fit(logged, count=len(names)).kriging_
    contacts = describe_variogram(kriging.variogram_, points.is_3d)
    log.info("The contacts have %s. %s", contacts, describe_orientation(part, points.is_3d))
    blocks = blocks_for(points, farthest_estimate(part), layout, grid, topography or ground_mesh)

    found = [
        each for source in outlines or [] for each in read_outlines(source, field, blocks.grid)
    ]
    names, drawn = with_outlines(found, names, blocks.grid, logged)
    if drawn is not None:
        kriging.fit(logged, None, drawn, len(names))

    for sheet in kriging.sheets_:
        log.info("%s", describe_sheet(sheet, names))

    recipe = Modelled(logged, kriging.plan, len(names), drawn)
    writers = class_writers(name, names, recipe, blocks.grid, output, probability, probabilities)
    with stage(0.15, 0.6):
        counts = write_classes(kriging, blocks, writers)
    with stage(0.6, 1):
        scores = blind_classes(kriging, logged, seed)
    verdict = domains_verdict(name, names, scores, bool(found), points.is_3d)
    verdict.log()
    if report:
        settings = {
            "Logs": table.name,
            "Field": field,
            "Cut-off": cutoff,
            "Grid": blocks.grid.describe(),
            "Ground": blocks.source,
            "Outlines": len(found),
            "Variogram": contacts,
            "Orientation": describe_orientation(part, points.is_3d),
            "Seed": str(seed),
        }
        page = Report("Domains", verdict, settings)
        page.open_with(raster_map, read_layer(output), logged.xyz)
        domain_sections(page, names, logged.values, scores.predicted if scores else None, counts)
        page.save(report)
    return Result(
        [
            raster(each, ramp="Cividis", stops=[0, 0.25, 0.5, 0.75, 1], load=column < 2)
            for column, each in writers.items()
        ],
        {
            "ACCURACY": scores and scores.accuracy,
            "LAYERS": [each.path for column, each in writers.items() if column > 1],
        },
    )
