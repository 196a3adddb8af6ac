"""What the plugin and each tool add to QGIS's own start, on the tests' small inputs.

Name some tools to time only those. Otherwise all are timed that do not learn or validate.
"""

import logging
import runpy
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from _timing import ENGINE, ROOT, Cost, cost_of, heading, in_qgis, request, row

runs = runpy.run_path(str(ROOT / "tests" / "runs.py"))
LEARNING = (
    *("train", "informationvalue", "weightsofevidence", "rankground", "modeldomains"),
    *("validateblocks", "simulate", "planholes"),
)
IDLE = [ROOT / "scripts" / "qgis_process", "run", "native:raisewarning", "--", "MESSAGE=idle"]


def least(run: Callable[[], Cost], repeats: int = 2) -> np.ndarray:
    """Seconds by the clock, and of the processor."""
    return np.min([run()[:2] for _ in range(repeats)], axis=0)


def shown(seconds: np.ndarray) -> str:
    return "{:.2f} / {:.2f}".format(*seconds)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    jobs = sys.argv[1:] or [job for job in runs["RUNS"] if not job.startswith(LEARNING)]
    with tempfile.TemporaryDirectory() as name:
        runs["run_all"](folder := Path(name), jobs)
        idle = least(partial(cost_of, IDLE), 3)
        title = f"Seconds / processor seconds. QGIS with the plugin starts in {shown(idle)}"
        heading(title, "Tool", "Added", "Of that, the engine")
        for job in jobs:
            inputs, settings, outputs = runs["RUNS"][job]
            arguments = runs["within"](folder, inputs | outputs) | settings
            engine = least(partial(cost_of, ENGINE, request(job, arguments)), 1)
            row(f"`{job}`", shown(least(partial(in_qgis, job, arguments)) - idle), shown(engine))
