import geopandas
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import data, drill, vertices

import orescope as ore
from orescope.data.angles import azimuth_of, directions
from orescope.drillholes.trajectory import Trajectories
from orescope.feedback import InputError

COLLAR = "hole,x,y,z A,0,0,100"
SURVEY = "hole,depth,azimuth,dip "
HALVES = "hole,from,to,Cu A,0,50,1 A,50,100,2"


def ends(core):
    return np.array([line.coords[-1] for line in core.geometry])


@pytest.mark.parametrize(
    "stations",
    ["A,0,90,-60 A,100,90,-60", "A,0,90,-60", "A,30,90,-60", 'A,"0","090","-60"', "A,0,90,60"],
)
def test_straight_hole(tmp_path, stations):
    core, _ = drill(tmp_path, COLLAR, SURVEY + stations, HALVES)
    assert_allclose(ends(core)[-1], [50, 0, 13.397], atol=1e-3)


def test_declared_convention_lets_a_hole_go_up(tmp_path):
    core, problems = drill(
        tmp_path, COLLAR, SURVEY + "A,0,90,60", HALVES, dip_convention="negative_down"
    )
    assert_allclose(ends(core)[-1], [50, 0, 186.603], atol=1e-3)
    assert "hole points upward" in set(problems["problem"])


def test_one_upward_hole_among_many_stays_upward(tmp_path):
    holes = "ABCDE"
    core, _ = drill(
        tmp_path,
        "hole,x,y,z " + " ".join(f"{hole},0,0,0" for hole in holes),
        SURVEY + " ".join(f"{hole},0,0,{30 if hole == 'E' else -30}" for hole in holes),
        "hole,from,to " + " ".join(f"{hole},0,10" for hole in holes),
    )
    assert_allclose(ends(core)[:, 2], [-5, -5, -5, -5, 5])


def test_samples_lie_on_the_arc(tmp_path):
    core, _ = drill(tmp_path, COLLAR, SURVEY + "A,100,90,-60 A,0,90,-90", HALVES)
    assert_allclose(ends(core), [[6.508, 0, 100 - 49.431], [25.587, 0, 100 - 95.493]], atol=1e-3)


def test_azimuth_turns_through_north(tmp_path):
    core, _ = drill(tmp_path, COLLAR, SURVEY + "A,0,350,-60 A,100,10,-60", HALVES)
    assert_allclose(ends(core)[-1], [0, 49.365, 100 - 86.821], atol=1e-3)


def test_unsurveyed_hole_is_vertical_and_reported(tmp_path):
    core, problems = drill(tmp_path, COLLAR, None, HALVES)
    assert_allclose(ends(core)[-1], [0, 0, 0], atol=1e-9)
    assert list(problems["problem"]) == ["hole has no survey"]


def test_direction_from_the_collars_with_a_north_correction(tmp_path):
    core, _ = drill(
        tmp_path, "hole,x,y,z,azi,dip A,0,0,100,80,-60", None, HALVES, azimuth_correction=10
    )
    assert_allclose(ends(core)[-1], [50, 0, 13.397], atol=1e-3)


# The WMM2020 report gives a declination of 69.36 degrees at 80 S, 120 W. That is 3 degrees west of
# its zone's meridian, so grid north lies atan(tan 3 sin 80) = 2.95 degrees east of true north.
POLAR = "hole,longitude,latitude,z,{} A,-120,-80,0,{}"


