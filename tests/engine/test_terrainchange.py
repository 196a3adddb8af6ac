"""Cut and fill, against pits and dumps whose volumes are known from their formulas."""

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine
from numpy.testing import assert_allclose
from pyproj import Transformer
from scipy.ndimage import gaussian_filter
from support import data, read, read_raster, write_raster

import orescope as ore
from orescope.jobs import terrainchange
from orescope.terrain import change, overlap

SHAPE, PLACE = (130, 170), Affine(6, 0, 500_000, 0, -7, 7_000_000)
SHIFT = 13, -9, 2.5
CUT, FILL = np.pi * 140**2 * 25 / 2, np.pi * 90**2 * 12
FOOT = 1200 / 3937


def hills(x, y):
    return 500 + 30 * np.sin(x / 170) * np.cos(y / 130) + 6 * np.sin(x / 45 + y / 70)


def plain(x, y):
    return 500 + 0.01 * x


def works(x, y):
    """A bowl with a sharp rim, and a dump that thins out without end."""
    pit = -25 * (1 - ((x - 270) ** 2 + (y + 330) ** 2) / 140**2).clip(0)
    return pit + 12 * np.exp(-((x - 720) ** 2 + (y + 560) ** 2) / 90**2)


def white(random, x, y):
    return random.normal(0, 0.4, x.shape)


def patchy(random, x, y):
    smooth = gaussian_filter(random.normal(size=x.shape), 3, mode="wrap")
    return random.normal(0, 0.2, x.shape) + 0.3 * smooth / smooth.std()


def spiky(random, x, y):
    return 0.25 * random.standard_t(3, x.shape)


def centres(place=PLACE, shape=SHAPE, crs=32633):
    x, y = place @ (np.mgrid[: shape[0], : shape[1]][::-1] + 0.5)
    x, y = Transformer.from_crs(crs, 32633, always_xy=True).transform(x, y)
    return x - 500_000, y - 7_000_000


def dems(folder, ground=hills, dug=works, noise=white, shift=SHIFT, seed=0):
    (x, y), random = centres(), np.random.default_rng(seed)
    there = x - shift[0], y - shift[1]
    before = ground(x, y) + noise(random, x, y) / 2
    after = ground(*there) + (dug(*there) if dug else 0) + shift[2] + noise(random, x, y)
    return [
        write_raster(folder / f"{name}.tif", values, -9999, PLACE)
        for name, values in (("before", before), ("after", after))
    ]


def assert_volumes(found, tolerance=0.02):
    assert_allclose([found.cut, found.fill], [CUT, FILL], rtol=tolerance)
    assert list(found.areas["kind"]) == ["cut", "fill"]


def test_a_pit_and_a_dump_under_a_shifted_noisy_dem(tmp_path):
    files = {name: tmp_path / f"{name}.tif" for name in ("output", "difference", "limit")}
    values = terrainchange.run(
        *dems(tmp_path), areas=tmp_path / "a.gpkg", report=tmp_path / "r.html", **files
    ).values
    assert_allclose([values["CUT"], values["FILL"]], [CUT, FILL], rtol=0.02)
    assert_allclose([values[f"SHIFT_{way}"] for way in ("EAST", "NORTH", "UP")], SHIFT, atol=0.15)
    areas, heights = read(tmp_path / "a.gpkg"), read_raster(files["output"])[0]
    assert areas["volume_m3"].tolist() == pytest.approx([values["CUT"], values["FILL"]])
    pit = shapely.Point(500_270, 6_999_670).buffer(140)
    assert areas.geometry[0].symmetric_difference(pit).area < 0.12 * pit.area
    assert np.nansum(heights) * 42 == pytest.approx(values["FILL"] - values["CUT"], rel=1e-4)
    assert not heights[5:20, 100:160].any()
    noise, limit = (read_raster(files[name])[0, 5:40, 90:160] for name in ("difference", "limit"))
    assert (np.abs(noise) > limit).mean() == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize("ground", [hills, plain])
@pytest.mark.parametrize("noise", [white, patchy, spiky, lambda random, x, y: 0 * x])
def test_noise_alone_gives_no_areas(tmp_path, ground, noise):
    found = ore.terrain_change(*dems(tmp_path, ground, None, noise))
    assert (len(found.areas), found.cut, found.fill) == (0, 0, 0)


def test_scattered_gaps_take_nothing_from_the_volumes(tmp_path):
    before, after = dems(tmp_path)
    is_gap = np.random.default_rng(0).random(SHAPE) < 0.1
    is_gap[40:42] = True  # a seam through the pit
    write_raster(after, np.where(is_gap, -9999, read_raster(after)), -9999, PLACE)
    assert_volumes(ore.terrain_change(before, after))


