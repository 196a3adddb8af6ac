"""The report of Plan holes, and the driller's sheet."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..data.legends import Legend
from ..planning.programme import Programme
from ..planning.replay import AVERAGE, KRIGED, PLAN, SHARE, Replay
from .maps import label_axes, looking
from .page import Report, Standing, counted, rounded

MOST_SECTIONS = 40
CHANCES = [0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 1.0]
PLANNED, ORE = "#008a45", "#b2182b"
TOLERATED_PROMISE = 0.25
SHEET = {
    "hole": "hole",
    "x": "easting",
    "y": "northing",
    "z": "elevation",
    "azimuth": "grid_azimuth",
    "dip": "dip",
    "length": "length_m",
    "pad": "pad",
    "ore_from_low": "watch_from_m",
    "ore_to_high": "watch_to_m",
}


def drillers_sheet(programme: Programme) -> pd.DataFrame:
    """The chosen holes, with the depths between which their ore is likely to lie."""
    sheet = pd.DataFrame(programme.chosen[list(SHEET)]).rename(columns=SHEET)
    return sheet.round(1).round({"watch_from_m": 0, "watch_to_m": 0})


def _promise(replay: Replay) -> float:
    """The ore that the chosen holes were promised, over that which they cut, less 1."""
    promised, cut = replay.totals.loc[PLAN, ["promised", "ore"]]
    return promised / cut - 1 if cut else np.inf


def plan_standing(programme: Programme, replay: Replay | None) -> Standing:
    test = programme.outlook.simulation.test_
    is_sound = test and test.is_blind and not programme.outlook.site.caution
    if not (replay and is_sound and len(programme.chosen)):
        return Standing.DOUBTFUL
    new = replay.totals["new"]
    if programme.aim == "discover" and new[PLAN] <= new[AVERAGE]:
        return Standing.FAILED if new[AVERAGE] else Standing.DOUBTFUL
    return Standing.GOOD if abs(_promise(replay)) <= TOLERATED_PROMISE else Standing.DOUBTFUL


def plan_verdict(programme: Programme, replay: Replay | None) -> str:
    chosen, curve, outlook = programme.chosen, programme.curve, programme.outlook
    if not len(chosen):
        return "No hole is chosen, as none both keeps the rules and is likely to add anything."
    spent, returned = curve.loc[curve["chosen"], ["spent", "returned"]].iloc[-1]
    left = programme.budget - spent
    unspent = f", and keep {left:,.0f} m of the budget" if left > 0.1 * programme.budget else ""
    ore = Legend(outlook.simulation.samples_.name).amount(outlook.cutoff)
    gain = (
        f"{rounded(chosen['new_ore_m'].sum(), 2)} m of it more than "
        f"{outlook.known.distance / outlook.site.metre:,.0f} m from known ore"
        if programme.aim == "discover"
        else f"and a range of tonnes that is {returned:.0%} narrower"
    )
    verdict = (
        f"Drill {counted(len(chosen), 'hole')} for {chosen['length'].sum():,.0f} m{unspent}. "
        f"Expect about {rounded(chosen['ore_m'].sum(), 2)} m at {ore} or more, {gain}. "
    )
    if outlook.site.caution:
        return verdict + outlook.site.caution
    if not replay:
        return verdict + "There are too few old holes to test that."
    new, promise = replay.totals["new"], _promise(replay)
    if not replay.totals.loc[PLAN, "ore"]:
        return (
            verdict
            + "In a replay of past drilling, the chosen holes cut no ore, so do not rely on it."
        )
    kept = f"{1 / (1 + promise):.0%} of the ore promised"
    if not new[AVERAGE] or programme.aim == "define":
        return verdict + f"In a replay of past drilling, the chosen holes cut {kept}."
    return verdict + (
        f"In a replay of past drilling, the chosen holes cut {kept}, and "
        f"{new[PLAN] / new[AVERAGE]:.1f} times the new ore of average holes."
    )


def plan_report(programme: Programme, replay: Replay | None, settings: dict[str, Any]) -> Report:
    verdict, standing = plan_verdict(programme, replay), plan_standing(programme, replay)
    page, holes = Report("Drilling plan", verdict, settings, standing), programme.holes
    caption = "Planned holes are green, old holes are grey, and known ore is red."
    with page.figure(caption, 2, height=4.3) as (plan, curve):
        _plan(plan, programme)
        programme.plot(curve)
    page.section(
        "Holes",
        "Azimuths are from grid north, and dips are negative down. The ranges in brackets hold "
        "four times in five. The depth and the grade are those of the ore, if a hole cuts any. "
        "Check each collar on the ground.",
    )
    page.table(_described(holes, programme.outlook.simulation.samples_.name))
    if replay:
        _replayed(page, replay, programme)
    for row in programme.chosen.index[:MOST_SECTIONS]:
        hole = holes.loc[row]
        page.page("{hole}: {dip:.0f}° towards {azimuth:03.0f}°, {length:,.0f} m".format(**hole))
        with page.figure(_expected(hole), height=4.6) as (plot,):
            _section(plot, programme, row)
    if len(programme.chosen) > MOST_SECTIONS:
        page.text(f"The first {MOST_SECTIONS} holes have a section.")
    return page


def _percent(chance: float) -> str:
    """No hole is certain, whatever the realisations say."""
    return "over 95%" if chance > 0.95 else f"{chance:.0%}"


def _ranged(hole: pd.Series, key: str, figures: int = 2) -> str:
    middle, low, high = (hole[key + end] for end in ("", "_low", "_high"))
    if np.isnan(middle):
        return "–"
    shown = (each if key == "grade" else round(each) for each in (middle, low, high))
    return "{} ({} to {})".format(*(rounded(each, figures) for each in shown))


def _described(holes: pd.DataFrame, name: str) -> pd.DataFrame:
    columns = {
        "hole": "Hole",
        "chosen": "Chosen",
        "azimuth": "Azimuth",
        "dip": "Dip",
        "length": "Length, m",
    }
    table = pd.DataFrame(holes[list(columns)]).rename(columns=columns)
    table["Chance of ore"] = holes["ore_chance"].map(_percent)
    for key, title, figures in (
        ("ore_m", "Ore, m", 2),
        ("ore_from", "From, m", 3),
        ("grade", name, 2),
    ):
        table[title] = [_ranged(hole, key, figures) for _, hole in holes.iterrows()]
    table["New ore, m"] = holes["new_ore_m"].round()
    for key in ("target", "note"):
        if key in holes:
            table[key.title()] = holes[key]
    return table.drop(columns=["Chosen"] * bool(holes["chosen"].all()))


def _expected(hole: pd.Series) -> str:
    if not hole["ore_chance"]:
        return "No realisation has ore in this hole."
    return (
        f"The chance of ore is {_percent(hole['ore_chance'])}. Expect {_ranged(hole, 'ore_m')} m "
        f"of it, from a depth of {_ranged(hole, 'ore_from', 3)} m. The thick line shows where."
    )


def _replayed(page: Report, replay: Replay, programme: Programme) -> None:
    outlook = programme.outlook
    hidden = (
        f"The holes of {replay.since} and later were"
        if replay.since
        else "Each fifth of the holes in turn was"
    )
    page.section(
        "Replay of past drilling",
        f"{hidden} hidden, and offered as candidates with {SHARE:.0%} of those metres as the "
        f"budget. New ore lies more than {outlook.known.distance / outlook.site.metre:,.0f} m from "
        "the ore that was known. The replay always aims to discover. It chooses among holes that "
        "geologists sited, so it does not test the siting of new ones.",
    )
    titles = {
        "drilled": "Drilled, m",
        "promised": "Ore promised, m",
        "ore": "Ore cut, m",
        "new": "New ore cut, m",
    }
    table = replay.totals.round().astype(int).rename(columns=titles)
    page.table(
        table.loc[[PLAN, KRIGED, *table.index.drop([PLAN, KRIGED])]].reset_index(names="Choice")
    )


def _shade(plot: Any, across: np.ndarray, up: np.ndarray, chances: np.ndarray) -> None:
    bands = plot.contourf(
        across, up, 100 * chances, 100 * np.array(CHANCES), cmap="YlOrBr", vmin=0, vmax=150
    )
    bands.set_rasterized(True)
    plot.figure.colorbar(bands, ax=plot, label="Chance of ore, %", shrink=0.6)


def _lines(plot: Any, hole: np.ndarray, places: np.ndarray, **style: Any) -> None:
    """One for each run of a hole's points."""
    parted = np.insert(places, np.flatnonzero(np.diff(hole)) + 1, np.nan, axis=0)
    plot.plot(*parted.T, **style)


