"""Fit a nested, anisotropic variogram to samples, by weighted least squares."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from ..data.samples import Samples, families, places
from ..feedback import InputError, check_choice
from ..parallel import in_threads, plain_blas
from .experimental import Experimental, Lags, default_edges
from .kriging import OrdinaryKriging
from .search import Search
from .variogram import MODELS, Structure, Variogram, angles_of, principal_axes, to_unit_sphere

FEWEST_SAMPLES = 10
MOST_DIGESTS = 500
MAX_RATIO = 6.0
BEDDED = 10.0  # how much longer flat beds are taken to be than thick
LONG_TAIL = 2.0  # the skewness past which a few pairs would decide the fit
TRIAL_SAMPLES = 6000
ROUNDNESS = 0.3  # the pull toward a sphere, which settles directions that no pairs show
LEAST_NUGGET = 0.01  # of the variance; keeps near-twin samples from giving wild weights

# Symmetric matrices of trace 0. The first two act in plan alone.
_SHAPES = np.array(
    [
        [[1, 0, 0], [0, -1, 0], [0, 0, 0]],
        [[0, 1, 0], [1, 0, 0], [0, 0, 0]],
        [[-0.5, 0, 0], [0, -0.5, 0], [0, 0, 1]],
        [[0, 0, 1], [0, 0, 0], [1, 0, 0]],
        [[0, 0, 0], [0, 0, 1], [0, 1, 0]],
    ]
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FittedVariogram(Variogram):
    experimental: Experimental
    capped_at: float | None  # set for long-tailed values, whose correlogram was fitted
    gain: float | None  # the share of blind squared error that anisotropy removed, where tried

    def __repr__(self) -> str:
        return repr(Variogram(self.nugget, self.structures))

    def plot(self, axes: Any = None) -> Any:
        """The measured semivariance and the model, along each axis. Returns the axes."""
        if axes is None:
            from matplotlib import pyplot

            axes = pyplot.subplots(layout="constrained")[1]
        distance = np.linspace(1e-6, self.experimental.edges[-1], 200)
        for axis, reach in zip(
            principal_axes(self.longest.angles), self.longest.ranges, strict=True
        ):
            if len((lags := self.experimental.along(axis)).pairs):
                azimuth, dip = np.degrees([np.arctan2(*axis[:2]), np.arcsin(axis[2])])
                label = f"Azimuth {azimuth % 360:.0f}, dip {dip:.0f}: range {reach:g}"
                (line,) = axes.plot(distance, self.gamma(distance[:, None] * axis), label=label)
                axes.plot(lags.distance, lags.gamma, "o", color=line.get_color(), markersize=4)
        axes.set(xlabel="Distance", ylabel="Semivariance", xlim=(0, None), ylim=(0, None))
        axes.legend()
        return axes


@plain_blas()
def fit_variogram(
    samples: Samples,
    model: str = "spherical",
    structures: int = 2,
    anisotropy: str = "auto",
    edges: np.ndarray | None = None,
    served: np.ndarray | None = None,
) -> FittedVariogram:
    """Fit a nested variogram by weighted least squares.

    Parameters
    ----------
    model
        "spherical", "exponential" or "gaussian".
    structures
        The most nested structures.
    anisotropy
        "none", "always", or "auto", which keeps it only if it predicts left-out holes clearly
        better. That is judged on the columns of `served`, if the variogram is to krige those.
    edges
        Of the lags, in map units. By default they widen with distance.

    References
    ----------
    Deutsch and Journel (1998), GSLIB, 2nd edition, for the models and the angles.
    """
    check_choice("model", model, MODELS)
    check_choice("anisotropy", anisotropy, ("auto", "none", "always"))
    place = places(samples.xyz)
    if place.max() + 1 < FEWEST_SAMPLES:
        raise InputError(
            f"Fitting a variogram needs {FEWEST_SAMPLES} samples in different places, and there "
            f"are {place.max() + 1}. Add samples, or give kriging a variogram file."
        )
    family = families(place, samples.holes)
    values, cap = _tamed(samples.values)
    edges = default_edges(samples.xyz) if edges is None else edges
    experimental = Experimental(
        samples.xyz, values, family, edges, None if cap is None else samples.values.var()
    )
    lags = experimental.omnidirectional()
    if not len(lags.pairs):
        raise InputError(
            f"No two samples lie within {edges[-1]:g} of each other. Use longer or more lags."
        )

    variance = (
        float(samples.values.var()) if np.ptp(values) else 1e-12
    )  # constant values krige as themselves

    def fitted(chosen: Variogram, gain: float | None = None) -> FittedVariogram:
        holes = tuple(samples.digests()[:MOST_DIGESTS].tolist())
        parts = chosen.nugget, chosen.structures, holes
        return FittedVariogram(*parts, experimental=experimental, capped_at=cap, gain=gain)

    isotropic = _least_squares(lags, model, structures, variance, 0)
    if anisotropy == "none" or (anisotropy == "auto" and family.max() < 7):
        return fitted(isotropic)
    # The shape comes from normal scores, and then the sills and ranges from the values.
    shape = _least_squares(
        experimental.of_scores(), model, structures, 1.0, 3 if samples.is_3d else 2
    ).longest
    # Beds thinner than the hole spacing give that fit no slope to follow, so they are tried too.
    shapes = [shape, replace(shape, ranges=(BEDDED, BEDDED, 1), angles=(0.0, 0.0, 0.0))][
        : 1 + samples.is_3d
    ]
    rivals = [_with_shape(each, experimental, structures, variance) for each in shapes]
    # A pure nugget can win between holes, and yet ignore what each hole shows of itself.
    if len((downhole := experimental.by_direction(same_hole=True)).pairs):
        allowed = _misfit(isotropic, downhole) + variance / 4
        rivals[1:] = [each for each in rivals[1:] if _misfit(each, downhole) < allowed]
    judged = replace(samples, values=values[:, None] if served is None else served)
    gains = _blind_gains(judged, family, isotropic, rivals)
    (is_clear, gain), oriented = max(zip(gains, rivals, strict=True), key=lambda pair: pair[0])
    if anisotropy == "always":
        return fitted(oriented if is_clear else rivals[0])
    return fitted(oriented if is_clear else isotropic, gain)


def _with_shape(
    shape: Structure, experimental: Experimental, count: int, variance: float
) -> Variogram:
    ratios = np.array(shape.ranges) / np.prod(shape.ranges) ** (1 / 3)
    lags = experimental.stretched(to_unit_sphere(_triple(ratios), shape.angles))
    rounded = _least_squares(lags, shape.model, count, variance, 0)
    stretched = (
        replace(each, ranges=_triple(ratios * each.ranges), angles=shape.angles)
        for each in rounded.structures
    )
    return replace(rounded, structures=tuple(stretched))


def _tamed(values: np.ndarray) -> tuple[np.ndarray, float | None]:
    cap = float(np.percentile(values, 99))
    capped = np.minimum(values, cap)
    if not np.ptp(capped) or np.mean((values - values.mean()) ** 3) < LONG_TAIL * values.std() ** 3:
        return values, None
    return capped, cap


def _weights(lags: Lags) -> np.ndarray:
    # A bin counts more as it fills, up to a point; each lag counts as much however it is split.
    by_lag = np.bincount(lags.number, lags.pairs)[lags.number]
    weights = lags.pairs / (lags.pairs + 200)
    weights *= by_lag / (by_lag + 50) / np.bincount(lags.number, weights)[lags.number]
    return np.sqrt(weights / (lags.distance / lags.distance.max() + 0.1))


def _misfit(variogram: Variogram, lags: Lags) -> float:
    errors = variogram.gamma(lags.vectors) - lags.gamma
    return float(np.sqrt(np.average(errors**2, weights=_weights(lags) ** 2)))


def _least_squares(
    lags: Lags, model: str, count: int, variance: float, dimensions: int
) -> Variogram:
    """Structures share one shape. `dimensions` is 0 for a sphere.

    The unknowns are the nugget and sills over the variance, the log ranges, and the matrix
    logarithm of the shape, which unlike angles is smooth around a sphere.
    """
    weights = _weights(lags)
    vectors = lags.vectors.T.copy()
    shape_terms = {0: 0, 2: 2, 3: 5}[dimensions]
    bound = np.log(MAX_RATIO) / 2

    def shape(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ratios and axes for each row of terms."""
        logs, axes = np.linalg.eigh(np.tensordot(terms, _SHAPES[:shape_terms], 1))
        return np.exp(logs.clip(-bound, bound))[..., ::-1], axes.swapaxes(-1, -2)[..., ::-1, :]

    def misfits(unknowns: np.ndarray) -> np.ndarray:
        """For several sets of unknowns at once."""
        nugget, sills, ranges, terms = np.split(unknowns, [1, 1 + count, 1 + 2 * count], axis=1)
        distance = lags.distance[None]
        if dimensions:
            ratios, axes = shape(terms)
            distance = np.sqrt(np.square((axes / ratios[..., None]) @ vectors).sum(axis=1))
        parts = (1 - MODELS[model](distance[:, None] / np.exp(ranges)[..., None])) * sills[
            ..., None
        ]
        return np.hstack(
            [weights * (nugget + parts.sum(axis=1) - lags.gamma / variance), ROUNDNESS * terms]
        )

    def slopes(unknowns: np.ndarray) -> np.ndarray:
        found = misfits(unknowns + 1e-7 * np.eye(len(unknowns) + 1, len(unknowns), -1))
        return (found[1:] - found[0]).T / 1e-7

    # Twins give a lag of next to nothing, which is no range.
    near, far = np.log(
        [max(lags.distance.min(), lags.distance.max() / 2000), lags.distance.max() * 1.2]
    )
    lower = np.r_[LEAST_NUGGET, [0] * count, [near] * count, [-bound] * shape_terms]
    upper = np.r_[np.inf, [np.inf] * count, [far] * count, [bound] * shape_terms]
    starts = (
        np.r_[
            0.1,
            [0.9 / count] * count,
            near + (far - near) * np.linspace(0.95, low, count) * high,
            [0] * shape_terms,
        ]
        for low, high in ((0.6, 1.0), (0.3, 0.75))
    )
    best = min(
        (
            scipy.optimize.least_squares(
                lambda x: misfits(x[None])[0], start, slopes, bounds=(lower, upper), ftol=1e-5
            )
            for start in starts
        ),
        key=lambda r: r.cost,
    ).x

    sills, ranges, terms = np.split(best[1:], [count, 2 * count])
    ratios, axes = shape(terms)
    angles = angles_of(axes) if dimensions else (0.0, 0.0, 0.0)
    if dimensions == 2:  # the unused vertical axis goes last
        ratios, angles = ratios[[0, 2, 1]], (angles[0] % 180, 0.0, 0.0)
    merged: list[list[float]] = []
    for index in np.argsort(ranges):
        if merged and ranges[index] - merged[-1][1] < 0.05:
            merged[-1][0] += sills[index]
        elif sills[index] >= 0.01 * sills.max():
            merged.append([sills[index], ranges[index]])
    azimuth, dip, roll = (round(angle, 1) + 0.0 for angle in angles)
    return Variogram(
        _rounded(best[0] * variance),
        tuple(
            Structure(
                model,
                _rounded(sill * variance),
                _triple(np.exp(reach) * ratios),
                (azimuth, dip, roll),
            )
            for sill, reach in merged
        ),
    )


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _triple(values: np.ndarray) -> tuple[float, float, float]:
    return _rounded(values[0]), _rounded(values[1]), _rounded(values[2])


