"""The USGS's spectra, averaged over each satellite's published bands, and stored as it does."""

import numpy as np
import pandas as pd
import pytest
import rasterio
from support import class_names, data, read_raster, write_raster

import orescope as ore
from orescope.io.images import Image
from orescope.jobs import spectralindices

SENTINEL = {"1": (433, 453), "2": (458, 523), "3": (543, 578), "4": (650, 680), "5": (698, 713)}
SENTINEL |= {"6": (733, 748), "7": (773, 793), "8": (785, 900), "8A": (855, 875), "9": (935, 955)}
SENTINEL |= {"11": (1565, 1655), "12": (2100, 2280)}
LANDSAT = {"1": (435, 451), "2": (452, 512), "3": (533, 590), "4": (636, 673), "5": (851, 879)}
LANDSAT |= {"6": (1566, 1651), "7": (2107, 2294)}
ASTER = {"1": (520, 600), "2": (630, 690), "3": (780, 860), "4": (1600, 1700), "5": (2145, 2185)}
ASTER |= {"6": (2185, 2225), "7": (2235, 2285), "8": (2295, 2365), "9": (2360, 2430)}
GROUND = {
    "albite": "Albite HS66.3B",
    "hematite": "Hematite GDS27",
    "goethite": "Goethite WS222",
    "muscovite": "Muscovite GDS113",
    "alunite": "Alunite GDS84",
    "calcite": "Calcite WS272",
    "grass": "Lawn_Grass GDS91",
    "water": "Seawater_Open_Ocean",
    "snow": "Melting_snow mSnw01a",
}
NAMES = [*GROUND, "shadow"]
COVER = ["bare ground"] * 6 + ["plants", "water or snow", "water or snow", "shadow"]


@pytest.fixture(scope="module")
def spectra():
    table = ore.read_spectra(data("spectra/usgs_minerals/s07_AV95_envi.sli"))
    [batch] = table.batches
    frame = pd.DataFrame(batch.reflectance, table.names, batch.bands.centres)
    frame = frame[frame.notna().mean(axis=1) > 0.85]
    rows = [frame[frame.index.str.startswith(name)].iloc[0] for name in GROUND.values()]
    return pd.DataFrame([*rows, 0.03 * rows[0]], NAMES).interpolate(axis=1, limit_direction="both")


def seen(spectra, edges):
    means = {b: spectra.loc[:, low:high].mean(axis=1) for b, (low, high) in edges.items()}
    return pd.DataFrame(means)


def stack(path, values, names=None, dtype="uint16"):
    values = np.array(values, float).round(0 if "int" in dtype else 6)
    write_raster(path, values.T[:, None], dtype=dtype)
    if names:
        with rasterio.open(path, "r+") as file:
            file.descriptions = names
    return path


def virtual(folder, pattern, stored):
    bands = "".join(
        f'<VRTRasterBand dataType="{"Byte" if name == "SCL" else "UInt16"}"><SimpleSource>'
        f"<SourceFilename>{stack(folder / pattern.format(name), stored[[name]])}</SourceFilename>"
        "</SimpleSource></VRTRasterBand>"
        for name in stored
    )
    (folder / "a.vrt").write_text(
        '<VRTDataset rasterXSize="10" rasterYSize="1">'
        f"<GeoTransform>0,30,0,0,0,-30</GeoTransform>{bands}</VRTDataset>"
    )
    return folder / "a.vrt"


def indices(image, **options):
    folder = image.with_name("indices")
    files = spectralindices.run(image, folder, **options).values["LAYERS"]
    found = {file.stem: read_raster(file).ravel() for file in files}
    return pd.DataFrame(found | {"cover": class_names(folder / "cover.tif").ravel()})


