import numpy as np
import pandas as pd
import pytest
from affine import Affine
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import distance_transform_edt, gaussian_filter
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score
from support import read, read_raster, write_points, write_raster

import orescope as ore
from orescope import InputError
from orescope.grids.kinds import is_cover_map, is_cover_unit, kind_of
from orescope.jobs import fuzzyoverlay, targets
from orescope.overlay.logic import OPERATORS, combined

SHAPE, PLACE = (60, 80), Affine(500, 0, 500_000, 0, -400, 7_000_000)
UNITS = '{"0": "Hiltaba granite; felsic", "1": "schist", "2": "Gawler granite, pink"}'


def scored(folder, rules, layers, **options):
    paths = [write_raster(folder / f"{name}.tif", row, -9999) for name, row in layers.items()]
    fuzzyoverlay.run(paths, folder / "score.tif", rules, **options)
    return read_raster(folder / "score.tif").ravel()


def field(seed):
    return gaussian_filter(np.random.default_rng(seed).normal(size=SHAPE), 1.5).astype("f4")


def places(cells):
    row, column = np.unravel_index(cells, SHAPE)
    return np.c_[*(PLACE @ (column + 0.5, row + 0.5))]


def drawn(odds, count, seed=0):
    random = np.random.default_rng(seed)
    return random.choice(odds.size, count, replace=False, p=odds.ravel() / odds.sum())


@pytest.fixture
def maps(tmp_path):
    """Ore lies where gravity is high and magnetics low. Potassium says nothing."""
    layers = {"gravity": field(0), "magnetics": field(1), "potassium": field(2)}
    paths = [write_raster(tmp_path / f"{n}.tif", v, transform=PLACE) for n, v in layers.items()]
    return paths, np.exp(9 * (layers["gravity"] - layers["magnetics"]))


@pytest.mark.parametrize(
    ("operator", "value"),
    [
        ("and", 0.5),
        ("or", 0.75),
        ("product", 0.375),
        ("sum", 0.875),
        ("gamma 0.7", 0.679),
        ("gamma 0.95", 0.839),
        ("gamma 0", 0.375),
        ("gamma 1", 0.875),
    ],
)
def test_operators_give_bonham_carters_example(tmp_path, operator, value):
    """Geographic Information Systems for Geoscientists, chapter 9: 0.75 and 0.5."""
    rules = f"a: linear 0 to 1; b: linear 0 to 1; score = {operator}"
    assert scored(tmp_path, rules, {"a": [0.75], "b": [0.5]}) == pytest.approx([value], abs=5e-4)


@pytest.mark.parametrize(
    ("rule", "memberships"),
    [  # worked by hand from ArcSDM's formulas
        ("large 10", [0, 0, 1 / 33, 0.5, 32 / 33]),
        ("small 10, spread 2", [1, 1, 0.8, 0.5, 0.2]),
        ("small 0,01 km spread 2", [1, 1, 0.8, 0.5, 0.2]),
        ("near 10, spread 0.1", [1 / 23.5, 1 / 11, 1 / 3.5, 1, 1 / 11]),
        ("near 10 within 5", [0.1, 0.2, 0.5, 1, 0.2]),
        ("linear 0 to 10", [0, 0, 0.5, 1, 1]),
        ("Linear from 20 to -5", [1, 0.8, 0.6, 0.4, 0]),
        ("linear p25 to 100th percentile", [0, 0, 0.25, 0.5, 1]),
        ("large p75", [0, 0, 1 / 33, 0.5, 32 / 33]),
    ],
)
def test_memberships(tmp_path, rule, memberships):
    found = scored(tmp_path, f"a: {rule}", {"a": [-5, 0, 5, 10, 20, -9999]})
    assert found == pytest.approx([*memberships, np.nan], abs=1e-6, nan_ok=True)


def test_high_and_low_are_ranks(tmp_path):
    values = np.exp(8 * field(0)).clip(1)  # half of it ties
    ranks = rankdata(values) / values.size
    assert scored(tmp_path, "a: high", {"a": values}) == pytest.approx(ranks, abs=0.004)
    assert scored(tmp_path, "a: low", {"a": values}) == pytest.approx(1 - ranks, abs=0.004)