def _plan(plot: Any, programme: Programme) -> None:
    outlook, old = programme.outlook, programme.outlook.site.old
    paths = programme.paths[programme.chosen.index.to_numpy()]
    xy = outlook.grid.plan()
    _shade(plot, xy[..., 0], xy[..., 1], outlook.chances.max(axis=0))
    _lines(plot, old.hole, old.xyz[:, :2], color="0.55", linewidth=0.4, rasterized=True)
    plot.plot(*outlook.known.xyz[:, :2].T, ".", color=ORE, markersize=1, rasterized=True)
    _lines(plot, paths.hole, paths.xyz[:, :2], color=PLANNED, linewidth=1.5)
    plot.plot(*paths.collars[:, :2].T, "o", color=PLANNED, markersize=3.5)
    for rank, collar in enumerate(paths.collars[:MOST_SECTIONS], 1):
        plot.annotate(
            rank, collar[:2], (3, 3), textcoords="offset points", fontsize=7, weight="bold"
        )
    shown = np.r_[paths.xyz, np.percentile(outlook.known.xyz, [2, 98], axis=0)][:, :2]
    middle, half = (shown.min(axis=0) + shown.max(axis=0)) / 2, 0.58 * np.ptp(shown, axis=0).max()
    low, high = middle - half - outlook.step, middle + half + outlook.step
    plot.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    label_axes(plot, "Easting", "Northing")


