"""The networks on a GPU and on the CPU: the time that each takes, and how far their answers differ.

Without a GPU it measures nothing.
"""

import os
import subprocess
import sys
import tempfile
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
ELEMENTS = ["Cu_pct", "Mo_ppm"]
DEVICES = "cpu", "auto"


def measure(folder: Path, device: str) -> None:
    """Stores seconds and answers. Maps come from the models of the CPU, so that runs first."""
    blocks, samples = [folder / f"{name}.tif" for name in ELEMENTS], folder / "samples.gpkg"
    tasks = {
        "Train terrain: AUC": lambda: trainterrain.run(
            DEM, MINED, model=folder / f"terrain_{device}.orescope"
        ).values["AUC"],
        "Map terrain: score": lambda: ore.load(folder / "terrain_cpu.orescope").predict(DEM)[
            "score"
        ],
        "Train `pso_cnn`: AUC": lambda: trainprospectivity.run(
            blocks, samples, "Cu_pct", 0.3, method="pso_cnn", model=folder / f"{device}.orescope"
        ).values["AUC"],
        "Apply `pso_cnn`: score": lambda: ore.load(folder / "cpu.orescope").predict(blocks)[
            "prospectivity"
        ],
    }
    found = {name: np.append(*timed(task)) for name, task in tasks.items()}
    np.savez(folder / device, **found)


def compare(folder: Path) -> None:
    krige.run(composites(folder, 5), ELEMENTS, folder, block_size=20)
    for device in DEVICES:  # a process chooses its device once
        variables = os.environ | {VARIABLE: device}
        subprocess.run([sys.executable, __file__, folder], env=variables, check=True)
    cpu, gpu = (np.load(folder / f"{device}.npz") for device in DEVICES)
    heading(torch.accelerator.current_accelerator().type, "Task", "CPU, s", "GPU, s", "Difference")
    for task in cpu:
        apart = np.nanmax(abs(gpu[task] - cpu[task])[1:])
        row(task, f"{cpu[task][0]:.1f}", f"{gpu[task][0]:.1f}", f"{apart:.1g}")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(Path(sys.argv[1]), os.environ[VARIABLE])
    elif MUD.exists() and torch.accelerator.is_available():
        with tempfile.TemporaryDirectory() as name:
            compare(Path(name))
