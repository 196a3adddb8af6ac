"""The report of Krige."""

from typing import Any

import numpy as np

from ..blockmodel.checks import CHECKS, bias_caution
from ..data.angles import azimuth_of, dip_of
from ..data.samples import places
from ..feedback import log, some
from ..geostats.grades import Kriging
from ..geostats.orientation import LocalKriging
from ..geostats.safeguards import CONFIDENCE, SafeKriging
from ..io.rasterwriter import RasterWriter
from .maps import raster_map
from .page import Report, Standing, Verdict, written
from .variograms import describe_variogram, variogram_table

CLEAR_GAIN = 0.05  # of the squared error; averaging ellipsoids gains some even on noise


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
