"""The report of a block model's validation."""

import numpy as np
import pandas as pd

from ..blockmodel.checks import bias, held_back_caution
from ..blockmodel.findings import kriged_domains
from ..blockmodel.validation import Validation
from ..data.layer import Layer
from ..data.legends import Legend
from ..data.samples import hole_spacing
from .maps import raster_map
from .page import Report, Standing, Verdict

# How far the metal claimed may be from the metal cut, as a share. A model fails at twice that.
TOLERATED = {"all": 0.15, "far": 0.3, "ore": 0.15}


def _unit(found: Validation) -> str:
    """What was held out."""
    return "samples" if found.samples.holes is None else "holes"


def _doubts(found: Validation) -> tuple[list[str], bool]:
    """The gravest first, and whether the model has failed."""
    doubts, has_failed, unit = [], False, _unit(found)
    if (claims := found.claims) is not None:
        excess = (claims["claimed"] - claims["cut"]) / claims["cut"].clip(lower=1e-300)
        shortfall = 1 - claims["cut"]["ore"] / claims["claimed"].clip(lower=1e-300)["ore"]
        for part, where in (("all", f"Held-out {unit}"), ("far", f"The farthest {unit}")):
            if abs(excess[part]) > TOLERATED[part]:
                how = "less" if excess[part] > 0 else "more"
                doubts.append(f"{where} have {how} metal than the model claims.")
        if shortfall > TOLERATED["ore"]:
            doubts.append("Rock called ore is poorer than claimed.")
        has_failed = excess["all"] > 2 * TOLERATED["all"] or shortfall > 2 * TOLERATED["ore"]
    if abs(shift := found.bias) > found.tolerance:
        how = "richer" if shift > 0 else "poorer"
        doubts.append(f"The model is {abs(shift):.0f}% {how} than its declustered samples.")
    if not found.test:
        doubts.append(f"No {unit} could be held out, so the model is not tested.")
    elif found.errors["left_out"].rmse >= found.samples.values.std():
        doubts.append(f"It predicts held-out {unit} no better than their average does.")
    if found.test and found.test.seen:
        doubts.append(
            f"This is not fully blind, as the {found.test.seen} may come from the same {unit}."
        )
    return doubts, bool(has_failed)


def validation_verdict(found: Validation) -> Verdict:
    (doubts, has_failed), unit = _doubts(found), _unit(found)
    first = doubts[0] if doubts else f"The model holds up against {unit} that it has not seen."
    if has_failed:
        first = f"{first.removesuffix('.')}: do not quote its tonnes or grades."
    standing = Standing.FAILED if has_failed else Standing.DOUBTFUL if doubts else Standing.GOOD
    if (claims := found.claims) is None:
        return Verdict(first, *(doubts[1:3] or [_errors_or_bias(found)]), standing=standing)
    ratio, ore, amount = claims["ratio"], claims.loc["ore"], Legend(found.layer.name).amount
    metal = "The model claims" if doubts else "It claims"
    metal += f" {ratio['all']:.2f} times the metal that held-out {unit} have"
    if np.isfinite(ratio["far"]):
        metal += f", and {ratio['far']:.2f} times in the farthest third"
    return Verdict(
        first,
        f"{metal}." * bool(np.isfinite(ratio["all"])),
        f"Where it calls rock ore, it claims {amount(ore['claimed'], True)}, and they have "
        f"{amount(ore['cut'], True)}."
        if ore["samples"]
        else f"It calls none of their rock ore, at {amount(found.cutoff.value)}."
        * found.layer.grid.is_3d,
        standing=standing,
    )


def _errors_or_bias(found: Validation) -> str:
    if not found.test:
        return _bias_sentence(found)
    return (
        f"Estimates miss held-out samples by {found.errors['left_out'].rmse:.3g} (RMSE), where the "
        f"samples' own deviation is {found.samples.values.std():.3g}."
    )


def _bias_sentence(found: Validation) -> str:
    return (
        f"The blocks' mean is {abs(found.bias):.1f}% {'above' if found.bias > 0 else 'below'} that "
        f"of the declustered samples, where the tolerance is {found.tolerance:.0f}%."
    ) * bool(np.isfinite(found.bias))


def validation_report(found: Validation) -> Report:
    """Only its verdict and cautions, until `validation_sections` adds the rest."""
    layer = found.layer
    settings = {"Grid": layer.grid.describe(), "Samples": len(found.samples)}
    report = Report(f"Validation of {layer.name}", validation_verdict(found), settings)
    report.open_with(raster_map, layer, found.samples.xyz)
    for doubt in _doubts(found)[0][1:]:
        report.caution(doubt * (doubt not in report.verdict))
    report.caution(held_back_caution(layer.name, {"held_back": found.held_back}))
    return report


def validation_sections(report: Report, found: Validation) -> None:
    _claims(report, found)
    _bias(report, found)
    _swaths(report, found.layer, found.swaths())
    _errors(report, found)


