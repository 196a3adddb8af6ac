"""Filter grid, against exact fields, Oasis montaj and published values of the Earth's field."""

import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Transformer
from scipy.ndimage import binary_dilation
from support import data, read, read_raster, write_raster

import orescope as ore
from orescope import InputError
from orescope.geophysics import fourier
from orescope.geophysics.mainfield import main_field, survey_date
from orescope.jobs import filtergrid

FIELD = {"inclination": -35, "declination": 20}
UTM = Affine(50, 0, 497_000, 0, -50, 7_003_000)
SHAPE = 110, 131


def dipole(east, north, depth, inclination, declination):
    """The total-field anomaly of a sphere that is magnetised along the field, in nT."""
    dip, azimuth = np.radians([inclination, declination])
    along = np.cos(dip) * (east * np.sin(azimuth) + north * np.cos(azimuth)) - depth * np.sin(dip)
    squared = east**2 + north**2 + depth**2
    return 1e10 * (3 * along**2 / squared - 1) / squared**1.5


def ground(transform, crs, shape=SHAPE, cell=(52, 70)):
    """The metres to true east and north from one cell to every other, and that cell's place."""
    rows, columns = np.indices(shape) + 0.5
    xy = transform @ (columns, rows)
    place = Transformer.from_crs(crs, 4326, always_xy=True).transform(xy[0][cell], xy[1][cell])
    local = f"+proj=aeqd +lon_0={place[0]} +lat_0={place[1]} +datum=WGS84"
    return *Transformer.from_crs(crs, local, always_xy=True).transform(*xy), place


def exact(east, north, depth=400, height=200):
    def field(east_by=0, north_by=0, up=0):
        return dipole(east + east_by, north + north_by, depth + up, **FIELD)

    x, y, z = (field(*step) - field(*-step) for step in np.diag([0.5, 0.5, -0.5]))
    return {
        "upward": field(up=height),
        "residual": field() - field(up=height),
        "rtp": dipole(east, north, depth, 90, 0),
        "rte": dipole(east, north, depth, 0, FIELD["declination"]),
        "vertical_derivative": z,
        "second_vertical_derivative": field(up=1) - 2 * field() + field(up=-1),
        "horizontal_gradient": np.hypot(x, y),
        "analytic_signal": np.sqrt(x**2 + y**2 + z**2),
    }


def filtered(folder, values, names, transform=UTM, crs="EPSG:32733", **options):
    source = write_raster(folder / "survey.tif", values, np.nan, transform, crs)
    first, *more = names
    made = filtergrid.run(source, first, folder / "out.tif", more, **options).values["GRIDS"]
    return {name: read_raster(path)[0] for name, path in zip(names, made, strict=True)}


def error(found, right):
    """The largest, as a share of the signal."""
    return np.nanmax(np.abs(found - right)) / np.nanmax(np.abs(right))


@pytest.fixture(scope="module")
def plain():
    return ground(UTM, 32733)[:2]


def test_prisms_give_their_exact_fields():
    folder = data("geophysics/prisms_exact")
    files = {
        "rtp": "rtp",
        "upward": "up200",
        "vertical_derivative": "d_down",
        "x_derivative": "d_east",
        "y_derivative": "d_north",
        "analytic_signal": "analytic_signal",
        "tilt": "tilt_deg",
    }
    made = ore.filter_grid(folder / "tmi.tif", files, height=200, inclination=-50, declination=10)
    right = {name: read_raster(folder / f"{file}.tif")[0] for name, file in files.items()}
    # The tilt is a ratio. Where there is no gradient, it depends on the field outside the grid.
    right["tilt"][right["analytic_signal"] < right["analytic_signal"].max() / 1000] = np.nan
    for name in files:
        assert error(made[name].to_numpy(), right[name]) < 0.01, name


def test_without_padding_the_answers_are_those_of_oasis_montaj(tmp_path):
    folder = data("geophysics/montaj_filters")
    options = {"inclination": 60, "declination": 45, "wavelength": 10, "padding": False}
    made = filtergrid.run(
        folder / "filter_data.tif", "rtp", tmp_path / "a.tif", ["lowpass", "highpass"], **options
    )
    for path, name in zip(made.values["GRIDS"], ["rtp", "lp10", "hp10"], strict=True):
        assert error(read_raster(path), read_raster(folder / f"filter_{name}.tif")) < 1e-5, name