def test_groups_weights_and_gaps(tmp_path):
    layers = {"a": [0.2, 0.9, -9999, 0.1], "b": [0.6, 0.1, 0.3, 0.1], "c": [0.5, 1, 0, -9999]}
    rules = """# A comment; and a blank line

        a: linear 0 to 1, missing 0.4
        b: linear 0 to 1
        c: linear 0 to 1  # which has a gap
        either = or of a, b, weight 3"""
    found = scored(tmp_path, rules, layers, operator="index", incomplete=tmp_path / "i.tif")
    assert found == pytest.approx([2.3 / 4, 3.7 / 4, 1.2 / 4, np.nan], nan_ok=True)
    assert read_raster(tmp_path / "i.tif").ravel() == pytest.approx([0, 0, 1, np.nan], nan_ok=True)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=4, max_size=4), st.sampled_from(OPERATORS))
def test_better_evidence_never_lowers_a_score(values, operator):
    a, b, worse, better = np.array([*values[:2], *sorted(values[2:])])[:, None]
    weights = list(np.array([1.0, 2, 0.5]).reshape(3, 1, 1))
    low, high = (combined(operator, [a, b, each], weights, 0.8) for each in (worse, better))
    assert 0 <= low <= high + 1e-9 <= 1 + 2e-9
    if operator not in ("and", "or"):  # a weight of 2 is the membership given twice
        twice = combined(operator, [a, b, b, worse], [*weights[:1] * 3, weights[2]], 0.8)
        assert twice == pytest.approx(low, abs=1e-9)


def test_classes_by_name_pattern_and_code(tmp_path):
    unit = write_raster(tmp_path / "unit.tif", [0, 1, 2, 255], 255, dtype="uint8", CLASSES=UNITS)
    for rules, memberships in {
        "unit: *granite* = 1, other = 0.1": [1, 0.1, 1],
        "Unit: *granite* = 1, “Hiltaba granite; felsic” = 0,5, SCHIST = 0": [0.5, 0, 1],
        "unit：Gawler granite, pink＝0.7，other＝0": [0, 0, 0.7],
    }.items():
        fuzzyoverlay.run([unit], tmp_path / "s.tif", rules)
        found = read_raster(tmp_path / "s.tif").ravel()
        assert found == pytest.approx([*memberships, np.nan], nan_ok=True)
    found = scored(tmp_path, "a: 7245, 31441 = 1, other = 0", {"a": [7245, 12, 31441]})
    assert found.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("gravty: high", "no evidence called 'gravty'. Choose from"),
        ("b: big", "'big' is no membership"),
        ("b high", "not a rule"),
        ("b: large 80%", "80 for the value, or p80"),
        ("b: small 2,000", "2000 or 2.000"),
        ("b: near 2000", "use 'small'"),
        ("b: linear 5", "linear 50 to 400"),
        ("b: linear 5000 to 9000", "runs from 1 to 3"),
        ("b: large -3", "midpoint over 0"),
        ("b: high, weight 0", "must be over 0"),
        ("b: high, spread 2", "takes no 'spread'"),
        ("b: 1 = 7, other = 0", "from 0 to 1"),
        ("A: low", "line 1 is about"),
        ("both = and of a, b", "no line above is about 'b'"),
        ("unit: high", "holds classes"),
        ("unit: granit = 1, other = 0", "no class 'granit'"),
        ("unit: schist = 1", "nothing is said of Hiltaba"),
        ("score = gamma 9", "gamma runs from 0 to 1"),
    ],
)
def test_a_wrong_rule_is_refused_by_its_line(tmp_path, rule, message):
    evidence = [write_raster(tmp_path / f"{name}.tif", [1, 2, 3]) for name in "ab"]
    evidence.append(write_raster(tmp_path / "unit.tif", [0, 1, 2], CLASSES=UNITS))
    with pytest.raises(InputError, match=f"Line 3 of the rules, '{rule}': .*{message}"):
        fuzzyoverlay.run(evidence, tmp_path / "s.tif", f"a: high\n\n{rule}")
    assert not (tmp_path / "s.tif").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_rules_come_from_a_file_too(tmp_path, encoding):
    (file := tmp_path / "règles.txt").write_text("# Prêt\r\ngravité: linear 0 to 4\r\n", encoding)
    assert scored(tmp_path, str(file), {"gravité": [1, 3]}).tolist() == [0.25, 0.75]
    assert scored(tmp_path, None, {"gravité": [1, 3]}, rules_file=file).tolist() == [0.25, 0.75]
    with pytest.raises(InputError, match="no file of rules"):
        scored(tmp_path, "lost.txt", {"gravité": [1, 3]})


