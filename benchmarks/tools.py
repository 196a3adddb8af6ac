"""Every tool at a usual size and at ten times that, with the outputs that its dialog gives.

Each runs in a new process from file to file, and so does its peer (`_peers.py`). A tool with no
peer is set beside a plain script that only reads the same inputs and writes the same outputs.
`start.py` gives what QGIS adds, which does not grow with the data.
"""

import argparse
import json
import re
import secrets
import sys
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any

from _peers import PEERS, install
from _timing import ENGINE, ROOT, Cost, cost_of, heading, request, row
from _workload import workload, write_inputs

CATALOGUE = json.loads((ROOT / "resources" / "tools.json").read_bytes())
ENDINGS = {"table": ".gpkg", "raster": ".tif", "folder": ""}
LEAST_PATIENCE = 5  # seconds


@dataclass
class Step:
    job: str
    inputs: dict[str, Any]
    settings: dict[str, Any]
    outputs: dict[str, Path]

    @classmethod
    def of(cls, job: str, given: dict[str, Any], folder: Path) -> Step:
        step, parameters = cls(job, {}, {}, {}), CATALOGUE[job]["parameters"]
        if unknown := set(map(str.upper, given)) - set(parameters):
            raise SystemExit(f"{job} has no parameter {unknown}.")
        for name, each in ((name.lower(), each) for name, each in parameters.items()):
            if each.get("is_output") and (name in given or not each.get("is_skipped")):
                ending = ENDINGS.get(each["kind"], "")
                ending += "".join(re.findall(r"\*(\.\w+)", each.get("files", ""))[:1])
                step.outputs[name] = folder / given.get(name, f"{job}_{name}{ending}")
            elif name in given and each["kind"] in ("file", *ENDINGS):
                value = given[name]
                is_list = isinstance(value, list)
                step.inputs[name] = [folder / one for one in value] if is_list else folder / value
            elif name in given:
                step.settings[name] = given[name]
        return step

    @property
    def request(self) -> str:
        return request(self.job, self.inputs | self.settings | self.outputs)

    @property
    def reads(self) -> list[Path]:
        listed = (each if isinstance(each, list) else [each] for each in self.inputs.values())
        return [path for paths in listed for path in paths]

    def makes(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.outputs.values()))


class Size:
    """The files and the costs at one multiple of the usual size. Both last in its folder."""

    def __init__(self, home: Path, times: int, seed: int) -> None:
        self.folder, self.libraries = home / f"x{times}", home / "peers"
        self.record = self.folder / "costs.json"
        if not self.record.exists():
            write_inputs(self.folder, times, seed)
            self.record.write_text("{}")
        self.costs = {key: Cost(*each) for key, each in json.loads(self.record.read_text()).items()}
        self.steps = [Step.of(job, given, self.folder) for job, given in workload(times)]
        self.timed = {step.job: step for step in self.steps}

    def measure(self, job: str, is_again: bool, patience: float) -> None:
        step, here = self.timed[job], Path(__file__).parent
        if is_again or job not in self.costs:
            self._run(step)
        if not patience or f"{job} peer" in self.costs:
            return
        if job in PEERS:
            install(job, self.libraries)
            command = [here / "_peers.py", self.libraries]
        else:
            command = [here / "_plain.py", *step.reads, "--", *step.outputs.values()]
        limit = max(patience * self.costs[job].seconds, LEAST_PATIENCE)
        self._keep(f"{job} peer", cost_of([sys.executable, *command], step.request, limit))

    def _run(self, step: Step) -> None:
        for path in step.reads:
            if not path.exists():
                self._run(next(other for other in self.steps if other.makes(path)))
        cost = cost_of(ENGINE, step.request)
        if step is self.timed[step.job]:
            self._keep(step.job, cost)

    def _keep(self, key: str, cost: Cost) -> None:
        self.costs[key] = cost
        self.record.write_text(json.dumps(self.costs))
        said = "{:.1f} s, {:.1f} processor s, {:,.0f} MB".format(*cost)
        print(f"{self.folder.name} {key}: {said}", file=sys.stderr, flush=True)

    def cells(self, job: str) -> list[str]:
        return [*_cells(self.costs.get(job)), *_cells(self.costs.get(f"{job} peer"))]


def _cells(cost: Cost | None) -> list[str]:
    if not cost:
        return ["-"] * 3
    figures = f"{cost.seconds:.1f}", f"{cost.processor:.1f}", f"{cost.peak:,.0f}"
    return [">" * (not cost.is_finished) + each for each in figures]


def main(home: Path, asked: argparse.Namespace) -> None:
    home.mkdir(parents=True, exist_ok=True)
    if not (seed := home / "seed.txt").exists():
        seed.write_text(str(asked.seed))
    sizes = [Size(home, times, int(seed.read_text())) for times in asked.times]
    jobs = [job for job in sizes[0].timed if job in (asked.tools or CATALOGUE)]
    faults = []
    for size, job in product(sizes, jobs):
        try:
            size.measure(job, asked.again, asked.patience)
        except (SystemExit, CalledProcessError) as fault:  # the other rows are still wanted
            faults.append(str(fault))
    heading(
        f"{' / '.join(map(str, asked.times))} times the usual size, seed {seed.read_text()}",
        *("Tool", "Seconds", "Processor s", "Peak MB"),
        *("Peer", "Its seconds", "Its processor s", "Its peak MB"),
    )
    for job in jobs:
        cells = [" / ".join(each) for each in zip(*(s.cells(job) for s in sizes), strict=True)]
        row(f"`{job}`", *cells[:3], PEERS[job].__doc__ if job in PEERS else "Plain", *cells[3:])
    if faults:
        raise SystemExit("\n\n".join(faults))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("tools", nargs="*", choices=list(CATALOGUE), metavar="tool", help="time only these")
    add("--times", nargs="+", type=int, default=[1, 10], help="multiples of the usual size")
    add("--keep", type=Path, help="a folder for the files and the costs, to go on from later")
    add("--again", action="store_true", help="time tools that are kept, but not their peers")
    add("--patience", type=float, default=10, help="stop a peer at this many times the tool's time")
    add("--seed", type=int, default=secrets.randbelow(10_000), help="of a new folder")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main((asked.keep or Path(scratch)).resolve(), asked)
