import json

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine
from scipy.ndimage import gaussian_filter
from scipy.special import expit
from support import read, read_raster, write_blocks, write_points, write_raster

from orescope import Grid, InputError
from orescope.data.layer import Layer
from orescope.examples.planted import Planted
from orescope.grids.percentiles import GroundSample
from orescope.jobs import composite, desurvey, informationvalue, krige, targets, trainprospectivity
from orescope.prospectivity.calibration import Calibration
from orescope.prospectivity.known import Known
from orescope.prospectivity.reasons import difference
from orescope.validation.skill import Skill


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


def fence(tmp_path, columns, **fields):
    """Traces of vertical holes through the whole grid, on two rows of blocks."""
    lines = [
        shapely.LineString([(500_012.5 + 25 * column, north, z) for z in (300, 180)])
        for column in columns
        for north in (6_999_940, 6_999_900)
    ]
    names = [f"H{number}" for number in range(len(lines))]
    geopandas.GeoDataFrame({"hole": names}, geometry=lines, crs=32633).to_file(tmp_path / "l.gpkg")
    return tmp_path / "l.gpkg"


@pytest.fixture
def long_body(tmp_path):
    """It runs east from the hole in `known` for 650 m."""
    values = np.zeros((12, 9, 30))
    values[1:4, 1:3, 2:28] = 0.9
    return write_raster(tmp_path / "long.tif", values, Z_TOP=300, BLOCK_HEIGHT=10)


@pytest.mark.parametrize("chosen", [{}, {"threshold": 0.5}, {"share": 4}])
def test_holes_with_no_assays_count_as_drilled(long_body, known, tmp_path, chosen):
    given = {"ore_field": "Cu", "cutoff": 0.3} | chosen
    targets.run(long_body, tmp_path / "a.gpkg", known, **given)
    assert read(tmp_path / "a.gpkg").set_index("status").area["extension"] > 40_000

    traces = fence(tmp_path, range(5, 20, 2))
    targets.run(long_body, tmp_path / "b.gpkg", known, traces=traces, **given)
    found = read(tmp_path / "b.gpkg").set_index("status")
    assert found["holes"].to_dict() == {"known ore": 17, "extension": 0}
    assert found["undrilled_share"].to_dict() == {"known ore": 0, "extension": 1}
    assert not read(traces).intersects(found.geometry["extension"]).any()
    assert found["blocks"].sum() == 3 * 2 * 26


def test_traces_must_be_3d_lines(long_body, known, tmp_path):
    with pytest.raises(InputError, match="does not hold 3D lines"):
        targets.run(long_body, tmp_path / "t.gpkg", known, traces=known)


def test_barren_ground_has_no_targets_unless_a_share_is_asked_for(tmp_path):
    low = 0.1 + gaussian_filter(np.random.default_rng(0).normal(size=(12, 20, 30)), 3)
    score = write_raster(tmp_path / "s.tif", low.clip(0), Z_TOP=300, BLOCK_HEIGHT=10)
    assert targets.run(score, tmp_path / "t.gpkg", report=tmp_path / "r.html").values["COUNT"] == 0
    assert "Nowhere is a hole more likely than not" in (tmp_path / "r.html").read_text("utf-8")
    targets.run(score, tmp_path / "t.gpkg", share=5, min_blocks=1)
    assert read(tmp_path / "t.gpkg")["blocks"].sum() == pytest.approx(0.05 * low.size, abs=1)


def test_a_score_with_no_skill_has_no_targets(tmp_path):
    """Each hole has a grade of its own, so the map has a rich spot at every other hole."""
    random, hole = np.random.default_rng(0), np.repeat(np.arange(150), 8)
    xyz = np.c_[random.uniform(0, 800, (150, 2))[hole], np.tile(np.arange(8) * -10.0, 150)]
    grades = random.lognormal(size=150)[hole]
    samples = write_points(tmp_path / "s.gpkg", xyz, hole=hole.astype(str), Cu=grades)
    blocks = krige.run(samples, ["Cu"], tmp_path, block_size=20, safeguards=False).values["LAYERS"]
    informationvalue.run(blocks, samples, "Cu", 1, output=(score := tmp_path / "score.tif"))
    found = targets.run(score, tmp_path / "t.gpkg", samples, report=tmp_path / "r.html")
    assert found.values["COUNT"] == 0
    assert "showed no skill on held-out ground" in (tmp_path / "r.html").read_text("utf-8")
    targets.run(score, tmp_path / "t.gpkg", samples, share=5)
    assert read(tmp_path / "t.gpkg")["chance"].isna().all()


