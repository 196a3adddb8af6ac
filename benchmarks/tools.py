"""Every algorithm at a usual size and at ten times that, as users call it.

The baseline is a plain script that only reads the same inputs and writes the same outputs. Name
some algorithms to time only those; a number is the seed, which is otherwise new each time.
"""

import json
import secrets
import sys
import tempfile
from pathlib import Path
from typing import Any

from _timing import heading, in_python, row, watched
from _workload import workload

QGIS = Path(__file__).parents[1] / "scripts" / "qgis_process"
PLAIN = Path(__file__).with_name("_plain.py")


def located(value: Any, folder: Path) -> Any:
    if isinstance(value, list):
        return [located(each, folder) for each in value]
    is_file = isinstance(value, str) and " " not in value and ("." in value or "/" in value)
    return folder / value if is_file else value


def through_qgis(job: str, arguments: dict[str, Any]) -> float:
    inputs = {
        name.upper(): "{},{}".format(*value) if name in ("start", "end") else value
        for name, value in arguments.items()
    }
    return watched(
        [QGIS, "run", f"orescope:{job}", "-"], json.dumps({"inputs": inputs}, default=str)
    )[0]


def plainly(job: str, arguments: dict[str, Any]) -> float:
    files = {
        name: value if isinstance(value, list) else [value] for name, value in arguments.items()
    }
    paths = {
        name: [each for each in listed if isinstance(each, Path)] for name, listed in files.items()
    }
    written = paths.pop("output", [])
    return watched(
        [
            sys.executable,
            PLAIN,
            *(each for listed in paths.values() for each in listed),
            "--",
            *written,
        ]
    )[0]


def measure(times: int, seed: int, chosen: list[str]) -> dict[str, tuple[float, ...]]:
    figures = {}
    with tempfile.TemporaryDirectory() as name:
        for job, given in workload(Path(name), times, seed):
            arguments = {key: located(value, Path(name)) for key, value in given.items()}
            seconds, peak = in_python(job, arguments)
            if job in (chosen or [job]):
                figures[job] = through_qgis(job, arguments), seconds, plainly(job, arguments), peak
                print(job, figures[job], file=sys.stderr, flush=True)  # a run takes a while
    return figures


if __name__ == "__main__":
    seed = next((int(each) for each in sys.argv[1:] if each.isdigit()), secrets.randbelow(10_000))
    chosen = [each for each in sys.argv[1:] if not each.isdigit()]
    usual, large = (measure(times, seed, chosen) for times in (1, 10))
    columns = "qgis_process, s", "Python, s", "Plain, s", "Peak MB"
    heading(
        f"Usual / ten times, seed {seed}",
        "Algorithm",
        *columns,
        "Growth",
    )
    for job, small in usual.items():
        pairs = list(zip(small, large[job], strict=True))
        times = (f"{one:.1f} / {ten:.1f}" for one, ten in pairs[:3])
        row(
            f"`{job}`",
            *times,
            "{:,.0f} / {:,.0f}".format(*pairs[3]),
            f"{large[job][1] / small[1]:.1f}",
        )
