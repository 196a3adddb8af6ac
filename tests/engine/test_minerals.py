"""Minerals named with no training data. Accuracy on CSIRO's core is in benchmarks/minerals.py."""

import json

import numpy as np
import pandas as pd
import pyogrio
import pytest
import rasterio
from affine import Affine
from hypothesis import given, settings
from hypothesis import strategies as st
from support import sample_raster

import orescope as ore
from orescope.data.bands import Bands
from orescope.io.wavelengths import bands_of, typed_wavelengths
from orescope.jobs import composite, desurvey, identifyminerals, krige, mapminerals
from orescope.minerals import groups, materials
from orescope.minerals.references import usgs
from orescope.minerals.scalars import NAMES, Scalars
from orescope.spectra.cleaning import is_through_air
from orescope.spectra.resampling import resampling

NM = usgs().bands.centres
RECORDS = {
    "kaolinite": "Kaolinite CM9",
    "dickite": "Dickite NMNH106242",
    "muscovite": "Muscovite GDS113",
    "montmorillonite": "Montmorillonite SWy-1",
    "chlorite": "Clinochlore_Fe GDS157",
    "calcite": "Calcite WS272",
    "dolomite": "Dolomite HS102.3B",
    "alunite": "Alunite GDS84",
}
FLAT = 0.3 + NM / 30_000


def record(name):
    return usgs().reflectance[np.char.startswith(usgs().names, RECORDS.get(name, name))][0]


def table(spectra, nm=NM, **columns):
    return pd.concat([pd.DataFrame(columns), pd.DataFrame(np.array(spectra), columns=nm)], axis=1)


def dip(centre, deviation, depth, nm=NM):
    return 1 - depth * np.exp(-0.5 * ((nm - centre) / deviation) ** 2)


def noisy(spectra, share):
    return spectra * np.random.default_rng(0).normal(1, share, np.shape(spectra))


def write_image(path, cube, nm=NM, crs="EPSG:32611"):
    rows, columns, count = cube.shape
    place = Affine(25, 0, 480_000, 0, -40, 4_150_000)
    with rasterio.open(path, "w", "GTiff", columns, rows, count, crs, place, "float32") as image:
        image.write(cube.transpose(2, 0, 1))
        for band, wavelength in enumerate(nm, 1):
            image.update_tags(band, wavelength=wavelength, wavelength_units="Nanometers")
    return path


def names_in(path):
    with rasterio.open(path) as raster:
        classes = json.loads(raster.tags()["CLASSES"]) | {"255": None}
        return [[classes[str(code)] for code in row] for row in raster.read(1)]


def test_minerals_are_named_when_diluted_in_rock():
    found = ore.identify_minerals(table([noisy(record(n) + FLAT, 0.002) / 2 for n in RECORDS]))
    assert found.mineral_1.tolist() == [*RECORDS]
    assert found.group_1[[0, 2, 3, 5, 7]].tolist() == [
        *("kaolin", "white mica", "smectite", "carbonate", "sulphate")
    ]
    assert (found.fit > 0.9).all()
    assert found.kaolinite_crystallinity.notna().tolist() == (found.group_1 == "kaolin").tolist()
    assert found.white_mica_crystallinity.notna().tolist() == [n == "muscovite" for n in RECORDS]
    assert np.isnan(found.position_2200[5])
    assert found.position_2330[5] == pytest.approx(2338, abs=4)  # calcite's, and dolomite's
    assert found.position_2330[6] == pytest.approx(2319, abs=4)


def test_weights_follow_a_mixture_and_the_visible_is_read_apart():
    shares = np.array([[0.3], [0.7]])
    mixed = shares * record("kaolinite") + (1 - shares) * record("chlorite")
    stained = record("kaolinite") * np.where(NM < 1300, record("Hematite GDS27"), 0.8)
    found = ore.identify_minerals(table([*mixed, stained]))
    assert {found.group_1[0], found.group_2[0]} == {"kaolin", "chlorite"}
    assert found.kaolin_weight[0] + 0.2 < found.kaolin_weight[1] <= found.kaolin_weight[2]
    assert found.filter(regex="^weight_").sum(axis=1).tolist() == pytest.approx([1] * 3, abs=0.003)
    assert (found.mineral_1[2], found.visible_mineral_1[2]) == ("kaolinite", "hematite")
    oxides = ore.identify_minerals(table([record("Hematite GDS27"), record("Goethite WS222")]))
    assert oxides.position_900[0] + 20 < oxides.position_900[1]


