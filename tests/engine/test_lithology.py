import logging
from functools import partial

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    LOPSIDED,
    class_names,
    data,
    drill,
    read,
    read_raster,
    write_points,
    write_raster,
)

import orescope as ore
from orescope.data.bands import Bands
from orescope.data.spectra import SpectralBatch
from orescope.examples.rocks import ROCKS, specimens
from orescope.feedback import InputError
from orescope.io.models import write_model
from orescope.jobs import classifyimage, classifyspectra, trainlithology
from orescope.minerals.references import usgs
from orescope.spectra import familiarity, paper
from orescope.spectra.cleaning import cleaned
from orescope.spectra.closeness import likeness
from orescope.spectra.core import intervals
from orescope.spectra.library import Library
from orescope.spectra.naming import absorption_columns
from orescope.spectra.others import something_else
from orescope.spectra.resampling import common, resampling
from orescope.validation.folds import class_folds

NM, NAMES = np.arange(400.0, 2501, 10), np.array(list(ROCKS))
GROUND = np.array([[0, 0, 0, 1, 1, 1, 1], [0, 0, 2, 2, 1, 1, 3], [2, 2, 2, 2, 3, 3, 3]]).repeat(
    3, 0
)

train = partial(trainlithology.run, trees=30)  # 1,000 would take most of these tests' time


def made(rocks, seed, wavelengths=NM):
    return specimens(np.asarray(rocks), wavelengths, np.random.default_rng(seed))


def wide(path, values, wavelengths=NM, **columns):
    spectra = pd.DataFrame(values, columns=[f"{each:g}" for each in wavelengths]).round(6)
    pd.concat([pd.DataFrame(columns), spectra], axis=1).to_csv(path, index=False)
    return path


def classified(folder, model, values, wavelengths=NM, **columns):
    names = [f"r{row}" for row in range(len(values))]
    source = wide(folder / "new.csv", values, wavelengths, name=names, **columns)
    classifyspectra.run(source, model, folder / "named.gpkg")
    return read(folder / "named.gpkg")


def cube(path, values, wavelengths=NM, **options):
    write_raster(path, values.T.reshape(-1, *GROUND.shape), **options)
    with rasterio.open(path, "r+") as image:
        for band, wavelength in enumerate([] if wavelengths is None else wavelengths, 1):
            image.update_tags(band, wavelength=wavelength)
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, rocks = tmp_path_factory.mktemp("lithology"), np.arange(60) % 4
    source = wide(folder / "rocks.csv", made(rocks, 0), specimen=np.arange(60), rock=NAMES[rocks])
    train(source, "rock", folder / "rocks.orescope", report=folder / "report.html")
    return folder / "rocks.orescope"


def test_the_report_names_the_planted_absorptions(model):
    page = model.with_name("report.html").read_text()
    assert "Blind, on specimens held out" in page
    for part in ("carbonate", "Random forest", "SVM", "Decision tree", "Nearest neighbour"):
        assert part.lower() in page.lower()


def test_frames_go_in_and_come_out(model, tmp_path):
    library = ore.spectral_library(pd.read_csv(model.with_name("rocks.csv")), "rock")
    scores = ore.cross_validate(
        ore.Lithology(), library, ore.SpecimenKFold(5), [ore.Lithology("paper", trees=30)]
    )
    assert scores.accuracy == ore.load(model).accuracy_ > 0.9
    assert scores.table().accuracy["Lithology"] > scores.table().accuracy["The paper's vote"]
    ore.Lithology(trees=30).fit(library).save(str(tmp_path / "m.orescope"))
    assert (tmp_path / "m.orescope").read_bytes() == model.read_bytes()

    new = pd.DataFrame(made([3, 1, 2], 1), ["c", "a", "b"], NM)
    named = ore.load(model).predict(new)
    assert named.predicted.to_dict() == {"c": NAMES[3], "a": NAMES[1], "b": NAMES[2]}
    np.testing.assert_allclose(ore.read_spectra(100 * new).to_frame()[NM], new)


