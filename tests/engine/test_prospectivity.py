import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter
from support import read, read_raster, write_points, write_raster

import orescope as ore
from orescope.feedback import InputError
from orescope.grids.evidence import read_layers
from orescope.jobs import applyprospectivity, krige, trainprospectivity
from orescope.prospectivity.verdicts import skill_statistics


@pytest.fixture(scope="module")
def maps(tmp_path_factory):
    """Ore lies where magnetics and gravity disagree, which no one layer shows."""
    folder = tmp_path_factory.mktemp("maps")
    mag, grav = 10 * gaussian_filter(np.random.default_rng(0).normal(size=(2, 70, 110)), (0, 3, 3))
    is_ore = mag * grav < -0.1
    mag[5, 7] = -9999
    evidence = [
        write_raster(folder / f"{name}.tif", values, -9999)
        for name, values in (("mag", mag), ("grav", grav))
    ]
    result = trainprospectivity.run(
        evidence,
        ore=write_raster(folder / "ore.tif", is_ore),
        output=folder / "score.tif",
        model=folder / "m.orescope",
        report=folder / "report.html",
    )
    return folder, evidence, result.values


def test_a_model_learns_what_one_layer_cannot(maps):
    folder, _, values = maps
    assert values["BLIND"]
    assert values["AUC"] > 0.97 > 0.85 > values["BASELINE_AUC"]
    assert np.argwhere(np.isnan(read_raster(folder / "score.tif"))).tolist() == [[0, 5, 7]]


def test_ore_on_steep_gradients_is_found_from_the_surroundings(tmp_path):
    """A Gaussian field's slope is unrelated to its value, and to its mean around a cell."""
    field = gaussian_filter(np.random.default_rng(0).normal(size=(70, 110)), 4)
    slope = np.hypot(*np.gradient(field, 40, 25))
    evidence = ore.Evidence(
        write_raster(tmp_path / "mag.tif", field / field.std()),
        ore=write_raster(tmp_path / "ore.tif", slope > np.quantile(slope, 0.85)),
    )
    cv = ore.GroundKFold(400, folds=2)
    scores = ore.cross_validate(
        ore.Prospectivity("logistic"), evidence, cv, [ore.InformationValue()]
    )
    assert scores.auc > 0.9 > 0.75 > scores["Information value"].auc


def test_every_fold_holds_what_the_map_holds(example):
    """With much ore, all have networks. With little, none has, and the map is named for that."""
    blocks, samples = example.blocks[:1], read(example.samples)
    fourth = samples.groupby("hole")["Cu_pct"].max().nlargest(4).iloc[-1]
    for cutoff, title in ((0.15, "PSO-CNN"), (fourth, "Kriging alone")):
        evidence = ore.Evidence(blocks, samples, "Cu_pct", cutoff)
        learner = ore.Prospectivity(cv=ore.HoleKFold(2)).fit(evidence)
        fits = [learner, *learner.scores_.fitted[title]]
        assert {bool(each.model_.networks) for each in fits} == {title == "PSO-CNN"}
        assert skill_statistics(learner.skill_, learner.split_, []).count(title) == 1
        assert learner.verdict_.lower().count("kriging alone") <= 1
        if title == "PSO-CNN":
            assert_map_holds_the_scores_of_patches(learner, evidence.layers)


def assert_map_holds_the_scores_of_patches(learner, layers):
    """The map goes by windows of encoded blocks, and a target's reasons by single cells."""
    model, grid = replace(learner.model_, tested_to=None), layers[0].grid
    layers = model.select(layers)
    mapped = np.full(grid.shape, np.nan)
    for window, tile in model.assess_grid(layers, False):
        mapped[window] = tile[0]
    cells = np.argwhere(np.isfinite(mapped))[::37]
    patches = [each.at(cells[:, None] + model.offsets(grid)) for each in layers]
    assert_allclose(model.score(model.encode(patches, layers)), mapped[*cells.T], atol=1e-5)


