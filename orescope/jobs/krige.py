from pathlib import Path

from ..data.layout import Layout
from ..feedback import log, some, stage, steps
from ..geostats.blocks import blocks_for
from ..geostats.grades import Kriging
from ..geostats.plan import Plan
from ..geostats.recipes import recipes_for
from ..geostats.safeguards import farthest_estimate
from ..geostats.search import search_ellipsoid
from ..geostats.structures import read_orientation
from ..geostats.variogramfiles import read_variogram
from ..geostats.writing import write_grades
from ..grids.evidence import read_classes
from ..io.points import read_points
from ..io.rasters import Raster, RasterInput
from ..io.rasterwriter import raster_paths
from ..io.tables import TableInput, read_table
from ..parallel import meanwhile
from ..report.geostats import kriging_report, log_kriging
from ..toolbox import common, declare, estimation
from ..toolbox.results import Result, raster


@declare.tool(
    "Krige",
    "Estimation",
    LAYERS=declare.rasters("Estimates"),
    ESTIMATE=declare.raster("Estimate of the first field"),
    VARIANCE=declare.raster("Variance of the first field"),
    CONFIDENCE=declare.raster("Its class of confidence"),
    DISTANCE=declare.raster("Its distance to data"),
    HOLES=declare.raster("Its number of holes"),
    SLOPE=declare.raster("Its slope of regression"),
)
def run(
    input: TableInput = declare.table("Composites or samples").placed,
    fields: list[str] = declare.fields("Fields"),
    output: Path = declare.folder_out("Folder for the rasters"),
    variogram: Path | None = declare.file(
        "Variogram (fitted, if not set)", declare.JSON_FILES
    ).advanced,
    block_size: float | None = common.BLOCK_SIZE,
    block_height: float | None = common.BLOCK_HEIGHT,
    extent: list[float] | None = common.EXTENT,
    z_min: float | None = common.Z_MIN,
    z_max: float | None = common.Z_MAX,
    rotation: float = common.ROTATION,
    template: RasterInput | None = common.TEMPLATE,
    topography: RasterInput | None = common.TOPOGRAPHY,
    domains: RasterInput | None = estimation.DOMAINS,
    domain_field: str | None = estimation.DOMAIN_FIELD,
    indicator: float | None = declare.number(
        "Krige the chance of reaching this grade instead"
    ).advanced,
    trend: str = declare.choice(
        "Trend (linear: universal kriging of points, for small sets)", "none", "linear"
    ).advanced,
    neighbours: int | None = estimation.NEIGHBOURS,
    min_neighbours: int = estimation.MIN_NEIGHBOURS,
    max_per_hole: int | None = estimation.MAX_PER_HOLE,
    sectors: str = estimation.SECTORS,
    max_per_sector: int = estimation.MAX_PER_SECTOR,
    radius: float | None = common.RADIUS,
    radius_semi: float | None = estimation.RADIUS_SEMI,
    radius_minor: float | None = estimation.RADIUS_MINOR,
    azimuth: float | None = estimation.AZIMUTH,
    dip: float | None = estimation.DIP,
    roll: float | None = estimation.ROLL,
    discretisation: int = estimation.DISCRETISATION,
    hole_field: str | None = common.HOLE_FIELD,
    as_map: bool = common.AS_MAP,
    report: Path | None = common.REPORT,
    orientation: str = common.ORIENTATION,
    plane_dip: float | None = common.PLANE_DIP,
    dip_direction: float | None = common.DIP_DIRECTION,
    structures: TableInput | None = common.STRUCTURES,
    surface: Path | None = common.SURFACE,
    ground_mesh: Path | None = common.GROUND_MESH,
    safeguards: bool = common.SAFEGUARDS,
) -> Result:
    """Estimates grades in blocks by ordinary kriging: a block model from 3D points, or a map from
    2D ones.

    The estimate follows the local orientation of the geology, where held-out holes agree with it.
    An outlier that no other sample supports is held down. Outside the drilling, the grade falls
    back to the local mean and then to nodata. With both a variogram and a search radius, kriging
    is plain, and does none of this.

    Each field gives a raster of grades, with its variance and its support: the distance to data,
    the number of holes, the slope of regression and a class of confidence. A block raster's bands
    are levels, the top one first. Step through them with View, Data Filtering, Elevation
    Controller.

    The air stays empty. Unless you give the ground or the highest elevation, the ground is taken
    from the uppermost collars. With domains, a block sees only the samples of its own domain.

    Kriging smooths. It keeps the metal, but gives too few tonnes above a high cut-off.
    """
    table = read_table(input)
    fields = list(dict.fromkeys(map(table.column, fields)))
    layout = Layout(block_size, block_height, extent, z_min, z_max, rotation)
    zones = read_classes(domains) if domains else None
    grid = layout.template(*(each.grid for each in (zones, template and Raster(template)) if each))
    as_map = as_map or table.find("z") in fields or (grid is not None and not grid.is_3d)
    points = read_points(table, hole_field, as_map, grid.crs if grid else None)

    model, fitted_to = read_variogram(variogram) if variogram else (None, None)
    if others := [field for field in fields if fitted_to and field != fitted_to]:
        log.warning(
            "The variogram is that of %s, so the variance of %s is not to scale.",
            fitted_to,
            some(others),
        )
    plan = Plan(
        model,
        *search_ellipsoid(radius, radius_semi, radius_minor, azimuth, dip, roll),
        neighbours,
        min_neighbours,
        max_per_hole,
        estimation.SECTOR_COUNTS[sectors],
        max_per_sector,
        discretisation,
        trend,
        read_orientation(orientation, plane_dip, dip_direction, structures, surface, points.crs),
        safeguards,
    )
    with stage(0, 0.2), meanwhile() as pool:
        recipes = recipes_for(points, fields, plan, zones, domain_field, indicator)
        fits = {
            name: pool.submit(Kriging(**vars(plan)).fit, each.samples)
            for name, each in recipes.items()
        }
        fitted = {name: fit.result() for name, fit in steps(fits.items())}
    parts = [part for kriging in fitted.values() for part in kriging.parts_.values()]
    reach, has_top = max(map(farthest_estimate, parts)), bool(zones and zones.recipe)
    blocks = blocks_for(points, reach, layout, grid, topography or ground_mesh, has_top)
    classes, written = (zones and zones.classes) or {0: ""}, {}

    columns = [each for each in next(iter(fitted.values())).columns_ if each != "twin"]
    ends = ["", *(f"_{column}" for column in columns[1:])]
    files = raster_paths(output, [name + end for end in ends for name in fitted])
    with stage(0.2, 1):
        for index, (name, kriging) in steps(enumerate(fitted.items())):
            log_kriging(kriging, classes, blocks.grid.is_3d)
            own = dict(zip(columns, files[index :: len(fitted)], strict=True))
            written[name] = write_grades(name, recipes[name], kriging, blocks, own)

    settings = {
        "Samples": table.name,
        "Grid": blocks.grid.describe(),
        "Ground": blocks.source,
        "Domains": zones and zones.name,
        "Trend": trend,
        "Sectors": sectors + (f", with {max_per_sector} at most in each" if max_per_sector else ""),
        "Points along a block's side": str(discretisation),
    }
    page = kriging_report(fitted, written, classes, settings)
    log.info(page.verdict)
    if report:
        page.save(report)
    first = next(iter(written.values()))
    return Result(
        [
            raster(each[column], ramp="Cividis", load=False)
            if index
            else raster(each[column], samples=fitted[name].samples_.values)
            for index, column in enumerate(columns)
            for name, each in written.items()
        ],
        {column.upper(): writer.path for column, writer in first.items()}
        | {"LAYERS": files[: len(fitted)]},
    )
