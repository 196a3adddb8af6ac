"""A run of every algorithm, on inputs made from a seed, at any multiple of the usual size."""

from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import rasterio
import shapely
import trimesh

from orescope.examples import blast as blasts
from orescope.examples.drillholes import ORIGIN
from orescope.examples.laboratory import sample_sheet
from orescope.examples.rocks import ROCKS, specimens
from orescope.examples.terrain import PLACE, mined_hills
from orescope.jobs import exampledata

Steps = list[tuple[str, dict[str, Any]]]


def _tiled(path: Path, down: int, across: int) -> None:
    """Mirrored copies side by side, on the same corner."""
    with rasterio.open(path) as file:
        values, profile, tags = file.read(), file.profile, [file.tags(i) for i in file.indexes]
    _, rows, columns = values.shape
    values = np.pad(
        values, [(0, 0), (0, rows * (down - 1)), (0, columns * (across - 1))], "symmetric"
    )
    profile |= {"height": rows * down, "width": columns * across, "blockysize": 1}
    with rasterio.open(path.with_stem(f"wide_{path.stem}"), "w", **profile) as file:
        file.write(values)
        for band, each in enumerate(tags, 1):
            file.update_tags(band, **each)


def _hills(folder: Path, times: int, seed: int) -> None:
    """Several example terrains, from west to east."""
    heights, outlines = zip(*(mined_hills(seed + each) for each in range(times)), strict=True)
    rows, columns = heights[0].shape
    with rasterio.open(
        folder / "hills.tif", "w", "GTiff", columns * times, rows, 1, "EPSG:32645", PLACE, "float32"
    ) as file:
        file.write(np.hstack(heights), 1)
    placed = [
        shapely.transform(
            each, lambda xy, at=at: np.column_stack(PLACE @ (xy[:, 0] + at * columns, xy[:, 1]))
        )
        for at, each in enumerate(outlines)
    ]
    geopandas.GeoSeries(np.concatenate(placed), crs=32645).to_file(folder / "mines.gpkg")


def _mixtures(folder: Path, count: int, random: np.random.Generator) -> None:
    pure = pd.read_csv(folder / "end_members.csv", index_col="name")
    mixed = random.dirichlet(np.ones(len(pure)), count) @ pure
    (mixed + random.normal(0, 0.001, mixed.shape)).to_csv(folder / "mixed.csv", index_label="name")


