"""Tables that the last release misread or refused, and others of their kinds."""

import inspect

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pyproj import CRS, Transformer
from support import case, data, drill, read, table, vertices, write_points, write_raster

from orescope.feedback import InputError
from orescope.io.points import read_points
from orescope.io.tables import read_table
from orescope.jobs import composite, exportblocks, geochemistry, gradetonnage, importblocks, krige
from orescope.toolbox.declare import job

COLLAR = "hole,x,y,z,azimuth,dip A,500000,7000000,400,90,-60"
ASSAY = "hole,from,to,Cu A,0,100,1"


def drilled(folder, name, collars="collars.csv", surveys=None, intervals="assays.csv", **options):
    files = (each and case(name) / each for each in (collars, surveys, intervals))
    return drill(folder, *files, **options)[0]


def soils(folder, path, **options):
    geochemistry.run(path, folder / "soils.gpkg", **options)
    return read(folder / "soils.gpkg")


def elements(found):
    return [name.removesuffix("_anomaly") for name in found if name.endswith("_anomaly")]


@pytest.fixture(autouse=True)
def whole_log(caplog):
    caplog.set_level("INFO", "orescope")


@pytest.mark.parametrize(
    ("name", "files", "toe"),
    [
        ("magnetic-azimuth-preferred", ["collars.csv", "surveys.csv"], [500150, 7e6, 140.2]),
        ("magnetic-azimuth-preferred", ["collars.csv", "surveys_mga.csv"], [500150, 7e6, 140.2]),
        *(
            ("grid-suffixed-headers", [f"collars_{each}.csv", "surveys.csv"], [500150, 7e6, 140.2])
            for each in "abcd"
        ),
        ("degree-sign-azimuth", ["collars.csv", "surveys.csv"], [950, 1000, 13.4]),
        ("two-hole-id-columns", ["collars.csv", None, "logs.csv"], [500000, 7e6, 380]),
        ("first-row-blank", ["collars.csv"], [0, 0, 94]),
        ("units-row-feet", ["collars.csv"], [640115.24, 3250000, 373.6]),
        ("ordinary-refusals", ["fr.csv"], [640050, 3250000, 313.4]),
        ("survey-template-header-rows", ["collars.txt"], [500150, 7e6, 140.2]),
        ("survey-template-header-rows", ["collars_long_header.txt"], [500000, 7e6, 100]),
    ],
)
def test_toes(tmp_path, name, files, toe):
    core = drilled(tmp_path, name, *files)
    assert_allclose(vertices(core)[-1], toe, rtol=0, atol=0.05)
    assert (core.crs and core.crs.to_epsg()) == (28350 if "template" in name else None)


def test_the_log_names_what_was_used_and_what_was_not(tmp_path, caplog):
    drilled(tmp_path, "magnetic-azimuth-preferred", surveys="surveys.csv")
    assert "azimuth from 'NAT_Azimuth'. Not used for that: 'Azimuth_MAG'" in caplog.text


def test_azimuths_are_those_of_the_collars_grid(tmp_path):
    surveys = "hole,depth,dip,MGA_Azimuth,Local_Azimuth A,0,-60,90,0"
    national = drill(tmp_path, "hole,x,y,z A,500000,7000000,0", surveys, ASSAY)[0]
    local = drill(tmp_path, "hole,x,y,z A,5000,10000,0", surveys, ASSAY)[0]
    assert_allclose(np.ptp(vertices(national), axis=0)[:2], [50, 0], atol=1e-6)
    assert_allclose(np.ptp(vertices(local), axis=0)[:2], [0, 50], atol=1e-6)


def test_each_table_joins_on_the_id_that_it_has(tmp_path):
    collars = "HoleId,CollarID,x,y,z N1,2,0,0,0 N2,1,90,0,0"
    core, problems = drill(
        tmp_path, collars, "BHID,depth,dip N1,0,-90 N2,0,-90", "hole,from,to 1,0,5"
    )
    assert (list(core["hole"]), vertices(core)[0, 0]) == (["N2"], 90)
    assert set(problems["problem"]) == {"hole has no intervals"}


