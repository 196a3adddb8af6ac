"""A raster holds no samples, and what lies beside it is used only while it fits."""

import base64
import re
import shutil
import zipfile
import zlib

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from pyproj import CRS
from support import LOPSIDED, data, read, read_raster, write_blocks, write_points

from orescope.data.grid import Grid
from orescope.feedback import InputError
from orescope.grids.evidence import read_layers
from orescope.io.rasters import Raster
from orescope.io.rasterwriter import RasterWriter
from orescope.jobs import (
    blockcalculator,
    exportblocks,
    flagsolid,
    gradetonnage,
    importblocks,
    informationvalue,
    krige,
    section,
)

GRID = Grid(LOPSIDED, (2, 3, 4), 300.0, 10.0, CRS(32633))
VALUES = np.arange(24, dtype="float32").reshape(GRID.shape)


def clip(path, to, columns=slice(1, 3)):
    """As GDAL does: the tags stay, though they are no longer true."""
    with rasterio.open(path) as file:
        window = rasterio.windows.Window.from_slices((0, file.height), columns)
        profile = file.profile | {"width": window.width, "transform": file.window_transform(window)}
        values, tags = file.read(window=window), file.tags()
    with rasterio.open(to, "w", **profile) as file:
        file.write(values)
        file.update_tags(**tags)
    return to


def edit(path):
    with rasterio.open(path, "r+") as file:
        file.write(file.read(1) // 2, 1)


def tag_bytes(path):
    """The length of all tags, and every array that is packed into one."""
    with rasterio.open(path) as file:
        text = "".join(str(file.tags(ns=ns)) for ns in [None, *file.tag_namespaces()])
    packed = re.findall(r'"npy": "(.+?)"', text)
    return len(text), [zlib.decompress(base64.b64decode(each)) for each in packed]


@pytest.fixture
def written(tmp_path):
    with RasterWriter(tmp_path / "a.tif", GRID, "Cu", record={"k": np.arange(3)}) as writer:
        writer.write(GRID.whole, VALUES)
        writer.companion("confidence", classes={0: "low", 1: "high"}).write(GRID.whole, VALUES % 2)
        writer.findings["CHECKS"] = {"slope": 0.9}
    return writer.path


def kept(path):
    raster = Raster(path)
    return bool(raster.record()), list(raster.layer().companions), raster.findings("CHECKS")


def test_an_untouched_raster_and_its_plain_copy_keep_everything(written):
    rasterio.shutil.copy(written, copy := written.with_name("copy.tif"), compress="lzw")
    assert kept(written) == kept(copy) == (True, ["confidence"], {"slope": 0.9})
    confidence = Raster(written).layer().companions["confidence"]
    assert confidence.classes == {0: "low", 1: "high"}
    assert np.array_equal(confidence.read(GRID.whole), VALUES % 2)


@pytest.mark.parametrize("change", [edit, lambda path: clip(path, path)])
def test_a_changed_raster_keeps_nothing(written, change):
    change(written)
    assert kept(written) == (False, [], {})
    assert read_layers([written])[0].altered


def test_a_changed_companion_or_another_runs_record_is_not_used(written, caplog):
    edit(written.with_name("a_confidence.tif"))
    with RasterWriter(written.with_name("b.tif"), GRID, "Cu", record={"k": np.ones(3)}) as other:
        other.write(GRID.whole, VALUES)
    shutil.copy(f"{other.path}.samples", f"{written}.samples")
    assert kept(written) == (False, [], {"slope": 0.9})
    assert "a_confidence.tif' no longer fits" in caplog.text
    assert "a.tif.samples" in caplog.text


def test_a_raster_may_be_renamed_with_its_samples(written):
    for suffix in ("", ".samples"):
        shutil.move(f"{written}{suffix}", written.with_name(f"new.tif{suffix}"))
    assert Raster(written.with_name("new.tif")).record()


def test_a_rerun_leaves_no_stale_samples(written):
    blockcalculator.run([write_blocks(written.with_name("Zn.tif"), VALUES)], "Zn", written)
    assert not list(written.parent.glob("*.samples"))


def test_a_calculation_and_an_export_pass_companions_on(written):
    blockcalculator.run([written], "Cu * 2", twice := written.with_name("twice.tif"), "Zn")
    exportblocks.run([twice], written.with_name("out.csv"))
    rows = read(written.with_name("out.csv"))
    assert list(rows["Zn_confidence"][:3]) == ["low", "high", "low"]


@pytest.mark.parametrize("suffix", [".csv", ".omf"])
def test_unsupported_blocks_stay_so_through_an_export(written, suffix):
    exportblocks.run([written], file := written.with_suffix(suffix))
    (again,) = importblocks.run(file, written.with_name("again")).values["LAYERS"]
    assert np.array_equal(
        Raster(again).layer().companions["confidence"].read(GRID.whole), VALUES % 2
    )


def test_a_shell_leaves_out_unsupported_blocks(written):
    exportblocks.run([written], shell := written.with_name("s.obj"), cutoff=-1)
    flagsolid.run([shell], inside := written.with_name("inside.tif"), written)
    assert np.array_equal(read_raster(inside), VALUES % 2)


def test_a_later_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="Upgrade"):
        Raster(write_blocks(tmp_path / "a.tif", VALUES, ORESCOPE=3))