def assert_broad_ratios(found, blue, red, swir1, swir2):
    assert list(found.cover) == COVER
    assert list(found) == ["iron_oxide", "ferric_iron", "gossan", "clay", "cover"]
    np.testing.assert_allclose(found.iron_oxide[:6], (red / blue)[:6], rtol=0.01)
    np.testing.assert_allclose(found.clay[:6], (swir1 / swir2)[:6], rtol=0.01)
    assert found.iloc[6:, :-1].isna().all(axis=None)
    assert {NAMES[row] for row in found.iron_oxide.nlargest(2).index} == {"hematite", "goethite"}
    assert {NAMES[row] for row in found.clay.nlargest(2).index} == {"muscovite", "alunite"}


@pytest.mark.parametrize(
    ("order", "name", "added"),
    [
        (list(SENTINEL), None, 0),
        (sorted(SENTINEL, key=lambda band: band.zfill(2)), None, 1000),
        (["12", "11", "8", "4", "3", "2"], "B{:0>2}", 1000),
    ],
)
def test_sentinel_2_in_any_order_and_with_its_added_thousand(spectra, tmp_path, order, name, added):
    true = seen(spectra, SENTINEL)
    names = name and [name.format(band) for band in order]
    found = indices(stack(tmp_path / "a.tif", true[order] * 10_000 + added, names))
    assert_broad_ratios(found, *(true[band] for band in ("2", "4", "11", "12")))


@pytest.mark.parametrize(
    ("order", "names"),
    [
        ("1234567", None),
        ("234567", ["blue", "green", "red", "nir08", "swir16", "swir22"]),
        ("234567", [f"SR_B{band}" for band in "123457"]),  # Landsat 5 numbers them so
    ],
)
def test_landsat_collection_2(spectra, tmp_path, order, names):
    true = seen(spectra, LANDSAT)
    found = indices(stack(tmp_path / "a.tif", (true[list(order)] + 0.2) / 2.75e-5, names))
    assert_broad_ratios(found, *(true[band] for band in "2467"))


def test_a_virtual_raster_is_known_by_its_files_and_masked_by_its_quality_band(spectra, tmp_path):
    stored = (seen(spectra, LANDSAT).add_prefix("SR_B") + 0.2) / 2.75e-5
    stored.insert(0, "QA_PIXEL", [22280, 23888] + [21824] * 8)  # cloud, its shadow, and clear
    found = indices(virtual(tmp_path, "LC09_L2SP_001076_20230501_02_T1_{}.TIF", stored))
    assert list(found.cover) == ["cloud", "shadow", *COVER[2:]]
    assert NAMES[found.clay.idxmax()] == "alunite"


def test_a_stack_may_mix_types_as_sentinel_2s_scene_classes_do(spectra, tmp_path):
    stored = (seen(spectra, SENTINEL)[["2", "3", "4", "8A", "11", "12"]] * 10_000).add_prefix("B")
    stored["SCL"] = [9, 3] + [5] * 8
    found = indices(virtual(tmp_path, "T19KDQ_20230501T143731_{}_20m.tif", stored))
    assert list(found.cover) == ["cloud", "shadow", *COVER[2:]]


def test_cloud_and_sparse_plants_do_not_pass_for_clay(tmp_path):
    soil, leaves = np.array([[12, 18, 25, 31, 40, 35], [3, 8, 5, 45, 22, 10]]) / 100
    cloud, names = (
        [0.7, 0.7, 0.7, 0.72, 0.5, 0.3],
        ["blue", "green", "red", "nir", "swir1", "swir2"],
    )
    pixels = [soil] * 4 + [0.8 * soil + 0.2 * leaves, cloud]
    found = indices(stack(tmp_path / "a.tif", pixels, names, "float32"))
    assert list(found.cover[3:]) == ["bare ground", "sparse plants", "cloud"]
    np.testing.assert_allclose(found.clay[3:], [40 / 35, np.nan, np.nan], rtol=1e-5)
    np.testing.assert_allclose(found.iron_oxide[3:], [25 / 12, 21 / 10.2, np.nan], rtol=1e-5)


