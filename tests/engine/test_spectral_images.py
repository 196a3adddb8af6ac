import re
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
import rasterio
from hypothesis import given, settings
from hypothesis import strategies as st
from support import case, class_names, read_raster, write_points, write_raster

import orescope as ore
from orescope.io.images import Image
from orescope.jobs import classifyimage, trainlithology

NM = np.arange(400.0, 2501, 10)
ROW = list("aabbcc")
GRID = 117.0, 0.0005, 0.0, -27.0, 0.0, -0.0005


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("images") / "rocks.orescope"
    trainlithology.run(case("emit-fill-bands/library.csv"), "rock", path, trees=10)
    return path


@pytest.fixture(scope="module")
def scene():
    """(row, column, band). The first pixel is nodata, and the water bands hold -0.01."""
    stored = np.fromfile(case("emit-fill-bands/scene.bsq"), "<f4")
    return stored.reshape(211, 4, 6).transpose(1, 2, 0)


def mapped(image, model, folder):
    classifyimage.run(image, model, folder / "map.tif")
    return class_names(folder / "map.tif")[0].tolist()


def envi(folder, values, *lines):
    values.astype("<f4").tofile(folder / "cube.bip")
    header = "ENVI", "samples = 6", "lines = 4", "bands = 211", "data type = 4", "interleave = bip"
    listed = f"Wavelength = {{{', '.join(map(str, NM))}}}"
    (folder / "cube.hdr").write_text("\n".join([*header, listed, *lines, ""]))
    return folder / "cube.bip"


def granule(path, swath, rows, columns, variable="reflectance"):
    with h5py.File(path, "w") as file:
        file[variable], file.attrs["geotransform"] = swath, GRID
        file["location/glt_y"], file["location/glt_x"] = np.int32(rows), np.int32(columns)
        file["sensor_band_parameters/wavelengths"] = np.float32(NM)
        file["sensor_band_parameters/fwhm"] = np.full(len(NM), 8.5, "f4")
        file["sensor_band_parameters/good_wavelengths"] = np.uint8(NM != 1000)
    return path


@pytest.mark.parametrize(
    "name",
    [
        "emit-fill-bands/scene.bsq",
        "emit-fill-bands/scene_with_bbl.bsq",
        "unread-formats/emit_like.nc",
    ],
)
def test_filled_bands_are_not_reflectance(model, tmp_path, name):
    assert mapped(case(name), model, tmp_path) == [["", *ROW[1:]], ROW, ROW, ROW]


def test_filled_bands_are_masked_in_a_table_too(model, scene):
    named = ore.load(model).predict(pd.DataFrame(scene[1], columns=NM))
    assert list(named.mapped_as) == ROW


def test_wavelengths_are_found_in_each_bands_envi_tags():
    centres = Image(case("bandlevel-envi-wavelengths/scene.tif")).recording["centres"]
    assert centres == list(NM)


def test_a_list_that_outlived_its_bands_is_not_used(tmp_path):
    with rasterio.open(write_raster(tmp_path / "a.tif", np.full((3, 2, 2), 0.3)), "r+") as file:
        file.update_tags(ns="ENVI", wavelength="{400, 500, 600, 700}", bbl="{0, 1, 1, 1}")
        for band, centre in enumerate([500, 600, 700], 1):
            file.update_tags(band, wavelength=centre)
    assert list(Image(tmp_path / "a.tif").bands.centres) == [500, 600, 700]


def test_envi_keys_are_read_in_capitals(scene, tmp_path):
    values = np.where(scene < -1, 77, scene * 1000)
    flags = ", ".join("0" if each == 1000 else "1" for each in NM)
    keys = "Reflectance Scale Factor = 1000", f"BBL = {{{flags}}}", "DATA IGNORE VALUE = 77"
    image = Image(envi(tmp_path, values, *keys))
    image.rescale(None, None)
    assert 1000 not in image.bands.centres
    np.testing.assert_allclose(image.sample[:, 0], scene[..., 0].ravel()[1:], rtol=1e-6)


def test_a_cut_short_cube_is_refused(model, scene, tmp_path):
    with pytest.raises(ore.InputError, match="cut short"):
        mapped(envi(tmp_path, scene[:3]), model, tmp_path)


