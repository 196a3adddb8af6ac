import re
from dataclasses import replace
from pathlib import Path

import shapely

from ..feedback import InputError, log, steps
from ..grids.measures import grid_for, measured
from ..grids.strikes import with_strike
from ..io.rasters import RasterInput
from ..io.rasterwriter import write_raster
from ..io.shapes import read_shapes
from ..io.tables import TableInput
from ..toolbox import common, declare
from ..toolbox.results import Result, raster


@declare.tool("Vector evidence", "Evidence")
def run(
    input: TableInput = declare.table("Features").placed,
    output: Path = declare.raster_out("Evidence"),
    measure: str = declare.choice(
        "Measure", "distance", "density", "intersections", "contacts", "categories"
    ),
    field: str | None = declare.field("Field of units, for contacts and categories"),
    area: TableInput | None = common.AREA,
    cell_size: float | None = declare.positive("Cell size, m (a few hundred across, if not set)"),
    template: RasterInput | None = common.TEMPLATE,
    radius: float | None = declare.positive(
        "Radius for density, m (a thirtieth of the map, if not set)"
    ).advanced,
    crs: str | None = declare.crs("CRS of the result").advanced,
    name: str | None = declare.text("Name of the result, as evidence").advanced,
    strike: str | None = declare.text("Only these strikes, such as 020-070, 340-020 or NW"),
) -> Result:
    """Turns faults, intrusions or a geological map into an evidence raster.

    Distance is in metres to the nearest feature, and 0 inside a polygon. Density is km of line, or
    points, per km². Intersections and contacts give the distance to where lines cross or branch,
    and to where units of the field meet. Categories gives the field as classes.

    Give a strike to use only the parts of faults or dykes that have it. A range runs clockwise, and
    a direction such as NW takes 22.5 degrees to each side. Separate several with commas.

    Use one study area and cell size for all layers, and they share a grid. Layers in degrees or Web
    Mercator get an equal-area projection. Features outside the area still count, so do not clip
    them first.

    Mapping is most detailed where rock crops out and mines are, so a model may learn where
    geologists have been. Never make evidence from the known deposits themselves.
    """
    table = read_shapes(input)
    grid = grid_for(table, area, cell_size, template, crs)
    log.info("The grid has %s.", grid.describe())
    if strike := (strike or "").strip():
        if measure in ("contacts", "categories"):
            raise InputError(f"The measure '{measure}' takes no strike. Leave the strike empty.")
        label = "_".join([Path(table.name).stem, *re.findall("[0-9A-Z]+", strike.upper())])
        table = replace(with_strike(table, strike), name=label + Path(table.name).suffix)
    layer = measured(table, grid, measure, field, radius, area)
    layer = replace(layer, name=name or layer.name)
    writer = write_raster(output, layer, steps(grid.windows(500_000)))
    if not writer.count:
        raise InputError(
            f"No cell gets a value. Check that '{table.name}' and the study area lie on the grid "
            f"({grid.describe()})."
        )
    shown = raster(writer)
    if measure == "density":
        shown.options["unit"] = (
            "km/km²" if shapely.get_dimensions(table.geometry).any() else "per km²"
        )
    return Result([shown])