def write_inputs(folder: Path, times: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    exampledata.run(folder, holes=60 * times, seed=seed)
    trimesh.creation.icosphere(3, 200).subdivide_to_size(30 / times**0.5).apply_translation(
        ORIGIN + np.array([0, 0, 3970])
    ).export(folder / "solid.obj")
    soils = pd.DataFrame(
        random.lognormal(3, 1, (5_000 * times, 12)).round(2),
        columns=[
            f"{name}_ppm"
            for name in ["Cu", "Mo", "Pb", "Zn", "As", "Ni", "Co", "Cr", "Mn", "Ba", "Sr", "V"]
        ],
    )
    soils[["x", "y"]] = random.random((len(soils), 2)) * 20_000 + ORIGIN[:2]
    soils.to_csv(folder / "soils.csv", index=False)

    wavelengths, rocks = np.arange(350.0, 2501), np.arange(100 * times) % len(ROCKS)
    (folder / "field").mkdir()
    for number, spectrum in enumerate(specimens(rocks, wavelengths, random)):
        rows = "".join(
            map(
                "{:.0f}\t{:.3f}\n".format,
                wavelengths,
                100 * spectrum + random.normal(0, 0.1, len(spectrum)),
                strict=False,
            )
        )
        (folder / "field" / f"{number}.sed").write_text(f"Data:\nWvl\tReflect. %\n{rows}")
    names = np.arange(len(rocks))
    pd.DataFrame({"name": names, "specimen": names, "rock": np.array(list(ROCKS))[rocks]}).to_csv(
        folder / "labels.csv", index=False
    )
    _mixtures(folder, 100 * times, random)
    _tiled(folder / "image.tif", 5 * times, 5)
    _tiled(folder / "mixtures.tif", 5 * times, 5)
    _tiled(folder / "terrain.tif", 4 * times, 4)
    _tiled(folder / "terrain_before.tif", 4 * times, 4)
    _tiled(folder / "magnetics.tif", 4 * times, 4)
    _hills(folder, times, seed)
    sample_sheet(250 * times, seed).to_csv(folder / "sheet.csv", index=False)
    past = blasts.past_blasts(25 * times, random)
    past.to_csv(folder / "past.csv", index=False)
    past[::12].to_csv(folder / "designed.csv", index=False)
    pd.concat([past] * 10).to_csv(folder / "planned.csv", index=False)


def workload(times: int) -> Steps:
    """In an order that they can run in. A tool that runs twice is timed the second time."""
    size, cell = round(10 / times ** (1 / 3), 2), round(100 / times**0.5, 1)
    blocks, ore = ["blocks/Cu_pct.tif", "blocks/Mo_ppm.tif"], {"ore_field": "Cu_pct", "cutoff": 0.3}
    holes = {"collars": "collars.gpkg", "surveys": "surveys.csv"}
    district = {"area": "district.gpkg", "cell_size": cell}
    maps = {"evidence": ["fault.tif", "unit.tif"], "known": "deposits.gpkg"}
    grade = {"input": "samples.gpkg", "field": "Cu_pct", "cutoff": 0.3}
    members = {"end_members": "end_members.csv"}
    ends = {"start": [639_500, 3_250_000], "end": [640_500, 3_250_000]}
    return [
        ("exampledata", {"holes": 60 * times, "output": "again/"}),
        ("desurvey", holes | {"intervals": "geology.csv", "output": "logs.gpkg"}),
        ("desurvey", holes | {"intervals": "assays.csv", "output": "core.gpkg"}),
        ("composite", {"input": "core.gpkg", "length": 10, "output": "samples.gpkg"}),
        (
            "intercepts",
            {"input": "core.gpkg", "field": "Cu_pct", "cutoff": 0.3, "output": "cut.gpkg"},
        ),
        ("gradestatistics", {"input": "core.gpkg", "geology": "logs.gpkg", "output": "stats.gpkg"}),
        (
            "qualitycontrol",
            {"input": "sheet.csv", "standards": "standards.csv", "output": "qc.gpkg"},
        ),
        ("variogram", {"input": "samples.gpkg", "field": "Cu_pct", "output": "variogram.json"}),
        (
            "krige",
            {
                "input": "samples.gpkg",
                "fields": ["Cu_pct", "Mo_ppm"],
                "block_size": size,
                "output": "blocks/",
            },
        ),
        (
            "modeldomains",
            {
                "input": "logs.gpkg",
                "field": "lithology",
                "template": blocks[0],
                "output": "rock.tif",
            },
        ),
        ("flagsolid", {"input": ["solid.obj"], "template": blocks[0], "output": "flag.tif"}),
        ("section", {"input": blocks[0], "holes": "core.gpkg", "output": "cut.tif"} | ends),
        ("figures", {"input": "core.gpkg", "blocks": blocks[0], "layers": "figures/"}),
        ("validateblocks", {"input": blocks[0], "report": "checks.html"}),
        ("gradetonnage", {"input": blocks[0], "density": 2.7, "output": "tonnes.gpkg"}),
        (
            "blockcalculator",
            {"input": blocks, "expression": "Cu_pct + Mo_ppm / 2500", "output": "eq.tif"},
        ),
        ("exportblocks", {"input": blocks, "output": "blocks.csv"}),
        ("importblocks", {"input": "blocks.csv", "output": "imported/"}),
        (
            "informationvalue",
            {"evidence": blocks, "known": "samples.gpkg", "output": "iv.tif"} | ore,
        ),
        (
            "trainprospectivity",
            {"evidence": blocks, "known": "samples.gpkg", "model": "ore.orescope"}
            | {"output": "trained.tif"}
            | ore,
        ),
        (
            "applyprospectivity",
            {"evidence": blocks, "model": "ore.orescope", "output": "score.tif"},
        ),
        ("targets", {"input": "trained.tif", "known": "samples.gpkg", "output": "targets.gpkg"}),
        ("simulate", grade | {"block_size": size, "output": "simulated/"}),
        ("planholes", grade | {"budget": 3000 * times, "output": "plan.gpkg"}),
        ("view3d", {"holes": "core.gpkg", "blocks": blocks, "output": "view.html"}),
        (
            "vectorevidence",
            {
                "input": "units.gpkg",
                "measure": "categories",
                "field": "unit",
                "name": "unit",
                "output": "unit.tif",
            }
            | district,
        ),
        (
            "vectorevidence",
            {"input": "faults.gpkg", "name": "fault", "output": "fault.tif"} | district,
        ),
        (
            "filtergrid",
            {"input": "wide_magnetics.tif", "filter": "rtp", "more": ["tilt"], "output": "rtp.tif"},
        ),
        ("geochemistry", {"input": "soils.csv", "crs": "EPSG:32645", "output": "soils.gpkg"}),
        (
            "gatherevidence",
            {"faults": "faults.gpkg", "geology": "units.gpkg", "field": "unit", "output": "maps/"}
            | district,
        ),
        ("fuzzyoverlay", maps | {"output": "fuzzy.tif", "sensitivity": "sensitivity.tif"}),
        ("rankground", maps | {"output": "ranked.tif"}),
        ("weightsofevidence", maps | {"output": "posterior.tif"}),
        ("importspectra", {"input": "field/", "labels": "labels.csv", "output": "field.gpkg"}),
        (
            "trainlithology",
            {"input": "field.gpkg", "class_field": "rock", "model": "rock.orescope"},
        ),
        (
            "classifyspectra",
            {"input": "field.gpkg", "model": "rock.orescope", "output": "named.gpkg"},
        ),
        (
            "classifyimage",
            {"input": "wide_image.tif", "model": "rock.orescope", "output": "named.tif"},
        ),
        ("identifyminerals", {"input": "field.gpkg", "output": "minerals.gpkg"}),
        ("mapminerals", {"input": "wide_image.tif", "output": "minerals.tif"}),
        ("spectralindices", {"input": "wide_image.tif", "output": "indices/"}),
        ("unmixspectra", members | {"input": "mixed.csv", "output": "fractions.gpkg"}),
        ("unmiximage", members | {"input": "wide_mixtures.tif", "output": "fractions/"}),
        (
            "terrainchange",
            {"before": "wide_terrain_before.tif", "after": "wide_terrain.tif", "output": "dz.tif"},
        ),
        ("trainterrain", {"dem": "hills.tif", "known": "mines.gpkg", "model": "mines.orescope"}),
        (
            "mapterrain",
            {"dem": "wide_terrain.tif", "model": "mines.orescope", "output": "mines.tif"},
        ),
        ("trainblast", {"input": "past.csv", "target_field": "x50_m", "model": "blast.orescope"}),
        ("predictblast", {"input": "planned.csv", "model": "blast.orescope", "output": "x50.gpkg"}),
        (
            "designblast",
            {"input": "designed.csv", "model": "blast.orescope", "output": "designs.gpkg"}
            | {"target_p80": 0.5},
        ),
    ]
