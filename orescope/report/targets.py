"""Report parts for ranked targets."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from ..data.layer import Layer
from ..data.legends import Legend
from ..data.rounding import significant
from ..prospectivity.bodies import Body
from ..prospectivity.calibration import NEAR
from ..prospectivity.drilling import Drilling
from ..prospectivity.targets import Targeting
from .maps import label_axes
from .page import Report, Standing, Verdict, area, counted, distance, weight

STATUS_COLOURS = {
    "new": "#009E73",
    "extension": "#E69F00",
    "drilled": "#56B4E9",
    "known ore": "#D55E00",
    "unknown": "#808080",
}
COLOURS = STATUS_COLOURS | {"untested": "#00B7C3"}
MOST_DRAWN = MOST_PAGES = 25
HEADINGS = {
    "rank": "Rank",
    "status": "Status",
    "latitude": "Latitude",
    "longitude": "Longitude",
    "chance": "Chance",
    "tonnes": "Expected ore, Mt",
    "grade": "Its grade",
    "score_mean": "Mean score",
    "uncertainty": "Uncertainty",
    "sensitivity": "Sensitivity to weights",
    "area": "Area, km²",
    "zone_area": "In a zone of, km²",
    "volume": "Volume, million m³",
    "depth_top": "From depth, m",
    "depth_bottom": "To depth, m",
    "hole_distance": "To known ground, m",
    "nearest_hole": "Nearest hole",
    "holes": "Holes in it",
    "skill": "Blind AUC",
    "skill_not_blind": "AUC, not blind",
    "skill_note": "Skill",
}


def legend_of(targeting: Targeting) -> dict[str, Any]:
    """The options of the layer's style."""
    statuses = list(STATUS_COLOURS)
    if targeting.drilling is None and targeting.tested.get("untested"):
        statuses = ["untested"]
    elif targeting.is_regional:
        statuses = ["new", "extension", "known ore"] if targeting.drilling else ["unknown"]
    colours = {status: COLOURS[status] for status in statuses}
    return {"colours": colours, "is_untested": bool(targeting.untested)}


def targets_verdict(targeting: Targeting, table: pd.DataFrame) -> Verdict:
    tested, has_skill = targeting.tested, targeting.calibration.has_skill
    if table.empty:
        is_unfit = targeting.too_small or targeting.too_far or targeting.unlikely
        return Verdict(
            "There are no targets.",
            targeting.rule,
            "What there is of such ground is too small, or too far from data." * bool(is_unfit),
            standing=Standing.PLAIN if has_skill else Standing.FAILED,
        )
    statuses = table["status"].value_counts().items()
    counts = ", ".join(
        counted(count, status) if status == "extension" else f"{count} {status}"
        for status, count in statuses
    )
    found = f"There {'is' if len(table) == 1 else 'are'} {counted(len(table), 'target')}: {counts}."
    if not has_skill:
        advice = "The score showed no skill, so do not spend money on these targets."
        return Verdict(advice, found, standing=Standing.FAILED)
    if targeting.untested:
        why = f"These targets are {targeting.untested}. They carry no chance."
        found = found if targeting.drilling else f"The layer has {counted(len(table), 'target')}."
        return Verdict(why, found, standing=Standing.DOUBTFUL)
    doubt = tested.get("caution", "")
    if "by_metres" not in tested and "judged_by" not in tested:
        doubt = "The score comes with no blind test, so their chances are not known."
    elif not tested.get("scores", {}).get("BLIND", True):
        doubt = "The test of the score was not blind, so these chances may be too high."
    elif not doubt and tested.get("standing") == Standing.DOUBTFUL:
        below = "The score behind them is doubtful, for the reason given under the map."
        doubt = tested.get("carried_by") or below
    standing = Standing.DOUBTFUL if doubt else Standing.GOOD
    return Verdict(_best(targeting, table), found, doubt, standing=standing)


def _best(targeting: Targeting, table: pd.DataFrame) -> str:
    untested = table[table["status"].isin(["new", "extension"])]
    if untested.empty:
        return "No target is on untested ground." * (targeting.drilling is not None)
    best = untested.iloc[0]
    text = (
        f"Test target {best['rank']} first: it is centred {distance(best['hole_distance'])} from "
        "known ground"
    )
    if not targeting.grid.is_3d:
        text += f", and covers {area(best['area'], 2)}"
    if best["chance"] >= 0:
        prize = "holding a deposit" if targeting.tested["unlabelled"] else "ore"
        chance = f"{best['chance']:.0%}"
        text += f", with {_article(chance)} {chance} chance of {prize}"
    if best.get("grade", np.nan) >= 0:
        grade = Legend(targeting.tested["ore_field"]).amount(significant(best["grade"], 2))
        text += f" and an expected {weight(best['tonnes'], 2)} at {grade}"
    return f"{text}."


def _article(percent: str) -> str:
    return "an" if percent.startswith(("8", "11", "18")) else "a"