def test_doglegs_and_spikes_at_tom(tmp_path):
    _, found = drill(
        tmp_path, *(data(f"drill/tom_zone/{n}.csv") for n in ("collar", "survey", "assay"))
    )
    bends = found[found["problem"].isin(["impossible dogleg", "station out of line"])]
    listed = set(zip(bends["problem"], bends["hole"], bends["depth"].round(), strict=True))
    assert ("impossible dogleg", "TS078", 46) in listed
    assert ("station out of line", "TS22-003", 81) in listed
    assert len(listed) < 15  # of 7,687 stations


def test_a_spike_is_left_out_and_a_steady_curve_is_kept(tmp_path):
    def toe(*azimuths):
        rows = " ".join(f"A,{10 * i},{azimuth},-50" for i, azimuth in enumerate(azimuths))
        core, found = drill(tmp_path, "hole,x,y,z A,0,0,0", f"hole,at,azi,dip {rows}", ASSAY)
        return vertices(core)[-1], list(found["problem"])

    spiked, problems = toe(90, 90, 105, 90, 90)
    assert_allclose(spiked, toe(90)[0], atol=1e-9)
    assert (problems, toe(90, 98, 106, 114)[1]) == (["station out of line"], [])


def test_a_fan_with_positive_dips_is_ambiguous(tmp_path):
    with pytest.raises(InputError, match=r"up or down\. Set DIP_CONVENTION"):
        drilled(tmp_path, "upward-fan")
    core = drilled(tmp_path, "upward-fan", dip_convention="negative_down")
    assert core.geometry[0].coords[-1][2] == pytest.approx(496.6, abs=0.05)
    fan = "hole,x,y,z,azi,dip A,0,0,0,90,{} B,0,0,0,90,70"
    with pytest.raises(InputError, match="up or down"):
        drill(tmp_path, fan.format(10), None, ASSAY)
    drive = "hole,x,y,z,azi,dip A,0,0,0,90,60 B,20,0,0,90,10 C,40,0,0,90,25"
    with pytest.raises(InputError, match="up or down"):
        drill(tmp_path, drive, None, ASSAY)
    assert vertices(drill(tmp_path, fan.format(50), None, ASSAY)[0])[-1, 2] < 0  # from one pad


def test_chinese_axes(tmp_path):
    core = drilled(tmp_path, "collar-axes", "chinese.csv", crs="EPSG:4527")
    assert_allclose(vertices(core)[0], [39_500_000, 3_250_000, 400])
    with pytest.raises(InputError, match="as if X were the northing"):
        drilled(tmp_path, "collar-axes", "chinese.csv")
    with pytest.raises(InputError, match="look like degrees"):
        drilled(tmp_path, "collar-axes", "degrees.csv")


@pytest.mark.parametrize(
    ("collars", "crs", "message"),
    [
        ("hole,x,y,z A,-70.512,-23.104,9 B,-69.1,-24.37,9", 32719, "look like degrees"),
        ("hole,East,North,z A,-30.01,135.01,9 B,-30.02,135.03,9", None, "look like degrees"),
        ("hole,x,y,z A,7000000,500000,9", 28350, "east and north swapped"),
        ("hole,lon,lat,z A,-30.01,135.01,9", 28353, "east and north swapped"),
        ("hole,x,y,z A,39500000,3250000,9", 4526, "Check the CRS and its zone"),
        ("hole,x,y,z A,500000,3250000,9", 28350, "Check the CRS and its zone"),
        ("hole,MGA_Z51_E,MGA_Z51_N,z A,500000,7000000,9", 28350, "says zone 51"),
        ("hole,x,y,UTM_Zone,z A,500000,7000000,51J,9", 28350, "says zone 51"),
        ("hole,Zone,x,y,z A,50,790000,7e6,9 B,51,210000,7e6,9", None, "zones 50, 51"),
        ("hole,x,y,z,lon,lat A,500000,7000000,9,123,-27.12", 28350, "far from its 'lon'"),
        ("hole,x_ft,y_ft,z A,500000,7000000,9", 28350, "is in ft, but"),
        ("hole,x,y,z A,15028000,-3503000,9", 3857, "UTM zone"),
        ("hole,x,y,z A,15028000,-3483000,9", 3395, r"15\.\d% too long"),
    ],
)
def test_misplaced_collars_are_refused(tmp_path, collars, crs, message):
    with pytest.raises(InputError, match=message):
        drill(tmp_path, collars, None, ASSAY, crs=crs and f"EPSG:{crs}")


