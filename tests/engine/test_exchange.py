"""Block models to and from other programs."""

import meshio
import numpy as np
import omf
import pandas as pd
import pytest
import rasterio
import trimesh
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import (
    LOPSIDED,
    centres,
    class_names,
    read,
    read_raster,
    sample_raster,
    table,
    write_blocks,
)

from orescope.blockmodel.lattice import find_grid
from orescope.data.grid import Grid, cells_of
from orescope.feedback import InputError
from orescope.jobs import blockcalculator, exportblocks, flagsolid, gradetonnage, importblocks


def turned(rotation):
    return (
        Affine.translation(500_000, 7_000_000) @ Affine.rotation(-rotation) @ Affine.scale(25, -40)
    )


@pytest.fixture(params=[0, 27.5, 120])
def model(request, tmp_path):
    """Lopsided, with an empty top level and a gap."""
    random = np.random.default_rng(0)
    grades, rocks = (
        random.lognormal(size=(5, 7, 11)),
        random.integers(0, 3, (5, 7, 11)).astype(float),
    )
    grades[0] = rocks[0] = grades[2, 3, 4] = np.nan
    transform = turned(request.param)
    return [
        write_blocks(tmp_path / "Cu pct.tif", grades, transform=transform),
        write_blocks(tmp_path / "rock.tif", rocks, ["grès", "=1+1", "7"], transform=transform),
    ]


def test_export_then_import_returns_the_same_blocks(model, tmp_path):
    exportblocks.run(model, tmp_path / "m.csv")
    assert "'=1+1" in set(pd.read_csv(tmp_path / "m.csv")["rock"])
    again = importblocks.run(tmp_path / "m.csv", tmp_path / "again").values["LAYERS"]
    for before, after in zip(model, again, strict=True):
        assert_array_equal(read_raster(after), read_raster(before))
        assert_array_equal(centres(after), centres(before))
        with rasterio.open(after) as file:
            assert file.crs.to_epsg() == 32633
    assert_array_equal(class_names(again[1]), class_names(model[1]))


@pytest.mark.parametrize("dropped", [[], ["DX", "DY", "DZ"]])
def test_the_grid_is_found_from_a_bare_shuffled_rounded_table(model, tmp_path, dropped):
    exportblocks.run(model, tmp_path / "m.csv")
    rows = pd.read_csv(tmp_path / "m.csv").sample(frac=1, random_state=0).round({"X": 2, "Y": 2})
    rows.drop(columns=dropped).to_csv(tmp_path / "bare.csv", sep=";", decimal=",", index=False)
    again = importblocks.run(tmp_path / "bare.csv", tmp_path / "again").values["FIRST"]
    xyz = centres(again).reshape(-1, 3)
    assert len(xyz) == 4 * 7 * 11
    assert_allclose(read_raster(again).ravel(), sample_raster(model[0], xyz), rtol=1e-6)
    assert (
        np.linalg.norm(xyz[:, None] - centres(model[0]).reshape(-1, 3), axis=-1).min(axis=1).max()
        < 0.02
    )


@given(st.floats(-90, 90), st.sampled_from([(5, 5), (12.5, 10), (3, 20)]), st.booleans())
def test_any_rotation_is_found(rotation, size, sized):
    transform = (
        Affine.translation(312_345.6, 7_012_345.7)
        @ Affine.rotation(-rotation)
        @ Affine.scale(size[0], -size[1])
    )
    true = Grid(transform, (2, 90, 150), 100.0, 4.0)
    xyz = true.centres(cells_of(true.whole)).reshape(-1, 3)
    xyz = xyz[np.random.default_rng(0).random(len(xyz)) < 0.9]
    found, _ = find_grid(
        xyz.round(2),
        np.tile([*size, 4.0], (len(xyz), 1)) if sized else None,
        None,
        np.full(3, np.nan),
    )
    assert found.size == true.size
    assert_allclose(found.centres(found.locate(xyz)), xyz, rtol=0, atol=0.05)


SUB_BLOCKS = (
    "XC,YC,ZC,XINC,YINC,ZINC,IJK,CU_PCT,SG,ROCK "
    "105,205,5,10,10,10,1,1,2,a "
    "111.25,205,5,2.5,10,10,2,4,4,b 116.25,205,5,7.5,10,10,2,2,2,a "
    "125,205,2.5,10,10,5,3,3,2,b 125,205,7.5,10,10,5,3,-99,2,b"
)


