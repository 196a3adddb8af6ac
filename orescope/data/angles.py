"""Azimuths are degrees clockwise from north, and dips are degrees that are negative down."""

import numpy as np

POINTS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split()  # noqa: SIM905


def directions(azimuth: np.ndarray, dip: np.ndarray) -> np.ndarray:
    """Rows of unit vectors (east, north, up)."""
    azimuth, dip = np.radians(azimuth), np.radians(dip)
    level = np.cos(dip)
    return np.column_stack([level * np.sin(azimuth), level * np.cos(azimuth), np.sin(dip)])


def azimuth_of(vectors: np.ndarray) -> np.ndarray:
    """From 0 to 360, of vectors whose last axis starts with east and north."""
    return np.degrees(np.arctan2(vectors[..., 0], vectors[..., 1])) % 360


def dip_of(vectors: np.ndarray) -> np.ndarray:
    return np.degrees(np.arctan2(vectors[..., 2], np.hypot(vectors[..., 0], vectors[..., 1])))


def compass(azimuth: float) -> str:
    return POINTS[round(azimuth / 22.5) % 16]