GRIDS = {
    "oblong": (Affine(40, 0, 497_000, 0, -65, 7_003_000), "EPSG:32733"),
    "rotated": (UTM @ Affine.rotation(-63) @ Affine.scale(1, 1.3), "EPSG:32733"),
    "south_up": (Affine(50, 0, 497_000, 0, 60, 7_003_000), "EPSG:32733"),
    "feet": (Affine(160, 0, 6_560_000, 0, -160, 1_900_000), "EPSG:2229"),
    "degrees": (Affine(0.0008, 0, 25, 0, -0.0005, 60), "EPSG:4326"),
    "web_mercator": (Affine(100, 0, 2_000_000, 0, -100, 8_400_000), "EPSG:3857"),
    "grid_north_is_30_degrees_off": (Affine(50, 0, 2_400_000, 0, -50, 300_000), "EPSG:3978"),
    "south_oriented": (Affine(-50, 0, 3000, 0, 50, 2_800_000), "EPSG:2053"),
}


@pytest.mark.parametrize("name", GRIDS)
def test_every_kind_of_grid_gives_the_exact_field(tmp_path, name):
    east, north, _ = ground(*GRIDS[name])
    right = exact(east, north)
    made = filtered(
        tmp_path, dipole(east, north, 400, **FIELD), right, *GRIDS[name], height=200, **FIELD
    )
    assert (tmp_path / "out_shade.tif").exists() == (
        name in ("rotated", "south_up", "south_oriented")
    )
    for each in right:
        assert error(made[each], right[each]) < 0.02, each


def test_gaps_ragged_edges_and_a_regional_field_change_nothing(tmp_path, plain):
    east, north = plain
    gaps = (east + north < -2200) | (north > 1800 + 300 * np.sin(east / 200))
    gaps[48], gaps[53:57, 73:77] = True, True  # a lost line, and a hole in the anomaly
    gaps |= np.random.default_rng(0).random(SHAPE) < 0.05
    regional = 55_000 + 0.02 * east - 0.03 * north
    values = np.where(gaps, np.nan, dipole(east, north, 400, **FIELD) + regional)
    right = exact(east, north)
    slope = dipole(east + 0.5, north, 400, **FIELD) - dipole(east - 0.5, north, 400, **FIELD)
    names = ["upward", "rtp", "residual", "vertical_derivative", "x_derivative"]
    made = filtered(tmp_path, values, names, height=200, **FIELD)
    for name in names:
        assert (np.isnan(made[name]) == gaps).all()
        kept = regional if name in ("upward", "rtp") else 0
        found, true = made[name] - kept, right.get(name, slope + 0.02)
        assert error(found, true) < 0.04, name
        assert error(np.where(binary_dilation(gaps), np.nan, found), true) < 0.02, name


def test_a_wide_grid_in_degrees_follows_its_cells_and_the_field(tmp_path):
    transform, shape = Affine(0.1, 0, 130, 0, -0.1, -10), (340, 90)
    total, pole, slope = np.zeros((3, *shape))
    for cell in (45, 40), (170, 50), (295, 45):
        east, north, place = ground(transform, 4326, shape, cell)
        angles = main_field(*place, survey_date("1990"))
        total += 1e6 * dipole(east, north, 50_000, *angles)
        pole += 1e6 * dipole(east, north, 50_000, 90, 0)
        slope += 1e6 * (dipole(east, north, 49_999, 90, 0) - dipole(east, north, 50_000, 90, 0))
    names = ["rtp", "vertical_derivative"]
    made = filtered(tmp_path, total, names, transform, "EPSG:4326", date="1990", to_pole=True)
    assert error(made["rtp"], pole) < 0.02
    assert error(made["vertical_derivative"], slope) < 0.02


@pytest.mark.parametrize(
    ("longitude", "latitude", "angles"),
    [(0, 80, (83.14, -1.28)), (120, 0, (-15.42, 0.16)), (240, -80, (-72.20, 69.36))],
)
def test_the_field_is_that_which_noaa_publishes(longitude, latitude, angles):
    """The test values of the World Magnetic Model 2020, which is made apart from the IGRF."""
    found = main_field(longitude, latitude, survey_date("2020-01-01"))
    assert found == pytest.approx(angles, abs=0.1)


@pytest.mark.parametrize("inclination", [0, 5, -12])
def test_reduction_to_the_pole_is_stable_at_the_equator(tmp_path, plain, caplog, inclination):
    values = dipole(*plain, 400, inclination, 0)
    values += np.random.default_rng(0).normal(0, np.abs(values).max() / 100, SHAPE)
    made = filtered(tmp_path, values, ["rtp"], inclination=inclination, declination=0)["rtp"]
    pole = dipole(*plain, 400, 90, 0)
    assert np.corrcoef(made.ravel(), pole.ravel())[0, 1] > 0.8
    assert np.hypot(*plain).flat[made.argmax()] < 100
    assert "near the magnetic equator" in caplog.text


def test_downward_continuation_sharpens_the_field_and_holds_noise_down(tmp_path, plain):
    made = filtered(tmp_path, dipole(*plain, 600, **FIELD), ["downward"], height=100)
    assert error(made["downward"], dipole(*plain, 500, **FIELD)) < 0.02
    noise = np.random.default_rng(0).normal(size=SHAPE)
    assert filtered(tmp_path, noise, ["downward"], height=300)["downward"].std() < 10


