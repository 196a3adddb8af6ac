"""Files for tests in the engine's environment, read back without Orescope's readers."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from affine import Affine

from orescope.jobs import composite, desurvey

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("ORESCOPE_DATA", ROOT.parent / "shared" / "data"))
LOPSIDED = Affine(25, 0, 500_000, 0, -40, 7_000_000)


def data(name):
    path = DATA / name
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The data set {name} is absent.")
    return path


def case(name):
    return data(f"cases/{name}")


def call(*command, **options):
    """What a command prints. It must succeed."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def with_kernels(folder):
    """Give an installed copy of the engine the checkout's compiled kernels, which take a minute."""
    for file in ROOT.glob("orescope/**/__pycache__/*.nb[ic]"):
        (copy := folder / file.relative_to(ROOT)).parent.mkdir(exist_ok=True)
        shutil.copy(file, copy)
    return folder


def table(folder, name, rows):
    """A CSV from its rows, which have spaces between."""
    path = folder / f"{name}.csv"
    path.write_text("\n".join(rows.split(" ")).replace("~", " ") + "\n", "utf-8")
    return path


def read(path):
    return geopandas.read_file(path, layer=0)


def vertices(frame):
    return shapely.get_coordinates(frame.geometry, include_z=True)


def write_shapes(path, geometry, crs=32633, **columns):
    geopandas.GeoDataFrame(columns, geometry=geometry, crs=crs).to_file(path)
    return path


def write_points(path, xyz, crs=32633, **columns):
    return write_shapes(path, shapely.points(xyz), crs, **columns)


def write_raster(
    path, values, nodata=None, transform=LOPSIDED, crs="EPSG:32633", dtype="float32", **tags
):
    values = np.array(values, dtype, ndmin=3)
    count, height, width = values.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, crs, transform, dtype, nodata
    ) as file:
        file.write(values)
        file.update_tags(**tags)
    return path


def read_raster(path):
    with rasterio.open(path) as file:
        return file.read(masked=True).astype(float).filled(np.nan)


def centres(path):
    """(east, north, up) of every block, as (levels, rows, columns, 3)."""
    with rasterio.open(path) as file:
        level, row, column = np.mgrid[: file.count, : file.height, : file.width] + 0.5
        top, height = (float(file.tags().get(tag, 0)) for tag in ("Z_TOP", "BLOCK_HEIGHT"))
        return np.stack([*(file.transform @ (column, row)), top - level * height], axis=-1)


def sample_raster(path, xyz):
    """The block that holds each point; NaN outside the grid."""
    with rasterio.open(path) as file:
        column, row = ~file.transform @ (xyz[:, 0], xyz[:, 1])
        level = (float(file.tags()["Z_TOP"]) - xyz[:, 2]) / float(file.tags()["BLOCK_HEIGHT"])
    padded = np.pad(read_raster(path), 1, constant_values=np.nan)
    cells = (np.floor([level, row, column]).T + 1).clip(0, np.array(padded.shape) - 1)
    return padded[tuple(cells.astype(int).T)]


def drill(folder, collars, surveys, intervals, **options):
    """Desurvey tables given as rows or as files; the intervals and the problems."""
    collars, surveys, intervals = (
        table(folder, name, given) if isinstance(given, str) else given
        for name, given in {"collars": collars, "surveys": surveys, "intervals": intervals}.items()
    )
    output, problems = folder / "core.gpkg", folder / "problems.gpkg"
    desurvey.run(collars, intervals, output, surveys, problems=problems, **options)
    return read(output), pd.DataFrame(read(problems))


def composites(folder, intervals, length, **options):
    """Of vertical holes A and B."""
    drill(folder, "hole,x,y,z A,0,0,100 B,50,0,100", None, intervals)
    composite.run(folder / "core.gpkg", folder / "samples.gpkg", length=length, **options)
    return read(folder / "samples.gpkg")


def write_blocks(path, values, classes=None, **options):
    """Blocks of 25 x 40 x 10 m, with their top at 300 m."""
    tags = {"Z_TOP": 300, "BLOCK_HEIGHT": 10} | (
        {"CLASSES": json.dumps(dict(enumerate(classes)))} if classes else {}
    )
    return write_raster(path, values, np.nan, **tags | options)


def class_names(path):
    """Each block's class, or "" for nodata."""
    with rasterio.open(path) as file:
        names = json.loads(file.tags()["CLASSES"])
        return np.array([names.get(str(code), "") for code in range(256)])[
            np.nan_to_num(file.read(), nan=255).astype(int)
        ]
