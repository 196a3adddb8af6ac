"""Read survey stations, from the survey table and the collar table, into trajectories."""

import re
from dataclasses import dataclass

import numpy as np

from ..data.angles import directions
from ..data.recognition import candidates, how_to_choose, settled
from ..data.roles import INCLINATIONS, LOCAL, ROLES, ZENITHS
from ..data.table import Table
from ..feedback import InputError, log
from .collars import Collars
from .problems import Problems
from .trajectory import MAX_DEPTH, bend, depth_key

SHARP_BEND = np.radians(30)
INSTRUMENT_ERROR = np.radians(2)  # between two readings
# Radians per metre. Rods break at the first, and a hole seldom turns at the second.
IMPOSSIBLE_TURN, UNUSUAL_TURN = np.radians([1, 0.15])
FAN = 5.0  # map units within which holes share a drill site
FLATTEST_FROM_SURFACE = 30  # degrees


class AmbiguousDips(InputError):
    """The table does not show whether a positive dip points up or down."""


@dataclass(frozen=True)
class Stations:
    hole: np.ndarray
    depth: np.ndarray
    direction: np.ndarray
    conventions: tuple[str, ...] = ()  # how the tables' dips were read

    def plus(self, other: Stations, wanted: np.ndarray) -> Stations:
        """With the wanted ones of some other stations, sorted."""
        hole, depth = np.r_[self.hole, other.hole[wanted]], np.r_[self.depth, other.depth[wanted]]
        order = np.lexsort((depth, hole))
        direction = np.r_[self.direction, other.direction[wanted]]
        return Stations(
            hole[order], depth[order], direction[order], self.conventions + other.conventions
        )


@dataclass(frozen=True)
class Angles:
    dip_convention: str = "auto"  # or "negative_down", "positive_down", "from_vertical"
    azimuth_correction: float = 0.0  # degrees added, to reach grid north


def read_stations(
    collars: Collars,
    table: Table | None,
    columns: dict[str, str | None],
    angles: Angles,
    logged: np.ndarray,
    problems: Problems,
) -> Stations:
    """At least one station for every hole. `logged` is each one's deepest interval."""
    count = len(collars.rows)
    stations = Stations(np.zeros(0, int), np.zeros(0), np.zeros((0, 3)))
    if table is not None:
        stations = _surveyed(collars, table, columns, angles, logged, problems)

    # The chosen azimuth and dip columns may be the collar table's too.
    chosen = {r: c for r, c in columns.items() if table is None or c in collars.table.columns}
    if collars.table.find("dip", chosen.get("dip")):
        hole = np.full(len(collars.table), -1)
        hole[collars.rows] = np.arange(count)
        direction, convention = _directions(collars, collars.table, hole, chosen, angles)
        direction = direction[collars.rows]
        at_collar = Stations(np.arange(count), np.zeros(count), direction, (convention,))
        usable = np.isfinite(direction).all(axis=1)
        alone = usable & ~np.isin(at_collar.hole, stations.hole)
        if table is not None:
            collars.note(problems, "direction from the collar table", alone)
        first = stations.direction[np.searchsorted(stations.hole, at_collar.hole[usable & ~alone])]
        agrees = alone.copy()
        agrees[usable & ~alone] = bend(first, direction[usable & ~alone]) < SHARP_BEND
        stations = stations.plus(
            at_collar, agrees & ~np.isin(at_collar.hole, stations.hole[stations.depth == 0])
        )

    unsurveyed = ~np.isin(np.arange(count), stations.hole)
    collars.note(problems, "hole has no survey", unsurveyed)
    vertical = Stations(np.arange(count), np.zeros(count), np.tile([0.0, 0.0, -1.0], (count, 1)))
    stations = stations.plus(vertical, unsurveyed)
    start = stations.direction[np.searchsorted(stations.hole, np.arange(count))]
    collars.note(problems, "hole points upward", start[:, 2] > 1e-9)
    return stations


