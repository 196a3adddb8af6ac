from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ..evidence.information import Batch, InformationValue, learn
from ..evidence.layers import Layer, unblinded
from ..evidence.markers import Marker, parse
from ..evidence.split import Split, TooFewGroups, split
from ..feedback import log, stage, steps
from ..grid import Window, metres_per_unit, unit_name
from ..io.rasters import RasterInput, RasterWriter
from ..io.tables import TableInput, write_layer
from ..learning.metrics import Auc, Ranking
from ..learning.skill import Skill
from ..report.information import weights_sections
from ..report.page import Report
from ..report.skill import leak_caution, skill_sections, skill_verdict
from .evidence import read_labels, read_layers
from .results import Result, Shown, raster

TITLE = "Information value"
CENTRE = np.zeros((1, 3), int)


def run(
    evidence: list[RasterInput],
    known: TableInput | None = None,
    ore_field: str | None = None,
    cutoff: float | None = None,
    ore: RasterInput | None = None,
    markers: str | None = None,
    classes: int | None = None,
    threshold: float | None = None,
    validation: str = "auto",
    fold_size: float | None = None,
    independent: bool = False,
    names: str | None = None,
    hole_field: str | None = None,
    seed: int = 0,
    output: Path | None = None,
    zone: Path | None = None,
    weights: Path | None = None,
    report: Path | None = None,
) -> Result:
    layers = read_layers(evidence, names)
    grid = layers[0].grid
    metres = metres_per_unit(grid.crs, layers[0].name)
    chosen = parse(markers, layers) if markers else None
    labels = read_labels(layers, known, ore_field, cutoff, ore, hole_field, seed)
    leaky = unblinded(layers, independent)
    try:
        with stage(0.05, 0.6):
            folds = split(labels.known, grid, validation, fold_size and fold_size / metres, seed)
            stored = [layer.at(folds.known.cells[:, None]) for layer in layers]
            skill = _validate(layers, stored, folds, chosen, classes)
        # A sample's own hole would all but give its grade away, so weights are counted without it.
        rows, values = (
            folds.known,
            np.hstack(stored) if labels.truth else _blind(layers, stored, folds, None),
        )
    except TooFewGroups as error:
        skill, obstacle = None, str(error)
        rows = labels.known[grid.holds(labels.known.cells)]
        values = np.column_stack([layer.at(rows.cells) for layer in layers])

    batch = values, rows.ore, rows.weight
    weighed = learn(layers, batch, chosen, classes)
    if labels.truth:
        weighed = InformationValue.count(weighed.markers, _every_cell(layers, labels.truth))
    threshold = weighed.threshold(*batch) if threshold is None else threshold
    if skill:
        auc, verdict = skill.auc(TITLE), skill_verdict(skill, folds, leaky)
    else:
        auc = Auc(rows.ore, weighed.score(values))()
        verdict = f"Not blind: the AUC of {auc:.3f} is only the fit to known ore. {obstacle}"
    (log.info if skill and not leaky else log.warning)(verdict)

    table = weighed.table(layers)
    for note, count in table["note"][table["note"] != ""].value_counts().items():
        log.warning("%d marker(s) flagged in the weights table: %s.", count, note)
    with stage(0.6, 0.95):
        shown = _write_maps(layers, weighed, threshold, output, zone)
    if weights:
        write_layer(weights, table)
        shown.append(Shown(weights, "Information value weights", ""))
    if report:
        settings = {
            "Evidence": [layer.name for layer in layers],
            "Grid": grid.describe(),
            "Ore": labels.meaning,
            "Markers": markers or "automatic classes",
            "Seed": str(seed),
        }
        page = Report(TITLE, verdict, settings)
        if leaky:
            page.caution(leak_caution(leaky))
        weights_sections(
            page, table, Ranking(rows.ore, weighed.score(values), rows.weight), threshold
        )
        if skill:
            skill_sections(page, skill, folds, unit_name(metres))
        page.save(report)
    return Result(shown, {"THRESHOLD": threshold, "AUC": auc, "BLIND": bool(skill and not leaky)})


def _blind(
    layers: list[Layer], stored: list[np.ndarray], folds: Split, fold: int | None
) -> np.ndarray:
    pairs = zip(layers, stored, strict=True)
    return np.hstack([folds.evidence(layer, CENTRE, values, fold)[0] for layer, values in pairs])


def _validate(
    layers: list[Layer],
    stored: list[np.ndarray],
    folds: Split,
    markers: list[Marker] | None,
    classes: int | None,
) -> Skill:
    skill = folds.skill(next((layer for layer in layers if layer.recipe), None))
    for fold in steps(range(folds.count)):
        values, rows = _blind(layers, stored, folds, fold), folds.training(fold)
        batch = values[rows], folds.known.ore[rows], folds.known.weight[rows]
        weighed = learn(layers, batch, markers, classes)
        skill.record(
            TITLE, fold, weighed.score(values[folds.folds == fold]), weighed.threshold(*batch)
        )
    return skill


def _seen(layers: list[Layer], window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Which of a window's cells have any evidence, and their values as (cells, layers)."""
    values = np.stack([layer.read(window) for layer in layers])
    seen = ~np.isnan(values).all(axis=0)
    return seen, values[:, seen].T


def _every_cell(layers: list[Layer], truth: Layer) -> Iterator[Batch]:
    for window in truth.grid.windows():
        seen, values = _seen(layers, window)
        labels = truth.read(window)[seen]
        yield values, labels == 1, ~np.isnan(labels)


def _write_maps(
    layers: list[Layer],
    weighed: InformationValue,
    threshold: float,
    output: Path | None,
    zone: Path | None,
) -> list[Shown]:
    grid = layers[0].grid
    score = output and RasterWriter(output, grid, "information value")
    favourable = zone and RasterWriter(zone, grid, "favourable zone", {0: "other", 1: "favourable"})
    with ExitStack() as files:
        writers = [files.enter_context(writer) for writer in (score, favourable) if writer]
        for window in steps(grid.windows() if writers else []):
            seen, values = _seen(layers, window)
            scores = np.full(seen.shape, np.nan, np.float32)
            scores[seen] = weighed.score(values)
            if score:
                score.write(window, scores)
            if favourable:
                favourable.write(window, np.where(seen, scores >= np.float32(threshold), np.nan))
    return [raster(writer, writer.name.capitalize(), "Magma") for writer in writers]
