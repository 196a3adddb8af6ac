import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine
from numpy.testing import assert_allclose
from support import (
    LOPSIDED,
    centres,
    drill,
    read,
    read_raster,
    sample_raster,
    write_blocks,
    write_raster,
)

from orescope.feedback import InputError
from orescope.jobs import section

BENT = shapely.LineString([(500_003, 6_999_981), (500_163, 6_999_861), (500_263, 6_999_861)])


@pytest.fixture
def blocks(tmp_path):
    return write_blocks(tmp_path / "Cu.tif", np.arange(9 * 7 * 11).reshape(9, 7, 11))


def test_a_bent_line_in_another_crs_cuts_the_blocks_under_it(blocks, tmp_path):
    geopandas.GeoSeries([BENT], crs=32633).to_crs(4326).to_file(tmp_path / "line.gpkg")
    section.run(
        blocks,
        tmp_path / "s.tif",
        tmp_path / "line.gpkg",
        frame=tmp_path / "f.gpkg",
        intervals=tmp_path / "none.gpkg",
    )
    along, elevation, _ = centres(tmp_path / "s.tif").reshape(-1, 3).T
    plan = shapely.get_coordinates(shapely.line_interpolate_point(BENT, along))
    assert np.array_equal(
        read_raster(tmp_path / "s.tif").ravel(), sample_raster(blocks, np.c_[plan, elevation])
    )
    assert along.max() == pytest.approx(300, abs=2)
    assert "500163 E\n6999861 N" in set(read(tmp_path / "f.gpkg")["label"])


def test_holes_are_projected_as_far_as_they_stay_near(blocks, tmp_path):
    drill(
        tmp_path,
        "hole,x,y,z,azi,dip near,500050,6999890,300,90,-45 leaving,500100,6999900,300,0,-45 "
        "far,500100,6999700,300,0,-90 past,500290,6999900,300,0,-90",
        None,
        "hole,from,to,Cu near,0,70.7107,1 leaving,0,100,2 far,0,50,3 past,0,50,4",
        crs="EPSG:32633",
    )
    ends = {"start": [500_000, 6_999_900], "end": [500_275, 6_999_900]}
    section.run(
        blocks,
        tmp_path / "s.tif",
        **ends,
        holes=tmp_path / "core.gpkg",
        width=40,
        intervals=tmp_path / "h.gpkg",
        frame=tmp_path / "f.gpkg",
    )
    found = read(tmp_path / "h.gpkg")
    assert list(found["hole"]) == ["near", "leaving"]
    assert_allclose(found.bounds, [[50, 250, 100, 300], [100, 280, 100, 300]], atol=0.8)
    assert_allclose(found["offset"], [-10, 10], atol=0.5)
    assert {"near", "leaving"} < set(read(tmp_path / "f.gpkg")["label"])


def test_a_line_off_the_model_is_refused(blocks, tmp_path):
    with pytest.raises(InputError, match="crosses no block"):
        section.run(blocks, tmp_path / "s.tif", start=[0, 0], end=[100, 0])


def test_a_legend_tells_ore_apart_where_most_rock_is_barren(tmp_path):
    grades = np.r_[np.linspace(0, 0.05, 90), 1:11].reshape(1, 1, 100)
    blocks, ends = write_blocks(tmp_path / "Zn.tif", grades), [500_001, 502_499]
    start, end = ([x, 6_999_980] for x in ends)
    (shown,) = section.run(blocks, tmp_path / "s.tif", start=start, end=end).layers
    assert shown.options["breaks"] == [0.5, 1, 2, 3, 5]


def test_the_legend_is_the_same_on_every_cut_and_the_user_can_set_it(blocks, tmp_path):
    def breaks(north, **more):
        ends = {"start": [500_000, north], "end": [500_275, north]}
        return section.run(blocks, tmp_path / "s.tif", **ends, **more).layers[0].options["breaks"]

    write_blocks(blocks, np.ones((9, 7, 11)) * 2.0 ** np.arange(7)[:, None])
    assert breaks(6_999_990) == breaks(6_999_730)
    assert breaks(6_999_990, legend="Zn = 7; Cu = 2, 40") == [2, 40]


