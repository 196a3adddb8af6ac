"""A spectrometer's folder, its labels, and two images of the same ground."""

from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
from affine import Affine
from pyproj import Transformer
from scipy.ndimage import gaussian_filter

from ..feedback import writing
from ..toolbox.results import Result, Shown
from .rocks import ROCKS, geology, specimens

WEST, SOUTH, SIZE, PIXELS = 630_000.0, 3_250_000.0, 2_400.0, 80
SPECIMENS, LABELLED = 70, 40
SCREE = 4  # pixels


def _write_image(path: Path, reflectance: np.ndarray, bands: np.ndarray) -> None:
    transform = Affine(SIZE / PIXELS, 0, WEST, 0, -SIZE / PIXELS, SOUTH + SIZE)
    shape = PIXELS, PIXELS, len(bands)
    with (
        writing(path, OSError),
        rasterio.open(path, "w", "GTiff", *shape, "EPSG:32645", transform, "int16") as image,
    ):
        image.write((reflectance.T * 10_000).reshape(-1, PIXELS, PIXELS).astype(np.int16))
        for band, wavelength in enumerate(bands, 1):
            image.update_tags(band, wavelength=wavelength, wavelength_units="Nanometers")


def write(folder: Path, seed: int) -> Result:
    random = np.random.default_rng(seed)
    places = random.random((SPECIMENS, 2))
    wanted = np.arange(LABELLED) % len(ROCKS)
    while (wrong := np.flatnonzero(geology(*places[:LABELLED].T) != wanted)).size:
        places[wrong] = random.random((len(wrong), 2))
    rocks, wavelengths = geology(*places.T), np.arange(350.0, 2501, 5)
    degrees = Transformer.from_crs(32645, 4326, always_xy=True).transform(
        *(places * SIZE + (WEST, SOUTH)).T
    )
    (readings := folder / "spectra").mkdir(parents=True, exist_ok=True)
    labels = []
    for number, spectrum in enumerate(specimens(rocks, wavelengths, random)):
        for repeat in "ab" if number < LABELLED else "a":
            name = f"S{number + 1:02}{repeat}"
            percent = 100 * spectrum * random.normal(1, 0.03) + random.normal(
                0, 0.08, len(spectrum)
            )
            (readings / f"{name}.sed").write_text(
                f"Comment: made up\nLatitude: {degrees[1][number]:.6f}\n"
                f"Longitude: {degrees[0][number]:.6f}\nData:\nWvl\tReflect. %\n"
                + "".join(map("{:.1f}\t{:.3f}\n".format, wavelengths, percent, strict=False))
            )
            if number < LABELLED:
                labels.append(
                    {"name": name, "specimen": name[:-1], "rock": list(ROCKS)[rocks[number]]}
                )
    pd.DataFrame(labels).to_csv(folder / "spectra_labels.csv", index=False)
    usual = [
        specimens(np.full(50, rock), wavelengths, np.random.default_rng(rock)).mean(axis=0)
        for rock in range(len(ROCKS))
    ]
    members = pd.DataFrame(usual, list(ROCKS), wavelengths).round(4)
    members.to_csv(folder / "end_members.csv", index_label="name")

    north, east = (np.mgrid[PIXELS:0:-1, 1 : PIXELS + 1] - 0.5) / PIXELS
    bands = np.arange(400.0, 2460, 15)
    shade = 0.8 + 0.2 * np.sin(19 * east + 11 * north).reshape(-1, 1)
    pure = specimens(geology(east, north).ravel(), bands, random)
    # Scree blurs the contacts, and so mixes the end members.
    shares = gaussian_filter(np.eye(len(ROCKS))[geology(east, north)], (SCREE, SCREE, 0))
    mixed = shares.reshape(-1, len(ROCKS)) @ members[bands].to_numpy()
    for name, cube in {"image.tif": pure, "mixtures.tif": mixed}.items():
        _write_image(folder / name, cube * shade + random.normal(0, 0.002, cube.shape), bands)
    return Result(
        [
            Shown(folder / "spectra_labels.csv", "Spectra labels", ""),
            Shown(folder / "image.tif", "Hyperspectral image", ""),
        ],
        {
            "SPECTRA": readings,
            "SPECTRA_LABELS": folder / "spectra_labels.csv",
            "IMAGE": folder / "image.tif",
        },
    )
