"""Choose the parts of lines by their strike."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import shapely

from ..data.angles import POINTS, azimuth_of
from ..data.table import Table
from ..feedback import InputError, log
from .vectors import Segments

HALF_WIDTH = 22.5  # degrees to each side of a single direction, so that N, NE, E and NW cover all


def strike_ranges(written: str) -> list[tuple[float, float]]:
    """Where each range starts, and its width clockwise, from text such as `340-020, NE`."""
    text = re.sub("[°º]", "", unicodedata.normalize("NFC", written)).upper()
    ranges = []
    for part in filter(None, map(str.strip, re.split("[,;]", text))):
        ends = [_azimuth(end, written) for end in re.split(r"\s*(?:[-–—]|TO)\s*", part, maxsplit=1)]
        width = (ends[-1] - ends[0]) % 360
        if not width % 180 and (len(ends) == 1 or not re.search(r"\d", part)):  # NE, or NE-SW
            ranges.append((ends[0] - HALF_WIDTH, 2 * HALF_WIDTH))
        elif 0 < width <= 180:
            ranges.append((ends[0], width))
        elif ends[1] < ends[0] <= 180 and width - 180 <= 90:  # strikes of 0 to 180, as 160-020
            ranges.append((ends[0], width - 180))
        else:
            raise InputError(
                f"The strikes '{part}' are no range of up to 180 degrees. Write it clockwise, as "
                "020-070, or 340-020 across north."
            )
    return ranges


def _azimuth(end: str, written: str) -> float:
    if end in POINTS:
        return 22.5 * POINTS.index(end)
    if re.fullmatch(r"\d+(\.\d+)?", end) and float(end) <= 360:
        return float(end)
    raise InputError(
        f"The strike '{written}' cannot be read. Give azimuths from 0 to 360, as 020-070 or "
        "340-020, or a direction such as NW."
    )


def with_strike(table: Table, written: str) -> Table:
    """Only the segments of lines, or of the rims of polygons, that have such a strike.

    Strikes are from the layer's own north: true north if it is in degrees, and else grid north.
    """
    assert table.geometry is not None
    ranges = strike_ranges(written)
    if not shapely.get_dimensions(table.geometry).all():
        raise InputError(f"'{table.name}' holds points, which have no strike. Leave it empty.")
    earth = table.crs.get_geod() if table.crs and table.crs.is_geographic else None
    segments = Segments.along(table.geometry, 0.05 if earth else np.inf)
    if earth:
        azimuths, _, lengths = earth.inv(*segments.middle.T, *segments.end.T)  # of its second half
    else:
        run = segments.end - segments.start
        azimuths, lengths = azimuth_of(run), np.hypot(*run.T)
    chosen = np.zeros(len(lengths), bool)
    for start, width in ranges:  # a line has no direction, so strikes repeat after 180 degrees
        chosen |= ((azimuths - start + 1e-6) % 180 <= width + 2e-6) & (lengths > 0)
    if not chosen.any():
        raise InputError(f"No part of '{table.name}' strikes {written}. Give a wider range.")
    share = lengths[chosen].sum() / lengths.sum()
    log.info("%.0f%% of the length of '%s' strikes %s.", 100 * share, table.name, written)
    kept = segments[chosen]
    rows, owner = np.unique(kept.owner, return_inverse=True)
    lines = shapely.linestrings(np.stack([kept.start, kept.end], axis=1))
    part = table[np.isin(np.arange(len(table)), rows)]
    return replace(part, geometry=shapely.multilinestrings(lines, indices=owner))