def test_the_frame_shows_what_lies_on_the_section(blocks, tmp_path):
    collars = "hole,x,y,z,azi,dip,depth A,500050,6999890,300,90,-45,100"
    drill(
        tmp_path, collars, None, "hole,from,to,rock A,0,40,shale A,40,100,chert", crs="EPSG:32633"
    )
    # A pyramid 100 wide and 100 high, cut a quarter of the way from its middle to its side.
    base = [
        (500_100 + x, 6_999_875 + y, 200) for x, y in ((0, -50), (100, -50), (100, 50), (0, 50))
    ]
    faces = [[base[i - 1], base[i], (500_150, 6_999_875, 300)] for i in range(4)]
    solid = shapely.multipolygons(shapely.polygons([*faces, base[:3], [*base[2:], base[0]]]))
    planned = shapely.linestrings([[(500_200, 6_999_900, 300), (500_200, 6_999_900, 240)]] * 2)
    for name, shapes, columns in (
        ("solids", [solid], {"rank": [1], "status": ["new"]}),
        ("planned", planned, {"hole": ["P1", "P2"], "chosen": [False, True]}),
    ):
        geopandas.GeoDataFrame(columns, geometry=shapes, crs=32633).to_file(
            tmp_path / f"{name}.gpkg"
        )
    section.run(
        blocks,
        tmp_path / "s.tif",
        start=[500_000, 6_999_900],
        end=[500_275, 6_999_900],
        frame=tmp_path / "f.gpkg",
        logs=tmp_path / "core.gpkg",
        targets=tmp_path / "solids.gpkg",
        planned=tmp_path / "planned.gpkg",
        topography=write_raster(tmp_path / "dem.tif", np.full((7, 11), 301)),
    )
    kinds = dict(list(read(tmp_path / "f.gpkg").groupby("kind")))
    assert shapely.Polygon(kinds["target"].geometry.item()).area == pytest.approx(75 * 50)
    assert list(kinds["planned"]["label"]) == ["P2"]
    assert_allclose(kinds["ground"].total_bounds[1::2], 301)
    assert_allclose(kinds["log"].set_index("name").length[["shale", "chert"]], [40, 60], atol=0.01)
    tick = kinds["depth"].set_index("label").centroid["40"]
    assert_allclose([tick.x, tick.y], [50 + 40 * 0.5**0.5, 300 - 40 * 0.5**0.5], atol=0.01)


def test_layers_in_feet_keep_their_elevations_among_blocks_in_metres(blocks, tmp_path):
    feet, foot = "+proj=utm +zone=33 +datum=WGS84 +units=ft", 0.3048
    hole = shapely.linestrings(np.array([[500_050, 6_999_900, z] for z in (290, 230)]) / foot)
    geopandas.GeoDataFrame({"Cu": [1.0]}, geometry=[hole], crs=feet).to_file(tmp_path / "h.gpkg")
    place = Affine.scale(1 / foot) @ LOPSIDED
    ground = write_raster(tmp_path / "dem.tif", np.full((7, 11), 295 / foot), None, place, feet)
    line = {
        "start": [500_000, 6_999_900],
        "end": [500_275, 6_999_900],
        "frame": tmp_path / "f.gpkg",
    }
    drawn = {"holes": tmp_path / "h.gpkg", "intervals": tmp_path / "i.gpkg", "topography": ground}
    section.run(blocks, tmp_path / "s.tif", **line, **drawn)
    assert_allclose(read(tmp_path / "i.gpkg").total_bounds, [50, 230, 50, 290], atol=0.01)
    assert_allclose(
        read(line["frame"]).query("kind == 'ground'").total_bounds[1::2], 295, atol=0.01
    )

    rock = write_blocks(
        tmp_path / "r.tif", np.zeros((9, 7, 11)), ["ore"], transform=place, crs=feet
    )
    with pytest.raises(InputError, match="is in ft, but the section is in m"):
        section.run(blocks, tmp_path / "s.tif", **line, domains=rock)
