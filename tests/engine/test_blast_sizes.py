"""A pattern's size, the whole curve, Kuz-Ram with few blasts or none, and the design search."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, weibull_min
from support import data, read

import orescope as ore
from orescope.blast.calibration import ROCK_SCATTER
from orescope.blast.curves import RosinRammler, Swebrec
from orescope.examples import blast as example
from orescope.feedback import InputError
from orescope.jobs import designblast, predictblast, trainblast

LENGTHS = ["burden_m", "spacing_m", "bench_height_m", "stemming_m", "diameter_mm"]
PLAN = pd.DataFrame(
    [[4.5, 5.4, 12, 3.8, 165, 0.6, 1.1, 48]],
    columns=[*LENGTHS, "powder_factor_kg_m3", "block_size_m", "modulus_GPa"],
)


@pytest.fixture(scope="module")
def past():
    """Of one site, whose holes are 165 mm."""
    return example.past_blasts(24, np.random.default_rng(0))[:24]


@pytest.fixture(scope="module")
def learner(past):
    return ore.Fragmentation("power_law").fit(past)


def calculator(**settings):
    return ore.Fragmentation("kuzram", **settings)


def scaled(blasts, *factors):
    return pd.concat(
        [blasts.assign(**{name: blasts[name] * by for name in LENGTHS}) for by in factors],
        ignore_index=True,
    )


def as_ratios(blasts):
    ratios = {
        "S/B": "spacing_m / burden_m",
        "H/B": "bench_height_m / burden_m",
        "B/D": "1000 * burden_m / diameter_mm",
        "T/B": "stemming_m / burden_m",
    }
    return blasts.assign(**{k: blasts.eval(v) for k, v in ratios.items()}).drop(columns=LENGTHS)


def test_larger_patterns_break_coarser_or_are_marked(past, learner):
    plans, ratios = scaled(PLAN, 1, 0.5, 2), as_ratios(past)
    expected = learner.predict(plans)["x50"].to_numpy()
    assert expected / expected[0] == pytest.approx([1, 0.5**0.5, 2**0.5])
    for blasts in (ore.read_blasts(ratios, diameter=165), ratios.assign(diameter=165)):
        found = ore.Fragmentation("power_law").fit(blasts).predict(plans)
        assert found["x50"].to_numpy() == pytest.approx(expected)
        assert not found["unfamiliar"][0]
    blind = ore.Fragmentation("power_law").fit(ratios)
    assert blind.predict(plans)["reason"].str.contains("ratios but no size").all()
    assert not blind.predict(as_ratios(PLAN))["unfamiliar"].any()
    assert "no size" in blind.design(PLAN, x50=0.3)["design_note"][0]


def test_a_released_model_marks_a_size_that_it_cannot_allow_for():
    plans = pd.concat([PLAN] * 2).assign(site=["North pit", "Elsewhere"])
    known, new = ore.load(data("released/413fc6d/blast.orescope")).predict(plans)["reason"]
    assert not known
    assert "train it again" in new


def test_patterns_of_two_sizes_at_one_site_are_told_apart(past):
    both = scaled(past.drop(columns=["blast", "p80_m"])[:12], 1, 2)
    both.loc[12:, "x50_m"] *= 2**0.5
    learner = ore.Fragmentation("power_law").fit(both)
    assert learner.figures_["R2"] > 0.7
    assert "add its hole diameter" in learner.predict(as_ratios(PLAN))["reason"][0]


def test_a_charge_that_cannot_fit_its_hole_is_marked():
    found = calculator().predict(data("cases/blast-size/overfilled.csv"))
    assert list(found["unfamiliar"]) == [False, True]
    assert "needs an explosive of 4.31 t/m3" in found["reason"].iloc[1]  # 253 kg in 58.8 litres
    plans = pd.concat([PLAN] * 3, ignore_index=True).assign(powder_factor_kg_m3=0.75)
    plans = plans.assign(subdrill_m=[0, 4, 0], stemming_m=[3.8, 3.8, 12.5])
    reasons = calculator().predict(plans, explosive_density=0.85)["reason"]
    assert "1.25 t/m3, and yours has 0.85" in reasons[0]
    assert not reasons[1]
    assert "the stemming alone fills it" in reasons[2]


def test_the_calculator_gives_the_textbook_figures(tmp_path):
    plan, output = pd.DataFrame({"PF": [0.6], "Charge per hole (kg)": [100]}), tmp_path / "out.gpkg"
    predictblast.run(plan, output=output, rock_factor=7, report=tmp_path / "r.html")
    found = read(output).iloc[0]
    assert found["x50"] == pytest.approx(0.2479, abs=5e-5)
    assert found["x50_high"] > 2 * found["x50"] > 4 * found["x50_low"]
    assert "Kuz-Ram with no past blasts" in (tmp_path / "r.html").read_text("utf-8")
    stronger = calculator(strength=115).predict(plan)["x50"][0]
    assert stronger == pytest.approx(0.07 * 0.6**-0.8 * 100 ** (1 / 6))

    plan["Rock factor"] = 7 * 0.3 / found["x50"]
    found = calculator().predict(plan, oversize=0.6, fines=0.3, uniformity=1.5).iloc[0]
    assert list(found[["oversize_pct", "fines_pct"]]) == pytest.approx([14.08, 50], abs=0.005)
    sieve = weibull_min(1.5, scale=0.3 / np.log(2) ** (1 / 1.5))
    assert list(found[["p20", "p80"]]) == pytest.approx(sieve.ppf([0.2, 0.8]))


def test_the_uniformity_and_the_swebrec_curve_are_the_published_ones():
    found = calculator().predict(PLAN, curve="swebrec", oversize=0.5).iloc[0]
    n = (2.2 - 14 * 4.5 / 165) * ((1 + 5.4 / 4.5) / 2) ** 0.5 * 1.1**0.1 * 8.2 / 12
    assert found["uniformity"] == pytest.approx(n)
    span = np.log(1.1 / found["x50"])
    passing = 1 / (1 + (np.log(1.1 / 0.5) / span) ** (2 * np.log(2) * span * n))
    assert found["oversize_pct"] == pytest.approx(100 * (1 - passing))
    plain = calculator().predict(PLAN).iloc[0]
    fines = 100 / (1 + (np.log(1.1 / 0.025) / span) ** (2 * np.log(2) * span * n))
    assert [plain["fines_pct"], found["fines_pct"]] == pytest.approx([fines, fines])


@given(st.floats(0.02, 2), st.floats(0.5, 3), st.floats(0.01, 5), st.floats(0.05, 0.95))
def test_a_curve_and_its_inverse_agree(x50, uniformity, top, share):
    plain = RosinRammler(x50, uniformity)
    tangent, crossing = Swebrec.tangent_to(plain, top), Swebrec.crossing(plain, top)
    for curve in (plain, tangent, crossing):
        assert curve.passing(curve.size(share)) == pytest.approx(share)
        assert curve.passing(x50) == pytest.approx(0.5)
    assert tangent.passing(1.001 * x50) == pytest.approx(plain.passing(1.001 * x50), abs=1e-5)
    assert crossing.size(0.8) == pytest.approx(plain.size(0.8))


def test_records_of_both_sizes_correct_the_uniformity(past, learner, caplog):
    fresh = example.designs("North pit", 400, random := np.random.default_rng(1), vary=0.8)
    piles, found = example.fired(fresh, random), learner.predict(fresh)
    assert (found["uniformity"] / piles.uniformity[0]).mean() == pytest.approx(1, abs=0.05)
    assert 0.8 < pd.Series(piles.size(0.8)[0]).between(found.p80_low, found.p80_high).mean() < 0.98

    faulty = past.astype(object)
    faulty.loc[0, "p80_m"], faulty.loc[1, "p80_m"] = "lost", 0.01
    assert len(ore.read_blasts(faulty)) == len(past)
    assert "'p80_m' is no P80 in row(s) 0" in caplog.text
    assert "row(s) 1, P80 and x50 fit no curve" in caplog.text


@pytest.mark.parametrize(("method", "heading"), [("power_law", "P80"), ("kuzram", "80% passing")])
def test_p80_alone_is_learned(past, tmp_path, method, heading):
    records = past.assign(**{heading: 1000 * past["p80_m"]}).drop(columns=["x50_m", "p80_m"])
    trainblast.run(records, heading, method=method, model=tmp_path / "m.orescope")
    learner = ore.load(tmp_path / "m.orescope")
    found = learner.predict(past, target_x50=0.3)
    assert (found["p80"] / past["p80_m"]).mean() == pytest.approx(1, abs=0.04)
    assert found["x50"].to_numpy() == pytest.approx(example.true_x50(past), rel=0.25)
    assert (found["x50_high"] / found["x50"] > found["p80_high"] / found["p80"]).all()
    assert list(learner.predict(past, curve="swebrec")["p80"]) == pytest.approx(list(found["p80"]))
    reached = found[found["target_note"] == "reaches 0.3 m"]
    again = learner.predict(past.loc[reached.index].assign(powder_factor_kg_m3=reached.target_pf))
    assert len(again) > 10
    assert again["x50"].between(0.299, 0.3).all()


def test_a_few_blasts_calibrate_the_rock_factor(past, tmp_path):
    few = past.drop(columns=["site", "block_size_m", "modulus_GPa", "p80_m"])
    few["x50_m"] *= 0.5  # which makes the rock factor 3.3
    learners = [calculator(), *(ore.Fragmentation().fit(few[:count]) for count in (1, 3, 10))]
    found = pd.concat([each.predict(PLAN) for each in learners])
    assert found["rock_factor"].iloc[-1] == pytest.approx(3.3, rel=0.08)
    assert (np.diff(found["x50_high"] / found["x50"]) < 0).all()

    model, output, report = tmp_path / "m.orescope", tmp_path / "out.gpkg", tmp_path / "r.html"
    assert trainblast.run(few[:3], "x50_m", model=model, report=report).values["MAE"] < 0.05
    assert "From 3 past blasts" in report.read_text("utf-8")
    renamed = {"past": few[:3].rename(columns={"x50_m": "size"}), "read_as": "size = x50"}
    for source in ({"model": model}, renamed):
        predictblast.run(PLAN, output=output, **source)
        assert read(output)["x50_high"][0] == pytest.approx(found["x50_high"].iloc[2])
    with pytest.raises(InputError, match="Leave out either"):
        predictblast.run(PLAN, model, output, rock_factor=7)


def test_rock_factors_in_both_tables_are_scaled_together(past, caplog):
    few = past[:8].assign(rock_factor=[5, 10] * 4)
    few["x50_m"] *= few["rock_factor"] / 10  # the true factors are 0.66 of those stated
    plans = pd.concat([PLAN] * 2).assign(rock_factor=[4, 12])
    found = calculator().fit(few.drop(columns="p80_m")).predict(plans)
    assert list(found["rock_factor"]) == pytest.approx([2.64, 7.92], rel=0.08)
    assert "replaces" not in caplog.text
    assert np.ptp(calculator().fit(past[:8]).predict(plans)["x50"]) == 0
    assert "their rock factor replaces" in caplog.text


@pytest.mark.parametrize("count", [1, 4])
def test_the_range_of_a_calibration_holds_nine_times_in_ten(count):
    random, inside = np.random.default_rng(0), []
    for _ in range(1500):
        scatter = ROCK_SCATTER.within_site * (2 / random.chisquare(4)) ** 0.5
        errors = random.normal(random.normal(0, ROCK_SCATTER.between_sites), scatter, count + 1)
        shift, width = ROCK_SCATTER.correction(errors[1:])
        inside.append(abs(errors[0] - shift) <= width)
    assert np.mean(inside) == pytest.approx(0.9, abs=0.03)


def as_planned(designs):
    names = {f"new_{name}": name for name in ("burden_m", "spacing_m", "stemming_m")}
    new = designs.rename(columns={each: f"old_{each}" for each in names.values()} | names)
    return new.assign(powder_factor_kg_m3=new["new_pf_kg_m3"])[PLAN.columns]


@pytest.mark.parametrize("costs", [(15, 1.2, 25), (1, 9, 0)])
def test_the_design_is_the_cheapest_of_all_that_meet_the_target(costs):
    steps = [
        (burden, spacing, stemming)
        for burden, spacing, stemming in product(range(33, 61), range(33, 91), range(23, 73))
        if burden <= spacing <= 1.5 * burden and 7 * burden <= 10 * stemming <= 15 * burden
    ]
    burden, spacing, stemming = np.array(steps).T / 10
    depth, volume = 12 + 0.3 * burden, 12 * burden * spacing
    charge = 800 * np.pi * 0.0825**2 * (depth - stemming)
    x50 = 0.07 * (charge / volume) ** -0.8 * charge ** (1 / 6) * 1.15 ** (19 / 30)
    cost = (costs[0] * depth + costs[1] * charge + costs[2]) / volume
    cost[(norm.cdf(np.log(0.45 / x50) / np.log(2.6) * norm.ppf(0.95)) < 0.8)] = np.inf
    found = calculator(rock_factor=7).design(PLAN, x50=0.45, costs=costs, explosive_density=0.8)
    assert found["cost_m3"][0] == pytest.approx(cost.min())
    assert found["new_charge_kg"][0] == pytest.approx(charge[cost.argmin()])


@pytest.mark.parametrize("target", [{"x50": 0.36}, {"p80": 0.65}, {"oversize_pct": 4}])
def test_a_design_can_be_charged_and_meets_its_target_as_often_as_stated(learner, target):
    found = learner.design(PLAN, chance=90, **target)
    assert 90 <= found["chance_pct"][0] < 93
    plan = as_planned(found).assign(site="North pit")
    assert not learner.predict(plan, explosive_density=0.85)["unfamiliar"][0]
    piles = example.fired(plan, np.random.default_rng(0), 2000)
    sizes = {"x50": piles.size(0.5), "p80": piles.size(0.8)}
    ((name, most),) = target.items()
    assert np.mean(sizes.get(name, 100 * (1 - piles.passing(1))) <= most) > 0.8
    assert learner.design(PLAN, chance=50, **target)["cost_m3"][0] < found["cost_m3"][0]


def test_no_saving_rests_on_records_that_hide_what_explosive_does(past):
    flat = past.assign(x50_m=np.random.default_rng(0).lognormal(np.log(0.3), 0.03, len(past)))
    learner = ore.Fragmentation("power_law").fit(flat.drop(columns="p80_m"))
    assert learner.design(PLAN, x50=0.34)["new_pf_kg_m3"][0] > 0.45
    assert learner.predict(PLAN.assign(powder_factor_kg_m3=0.45))["x50_high"][0] < 0.36


def test_the_tool_says_so_when_no_design_meets_the_target(learner, tmp_path, caplog):
    learner.save(model := tmp_path / "m.orescope")
    plans = pd.concat([PLAN] * 3).assign(modulus_GPa=[48, 90, 48], burden_m=[4.5, 4.5, 0])
    output, report = tmp_path / "out.gpkg", tmp_path / "r.html"
    result = designblast.run(plans, output, model, target_p80=0.2, report=report)
    assert result.values == {"COUNT": 0, "NO_DESIGN": 3}
    found = read(output)
    assert found["new_burden_m"].isna().all()
    for note, start in zip(
        found["design_note"],
        ("no familiar design gives P80", "not searched, as modulus is 90", "'burden_m' is 0"),
        strict=True,
    ):
        assert note.startswith(start)
    assert "No familiar design gives" in caplog.text
    assert "No familiar design gives" in report.read_text("utf-8")
    for table, options, message in (
        (plans, {}, "one target"),
        (plans, {"target_x50": 30}, r"30 cm is 0\.3"),
        (as_ratios(PLAN), {"target_x50": 0.3}, "whole pattern"),
        (pd.concat([PLAN] * 1001), {"target_x50": 0.3}, "over the limit of 1,000"),
    ):
        with pytest.raises(InputError, match=message):
            designblast.run(table, output, model, **options)


def test_a_column_of_strength_counts_unless_the_past_blasts_have_none():
    weak, measured = PLAN.assign(RWS=80), {"x50_m": 0.3}
    ratio = (100 / 80) ** (19 / 30)

    def x50(learner, plan):
        return learner.predict(plan)["x50"].item()

    assert x50(calculator(), weak) == pytest.approx(ratio * x50(calculator(), PLAN))
    named, unnamed = (calculator().fit(each.assign(**measured)) for each in (weak, PLAN))
    assert x50(named, weak) == x50(named, PLAN)
    assert x50(named, weak) == pytest.approx(ratio * x50(named, PLAN.assign(RWS=100)))
    assert x50(unnamed, weak) == x50(unnamed, PLAN)


def test_the_tables_own_hole_depth_and_explosive_say_what_fits():
    """175 kg fill 9.55 m of this hole at 0.86 t/m3, and 8.2 m at 1.00."""
    plans = pd.concat([PLAN] * 3).assign(
        hole_depth_m=[13.35, 12, 12], explosive_density=[0.85, 0.85, 1.2]
    )
    assert calculator().predict(plans)["unfamiliar"].tolist() == [False, True, False]
    design = calculator().design(plans[2:], p80=1).iloc[0]
    column = np.pi / 4 * 0.165**2 * (12 - design["new_stemming_m"])
    assert design["new_charge_kg"] == pytest.approx(1200 * column)


def test_a_specific_gravity_needs_no_unit_beside_feet():
    plan = {"B_ft": 13, "S_ft": 16, "H_ft": 40, "D_in": 5.5, "stemming_ft": 10}
    by_mass, by_volume = (
        calculator().predict(pd.DataFrame([plan | each]))["x50"].item()
        for each in ({"PF (lb/ton)": 0.4, "SG": 2.5}, {"PF (kg/m3)": 0.5})
    )
    assert by_mass == pytest.approx(by_volume)


def test_a_plain_charge_is_asked_about():
    plan = pd.DataFrame([{"powder factor": 0.6, "Charge (kg)": 100}])
    with pytest.raises(InputError, match=r"'Charge \(kg\) = charge per hole'"):
        calculator().predict(plan)
    found = calculator().predict(plan, read_as="Charge (kg) = charge per hole")
    assert found["x50"].item() == pytest.approx(0.2479, abs=1e-4)
