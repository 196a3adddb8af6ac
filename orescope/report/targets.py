"""Report parts for ranked targets."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from ..prospectivity.targets import Drilling
from .page import Report

STATUS_COLOURS = {
    "new": "#009E73",
    "extension": "#E69F00",
    "drilled": "#56B4E9",
    "known ore": "#D55E00",
    "unknown": "#808080",
}
MOST_DRAWN = MOST_PAGES = 25
HEADINGS = {
    "rank": "Rank",
    "status": "Status",
    "score_mean": "Mean score",
    "uncertainty": "Uncertainty",
    "area": "Area, m²",
    "volume": "Volume, m³",
    "depth_top": "From depth, m",
    "depth_bottom": "To depth, m",
    "hole_distance": "To known ground, m",
    "nearest_hole": "Nearest hole",
    "undrilled_share": "Share undrilled",
    "skill": "Blind AUC at that distance",
    "skill_not_blind": "AUC at that distance, not blind",
    "skill_note": "Skill",
}


def targets_verdict(table: pd.DataFrame, threshold: float) -> str:
    if table.empty:
        return (
            f"No body is large enough at a score of {threshold:.3g}. Lower the threshold or the "
            "least size."
        )
    counts = ", ".join(
        f"{count} {status}" for status, count in table["status"].value_counts().items()
    )
    verdict = f"{len(table)} target(s) score {threshold:.3g} or more: {counts}."
    for best in table[table["status"] == "new"].head(1).to_dict("records"):
        verdict += (
            f" The best new one is number {best['rank']}, centred {best['hole_distance']:.0f} m "
            "from known ground"
        )
        skill = best.get("skill", np.nan)
        verdict += (
            f", where the blind AUC is {skill:.2f}."
            if skill >= 0
            else ", a distance at which no blind test was made."
        )
    return verdict


def targets_sections(
    report: Report,
    table: pd.DataFrame,
    outlines: tuple[np.ndarray, np.ndarray],
    drilling: Drilling | None,
) -> None:
    """`outlines` are polygons, and the row of the table that each belongs to."""
    report.section(
        "Ranked targets",
        "Rank follows the sum of score above the threshold, so both size and strength count. A new "
        "target holds no known ore and is mostly undrilled; an extension holds some, but two "
        "thirds of it are undrilled. Distance is from the target's centre.",
    )
    shown = table[[name for name in HEADINGS if name in table]].dropna(axis=1, how="all")
    report.table(shown.drop(columns="skill_note").rename(columns=HEADINGS))
    is_3d, drawn = "z" in table, table.head(MOST_DRAWN)
    caption = f"The first {len(drawn)} targets. Grey dots are samples or known deposits."
    with report.figure(caption, 1 + is_3d, height=4.4) as axes:
        if drilling:
            xyz = drilling.samples.xyz[:: len(drilling.samples) // 5000 + 1]
            xyz = xyz[drilling.grid.holds(drilling.grid.locate(xyz))]
            for plot, axis in zip(axes, (1, 2), strict=False):
                plot.plot(
                    xyz[:, 0], xyz[:, axis], ".", color="0.6", markersize=1.5, rasterized=True
                )
        for row, target in enumerate(drawn.to_dict("records")):
            colour, polygons = STATUS_COLOURS[target["status"]], outlines[0][outlines[1] == row]
            for polygon in polygons:
                axes[0].fill(
                    *polygon.exterior.xy, facecolor=f"{colour}40", edgecolor=colour, zorder=3
                )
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
                    zorder=4,
                )
        for status in drawn["status"].unique():
            axes[0].plot([], [], color=STATUS_COLOURS[status], label=status)
        axes[0].legend()
        for plot, title, label in zip(
            axes, ("Plan", "Extents, looking north"), ("Northing", "Elevation"), strict=False
        ):
            plot.set(title=title, xlabel="Easting", ylabel=label)
            plot.set_aspect("equal", adjustable="datalim")
            plot.locator_params(axis="x", nbins=5)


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
        plot.figure.colorbar(mesh, label="Score")
        plot.set(aspect="equal", xlim=plot.get_xlim(), ylim=plot.get_ylim())
        plot.locator_params(nbins=3)
        rings = shapely.get_exterior_ring(shapely.get_parts(outline))
        plot.plot(
            *np.concatenate([np.r_[ring.coords, [[np.nan] * 2]] for ring in rings]).T,
            color=STATUS_COLOURS["new"],
            rasterized=True,
        )
        if drilling:
            xyz = drilling.samples.xyz
            near = (xyz[:, 2] >= target.get("z_bottom", -np.inf)) & (
                xyz[:, 2] <= target.get("z_top", np.inf)
            )
            plot.plot(*xyz[near, :2].T, ".", color="#0072B2", markersize=3, rasterized=True)
