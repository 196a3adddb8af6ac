"""Check the engine, and compile its kernels so that no real job waits for them."""

import sys
import tempfile
from pathlib import Path

from ..feedback import log, stage
from . import composite, desurvey, exampledata, krige, targets, trainprospectivity
from .results import Result


def run() -> Result:
    with tempfile.TemporaryDirectory() as name, stage(0, 1, "Running a small example."):
        folder = Path(name)
        core, samples, score = folder / "core.gpkg", folder / "samples.gpkg", folder / "score.tif"
        tables = exampledata.run(folder, holes=60, sample_length=20).values
        desurvey.run(tables["COLLARS"], tables["ASSAYS"], core, tables["SURVEYS"])
        composite.run(core, samples, ["Cu_pct"], 20)
        blocks = krige.run(samples, ["Cu_pct"], folder, block_size=50).values["LAYERS"]
        trainprospectivity.run(blocks, samples, "Cu_pct", 0.3, output=score)
        targets.run(score, folder / "targets.gpkg", samples, report=folder / "targets.html")
    log.info("The engine works.")
    return Result(values={"ENVIRONMENT": sys.prefix})
