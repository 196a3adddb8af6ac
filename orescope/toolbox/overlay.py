"""The parameters and the results that the tools of fuzzy overlay share."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..data.layer import Layer
from ..data.legends import breaks_of
from ..feedback import InputError, stage
from ..io.models import read_model
from ..overlay.fuzzy import FuzzyOverlay
from ..report.overlay import overlay_report
from ..report.page import Standing
from . import declare
from .prospectivity import Map, MapFiles
from .results import Shown, raster

if TYPE_CHECKING:
    from ..prospectivity.learner import Prospectivity

RULES = declare.expression("Rules, one on each line (chosen for you, if empty)")
RULES_FILE = declare.file("Or a file of rules", "Text files (*.txt)")
DEPOSITS = declare.table("Known deposits").placed
SHOWN_AT: list[float] = [
    0,
    50,
    75,
    90,
    95,
    99,
]  # the percentiles of the colours, as a score is only a rank


def given_rules(text: str | None, file: Path | None) -> str | Path | None:
    text = (text or "").strip() or None
    if file and text:
        raise InputError("Rules were both typed and given as a file. Give one of the two.")
    return file or text


def load_scorer(path: Path) -> FuzzyOverlay | Prospectivity:
    """Either kind of model that Maps to targets can write."""
    from ..prospectivity.learner import Prospectivity  # which loads numba

    is_overlay = read_model(path)[0]["kind"] == FuzzyOverlay.kind
    return (FuzzyOverlay if is_overlay else Prospectivity).load(path)


def write_maps(
    overlay: FuzzyOverlay,
    layers: list[Layer],
    score: Path | None,
    sensitivity: Path | None,
    incomplete: Path | None,
) -> list[Shown]:
    name = "untested score" if overlay.tested_["untested"] else "score"
    name = "score with no skill" if overlay.verdict_.standing == Standing.FAILED else name
    maps = MapFiles(
        overlay,
        layers[0].grid,
        Map(score, name),
        Map(sensitivity, "sensitivity to weights", ramp="Cividis"),
        Map(incomplete, "incomplete evidence", {0: "all layers", 1: "a layer is missing"}),
    )
    maps.write(overlay.tiles(layers, bool(sensitivity or incomplete)))
    if not score:
        return maps.shown()
    if not maps.writers[0].count:
        raise InputError("No cell has all the layers that the rules use. Check that they overlap.")
    stops = breaks_of(maps.writers[0].subsample, SHOWN_AT)
    stops = stops if len(stops) > 1 else [0.0, 1.0]
    return [raster(maps.writers[0], name.capitalize(), "Magma", stops), *maps.shown()[1:]]


def write_overlay(
    overlay: FuzzyOverlay,
    score: Path | None,
    sensitivity: Path | None,
    incomplete: Path | None,
    model: Path | None,
    report: Path | None,
) -> list[Shown]:
    """Of one that was just fitted."""
    with stage(0, 0.9, "Scoring every cell."):
        shown = write_maps(overlay, overlay.scheme_.layers, score, sensitivity, incomplete)
    if model:
        overlay.save(model)
    if report:
        overlay_report(overlay, score).save(report)
    return shown
