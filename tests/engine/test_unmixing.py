import numpy as np
import pandas as pd
import pytest
import rasterio
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter
from scipy.optimize import nnls
from support import LOPSIDED, class_names, data, read, read_raster, write_points, write_raster

import orescope as ore
from orescope.examples import spectra as example
from orescope.examples.rocks import geology
from orescope.jobs import unmiximage, unmixspectra
from orescope.minerals.references import usgs
from orescope.spectra import hapke
from orescope.spectra.unmixing import non_negative

NAMES, NM = ["kaolinite", "hematite", "chlorite"], usgs().bands.centres
PURE = np.array([usgs().reflectance[usgs().minerals == name][0] for name in NAMES])
LEAVES = usgs().reflectance[usgs().minerals == "green plants"][0]
FRACTIONS = np.r_[np.eye(3), np.random.default_rng(0).dirichlet([1, 1, 1], 11)]
MEMBERS = pd.DataFrame(PURE, columns=NM).assign(name=NAMES)


def mixed(mixing):
    if mixing == "areal":
        return FRACTIONS @ PURE
    return hapke.reflectance_of(FRACTIONS @ hapke.albedo_of(PURE))


def test_laboratory_powders_give_their_weighed_fractions(tmp_path):
    source = data("spectra/mixtures/relab_binaries.csv")
    table = pd.read_csv(source)
    names = list(table.columns[:3])
    table[:3].assign(mineral=names).to_csv(tmp_path / "pure.csv", index=False)
    errors = {}
    for mixing in ("auto", "areal"):
        unmixspectra.run(source, tmp_path / "pure.csv", tmp_path / "a.gpkg", "mineral", mixing, 1)
        found = read(tmp_path / "a.gpkg")[[f"{name}_fraction" for name in names]]
        errors[mixing] = np.sqrt(np.square(found.to_numpy() - table[names].to_numpy())[3:].mean())
    assert errors["auto"] < 0.03
    assert errors["areal"] > 0.1


@pytest.mark.parametrize("mixing", ["areal", "intimate"])
@pytest.mark.parametrize("shade", [0, 0.4])
def test_the_mixing_is_recognised_and_leaves_get_no_fractions(mixing, shade):
    random = np.random.default_rng(1)
    values = np.r_[mixed(mixing) * random.uniform(1 - shade, 1, (14, 1)), [LEAVES]]
    values *= 1 + shade * random.normal(0, 0.07, (15, 1)) * np.linspace(-1, 1, len(NM))
    values += random.normal(0, 0.001, values.shape)
    found = ore.unmix_spectra(pd.DataFrame(values, columns=NM), MEMBERS)
    assert set(found.mixing) == {mixing + ", with shade" * bool(shade)}
    np.testing.assert_allclose(
        found.filter(like="_fraction"), [*FRACTIONS, [np.nan] * 3], atol=0.02
    )
    assert list(found.main[[0, 1, 2, 14]]) == [*NAMES, "unfamiliar"]


@pytest.mark.parametrize("mixing", ["areal", "intimate"])
def test_an_image_is_unmixed_in_shade(tmp_path, mixing):
    values = np.r_[mixed(mixing) * np.r_[1, 1, 1, np.linspace(0.4, 1, 11)][:, None], [LEAVES]]
    image = write_raster(tmp_path / "a.tif", np.r_[values, [0 * NM]].T.reshape(-1, 2, 8) * 10_000)
    with rasterio.open(image, "r+") as file:
        file.descriptions = [f"{nm} nm" for nm in NM]
    xy = np.c_[LOPSIDED @ (np.arange(3) + 0.5, np.full(3, 0.5))]
    places = write_points(tmp_path / "p.gpkg", xy, name=NAMES)
    files = unmiximage.run(image, places, tmp_path / "out").values["LAYERS"]
    found = np.array([read_raster(file).ravel() for file in files]).T
    np.testing.assert_allclose(found, [*FRACTIONS, *[[np.nan] * 3] * 2], atol=0.01)
    assert list(class_names(tmp_path / "out/main.tif").ravel()[-2:]) == ["unfamiliar", ""]
    from_spectra = ore.unmix_image(image, MEMBERS).fraction.values.reshape(3, -1).T
    np.testing.assert_allclose(from_spectra, found, atol=0.01)


def test_end_members_that_cannot_be_told_apart_are_refused():
    spectra = pd.DataFrame(mixed("areal"), columns=NM)
    members = pd.DataFrame([*PURE, PURE.mean(axis=0)], columns=NM).assign(name=[*NAMES, "rock"])
    with pytest.raises(ore.InputError, match="same as a mixture"):
        ore.unmix_spectra(spectra, members)
    members.iloc[3, :-1] *= 1 + 0.01 * np.sin(NM / 50)
    with pytest.raises(ore.InputError, match="even the best fits miss"):
        ore.unmix_spectra(spectra * (1 + 0.05 * np.cos(NM / 70)), members)
    noisy = spectra * np.random.default_rng(0).normal(1, 0.03, spectra.shape)
    assert ore.unmix_spectra(noisy, members).kaolinite_fraction[0] > 0.9  # noise averages out
    with pytest.raises(ore.InputError, match="more than 3 are needed"):
        ore.unmix_spectra(spectra.iloc[:, 50:53], MEMBERS)


def test_rock_that_varies_more_than_its_end_members_differ_is_refused(tmp_path):
    """In the first image, each pixel is another specimen. Pure granite would get only 0.6."""
    example.write(tmp_path, 0)
    with pytest.raises(ore.InputError, match="'granite' differs from a mixture"):
        ore.unmix_image(tmp_path / "image.tif", tmp_path / "end_members.csv")
    found = ore.unmix_image(tmp_path / "mixtures.tif", tmp_path / "end_members.csv").fraction
    north, east = (np.mgrid[80:0:-1, 1:81] - 0.5) / 80
    true = gaussian_filter(np.eye(4)[geology(east, north)], (4, 4, 0))
    assert np.abs(found.transpose("y", "x", "member").values - true).mean() < 0.03


@given(st.integers(0, 1000), st.integers(1, 12))
def test_amounts_are_scipys(seed, count):
    random = np.random.default_rng(seed)
    members, spectra = random.random((count, 15)), random.normal(0.5, 0.5, (8, 15))
    expected = [nnls(members.T, each)[0] for each in spectra]
    found = non_negative(members @ members.T, spectra @ members.T)
    np.testing.assert_allclose(found, expected, atol=1e-7)
