"""Search burden, spacing and charge for the cheapest blast that meets a target.

The rock, the bench, the hole's diameter and the explosive stay as planned. A hole is charged from
its toe up to its stemming, so the stemming sets the charge.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..feedback import InputError, check_limit, log, some, steps
from . import kuzram
from .blasts import POWDER, RATIOS, Blasts
from .curves import RosinRammler
from .forecast import Forecast, Sieving, check_size
from .headings import QUANTITIES
from .model import joined
from .pattern import DENSEST_EXPLOSIVE, Pattern
from .planned import PlannedBlasts

MOST = 1000
CHANCES = (50, 95)  # percent. The 90% range says nothing of more
# Of common practice. Shorter stemming throws rock, and a squat bench does not move.
SPACINGS, BURDENS, STEMMINGS = (1.0, 1.5), (20.0, 40.0), (0.7, 1.5)  # S/B, B/D and T/B
LEAST_HEIGHT = 2.0  # H/B
LEAST_CHARGED = 0.4  # of the bench's height
POURED_ANFO = 0.8  # t/m3
LIGHTEST_COLUMN = 0.6  # t/m3. A lighter one is taken to have decks or air
BATCH = 256


class Costs(NamedTuple):
    """In any one currency."""

    drilling: float = 15.0  # a metre
    explosive: float = 1.2  # a kilogram
    hole: float = 25.0  # its primer, detonator and labour

    def of(self, pattern: Pattern) -> np.ndarray:
        """For each m3 of rock."""
        hole = self.drilling * pattern.depth + self.explosive * pattern.charge + self.hole
        return hole / pattern.volume


@dataclass(frozen=True)
class Target:
    """At least `share` of the rock passes `size`, in metres, with a `chance` from 0 to 1."""

    share: float
    size: float
    chance: float
    words: str

    @classmethod
    def of(
        cls,
        x50: float | None,
        p80: float | None,
        oversize_pct: float | None,
        oversize: float,
        chance: float,
    ) -> Target:
        if sum(each is not None for each in (x50, p80, oversize_pct)) != 1:
            raise InputError("A design takes one target. Give either x50, P80 or the oversize.")
        if not CHANCES[0] <= chance <= CHANCES[1]:
            raise InputError(f"The chance cannot be {chance:g}%. Give a percentage from 50 to 95.")
        check_size("target", x50, QUANTITIES["x50"].most)
        check_size("target", p80)
        if x50:
            return cls(0.5, x50, chance / 100, f"x50 of {x50:g} m or less")
        if p80:
            return cls(0.8, p80, chance / 100, f"P80 of {p80:g} m or less")
        if not oversize_pct or not 0.1 <= oversize_pct <= 50:
            raise InputError(f"The oversize cannot be {oversize_pct:g}%. Give 0.1 to 50.")
        words = f"{oversize_pct:g}% or less over {oversize:g} m"
        return cls(1 - oversize_pct / 100, oversize, chance / 100, words)


@dataclass(frozen=True)
class Designs:
    planned: PlannedBlasts
    target: Target
    costs: Costs
    sieving: Sieving
    results: pd.DataFrame  # of the sound rows

    @classmethod
    def of(cls, planned: PlannedBlasts, target: Target, costs: Costs, sieving: Sieving) -> Designs:
        model, blasts, pattern = planned.model, planned.blasts, planned.pattern
        name = planned.records.table.name
        remedy = "Select one for each rock and bench."
        check_limit(f"'{name}' has", len(blasts), "blasts to design", MOST, remedy)
        if min(costs) < 0 or not any(costs):
            raise InputError("The costs cannot be negative, or all zero. Give your own prices.")
        is_whole = np.isfinite(blasts.burden * pattern.spacing * pattern.room)
        if not is_whole.any():
            raise InputError(
                f"'{name}' does not give the whole pattern. Add columns for the burden, spacing, "
                "bench height, hole diameter and stemming that you would start from."
            )
        obstacles = joined(model.unknown_size(blasts), _strange_rock(planned))
        obstacles[~is_whole] = "a length of the pattern is missing"
        rows = [
            {"no_design": True, "design_note": f"not searched, as {obstacle}"}
            if obstacle
            else Search(planned, row, target, costs, sieving).result()
            for row, obstacle in steps(list(enumerate(obstacles)))
        ]
        results = pd.DataFrame(rows, columns=COLUMNS)
        forecast = model.forecast(blasts, model.size(blasts), planned.reasons != "", sieving)
        chance = _percent(forecast.chance(target.share, target.size))
        results["planned_chance_pct"] = np.where(planned.reasons == "", chance, np.nan)
        results["planned_cost_m3"] = np.where(is_whole, costs.of(pattern), np.nan)
        return cls(planned, target, costs, sieving, results.astype(dict.fromkeys(FIGURES, float)))

    def table(self) -> pd.DataFrame:
        """A row for each of the table's, faulty or not."""
        if (is_missed := self.results["no_design"].to_numpy()).any():
            rows = self.planned.rows[is_missed]
            log.warning(
                "%s blast(s) have no design: row(s) %s. Row %s: %s.",
                *(f"{len(rows):,}", some(rows), rows[0]),
                self.results["design_note"][is_missed].iloc[0],
            )
        return self.planned.with_results(self.results, "no_design", "design_note")