def test_what_is_no_mineral_gets_no_name_and_no_scalar():
    others = [record(n) for n in ("Plywood", "Lawn_Grass", "Plastic_PVC")]
    others += [FLAT * dip(2130, 12, 0.2) * dip(2270, 9, 0.25), 6 * FLAT * dip(2205, 15, 0.1)]
    found = ore.identify_minerals(table([*others, *noisy(np.tile(FLAT, (60, 1)), 0.02)]))
    assert set(found.group_1) == set(found.mineral_1) == {"none"}
    assert found.note[:2].tolist() == ["wood or dry plants", "green plants"]
    assert found[["weight_1", "position_2200", "depth_2330"]].isna().all(axis=None)


def test_well_ordered_kaolinite_and_dry_mica_are_the_more_crystalline():
    names = "Kaolinite KGa-1", "Kaolinite KGa-2", "muscovite", "Illite IMt-1.b"
    found = ore.identify_minerals(table([record(name) for name in names]))
    assert found.kaolinite_crystallinity[0] > found.kaolinite_crystallinity[1]
    assert found.white_mica_crystallinity[2] > 2 * found.white_mica_crystallinity[3]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(2190, 2222), st.floats(0.05, 0.4), st.sampled_from([1, 4, 7.4, 10]))
def test_a_planted_absorption_is_measured_on_any_slope(centre, depth, step):
    nm = np.arange(2003, 2480, step, dtype=float)
    spectrum = (0.7 - (nm - 2000) / 2000) * dip(centre, 16, depth, nm)
    found = Scalars(Bands.at(nm))(spectrum[None].astype("f4"), *np.zeros((2, 1), bool))
    assert found["position_2200"][0] == pytest.approx(centre, abs=0.6)
    assert found["depth_2200"][0] == pytest.approx(depth, rel=0.08)
    assert np.isnan(found["depth_2330"][0])


def test_water_vapour_in_a_table_of_pixels_is_left_out():
    clean, is_wet = np.array([record(name) for name in RECORDS]), usgs().bands.in_water
    jagged = np.where(is_wet, np.random.default_rng(0).uniform(0.05, 0.9, clean.shape), clean)
    bridged = np.array([np.interp(NM, NM[~is_wet], each[~is_wet]) for each in clean])
    assert not is_through_air(usgs().bands, clean).any()
    assert is_through_air(usgs().bands, np.r_[jagged, bridged]).all()
    found = ore.identify_minerals(table(jagged))
    assert found.group_1.tolist() == ore.identify_minerals(table(clean)).group_1.tolist()
    assert found.white_mica_crystallinity.isna().all()


def test_what_is_left_of_carbon_dioxide_changes_no_name():
    is_dry = ~usgs().bands.in_water
    clean = np.array([0.2 * record(name) + FLAT for name in RECORDS])
    spiked = clean * dip(1985, 10, 0.15) * dip(2015, 6, -0.15) * dip(2470, 12, 0.2)
    one, other = (ore.identify_minerals(table(s[:, is_dry], NM[is_dry])) for s in (clean, spiked))
    assert other.mineral_1.tolist() == one.mineral_1.tolist()
    assert other.fit.tolist() == pytest.approx(one.fit.tolist(), abs=0.002)
    assert other.confidence.tolist() == pytest.approx(one.confidence.tolist(), abs=0.002)


def test_a_dead_band_is_bridged():
    spectra = np.array([record(name) for name in RECORDS])
    spectra[:, np.searchsorted(NM, 2110)] = 0
    assert ore.identify_minerals(table(spectra)).mineral_1.tolist() == [*RECORDS]


def test_pale_minerals_are_no_iron_oxide_from_the_air():
    spectra = 0.7 * np.array([*map(record, ("muscovite", "alunite", "Goethite WS222"))]) + 0.05
    is_dry = ~usgs().bands.in_water
    found = ore.identify_minerals(table(spectra[:, is_dry], NM[is_dry]))
    assert found.visible_mineral_1.tolist() == ["none", "none", "goethite"]


def test_a_broad_sensor_gives_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(materials, "ROUNDS", 12)
    aster = bands_of(typed_wavelengths("aster", [""] * 9), 9)[0]
    spectra = [*map(record, ("kaolinite", "dickite", "muscovite", "Lawn_Grass")), FLAT]
    cube = np.array([spectra]) @ resampling(usgs().bands, aster)[0]
    image, output = write_image(tmp_path / "aster.tif", cube, aster.centres), tmp_path / "m.tif"
    mapminerals.run(
        image, tmp_path / "g.tif", wavelengths="aster", minerals=output, rasters=tmp_path / "r"
    )
    assert names_in(output) == [["kaolin", "kaolin", "white mica", "none", "none"]]
    assert not (tmp_path / "r" / "position_2200.tif").exists()


def test_a_library_adds_a_mineral(monkeypatch):
    monkeypatch.setattr(materials, "ROUNDS", 12)
    strange = FLAT * dip(2130, 12, 0.2) * dip(2270, 9, 0.25)
    own = table([strange, FLAT], Mineral=["Newite", "flatite"], group=["borate", ""])
    found = ore.identify_minerals(table([(strange + FLAT) / 2, record("calcite")]), own)
    assert found.mineral_1.tolist() == ["Newite", "calcite"]
    assert found.borate_weight.tolist() == [1, 0]
    with pytest.raises(ore.InputError, match="no spectrum that can be a reference"):
        ore.identify_minerals(own, own[1:])


