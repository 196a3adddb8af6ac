"""One small run of every algorithm, for the tests of faults on both sides of the bridge.

Each is (inputs, settings, outputs), with files named within one folder. Run as a script in the
engine's Python, this makes all of those files.
"""

import importlib
import sys
from pathlib import Path

PYRAMID = """v 639900 3249900 3900
v 640100 3249900 3900
v 640000 3250100 3900
v 640000 3250000 4100
f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4
"""
BLOCKS = ["blocks/Cu_pct.tif", "blocks/Mo_ppm.tif"]
ORE = {"ore_field": "Cu_pct", "cutoff": 0.3, "validation": "deepest"}
RUNS = {
    "exampledata": ({}, {"holes": 20, "sample_length": 10}, {"output": "again/"}),
    "desurvey": (
        {"collars": "collars.gpkg", "surveys": "surveys.csv", "intervals": "assays.csv"},
        {},
        {"output": "core.gpkg"},
    ),
    "composite": ({"input": "core.gpkg"}, {"length": 20}, {"output": "samples.gpkg"}),
    "intercepts": (
        {"input": "core.gpkg"},
        {"field": "Cu_pct", "cutoff": 0.3},
        {"output": "cuts.gpkg"},
    ),
    "gradestatistics": ({"input": "core.gpkg"}, {}, {"output": "statistics.gpkg"}),
    "qualitycontrol": (
        {"input": "sample_sheet.csv", "standards": "standards.csv"},
        {},
        {"output": "controls.gpkg"},
    ),
    "variogram": ({"input": "samples.gpkg"}, {"field": "Cu_pct"}, {"output": "variogram.json"}),
    "krige": (
        {"input": "samples.gpkg", "variogram": "variogram.json"},
        {"fields": ["Cu_pct", "Mo_ppm"], "block_size": 40},
        {"output": "blocks/"},
    ),
    "modeldomains": (
        {"input": "core.gpkg", "template": BLOCKS[0]},
        {"field": "Cu_pct", "cutoff": 0.3},
        {"output": "shell.tif"},
    ),
    "flagsolid": ({"input": ["solid.obj"], "template": BLOCKS[0]}, {}, {"output": "flag.tif"}),
    "section": (
        {"input": BLOCKS[0], "holes": "core.gpkg"},
        {"start": [639_500, 3_250_000], "end": [640_500, 3_250_000]},
        {"output": "section.tif"},
    ),
    "figures": (
        {"input": "core.gpkg", "blocks": BLOCKS[0]},
        {"sections": 1, "strip_logs": "none"},
        {"layers": "figures/"},
    ),
    "validateblocks": ({"input": BLOCKS[0]}, {}, {"report": "checks.html"}),
    "gradetonnage": (
        {"input": BLOCKS[0], "domains": "shell.tif"},
        {"density": 2.7, "domain": "above"},
        {"output": "tonnes.gpkg"},
    ),
    "blockcalculator": (
        {"input": BLOCKS},
        {"expression": "Cu_pct + Mo_ppm / 2500"},
        {"output": "sum.tif"},
    ),
    "exportblocks": ({"input": BLOCKS}, {}, {"output": "blocks.csv"}),
    "importblocks": ({"input": "blocks.csv"}, {}, {"output": "imported/"}),
    "informationvalue": (
        {"evidence": BLOCKS, "known": "samples.gpkg"},
        ORE,
        {"output": "value.tif"},
    ),
    "trainprospectivity": (
        {"evidence": BLOCKS, "known": "samples.gpkg"},
        ORE | {"method": "logistic"},
        {"model": "ore.orescope"},
    ),
    "applyprospectivity": (
        {"evidence": BLOCKS, "model": "ore.orescope"},
        {},
        {"output": "score.tif"},
    ),
    "targets": (
        {
            "input": "score.tif",
            "known": "samples.gpkg",
            "model": "ore.orescope",
            "evidence": BLOCKS,
        },
        {},
        {"output": "targets.gpkg"},
    ),
    "simulate": (
        {"input": "samples.gpkg", "variogram": "variogram.json"},
        {"field": "Cu_pct", "block_size": 40, "realisations": 20, "keep": 1},
        {"output": "simulated/"},
    ),
    "planholes": (
        {"input": "samples.gpkg", "variogram": "variogram.json"},
        {"field": "Cu_pct", "cutoff": 0.3, "budget": 2000},
        {"output": "plan.gpkg"},
    ),
    "view3d": (
        {"holes": "core.gpkg", "blocks": BLOCKS[:1]},
        {},
        {"output": "view.html"},
    ),
    "vectorevidence": (
        {"input": "faults.gpkg", "area": "district.gpkg"},
        {"cell_size": 1000},
        {"output": "faults.tif"},
    ),
    "filtergrid": (
        {"input": "magnetics.tif"},
        {"filter": "rtp", "more": ["analytic_signal"], "date": "2020"},
        {"output": "rtp.tif"},
    ),
    "geochemistry": ({"input": "samples.gpkg"}, {}, {"output": "chemistry.gpkg"}),
    "weightsofevidence": (
        {"evidence": ["faults.tif"], "known": "deposits.gpkg"},
        {},
        {"output": "posterior.tif"},
    ),
    "fuzzyoverlay": (
        {"evidence": ["faults.tif"], "known": "deposits.gpkg"},
        {"rules": "faults_distance: small 2 km"},
        {"output": "fuzzy.tif"},
    ),
    "gatherevidence": (
        {"faults": "faults.gpkg", "area": "district.gpkg"},
        {"cell_size": 2000},
        {"output": "gathered/"},
    ),
    "rankground": ({"evidence": ["faults.tif"]}, {}, {"output": "ranked.tif"}),
    "importspectra": (
        {"input": "spectra/", "labels": "spectra_labels.csv"},
        {},
        {"output": "spectra.gpkg"},
    ),
    "trainlithology": (
        {"input": "spectra.gpkg"},
        {"class_field": "rock", "trees": 10},
        {"model": "rock.orescope"},
    ),
    "classifyspectra": (
        {"input": "spectra.gpkg", "model": "rock.orescope"},
        {},
        {"output": "rocks.gpkg"},
    ),
    "classifyimage": (
        {"input": "image.tif", "model": "rock.orescope"},
        {},
        {"output": "rocks.tif"},
    ),
    "identifyminerals": ({"input": "spectra.gpkg"}, {}, {"output": "minerals.gpkg"}),
    "mapminerals": ({"input": "image.tif"}, {}, {"output": "minerals.tif"}),
    "spectralindices": ({"input": "image.tif"}, {}, {"output": "indices/"}),
    "unmixspectra": (
        {"input": "spectra.gpkg", "end_members": "end_members.csv"},
        {},
        {"output": "fractions.gpkg"},
    ),
    "unmiximage": (
        {"input": "mixtures.tif", "end_members": "end_members.csv"},
        {},
        {"output": "fractions/"},
    ),
    "trainterrain": (
        {"dem": "terrain.tif", "known": "mined_areas.gpkg"},
        {"epochs": 1, "patches": 20, "cell_size": 40},
        {"model": "mines.orescope"},
    ),
    "mapterrain": ({"dem": "terrain.tif", "model": "mines.orescope"}, {}, {"output": "mines.tif"}),
    "terrainchange": (
        {"before": "terrain_before.tif", "after": "terrain.tif"},
        {},
        {"output": "change.tif"},
    ),
    "trainblast": ({"input": "blasts.csv"}, {"target_field": "x50_m"}, {"model": "blast.orescope"}),
    "predictblast": (
        {"input": "planned_blasts.gpkg", "model": "blast.orescope"},
        {},
        {"output": "x50.gpkg"},
    ),
    "designblast": (
        {"input": "planned_blasts.gpkg", "model": "blast.orescope"},
        {"target_p80": 0.6},
        {"output": "designs.gpkg"},
    ),
}


def within(folder, files):
    return {
        name: [folder / each for each in file] if isinstance(file, list) else folder / file
        for name, file in files.items()
    }


def run(job, source, destination, **changes):
    inputs, settings, outputs = RUNS[job]
    arguments = within(source, inputs) | settings | within(destination, outputs) | changes
    return importlib.import_module(f"orescope.jobs.{job}").run(**arguments)


def needed_for(jobs):
    """Those jobs, and the earlier ones that make their inputs."""
    needed, files = [], set()
    for job, (inputs, _, outputs) in reversed(RUNS.items()):
        if job in jobs or any(file.startswith(*outputs.values()) for file in files):
            needed.insert(0, job)
            for each in inputs.values():
                files.update(each if isinstance(each, list) else [each])
    return needed


def run_all(folder, jobs=RUNS):
    run("exampledata", folder, folder, output=folder)
    (folder / "solid.obj").write_text(PYRAMID)
    return {job: run(job, folder, folder) for job in needed_for(jobs)}


if __name__ == "__main__":
    run_all(Path(sys.argv[1]))
