"""Which unsampled core counts as barren, and what composites and intercepts make of it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import data

import orescope as ore
from orescope.drillholes.spans import Spans, without
from orescope.io.tables import read_table
from orescope.io.traces import carried_traces
from orescope.jobs import desurvey
from orescope.report.drillholes import import_verdict

LENS = [0.02, 0.1, 4, 9, 6, 5, 8, 7, 0.2, 0.03]  # metre samples, with shoulders of waste
METAL = sum(LENS)


def collars(count=12, depth=200, name="H", east=0):
    """Vertical holes, 50 m apart."""
    number = np.arange(count)
    place = {"x": east + number % 4 * 50, "y": number // 4 * 50, "z": 0, "eoh": depth}
    return pd.DataFrame({"hole": [f"{name}{each}" for each in number]} | place)


def run(hole, top, grades, field="Zn_pct"):
    tops = top + np.arange(len(grades))
    return pd.DataFrame({"hole": hole, "from": tops, "to": tops + 1, field: grades})


def lens(grades=LENS, field="Zn_pct", holes=range(12)):
    return pd.concat([run(f"H{n}", 80 + n % 4 * 20, grades, field) for n in holes])


def precollars(name="H", count=12):
    random = np.random.default_rng(0)
    return pd.concat([run(f"{name}{n}", 110, random.lognormal(1.3, 0.3, 90)) for n in range(count)])


def filled(core, hole):
    rows = core[(core["hole"] == hole) & (core.get("background", "no") == "yes")]
    return rows[["from_depth", "to_depth"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("field", "grades"),
    [
        ("Zn_pct", LENS),
        ("Au_gpt", [12, 31]),  # a vein with no shoulders
        ("Fe_pct", [27, 31, 58, 63, 61, 64, 60, 62, 33, 26]),  # waste is far from zero
    ],
)
def test_core_that_was_passed_over_is_barren(field, grades):
    core = ore.desurvey(collars(13), None, lens(grades, field))
    assert filled(core, "H0") == [[0, 80], [80 + len(grades), 200]]
    assert set(core.loc[core["background"] == "yes", field]) == {0}
    assert "H12" not in set(core["hole"])  # it has no assays


def test_waste_between_two_seams_is_barren_but_its_ash_is_unknown():
    seams = pd.concat([lens([0.9, 1.1], "S_pct"), lens([1.0, 0.8], "S_pct").eval("to = to + 20")])
    seams = seams.assign(**{"from": seams["to"] - 1}, Ash_pct=12)
    core = ore.desurvey(collars(), None, seams)
    assert filled(core, "H0") == [[0, 80], [82, 100], [102, 200]]
    assert set(core["Ash_pct"].dropna()) == {12}


def test_precollars_that_open_into_ore_are_unknown():
    holes = ore.Drillholes(collars(), None, precollars())
    assert "background" not in holes.core()
    assert "1,320 m of core that was not sampled counts as unknown" in import_verdict(holes)


def test_each_ground_gets_its_own_verdict():
    places = pd.concat([collars(), collars(name="P", east=200)])
    core = ore.desurvey(places, None, pd.concat([lens(), precollars("P")]))
    assert set(core.loc[core["background"] == "yes", "hole"]) == {f"H{n}" for n in range(12)}


def test_a_campaign_that_is_half_assayed_is_unknown():
    """Five holes stop at 60 m in waste, while their neighbours show ore below."""
    grades = np.r_[np.full(70, 0.02), np.full(130, 3.0)]
    assays = pd.concat([run(f"H{n}", 0, grades[: 60 if n % 3 == 0 else 200]) for n in range(15)])
    assert "background" not in ore.desurvey(collars(15), None, assays)


def test_assays_that_stop_in_ore_leave_the_rest_unknown():
    assays = pd.concat([lens(holes=range(1, 12)), run("H0", 80, LENS[:5])])
    assert filled(ore.desurvey(collars(), None, assays), "H0") == [[0, 80]]


def test_a_short_gap_in_ore_is_lost_core():
    core = ore.desurvey(collars(), None, lens([5, 6, 7, 8]).query("to != 82"))
    assert filled(core, "H0") == [[0, 80], [84, 200]]


@pytest.mark.parametrize("settings", [{}, {"unsampled": "barren"}, {"background": "0"}])
@pytest.mark.parametrize(
    "said", [{"Zn_pct": "LNR"}, {"sample_id": "A17"}, {"note": "Core loss"}, {"recovery": 0}]
)
def test_lost_core_and_pending_assays_are_always_unknown(said, settings):
    row = pd.DataFrame([{"hole": "H0", "from": 150, "to": 170} | said])
    core = ore.desurvey(collars(), None, pd.concat([lens(), row]), **settings)
    assert filled(core, "H0") == [[0, 80], [90, 150], [170, 200]]


def test_a_row_marked_not_sampled_is_filled_and_an_empty_sample_is_not():
    rows = pd.concat([run("H0", 10, ["NS"]), run("H0", 20, [None])])
    core = ore.desurvey(collars(), None, pd.concat([lens(), rows]))
    assert filled(core, "H0") == [[0, 10], [10, 11], [11, 20], [21, 80], [90, 200]]


@pytest.mark.parametrize("settings", [{}, {"background": "Zn_pct = 0"}])
@pytest.mark.parametrize("name", ["H0W1", "X"])
def test_a_wedge_does_not_dilute_its_parent(name, settings):
    places = pd.concat([collars(), collars(1).assign(hole=name)])
    core = ore.desurvey(places, None, pd.concat([lens(), run(name, 150, LENS)]), **settings)
    assert filled(core, name) == [[160, 200]]
    assert filled(core, "H0") == [[0, 80], [90, 200]]


def test_the_user_can_overrule_either_way():
    assert "background" not in ore.desurvey(collars(), None, lens(), unsampled="unknown")
    assert filled(ore.desurvey(collars(), None, precollars(), unsampled="barren"), "H0") == [
        [0, 110]
    ]
    with pytest.raises(ore.InputError, match="only one"):
        ore.desurvey(collars(), None, lens(), unsampled="unknown", background="0")


def test_composites_keep_the_metal_and_state_the_filled_share():
    core = ore.desurvey(collars(), None, lens())
    found = ore.composite(core, 25, top_cuts="Zn_pct = p95").query("hole == 'H0'")
    assert_allclose(found["Zn_pct"], [0, 0, 0, METAL / 25, 0, 0, 0, 0])
    assert_allclose(found["background_share"], [1, 1, 1, 0.6, 1, 1, 1, 1])


def test_barren_core_does_not_stand_for_an_element_that_was_not_analysed():
    assays = lens().assign(Ag_ppm=50.0)
    assays.loc[assays["to"].between(81, 89) | (assays["to"] == 101), "Ag_ppm"] = np.nan
    found = ore.composite(ore.desurvey(collars(), None, assays), 25).set_index(["hole", "to_depth"])
    assert_allclose(found["Ag_ppm"][[("H0", 100), ("H1", 125)]], [np.nan, 50 * 10 / 25])


def test_intercepts_use_real_assays_alone():
    core = ore.desurvey(collars(), None, lens(), background="Zn_pct = 0.5")
    found = ore.intercepts(core, "Zn_pct", 0.3).iloc[0]
    assert (found["from_depth"], found["to_depth"], found["Zn_pct"]) == (82, 88, 6.5)


def test_a_real_assay_in_a_row_that_the_first_release_flagged_still_counts():
    core = ore.desurvey(collars(), None, lens()).assign(background="yes")
    assert ore.intercepts(core, "Zn_pct", 1)["Zn_pct"].tolist() == [6.5] * 12


def test_where_only_ore_was_logged_the_rest_is_host_rock():
    logs = ore.desurvey(collars(), None, lens(["massive"] * 6, "facies"))
    assert logs.query("hole == 'H0'")["facies"].iloc[[0, 1, -1]].tolist() == [
        "host rock",
        "massive",
        "host rock",
    ]
    partial = precollars().assign(rock="granite").drop(columns="Zn_pct")
    assert set(ore.desurvey(collars(), None, partial)["rock"]) == {"granite"}


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 40), st.integers(1, 20))))
def test_taking_spans_out_leaves_the_other_metres(rows):
    hole, top, length = np.array(rows, int).reshape(-1, 3).T
    left = without(Spans(np.arange(3), np.zeros(3), np.full(3, 50)), Spans(hole, top, top + length))

    def metres(*columns):
        return [(h, m) for h, a, b in zip(*columns, strict=True) for m in range(int(a), int(b))]

    taken = metres(hole, top, top + length)
    assert metres(left.hole, left.top, left.bottom) == [
        (h, m) for h in range(3) for m in range(50) if (h, m) not in taken
    ]


def real(deposit, intervals):
    names = ("collar", "survey", intervals)
    return ore.desurvey(*(data(f"drill/{deposit}/{name}.csv") for name in names))


@pytest.mark.parametrize("intervals", ["assay", "interp"])
def test_tom_was_sampled_and_logged_selectively(intervals):
    core = real("tom_zone", intervals)
    length = core["to_depth"] - core["from_depth"]
    assert length[core["background"] == "yes"].sum() > 0.7 * length.sum()
    assert not any(top < 125 for top, _ in filled(core, "TS091W1"))


def test_copper_creeks_precollars_stay_unknown():
    assert "background" not in real("copper_creek", "assay")


@pytest.mark.parametrize("grades", [LENS, [20, 20]])
def test_a_hole_with_no_total_depth_goes_on_into_a_barren_footwall(grades):
    holes = ore.Drillholes(collars().drop(columns="eoh"), None, lens(grades))
    last = 80 + len(grades)
    assert filled(holes.core(), "H0") == [[0, 80], [last, last + 30]]
    assert holes.traces()["length"][0] == last  # that core is supposed, and not drawn as drilled
    assert list(holes.problems()["problem"]).count("hole has no total depth") == 12


def test_a_supposed_footwall_does_not_hide_the_old_holes_from_a_plan(tmp_path):
    inclined = collars(13).drop(columns="eoh").assign(azimuth=90, dip=-45)
    desurvey.run(inclined.assign(eoh=[np.nan] * 12 + [100]), lens(), core := tmp_path / "core.gpkg")
    assert "H12" in set(carried_traces(core, read_table(core))["hole"])  # it has no assays


def test_no_footwall_is_added_where_the_end_of_a_hole_shows():
    places = collars().drop(columns="eoh")
    surveys = pd.DataFrame([{"hole": "H0", "depth": 90, "azimuth": 0, "dip": -90}])
    assert filled(ore.desurvey(places, surveys, lens()), "H0") == [[0, 80]]
    assert "background" not in ore.desurvey(places, None, precollars())
    throughout = pd.concat([lens(holes=range(1, 12)), run("H0", 0, np.full(60, 0.02))])
    assert filled(ore.desurvey(places, None, throughout), "H0") == []
