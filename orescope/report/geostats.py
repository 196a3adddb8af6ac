"""Report parts for variograms and kriging."""

from typing import Any

import numpy as np
import pandas as pd

from ..blockmodel.checks import CHECKS, bias_caution
from ..data.angles import azimuth_of, dip_of
from ..data.projections import unit_length, unit_name
from ..data.samples import Samples, places
from ..feedback import log, some
from ..geostats.experimental import Lags
from ..geostats.fitting import FittedVariogram
from ..geostats.grades import Kriging
from ..geostats.orientation import LocalKriging
from ..geostats.safeguards import CONFIDENCE, SafeKriging
from ..geostats.variogram import Variogram, principal_axes
from ..io.rasters import RasterWriter
from .maps import raster_map
from .page import Report, Standing, Verdict, rounded, written

MOSTLY_NUGGET = 0.8  # of the sill
CLEAR_GAIN = 0.05  # of the squared error; averaging ellipsoids gains some even on noise


def describe_variogram(variogram: Variogram, is_3d: bool) -> str:
    longest = variogram.longest
    ranges = longest.ranges[: 3 if is_3d else 2]
    reach = f"{written(ranges[0])} in every direction"
    if len(set(ranges)) > 1:
        dip = f", dip {longest.angles[1]:.0f}" if is_3d else ""
        across = " and ".join(map(written, ranges[1:]))
        reach = (
            f"{written(ranges[0])} toward azimuth {longest.angles[0]:.0f}{dip}, and {across} across"
        )
    return f"a range of {reach}; the nugget is {variogram.nugget / variogram.sill:.0%} of the sill"


def variogram_table(report: Report, variogram: Variogram, is_3d: bool) -> None:
    rows: list[dict[str, Any]] = [{"Structure": "nugget", "Partial sill": variogram.nugget}]
    rows += [
        {
            "Structure": structure.model,
            "Partial sill": structure.sill,
            "Ranges": structure.ranges[: 3 if is_3d else 2],
            "Azimuth, dip, roll" if is_3d else "Azimuth": structure.angles[: 3 if is_3d else 1],
        }
        for structure in variogram.structures
    ]
    report.table(rows)


def _unit(is_3d: bool) -> str:
    """What is left out in a test."""
    return "holes" if is_3d else "samples"


def describe_orientation(part: Any, is_3d: bool) -> str:
    """Of one domain's estimator."""
    local = getattr(part, "kriging", None)
    if not isinstance(local, LocalKriging):
        return "The estimate follows the variogram alone, with no local orientation."
    if local.gain is None:
        return "The estimate follows the orientation that was given."
    if local.gain < CLEAR_GAIN:
        return "No one orientation stands out, so the estimate averages several."
    axis, is_rod = local.commonest()
    axis = axis * (-1 if (axis[2] > 0) == is_rod else 1)
    bearing, angle = azimuth_of(axis), abs(dip_of(axis))
    shape = (
        f"runs towards {bearing % 180:.0f}"
        if not is_3d
        else f"plunges {angle:.0f} towards {bearing:.0f}"
        if is_rod
        else f"dips {90 - angle:.0f} towards {bearing:.0f}"
    )
    return (
        f"The estimate follows a local orientation, which most often {shape}. That lowered the "
        f"squared error in left-out {_unit(is_3d)} by {local.gain:.0%}, a figure that is not "
        "fully blind."
    )


def describe_extrapolation(part: Any, is_3d: bool) -> str:
    if not isinstance(part, SafeKriging):
        search = part.search
        return (
            f"Kriging is plain, and searches to {written(search.radii)} at angles "
            f"{written(search.angles)}."
        ) + (
            f" No block over {written(search.extrapolation)} from a sample is estimated."
            if search.extrapolation
            else ""
        )
    limits = part.extrapolation
    unit = _unit(is_3d)
    basis = (
        f"Held-out {unit} set these"
        if limits.is_tested
        else f"The {unit} are too few to test these"
    )
    return (
        f"Outside the {unit}, the estimate falls to the local mean over {limits.fade:.3g} map "
        f"units, and ends at {limits.reach:.3g}. {basis} distances."
    )


