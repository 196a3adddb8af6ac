"""Logistic regression of a few terms, drawn towards a usual curve."""

import numpy as np
from scipy.special import expit


def ridge_logistic(
    terms: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
    usual: np.ndarray,
    firmness: np.ndarray,
    steps: int,
    damping: float = 1.0,
) -> np.ndarray:
    """By Newton's method from the `usual` coefficients, each of which has its own `firmness`."""
    found = usual
    for _ in range(steps):
        chance = expit(terms @ found)
        slope = weights * (chance - positive) @ terms + firmness * (found - usual)
        curvature = terms.T * (weights * chance * (1 - chance)) @ terms + np.diag(firmness)
        found = found - damping * np.linalg.solve(curvature, slope)
    return found