@pytest.mark.parametrize(
    ("collars", "crs"),
    [
        ("hole,Zone,x,y,z A,1,500000,7000000,9 B,2,500100,7000000,9", 28350),
        ("hole,x,y,z,lon,lat A,500000,7000000,9,117,27.12", 28350),
        ("hole,Local_E,Local_N,E,N,X,Y,z A,1,2,5000,9000,500000,7000000,9", 28350),
        ("hole,East_km,North_km,z A,500,7000,9", 28350),
        ("hole,lon,lat,z A,117°E,27°07'20.9\"S,9", 28350),
    ],
)
def test_well_placed_collars_pass(tmp_path, collars, crs):
    core, _ = drill(tmp_path, collars, None, ASSAY, crs=f"EPSG:{crs}")
    assert_allclose(vertices(core)[0], [500_000, 7e6, 9], rtol=0, atol=15)


@pytest.mark.parametrize(
    ("crs", "place"),
    [
        (26191, (-6, 33)),
        (27572, (2, 46)),
        (31281, (10, 47)),
        (2053, (29, -26)),
        (3460, (179.9, -17)),
    ],
)
def test_national_grids_of_other_kinds_pass(caplog, crs, place):
    """In grads, from another meridian, facing south, and on the date line."""
    x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(*place)
    frame = pd.DataFrame({"east": [x], "north": [y], "lon": place[0], "lat": place[1]})
    assert read_points(frame, crs=CRS(crs)).xyz.tolist() == [[x, y, 0]]
    assert "far from" not in caplog.text


def test_web_mercator_is_refused_or_projected(tmp_path):
    with pytest.raises(InputError, match=r"too long.*UTM zone"):
        krige.run(case("web-mercator/mercator.gpkg"), ["Cu_pct"], tmp_path)
    blocks = write_raster(tmp_path / "b.tif", [[1]], crs="EPSG:3857", Z_TOP=0, BLOCK_HEIGHT=5)
    with pytest.raises(InputError, match="too long"):
        gradetonnage.run(blocks, output=tmp_path / "t.gpkg")
    wide = write_points(tmp_path / "p.gpkg", [[0, 8399738], [2000, 8399738]], 3857, Cu=[1, 2])
    assert np.ptp(vertices(soils(tmp_path, wide))[:, 0]) == pytest.approx(1002.5, abs=1)  # at 60 N


def test_words_among_codes_are_kept(tmp_path):
    core = drilled(tmp_path, "mixed-log-codes-erased", intervals="logs.csv")
    assert " ".join(core["alt_strength"]) == "0 0 0 1 2 strong weak strong"
    logs = "hole,from,to,Si_alt,py,RQD A,0,1,1,0,9.5 A,1,2,2,tr,NS A,2,3,mod,5,80"
    core, _ = drill(tmp_path, COLLAR, None, logs)
    assert (list(core["Si_alt"]), list(core["py"])) == (["1", "2", "mod"], ["0", "tr", "5"])
    assert_allclose(core["RQD"], [9.5, np.nan, 80])


