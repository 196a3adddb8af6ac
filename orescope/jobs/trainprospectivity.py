from pathlib import Path

from ..feedback import stage
from ..io.rasters import RasterInput
from ..io.tables import TableInput
from ..parallel import meanwhile
from ..prospectivity.evidence import Evidence
from ..prospectivity.learner import Prospectivity
from ..prospectivity.study import Study
from ..report.prospectivity import training_report
from ..toolbox import common, declare, prospectivity
from ..toolbox.prospectivity import write_scores
from ..toolbox.results import Result


@declare.tool(
    "Train prospectivity",
    "Prospectivity",
    AUC=declare.number("AUC on held-out ground"),
    BLIND=declare.flag("Whether the AUC is blind"),
    BASELINE_AUC=declare.number("AUC of kriging alone, or else of the best baseline"),
    DISTANCE_AUC=declare.number("AUC of distance to known ore"),
    THRESHOLD=declare.number("Threshold"),
    INFORMATION_VALUE_AUC=declare.number("AUC of information value"),
    RANDOM_SPLIT_AUC=declare.number("AUC on a random split (not blind)"),
    CAPTURE_10=declare.number("Share of held-out ore in the best tenth"),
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
    method: str = declare.choice(
        "Method",
        "auto",
        "consensus",
        "pso_cnn",
        "paper",
        "forest",
        "xgboost",
        "logistic",
        "ensemble",
    ),
    validation: str = prospectivity.VALIDATION,
    fold_size: float | None = common.FOLD_SIZE,
    independent: bool = common.INDEPENDENT,
    names: str | None = common.NAMES,
    hole_field: str | None = common.KNOWN_HOLE_FIELD,
    seed: int = common.SEED,
    output: Path | None = declare.raster_out("Prospectivity"),
    uncertainty: Path | None = common.UNCERTAINTY,
    unfamiliar: Path | None = common.UNFAMILIAR,
    model: Path | None = common.MODEL_OUT,
    report: Path | None = common.REPORT,
    cover: TableInput | None = prospectivity.COVER,
    cover_raster: RasterInput | None = prospectivity.COVER_RASTER,
    date_field: str | None = prospectivity.DATE_FIELD,
    year: int | None = prospectivity.YEAR,
    size_field: str | None = declare.field("Size, to weigh larger deposits more", "known").advanced,
    nearness: bool = declare.flag("Use nearness to known deposits as evidence").advanced,
    find_cover: bool = prospectivity.FIND_COVER,
) -> Result:
    """Learns where ore lies from evidence rasters, and tests that on ground that it has not seen.

    Give composites with a grade and a cut-off, known deposits as points or polygons, or a raster of
    ore. Ground with no known deposit is not taken as barren, so such a score ranks ground but is
    not a chance. Rasters on other grids are aligned to the first.

    Deposits are found where rock crops out and where people drill. Give a layer of cover, or the
    collars, and the map learns the geology instead of those places. With years of discovery, it
    learns from the earlier deposits and is tested on the later ones.

    Auto takes consensus for deposits on a map, which averages three cautious learners. Otherwise it
    takes pso_cnn, in which a network tuned by a particle swarm reads each block's surroundings, and
    corrects the kriged grade or a simpler model. The paper method is the network of Luo and others.
    The ensemble averages forest, xgboost and logistic.

    Each fold kriges the evidence again without its held-out holes. Other 3D evidence may hold what
    those holes know, so the score is then called not blind. Read the report's first sentence: it
    says whether the model beat simple baselines. No score finds ore of a kind that it never met.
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
            size_field,
            nearness,
            find_cover=find_cover,
        )
    cv = data.holding(validation, fold_size, seed, year)
    with stage(0.03, 0.7):
        learner = Prospectivity(method, cv, seed).fit(data)
    study = Study(learner, data)
    if model:
        learner.save(model)
    with meanwhile() as pool, stage(0.7, 0.98, "Scoring every block." if output else ""):
        page = pool.submit(training_report, learner, data, study, output) if report else None
        shown = write_scores(learner, data.layers, output, uncertainty, unfamiliar)
        if report and page:
            page.result().save(report)
    return Result(shown, learner.figures_ | {"RANDOM_SPLIT_AUC": study.random_split.auc})