@pytest.mark.parametrize("method", ["ensemble", "paper"])
def test_a_second_fit_forgets_the_first(method):
    def library(rocks):
        frame = pd.DataFrame(made(rocks, 0), columns=NM).assign(rock=NAMES[rocks])
        return ore.spectral_library(frame, "rock")

    first, second = library(np.arange(20) % 2), library(np.arange(30) % 3 + 1)
    new = pd.DataFrame(made([1, 2, 3], 1), columns=NM)
    reused = ore.Lithology(method, 10).fit(first)
    reused.predict(new)
    assert (
        reused.fit(second).predict(new).equals(ore.Lithology(method, 10).fit(second).predict(new))
    )
    assert "Not blind" in repr(ore.cross_validate(reused, first, ore.SpecimenKFold(2)))


def test_an_image_comes_out_as_xarray(model, tmp_path):
    image = cube(tmp_path / "cube.tif", made(GROUND.ravel(), 9))
    mapped = ore.load(model).predict(image, name_all=True)
    assert (mapped.lithology == np.argsort(np.argsort(NAMES))[GROUND]).mean() > 0.9
    assert (mapped.probability.idxmax("rock") == NAMES[GROUND]).mean() > 0.9
    assert (mapped.x[0], mapped.y[0]) == (500_012.5, 6_999_980)


def test_a_released_model_of_unknown_wavelengths_still_maps(tmp_path):
    """That release stored band numbers as wavelengths, in thousandths."""
    image = cube(tmp_path / "cube.tif", made(GROUND.ravel(), 10)[:, [8, 50, 100, 180, 194]], None)
    rows, columns = np.indices(GROUND.shape).reshape(2, -1) + 0.5
    xy = np.c_[LOPSIDED @ (columns, rows)]
    marked = write_points(tmp_path / "p.gpkg", xy, rock=NAMES[GROUND.ravel()])
    model = ore.Lithology().fit(ore.pixel_library(image, marked, "rock"))
    manifest, arrays = model.to_parts()
    assert (
        list(arrays.pop("library/numbers")) == manifest["recording"]["numbers"] == [1, 2, 3, 4, 5]
    )
    old = {"centres": [0.001, 0.002, 0.003, 0.004, 0.005], "widths": [1e-4] * 5}
    manifest["recording"] = {k: v for k, v in manifest["recording"].items() if k != "numbers"} | old
    arrays |= {f"library/{name}": np.array(each) for name, each in old.items()}
    write_model(tmp_path / "old.orescope", "lithology", manifest, arrays)
    assert ore.load(tmp_path / "old.orescope").predict(image).equals(model.predict(image))


def test_new_specimens_are_named_and_leaves_are_unfamiliar(model, tmp_path):
    rocks = np.r_[np.arange(80) % 4, [-1] * 10]
    named = classified(tmp_path, model, made(rocks, 1), predicted="mine")
    assert (named.predicted[:80] == NAMES[rocks[:80]]).mean() > 0.95
    assert named.unfamiliar[:80].mean() < 0.15
    assert named.unfamiliar[80:].all()
    assert named.confidence[80:].max() < 0.1 < 0.8 < named.confidence[:80].median()
    assert named.model_accuracy.isna().equals(named.unfamiliar)
    assert (named.confidence >= named.runner_up_confidence).all()
    assert set(named.predicted_2) == {"mine"}
    assert named.absorption_1_nm[1:80:4].median() == pytest.approx(2336, abs=3)


@pytest.mark.parametrize(("unit", "scale", "order"), [(1000, 1, 1), (1, 100, 1), (1000, 100, -1)])
def test_units_and_band_order_change_nothing(model, tmp_path, unit, scale, order):
    values = made(np.arange(12) % 4, 2)
    plain = classified(tmp_path, model, values)
    other = classified(tmp_path, model, values[:, ::order] * scale, NM[::order] / unit)
    assert list(other.predicted) == list(plain.predicted)
    np.testing.assert_allclose(other.confidence, plain.confidence, atol=2e-3)