def test_with_no_rules_each_survey_counts_once_and_distance_is_turned_round(tmp_path, caplog):
    layers = {"TMI": field(0), "TMI_1VD": field(0), "dist2fault": field(1), "DEM": field(2)}
    found = scored(tmp_path, None, layers, operator="index")
    ranks = rankdata(field(0)) + rankdata(-field(1))
    assert found == pytest.approx(ranks / ranks.size / 2, abs=0.004)
    assert "DEM: left out" in caplog.text


def test_with_no_rules_textures_are_left_out_and_potassium_counts_over_thorium(tmp_path):
    found = scored(tmp_path, None, {"rad_ThK": field(0), "TMI_correlation": field(1)})
    assert found == pytest.approx(rankdata(-field(0)) / field(0).size, abs=0.004)


def test_cover_is_told_by_its_names():
    cover = [
        "Qa",
        "Qpcb",
        "TeQr1",
        "Czc",
        "Q4",
        "Colluvium",
        "sand plain",
        "glacial till",
        "第四系",
    ]
    rocks = ["Quartzite", "Qtz vein", "QFP", "sandstone", "tillite", "Ma", "7245"]
    cover += ["Tertiary basalt", "colluvium over granite", "Tertiary lacustrine limestone", "Water"]
    rocks += ["Tertiary granodiorite", "Qp quartz porphyry", "deep-water turbidite"]
    rocks += ["lacustrine shale", "aeolian sandstone", "Glacier Peak stock"]
    assert [name for name in cover + rocks if is_cover_unit(name)] == cover
    maps = ["cover_thickness", "overburden", "outcrop", "depth_to_basement", "Cover", "COVER_M"]
    others = ["outcrop_geology", "geology_under_cover", "dist_to_outcrop", "granite_outcrop"]
    others += ["Cu_outcrop", "overburden_Au_ppb", "land_cover"]
    assert [name for name in maps + others if is_cover_map(name)] == maps


def test_a_distance_is_known_by_its_slope_whatever_its_name(tmp_path, caplog):
    metres = distance_transform_edt(field(0) < 0.5, (40, 25))
    plane = np.add.outer(0 * np.arange(60), 25 * np.arange(80))
    for values, sign in ((metres, -1), (metres / 1000, -1), (metres**2, 1), (plane, 1)):
        found = scored(tmp_path, None, {"granite": values, "faults": 9 * field(1)})
        assert found == pytest.approx(rankdata(sign * values) / values.size, abs=0.01)
    assert "faults: left out" in caplog.text


def test_kinds_of_layer_are_told_by_their_names():
    kinds = {
        "SA_TMI_2020": "magnetics",
        "TMI_VRTP_PseudoGrav": "magnetics",
        "Bouguer anomaly": "gravity",
        "fault_distance": "distance",
        "RAD_K": "radiometrics",
        "Cu_ppm": "geochemistry",
        "magnesium": "geochemistry",
        "ASTER_Green_Vegetation": "surface",
        "AlOH_Group_Content": "spectral",
        "Silica_Index": "spectral",
        "image": "",
        "district": "",
    }
    assert {name: kind_of(name) for name in kinds} == kinds


def test_rank_is_sensitive_only_where_layers_disagree(tmp_path):
    a, b = field(0), field(1)
    scored(tmp_path, None, {"a": a, "b": b}, operator="index", sensitivity=tmp_path / "s.tif")
    found, apart = read_raster(tmp_path / "s.tif").ravel(), abs(rankdata(a) - rankdata(b)) / a.size
    assert found[apart > 0.7].min() > 3 * found[apart < 0.05].mean()
    scored(tmp_path, None, {"a": a, "b": a}, sensitivity=tmp_path / "s.tif")
    assert read_raster(tmp_path / "s.tif").max() < 0.3


