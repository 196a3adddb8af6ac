"""Block models and wireframes in the formats of other programs."""

import os
import shutil
import struct
from contextlib import suppress

import numpy as np
import omf
import pandas as pd
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import centres, class_names, data, read, read_raster, sample_raster, write_blocks

from orescope.blockmodel.flagging import read_solids
from orescope.blockmodel.solids import Solid
from orescope.feedback import InputError
from orescope.io.meshes import read_meshes
from orescope.io.omf import read_volume
from orescope.io.rasters import Raster
from orescope.io.ubc import read_inversion
from orescope.jobs import exportblocks, flagsolid, gradetonnage, importblocks

MESH = "3 2 2 ! counts\n1000 2000 100\n2*10\n10\n2*20\n5 5\n"
TSURF = """GOCAD TSurf 1
HEADER {
name: Lode 1
}
GOCAD_ORIGINAL_COORDINATE_SYSTEM
AXIS_UNIT "m" "m" "ft"
ZPOSITIVE Depth
END_ORIGINAL_COORDINATE_SYSTEM
TFACE
VRTX 1 0 0 0
PVRTX 2 100 0 0 7.5
VRTX 5 0 50 0 CNXYZ
VRTX 4 0 0 100
TRGL 1 5 2
TRGL 1 2 4
TFACE
ATOM 9 4
TRGL 2 5 9
TRGL 5 1 9
END
"""
STRINGS = """a,01-Jan-27,,
0, 0,0,0, 0,0,0
1, 0, 0, 0,
1, 0, 100, 0,x
0, 0, 0, 0,
2, 50, 0, 0,
2, 0, 0, 30,
0, 0, 0, 0,
0, 0, 0, 0, END
"""
DTM = """a.str,
0, 0, 0, 0, END
OBJECT, 8,
TRISOLATION, 1, neighbours=no
1, 1, 4, 2, 0, 0, 0,
2, 1, 2, 5, 0, 0, 0,
3, 2, 4, 5, 0, 0, 0,
4, 4, 1, 5, 0, 0, 0,
END
"""


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def imported(source, folder, **options):
    return importblocks.run(source, folder / "out", **options).values["FIRST"]


def totals(path, folder):
    gradetonnage.run(path, "0", 1, unit="percent", output=folder / "t.gpkg")
    return read(folder / "t.gpkg")[["volume", "grade"]].to_numpy()[0]


def write_omf(
    path, values, widths, axes=((1, 0, 0), (0, 1, 0), (0, 0, 1)), names=("blocks",), units=""
):
    """With the format's own library."""
    geometry = {f"tensor_{a}": np.array(w, float) for a, w in zip("uvw", widths, strict=True)}
    geometry |= {f"axis_{a}": list(map(float, each)) for a, each in zip("uvw", axes, strict=True)}
    elements = [
        omf.VolumeElement(
            name=name,
            geometry=omf.VolumeGridGeometry(origin=[100.0, 200, 300], **geometry),
            data=[omf.ScalarData(name="Cu", location="cells", array=values + float(index))],
        )
        for index, name in enumerate(names)
    ]
    project = omf.Project(name="a", elements=elements, origin=[1000.0, 0, 0], units=units)
    omf.OMFWriter(project, str(path))
    return path


@pytest.mark.parametrize("name", ["mesh.msh", "model.den"])
def test_a_ubc_model_runs_down_then_east_then_north(name, tmp_path):
    path = imported(data("cases/unread-formats") / name, tmp_path)
    xyz = np.array([[1005, 2005, 97], [1005, 2005, 92], [1015, 2005, 97], [1015, 2015, 92]])
    assert read_raster(path).shape == (2, 2, 2)
    assert_allclose(sample_raster(path, xyz), [2.6, 2.7, 2.8, 3.3])


def test_a_published_inversion(tmp_path):
    """The values at these points are those that discretize reads."""
    path = imported(data("formats/Lpout.mod"), tmp_path, crs="EPSG:32719")
    xyz = np.array([[363_600, 6_007_600, 1_950], [360_100, 6_010_100, 1_050]])
    assert_allclose(sample_raster(path, xyz), [-0.00837181, 0.10197689], rtol=1e-6)
    assert np.isnan(read_raster(path)[0]).mean() > 0.9  # air