def test_an_emit_swath_is_placed_by_its_lookup_table(model, scene, tmp_path, monkeypatch):
    """The swath runs from east to west, and covers only part of the grid."""
    monkeypatch.setattr("orescope.io.emit.EmitCube.block", (3, 2))
    monkeypatch.setattr("orescope.io.images.TILE_VALUES", 1)
    rows, columns = np.zeros((2, 7, 8), int)
    rows[1:, :4], columns[1:, :4] = [4, 3, 2, 1], np.c_[1:7]
    swath = np.where(NM == 1000, np.random.default_rng(0).random((4, 6, 1), "f4"), scene)
    path = granule(tmp_path / "emit.nc", swath, rows, columns)
    expected = np.full((7, 8), "", object)
    expected[1:, :4], expected[1, 3] = np.c_[ROW], ""
    assert mapped(path, model, tmp_path) == expected.tolist()
    with rasterio.open(tmp_path / "map.tif") as result:
        assert (result.crs.to_epsg(), result.transform.to_gdal()) == (4326, GRID)
    assert set(Image(path).bands.widths) == {8.5}


def test_emits_cloud_mask_is_applied(model, scene, tmp_path):
    rows, columns = np.indices((4, 6)) + 1
    path = granule(tmp_path / "EMIT_L2A_RFL_001_a.nc", scene, rows[::-1], columns)
    flags = np.zeros((4, 6, 8), "f4")
    flags[1, 2, 0], flags[3, 5, 4], flags[..., 5] = 1, 1, 1  # cloud, its margin, and aerosol depth
    with h5py.File(tmp_path / "EMIT_L2A_MASK_001_a.nc", "w") as file:
        file["mask"] = flags
    is_empty = np.array(mapped(path, model, tmp_path))[::-1] == ""
    assert np.argwhere(is_empty).tolist() == [[0, 0], [1, 2], [3, 5]]


def test_an_unplaced_swath_says_so(model, tmp_path, caplog):
    mapped(case("unread-formats/emit_like.nc"), model, tmp_path)
    assert "no geometry lookup table" in caplog.text
    assert read_raster(tmp_path / "map.tif").shape == (1, 4, 6)


@pytest.mark.parametrize(("name", "kind"), [("a.nc", "not EMIT's L2A"), ("a.he5", "PRISMA")])
def test_a_product_that_is_not_read_is_named(scene, tmp_path, name, kind):
    with pytest.raises(ore.InputError, match=f"{kind}.*EnMAP-Box"):
        Image(granule(tmp_path / name, scene, [[1]], [[1]], "radiance"))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-2, 8), min_size=6, max_size=6),
    st.sampled_from([(4, 6, 211), (4, 6, 5), (24, 211), (0, 6, 211)]),
    st.none() | st.integers(0, 30_000),
)
def test_a_faulty_granule_is_read_or_refused(tmp_path_factory, scene, cells, shape, length):
    path = tmp_path_factory.getbasetemp() / "faulty.nc"
    granule(path, np.resize(scene[1:], shape), [cells[:3]], [cells[3:]])
    path.write_bytes(path.read_bytes()[:length])
    try:
        sample = Image(path).sample
    except ore.InputError:
        return
    assert np.isin(sample, scene).all()


def test_a_model_holds_no_name_hole_or_position(scene, tmp_path):
    marks = {
        "name": [f"SECRET{row}" for row in range(18)],
        "specimen": [731_900 + row for row in range(18)],
        "hole": [f"SECRET-DH{row % 4}" for row in range(18)],
        "rock": ROW * 3,
    }
    image = write_raster(tmp_path / "SECRET.tif", scene[1:].transpose(2, 0, 1)[::20].clip(0.1))
    row, column = np.indices((3, 6)).reshape(2, -1) + 0.5
    xy = np.c_[500_000 + 25 * column, 7_000_000 - 40 * row]
    bands = {f"{each:g}": scene[1:, :, at].ravel() for at, each in enumerate(NM)}
    points = write_points(tmp_path / "SECRET.gpkg", xy, **marks | bands)
    for source in (image, None):
        trainlithology.run(points, "rock", tmp_path / "m.orescope", image=source, trees=5)
        with zipfile.ZipFile(tmp_path / "m.orescope") as archive:
            assert not any(b"SECRET" in archive.read(name) for name in archive.namelist())
            assert not re.search(rb"(?<![.\d])\d{6}", archive.read("manifest.json"))
        arrays = ore.load(tmp_path / "m.orescope").to_parts()[1]
        assert max(each.max() for each in arrays.values()) < 100_000
