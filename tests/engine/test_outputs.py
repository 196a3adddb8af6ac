"""Called from Python, a tool spares its inputs and the user's files, and fails cleanly."""

import os
import resource
import shutil
import sys
from contextlib import contextmanager
from subprocess import PIPE, Popen

import geopandas
import numpy as np
import pandas as pd
import pyogrio
import pytest
import rasterio.shutil
from support import data, read, read_raster, table, write_points, write_raster

from orescope import InputError
from orescope.io.rasterwriter import RasterWriter
from orescope.io.tables import TableSource
from orescope.jobs import (
    blockcalculator,
    desurvey,
    exampledata,
    geochemistry,
    importblocks,
    krige,
    variogram,
)

XYZ = np.random.default_rng(0).random((200, 3)) * 100
GRADES = {"Cu_pct": XYZ[:, 0] / 50 + 0.1, "Zn_pct": XYZ[:, 1] / 20 + 1, "Pb_pct": XYZ[:, 2] + 1}
# Keeps a GeoPackage open as QGIS does, with changes that are not yet in its main file.
HOLDER = """
import sqlite3, sys
file = sqlite3.connect(sys.argv[1])
file.executescript("PRAGMA journal_mode=WAL; CREATE TABLE notes AS SELECT 'mine'")
print(flush=True)
input()
print(file.execute("SELECT * FROM notes").fetchall())
"""


@pytest.fixture
def points(tmp_path):
    return write_points(tmp_path / "points.gpkg", XYZ, **GRADES)


@pytest.fixture
def unchanged(tmp_path):
    @contextmanager
    def check(message, kind=InputError):
        def contents():
            return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

        before = contents()
        with pytest.raises(kind, match=message):
            yield
        assert contents() == before

    return check


@pytest.fixture
def partly_filled(tmp_path):
    """Cu.tif, with its companion Cu_filled.tif."""
    rows = "X,Y,Z,DX,DY,DZ,Cu\n5,5,5,10,10,10,1\n12.5,5,5,5,10,10,2\n"
    (path := tmp_path / "blocks.csv").write_text(rows)
    return importblocks.run(path, output=tmp_path, block_size=10, block_height=10).values["FIRST"]


def kriged(points, folder):
    return krige.run(points, ["Cu_pct"], folder, block_size=25, safeguards=False)


def test_an_input_is_known_under_another_name(points, tmp_path, unchanged):
    (link := tmp_path / "link.gpkg").symlink_to(points)
    for output in (link, tmp_path / ".." / tmp_path.name / points.name):
        with unchanged("also an input"):
            geochemistry.run(points, output=output)


def test_the_side_files_of_an_input_are_spared(partly_filled, tmp_path, unchanged):
    shapes = write_points(tmp_path / "soil.shp", XYZ, **GRADES)
    with unchanged("part of an input"):
        variogram.run(shapes, "Cu_pct", shapes.with_suffix(".dbf"))
    with unchanged("part of an input"):
        blockcalculator.run([partly_filled], "Cu * 2", tmp_path / "Cu_filled.tif")
    for _ in range(2):
        blockcalculator.run([partly_filled], "Cu * 2", tmp_path / "Cu_twice.tif")


def test_a_companion_does_not_replace_a_users_raster(partly_filled, tmp_path, unchanged):
    write_raster(tmp_path / "twice_filled.tif", [[1.0]])
    with unchanged("also replace your 'twice_filled.tif'"):
        blockcalculator.run([partly_filled], "Cu * 2", tmp_path / "twice.tif")


def test_two_outputs_cannot_share_a_file(points, tmp_path, unchanged):
    with unchanged("another output"):
        variogram.run(points, "Cu_pct", tmp_path / "a.json", report=tmp_path / "a.json")


def test_a_geopackage_keeps_all_else_that_it_holds(points, tmp_path, unchanged):
    path, alone = tmp_path / "mine.gpkg", tmp_path / "alone.gpkg"
    tiles = write_raster(tmp_path / "dem.tif", [[1.0, 2.0]])
    rasterio.shutil.copy(tiles, path, driver="GPKG", raster_table="dem")
    geochemistry.run(points, output=alone)
    geochemistry.run(points, output=path)
    read(points).to_file(path, layer="soil")
    with Popen([sys.executable, "-c", HOLDER, path], stdin=PIPE, stdout=PIPE, text=True) as holder:
        holder.stdout.readline()
        geochemistry.run(TableSource(str(path), "soil"), output=path)
        assert holder.communicate("\n")[0] == "[('mine',)]\n"
    assert geopandas.read_file(path, layer="mine").equals(read(alone))
    assert pyogrio.read_info(path, "mine")["crs"] == "EPSG:32633"
    assert geopandas.read_file(path, layer="soil").equals(read(points))
    assert read_raster(path).tolist() == [[[1, 2]]]
    with unchanged("also an input"):
        geochemistry.run(TableSource(str(path), "mine"), output=path)
    with unchanged("is a GeoPackage"):
        variogram.run(points, "Cu_pct", path)
    path = path.rename(tmp_path / "dem.gpkg")
    with unchanged("keeps a raster"):
        geochemistry.run(points, output=path)