@pytest.mark.parametrize(("air", "is_air"), [(-100, True), (1e-8, True), (-1, True), (-0.5, False)])
def test_air_over_an_inversion_is_nodata(tmp_path, air, is_air):
    model = saved(tmp_path, "rho.txt", f"{air}\n0.5\n" * 2 + "0.25\n1.0D-1\n" * 4)
    values = read_raster(imported(model, tmp_path, mesh=saved(tmp_path, "m.txt", MESH)))
    assert values.shape == (2, 2, 3)
    assert_allclose(values[0, 1], [*[np.nan if is_air else air] * 2, 0.25])


def test_a_model_must_have_its_own_mesh(tmp_path):
    model = saved(tmp_path, "a.sus", "1\n" * 12)
    for name in ("b.msh", "c.msh"):
        saved(tmp_path, name, MESH)
    with pytest.raises(InputError, match=r"b\.msh, c\.msh\. Choose"):
        imported(model, tmp_path)
    with pytest.raises(InputError, match="has 11 values"):
        imported(saved(tmp_path, "a.sus", "1\n" * 11), tmp_path, mesh=tmp_path / "b.msh")


def test_omf_of_the_last_release(tmp_path):
    values = read_raster(imported(data("cases/unread-formats/own.omf"), tmp_path))
    assert (values.shape, np.nanmean(values)) == ((2, 2, 3), pytest.approx(1.667, abs=1e-3))


def test_omf_comes_back_with_its_classes_and_crs(tmp_path):
    random = np.random.default_rng(0)
    grade = write_blocks(
        tmp_path / "Cu.tif", np.where(random.random((5, 7, 11)) < 0.2, np.nan, 1.5)
    )
    rock = write_blocks(tmp_path / "rock.tif", random.integers(0, 2, (5, 7, 11)), ["z", "a"])
    exportblocks.run([grade, rock], tmp_path / "a.omf")
    again = importblocks.run(tmp_path / "a.omf", tmp_path / "out").values["LAYERS"]
    for made, first in zip(again, (grade, rock), strict=True):
        assert Raster(made).grid.matches(Raster(first).grid)
        assert Raster(made).classes == Raster(first).classes
        assert_array_equal(read_raster(made), read_raster(first))


def test_the_public_omf_file_as_its_library_reads_it(tmp_path):
    path = data("formats/test_file.omf")
    elements = {each.name: each for each in omf.OMFReader(str(path)).get_project().elements}
    xyz = np.mgrid[:10, :15, :20].reshape(3, -1).T + np.array([10.5, 10.5, -9.5])
    assert_allclose(
        sample_raster(imported(path, tmp_path), xyz), elements["vol"].data[0].array.array, 1e-6
    )
    meshes, geometry = read_meshes(path), elements["trisurf"].geometry
    assert_array_equal(meshes["trisurf"], geometry.vertices.array[geometry.triangles.array])
    assert len(meshes["gridsurf"]) == 2 * 10 * 15


@pytest.mark.parametrize("order", ["C", "F"])
def test_either_order_of_omf_values_is_recognised(tmp_path, order):
    u, v, w = np.mgrid[:20, :12, :7] + 0.5
    values = np.exp(-((u - 6) ** 2 + (v - 5) ** 2 + (w - 2) ** 2) / 40).ravel(order)
    path = imported(write_omf(tmp_path / "a.omf", values, [[1] * 20, [1] * 12, [1] * 7]), tmp_path)
    apart = np.square(centres(path) - [1106, 205, 302]).sum(axis=-1)
    assert_allclose(read_raster(path), np.exp(-apart / 40), rtol=1e-5)


def test_one_of_several_omf_models_in_feet(tmp_path):
    path = write_omf(tmp_path / "a.omf", np.ones(8), [[10, 10]] * 3, names=["a", "b"], units="ft")
    with pytest.raises(InputError, match=r"a, b\. Name one"):
        imported(path, tmp_path)
    assert_allclose(totals(imported(path, tmp_path, model="B"), tmp_path), [8000 * 0.3048**3, 2])


def datamine(**fields):
    """Blocks of 10 x 20 x 5, whose grade is 1 in the first corner and 0.5 elsewhere."""
    xyz = (np.mgrid[:6, :5, :8].reshape(3, -1).T + 0.5) * [10, 20, 5] + [100, 0, 0]
    model = pd.DataFrame(xyz, columns=["XC", "YC", "ZC"]).assign(XINC=10, YINC=20, ZINC=5)
    model = model.assign(CU=np.where((xyz < [130, 60, 20]).all(axis=1), 1, 0.5), IJK=model.index)
    model = model.assign(XMORIG=100, YMORIG=0, ZMORIG=0, X0=5000, Y0=7000, Z0=300)
    return model.assign(ANGLE1=0, ANGLE2=0, ANGLE3=0, ROTAXIS1=3, ROTAXIS2=1, ROTAXIS3=3).assign(
        **fields
    )