def test_a_rim_of_zeros_is_no_cut_but_a_pad_at_zero_is_ground(tmp_path):
    before, after = dems(tmp_path)
    clipped = np.pad(read_raster(after)[0, 6:-6, 6:-6], 6)
    assert_volumes(ore.terrain_change(before, write_raster(after, clipped, None, PLACE)))
    pad = write_raster(before, np.zeros((40, 40)), None, PLACE)
    pile = write_raster(after, np.pad(np.full((10, 10), 8.0), 15), None, PLACE)
    assert ore.terrain_change(pad, pile).fill == pytest.approx(8 * 60 * 70)


def test_a_plain_is_not_moved_sideways(tmp_path):
    found = ore.terrain_change(*dems(tmp_path, plain))
    assert not found.shift[:2].any()
    assert_volumes(found)


def test_a_wall_that_was_cut_back_is_no_shift(tmp_path):
    def pit(x, y, east=500):
        return 500 - 20 * (np.minimum(x - 200, east - x) / 60).clip(0, 1)

    pair = dems(tmp_path, pit, lambda x, y: pit(x, y, 506) - pit(x, y), shift=(0, 0, 1))
    found = ore.terrain_change(*pair)
    assert (found.cut, found.fill) == (pytest.approx(20 * 6 * 910, rel=0.03), 0)


def test_stable_ground_is_found_where_43_percent_was_lowered(tmp_path):
    found = ore.terrain_change(*dems(tmp_path, dug=lambda x, y: -3.0 * (x < 440)))
    assert_allclose(found.shift, SHIFT, atol=0.2)
    assert found.areas["incomplete"].tolist() == [True]


def test_given_stable_ground_holds_where_most_of_the_map_changed(tmp_path):
    pair = dems(tmp_path, dug=lambda x, y: 3.0 * (x < 750))
    box = shapely.box(500_780, 6_999_000, 501_100, 7_000_000)
    stable = geopandas.GeoDataFrame(geometry=[box], crs=32633).to_crs(4326)
    found = ore.terrain_change(*pair, stable)
    assert_allclose(found.shift, SHIFT, atol=0.3)
    assert (found.cut, found.fill) == (0, pytest.approx(3 * 750 * 900, rel=0.02))


def test_a_tilt_is_taken_out(tmp_path):
    assert_volumes(ore.terrain_change(*dems(tmp_path, dug=lambda x, y: works(x, y) + x / 300)))


@pytest.mark.parametrize(("dome", "degrees"), [(6, 0), (-1, 0), (0, 0.3), (4, -1.5)])
def test_a_dome_and_a_turn_are_taken_out(tmp_path, dome, degrees):
    (before, after), (x, y) = dems(tmp_path), centres()
    there = Affine.rotation(degrees, (510, -455)) @ (x - SHIFT[0], y - SHIFT[1])
    bulge = dome * (1 - ((x - 510) ** 2 + (y + 455) ** 2) / (510**2 + 455**2))
    heights = hills(*there) + works(*there) + bulge + white(np.random.default_rng(1), x, y)
    found = ore.terrain_change(before, write_raster(after, heights, None, PLACE))
    assert_volumes(found)
    assert np.degrees(abs(found.alignment.turn)) == pytest.approx(abs(degrees), abs=0.02)


@pytest.mark.parametrize(("radius", "depth"), [(330, 2), (430, 10)])
def test_a_wide_bowl_of_subsidence_is_no_dome(tmp_path, radius, depth):
    def sunk(x, y):
        return -depth * (1 - ((x - 510) ** 2 + (y + 455) ** 2) / radius**2).clip(0)

    found = ore.terrain_change(*dems(tmp_path, dug=sunk))
    assert (found.cut, found.fill) == (pytest.approx(np.pi * radius**2 * depth / 2, rel=0.05), 0)


def test_a_change_that_is_thinner_than_the_noise_is_found_by_averaging(tmp_path):
    pair = dems(tmp_path, dug=lambda x, y: -0.4 * (np.hypot(x - 500, y + 450) < 200))
    found = ore.terrain_change(*pair)
    assert found.limit > 0.4
    assert found.cut == pytest.approx(0.4 * np.pi * 200**2, rel=0.08)