def describe_outliers(kriging: Kriging) -> str:
    values, held = kriging.samples_.values, kriging.held_
    if not (count := int((held < values).sum())):
        return ""
    worst = np.argmax(values - held)
    return (
        f"{count} outlier(s) of {kriging.samples_.name} have no support from other samples, and "
        f"are held down, the highest from {written(values[worst])} to {written(held[worst])}. That "
        f"holds back {1 - held.sum() / values.sum():.1%} of the metal in the samples."
    )


def log_kriging(kriging: Kriging, classes: dict[int, str], is_3d: bool) -> None:
    samples = kriging.samples_
    if merged := len(samples) - len(np.unique(places(samples.xyz))):
        log.info(
            "%s: %d samples share a place with another, and are averaged.", samples.name, merged
        )
    for code, part in kriging.parts_.items():
        where = f" in {classes[code]}" if classes[code] else ""
        log.info(
            "Kriging %s%s, with %s. %s %s",
            samples.name,
            where,
            describe_variogram(part.variogram, is_3d),
            describe_orientation(part, is_3d),
            describe_extrapolation(part, is_3d),
        )
    if outliers := describe_outliers(kriging):
        log.info("%s", outliers)
    if empty := [label for code, label in classes.items() if code not in kriging.parts_]:
        log.warning("%s has no samples in %s, whose blocks stay empty.", samples.name, some(empty))


def _kriging_verdict(written_by_name: dict[str, dict[str, RasterWriter]]) -> Verdict:
    estimates = [each["estimate"] for each in written_by_name.values()]
    first, grid = estimates[0], estimates[0].grid
    cells = "blocks" if grid.is_3d else "cells"
    made = f"{first.name} is estimated in {first.count:,} of {grid.size:,} {cells}"
    made += "".join(f", and {each.name} in {each.count:,}" for each in estimates[1:])
    if confidence := next(iter(written_by_name.values())).get("confidence"):
        made += (
            f"; {np.mean(confidence.subsample >= 2):.0%} of these have high or medium confidence"
        )
    biases = [bias_caution(each.name, each.findings[CHECKS]) for each in estimates]
    held = "; ".join(
        f"{share:.1f}% of the {each.name}"
        for each in estimates
        if (share := each.findings[CHECKS].get("held_back"))
    )
    return Verdict(
        f"{made}.",
        held and f"Outliers that no other sample supports are held down, which removes {held}.",
        next(filter(None, biases), "Run Validate blocks before you quote it."),
        standing=Standing.DOUBTFUL if any(biases) else Standing.PLAIN,
    )


def _estimate_map(report: Report, estimate: RasterWriter, samples: np.ndarray) -> None:
    raster_map(report, estimate.layer(), samples)


def kriging_report(
    fitted: dict[str, Kriging],
    written_by_name: dict[str, dict[str, RasterWriter]],
    classes: dict[int, str],
    settings: dict[str, Any],
) -> Report:
    estimates = [each["estimate"] for each in written_by_name.values()]
    grid = estimates[0].grid
    page = Report("Kriging", _kriging_verdict(written_by_name), settings)
    page.open_with(_estimate_map, estimates[0], next(iter(fitted.values())).samples_.xyz)
    for each, kriging in zip(estimates, fitted.values(), strict=True):
        for caution in (bias_caution(each.name, each.findings[CHECKS]), describe_outliers(kriging)):
            page.caution(caution * (caution not in page.verdict))
    for name, kriging in fitted.items():
        samples = kriging.samples_
        for code, part in kriging.parts_.items():
            values = samples.values[samples.domains == code] if classes[code] else samples.values
            page.section(
                f"{name} in {classes[code]}" if classes[code] else name,
                f"There are {len(values):,} samples, with a mean of {written(values.mean())}. A "
                f"block takes up to {part.search.neighbours}. "
                + describe_extrapolation(part, grid.is_3d),
            )
            page.text(describe_orientation(part, grid.is_3d))
            variogram_table(page, part.variogram, grid.is_3d)
        if confidence := written_by_name[name].get("confidence"):
            shares = np.bincount(confidence.subsample.astype(int), minlength=len(CONFIDENCE))
            page.table(
                [
                    {"Confidence": label, f"Share of the {name} estimates, %": 100 * share}
                    for label, share in zip(
                        CONFIDENCE.values(), shares / (shares.sum() or 1), strict=True
                    )
                ]
            )
    return page