def _in_words(table: pd.DataFrame) -> pd.DataFrame:
    """In the units of the headings, and with no more figures than an estimate has."""
    millions = table.columns.intersection(["tonnes", "area", "zone_area", "volume"])
    metres = table.columns.intersection(["depth_top", "depth_bottom", "hole_distance"])
    return table.assign(
        **(table[millions] / 1e6),
        **table[metres].round(),
        **table[table.columns.intersection(["latitude", "longitude"])].map("{:.4f}".format),
        chance=table["chance"].map("{:.0%}".format, "ignore"),
    )


def what_was_left_out(targeting: Targeting, unlisted: int) -> str:
    shown_to = targeting.calibration.shown_to or 0
    parts = {
        f"blocks over {shown_to:,.0f} m from data, where no skill was shown": targeting.too_far,
        f"bodies of under {targeting.fewest} blocks": targeting.too_small,
        "untested bodies with less than an even chance": targeting.unlikely,
        "targets past the last rank": unlisted,
    }
    listed = "; ".join(f"{count:,} {words}" for words, count in parts.items() if count)
    return listed and f"Left out: {listed}."


def targets_report(
    targeting: Targeting,
    table: pd.DataFrame,
    bodies: list[Body],
    outlines: np.ndarray,
    verdict: str,
    left_out: str,
) -> Report:
    score, drilling = targeting.score, targeting.drilling
    settings: dict[str, Any] = {"Score": score.name, "Grid": score.grid.describe()}
    settings["Least score"] = targeting.threshold
    if drilling and not drilling.is_deposits:
        settings["A hole tests the ground within, m"] = drilling.reach * drilling.metres
    if score.grid.is_3d:
        settings["Density, t/m³"] = targeting.density
    page = Report("Targets", verdict, settings)
    if bodies:
        parts = shapely.get_parts(outlines, return_index=True)
        page.open_with(targets_map, table, parts, drilling)
        page.text(targeting.rule + _size(targeting))
    if said := targeting.tested.get("verdict"):
        page.text(f"Of the score that they come from: {said}")
    table = _in_words(table)
    if bodies:
        page.section("Ranked targets", _legend(targeting))
        hidden = ["skill_note", "volume", "nearest_hole", *["area", "uncertainty"] * ("z" in table)]
        shown = table[[name for name in HEADINGS if name in table]].dropna(axis=1, how="all")
        hidden += ["zone_area", "uncertainty"] * targeting.is_regional
        page.table(shown.drop(columns=hidden, errors="ignore").rename(columns=HEADINGS))
    page.text(left_out)
    for body, outline, target in zip(
        bodies[:MOST_PAGES], outlines, table.to_dict("records"), strict=False
    ):
        target_page(page, target, outline, *_surroundings(score, body), drilling)
    return page


def _size(targeting: Targeting) -> str:
    return targeting.is_regional * (
        f" Each covers {area(targeting.pegging.most_area * targeting.metres**2, 2)} at most, and "
        "may lie in a larger zone of high ground."
    )


def _legend(targeting: Targeting) -> str:
    legend = "Rank follows the sum of score above the least, so both size and strength count. "
    if targeting.is_regional and targeting.drilling:
        legend += "An extension lies within its own width of known ore. "
    if "overlay" in targeting.tested:
        return legend + "Rules rank the ground, and cannot give the chance of a deposit."
    if targeting.tested.get("unlabelled"):
        return legend + (
            "The chance is that of held-out ground of the same size and score holding a known "
            "deposit, lowered where the target holds none. Ground that was searched in vain has a "
            "lower one still."
        )
    if not targeting.grid.is_3d and (not targeting.drilling or targeting.drilling.is_deposits):
        return legend
    return legend + (
        "An extension is undrilled ground that joins known ore, and a new target stands alone. The "
        f"chance is how often held-out holes cut ore within {NEAR:g} m of ground like its better "
        "half, cut by up to half where it is undrilled. Expected tonnes count each block by its "
        "share of ore; they are not a mineral resource."
    )


