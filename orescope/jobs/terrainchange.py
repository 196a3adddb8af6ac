from contextlib import ExitStack
from pathlib import Path

from ..feedback import log, stage
from ..io.rasters import RasterInput
from ..io.rasterwriter import RasterWriter
from ..io.tables import TableInput, write_features
from ..report.change import change_report, depth_scale
from ..terrain.change import ALIGNMENTS, terrain_change
from ..toolbox import common, declare
from ..toolbox.results import Result, Shown, raster

UNITS = common.Z_UNIT.choices


@declare.tool(
    "Terrain change",
    "Terrain",
    CUT=declare.number("Cut, m³"),
    FILL=declare.number("Fill, m³"),
    CUT_ERROR=declare.number("Error of the cut at 95%, m³"),
    FILL_ERROR=declare.number("Error of the fill at 95%, m³"),
    COUNT=declare.number("Number of areas"),
    DETECTION_LIMIT=declare.number("Usual limit of detection, m"),
    SHIFT_EAST=declare.number("How far east the later DEM lay, m"),
    SHIFT_NORTH=declare.number("How far north the later DEM lay, m"),
    SHIFT_UP=declare.number("How much higher the later DEM lay, m"),
)
def run(
    before: RasterInput = declare.raster("Earlier DEM"),
    after: RasterInput = declare.raster("Later DEM"),
    output: Path | None = declare.raster_out("Terrain change"),
    areas: Path | None = declare.table_out("Areas of cut and fill", "polygons"),
    stable: TableInput | None = declare.table("Stable ground (found, if not set)", "polygons"),
    align: str = declare.choice("Align the later DEM", *ALIGNMENTS),
    min_area: float = declare.number("Smallest area, m²", 0.0, 0).advanced,
    min_change: float = declare.number("Least depth or height of an area, m", 0.0, 0).advanced,
    before_unit: str = declare.choice("Unit of the earlier elevations", *UNITS).advanced,
    after_unit: str = declare.choice("Unit of the later elevations", *UNITS).advanced,
    difference: Path | None = declare.raster_out("Whole difference", skipped=True),
    limit: Path | None = declare.raster_out("Limit of detection", skipped=True),
    report: Path | None = common.REPORT,
) -> Result:
    """Measures cut and fill between two DEMs of the same ground, as areas, volumes and errors.

    The later DEM is first moved on to the earlier one, by the ground that did not change. That
    ground also shows the noise, and so the limit of detection. The raster holds the change in
    metres, negative for cut, and 0 where none is detected. The DEMs may differ in grid and CRS.

    Stable ground is found by itself if it is over half of the map. If it is not, give it as
    polygons. Choose not to align if both surveys are tied to the same control points.

    Growing or felled trees, water and buildings count as change, so use bare-earth DEMs.
    """
    written = [path for path in (output, areas, difference, limit, report) if path]
    with stage(0, 0.85):
        change = terrain_change(
            before,
            after,
            stable,
            align,
            min_area,
            min_change,
            before_unit,
            after_unit,
            written[0].parent if written else None,
        )
    east, north, up = change.shift.tolist()
    log.info("The later DEM lay %.2f m east, %.2f m north and %.2f m up.", east, north, up)
    page = change_report(change, stable is not None, {"Alignment": align}, bool(report))
    page.log()

    paths = {"change": output, "difference": difference, "limit": limit}
    with stage(0.85, 1), ExitStack() as files:
        writers = {
            name: files.enter_context(RasterWriter(path, change.grid, f"{name}_m"))
            for name, path in paths.items()
            if path
        }
        for window, maps in change.tiles() if writers else ():
            for name, writer in writers.items():
                writer.write(window, maps[name])
    shown, scale = [], {"depth": depth_scale(change)}
    if areas:
        write_features(areas, change.areas, "Polygon")
        shown.append(Shown(areas, "Areas of cut and fill", "earthworks"))
    for path, title in ((output, "Terrain change"), (difference, "Whole difference")):
        shown += [Shown(path, title, "cut_and_fill", scale)] if path else []
    if limit:
        shown.append(raster(writers["limit"], "Limit of detection, m", "Cividis"))
    if report:
        page.save(report)
    numbers = {
        "CUT": change.cut,
        "FILL": change.fill,
        "CUT_ERROR": change.cut_error,
        "FILL_ERROR": change.fill_error,
        "COUNT": len(change.areas),
        "DETECTION_LIMIT": change.limit,
    }
    return Result(shown, numbers | {"SHIFT_EAST": east, "SHIFT_NORTH": north, "SHIFT_UP": up})
