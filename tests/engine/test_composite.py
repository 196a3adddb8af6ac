import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import composites, drill, read, vertices

from orescope.drillholes.composite import Overlay, Spans, cut, sampled_runs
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
