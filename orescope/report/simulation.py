"""The report of Simulate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..blockmodel.cutoffs import Cutoff
from ..blockmodel.tonnage import metal_of
from ..data.legends import Legend
from ..data.rounding import significant
from ..geostats.distributions import HIGH, LOW
from ..geostats.orientation import FEWEST_HOLES
from ..geostats.reproduction import Reproduction
from ..geostats.simulation import BlindTest, Simulation
from ..geostats.tallies import Written
from .maps import raster_map
from .page import Report, Standing, weight

ENOUGH_FOR_A_RANGE = 20  # realisations
TOLERATED_GRADE = 0.15
TOLERATED_COVERAGE = 0.08  # or what chance alone explains, where holes are few


@dataclass(frozen=True)
class Outcome:
    simulation: Simulation
    written: Written
    curve: pd.DataFrame
    targets: pd.DataFrame
    cutoff: Cutoff
    unit: str | None

    @property
    def headline(self) -> pd.Series:
        return self.curve.set_index("cutoff").loc[self.cutoff.value]

    @property
    def coverage(self) -> float | None:
        test = self.simulation.test_
        return float(test.holes["is_inside"].mean()) if test else None

    @property
    def _noun(self) -> str:
        return "samples" if self.simulation.samples_.holes is None else "holes"

    @property
    def standing(self) -> Standing:
        test = self.simulation.test_
        if not (test and test.is_blind) or self.simulation.realisations < ENOUGH_FOR_A_RANGE:
            return Standing.DOUBTFUL
        holes = test.holes
        allowed = max(TOLERATED_COVERAGE, 2 * np.sqrt(0.16 / len(holes)))
        holds = abs(holes["is_inside"].mean() - (HIGH - LOW)) <= allowed
        is_fair = not abs(_claimed_over_cut(holes[holes["is_far"]]) - 1) > TOLERATED_GRADE
        return Standing.GOOD if holds and is_fair else Standing.DOUBTFUL

    @property
    def verdict(self) -> str:
        row, simulation, test = self.headline, self.simulation, self.simulation.test_
        amount = Legend(simulation.samples_.name).amount
        start = f"At a cut-off of {amount(self.cutoff.value)}"
        if not row["tonnes"]:
            sentences = [f"{start}, no realisation has ore in the supported blocks."]
        else:
            sentences = [
                f"{start}, expect {weight(row['tonnes'])} at {amount(row['grade'], True)}."
            ]
            sentences.append(
                f"There are four chances in five that it lies between {weight(row['tonnes_low'])} "
                f"and {weight(row['tonnes_high'])}."
                if simulation.realisations >= ENOUGH_FOR_A_RANGE
                else f"A range of tonnes needs at least {ENOUGH_FOR_A_RANGE} realisations."
            )
        if not test:
            return " ".join(sentences) + (
                f" The ranges could not be tested, which takes {FEWEST_HOLES} holes and 30 samples."
            )
        far = _claimed_over_cut(test.holes[test.holes["is_far"]]) - 1
        miss = (
            f", but far ones were given {abs(far):.0%} too {'much' if far > 0 else 'little'} metal"
        )
        sentences.append(
            f"The 80% ranges held for {self.coverage:.0%} of the held-out {self._noun}"
            f"{miss if abs(far) > TOLERATED_GRADE else ''}."
        )
        if not test.is_blind:
            sentences.append("That test is not blind, as the variogram was fitted to them.")
        return " ".join(sentences)

    def page(self, settings: dict[str, Any]) -> Report:
        simulation, name = self.simulation, self.simulation.samples_.name
        settings = settings | {"Realisations": simulation.realisations, "Seed": simulation.seed}
        page = Report(f"Simulation of {name}", self.verdict, settings, self.standing)
        mean = self.written.writers["mean"].layer()
        raster_map(page, mean, simulation.samples_.xyz, cutoff=self.cutoff.value)
        page.section(
            "Grade and tonnage",
            f"{self.cutoff.reason} Supported blocks alone are counted. Each range runs from the "
            "10th to the 90th percentile of the realisations, widened for the error of the method "
            "itself. It does not allow for faults in the assays, the density or the "
            "domains. This is not a Mineral Resource statement.",
        )
        self._curves(page)
        page.table(self._titled(self.curve))
        if len(self.targets):
            page.section("Targets", "All of a target's blocks count here, supported or not.")
            page.table(self._titled(self.targets))
        if simulation.test_:
            self._held_out(page, simulation.test_)
        if found := Reproduction.of(simulation, self.written.draw):
            _reproduced(page, found, name)
        return page

    def _curves(self, page: Report) -> None:
        curve, name = self.curve, self.simulation.samples_.name
        with page.figure("The mean of the realisations, inside their 80% range.", 2) as plots:
            sides = ("tonnes", "grade"), (1e6, 1), ("Million tonnes", f"Mean grade, {name}")
            for plot, key, scale, label in zip(plots, *sides, strict=True):
                low, high = curve[f"{key}_low"] / scale, curve[f"{key}_high"] / scale
                plot.fill_between(curve["cutoff"], low, high, alpha=0.25, linewidth=0)
                plot.plot(curve["cutoff"], curve[key] / scale, ".-")
                plot.axvline(self.cutoff.value, color="grey", linewidth=0.8)
                plot.set(xlabel=f"Cut-off, {name}", ylabel=label, ylim=(0, None))

    def _titled(self, table: pd.DataFrame) -> pd.DataFrame:
        titles = {
            "tonnes": "Million tonnes",
            "grade": self.simulation.samples_.name,
            "metal": f"Metal, {metal_of(self.unit)[0]}",
        }
        shown = table.iloc[:, :1].rename(columns={"cutoff": "Cut-off", "target": "Target"})
        for key, title in titles.items():
            for end, words in (("", title), ("_low", "from"), ("_high", "to")):
                values = table[key + end] / (1e6 if key == "tonnes" else 1)
                figures = values.map(lambda value: significant(value, 3))
                shown.insert(shown.shape[1], words, figures, allow_duplicates=True)
        return shown

    def _held_out(self, page: Report, test: BlindTest) -> None:
        noun, name = self._noun, self.simulation.samples_.name
        page.section(
            f"Held-out {noun}",
            f"Each fifth of the {noun} was simulated from the rest, and corrected by what the "
            f"other four fifths showed. The far {noun} are the third that lie farthest from "
            "others. The rasters and tonnes have the same correction, from all five.",
        )
        sides = {"Near": [False], "Far": [True], "All": [False, True]}
        page.table(
            [
                {
                    noun.title(): side,
                    "Count": int((rows := test.holes["is_far"].isin(kinds)).sum()),
                    "In the 80% range, %": round(100 * test.holes["is_inside"][rows].mean()),
                    "Before correction": round(100 * test.uncorrected["is_inside"][rows].mean()),
                    "Grade claimed over true": round(_claimed_over_cut(test.holes[rows]), 2),
                    "Before correction ": round(_claimed_over_cut(test.uncorrected[rows]), 2),
                }
                for side, kinds in sides.items()
                if test.holes["is_far"].isin(kinds).any()
            ]
        )
        caption = "Each line is the range that a mean grade was given. Orange dots fell outside it."
        with page.figure(caption, 2) as plots:
            for plot, (is_far, own) in zip(plots, test.holes.groupby("is_far"), strict=False):
                own = own.sort_values("claimed")[:: len(own) // 400 + 1].reset_index()
                plot.vlines(own.index, own["low"], own["high"], color="C0", alpha=0.4)
                plot.scatter(own.index, own["cut"], 7, np.where(own["is_inside"], "C0", "C1"))
                title = f"{'Far' if is_far else 'Near'} {noun}, in order of the grade claimed"
                plot.set(xlabel=title, ylabel=name, xticks=[])


def _claimed_over_cut(holes: pd.DataFrame) -> float:
    """NaN where there is no metal, or where values are signed."""
    cut, claimed = holes["samples"] @ holes[["cut", "claimed"]]
    return claimed / cut if cut > 0 and holes["cut"].min() >= 0 else np.nan


def _reproduced(page: Report, found: Reproduction, name: str) -> None:
    page.section(
        "Histogram and variogram",
        "Realisations are read at points in the supported blocks. Each sample counts by the volume "
        "that lies nearest to it. The variograms are those of normal scores, along the holes and "
        "along copies of the holes that were moved half a spacing aside.",
    )
    shares = np.geomspace(0.999, 0.002, 80)
    with page.figure("The samples are black, and some realisations are blue.", 2) as (left, right):
        quantiles = np.quantile(found.simulated, 1 - shares, axis=0)
        left.plot(quantiles, 100 * shares, color="C0", linewidth=0.7)
        left.plot(np.quantile(found.declustered, 1 - shares), 100 * shares, "k--")
        left.set(xlabel=name, ylabel="Share that reaches it, %", yscale="log")
        left.yaxis.set_major_formatter(lambda value, _: f"{value:g}")
        for lags in found.variograms:
            right.plot(lags.distance, lags.gamma, color="C0", linewidth=0.7)
        right.plot(found.measured.distance, found.measured.gamma, "ko", markersize=4)
        right.set(xlabel="Distance", ylabel="Semivariance", xlim=(0, None), ylim=(0, None))
    page.table(
        [
            {"": title, "Mean": grades.mean(), "Deviation": grades.std()}
            | {f"{share}th percentile": np.percentile(grades, share) for share in (50, 90, 99)}
            for title, grades in (
                ("Declustered samples", found.declustered),
                ("Realisations", found.simulated),
            )
        ]
    )
