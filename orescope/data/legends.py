"""The legend of a grade: one set of classes and colours for plans, sections and 3D views."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..feedback import InputError
from . import headers
from .rounding import significant

# Waste is pale and ore is hot, as on most published sections. QGIS has these as the ramp "Grade".
RAMP = ["#d5d9de", "#6baed6", "#ffe066", "#fd8d3c", "#d7191c", "#7a0177"]
MOST_BREAKS = 11
_LADDER = np.array(
    [float(f"{step}e{power}") for power in range(-12, 13) for step in (1, 2, 3, 5)]
)  # the figures that cut-offs are quoted in


@dataclass(frozen=True)
class Legend:
    """A class runs from over one break up to the next, so there is one more class than breaks."""

    name: str
    breaks: list[float] = field(default_factory=list)  # with none, it only words grades

    @property
    def colours(self) -> list[str]:
        channels = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMP]).T
        places = np.linspace(0, len(RAMP) - 1, len(self.breaks) + 1)
        mixed = np.rint([np.interp(places, range(len(RAMP)), each) for each in channels]).T
        return [f"#{bytes(map(int, colour)).hex()}" for colour in mixed]

    @property
    def labels(self) -> list[str]:
        between = (f"{low:g} to {high:g}" for low, high in pairwise(self.breaks))
        return [f"up to {self.breaks[0]:g}", *between, f"over {self.breaks[-1]:g}"]

    @property
    def unit(self) -> str:
        return (headers.grade_unit(self.name) or "").replace("percent", "%")

    @property
    def element(self) -> str:
        """The name without its unit: Zn for Zn_pct."""
        return re.sub(r"(?i)(?<=\w)[_ (\[]+(pct|%|pp[mb]|gpt|g[_/]t|opt)[)\]]?$", "", self.name)

    def amount(self, grade: float, is_measured: bool = False) -> str:
        """As a grade is quoted: 3% Zn for a cut-off, but 3.00% Zn for an assay."""
        figure = f"{grade:g}"
        if is_measured:
            figure = f"{grade:.0f}" if abs(grade) >= 99.95 else f"{grade:#.3g}"
        unit = self.unit * (self.element != self.name)
        return f"{figure}{unit if unit in ('', '%') else f' {unit}'} {self.element}"

    def classes(self, values: np.ndarray) -> np.ndarray:
        """The place of each value among the colours. NaN has none, so leave it out first."""
        return np.searchsorted(self.breaks, values)


def grade_legend(name: str, values: np.ndarray, written: str | None = None) -> Legend:
    """The user's classes for the grade, or else round ones that tell its ore apart.

    `written` is `1, 2, 5`, or `Zn_pct = 1, 2, 5; Pb_pct = 0.5, 1` for several grades.
    """
    return Legend(name, _written_breaks(name, written or "") or _round_breaks(values))


def _written_breaks(name: str, written: str) -> list[float]:
    """Breaks under no name were typed for this run, so they come before any that are named."""
    found = {}
    for part in filter(str.strip, re.split("[;；\n]", written)):
        grade, _, figures = part.rpartition("=")
        try:
            breaks = [float(each) for each in re.findall(r"[^,，\s]+", figures)]
        except ValueError:
            breaks = []
        is_rising = np.isfinite(breaks).all() and (np.diff(breaks) > 0).all()
        if not (is_rising and 0 < len(breaks) <= MOST_BREAKS):
            raise InputError(
                f"The legend '{part.strip()}' cannot be read. Give up to {MOST_BREAKS} rising "
                "grades with decimal points, such as 0.5, 1, 2, 5."
            )
        found[grade.strip().casefold()] = breaks
    names = "", name.casefold(), Legend(name).element.casefold()
    return next((found[each] for each in names if each in found), [])


def _round_breaks(values: np.ndarray) -> list[float]:
    values = above_background(values[np.isfinite(values)])
    if not len(values):
        return [0.0]
    low, high = np.percentile(values, [10, 99])
    if not 0 <= low < high / 4:  # iron ore, say, or no grade at all
        return breaks_of(values, [25, 50, 70, 85, 95])
    top = max(int(np.searchsorted(_LADDER, high, "right")), 5)
    return _LADDER[top - 5 : top].tolist()


def breaks_of(values: np.ndarray, percentiles: list[float]) -> list[float]:
    """Legend steps in round figures, as far as rounding keeps them apart."""
    steps = np.unique(np.nanpercentile(values, percentiles))
    for digits in range(2, 18):
        rounded = sorted({significant(step, digits) for step in steps})
        if len(rounded) == len(steps):
            break
    return rounded


def above_background(values: np.ndarray) -> np.ndarray:
    """Where most of a model is barren, its legend would spend its colours on traces of metal."""
    if not len(values) or values.min() < 0:
        return values
    middle, top = np.percentile(values, [50, 99.7])
    return values[values > top / 20] if middle < top / 20 else values
