import re

import numpy as np
import pandas as pd
import pytest
from geopandas.testing import assert_geodataframe_equal
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import composites, drill, read, vertices

import orescope as ore
from orescope.drillholes.spans import Overlay, Spans, cut, sampled_runs
from orescope.feedback import InputError
from orescope.jobs import composite


@pytest.mark.parametrize(
    ("rows", "grade", "coverage"),
    [
        ("A,0,1,1 A,1,4,5", 4, 1),
        ("A,0,1,2 A,2,4,5", 4, 0.75),
        ("A,0,1,2 A,1,2,-999 A,2,4,5", 4, 0.75),
        ("A,0,1,<0.01 A,1,2,0.015", 0.010, 1),
        ("A,0,2,1 A,1,3,3", 2, 1),
        ("A,0,4,3 A,0,4,", 3, 1),
    ],
)
def test_grades_are_weighted_by_sampled_length(tmp_path, rows, grade, coverage):
    found = composites(tmp_path, f"hole,from,to,Cu {rows}", 4)
    assert_allclose(found[["Cu", "Cu_coverage"]], [[grade, coverage]])


def test_each_element_has_its_own_length(tmp_path):
    found = composites(tmp_path, "hole,from,to,Cu,Au,Ag A,0,1,1,,7 A,1,4,5,2,", 4)
    assert_allclose(found[["Cu", "Au", "Ag", "Ag_coverage"]], [[4, 2, np.nan, 0.25]])


def test_text_takes_the_majority_by_length(tmp_path):
    found = composites(tmp_path, "hole,from,to,Cu,rock A,0,.5,1,a A,.5,1,1,a A,1,4,1,b", 4)
    assert list(found["rock"]) == ["b"]


def test_a_uniform_grade_stays_at_its_cutoff(tmp_path):
    rows = " ".join(f"A,{top * 0.7:.1f},{(top + 1) * 0.7:.1f},0.3" for top in range(100))
    assert set(composites(tmp_path, f"hole,from,to,Cu {rows}", 3)["Cu"]) == {0.3}


def test_a_composite_lies_on_the_arc(tmp_path):
    drill(
        tmp_path,
        "hole,x,y,z A,0,0,0",
        "hole,depth,azimuth,dip A,0,90,-90 A,100,90,-60",
        "hole,from,to,Cu A,0,100,1",
    )
    composite.run(tmp_path / "core.gpkg", tmp_path / "out.gpkg", length=100)
    assert_allclose(vertices(read(tmp_path / "out.gpkg")), [[6.508, 0, -49.431]], atol=1e-3)


def test_too_many_composites_are_refused(tmp_path):
    with pytest.raises(InputError, match="Use a longer one"):
        composites(tmp_path, "hole,from,to,Cu A,0,100,1", 1e-6)


@given(
    st.lists(
        st.tuples(st.integers(0, 900), st.integers(1, 900), st.floats(0, 20)),
        min_size=1,
        max_size=30,
    ),
    st.floats(0.3, 25),
    st.booleans(),
)
def test_metal_is_conserved(rows, length, merge_ends):
    gap, width, grade = np.array(rows).T / 100
    bottom = (gap + width).cumsum()
    intervals = Spans(np.arange(len(rows)) // 10, bottom - width, bottom)
    mean, sampled = Overlay(
        intervals, cut(sampled_runs(intervals, length), length, merge_ends)
    ).mean(grade)
    assert np.nansum(mean * sampled) == pytest.approx(grade @ width)
    assert sampled.sum() == pytest.approx(width.sum())


def logs(folder, rows):
    (folder / "logs").mkdir()
    drill(folder / "logs", "hole,x,y,z B,50,0,100 A,0,0,100", None, f"hole,from,to,rock {rows}")
    return folder / "logs" / "core.gpkg"


def test_composites_break_at_contacts_and_not_between_rows_of_one_rock(tmp_path):
    geology = logs(tmp_path, "A,0,1,p A,1,3,p A,3,9,q B,0,50,r")
    found = composites(tmp_path, "hole,from,to,Cu A,0,2,1 A,2,4,4 A,4,10,7", 5, geology=geology)
    assert found[["from_depth", "to_depth", "Cu"]].to_numpy().tolist() == [
        [0, 3, 2],
        [3, 8, 6.4],
        [8, 9, 7],
        [9, 10, 7],
    ]
    assert list(found["rock"].fillna("")) == ["p", "q", "q", ""]


def test_contacts_in_the_assay_table_itself(tmp_path):
    found = composites(
        tmp_path, "hole,from,to,Cu,zone A,0,2,1,10 A,2,4,4,20", 5, domain_field="ZONE"
    )
    assert found[["Cu", "zone"]].to_numpy().tolist() == [[1, "10"], [4, "20"]]


@pytest.mark.parametrize("written", ["au = 4", "4", "Au=4,0;"])
def test_top_cuts_say_what_metal_they_remove(tmp_path, caplog, written):
    caplog.set_level("INFO")
    found = composites(
        tmp_path,
        "hole,from,to,Au,SG A,0,3,2,5 A,3,4,14,5",
        4,
        top_cuts=written,
        report=tmp_path / "r.html",
    )
    assert_allclose(found[["Au", "SG"]], [[2.5, 5]])
    assert "removes 50.0% of the metal" in caplog.text


@pytest.mark.parametrize("written", ["Pt = 4", "Au = high", "Au = p101", "Au = 1,000"])
def test_bad_top_cuts_are_named(tmp_path, written):
    fault = "'Pt', which is not a column" if "Pt" in written else "cannot be read"
    with pytest.raises(InputError, match=fault):
        composites(tmp_path, "hole,from,to,Au A,0,3,2", 4, top_cuts=written)


def test_unsampled_core_can_count_as_background(tmp_path):
    collars = "hole,x,y,z,eoh A,0,0,0,20 B,9,0,0,10 C,18,0,0,10"
    assays = "hole,from,to,Cu,Au,SG A,2,4,5,1,3 A,2,4,,,3 A,4,6,,1,3 A,10,13,5,1,3 B,0,10,,2,3"
    drill(tmp_path, collars, None, assays, background="0", report=tmp_path / "r.html")
    composite.run(tmp_path / "core.gpkg", tmp_path / "out.gpkg", length=20, min_coverage=0)
    # The sample at 4 m was not analysed for copper, so it is like the other samples, at 5.
    assert_allclose(
        read(tmp_path / "out.gpkg")[["Cu", "Au", "SG"]], [[1.75, 0.35, 3], [np.nan, 2, 3]]
    )
    selective = pd.Series(
        re.findall(
            r"<td[^>]*>(.*?)</td>", (tmp_path / "r.html").read_text("utf-8").split("Selective")[1]
        )
    )
    assert list(selective[:6]) == ["Cu", "1", "25", "5", "1.25", "300"]


def test_frames_give_what_the_tools_give(example):
    tables = (
        pd.read_csv(example.folder / f"{name}.csv") for name in ("collars", "surveys", "assays")
    )
    core = ore.desurvey(*tables, crs="EPSG:32645")
    for made, path in ((core, example.core), (ore.composite(core, length=10), example.samples)):
        assert_geodataframe_equal(made, read(path), check_dtype=False)


@pytest.mark.parametrize("wrong", [{"length": 0}, {"short_ends": "Merge"}, {"min_coverage": 200}])
def test_a_wrong_setting_is_refused_by_name(example, wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        ore.composite(example.core, **wrong)