@pytest.mark.parametrize(
    ("name", "length", "grade"),
    [("many-negative-limits", 13, 0.0373), ("lab-x-below-detection", 10, 2.003)],
)
def test_values_below_detection(tmp_path, caplog, name, length, grade):
    drilled(tmp_path, name)
    composite.run(tmp_path / "core.gpkg", tmp_path / "c.gpkg", length=length)
    assert read(tmp_path / "c.gpkg")["Au_ppm"][0] == pytest.approx(grade, abs=5e-5)
    assert ("X, read as below detection" in caplog.text) == (length == 10)


def test_signed_measurements_stay_signed(tmp_path):
    values = np.random.default_rng(0).normal(size=60).round(3)
    frame = pd.DataFrame({"x": range(60), "y": 0, "Cu_clr": values.round(1), "Au_ppm": values})
    points = read_points(frame)
    assert_allclose(points.values("Cu_clr"), values.round(1))
    assert_allclose(points.values("Au_ppm"), values)


def test_points_that_may_separate_thousands(tmp_path):
    with pytest.raises(InputError, match=r"'1\.250' .* thousands separator"):
        drilled(tmp_path, "thousands-points")
    with pytest.raises(InputError, match="thousands separator"):  # the other columns disagree
        read_table(table(tmp_path, "t", "a;b;Cu 0,5;0.5;850 1;1;1.250")).numbers("Cu")
    for rows, expected in {
        "a;Cu 0,5;850 1;1.250": [850, 1250],
        "a;Cu 3.250.000;850 1;1.250": [850, 1250],
        "a;Cu 0.5;850 1;1.250": [850, 1.25],
    }.items():
        assert list(read_table(table(tmp_path, "t", rows)).numbers("Cu")) == expected


def test_percentages_are_as_shown(tmp_path):
    assert drilled(tmp_path, "excel-percent", intervals="assays.xlsx")["Cu_pct"][0] == 1.25
    book = openpyxl.Workbook()
    book.active.append(["Cu", "Zn_ppm", "Pb"])
    book.active.append([0.0125, 0.0125, 1.25])
    for cell, shown in zip(book.active[2], ["0.00%", "0%", '0.00"%"'], strict=True):
        cell.number_format = shown
    book.save(tmp_path / "t.xlsx")
    found = read_table(tmp_path / "t.xlsx")
    assert [found.numbers(each)[0] for each in found.columns] == [1.25, 12500, 1.25]


@pytest.mark.parametrize(
    ("file", "encoding", "word"),
    [
        ("utf8", None, "砂岩"),
        ("utf8", "cp1250", "砂岩"),
        ("gbk", None, "花岗岩"),
        ("gbk", "GBK", "花岗岩"),
        ("cp932", "Shift_JIS", "花崗岩"),
        ("cp1250", "windows-1250", "łupek"),
        ("cp1254", "cp1254", "kireçtaşı"),
    ],
)
def test_encodings(tmp_path, caplog, file, encoding, word):
    core = drilled(tmp_path, "encodings", "collars.gpkg", None, f"{file}.csv", encoding=encoding)
    assert word in set(core["lithology"])
    is_guessed = (file, encoding) == ("gbk", None)
    assert (f"guessed to be in GB18030. It then holds: {word}" in caplog.text) == is_guessed


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("é", "utf-8"), ("砂岩", "gbk"), ("altéré", "cp1252"), ("гранит", "cp1251"), ("砂", "utf-16")],
)
def test_one_word_among_many_numbers(tmp_path, word, encoding):
    (tmp_path / "t.csv").write_text("to,rock\n" + "10.5,\n" * 50_000 + f"9,{word}\n", encoding)
    assert read_table(tmp_path / "t.csv").labels("rock")[-1] == word


def test_yttrium_is_an_element(tmp_path):
    found = soils(tmp_path, case("yttrium-as-northing/soils_utm.csv"))
    assert (found.geometry[0].coords[0], elements(found)) == ((640072, 3251287), ["Cu", "Zn", "Y"])
    found = soils(tmp_path, case("yttrium-as-northing/soils_lonlat.csv"))
    assert_allclose(found.to_crs(4326).geometry.y, -30, atol=0.1)
    assert "Y (ppm)" in elements(found)


