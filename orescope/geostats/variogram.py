"""Variogram models: partial sills, practical ranges and GSLIB's angles."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from math import cos, radians, sin
from typing import Any

import numpy as np

from ..data.samples import Samples
from ..feedback import InputError

Triple = tuple[float, float, float]

# Correlation at a lag measured in ranges. `systems` numbers the models in this order.
MODELS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "spherical": lambda lag: np.where(lag < 1, 1 - 1.5 * lag + 0.5 * lag * lag * lag, 0),
    "exponential": lambda lag: np.exp(-3 * lag),
    "gaussian": lambda lag: np.exp(-3 * lag * lag),
}


def principal_axes(angles: Triple) -> np.ndarray:
    """The major, semi-major and minor axis as rows of (east, north, up).

    Angles are in degrees, as in GSLIB: the major axis's azimuth, its dip (negative down), and the
    roll about it.
    """
    azimuth, dip, roll = map(radians, angles)
    major = sin(azimuth) * cos(dip), cos(azimuth) * cos(dip), sin(dip)
    left = -cos(azimuth), sin(azimuth), 0
    up = -sin(azimuth) * sin(dip), -cos(azimuth) * sin(dip), cos(dip)
    rolled = (1, 0, 0), (0, cos(roll), sin(roll)), (0, -sin(roll), cos(roll))
    return np.array(rolled) @ np.array([major, left, up])


def angles_of(axes: np.ndarray) -> Triple:
    """The inverse of `principal_axes`, with the major axis level or pointing down."""
    major = -axes[0] if axes[0, 2] > 0 else axes[0]
    azimuth = np.degrees(np.arctan2(major[0], major[1])) % (360 if major[2] < -1e-9 else 180)
    dip = np.degrees(np.arcsin(np.clip(major[2], -1, 1)))
    _, left, up = principal_axes((azimuth, dip, 0))
    roll = (np.degrees(np.arctan2(axes[1] @ up, axes[1] @ left)) + 90) % 180 - 90
    return float(azimuth), float(dip) + 0.0, float(roll)


def to_unit_sphere(ranges: Triple, angles: Triple) -> np.ndarray:
    """The matrix that turns an ellipsoid into the unit sphere."""
    return principal_axes(angles) / np.array(ranges)[:, None]


@dataclass(frozen=True)
class Structure:
    """A partial sill; practical ranges in map units; and GSLIB's angles, in degrees."""

    model: str
    sill: float
    ranges: Triple
    angles: Triple = (0.0, 0.0, 0.0)

    @property
    def matrix(self) -> np.ndarray:
        return to_unit_sphere(self.ranges, self.angles)

    def covariance(self, lags: np.ndarray) -> np.ndarray:
        return self.sill * MODELS[self.model](np.linalg.norm(lags @ self.matrix.T, axis=-1))


@dataclass(frozen=True)
class Variogram:
    """A nugget and nested structures. Sills are in the squared unit of the values."""

    nugget: float
    structures: tuple[Structure, ...]
    # Digests of the holes that it was fitted to. None: it was fitted, to holes that are not known.
    fitted_to: tuple[int, ...] | None = field(default=(), compare=False, repr=False)

    def has_seen(self, samples: Samples) -> bool:
        """If so, a score on these samples that uses this variogram is not blind."""
        return self.fitted_to is None or bool(
            self.fitted_to and np.isin(samples.digests(), self.fitted_to).any()
        )

    @property
    def sill(self) -> float:
        return self.nugget + sum(structure.sill for structure in self.structures)

    @property
    def longest(self) -> Structure:
        return max(self.structures, key=lambda structure: max(structure.ranges))

    def covariance(self, lags: np.ndarray) -> np.ndarray:
        """At lag vectors (east, north, up), without the nugget."""
        return np.sum([structure.covariance(lags) for structure in self.structures], axis=0)

    def gamma(self, lags: np.ndarray) -> np.ndarray:
        return np.where(np.any(lags != 0, axis=-1), self.sill - self.covariance(lags), 0.0)

    def scaled(self, factor: float) -> Variogram:
        structures = (replace(each, sill=each.sill * factor) for each in self.structures)
        return Variogram(self.nugget * factor, tuple(structures))

    def to_dict(self) -> dict[str, Any]:
        shapes = list(map(asdict, self.structures))
        return {"nugget": self.nugget, "structures": shapes, "fitted_to": self.fitted_to}

    @classmethod
    def from_dict(cls, stored: Any, source: str = "The variogram") -> Variogram:
        try:
            stored = _settings(stored, "nugget", "structures", "field", "fitted_to")
            # A file of format 1 names its field, but not its holes.
            holes = stored.get("fitted_to", None if "field" in stored else ())
            variogram = Variogram(
                float(stored.get("nugget", 0)),
                tuple(map(_structure, stored["structures"])),
                holes and tuple(map(int, holes)),
            )
            if not (variogram.structures and variogram.nugget >= 0 and 0 < variogram.sill < np.inf):
                raise ValueError("it needs a structure, a nugget of 0 or more and a sill above 0")
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(
                f"{source} is not a valid variogram: {cause}. Write it as "
                '{"nugget": 0.1, "structures": [{"model": "spherical", "sill": 0.9, '
                '"ranges": [200, 100, 50], "angles": [0, 0, 0]}]}.'
            ) from error
        return variogram


def _settings(stored: dict[str, Any], *known: str) -> dict[str, Any]:
    """In any letter case. One that is misspelt would otherwise pass for its default."""
    settings = {name.strip().lower(): value for name, value in stored.items()}
    if unknown := settings.keys() - known:
        raise ValueError(f"'{min(unknown)}' is none of the settings {', '.join(known)}")
    return settings


def _structure(stored: dict[str, Any]) -> Structure:
    stored = _settings(stored, "model", "sill", "ranges", "angles")
    model, sill = str(stored["model"]).strip().lower(), float(stored["sill"])
    ranges = [float(value) for value in np.atleast_1d(stored["ranges"])]
    angles = [float(value) for value in np.atleast_1d(stored.get("angles", 0))]
    if model not in MODELS:
        raise ValueError(f"the model '{model}' is none of {', '.join(MODELS)}")
    if not (sill >= 0 and 1 <= len(ranges) <= 3 and all(0 < value < np.inf for value in ranges)):
        raise ValueError(
            f"sill {sill:g} must be 0 or more, and ranges {ranges} up to 3 lengths above 0"
        )
    if len(angles) > 3 or not np.isfinite(angles).all():
        raise ValueError(f"angles {angles} must be up to 3 numbers")
    major, semi, minor, *_ = *ranges, ranges[-1], ranges[-1]
    azimuth, dip, roll, *_ = *angles, 0.0, 0.0, 0.0
    return Structure(model, sill, (major, semi, minor), (azimuth, dip, roll))