def _surveyed(
    collars: Collars,
    table: Table,
    columns: dict[str, str | None],
    angles: Angles,
    logged: np.ndarray,
    problems: Problems,
) -> Stations:
    hole, names = collars.match(table, collars.shared_id(table, columns.get("hole")), problems)
    depth = np.zeros(len(table))
    if table.find("depth", columns.get("depth")) or len(set(names)) < len(table):
        column = table.require("depth", columns.get("depth"))
        depth = table.numbers(column) * collars.units.of_depth(column)
        table.log_use(depth=column)
    direction, convention = _directions(collars, table, hole, columns, angles)

    usable = np.isfinite(direction).all(axis=1) & (depth >= 0) & (depth <= MAX_DEPTH)
    if not (usable & (hole >= 0)).any():
        raise InputError(
            f"No row of '{table.name}' has a depth of 0 or more, an azimuth from 0 to 360 and a "
            "dip from -90 to 90. Check its columns and the dip convention."
        )
    rule = "needs a depth of 0 or more, an azimuth within 360 and a dip within 90 degrees"
    problems.add("station unusable", table, (hole >= 0) & ~usable, names, rule)
    rows = np.flatnonzero(usable & (hole >= 0))
    rows = rows[np.lexsort((depth[rows], hole[rows]))]
    repeat = np.diff(depth_key(hole[rows], depth[rows]), prepend=-1) < 1e-6
    problems.add("station repeated", table, rows[repeat], names, depth=depth)
    rows = rows[~repeat]

    def bends(step: int) -> np.ndarray:
        """The angle from each station back to an earlier one of its hole."""
        earlier = np.roll(rows, step)
        same = (hole[earlier] == hole[rows]) & (np.arange(len(rows)) >= step)
        return np.where(same, bend(direction[earlier], direction[rows]), np.nan)

    def beyond(rate: float) -> np.ndarray:
        metres = np.diff(depth[rows], prepend=0) * (collars.units.grid or 1)
        return bends(1) > INSTRUMENT_ERROR + rate * metres

    def turns(where: np.ndarray) -> list[str]:
        sizes = np.c_[np.degrees(bends(1)), np.diff(depth[rows], prepend=0)][where]
        return [f"{a:.0f} degrees in {round(step, 2):g} {collars.units.name}" for a, step in sizes]

    # A spike turns the hole away and back again, as a magnetic rock does to a compass.
    sharp, unusual, across = bends(1) > SHARP_BEND, beyond(UNUSUAL_TURN), np.roll(bends(2), -1)
    spike = sharp & np.roll(sharp, -1) & (across < SHARP_BEND / 2)
    spike |= (
        unusual & np.roll(unusual, -1) & (across < np.fmin(bends(1), np.roll(bends(1), -1)) / 3)
    )
    spike &= ~np.roll(spike, 1)
    problems.add("station out of line", table, rows[spike], names, turns(spike), depth)
    rows = rows[~spike]
    reverses = bends(1) > np.radians(170)  # no arc joins opposite directions
    problems.add("station unusable", table, rows[reverses], names, "turns the hole back on itself")
    rows = rows[~reverses]
    impossible = beyond(IMPOSSIBLE_TURN)
    sharp = (bends(1) > SHARP_BEND) & ~impossible
    for problem, where in ("impossible dogleg", impossible), ("sharp bend", sharp):
        problems.add(problem, table, rows[where], names, turns(where), depth)
    past = depth[rows] > _farthest(collars, logged)[hole[rows]] + 1
    problems.add(
        "station past the hole's end",
        table,
        rows[past],
        names,
        (f"at {d:g}" for d in depth[rows[past]]),
        depth,
    )
    return Stations(hole[rows], depth[rows], direction[rows], (convention,))


def _farthest(collars: Collars, logged: np.ndarray) -> np.ndarray:
    """How deep a station can be. With no total depth, surveys may well outrun the samples."""
    believable = np.where(logged > 0, 2 * logged, 3 * logged.max()) + 500
    return np.where(np.isnan(collars.total_depth), believable, np.fmax(collars.total_depth, logged))


