from pathlib import Path

import numpy as np
import pandas as pd

from ..blockmodel.shells import as_polygons, simplified, solid
from ..feedback import log, stage
from ..grids.evidence import HeldRaster, as_layer, read_evidence, read_like
from ..grids.percentiles import GroundSample
from ..io.outlines import footprint
from ..io.rasters import RasterInput
from ..io.tables import TableInput, write_layer
from ..io.warping import aligned, projected
from ..overlay.explain import explain_rules
from ..overlay.rules import parse
from ..prospectivity.drilling import read_drilling
from ..prospectivity.explain import explain, mean_evidence
from ..prospectivity.learner import Prospectivity
from ..prospectivity.pegging import MOST_AREA
from ..prospectivity.targets import Targeting
from ..report.targets import legend_of, targets_report, targets_verdict, what_was_left_out
from ..toolbox import common, declare
from ..toolbox.overlay import load_scorer
from ..toolbox.results import Result, Shown

MOST_TRIANGLES = 200_000  # of all solids, which QGIS's 3D view builds one by one


@declare.tool("Targets", "Prospectivity", COUNT=declare.number("Number of targets"))
def run(
    input: RasterInput = declare.raster("Score"),
    output: Path = declare.table_out("Targets", "polygons"),
    known: TableInput | None = common.KNOWN,
    model: Path | None = declare.file("Model, for uncertainty and reasons", declare.MODEL_FILES),
    evidence: list[RasterInput] | None = common.EVIDENCE,
    share: float | None = declare.number(
        "Take this best share of the blocks, %, whatever its chance", None, 0.001, 50
    ).advanced,
    threshold: float | None = declare.number("Take ground from this score up instead").advanced,
    min_blocks: int = declare.count("Fewest blocks in a target", 8, 1).advanced,
    max_targets: int = declare.count("Most targets", 100, 1, 10_000).advanced,
    ore_field: str | None = declare.field("Grade field, for composites", "known").advanced,
    cutoff: float | None = declare.number("Cut-off: ore has this grade or more").advanced,
    names: str | None = common.NAMES,
    hole_field: str | None = common.KNOWN_HOLE_FIELD,
    report: Path | None = common.REPORT,
    traces: TableInput | None = declare.table("Traces of all holes, assayed or not", "lines"),
    density: float = declare.number("Density, t/m³", 2.7, 0.5, 10).advanced,
    solids: Path | None = declare.table_out("Target solids", "polygons"),
    max_area: float = declare.positive("Largest target on a regional map, km²", MOST_AREA / 1e6),
) -> Result:
    """Outlines and ranks the ground where a hole is more likely than not to cut ore.

    That chance comes from the score's blind test. Barren ground gives no targets, and nor does a
    score with no skill. Ground farther from samples than skill was shown is not ranked.

    On a regional map, targets are the peaks of the best 5% of the ground, if held-out deposits
    gathered there. Each is small enough to peg, and has its latitude and longitude. A score that no
    deposit has judged gives targets that are marked as untested, and that carry no chance.

    Drilled and undrilled ground are separate targets. Known ore holds ore samples, and drilled
    ground holds none. Undrilled ground is an extension if it joins known ore, and otherwise new.
    Give the traces, so that holes with no assays count as drilled too.

    Each target has its chance, the tonnes and grade of ore to expect, and the blind AUC over its
    whole body. These guide drilling, and are not a mineral resource. With the model and its
    evidence, a target also gets its uncertainty and the three layers that lift it most.

    The targets are outlines in plan. From a block raster, the solids are the same targets in their
    true shape, for QGIS's 3D view and for the 3D view tool.
    """
    source = HeldRaster(input, 2)
    grid = projected(source.grid)
    score = aligned(as_layer(source, source.name, with_recipe=False), grid)
    learner = load_scorer(model) if model else None
    tested = learner.tested_ if learner else source.findings("VALIDATION")
    rules = parse(**tested["overlay"]) if "overlay" in tested else None
    layers, needs = [], rules.needs() if rules else learner and learner.trained_on
    if evidence and needs:
        layers = read_like(evidence, needs, names, grid=grid)
    elif evidence:
        layers = read_evidence(evidence, names, grid=grid)
    drilling = None
    if known is not None or traces is not None or grid.is_3d or not rules:
        drilling = read_drilling(grid, known, traces, layers, hole_field, ore_field, cutoff, tested)

    kriged = next((layer for layer in layers if layer.name == tested.get("ore_field")), None)
    chosen = share and share / 100, threshold, min_blocks
    targeting = Targeting(score, tested, drilling, *chosen, density, kriged, max_area * 1e6)
    with stage(0, 0.5):
        found = targeting.targets()
    with stage(0.5, 0.9):
        table = targeting.table(found[:max_targets])
    bodies = [target.body for target in found[:max_targets]]
    if rules and layers and bodies:
        table = table.join(
            pd.DataFrame(explain_rules(rules, layers, bodies, GroundSample.of(layers, score)))
        )
    elif isinstance(learner, Prospectivity) and layers and bodies:
        ground = GroundSample.of(layers, score) if targeting.is_regional else None
        explained = explain(learner.model_, learner.model_.select(layers), bodies, ground)
        table = table.join(pd.DataFrame(explained))
    elif bodies:
        wanted = "the evidence" if rules else "the model and its evidence"
        log.info("Give %s too, and each target gets its uncertainty and reasons.", wanted)
    table = table.assign(**mean_evidence(layers, bodies))
    outlines = np.array([footprint(grid, body.cells) for body in bodies], object)
    write_layer(output, table, outlines, "MultiPolygon", grid.crs)
    style, title = legend_of(targeting), "Untested targets" if targeting.untested else "Targets"
    shown = [Shown(output, title, "targets", style | {"has_solids": bool(solids)})]
    if solids:
        meshes = simplified([solid(grid, b.cells) for b in bodies if grid.is_3d], MOST_TRIANGLES)
        shapes = np.array([*map(as_polygons, meshes)], object)
        write_layer(solids, table[: len(shapes)], shapes, "MultiPolygon Z", grid.crs)
        shown.append(Shown(solids, "Target solids", "targets", style, load=grid.is_3d))

    verdict = targets_verdict(targeting, table)
    left_out = what_was_left_out(targeting, len(found) - len(table))
    (log.info if bodies else log.warning)("%s %s", verdict, left_out)
    if report:
        targets_report(targeting, table, bodies, outlines, verdict, left_out).save(report)
    return Result(shown, {"COUNT": len(table)})