def test_absorption_depth_follows_wavelength_not_band_number(tmp_path):
    batch = SpectralBatch.of(np.array([2.4, 2.2, 2.1]), np.array([0.3, 0.4, 0.6]))
    found = absorption_columns([batch], 1)
    assert (found["absorption_1_nm"][0], found["absorption_1_depth"][0]) == (2200, 0.2)


@pytest.mark.parametrize(("splice", "stated"), [(1000, ()), (1830, ()), (975, (975.0,))])
def test_a_step_at_a_splice_comes_out_flat(splice, stated):
    nm = np.arange(350.0, 2501)
    flat = cleaned(
        SpectralBatch.of(nm, np.where(nm <= splice, 0.40, 0.44), splices=stated)
    ).reflectance
    assert np.ptp(flat) < 1e-6


def test_water_bands_are_masked_only_where_noisy(model, tmp_path):
    nm = np.arange(350.0, 2501)
    values, water = made([1, 1], 3, nm), (nm > 1810) & (nm < 1940)
    values[1, water] = np.random.default_rng(0).normal(0, 20, water.sum())
    named = classified(tmp_path, model, values, nm)
    assert list(named.predicted) == ["limestone"] * 2
    assert [note.split()[2] for note in named.note] == ["210", "192"]  # 18 bands touch the window


def test_missing_bands_are_refitted_never_made_up(model, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    rocks = np.arange(40) % 4
    swir = classified(tmp_path, model, made(rocks, 4)[:, NM >= 1300], NM[NM >= 1300])
    assert (swir.predicted == NAMES[rocks]).mean() > 0.85
    assert "Refitted on 121 bands from 1300 to 2500 nm" in caplog.text
    # Without the short-wave infrared, only the iron of the sandstone is left to see.
    vnir = classified(tmp_path, model, made(rocks, 4)[:, NM <= 1000], NM[NM <= 1000])
    assert vnir.model_accuracy.mean() == pytest.approx(
        (vnir.predicted == NAMES[rocks]).mean(), abs=0.2
    )
    assert vnir.model_accuracy.mean() < 0.8 < swir.model_accuracy.mean()
    with pytest.raises(InputError, match="too little"):
        classified(tmp_path, model, made(rocks, 4)[:, NM <= 600], NM[NM <= 600])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.floats(400, 1500), st.floats(1, 15), st.floats(350, 2500), st.floats(1, 150))
def test_resampling_keeps_a_straight_line_and_stays_inside(start, step, centre, width):
    source = Bands.at(start + step * np.arange(60))
    weights, covered = resampling(source, Bands(np.array([centre]), np.array([width])))
    assert covered[0] <= (source.centres[0] - 0.3 <= centre <= source.centres[-1] + 0.3)
    np.testing.assert_allclose(source.centres @ weights, centre, atol=0.3 + 0.13 * width)


