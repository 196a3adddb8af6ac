from pathlib import Path

from ..feedback import log, stage
from ..grids.evidence import Rasters, read_evidence
from ..io.rasters import RasterInput
from ..io.tables import TableInput
from ..overlay.choosing import can_learn
from ..overlay.fuzzy import FuzzyOverlay
from ..prospectivity.evidence import Evidence
from ..prospectivity.learner import Prospectivity
from ..prospectivity.study import Study
from ..report.prospectivity import training_report
from ..toolbox import common, declare, overlay, prospectivity
from ..toolbox.results import Result


@declare.tool(
    "Rank ground",
    "Prospectivity",
    AUC=declare.number("AUC on deposits that the map has not seen"),
    METHOD=declare.text("The method that was chosen"),
)
def run(
    evidence: list[RasterInput] = common.EVIDENCE,
    output: Path | None = declare.raster_out("Prospectivity"),
    known: TableInput | None = overlay.DEPOSITS,
    rules: str | None = overlay.RULES,
    rules_file: Path | None = overlay.RULES_FILE,
    cover: TableInput | None = prospectivity.COVER,
    cover_raster: RasterInput | None = prospectivity.COVER_RASTER,
    seed: int = common.SEED,
    uncertainty: Path | None = common.UNCERTAINTY,
    unfamiliar: Path | None = common.UNFAMILIAR,
    model: Path | None = common.MODEL_OUT,
    report: Path | None = common.REPORT,
) -> Result:
    """Makes a map of prospectivity by the method that suits the number of known deposits.

    With 15 deposits or more, in at least 5 camps, it trains a model as Train prospectivity does.
    With fewer, it finds ground like them. With none, it favours high values and short distances,
    and the map is marked as untested. If you give rules, it uses those, and deposits only judge
    them. See Fuzzy overlay for how to write rules.

    Deposits are found where rock crops out. A map that learns from deposits allows for that. Give
    it a layer of cover, or it looks for units such as alluvium in the geological map. For a map
    from rules, the uncertainty is how far a cell's rank depends on the weights, and the unfamiliar
    ground is where a layer is missing.
    """
    written = overlay.given_rules(rules, rules_file)
    is_like = known is not None and not written
    layers: Rasters = read_evidence(evidence) if is_like else evidence
    if known is None or written or not can_learn(layers, known):
        if not is_like and (cover is not None or cover_raster):
            log.info("The cover is not used, as this map learns nothing from deposits.")
        with stage(0, 0.3):
            fuzzy = FuzzyOverlay(written, like=is_like, seed=seed)
            fuzzy.fit(layers, known, cover=cover, cover_raster=cover_raster)
        with stage(0.3, 1):
            shown = overlay.write_overlay(fuzzy, output, uncertainty, unfamiliar, model, report)
        return Result(shown, {"AUC": fuzzy.figures_["AUC"], "METHOD": fuzzy.title})
    data = Evidence(layers, known, seed=seed, cover=cover, cover_raster=cover_raster)
    with stage(0, 0.88):
        learner = Prospectivity(seed=seed).fit(data)
    if model:
        learner.save(model)
    with stage(0.88, 0.98, "Scoring every cell."):
        shown = prospectivity.write_scores(learner, data.layers, output, uncertainty, unfamiliar)
    if report:
        training_report(learner, data, Study(learner, data), output).save(report)
    return Result(shown, {"AUC": learner.figures_["AUC"], "METHOD": learner.title})
