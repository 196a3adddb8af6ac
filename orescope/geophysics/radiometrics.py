"""Ratios and ternary images of potassium, thorium and uranium from gamma-ray surveys."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.grid import Grid, Window
from ..data.headers import words
from ..data.layer import Layer
from ..feedback import InputError, log
from ..io.warping import aligned
from .filters import check_map

ELEMENTS = {
    "potassium": {"k", "pot", "potassium", "pctk", "kpct", "kperc"},
    "thorium": {"th", "eth", "tho", "thor", "thorium", "thppm"},
    "uranium": {"u", "eu", "ura", "uran", "uranium", "uppm"},
}
POTENTIAL_FIELDS = {"tmi", "rtp", "mag", "magnetic", "magnetics", "grav", "gravity", "bouguer"}
# A title, the elements above the line, and the element below it.
RATIOS = {
    "ratio_k_th": ("K/Th", ["potassium"], "thorium"),
    "ratio_th_k": ("Th/K", ["thorium"], "potassium"),
    "ratio_u_th": ("U/Th", ["uranium"], "thorium"),
    "ratio_u_k": ("U/K", ["uranium"], "potassium"),
    "ratio_u2_th": ("U²/Th", ["uranium", "uranium"], "thorium"),
    "f_parameter": ("K × U/Th", ["potassium", "uranium"], "thorium"),
}
LEAST_DIVISOR = 0.1  # of the element's median. Below it, as over water, a ratio is only noise
SAMPLE_CELLS = 500_000


def element_named(name: str) -> str | None:
    """The one radioelement in a name such as RAD_TH, if there is just one."""
    found = [element for element, spelt in ELEMENTS.items() if spelt & set(words(name))]
    return found[0] if len(found) == 1 else None


@dataclass(frozen=True)
class Channel:
    """One element's map."""

    layer: Layer

    @cached_property
    def sample(self) -> np.ndarray:
        """Values from all over the map, in rising order."""
        values = np.sort(self.layer.sample(SAMPLE_CELLS))
        if not (values > 0).any():
            raise InputError(
                f"'{self.layer.name}' has no value above zero where the input lies. Check that "
                "the grids are of one survey, and have the right CRS."
            )
        return values

    def brightness(self, window: Window) -> np.ndarray:
        """From 1 to 255, with as many cells at each step. Nodata is NaN."""
        levels, first, counts = self._levels
        ranks = (first + counts / 2) / counts.sum()
        return 1 + 254 * np.interp(self.layer.read(window)[0], levels, ranks)

    @cached_property
    def _levels(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        quantiles = np.quantile(self.sample, np.linspace(0, 1, 512))
        return np.unique(quantiles, return_index=True, return_counts=True)


class Radiometrics:
    """The maps of a survey by element, read on one grid."""

    def __init__(self, layers: dict[str, Layer], grid: Grid) -> None:
        for element, layer in layers.items():
            check_map(layer)
            if (named := element_named(layer.name)) not in (None, element):
                raise InputError(
                    f"'{layer.name}' was given as {element}, but its name says {named}. Give each "
                    "grid in its own place, or rename it."
                )
            if POTENTIAL_FIELDS & set(words(layer.name)) and not named:
                raise InputError(
                    f"'{layer.name}' was given as {element}, but its name says that it is magnetic "
                    f"or gravity. Give the {element} grid in its place."
                )
        self.grid = grid
        self._channels = {name: Channel(aligned(each, grid)) for name, each in layers.items()}

    def __getitem__(self, element: str) -> Channel:
        if element not in self._channels:
            place = "the input" if element == "potassium" else element.upper()
            raise InputError(f"This filter needs a grid of {element}. Give it as {place}.")
        return self._channels[element]

    def ratio(self, name: str) -> Layer:
        """In the units of the grids. Counts that are negative from noise are taken as zero."""
        _, above, below = RATIOS[name]
        factors, divisor = [self[each].layer for each in above], self[below]
        least = LEAST_DIVISOR * float(np.median(divisor.sample[divisor.sample > 0]))
        if share := np.mean(divisor.sample < least):
            log.warning(
                "%s is left empty where '%s' is below %.2g, as it would be only noise there. That "
                "is %.2g%% of the map.",
                RATIOS[name][0],
                divisor.layer.name,
                least,
                100 * share,
            )

        def read(window: Window) -> np.ndarray:
            under = divisor.layer.read(window)
            over = np.prod([np.maximum(each.read(window), 0) for each in factors], axis=0)
            return over / np.where(under < least, np.nan, under)

        return Layer(name, self.grid, read)

    def ternary(self) -> Callable[[Window], np.ndarray]:
        """Reads potassium as red, thorium as green and uranium as blue. Nodata is 0."""
        channels = [self[element] for element in ELEMENTS]

        def read(window: Window) -> np.ndarray:
            colours = np.stack([each.brightness(window) for each in channels])
            return np.where(np.isnan(colours).any(axis=0), 0, colours.round()).astype(np.uint8)

        return read
