"""Training and prediction from file to file."""

import subprocess
import sys
from types import SimpleNamespace

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.stats import weibull_min
from support import ROOT, data, read

from orescope import cores
from orescope.blast import example
from orescope.blast.headings import quantity_of, split_unit
from orescope.feedback import InputError
from orescope.jobs import predictblast, trainblast
from orescope.jobs.examples import blast as example_files

FOOT = 0.3048
LENGTHS = ["burden_m", "spacing_m", "bench_height_m", "stemming_m"]


@pytest.fixture(scope="module")
def quarry(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blasts")
    files = example_files.write(folder, 0).values
    model, plan = folder / "model.orescope", read(files["PLANNED_BLASTS"])
    trainblast.run(files["BLASTS"], "x50_m", method="power_law", model=model)
    planned = pd.DataFrame(plan.drop(columns="geometry"))
    return SimpleNamespace(
        files=files,
        model=model,
        past=pd.read_csv(files["BLASTS"]),
        plan=plan,
        planned=planned,
        x50=predict(folder, planned, model)["x50"].to_numpy(),
    )


def train(folder, frame, target="x50_m", **options):
    frame.to_csv(folder / "past.csv", index=False)
    options = {"method": "power_law", "model": folder / "m.orescope"} | options
    return trainblast.run(folder / "past.csv", target, **options).values


def predict(folder, frame, model=None, **options):
    frame.to_csv(folder / "next.csv", index=False)
    output = folder / "out.gpkg"
    output.unlink(missing_ok=True)
    predictblast.run(folder / "next.csv", model or folder / "m.orescope", output, **options)
    return read(output)


def converted(frame, **changes):
    """Each change is a column's new name and its factor."""
    frame = frame.assign(
        **{old: frame[old] * by for old, (_, by) in changes.items() if old in frame}
    )
    return frame.rename(columns={old: new for old, (new, _) in changes.items()})


def test_the_published_blasts(tmp_path):
    past, granite = data("blast/hudaverdi/blasts.csv"), data("blast/granite_2025/blasts.csv")
    model, report = tmp_path / "m.orescope", tmp_path / "r.html"
    found = trainblast.run(past, "x50_m", model=model, report=report).values
    assert found["R2"] >= 0.78
    assert found["SITE_R2"] >= 0.35
    assert 0.85 <= found["COVERAGE"] <= 0.95
    assert 0.85 <= found["SITE_COVERAGE"] <= 0.95
    page = report.read_text("utf-8")
    assert "17 of the 97 blasts share their inputs" in page
    assert '<td>XGBoost as published</td><td class="number">0.755</td>' in page
    known, new = predict(tmp_path, pd.read_csv(past)), predict(tmp_path, pd.read_csv(granite))
    assert not known["unfamiliar"].any()
    assert new["unfamiliar"].all()
    assert new["reason"].str.startswith("modulus is 5.6").all()
    assert (new["x50_high"] / new["x50"]).min() > 1.3 * (known["x50_high"] / known["x50"]).max()


def test_the_example_is_predicted_on_its_bench_plan(quarry, tmp_path):
    model, output = tmp_path / "m.orescope", tmp_path / "out.gpkg"
    trainblast.run(quarry.files["BLASTS"], "x50_m", model=model)
    predictblast.run(
        quarry.files["PLANNED_BLASTS"], model, output, 0.25, oversize=1, uniformity=1.5
    )
    found = read(output)
    assert found.crs.to_epsg() == 32645
    assert found.geometry.geom_equals(quarry.plan.geometry).all()
    assert list(np.flatnonzero(found["unfamiliar"])) == [3, 8]
    assert "burden is 7" in found["reason"][3]
    assert "modulus is 85" in found["reason"][8]
    usual = found[~found["unfamiliar"]]
    assert usual["x50"].to_numpy() == pytest.approx(example.true_x50(usual), rel=0.15)
    sieve = weibull_min(1.5, scale=usual["x50"] / np.log(2) ** (1 / 1.5))
    assert usual["oversize_pct"].to_numpy() == pytest.approx(100 * sieve.sf(1))
    reached = usual[usual["target_note"] == "reaches 0.25 m"]
    assert len(reached) > 3
    again = pd.DataFrame(reached.drop(columns="geometry"))
    again = predict(tmp_path, again.assign(powder_factor_kg_m3=again["target_pf"]))
    assert again["x50"].between(0.245, 0.25).all()
    assert list(again["x50_2"]) == list(reached["x50"])  # the input's own column is kept


def test_one_seed_gives_one_model_on_any_number_of_cores(quarry, tmp_path, monkeypatch):
    written = []
    for count in (1, 2):
        monkeypatch.setattr(cores, "core_count", lambda count=count: count)
        train(tmp_path, quarry.past[::4], method="hybrid")
        written.append((tmp_path / "m.orescope").read_bytes())
    assert written[0] == written[1]


def test_predicting_loads_no_learning_library(quarry, tmp_path):
    train(tmp_path, quarry.past[::4], method="paper")
    script = (
        "import sys, pathlib; from orescope.jobs import predictblast; "
        "predictblast.run(*map(pathlib.Path, sys.argv[1:])); "
        "print({'torch', 'xgboost', 'sklearn', 'numba'} & set(sys.modules))"
    )
    paths = quarry.files["PLANNED_BLASTS"], tmp_path / "m.orescope", tmp_path / "out.gpkg"
    assert (
        subprocess.check_output([sys.executable, "-c", script, *paths], cwd=ROOT).strip()
        == b"set()"
    )


@pytest.mark.parametrize(
    ("heading", "quantity", "unit"),
    [
        ("S/B", "spacing / burden", ""),
        ("Spacing to burden ratio", "spacing / burden", ""),
        ("Burden B (ft)", "burden", "ft"),
        ("Burden in metres", "burden", "m"),
        ("HoleDiameter_in", "diameter", "in"),
        ("Powder factor (kg/m³)", "powder factor", "kg/m3"),
        ("PF, kg per tonne", "powder factor", "kg/t"),
        ("In-situ block size [cm]", "block size", "cm"),
        ("Young's modulus (MPa)", "modulus", "MPa"),
        ("炸药单耗", "powder factor", ""),
        ("Burden (yd)", "", ""),
        ("Powder factor (t/kg)", "", "kg"),
    ],
)
def test_headings(heading, quantity, unit):
    assert (quantity_of(heading), split_unit(heading)[1]) == (quantity, unit)


IMPERIAL = {name: (name[:-2], 1 / FOOT) for name in LENGTHS} | {"diameter_mm": ("D", 1 / 25.4)}


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        ({"x50_m": ("x50_cm", 100), "diameter_mm": ("Hole diameter", 1)}, {}),
        ({"x50_m": ("x50", 1000), "diameter_mm": ("diameter", 0.001)}, {}),
        ({"x50_m": ("size", 100), "burden_m": ("V", 1)}, {"read_as": "size = cm; v = burden m"}),
        ({"powder_factor_kg_m3": ("PF (kg/t)", 1 / 2.7)}, {"density": 2.7}),
        (IMPERIAL | {"powder_factor_kg_m3": ("PF lb/yd3", 1.685555)}, {}),
    ],
)
def test_other_units_give_the_same_answer(quarry, tmp_path, changes, options):
    target = changes.get("x50_m", ["x50_m"])[0]
    train(tmp_path, converted(quarry.past, **changes), target, **options)
    for planned in (quarry.planned, converted(quarry.planned, **changes)):
        found = predict(tmp_path, planned.iloc[:, ::-1])
        assert found["x50"].to_numpy() == pytest.approx(quarry.x50, rel=1e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x50_m": ("x50", 100)}, "'x50' .* names no unit.* 'x50 = cm'"),
        ({"x50_m": ("x50_m", 100)}, "which is no x50 in m"),
        ({"powder_factor_kg_m3": ("PF (kg/t)", 0.4)}, "takes the rock's density"),
        (IMPERIAL | {"powder_factor_kg_m3": ("PF", 1.7)}, "'PF' .* names no unit"),
        ({"modulus_GPa": ("E", 1000)}, "no modulus in GPa"),
        ({"modulus_GPa": ("UCS", 1)}, "no column for modulus"),
        ({"diameter_mm": ("D", 4)}, "does not settle it"),
        ({"x50_m": ("P80_m", 2)}, "size that 80% passes"),
        ({"x50_m": ("x50_m", 0)}, "no positive number"),
    ],
)
def test_doubtful_columns_are_refused(quarry, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        train(tmp_path, converted(quarry.past, **changes), changes.get("x50_m", ["x50_m"])[0])


def test_ratios_and_charges_stand_in_for_the_raw_design(quarry, tmp_path):
    burden, spacing, height, stemming = quarry.planned[LENGTHS].to_numpy().T
    ratios = {
        "S/B": spacing / burden,
        "H/B": height / burden,
        "B/D": 1000 * burden / quarry.planned["diameter_mm"],
        "T/B": stemming / burden,
    }
    charge = quarry.planned["powder_factor_kg_m3"] * burden * spacing * height
    for planned in (
        quarry.planned.drop(columns=[*LENGTHS, "diameter_mm"]).assign(**ratios),
        quarry.planned.drop(columns="powder_factor_kg_m3").assign(charge_per_hole_kg=charge),
    ):
        assert predict(tmp_path, planned, quarry.model)["x50"].to_numpy() == pytest.approx(
            quarry.x50
        )
    stale = quarry.planned.assign(**ratios)
    stale.loc[1, "spacing_m"] *= 1.3
    assert predict(tmp_path, stale, quarry.model)["reason"][1].startswith("'S/B' is")


def test_bad_rows_are_reported_and_kept(quarry, tmp_path, caplog):
    past = quarry.past.astype(object).assign(site=lambda f: f["site"] + " <b>")
    past.loc[0, "burden_m"], past.loc[1, "x50_m"], past.loc[2, "stemming_m"] = 0, None, -999
    past.loc[3, "x50_m"], past.loc[4, "site"] = 31, None
    found = train(tmp_path, past[:32], report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    for fault in (
        "2: 'burden_m' is 0",
        "3: 'x50_m' is empty",
        "4: 'stemming_m' is -999",
        "5: 'x50_m' is 31",
        "6: 'site'",
    ):
        assert f"Row {fault}" in caplog.text
        assert f"Row {fault}".replace("'", "&#39;") in page
    assert "<b>" not in page
    assert found["RMSE"] < 0.1

    planned = quarry.planned.astype(object)
    planned.loc[1, "spacing_m"] = "tbc"
    found = predict(tmp_path, planned, quarry.model)
    assert list(found["x50"].isna()) == [row == 1 for row in range(12)]
    assert found["unfamiliar"][1]
    assert "'spacing_m' is tbc" in found["reason"][1]
    assert found["x50"][2] == quarry.x50[2]


def test_a_model_of_noise_says_that_it_is_no_better_than_the_average(quarry, tmp_path, caplog):
    train(tmp_path, quarry.past)
    assert "no better" not in caplog.text
    noise = np.random.default_rng(0).lognormal(-1, 0.3, len(quarry.past))
    assert train(tmp_path, quarry.past.assign(x50_m=noise))["R2"] < 0.1
    assert "little or no better than the average" in caplog.text


def test_too_few_or_too_many_blasts_are_refused(quarry, tmp_path):
    with pytest.raises(InputError, match=r"11 usable blast.*at least 15 are needed"):
        train(tmp_path, quarry.past[:11])
    with pytest.raises(InputError, match="over the limit of 20,000"):
        train(tmp_path, pd.concat([quarry.past] * 251))
    with pytest.raises(InputError, match="names 80 sites"):
        train(tmp_path, quarry.past, site_field="blast")


def test_sites_are_matched_by_name_or_else_by_their_rock(quarry, tmp_path):
    planned = pd.concat([quarry.planned[:1]] * 3).assign(
        site=["NORTH  PIT", "West pit", ""], modulus_GPa=45
    )
    found = predict(tmp_path, planned, quarry.model)
    assert list(found["taken_as"]) == ["North pit", "new site", "North pit"]
    same, new, unnamed = found["x50_high"] / found["x50"]
    assert new > same == unnamed
    sweep = planned.drop(columns="site").assign(powder_factor_kg_m3=[0.1, 0.6, 3])
    assert set(predict(tmp_path, sweep, quarry.model)["taken_as"]) == {"North pit"}


def test_a_misspelt_site_is_pointed_out_and_not_trusted(quarry, tmp_path, caplog):
    past = quarry.past.copy()
    past.loc[0, "site"] = "Nort pit"
    train(tmp_path, past)
    assert "'Nort pit' have under 3 blasts" in caplog.text
    found = predict(tmp_path, past[:2])
    misspelt, known = found["x50_high"] / found["x50"]
    assert misspelt > 1.5 * known


def test_seven_strange_fields_are_taken_in_the_papers_order(tmp_path):
    past = pd.read_csv(data("blast/hudaverdi/blasts.csv"))
    expected = train(tmp_path, past)
    fields = [f"input{number}" for number in range(7)]
    past.columns = [*past.columns[:3], *fields, "x50_m"]
    assert train(tmp_path, past, fields=fields) == expected
    assert not predict(tmp_path, past.iloc[:, ::-1])["unfamiliar"].any()
    with pytest.raises(InputError, match=r"'input0' .* is no input that Orescope recognises"):
        train(tmp_path, past, fields=fields[:6])


def test_one_site_with_few_inputs_and_a_constant_one(quarry, tmp_path, caplog):
    past = quarry.past[:16].drop(columns=["site", "block_size_m"]).assign(modulus_GPa=48)
    fields = ["burden_m", "spacing_m", "powder_factor_kg_m3", "modulus_GPa"]
    assert train(tmp_path, past, fields=fields, report=tmp_path / "r.html")["SITE_R2"] is None
    assert "Every blast has the same modulus" in caplog.text
    found = predict(tmp_path, past[fields][:2].assign(modulus_GPa=[48, 30]), target_x50=0.05)
    assert list(found["unfamiliar"]) == [False, True]
    assert found["x50_high"][1] > 2.2 * found["x50"][1]
    assert found["target_pf"].isna().all()
    assert found["target_note"].str.startswith("no powder factor within the data").all()
    with pytest.raises(InputError, match="no column for spacing"):
        predict(tmp_path, past.drop(columns="spacing_m"))
    with pytest.raises(InputError, match=r"30 cm is 0\.3"):
        predict(tmp_path, past, target_x50=30)


def test_a_shapefile_of_single_and_multiple_parts_gives_one_kind(quarry, tmp_path):
    plan = converted(
        quarry.plan,
        powder_factor_kg_m3=("PF", 1),
        bench_height_m=("H", 1),
        block_size_m=("XB", 1),
        diameter_mm=("D_mm", 1),
        modulus_GPa=("E", 1),
    )
    plan.loc[0, "geometry"] = shapely.union(plan.geometry[0], plan.geometry[11])
    plan.to_file(tmp_path / "plan.shp")
    predictblast.run(tmp_path / "plan.shp", quarry.model, tmp_path / "out.gpkg")
    assert geopandas.list_layers(tmp_path / "out.gpkg")["geometry_type"][0] == "MultiPolygon"
    assert list(read(tmp_path / "out.gpkg")["x50"]) == list(quarry.x50)
