"""Reference spectra of named minerals: the USGS's, which ship with Orescope, and a user's own."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..data.bands import Bands
from ..data.columns import Columns

FILE = Path(__file__).with_name("usgs.npz")
SCALE = 50_000  # what a reflectance of 1 is stored as
CREDIT = (
    "Kokaly and others (2017), USGS Spectral Library Version 7, U.S. Geological Survey Data "
    "Series 1035, doi:10.3133/ds1035. Public domain."
)


@dataclass(frozen=True, repr=False)
class References(Columns):
    bands: Bands
    reflectance: np.ndarray  # (spectrum, band), as a fraction
    minerals: np.ndarray  # or another material, such as "green plants"
    specimens: np.ndarray  # grain sizes and repeats of one sample share one
    names: np.ndarray  # of the records

    def __len__(self) -> int:
        return len(self.minerals)


@cache
def usgs() -> References:
    """Alteration minerals, and the rock, plants and plastic that are met with them."""
    with np.load(FILE) as stored:
        return References(
            Bands(stored["centres"], stored["widths"]),
            stored["reflectance"].astype(np.float32) / SCALE,
            *(stored[part] for part in ("minerals", "specimens", "names")),
        )
