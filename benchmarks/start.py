"""What each tool that does not learn adds to QGIS's own start, on the tests' small inputs."""

import logging
import runpy
import tempfile
from pathlib import Path

from _timing import heading, row, watched
from tools import QGIS, through_qgis

runs = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "runs.py"))
LEARNING = "train", "informationvalue", "weightsofevidence", "modeldomains"

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        runs["run_all"](folder := Path(name))
        idle = [QGIS, "run", "native:raisewarning", "--", "MESSAGE=idle"]
        own = min(watched(idle)[0] for _ in range(3))
        heading(f"QGIS itself takes {own:.2f} s", "Algorithm", "Added, s")
        for job, (inputs, settings, outputs) in runs["RUNS"].items():
            if not job.startswith(LEARNING):
                arguments = runs["within"](folder, inputs | outputs) | settings
                row(f"`{job}`", f"{min(through_qgis(job, arguments) for _ in range(2)) - own:.2f}")