def test_ground_past_the_tested_distance_is_not_ranked(long_body, known, tmp_path):
    tested = {"by_metres": [[0, 100, 0.9], [100, 300, 0.7], [300, 900, 0.37]], "cutoff": 0.3}
    tags = {"Z_TOP": 300, "BLOCK_HEIGHT": 10, "VALIDATION": json.dumps(tested)}
    score = write_raster(tmp_path / "s.tif", read_raster(long_body), **tags)
    targets.run(score, tmp_path / "t.gpkg", known, ore_field="Cu")
    extension = read(tmp_path / "t.gpkg").set_index("status").loc["extension"]
    assert extension.geometry.bounds[2] == 500_400  # the last centre within 300 m of the hole
    assert 0.7 < extension["skill"] < 0.75  # most of its blocks lie past 100 m


def test_a_target_has_its_own_grade_and_no_more_metal_than_its_blocks(tmp_path):
    """Two like bodies of 400,000 t. The ore is 1% in one, and 5% in the other."""
    values = np.zeros((12, 9, 30))
    values[1:5, 1:3, [2, 3, 24, 25]] = 0.9
    fitted = {"shown_to": 100, "grades": [[0], [3]]}
    tested = {"calibration": fitted, "ore_field": "Cu", "cutoff": 0.3, "unlabelled": False}
    score = write_blocks(tmp_path / "s.tif", values, VALIDATION=json.dumps(tested))
    east, up = np.meshgrid([60, 90, 610, 640], np.arange(251, 290, 5))
    xyz = np.c_[500_000 + east.ravel(), np.full(east.size, 6_999_930), up.ravel()]
    grades = np.where(east.ravel() > 300, 5, 1)
    known = write_points(tmp_path / "k.gpkg", xyz, hole=east.ravel().astype(str), Cu=grades)
    kriged = write_blocks(tmp_path / "Cu.tif", np.full(values.shape, 2))
    targets.run(score, tmp_path / "t.gpkg", known, evidence=[kriged], density=2.5)
    found = read(tmp_path / "t.gpkg").sort_values("x")
    assert found["grade"].tolist() == pytest.approx([1, 5])
    assert found["tonnes"].tolist() == [0.9 * 400_000, 400_000 * 2 / 5]


def test_held_out_chances_and_grades_are_recovered():
    """The score overstates the odds of ore, and says nothing at all past 100 m."""
    random, hole = np.random.default_rng(0), np.repeat(np.arange(900), 20)
    odds, distance = random.normal(0, 3, len(hole)), random.uniform(0, 250, 900)[hole]
    is_ore = random.random(len(hole)) < expit(np.where(distance < 100, 0.6 * odds, 0) - 1)
    xyz = np.c_[1000.0 * hole, 0 * hole, np.tile(np.arange(20) * 50, 900)]
    grades, weights = np.where(is_ore, random.exponential(2, len(hole)), 0), np.ones(len(hole))
    known = Known(xyz, xyz, is_ore, weights, hole, grades=grades)
    skill = Skill(is_ore, weights, hole, hole % 5, distance, {"Method": expit(odds)}, {})
    found = Calibration.of(skill, known, 1, 10, True)
    assert 80 < found.shown_to < 130
    tried = np.array([-2.0, 0, 3])
    assert found.ore_share(expit(tried), 50.0) == pytest.approx(expit(0.6 * tried - 1), abs=0.06)
    assert found.grade(expit(tried)) == pytest.approx(2, rel=0.1)


def test_a_planted_lens_is_known_ore_with_extensions_that_hold_ore(tmp_path):
    deposit = Planted("lens", 5)
    tables, names = deposit.drill(), ("core.gpkg", "samples.gpkg", "traces.gpkg", "score.tif")
    core, samples, traces, score = (tmp_path / name for name in names)
    desurvey.run(
        tables["collars"], tables["assays"], core, tables["surveys"], "EPSG:32645", traces=traces
    )
    composite.run(core, samples, length=10)
    blocks = krige.run(samples, ["Zn_pct"], tmp_path).values["LAYERS"]
    trainprospectivity.run(blocks, samples, "Zn_pct", 2, method="logistic", output=score)
    targets.run(score, tmp_path / "t.gpkg", samples, traces=traces, report=tmp_path / "r.html")
    found, (xyz, grades, volume) = read(tmp_path / "t.gpkg"), deposit.ore()
    assert found["status"][0] == "known ore"
    assert found["chance"].between(0.5, 1).all()
    true_metal = grades[~deposit.in_extension(xyz)].sum() * volume * 2.7
    assert found["tonnes"] @ found["grade"] == pytest.approx(true_metal, rel=0.3)

    undrilled = found[found["status"].isin(["new", "extension"])]
    inside = np.array(
        [
            shapely.contains_xy(each.geometry, *xyz[:, :2].T)
            & (xyz[:, 2] > each.z_bottom)
            & (xyz[:, 2] < each.z_top)
            for each in undrilled.itertuples()
        ]
    )
    assert inside[0].any()
    assert inside.any(axis=1).mean() >= 0.5  # benchmarks/targets.py counts this over many deposits
    assert inside[:, deposit.in_extension(xyz)].any()


