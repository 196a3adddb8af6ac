from dataclasses import replace
from pathlib import Path

from ..data.headers import distinct_names
from ..feedback import InputError, log, progress
from ..io.rasters import RasterInput
from ..io.rasterwriter import raster_paths, write_raster
from ..io.tables import TableInput
from ..regional.gathering import Region, read_rasters
from ..toolbox import common, declare
from ..toolbox.results import Result, raster

USUAL_COUNT = 8  # of derived layers, for the progress bar


@declare.tool("Gather evidence", "Evidence", LAYERS=declare.rasters("Evidence rasters"))
def run(
    output: Path = declare.folder_out("Folder for the rasters"),
    faults: TableInput | None = declare.table("Faults", "lines"),
    geology: TableInput | None = declare.table("Geological map", "polygons"),
    field: str | None = declare.field("Its field of units", "geology"),
    evidence: list[RasterInput] | None = declare.rasters("Rasters, such as geophysics"),
    samples: TableInput | None = declare.table("Geochemical samples").placed,
    elements: list[str] | None = declare.fields(
        "Their elements (the ore metals, if none is chosen)", "samples"
    ),
    area: TableInput | None = common.AREA,
    cell_size: float | None = declare.positive("Cell size, m (from the evidence, if not set)"),
    known: TableInput | None = declare.table("Known deposits, to leave out samples taken at them"),
    magnetics: RasterInput | None = declare.raster(
        "Total magnetic field, if its name does not say so"
    ).advanced,
    gravity: RasterInput | None = declare.raster("Gravity, if its name does not say so").advanced,
    inclination: float | None = declare.number(
        "Inclination of the field, degrees (from the place, if not set)", None, -90, 90
    ).advanced,
    declination: float | None = declare.number(
        "Its declination, degrees", None, -180, 180
    ).advanced,
    date: str | None = declare.text("Date of the magnetic survey, such as 1998").advanced,
    categorical: str | None = common.CATEGORICAL,
) -> Result:
    """Turns whatever you have of a region into evidence rasters on one grid. Give any of rasters,
    faults, a geological map and geochemical samples, in any CRS.

    A raster whose name shows it to be magnetics or gravity, such as TMI or Bouguer, also gives the
    usual filters. Magnetics are first reduced to the pole. Faults give their distance, their
    density and the distance to their intersections. The geological map gives its units and the
    distance to their contacts. Samples give a map of each ore metal, as far as they reach.
    With a geological map, each metal also gets its anomaly over the background of its rock unit.

    For other settings, use Filter grid, Vector evidence, Geochemistry and Krige one by one.
    """
    rasters = read_rasters(evidence or [], magnetics=magnetics, gravity=gravity)
    vectors, survey = (faults, geology, field), (samples, elements, known)
    earth = {"inclination": inclination, "declination": declination, "date": date}
    region = Region(rasters, *vectors, *survey, area, cell_size, categorical, earth)
    names: list[str] = []
    written = []
    for layer in region.layers():
        names = distinct_names([*names, layer.name])
        path, grid = raster_paths(output, names)[-1], region.grid
        writer = write_raster(
            path, replace(layer, name=names[-1], grid=grid), grid.windows(500_000)
        )
        if writer.count:
            written.append(writer)
        elif layer.name in (each.name for each in rasters):
            raise InputError(
                f"'{layer.name}' has no value on the map ({region.grid.describe()}). Check its CRS "
                "and the study area, or remove it."
            )
        else:
            log.warning("'%s' has no value on the map, and is left out.", layer.name)
            writer.path.unlink()
        progress(len(names) / max(len(rasters) + USUAL_COUNT, len(names) + 1))
    if not written:
        raise InputError("No cell has evidence. Check that the study area lies on the layers.")
    return Result([raster(each) for each in written], {"LAYERS": [each.path for each in written]})