def variogram_verdict(fit: FittedVariogram, samples: Samples) -> Verdict:
    reach, unit = fit.longest.ranges[0], unit_name(unit_length(samples.crs))
    described = f"{samples.name} has {describe_variogram(fit, samples.is_3d)}."
    if reach >= fit.experimental.omnidirectional().distance.max():
        doubt = "The variogram still rises at the longest lag: there is a trend, and the range is "
        return Verdict(f"{doubt}a lower bound.", described, standing=Standing.DOUBTFUL)
    if fit.nugget > MOSTLY_NUGGET * fit.sill:
        doubt = "Even close samples differ widely, so no estimate will be good locally."
        return Verdict(doubt, described, standing=Standing.DOUBTFUL)
    plain = f"A sample says nothing about ground that is over {rounded(reach, 2)} {unit} away."
    return Verdict(plain, described)


def variogram_report(
    fit: FittedVariogram,
    samples: Samples,
    table: pd.DataFrame,
    verdict: str,
    settings: dict[str, Any],
) -> Report:
    page = Report(f"Variogram of {samples.name}", verdict, settings)
    variogram_plots(page, fit, samples.is_3d)
    if fit.capped_at is not None:
        page.text(
            "A few very high values would swamp the pairs, so values were capped at "
            f"{fit.capped_at:.4g} (the 99th percentile), and their correlogram is scaled to "
            "the full variance. Kriging itself uses them uncapped."
        )
    if fit.gain is not None:
        kept = len(set(fit.longest.ranges)) > 1
        page.text(
            f"In left-out {_unit(samples.holes is not None)}, an anisotropic model changed the "
            f"squared error by {-fit.gain:+.1%}. "
            + ("It is kept." if kept else "That is no clear gain, so the model is isotropic.")
        )
    page.section("Model", "Ranges are practical ranges in map units, and angles follow GSLIB.")
    variogram_table(page, fit, samples.is_3d)
    page.section("Measured, in all directions")
    page.table(table.rename(columns=str.capitalize))
    return page


def variogram_plots(report: Report, fit: FittedVariogram, is_3d: bool) -> None:
    variogram, experimental = fit, fit.experimental
    longest = variogram.longest
    names = (
        ["Major axis", "Semi-major axis", "Minor axis"] if is_3d else ["Major axis", "Minor axis"]
    )
    if len(set(longest.ranges)) == 1:
        names = ["North", "East", "Vertical"][: len(names)]
    panels = [("All directions", experimental.omnidirectional(), None)]
    if len((downhole := experimental.downhole()).pairs):
        panels.append(("Down the hole", downhole, None))
    panels += [
        (name, experimental.along(axis), axis)
        for name, axis in zip(names, principal_axes(longest.angles), strict=False)
    ]

    caption = (
        "Dots are measured, and larger with more pairs. Lines are the model; the dashed line is "
        "its sill."
    )
    with report.panels(caption, len(panels), 3, 2.8) as axes:
        for plot, (title, lags, axis) in zip(axes, panels, strict=True):
            if axis is None:
                _mixed(plot, fit, lags, same_hole=title == "Down the hole")
            else:
                distance = np.linspace(1e-6, experimental.edges[-1], 200)
                plot.plot(distance, variogram.gamma(distance[:, None] * axis), color="C1")
            plot.scatter(lags.distance, lags.gamma, 4 + 40 * lags.pairs / (lags.pairs + 300))
            plot.axhline(variogram.sill, color="grey", linestyle="--", linewidth=0.8)
            plot.set(
                title=title,
                xlabel="Distance",
                ylabel="Semivariance",
                xlim=(0, None),
                ylim=(0, None),
            )


def _mixed(plot: Any, fit: FittedVariogram, lags: Lags, same_hole: bool) -> None:
    """The model averaged over the directions that the pairs really have."""
    parts = fit.experimental.by_direction(same_hole)
    sums = np.bincount(parts.number, parts.pairs * fit.gamma(parts.vectors))
    plot.plot(
        np.r_[0, lags.distance],
        np.r_[fit.nugget, sums[lags.number] / lags.pairs],
        color="C1",
    )
