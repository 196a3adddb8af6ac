"""Ways to preprocess spectra. All but the first ignore brightness."""

import numpy as np

from ..data.bands import Bands
from ..kernels import kernel
from .continuum import depths
from .library import DARKEST

BRIGHTNESS = "log reflectance"
REGIONS = [1300.0, 2050.0]  # nm: between iron, water, and the metal-OH and carbonate bands


def views(bands: Bands, reflectance: np.ndarray, with_brightness: bool) -> dict[str, np.ndarray]:
    """Normalising removes the contrast, which grain size sets. Roots lift weak absorptions."""
    level = reflectance.mean(axis=1, keepdims=True).clip(1e-9)
    positive = np.maximum(reflectance, DARKEST * np.minimum(4 * level, 1), dtype="f4", order="C")
    logs = np.log(positive)
    slope = _slope(bands, logs, 10)
    seen = {
        "derivative, normalised by region": _by_region(bands, slope),
        "root of the derivative": _unit(_root(slope)),
        "root of a broad derivative": _root(_slope(bands, logs, 30)),
        "continuum removed": _unit(_root(depths(bands.axis.astype(np.float32), positive))),
    }
    return seen | {BRIGHTNESS: logs} if with_brightness else seen


def _slope(bands: Bands, logs: np.ndarray, over: float) -> np.ndarray:
    step = np.median(np.diff(bands.axis))
    apart = int(np.clip(round(over / step), 1, len(bands) // 2)) if bands.are_known else 1
    lengths = np.maximum(bands.axis[apart:] - bands.axis[:-apart], apart * step)
    return (logs[:, apart:] - logs[:, :-apart]) * (step / lengths).astype(np.float32)


def _by_region(bands: Bands, slope: np.ndarray) -> np.ndarray:
    """So that iron's broad slopes do not drown the narrow absorptions beyond them."""
    cuts = (bands.centres[:, None] < REGIONS).sum(axis=0)
    parts = np.split(slope, cuts[(cuts >= 10) & (cuts <= slope.shape[1] - 10)], axis=1)
    return np.hstack([_unit(part) for part in parts])


@kernel
def _root(values: np.ndarray) -> np.ndarray:
    """Straight near zero, where a true root would magnify rounding."""
    return values / np.sqrt(np.abs(values) + np.float32(1e-5))


def _unit(values: np.ndarray) -> np.ndarray:
    return values / np.sqrt(np.einsum("ij,ij->i", values, values) + np.float32(1e-8))[:, None]
