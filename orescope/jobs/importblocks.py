from pathlib import Path

import numpy as np
from pyproj import CRS

from ..blockmodel.importing import read_blocks, regularised, write_attributes
from ..feedback import stage
from ..io.tables import TableInput
from ..toolbox import declare
from ..toolbox.results import Result, raster

MOST_LOADED = 6


@declare.tool(
    "Import blocks",
    "Block models",
    LAYERS=declare.rasters("Block rasters"),
    FIRST=declare.raster("Block raster of the first field"),
)
def run(
    input: TableInput = declare.table("Block table, OMF file or UBC-GIF model"),
    output: Path = declare.folder_out("Folder for the rasters"),
    fields: list[str] | None = declare.fields("Fields (all, if none is chosen)"),
    crs: str | None = declare.crs("CRS, unless it is a mine grid"),
    block_size: float | None = declare.positive("Block size, to merge rows into").advanced,
    block_height: float | None = declare.positive("Block height, to merge rows into").advanced,
    rotation: float | None = declare.number(
        "Azimuth of the model's y axis (found, if not set)", None, -360, 360
    ).advanced,
    x_field: str | None = declare.field("Easting of the centre").advanced,
    y_field: str | None = declare.field("Northing of the centre").advanced,
    z_field: str | None = declare.field("Elevation of the centre").advanced,
    dx_field: str | None = declare.field("Size along x").advanced,
    dy_field: str | None = declare.field("Size along y").advanced,
    dz_field: str | None = declare.field("Size along z").advanced,
    mesh: Path | None = declare.file(
        "Mesh of a UBC-GIF model (the .msh beside it, if not set)", "Meshes (*.msh *.txt *.dat)"
    ).advanced,
    model: str | None = declare.text("Block model, if an OMF file has several").advanced,
) -> Result:
    """Reads a block model or a geophysical inversion into a block raster for each attribute.

    Give a table with a row for each block, an OMF file, or a UBC-GIF model or mesh. To choose one
    of the last two, browse to it and show all files. A table needs the blocks' centres and, for
    sub-blocks or uneven cells, their sizes. The usual column names are recognised, and so are
    Datamine's rotated models. Text becomes classes, and codes such as -99 become nodata.

    Sub-blocks and models that dip get finer blocks, so that their grades are not diluted. Give a
    block size to merge them instead: numbers by volume, or by mass if there is a density column,
    and classes by majority. Corners given in place of centres cannot be detected.
    """
    columns = {"x": x_field, "y": y_field, "z": z_field}
    columns |= {"dx": dx_field, "dy": dy_field, "dz": dz_field}
    with stage(0, 0.4, "Reading the blocks."):
        blocks = read_blocks(input, columns, CRS(crs) if crs else None, mesh, model)
    pieces = regularised(blocks, np.array([block_size, block_size, block_height], float), rotation)
    with stage(0.5, 1):
        written = write_attributes(blocks, pieces, fields, output)
    return Result(
        [raster(writer, load=index < MOST_LOADED) for index, writer in enumerate(written)],
        {"LAYERS": [writer.path for writer in written], "FIRST": written[0].path},
    )