def test_deposits_judge_rules_and_do_not_change_the_map(maps, tmp_path):
    (evidence, odds), rules = maps, "gravity: high; magnetics: low"
    known = write_points(tmp_path / "k.gpkg", places(cells := drawn(odds, 40)))
    fuzzyoverlay.run(evidence, tmp_path / "a.tif", rules)
    result = fuzzyoverlay.run(evidence, tmp_path / "b.tif", rules, known=known)
    scores = read_raster(tmp_path / "b.tif").ravel()
    assert (scores == read_raster(tmp_path / "a.tif").ravel()).all()
    auc = roc_auc_score(np.arange(scores.size + 40) < 40, np.r_[scores[cells], scores])
    assert result.values["AUC"] == pytest.approx(auc)

    targets.run(tmp_path / "b.tif", tmp_path / "t.gpkg", known, evidence=evidence)
    found = read(tmp_path / "t.gpkg")
    assert found["tested"].all()
    assert found["chance"].isna().all()
    assert found["skill"][0] == pytest.approx(auc)
    assert found["reasons"].str.contains("high gravity|low magnetics").all()

    fuzzyoverlay.run(evidence, tmp_path / "c.tif", "gravity: low", known=known)
    assert targets.run(tmp_path / "c.tif", tmp_path / "t.gpkg", known).values["COUNT"] == 0


def test_targets_of_rules_that_nothing_judged_say_so(maps, tmp_path):
    fuzzyoverlay.run(maps[0], tmp_path / "s.tif", report=tmp_path / "r.html")
    assert "This map is untested. No rules were given" in (tmp_path / "r.html").read_text("utf-8")
    (shown,) = targets.run(tmp_path / "s.tif", tmp_path / "t.gpkg").layers
    found = read(tmp_path / "t.gpkg")
    assert (shown.title, set(found["status"])) == ("Untested targets", {"untested"})
    assert found[["chance", "skill"]].isna().all(axis=None)
    assert not found["tested"].any()


def test_ground_like_three_deposits_finds_the_others_and_claims_little(maps, tmp_path):
    evidence, odds = maps
    cells = drawn(odds, 100)
    known = write_points(tmp_path / "k.gpkg", places(cells[:3]))
    given = {"known": known, "like": True, "report": tmp_path / "r.html"}
    fuzzyoverlay.run(evidence, tmp_path / "s.tif", **given)
    ranks = rankdata(read_raster(tmp_path / "s.tif")) / odds.size
    assert ranks[cells[3:]].mean() > 0.85
    report = (tmp_path / "r.html").read_text("utf-8")
    assert "too few deposits are known" in report
    assert "interval" not in report
    targets.run(tmp_path / "s.tif", tmp_path / "t.gpkg", known)
    assert read(tmp_path / "t.gpkg")["skill_note"].str.startswith("untested: 3 known").all()


def test_deposits_at_random_seldom_pass_however_they_cluster():
    """With twenty layers, rules that saw these deposits would rank them near the top."""
    grid = ore.Grid(PLACE, (1, *SHAPE))
    layers = grid.to_xarray(**{f"layer{seed}": field(seed)[None] for seed in range(20)})
    overlays = []
    for seed in range(8):
        xy = places(drawn(np.ones(SHAPE), 6, seed))
        known = pd.DataFrame(np.r_[xy, xy + 100, xy - 100], columns=["x", "y"])
        overlays.append(ore.FuzzyOverlay(like=True).fit(layers, known))
    assert np.mean([each.figures_["AUC"] for each in overlays]) == pytest.approx(0.5, abs=0.12)
    assert sum("better than chance" in each.verdict_ for each in overlays) <= 1


def test_a_saved_overlay_keeps_its_percentiles(maps, tmp_path):
    overlay = ore.FuzzyOverlay("gravity: linear p50 to p95; magnetics: low").fit(maps[0])
    overlay.save(tmp_path / "m.orescope")
    north = [write_raster(tmp_path / f"n{n}.tif", field(n)[:20], transform=PLACE) for n in (1, 0)]
    again = ore.load(tmp_path / "m.orescope").predict(
        dict(zip(["magnetics", "gravity"], north, strict=True))
    )
    assert again.equals(overlay.predict().isel(y=slice(20)))
    row = pd.DataFrame({"gravity": field(0)[0], "magnetics": field(1)[0]})
    assert overlay.predict_rows(row) == pytest.approx(again["score"][0].to_numpy())


@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        ("fault_distance: linear 5 to 1 km", "metres or in km"),
        ("fault_distance: small 2", "Did you mean 2 km"),
        ("gravity: linear p50 to 98", "write p98"),
    ],
)
def test_a_unit_that_was_left_out_is_asked_for(tmp_path, rule, hint):
    layers = {"fault_distance": 500.0 * np.indices(SHAPE)[1], "gravity": field(0)}
    paths = [write_raster(tmp_path / f"{n}.tif", v, transform=PLACE) for n, v in layers.items()]
    with pytest.raises(InputError, match=hint):
        fuzzyoverlay.run(paths, tmp_path / "score.tif", rule)
