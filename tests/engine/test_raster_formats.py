"""Rasters from other programs, and ours after other programs have changed them."""

import numpy as np
import pytest
import rasterio
import rasterio.warp
import shapely
import xarray
from affine import Affine
from numpy.testing import assert_allclose, assert_array_equal
from support import LOPSIDED, data, read, read_raster, write_blocks, write_points, write_raster

from orescope.feedback import InputError
from orescope.io.rasters import Raster, RasterSource
from orescope.jobs import blockcalculator, gradetonnage, krige, vectorevidence, weightsofevidence

FEET = "+proj=utm +zone=33 +datum=WGS84 +units=ft"


def whole(source):
    raster = Raster(source)
    return raster.read(raster.grid.whole)


def tonnes(path, folder, **options):
    gradetonnage.run(path, "0.3", output=folder / "t.gpkg", **options)
    return read(folder / "t.gpkg")["tonnes"][0]


def warp(path, to, crs):
    """As GDAL does, with the tags as they were."""
    with rasterio.open(path) as file:
        factor = (
            file.crs.linear_units_factor[1]
            / rasterio.CRS.from_user_input(crs).linear_units_factor[1]
        )
        values, tags, transform = file.read(), file.tags(), Affine.scale(factor) @ file.transform
    return write_raster(to, values, np.nan, transform, crs, **tags)


@pytest.mark.parametrize("name", ["ev_geosoft", "ev_m9999", "dem_undeclared"])
def test_undeclared_fills_read_as_declared_ones(name):
    folder = data("cases/undeclared-nodata")
    expected = read_raster(folder / f"{name.split('_')[0]}_declared.tif")
    assert np.isnan(expected).any()
    assert_array_equal(whole(folder / f"{name}.tif"), expected)


def test_unsurveyed_ground_is_neither_scored_nor_taken_for_air(tmp_path):
    folder, found = data("cases/undeclared-nodata"), []
    for name in ("declared", "undeclared"):
        dem = folder / f"dem_{name}.tif"
        krige.run(folder / "samples.gpkg", ["Cu_pct"], tmp_path, block_size=40, topography=dem)
        found.append(tonnes(tmp_path / "Cu_pct.tif", tmp_path))
    assert found[0] == found[1] > 30e6
    score = tmp_path / "score.tif"
    weightsofevidence.run([folder / "ev_m9999.tif"], folder / "deposits.gpkg", output=score)
    assert_array_equal(
        np.isnan(read_raster(score)), np.isnan(read_raster(folder / "ev_declared.tif"))
    )


@pytest.mark.parametrize(
    ("low", "high", "dtype", "value", "cells", "is_fill"),
    [
        (0, 5, "float32", -99.99, 1, True),
        (100, 900, "int16", -32768, 500, True),
        (100, 900, "uint16", 65535, 500, True),
        (-12_000, 15_000, "float32", -9999, 500, True),  # among strong anomalies
        (-11_000, -9_000, "int16", -9999, 5, False),  # the sea floor
        (-300, 300, "int16", -99, 5, False),
        (9_000, 11_000, "int16", 9999, 5, False),
    ],
)
def test_a_fill_is_told_from_a_value(tmp_path, low, high, dtype, value, cells, is_fill):
    values = np.random.default_rng(0).uniform(low, high, 200 * 200)
    values[:cells] = value
    raster = Raster(write_raster(tmp_path / "a.tif", values.reshape(200, 200), dtype=dtype))
    corner = raster.read((slice(0, 1), slice(0, 1), slice(0, 1)))  # whatever the window holds
    assert np.isnan(corner).all() == is_fill
    assert np.isnan(raster.read(raster.grid.whole)).sum() == cells * is_fill


def test_tonnes_survive_reprojection_to_feet_and_back(tmp_path):
    blocks = write_blocks(tmp_path / "Cu.tif", np.ones((3, 4, 5)))
    blockcalculator.run([blocks], "Cu", own := tmp_path / "own.tif")
    feet = warp(own, tmp_path / "feet.tif", FEET)
    assert Raster(feet).grid.z_top == pytest.approx(300 / 0.3048)
    blockcalculator.run([feet], "calculated", in_feet := tmp_path / "own_feet.tif")
    for path in (own, feet, in_feet, warp(in_feet, tmp_path / "back.tif", "EPSG:32633")):
        assert tonnes(path, tmp_path) == pytest.approx(60 * 25 * 40 * 10 * 2.7)
    with rasterio.open(own, "r+") as file:  # it was in feet all along
        file.crs = FEET
    assert tonnes(own, tmp_path) == pytest.approx(60 * 25 * 40 * 10 * 2.7 * 0.3048**3)