def hole_ends(collars: Collars, stations: Stations, logged: np.ndarray) -> np.ndarray:
    ends = np.fmax(collars.total_depth, logged)
    within = stations.depth <= _farthest(collars, logged)[stations.hole]
    np.maximum.at(ends, stations.hole[within], stations.depth[within])
    return ends


def _directions(
    collars: Collars, table: Table, hole: np.ndarray, columns: dict[str, str | None], angles: Angles
) -> tuple[np.ndarray, str]:
    """Each row's unit vector, NaN where its angles are impossible; and the dip convention."""
    dip_column = table.require("dip", columns.get("dip"))
    dip = table.numbers(dip_column)
    convention = angles.dip_convention
    if convention == "auto":
        known = hole >= 0
        convention = _infer_convention(table.name, dip_column, dip[known], hole[known], collars.xyz)
    dip = {"negative_down": dip, "positive_down": -dip, "from_vertical": dip - 90}[convention]
    dip = np.where(np.abs(dip) <= 90, dip, np.nan)

    azimuth = np.zeros(len(table))
    if (np.abs(dip) < 90).any():
        column = table.require("azimuth", columns.get("azimuth") or _local_azimuth(collars, table))
        azimuth = np.where(np.abs(dip) == 90, 0, table.numbers(column))
        azimuth[np.abs(azimuth) > 360] = np.nan
        table.log_use(azimuth=column)
        if re.search("mag|磁", column, re.I) and not angles.azimuth_correction:
            log.warning("'%s' is magnetic. Set AZIMUTH_CORRECTION to reach grid north.", column)
    table.log_use(dip=dip_column)
    log.info("%s: dips are read as %s.", table.name, convention.replace("_", " "))
    return directions(azimuth + angles.azimuth_correction, dip), convention


def _local_azimuth(collars: Collars, table: Table) -> str | None:
    """Collars on a mine grid go with the azimuths of that grid."""
    local = [c for c, fit in candidates(table, "azimuth").items() if re.search(LOCAL, fit.rest)]
    if not (local and collars.is_local):
        return None
    return settled(table, local, "azimuth", how_to_choose("azimuth"))


def _infer_convention(
    source: str, column: str, dip: np.ndarray, hole: np.ndarray, collars: np.ndarray
) -> str:
    """Most holes go down, so the table as a whole shows which sign means that."""
    dip, hole = dip[np.abs(dip) <= 180], hole[np.abs(dip) <= 180]
    if not len(dip):
        return "negative_down"
    holes, first = np.unique(hole, return_index=True)
    at_start = dip[first]
    named = fit.name if (fit := ROLES["dip"].fit(column)) else ""
    if re.fullmatch(ZENITHS, named) or (
        re.fullmatch(INCLINATIONS, named)
        and dip.min() >= 0
        and (dip.max() > 90 or np.median(at_start) < 20)
    ):
        return "from_vertical"
    signs = np.sign(np.bincount(hole, dip))[holes]
    positive, negative = int((signs > 0).sum()), int((signs < 0).sum())
    is_mixed = min(positive, negative) > (positive + negative) / 4
    if positive <= negative:
        if is_mixed:
            log.warning(
                "%s: %d holes have positive dips and %d negative. Negative is taken as down, as in "
                "an underground fan; set the dip convention if that is wrong.",
                *(source, positive, negative),
            )
        return "negative_down"
    # The holes of an underground fan may as well go up, and so show nothing.
    site = np.unique((collars[holes] / FAN).round(), axis=0, return_inverse=True)[1]
    is_fan = (np.bincount(site) > 1) & (np.bincount(site, at_start < FLATTEST_FROM_SURFACE) > 0)
    is_flat = (np.abs(at_start) > 5) & (np.abs(at_start) < FLATTEST_FROM_SURFACE)  # but no trench
    if is_mixed or is_fan[site].mean() > 0.75 or is_flat.sum() > max(len(holes) / 3, 1):
        raise AmbiguousDips(
            f"In '{source}', {positive} hole(s) have positive dips and {negative} negative, and "
            "they may be underground. Positive could mean up or down. Set DIP_CONVENTION to "
            "negative_down or positive_down."
        )
    return "positive_down"