def test_repeats_and_copies_cannot_flatter_random_labels(tmp_path):
    random = np.random.default_rng(0)
    values, rock = made([0] * 40, 5).repeat(3, 0), NAMES[random.integers(0, 2, 40)].repeat(3)
    noisy = values + random.normal(0, 1e-4, values.shape)
    for name, spectra, specimen in (
        ("repeats", noisy, np.arange(120) // 3),
        ("copies", values, np.arange(120)),
    ):
        source = wide(tmp_path / f"{name}.csv", spectra, rock=rock, lab=specimen)
        scores = train(source, "rock", tmp_path / "m.orescope", "lab").values
        assert max(scores.values()) < 0.72


@given(st.lists(st.integers(0, 30), min_size=1), st.integers(0, 9))
@settings(max_examples=50, derandomize=True)
def test_a_group_never_straddles_folds(groups, seed):
    groups = np.array(groups)
    folds = class_folds(groups % 3, groups, 5, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == set(range(min(5, len(set(groups)))))


@pytest.mark.parametrize("is_named", [False, True])
def test_repeats_are_found_with_no_column(is_named):
    """Named repeats are here no more alike than any two specimens."""
    random, specimen = np.random.default_rng(0), np.arange(60) // 3
    values = made([0] * 60, 5)[np.arange(60) if is_named else specimen]
    values = values * random.normal(1, 0.05, (60, 1)) + random.normal(0, 5e-4, values.shape)
    frame = pd.DataFrame(values, columns=NM).assign(rock=NAMES[specimen % 2])
    frame["name"] = [
        f"S{row // 3}{'abc'[row % 3]}" if is_named else f"R_{row}" for row in range(60)
    ]
    found = ore.spectral_library(frame, "rock").specimens
    assert np.ptp(found.reshape(20, 3), axis=1).max() == 0
    assert len(set(found)) >= 17


def test_the_papers_vote_is_scikit_learns(tmp_path):
    from sklearn.ensemble import VotingClassifier

    rocks = np.arange(40) % 2
    source = wide(tmp_path / "rocks.csv", made(rocks, 6), rock=NAMES[rocks])
    scores = train(source, "rock", tmp_path / "m.orescope", method="paper").values
    assert scores["ACCURACY"] == scores["PAPER_ACCURACY"]
    assert "not blind" in ore.load(tmp_path / "m.orescope").library_.caveat
    vote = VotingClassifier(list(zip("fns", paper.classifiers(len(NM), 0, 30)[1:], strict=True)))
    expected = vote.fit(made(rocks, 6).round(6), NAMES[rocks]).predict(made(rocks, 7))
    assert list(classified(tmp_path, tmp_path / "m.orescope", made(rocks, 7)).predicted) == list(
        expected
    )


def test_core_readings_go_to_desurvey(model, tmp_path):
    depths = {"Depth (cm)": [1000, 1100, 1200, 1200, 1300, 3000]}
    classified(tmp_path, model, made([0, 0, 1, 1, 1, 2], 8), hole="A", **depths)
    core, problems = drill(tmp_path, "hole,x,y,z A,0,0,100", None, tmp_path / "named.gpkg")
    assert list(core.from_depth) == [9.5, 10.5, 11.5, 12, 12.5, 29.5]
    assert list(core.to_depth) == [10.5, 11.5, 12, 12.5, 13.5, 30.5]
    assert list(core.predicted) == list(NAMES[[0, 0, 1, 1, 1, 2]])
    assert "overlap" not in problems.to_string()


@given(st.lists(st.integers(0, 400), min_size=1, max_size=30))
@settings(max_examples=50, derandomize=True)
def test_intervals_never_overlap(depths):
    ends = intervals(np.array(["A"] * len(depths)), np.array(depths) / 4)
    ends = ends[np.argsort(ends[:, 0])]
    assert (np.diff(np.r_[0, ends.ravel()]) >= 0).all()
    assert (ends[:, 1] > ends[:, 0]).all()


def test_an_image_is_mapped_in_any_tiles_through_shade_and_noise(model, tmp_path, monkeypatch):
    random, rocks = np.random.default_rng(0), GROUND.ravel().copy()
    rocks[5] = -1
    values = made(rocks, 9) * random.uniform(0.4, 1, (len(rocks), 1)) + random.normal(
        0, 0.002, (len(rocks), len(NM))
    )
    values = values * 10_000
    values[:, (NM > 1800) & (NM < 1950)], values[3], values[4] = 7, -9999, 0
    image = cube(
        tmp_path / "cube.tif", values[:, ::-1], NM[::-1] / 1000, nodata=-9999, dtype="int16"
    )
    classifyimage.run(
        image,
        model,
        tmp_path / "a.tif",
        confidence=tmp_path / "c.tif",
        probabilities=tmp_path / "p",
    )
    names, confidence = (
        class_names(tmp_path / "a.tif").ravel(),
        read_raster(tmp_path / "c.tif").ravel(),
    )
    assert list(names[3:6]) == ["", "", "unfamiliar"]
    np.testing.assert_equal(confidence[3:6], [np.nan, np.nan, 0])
    assert (names == NAMES[rocks])[6:].mean() > 0.8
    assert ((names != NAMES[rocks]) & (names != "unfamiliar"))[6:].mean() < 0.1
    is_limestone = names == "limestone"
    np.testing.assert_equal(
        read_raster(tmp_path / "p/limestone_probability.tif").ravel()[is_limestone],
        confidence[is_limestone],
    )
    monkeypatch.setattr("orescope.io.images.TILE_VALUES", 1)
    classifyimage.run(image, model, tmp_path / "b.tif")
    assert list(class_names(tmp_path / "b.tif").ravel()) == list(names)


def test_polygons_train_on_an_image_with_no_wavelengths(model, tmp_path):
    image = cube(
        tmp_path / "cube.tif", made(GROUND.ravel(), 10)[:, [8, 50, 100, 180, 194]] * 300, None
    )
    rows, columns = np.mgrid[:9:3, :7].reshape(2, -1)
    boxes = shapely.box(*LOPSIDED @ (columns + 0.1, rows + 2), *LOPSIDED @ (columns + 0.9, rows))
    drawn = geopandas.GeoDataFrame(
        {"rock": NAMES[GROUND[rows, columns]]}, geometry=boxes, crs=32633
    )
    drawn.to_crs(4326).to_file(tmp_path / "drawn.gpkg")
    own = tmp_path / "own.orescope"
    train(tmp_path / "drawn.gpkg", "rock", own, image=image, report=tmp_path / "r.html")
    assert len(ore.load(own).library_) == 42
    classifyimage.run(image, own, tmp_path / "map.tif", name_all=True)
    assert (class_names(tmp_path / "map.tif")[0] == NAMES[GROUND])[2::3].mean() > 0.8
    with pytest.raises(InputError, match="states no wavelengths"):
        classifyimage.run(image, model, tmp_path / "map.tif")


def test_a_multispectral_sensor_is_met_on_its_own_broad_bands(model, tmp_path):
    edges = [
        (520, 600),
        (630, 690),
        (780, 860),
        (1600, 1700),
        (2145, 2185),
        (2185, 2225),
        (2235, 2285),
        (2295, 2365),
        (2360, 2430),
    ]
    fine = made(GROUND.ravel(), 11)
    image = cube(
        tmp_path / "aster.tif",
        np.column_stack([fine[:, (a <= NM) & (b >= NM)].mean(axis=1) for a, b in edges]),
        None,
    )
    result = classifyimage.run(image, model, tmp_path / "map.tif", "ASTER", name_all=True)
    right = (class_names(tmp_path / "map.tif")[0] == NAMES[GROUND]).mean()
    assert right > 0.85
    assert result.values["ACCURACY"] == pytest.approx(right, abs=0.1)


def test_real_images_classify_and_the_rotated_one_stays_in_place(model, tmp_path):
    classifyimage.run(data("spectra/cube/cubus_gamsberg_subset"), model, tmp_path / "a.tif")
    assert (class_names(tmp_path / "a.tif") != "").sum() > 240
    classifyimage.run(next(data("spectra/cube").glob("*.img")), model, tmp_path / "b.tif")
    with rasterio.open(tmp_path / "b.tif") as result:
        turn = np.radians(75)  # anticlockwise, from the header
        along = 724440.117 + 11 * np.cos(turn), 4077192.168 + 11 * np.sin(turn)
        assert result.transform @ (10, 0) == pytest.approx(along, abs=1e-3)
        assert result.crs.to_epsg() == 32612
    assert (class_names(tmp_path / "b.tif") != "").all()


def test_other_real_rocks_seldom_get_a_confident_name():
    rocks = pd.read_csv(data("spectra/ecostress_rocks/spectra.csv")).drop(columns="400").dropna()
    is_own = rocks.lithology.isin(["granite", "limestone", "sandstone"])
    model = ore.Lithology().fit(ore.spectral_library(rocks[is_own], "lithology"))
    blind, named = model.held_out_, model.predict(rocks[~is_own])
    assert np.mean((blind.predicted == blind.library.labels) & ~blind.unfamiliar) > 0.8
    assert (named.confidence >= 0.8).mean() < 0.15
    assert named.model_accuracy.isna().all()
    assert named.note.str.contains("accuracy does not hold").all()


def test_iron_stained_mica_is_not_mapped_as_goethite():
    minerals = pd.read_csv(data("spectra/usgs_minerals/spectra.csv"))
    core = ore.read_spectra(data("spectra/hylogger/PE257D.csv"))
    library = ore.spectral_library(minerals, "mineral")
    model = ore.Lithology().fit(library.on(common(library.bands, core.batches[0].bands)))
    model.accuracy_ = 0.86  # which spares the five folds
    named = model.predict(core)[core.table.labels("Min1 sTSAS") == "Phengite"]
    assert (named.predicted == "goethite").mean() > 0.5
    assert (named.mapped_as == "goethite").mean() < 0.03


def test_a_held_out_specimen_is_no_example_of_something_else(monkeypatch):
    known = usgs()[np.isin(usgs().minerals, ["alunite", "talc"])]
    frame = pd.DataFrame(known.reflectance, columns=known.bands.centres)
    library = ore.spectral_library(
        frame.assign(rock=known.minerals, specimen=known.specimens), "rock"
    )
    is_held = known.specimens == known.specimens[0]
    before = something_else(library[~is_held], 0)
    poisoned = usgs().reflectance.copy()
    poisoned[usgs().specimens == known.specimens[0]] = 0.9
    monkeypatch.setitem(vars(usgs()), "reflectance", poisoned)
    np.testing.assert_array_equal(something_else(library[~is_held], 0), before)


def test_supports_left_out_in_closed_form_are_those_of_a_refit(monkeypatch):
    from sklearn.kernel_ridge import KernelRidge

    points, labels = np.random.default_rng(0).normal(size=(12, 2)), np.arange(12) % 2
    own = Library(Bands.at(NM[:2]), points, labels, np.arange(12) % 6, ["a", "b"])
    monkeypatch.setattr(familiarity, "ENOUGH", 9)
    arrays, _ = familiarity.learn(-np.square(points[:, None] - points).sum(axis=2), own)
    refits = [
        KernelRidge(familiarity.RIDGE, kernel="rbf", gamma=1)
        .fit(points[~held], np.eye(2)[labels[~held]])
        .predict(points[held])
        for held in own.specimens == np.c_[:6]
    ]
    expected = np.quantile(np.vstack(refits).max(axis=1), familiarity.FLAGGED)
    assert arrays["familiar/limit"] == pytest.approx(expected, abs=1e-5)


def test_real_rocks_beat_the_papers_vote(tmp_path):
    rocks = pd.read_csv(data("spectra/ecostress_rocks/spectra.csv"))
    rocks[rocks.lithology.isin(["granite", "limestone", "sandstone"])].to_csv(
        tmp_path / "three.csv", index=False
    )
    scores = train(tmp_path / "three.csv", "lithology", tmp_path / "m.orescope").values
    assert scores["ACCURACY"] > 0.88
    assert scores["PAPER_ACCURACY"] < 0.7


@pytest.mark.parametrize(
    ("rock", "fault"),
    [("aaaa", "one 'rock' only"), ("abcd", "one specimen each"), ("    ", "Label some")],
)
def test_labels_that_cannot_be_tested_are_refused(tmp_path, rock, fault):
    source = wide(tmp_path / "rocks.csv", made([0, 1, 2, 3], 0), name=list("wxyz"), rock=list(rock))
    with pytest.raises(InputError, match=fault):
        train(source, "rock", tmp_path / "m.orescope")


def test_a_running_sample_number_does_not_make_a_score_blind(tmp_path):
    rocks = np.arange(24) % 2
    for columns, is_blind in (({}, False), ({"hole": np.arange(24) // 4}, True)):
        source = wide(
            tmp_path / "r.csv",
            made(rocks, 0),
            rock=NAMES[rocks],
            sample_no=np.arange(24),
            **columns,
        )
        train(source, "rock", tmp_path / "m.orescope")
        model = ore.load(tmp_path / "m.orescope")
        assert (not model.library_.caveat) == is_blind
        assert len(set(model.library_.specimens)) == (6 if is_blind else 24)


def test_a_class_is_not_lost_for_lack_of_bands(tmp_path, caplog):
    rocks = np.r_[np.arange(40) % 2, 2, 2]
    values = np.where((rocks[:, None] == 2) & (NM > 1000), np.nan, made(rocks, 0))
    train(wide(tmp_path / "r.csv", values, rock=NAMES[rocks]), "rock", tmp_path / "m.orescope")
    assert ore.load(tmp_path / "m.orescope").library_.classes == list(NAMES[:3])
    assert "does without 150 bands from 1010 to 2500 nm, which row 42, 43" in caplog.text


def test_zeroed_water_bands_are_no_absorption(model, tmp_path):
    named = classified(tmp_path, model, np.where((NM > 1800) & (NM < 1950), 0, made([1] * 5, 0)))
    assert named.absorption_1_nm.median() == pytest.approx(2336, abs=5)


def test_the_quick_exponential_is_numpys():
    close = -np.geomspace(1e-6, 200, 5000, dtype=np.float32)[None]
    np.testing.assert_allclose(likeness(close.copy()), np.exp(close), rtol=0, atol=2e-7)


def test_an_image_model_remembers_its_scale_and_band_names(tmp_path):
    """These rocks differ in brightness alone, so a lost offset would rename them."""
    names, random = ["B04", "B8A", "B11", "B12"], np.random.default_rng(0)
    values = (
        (0.1 + 0.1 * GROUND.reshape(-1, 1)) * [1, 1.2, 1.5, 1.1] * random.normal(1, 0.01, (63, 4))
    )

    def image(name, stored, order):
        with rasterio.open(cube(tmp_path / name, stored[:, order], None), "r+") as file:
            file.descriptions = [names[each] for each in order]
        return tmp_path / name

    rows, columns = np.indices(GROUND.shape).reshape(2, -1) + 0.5
    marked = write_points(
        tmp_path / "p.gpkg", np.c_[LOPSIDED @ (columns, rows)], rock=NAMES[GROUND.ravel()]
    )
    own, model = image("own.tif", values * 10_000 + 1000, [0, 2, 3, 1]), tmp_path / "m.orescope"
    train(marked, "rock", model, image=own, wavelengths="sentinel2", scale=10_000, offset=-0.1)
    assert list(ore.load(model).library_.bands.centres) == [665, 865, 1614, 2202]
    np.testing.assert_allclose(ore.load(model).library_.reflectance, values, atol=1e-5)
    for other in (own, image("fractions.tif", values, [3, 2, 1, 0])):
        classifyimage.run(other, model, tmp_path / "map.tif", name_all=True)
        assert (class_names(tmp_path / "map.tif")[0] == NAMES[GROUND]).all()
    with pytest.raises(InputError, match="Give its scale"):
        classifyimage.run(
            image("dark.tif", values / 100, [0, 1, 2, 3]), model, tmp_path / "map.tif"
        )
