from pathlib import Path

from ..drillholes.sources import read_collar_table
from ..feedback import stage
from ..geostats.plan import Plan
from ..geostats.recipes import recipes_for
from ..geostats.structures import read_orientation
from ..geostats.variogramfiles import read_variogram
from ..grids.evidence import read_classes
from ..io.points import read_points
from ..io.rasters import RasterInput
from ..io.tables import TableInput, read_table, write_features, write_layer
from ..io.traces import carried_traces
from ..planning.rig import Rig
from ..toolbox import common, declare, estimation
from ..toolbox.results import Result, Shown

REALISATIONS = 200


@declare.tool(
    "Plan holes",
    "Prospectivity",
    COUNT=declare.number("Number of holes chosen"),
    METRES=declare.number("Their length, m"),
    ORE_METRES=declare.number("Ore to expect in them, m"),
)
def run(
    input: TableInput = declare.table("Composites").placed,
    field: str = declare.field("Grade field"),
    cutoff: float = common.CUTOFF,
    budget: float = declare.number("Budget, m of drilling", None, 1, 200_000),
    output: Path = declare.table_out("Planned holes", "lines"),
    aim: str = declare.choice("Aim: find new ore, or define the tonnes", "discover", "define"),
    targets: TableInput | None = declare.table("Targets to keep to", "polygons"),
    traces: TableInput | None = declare.table("Traces of all holes, assayed or not", "lines"),
    topography: RasterInput | None = declare.raster(
        "Ground elevations (from the collars, if not set)"
    ),
    candidates: TableInput | None = declare.table("Your own holes to choose among"),
    sheet: Path | None = declare.table_out("Sheet for the driller"),
    report: Path | None = common.REPORT,
    ground_mesh: Path | None = common.GROUND_MESH,
    pads: TableInput | None = declare.table("Pads or underground workings", "any").advanced,
    no_go: TableInput | None = declare.table("No-go areas", "polygons").advanced,
    pierce: TableInput | None = declare.table("Points to pierce, with one hole each").advanced,
    min_dip: float = declare.number("Steepest dip, negative down", -90.0, -90, 90).advanced,
    max_dip: float | None = declare.number(
        "Flattest dip (-45 from the surface, if not set)", None, -90, 90
    ).advanced,
    max_length: float | None = declare.number(
        "Longest hole, m (1,000, if not set)", None, 10, 5000
    ).advanced,
    clearance: float | None = declare.number(
        "Clearance from other holes, m (10, if not set)", None, 0, 500
    ).advanced,
    min_angle: float = declare.number("Least angle to a lens, degrees", 40.0, 0, 85).advanced,
    pad_cost: float = declare.number("Cost of a pad, in m of drilling", 0.0, 0).advanced,
    drift: bool = declare.flag("Let holes drift as the old ones did").advanced,
    new_distance: float | None = declare.positive(
        "Ore is new this far from known ore, m (the hole spacing, if not set)"
    ).advanced,
    collars: TableInput | None = declare.table("Old collars with dates, for the replay").advanced,
    date_field: str | None = declare.field(
        "Their date, if it is not recognised", "collars"
    ).advanced,
    domains: RasterInput | None = declare.raster("Domains, as hard boundaries").advanced,
    domain_field: str | None = estimation.DOMAIN_FIELD,
    variogram: Path | None = estimation.SCORES_VARIOGRAM,
    plane_dip: float | None = common.PLANE_DIP,
    dip_direction: float | None = common.DIP_DIRECTION,
    structures: TableInput | None = common.STRUCTURES,
    surface: Path | None = common.SURFACE,
    hole_field: str | None = common.HOLE_FIELD,
    seed: int = common.SEED,
) -> Result:
    """Designs a drilling programme for a budget, from a simulation of the grade.

    To discover, it seeks the most ore away from the ore that is already known. To define, it seeks
    the greatest fall in the range of the tonnes. Holes are chosen together, so that two do not test
    the same ground, and none twins an old one.

    Each hole has its collar, azimuth, dip and length, its chance of ore, and the depth, length and
    grade of ore to expect, with 80% ranges. It keeps clear of all the holes that Desurvey was
    given, assayed or not. If the composites come from elsewhere, give the traces.

    Your own holes may be 3D lines, or a collar table with azimuths, dips and lengths. All of them
    are assessed and ranked. They are held only to the limits of the rig that you set.

    The report replays past drilling, to show how such a choice would have fared. The plan extends
    the ore that holes have shown. It cannot find a body that no hole has touched.
    """
    from ..geostats.simulation import Simulation
    from ..planning.programme import check_request, plan_holes
    from ..planning.replay import Replay, years_of
    from ..report.planning import drillers_sheet, plan_report, plan_standing, plan_verdict

    rig = Rig(min_dip, max_dip, max_length, clearance, min_angle, pad_cost, drift)
    table, zones = read_table(input), read_classes(domains) if domains else None
    field = table.column(field)
    points = read_points(table, hole_field, False, zones.grid.crs if zones else None)
    plan = Plan(
        read_variogram(variogram)[0] if variogram else None,
        orientation=read_orientation(
            "auto", plane_dip, dip_direction, structures, surface, points.crs
        ),
    )
    (recipe,) = recipes_for(points, [field], plan, zones, domain_field, None).values()
    check_request(recipe.samples, cutoff, budget)
    if traces is None and (carried := carried_traces(input, table)) is not None:
        own = None if candidates is None else (candidates := read_table(candidates, "candidates"))
        # A collar table often lists the holes that are only proposed.
        proposed = set(own.labels(column) if own and (column := own.find("hole")) else ())
        traces = left if len(left := carried[~carried["hole"].isin(proposed)]) else None
    years = None if collars is None else years_of(read_collar_table(collars), date_field)
    with stage(0, 0.5):
        simulation = Simulation(**vars(plan), realisations=REALISATIONS, seed=seed)
        simulation.fit(recipe.samples)
    with stage(0.5, 0.85):
        programme = plan_holes(
            simulation,
            cutoff,
            budget,
            aim,
            rig,
            targets=targets,
            traces=traces,
            topography=topography or ground_mesh,
            pads=pads,
            no_go=no_go,
            candidates=candidates,
            pierce=pierce,
            new_distance=new_distance,
            domains=zones,
        )
    with stage(0.85, 0.95):
        replay = Replay.of(programme.outlook, years)
    plan_standing(programme, replay).log(plan_verdict(programme, replay))
    write_features(output, programme.holes, "LineString Z")
    shown = [Shown(output, "Planned holes", "planned")]
    if sheet:
        write_layer(sheet, drillers_sheet(programme))
        shown.append(Shown(sheet, "Sheet for the driller", ""))
    if report:
        settings = {
            "Samples": table.name,
            "Cut-off": f"{cutoff:g} {field}",
            "Budget, m": budget,
            "Aim": aim,
            "Ground": "given" if topography or ground_mesh else "from the old collars",
            "Cost of a pad, m": pad_cost,
            "Drift": drift,
            "Seed": seed,
        }
        plan_report(programme, replay, settings).save(report)
    chosen = programme.chosen
    totals = {"METRES": chosen["length"].sum(), "ORE_METRES": chosen["ore_m"].sum()}
    return Result(shown, {"COUNT": len(chosen)} | totals)
