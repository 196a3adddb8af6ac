"""The whole chain at the size of the Xiongcun study, tool by tool through `qgis_process`.

The rival is krigekit's kriging alone, in memory and with its variogram given.
"""

import argparse
import secrets
import tempfile
from pathlib import Path

from _timing import heading, in_qgis, row, timed
from kriging import SPHERE, peer

from orescope.data.grid import cells_of
from orescope.data.samples import Samples
from orescope.examples.drillholes import ORIGIN
from orescope.geostats.variogram import Variogram
from orescope.io.points import read_points
from orescope.io.rasters import Raster
from orescope.jobs import exampledata

ELEMENTS = ["Cu_pct", "Au_ppm", "Ag_ppm", "Mo_ppm", "Pb_ppm", "Zn_ppm"]
EAST, NORTH, _ = ORIGIN
BOX = {
    "block_size": 5,
    "extent": f"{EAST - 560},{EAST + 560},{NORTH - 460},{NORTH + 465}",
    "z_min": 3650,
    "z_max": 4200,
}


def chain(data: Path, folder: Path, safeguards: bool) -> dict[str, float]:
    """The seconds of each step, with every report written."""
    folder.mkdir()
    core, samples, score = folder / "core.gpkg", folder / "samples.gpkg", folder / "score.tif"
    tables = {"collars": "collars.gpkg", "surveys": "surveys.csv", "intervals": "assays.csv"}
    learnt = {"evidence": [folder / f"{name}.tif" for name in ELEMENTS], "known": samples}
    ore, model = {"ore_field": "Cu_pct", "cutoff": 0.3}, {"model": folder / "model.orescope"}
    kriging = {"input": samples, "fields": ELEMENTS, "safeguards": safeguards, "output": folder}
    steps = {
        "desurvey": {name: data / file for name, file in tables.items()} | {"output": core},
        "composite": {"input": core, "length": 2, "output": samples},
        "krige": kriging | BOX,
        "informationvalue": learnt | ore | {"output": folder / "information.tif"},
        "trainprospectivity": learnt | ore | model | {"output": score},
        "targets": learnt | model | {"input": score, "output": folder / "targets.gpkg"},
    }
    for job in ("krige", "informationvalue", "trainprospectivity", "targets"):
        steps[job]["report"] = folder / f"{job}.html"
    return {job: in_qgis(job, arguments).seconds for job, arguments in steps.items()}


def rival(folder: Path, elements: list[str]) -> float:
    """The seconds of krigekit, for the samples and the blocks that a chain left in `folder`."""
    points, grid = read_points(folder / "samples.gpkg"), Raster(folder / "score.tif").grid
    centres = grid.centres(cells_of(grid.whole)).reshape(-1, 1, 3) - ORIGIN
    each = [Samples(found.xyz - ORIGIN, found.values) for found in map(points.samples, elements)]
    return timed(lambda: [peer(one, Variogram(0.1, (SPHERE,)), centres).shape for one in each])[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10_000))
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as name:
        data = Path(name)
        exampledata.run(data, seed=seed)
        plain, default = chain(data, data / "plain", False), chain(data, data / "default", True)
        theirs = rival(data / "plain", ELEMENTS)
        blocks = Raster(data / "plain" / "score.tif").grid.size
    heading(f"{blocks:,} blocks, seed {seed}", "Step", "Plain kriging, s", "Defaults, s")
    for job in plain:
        row(f"`{job}`", f"{plain[job]:.1f}", f"{default[job]:.1f}")
    totals = sum(plain.values()), sum(default.values())
    row("All", *(f"{total:.1f}" for total in totals))
    row(f"Over krigekit's {theirs:.0f} s", *(f"{total / theirs:.2f}" for total in totals))
