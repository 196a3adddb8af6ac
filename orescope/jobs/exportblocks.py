from pathlib import Path

from ..blockmodel.exporting import export
from ..grids.evidence import read_layers
from ..io.rasters import RasterInput
from ..toolbox import common, declare
from ..toolbox.results import Result, Shown

EXPORTS = (
    "CSV (*.csv);;VTK (*.vtk);;Open Mining Format (*.omf);;Shell as DXF (*.dxf);;Shell as OBJ "
    "(*.obj);;Shell as STL (*.stl)"
)


@declare.tool("Export blocks", "Block models")
def run(
    input: list[RasterInput] = declare.rasters("Block rasters, all on one grid"),
    output: Path | None = declare.file_out("File", EXPORTS),
    cutoff: float | None = declare.number("Cut-off, for a shell"),
    names: str | None = common.NAMES,
    shell: Path | None = declare.table_out("Shell", "polygons", skipped=True),
) -> Result:
    """Writes block rasters for other programs, or a closed shell around their high grades.

    The file's ending picks the format. CSV, VTK and OMF hold the blocks of every raster given. Keep
    the .grid.json beside a CSV: it has the grid and the CRS, and Import blocks reads it.

    DXF, OBJ and STL hold the shell of the first raster at the cut-off. So does the shell layer,
    which QGIS's 3D view shows. A shell is smoothed between block centres, so its volume is a little
    under that of the blocks.
    """
    layers = read_layers(input, names)
    export(layers, output, cutoff, shell)
    return Result([Shown(shell, f"Shell of {layers[0].name}", "solid")] if shell else [])