@pytest.mark.parametrize(
    ("file", "count", "expected"),
    [
        ("pxrf-lod/xrf.csv", 40, "Cu Zn As"),
        ("element-names/soils.csv", 15, "Cu Zn nickel lead Top5_As"),
        ("no-coordinate-parameter/soils.csv", 15, "Cu_ppm Zn_ppm"),
        ("empty-element-column/soils.csv", 15, "Cu_ppm Zn_ppm"),
        ("survey-template-header-rows/soils.txt", 20, "Au_ppb Cu_ppm"),
        ("gslib/points.dat", 36, "Cu"),
    ],
)
def test_soil_surveys(tmp_path, file, count, expected):
    found = soils(tmp_path, case(file))
    assert (found.geometry.notna().sum(), len(found)) == (count, count)
    assert elements(found) == expected.split()
    if "gslib" in file:
        assert found["Cu"].mean() == pytest.approx(20.2875)
    if "template" in file:
        assert found.crs.to_epsg() == 28350


def test_an_element_enters_the_log_ratios_once(tmp_path, caplog):
    values = np.random.default_rng(0).lognormal(3, 1, (20, 6))
    frame = pd.DataFrame(values, columns=["Cu_ppm", "Zn", "TOP_U", "TOP_TH", "weight", "MAG_SUS"])
    found = soils(tmp_path, frame.assign(Cu_pct=frame["Cu_ppm"] / 1e4, x=range(20), y=0))
    assert list(found.filter(like="_clr")) == ["Cu_ppm_clr", "Zn_clr", "TOP_U_clr", "TOP_TH_clr"]
    assert "Not taken for elements: weight, MAG_SUS" in caplog.text


def test_tools_that_read_positions_have_parameters_for_them():
    placing = (
        "desurvey geochemistry variogram krige modeldomains validateblocks importblocks section "
        "vectorevidence trainprospectivity weightsofevidence informationvalue targets importspectra"
    )
    for name in placing.split():
        offered = inspect.signature(job(name)).parameters
        assert {"x_field", "y_field", "z_field", "encoding"} <= set(offered), name


