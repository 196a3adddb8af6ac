"""The job: grids, reach and the ground."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import centres, data, read_raster, sample_raster, table, write_points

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
