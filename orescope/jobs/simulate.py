from pathlib import Path

import numpy as np

from ..blockmodel.cutoffs import chosen_cutoffs
from ..blockmodel.tonnage import metal_of
from ..blockmodel.zones import read_targets
from ..data.headers import grade_unit
from ..data.layer import Layer
from ..data.layout import Layout
from ..feedback import InputError, stage
from ..geostats.blocks import blocks_for
from ..geostats.plan import Plan
from ..geostats.recipes import recipes_for
from ..geostats.safeguards import farthest_estimate
from ..geostats.search import search_ellipsoid
from ..geostats.structures import read_orientation
from ..geostats.variogramfiles import read_variogram
from ..grids.evidence import read_classes
from ..io.points import read_points
from ..io.rasters import Raster, RasterInput
from ..io.tables import TableInput, read_table, write_layer
from ..toolbox import common, declare, estimation
from ..toolbox.results import Result, Shown, raster

CHANCES = [0.0, 0.1, 0.25, 0.5, 0.75, 1.0]


@declare.tool(
    "Simulate",
    "Estimation",
    MEAN=declare.raster("Mean grade"),
    LOW=declare.raster("Its 10th percentile"),
    HIGH=declare.raster("Its 90th percentile"),
    CHANCE=declare.raster("Chance of ore"),
    TONNES_LOW=declare.number("Tonnes of ore, 10th percentile"),
    TONNES=declare.number("Tonnes of ore to expect"),
    TONNES_HIGH=declare.number("Tonnes of ore, 90th percentile"),
    COVERAGE=declare.number("Share of held-out holes inside their 80% range"),
)
def run(
    input: TableInput = declare.table("Composites or samples").placed,
    field: str = declare.field("Grade field"),
    output: Path = declare.folder_out(
        "Folder for the rasters", series="realisation_[0-9][0-9][0-9].tif"
    ),
    cutoff: float | None = declare.number("Cut-off (a usual one, if not set)"),
    realisations: int = declare.count("Realisations", 100, 1, 1000),
    keep: int = declare.count("Realisations to save as rasters", 0, 0, 200),
    targets: TableInput | None = declare.table("Targets, as solids or outlines", "polygons"),
    block_size: float | None = common.BLOCK_SIZE,
    density: float = declare.number("Density, t/m³", 2.7, 0.5, 10),
    tonnage: Path | None = declare.table_out("Grade and tonnage, with ranges"),
    target_tonnage: Path | None = declare.table_out("Tonnes of each target", skipped=True),
    report: Path | None = common.REPORT,
    cutoffs: str | None = declare.text(
        "Cut-offs of the table, with spaces between (round steps, if empty)"
    ).advanced,
    thickness: float = declare.positive("Thickness of the ore on a map, m", 1.0).advanced,
    variogram: Path | None = estimation.SCORES_VARIOGRAM,
    block_height: float | None = common.BLOCK_HEIGHT,
    extent: list[float] | None = common.EXTENT,
    z_min: float | None = common.Z_MIN,
    z_max: float | None = common.Z_MAX,
    rotation: float = common.ROTATION,
    template: RasterInput | None = common.TEMPLATE,
    topography: RasterInput | None = common.TOPOGRAPHY,
    ground_mesh: Path | None = common.GROUND_MESH,
    domains: RasterInput | None = estimation.DOMAINS,
    domain_field: str | None = estimation.DOMAIN_FIELD,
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
    orientation: str = common.ORIENTATION,
    plane_dip: float | None = common.PLANE_DIP,
    dip_direction: float | None = common.DIP_DIRECTION,
    structures: TableInput | None = common.STRUCTURES,
    surface: Path | None = common.SURFACE,
    hole_field: str | None = common.HOLE_FIELD,
    as_map: bool = common.AS_MAP,
    seed: int = common.SEED,
) -> Result:
    """Gives the range of grades and tonnes that the holes leave possible, by conditional simulation
    of blocks or of a map.

    Each block gets its mean grade, the ends of its 80% range, and its chance of reaching the
    cut-off. The grade-tonnage curve gets a range, and so does each target. Realisations are not
    smoothed as kriging is, so they give the tonnes above a high cut-off better.

    The mean follows the local orientation, the domains and the limits on outliers and extrapolation
    that Krige uses. Held-out holes then correct it, and correct the ranges until four in five of
    those holes lie inside them.

    The totals count supported blocks only. The range does not allow for faults in the assays, the
    density or the domains, and this is not a Mineral Resource statement.
    """
    from ..geostats.simulation import METHOD_ERROR, Simulation
    from ..geostats.tallies import ranges, write_simulation
    from ..report.simulation import Outcome

    if keep > realisations:
        raise InputError(f"{keep} realisations cannot be saved of {realisations}. Ask for more.")
    table = read_table(input)
    field, layout = (
        table.column(field),
        Layout(block_size, block_height, extent, z_min, z_max, rotation),
    )
    zones = read_classes(domains) if domains else None
    grid = layout.template(*(each.grid for each in (zones, template and Raster(template)) if each))
    as_map = as_map or table.find("z") == field or (grid is not None and not grid.is_3d)
    points = read_points(table, hole_field, as_map, grid.crs if grid else None)
    plan = Plan(
        read_variogram(variogram)[0] if variogram else None,
        *search_ellipsoid(radius, radius_semi, radius_minor, azimuth, dip, roll),
        neighbours,
        min_neighbours,
        max_per_hole,
        estimation.SECTOR_COUNTS[sectors],
        max_per_sector,
        discretisation,
        orientation=read_orientation(
            orientation, plane_dip, dip_direction, structures, surface, points.crs
        ),
    )
    (recipe,) = recipes_for(points, [field], plan, zones, domain_field, None).values()
    grades, unit = recipe.samples.values, grade_unit(field)
    richest = np.quantile(grades, 0.98, method="inverted_cdf")  # blocks are seldom richer
    listed, headline = chosen_cutoffs(
        cutoffs, cutoff, field, unit, lambda: grades.clip(None, richest)
    )
    with stage(0, 0.4):
        simulation = Simulation(**vars(plan), realisations=realisations, seed=seed)
        simulation.fit(recipe.samples)
    reach = max(map(farthest_estimate, simulation.model_.kriging.parts_.values()))
    has_top = bool(zones and zones.recipe)
    blocks = blocks_for(points, reach, layout, grid, topography or ground_mesh, has_top)
    grid = blocks.grid
    layers = [Layer("domains", grid, lambda window: recipe.codes(window, blocks.rock(window)))]
    if bodies := targets is not None and read_targets(targets, grid):
        layers.append(bodies)
    with stage(0.4, 0.95):
        written = write_simulation(
            output, field, simulation.for_blocks(grid), layers, listed, headline.value, keep
        )

    sides = grid.spacing * grid.metres_per_unit(table.name)
    block = density * sides[1:].prod() * (sides[0] if grid.is_3d else thickness)
    scales = block, metal_of(unit)[1], simulation.test_.doubt if simulation.test_ else METHOD_ERROR
    curve, each = ranges(written.tally.curve, *scales), ranges(written.tally.targets, *scales)
    curve.insert(0, "cutoff", listed)
    each.insert(0, "target", list((bodies.classes or {}).values()) if bodies else [])
    outcome = Outcome(simulation, written, curve, each, headline, unit)
    outcome.standing.log(outcome.verdict)
    if report:
        settings = {
            "Samples": table.name,
            "Grid": grid.describe(),
            "Ground": blocks.source,
            "Domains": zones and zones.name,
            "Density, t/m³": density,
        }
        outcome.page(settings | ({} if grid.is_3d else {"Thickness, m": thickness})).save(report)

    writers = written.writers
    shown = [raster(writers["chance"], f"Chance of {headline.value:g} {field}", "Magma", CHANCES)]
    shown += [
        raster(writer, f"{field}, simulated {stem}", load=stem == "mean", samples=grades)
        for stem, writer in writers.items()
        if stem != "chance"
    ]
    for path, rows, title in ((tonnage, curve, field), (target_tonnage, each, "each target")):
        if path:
            write_layer(path, rows)
            shown.append(Shown(path, f"Range of the tonnes of {title}", ""))
    tonnes = outcome.headline[["tonnes_low", "tonnes", "tonnes_high"]]
    return Result(
        shown,
        {stem.upper(): writers[stem].path for stem in ("mean", "low", "high", "chance")}
        | tonnes.rename(str.upper).to_dict()
        | {"COVERAGE": outcome.coverage},
    )