FIGURES = (
    *("new_burden_m", "new_spacing_m", "new_stemming_m", "new_depth_m", "new_charge_kg"),
    *("new_pf_kg_m3", "x50", "p80", "oversize_pct", "chance_pct", "cost_m3"),
)
COLUMNS = [*FIGURES, "no_design", "design_note"]


def _percent(chance: np.ndarray) -> np.ndarray:
    """No blast is certain."""
    return np.minimum(100 * chance, 99)


def _strange_rock(planned: PlannedBlasts) -> np.ndarray:
    """What is unfamiliar whatever the pattern."""
    blasts = planned.blasts
    for name in {*RATIOS, POWDER} & set(blasts.names):
        blasts = blasts.given(name, np.nan)
    return planned.model.strange_inputs(replace(blasts, burden=np.full(len(blasts), np.nan)))


class Search:
    """For one planned blast.

    Records understate what explosive does, as harder rock is given more. So a design is held to
    the coarser of two sizes: the model's, and the planned blast's as Kuz-Ram would change it.
    """

    def __init__(
        self, planned: PlannedBlasts, row: int, target: Target, costs: Costs, sieving: Sieving
    ) -> None:
        self.model, self.target, self.costs, self.sieving = planned.model, target, costs, sieving
        self.blast, self.start = planned.blasts[np.array([row])], planned.pattern[[row]]
        self.is_start_sound = not planned.reasons[row]
        with np.errstate(divide="ignore"):
            implied = (self.start.charge / self.start.room).item()
        is_likely = LIGHTEST_COLUMN <= implied <= DENSEST_EXPLOSIVE
        self.density = np.nan_to_num(
            self.start.density.item(), nan=implied if is_likely else POURED_ANFO
        )

    def result(self) -> dict[str, Any]:
        patterns = self._patterns()
        is_outside, is_far = self.model.outside(self._blasts(patterns))
        patterns = patterns[~(is_outside | is_far).any(axis=1)]
        if not len(patterns.burden):
            note = "no pattern for this hole and bench is both practical and like the past blasts"
            return {"no_design": True, "design_note": note}
        patterns = patterns[np.argsort(self.costs.of(patterns), kind="stable")]
        blasts = self._blasts(patterns)
        scaled = self.model.size(self.blast) * self._kuz_ram(blasts) / self._kuz_ram(self.blast)
        bounds = self._chance(blasts, scaled)

        def chances(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            size = np.maximum(scaled[rows], self.model.size(blasts[rows]))
            return self._chance(blasts[rows], size), size

        hopeful, best = np.flatnonzero(bounds >= self.target.chance), 0.0
        for start in range(0, len(hopeful), BATCH):  # the cheapest first
            chance, size = chances(rows := hopeful[start : start + BATCH])
            if len(met := np.flatnonzero(chance >= self.target.chance)):
                return self._found(patterns[rows[met[:1]]], size[met[:1]])
            best = max(best, chance.max())
        best = max(best, chances(np.argsort(-bounds)[:BATCH])[0].max())
        return {
            "no_design": True,
            "design_note": f"no familiar design gives {self.target.words} with a chance of "
            f"{self.target.chance:.0%}; the best found has {int(100 * best)}%",
        }

    def _patterns(self) -> Pattern:
        """In steps that can be marked out. A planned blast that is familiar widens the limits."""
        start = self.start
        own = [each.item() for each in start.ratios]
        height, diameter = start.height.item(), start.diameter.item()

        def widened(limits: tuple[float, float], value: float) -> tuple[float, float]:
            if not self.is_start_sound:
                return limits
            return min(limits[0], value), max(limits[1], value)

        step = 0.1 if diameter < 0.2 else 0.2

        def lengths(least: float, most: float) -> np.ndarray:
            first, last = np.ceil(least / step - 1e-6), np.floor(most / step + 1e-6)
            return (step * np.arange(first, last + 1)).round(1)

        spacings, stemmings = widened(SPACINGS, own[0]), widened(STEMMINGS, own[3])
        narrowest, widest = np.multiply(widened(BURDENS, own[2]), diameter)
        widest = min(widest, height / widened((LEAST_HEIGHT, np.inf), own[1])[0])
        longest = height * widened((0, 1 - LEAST_CHARGED), own[3] / own[1])[1]
        found = [
            np.meshgrid(
                burden,
                lengths(*np.multiply(spacings, burden)),
                lengths(stemmings[0] * burden, min(stemmings[1] * burden, longest)),
            )
            for burden in lengths(narrowest, widest)
        ]
        burden, spacing, stemming = np.hstack(
            [np.zeros((3, 0)), *(np.reshape(each, (3, -1)) for each in found)]
        )
        patterns = replace(
            start[np.zeros(len(burden), int)], burden=burden, spacing=spacing, stemming=stemming
        )
        return replace(patterns, powder=self.density * patterns.room / patterns.volume)

    def _blasts(self, patterns: Pattern) -> Blasts:
        blasts = replace(self.blast[np.zeros(len(patterns.burden), int)], burden=patterns.burden)
        for name, values in zip(
            (*RATIOS, POWDER), (*patterns.ratios, patterns.powder), strict=True
        ):
            if name in blasts.names:
                blasts = blasts.given(name, values)
        return blasts

    def _kuz_ram(self, blasts: Blasts) -> np.ndarray:
        curve = RosinRammler(kuzram.unit_x50(blasts), kuzram.uniformity(blasts))
        return curve.size(self.model.share)

    def _forecast(self, blasts: Blasts, size: np.ndarray) -> Forecast:
        return self.model.forecast(blasts, size, np.zeros(len(blasts), bool), self.sieving)

    def _chance(self, blasts: Blasts, size: np.ndarray) -> np.ndarray:
        return self._forecast(blasts, size).chance(self.target.share, self.target.size)

    def _found(self, pattern: Pattern, size: np.ndarray) -> dict[str, Any]:
        forecast = self._forecast(self._blasts(pattern), size)
        figures = (
            *(pattern.burden, pattern.spacing, pattern.stemming, pattern.depth, pattern.charge),
            *(pattern.powder, forecast.curve.size(0.5), forecast.curve.size(0.8)),
            100 * (1 - forecast.curve.passing(self.sieving.oversize)),
            _percent(forecast.chance(self.target.share, self.target.size)),
            self.costs.of(pattern),
        )
        note = f"{self.target.words}, with explosive of {self.density:.2f} t/m3"
        found = {name: each.item() for name, each in zip(FIGURES, figures, strict=True)}
        return found | {"no_design": False, "design_note": note}
