"""Kriging along the local grain of the rock.

Each target is kriged in all directions alike, and with up to three flattened or drawn-out
ellipsoids. Their shares come from measured planes, or from how well each ellipsoid predicts the
holes near the target when those holes are left out.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import scipy

from ..data.grid import Grid
from ..data.provenance import Recorded
from ..data.remembered import remembered
from ..data.samples import Samples
from ..parallel import in_threads
from .interpolator import Interpolator, TargetBatch, batches
from .kriging import OrdinaryKriging
from .pattern import Pattern
from .search import EVERYWHERE, Neighbourhood, Search
from .variogram import Triple, Variogram, angles_of, principal_axes

FLATNESS, LENGTHINESS = 6.0, 4.0  # of a disc and of a rod
DISCS, RODS, ELLIPSES = 24, 5, 8
NEIGHBOURS, PER_HOLE = 16, 4  # of each such ellipsoid, as several are averaged
TRIAL_SAMPLES, TRIAL_FOLDS, FEWEST_HOLES = 4000, 10, 8
MOST_LOGGED = 30_000  # samples of classes that a trial kriges from; close ones repeat each other
JUDGES = 200  # the nearest trial samples, whose errors choose the ellipsoids at a place
DEPOSIT_WIDE = 0.1  # the weight of all errors beside theirs, which decides in barren ground
SHARPNESS = 10  # a weight is the error to the power of minus this
SPHERE_WEIGHT = 3  # it stands for all the ellipsoids that are not blended
CLEAR = 0.9  # of the sphere's error; a disc that does better is refined
TILTS = (10, 5, 2.5)  # degrees
LEAST_GAIN = 0.005  # of the squared error
BLENDED, LEAST_LEAD, LEAST_SHARE = 3, 0.15, 0.04
SAME_PLANE = np.cos(np.radians(7))

type Shape = tuple[Triple, Triple]  # relative lengths, and GSLIB's angles


@dataclass(frozen=True)
class Planes(Recorded):
    """The attitude of bedding, veins or a contact at some points, as unit normals.

    Make them with `Planes.dipping` or `Planes.of_triangles`. Positions are in map units.
    """

    xyz: np.ndarray
    normals: np.ndarray

    @classmethod
    def dipping(
        cls,
        dip: float | np.ndarray,
        dip_direction: float | np.ndarray,
        xyz: np.ndarray | None = None,
    ) -> Planes:
        """Degrees: down from the horizontal, and clockwise from north. One plane needs no `xyz`."""
        dip, towards = np.radians(np.atleast_1d(dip, dip_direction))
        normals = np.c_[np.sin(dip) * np.sin(towards), np.sin(dip) * np.cos(towards), np.cos(dip)]
        return cls(np.zeros((1, 3)) if xyz is None else np.asarray(xyz, float), normals)

    @classmethod
    def of_triangles(cls, triangles: np.ndarray) -> Planes:
        """Of a surface, given as (count, 3, 3)."""
        normals = np.cross(*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1))
        areas = np.linalg.norm(normals, axis=1)
        return cls(triangles.mean(axis=1)[areas > 0], normals[areas > 0] / areas[areas > 0, None])


def half_sphere(count: int) -> np.ndarray:
    up, turn = 1 - (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - np.sqrt(5))
    return np.c_[np.sqrt(1 - up**2) * np.cos(turn), np.sqrt(1 - up**2) * np.sin(turn), up]


def _square_to(axis: np.ndarray) -> list[np.ndarray]:
    return list(np.linalg.svd(axis[None]).Vh[1:])


def disc(normal: np.ndarray, flatness: float = FLATNESS) -> Shape:
    return (1, 1, 1 / flatness), angles_of(np.array([*_square_to(normal), normal]))


def _trial_shapes(is_3d: bool) -> list[Shape]:
    thin = 1, 1 / LENGTHINESS, 1 / LENGTHINESS
    if not is_3d:
        return [(thin, (180 * each / ELLIPSES, 0, 0)) for each in range(ELLIPSES)]
    up = np.array([[0, 0, 1.0]])
    rods = np.r_[up, half_sphere(RODS - 1)]
    return [disc(normal) for normal in np.r_[up, half_sphere(DISCS)[1:]]] + [
        (thin, angles_of(np.array([axis, *_square_to(axis)]))) for axis in rods
    ]


def _refined(start: Shape, error: Callable[[Shape], float]) -> list[Shape]:
    """A thinner disc, tilted step by step towards the plane of a sheet that the trial missed."""
    pole = principal_axes(start[1])[2]
    for tilt in np.radians(TILTS):
        poles = [pole] + [
            np.cos(tilt) * pole + sign * np.sin(tilt) * side
            for side in _square_to(pole)
            for sign in (-1, 1)
        ]
        pole = poles[np.argmin(in_threads(error, [disc(each, 2 * FLATNESS) for each in poles]))]
    return [disc(pole), disc(pole, 2 * FLATNESS)]


def _shaped(kriging: OrdinaryKriging, shape: Shape) -> OrdinaryKriging:
    """The ellipsoid keeps the volume of the sphere that it replaces."""
    lengths, angles = np.array(shape[0]) / np.prod(shape[0]) ** (1 / 3), shape[1]
    variogram, search = kriging.variogram, kriging.search
    structures = (
        replace(each, ranges=tuple(lengths * each.ranges), angles=angles)
        for each in variogram.structures
    )
    return _member(
        kriging,
        replace(variogram, structures=tuple(structures)),
        replace(
            search,
            radii=tuple(lengths / lengths.max() * search.radii),
            angles=angles,
            neighbours=min(NEIGHBOURS, search.neighbours),
            min_neighbours=1,
            max_per_hole=min(PER_HOLE, search.max_per_hole),
        ),
    )


def _member(sphere: OrdinaryKriging, variogram: Variogram, search: Search) -> OrdinaryKriging:
    member = sphere.turned(variogram, search)
    member.width -= 2  # the sphere counts the holes, and measures the distance
    return member


class LocalKriging(Interpolator):
    """Gives the columns of `sphere`, which must give its support.

    `weights` are those of the `members` at each of the `nodes`. What is left is the sphere's.
    """

    def __init__(
        self,
        sphere: OrdinaryKriging,
        members: list[OrdinaryKriging],
        nodes: np.ndarray,
        weights: np.ndarray,
        step: float,
        gain: float | None = None,  # the share of held-out squared error that they remove
    ) -> None:
        self.sphere, self.members, self.weights = (
            sphere,
            members,
            np.ascontiguousarray(weights, np.float32),
        )
        self.nodes = Neighbourhood(Search((EVERYWHERE,) * 3, neighbours=6), nodes, None, None)
        self.step, self.gain = step, gain
        self.width, self.variogram, self.search = sphere.width, sphere.variogram, sphere.search
        self.shortest = min(each.shortest for each in members)

    @classmethod
    def along(cls, planes: Planes, sphere: OrdinaryKriging, pattern: Pattern) -> Self:
        """Planes that are nearly parallel share a disc."""
        normals, chosen = planes.normals, [planes.normals[0]]
        nearness = np.abs(normals @ chosen[0])
        while nearness.min() < SAME_PLANE and len(chosen) < 4 * DISCS:
            chosen.append(normals[nearness.argmin()])
            nearness = np.maximum(nearness, np.abs(normals @ chosen[-1]))
        weights = np.eye(len(chosen), dtype=np.float32)[
            np.abs(normals @ np.transpose(chosen)).argmax(1)
        ]
        members = [_shaped(sphere, disc(normal)) for normal in chosen]
        return cls(sphere, members, planes.xyz, weights, pattern.spacing / 2)

    @classmethod
    def found(cls, samples: Samples, sphere: OrdinaryKriging, pattern: Pattern) -> Self | None:
        """None unless left-out holes are predicted better with local orientation than without."""
        if pattern.count < FEWEST_HOLES or not np.ptp(samples.values, axis=0).any():
            return None
        rows = np.sort(np.random.default_rng(0).permutation(len(samples))[:TRIAL_SAMPLES])
        xyz, values, fold = samples.xyz[rows], samples.values[rows], pattern.dealt(TRIAL_FOLDS)
        step = -(-len(samples) // MOST_LOGGED) if (sphere.ceiling_ == 1).all() else 1
        seen = np.sort(np.argsort(pattern.holes, kind="stable")[::step])
        trial = sphere.refitted(samples[seen], fold[seen])
        count = values.shape[1]
        # Chances of classes are on one scale already; a grade and its logarithm are not.
        scales = np.ones(count) if (trial.ceiling_ == 1).all() else 1 / samples.values.var(axis=0)

        parts = list(batches(xyz, fold[rows]))

        @cache
        def left_out(shape: Shape | None) -> np.ndarray:
            kriging, found = _shaped(trial, shape) if shape else trial, np.empty(values.shape)
            for places, batch in parts:
                found[places] = kriging.estimate(batch)[:, :count]
            return np.where(np.isnan(found), values.mean(axis=0), found)

        def error(shape: Shape | None) -> float:
            return float(((left_out(shape) - values) ** 2 @ scales).sum())

        shapes = _trial_shapes(samples.is_3d)
        in_threads(left_out, [None, *shapes])
        if samples.is_3d and error(best := min(shapes[:DISCS], key=error)) < CLEAR * error(None):
            shapes += _refined(best, error)
        estimates = np.array([left_out(shape) for shape in (None, *shapes)])
        errors = ((estimates - values) ** 2 @ scales).T
        judges = _judges(xyz)
        holes = pattern.holes[rows]
        unseen = _weights(errors, judges, holes[judges] != holes[:, None])
        blended = _blend(estimates, unseen)
        gain = 1 - ((blended - values) ** 2 @ scales).sum() / max(errors[:, 0].sum(), 1e-300)
        if gain < LEAST_GAIN:
            return None
        weights = _weights(errors, judges, np.ones(judges.shape, bool))
        members = [_shaped(sphere, shape) for shape in shapes]
        return cls(sphere, members, xyz, weights, pattern.spacing / 2, float(gain))

    def refitted(self, samples: Samples, groups: np.ndarray) -> Self:
        """With the same ellipsoids and weights."""
        other = copy(self)
        other.sphere = self.sphere.refitted(samples, groups)
        other.members = [
            _member(other.sphere, each.variogram, each.search) for each in self.members
        ]
        return other

    def for_blocks(self, grid: Grid, discretisation: int, is_exact: bool = False) -> Self:
        other = copy(self)
        other.sphere, *other.members = (
            each.for_blocks(grid, discretisation, is_exact) for each in (self.sphere, *self.members)
        )
        return other

    def estimate(self, batch: TargetBatch) -> np.ndarray:
        from .blending import add_change
        from .lattice import smooth

        result = self.sphere.estimate(batch)
        columns, shares = _shares(smooth(self._weights_at, batch, self.step))
        plain = result.copy()
        active = np.flatnonzero(shares)
        active = active[np.argsort(columns.ravel()[active].astype(np.uint8), kind="stable")]
        ends = np.bincount(columns.ravel()[active], minlength=len(self.members)).cumsum()
        for member, places in zip(self.members, np.split(active, ends[:-1]), strict=True):
            if len(rows := places // BLENDED):
                add_change(
                    result, plain, rows, shares.ravel()[places], member.estimate(batch[rows])
                )
        return result

    def _weights_at(self, batch: TargetBatch) -> np.ndarray:
        from .blending import by_nearness

        targets, found = self.nodes.of(batch)
        return by_nearness(targets, found, self.nodes.xyz, self.weights, float(self.step / 2))

    def commonest(self) -> tuple[np.ndarray, bool]:
        """The most used ellipsoid's pole or, if it is a rod, its axis; and whether it is a rod."""
        longest = self.members[int(self.weights.mean(axis=0).argmax())].variogram.longest
        is_rod = bool(longest.ranges[0] > longest.ranges[1])
        return principal_axes(longest.angles)[0 if is_rod else 2], is_rod


