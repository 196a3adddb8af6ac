"""Join the intercepts of a thin unit that few holes cut, such as a dyke, into sheets.

Kriging cannot, as such a unit is too rare to set the variogram or the orientation. Intercepts are
joined if more of them lie on one plane than chance would put there, given the holes that cross that
plane and miss. The sheet passes through each intercept, and ends halfway to a hole that misses.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy
import shapely

from ..data.samples import Samples
from .pattern import Pattern

FEWEST_CUTS = 4  # any three lie on a plane
MOST_CUTS = 40  # of a unit; kriging follows one that is met more often
MOST_SHARE = 0.15  # of the core
LEAST_CHANCE = 0.5  # that a block in a sheet is of its class, or it is not drawn
TRIALS, BEST_TRIALS = 3000, 6
LEAST_SINE = 0.25  # of the angle between a hole and the sheet, or a fence would pass for a plane
# In gaps of the drilling pattern:
THICKEST = 0.5  # of a sheet
WAVINESS = 0.12  # how far an intercept may lie off its plane
LONGEST_JOIN = 3.0  # from an intercept


@dataclass(frozen=True)
class Logs:
    """Samples in order along their holes."""

    xyz: np.ndarray
    codes: np.ndarray
    holes: np.ndarray  # shared by wedges and twins
    groups: np.ndarray
    is_joined: np.ndarray  # to the next sample
    rows: np.ndarray  # their places among the samples as they were given

    @classmethod
    def of(cls, samples: Samples, pattern: Pattern, groups: np.ndarray) -> Self:
        """Values are codes of classes."""
        hole = pd.factorize(np.asarray(samples.holes))[0]
        by_hole = pd.DataFrame(samples.xyz).groupby(hole)
        axis = (by_hole.max() - by_hole.min()).to_numpy().argmax(axis=1)[hole]
        order = np.lexsort((samples.xyz[np.arange(len(hole)), axis], hole))
        xyz, is_joined = samples.xyz[order], np.diff(hole[order]) == 0
        if is_joined.any():
            steps = np.linalg.norm(np.diff(xyz, axis=0), axis=1)
            is_joined &= steps <= 2.5 * np.median(steps[is_joined])
        is_joined = np.r_[is_joined, False]
        return cls(
            xyz, samples.values[order], pattern.holes[order], groups[order], is_joined, order
        )

    def cuts(self, code: int) -> pd.DataFrame:
        """The runs of a class that have both walls: their middles, and their vectors u, v, w."""
        goes_on = self.is_joined & (self.codes == np.roll(self.codes, -1))
        first = np.flatnonzero((self.codes == code) & ~np.roll(goes_on, 1))
        last = np.flatnonzero((self.codes == code) & ~goes_on)
        is_closed = self.is_joined[first - 1] & self.is_joined[last]
        first, last = first[is_closed], last[is_closed]
        top, bottom = ((self.xyz[each] + self.xyz[each + 1]) / 2 for each in (first - 1, last))
        cuts = pd.DataFrame(np.c_[(top + bottom) / 2, bottom - top], columns=[*"xyzuvw"])
        return cuts.assign(hole=self.holes[first], group=self.groups[first], first=first, last=last)

    def crossings(self, origin: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """The samples after which a hole passes through a plane."""
        side = (self.xyz - origin) @ normal > 0
        return np.flatnonzero(self.is_joined & (side != np.roll(side, -1)))


@dataclass(frozen=True)
class Sheet:
    """A mesh in a plane. Its corners are the holes that cut it, and the places where it is not."""

    code: int
    chance: float  # that a point inside is truly of its class
    origin: np.ndarray
    axes: np.ndarray  # two along the plane, and its normal
    mesh: scipy.spatial.Delaunay
    cuts: np.ndarray  # the first corners' offsets from the plane, and their half thicknesses
    groups: np.ndarray  # of those corners
    reach: float  # from a hole that cuts it
    rows: np.ndarray  # the samples of its intercepts

    def holds(self, xyz: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """Which points are inside. A point does not see the holes of its own group."""
        offset = (xyz - self.origin) @ self.axes[2]
        rows = np.flatnonzero(np.abs(offset) <= np.abs(self.cuts).sum(axis=1).max())
        plan = (xyz[rows] - self.origin) @ self.axes[:2].T
        found = self.mesh.find_simplex(plan)
        rows, plan, found = rows[found >= 0], plan[found >= 0], found[found >= 0]
        affine, corners = self.mesh.transform[found], self.mesh.simplices[found]
        weights = np.matvec(affine[:, :2], plan - affine[:, 2])
        weights = np.c_[weights, 1 - weights.sum(axis=1)] * (corners < len(self.cuts))
        weights *= np.linalg.norm(self.mesh.points[corners] - plan[:, None], axis=-1) < self.reach
        corners = corners.clip(max=len(self.cuts) - 1)
        if groups is not None:
            weights *= self.groups[corners] != groups[rows, None]
        share = weights.sum(axis=1)
        middle, half = np.vecmat(weights, self.cuts[corners]).T / np.maximum(share, 0.5)
        is_inside = np.zeros(len(xyz), bool)
        is_inside[rows] = (share >= 0.5) & (np.abs(offset[rows] - middle) <= half)
        return is_inside


def find_sheets(samples: Samples, pattern: Pattern, groups: np.ndarray | None) -> list[Sheet]:
    """Among samples whose values are codes of classes."""
    if samples.holes is None or not samples.is_3d:
        return []
    core = Logs.of(samples, pattern, np.zeros(len(samples)) if groups is None else groups)
    sheets = []
    for code, count in zip(*np.unique(core.codes, return_counts=True), strict=True):
        if count > MOST_SHARE * len(samples) or len(cuts := core.cuts(code)) > MOST_CUTS:
            continue
        while best := _best_sheet(core, int(code), cuts, pattern.gap):
            sheets.append(best[0])
            cuts = cuts.drop(best[1])
    return sheets


def _best_sheet(
    core: Logs, code: int, cuts: pd.DataFrame, gap: float
) -> tuple[Sheet, pd.Index] | None:
    """With the cuts that it joins. Planes are tried through three cuts at a time."""
    if len(cuts) < FEWEST_CUTS:
        return None
    xyz, runs = cuts[[*"xyz"]].to_numpy(), cuts[[*"uvw"]].to_numpy()
    draws = np.random.default_rng(0).random((TRIALS, len(cuts))).argsort(axis=1)[:, :3]
    first, second, third = xyz[np.unique(np.sort(draws), axis=0).T]
    normals = np.cross(second - first, third - first)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    off = np.abs(np.matvec(xyz - first[:, None], normals)) / (WAVINESS * gap)
    widths = np.abs(normals @ runs.T)
    is_on = (off < 1) & (widths > LEAST_SINE * np.linalg.norm(runs, axis=1))
    is_on &= widths < THICKEST * gap
    tried = np.argsort(-(is_on * (2 - off)).sum(axis=1), kind="stable")
    tried = tried[np.sort(np.unique(is_on[tried], axis=0, return_index=True)[1])][:BEST_TRIALS]
    best, least = None, 1 / len(normals)  # so that chance would give under one such plane
    for trial in tried:
        on = cuts.assign(off=off[trial])[is_on[trial]].sort_values("off").drop_duplicates("hole")
        found = len(on) >= FEWEST_CUTS and _joined(core, code, on, cuts, gap)
        if found and found[1] < least:
            best, least = (found[0], on.index), found[1]
    return best


def _joined(
    core: Logs, code: int, on: pd.DataFrame, cuts: pd.DataFrame, gap: float
) -> tuple[Sheet, float] | None:
    """The sheet through some of the cuts, and the chance of such a fit if they lay at random."""
    xyz = on[[*"xyz"]].to_numpy()
    origin = xyz.mean(axis=0)
    _, spread, axes = np.linalg.svd(xyz - origin, full_matrices=False)
    if spread[1] / np.sqrt(len(on)) < 2 * WAVINESS * gap:  # a line, about which a plane may turn
        return None
    place = (xyz - origin) @ axes.T
    hull = shapely.multipoints(place[:, :2]).convex_hull
    crossed = core.crossings(origin, axes[2])
    crossed = crossed[~np.isin(core.holes[crossed], on["hole"])]
    misses = (core.xyz[crossed] - origin) @ axes[:2].T
    missed = len(np.unique(core.holes[crossed[shapely.contains_xy(hull, *misses.T)]]))
    # The three cuts that made the plane are no test of it.
    hits, trials = len(on) - 3, len(on) - 3 + missed
    if (is_there := (hits + 1) / (trials + 2)) <= 0.5:
        return None
    near = np.isin(core.holes, cuts["hole"]) & core.is_joined
    depth = np.abs(np.diff(core.xyz @ axes[2], append=0))[near].sum()
    by_chance = min(2 * WAVINESS * gap * len(cuts) / depth, 1)

    rim = shapely.segmentize(hull.buffer(gap, quad_segs=2).exterior, gap)
    mesh = scipy.spatial.Delaunay(np.r_[place[:, :2], misses, shapely.get_coordinates(rim)[1:]])
    widths = np.abs(on[[*"uvw"]].to_numpy() @ axes[2])
    # Between the holes, the sheet may lie as far off its plane as it does in them.
    overlap = (1 - np.abs(place[:, 2]) * np.sqrt(len(on) / hits) / widths).clip(0).mean()
    if (chance := is_there * overlap) < LEAST_CHANCE:
        return None
    shape, groups = np.c_[place[:, 2], widths / 2], on["group"].to_numpy()
    rows = core.rows[np.concatenate(list(map(np.arange, on["first"], on["last"] + 1, strict=True)))]
    sheet = Sheet(code, chance, origin, axes, mesh, shape, groups, LONGEST_JOIN * gap, rows)
    return sheet, float(scipy.stats.binom.sf(hits - 1, len(cuts) - 3, by_chance))
