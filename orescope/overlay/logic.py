"""Fuzzy memberships, and the operators that combine them.

References
----------
Bonham-Carter (1994), Geographic Information Systems for Geoscientists, chapter 9.
The memberships large, small and near are those of ArcSDM and ArcGIS.
"""

from functools import reduce

import numpy as np

OPERATORS = "gamma", "index", "and", "or", "product", "sum"


def linear(values: np.ndarray, none: float, full: float) -> np.ndarray:
    """From 0 at `none` to 1 at `full`, which may be the lower of the two."""
    return ((values - none) / (full - none)).clip(0, 1)


def small(values: np.ndarray, midpoint: float, spread: float) -> np.ndarray:
    """1 at or under 0, and 0.5 at the midpoint, which is over 0."""
    with np.errstate(over="ignore"):
        return 1 / (1 + _raised(np.maximum(values, 0) * (1 / midpoint), spread))


def large(values: np.ndarray, midpoint: float, spread: float) -> np.ndarray:
    with np.errstate(over="ignore", divide="ignore"):
        return 1 / (1 + _raised(midpoint / np.abs(np.maximum(values, 0)), spread))


def near(values: np.ndarray, midpoint: float, spread: float) -> np.ndarray:
    """1 at the midpoint. The spread is in the inverse square of the layer's unit."""
    with np.errstate(over="ignore"):
        return 1 / (1 + spread * (values - midpoint) ** 2)


def combined(
    operator: str, memberships: list[np.ndarray], weights: list[np.ndarray], gamma: float
) -> np.ndarray:
    """Memberships are (cells) or (trials, cells), and weights are (trials, 1).

    In an index overlay, weights give a weighted mean. Elsewhere they are powers, so that a weight
    of 2 in a product or a sum is the same as giving that membership twice.
    """
    pairs = list(zip(memberships, weights, strict=True))
    if operator == "index":
        return reduce(np.add, (each * weight for each, weight in pairs)) / sum(weights)
    if operator == "gamma" and gamma in (0, 1):
        operator = "sum" if gamma else "product"
    if operator == "gamma":
        total, product = (combined(name, memberships, weights, 0) for name in ("sum", "product"))
        return _raised(total, gamma) * _raised(product, 1 - gamma)
    join = np.minimum if operator in ("and", "or") else np.multiply
    if operator in ("and", "product"):
        return reduce(join, (_raised(each, weight) for each, weight in pairs))
    return 1 - reduce(join, (_raised(1 - each, weight) for each, weight in pairs))


def _raised(base: np.ndarray, power: np.ndarray | float) -> np.ndarray:
    """Several times faster than numpy's power, and one logarithm serves every trial."""
    if np.size(power) == 1 and (whole := np.asarray(power).item()) in range(1, 9):
        if whole == 1:
            return base
        squared = np.square(_raised(base, whole // 2))
        return np.multiply(squared, base, out=squared) if whole % 2 else squared
    with np.errstate(divide="ignore"):
        return np.exp(power * np.log(base))
