"""Krige and simulate many blocks on a Dask cluster of separate processes, on Linux.

The samples are 8,500 composites in 34 holes, and the blocks get smaller as their number grows. Each
tool runs from file to file with its defaults and its report, on a new cluster on 127.0.0.1. Two
rows of blocks, where two tiles meet, are then made again with no cluster, and are compared.
A billion blocks need 15 GB in the temporary folder.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import rasterio
from _example import composites
from _timing import heading, in_python, request, row
from distributed import Client

from orescope import cluster
from orescope.data.grid import STRIP_ROWS
from orescope.examples.drillholes import ORIGIN

SIDES, TOP = np.array([1120, 925, 550]), 4200  # m, of the box about the holes
LOOPBACK = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"
TOLERANCE = 1e-3  # of a raster's largest value; the waves of a realisation are single precision


@contextmanager
def running(*command: Any, **options: Any) -> Iterator[psutil.Popen]:
    """In a session of its own, as from a terminal of its own."""
    words = [sys.executable, "-m", *map(str, command)]
    with psutil.Popen(words, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@contextmanager
def new_cluster(folder: Path, workers: int) -> Iterator[tuple[str, dict[str, psutil.Popen]]]:
    """Its address, and its processes by name."""
    (note := folder / "scheduler.json").unlink(missing_ok=True)
    with ExitStack() as stack:
        log = stack.enter_context((folder / "dask.log").open("a"))

        def start(*command: Any) -> psutil.Popen:
            words = "dask", *command, "--scheduler-file", note, *LOOPBACK
            return stack.enter_context(running(*words, stdout=log, stderr=log))

        processes = {"Scheduler": start("scheduler", "--port", 0)}
        for number in range(1, workers + 1):
            limits = "--nthreads", 1, "--memory-limit", "4GB", "--no-nanny"
            processes[f"Worker {number}"] = start("worker", *limits)
        with Client(scheduler_file=note, set_as_default=False) as client:
            client.wait_for_workers(workers, 300)
            address = client.scheduler.address
        yield address, processes


def on_cluster(job: str, arguments: dict[str, Any], folder: Path, workers: int) -> list[str]:
    """The wall seconds, and then each process's own seconds and peak memory."""
    with new_cluster(folder, workers) as (address, others), (folder / "said").open("w+") as said:
        start, used = time.perf_counter(), {}
        variables = os.environ | {cluster.VARIABLE: address}
        with running("orescope", stdin=subprocess.PIPE, stdout=said, env=variables) as client:
            client.stdin.write(request(job, arguments).encode())
            client.stdin.close()
            while client.poll() is None:
                for name, process in ({"Client": client} | others).items():
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    if peak := re.search(r"VmHWM:\s*(\d+)", status):  # unless it has just ended
                        used[name] = sum(process.cpu_times()[:2]), int(peak[1]) / 1024
                time.sleep(0.25)
        if client.returncode:
            said.seek(0)
            raise SystemExit(f"{job} failed:\n{said.read()[-2000:]}")
        wall = time.perf_counter() - start
    return [f"{wall:,.0f}", *(f"{seconds:,.0f} s, {mb:,.0f} MB" for seconds, mb in used.values())]


def differences(whole: Path, part: Path, rows: tuple[int, int]) -> float:
    """The share of the part's blocks that differ, in the raster where most do."""
    shares = []
    for path in part.glob("*.tif"):
        with rasterio.open(path) as small, rasterio.open(whole / path.name) as large:
            here = small.read(masked=True)
            there = large.read(window=(rows, (0, large.width)), masked=True)
        here, there = (each.astype(float).filled(np.nan) for each in (here, there))
        is_same = np.isclose(here, there, 0, TOLERANCE * np.nanmax(here), equal_nan=True)
        shares.append(1 - is_same.mean())
    return max(shares)


def estimated_share(path: Path) -> float:
    """In a few levels."""
    with rasterio.open(path) as file:
        levels = ((np.arange(12) + 0.5) / 12 * file.count).astype(int) + 1
        return float(np.mean([np.isfinite(file.read(int(each))).mean() for each in levels]))


def measure(
    job: str,
    arguments: dict[str, Any],
    blocks: float,
    sides: np.ndarray,
    folder: Path,
    workers: int,
) -> list[str]:
    size = np.floor(256 * np.cbrt(sides.prod() / blocks)) / 256  # exact in binary
    columns, rows, levels = np.ceil(sides / size).astype(int)
    west, north = ORIGIN[0] - sides[0] // 2, ORIGIN[1] + sides[1] // 2

    def rows_of(name: str, first: int, last: int) -> dict[str, Any]:
        extent = [west, north - last * size, west + columns * size, north - first * size]
        box = {"block_size": size, "extent": extent, "z_min": TOP - levels * size, "z_max": TOP}
        return arguments | box | {"output": folder / name}

    with_report = rows_of("whole", 0, rows) | {"report": folder / f"{job}.html"}
    figures = on_cluster(job, with_report, folder, workers)
    seam = rows // 2 // (2 * STRIP_ROWS) * (2 * STRIP_ROWS) or STRIP_ROWS
    in_python(job, rows_of("part", seam - 1, seam + 1))
    wrong = differences(folder / "whole", folder / "part", (seam - 1, seam + 1))
    written = sum(path.stat().st_size for path in (folder / "whole").iterdir())
    share = estimated_share(folder / "whole" / ("Cu_pct.tif" if job == "krige" else "mean.tif"))
    for name in ("whole", "part"):
        shutil.rmtree(folder / name)
    count = f"{columns * rows * levels:,}"
    return [count, f"{share:.0%}", *figures, f"{written / 1e9:.2f}", f"{wrong:.4%}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", nargs="+", type=float, default=[1e7], help="such as 1e9")
    parser.add_argument("--widen", type=float, default=1, help="the box, in plan, by this factor")
    parser.add_argument("--tools", nargs="+", default=["krige", "simulate"])
    parser.add_argument("--realisations", type=int, default=20)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the reports and the logs")
    given = parser.parse_args()
    os.environ.pop(cluster.VARIABLE, None)
    with tempfile.TemporaryDirectory() as scratch:
        work = given.keep or Path(scratch)
        samples = composites(Path(scratch), 2, seed=101)
        work.mkdir(exist_ok=True)
        tools = {
            "krige": {"fields": ["Cu_pct"]},
            "simulate": {"field": "Cu_pct", "cutoff": 0.3, "keep": 1}
            | {"realisations": given.realisations},
        }
        workers = (f"Worker {number + 1}" for number in range(given.workers))
        processes = "Client", "Scheduler", *workers
        sizes, sides = ("Blocks", "Estimated"), SIDES * [given.widen, given.widen, 1]
        heading("On a cluster", "Tool", *sizes, "Wall, s", *processes, "Files, GB", "Differ")
        for blocks in given.blocks:
            for tool in given.tools:
                asked = tools[tool] | {"input": samples}
                row(tool, *measure(tool, asked, blocks, sides, work, given.workers))
