"""Multiscale edges, or worms (Hornby, Boschetti and Horowitz 1999).

An edge is a ridge of the horizontal gradient. It is traced after continuing the field to several
heights, and one that lasts to a greater height is the edge of a larger or deeper body.
"""

from functools import partial

import contourpy
import geopandas
import numpy as np
import scipy
import shapely

from ..feedback import check_limit, steps
from .filters import Filters, X, Y

MOST_CELLS = 50_000_000
LEAST_LENGTH = 5  # in cells
# Over a contact the tilt is near zero. On the outer flank of the low that rings a body, the
# gradient has a false ridge, where the tilt is 68 degrees or more.
MOST_TILT = np.radians(60)


def heights_of(filters: Filters) -> list[float]:
    """From the greatest height down by halves, as far as half a cell. The lowest comes first."""
    count = max(int(np.log2(2 * filters.height / filters.cell)), 0) + 1
    return [filters.height / 2**step for step in range(count)][::-1]


def edge_lines(filters: Filters) -> geopandas.GeoDataFrame:
    """Lines with `height_m`, `length_m`, and the mean horizontal `gradient` per metre."""
    layer = filters.layer
    remedy = "Clip it, or resample it to larger cells."
    check_limit(f"'{layer.name}' has", layer.grid.size, "cells to trace", MOST_CELLS, remedy)
    heights = heights_of(filters)
    lines, gradients, lengths = zip(*(_traced(filters, h) for h in steps(heights)), strict=True)
    columns = {
        "height_m": np.repeat(heights, [len(each) for each in lines]),
        "gradient": np.concatenate(gradients),
        "length_m": np.concatenate(lengths).round(),
    }
    return geopandas.GeoDataFrame(columns, geometry=np.concatenate(lines), crs=layer.grid.crs)


def _traced(filters: Filters, height: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The lines at one height, their gradients and their lengths."""
    to_metres = filters.frames.middle.steps
    to_cells = np.linalg.inv(to_metres)
    x, y = filters.upward(height, X), filters.upward(height, Y)
    gradient = np.hypot(x, y)
    cells, contour = _zero_contours(_steepening(x, y, gradient, to_cells))

    at = partial(_interpolated, cells=cells)
    strength = at(gradient)
    with np.errstate(invalid="ignore", divide="ignore"):
        uphill = np.nan_to_num(np.c_[at(x), at(y)] / strength[:, None])
    aside = uphill @ to_cells * max(filters.cell, height / 2)
    sides = (_interpolated(gradient, cells + side * aside) for side in (-1, 1))
    is_edge = (
        (strength > np.maximum(*sides))
        & (strength > np.nanmedian(gradient) / 2)
        & (np.abs(at(filters.vertical_derivative(height))) < np.tan(MOST_TILT) * strength)
    )

    # A line is a run of such points along one contour.
    is_start = (np.diff(contour, prepend=-1) != 0) | ~np.roll(is_edge, 1)
    cells, strength, is_start = cells[is_edge], strength[is_edge], is_start[is_edge]
    line = is_start.cumsum() - 1
    strides = np.linalg.norm((cells - np.roll(cells, 1, axis=0)) @ to_metres, axis=1)
    lengths = np.bincount(line, strides * ~is_start)
    is_long = lengths >= max(LEAST_LENGTH * filters.cell, height)
    gradients = np.bincount(line, strength) / np.bincount(line)
    kept = is_long[line]
    places = filters.layer.grid.centres(np.insert(cells[kept], 0, 0, axis=1))[:, :2]
    lines = shapely.linestrings(places, indices=is_start[kept].cumsum() - 1)
    return lines, gradients[is_long], lengths[is_long]


def _steepening(
    x: np.ndarray, y: np.ndarray, gradient: np.ndarray, to_cells: np.ndarray
) -> np.ndarray:
    """Positive where the field grows steeper uphill, so that it is zero along each ridge."""
    change = np.zeros_like(gradient)
    for axis, (per_x, per_y) in enumerate(to_cells.T.tolist()):
        change += (per_x * x + per_y * y) * np.gradient(gradient, axis=axis)
    return change


def _zero_contours(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of each point, and the number of its contour."""
    found = contourpy.contour_generator(z=values, line_type="ChunkCombinedOffset").lines(0)
    points, offsets = (part[0] for part in found)  # of the only chunk
    if points is None or offsets is None:
        return np.zeros((0, 2)), np.zeros(0, int)
    counts = np.diff(offsets)
    return np.asarray(points)[:, ::-1], np.repeat(np.arange(len(counts)), counts)


def _interpolated(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return scipy.ndimage.map_coordinates(values, cells.T, order=1, cval=np.nan)
