"""Check the engine, and compile its kernels so that no real job waits for them."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from ..feedback import log, stage, steps
from ..io.meshes import write_mesh
from ..toolbox.declare import job
from ..toolbox.results import Result

PYRAMID = np.eye(4, 3) * 100, np.array([[0, 1, 2], [3, 1, 0], [3, 2, 1], [3, 0, 2]])


def run() -> Result:
    with tempfile.TemporaryDirectory() as name, stage(0, 1, "Running a small example."):
        folder = Path(name)
        made = job("exampledata")(folder, holes=40, sample_length=20).values
        core, samples, spectra = (
            folder / f"{each}.gpkg" for each in ("core", "samples", "spectra")
        )
        score, model, blocks = folder / "score.tif", folder / "m.orescope", folder / "Cu_pct.tif"
        learn = partial(
            job("trainprospectivity"),
            [blocks],
            samples,
            "Cu_pct",
            0.3,
            validation="deepest",
            output=score,
        )
        write_mesh(solid := folder / "solid.obj", *PYRAMID)
        for check in steps(
            [
                partial(job("desurvey"), made["COLLARS"], made["ASSAYS"], core, made["SURVEYS"]),
                partial(job("composite"), core, samples, ["Cu_pct"], 20),
                partial(
                    job("krige"),
                    samples,
                    ["Cu_pct"],
                    folder,
                    block_size=50,
                    sectors="octants",
                    plane_dip=50,
                    dip_direction=90,
                ),
                partial(job("krige"), samples, ["Cu_pct"], folder, block_size=50),
                partial(job("simulate"), samples, "Cu_pct", folder / "sim", 0.3, 2, block_size=100),
                partial(job("flagsolid"), [solid], folder / "solid.tif"),
                partial(job("exportblocks"), [blocks], folder / "blocks.csv"),
                partial(job("importblocks"), folder / "blocks.csv", folder / "imported"),
                partial(job("vectorevidence"), made["FAULTS"], folder / "faults.tif"),
                partial(job("filtergrid"), made["MAGNETICS"], "rtp", folder / "rtp.tif"),
                partial(learn, method="forest"),
                learn,
                partial(
                    job("targets"), score, folder / "t.gpkg", samples, report=folder / "t.html"
                ),
                partial(job("importspectra"), made["SPECTRA"], spectra, made["SPECTRA_LABELS"]),
                partial(job("trainlithology"), spectra, "rock", model, trees=10),
                partial(job("classifyspectra"), spectra, model, folder / "rocks.gpkg"),
                partial(job("identifyminerals"), spectra, folder / "minerals.gpkg"),
                partial(job("trainblast"), made["BLASTS"], "x50_m"),
            ]
        ):
            check()
    log.info("The engine works.")
    return Result(values={"ENVIRONMENT": sys.prefix})
