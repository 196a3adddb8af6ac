from pathlib import Path

import numpy as np
import shapely

from ..blockmodel.findings import kriged_recipe
from ..blockmodel.validation import Validation
from ..data.legends import breaks_of
from ..feedback import InputError, log
from ..grids.evidence import read_layers
from ..io.rasters import RasterInput
from ..io.tables import TableInput, write_layer
from ..prospectivity.labels import points_on
from ..report.validation import validation_report, validation_sections
from ..toolbox import common, declare
from ..toolbox.results import Result, Shown


@declare.tool(
    "Validate blocks",
    "Block models",
    BIAS=declare.number("Bias against declustered samples, %"),
    RMSE=declare.number("RMSE in held-out holes"),
    MEAN_ERROR=declare.number("Mean error in held-out holes"),
    SLOPE=declare.number("Slope of samples on estimates"),
    METAL_RATIO=declare.number("Metal claimed over metal cut, in held-out holes"),
    NEAR_RATIO=declare.number("The same in the nearer holes"),
    FAR_RATIO=declare.number("The same in the farthest third"),
    ORE_CLAIMED=declare.number("Grade claimed for rock called ore"),
    ORE_CUT=declare.number("Grade that held-out holes cut there"),
    HELD_BACK=declare.number("Metal held back in outliers, %"),
)
def run(
    input: RasterInput = declare.raster("Block raster of grades"),
    samples: TableInput | None = declare.table(
        "Composites, for a model made elsewhere"
    ).placed.advanced,
    field: str | None = declare.field("Their grade field", "samples").advanced,
    seed: int = common.SEED,
    output: Path | None = declare.table_out("Errors", "points"),
    swath_table: Path | None = declare.table_out("Swaths", skipped=True),
    report: Path | None = common.REPORT,
    cutoff: float | None = declare.number("Cut-off of ore (a usual one, if not set)"),
) -> Result:
    """Checks a block model against its samples, and against holes that it has not seen.

    The model is made again five times, each time without a fifth of the holes. Those holes then
    show how much of the claimed metal is there, near other holes and far from them, and the true
    grade of the rock that was called ore.

    Bias is the supported blocks' mean against that of the samples, declustered by the volume that
    each is nearest to. Within 5% is usual, or up to 15% in a thin body. Swath plots show where
    it arises.

    A raster from Krige has its samples in a file beside it. For any other, give the composites
    under Advanced; no hole can then be held out, and the errors are not blind.
    """
    (layer,) = read_layers([input])
    if layer.classes or getattr(layer.recipe, "variance", False):
        raise InputError(f"'{layer.name}' holds classes or a variance. Choose a raster of grades.")
    grid = layer.grid
    if recipe := kriged_recipe(layer):
        own = recipe.samples
        if samples:
            log.info("'%s' is checked against the samples that it was kriged from.", layer.name)
    elif samples:
        own = points_on(grid, samples, None).samples(field or layer.name)
    else:
        raise InputError(
            f"'{layer.name}' is not as Krige wrote it, or has lost its .samples file. Give the "
            "composites and their field."
        )
    found = Validation.of(layer, own, cutoff, seed)
    page = validation_report(found)
    page.log()

    shown = []
    if output:
        table, points = found.error_table(), shapely.points(own.xyz[:, : 3 if grid.is_3d else 2])
        write_layer(output, table, points, "Point Z" if grid.is_3d else "Point", grid.crs)
        sizes = breaks_of(np.abs(np.nan_to_num(table.iloc[:, -1])), [50, 90])
        breaks = sorted({sign * size for sign in (-1, 1) for size in sizes})
        options = {"field": table.columns[-1], "breaks": breaks, "ramp": "Diverging"}
        shown.append(Shown(output, f"Errors of {layer.name}", "graduated", options))
    if swath_table:
        write_layer(swath_table, found.swaths())
        shown.append(Shown(swath_table, f"Swaths of {layer.name}", ""))
    if report:
        validation_sections(page, found)
        page.save(report)
    return Result(shown, found.figures())
