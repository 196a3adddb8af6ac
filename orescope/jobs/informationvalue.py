from pathlib import Path

from ..feedback import log, stage
from ..io.rasters import RasterInput
from ..io.tables import TableInput, write_layer
from ..parallel import meanwhile
from ..prospectivity.evidence import Evidence
from ..prospectivity.information import InformationValue
from ..report.information import information_report
from ..toolbox import common, declare, prospectivity
from ..toolbox.prospectivity import Map, MapFiles
from ..toolbox.results import Result, Shown


@declare.tool(
    "Information value",
    "Prospectivity",
    AUC=declare.number("AUC on held-out ground"),
    BLIND=declare.flag("Whether the AUC is blind"),
    FIT_AUC=declare.number("AUC on the ground that was learned from (not blind)"),
    THRESHOLD=declare.number("Threshold"),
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
    markers: str | None = declare.text(
        "Markers, with semicolons between (automatic, if empty)"
    ).advanced,
    classes: int | None = declare.count("Automatic classes for each layer", None, 2, 100).advanced,
    threshold: float | None = declare.number("Threshold of the favourable zone").advanced,
    validation: str = prospectivity.VALIDATION,
    fold_size: float | None = common.FOLD_SIZE,
    independent: bool = common.INDEPENDENT,
    names: str | None = common.NAMES,
    hole_field: str | None = common.KNOWN_HOLE_FIELD,
    seed: int = common.SEED,
    output: Path | None = declare.raster_out("Information value"),
    zone: Path | None = declare.raster_out("Favourable zone"),
    weights: Path | None = declare.table_out("Information value weights"),
    report: Path | None = common.REPORT,
    cover: TableInput | None = prospectivity.COVER,
    cover_raster: RasterInput | None = prospectivity.COVER_RASTER,
    date_field: str | None = prospectivity.DATE_FIELD,
    year: int | None = prospectivity.YEAR,
    find_cover: bool = prospectivity.FIND_COVER,
) -> Result:
    """Scores each block by how strongly its markers go with known ore, and outlines a favourable
    zone. Give evidence rasters, and either known deposits or composites with a cut-off.

    A marker's weight is log10 of its share of the ore over its share of the ground. Markers are
    classes of each evidence layer, or your own, such as: Cu_pct &gt; 0.2; 20 &lt;= Mo_ppm &lt; 80;
    alteration = potassic. The threshold lies where the share of ore kept meets the share of ore in
    what is kept.

    The AUC comes from held-out holes or blocks of ground. Layers that say the same thing count
    twice, so the score ranks ground but is not a probability.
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
    with stage(0.03, 0.85):
        learner = InformationValue(markers, classes, threshold, cv, seed).fit(data)
    table = learner.table()
    for note, count in table["note"][table["note"] != ""].value_counts().items():
        log.warning("%d marker(s) flagged in the weights table: %s.", count, note)
    maps = MapFiles(
        learner,
        data.grid,
        Map(output, "information value"),
        Map(zone, "favourable zone", {0: "other", 1: "favourable"}),
    )
    with meanwhile() as pool, stage(0.85, 0.95):
        page = pool.submit(information_report, learner, data, output) if report else None
        maps.write(learner.tiles(data.layers))
        if report and page:
            page.result().save(report)
    shown = maps.shown()
    if weights:
        write_layer(weights, table)
        shown.append(Shown(weights, "Information value weights", ""))
    return Result(shown, learner.figures_ | {"THRESHOLD": learner.threshold_})
