"""Tonnes, grade and metal: by hand, and on cases that the first release got wrong."""

import numpy as np
import pytest
import shapely
from affine import Affine
from numpy.testing import assert_allclose
from support import centres, data, read, read_raster, table, write_blocks, write_points

from orescope.blockmodel.cutoffs import chosen_cutoffs
from orescope.data.headers import grade_unit
from orescope.feedback import InputError
from orescope.geostats.safeguards import CONFIDENCE
from orescope.io.rasters import Raster
from orescope.io.rasterwriter import RasterWriter
from orescope.jobs import gradetonnage, importblocks, krige, validateblocks

NAN = np.nan


@pytest.fixture(autouse=True)
def whole_log(caplog):
    caplog.set_level("INFO", "orescope")


def tonnage(folder, name="Cu_pct", crs="EPSG:32633", **options):
    grades = write_blocks(folder / f"{name}.tif", [[[0, 0.3]], [[1, NAN]]], crs=crs)
    gradetonnage.run(
        grades,
        output=folder / "t.gpkg",
        report=folder / "r.html",
        **{"cutoffs": "0.3, 0; 2"} | options,
    )
    return read(folder / "t.gpkg")


def test_tonnes_grade_and_metal(tmp_path):
    found = tonnage(tmp_path, density=2.5)
    expected = [[0, 75_000, 1.3 / 3, 325], [0.3, 50_000, 0.65, 325], [2, 0, NAN, 0]]
    assert_allclose(found[["cutoff", "tonnes", "grade", "metal"]], expected, rtol=1e-6)
    assert "not a Mineral Resource statement" in (tmp_path / "r.html").read_text("utf-8")


def test_a_density_raster_weighs_the_grades(tmp_path):
    densities = write_blocks(tmp_path / "d.tif", [[[2, NAN]], [[4, 9]]])
    found = tonnage(tmp_path, "Au_gpt", density=3, density_raster=densities).iloc[1]
    assert_allclose(
        found[["tonnes", "grade", "metal", "metal_oz"]].astype(float),
        [70_000, 0.7, 49_000, 1575.387],
        rtol=1e-6,
    )


def test_feet_and_domains(tmp_path):
    domains = write_blocks(
        tmp_path / "d.tif", [[[0, 0]], [[1, 1]]], ["oxide", "fresh"], crs="EPSG:2222"
    )
    found = tonnage(
        tmp_path, "grade", "EPSG:2222", domains=domains, domain="Fresh", cutoffs="0,5"
    ).iloc[0]
    assert (found["cutoff"], found["volume"]) == (0.5, pytest.approx(283.168, abs=1e-3))
    assert found["metal_unit"] == "tonnes times grade"


def classified(folder, name, grades, confidence):
    """One row of blocks, each of 10,000 m³."""
    grid = Raster(write_blocks(folder / "grid.tif", [[grades]])).grid
    with RasterWriter(folder / f"{name}.tif", grid, name) as writer:
        classes = writer.companion("confidence", classes=CONFIDENCE)
        writer.write(grid.whole, np.array([[grades]]))
        classes.write(grid.whole, np.array([[confidence]]))
    return writer.path


@pytest.fixture
def lens(tmp_path):
    return {
        "input": classified(tmp_path, "Zn_pct", [0, 2, 4, 8, 6, 20], [3, 3, 3, 1, 1, 0]),
        "metals": [
            classified(tmp_path, "Pb_pct", [0, 3, 1, 2, 9, 5], [3, 3, 3, 1, 0, 0]),
            write_blocks(tmp_path / "Ag_gpt.tif", [[[0, 0, 30, 60, NAN, 9]]]),
        ],
        "density": 1,
        "output": tmp_path / "t.gpkg",
        "report": tmp_path / "r.html",
    }


def test_unsupported_tonnes_are_stated_and_never_added(lens, caplog):
    found = gradetonnage.run(**lens).values
    expected = {"CUTOFF": 3, "TONNES": 30_000, "GRADE": 6, "METAL": 1800}
    assert found == pytest.approx(expected | {"UNSUPPORTED_TONNES": 10_000})
    assert "another 10,000 t is unsupported" in caplog.text
    table = read(lens["output"]).set_index("cutoff")
    assert (table.index[0], table.index[-1], table["tonnes"].max()) == (0.5, 8, 40_000)
    columns = ["Pb_pct_grade", "Pb_pct_metal", "Ag_gpt_grade", "Ag_gpt_metal"]
    assert_allclose(table.loc[3, columns].astype(float), [1, 300, 30, 900_000])
    assert "Pb_pct has no supported estimate in 33.3%" in caplog.text


