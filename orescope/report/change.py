"""The report on cut and fill between two DEMs."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.layer import Layer
from ..data.projections import unit_length
from ..data.rounding import round_size
from ..terrain.change import Change
from ..terrain.coregistration import DOME, TILT
from ..terrain.detection import LIMIT
from ..terrain.noise import some_of
from .maps import Key, draw_plan, thinned
from .page import Report, Standing, Verdict, area, counted, distance, rounded, volume

COLOURS = "#b2182b #ef8a62 #fddbc7 #e6e6e6 #d1e5f0 #67a9cf #2166ac".split()  # noqa: SIM905
LITTLE_STABLE = 0.35  # of the ground; below this, changed ground may pass for stable
MOST_LISTED = 25


def depth_scale(change: Change) -> float:
    """A round number of metres that takes in nearly all of the change."""
    depths = np.abs(some_of(change.difference.less(change.level), change.counted))
    return round_size(max(np.percentile(depths, 95) if len(depths) else change.limit, 0.01))


def change_report(
    change: Change, is_given: bool, settings: dict[str, Any], in_full: bool
) -> Report:
    """`is_given` if the user outlined the stable ground. Unless `in_full`, it has no figures."""
    share = change.stable.sum() / np.count_nonzero(change.difference.counts)
    names = {"Before": change.names[0], "After": change.names[1], "Grid": change.grid.describe()}
    page = Report("Terrain change", _verdict(change, share, is_given), names | settings)
    if (cut_off := change.areas[change.areas["incomplete"]]).size:
        page.caution(
            f"{counted(len(cut_off), 'area')} with {volume(cut_off['volume_m3'].sum())} "
            f"{'reaches' if len(cut_off) == 1 else 'reach'} the edge of a DEM, or a gap in one. "
            "Ground beyond that is not counted, so the true volume may be greater."
        )
    if in_full:
        page.open_with(_map, change)
        _volumes(page, change)
        _alignment(page, change, share)
        _errors(page, change)
    return page


def _amount(cubic_metres: float, error: float) -> str:
    return f"{volume(cubic_metres)} (± {volume(error, 2)})"


def _verdict(change: Change, share: float, is_given: bool) -> Verdict:
    doubt = (
        f"Only {share:.0%} of the ground seems stable, so the alignment may be wrong. Give "
        "polygons of stable ground."
    ) * bool(share < LITTLE_STABLE and not is_given)
    limit = f"The limit of detection is about {rounded(change.limit, 2)} m."
    if not len(change.areas):
        return Verdict("No change stands out from the noise of these two DEMs.", limit)
    cut, fill = (
        _amount(amount, error) if amount else "nothing"
        for amount, error in ((change.cut, change.cut_error), (change.fill, change.fill_error))
    )
    return Verdict(
        f"Between the two dates, {cut} was cut and {fill} was filled, in "
        f"{counted(len(change.areas), 'area')}.",
        doubt or limit,
        standing=Standing.DOUBTFUL if doubt else Standing.PLAIN,
    )


def _map(page: Report, change: Change) -> None:
    heights = change.difference.less(change.level) * change.counted
    heights[change.difference.counts == 0] = np.nan
    deep, some = depth_scale(change) * np.array([0.5, 0.2])
    depths = f"over {deep:g} m", f"{some:g} to {deep:g} m", f"up to {some:g} m"
    labels = [*(f"cut {each}" for each in depths), "none", *(f"fill {e}" for e in depths[::-1])]
    key = Key("Change", [-deep, -some, -1e-9, 1e-9, some, deep], COLOURS, labels)
    layer = thinned(Layer.of("change", change.blocks, heights))
    with page.figure("Cut and fill, with their thin margins.", height=5.6) as (plot,):
        draw_plan(plot, layer, key.paint(layer.read(layer.grid.whole)[0]), np.zeros((0, 3)), "")
        key.draw(plot)


def _volumes(page: Report, change: Change) -> None:
    page.section(
        "Volumes",
        "The true volume should lie within the error 19 times in 20. A volume includes the thin "
        "margin around its area, where no single cell passes the limit of detection. Volumes are "
        "as they lie: broken rock takes more room than it did in the ground.",
    )
    sizes = change.areas.groupby("kind")["area_m2"].sum().reindex(["cut", "fill"], fill_value=0)
    totals = {
        "": ["Cut", "Fill", "Fill less cut"],
        "Volume, m³": [change.cut, change.fill, change.fill - change.cut],
        "Error, m³": [change.cut_error, change.fill_error, change.net_error],
        "Area": [*map(area, sizes), None],
    }
    page.table(pd.DataFrame(totals))
    if len(change.areas):
        page.text("The largest areas:")
        titles = {
            "rank": "Rank",
            "kind": "Kind",
            "volume_m3": "Volume, m³",
            "error_m3": "Error, m³",
            "area_m2": "Area, m²",
            "mean_change_m": "Mean, m",
            "max_change_m": "Greatest, m",
            "incomplete": "Reaches an edge",
        }
        page.table(change.areas[list(titles)].head(MOST_LISTED).rename(columns=titles))


def _alignment(page: Report, change: Change, share: float) -> None:
    found, (east, north, up) = change.alignment, change.shift
    left = np.sqrt(np.mean(some_of(change.difference.less(change.level), change.stable) ** 2))
    moves = [
        f"{rounded(abs(size), 2)} m {ways[bool(size < 0)]}"
        for size, ways in (
            (east, ("east", "west")),
            (north, ("north", "south")),
            (up, ("higher", "lower")),
        )
        if abs(size) >= 0.001
    ]
    surface = found.with_surface(DOME).surface
    tilt = 2000 * np.hypot(*surface[1:TILT] / _spacing(change) / change.grid.shape[1:])
    dome = -surface[TILT:-1].sum()  # the middle, above the corners
    bend = "dome" if dome > 0 else "bowl"
    page.section(
        "Alignment",
        (
            f"The later DEM lay {', '.join(moves)}, and was moved back. "
            if moves
            else "The later DEM was not moved. "
        )
        + f"It was turned by {rounded(np.degrees(abs(found.turn)), 2)}°. " * bool(found.turn)
        + f"It was tilted by {rounded(tilt, 2)} m per km. " * bool(tilt)
        + f"A {bend} of {rounded(abs(dome), 2)} m was taken out. " * bool(dome)
        + f"Stable ground is {share:.0%} of the map. There, the DEMs differed by "
        f"{rounded(change.misfit, 2)} m (RMS), and now differ by {rounded(left, 2)} m.",
    )


def _spacing(change: Change) -> np.ndarray:
    return change.grid.spacing[1:] * unit_length(change.grid.crs)


def _errors(page: Report, change: Change) -> None:
    side = change.block * np.sqrt(_spacing(change).prod())
    half, end = (distance(side * change.correlation.reach(level)) for level in (0.5, 0.05))
    page.section(
        "Limit of detection",
        f"On stable ground, 19 cells in 20 differ by less than this limit. It "
        f"{'grows' if change.scatter.terms[1] else 'does not grow'} with slope. Errors of near "
        f"cells are alike: their correlation is under a half at {half}, and is gone at {end}. "
        "The errors of the volumes allow for that."
        + f" These DEMs are large, so areas and limits are for blocks of {change.block} x "
        f"{change.block} cells." * (change.block > 1),
    )
    heights, errors, squares = (
        some_of(each, change.stable)
        for each in (
            change.difference.less(change.level),
            change.errors,
            change.difference.roughness[0],
        )
    )
    slopes = np.degrees(np.arctan(np.sqrt(squares)))
    classes = np.array_split(np.argsort(slopes, kind="stable"), min(12, len(slopes) // 50 + 1))
    with page.figure("The differences on stable ground.", 2, height=3) as (spread, steep):
        spread.hist(heights, np.linspace(-2.5, 2.5, 61) * change.limit)
        spread.set(xlabel="After less before, m", ylabel="Cells")
        middles = [np.median(slopes[rows]) for rows in classes]
        measured = [np.percentile(np.abs(heights[rows]), 95) for rows in classes]
        steep.plot(middles, measured, "o", label="Measured")
        steep.plot(middles, [LIMIT * errors[rows].mean() for rows in classes], label="Used")
        steep.set(xlabel="Slope, degrees", ylabel="Limit of detection, m")
        steep.set_ylim(0, 1.3 * max(*measured, change.limit))
        steep.legend(loc="lower right")