def test_bands_that_show_no_mineral_are_refused():
    middle = usgs().bands.within(1000, 1800)
    with pytest.raises(ore.InputError, match="2100 to 2400 nm"):
        ore.identify_minerals(table([FLAT[middle]], NM[middle]))


def test_scalars_go_down_a_hole_into_composites(tmp_path):
    centres = np.linspace(2197, 2215, 10)
    micas = [np.interp(NM - (at - 2205), NM, record("muscovite")) for at in centres]
    core = table(micas, hole=["A"] * 10, depth=np.arange(10) + 0.5)
    named, placed, joined = (tmp_path / f"{name}.gpkg" for name in "abc")
    identifyminerals.run(core, named, report=tmp_path / "report.html")
    collars = pd.DataFrame({"hole": ["A"], "x": [5e5], "y": [7e6], "z": [100]})
    desurvey.run(collars, named, placed, crs="EPSG:32633")
    composite.run(placed, joined, ["position_2200", "white_mica_weight"], 5)
    upper, lower = pyogrio.read_dataframe(joined).position_2200
    assert lower - upper == pytest.approx(10, abs=1)
    curve = pyogrio.read_dataframe(named).fitted[0]
    curve = pd.DataFrame(json.loads(curve) if isinstance(curve, str) else curve).query("x > 2000")
    assert curve.y.tolist() == pytest.approx(np.interp(curve.x, NM, micas[0]), abs=0.04)
    assert "Kokaly" in (tmp_path / "report.html").read_text("utf-8")


def test_a_kriged_position_stays_in_the_ground_that_has_the_mineral(tmp_path):
    """Nine holes cut white mica down to 40 m, and carbonate from there to 100 m."""
    east, north = np.mgrid[:150:50, :150:50].reshape(2, -1)
    collars = pd.DataFrame({"hole": list("ABCDEFGHI"), "x": 5e5 + east, "y": 7e6 + north, "z": 100})
    top = np.tile(np.arange(0, 100, 5.0), 9)
    readings = pd.DataFrame({"hole": collars.hole.repeat(20).values, "from": top, "to": top + 5})
    readings["position_2200"] = np.where(top < 40, 2200 + east.repeat(20) / 10 + top / 40, np.nan)
    desurvey.run(collars, readings, core := tmp_path / "core.gpkg", crs="EPSG:32633")
    composite.run(core, joined := tmp_path / "joined.gpkg", ["position_2200"], 5)
    blocks = krige.run(joined, ["position_2200"], tmp_path, block_size=10).values["ESTIMATE"]
    found = sample_raster(blocks, np.c_[[500_025] * 4, [7_000_025] * 4, [88, 72, 48, 22]])
    np.testing.assert_allclose(found, [2203, 2203, np.nan, np.nan], atol=1.5)


def test_an_image_is_mapped_cell_for_cell(tmp_path):
    names = [["kaolinite", "calcite", "Lawn_Grass"], ["muscovite", "alunite", "calcite"]]
    cube = noisy(np.array([[record(name) for name in row] for row in names]), 0.005)
    cube[1, 2] = np.nan
    image, folder = write_image(tmp_path / "image.tif", cube), tmp_path / "rasters"
    result = mapminerals.run(image, tmp_path / "g.tif", rasters=folder, report=tmp_path / "r.html")
    expected = [["kaolin", "carbonate", "none"], ["white mica", "sulphate", None]]
    assert names_in(tmp_path / "g.tif") == expected
    assert result.values["NAMED_SHARE"] == pytest.approx(0.8)
    with rasterio.open(folder / "carbonate_weight.tif") as raster:
        np.testing.assert_allclose(raster.read(1), [[0, 1, 0], [0, 0, np.nan]])
    with rasterio.open(folder / "position_2200.tif") as raster:
        assert raster.read(1)[0].tolist() == pytest.approx([2207, np.nan, np.nan], 2e-3, 0, True)
    assert not (folder / "white_mica_crystallinity.tif").exists()  # the air hides 1900 nm
    scan = ore.map_minerals(write_image(tmp_path / "scan.tif", cube, crs=None))
    assert set(NAMES) <= set(scan)


def test_minerals_keep_their_colours_and_rocks_keep_theirs():
    assert groups.colours_of(["talc", "kaolin"]) == groups.colours_of(["kaolin", "talc"])[::-1]
    assert len(set(groups.COLOURS.values())) == len(groups.COLOURS)
    assert groups.are_minerals(["none", "kaolinite", "Newite"])
    assert not groups.are_minerals(["granite", "carbonate"])