def test_predictors_are_matched_by_name(maps, tmp_path):
    folder, (mag, grav), _ = maps
    applyprospectivity.run(folder / "m.orescope", [grav, mag], tmp_path / "again.tif")
    assert_array_equal(read_raster(tmp_path / "again.tif"), read_raster(folder / "score.tif"))
    with pytest.raises(InputError, match="needs the evidence grav"):
        applyprospectivity.run(folder / "m.orescope", [mag], tmp_path / "x.tif")
    with pytest.raises(InputError, match="Several evidence layers are called 'mag'"):
        applyprospectivity.run(folder / "m.orescope", [mag, mag], tmp_path / "x.tif")


def test_windows_leave_no_seams(maps, monkeypatch):
    monkeypatch.setattr("orescope.prospectivity.model.WINDOW_VALUES", 1)
    folder, evidence, _ = maps
    model, layers = ore.load(folder / "m.orescope").model_, read_layers(evidence)
    layers = model.select(layers)
    strips = [tile[0] for _, tile in model.assess_grid(layers, False)]
    assert len(strips) == 3
    assert_allclose(np.hstack(strips), read_raster(folder / "score.tif"), atol=1e-6)


def test_a_model_is_plain_data_and_knows_its_version(maps, tmp_path):
    folder, evidence, _ = maps
    with zipfile.ZipFile(folder / "m.orescope") as archive:
        assert archive.namelist() == ["manifest.json", "weights.safetensors"]
        manifest = json.loads(archive.read("manifest.json"))
    assert "torch" in manifest["libraries"]
    with zipfile.ZipFile(tmp_path / "later.orescope", "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest | {"format_version": 99}))
    (tmp_path / "cut.orescope").write_bytes((folder / "m.orescope").read_bytes()[:500])
    for name, message in (("later", "Upgrade the plugin"), ("cut", "is damaged")):
        with pytest.raises(InputError, match=message):
            applyprospectivity.run(tmp_path / f"{name}.orescope", evidence, tmp_path / "x.tif")


def test_the_papers_method_is_flattered_by_its_random_split(example, tmp_path):
    report = tmp_path / "report.html"
    values = trainprospectivity.run(
        example.blocks, example.samples, "Cu_pct", 0.3, method="paper", report=report
    ).values
    assert values["RANDOM_SPLIT_AUC"] > values["AUC"] > 0.9
    for words in ("Kriging alone", "Information value", "Fit to known ore", "The swarm"):
        assert words in report.read_text("utf-8")


def test_a_random_grade_for_each_hole_scores_at_chance(tmp_path):
    """With 600 holes, chance gives 0.5 give or take 0.03. Half of them go by two names."""
    random, hole = np.random.default_rng(0), np.repeat(np.arange(600), 8)
    xyz = np.c_[random.uniform(0, 1500, (600, 2))[hole], np.tile(np.arange(8) * -10.0, 600)]
    grade = random.lognormal(size=600)[hole]
    write_points(tmp_path / "samples.gpkg", xyz, hole=hole.astype(str), Cu=grade)
    write_points(
        tmp_path / "known.gpkg",
        xyz,
        hole=np.where(hole % 2, hole, hole + 1000).astype(str),
        Cu=grade,
    )
    blocks = krige.run(tmp_path / "samples.gpkg", ["Cu"], tmp_path, block_size=15).values["LAYERS"]
    values = trainprospectivity.run(blocks, tmp_path / "known.gpkg", "Cu", 1.0).values
    assert values["AUC"] == pytest.approx(0.5, abs=0.06)
    assert values["RANDOM_SPLIT_AUC"] > 0.9


def test_evidence_that_cannot_be_made_again_is_not_blind(example, tmp_path):
    with rasterio.open(example.blocks[0]) as file:
        tags = {name: file.tags()[name] for name in ("Z_TOP", "BLOCK_HEIGHT")}
        foreign = write_raster(
            tmp_path / "other.tif", file.read(), np.nan, file.transform, file.crs, **tags
        )
    for independent in (False, True):
        values = trainprospectivity.run(
            [foreign], example.samples, "Cu_pct", 0.3, independent=independent
        ).values
        assert values["BLIND"] == independent


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ore_field": "Cu_pct"}, "Give the cut-off"),
        ({"ore_field": "Cu_pct", "cutoff": 3000}, "None of the known ground"),
        ({}, "every point .* would count as a deposit"),
    ],
)
def test_unusable_labels_are_refused(example, options, message):
    with pytest.raises(InputError, match=message):
        trainprospectivity.run(example.blocks, example.samples, **options)