def _blind_gains(
    samples: Samples, family: np.ndarray, plain: Variogram, rivals: list[Variogram]
) -> list[tuple[bool, float]]:
    """Whether each rival beats chance in left-out holes, and the share of the error it removes."""
    random = np.random.default_rng(0)
    fold = random.permutation(family.max() + 1)[family] % 20
    rows = random.permutation(len(samples))[:TRIAL_SAMPLES]

    def search(variogram: Variogram) -> Search:
        major, semi, minor = 100 * np.array(variogram.longest.ranges)
        return Search((major, semi, minor), variogram.longest.angles, max_per_hole=8)

    kriging = OrdinaryKriging(plain, search(plain)).fit(samples, fold)

    def squared_errors(variogram: Variogram) -> np.ndarray:
        turned = kriging.turned(variogram, search(variogram))
        estimate = turned.predict(samples.xyz[rows], fold[rows])
        return ((estimate[:, :-1] - samples.values[rows]) ** 2).sum(axis=1)

    errors = in_threads(squared_errors, [plain, *rivals])
    gains = []
    for error in errors[1:]:
        saved = np.bincount(family[rows], np.nan_to_num(errors[0] - error))
        gain = float(saved.sum() / max(np.nansum(errors[0]), 1e-300))
        gains.append(
            (bool(gain > 0.01 and saved.sum() > 1.5 * saved.std() * np.sqrt(len(saved))), gain)
        )
    return gains