@pytest.mark.parametrize(
    ("collars", "surveys", "expected"),
    [
        (("x0", 0), "hole,dip,Azimuth_Mag,Survey_Date A,-60,10,5/1/2020", 76.4),
        (("Drill_date,Load_date", "2020,1990"), "hole,dip,MagAzi A,-60,10", 76.4),
        (("year", 2020), "hole,dip,Azimuth,Azimuth_Type A,-60,10,MAG", 76.4),
        (("year", 2020), "hole,dip,Azimuth_Mag,Survey_Date A,-60,10,1900-01-01", 76.4),
        (("year", 2020), "hole,dip,Azimuth_Mag_Uncorrected A,-60,10", 76.4),
        (("year", 2020), "hole,dip,Azimuth_Mag_Corrected A,-60,10", 10),
        (("year", 2020), "hole,dip,NAT_Azimuth,Grid A,-60,10,MAG", 10),
        (("year", 2020), "hole,dip,Azimuth,Method A,-60,10,magnetic", 10),
        (("dip,Azimuth_True", "-60,10"), None, 7.05),
    ],
)
def test_azimuths_are_turned_to_grid_north(tmp_path, collars, surveys, expected):
    core, _ = drill(tmp_path, POLAR.format(*collars), surveys, HALVES, crs="EPSG:32711")
    assert azimuth_of(ends(core)[-1] - vertices(core)[0]) == pytest.approx(expected, abs=0.2)


def test_a_magnetic_azimuth_needs_a_place_and_a_date(tmp_path):
    surveys = "hole,dip,Azimuth_Mag A,-60,80"
    with pytest.raises(InputError, match="no place on the Earth"):
        drill(tmp_path, COLLAR, surveys, HALVES)
    with pytest.raises(InputError, match=r"A has no date.*AZIMUTH_CORRECTION: \d"):
        drill(tmp_path, POLAR.format("x0", 0), surveys, HALVES, crs="EPSG:32711")
    core, _ = drill(tmp_path, COLLAR, surveys, HALVES, azimuth_correction=10)
    assert_allclose(ends(core)[-1], [50, 0, 13.397], atol=1e-3)


@pytest.mark.parametrize("is_in_surveys", [False, True])
def test_a_compass_shows_against_the_azimuths_at_the_collars(tmp_path, is_in_surveys):
    def rows(header, *lines):
        return " ".join([header, *(f"{hole},{line}" for hole in "ABCDE" for line in lines)])

    collars = rows("hole,x,y,z,azi,dip", "0,0,100,90,-60")
    surveys = rows(SURVEY.strip(), "30,78,-60", *["0,90,-60"] * is_in_surveys)
    with pytest.raises(InputError, match=r"12 degrees less.*AZIMUTH_CORRECTION to 12\.0"):
        drill(tmp_path, collars, surveys, HALVES)
    core, _ = drill(tmp_path, collars, surveys, HALVES, azimuth_correction=12)
    assert_allclose(ends(core)[-1], [50, 0, 13.397], atol=1e-3)


def test_a_hole_that_cannot_be_aimed_is_left_out_and_not_guessed(tmp_path):
    tables = (
        "hole,x,y,z A,0,0,0 B,50,0,0 C,100,0,0 D,150,0,0 UP,200,0,0",
        SURVEY + "A,0,0,-60 B,0,0,-60 C,0,,-89 D,0,,-60 UP,0,0,60",
        "hole,from,to A,0,9 C,0,9 D,0,9 UP,0,9",
    )
    core, problems = drill(tmp_path, *tables)
    assert list(core["hole"]) == ["A", "C"]
    found = problems.set_index("problem")["hole"]
    assert (found["hole has no azimuth"], found["hole points into the air"]) == ("D", "UP")
    assert "UP" in set(drill(tmp_path, *tables, dip_convention="negative_down")[0]["hole"])


def test_collars_in_feet_keep_their_unit_when_they_are_reprojected():
    place = geopandas.points_from_xy([900_000], [600_000], [1000])
    collars = geopandas.GeoDataFrame({"hole": ["A"]}, geometry=place, crs="EPSG:2223")
    assays = pd.DataFrame([{"hole": "A", "from": 0, "to": 100}])
    core = ore.desurvey(collars, None, assays, "EPSG:26912")
    assert_allclose(vertices(core)[:, 2], [304.8, 274.32])


def test_depths_in_feet(tmp_path):
    core, _ = drill(tmp_path, COLLAR, None, "hole,from~(ft),to~(ft) A,0,100")
    assert_allclose(ends(core), [[0, 0, 100 - 30.48]], atol=1e-9)


