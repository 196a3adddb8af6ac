"""The networks on a GPU and on the CPU: the time that each takes, and how far their answers differ.

Without a GPU it measures nothing.
"""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from _example import DATA, composites
from _timing import heading, row, timed

import orescope as ore
from orescope.jobs import krige, trainprospectivity, trainterrain
from orescope.learning.device import VARIABLE

MUD = DATA / "terrain" / "mud_river_wv"
DEM, MINED = MUD / "dem_post_mining.tif", MUD / "mined_areas.gpkg"


def measured(folder: Path, device: str, samples: Path, blocks: list[Path]) -> dict[str, tuple]:
    """Seconds and answers. Maps come from the models that the CPU stored, so it must run first."""
    os.environ[VARIABLE] = device

    def auc(job, *arguments, **options) -> tuple:  # fmt: skip
        seconds, result = timed(lambda: job.run(*arguments, **options))
        return seconds, result.values["AUC"]

    def score(kind: str, data: object) -> tuple:
        seconds, found = timed(lambda: ore.load(folder / f"{kind}_cpu.orescope").predict(data))
        return seconds, found["score"].to_numpy()

    stored = {kind: folder / f"{kind}_{device}.orescope" for kind in ("terrain", "blocks")}
    return {
        "Train terrain: AUC": auc(trainterrain, DEM, MINED, model=stored["terrain"]),
        "Map terrain: score": score("terrain", DEM),
        "Train prospectivity: AUC": auc(
            trainprospectivity, blocks, samples, ore_field="Cu_pct", cutoff=0.3,
            model=stored["blocks"],
        ),
        "Apply prospectivity: score": score("blocks", blocks),
    }  # fmt: skip


if __name__ == "__main__" and MUD.exists() and torch.accelerator.is_available():
    with tempfile.TemporaryDirectory() as name:
        samples = composites(folder := Path(name), 5)
        blocks = krige.run(samples, ["Cu_pct", "Mo_ppm"], folder, block_size=20).values["LAYERS"]
        found = []
        for device in ("cpu", "auto"):  # a process chooses its device once
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                found.append(pool.submit(measured, folder, device, samples, blocks).result())
    heading("GPU", "Task", "CPU, s", "GPU, s", "Most that an answer differs")
    for task in found[0]:
        (slow, expected), (fast, answer) = (each[task] for each in found)
        row(task, f"{slow:.1f}", f"{fast:.1f}", f"{np.nanmax(abs(answer - expected)):.1g}")