def _claims(report: Report, found: Validation) -> None:
    if not found.test or (claims := found.claims) is None:
        return
    unit = _unit(found)
    method = (
        f"The model was made again {folds} times, each time without a share of the {unit}, and "
        "chose its variogram, orientation and reach without them."
        if (folds := found.test.folds)
        else f"Each of the {unit} was left out in turn."
    )
    report.section(
        f"Held-out {unit}",
        f"{method} A block with no estimate claims no metal. The distance is to the nearest sample "
        f"that the model could use. {found.cutoff.reason}",
    )
    parts = [f"All {unit}", "The nearer two thirds", "The farthest third"]
    parts.append(f"Rock called ore, at {found.cutoff.value:g} or more")
    titles = ["Holes", "Samples", "Mean distance", "Grade claimed", "Grade found", "Their ratio"]
    table = claims.set_axis(titles, axis=1).set_axis(parts)
    table = table if unit == "holes" else table.drop(columns="Holes")
    if found.held_back:
        held = found.test.claims(found.cutoff.value, found.used.values)
        table["The same, with outliers held down"] = held["ratio"].to_numpy()
    report.table(table.reset_index(names="Part"))


def _bias(report: Report, found: Validation) -> None:
    report.section(
        "Bias",
        f"{_bias_sentence(found)} The tolerance is 5%, or up to 15% where a few {_unit(found)} "
        "hold most of the metal, as in a thin body. Declustered samples count by the volume of the "
        "blocks that they are nearest to. Samples crowd into rich ground, so their plain mean is "
        "usually higher. Unsupported blocks are left out, and outliers are held down as they were "
        "for kriging.",
    )
    blocks, samples, zones = found.blocks, found.used, kriged_domains(found.layer)
    near = hole_spacing(samples)
    parts = [
        ("All blocks", blocks, samples.values),
        (f"Within {near:.3g} of a sample", blocks[blocks["distance"] <= near], samples.values),
    ]
    parts += [
        (name, blocks[blocks["domain"] == code], samples.values[samples.domains == code])
        for name, code in (zones.codes if zones else {}).items()
    ]
    report.table(
        [
            {"Part": name, "Share of blocks, %": 100 * len(part) / len(blocks)}
            | bias(part)
            | {"Plain mean of samples": values.mean()}
            for name, part, values in parts
            if len(part)
        ]
    )


def _swaths(report: Report, layer: Layer, swaths: pd.DataFrame) -> None:
    report.section(
        "Swaths", "The blocks should follow the declustered samples, a little more smoothly."
    )
    groups = swaths.groupby("axis", sort=False)
    with report.figure(
        "Means in slices across each axis. Dots are larger with more samples.",
        len(groups),
        height=3.1,
    ) as axes:
        for plot, (axis, slices) in zip(axes, groups, strict=True):
            plot.plot(slices["position"], slices["blocks"], label="Blocks")
            plot.plot(slices["position"], slices["declustered"], "--", label="Declustered")
            sizes = 3 + 30 * slices["sample_count"] / swaths["sample_count"].max()
            plot.scatter(slices["position"], slices["samples"], sizes, "0.6", label="Samples")
            plot.set(xlabel=axis, ylabel=layer.name)
            plot.locator_params(axis="x", nbins=4)
        axes[0].legend()


def _errors(report: Report, found: Validation) -> None:
    report.section(
        "Errors",
        "An error is the estimate of a sample's block less the sample. Holding "
        + ("a sample" if _unit(found) == "samples" else "the whole hole")
        + " out shows what a new one would find. A slope under 1 means that high estimates are "
        f"too high. {_errors_or_bias(found) * bool(found.test)}",
    )
    samples, estimates, errors = found.samples, found.estimates, found.errors
    titles = {"left_out": "Held out", "block": "Included (not blind)"}
    report.table(
        [
            {
                "Test": title,
                "Samples": each.count,
                "Out of reach": len(samples) - each.count,
                "Mean error": each.mean,
                "RMSE": each.rmse,
                "Correlation": each.correlation,
                "Slope": each.slope,
            }
            for name, title in titles.items()
            if (each := errors.get(name))
        ]
    )
    with report.figure(
        "Samples against estimates, up to the 99.5th percentile.", len(estimates), height=3.6
    ) as axes:
        limits, every = np.percentile(samples.values, [0, 99.5]), len(samples) // 10_000 + 1
        for plot, (name, values) in zip(axes, reversed(estimates.items()), strict=True):
            plot.plot(
                values[::every],
                samples.values[::every],
                ".",
                markersize=2,
                alpha=0.4,
                rasterized=True,
            )
            plot.plot(limits, limits, color="C1", linewidth=0.8)
            plot.set(title=titles[name], xlabel="Estimate", ylabel="Sample")
            if np.ptp(limits):
                plot.set(xlim=limits, ylim=limits)
