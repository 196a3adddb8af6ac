from pathlib import Path

from ..feedback import log, stage
from ..io.rasters import RasterInput
from ..io.tables import TableInput, write_layer
from ..prospectivity.evidence import Evidence
from ..prospectivity.weights import CORRECTIONS, WeightsOfEvidence
from ..report.evidence import contrast_sections, dependence_verdict
from ..report.skill import weighing_report
from ..toolbox import common, declare, prospectivity
from ..toolbox.prospectivity import Map, MapFiles
from ..toolbox.results import Result, Shown


@declare.tool(
    "Weights of evidence",
    "Prospectivity",
    AUC=declare.number("AUC on held-out ground"),
    BLIND=declare.flag("Whether the AUC is blind"),
    FIT_AUC=declare.number("AUC on the ground that was learned from (not blind)"),
    CI_RATIO=declare.number("Deposits known over deposits predicted"),
    CI_P_VALUE=declare.number("Agterberg-Cheng test of independence"),
    PLAIN_RATIO=declare.number("Deposits known over those that uncorrected weights predict"),
    FAR_AUC=prospectivity.FAR_AUC,
    COVER_AUC=prospectivity.COVER_AUC,
)
def run(
    evidence: list[RasterInput] = common.EVIDENCE,
    known: TableInput | None = common.KNOWN,
    ore_field: str | None = common.ORE_FIELD,
    cutoff: float | None = common.CUTOFF,
    ore: RasterInput | None = common.ORE,
    area: TableInput | None = common.AREA,
    categorical: str | None = common.CATEGORICAL,
    unit_area: float | None = declare.positive("Unit area, km² (one cell, if not set)"),
    ascending: str | None = declare.text(
        "Names of evidence that favours ore where it is low"
    ).advanced,
    descending: str | None = declare.text(
        "Names of evidence that favours ore where it is high"
    ).advanced,
    validation: str = prospectivity.VALIDATION,
    fold_size: float | None = common.FOLD_SIZE,
    independent: bool = common.INDEPENDENT,
    names: str | None = common.NAMES,
    hole_field: str | None = common.KNOWN_HOLE_FIELD,
    seed: int = common.SEED,
    output: Path | None = declare.raster_out("Posterior"),
    deviation: Path | None = declare.raster_out("Posterior deviation"),
    weights: Path | None = declare.table_out("Weights of evidence"),
    report: Path | None = common.REPORT,
    correction: str = declare.choice(
        "Correct for dependent layers (auto: unless all are binary, with a unit area)", *CORRECTIONS
    ),
    cover: TableInput | None = prospectivity.COVER,
    cover_raster: RasterInput | None = prospectivity.COVER_RASTER,
    date_field: str | None = prospectivity.DATE_FIELD,
    year: int | None = prospectivity.YEAR,
    find_cover: bool = prospectivity.FIND_COVER,
) -> Result:
    """Updates the prior chance of a deposit with a weight for each evidence layer, by Bayes' rule.
    Give evidence rasters and known deposits. The result is a raster of posterior chance.

    Classes get a weight each. A measurement, such as distance to faults, is accumulated from its
    better end, and cut in two where its studentised contrast is highest. The table lists W+, W- and
    the contrast of every class, in natural logarithms.

    By default a cell is the unit, and counts once. With a unit area, every deposit counts, and the
    posterior is the chance of one in that area.

    Layers that repeat each other, such as fault density and distance to faults, would be counted
    twice. So each layer's weights are scaled by a factor from logistic regression, and the map then
    predicts as many deposits as are known. Binary layers with a unit area are the textbook form, so
    their weights are added as they are, unless you set the correction to logistic.
    """
    with stage(0, 0.03, "Reading the evidence."):
        data = Evidence(
            evidence,
            known,
            ore_field,
            cutoff,
            ore,
            area,
            names,
            categorical,
            hole_field,
            independent,
            seed,
            cover,
            cover_raster,
            date_field,
            find_cover=find_cover,
        )
    cv = data.holding(validation, fold_size, seed, year)
    with stage(0.03, 0.6):
        learner = WeightsOfEvidence(unit_area, ascending, descending, cv, seed, correction)
        learner.fit(data)
    maps = MapFiles(
        learner,
        data.grid,
        Map(output, "posterior"),
        Map(deviation, "posterior deviation", ramp="Cividis"),
    )
    with stage(0.6, 0.95):
        maps.write(learner.tiles(data.layers))
    plain, chance = learner.conditions_.independence()
    dependence = dependence_verdict(learner.deposits_, plain, chance, learner.is_corrected)
    dependence.log()
    table, shown = learner.table(), maps.shown()
    if flagged := table["note"][table["kind"] == "categorical"].str.contains("0.5").sum():
        log.warning("%d class(es) have a count of 0, so 0.5 was added to all four.", flagged)
    if weights:
        write_layer(weights, table)
        shown.append(Shown(weights, "Weights of evidence", ""))
    if report:
        unit = f"{unit_area:g} km²" if unit_area else "one cell or sample"
        prior = learner.deposits_ / learner.area_
        settings = {"Unit": unit, "Prior": prior, "Corrected for dependence": learner.is_corrected}
        page = weighing_report(learner, data, output, settings)
        page.section("Conditional independence", dependence)
        contrast_sections(page, table)
        page.save(report)
    tested = {
        "CI_RATIO": learner.deposits_ / learner.predicted_,
        "CI_P_VALUE": chance,
        "PLAIN_RATIO": learner.deposits_ / plain,
    }
    return Result(shown, learner.figures_ | tested)