def test_sub_blocks_keep_their_tonnes_above_every_cutoff(tmp_path):
    made = importblocks.run(table(tmp_path, "m", SUB_BLOCKS), tmp_path).values
    grade, density, rock = made["LAYERS"]
    assert "".join(class_names(rock)[0, 0]) == "aaaabaaabbbb"
    gradetonnage.run(grade, "0, 2.5, 3.5", density_raster=density, output=tmp_path / "t.gpkg")
    found = read(tmp_path / "t.gpkg")[["tonnes", "metal"]]
    assert_allclose(found, [[5500, 120], [2000, 70], [1000, 40]], rtol=1e-6)


def test_a_vein_of_uneven_sub_blocks_is_not_diluted(tmp_path):
    """Each parent of 10 m is split where the vein leaves it, as Datamine does."""
    random = np.random.default_rng(0)
    x, y = np.mgrid[:30, :30].reshape(2, -1) * 10 + 5
    widths = random.uniform(0.5, 3, len(x))
    ore = pd.DataFrame({"x": x, "y": y, "z": widths / 2, "dz": widths, "Cu_pct": 5})
    waste = ore.assign(z=5 + widths / 2, dz=10 - widths, Cu_pct=0.1)
    model = pd.concat([ore, waste, waste.assign(z=15, dz=10)]).assign(dx=10, dy=10)
    grade = importblocks.run(model, tmp_path).values["FIRST"]
    gradetonnage.run(grade, "2", 1, output=tmp_path / "t.gpkg")
    found = read(tmp_path / "t.gpkg")[["volume", "grade"]]
    assert_allclose(found, [[100 * widths.sum(), 5]], rtol=0.02)


def test_merged_sub_blocks_keep_their_tonnes_and_metal(tmp_path):
    made = importblocks.run(table(tmp_path, "m", SUB_BLOCKS), tmp_path, block_size=10).values
    grade, density, rock = made["LAYERS"]
    assert_allclose(centres(grade).reshape(-1, 3), [[105, 205, 5], [115, 205, 5], [125, 205, 5]])
    assert_allclose(read_raster(grade).ravel(), [1, 2.8, 3])
    assert list(class_names(rock).ravel()) == ["a", "a", "b"]
    gradetonnage.run(grade, "0", density_raster=density, output=tmp_path / "t.gpkg")
    assert_allclose(
        read(tmp_path / "t.gpkg")[["tonnes", "metal"]], [[5500, 20 + 40 + 30 + 30]], rtol=1e-6
    )


