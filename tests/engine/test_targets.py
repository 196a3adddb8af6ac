import json

import numpy as np
import pytest
import shapely
from support import read, write_points, write_raster

from orescope.jobs import targets, trainprospectivity


@pytest.fixture
def score(tmp_path):
    """Blocks of 25 x 40 x 10 m under ground at 300 m: a drilled body, a new one and a speck."""
    values = np.zeros((12, 9, 30))
    values[1:4, 1:3, 2:6], values[6:11, 5:7, 24:26], values[0, 8, 12] = 0.9, 0.7, 1
    tested = {"by_metres": [[0, 100, 0.9], [100, 900, 0.6]], "ore_field": "Cu", "cutoff": 0.3}
    return write_raster(
        tmp_path / "score.tif", values, Z_TOP=300, BLOCK_HEIGHT=10, VALIDATION=json.dumps(tested)
    )


@pytest.fixture
def known(tmp_path):
    top = np.arange(0.0, 120, 10)
    xyz = np.c_[np.full(12, 500_090), np.full(12, 6_999_940), 295 - top]
    return write_points(
        tmp_path / "known.gpkg",
        xyz,
        hole="A",
        from_depth=top,
        to_depth=top + 10,
        Cu=1.0 * (top < 40),
    )


def test_bodies_are_measured_and_ranked(score, known, tmp_path):
    result = targets.run(
        score, tmp_path / "t.gpkg", known, threshold=0.5, report=tmp_path / "r.html"
    )
    found = read(tmp_path / "t.gpkg")
    assert result.values["COUNT"] == 2
    assert found[
        ["rank", "status", "volume", "depth_top", "depth_bottom", "skill"]
    ].to_numpy().tolist() == [
        [1, "known ore", 240_000, 10, 40, 0.9],
        [2, "new", 200_000, 60, 110, 0.6],
    ]
    assert found.geometry[1].equals(shapely.box(500_600, 6_999_720, 500_650, 6_999_800))
    assert found["hole_distance"][1] == pytest.approx(np.hypot(535, 180), abs=25)


def test_no_target_is_an_empty_layer(score, tmp_path):
    assert (
        targets.run(score, tmp_path / "t.gpkg", threshold=2, report=tmp_path / "r.html").values[
            "COUNT"
        ]
        == 0
    )
    assert read(tmp_path / "t.gpkg").empty


def test_hole_names_stay_text_in_the_report(score, known, tmp_path):
    read(known).assign(hole="<b>$x$</b>").to_file(known)
    targets.run(score, tmp_path / "t.gpkg", known, threshold=0.5, report=tmp_path / "r.html")
    assert "&lt;b&gt;$x$&lt;/b&gt;" in (tmp_path / "r.html").read_text("utf-8")


def test_the_deep_body_is_among_the_first_three_new_targets(example, tmp_path):
    trainprospectivity.run(
        example.blocks, example.samples, "Cu_pct", 0.3, output=tmp_path / "score.tif"
    )
    targets.run(tmp_path / "score.tif", tmp_path / "t.gpkg", example.samples)
    found = read(tmp_path / "t.gpkg")
    main, deep = (body for _, body in read(example.folder / "true_bodies.gpkg").iterrows())
    assert found["status"][0] == "known ore"
    assert found.geometry[0].contains(main.geometry.centroid)
    new = found[found["status"] == "new"].head(3)
    inside = shapely.contains_xy(deep.geometry, new["x"], new["y"]) & new["z"].between(
        deep.z_bottom, deep.z_top
    )
    assert inside.any()
