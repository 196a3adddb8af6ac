"""Train terrain and Map terrain, from file to file."""

import json
import zipfile
from types import SimpleNamespace

import geopandas
import numpy as np
import pytest
import rasterio
import rasterio.features
import rasterio.warp
import shapely
from affine import Affine
from numpy.testing import assert_allclose, assert_array_equal
from pyproj import Geod
from rasterio.enums import Resampling
from scipy.ndimage import label, maximum_filter, uniform_filter
from sklearn.metrics import roc_auc_score
from support import LOPSIDED, data, read, read_raster, write_points, write_raster

import orescope as ore
from orescope import parallel
from orescope.data.grid import Grid
from orescope.data.layer import unblinded
from orescope.examples import terrain
from orescope.examples.terrain import mined_hills
from orescope.feedback import InputError
from orescope.grids.evidence import read_evidence
from orescope.io.rasters import Raster
from orescope.jobs import blockcalculator, mapterrain, trainprospectivity, trainterrain
from orescope.terrain import minedground, validation
from orescope.terrain.areas import write_areas
from orescope.terrain.dems import read_dem
from orescope.terrain.minedground import read_ground

UTM, PLACE = "EPSG:32645", terrain.PLACE
FEET = "+proj=utm +zone=45 +datum=WGS84 +units=ft"
pytestmark = pytest.mark.filterwarnings("ignore:Use `@` matmul", "ignore:.crs. was not provided")
QUICK = {"epochs": 1, "patches": 40}


@pytest.fixture(scope="module", autouse=True)
def _fewer_test_patches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(minedground, "MOST_TESTED", 600)
        patch.setattr(validation, "core_count", lambda: 1)
        yield


