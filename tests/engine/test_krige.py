"""The job: grids, reach and the ground."""

import json

import numpy as np
import pytest
from affine import Affine
from numpy.testing import assert_allclose
from pyproj import Transformer
from support import (
    centres,
    data,
    read_raster,
    sample_raster,
    table,
    write_blocks,
    write_points,
    write_raster,
)

from orescope.feedback import InputError
from orescope.jobs import krige


def variogram(folder, model="spherical", sill=1, reach=100):
    path = folder / "v.json"
    structure = {"model": model, "sill": sill, "ranges": [reach] * 3, "angles": [0, 0, 0]}
    path.write_text(json.dumps({"nugget": 0, "structures": [structure]}))
    return path


def holes(folder, collars):
    """Vertical holes, 100 m long, whose grade is 1 plus their number."""
    hole, top = (
        np.repeat(np.arange(len(collars)), 10),
        np.tile(np.arange(0.0, 100, 10), len(collars)),
    )
    xyz = np.array(collars, float)[hole] - np.outer(top + 5, [0, 0, 1])
    return write_points(
        folder / "p.gpkg",
        xyz,
        hole=hole.astype(str),
        from_depth=top,
        to_depth=top + 10,
        Cu=hole + 1.0,
    )


def test_kt3d_map_from_file_to_file(tmp_path):
    x, y, value = np.loadtxt(data("reference/kt3d/test_data.txt")).T
    west, south = 1067275 - 25, 241459 - 25
    made = krige.run(
        write_points(tmp_path / "p.gpkg", np.c_[x, y], v=value),
        ["v"],
        tmp_path,
        variogram(tmp_path, "exponential", 500, 3000),
        block_size=50,
        extent=[west, south, west + 5000, south + 2500],
        radius=1e6,
        discretisation=1,
    )
    answer = np.genfromtxt(data("reference/kt3d/test1_answer.asc"), skip_header=7, skip_footer=2)
    assert_allclose(read_raster(made.values["ESTIMATE"])[0], answer[1::2], rtol=1e-6, atol=1e-5)


def test_nothing_is_estimated_beyond_the_search(tmp_path):
    points = table(tmp_path, "p", "x,y,Cu 0,0,1 10,0,2 0,10,3")
    made = krige.run(
        points, ["cu"], tmp_path, variogram(tmp_path), 10, extent=[-100, -70, 200, 100], radius=50
    ).values
    xy = centres(made["ESTIMATE"])[..., :2]
    farthest = np.max(
        [np.linalg.norm(xy - point, axis=-1) for point in ([0, 0], [10, 0], [0, 10])], axis=0
    )
    for name in ("ESTIMATE", "VARIANCE"):
        assert np.array_equal(np.isfinite(read_raster(made[name])), farthest <= 50)


def test_the_air_is_empty_and_underground_collars_leave_no_pit(tmp_path):
    slope = [(x, y, 500 + 0.4 * x) for x in (0, 100, 200) for y in (0, 100)]
    points = holes(tmp_path, [*slope, (50, 50, 400)])
    options = {"block_size": 10, "extent": [0, 0, 200, 100], "radius": 500}
    path = krige.run(points, ["Cu"], tmp_path, variogram(tmp_path), **options).values["ESTIMATE"]
    xyz, filled = centres(path), np.isfinite(read_raster(path))
    height = xyz[..., 2] - (500 + 0.4 * xyz[..., 0])
    assert filled[height < -1].all()
    assert (height > 5).any()
    assert not filled[height > 5].any()

    path = krige.run(points, ["Cu"], tmp_path, variogram(tmp_path), z_max=600, **options).values[
        "ESTIMATE"
    ]
    assert np.isfinite(read_raster(path)).all()


def test_blocks_are_where_their_samples_are(tmp_path):
    collars = [(5, 5, 100), (205, 5, 100), (5, 125, 100), (205, 125, -50)]
    path = krige.run(
        holes(tmp_path, collars), ["Cu"], tmp_path, variogram(tmp_path), 10, discretisation=1
    ).values["ESTIMATE"]
    assert_allclose(sample_raster(path, np.array(collars) - [0, 0, 15]), [1, 2, 3, 4], rtol=1e-6)