def _section(plot: Any, programme: Programme, row: int) -> None:
    """In the hole's own plane. Old holes lie within the distance that makes ore new."""
    outlook, hole, paths = programme.outlook, programme.holes.loc[row], programme.paths
    site, own, samples = outlook.site, paths[np.array([row])], outlook.simulation.samples_
    azimuth = np.radians(hole["azimuth"] % 180 if hole["dip"] > -90 else 90)
    way, facing = (
        np.array([np.sin(azimuth), np.cos(azimuth)]),
        np.array([-np.cos(azimuth), np.sin(azimuth)]),
    )
    collar, corridor = own.collars[0], 1.5 * outlook.known.distance

    def placed(xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        plan = xyz[:, :2] - collar[:2]
        return np.c_[plan @ way, xyz[:, 2]], np.abs(plan @ facing) <= corridor

    line = placed(own.xyz)[0]
    middle, half = (
        (line.min(axis=0) + line.max(axis=0)) / 2,
        0.6 * np.ptp(line, axis=0).max() + corridor / 2,
    )
    across, up = (
        middle[0] + np.linspace(-1.3, 1.3, 160) * half,
        middle[1] + np.linspace(-1, 1, 120) * half,
    )
    xy = collar[:2] + across[:, None] * way
    cells = outlook.grid.position(np.dstack(np.broadcast_arrays(*xy.T, up[:, None]))) - 0.5
    ground = site.ground(xy)
    chances = scipy.ndimage.map_coordinates(outlook.chances, np.moveaxis(cells, -1, 0), order=1)
    _shade(plot, across, up, chances * (up[:, None] <= ground))
    plot.plot(across, ground, color="#5d4632", linewidth=1)
    for holes, colour in ((site.old, "0.5"), (paths[programme.chosen.index.to_numpy()], PLANNED)):
        points = holes.points(outlook.step)
        places, is_near = placed(points.xyz)
        _lines(
            plot,
            points.hole,
            np.where(is_near[:, None], places, np.nan),
            color=colour,
            linewidth=0.5,
            rasterized=True,
        )
    places, is_near = placed(samples.xyz[samples.values >= outlook.cutoff])
    plot.plot(*places[is_near].T, ".", color=ORE, markersize=3, rasterized=True)
    plot.plot(*line.T, "-o", color=PLANNED, linewidth=1.6, markevery=[0], markersize=4)
    if hole["ore_chance"]:
        depths = np.linspace(hole["ore_from"], hole["ore_to"], 10) * site.metre
        plot.plot(
            *placed(own.at(np.zeros(10), depths))[0].T,
            color=PLANNED,
            linewidth=4.5,
            solid_capstyle="butt",
        )
    plot.set(xlim=across[[0, -1]], ylim=up[[0, -1]])
    plot.set_title(
        f"Looking {looking(facing)}, with holes up to {corridor / site.metre:,.0f} m either side"
    )
    label_axes(plot, "Distance from the collar", "Elevation")
