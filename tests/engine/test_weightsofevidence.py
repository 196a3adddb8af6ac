import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import LOPSIDED, data, read, read_raster, write_points, write_raster

from orescope.feedback import InputError
from orescope.jobs import weightsofevidence
from orescope.prospectivity import dependence

DEPOSITS = [3, 30, 57, 84, 111, 138, 165, 192, 420, 777]  # eight in the first 200 cells
BINARY = np.repeat([1, 0], [200, 800])


def weigh(folder, layers, cells=DEPOSITS, **options):
    row, column = np.divmod(cells, 50)
    result = weightsofevidence.run(
        [
            write_raster(folder / f"{name}.tif", np.reshape(values, (-1, 50)), -9999)
            for name, values in layers.items()
        ],
        write_points(folder / "known.gpkg", np.transpose(LOPSIDED @ (column + 0.5, row + 0.5))),
        output=folder / "p.tif",
        weights=folder / "w.gpkg",
        report=folder / "r.html",
        **options,
    )
    return (
        read(folder / "w.gpkg").set_index("class"),
        read_raster(folder / "p.tif").ravel(),
        result.values,
    )


@pytest.mark.parametrize(
    ("nodata", "cells"), [(0, DEPOSITS), (500, [*DEPOSITS, 1200]), (0, [*DEPOSITS, 3])]
)
def test_the_textbook_case(tmp_path, nodata, cells):
    weights, posterior, values = weigh(tmp_path, {"a": np.r_[BINARY, [-9999] * nodata]}, cells)
    assert_allclose(
        weights.loc["1", ["w_plus", "w_minus", "contrast"]].astype(float),
        [1.4171, -1.3938, 2.8109],
        atol=1e-4,
    )
    assert_allclose(posterior, np.repeat([0.04, 0.0025, np.nan], [200, 800, nodata]), rtol=1e-6)
    assert values["CI_RATIO"] == pytest.approx(1)


def test_an_empty_class_is_flagged_and_finite(tmp_path):
    empty = weigh(tmp_path, {"a": np.repeat([2, 1, 0], [200, 700, 100])})[0].loc["0"]
    assert empty["w_plus"] == pytest.approx(-0.8025, abs=1e-4)
    assert "0.5 added" in empty["note"]


def test_missing_evidence_weighs_nothing(tmp_path):
    other = np.r_[[-9999] * 200, np.tile([0, 1], 400)]
    assert_allclose(weigh(tmp_path, {"a": BINARY, "b": other})[1][:200], 0.04, rtol=1e-6)


def test_a_repeated_layer_fails_the_test_of_independence(tmp_path):
    values = weigh(tmp_path, {"a": BINARY, "b": BINARY}, correction="none")[2]
    assert values["CI_RATIO"] == values["PLAIN_RATIO"] < 0.4
    assert "too high" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("options", [{}, {"unit_area": 0.001, "correction": "logistic"}])
def test_a_layer_that_is_given_twice_counts_once(tmp_path, options):
    layers = {"a": BINARY, "b": np.repeat([1, 0, 1, 0], [120, 280, 100, 500])}
    once = weigh(tmp_path, layers, **options)[1]
    _, twice, values = weigh(tmp_path, layers | {"c": 1 - BINARY}, **options)
    assert_allclose(twice, once, rtol=1e-4)
    assert twice.sum() == pytest.approx(10, rel=1e-4)
    assert values["CI_RATIO"] == pytest.approx(1)
    assert values["PLAIN_RATIO"] < 0.4


def test_measurements_are_corrected_with_a_unit_area_too(tmp_path):
    distance = np.arange(1000) // 50
    _, posterior, values = weigh(tmp_path, {"a": distance, "b": distance**2}, unit_area=0.001)
    assert posterior.sum() == pytest.approx(10, rel=1e-4)
    assert values["PLAIN_RATIO"] < 0.4