def _surroundings(score: Layer, body: Body) -> tuple[np.ndarray, np.ndarray]:
    """The cells' corners in plan, and the highest score over the target's levels."""
    low, high = body.cells.min(axis=0), body.cells.max(axis=0) + 1
    margin = np.array([0, 1, 1]) * max((high - low)[1:].max() * 2 // 3, 12)
    low, high = (low - margin).clip(0), np.minimum(high + margin, score.grid.shape)
    levels, rows, columns = map(slice, low.tolist(), high.tolist(), strict=False)
    step = (high - low)[1:].max() // 300 + 1
    values = np.fmax.reduce(score.read((levels, rows, columns)))[::step, ::step]
    corners = np.moveaxis(np.indices((1, *np.add(values.shape, 1))), 0, -1)[0] * step + low - 0.5
    return score.grid.centres(corners)[..., :2], values


def targets_map(
    report: Report,
    table: pd.DataFrame,
    outlines: tuple[np.ndarray, np.ndarray],
    drilling: Drilling | None,
) -> None:
    """`outlines` are polygons, and the row of the table that each belongs to."""
    from matplotlib.patheffects import withStroke
    from shapely.plotting import plot_polygon

    is_3d, drawn = "z" in table, table.head(MOST_DRAWN)
    caption = f"The first {len(drawn)} targets." if len(drawn) < len(table) else "The targets."
    if drilling:
        caption += f" Dots are {'known deposits' if drilling.is_deposits else 'holes'}."
    with report.figure(caption, 1 + is_3d, height=4.4 if is_3d else 6.5) as axes:
        if drilling:
            low, high = shapely.total_bounds(outlines[0]).reshape(2, 2)
            xyz, margin = drilling.paths.xyz, (high - low).max() / 5
            xyz = xyz[((xyz[:, :2] > low - margin) & (xyz[:, :2] < high + margin)).all(axis=1)]
            xyz = xyz[:: len(xyz) // 5000 + 1]
            shade, size = ("0.35", 3) if drilling.is_deposits else ("0.7", 1)
            for plot, axis in zip(axes, (1, 2), strict=False):
                plot.plot(
                    xyz[:, 0], xyz[:, axis], ".", color=shade, markersize=size, rasterized=True
                )
        for row, target in enumerate(drawn.to_dict("records")):
            colour, polygons = COLOURS[target["status"]], outlines[0][outlines[1] == row]
            for polygon in polygons:  # with its gaps, which are no part of it
                style = {"facecolor": f"{colour}40", "edgecolor": colour, "zorder": 3}
                plot_polygon(polygon, axes[0], add_points=False, **style)
            if is_3d:
                west, _, east, _ = shapely.total_bounds(polygons)
                axes[1].fill_between(
                    [west, east],
                    target["z_bottom"],
                    target["z_top"],
                    facecolor=f"{colour}30",
                    edgecolor=colour,
                    zorder=3,
                )
            for plot, upward in zip(axes, "yz", strict=False):
                plot.text(
                    target["x"],
                    target[upward],
                    target["rank"],
                    ha="center",
                    va="center",
                    weight="bold",
                    path_effects=[withStroke(linewidth=2, foreground="white")],
                    zorder=4,
                )
        for status in drawn["status"].unique():
            axes[0].plot([], [], color=COLOURS[status], label=status)
        axes[0].legend()
        for plot, title, label in zip(
            axes, ("Plan", "Extents, looking north"), ("Northing", "Elevation"), strict=False
        ):
            plot.set_title(title * is_3d)
            label_axes(plot, "Easting", label, "datalim")


def target_page(
    report: Report,
    target: dict[str, Any],
    outline: shapely.Geometry,
    corners: np.ndarray,
    scores: np.ndarray,
    drilling: Drilling | None,
) -> None:
    report.page(f"Target {target['rank']}: {target['status']}")
    if "reasons" in target:
        report.text(f"Lifted most by: {target['reasons']}.")
    if target.get("unfamiliar_share", 0) > 0.2:
        report.caution(
            f"In {target['unfamiliar_share']:.0%} of it, the evidence is unlike any in training."
        )
    facts = {title: target[name] for name, title in HEADINGS.items() if pd.notna(target.get(name))}
    report.table(
        [{title: value for title, value in facts.items() if title not in ("Rank", "Status")}]
    )
    centre = ", ".join(f"{target[axis]:.0f}" for axis in "xyz" if axis in target)
    with report.figure(
        f"The score around it; dots are known ground. Its centre is at {centre}.", height=3.2
    ) as (plot,):
        mesh = plot.pcolormesh(
            *np.moveaxis(corners, -1, 0), scores, cmap="magma_r", rasterized=True
        )
        # A fixed layout, as working one out for every page would double the time.
        plot.figure.set_layout_engine(None)
        plot.set_position((0.12, 0.09, 0.72, 0.88))
        plot.figure.colorbar(mesh, plot.figure.add_axes((0.86, 0.09, 0.022, 0.88)), label="Score")
        plot.set(aspect="equal", xlim=plot.get_xlim(), ylim=plot.get_ylim())
        plot.set_anchor("E")
        wide, high = np.ptp(corners, axis=(0, 1))
        plot.locator_params("x", nbins=3 if wide > 0.8 * high else 1, min_n_ticks=1)
        plot.locator_params("y", nbins=3)
        rings = shapely.get_exterior_ring(shapely.get_parts(outline))
        plot.plot(
            *np.concatenate([np.r_[ring.coords, [[np.nan] * 2]] for ring in rings]).T,
            color=STATUS_COLOURS["new"],
            rasterized=True,
        )
        if drilling:
            xyz = drilling.paths.xyz
            near = (xyz[:, 2] >= target.get("z_bottom", -np.inf)) & (
                xyz[:, 2] <= target.get("z_top", np.inf)
            )
            plot.plot(*xyz[near, :2].T, ".", color="#0072B2", markersize=3, rasterized=True)