def test_a_released_raster_that_changed_its_unit_is_refused(tmp_path):
    folder = data("cases/reprojected-feet")
    with pytest.raises(InputError, match="between metres and feet"):
        tonnes(folder / "feet.tif", tmp_path)
    blockcalculator.run([folder / "Cu_pct.tif"], "Cu_pct", copy := tmp_path / "copy.tif")
    feet = warp(copy, tmp_path / "feet.tif", FEET.replace("33", "45"))
    assert tonnes(feet, tmp_path, all_blocks=True) == pytest.approx(38.2e6, rel=0.002)
    cubes = {"transform": LOPSIDED @ Affine.scale(2, 1.25), "crs": FEET, "BLOCK_HEIGHT": 50}
    in_feet = write_blocks(tmp_path / "a.tif", np.ones((2, 2, 2)), LEVELS=2, **cubes)
    assert Raster(in_feet).grid.block_height == 50
    with pytest.raises(InputError, match="between metres and feet"):
        Raster(warp(in_feet, tmp_path / "b.tif", "EPSG:32633"))


def test_classes_that_were_interpolated_are_refused(tmp_path):
    with pytest.raises(InputError, match="none of its classes"):
        Raster(write_blocks(tmp_path / "a.tif", [0, 0.5, 1], ["waste", "ore"]))


def test_distances_in_web_mercator_are_those_on_the_ground(tmp_path):
    ends = np.array([[1_669_792, 8_399_738], [1_689_792, 8_419_738]])  # at 60 degrees north
    points = write_points(tmp_path / "p.gpkg", ends, 3857, name=["a", "b"])
    vectorevidence.run(points, tmp_path / "d.tif", cell_size=100)
    with rasterio.open(tmp_path / "d.tif") as file:
        middle = rasterio.warp.transform("EPSG:3857", file.crs, *ends.mean(axis=0)[:, None])
        (distance,) = next(file.sample([np.ravel(middle)]))
    assert distance == pytest.approx(shapely.LineString(ends).length / 4, abs=100)


def test_one_band_is_a_map(tmp_path):
    values = np.arange(24).reshape(3, 2, 4)
    path = write_raster(tmp_path / "gamma.tif", values, nodata=9)
    with rasterio.open(path, "r+") as file:
        file.descriptions, file.scales = ["K", "Th", None], [1, 0.5, 1]
    with pytest.raises(InputError, match=r"1 \(K\), 2 \(Th\), 3 \(gamma_band3\)"):
        Raster(path)
    thorium = np.where(values[1:2] == 9, np.nan, values[1:2] / 2)
    for source in (f"{path}|band=2", f"{path}|band=th", RasterSource(str(path), shown_band=2)):
        assert_array_equal(whole(source), thorium)
    blockcalculator.run([f"{path}|band=1", f"{path}|band=2"], "K + Th", tmp_path / "sum.tif")
    assert_array_equal(read_raster(tmp_path / "sum.tif"), values[:1] + thorium)


@pytest.mark.parametrize("kind", ["byte", "short", "long", "float", "compress", "order", "rotate"])
def test_geosoft_grids_of_each_kind(kind):
    folder = data("geophysics/harmonica_formats")
    expected = xarray.load_dataarray(folder / "om_expected.nc", engine="scipy")
    raster = Raster(folder / f"om_{kind}.grd")
    assert_allclose(
        raster.read(raster.grid.whole)[0, ::-1], expected, atol=0.102 if kind == "byte" else 1e-3
    )
    turn = np.radians(-30 if kind == "rotate" else 0)
    first, last = raster.grid.centres(np.array([[0, 48, 0], [0, 48, 49]]))[:, :2]
    assert_allclose(
        [first, last - first], [[1, -24], [49 * np.cos(turn), 49 * np.sin(turn)]], atol=1e-9
    )


@pytest.mark.parametrize(
    ("name", "epsg", "shape", "ends"),
    [
        ("Wittichica Creek Residual Total Field.grd", 26910, (223, 224), (-629.0, 1595.0)),
        ("bhn_tmi_250m.grd", 20253, (467, 399), (-1486.4, 1525.7)),
    ],
)
def test_real_geosoft_grids(name, epsg, shape, ends):
    path = data("geophysics/geosoft") / name
    values = whole(path)[0]
    assert (Raster(path).grid.crs.to_epsg(), values.shape) == (epsg, shape)
    assert (np.nanmin(values), np.nanmax(values)) == pytest.approx(ends, abs=0.05)


def test_other_grids_are_read_by_gdal_or_named(tmp_path):
    surfer = data("geophysics/geosoft/elevation_surfer.GRD")
    assert_allclose(whole(surfer), read_raster(surfer), rtol=1e-6)
    with pytest.raises(InputError, match="cut short"):
        Raster(data("geophysics/harmonica_formats/incomplete_grid.grd"))
    (tmp_path / "a.geosoft_voxel").write_bytes(b"\0" * 99)
    with pytest.raises(InputError, match=r"Geosoft voxel.*UBC-GIF"):
        Raster(tmp_path / "a.geosoft_voxel")
