"""Read cut-offs as people type them, and choose one that makes sense when they give none."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..data.headers import element_of
from ..data.rounding import round_size, significant
from ..data.units import GRADES
from ..feedback import InputError

# In ppm. Round figures of the order that resource statements use, and no test of economics.
USUAL = {
    "Au": 0.5, "Pt": 0.5, "Pd": 0.5, "Ag": 50, "U": 200, "Mo": 300, "Co": 500, "W": 1000,
    "Sn": 2000, "Cu": 3000, "Ni": 3000, "Pb": 20_000, "Zn": 30_000, "Mn": 100_000, "Fe": 250_000,
}  # fmt: skip
STEPS = 20


@dataclass(frozen=True)
class Cutoff:
    value: float
    reason: str = ""  # a sentence, unless the user chose it


def chosen_cutoffs(
    written: str | None,
    cutoff: float | None,
    name: str,
    unit: str | None,
    sample: Callable[[], np.ndarray],
) -> tuple[np.ndarray, Cutoff]:
    """Those of a table, and that of its headline. A `sample` of grades is read only if needed."""
    listed, sample = read_cutoffs(written), cache(sample)
    if cutoff is not None:
        headline = Cutoff(cutoff)
    elif not len(listed):
        headline = usual_cutoff(name, unit, sample)
    elif len(above := listed[listed > 0]) < 2:  # zero would count barren rock
        headline = Cutoff(float(listed[-1]))
    else:
        usual = usual_cutoff(name, unit, sample).value
        headline = Cutoff(
            float(above[(np.abs(above - usual) / (above + usual)).argmin()]),
            f"Of the cut-offs given, this is the nearest to the default of {usual:g}.",
        )
    return np.union1d(listed if len(listed) else round_steps(sample()), headline.value), headline


def read_cutoffs(written: str | None) -> np.ndarray:
    if not (written := (written or "").strip(" ;,")):
        return np.zeros(0)
    if re.fullmatch(r"[1-9]\d*,\d+", written):
        raise InputError(
            f"'{written}' could be one cut-off or two. Write decimals with a point, and put "
            "spaces between."
        )
    # A comma parts the cut-offs only where it cannot be a decimal mark.
    parts = re.split(r"[\s;,]+" if "." in written else r",?[\s;]+", written)
    try:
        return np.unique([np.asarray_chkfinite(float(part.replace(",", "."))) for part in parts])
    except ValueError as error:
        raise InputError(
            f"The cut-offs '{written}' must be numbers with spaces between, such as 0.1 0.3 0.5."
        ) from error


def usual_cutoff(name: str, unit: str | None, sample: Callable[[], np.ndarray]) -> Cutoff:
    """That of the element, where it and the unit are known, and else one from the grades."""
    element = element_of(re.sub(r"(?i)(?<=[a-z])eq(uiv)?(?![a-z])", "", name))
    if element in USUAL and unit in GRADES:
        value = significant(USUAL[element] / GRADES[unit], 2)
        return Cutoff(value, f"The cut-off is a usual one for {element}, and no test of economics.")
    grades = np.sort(sample().astype(float))
    if not len(grades := grades[grades > 0]):
        return Cutoff(0.0, "No grade is above zero.")
    # Barren rock holds no metal, so however much of it there is, it cannot move this.
    middle = grades[np.searchsorted(grades.cumsum(), grades.sum() / 2)]
    step = 10 ** np.floor(np.log10(middle) + 1e-6)
    return Cutoff(
        significant(np.floor(middle / step + 1e-6) * step, 1),
        f"No usual cut-off is known for {name}, so it is the grade above which half of the metal "
        "lies, rounded down.",
    )


def round_steps(grades: np.ndarray) -> np.ndarray:
    """From one step above zero to the richest blocks. Barren ones do not lower the steps."""
    if not len(grades := grades[grades > 0]):
        return np.zeros(0)
    top = np.percentile(grades, 99.9, method="inverted_cdf", weights=grades.astype(float))
    step = round_size(float(top) / STEPS)
    return (step * np.arange(1, 1 + top // step)).round(12)
