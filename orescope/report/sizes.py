"""The reports on planned blasts: their size curves, their designs, and Kuz-Ram's calibration."""

from typing import Any

import numpy as np
import pandas as pd

from ..blast.calibration import UNCALIBRATED_WIDTH, KuzRamModel
from ..blast.curves import RosinRammler, Swebrec
from ..blast.design import Designs
from ..blast.forecast import Sieving
from ..blast.fragmentation import Fragmentation
from ..blast.planned import PlannedBlasts
from ..blast.prediction import Prediction
from ..feedback import some
from .charts import plain_ticks
from .page import COLOURS, Report, Standing, Verdict, counted, rounded

MOST_CURVES = 6
MOST_BARS = 20
FEW = 3
LEAST_COVERAGE = 2 / 3
FORMULAS = (
    "Kuz-Ram's x50 is Kuznetsov's equation, with the exponent 19/30 for the explosive's strength. "
    "The uniformity is Cunningham's of 1987, for straight holes with one explosive. The Swebrec "
    "curve is Ouchterlony's of 2005, and ends at the smallest of block size, burden and spacing."
)


def calibration_report(learner: Fragmentation, cautions: list[str], name: str) -> Report:
    blasts, test = learner.blasts_, learner.calibration_test_
    is_doubted = (
        bool(cautions)
        or learner.model_.weights["sizes"].min() < FEW
        or (test is not None and test.is_covered.mean() < LEAST_COVERAGE)
    )
    verdict = Verdict(
        _basis(learner),
        f"Predicted from the others, a past blast's {blasts.size_name} is missed by "
        f"{rounded(100 * test.scores.mae, 2)} cm on average, and {test.is_covered.sum():,} of "
        f"{len(blasts):,} lie in their 90% range."
        if test
        else "One blast cannot be tested against another.",
        standing=Standing.DOUBTFUL if is_doubted else Standing.PLAIN,
    )
    report = Report("Kuz-Ram calibration", verdict, {"Blasts": name})
    report.open_with(_rock_factors, learner)
    for caution in cautions:
        report.caution(caution)
    _calibration(report, learner)
    return report


def prediction_report(learner: Fragmentation, prediction: Prediction) -> Report:
    planned, results, sieving = prediction.planned, prediction.results, prediction.sieving
    marked = len(planned.records.table) - (~results["unfamiliar"]).sum()
    usual = results if results["unfamiliar"].all() else results[~results["unfamiliar"]]
    verdict = Verdict(
        f"{'From blast to blast, the' if len(usual) > 1 else 'The'} predicted x50 is "
        f"{_span(100 * usual['x50'])} cm, P80 is {_span(100 * usual['p80'])} cm, and "
        f"{_span(usual['oversize_pct'].round(1))}% of the rock is over {sieving.oversize:g} m.",
        _basis(learner),
        f"Do not rely on the {counted(marked, 'blast')} marked as unfamiliar." if marked else "",
        standing=Standing.DOUBTFUL if marked or _is_uncalibrated(learner) else Standing.PLAIN,
    )
    report = Report("Predicted fragmentation", verdict, _settings(planned, sieving))
    report.open_with(_curves, prediction)
    report.section("Each blast", "Sizes are in centimetres, with their 90% range.")
    report.table(
        pd.DataFrame(
            {
                "Blast": planned.labels,
                "P20": 100 * results["p20"],
                "x50": _with_range(results, "x50"),
                "P80": _with_range(results, "p80"),
                "Uniformity": results["uniformity"],
                "Oversize, %": results["oversize_pct"].round(1),
                "Fines, %": results["fines_pct"].round(1),
                "Unfamiliar": results["unfamiliar"],
            }
        )
    )
    _reasons(report, "Why blasts are marked", planned, results["reason"], results["unfamiliar"])
    _close(report, learner, planned, sieving)
    return report


def design_report(learner: Fragmentation, designs: Designs) -> Report:
    planned, results, target, costs = (
        designs.planned,
        designs.results,
        designs.target,
        designs.costs,
    )
    found, count = results[~results["no_design"]], len(planned.records.table)
    aim = f"{target.words}, with a chance of {target.chance:.0%}"
    verdict = Verdict(
        f"For {len(found):,} of {counted(count, 'blast')}, a design gives {aim}."
        if len(found)
        else f"No familiar design gives {aim}.",
        f"The designs cost {_span(found['cost_m3'], 3)} for each m³, where those blasts as planned "
        f"cost {_span(found['planned_cost_m3'], 3)}."
        if len(found)
        else "",
        _basis(learner),
        standing=Standing.FAILED
        if not len(found)
        else Standing.DOUBTFUL
        if len(found) < count or _is_uncalibrated(learner)
        else Standing.PLAIN,
    )
    prices = {"A metre drilled": costs.drilling, "A kg of explosive": costs.explosive}
    settings = _settings(planned, designs.sieving) | prices | {"Priming a hole": costs.hole}
    del settings["Fines, m"]
    report = Report("Blast design", verdict, settings)
    report.open_with(_changes, designs)
    report.caution(
        "The search knows nothing of flyrock, vibration, timing or wall damage. Have a blasting "
        "engineer check each design, and confirm it with a trial blast."
    )
    report.section("Each blast", "Lengths are in metres. The hole and the bench are as planned.")
    headings = {
        "new_burden_m": "Burden",
        "new_spacing_m": "Spacing",
        "new_stemming_m": "Stemming",
        "new_charge_kg": "Charge, kg",
        "new_pf_kg_m3": "Powder factor, kg/m³",
        "chance_pct": "Chance, %",
        "cost_m3": "Cost a m³",
    }
    table = results[list(headings)].rename(columns=headings)
    table.insert(0, "Blast", planned.labels)
    report.table(table)
    _reasons(report, "Blasts with no design", planned, results["design_note"], results["no_design"])
    _close(report, learner, planned, designs.sieving)
    return report


