import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import data, drill, read, vertices

import orescope
from orescope.drillholes.intercepts import pick
from orescope.drillholes.spans import Spans
from orescope.examples.planted import Planted
from orescope.jobs import intercepts


def picked(folder, grades, **options):
    """Of metre samples, at a cut-off of 1."""
    rows = " ".join(f"A,{top},{top + 1},{grade}" for top, grade in enumerate(grades.split()))
    drill(folder, "hole,x,y,z A,0,0,100 B,5,0,100", None, f"hole,from,to,Cu {rows} B,0,1,0")
    intercepts.run(folder / "core.gpkg", "Cu", 1, folder / "i.gpkg", **options)
    return read(folder / "i.gpkg")


@pytest.mark.parametrize(
    ("grades", "expected"),
    [
        ("0 2 4 0", [[1, 3, 3]]),
        ("0 9 0", []),
        ("3 3 0 0 0 3 3", [[0, 7, 12 / 7]]),
        ("3 3 0 0 0 0 3 3", [[0, 2, 3], [6, 8, 3]]),
        ("1 1 0 1 1", [[0, 2, 1], [3, 5, 1]]),
        ("1 1 0 1 1 0 8", [[0, 7, 12 / 7]]),
        ("2 2 2 2 2 NS 4 4 4 4 4", [[0, 11, 3]]),
        ("9 9 NS NS NS 9 9", [[0, 2, 9], [5, 7, 9]]),
        ("1 1 NS 1 1", [[0, 2, 1], [3, 5, 1]]),
    ],
)
def test_picking(tmp_path, grades, expected):
    assert_allclose(
        picked(tmp_path, grades)[["from_depth", "to_depth", "Cu"]].astype(float),
        np.reshape(expected, (-1, 3)),
    )


def test_an_intercept_is_drawn_where_it_is(tmp_path):
    found = picked(tmp_path, "0 2 0.5 4 0")
    assert_allclose(vertices(found)[[0, -1]], [[0, 0, 99], [0, 0, 96]], atol=1e-9)
    assert_allclose(found[["length", "waste_length", "grade_length"]], [[3, 1, 6.5]])


@given(st.lists(st.sampled_from([0, 0.5, 1, 3, 9]), min_size=2, max_size=60), st.integers(0, 4))
def test_intercepts_hold_all_ore_and_average_the_cutoff(grades, max_waste):
    grades, top = np.array(grades, float), np.arange(len(grades)) % 20.0
    hole = np.arange(len(grades)) // 20
    found, held = (
        pick(Spans(hole, top, top + 1), grades, 1, 0, max_waste),
        np.zeros(len(grades), int),
    )
    for each in zip(found.hole, found.top, found.bottom, strict=True):
        rows = (hole == each[0]) & (top >= each[1]) & (top < each[2])
        held += rows
        assert min(grades[rows].mean(), grades[rows][0], grades[rows][-1]) >= 1
        assert np.diff(np.flatnonzero(grades[rows] >= 1)).max(initial=0) <= max_waste + 1
    assert (held[grades >= 1] == 1).all()


@pytest.mark.parametrize(
    ("grades", "including", "expected"),
    [
        ("1 1 1 30 1 1", None, [[3, 4, 30]]),
        ("5 5 5 5 5 5", None, []),
        ("1 " * 30 + "3 1", None, []),  # twice the grade, but little of the metal
        ("1 4 4 1 1 1 1 5 5 1 1 1 1 9", 4, [[1, 3, 4], [7, 9, 5]]),
        ("5 5 5", 4, []),
    ],
)
def test_richer_parts_are_listed_under_their_intercept(tmp_path, grades, including, expected):
    picked(tmp_path, grades, including=including, table=tmp_path / "t.gpkg")
    table = read(tmp_path / "t.gpkg")
    assert list(table["interval"]) == ["intercept", *["including"] * len(expected), ""]
    assert_allclose(table[["from_depth", "to_depth", "Cu"]][1:-1], np.reshape(expected, (-1, 3)))
    assert list(table["note"].iloc[[0, -1]]) == [
        "open: no assays below",
        "no significant intercept",
    ]


def test_the_cutoff_can_be_an_equivalent_grade(tmp_path):
    assays = "hole,from,to,Zn_pct,Pb_pct A,0,2,2,4 A,2,4,5,NS A,4,6,2,1 A,6,8,NS,9"
    drill(tmp_path, "hole,x,y,z A,0,0,100", None, assays)
    options = {"equivalent": "Pb = 0.5", "report": tmp_path / "r.html"}
    intercepts.run(tmp_path / "core.gpkg", "Zn_pct", 3, tmp_path / "i.gpkg", **options)
    assert_allclose(read(tmp_path / "i.gpkg")[["to_depth", "ZnEq_pct", "Zn_pct"]], [[4, 4.5, 3.5]])
    page = (tmp_path / "r.html").read_text("utf-8")
    for words in (
        "4.0 m at 4.50% ZnEq",
        "Zn_pct + 0.5 × Pb_pct",
        "Pb_pct was not assayed in 1 of the 2",
    ):
        assert words in page


INCLINED = "hole,x,y,z,azimuth,dip,depth A,10,20,100,70,-60,90 B,50,0,95,0,-90,40 C,9,9,9,200,5,30"


@pytest.mark.parametrize(
    ("dip", "direction", "share"),
    [
        (30, 250, 1),
        (90, 70, 0.5),
        (0, None, 0.866),
        (60, 70, 0),
        (90, 10, 0.25),
        (None, None, np.nan),
    ],
)
def test_true_width_is_across_the_plane_that_is_given(tmp_path, dip, direction, share):
    core, _ = drill(tmp_path, INCLINED, None, "hole,from,to,Cu A,10,20,2")
    found = orescope.intercepts(core, "Cu", 1, plane_dip=dip, dip_direction=direction)
    assert_allclose(found["true_width"], 10 * share, atol=0.005)


