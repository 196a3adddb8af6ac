"""Find the fences that a deposit was drilled on, so that sections run along them."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..data.rounding import round_size, significant
from .paths import Paths

ALIGNED = 0.7  # how closely holes keep to a set of fences, from 0 for scattered to 1 for exactly
MOST_TRIED = 200  # holes


@dataclass(frozen=True)
class Fences:
    azimuth: float  # degrees, from 0 up to 180
    spacing: float  # map units
    offset: float  # of one of them, along `across` from the map's origin

    @property
    def along(self) -> np.ndarray:
        return unit_vector(self.azimuth)

    @property
    def across(self) -> np.ndarray:
        """The way that one looks at the section."""
        return unit_vector(self.azimuth - 90)

    def nearest(self, xy: np.ndarray) -> np.ndarray:
        """The number of the fence that is nearest to each point."""
        return np.rint((xy @ self.across - self.offset) / self.spacing).astype(int)


def unit_vector(azimuth: float) -> np.ndarray:
    return np.array([np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))]).round(12)


def is_central(xy: np.ndarray) -> np.ndarray:
    """Which holes belong to the main drilling. A few far scout holes would shrink every figure."""
    distance = np.linalg.norm(xy - np.median(xy, axis=0), axis=1)
    return np.asarray(distance <= 2 * np.percentile(distance, 85))


def find_fences(
    paths: Paths, holes: np.ndarray, ore: np.ndarray, azimuth: float | None, spacing: float | None
) -> Fences:
    """Along the inclined holes, or else across the length of the `ore`, a set of points.

    That direction is then turned a little, if the holes fall on evenly spaced lines.
    """
    middles = paths.at(holes, paths.lengths[holes] / 2)[:, :2]
    turns = np.zeros(1)
    if azimuth is None:
        azimuth, leeway = _first_azimuth(paths, holes, ore if len(ore) > 2 else middles)
        turns = np.array(sorted(range(-leeway, leeway + 1), key=abs))
    centre = middles.mean(axis=0)
    tried = (middles - centre)[:: len(middles) // MOST_TRIED + 1]
    nearest = scipy.spatial.KDTree(middles).query(middles, 2)[0][:, 1]
    apart = float(np.median(nearest)) if len(middles) > 1 else 0.0
    fits = [_fit(tried @ unit_vector(azimuth + turn - 90), apart, spacing) for turn in turns]
    best = int(np.argmax([np.round(alignment, 2) for alignment, _ in fits]))
    if fits[best][0] >= ALIGNED:
        azimuth, found = (azimuth + turns[best]) % 180, fits[best][1]
        across = unit_vector(azimuth - 90)
        phase = np.angle(np.exp(2j * np.pi * ((middles - centre) @ across) / found).sum())
        return Fences(azimuth, found, float(centre @ across + phase / 2 / np.pi * found))
    # With no fences, a corridor should still hold several holes.
    least = float(np.ptp(np.percentile(tried @ unit_vector(azimuth - 90), [5, 95]))) / 40
    wide = max(0.8 * apart, least, float(np.median(paths.lengths[holes])) / 10, 1.0)
    return Fences(azimuth % 180, spacing or round_size(wide, (1, 2, 2.5, 4, 5, 10, 20)), 0.0)


def _first_azimuth(paths: Paths, holes: np.ndarray, ore: np.ndarray) -> tuple[float, int]:
    """In round degrees, with how far the fences may differ from it."""
    reach = (paths.ends - paths.collars)[holes, :2]
    lengths = np.linalg.norm(reach, axis=1)
    doubled = (lengths * np.exp(2j * np.arctan2(*reach.T))).sum()  # either way is one direction
    if lengths.sum() > 0.15 * paths.lengths[holes].sum() and abs(doubled) > 0.4 * lengths.sum():
        azimuth, leeway = np.degrees(np.angle(doubled)) / 2, 10
    else:
        plan = ore[:, :2] - ore[:, :2].mean(axis=0)
        spreads, axes = np.linalg.eigh(plan.T @ plan)
        is_long = spreads[1] > 2 * spreads[0]
        azimuth, leeway = np.degrees(np.arctan2(*axes[:, 0])) if is_long else 90.0, 45
    step = 90 if abs((azimuth + 45) % 90 - 45) < 7.5 else 5
    return float(round(azimuth / step) * step), leeway


def _fit(offsets: np.ndarray, apart: float, spacing: float | None) -> tuple[float, float]:
    """How well the offsets repeat, and the widest spacing at which they do."""
    span = float(np.ptp(np.percentile(offsets, [5, 95])))
    if spacing:
        spacings = np.array([spacing])
    elif span > apart / 2 > 0 and len(offsets) >= 6:
        least = max(apart / 2, span / 50)
        spacings = 1 / np.arange(1 / (1.1 * span), 1 / least, 1 / (20 * span))
    else:
        return 0.0, 0.0
    angles = (2 * np.pi * offsets / spacings[:, None]).astype(np.float32)
    alignment = np.hypot(np.cos(angles).mean(axis=1), np.sin(angles).mean(axis=1))
    if spacing:
        return float(alignment[0]), spacing
    # Among so many trials, a few holes line up by chance.
    needed = max(ALIGNED, min(np.sqrt(12 / len(offsets)), 0.97))
    peaks = scipy.signal.find_peaks(alignment, needed)[0]
    if not len(peaks):
        return 0.0, 0.0
    found, rounded = float(spacings[peaks[0]]), significant(spacings[peaks[0]], 2)
    is_as_good = _fit(offsets, apart, rounded)[0] > alignment[peaks[0]] - 0.05
    return float(alignment[peaks[0]]), rounded if is_as_good else significant(found, 3)
