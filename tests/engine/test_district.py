"""Maps of a planted district, where only the deposits in outcrop were found."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from affine import Affine
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import distance_transform_edt
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score
from support import read, read_raster, write_points, write_raster

import orescope as ore
from orescope.data.dates import read_years
from orescope.data.grid import Grid, cells_of
from orescope.data.layer import Layer
from orescope.data.table import Table
from orescope.examples.district import plant
from orescope.jobs import (
    applyprospectivity,
    informationvalue,
    trainprospectivity,
    vectorevidence,
    weightsofevidence,
)
from orescope.prospectivity.surroundings import Around, surroundings
from orescope.validation.skill import Skill


@pytest.fixture(scope="module")
def district(tmp_path_factory):
    return plant(tmp_path_factory.mktemp("district"), seed=1)


@pytest.fixture(scope="module")
def layers(district):
    units, faults = (district.area.with_name(f"{name}.tif") for name in ("unit", "fault"))
    vectorevidence.run(district.units, units, "categories", "unit", template=district.gravity)
    vectorevidence.run(district.faults, faults, template=district.gravity)
    return [district.gravity, district.magnetics, district.potassium, units, faults]


def covered_auc(district, scores):
    """Of the deposits that were never found, against all of the map."""
    hidden = read(district.truth).query("covered")
    grid = ore.Evidence(district.gravity, district.found).grid
    cells = grid.locate(np.c_[shapely.get_coordinates(hidden.geometry), np.zeros(len(hidden))])
    scores = np.asarray(scores).reshape(grid.shape)
    values = np.r_[scores.ravel(), scores[tuple(cells.T)]]
    return roc_auc_score(np.arange(len(values)) >= grid.size, values)


def test_a_layer_of_cover_lets_the_map_find_covered_deposits(district, layers, tmp_path):
    score, model, page = tmp_path / "s.tif", tmp_path / "m.orescope", tmp_path / "r.html"
    found = trainprospectivity.run(
        layers, district.found, output=score, model=model, report=page, cover=district.cover
    ).values
    assert covered_auc(district, read_raster(score)) > 0.8
    assert found["COVER_AUC"] is None
    assert "Too few deposits are known in the least explored ground" in page.read_text("utf-8")
    applyprospectivity.run(model, layers[::-1], tmp_path / "again.tif")
    assert_array_equal(read_raster(tmp_path / "again.tif"), read_raster(score))


def test_with_no_such_layer_the_cover_is_found_in_the_evidence(district, layers):
    for given in (
        layers,
        {"potassium": district.potassium, "depth to basement": district.thickness},
    ):
        effort = (evidence := ore.Evidence(given, district.found)).labels.effort
        assert effort.cells[effort.is_hidden].sum() / effort.cells.sum() == pytest.approx(0.7, 0.03)
        if given is layers:
            maps = ore.InformationValue().fit(evidence).predict(evidence)
            assert covered_auc(district, maps["information_value"]) > 0.8
    placers = read(district.truth).query("covered")
    assert not ore.Evidence(layers, placers).labels.effort


def test_where_cover_is_not_found_it_says_that_outcrop_carries_the_score(district, layers):
    evidence = ore.Evidence(layers, district.found, find_cover=False)
    learner = ore.InformationValue().fit(evidence)
    assert set(learner.bias_.carrier.classes) <= {"granite", "volcanics", "schist", "gneiss"}
    assert "give a layer of cover" in learner.verdict_
    assert learner.verdict_.standing == "doubtful"
    assert covered_auc(district, learner.predict(evidence)["information_value"]) < 0.7
    assert not ore.InformationValue().fit(ore.Evidence(layers, district.truth)).bias_.carrier


@pytest.mark.parametrize("form", ["cover", "collars", "thickness"])
def test_outcrop_alone_shows_no_skill_against_a_matched_background(district, form):
    given = {"cover_raster" if form == "thickness" else "cover": getattr(district, form)}
    random = np.random.default_rng(0)
    outcrop = np.argwhere(read_raster(district.thickness) == 0)
    grid = ore.Evidence(district.potassium, district.found).grid
    found = pd.DataFrame(grid.centres(random.choice(outcrop, 300))[:, :2], columns=["x", "y"])
    plain, matched = (
        ore.InformationValue().fit(ore.Evidence(district.potassium, found, **each)).scores_.auc
        for each in ({}, given)
    )
    assert plain > 0.8
    assert matched < (0.68 if form == "collars" else 0.55)  # holes only hint at the outcrop's edge


def test_skill_under_cover_is_reported_apart(district, layers):
    every = read(district.truth)
    known = every[~every["covered"] | (every["deposit"] % 4 == 0)]
    learner = ore.WeightsOfEvidence().fit(ore.Evidence(layers, known, cover=district.cover))
    assert learner.bias_.hidden.positive.sum() == known["covered"].sum()
    assert learner.figures_["COVER_AUC"] > 0.65


@pytest.mark.parametrize("job", [trainprospectivity, informationvalue, weightsofevidence])
def test_later_deposits_are_found_from_earlier_ones(district, layers, tmp_path, job):
    page = tmp_path / "r.html"
    found = job.run(
        layers[:2], district.found, validation="date", date_field="year", year=1975, report=page
    ).values
    later = (read(district.found)["year"] > 1975).sum()
    assert found["BLIND"]
    assert found["AUC"] > 0.65
    assert f"known by 1975 to learn from, and {later} later ones" in page.read_text("utf-8")


def test_later_deposits_teach_nothing(district, layers):
    """They lie where gravity is low and the earlier ones where it is high."""
    gravity, grid = read_raster(district.gravity), ore.Evidence(layers[0], district.found).grid
    low, high = np.quantile(gravity, [0.2, 0.8])
    random = np.random.default_rng(0)
    cells = [random.choice(np.argwhere(side), 40) for side in (gravity > high, gravity < low)]
    known = pd.DataFrame(grid.centres(np.vstack(cells))[:, :2], columns=["x", "y"])
    known["found"] = ["3/4/1990"] * 40 + ["June 2015"] * 39 + [""]
    evidence = ore.Evidence(layers[0], known, date_field="found", nearness=True)
    learner = ore.Prospectivity().fit(evidence)
    assert learner.split_.until == 1990
    assert learner.scores_.truth.sum() == 39
    assert learner.scores_.auc < 0.5


def test_dates_are_read_as_people_write_them():
    years = {
        "1987": 1987, "1987.0": 1987, "c. 1870": 1870, "1890s": 1890, "1985-90": 1985,
        "2003-07-15": 2003, "2003-07-15T19:30:00": 2003, "15/07/2003": 2003, "7/15/2003": 2003,
        "15.7.2003": 2003, "20030715": 2003, "July 2003": 2003, "15-Jul-98": 1998, "Jul-98": 1998,
        "15/07/03": 2003, "2003年7月": 2003, "２００３": 2003, "37817": 2003,
        "": np.nan, "unknown": np.nan, "0": np.nan, "-9999": np.nan, "9999": np.nan,
    }  # fmt: skip
    table = Table("deposits", pd.DataFrame({"found": list(years)}))
    assert_array_equal(read_years(table, "found"), list(years.values()))


def test_larger_deposits_weigh_more_if_asked(district, layers):
    """Small deposits lie where gravity is low, and as many large ones where it is high."""
    gravity, grid = read_raster(district.gravity), ore.Evidence(layers[0], district.found).grid
    sides = gravity > np.quantile(gravity, 0.8), gravity < np.quantile(gravity, 0.2)
    cells = [np.random.default_rng(0).choice(np.argwhere(side), 40) for side in sides]
    known = pd.DataFrame(grid.centres(np.vstack(cells))[:, :2], columns=["x", "y"])
    known["Mt"] = [500] * 40 + [0.5] * 39 + [np.nan]
    leads = []
    for field in (None, "Mt"):
        evidence = ore.Evidence(layers[0], known, size_field=field)
        learner = ore.Prospectivity(cv=ore.GroundKFold(20_000, 2)).fit(evidence)
        scores = learner.predict(evidence)["prospectivity"].to_numpy()[None]
        leads.append(scores[sides[0]].mean() - scores[sides[1]].mean())
    assert abs(leads[0]) < 0.15 < 0.3 < leads[1]


def test_nearness_is_evidence_only_on_request_and_stays_blind(district, tmp_path):
    """One layer of noise. Deposits fill the west, or lie at random."""
    grid, random = ore.Evidence(district.gravity, district.found).grid, np.random.default_rng(0)
    noise = Layer("noise", grid, random.normal(size=grid.shape).astype(np.float32).__getitem__)

    def evidence(columns, nearness):
        xy = grid.centres(random.integers([1, 180, columns], size=(150, 3)))[:, :2]
        return ore.Evidence(noise, pd.DataFrame(xy, columns=["x", "y"]), nearness=nearness)

    learner = ore.Prospectivity(cv=(cv := ore.GroundKFold(8_000, 2)))
    assert ore.cross_validate(learner, evidence(60, False), cv).auc < 0.68
    assert ore.cross_validate(learner, evidence(240, True), cv).auc < 0.58
    learner.fit(evidence(60, True)).save(tmp_path / "m.orescope")
    assert learner.scores_.auc > 0.8
    scores = ore.load(tmp_path / "m.orescope").predict(noise)["prospectivity"].to_numpy()
    assert scores[:, :60].mean() > scores[:, 120:].mean() + 0.2


def test_a_patchy_layer_does_not_blank_the_map(district):
    evidence = ore.Evidence([district.gravity, district.magnetics], district.found)
    values = read_raster(district.potassium).copy()
    values[:, 10:] = np.nan
    patchy = Layer("survey", evidence.grid, values.astype(np.float32).__getitem__)
    evidence = ore.Evidence([*evidence.layers, patchy], district.found)
    learner = ore.Prospectivity(cv=ore.GroundKFold(20_000, 2)).fit(evidence)
    assert learner.predict(evidence)["prospectivity"].notnull().all()


def test_surroundings_are_gaussian_means_in_any_window():
    """Across a contact, the mean follows the normal curve. A ring of cells would give steps."""
    grid = Grid(Affine(25, 0, 0, 0, -40, 0), (1, 101, 203))
    values = np.broadcast_to(np.arange(203) >= 96, grid.shape).astype(np.float32)
    values[0, 20:30, 10:20] = np.nan
    rock = Layer("rock", grid, values.__getitem__)
    wanted = [Around(kind, 0, 200) for kind in ("mean", "roughness", "residual")]
    wanted += [Around("share", 1, 200, ["b"]), Around("variety", 1, 200, ["a", "b"])]
    made = list(surroundings([rock, replace(rock, classes={0: "a", 1: "b"})], wanted))
    share = np.broadcast_to(ndtr((np.arange(203) + 0.5 - 96) * 25 / 200), grid.shape)
    spread = share * (1 - share)
    for layer, true in zip(
        made, (share, spread**0.5, values - share, share, 2 * spread), strict=True
    ):
        whole = layer.read(grid.whole)
        assert_allclose(whole, true, atol=0.025)
        assert_array_equal(np.hstack([layer.read(each) for each in grid.windows(1)]), whole)
        assert_array_equal(layer.at(cells_of(grid.whole)), whole)


def test_few_deposits_get_no_interval_and_no_narrow_one():
    def skill(deposits):
        rows = np.arange(1000)
        scores, is_ore = {"Map": -rows}, rows < deposits
        return Skill(is_ore, np.ones(1000), rows % 20, 0 * rows, rows, scores, {}, of_deposits=True)

    assert np.isnan(skill(3).interval("Map")).all()
    # Six deposits drawn from a map with an AUC of 0.85 do all come first, now and then.
    assert 0.7 < skill(6).interval("Map")[0] < 0.85


def test_three_deposits_leave_a_map_untested(district, tmp_path):
    three = read(district.truth).sort_values("deposit").iloc[[0, 1, 2]]
    page = tmp_path / "r.html"
    trainprospectivity.run([district.gravity], three, report=page)
    assert "This map is untested" in page.read_text("utf-8")
    assert "95% interval 0" not in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"validation": "date"}, "Choose that column as the date field"),
        ({"date_field": "deposit"}, "holds no dates"),
        ({"date_field": "year", "year": 1800}, "both before and after it"),
        ({"size_field": "year", "method": "forest"}, "cannot weigh deposits by size"),
        ({"cover": "area"}, "is the same all over"),
        ({"cover": "cover", "cover_raster": "thickness"}, "and not both"),
    ],
)
def test_slips_are_refused(district, given, message):
    given = {k: getattr(district, v) if "cover" in k else v for k, v in given.items()}
    with pytest.raises(ore.InputError, match=message):
        trainprospectivity.run([district.gravity], district.found, **given)


def test_later_holes_leave_the_kriging_too(example):
    samples = read(example.samples)
    samples["drilled"] = 1990 + 10 * (samples["hole"].factorize()[0] % 2)
    evidence = ore.Evidence(example.blocks[:1], samples, "Cu_pct", 0.1, date_field="drilled")
    learner = ore.InformationValue(cv=ore.DateSplit(1995)).fit(evidence)
    is_later = evidence.known.dates > 1995
    assert_array_equal(learner.split_.numbers == 0, is_later)
    assert learner.skill_.distance.min() > 1  # no later sample was there to krige from
    assert learner.figures_["BLIND"]


def test_a_survey_that_was_laid_over_the_deposits_does_not_give_them_away(tmp_path, caplog):
    """Deposits lie at random, and both layers are noise."""
    random, place = np.random.default_rng(0), Affine(500, 0, 500_000, 0, -500, 7_000_000)
    regional, soil = random.random((2, 80, 80))
    rows, columns = random.integers(80, size=(2, 60))
    is_far = np.ones((80, 80), bool)
    is_far[rows[:50], columns[:50]] = False
    soil[distance_transform_edt(is_far) > 2] = np.nan
    rasters = [
        write_raster(tmp_path / f"{name}.tif", values, np.nan, place)
        for name, values in {"regional": regional, "soil": soil}.items()
    ]
    known = write_points(tmp_path / "known.gpkg", np.c_[*(place @ (columns + 0.5, rows + 0.5))])
    assert ore.InformationValue().fit(ore.Evidence(rasters, known)).figures_["AUC"] < 0.62
    assert "'soil' has values mostly about the known deposits" in caplog.text


def test_skill_reaches_deposits_that_are_too_spread_out_for_any_one_ring():
    distance = np.r_[2.0 ** np.arange(16), np.geomspace(1, 2**15, 160)]
    is_ore, rows = np.arange(176) < 16, np.arange(176)
    scores = {"map": 1.0 * is_ore}
    skill = Skill(is_ore, np.ones(176), rows, 0 * rows, distance, scores, {}, of_deposits=True)
    assert skill.shown_to("map", rows >= 0) == np.median(distance[8:16])