def _reasons(
    report: Report, heading: str, planned: PlannedBlasts, reasons: pd.Series, is_marked: pd.Series
) -> None:
    if is_marked.any():
        report.section(heading)
        report.table(pd.DataFrame({"Blast": planned.labels, "Reason": reasons})[is_marked])


def _is_uncalibrated(learner: Fragmentation) -> bool:
    return not learner.model_.site_names


def _basis(learner: Fragmentation) -> str:
    """What the sizes rest on."""
    model = learner.model_
    if _is_uncalibrated(learner):
        return (
            "This is Kuz-Ram with no past blasts, which can be wrong by a factor of "
            f"{np.exp(UNCALIBRATED_WIDTH):.1f} either way."
        )
    blasts = counted(int(model.weights["sizes"].sum()), "past blast")
    if not isinstance(model, KuzRamModel):
        return f"The model learned from {blasts}."
    return (
        f"From {blasts}, Kuz-Ram's rock factor is {_span(model.weights['rock_factors'])}, and its "
        f"90% range is a factor of {_span(np.exp(model.weights['site_widths']))} either way."
    )


def _span(values: Any, figures: int = 2) -> str:
    return " to ".join(dict.fromkeys(rounded(each, figures) for each in (min(values), max(values))))


def _with_range(results: pd.DataFrame, name: str) -> list[str]:
    sizes = 100 * results[[name, f"{name}_low", f"{name}_high"]].to_numpy()
    return [f"{size:.1f} ({low:.0f} to {high:.0f})" for size, low, high in sizes]


def _settings(planned: PlannedBlasts, sieving: Sieving) -> dict[str, Any]:
    return {
        "Blasts": planned.records.table.name,
        "Method": planned.model.method,
        "Curve": sieving.curve,
        "Oversize, m": sieving.oversize,
        "Fines, m": sieving.fines,
    } | {name.capitalize(): each for name, each in planned.records.described().items()}


def _close(
    report: Report, learner: Fragmentation, planned: PlannedBlasts, sieving: Sieving
) -> None:
    if faults := planned.records.fault_lines():
        report.section("Rows left out")
        report.table([{"Fault": fault} for fault in faults])
    if hasattr(learner, "blasts_"):
        _calibration(report, learner)
    report.section("How the curve is drawn", FORMULAS)
    if sieving.uniformity:
        report.text(f"The uniformity was given as {sieving.uniformity:g}.")
    elif "uniformity_shifts" in planned.model.weights:
        report.text("The uniformity is corrected from past blasts that have both x50 and P80.")
    else:
        report.text(
            "No past blast has both x50 and P80, so the uniformity is not checked, and its error "
            "is assumed. Oversize and fines depend on it most. Record both sizes to correct it."
        )
    if planned.lacking_ratios and not sieving.uniformity:
        report.caution(f"The uniformity takes a usual {some(planned.lacking_ratios)}.")


