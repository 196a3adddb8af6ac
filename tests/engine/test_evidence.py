"""Alignment, evidence from vectors, geochemistry and kriging with a trend."""

import numpy as np
import pandas as pd
import pytest
import shapely
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pyproj import CRS, Geod, Transformer
from sklearn.decomposition import PCA
from support import (
    LOPSIDED,
    centres,
    class_names,
    read,
    read_raster,
    write_blocks,
    write_points,
    write_raster,
    write_shapes,
)

from orescope.feedback import InputError
from orescope.grids.distances import distances
from orescope.grids.evidence import read_evidence
from orescope.io.rasters import Raster
from orescope.jobs import geochemistry, krige, vectorevidence


def whole(layer):
    return layer.read(layer.grid.whole)


@pytest.fixture
def first(tmp_path):
    return write_raster(tmp_path / "first.tif", np.random.default_rng(0).random((7, 11)))


def test_a_hairs_shift_changes_nothing(first, tmp_path):
    moved = write_raster(
        tmp_path / "b.tif", read_raster(first), None, Affine.translation(1e-4, 0) @ LOPSIDED
    )
    assert_array_equal(whole(read_evidence([first, moved])[1]), read_raster(first))


@pytest.mark.parametrize(("crs", "size"), [(32633, 60), (32633, 5), (32634, 30), (4326, 0.0004)])
def test_a_plane_stays_where_it_is(first, tmp_path, crs, size):
    there = Transformer.from_crs(32633, crs, always_xy=True)
    transform = (
        Affine.translation(*there.transform(500_130, 6_999_870))
        @ Affine.scale(size, -size)
        @ Affine.translation(-60, -60)
    )
    east, north = there.transform(
        *(transform @ (np.mgrid[:120, :120][::-1] + 0.5)), direction="INVERSE"
    )
    plane = write_raster(
        tmp_path / "b.tif", east - 500_000 + 2 * (north - 7e6), None, transform, f"EPSG:{crs}"
    )
    assert_allclose(
        whole(read_evidence([plane, first] if crs == 4326 else [first, plane])[crs != 4326]),
        (centres(first) - [5e5, 7e6, 0]) @ [1, 2, 0],
        atol=2,  # under a metre, on this slope
    )


def test_classes_and_nodata_are_not_blended(first, tmp_path):
    codes = write_raster(
        tmp_path / "rock.tif", [[10, 30], [-9999, 20]], -9999, LOPSIDED @ Affine.scale(5, 3)
    )
    marked = read_evidence([first, codes], categorical="Rock")[1]
    assert marked.classes == {10: "10", 20: "20", 30: "30"}
    expected = np.kron([[10, 30, np.nan], [np.nan, 20, np.nan], [np.nan] * 3], np.ones((3, 5)))[
        :7, :11
    ]
    assert_array_equal(whole(marked)[0], expected)
    assert np.nanmin(whole(read_evidence([first, codes])[1])) >= 10


def test_a_map_of_units_is_told_from_a_measurement_in_classes(tmp_path):
    bands = np.arange(120) // 10 * np.ones((30, 1), int)
    units = np.array([5, 11, 2, 8, 0, 6, 10, 3, 9, 1, 7, 4])[bands]
    layers = read_evidence(
        [write_raster(tmp_path / "a.tif", bands), write_raster(tmp_path / "b.tif", units)]
    )
    assert [bool(layer.classes) for layer in layers] == [False, True]


def test_a_map_serves_every_level_within_a_study_area(first, tmp_path):
    area = write_shapes(
        tmp_path / "area.gpkg", [shapely.box(500_000, 6_999_000, 500_100, 7_000_000)]
    )
    found = whole(
        read_evidence([first, write_blocks(tmp_path / "b.tif", np.ones((3, 7, 11)))], area=area)[0]
    )
    assert_allclose(
        found, np.where(np.arange(11) < 4, read_raster(first), np.nan).repeat(3, axis=0), atol=1e-6
    )


def test_a_missing_crs_is_refused(first, tmp_path):
    with pytest.raises(InputError, match="Only one has a CRS"):
        read_evidence([first, write_raster(tmp_path / "b.tif", np.ones((7, 11)), crs=None)])


