"""Time rivals side by side."""

import json
import math
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from orescope.parallel import core_count

ROOT = Path(__file__).resolve().parents[1]
ENGINE = [sys.executable, "-m", "orescope"]


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The least of several times, in seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def heading(title: str, *columns: str) -> None:
    print(f"\n{title} ({core_count()} cores, {platform.machine()})\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


class Cost(NamedTuple):
    seconds: float
    processor: float  # seconds, on all cores together
    peak: float  # MB, of all its processes together
    is_finished: bool = True


def cost_of(command: list[Any], given: str = "", limit: float = math.inf) -> Cost:
    """Run a command, with `given` as its input. It is stopped after `limit` seconds."""
    start, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0
    with tempfile.TemporaryFile("w+") as said:
        process = psutil.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=said, stderr=said
        )
        process.stdin.write(given.encode())
        process.stdin.close()
        is_late = False
        while process.poll() is None:
            is_late = time.perf_counter() - start > limit
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                for each in family if is_late else ():
                    each.kill()
            time.sleep(0.04)
        if process.returncode and not is_late:
            said.seek(0)
            raise SystemExit(f"{command} failed on {given}:\n{said.read()[-2000:]}")
    seconds, processor = time.perf_counter() - start, sum(os.times()[2:4]) - used
    return Cost(seconds, processor, peak / 1024**2, not is_late)


def watched(command: list[Any], given: str = "") -> tuple[float, float]:
    """The seconds that a command takes, and its peak MB."""
    cost = cost_of(command, given)
    return cost.seconds, cost.peak


def request(job: str, arguments: dict[str, Any]) -> str:
    """The input of `ENGINE`."""
    return json.dumps({"job": job, "arguments": arguments}, default=str) + "\n"


def in_python(job: str, arguments: dict[str, Any]) -> tuple[float, float]:
    """In a new interpreter, so imports count."""
    return watched(ENGINE, request(job, arguments))


def in_qgis(job: str, arguments: dict[str, Any]) -> Cost:
    """Through `qgis_process`, so QGIS's start counts too."""
    inputs = {
        name.upper(): "{},{}".format(*value) if name in ("start", "end") else value
        for name, value in arguments.items()
    }
    given = json.dumps({"inputs": inputs}, default=str)
    return cost_of([ROOT / "scripts" / "qgis_process", "run", f"orescope:{job}", "-"], given)