def test_ids_are_text(tmp_path):
    core, problems = drill(
        tmp_path,
        "hole,x,y,z 007,1,0,0 7,2,0,0 DH1,3,0,0",
        None,
        "hole,from,to 7,0,1 007,0,1 dh1~,0,1 X,0,1",
    )
    assert dict(zip(core["hole"], ends(core)[:, 0], strict=True)) == {"007": 1, "7": 2, "DH1": 3}
    rows = problems.groupby("problem")["row"].agg(list)
    assert rows["hole id spelled differently"] == [4]
    assert rows["hole has no collar"] == [5]


def test_ids_are_text_when_all_are_numerals(tmp_path):
    core, _ = drill(
        tmp_path,
        "hole,x,y,z 007,1,0,0 7,2,0,0 7.0,3,0,0",
        None,
        "hole,from,to 007,0,1 7,0,1 7.0,0,1",
    )
    assert list(core["hole"]) == ["007", "7", "7.0"]


def test_ids_that_differ_by_case_stay_apart_when_both_have_collars(tmp_path):
    core, _ = drill(
        tmp_path, "hole,x,y,z dh1,1,0,0 DH1,2,0,0", None, "hole,from,to dh1,0,1 DH1,0,1"
    )
    assert list(ends(core)[:, 0]) == [1, 2]


def test_columns_can_be_chosen(tmp_path):
    tables = "p,q,r,s A,0,0,100", "p,q,r,s A,0,90,-60", "p,q,r A,0,100"
    with pytest.raises(InputError, match=r"'collars\.csv' has no hole column"):
        drill(tmp_path, *tables)
    roles = [
        "collar_hole",
        "x",
        "y",
        "z",
        "survey_hole",
        "depth",
        "azimuth",
        "dip",
        "interval_hole",
        "from",
        "to",
    ]
    chosen = {f"{role}_field": name for role, name in zip(roles, "pqrspqrspqr", strict=True)}
    assert_allclose(ends(drill(tmp_path, *tables, **chosen)[0]), [[50, 0, 13.397]], atol=1e-3)


@pytest.mark.parametrize(
    ("rows", "problem", "row", "detail"),
    [
        ("A,0,2,1 A,1,3,1", "overlap", 3, "1 m"),
        ("A,0,2,1 A,0,2,3", "interval repeated", 3, "2 m"),
        ("A,0,2,1 A,5,6,1", "gap", 3, "3 m"),
        ("A,0,2,1 A,4,3,1", "depths unusable", 3, "from '4' to '3'"),
        ("A,0,52,1", "interval past the hole's end", 2, "2 m"),
        ("A,2,4,1 A,0,2,1", "rows out of order", 3, ""),
        ("A,0,2,1 A,2,40,", "blank row", 3, "38 m"),
        ("A,0,2,1 A,2,4,lost", "not a number", 3, "Cu = lost"),
    ],
)
def test_problems_name_their_hole_and_row(tmp_path, rows, problem, row, detail):
    _, problems = drill(tmp_path, "hole,x,y,z,eoh A,0,0,100,50", None, f"hole,from,to,Cu {rows}")
    found = problems[problems["problem"] == problem]
    assert found[["hole", "row", "detail"]].to_numpy().tolist() == [["A", row, detail]]


def test_assay_codes(tmp_path):
    cells = ["<0.01", ">10", "NS", "-999", "-0.02", "0", "0.5"]
    rows = " ".join(f"A,{top},{top + 1},{cell}" for top, cell in enumerate(cells))
    core, problems = drill(tmp_path, COLLAR, SURVEY + "A,0,0,-90", f"hole,from,to,Cu {rows}")
    assert_allclose(core["Cu"], [0.005, 10, np.nan, np.nan, 0.01, 0, 0.5])
    assert set(problems["row"]) == {2, 3, 4, 5, 6}