def test_cells_in_degrees_keep_their_size_on_the_ground(tmp_path):
    path = write_raster(
        tmp_path / "a.tif",
        np.ones((200, 200)),
        None,
        Affine(0.001, 0, 10, 0, -0.001, 60.1),
        "EPSG:4326",
    )
    (layer,) = read_evidence([path])
    assert np.nansum(whole(layer)) * layer.grid.spacing[1:].prod() == pytest.approx(
        200 * 55.8 * 200 * 111.4, rel=0.01
    )


def evidence(folder, geometry, measure, columns=None, **options):
    vectorevidence.run(
        write_shapes(folder / "f.gpkg", geometry, **columns or {}),
        folder / "e.tif",
        measure,
        **options,
    )
    return read_raster(folder / "e.tif"), shapely.points(centres(folder / "e.tif")[..., :2])


def local(*shapes):
    return [
        shapely.affinity.translate(shapely.from_wkt(each), 500_000, 6_999_720) for each in shapes
    ]


def test_distance_is_shapelys_and_sees_features_off_the_grid(first, tmp_path):
    features = local(
        "LINESTRING (-50 0, -5 100, -30 280)",
        "POLYGON ((150 50, 260 60, 200 200, 150 50))",
        "POINT (100 300)",
    )
    found, cells = evidence(tmp_path, features, "distance", template=first)
    assert_allclose(found, shapely.distance(cells, shapely.union_all(features)), atol=0.5)


def test_distance_from_a_layer_in_degrees_is_geodesic(tmp_path):
    area = write_shapes(tmp_path / "a.gpkg", [shapely.box(8, 59, 12, 61)], 4326)
    vectorevidence.run(
        write_points(tmp_path / "p.gpkg", [[9, 60]], 4258),
        tmp_path / "e.tif",
        area=area,
        cell_size=5000,
    )
    xy, found = centres(tmp_path / "e.tif").reshape(-1, 3), read_raster(tmp_path / "e.tif").ravel()
    east, north = Transformer.from_crs(
        Raster(tmp_path / "e.tif").grid.crs, 4326, always_xy=True
    ).transform(xy[:, 0], xy[:, 1])
    expected = Geod(ellps="WGS84").inv(east, north, 9 + 0 * east, 60 + 0 * north)[2]
    assert_allclose(found[found >= 0], expected[found >= 0], rtol=1e-3)
    assert np.isfinite(found).sum() * 25 == pytest.approx(223.2 * 222.8, rel=0.02)


def test_density_is_kilometres_per_square_kilometre(first, tmp_path):
    lines = local(*(f"LINESTRING ({x} -2000, {x} 2000)" for x in range(-1990, 2000, 100)))
    assert_allclose(
        evidence(tmp_path, lines, "density", template=first, radius=1000)[0], 10, rtol=0.02
    )


def test_intersections_are_crossings_and_branches_only(first, tmp_path):
    lines = local(
        "LINESTRING (0 100, 100 100)",
        "LINESTRING (100 100, 275 100)",
        "LINESTRING (50 0, 50 200)",
        "LINESTRING (200 100, 220 250)",
    )
    found, cells = evidence(tmp_path, lines, "intersections", template=first)
    assert_allclose(
        found, shapely.distance(cells, local("MULTIPOINT (50 100, 200 100)")[0]), atol=1e-4
    )


def test_contacts_and_categories(first, tmp_path):
    units = [
        shapely.box(500_000 + west, 6_999_720, 500_000 + east, 7_000_000)
        for west, east in ((0, 50), (50, 200), (200, 275))
    ]
    options = {
        "columns": {"unit": ["granite", "granite", "shale"]},
        "field": "unit",
        "template": first,
    }
    assert_allclose(
        evidence(tmp_path, units, "contacts", **options)[0],
        abs(centres(first)[..., 0] - 500_200),
        atol=1e-4,
    )
    evidence(tmp_path, units, "categories", **options)
    assert list(class_names(tmp_path / "e.tif")[0, 0]) == ["granite"] * 8 + ["shale"] * 3