@remembered
def _judges(xyz: np.ndarray) -> np.ndarray:
    return scipy.spatial.KDTree(xyz).query(xyz, min(JUDGES, len(xyz)), workers=-1)[1].astype("i4")


def _weights(errors: np.ndarray, judges: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of each ellipsoid but the first, from the errors of the judges that count."""
    starts = np.arange(len(judges) + 1) * judges.shape[1]
    mean = scipy.sparse.csr_array(
        (counts.ravel() / judges.shape[1], judges.ravel(), starts), (len(judges), len(errors))
    )
    local = mean @ errors + DEPOSIT_WIDE * errors.mean(axis=0) + 1e-300
    weights = (local.min(axis=1, keepdims=True) / local) ** SHARPNESS
    total = SPHERE_WEIGHT * weights[:, 0] + np.sort(weights[:, 1:])[:, -BLENDED:].sum(axis=1)
    return weights[:, 1:] / total[:, None]


def _shares(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members that are blended at each target, and their shares. Slight ones are left out."""
    from .blending import strongest

    columns, shares = strongest(np.ascontiguousarray(weights), BLENDED, LEAST_LEAD)
    return columns, np.minimum(shares, np.maximum(2 * (shares - LEAST_SHARE), 0))


def _blend(estimates: np.ndarray, weights: np.ndarray) -> np.ndarray:
    columns, shares = _shares(weights)
    chosen = estimates[1:][columns, np.arange(len(columns))[:, None]]
    return estimates[0] + (shares[..., None] * (chosen - estimates[0][:, None])).sum(axis=1)
