"""The continuum (a spectrum's upper convex hull), and the absorptions that hang below it."""

import numpy as np

from ..kernels import kernel

LEAST_DEPTH = 0.01
FINE_NM = 20.0  # between bands that are close enough to place a minimum between them
CAUSES = [
    (400, 560, "iron, Fe3+"),
    (620, 720, "iron, Fe3+"),
    (820, 1000, "iron"),
    (1000, 1250, "iron, Fe2+"),
    (1370, 1500, "water and OH"),
    (1730, 1790, "sulphate"),
    (1880, 1980, "water"),
    (2140, 2235, "Al-OH"),
    (2235, 2295, "Fe-OH"),
    (2295, 2360, "carbonate or Mg-OH"),
    (2360, 2410, "Mg-OH"),
]


def cause(wavelength: float) -> str:
    """What usually absorbs there, if anything."""
    return next((name for low, high, name in CAUSES if low <= wavelength < high), "")


@kernel
def depths(wavelengths: np.ndarray, reflectance: np.ndarray) -> np.ndarray:
    """1 - reflectance / continuum, for rows of positive reflectance."""
    result, hull = np.zeros_like(reflectance), np.empty(len(wavelengths), np.uint64)
    for row in range(len(reflectance)):
        x, y, top, size = wavelengths, reflectance[row], result[row], 0
        for band in hull[: _record_highs(y, hull)]:
            while size > 1:
                a, b = hull[size - 2], hull[size - 1]
                if (y[b] - y[a]) * (x[band] - x[a]) > (y[band] - y[a]) * (x[b] - x[a]):
                    break
                size -= 1
            hull[size] = band
            size += 1
        for corner in range(size - 1):
            a, b = hull[corner], hull[corner + 1]
            first, start, slope = x[a], y[a], (y[b] - y[a]) / (x[b] - x[a])
            for band in range(a, b):
                top[band] = start + slope * (x[band] - first)
        top[-1] = y[-1]
        for band in range(len(x)):
            top[band] = (top[band] - y[band]) / top[band]
    return result


@kernel
def _record_highs(values: np.ndarray, places: np.ndarray) -> int:
    """Fills `places` with those that are as high as all before or all after, and counts them.

    Only these can be corners of the hull, and in a noisy spectrum they are few.
    """
    count, highest = 0, values[0]
    for band in range(len(values)):
        highest = max(highest, values[band])
        places[count] = band
        count += values[band] >= highest
    peak, free, highest = np.int64(places[max(count - 1, 0)]), len(values) - 1, values[-1]
    for band in range(len(values) - 1, peak, -1):
        highest = max(highest, values[band])
        places[free] = band
        free -= values[band] >= highest
    for place in range(free + 1, len(values)):
        places[count] = places[place]
        count += 1
    return count


@kernel
def absorptions(
    wavelengths: np.ndarray, depth: np.ndarray, allowed: np.ndarray, count: int
) -> np.ndarray:
    """The most prominent of each row, as (row, rank, [nm, depth]); NaN where there are fewer."""
    found = np.full((len(depth), count, 2), np.nan)
    for row in range(len(depth)):
        x, d, prominence = wavelengths, depth[row], np.zeros(len(wavelengths))
        for band in range(1, len(x) - 1):
            if allowed[band] and d[band - 1] < d[band] >= d[band + 1]:
                prominence[band] = d[band] - max(_saddle(d, band, -1), _saddle(d, band, 1))
        for rank in range(count):
            band = int(np.argmax(prominence))
            if prominence[band] < LEAST_DEPTH:
                break
            prominence[band] = 0
            found[row, rank] = x[band], d[band]
            before, after = x[band] - x[band - 1], x[band + 1] - x[band]
            if max(before, after) <= FINE_NM:  # the top of a parabola through three bands
                rise, fall = (d[band] - d[band - 1]) / before, (d[band] - d[band + 1]) / after
                found[row, rank, 0] += (rise * after - fall * before) / (2 * (rise + fall))
    return found


@kernel
def _saddle(depth: np.ndarray, band: int, step: int) -> float:
    """The least depth on the way to a deeper absorption, or to the end."""
    least, at = depth[band], band + step
    while 0 <= at < len(depth) and depth[at] <= depth[band]:
        least = min(least, depth[at])
        at += step
    return least
