import numpy as np
import pytest
import rasterio
from affine import Affine
from numpy.testing import assert_array_equal
from pyproj import CRS
from support import LOPSIDED, write_raster

from orescope.data.grid import Grid
from orescope.feedback import InputError
from orescope.io.rasters import Raster, RasterSource
from orescope.io.rasterwriter import RasterWriter

GRID = Grid(LOPSIDED, (40, 70, 11), 350.0, 5.0, CRS(32633))


def whole(source):
    raster = Raster(source)
    return raster.read(raster.grid.whole)


@pytest.mark.parametrize("nodata", [-9999, np.nan, float(np.finfo(np.float32).min)])
def test_nodata_is_not_a_value(tmp_path, nodata):
    values = whole(write_raster(tmp_path / "a.tif", [0, 2, 4, nodata], nodata))
    assert_array_equal(values.ravel(), [0, 2, 4, np.nan])


def test_mask_bands_and_the_users_nodata_count(tmp_path):
    path = write_raster(tmp_path / "a.tif", [1, 2, 3, 4], nodata=4)
    with rasterio.open(path, "r+") as file:
        file.write_mask(np.array([[False, True, True, True]]))
    assert_array_equal(
        whole(RasterSource(str(path), nodata=[[2, 2]])).ravel(), [np.nan, np.nan, 3, np.nan]
    )


def test_blocks_come_back_as_written(tmp_path):
    values = np.random.default_rng(0).random(GRID.shape, np.float32)
    values[3, 5, 7] = np.nan
    with RasterWriter(tmp_path / "a.tif", GRID, "Cu", record={"k": np.arange(3)}) as writer:
        for window in GRID.windows(100):
            writer.write(window, values[window])
    raster = Raster(tmp_path / "a.tif")
    assert (raster.name, raster.grid) == ("Cu", GRID)
    assert_array_equal(whole(tmp_path / "a.tif"), values)
    assert_array_equal(raster.record()["k"], [0, 1, 2])

    with rasterio.open(tmp_path / "a.tif", "r+") as file:
        assert (file.tags()["Z_TOP"], file.tags()["BLOCK_HEIGHT"]) == ("350.0", "5.0")
        file.write(values[0] * 2, 1)
    assert Raster(tmp_path / "a.tif").record() is None


def test_stale_level_tags_are_refused(tmp_path):
    path = write_raster(tmp_path / "a.tif", [1], Z_TOP=0, BLOCK_HEIGHT=5, LEVELS=9)
    with pytest.raises(InputError, match="made with 9 levels"):
        Raster(path)


def test_a_point_falls_in_its_cell():
    grid = Grid(Affine(10, 0, 500_000, 0, -10, 7_000_000), (1, 5, 5))
    assert list(grid.locate(np.array([500_025, 6_999_985, 0]))) == [0, 1, 2]


@pytest.mark.parametrize(("shift", "same"), [(0.0001, True), (5, False)])
def test_grids_match_within_a_small_share_of_a_cell(shift, same):
    moved = Grid(
        Affine.translation(shift, 0) @ LOPSIDED,
        GRID.shape,
        350.0,
        5.0,
        CRS(CRS(32633).to_wkt("WKT1_ESRI")),
    )
    assert GRID.matches(moved) == same
