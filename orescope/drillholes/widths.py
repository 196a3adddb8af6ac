"""The orientation of a body at each intercept, from which its true width follows."""

import numpy as np
import pandas as pd
import scipy

from ..data.angles import directions
from ..feedback import InputError

HOLES, FEWEST_HOLES = 10, 6  # that a plane is fitted to
NEIGHBOURS = 60  # intercepts, among which those holes are sought
FLATNESS = 3.0  # the least spread of the ore along its plane, over that across it
LEAST_SINE = 0.25  # of the angle between a hole and the plane
MOST_ERROR = 0.15  # the standard error of a true width, as a share of it
LEAST_TABULAR = 1 / 3  # of the metal; any deposit has a few patches that are flat by chance
BATCH = 10_000


def pole_of(dip: float | None, dip_direction: float | None) -> np.ndarray:
    """The upward unit normal of a plane that is given in degrees; NaN if none is."""
    if dip is None and dip_direction is None:
        return np.full(3, np.nan)
    if dip is None or not 0 <= dip <= 90 or (dip and dip_direction is None):
        raise InputError(
            "A true width needs both the body's dip, from 0 to 90 degrees, and its dip direction. "
            "Give both, or neither."
        )
    return directions(np.array([dip_direction or 0]), np.array([90 - dip]))[0]


def found_poles(
    top: np.ndarray, bottom: np.ndarray, hole: np.ndarray, metal: np.ndarray
) -> np.ndarray:
    """The upward normal of the plane through the ore around each intercept, or NaN.

    `top` and `bottom` are the intercepts' ends, as (east, north, up).
    """
    poles = np.full(top.shape, np.nan)
    if len(np.unique(hole)) < FEWEST_HOLES:
        return poles
    middle, metal = (top + bottom) / 2, np.fmax(metal, 1e-12)
    tree = scipy.spatial.KDTree(middle)
    for rows in np.array_split(np.arange(len(hole)), -(-len(hole) // BATCH)):
        near = tree.query(middle[rows], min(NEIGHBOURS, len(hole)))[1]
        weights, count = _weights(hole[near], metal[near])
        offsets = middle[near] - middle[rows, None]
        poles[rows] = _fitted(offsets, (bottom - top)[near], (bottom - top)[rows], weights, count)
    is_tabular = np.average(np.isfinite(poles[:, 0]), weights=metal) >= LEAST_TABULAR
    return poles if is_tabular else np.full(top.shape, np.nan)


def _weights(holes: np.ndarray, metal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each row's neighbours, nearest first, out to the last of `HOLES`; and how many holes.

    All the ore within that distance counts. The nearest intercept of each hole alone would lie in a
    plane across parallel holes, whatever the shape of the body.
    """
    pairs = (np.arange(len(holes))[:, None] * (holes.max() + 1) + holes).ravel()
    reached = (~pd.Index(pairs).duplicated()).reshape(holes.shape).cumsum(axis=1)
    metal = metal * (reached <= HOLES)
    of_hole = pd.Series(metal.ravel()).groupby(pairs).transform("sum").to_numpy()
    # Rich holes count for more, but no one of them for all.
    weights = metal / np.sqrt(np.fmax(of_hole, 1e-300)).reshape(holes.shape)
    return weights / weights.sum(axis=1, keepdims=True), np.minimum(reached[:, -1], HOLES)


def _fitted(
    offsets: np.ndarray, chords: np.ndarray, own: np.ndarray, weights: np.ndarray, count: np.ndarray
) -> np.ndarray:
    """Planes by least squares through the neighbours' middles, where they can be trusted."""
    centre = np.einsum("nk,nki->ni", weights, offsets)
    apart = offsets - centre[:, None]
    variances, axes = np.linalg.eigh(np.einsum("nk,nki,nkj->nij", weights, apart, apart))
    scatter, narrow, wide = np.sqrt(variances.clip(1e-12)).T
    pole = axes[..., 0] * np.where(axes[:, 2, :1] < 0, -1, 1)
    heading = np.einsum("ni,nij->jn", own / np.linalg.norm(own, axis=1)[:, None].clip(1e-12), axes)
    sine = np.abs(heading[0])
    error = (
        scatter * np.hypot(heading[1] / narrow, heading[2] / wide) / np.sqrt((count - 3).clip(1))
    )
    widths = np.vecdot(chords, pole[:, None])
    thickness = np.sqrt(scatter**2 + np.vecdot(weights, widths**2) / 12)
    is_known = (
        (count >= FEWEST_HOLES)
        & (narrow >= FLATNESS * thickness)
        & (np.abs(np.vecdot(centre, pole)) <= 3 * thickness)  # it is itself in that body
        & (sine >= LEAST_SINE)
        & (error <= MOST_ERROR * sine)
    )
    return np.where(is_known[:, None], pole, np.nan)
