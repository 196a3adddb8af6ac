import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import LOPSIDED, read, read_raster, write_points, write_raster

from orescope.feedback import InputError
from orescope.jobs import informationvalue

DEPOSITS = [3, 30, 57, 84, 111, 138, 165, 192, 420, 777]  # eight in the first 200 cells


def weigh(folder, cells=DEPOSITS, nodata_rows=0, **options):
    """1000 cells: 200 of class 2, 700 of class 1, and 100 of class 0, which has no deposit."""
    classes = np.repeat([2, 1, 0, -9999], [200, 700, 100, 50 * nodata_rows]).reshape(-1, 50)
    row, column = np.divmod(cells, 50)
    result = informationvalue.run(
        [write_raster(folder / "rock.tif", classes, -9999)],
        write_points(folder / "known.gpkg", np.transpose(LOPSIDED @ (column + 0.5, row + 0.5))),
        output=folder / "score.tif",
        zone=folder / "zone.tif",
        weights=folder / "weights.gpkg",
        report=folder / "report.html",
        **options,
    )
    return read(folder / "weights.gpkg").set_index("class"), result.values


@pytest.mark.parametrize("options", [{}, {"nodata_rows": 10}, {"cells": [*DEPOSITS, 3]}])
def test_weights_are_base_ten_and_count_each_cell_once(tmp_path, options):
    weights, _ = weigh(tmp_path, **options)
    assert weights.loc["2", "information_value"] == pytest.approx(0.6021, abs=1e-4)
    score = read_raster(tmp_path / "score.tif").ravel()
    assert_allclose(score[:200], 0.6021, atol=1e-4)
    assert np.isfinite(score).sum() == 1000


def test_a_class_with_no_ore_is_flagged_and_finite(tmp_path):
    empty = weigh(tmp_path)[0].loc["0"]
    assert -np.inf < empty["information_value"] < 0
    assert "0.5 added" in empty["note"]


def test_the_users_markers_add_up(tmp_path):
    weights, _ = weigh(tmp_path, markers="ROCK > 1; 1 <= rock < 2,5", threshold=0.3)
    expected = [np.log10(0.8 / 0.2), np.log10(1 / 0.9)]
    assert_allclose(weights["information_value"], expected)
    assert_allclose(
        read_raster(tmp_path / "score.tif").ravel()[[0, 500, 999]],
        [sum(expected), expected[1], 0],
        atol=1e-6,
    )
    assert np.array_equal(read_raster(tmp_path / "zone.tif").ravel(), np.arange(1000) < 200)


@pytest.mark.parametrize(
    ("markers", "message"), [("Cu > 1", "none of the layers rock"), ("rock", "not a condition")]
)
def test_bad_markers_are_named(tmp_path, markers, message):
    with pytest.raises(InputError, match=message):
        weigh(tmp_path, markers=markers)


def test_blocks_are_scored_blind(example, tmp_path):
    values = informationvalue.run(
        example.blocks, example.samples, "Cu_pct", 0.3, zone=tmp_path / "zone.tif"
    ).values
    assert values["BLIND"]
    assert values["AUC"] > 0.9
    zone, copper = read_raster(tmp_path / "zone.tif"), read_raster(example.blocks[0])
    assert np.nanmean(copper[zone == 1]) > 2 * np.nanmean(copper[zone == 0])