@pytest.mark.parametrize("wrong", [{"plane_dip": 60}, {"dip_direction": 60}, {"including": 1}])
def test_half_a_plane_or_a_low_including_is_refused(tmp_path, wrong):
    with pytest.raises(orescope.InputError, match=r"Give both|must be over"):
        picked(tmp_path, "2 2", **wrong)


def planted(kind):
    deposit = Planted(kind, 7)
    tables = deposit.drill(40)
    core = orescope.desurvey(tables["collars"], tables["surveys"], tables["assays"], 32645)
    return deposit, orescope.intercepts(core, deposit.style.field, deposit.style.cutoff)


def test_the_true_width_of_a_folded_lens_is_found():
    deposit, found = planted("folded")
    top, bottom = (
        vertices(found.assign(geometry=shapely.get_point(found.geometry, end))) for end in (0, -1)
    )
    across = [
        deposit._unfolded(top + step)[:, 2] - deposit._unfolded(top)[:, 2] for step in np.eye(3)
    ]
    truth = np.abs(np.vecdot(bottom - top, np.transpose(across))) / np.linalg.norm(across, axis=0)
    errors = (found["true_width"] / truth - 1).abs()
    assert errors.notna().mean() > 0.7
    assert errors.median() < 0.06 < (found["length"] / truth - 1).median()


@pytest.mark.parametrize("kind", ["porphyry", "pipe"])
def test_a_body_that_is_no_sheet_has_no_true_width(kind):
    found = planted(kind)[1]
    assert len(found) > 10
    assert found["true_width"].isna().all()


def test_one_fence_of_holes_shows_no_strike(tmp_path):
    collars = " ".join(f"{h},{30 * h},{h % 3},100,90,-60" for h in range(9))
    assays = " ".join(f"{h},{40 + 9 * h},{45 + 9 * h},2" for h in range(9))
    core, _ = drill(
        tmp_path, f"hole,x,y,z,azimuth,dip {collars}", None, f"hole,from,to,Cu {assays}"
    )
    assert orescope.intercepts(core, "Cu", 1)["true_width"].isna().all()


def test_a_hole_of_no_known_length_gets_no_depth(tmp_path):
    traces, collars = tmp_path / "t.gpkg", "hole,x,y,z,azimuth,dip A,0,0,0,70,-60 B,9,0,0,70,-60"
    drill(tmp_path, collars, None, "hole,from,to,Cu A,0,5,2", traces=traces)
    given = tmp_path / "core.gpkg", "Cu", 1, tmp_path / "i.gpkg"
    intercepts.run(*given, traces=traces, collars=tmp_path / "c.gpkg")
    found = read(tmp_path / "c.gpkg")[["easting", "azimuth", "dip", "total_depth"]]
    assert_allclose(found, [[0, 70, -60, np.nan], [9, np.nan, np.nan, np.nan]])


def test_the_collar_table_repeats_the_collars_and_guesses_none(tmp_path):
    assays = "hole,from,to,Cu A,10,20,2 B,0,5,0.1"
    drill(tmp_path, INCLINED, None, assays, traces=tmp_path / "t.gpkg", unsampled="unknown")
    given = tmp_path / "core.gpkg", "Cu", 1, tmp_path / "i.gpkg"
    intercepts.run(*given, traces=tmp_path / "t.gpkg", collars=tmp_path / "c.gpkg")
    table = read(tmp_path / "c.gpkg")
    rows = [row.split(",")[1:] for row in INCLINED.split()[1:]]
    assert_allclose(table.loc[:, "easting":"total_depth"], np.array(rows, float))
    assert list(table["result"]) == ["intercept", "no significant intercept", "no assays"]
    intercepts.run(*given, collars=tmp_path / "d.gpkg", report=tmp_path / "r.html")
    assert_allclose(
        read(tmp_path / "d.gpkg")[["easting", "total_depth"]], [[np.nan] * 2, [50, np.nan]]
    )
    with pytest.raises(orescope.InputError, match="has no trace of A"):
        intercepts.run(*given, traces=read(tmp_path / "t.gpkg")[1:])


def test_copper_creeks_published_intercepts(tmp_path):
    assays = pd.read_csv(data("drill/copper_creek/assay.csv"))
    published = pd.read_csv(data("reference/copper_creek_intercepts/intercepts.csv"))
    parts = []
    for number, (hole, top, bottom) in published.iloc[:, :3].iterrows():
        rows = assays[
            (assays.hole_ID == hole) & (assays.depth_to > top) & (assays.depth_from < bottom)
        ]
        parts.append(
            rows.assign(
                hole_ID=number,
                depth_from=rows.depth_from.clip(top),
                depth_to=rows.depth_to.clip(upper=bottom),
            )
        )
    pd.concat(parts).to_csv(tmp_path / "a.csv", index=False)
    drill(
        tmp_path,
        "hole,x,y,z " + " ".join(f"{number},0,0,0" for number in range(10)),
        None,
        tmp_path / "a.csv",
    )
    intercepts.run(tmp_path / "core.gpkg", "Cu_pct", 0, tmp_path / "i.gpkg")
    found = read(tmp_path / "i.gpkg")
    for field in ("Cu_pct", "Ag_ppm", "Au_ppm", "Mo_pct"):
        quoted = published[f"calc_{field}"].dropna()
        assert_allclose(found[field][quoted.index], quoted, atol=5e-5)
    assert_allclose(found["length"] * found["coverage"], published["assayed_length"], atol=1e-3)
