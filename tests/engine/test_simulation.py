import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import rasterio
import scipy
import shapely
from geopandas import GeoDataFrame
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import centres, data, read, read_raster, write_points

import orescope as ore
from orescope.geostats.anamorphosis import Anamorphosis, declustering_weights
from orescope.geostats.fields import RandomFields
from orescope.geostats.interpolator import TargetBatch
from orescope.geostats.residuals import Residuals
from orescope.jobs import gradetonnage, simulate
from orescope.jobs import variogram as fitting

ORIGIN = np.array([500_000, 7_000_000, 0.0])


@pytest.mark.parametrize("model", ["spherical", "exponential", "gaussian"])
def test_fields_have_the_covariance_of_their_variogram(model):
    variogram = ore.Variogram(0, (ore.Structure(model, 2, (100, 40, 20), (30, -20, 10)),))
    lags = np.random.default_rng(0).normal(size=(40, 3)) * [25, 25, 8]
    values = RandomFields(variogram, ORIGIN, 3000, [0], 32).at(ORIGIN + np.r_[[[0, 0, 0]], lags])
    assert_allclose(values[1:] @ values[0] / 3000, variogram.covariance(lags), atol=0.15)


def test_a_field_is_the_same_on_a_lattice_and_at_its_points():
    variogram = ore.Variogram(0, (ore.Structure("spherical", 1, (90, 60, 30)),))
    fields, axes = (
        RandomFields(variogram, ORIGIN, 3, [1]),
        np.array([[0, 0, -5], [3, -9, 0], [7, 2, 0]]),
    )
    xyz = ORIGIN + 11 + np.argwhere(np.ones((3, 7, 11))) @ axes
    assert_allclose(fields.over(ORIGIN + 11, axes, (3, 7, 11)).T, fields.at(xyz), atol=2e-3)


def test_errors_have_the_textbook_conditional_covariance():
    """Of ordinary kriging from all 12 samples, solved here as one dense system."""
    random = np.random.default_rng(0)
    xyz = ORIGIN + random.uniform(0, 100, (18, 3))
    variogram = ore.Variogram(0.2, (ore.Structure("exponential", 0.8, (120, 120, 120)),))
    covariance = 0.8 * np.exp(-scipy.spatial.distance.cdist(xyz, xyz) / 40) + 0.2 * np.eye(18)
    system = np.block([[covariance[:12, :12], np.ones((12, 1))], [np.ones(12), 0]])
    weights = np.linalg.solve(system, np.r_[covariance[:12, 12:], np.ones((1, 6))])[:12]
    error = np.r_[-weights, np.eye(6)]
    residuals = Residuals(ore.Samples(xyz[:12], np.zeros(12)), variogram).seeded(2500, [0])
    errors = residuals.drawn(TargetBatch(xyz[10:], np.arange(8)))[1]
    assert not errors[:2].any()
    assert_allclose(np.cov(errors[2:]), error.T @ covariance @ error, atol=0.07)


def test_a_lognormal_grade_changes_support_as_theory_says():
    scores = scipy.special.ndtri((np.arange(50_000) + 0.5) / 50_000)
    shape = Anamorphosis(np.exp(scores), np.full(50_000, 2e-5))
    within = np.array([0, 0.5])
    found = shape.grades(np.full(2, 0.3, np.float32), np.zeros((2, 1), np.float32), within)
    assert_allclose(found[:, 0], np.exp(0.3 + within**2 / 2), rtol=2e-3)
    assert_allclose(shape.centres(found[:, 0], within), 0.3, atol=2e-3)


@given(st.lists(st.floats(0, 100).map(lambda x: round(x, 1)), min_size=2, max_size=30))
def test_an_anamorphosis_keeps_the_metal_and_the_order(values):
    shape = Anamorphosis(np.array(values), np.full(len(values), 1 / len(values)))
    mean = shape.grades(np.zeros(1, np.float32), np.zeros((1, 1), np.float32), np.ones(1))
    assert mean.item() == pytest.approx(np.mean(values), rel=2e-3, abs=1e-3)
    assert (np.diff(shape.table) >= -1e-4).all()