def test_blocks_can_be_made_smaller(tmp_path):
    grade = importblocks.run(
        table(tmp_path, "m", SUB_BLOCKS), tmp_path, ["cu_pct"], block_size=5
    ).values["FIRST"]
    assert_allclose(read_raster(grade)[0, 0], [1, 1, 10 / 3, 2, 3, 3], rtol=1e-6)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (SUB_BLOCKS + " 105,205,5,10,10,10,1,9,2,a", "Row 2, 7 .* overlap"),
        (SUB_BLOCKS.replace("116.25", ""), "Row 4 .* lacks a number"),
        (SUB_BLOCKS.replace("INC", "Q"), "size"),
        ("x,y,Cu 1,1,1", "no elevation column"),
        ("x,y,z,dx,dy,dz,Cu 5,5,5,10,10,10,0.25~ppm", "units in its cells"),
    ],
)
def test_bad_block_tables_are_explained(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        importblocks.run(table(tmp_path, "m", rows), tmp_path)


def test_vtk_as_meshio_reads_it(model, tmp_path):
    exportblocks.run(model, tmp_path / "m.vtk")
    mesh = meshio.read(tmp_path / "m.vtk")
    xyz = mesh.points[mesh.cells[0].data].mean(axis=1)
    for name, path in zip(("Cu%20pct", "rock"), model, strict=True):
        assert_array_equal(mesh.cell_data[name][0].ravel(), sample_raster(path, xyz))


def test_omf_as_its_library_reads_it(model, tmp_path):
    exportblocks.run(model, tmp_path / "m.omf")
    project = omf.OMFReader(str(tmp_path / "m.omf")).get_project()
    assert project.validate()
    geometry, (grades, rocks) = project.elements[0].geometry, project.elements[0].data
    sides = np.array(
        [
            np.array(getattr(geometry, f"axis_{axis}")) * getattr(geometry, f"tensor_{axis}")[0]
            for axis in "uvw"
        ]
    )
    xyz = (np.mgrid[:11, :7, :5].reshape(3, -1).T + 0.5) @ sides + np.array(geometry.origin)
    assert np.linalg.det(sides) > 0
    assert_array_equal(grades.array.array, sample_raster(model[0], xyz))
    assert_array_equal(rocks.array.array, np.nan_to_num(sample_raster(model[1], xyz), nan=-1))
    assert rocks.legends[0].values.array == ["grès", "=1+1", "7"]


@pytest.mark.parametrize("name", ["s.dxf", "s.obj", "s.stl"])
def test_a_shell_is_closed_around_its_blocks(model, tmp_path, name):
    exportblocks.run(model, tmp_path / name, cutoff=1.2)
    flagsolid.run([tmp_path / name], tmp_path / "again.tif", model[0])
    assert_array_equal(class_names(tmp_path / "again.tif") == "s", read_raster(model[0]) >= 1.2)


def test_a_shell_follows_the_grade_between_centres(tmp_path):
    xyz = centres(write_blocks(tmp_path / "a.tif", np.zeros((50, 15, 22)), transform=LOPSIDED))
    nearness = write_blocks(
        tmp_path / "a.tif", -np.linalg.norm(xyz - xyz.mean(axis=(0, 1, 2)), axis=-1)
    )
    exportblocks.run([nearness], tmp_path / "s.obj", cutoff=-200, shell=tmp_path / "s.gpkg")
    ball = pytest.approx(4 / 3 * np.pi * 200**3, rel=0.02)
    assert (trimesh.load(tmp_path / "s.obj").volume, read(tmp_path / "s.gpkg")["volume"][0]) == (
        ball,
        ball,
    )


def test_partly_filled_blocks_stay_so(tmp_path):
    made = importblocks.run(table(tmp_path, "m", SUB_BLOCKS), tmp_path, block_size=10)
    grade = made.values["FIRST"]
    blockcalculator.run([grade], "CU_PCT * 1", tmp_path / "same.tif")
    exportblocks.run([tmp_path / "same.tif"], tmp_path / "same.csv")
    (again,) = importblocks.run(tmp_path / "same.csv", tmp_path / "again").values["LAYERS"]
    gradetonnage.run(again, "0", output=tmp_path / "t.gpkg")
    assert read(tmp_path / "t.gpkg")["volume"][0] == pytest.approx(2500)


def test_unit_rows_codes_and_air(tmp_path):
    rows = (
        "X,Y,Z,size(X),size(Y),size(Z),Cu,SG,RESCAT m,m,m,m,m,m,%,t/m3,- 5,5,5,10,10,10,2,3,1 "
        "15,5,3,10,10,6,1,3,3 15,5,8,10,10,4,0,0,1"
    )
    grade, density, category = importblocks.run(table(tmp_path, "m", rows), tmp_path).values[
        "LAYERS"
    ]
    assert read_raster(category)[:, 0].T.tolist() == [[1] * 5, [1, 1, 3, 3, 3]]
    gradetonnage.run(grade, "0", density_raster=density, unit="percent", output=tmp_path / "t.gpkg")
    assert_allclose(read(tmp_path / "t.gpkg")[["tonnes", "metal"]], [[4800, 78]], rtol=1e-6)


def test_a_padded_inversion_keeps_its_core_cells(tmp_path):
    widths = np.r_[49, 35, [25] * 6, 35, 49]
    index = np.mgrid[:10, :10, :10].reshape(3, -1).T
    cells = pd.DataFrame(
        np.c_[(widths.cumsum() - widths / 2)[index], widths[index]],
        columns=["x", "y", "z", "dx", "dy", "dz"],
    )
    cells.assign(
        sus=np.select([(index == 4).all(axis=1), index[:, 2] == 9], [0.1, -100], 0)
    ).to_csv(tmp_path / "m.csv", index=False)
    found = read_raster(importblocks.run(tmp_path / "m.csv", tmp_path).values["FIRST"])
    assert (np.nanmin(found), np.nanmax(found), np.nansum(found)) == pytest.approx((0, 0.1, 0.1))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("XC,YC,ZC,XINC,YINC,ZINC,ANGLE1,Cu 5,5,5,10,10,10,30,1", "world coordinates"),
        (
            "x,y,z,dx,dy,dz,Cu 5,5,5,10,10,10,1 5,14.4,1.6,10,10,10,1 5,23.8,-1.8,10,10,10,1",
            "upright",
        ),
    ],
)
def test_local_and_dipping_models_are_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        importblocks.run(table(tmp_path, "m", rows), tmp_path)
