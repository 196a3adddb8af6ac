from contextlib import nullcontext
from pathlib import Path

import numpy as np

from ..feedback import log, stage
from ..io.rasters import Raster, RasterInput
from ..io.rasterwriter import RasterWriter
from ..terrain.areas import write_areas
from ..terrain.dems import read_dem
from ..terrain.learner import Terrain
from ..toolbox import common, declare
from ..toolbox.results import Result, Shown, raster

LEAST_AREA = 0.01  # of a patch
FAMILIARITY = {0: "familiar", 1: "unfamiliar"}


@declare.tool(
    "Map terrain",
    "Terrain",
    SHARE=declare.number("Share of the ground at or over the least score"),
    COUNT=declare.number("Number of areas"),
    UNFAMILIAR_SHARE=declare.number("Share of the ground that is unfamiliar"),
)
def run(
    dem: RasterInput = common.DEM,
    model: Path = declare.file("Model", declare.MODEL_FILES),
    output: Path = declare.raster_out("Terrain score"),
    z_unit: str = common.Z_UNIT,
    threshold: float = declare.number("Least score of an area", 0.5, 0, 1).advanced,
    min_area: float | None = declare.number(
        "Smallest area or hole, m² (1% of a patch, if not set)", None, 0
    ).advanced,
    tile_size: int = declare.count(
        "Tile size, in cells (changes no score)", 256, 16, 2048
    ).advanced,
    areas: Path | None = declare.table_out("Areas like known mines", "polygons"),
    unfamiliar: Path | None = declare.raster_out("Unfamiliar ground"),
) -> Result:
    """Scores the cells of a DEM from 0 to 1 by how like a model's known mining areas its
    surroundings are, and outlines the areas that score high.

    The DEM may be in degrees or feet, below sea level, finer than the one that was learned from, or
    up to three times coarser. Unless the file says otherwise, elevations are taken to be in metres,
    or in feet where the CRS is.

    Ground that is much steeper, flatter or more mountainous than any that the model learned from is
    unfamiliar. It gets no score, and no area is drawn on it. To map it, train again there.

    The score is a likeness, not the chance of a mine. Towns, quarries and road cuts can score high.
    """
    learner, surface = Terrain.load(model), read_dem(dem, z_unit)
    writer = RasterWriter(output, surface.own, "terrain score")
    writer.taught = [learner.footprint_]
    flags = unfamiliar and RasterWriter(unfamiliar, surface.own, "unfamiliar", FAMILIARITY)
    counts = np.zeros(3)
    with (
        learner.scored(surface, tile_size, output.parent) as mapped,
        writer,
        flags or nullcontext(),
    ):
        for window, scores, strange in mapped:
            marked = scores >= threshold
            counts += [np.count_nonzero(each) for each in (marked, strange == 1, strange >= 0)]
            writer.write(window, scores)
            if flags:
                flags.write(window, strange)
    share, unlike = (counts[:2] / max(counts[2], 1)).tolist()
    log.info("%.1f%% of the ground is familiar and scores %g or more.", 100 * share, threshold)
    shown = [raster(writer, "Terrain score", "Magma", [0, 0.4, 0.55, 0.75, 1])]
    numbers = {"SHARE": share, "UNFAMILIAR_SHARE": unlike}
    if flags:
        only = {"band": 1, "names": {1: FAMILIARITY[1]}}  # so that it hides no familiar ground
        shown.insert(0, Shown(flags.path, "Unfamiliar ground", "classes", only))
    if areas:
        least = LEAST_AREA * (learner.classifier_.scaling.patch * learner.classifier_.cell) ** 2
        least, drawn = least if min_area is None else min_area, Raster(output).layer()
        with stage(0.85, 1, "Outlining areas."):
            numbers["COUNT"] = write_areas(areas, drawn, surface, threshold, least)
        shown.insert(0, Shown(areas, "Areas like known mines"))
    return Result(shown, numbers)