def test_one_bad_hole_does_not_stop_the_rest(tmp_path):
    core, problems = drill(
        tmp_path,
        "hole,x,y,z A,0,0,100 B,,0,100 C,0,0,1 C,90,0,1",
        SURVEY + "A,0,90,-60 A,50,999,-60 A,99999,90,-60",
        "hole,from,to A,0,100 B,0,1 C,0,1",
    )
    assert_allclose(ends(core), [[50, 0, 13.397]], atol=1e-3)
    assert set(problems["problem"]) >= {
        "collar has no position",
        "collars disagree",
        "station unusable",
        "station past the hole's end",
    }


def test_degrees_are_projected_or_refused(tmp_path):
    collars = "hole,longitude,latitude,z A,15,0,100"
    with pytest.raises(InputError, match="is in degrees"):
        drill(tmp_path, collars, None, HALVES)
    core, _ = drill(tmp_path, collars, None, HALVES, crs="EPSG:32633")
    assert_allclose(vertices(core)[0], [500_000, 0, 100], atol=1e-6)


def well_ends(folder, depth, inclination, azimuth):
    stations, intervals = folder / "stations.csv", folder / "lengths.csv"
    pd.DataFrame({"hole": "A", "MD": depth, "Inc": inclination, "Azi": azimuth}).to_csv(
        stations, index=False
    )
    pd.DataFrame({"hole": "A", "from": 0, "to": depth[1:]}).to_csv(intervals, index=False)
    return ends(drill(folder, "hole,x,y,z A,0,0,0", stations, intervals)[0])


@pytest.mark.parametrize("well", ["well9", "well10"])
def test_published_wells(tmp_path, well):
    rows = pd.read_csv(data(f"reference/min_curvature/{well}.csv")).to_numpy()
    depth, inclination, azimuth, down, _, north, east = rows.T
    found = well_ends(tmp_path, (depth - depth[0]) * 0.3048, inclination, azimuth)
    scale = 0.99975273  # of the map that the offsets were published on
    expected = np.c_[east / scale, north / scale, -down * 0.3048]
    assert_allclose(found, (expected - expected[0])[1:], atol=1e-4)


def test_published_survey_report(tmp_path):
    path = data("reference/min_curvature/Well_Surveys_Projected_to_TD.csv")
    depth, inclination, azimuth, down, north, east = (
        pd.read_csv(path, skiprows=4, nrows=80).iloc[:, 1:7].to_numpy(float).T
    )
    assert_allclose(
        well_ends(tmp_path, depth, inclination, azimuth), np.c_[east, north, -down][1:], atol=0.06
    )


@pytest.mark.parametrize(
    ("files", "rows", "holes"),
    [
        (("copper_creek/collar", "copper_creek/survey", "copper_creek/assay"), 67_321, 488),
        (("copper_creek/collar", "copper_creek/survey", "copper_creek/lithology"), 7_150, 440),
        (
            ("wolfpass/Wolfpass_collar", "wolfpass/Wolfpass_survey", "wolfpass/Wolfpass_WP_assay"),
            8_332,
            55,
        ),
    ],
)
def test_real_databases_import_with_no_overrides(tmp_path, files, rows, holes):
    core, problems = drill(tmp_path, *(data(f"drill/{name}.csv") for name in files))
    left_out = (problems["action"] == "Row left out.").sum()
    assert (len(core) + left_out, core["hole"].nunique()) == (rows, holes)
    assert left_out < 0.002 * rows
    assert np.mean([line.coords[0][2] >= line.coords[-1][2] for line in core.geometry]) > 0.95


@given(
    st.lists(
        st.tuples(st.floats(1, 60), st.floats(0, 360), st.floats(-90, -20)), min_size=1, max_size=6
    )
)
def test_a_path_is_as_long_as_its_depth(stations):
    step, azimuth, dip = np.array(stations).T
    paths = Trajectories(
        np.zeros((1, 3)), np.zeros(len(step), int), step.cumsum(), directions(azimuth, dip)
    )
    depths = np.linspace(0, step.sum() + 10, 20_000)
    walked = np.linalg.norm(np.diff(paths.at(np.zeros(len(depths), int), depths), axis=0), axis=1)
    assert_allclose(walked, np.diff(depths), rtol=1e-3)
