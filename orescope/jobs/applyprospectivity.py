import json
from pathlib import Path
from typing import Any

from ..evidence.layers import Layer
from ..feedback import InputError, steps
from ..io.models import read_model
from ..io.rasters import RasterInput, RasterWriter
from ..prospectivity.model import Model
from .evidence import read_layers
from .results import Result, Shown, raster


def run(model: Path, evidence: list[RasterInput], output: Path, names: str | None = None) -> Result:
    manifest, weights = read_model(model, "prospectivity")
    trained = Model.from_parts(manifest["model"], weights)
    layers = read_layers(evidence, names)
    return Result([write_score(output, trained, layers, manifest["validation"])])


def write_score(path: Path, model: Model, layers: list[Layer], validation: dict[str, Any]) -> Shown:
    layers = model.select(layers)
    grid = layers[0].grid
    with RasterWriter(path, grid, "prospectivity") as score:
        score.tags["VALIDATION"] = json.dumps(validation)  # for targets to quote
        for window in steps(grid.windows()):
            score.write(window, model.score_window(layers, window))
    if not score.count:
        raise InputError(
            "No block has all the evidence that the model needs. Check that the layers overlap "
            "and hold values."
        )
    return raster(score, "Prospectivity", "Magma", [0, 0.05, 0.15, 0.3, 0.6, 1])