def test_a_heading_that_is_a_formula_is_written_as_text(tmp_path):
    blocks = write_raster(tmp_path / "b.tif", [[1]], Z_TOP=0, BLOCK_HEIGHT=5, NAME="=1+1")
    exportblocks.run([blocks], tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text().splitlines()[0].endswith(",'=1+1")
    assert read_table(tmp_path / "b.csv").columns[-1] == "=1+1"


def test_every_tool_can_be_told_its_columns(tmp_path):
    path = table(tmp_path, "t", "AMG_E,AMG_N,MGA_E,MGA_N,Cu 0,0,130,150,1 50,0,180,150,2")
    with pytest.raises(InputError, match="'AMG_E' and 'MGA_E'"):
        soils(tmp_path, path)
    for given in (path, pd.read_csv(path)):
        found = soils(tmp_path, given, x_field="mga_e", y_field="MGA_N")
        assert found.geometry[0].coords[0] == (130, 150)


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_template_gives_limits_and_a_datum(tmp_path, separator):
    rows = (
        "H0002,Version,4 H0501,Geodetic_datum,GDA2020 H0530,Coordinate_system,Geographic "
        "H1000,Sample_id,Longitude,Latitude,Au,Au H1001,,degrees,degrees,ppb,ppm H1003,,,,2,0.01 "
        "D,007,135.1,-30.1,X,-0.01 D,008,135.2,-30.2,40,0.005 EOF"
    )
    path = table(tmp_path, "t", rows.replace(",", separator))
    assert read_table(path).crs.to_epsg() == 7844
    found = soils(tmp_path, path)
    assert found[["Sample_id", "Au_ppb", "Au_ppm"]].to_numpy().tolist()[0] == ["007", 1, 0.005]


@pytest.mark.parametrize(
    "rows",
    [
        "id,x,Cu a,1,2 b,3,4 c,5,6 Total,,12",
        "id,x,Cu a,1,2 b,3,4 Subtotal,,6 c,5,6 ,, Grand~total:,,12 Mean,,4 Std~dev,,2",
        "id,x,Cu a,1,2 id,x,Cu b,3,4 c,5,6",
        "id,x,Cu a,1,2 b,3,4 c,5,6 ,,12",
        "id,x,Cu ,-,- a,1,2 b,3,4 c,5,6",
        "id,x,Cu Units,m,ppm Detection~limit,,0.5 a,1,2 b,3,4 c,5,6",
    ],
)
def test_rows_that_are_no_data(tmp_path, caplog, rows):
    found = read_table(table(tmp_path, "t", rows))
    assert list(found.numbers(found.column("Cu"))) == [2, 4, 6]
    assert "is not taken as data" in caplog.text


def test_a_total_digest_is_data(tmp_path):
    rows = "digest,x,Cu Total,1,2 Partial,2, Total,3, Partial,4,1 Total,5,1"
    assert len(read_table(table(tmp_path, "t", rows))) == 5


@pytest.mark.parametrize(
    "rows",
    [
        "hole,from,to,Au,Depth_Unit,Au_unit A,0,100,7,feet,ppb",
        "hole,from,to,Au_ppb,Units,Rock~unit A,0,100,7,ft,m1",
        "hole,from,to,Au ,',',ppb A,0,100,7",
        "All~depths~in~feet ,,,Au hole,from,to,ppb A,0,100,7",
        "hole,from,to,Au ,(ft),(ft),(ppb) A,0,100,7 hole,from,to,Au ,(ft),(ft),(ppb)",
    ],
)
def test_units_stated_elsewhere(tmp_path, rows):
    core, _ = drill(tmp_path, COLLAR, None, rows)
    assert core[["to_depth", "Au_ppb"]].to_numpy().tolist() == [[30.48, 7]]


def test_a_column_in_two_units_is_refused(tmp_path):
    with pytest.raises(InputError, match="partly in ppb and partly in ppm"):
        read_table(table(tmp_path, "t", "id,Au,Au_UOM a,1,ppm b,900,ppb"))


def test_a_chosen_column_settles_a_tie_in_later_steps_too(tmp_path):
    rows = "hole,From,To,Samp_From,Samp_To,Cu A,0,10,1,9,1"
    with pytest.raises(InputError, match="'From' and 'Samp_From'"):
        drill(tmp_path, COLLAR, None, rows)
    core, _ = drill(tmp_path, COLLAR, None, rows, from_field="From", to_field="To")
    assert list(read_points(core).depths()) == [5]


@pytest.mark.parametrize("header", ["400,500,600", ",400,500,600", "Run~7 0.4,0.5,0.6"])
def test_wavelengths_are_a_header(tmp_path, header):
    start = "a," * header.startswith(",")
    found = read_table(table(tmp_path, "t", f"{header} {start}0.2,0.3,0.4 {start}0.2,0.1,0.4"))
    assert list(found.numbers(found.columns[-2])) == [0.3, 0.1]


def test_blocks_with_a_blank_first_row_or_two_kinds_of_centre(tmp_path):
    made = importblocks.run(case("first-row-blank/blocks.csv"), tmp_path).values["LAYERS"]
    assert [path.stem for path in made] == ["Cu_pct", "Au_gpt"]
    rows = "xcentre,ycentre,zcentre,xworld,yworld,zworld,cu 5,5,5,640005,3250005,105,1"
    assert read_points(table(tmp_path, "t", rows)).xyz.tolist() == [[640005, 3250005, 105]]


@pytest.mark.parametrize(
    ("file", "remedy"), [("a.accdb", "Access"), ("a.xls", "xlsx"), ("a.csv", "UTF-8")]
)
def test_unread_formats_come_with_a_remedy(tmp_path, file, remedy):
    (tmp_path / file).write_bytes(bytes(range(256)) * 4)
    with pytest.raises(InputError, match=remedy):
        read_table(tmp_path / file)