def test_a_cluster_weighs_as_much_as_a_lone_sample():
    xyz = np.r_[np.zeros((9, 3)), [[500, 0, 0]]]
    assert declustering_weights(xyz, 50)[-1] == pytest.approx(0.5)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder, samples = tmp_path_factory.mktemp("lake"), data("reference/walker_lake/samples.csv")
    values = simulate.run(
        samples,
        "V",
        folder,
        500,
        keep=100,
        targets=GeoDataFrame({"rank": [7]}, geometry=[shapely.box(0.5, 0.5, 100.5, 300.5)]),
        block_size=10,
        density=2,
        extent=[0.5, 0.5, 260.5, 300.5],
        cutoffs="300 700",
        tonnage=folder / "curve.gpkg",
        target_tonnage=folder / "each.gpkg",
        report=folder / "report.html",
    ).values
    return folder, values


def test_walker_lakes_true_blocks_lie_in_their_ranges(lake):
    folder, values = lake
    true = read_raster(data("reference/walker_lake/exhaustive_V.tif"))
    true = true.reshape(30, 10, 26, 10).mean(axis=(1, 3))
    mean, low, high = (read_raster(values[key]) for key in ("MEAN", "LOW", "HIGH"))
    assert 0.72 < ((true >= low) & (true <= high)).mean() < 0.88
    assert mean.mean() == pytest.approx(277.98, rel=0.05)
    assert_allclose(read(folder / "curve.gpkg")["tonnes"] / 200, [313, 126, 33], rtol=0.12)
    assert 0.72 < values["COVERAGE"] < 0.88
    assert "Histogram and variogram" in (folder / "report.html").read_text("utf-8")


def test_maps_and_tonnes_are_those_of_the_realisations(lake):
    folder, values = lake
    grades = np.vstack([read_raster(path) for path in sorted(folder.glob("realisation_*.tif"))])
    is_ore, is_supported = grades >= 500, read_raster(folder / "confidence.tif") > 0
    tonnes = 200 * (is_ore & is_supported).sum(axis=(1, 2))
    assert values["TONNES"] == pytest.approx(tonnes.mean())
    low, high = np.percentile(tonnes, [10, 90])
    assert 0.85 * low < values["TONNES_LOW"] < low
    assert max(high, 126 * 200) < values["TONNES_HIGH"] < 1.15 * high
    (west,) = read(folder / "each.gpkg").itertuples()
    assert (west.target, west.tonnes) == ("7", pytest.approx(2 * is_ore[..., :10].sum()))
    assert np.abs(is_ore.mean(axis=0) - read_raster(values["CHANCE"])).mean() < 0.02
    assert grades.mean() == pytest.approx(read_raster(values["MEAN"]).mean(), rel=0.01)
    assert (grades < read_raster(values["HIGH"])).mean() == pytest.approx(0.9, abs=0.02)


def test_a_rerun_removes_its_earlier_realisations_but_not_the_users_files(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(0, 99, (12, 3)), columns=["x", "y", "Cu"])
    simulate.run(frame, "Cu", tmp_path, 2, 4, 4, block_size=20)
    (tmp_path / "realisation_009.tif").write_text("The user's own.")
    simulate.run(frame, "Cu", tmp_path, 2, 4, 1, template=tmp_path / "realisation_003.tif")
    assert sorted(path.stem[-1] for path in tmp_path.glob("realisation*")) == ["1", "3", "9"]


def test_normal_scores_have_a_sill_of_about_one(tmp_path):
    samples = data("reference/walker_lake/samples.csv")
    fitting.run(samples, "V", path := tmp_path / "scores.json", normal_scores=True)
    assert ore.Variogram.from_dict(json.loads(path.read_text())).sill == pytest.approx(1, abs=0.3)


@pytest.fixture(scope="module")
def vertical_holes():
    """A lognormal field, and in each hole an error of its own that its samples share."""
    random, hole = np.random.default_rng(0), np.arange(120).repeat(8)
    xyz = np.c_[random.uniform(0, 400, (120, 2))[hole], np.tile(300 - np.arange(8) * 10.0, 120)]
    logs = (
        np.sin(xyz[:, 0] / 60) + 0.6 * random.normal(size=120)[hole] + 0.2 * random.normal(size=960)
    )
    return ore.Samples(xyz + ORIGIN, np.exp(logs), hole.astype(str), name="Cu_pct")


