"""The report of a variogram, and its description in other reports."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.projections import unit_length, unit_name
from ..data.samples import Samples
from ..geostats.experimental import Lags
from ..geostats.fitting import FittedVariogram
from ..geostats.variogram import Variogram, principal_axes
from .page import Report, Standing, Verdict, rounded, written

MOSTLY_NUGGET = 0.8  # of the sill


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
        kept, unit = (
            len(set(fit.longest.ranges)) > 1,
            "samples" if samples.holes is None else "holes",
        )
        page.text(
            f"In left-out {unit}, an anisotropic model changed the "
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
