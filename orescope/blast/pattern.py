"""The holes of a blast, as they are drilled and charged."""

from dataclasses import dataclass

import numpy as np

from ..data.columns import Columns

DENSEST_EXPLOSIVE = 1.5  # t/m3
USUAL_SUBDRILL = 0.3  # in burdens
OVERFILL = 1.1  # allows for worn or caved holes, which take more than their size says


@dataclass(frozen=True)
class Pattern(Columns):
    """Lengths are in metres, and the powder factor is in kg/m3. What is not known is NaN."""

    burden: np.ndarray
    spacing: np.ndarray
    height: np.ndarray
    diameter: np.ndarray
    stemming: np.ndarray
    subdrill: np.ndarray
    powder: np.ndarray
    density: np.ndarray  # of the explosive, in t/m3

    @property
    def volume(self) -> np.ndarray:
        """Of the rock that one hole breaks, in m3."""
        return self.burden * self.spacing * self.height

    @property
    def charge(self) -> np.ndarray:
        """In kg a hole."""
        return self.powder * self.volume

    @property
    def depth(self) -> np.ndarray:
        return self.height + np.where(
            np.isnan(self.subdrill), USUAL_SUBDRILL * self.burden, self.subdrill
        )

    @property
    def room(self) -> np.ndarray:
        """Of the hole below its stemming, in litres."""
        return 1000 * np.pi / 4 * self.diameter**2 * (self.depth - self.stemming)

    @property
    def ratios(self) -> tuple[np.ndarray, ...]:
        """In the order of RATIOS."""
        burden = self.burden
        return (
            self.spacing / burden,
            self.height / burden,
            burden / self.diameter,
            self.stemming / burden,
        )

    def overfilled(self) -> np.ndarray:
        """For each blast, why its charge cannot fit its hole, or else empty text.

        With no density, a charge passes if the densest explosive would fit.
        """
        most = np.nan_to_num(OVERFILL * self.density, nan=DENSEST_EXPLOSIVE)
        charge, room = self.charge, self.room
        reasons = np.full(len(room), "", object)
        for row in np.flatnonzero(charge > most * room):
            density = self.density[row]
            explosive = f"yours has {density:g}" if density > 0 else f"none is over {most[row]:g}"
            reasons[row] = "the charge does not fit the hole: " + (
                f"it needs an explosive of {charge[row] / room[row]:.2f} t/m3, and {explosive}"
                if room[row] > 0
                else "the stemming alone fills it"
            )
        return reasons