def test_the_limit_grows_with_slope_only_where_the_noise_does(tmp_path):
    slope = np.hypot(*np.gradient(hills(*centres()), 7, 6))

    def sloping(random, x, y):
        return random.normal(0, np.hypot(0.1, 3 * slope))

    ratios = []
    for noise in (white, sloping):
        found = ore.terrain_change(*dems(tmp_path, dug=None, noise=noise, shift=(0, 0, 0)))
        limit = found.to_xarray()["limit"].to_numpy()
        ratios.append(np.median(limit[slope > 0.25]) / np.median(limit[slope < 0.06]))
    truth = np.hypot(0.1, 3 * slope)
    expected = np.median(truth[slope > 0.25]) / np.median(truth[slope < 0.06])
    assert ratios == pytest.approx([1, expected], rel=0.2)


def test_errors_allow_for_correlated_noise(tmp_path):
    """Errors that took the cells to be independent would be about eight times too small."""
    misses = []
    for seed in range(8):
        found = ore.terrain_change(*dems(tmp_path, plain, noise=patchy, seed=seed))
        misses += [(found.cut - CUT) / found.cut_error, (found.fill - FILL) / found.fill_error]
    assert 0.6 < 1.96 * np.sqrt(np.mean(np.square(misses))) < 1.5


@pytest.mark.parametrize(
    ("crs", "cell", "unit"), [(32633, 2.5, 1), (32633, 11, FOOT), (32634, 6, 1), (4326, 7e-5, 1)]
)
def test_the_later_dem_may_have_any_grid(tmp_path, crs, cell, unit):
    middle = Transformer.from_crs(32633, crs, always_xy=True).transform(500_510, 6_999_545)
    side = 330 if crs == 4326 else int(1200 / cell)
    place = Affine.translation(*middle) @ Affine.scale(cell, -cell)
    place @= Affine.translation(-side / 2, -side / 2)
    x, y = centres(place, (side, side), crs)
    heights = hills(x - 13, y + 9) + works(x - 13, y + 9) + white(np.random.default_rng(1), x, y)
    after = write_raster(tmp_path / "other.tif", heights / unit, None, place, f"EPSG:{crs}")
    before = dems(tmp_path)[0]
    found = ore.terrain_change(before, after, after_unit="metres" if unit == 1 else "feet")
    assert_volumes(found)
    assert_allclose(found.shift, [13, -9, 0], atol=0.4)
    if unit != 1:
        with pytest.raises(ore.InputError, match=r"'other' are 3\.3 times"):
            ore.terrain_change(before, after)


def test_dems_in_feet_give_cubic_metres(tmp_path):
    place = Affine.translation(6e6, 2e6) @ Affine.scale(6 / FOOT, -7 / FOOT)
    pair = [
        write_raster(p, read_raster(p) / FOOT, None, place, "EPSG:2227") for p in dems(tmp_path)
    ]
    assert_volumes(found := ore.terrain_change(*pair))
    assert_allclose(found.shift, SHIFT, atol=0.15)


def test_large_dems_go_through_files_and_blocks(tmp_path, monkeypatch):
    whole = ore.terrain_change(*dems(tmp_path))
    monkeypatch.setattr(overlap, "IN_MEMORY", 1000)
    monkeypatch.setattr(change, "MOST_BLOCKS", 4000)
    found = ore.terrain_change(*dems(tmp_path))
    assert found.block == 3
    assert_volumes(found)
    assert_allclose(*(each.to_xarray()["difference"] for each in (found, whole)), atol=0.08)


def test_no_alignment_leaves_the_dems_where_they_are(tmp_path):
    found = ore.terrain_change(*dems(tmp_path, shift=(0, 0, 0.05)), align="none", min_change=20)
    assert not found.shift.any()
    assert found.areas["kind"].tolist() == ["cut"]
    assert 0 < CUT - found.cut < found.cut_error


def test_an_offset_that_is_left_in_place_adds_up_in_the_balance(tmp_path):
    found = ore.terrain_change(*dems(tmp_path, shift=(0, 0, 0.1)), align="none")
    assert found.cut_error < abs(found.fill - found.cut - (FILL - CUT)) < found.net_error


def test_dems_that_do_not_overlap_are_refused(tmp_path):
    far = write_raster(
        tmp_path / "far.tif", np.ones(SHAPE), None, Affine.translation(9e3, 0) @ PLACE
    )
    with pytest.raises(ore.InputError, match="'before' and 'far' do not overlap"):
        ore.terrain_change(dems(tmp_path)[0], far)


def test_mud_rivers_change_lies_in_its_mapped_mines():
    folder = data("terrain/mud_river_wv")
    found = ore.terrain_change(folder / "dem_pre_mining.tif", folder / "dem_post_mining.tif")
    mines = read(folder / "mined_areas.gpkg").union_all()
    assert found.areas.intersection(mines).area.sum() > 0.95 * found.areas.area.sum() > 1e7