@pytest.mark.parametrize(
    ("sensor", "edges", "scale", "added"),
    [
        ("sentinel2", SENTINEL, 10_000, 0),
        ("sentinel2", SENTINEL, 10_000, 0.1),
        ("landsat8", LANDSAT, 1 / 2.75e-5, 0.2),
        ("aster", ASTER, 1000, 0),
    ],
)
def test_the_other_tools_also_know_a_satellites_scale(
    spectra, tmp_path, sensor, edges, scale, added
):
    true = seen(spectra, edges)
    image = Image(stack(tmp_path / "a.tif", (true + added) * scale), sensor)
    image.rescale(None, None)
    np.testing.assert_allclose(image.sample, true, atol=1e-3)


def test_a_drones_counts_do_not_pass_for_a_satellites_reflectance(tmp_path):
    counts = np.outer(np.linspace(0.05, 1, 20), [12_000, 18_000, 24_000, 27_000, 30_000])
    image = Image(stack(tmp_path / "a.tif", counts), "475, 560, 668, 717, 842")
    with pytest.raises(ore.InputError, match="are counts"):
        image.rescale(None, None)


def test_aster_and_a_hyperspectral_image_tell_the_minerals_apart(spectra, tmp_path):
    broad = indices(stack(tmp_path / "AST_07XT.tif", seen(spectra, ASTER) * 1000))
    names = [f"{nm} nm" for nm in spectra]
    fine = indices(stack(tmp_path / "fine.tif", spectra, names, "float32"))
    for found in (broad, fine):
        assert list(found.cover) == COVER
        assert "silica" not in found
        best = found[["aloh", "advanced_argillic", "carbonate", "mgoh"]].idxmax()
        assert [NAMES[row] for row in best] == ["muscovite", "alunite", "calcite", "calcite"]
    np.testing.assert_allclose(fine.aloh, broad.aloh, rtol=0.06)  # a bell against a box


def test_thermal_ratios_follow_emissivity_and_not_temperature(tmp_path):
    emissivity = np.array([[0.75, 0.8, 0.72, 0.95, 0.96], [0.96, 0.96, 0.96, 0.96, 0.9]] * 2)
    metres, kelvin = np.array([8.3, 8.65, 9.1, 10.6, 11.3]) / 1e6, np.c_[[285, 285, 320, 320]]
    planck = 1.19104e-22 / metres**5 / np.expm1(0.0143878 / metres / kelvin)
    for values, dtype in ((emissivity * 1000, "uint16"), (emissivity * planck, "float32")):
        found = indices(stack(tmp_path / "a.tif", values, dtype=dtype), sensor="aster")
        np.testing.assert_allclose(found.silica, [0.95 / 0.75, 1] * 2, rtol=0.02)
        np.testing.assert_allclose(found.quartz, [0.64 / 0.54, 1] * 2, rtol=0.01)
        np.testing.assert_allclose(
            found.carbonate_thermal, [0.95 / 0.96, 0.96 / 0.9] * 2, rtol=0.01
        )


def test_it_asks_where_the_file_does_not_tell(spectra, tmp_path):
    true = seen(spectra, SENTINEL)[["2", "3", "4", "8", "11", "12"]].iloc[[0, 3, 4, 5]]
    image = stack(tmp_path / "a.tif", true * 5000 + 1000)
    with pytest.raises(ore.InputError, match="Choose its sensor"):
        indices(image)
    with pytest.raises(ore.InputError, match="whether 1000 was added"):
        indices(image, sensor="sentinel2")
    found = ore.spectral_indices(image, bands="2,3,4,8,11,12", offset=-0.1)
    np.testing.assert_allclose(found.clay.values.ravel(), true["11"] / true["12"], rtol=0.01)
    with pytest.raises(ore.InputError, match="plants cannot be told"):
        indices(image, sensor="aster", bands="4 5 6 7 8 9")
    with pytest.raises(ore.InputError, match="8-bit counts"):
        indices(stack(tmp_path / "b.tif", true * 200, dtype="uint8"), sensor="landsat7")