def test_a_band_pass_keeps_its_band_alone(tmp_path):
    short, middle, long = (np.sin(2 * np.pi * np.indices(SHAPE)[1] * n / 131) for n in (40, 10, 2))
    band = {"wavelength": 300, "long_wavelength": 1500, "roll_off": "butterworth"}
    made = filtered(tmp_path, short + middle + long, ["bandpass"], padding=False, **band)
    assert error(made["bandpass"], middle) < 0.02


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(8, 40), st.integers(8, 40), st.floats(0, 0.9), st.floats(-1, 1))
def test_a_plane_stays_a_plane_whatever_its_gaps(rows, columns, share, slope):
    grid = ore.Grid(UTM, (1, rows, columns))
    plane = 100 + slope * (grid.plan() - grid.middle[0, :2]) @ [0.6, 0.8]
    gaps = np.random.default_rng(rows).random(plane.shape) < share
    gaps[0, 0] = gaps[0, -1] = gaps[-1, 0] = False
    array = grid.to_xarray(tmi=np.where(gaps, np.nan, plane))["tmi"]
    made = ore.filter_grid(array, ["upward", "vertical_derivative", "y_derivative"])
    for name, right in zip(made, [plane, 0, 0.8 * slope], strict=True):
        assert np.abs(made[name].to_numpy() - right)[~gaps].max() < 1e-3, name


def test_one_core_gives_the_same_values_as_two(tmp_path, plain, monkeypatch):
    made = []
    for cores in 1, 2:
        monkeypatch.setattr(fourier, "core_count", lambda cores=cores: cores)
        made.append(filtered(tmp_path, dipole(*plain, 400, **FIELD), ["rtp"], **FIELD)["rtp"])
    assert np.array_equal(*made)


@pytest.mark.parametrize("name", ["rotated", "degrees"])
def test_edges_outline_a_body_and_nothing_else(tmp_path, name):
    east, north, place = ground(*GRIDS[name])
    # The gravity of an upright prism of 2 x 1.6 km, in a sheet 150 m down.
    gravity = sum(
        np.sign(x * y) * np.arctan2(a * b, 150 * np.sqrt(a**2 + b**2 + 150**2))
        for x in (-1000, 1000)
        for y in (-800, 800)
        for a, b in [(x - east, y - north)]
    )
    gravity[east > 2000] = np.nan
    edges = tmp_path / "worms.gpkg"
    made = filtered(tmp_path, gravity, ["edges"], *GRIDS[name], height=200, edges=edges)["edges"]
    lines = read(edges).to_crs(f"+proj=aeqd +lon_0={place[0]} +lat_0={place[1]} +datum=WGS84")
    outline = shapely.box(-1000, -800, 1000, 800).boundary
    assert set(lines["height_m"]) == {50, 100, 200}
    for _, level in lines.groupby("height_m"):
        apart = shapely.distance(shapely.points(shapely.get_coordinates(level.geometry)), outline)
        assert np.median(apart) < 20
        assert apart.max() < 150  # corners are rounded
        assert level["length_m"].sum() == pytest.approx(outline.length, rel=0.12)
    assert np.nanmax(made) == 200
    assert (made[np.hypot(east, north) < 600] == 0).all()


@pytest.fixture
def survey(tmp_path):
    """Potassium, thorium and uranium, with a lake, a gap and a count that noise made negative."""
    values = np.random.default_rng(0).uniform(1, 2, (3, 20, 30)) * np.c_[[2, 10, 3]][..., None]
    values[:, 0, :3], values[1, 5, 5], values[2, 7, 7] = 0.01, np.nan, -0.2
    names = "RAD_K", "eTh_ppm", "uranium"
    return values, [
        write_raster(tmp_path / f"{n}.tif", v) for n, v in zip(names, values, strict=True)
    ]


def test_ratios_leave_out_ground_that_has_no_counts(tmp_path, survey, caplog):
    (k, th, u), (potassium, thorium, uranium) = survey
    made = filtergrid.run(
        potassium,
        "ratio_u_th",
        tmp_path / "a.tif",
        ["f_parameter"],
        thorium=thorium,
        uranium=uranium,
    ).values["GRIDS"]
    right = np.where(th > 1, u.clip(0) / th, np.nan)
    assert read_raster(made[0])[0] == pytest.approx(right, nan_ok=True)
    assert read_raster(made[1])[0] == pytest.approx(k * right, nan_ok=True)
    assert "left empty" in caplog.text
    with pytest.raises(InputError, match="given as thorium, but its name says uranium"):
        filtergrid.run(potassium, "ratio_k_th", tmp_path / "a.tif", thorium=uranium)
    with pytest.raises(InputError, match="its name says that it is magnetic"):
        filtergrid.run(write_raster(tmp_path / "TMI.tif", k), "ratio_k_th", tmp_path / "a.tif")
    with pytest.raises(InputError, match="needs a grid of uranium"):
        filtergrid.run(potassium, "ternary", tmp_path / "a.tif", thorium=thorium)


