from pathlib import Path

from ..blockmodel.flagging import classes_of, flag_blocks, grid_around, read_solids
from ..data.layout import Layout
from ..feedback import stage
from ..io.rasters import Raster, RasterInput
from ..io.rasterwriter import RasterWriter
from ..report.solids import solids_report, solids_verdict
from ..toolbox import common, declare
from ..toolbox.results import Result, raster


@declare.tool("Flag solids", "Geology")
def run(
    input: list[Path] = declare.files("Wireframes"),
    output: Path = declare.raster_out("Solids"),
    template: RasterInput | None = declare.raster("Block raster whose grid to use"),
    crs: str | None = declare.crs("CRS of the wireframes, if there is no block raster"),
    block_size: float | None = declare.positive("Block size, if there is no block raster"),
    block_height: float | None = common.BLOCK_HEIGHT,
    extent: list[float] | None = common.EXTENT,
    z_min: float | None = common.Z_MIN,
    z_max: float | None = common.Z_MAX,
    rotation: float = common.ROTATION,
    name: str = declare.text("Name of the result, as evidence", "solids").advanced,
    report: Path | None = common.REPORT,
    solids: str | None = declare.text(
        "Solids to use, with semicolons between (all, if empty)"
    ).advanced,
) -> Result:
    """Marks the blocks whose centres lie inside closed wireframes, as a class raster.

    Give DXF, OBJ, STL, PLY, OMF, Surpac (.dtm) or GOCAD (.ts) files. Each file, layer or object is
    a class, and class 0 is outside. Where solids overlap, the smaller one counts. Pinholes are
    closed, and a wireframe with a larger opening is refused by name.

    Wireframes have no CRS: they must be in the template's, with z as elevation. A solid thinner
    than a block may be missed, so compare the volumes in the report.
    """
    with stage(0, 0.5, "Reading the wireframes."):
        closed = read_solids(input, solids)
    layout = Layout(block_size, block_height, extent, z_min, z_max, rotation)
    grid = grid_around(closed, layout, Raster(template).grid if template else None, crs)
    with stage(0.5, 1), RasterWriter(output, grid, name, classes_of(closed)) as writer:
        found = flag_blocks(closed, writer)
    solids_verdict(found, grid).log()
    if report:
        solids_report(found, grid, input, output).save(report)
    return Result([raster(writer)])