def test_the_correction_recovers_planted_chances(tmp_path, monkeypatch):
    """Three noisy copies of one cause, and a second cause. Only the causes give deposits."""
    monkeypatch.setattr(dependence, "MOST_CONDITIONS", 25)  # of 32, so the rare ones are sampled
    random = np.random.default_rng(0)
    first, second = random.random((2, 20_000)) < 0.25
    chance = 1 / (1 + np.exp(5 - 2 * first - 1.5 * second))
    copies = {f"copy{n}": first ^ (random.random(20_000) < 0.05) for n in range(3)}
    layers = {name: 1 * each for name, each in (copies | {"a": first, "b": second}).items()}
    cells = np.flatnonzero(random.random(20_000) < chance)
    weights, posterior, values = weigh(tmp_path, layers, cells)
    assert np.abs(np.log(posterior / chance)).mean() < 0.2  # chance alone gives about 0.1
    assert posterior.sum() == pytest.approx(len(cells), rel=0.02)
    assert values["PLAIN_RATIO"] < 0.3
    assert weights.query("layer == 'b'")["factor"].iloc[0] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("sign", "kind", "cut"), [(1, "ascending", "3"), (-1, "descending", "-3")])
def test_a_measurement_is_cut_where_its_contrast_is_surest(tmp_path, sign, kind, cut):
    weights, posterior, _ = weigh(tmp_path, {"a": sign * (np.arange(1000) // 50)})
    assert (weights.loc[cut, "kind"], weights.loc[cut, "note"]) == (kind, "the cut")
    assert_allclose(posterior, np.repeat([0.04, 0.0025], [200, 800]), rtol=1e-6)


def test_too_large_a_unit_is_refused(tmp_path):
    with pytest.raises(InputError, match="Class 1 of 'a' holds 8 deposits in 4 unit cells"):
        weigh(tmp_path, {"a": BINARY}, unit_area=0.05)


def test_geoscience_australias_weights_and_posterior(tmp_path):
    folder = data("maps/cloncurry_iocg")
    outputs = {
        "output": tmp_path / "p.tif",
        "deviation": tmp_path / "s.tif",
        "weights": tmp_path / "w.gpkg",
    }
    values = weightsofevidence.run(
        sorted(folder.glob("binary/*.tif")), folder / "deposits.gpkg", unit_area=1, **outputs
    ).values
    for name, found in read(tmp_path / "w.gpkg").groupby("layer"):
        published = pd.read_csv(folder / "published" / f"weights_binary_{name}.csv")
        assert_allclose(
            found[["w_plus", "w_minus", "s_w_plus", "studentised"]],
            published[["WPLUS", "WMINUS", "S_WPLUS", "STUDC"]],
            atol=1e-9,
        )
    for ours, theirs in (("p", "posterior"), ("s", "posterior_stddev")):
        assert_allclose(
            read_raster(tmp_path / f"{ours}.tif"),
            read_raster(folder / "published" / f"{theirs}.tif"),
            rtol=1e-3 if ours == "s" else 1e-6,
        )
    assert values["FIT_AUC"] == pytest.approx(0.714468, abs=0.01)


def test_geoscience_australias_class_tables(tmp_path):
    folder, names = data("maps/cloncurry_iocg"), ["dist2breccia", "fault_density", "stratno"]
    evidence = [folder / "evidence" / f"{name}.tif" for name in names]
    weightsofevidence.run(
        evidence,
        folder / "deposits.gpkg",
        unit_area=1,
        descending="fault_density",
        weights=tmp_path / "w.gpkg",
    )
    for name, found in read(tmp_path / "w.gpkg").groupby("layer"):
        published = pd.read_csv(folder / "published" / f"weights_classes_{name}.csv").query(
            "0 < NO_POINTS < 258"
        )
        found = found.set_index("class").loc[published["CLASS"].astype(str)]
        assert_allclose(found[["w_plus", "w_minus"]], published[["WPLUS", "WMINUS"]], atol=1e-9)
