import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine
from scipy.stats import rankdata
from support import class_names, read, read_raster, write_points, write_raster

from orescope import InputError
from orescope.examples.district import PLACE, SHAPE, plant
from orescope.jobs import applyprospectivity, gatherevidence, rankground, targets
from orescope.regional.fields import wanted_filters

CELLS = Affine(100, 0, 500_000, 0, -100, 7_000_000)


def gathered(folder, **given):
    made = gatherevidence.run(folder / "evidence", **given).values["LAYERS"]
    return {path.stem: path for path in made}


@pytest.fixture(scope="module")
def district(tmp_path_factory):
    planted = plant(folder := tmp_path_factory.mktemp("district"))
    given = {"evidence": [planted.magnetics, planted.gravity], "faults": planted.faults}
    return planted, gathered(folder, **given, cell_size=1000)


def auc_of(score, deposits):
    column, row = ~PLACE @ shapely.get_coordinates(deposits.geometry).T
    ranks = rankdata(read_raster(score)).reshape(SHAPE[0] // 2, -1)
    return ranks[row.astype(int) // 2, column.astype(int) // 2].mean() / ranks.size


def test_only_plain_grids_are_filtered_and_nothing_is_made_twice():
    names = ["TMI", "TMI_VRTP", "TMI_VRTP_1VD", "TMI_VRTP_BigE", "TMI_AS", "grv_mean", "RAD_K"]
    assert wanted_filters(names) == {"TMI": ["residual", "horizontal_gradient", "tilt"]}
    both = wanted_filters(["north mag", "south_rtp", "Bouguer"])
    assert ["rtp" in filters for filters in both.values()] == [True, False, False]


def test_with_no_deposit_the_usual_rules_find_planted_ones(district, tmp_path):
    planted, layers = district
    assert {"magnetics_rtp", "magnetics_tilt", "gravity_residual", "fault_density"} < set(layers)
    evidence, score, model = list(layers.values()), tmp_path / "s.tif", tmp_path / "m.orescope"
    result = rankground.run(evidence, score, model=model)
    assert result.values == {"AUC": None, "METHOD": "Fuzzy overlay"}
    assert auc_of(score, read(planted.truth)) > 0.8
    targets.run(score, tmp_path / "t.gpkg", model=model, evidence=evidence)
    found = read(tmp_path / "t.gpkg")
    assert set(found["status"]) == {"untested"}
    assert found["reasons"].str.contains("against a usual").all()
    applyprospectivity.run(model, evidence[::-1], tmp_path / "again.tif")
    assert (read_raster(tmp_path / "again.tif") == read_raster(score)).all()


def test_a_few_deposits_give_ground_like_them_and_rules_overrule_that(district, tmp_path):
    planted, layers = district
    evidence, few = list(layers.values()), read(planted.found)[:4]
    result = rankground.run(evidence, tmp_path / "s.tif", few)
    assert result.values["METHOD"] == "Ground like the deposits"
    assert auc_of(tmp_path / "s.tif", read(planted.truth).query("covered")) > 0.75
    rankground.run(evidence, known=few, uncertainty=tmp_path / "u.tif")  # the score may be skipped
    assert np.nanmax(read_raster(tmp_path / "u.tif")) > 1
    result = rankground.run(evidence, tmp_path / "s.tif", few, "fault_distance: low")
    assert result.values["AUC"] == pytest.approx(auc_of(tmp_path / "s.tif", few), abs=0.001)
    with pytest.raises(InputError, match="lies where there is evidence"):
        rankground.run(evidence, tmp_path / "s.tif", few.set_crs(32633, allow_override=True))


def test_ground_like_a_few_deposits_is_not_their_outcrop(district, tmp_path):
    planted, layers = district
    evidence, few = [layers["gravity_residual"], planted.potassium], read(planted.found)[:10]
    hidden, aucs = read(planted.truth).query("covered"), []
    for cover in (None, planted.cover):
        rankground.run(evidence, tmp_path / "s.tif", few, cover=cover)
        aucs.append(auc_of(tmp_path / "s.tif", hidden))
    assert aucs[1] > max(0.8, aucs[0] + 0.1)


def test_rasters_keep_their_cells_and_their_codes_inside_the_area(tmp_path):
    values = np.random.default_rng(0).random((30, 40))
    codes = np.random.default_rng(0).permutation(12).reshape(3, 4) * 1000 + 7
    rasters = [
        write_raster(tmp_path / "rock.tif", codes, transform=CELLS @ Affine.scale(10)),
        write_raster(tmp_path / "clay.tif", values, transform=CELLS),
    ]
    area = geopandas.GeoDataFrame(geometry=[shapely.box(500_500, 6_998_000, 502_000, 6_999_800)])
    layers = gathered(tmp_path, evidence=rasters, area=area.set_crs(32633), categorical="rock")
    assert read_raster(layers["clay"])[0] == pytest.approx(values[2:20, 5:20])
    rocks = np.kron(codes, np.ones((10, 10), int))[2:20, 5:20].astype(str)
    assert (class_names(layers["rock"])[0] == rocks).all()
    with pytest.raises(InputError, match="There is no evidence"):
        gathered(tmp_path, area=area)


def test_zeros_around_a_survey_are_no_evidence(tmp_path):
    field = np.pad(np.random.default_rng(0).normal(-80, 1, (20, 30)), 1)
    layers = gathered(tmp_path, evidence=[write_raster(tmp_path / "grav_res.tif", field)])
    assert (np.isnan(read_raster(layers["grav_res"])[0]) == (field == 0)).all()


def test_samples_give_their_metals_as_far_as_they_reach(tmp_path):
    """Copper rises tenfold in each 500 m to the east. Only the west half was sampled."""
    raster = write_raster(tmp_path / "clay.tif", np.ones((20, 40)), transform=CELLS)
    east, south = (each.ravel() for each in np.mgrid[50:2000:200, 50:2000:200])
    xy, copper = np.c_[500_000 + east, 7_000_000 - south], 10 ** (east / 500)
    soils = write_points(tmp_path / "soils.gpkg", xy, Cu_ppm=copper, Al_pct=1 + south / 900)
    layers = gathered(tmp_path, evidence=[raster], samples=soils)
    assert list(layers) == ["clay", "Cu_ppm"]
    row = read_raster(layers["Cu_ppm"])[0, 10]
    assert np.log10(row[3:16]) == pytest.approx((np.arange(3, 16) + 0.5) / 5, abs=0.06)
    assert np.isnan(row[25:]).all()

    # A rock that is rich all through is no anomaly.
    halves = [shapely.box(west, 6_997_000, west + 1000, 7_000_000) for west in (500_000, 501_000)]
    units = geopandas.GeoDataFrame({"unit": ["granite", "basalt"]}, geometry=halves, crs=32633)
    nickel = np.where(east > 1000, 200, 10) * np.random.default_rng(0).lognormal(0, 0.2, len(xy))
    nickel[23] = 60  # at 450 m east and 650 m south
    soils = write_points(tmp_path / "nickel.gpkg", xy, Ni_ppm=nickel)
    layers = gathered(tmp_path, evidence=[raster], samples=soils, geology=units, field="unit")
    assert np.nanargmax(read_raster(layers["Ni_ppm_z"])) == 6 * 40 + 4

    # Rich grab samples from a mine's dump say only that the mine is there.
    dump = np.random.default_rng(0).normal([503_500, 6_999_000], 30, (60, 2))
    rocks = write_points(tmp_path / "rocks.gpkg", np.r_[xy, dump], Cu_ppm=[*copper, *[9e4] * 60])
    mine = write_points(tmp_path / "mine.gpkg", dump[:1])
    layers = gathered(tmp_path, evidence=[raster], samples=rocks, known=mine)
    assert np.nanmax(read_raster(layers["Cu_ppm"])) <= copper.max()


def test_names_tell_a_total_field_from_its_filters():
    done = ["TMI_RTE", "mag_FVD", "TMI_SVD", "TMI_UP500", "TMI_ANSIG", "mag_reduced_to_equator"]
    assert not any(wanted_filters([name]) for name in done)
    assert not wanted_filters(["TMIRTP1VD", "SA_tmi1vd80m", "magnesite", "GRAVTILT"])
    assert wanted_filters(["TMIRTP"])["TMIRTP"][0] == "residual"  # it is not reduced twice
    assert "rtp" not in wanted_filters(["bougueranomaly"])["bougueranomaly"]
    plain = ["TMI80m", "totalmag", "residual_magnetic_intensity", "mag_high_res"]
    assert all("rtp" in wanted_filters([name])[name] for name in plain)