def test_an_equivalent_grade_is_what_is_cut(lens, caplog):
    gradetonnage.run(**lens, cutoffs="5", equivalent="pb = 1; Ag_gpt=0,05")
    ((_, row),) = read(lens["output"]).iterrows()
    assert (row["tonnes"], row["Zn_pct_grade"], row["Pb_pct_grade"]) == (40_000, 5, 1.5)
    assert row["grade"] == pytest.approx((5 + 6.5 + 13 + 6) / 4)
    assert "cut-off of 5% ZnEq, the supported blocks hold 40,000 t at 7.62% ZnEq" in caplog.text


@pytest.mark.parametrize("factors", ["Cu = 1", "Pb", "Pb = much", "Pb = 1; Pb_pct = 2", "Pb = -1"])
def test_a_bad_factor_is_refused(lens, factors):
    with pytest.raises(InputError, match="must name one of the other metals"):
        gradetonnage.run(**lens, equivalent=factors)


def test_by_domain_and_confidence(lens, tmp_path):
    domains = write_blocks(tmp_path / "d.tif", [[[0, 0, 0, 1, NAN, 1]]], ["west", "east"])
    gradetonnage.run(**lens, cutoffs="1", domains=domains, breakdown=tmp_path / "b.gpkg")
    assert list(read(lens["output"])["tonnes"]) == [40_000]
    assert read(tmp_path / "b.gpkg")[
        ["domain", "confidence", "tonnes", "grade"]
    ].values.tolist() == [
        ["west", "high", 20_000, 3],
        ["east", "unsupported", 10_000, 20],
        ["east", "low", 10_000, 8],
        ["no domain", "low", 10_000, 6],
    ]


def test_a_model_with_no_supported_block_has_no_tonnes(tmp_path):
    blocks = classified(tmp_path, "grade", [1, 2], [0, 0])
    domains = write_blocks(tmp_path / "d.tif", [[[0, 0]]], ["west"])
    found = gradetonnage.run(blocks, domains=domains, report=tmp_path / "r.html").values
    assert (found["TONNES"], found["GRADE"], found["UNSUPPORTED_TONNES"]) == (0, None, 54_000)


@pytest.mark.parametrize(
    ("name", "written", "expected"),
    [
        ("Cu_pct", None, 0.3),
        ("Cu_ppm", None, 3000),
        ("CuEq_pct", None, 0.3),
        ("Au_ppb", None, 500),
        ("AuEq g/t", None, 0.5),
        ("Cu", None, 7),
        ("Li_ppm", None, 7),
        ("Cu_pct", "0", 0),
        ("Cu_pct", "0 2", 2),
        ("Cu_pct", "0 0.1 0.25 1", 0.25),
    ],
)
def test_the_headlines_cutoff(name, written, expected):
    """Most of these blocks are barren, and half of their metal lies in those of 7.5 or more."""
    grades = np.r_[np.zeros(10_000), np.full(1000, 0.01), np.full(20, 1.0), 7.5, 7.5, 9, 9]
    listed, headline = chosen_cutoffs(written, None, name, grade_unit(name), lambda: grades)
    assert headline.value == expected
    assert len(listed) == len(written.split()) if written else listed[0] > 0


def kriged(folder, name, field="Cu_pct", **options):
    source = data(f"cases/{name}") if isinstance(name, str) else name
    return krige.run(source, [field], folder / source.stem, **options).values["ESTIMATE"]


def test_the_ground_between_fences_is_filled_and_counted(tmp_path):
    """The holes span 800 x 400 x 100 m, which is 86.4 Mt."""
    blocks = kriged(tmp_path, "gaps-between-fences/fences_200x25.gpkg")
    xyz = centres(blocks)
    inside = ((xyz > [640_000, 3_250_000, 300]) & (xyz < [640_800, 3_250_400, 400])).all(axis=-1)
    assert np.isfinite(read_raster(blocks)[inside]).all()
    drilled = write_blocks(tmp_path / "drilled.tif", inside, **_placed_like(blocks))
    found = gradetonnage.run(blocks, "0", share=drilled).values
    assert found["TONNES"] == pytest.approx(86.4e6, rel=0.05)
    assert found["UNSUPPORTED_TONNES"] == 0


def _placed_like(path):
    grid = Raster(path).grid
    levels = {"Z_TOP": grid.z_top, "BLOCK_HEIGHT": grid.block_height}
    return {"transform": grid.transform, "crs": grid.crs.to_wkt()} | levels