def test_a_template_gives_its_grid(example, tmp_path):
    made = krige.run(example.samples, ["Au_ppm"], tmp_path, template=example.blocks[0]).values
    assert np.array_equal(centres(made["ESTIMATE"]), centres(example.blocks[0]))


def test_the_example_is_recovered(example):
    truth = example.folder / "true_ore.tif"
    is_ore, grade = (
        read_raster(truth).ravel(),
        sample_raster(example.blocks[0], centres(truth).reshape(-1, 3)),
    )
    assert np.nanmean(is_ore[grade > 0.45]) > 0.9
    assert np.nanmean(is_ore[grade < 0.1]) < 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"block_size": 0.02}, "Use blocks of at least"),
        ({"fields": ["Pt"]}, "no column 'Pt'"),
        ({"fields": ["hole"]}, "holds no numbers"),
        ({"z_min": 5000, "z_max": 4000}, "leaves no blocks"),
        ({"extent": [0, 0, 100, 100]}, "No block has"),
    ],
)
def test_refusals(example, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        krige.run(example.samples, output=tmp_path, **{"fields": ["Cu_pct"]} | options)


def test_degrees_are_refused(tmp_path):
    points = write_points(tmp_path / "p.gpkg", [[10, 60], [10.1, 60]], 4326, v=[1, 2])
    with pytest.raises(InputError, match="is in degrees"):
        krige.run(points, ["v"], tmp_path)


@pytest.mark.parametrize("logged", [False, True])
def test_no_grade_crosses_a_hard_boundary(tmp_path, logged):
    codes = np.repeat([0, 1, 2], [4, 4, 1]) * np.ones((5, 3, 1))
    domains = write_blocks(tmp_path / "rock.tif", codes, ["waste", "ore", "dyke"])
    xyz = centres(domains)[:, ::2, :8].reshape(-1, 3) + 1
    is_ore = xyz[:, 0] > 500_100
    is_ore[0] = logged  # a sample of ore in a block of waste
    columns = {"Cu": np.where(is_ore, 5, 0.1)} | (
        {"rock": np.where(is_ore, "Ore", "waste")} if logged else {}
    )
    made = krige.run(
        write_points(tmp_path / "p.gpkg", xyz, **columns),
        ["Cu"],
        tmp_path,
        domains=domains,
        report=tmp_path / "r.html",
    )
    assert_allclose(
        read_raster(made.values["ESTIMATE"]),
        np.array([0.1, 5, np.nan])[codes.astype(int)],
        rtol=1e-6,
    )


def test_the_search_ellipsoid_points_where_it_is_told(tmp_path):
    points = write_points(tmp_path / "p.gpkg", [[0, 0, 100]], Cu=[1.0])
    box = {"extent": [-100, -100, 100, 100], "z_min": 0, "z_max": 200, "block_size": 5}
    search = {"radius": 90, "radius_semi": 10, "azimuth": 60, "dip": -30}
    path = krige.run(points, ["Cu"], tmp_path, variogram(tmp_path), **box, **search).values[
        "ESTIMATE"
    ]
    offset = centres(path) - [0, 0, 100]
    along = offset @ [0.75, 0.75**0.5 / 2, -0.5]
    assert np.array_equal(
        np.isfinite(read_raster(path)),
        along**2 / 90**2 + ((offset**2).sum(-1) - along**2) / 100 <= 1,
    )


def test_sectors_reach_past_a_cluster(tmp_path):
    points = table(tmp_path, "p", "x,y,Cu 1,1,1 1,2,1 2,1,1 2,2,1 -9,-9,5")
    options = {
        "block_size": 1,
        "extent": [-0.5, -0.5, 0.5, 0.5],
        "neighbours": 4,
        "min_neighbours": 1,
        "safeguards": False,
    }
    plain, spread = (
        read_raster(
            krige.run(
                points, ["Cu"], tmp_path, variogram(tmp_path), sectors=sectors, **options
            ).values["ESTIMATE"]
        ).item()
        for sectors in ("none", "quadrants")
    )
    assert plain == pytest.approx(1)
    assert spread == pytest.approx(1.4, abs=0.02)  # two samples in line weigh by nearness


def test_blocks_are_clipped_to_topography_in_another_crs(tmp_path):
    points = holes(
        tmp_path, [(500_000 + x, 7_000_000 + y, 520) for x in (0, 200) for y in (0, 100)]
    )
    to_degrees = Transformer.from_crs(32633, 4326, always_xy=True)
    transform = Affine(0.0002, 0, 14.99, 0, -0.0001, 63.135)
    east, _ = to_degrees.transform(
        *(transform @ (np.mgrid[:100, :120][::-1] + 0.5)), direction="INVERSE"
    )
    dem = write_raster(
        tmp_path / "dem.tif", 471 + 0.5 * (east - 500_000), None, transform, "EPSG:4326"
    )
    options = {"block_size": 10, "extent": [500_000, 7_000_000, 500_200, 7_000_100], "radius": 500}
    path = krige.run(
        points, ["Cu"], tmp_path, variogram(tmp_path), topography=dem, **options
    ).values["ESTIMATE"]
    xyz = centres(path)
    assert xyz[..., 2].max() > 560
    assert np.array_equal(
        np.isfinite(read_raster(path)), xyz[..., 2] < 471 + 0.5 * (xyz[..., 0] - 500_000)
    )


@pytest.mark.parametrize(
    ("scale", "shift", "remedy"),
    [(1 / 0.3048, 0, "multiply it by 0.3048"), (1, 30, "calculator, add -30")],
)
def test_topography_in_another_unit_or_datum_is_refused(tmp_path, scale, shift, remedy):
    points = holes(tmp_path, [(x, y, 500 + x / 5) for x in (0, 100, 200) for y in (0, 100)])
    ground = np.tile(500 + np.arange(-95, 300, 10) / 5, (40, 1))
    place = Affine(10, 0, -100, 0, -10, 300)
    dem = write_raster(tmp_path / "dem.tif", scale * ground + shift, None, place)
    with pytest.raises(InputError, match=remedy):
        krige.run(points, ["Cu"], tmp_path, variogram(tmp_path), 10, topography=dem, radius=500)


def test_a_rotated_grid_holds_the_same_field(tmp_path):
    xyz = np.random.default_rng(0).uniform(0, 200, (3000, 3))
    points = write_points(tmp_path / "p.gpkg", xyz, v=xyz @ [1, 2, 3])
    path = krige.run(
        points, ["v"], tmp_path, variogram(tmp_path, "gaussian"), 20, 8, z_max=200, rotation=30
    ).values["ESTIMATE"]
    where = centres(path)
    assert_allclose(where[0, 0, 0] - where[0, 1, 0], [10, 20 * 0.75**0.5, 0], atol=1e-9)
    inner = (np.abs(where - 100) < 70).all(axis=-1)
    assert inner.sum() > 500
    assert_allclose(read_raster(path)[inner], where[inner] @ [1, 2, 3], atol=4)  # a block is 24


def test_an_indicator_is_a_chance(example, tmp_path):
    path = krige.run(
        example.samples, ["Cu_pct"], tmp_path, indicator=0.3, template=example.blocks[0]
    ).values["ESTIMATE"]
    chance, grade = read_raster(path), read_raster(example.blocks[0])
    assert (path.name, np.nanmin(chance), np.nanmax(chance)) == ("Cu_pct_over_0.3.tif", 0, 1)
    assert np.nanmean(chance[grade > 0.5]) > 0.8 > 0.05 > np.nanmean(chance[grade < 0.1])


def test_a_long_range_does_not_carry_grades_far_past_the_holes(tmp_path):
    points = holes(tmp_path, [(x, y, 100) for x in (0, 50) for y in (0, 50)])
    box = {"extent": [0, 0, 400, 50], "z_min": 0, "block_size": 10}
    path = krige.run(points, ["Cu"], tmp_path, variogram(tmp_path, reach=2000), **box).values[
        "ESTIMATE"
    ]
    assert 75 < centres(path)[np.isfinite(read_raster(path)), 0].max() < 125  # about one spacing


def test_a_negative_code_is_no_grade(tmp_path):
    points = table(tmp_path, "p", "x,y,Cu_pct 0,0,1.5 10,0,1.5 0,10,1.5 5,5,-1 6,6,-1 7,7,-1")
    made = krige.run(points, ["Cu_pct"], tmp_path, variogram(tmp_path), 5, extent=[0, 0, 10, 10])
    assert_allclose(read_raster(made.values["ESTIMATE"]), 1.5)
