"""The 3D view is read back from its page, and used in a real browser."""

import base64
import io
import json
import os
import re
import shutil
from html import unescape

import geopandas
import numpy as np
import pytest
import shapely
import trimesh
from affine import Affine
from matplotlib.image import imread
from support import centres, drill, read, write_blocks, write_raster

from orescope import InputError
from orescope.blockmodel.shells import simplified
from orescope.data.layer import CONFIDENCE
from orescope.grids.evidence import read_layers
from orescope.io.rasterwriter import RasterWriter
from orescope.jobs import targets, view3d

MIDDLE = [500_137.5, 6_999_860, 255]  # of 9 x 7 x 11 blocks of 25 x 40 x 10 m


def parts_of(path):
    """The vertices and triangles of each switch, by its label."""
    page = path.read_text("utf-8")

    def unpacked(each):
        if "bdata" not in each:
            return each
        return np.frombuffer(base64.b64decode(each["bdata"]), f"<{each['dtype']}")

    view = json.loads(re.search('id="view">(.*?)</script>', page)[1], object_hook=unpacked)
    labels = dict(re.findall(r'data-part="(\d+)".*?</i>(.*?)</label>', page))
    parts = {}
    for trace in reversed(view["traces"]):
        xyz = np.column_stack([trace[axis] for axis in "xyz"]) + view["origin"]
        faces = np.column_stack([trace[axis] for axis in "ijk"]) if "i" in trace else None
        parts[unescape(labels[str(trace["meta"]["part"])])] = xyz, faces
    return parts


def span(part):
    return np.array([np.nanmin(part[0], axis=0), np.nanmax(part[0], axis=0)])


@pytest.fixture
def blocks(tmp_path):
    """The grade falls evenly from 8% in the middle, by 2% a block along each axis."""
    steps = np.abs(np.indices((9, 7, 11)).T - [4, 3, 5]).T.max(axis=0)
    return write_blocks(tmp_path / "Zn_pct.tif", 8 - 2.0 * steps)


def hole(folder, name="A"):
    """Straight down through the middle of the blocks."""
    rows = f"hole,from,to,Ag_ppm,Zn_pct {name},0,10,9,0.2 {name},10,80,20,6.5 {name},80,90,9,"
    drill(folder, f"hole,x,y,z {name},500137.5,6999860,300", None, rows, crs="EPSG:32633")
    return folder / "core.gpkg"


def test_every_part_lies_where_it_is(blocks, tmp_path):
    ends = [[[500_000, 6_999_800, 300], [500_100, 6_999_800, z]] for z in (200, -900)]
    plan = {"hole": ["P1", "P2"], "chosen": [True, False]}
    planned = geopandas.GeoDataFrame(plan, geometry=shapely.linestrings(ends), crs=32633)
    slope = Affine(100, 0, 499_000, 0, -100, 7_001_000)  # it rises 1 in 10 to the east
    dem = write_raster(tmp_path / "dem.tif", np.tile(np.arange(205, 405, 10), (20, 1)), None, slope)
    view3d.run(
        page := tmp_path / "view.html",
        hole(tmp_path),
        blocks=blocks,
        cutoffs="5",
        planned=planned.to_crs(32634),
        topography=dem,
        legend="1, 5",
    )
    parts = parts_of(page)
    depths = {"over 5%": [220, 290], "up to 1%": [290, 300], "not assayed": [210, 220]}
    assert {label: span(parts[label])[:, 2].tolist() for label in depths} == depths
    reach = 1.5 * np.array([25, 40, 10])  # where 8 - 2 x steps is 5
    assert span(parts["5% or more"]) == pytest.approx(MIDDLE + np.array([-reach, reach]), abs=0.01)
    assert parts["Planned holes"][0] == pytest.approx(np.array(ends[0]), abs=0.01)
    east, _, height = parts["dem"][0].T
    assert height == pytest.approx(300 + (east - 500_000) / 10, abs=0.01)


def test_a_shell_leaves_out_unsupported_blocks(blocks, tmp_path):
    (layer,) = read_layers([blocks])
    grid, is_west = layer.grid, centres(blocks)[..., 0] < 500_150
    with RasterWriter(kriged := tmp_path / "kriged.tif", grid, "Zn_pct") as writer:
        writer.write(grid.whole, layer.read(grid.whole))
        classes = {0: "unsupported", 1: "low"}
        writer.companion(CONFIDENCE, classes=classes).write(grid.whole, is_west.astype("float32"))
    view3d.run(page := tmp_path / "view.html", blocks=kriged, cutoffs="5")
    assert span(parts_of(page)["5% or more"])[:, 0] == pytest.approx([500_100, 500_150], abs=0.01)