def test_geochemistry_is_ready_for_kriging(tmp_path):
    random = np.random.default_rng(0)
    logs = random.normal(size=(2000, 3)) * 0.5 + random.normal(size=(2000, 1))
    soils = pd.DataFrame(np.exp(logs + 3), columns=["Cu_ppm", "Zn_ppm", "Fe2O3"]).astype(object)
    soils["Au_ppb"] = np.where(
        (gold := random.lognormal(size=2000)) < 1.5, "<1.5", gold.astype(str)
    )
    soils.iloc[0, :3] = "<4", 8, 32
    places = {
        "longitude": random.uniform(10, 10.1, 2000),
        "latitude": random.uniform(60, 60.1, 2000),
        "Year": 2020,
        "Cu_ppm_coverage": 1,
    }
    soils.assign(**places).to_csv(tmp_path / "soils.csv", index=False)
    geochemistry.run(tmp_path / "soils.csv", tmp_path / "g.gpkg", report=tmp_path / "r.html")

    found = read(tmp_path / "g.gpkg")
    ratios = found.filter(like="_clr")
    assert list(ratios) == ["Cu_ppm_clr", "Zn_ppm_clr", "Fe2O3_clr"]
    assert_allclose(ratios.iloc[0], np.log([0.25, 1, 4]), atol=1e-12)
    assert_allclose(found[["PC1", "PC2"]].abs(), np.abs(PCA(2).fit_transform(ratios)), atol=1e-8)
    for element in ("Cu_ppm", "Au_ppb"):  # 2.3% of a lognormal lies two deviations up
        assert (found[f"{element}_anomaly"] > 0).mean() == pytest.approx(0.023, abs=0.012)
    assert CRS(found.crs).is_projected
    assert np.isfinite(
        read_raster(
            krige.run(tmp_path / "g.gpkg", ["PC1"], tmp_path, block_size=500).values["ESTIMATE"]
        )
    ).any()


@pytest.mark.parametrize("axes", [2, 3])
def test_universal_kriging_solves_its_equations(tmp_path, axes):
    random = np.random.default_rng(0)
    xyz = random.uniform(0, 100, (30, axes))
    values = 50 + xyz[:, 0] * 0.3 + random.normal(size=30)
    (tmp_path / "v.json").write_text(
        '{"nugget": 0.1, "structures": [{"model": "exponential", "sill": 1, '
        '"ranges": [80, 40, 40], "angles": [90]}]}'
    )
    made = krige.run(
        write_points(tmp_path / "p.gpkg", xyz, v=values),
        ["v"],
        tmp_path,
        tmp_path / "v.json",
        50,
        extent=[0, 0, 200, 100],
        z_max=100,
        radius=999,
        trend="linear",
    ).values

    def covariance(a, b):
        lags = np.linalg.norm((a[:, None] - b) / [80, 40, 40][:axes], axis=-1)
        return np.exp(-3 * lags) + 0.1 * (lags == 0)

    targets, drift = centres(made["ESTIMATE"]).reshape(-1, 3)[:, :axes], np.c_[np.ones(30), xyz]
    right = np.r_[covariance(xyz, targets), np.c_[np.ones(len(targets)), targets].T]
    weights = np.linalg.solve(
        np.block([[covariance(xyz, xyz), drift], [drift.T, np.zeros((axes + 1,) * 2)]]), right
    )
    assert_allclose(read_raster(made["ESTIMATE"]).ravel(), values @ weights[:30], rtol=1e-5)
    assert_allclose(
        read_raster(made["VARIANCE"]).ravel(), 1.1 - (weights * right).sum(axis=0), rtol=1e-5
    )


@given(st.integers(0, 10**6))
def test_distances_are_shapelys_on_any_grid(seed):
    random = np.random.default_rng(seed)
    xy = np.moveaxis(np.indices((23, 37)), 0, -1) @ random.normal(size=(2, 2))
    ends = random.normal(0, 25, (random.integers(1, 40), 2, 2))
    ends[::3, 1] = ends[::3, 0] + 1e-9  # points
    expected = shapely.distance(shapely.points(xy), shapely.multilinestrings(ends))
    np.testing.assert_allclose(distances(xy, ends.reshape(-1, 4)), expected, atol=1e-8)