def test_a_full_disk_spares_the_older_layer_of_a_shared_geopackage(points, tmp_path, unchanged):
    geochemistry.run(points, output=(path := tmp_path / "mine.gpkg"))
    pyogrio.write_dataframe(pd.DataFrame({"a": ["x" * 100] * 5000}), path, "large")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size // 2, before[1]))
    try:
        with unchanged("disk"):
            geochemistry.run(points, output=path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_rerun_names_final_paths_and_leaves_nothing_stale(points, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kriged(points, "new/blocks")
    (stale := tmp_path / "new/blocks/Cu_pct.tif.aux.xml").write_text("<PAMDataset/>")
    result = kriged(points, "new/blocks")
    assert str(result.values["ESTIMATE"]) == "new/blocks/Cu_pct.tif"
    assert all(path.is_file() for path in result.values["LAYERS"] + [s.path for s in result.layers])
    assert not stale.exists()
    assert not list(tmp_path.rglob(".*"))


def test_an_interrupted_run_keeps_the_older_results(points, tmp_path, unchanged, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    kriged(points, tmp_path)
    monkeypatch.setattr(RasterWriter, "write", interrupt)
    for folder in (tmp_path, tmp_path / "new" / "blocks"):
        with unchanged(None, KeyboardInterrupt):
            kriged(points, folder)


def test_a_file_that_is_held_open_undoes_the_others(points, tmp_path, unchanged, monkeypatch):
    def as_on_windows(source, target, replace=os.replace):
        if source == tmp_path / "b.html":
            raise PermissionError(13, "It is in use")
        replace(source, target)

    for name in ("a.json", "b.html"):
        (tmp_path / name).write_text("older")
    monkeypatch.setattr(os, "replace", as_on_windows)
    with unchanged("b.html' cannot be written"):
        variogram.run(points, "Cu_pct", tmp_path / "a.json", report=tmp_path / "b.html")


def test_a_folder_keeps_a_raster_from_elsewhere(points, tmp_path, unchanged):
    write_raster(tmp_path / "Cu_pct.tif", [[1.0]], NAME="Cu_pct")
    with unchanged("would replace 'Cu_pct.tif'"):
        kriged(points, tmp_path)


def test_released_rasters_are_known_as_earlier_results(points, tmp_path):
    for old in data("released/413fc6d/blocks").glob("Cu_pct*.tif"):
        shutil.copyfile(old, tmp_path / old.name)
    assert read_raster(kriged(points, tmp_path).values["ESTIMATE"]).shape < (7, 7, 7)


def test_example_data_replace_only_themselves(points, tmp_path, unchanged):
    exampledata.run(tmp_path, holes=8, sample_length=20)
    read(points).to_file(tmp_path / "faults.gpkg", layer="mine")
    assert len(read(exampledata.run(tmp_path, 9, 20, seed=5).values["COLLARS"])) == 9
    assert len(geopandas.read_file(tmp_path / "faults.gpkg", layer="mine")) == len(XYZ)
    (tmp_path / "assays.csv").write_text("hole,from,to,Au\nREAL1,0,1,9.5\n")
    read(points).to_file(tmp_path / "collars.gpkg")
    with unchanged("would replace 'assays.csv', 'collars.gpkg' in"):
        exampledata.run(tmp_path, holes=8, sample_length=20)


def test_a_legend_never_lists_sample_names(tmp_path):
    collars = table(tmp_path, "collars", "hole,x,y,z A,500000,7000000,100")
    logs = table(tmp_path, "logs", "hole,from,to,SampleID,rock A,0,1,QX1,shale A,1,2,QX2,tuff")
    (shown,) = desurvey.run(collars, logs, tmp_path / "core.gpkg", crs="EPSG:32633").layers
    assert shown.options == {"field": "rock", "names": ["shale", "tuff"]}