def test_a_dipping_target_keeps_its_shape_as_a_solid_but_not_as_an_outline(tmp_path, caplog):
    level, row, column = np.indices((12, 9, 30))
    is_lens = (abs(column - 2 * level - 3) <= 2) & (level > 1) & (level < 10) & (abs(row - 4) < 3)
    score = write_blocks(tmp_path / "score.tif", 0.9 * is_lens)
    outlines, solids = tmp_path / "outlines.gpkg", tmp_path / "solids.gpkg"
    targets.run(score, outlines, threshold=0.5, solids=solids)
    assert list(read(solids)) == list(read(outlines))
    assert not read(outlines).has_z.any()

    view3d.run(page := tmp_path / "view.html", targets=solids)
    body = trimesh.Trimesh(*parts_of(page)["unknown"])
    assert body.is_watertight
    assert body.bounds[:, 2].tolist() == [200, 280]
    assert body.volume == pytest.approx(is_lens.sum() * 25 * 40 * 10, rel=0.1)
    assert body.center_mass == pytest.approx(centres(score)[is_lens].mean(axis=0), abs=1)

    view3d.run(page, targets=outlines)
    assert span(parts_of(page)["unknown"]) == pytest.approx(body.bounds)
    assert "upright" in caplog.text


def test_a_large_mesh_is_simplified_and_a_small_one_is_not():
    ball, box = trimesh.creation.icosphere(5, 100), trimesh.creation.box()
    large, small = simplified([(each.vertices, each.faces) for each in (ball, box)], 2000)
    assert (len(small[1]), 1000 < len(large[1]) <= 1988) == (12, True)
    assert trimesh.Trimesh(*large).volume == pytest.approx(4 / 3 * np.pi * 100**3, rel=0.03)


def test_inputs_that_would_make_a_wrong_view_are_refused(blocks, tmp_path):
    flat = geopandas.GeoDataFrame({"rank": [1]}, geometry=[shapely.box(0, 0, 9, 9)], crs=32633)
    far = write_raster(tmp_path / "far.tif", [[1, 2]], None, Affine(9, 0, 600_000, 0, -9, 7e6))
    core = read(hole(tmp_path))
    for message, given in {
        "nothing to draw": {},
        "is a map": {"blocks": far},
        "does not lie over": {"blocks": blocks, "topography": far},
        "no outlines with z_top": {"targets": flat},
        "not a layer of 3D lines": {"holes": core.set_geometry(core.force_2d())},
        "apart": {"blocks": blocks, "holes": core.set_geometry(core.translate(1e5))},
    }.items():
        with pytest.raises(InputError, match=message):
            view3d.run(tmp_path / "view.html", **given)


def test_in_a_browser_it_draws_offline_switches_and_keeps_text_as_text(blocks, tmp_path):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    from playwright.sync_api import expect, sync_playwright

    name, title = "</script><b>A&amp;1</b>", "<img src=x onerror=alert(1)> 矿"
    holes, path = hole(tmp_path, name), tmp_path / "view.html"
    view3d.run(path, holes, blocks=blocks, cutoffs="3", legend="1, 5", title=title)
    quiet = "quic background-networking component-update sync"
    flags = ["--enable-unsafe-swiftshader", *(f"--disable-{each}" for each in quiet.split())]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page, seen = browser.new_page(viewport={"width": 700, "height": 400}, offline=True), []
        page.set_default_timeout(patience := 120_000)  # a graphics card is imitated
        page.on("request", lambda request: seen.append(request.url))
        page.on("pageerror", lambda error: seen.append(error.message))
        page.goto(path.as_uri())
        page.evaluate("ready.then(() => 0)")
        assert page.inner_text("h1") == title

        page.hover("#plot")  # its middle: the hole, inside the shell
        expect(page.locator("#tip caption")).to_have_text(name, timeout=patience)
        assert "From, m\t10\nTo, m\t80\nZn_pct\t6.5\nAg_ppm\t20" in page.inner_text("#tip")

        def red_pixels():
            picture = imread(io.BytesIO(page.locator("#plot").screenshot()))
            return (picture[..., 0] > picture[..., 2] + 0.1).sum()

        with_shell = red_pixels()
        page.get_by_label("3% or more").uncheck()
        assert with_shell > 1000 > red_pixels()
        assert seen == [path.as_uri()]
        browser.close()