@pytest.fixture(scope="module")
def hills(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terrain")
    dem, known = map(terrain.write(folder, 0).values.get, ("DEM", "MINED_AREAS"))
    model, report = folder / "model.orescope", folder / "report.html"
    values = trainterrain.run(
        dem, known, patch_size=48, epochs=3, patches=160, model=model, report=report
    ).values
    mapterrain.run(dem, model, folder / "score.tif", areas=folder / "areas.gpkg")
    heights = read_raster(dem)[0, :200, :300]
    part = write_raster(folder / "part.tif", heights, transform=PLACE, crs=UTM)
    return SimpleNamespace(**locals(), score=mapped(part, model))


def mapped(dem, model, **options):
    output, unfamiliar = dem.with_name("mapped.tif"), dem.with_name("unfamiliar.tif")
    mapterrain.run(dem, model, output, unfamiliar=unfamiliar, **options)
    with rasterio.open(dem) as given, rasterio.open(output) as made:
        assert (made.shape, made.transform, made.crs) == (given.shape, given.transform, given.crs)
    score = read_raster(output)[0]
    flags = read_raster(unfamiliar)[0]
    assert_array_equal(np.isnan(flags), np.isnan(read_raster(dem)[0]))
    assert_array_equal(np.isnan(score), flags != 0)
    return score


def shapes(path, geometry, crs=UTM):
    geopandas.GeoSeries(geometry, crs=crs).to_file(path)
    return path


def test_it_finds_the_mines_that_nobody_outlined(hills):
    outlines = mined_hills(0)[1]
    planted = rasterio.features.rasterize(outlines, (480, 600))
    assert hills.values["AUC"] > 0.95
    assert hills.values["BASELINE_AUC"] > 0.9
    assert roc_auc_score(planted.ravel(), read_raster(hills.folder / "score.tif").ravel()) > 0.98
    areas = read(hills.folder / "areas.gpkg")
    assert len(read(hills.known)) == 10
    for middle in shapely.centroid(outlines):
        assert areas.contains(shapely.Point(PLACE @ (middle.x, middle.y))).any()
    assert areas.area_m2.sum() < 2 * planted.sum() * 100


def test_mines_in_other_hills_are_found_and_natural_flats_are_not(hills, tmp_path):
    heights, outlines = mined_hills(1)
    planted = rasterio.features.rasterize(outlines, heights.shape) > 0
    basins = label(heights < np.quantile(heights, 0.1))[0]
    lake = (basins > 0) & ~np.isin(basins, basins[maximum_filter(planted, 11)])
    heights[lake] = np.quantile(heights, 0.1)
    marked = mapped(write_raster(tmp_path / "a.tif", heights, None, PLACE, UTM), hills.model) >= 0.5
    assert marked[planted].mean() > 0.85
    assert marked[lake].mean() < 0.15  # the training is short, and the pits have level floors
    assert marked[~planted].mean() < 0.05


def test_no_area_is_drawn_on_unfamiliar_ground(hills, tmp_path, caplog):
    """The east is a mirror of the west, with five times the relief."""
    west = hills.heights - hills.heights.mean()
    times = np.interp(np.arange(900), [400, 500], [1, 5])
    heights = np.hstack([west, west[:, ::-1], west]) * times
    dem = write_raster(tmp_path / "dem.tif", heights, None, PLACE, UTM)
    score, areas, flags = (tmp_path / name for name in ("score.tif", "areas.gpkg", "flags.tif"))
    values = mapterrain.run(
        dem, hills.model, score, "metres", threshold=0, areas=areas, unfamiliar=flags
    ).values
    strange = read_raster(flags)[0] == 1
    assert not strange[:, :280].any()
    assert strange[:, 560:].all()
    assert_array_equal(np.isnan(read_raster(score)[0]), strange)
    assert values["UNFAMILIAR_SHARE"] == pytest.approx(strange.mean())
    assert values["SHARE"] == pytest.approx(1 - strange.mean())
    assert read(areas).area_m2.sum() == pytest.approx((~strange).sum() * 100, rel=0.01)
    assert "is unfamiliar, mostly because it is among higher mountains" in caplog.text


def test_a_released_model_maps_only_ground_like_its_own(tmp_path):
    """It would take four fifths of these foothills, which have no mines, for mines."""
    model, own = data("released/413fc6d/mines.orescope"), data("released/413fc6d/terrain.tif")
    corner = read_raster(data("terrain/big_tujunga_ca/bigtujunga.tif"))[0, -100:, :100]
    dem = write_raster(tmp_path / "dem.tif", corner, None, PLACE @ Affine.scale(3), UTM)
    values = mapterrain.run(dem, model, tmp_path / "s.tif", areas=tmp_path / "a.gpkg").values
    assert values == {"SHARE": 0, "UNFAMILIAR_SHARE": 1, "COUNT": 0}
    part = write_raster(tmp_path / "part.tif", read_raster(own)[0, :250], None, PLACE, UTM)
    assert np.isfinite(mapped(part, model)).all()


def test_a_score_is_not_blind_evidence_on_the_ground_that_taught_it(hills, tmp_path):
    score, doubled = hills.folder / "score.tif", tmp_path / "doubled.tif"
    tested = trainprospectivity.run([score], hills.known, method="logistic", independent=True)
    assert not tested.values["BLIND"]
    blockcalculator.run([score], '2 * "terrain score"', doubled)
    in_memory = ore.load(hills.model).predict(hills.part)["score"][:50]
    assert unblinded(read_evidence([doubled, in_memory]), True) == ["calculated", "score"]
    away = PLACE @ Affine.translation(600, 0)
    mapped(write_raster(tmp_path / "next.tif", hills.heights, None, away, UTM), hills.model)
    assert not unblinded(read_evidence([tmp_path / "mapped.tif"]), False)


def test_the_report_and_the_model_say_what_was_done(hills):
    page = hills.report.read_text("utf-8")
    assert f"AUC of {hills.values['AUC']:.3f}" in page
    assert page.count("<figure>") == 4
    manifest = json.loads(zipfile.ZipFile(hills.model).read("manifest.json"))
    assert 50 < manifest["model"]["scaling"]["relief"] < np.ptp(read_raster(hills.dem))
    assert read_evidence([hills.folder / "score.tif"])[0].name == "terrain score"


def test_outlines_that_owe_nothing_to_the_ground_have_no_blind_skill(hills, tmp_path, caplog):
    dem = write_raster(
        tmp_path / "noise.tif",
        np.random.default_rng(0).normal(size=(480, 600)),
        transform=PLACE,
        crs=UTM,
    )
    assert trainterrain.run(dem, hills.known, patch_size=24, **QUICK).values["AUC"] < 0.6
    assert "do not use its maps" in caplog.text


def test_depth_tiles_cores_and_row_order_change_no_score(hills, tmp_path, monkeypatch):
    deep = write_raster(tmp_path / "deep.tif", hills.heights - 5000, transform=PLACE, crs=UTM)
    assert_allclose(mapped(deep, hills.model), hills.score, atol=1e-3)
    south_up = PLACE @ Affine(1, 0, 0, 0, -1, 200)
    flipped = write_raster(tmp_path / "up.tif", hills.heights[::-1], transform=south_up, crs=UTM)
    assert_allclose(mapped(flipped, hills.model)[::-1], hills.score, atol=1e-3)
    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    assert_array_equal(mapped(hills.part, hills.model), hills.score)
    assert_allclose(mapped(hills.part, hills.model, tile_size=47), hills.score, atol=1e-5)


@pytest.mark.parametrize(
    ("crs", "cell", "turn", "unit"),
    [
        ("EPSG:4326", 0.0001, 0, 1),
        ("EPSG:3857", 10, 0, 1),
        (FEET, 30, 0, 0.3048),
        (UTM, 5, 0, 1),
        (UTM, 20, 0, 1),
        (UTM, (8, 14), 0, 1),
        (UTM, 10, 25, 1),
    ],
)
def test_other_grids_of_the_same_ground_give_the_same_map(hills, tmp_path, crs, cell, turn, unit):
    with rasterio.open(hills.part) as file:
        place, *size = rasterio.warp.calculate_default_transform(
            UTM, crs, 300, 200, *file.bounds, resolution=cell
        )
    place @= Affine.rotation(turn, (size[0] / 2, size[1] / 2))

    def warped(values):
        result = np.full(size[::-1], np.nan)
        grids = {"src_transform": PLACE, "src_crs": UTM, "dst_transform": place, "dst_crs": crs}
        rasterio.warp.reproject(
            values, result, dst_nodata=np.nan, resampling=Resampling.bilinear, **grids
        )
        return result

    dem = write_raster(tmp_path / "dem.tif", warped(hills.heights) / unit, np.nan, place, crs)
    score = mapped(dem, hills.model, areas=tmp_path / "areas.gpkg")
    assert np.nanmean(abs(score - warped(hills.score))) < 0.06
    areas = read(tmp_path / "areas.gpkg").to_crs(4326)
    on_earth = [
        abs(Geod(ellps="WGS84").geometry_area_perimeter(each)[0]) for each in areas.geometry
    ]
    assert_allclose(areas.area_m2, on_earth, rtol=0.005)


def test_bathymetry_across_the_date_line(hills, tmp_path):
    scores = [
        mapped(
            write_raster(
                tmp_path / "sea.tif",
                hills.heights,
                None,
                Affine(9e-5, 0, west, 0, -9e-5, 0),
                "EPSG:4326",
            ),
            hills.model,
        )
        for west in (19.99, 179.99, 199.99)
    ]
    assert_allclose(scores[1:], scores[:1] * 2, atol=0.02)


@pytest.mark.parametrize("nodata", [-9999, np.nan, np.finfo("float32").min])
def test_nodata_is_no_cliff(hills, tmp_path, nodata):
    heights, hole = hills.heights.copy(), np.zeros((200, 300), bool)
    hole[:, 140:150] = hole[::17, ::13] = True
    heights[hole] = nodata
    score = mapped(write_raster(tmp_path / "holes.tif", heights, nodata, PLACE, UTM), hills.model)
    assert np.nanmean(abs(score - hills.score)[:, 130:160]) < 0.12


def test_undeclared_nodata_is_nodata(tmp_path):
    dem = read_dem(write_raster(tmp_path / "dem.tif", [[0, -9999, -32768, -5000]]), "auto").layer
    assert_array_equal(dem.read(dem.grid.whole).ravel(), [0, np.nan, np.nan, -5000])


@pytest.mark.parametrize("shape", [(20, 20), (1, 1), (2, 90)])
def test_a_tiny_dem_with_no_crs_is_mapped(hills, tmp_path, shape):
    dem = write_raster(
        tmp_path / "tiny.tif", hills.heights[: shape[0], : shape[1]], None, PLACE, None
    )
    mapped(dem, hills.model, z_unit="metres", threshold=1, areas=tmp_path / "areas.gpkg")
    assert read(tmp_path / "areas.gpkg").empty


def test_a_doubtful_vertical_unit_is_asked_for(hills, tmp_path):
    dem = write_raster(tmp_path / "feet.tif", hills.heights / 0.3048, transform=PLACE, crs=UTM)
    with pytest.raises(InputError, match="as if its elevations were in feet"):
        mapped(dem, hills.model)
    assert_allclose(mapped(dem, hills.model, z_unit="feet"), hills.score, atol=1e-3)
    with rasterio.open(dem, "r+") as file:
        file.units = ["US survey foot"]
    assert_allclose(mapped(dem, hills.model), hills.score, atol=1e-3)
    dem = write_raster(
        tmp_path / "m.tif", hills.heights, None, Affine.scale(1 / 0.3048) @ PLACE, FEET
    )
    with pytest.raises(InputError, match="as if its elevations were in metres"):
        mapped(dem, hills.model)


@pytest.mark.parametrize(
    ("values", "place", "crs", "message"),
    [
        (np.ones((9, 9)), PLACE @ Affine.scale(9), UTM, "cells of 90 m, too coarse"),
        (np.full((9, 9), np.nan), PLACE, UTM, "no elevations"),
        (np.ones((9, 9)), Affine(1e-4, 0, 88, 0, -1e-4, 29), None, "Assign its CRS"),
        (np.ones((9, 9)), PLACE, "EPSG:4326", "true CRS"),
        (np.ones((1, 60_001)), PLACE, None, "limits are"),
    ],
)
def test_a_dem_that_cannot_be_mapped_is_refused(hills, tmp_path, values, place, crs, message):
    with pytest.raises(InputError, match=message):
        mapped(write_raster(tmp_path / "dem.tif", values, None, place, crs), hills.model)


def test_areas_are_joined_across_strips_cleaned_and_measured(tmp_path, monkeypatch):
    score = np.full((100, 60), 0.1)
    score[10:90, 5:35], score[90:95, 45:55] = 0.8, 0.6
    score[20:70, 10:20] = score[31:33, 25] = 0.2  # a hole to keep, and one to fill
    score[2, 50] = score[31:33, 50] = 0.9  # specks
    path = write_raster(tmp_path / "score.tif", score)
    windows = Grid.windows
    monkeypatch.setattr(Grid, "windows", lambda grid: windows(grid, 1))
    assert (
        write_areas(
            tmp_path / "areas.gpkg", Raster(path).layer(), read_dem(path, "auto"), 0.5, 5000
        )
        == 2
    )
    areas = read(tmp_path / "areas.gpkg")
    assert list(areas.area_m2) == [1900 * 1000, 50 * 1000]
    assert_allclose(areas.mean_score, [(1898 * 0.8 + 2 * 0.2) / 1900, 0.6], atol=1e-4)
    assert areas.geometry[1].equals(shapely.box(*LOPSIDED @ (45, 95), *LOPSIDED @ (55, 90)))


def ground_of(dem, known, area=None, patch=40, radius=None):
    return read_ground(dem, known, area, patch, radius=radius)


def test_a_point_is_a_disc_in_a_ring_of_unknown_ground(hills, tmp_path):
    point = geopandas.GeoSeries([shapely.Point(PLACE @ (100.5, 60.5))], crs=UTM).to_crs(4326)
    labels = ground_of(hills.part, shapes(tmp_path / "p.gpkg", point, 4326), radius=55).labels
    assert list(labels[60, [100, 105, 106, 125, 126]]) == [1, 1, -1, -1, 0]


def test_nothing_outside_the_study_area_is_seen(hills, tmp_path):
    corner = shapely.Polygon([PLACE @ each for each in ((0, 0), (300.2, 0), (0, 300.2))])
    ground = ground_of(hills.dem, hills.known, shapes(tmp_path / "area.gpkg", [corner]))
    inside = np.add(*np.indices(ground.labels.shape)) < 300
    assert_array_equal(ground.labels >= 0, inside)
    whole = read_raster(hills.dem)[0, : len(inside), : inside.shape[1]]
    assert_allclose(ground.heights, np.where(inside, whole, np.nan))


def test_lidar_is_coarsened_until_a_patch_spans_a_mine(tmp_path):
    dem = write_raster(
        tmp_path / "lidar.tif", np.ones((600, 600)), None, PLACE @ Affine.scale(0.1), UTM
    )
    mine = shapes(tmp_path / "mine.gpkg", [shapely.box(*PLACE @ (0, 0), *PLACE @ (40, 40))])
    ground = ground_of(dem, mine)
    assert (ground.cell, ground.areas) == (5, [0.16, 0.2])


@pytest.mark.parametrize(
    ("corners", "options", "message"),
    [
        ((900, 900, 950, 950), {}, "Nothing in 'known.gpkg' lies on 'part'"),
        ((-5, -5, 400, 400), {}, "needs other ground too"),
        ((50, 50, 60, 60), {}, "A blind test needs"),
        ((50, 50, 60, 60), {"patch_size": 500}, "is in cells"),
        ((50, 50, 60, 60), {"cell_size": 1}, "would add no detail"),
        ((50, 50, 60, 60), {"fold_size": 2}, "under half a patch"),
    ],
)
def test_ground_that_cannot_teach_is_refused(hills, tmp_path, corners, options, message):
    box = shapely.box(*PLACE @ corners[:2], *PLACE @ corners[2:])
    with pytest.raises(InputError, match=message):
        trainterrain.run(hills.part, shapes(tmp_path / "known.gpkg", [box]), **options)


def test_the_patch_shrinks_for_mines_that_lie_close_together(hills, tmp_path, caplog):
    caplog.set_level("INFO", "orescope")
    middles = [PLACE @ (column, row) for column in (115, 150, 185) for row in (82, 118)]
    known = shapes(tmp_path / "known.gpkg", shapely.buffer(shapely.points(middles), 40))
    with pytest.raises(InputError, match="smaller patch"):
        trainterrain.run(hills.part, known, patch_size=40)
    trainterrain.run(hills.part, known, **QUICK)
    assert "A patch is 20 cells" in caplog.text


def test_one_seed_gives_one_model_on_any_number_of_cores(hills, tmp_path, monkeypatch):
    for count in (1, 2):
        monkeypatch.setattr(validation, "core_count", lambda count=count: count)
        trainterrain.run(
            hills.dem, hills.known, patch_size=16, model=tmp_path / str(count), **QUICK
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_seamounts_are_learned_from_points_and_mapped_on_both_grids(tmp_path):

    local, azores = (tmp_path / name for name in ("multibeam_1km.tif", "azores_1min.tif"))
    for path in (local, azores):
        path.write_bytes(data(f"terrain/seamount/{path.name}").read_bytes())
    heights = read_raster(local)[0]
    rise = heights - uniform_filter(heights, 15)
    rows, columns = np.nonzero((rise == maximum_filter(rise, 15)) & (rise > 150))
    with rasterio.open(local) as file:
        peaks = write_points(tmp_path / "peaks.gpkg", np.column_stack(file.xy(rows, columns)), None)
    values = trainterrain.run(local, peaks, epochs=2, patches=120, model=tmp_path / "model").values
    assert values["AUC"] > 0.8
    assert mapped(local, tmp_path / "model")[rows, columns].mean() > 0.6
    assert np.nanmax(mapped(azores, tmp_path / "model")) > 0.5


def test_python_gives_the_tools_scores_model_and_map(hills, tmp_path):
    heights = Raster(hills.dem).layer().to_xarray()
    ground = ore.read_ground(heights, read(hills.known), patch_size=16)
    learner = ore.Terrain(**QUICK)
    scores = ore.cross_validate(learner, ground, cv=ore.GroundKFold(900))
    model = tmp_path / "tool.orescope"
    values = trainterrain.run(
        hills.dem, hills.known, patch_size=16, fold_size=900, model=model, **QUICK
    ).values
    assert scores.auc == pytest.approx(values["AUC"])

    learner.fit(heights, read(hills.known), patch_size=16).save(tmp_path / "own.orescope")
    expected = mapped(hills.part, model)
    assert_allclose(mapped(hills.part, tmp_path / "own.orescope"), expected, atol=1e-6)
    part = heights[:200, :300]
    for dem in (str(hills.part), part[::-1], (part / 0.3048).assign_attrs(units="feet")):
        score = ore.load(model).predict(dem)["score"]
        assert_allclose(score, expected, atol=1e-3)
        assert_allclose(score["x"], part["x"])
    filled = part.where(part["x"] > part["x"][9], 0).assign_attrs(_FillValue=0)
    assert learner.predict(filled)["score"].isnull().sum() == 200 * 10