@pytest.mark.parametrize(
    ("angles", "rich"),
    [
        ({}, [15, 30, 10]),
        ({"ANGLE1": 90}, [30, -15, 10]),  # its y axis points east
        ({"ANGLE1": 30}, [27.99, 18.48, 10]),
        ({"ANGLE1": 90, "ANGLE2": 90}, [10, -15, -30]),  # and then down
        ({"ANGLE1": 90, "ANGLE2": 30}, [30.98, -15, -6.34]),
    ],
)
@pytest.mark.parametrize("size", [None, 10])
def test_rotated_datamine_models(tmp_path, angles, rich, size):
    (path,) = importblocks.run(datamine(**angles), tmp_path, block_size=size).values["LAYERS"]
    if not size:  # 36 of the 240 blocks are rich
        gradetonnage.run(path, "0.6", 1, unit="percent", output=tmp_path / "rich.gpkg")
        assert_allclose(read(tmp_path / "rich.gpkg")[["volume", "grade"]], [[36_000, 1]], 0.01)
    assert_allclose(totals(path, tmp_path), [240_000, 0.575], rtol=0.005)
    excess = np.nan_to_num(read_raster(path) - 0.5)
    if (beside := tmp_path / "CU_filled.tif").exists():
        excess *= np.nan_to_num(read_raster(beside))
    middle = np.average(centres(path).reshape(-1, 3), 0, excess.ravel())
    assert_allclose(middle - [5000, 7000, 300], rich, atol=0.5)


def test_vulcans_world_coordinates_are_used(tmp_path):
    own = (np.mgrid[:4, :3, :2].reshape(3, -1).T + 0.5) * 10
    world = own @ [[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]] + [500_000, 7_000_000, 200]
    names = [f"{axis}{kind}" for kind in ("centre", "length", "world") for axis in "xyz"]
    model = pd.DataFrame(np.c_[own, 0 * own + 10, world], columns=names)
    model.assign(cu=np.arange(24) / 10).to_csv(tmp_path / "m.csv", index=False)
    (path,) = importblocks.run(tmp_path / "m.csv", tmp_path).values["LAYERS"]
    assert_allclose(sample_raster(path, world), np.arange(24) / 10, rtol=1e-6)


def test_the_description_of_another_table_is_not_used(tmp_path):
    exportblocks.run([write_blocks(tmp_path / "Cu.tif", [0, 1], ["a", "b"])], tmp_path / "m.csv")
    path = imported(saved(tmp_path, "m.csv", "x,y,z,dx,dy,dz,Cu\n5,5,5,10,10,10,0.5\n"), tmp_path)
    assert (Raster(path).grid.crs, read_raster(path).item()) == (None, 0.5)


def test_surpac_as_the_same_surface_in_dxf():
    def faces(suffix):
        meshes = read_meshes(data(f"formats/24m-west-wall-presplits.{suffix}"))
        found = {
            frozenset(map(tuple, each)) for each in np.concatenate([*meshes.values()]).round(2)
        }
        return {corners for corners in found if len(corners) == 3}

    assert faces("dtm") == faces("str") == faces("dxf")


def test_a_surpac_solid(tmp_path):
    files = sorted(data("cases/unread-formats").glob("tetra.*"))
    assert [solid.volume for solid in read_solids(files)] == pytest.approx([166_667], abs=1)
    saved(tmp_path, "A.STR", STRINGS.replace("\n", "\r\n"))
    (triangles,) = read_meshes(saved(tmp_path, "a.dtm", DTM)).values()
    assert list(triangles.max(axis=(0, 1))) == [100, 50, 30]  # breaks count as points


def test_gocad_surfaces(tmp_path):
    two = TSURF + TSURF.replace("Lode 1", "Lode 2").replace("Depth", "Elevation")
    first, second = read_solids([saved(tmp_path, "a.ts", two)])
    assert (first.name, first.volume) == ("Lode 1", pytest.approx(100 * 50 * 30.48 / 6))
    assert (first.vertices[:, 2].min(), second.vertices[:, 2].max()) == (-30.48, 30.48)
    assert [each.name for each in read_solids([tmp_path / "a.ts"], "lode 2")] == ["Lode 2"]