def test_ranges_that_fail_on_held_out_holes_are_corrected(vertical_holes):
    """A variogram that is far too smooth would make them far too narrow."""
    smooth = ore.Variogram(0.01, (ore.Structure("spherical", 1, (1500, 1500, 1500)),))
    seen = vertical_holes.holes.astype(int) < 70
    simulation = ore.Simulation(smooth).fit(vertical_holes[seen])
    assert simulation.test_.uncorrected["is_inside"].mean() < 0.4
    others = vertical_holes[~seen]
    means = simulation.predict(others)["grade"].to_numpy().reshape(50, 8, -1).mean(axis=1)
    low, high = np.percentile(means, [10, 90], axis=1)
    true = others.values.reshape(50, 8).mean(axis=1)
    assert 0.62 < ((true >= low) & (true <= high)).mean() < 0.95


def test_a_high_mean_grade_does_not_flatter_the_ranges(vertical_holes):
    """As in iron ore, where 1% of the mean is much of the spread."""
    iron = vertical_holes[np.arange(320)]
    test = ore.Simulation(realisations=1).fit(replace(iron, values=iron.values + 60)).test_
    inside = test.holes["cut"].between(test.holes["low"], test.holes["high"])
    assert test.holes["is_inside"].mean() == pytest.approx(inside.mean(), abs=0.06)


def test_realisations_honour_samples_and_do_not_depend_on_their_count(vertical_holes, tmp_path):
    samples = vertical_holes[np.arange(56)]
    few = ore.Simulation(realisations=2, seed=3).fit(samples)
    assert_allclose(few.predict(samples)["grade"].T, [samples.values] * 2, rtol=0.02)
    few.save(tmp_path / "model.orescope")
    grid = ore.Grid.around(samples, 40)
    first, again, more = (
        each.predict(grid)["grade"].to_numpy()
        for each in (
            few,
            ore.load(tmp_path / "model.orescope"),
            ore.Simulation(realisations=5, seed=3).fit(samples),
        )
    )
    assert_array_equal(first, again)
    assert_allclose(first, more[..., :2], rtol=1e-4)
    assert np.nanmean(np.abs(first[..., 0] - first[..., 1])) > 0.05


def test_domains_keep_their_own_grades_and_the_air_stays_empty(vertical_holes, tmp_path):
    samples, is_east = vertical_holes[np.arange(320)], vertical_holes.xyz[:320, 0] > 500_200
    grades = np.where(is_east, 100 + samples.values, samples.values)
    path = write_points(tmp_path / "samples.gpkg", samples.xyz, hole=samples.holes, Cu_pct=grades)
    with rasterio.open(
        zones := tmp_path / "zones.tif", "w", "GTiff", 10, 10, 7, "EPSG:32633",
        rasterio.Affine(40, 0, 500_000, 0, -40, 7_000_400), "uint8",
    ) as file:  # fmt: skip
        file.write(np.broadcast_to(np.arange(10) >= 5, (7, 10, 10)))
        file.update_tags(Z_TOP=360, BLOCK_HEIGHT=20)
    values = simulate.run(path, "Cu_pct", tmp_path / "out", 50, 20, 1, domains=zones).values
    grade, (x, _, z) = (
        read_raster(tmp_path / "out/realisation_001.tif"),
        np.moveaxis(centres(zones), -1, 0),
    )
    assert np.isnan(grade[z > 320]).all()
    assert np.nanmin(grade[x > 500_200]) >= 100 > 50 > np.nanmax(grade[x < 500_200])
    counted = gradetonnage.run(tmp_path / "out/realisation_001.tif", cutoff=50).values["TONNES"]
    assert values["TONNES"] == pytest.approx(counted)


@pytest.mark.parametrize(
    ("grades", "options", "message"),
    [
        (np.ones(20), {}, "nothing to simulate"),
        (np.arange(20), {"keep": 9, "realisations": 3}, "cannot be saved"),
    ],
)
def test_what_cannot_be_simulated_is_refused(tmp_path, grades, options, message):
    frame = pd.DataFrame({"x": np.arange(20) * 10, "y": np.arange(20) % 5 * 30, "Cu": grades})
    with pytest.raises(ore.InputError, match=message):
        simulate.run(frame, "Cu", tmp_path / "out", **options)