def test_a_ternary_image_ranks_each_element_in_its_own_colour(tmp_path, survey):
    values, (potassium, thorium, uranium) = survey
    filtergrid.run(potassium, "ternary", tmp_path / "a.tif", thorium=thorium, uranium=uranium)
    with rasterio.open(write_raster(tmp_path / "all.tif", values[::-1]), "r+") as file:
        file.descriptions = "eU", "eTh", "K_pct"
    filtergrid.run(tmp_path / "all.tif", "ternary", tmp_path / "b.tif")
    with rasterio.open(tmp_path / "a.tif") as file:
        assert [each.name for each in file.colorinterp] == ["red", "green", "blue"]
    image = read_raster(tmp_path / "a.tif")
    assert np.array_equal(image, read_raster(tmp_path / "b.tif"), equal_nan=True)
    assert np.argwhere(np.isnan(image).any(axis=0)).tolist() == [[5, 5]]
    ranks = values.reshape(3, -1).argsort().argsort().reshape(values.shape)
    assert np.nanmax(np.abs(image - 255 * ranks / 600)) < 3


def test_results_have_equalised_colours_and_a_shade_that_spares_the_users_file(tmp_path, plain):
    source = write_raster(tmp_path / "TMI.tif", dipole(*plain, 400, **FIELD), None, UTM)
    shade, colours = filtergrid.run(source, "upward", tmp_path / "a & b.tif").layers
    values = read_raster(colours.path)
    assert np.array_equal(read_raster(shade.path), values)
    shares = np.histogram(values, colours.options["stops"])[0] / values.size
    assert shares == pytest.approx(1 / 12, abs=0.02)
    filtergrid.run(source, "tilt", colours.path)
    shade.path.write_text("<VRTDataset/>")
    with pytest.raises(InputError, match="would also replace your"):
        filtergrid.run(source, "tilt", colours.path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"crs": None}, "give both the inclination and the declination"),
        ({"date": "30/6/98"}, "Write it as 1998"),
        ({"date": "2098"}, "not in 2098"),
        ({"more": ["bandpass"], "wavelength": 900, "long_wavelength": 300}, "Give a longer one"),
        ({"transform": Affine(0.001, 0, 139, 0, -0.001, -30)}, "look like degrees"),
        ({"transform": Affine(2, 0, 0, 0, -1.5, 82), "crs": "EPSG:4326"}, "too much of the Earth"),
    ],
)
def test_what_cannot_be_filtered_rightly_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        filtered(tmp_path, np.ones(SHAPE), ["rtp", *options.pop("more", [])], **options)
    assert not (tmp_path / "out.tif").exists()


def test_an_inclination_with_the_wrong_sign_is_pointed_out(tmp_path, plain, caplog):
    filtered(tmp_path, dipole(*plain, 400, **FIELD), ["rtp"], inclination=65, declination=-15)
    assert "negative south of the magnetic equator" in caplog.text


def test_zeros_around_a_survey_are_a_gap_but_a_field_may_be_zero(tmp_path, plain):
    field, is_cut = exact(*plain), np.add(*np.indices(SHAPE)) < 50
    total = dipole(*plain, 400, **FIELD)
    made = filtered(tmp_path, np.where(is_cut, 0, total + 50_000), ["vertical_derivative"])
    assert (np.isnan(made["vertical_derivative"]) == is_cut).all()
    assert error(made["vertical_derivative"], field["vertical_derivative"]) < 0.02
    for values in (total.round(), total.clip(0)):
        assert np.isfinite(filtered(tmp_path, values, ["upward"])["upward"]).all()


def test_the_edges_of_a_total_field_are_those_of_its_reduction(tmp_path, plain):
    total = ore.Grid(UTM, (1, *SHAPE)).to_xarray(TMI=dipole(*plain, 400, **FIELD)[None])["TMI"]
    reduced = ore.multiscale_edges(total.rename("grid"), to_pole=True, **FIELD)
    assert ore.multiscale_edges(total, **FIELD).equals(reduced)
    assert not ore.multiscale_edges(total.rename("TMIRTP"), **FIELD).equals(reduced)


def test_a_setting_with_no_effect_is_pointed_out(tmp_path, plain, caplog):
    filtered(tmp_path, dipole(*plain, 400, **FIELD), ["tilt", "upward"], height=100, **FIELD)
    assert "set TO_POLE" in caplog.text
    assert "HEIGHT has no effect" not in caplog.text