@pytest.fixture
def far_reaching(tmp_path):
    """Holes over 200 x 200 x 100 m, which is 4 Mt at a density of 1, in a far wider model."""
    x, y, z = np.mgrid[0:201:50, 0:201:50, 205:300:10].reshape(3, -1)
    holes = write_points(tmp_path / "s.gpkg", np.c_[x, y, z], hole=(x * 999 + y).astype(str), Cu=z)
    place = {"transform": Affine(10, 0, -200, 0, -10, 400), "crs": read(holes).crs.to_wkt()}
    return holes, write_blocks(tmp_path / "Cu.tif", np.ones((10, 60, 60)), **place)


@pytest.mark.parametrize("is_kriged", [False, True])
def test_blocks_far_from_the_holes_never_count(far_reaching, tmp_path, is_kriged):
    holes, blocks = far_reaching
    if is_kriged:
        blocks = kriged(tmp_path, holes, "Cu", template=blocks, safeguards=False, radius=500)
    found = gradetonnage.run(blocks, "0", 1, samples=None if is_kriged else holes).values
    assert 4e6 < found["TONNES"] < 7e6  # with a margin of up to half a gap, or 31 m
    assert found["TONNES"] + found["UNSUPPORTED_TONNES"] == pytest.approx(36e6, rel=0.001)
    every = gradetonnage.run(blocks, "0", 1, all_blocks=True).values
    assert every["TONNES"] == pytest.approx(36e6, rel=0.001)
    if is_kriged:
        blocks.with_suffix(".tif.samples").unlink()
        with pytest.raises(InputError, match="Give the composites as SAMPLES"):
            gradetonnage.run(blocks)


@pytest.mark.parametrize(
    "column",
    [
        ["RESCAT", 1, 3, 4, 0],
        ["Class", "Measured", "INF", "potential", ""],
        ["Categoria", "Medidos", "Inferidos", "Potencial", ""],
        ["Categoria", "MED", "IND", "POT", ""],
        ["Class", "Proven", "Inf.", "waste", ""],
    ],
)
def test_an_imported_models_own_resource_classes_say_what_counts(tmp_path, column):
    rows = [f"{5 + 10 * i},5,5,10,10,10,2,{code}" for i, code in enumerate(column[1:])]
    model = table(tmp_path, "m", " ".join([f"x,y,z,dx,dy,dz,Cu_pct,{column[0]}", *rows]))
    found = gradetonnage.run(importblocks.run(model, tmp_path / "in").values["FIRST"], "0", 1)
    assert (found.values["TONNES"], found.values["UNSUPPORTED_TONNES"]) == (2000, 2000)


def test_twinned_holes_change_no_tonnes(tmp_path):
    single, twinned = (
        gradetonnage.run(kriged(tmp_path, f"gaps-between-fences/{name}.gpkg", block_size=25)).values
        for name in ("single", "twinned")
    )
    assert twinned["TONNES"] == pytest.approx(single["TONNES"], rel=0.15)
    assert twinned["TONNES"] == pytest.approx(39e6, rel=0.15)


@pytest.mark.parametrize("name", ["soils", "twins"])
def test_a_noisy_field_is_mapped_near_its_mean(tmp_path, name):
    blocks = kriged(tmp_path, path := f"noisy-field-blank-map/{name}.csv", "Au")
    soils = read(data(f"cases/{path}"))[["x", "y", "Au"]].astype(float)
    hull = shapely.multipoints(soils[["x", "y"]]).convex_hull
    grades = read_raster(blocks)[
        shapely.contains_xy(hull, *np.moveaxis(centres(blocks), -1, 0)[:2])
    ]
    assert grades.mean() == pytest.approx(soils["Au"].mean(), rel=0.15)
    assert grades.std() < soils["Au"].std() / 2
    with pytest.raises(InputError, match="is a map"):
        gradetonnage.run(blocks)


def test_one_gold_outlier_makes_no_deposit(tmp_path, caplog):
    core = read(data("cases/gold-outlier/samples.gpkg"))
    core[core["Au_ppm"] < 5000].to_file(tmp_path / "without.gpkg")
    clean = kriged(tmp_path, tmp_path / "without.gpkg", "Au_ppm", block_size=40)
    expected = gradetonnage.run(clean, "0.3").values
    blocks = kriged(tmp_path, "gold-outlier/samples.gpkg", "Au_ppm", block_size=40)
    caplog.clear()
    found = gradetonnage.run(blocks, "0.3").values
    assert "holds back 99.4% of the metal" in caplog.text
    assert validateblocks.run(blocks, report=tmp_path / "r.html").values["HELD_BACK"] > 99
    for figure, released in (("TONNES", 15e6), ("GRADE", 0.39)):
        assert found[figure] == pytest.approx(expected[figure], rel=0.2)
        assert found[figure] == pytest.approx(released, rel=0.2)