KILOMETRES = Affine(500, 0, 500_000, 0, -500, 0)  # from the equator, at 15 degrees east
SKILLED = json.dumps({"calibration": {"enrichment": 5}, "unlabelled": True})


def hills(*peaks):
    """A map 150 km wide, with a round hill at each (row, column, height, radius)."""
    row, column = np.mgrid[:300, :300]
    return sum(h * np.exp(-((row - r) ** 2 + (column - c) ** 2) / w**2) for r, c, h, w in peaks)


def test_a_wide_zone_gives_its_peaks_at_a_size_that_one_could_peg(tmp_path):
    peaks = [(100, 100, 0.4, 4), (100, 112, 0.3, 4), (120, 85, 0.2, 4)]
    values = hills((100, 100, 0.5, 60), (250, 250, 0.6, 5), *peaks)
    score = write_raster(tmp_path / "s.tif", values, transform=KILOMETRES, VALIDATION=SKILLED)
    known = write_points(tmp_path / "k.gpkg", [[550_250, -50_250]])
    targets.run(score, tmp_path / "t.gpkg", known, report=tmp_path / "r.html")
    found = read(tmp_path / "t.gpkg")
    assert found["status"].tolist() == ["known ore", "new", "new"]
    assert found.area.tolist() == found["area"].tolist()
    assert found["area"].max() == 25e6 < found["zone_area"][0] / 40
    tops = shapely.points([(550_250, -50_250), (542_750, -60_250), (625_250, -125_250)])
    assert shapely.contains(found.geometry.to_numpy(), tops).all()
    # A degree is 110.574 km north to south there, and 111.320 km east to west, times UTM's scale.
    assert found["latitude"][2] == pytest.approx(-125.25 / 110.574 / 0.9996, abs=1e-3)
    assert found["longitude"][2] == pytest.approx(15 + 125.25 / 111.32 / 0.9996, abs=1e-3)

    targets.run(score, tmp_path / "t.gpkg", known, max_area=16)
    assert read(tmp_path / "t.gpkg")["area"].max() == 16e6


@pytest.mark.parametrize("levels", [4, 1000])
def test_no_new_target_is_beside_known_ore(tmp_path, levels):
    random = np.random.default_rng(0)
    values = gaussian_filter(random.normal(size=(300, 300)), 4) + hills((150, 150, 0.3, 60))
    values = (levels * values / values.max()).round()  # as weights of evidence has few
    score = write_raster(tmp_path / "s.tif", values, transform=KILOMETRES, VALIDATION=SKILLED)
    known = write_points(tmp_path / "k.gpkg", random.normal([575e3, -75e3], 15e3, (25, 2)))
    targets.run(score, tmp_path / "t.gpkg", known)
    found = read(tmp_path / "t.gpkg")
    new, ore = (found[found["status"] == status] for status in ("new", "known ore"))
    assert set(found["status"]) == {"new", "extension", "known ore"}
    assert found["area"].max() <= 25e6
    assert found.union_all().area == found["area"].sum()
    assert new.distance(ore.union_all().union(read(known).union_all())).min() > 700


def test_a_reason_is_a_real_difference():
    grid, ramp = Grid(KILOMETRES, (1, 1, 1000)), np.arange(1000, dtype="f4").reshape(1, 1, -1)
    gravity = Layer("gravity", grid, ramp.__getitem__)
    unit = Layer("unit", grid, (ramp // 900).__getitem__, {0: "sand", 1: "granite"})
    ground = GroundSample.of([gravity, unit])
    assert not difference(gravity, np.array([550.0, 600, 650]), ground)
    assert not difference(unit, np.zeros(3), ground)
    assert difference(gravity, np.array([20.0, 25, 30]), ground) == (
        "low gravity (25, against a usual 500, and in the lowest 3% of the map)"
    )
    assert difference(unit, np.ones(3), ground) == (
        "unit is granite in 100% of it, against 10% of the map"
    )