def test_kriged_rasters_share_one_file_of_samples_and_hold_none(tmp_path):
    xyz = np.random.default_rng(0).random((300, 3)) * 100
    holes = np.repeat([f"SECRET{hole}" for hole in range(30)], 10)
    points = write_points(tmp_path / "p.gpkg", xyz, hole=holes, Cu=xyz[:, 0] / 100)
    krige.run(points, ["Cu"], tmp_path / "out", block_size=20)
    (samples,) = (tmp_path / "out").glob("*.samples")
    with zipfile.ZipFile(samples) as file:
        assert sum("SECRET0".encode("utf-32-le") in file.read(n) for n in file.namelist()) == 1
    for path in (tmp_path / "out").glob("*.tif"):
        assert tag_bytes(path) < (3000, [b""])
        assert b"SECRET" not in path.read_bytes()
    assert all(each.recipe for each in read_layers([samples.with_suffix("")]))
    assert read_layers([tmp_path / "out/Cu_variance.tif"])[0].recipe


def test_what_is_made_from_a_released_raster_holds_no_samples(tmp_path):
    old, mask = data("released/413fc6d/blocks/Cu_pct.tif"), tmp_path / "mask.tif"
    assert tag_bytes(old)[1]
    blockcalculator.run([old], "Cu_pct > 0.3", mask)
    section.run(old, tmp_path / "section.tif")
    for path in (mask, tmp_path / "section.tif"):
        length, arrays = tag_bytes(path)
        assert (length < 1000, arrays) == (True, [])
    hole = str(Raster(old).record()["fields"]["samples"]["fields"]["holes"][0])
    for suffix in (".csv", ".vtk", ".omf"):
        exportblocks.run([old], tmp_path / f"blocks{suffix}")
    assert not any(hole.encode() in path.read_bytes() for path in tmp_path.glob("blocks.*"))

    def is_blind():
        known = old.parents[1] / "samples.gpkg"
        return informationvalue.run([mask], known, "Cu_pct", 0.3).values["BLIND"]

    assert is_blind()
    (tmp_path / "mask.tif.samples").unlink()
    assert not is_blind()


@pytest.mark.parametrize("is_first_format", [False, True])
def test_shares_are_refused_once_their_raster_is_clipped(tmp_path, is_first_format):
    importblocks.run(
        data("cases/filled-sidecar/model.csv"), tmp_path, block_size=10, block_height=10
    )
    path = tmp_path / "Cu_pct.tif"
    if is_first_format:
        with rasterio.open(path, "r+") as file:
            file.update_tags(FILLED="Cu_pct_filled.tif", COMPANIONS="", CHECKSUM="", ORESCOPE="")
    gradetonnage.run(path, "0.3", output=tmp_path / "t.gpkg")
    assert read(tmp_path / "t.gpkg")["tonnes"][0] == pytest.approx(48_600 + 243_000)
    with pytest.raises(InputError, match=r"Cu_pct_filled\.tif' no longer fits"):
        gradetonnage.run(clip(path, tmp_path / "clipped.tif", slice(5, 10)), "0.3")