def _curves(report: Report, prediction: Prediction) -> None:
    """The familiar blasts come first, from the finest to the coarsest."""
    forecast, results, sieving = prediction.forecast, prediction.results, prediction.sieving
    rows = np.flatnonzero(~results["unfamiliar"] | results["unfamiliar"].all())
    rows = rows[np.argsort(results["x50"].to_numpy()[rows])]
    rows = rows[np.unique(np.linspace(0, len(rows) - 1, MOST_CURVES).round().astype(int))]
    labels, middle = prediction.planned.labels, rows[len(rows) // 2]
    shares = np.r_[0.003, np.linspace(0.01, 0.99, 50), 0.997]
    curves: dict[str, RosinRammler | Swebrec] = {
        "Rosin-Rammler": forecast.rosin_rammler,
        "Swebrec": forecast.swebrec,
    }
    sizes = {
        name: 100 * np.array([curve.size(share)[rows] for share in shares]).T
        for name, curve in curves.items()
    }
    chosen = next(name for name, curve in curves.items() if curve is forecast.curve)
    spread = np.array([forecast.spread(share)[middle] for share in shares])
    caption = (
        "Left: up to six blasts, from the finest to the coarsest. Right: the middle one on both "
        "curves. Where the two differ, the result is uncertain. The fines are always read from the "
        "Swebrec curve."
    )
    with report.figure(caption, 2, height=3.8) as (every, one):
        for row, each in zip(rows, sizes[chosen], strict=True):
            every.plot(each, 100 * shares, label=labels[row].lstrip("_"))
        for name, each in sizes.items():
            style = "-" if name == chosen else "--"
            one.plot(each[len(rows) // 2], 100 * shares, style, label=name)
        own = sizes[chosen][len(rows) // 2]
        one.fill_betweenx(
            100 * shares, own / spread, own * spread, color="0.88", label="90% range", zorder=0
        )
        for plot, title in ((every, chosen), (one, labels[middle])):
            plot.set(title=title, xscale="log", xlabel="Size, cm", ylabel="Passing, %")
            least = min(100 * sieving.fines, sizes[chosen][:, 6].min()) / 2
            plot.set(xlim=(least, max(200 * sieving.oversize, sizes[chosen].max())), ylim=(0, 100))
            plain_ticks(plot.xaxis)
            for name, size in (("Fines", sieving.fines), ("Oversize", sieving.oversize)):
                plot.axvline(100 * size, color="grey", linewidth=0.6, linestyle=":")
                plot.text(105 * size, 30, name, rotation=90, color="grey")
            plot.legend(loc="upper left", frameon=True, edgecolor="none", framealpha=1)


def _changes(report: Report, designs: Designs) -> None:
    results, labels = designs.results[:MOST_BARS], designs.planned.labels[:MOST_BARS]
    place = np.arange(len(results))
    caption = "Each blast as planned, and as designed."
    if len(designs.results) > MOST_BARS:
        caption += f" The first {MOST_BARS} are shown."
    with report.figure(caption, 2, height=1.5 + 0.22 * len(place)) as (chances, costs):
        for plot, name, label in (
            (chances, "chance_pct", "Chance of meeting the target, %"),
            (costs, "cost_m3", "Cost for each m³"),
        ):
            old, new = results[f"planned_{name}"], results[name]
            plot.hlines(place, old, new, color="0.8", zorder=0)
            plot.plot(
                old, place, "o", color="grey", fillstyle="none", label="Planned", clip_on=False
            )
            plot.plot(new, place, "o", color=COLOURS[0], label="Designed", clip_on=False)
            plot.set(xlabel=label, ylim=(len(place) - 0.5, -0.5))
            plot.set_yticks(place, labels)
        chances.axvline(100 * designs.target.chance, color="grey", linewidth=0.6, linestyle=":")
        chances.set_xlim(0, 100)
        costs.set_xlim(0, 1.1 * costs.get_xlim()[1])
        chances.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)


def _own_factors(learner: Fragmentation) -> tuple[np.ndarray, np.ndarray]:
    """The rock factor that each past blast gives by itself, and the one of its site."""
    model, blasts = learner.model_, learner.blasts_
    assert isinstance(model, KuzRamModel)
    return blasts.measured / model.unit_size(blasts), model.rock_factors(blasts)


def _rock_factors(report: Report, learner: Fragmentation) -> None:
    own, fitted = _own_factors(learner)
    spread = np.exp(learner.model_.weights["site_widths"][learner.blasts_.sites])
    order = np.argsort(learner.blasts_.sites, kind="stable")
    edges = np.arange(len(own) + 1) + 0.5
    caption = "Each dot is the rock factor that would have predicted one past blast exactly."
    with report.figure(caption) as (plot,):
        low, high = (fitted / spread)[order], (fitted * spread)[order]
        plot.stairs(high, edges, baseline=low, fill=True, color="0.88", label="90% range")
        plot.stairs(fitted[order], edges, baseline=None, color="grey", label="Calibrated")
        plot.plot(edges[1:] - 0.5, own[order], "o", color=COLOURS[0])
        plot.set(xlabel="Past blast", ylabel="Rock factor", ylim=(0, 1.2 * max(*high, *own)))
        plot.locator_params("x", integer=True, min_n_ticks=1)
        plot.legend(loc="lower left", ncols=2)


def _calibration(report: Report, learner: Fragmentation) -> None:
    blasts, test = learner.blasts_, learner.calibration_test_
    report.section(
        "The past blasts",
        "The rock factor starts from its usual value, and moves towards what the past blasts show. "
        "The range narrows as blasts are added, if they agree.",
    )
    table = {
        "Site": np.array(blasts.site_names)[blasts.sites],
        f"Measured {blasts.size_name}, cm": 100 * blasts.measured,
        "Its own rock factor": _own_factors(learner)[0],
    }
    if test:
        table["Predicted from the others, cm"] = 100 * test.scores.predicted
        table["In that range"] = test.is_covered
    report.table(pd.DataFrame(table).drop(columns=[] if any(blasts.site_names) else "Site"))