def test_a_ply_of_quadrilaterals():
    assert read_meshes(data("drill/tom_zone/topo.ply"))["topo"].shape == (2 * 23_048, 3, 3)


def test_a_pinhole_is_closed(tmp_path, caplog):
    lens = data("cases/pinhole-wireframe/lens.obj")
    flagsolid.run([lens], tmp_path / "s.tif", block_size=5)
    assert (class_names(tmp_path / "s.tif") == "lens").sum() * 125 == pytest.approx(
        4_153_000, 0.005
    )
    assert "1 small hole" in caplog.text


@given(st.sets(st.integers(0, 1279), min_size=1, max_size=8))
def test_pinholes_change_no_volume(missing):
    ball = trimesh.creation.icosphere(3, 100)
    solid = Solid.of("ball", np.delete(ball.triangles, list(missing), axis=0)).closed()
    assert solid.volume == pytest.approx(ball.volume, rel=1e-3)


def test_a_small_open_sheet_beside_a_large_solid_is_no_pinhole():
    ball = trimesh.creation.icosphere(2, 100).triangles
    with pytest.raises(InputError, match="not closed"):
        Solid.of("a", np.r_[ball, [500 + np.eye(3)]]).closed()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.bmf", b"\0", "Vulcan block model.*CSV"),
        ("a.dm", b"\0", "Datamine.*CSV"),
        ("a.omf", b"PK\3\4", "OMF 2"),
        ("a.msh", b"4 4 4\n0 0 0\n1 1 1\n1\n1 1 1 4\n", "octree"),
        ("a.msh", b"9999 9999 9999\n0 0 0\n9999*1\n9999*1\n9999*1", "over the limit"),
    ],
)
def test_unread_block_models_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        imported(saved(tmp_path, name, content), tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.00t", b"\0", "Vulcan triangulation.*DXF"),
        ("a.dtm", b"a.str\n\0\0", "binary Surpac"),
        ("a.dtm", DTM[:-30], "cut short"),
        ("a.dtm", DTM.replace("1, 1, 4", "1, 1, 3"), "edited later"),
        ("a.ts", TSURF[:-15], "cut short"),
    ],
)
def test_unread_wireframes_are_named(tmp_path, name, content, message):
    saved(tmp_path, "a.str", STRINGS)
    with pytest.raises(InputError, match=message):
        read_meshes(saved(tmp_path, name, content))


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A sound file of each format that we parse."""
    folder = tmp_path_factory.mktemp("sound")
    texts = {"a.msh": MESH, "a.den": "1.5\n" * 12, "a.ts": TSURF, "a.str": STRINGS, "a.dtm": DTM}
    for name, text in texts.items():
        saved(folder, name, text)
    write_omf(folder / "a.omf", np.ones(8), [[10, 10]] * 3)
    head = struct.pack("<5i7d", 4, 2, 2, 2, 1, 10, 10, 0, 0, 0, 0, 1)
    saved(folder, "a.grd", head.ljust(512, b"\0") + np.ones(4, "<f4").tobytes())
    return folder


PIECES = st.sampled_from(
    [b"", b"-1", b"0", b"9" * 20, b"1e999", b"nan", b"*", b"\n", b",", b" ", b"null", b"[]"]
)


@pytest.mark.parametrize("suffix", [".msh", ".den", ".omf", ".grd", ".ts", ".str", ".dtm"])
@settings(max_examples=int(os.environ.get("ORESCOPE_FUZZ", 60)))
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 4), PIECES | st.binary(max_size=4)), max_size=3
    )
)
def test_damaged_files_are_read_or_refused(samples, suffix, edits):
    folder = shutil.copytree(samples, samples.with_name("damaged"), dirs_exist_ok=True)
    content = bytearray((path := folder / f"a{suffix}").read_bytes())
    for place, length, piece in edits:
        start = int(place * (76 if suffix == ".grd" else len(content)))
        content[start : start + (len(piece) if suffix == ".grd" else length)] = piece
    path.write_bytes(content)
    with suppress(InputError):
        if suffix == ".grd":
            assert np.isfinite(Raster(path).grid.corner).all()
        elif suffix in (".ts", ".str", ".dtm"):
            assert all(each.shape[1:] == (3, 3) for each in read_meshes(path).values())
        else:
            blocks = read_volume(path) if suffix == ".omf" else read_inversion(path)
            assert len(blocks.table) == np.isfinite(blocks.xyz * blocks.sizes).all(axis=1).sum()
