"""Domains from logs and outlines, and what blind validation makes of rasters built on others."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from support import centres, class_names, read, read_raster, vertices, write_points

import orescope as ore
from orescope.examples.drillholes import ORIGIN
from orescope.examples.porphyry import Porphyry
from orescope.feedback import InputError
from orescope.geostats.pattern import Pattern
from orescope.geostats.sheets import find_sheets
from orescope.jobs import blockcalculator, desurvey, informationvalue, krige, modeldomains, section


def test_the_examples_alteration_is_recovered(example, tmp_path):
    tables, logs, output = example.tables, tmp_path / "logs.gpkg", tmp_path / "a.tif"
    desurvey.run(tables["COLLARS"], tables["GEOLOGY"], logs, tables["SURVEYS"])
    values = modeldomains.run(
        logs,
        "alteration",
        output,
        block_size=20,
        probability=tmp_path / "p.tif",
        probabilities=tmp_path / "each",
        report=tmp_path / "r.html",
    ).values
    found, xyz = class_names(output), centres(output) - ORIGIN
    drilled = (found != "") & (np.linalg.norm(xyz[..., :2], axis=-1) < 300) & (xyz[..., 2] > 3750)
    deposit, core = Porphyry(0), vertices(read(example.samples)) - ORIGIN
    truth = deposit.geology(xyz[drilled])["alteration"]
    nearest = deposit.geology(core)["alteration"][KDTree(core).query(xyz[drilled])[1]]
    assert np.mean(found[drilled] == truth) > np.mean(nearest == truth) > 0.7
    assert (
        0.5 < values["ACCURACY"] < np.mean(found[drilled] == truth)
    )  # holes are farther from holes
    chances = np.array([read_raster(path) for path in values["LAYERS"]])[:, found != ""]
    assert_allclose(chances.sum(axis=0), 1, atol=1e-5)
    names = np.array([path.stem.removeprefix("alteration_") for path in values["LAYERS"]])
    own = (chances * (names[:, None] == found[found != ""])).sum(axis=0)
    assert_allclose(own, read_raster(tmp_path / "p.tif")[found != ""])


def test_a_grade_shell(example, tmp_path):
    modeldomains.run(
        example.core, "Cu_pct", tmp_path / "s.tif", 0.3, template=example.folder / "true_ore.tif"
    )
    above, is_ore = (
        class_names(tmp_path / "s.tif") == "above",
        read_raster(example.folder / "true_ore.tif"),
    )
    assert above.sum() > 500
    assert np.nanmean(is_ore[above]) > 0.8
    with pytest.raises(InputError, match="give a cut-off"):
        modeldomains.run(example.samples, "Cu_pct", tmp_path / "s.tif")


@pytest.fixture
def layered(tmp_path):
    """Four corner holes through cover over granite, and the arguments that model them."""
    hole, z = np.repeat(np.arange(4), 20), np.tile(np.arange(195.0, 0, -10), 4)
    xyz = np.c_[hole % 2 * 300, hole // 2 * 200, z]
    logs = write_points(
        tmp_path / "logs.gpkg",
        xyz,
        hole=hole.astype(str),
        rock=np.where(z > 150, "cover", "granite"),
        Cu=z,
    )
    return {
        "input": logs,
        "field": "rock",
        "output": tmp_path / "rock.tif",
        "block_size": 10,
        "extent": [0, 0, 300, 200],
        "z_min": 0,
    }


@pytest.mark.parametrize("in_space", [False, True])
def test_outlines_are_honoured(layered, tmp_path, in_space):
    modeldomains.run(**layered)
    path = tmp_path / "outlines.gpkg"
    section.run(
        layered["output"], tmp_path / "s.tif", start=[300, 105], end=[0, 105], outlines=path
    )
    drawn = geopandas.GeoDataFrame({"domain": ["dyke"]}, geometry=[shapely.box(60, 40, 140, 100)])
    if in_space:
        drawn.geometry = [
            shapely.Polygon([(240, 105, 40), (160, 105, 40), (160, 105, 100), (240, 105, 100)])
        ]
    (drawn if in_space else pd.concat([read(path), drawn])).to_file(path)
    modeldomains.run(**layered, outlines=[path])

    (x, y, z), is_dyke = (
        np.moveaxis(centres(layered["output"]), -1, 0),
        class_names(layered["output"]) == "dyke",
    )
    assert np.array_equal(is_dyke[y == 105], ((abs(x - 200) < 40) & (abs(z - 70) < 30))[y == 105])
    assert is_dyke[y == 115].sum() > 24
    assert not informationvalue.run(
        [layered["output"]], layered["input"], "Cu", 100, independent=True
    ).values["BLIND"]


@pytest.fixture(scope="module")
def unrelated(tmp_path_factory):
    """Each hole is ore or waste by chance, and its rock says which."""
    folder, random = tmp_path_factory.mktemp("unrelated"), np.random.default_rng(1)
    hole = np.repeat(np.arange(250), 3)
    xyz = np.c_[random.uniform(0, 1000, (250, 2))[hole], np.tile(np.arange(3) * -10.0, 250)]
    grade = random.lognormal(size=250)[hole]
    samples = write_points(
        folder / "s.gpkg", xyz, hole=hole.astype(str), Cu=grade, rock=np.where(grade > 1, "p", "q")
    )
    modeldomains.run(samples, "rock", folder / "rock.tif", block_size=10, probabilities=folder)
    modeldomains.run(samples, "Cu", folder / "shell.tif", 1.0, template=folder / "rock.tif")
    for domains in ("rock", "shell"):
        krige.run(samples, ["Cu"], folder / domains, domains=folder / f"{domains}.tif")
    both = [folder / "rock.tif", folder / "rock" / "Cu.tif"]
    blockcalculator.run(both, "if(rock = 'p', Cu * 2, 0)", folder / "product.tif")
    blockcalculator.run(both, "if(Cu > 1, Cu, null)", folder / "masked.tif")
    return folder


@pytest.mark.parametrize("name", ["rock", "rock_p", "rock/Cu", "shell/Cu", "product", "masked"])
def test_validation_builds_them_again_without_the_held_out_holes(unrelated, name):
    values = informationvalue.run(
        [unrelated / f"{name}.tif"], unrelated / "s.gpkg", "Cu", 1.0
    ).values
    assert values["BLIND"]
    assert values["AUC"] == pytest.approx(0.5, abs=0.11)  # 3 standard errors; a leak gives 1


def test_domains_from_elsewhere_are_not_blind(unrelated, tmp_path):
    blockcalculator.run([unrelated / "rock.tif"], "x > 700", tmp_path / "drawn.tif")
    grades = krige.run(
        unrelated / "s.gpkg", ["Cu"], tmp_path, domains=tmp_path / "drawn.tif"
    ).values["LAYERS"]
    for independent in (False, True):
        values = informationvalue.run(
            grades, unrelated / "s.gpkg", "Cu", 1.0, independent=independent
        ).values
        assert values["BLIND"] == independent


def test_a_flat_seam_is_joined_between_regular_holes(tmp_path):
    hole, z = np.repeat(np.arange(25), 20), np.tile(np.arange(97.5, 0, -5), 25)
    rock = np.where(abs(z - 60) < 10, "seam", "waste")
    logs = write_points(
        tmp_path / "logs.gpkg",
        np.c_[hole % 5 * 50, hole // 5 * 50, z],
        hole=hole.astype(str),
        rock=rock,
    )
    modeldomains.run(
        logs, "rock", path := tmp_path / "r.tif", block_size=10, extent=[0, 0, 200, 200]
    )
    assert np.array_equal(class_names(path) == "seam", abs(centres(path)[..., 2] - 60) < 10)


def drilled(rock):
    """30 holes, 80 m apart, that dip 60 degrees to the west."""
    collars = np.c_[np.mgrid[0:480:80, 0:400:80].reshape(2, -1).T, np.zeros(30)]
    xyz = (collars[:, None] + np.outer(np.arange(2, 200, 4), [-0.5, 0, -0.866])).reshape(-1, 3)
    return ore.Samples(xyz, rock(xyz), np.repeat(np.arange(30), 50).astype(str))


def dyke(xyz):
    """Code 2 is a steep disc, 7 m thick, across flat beds."""
    offset = xyz - [170, 170, -90]
    is_dyke = (np.abs(offset @ [0.94, 0.2, 0.276]) < 3.5) & (np.linalg.norm(offset, axis=-1) < 140)
    return np.where(is_dyke, 2.0, xyz[..., 2] < -70)


def test_a_dyke_that_few_holes_cut_is_joined():
    logs = drilled(dyke)
    assert len(set(logs.holes[logs.values == 2])) < 8
    xyz = np.random.default_rng(0).uniform([60, 0, -170], [280, 320, -10], (6000, 3))
    found, true = ore.IndicatorKriging().fit(logs).at(xyz)[:, 0] == 2, dyke(xyz) == 2
    assert (found & true).sum() > 0.5 * max(true.sum(), found.sum())


@pytest.mark.parametrize("seed", range(5))
def test_scattered_pods_are_not_joined(seed):
    pods = KDTree(np.random.default_rng(seed).uniform([-100, 0, -170], [400, 320, 0], (400, 3)))
    logs = drilled(lambda xyz: 1.0 * (pods.query(xyz)[0] < 9))
    assert len(set(logs.holes[logs.values == 1])) > 5
    assert not find_sheets(logs, Pattern.of(logs), None)
