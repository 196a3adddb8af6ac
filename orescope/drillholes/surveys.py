"""Read survey stations, from the survey table and the collar table, into trajectories."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.angles import azimuth_of, dip_of, directions
from ..data.table import Table
from ..feedback import InputError, log
from .angles import Angles, Readings, read_angles
from .collars import Collars
from .problems import Problems
from .trajectory import MAX_DEPTH, bend, depth_key

SHARP_BEND = np.radians(30)
INSTRUMENT_ERROR = np.radians(2)  # between two readings
# Radians per metre. Rods break at the first, and a hole seldom turns at the second.
IMPOSSIBLE_TURN, UNUSUAL_TURN = np.radians([1, 0.15])
NEAR_COLLAR = 60.0  # m, within which a hole keeps its azimuth
STEEPEST_AIMED = 75  # degrees; the azimuth of a steeper hole wanders
ANOTHER_NORTH, FEWEST_COMPARED = 4.0, 5  # degrees between two tables, in so many holes


@dataclass(frozen=True)
class Stations:
    hole: np.ndarray
    depth: np.ndarray
    direction: np.ndarray
    readings: tuple[Readings, ...] = ()  # of the tables that they came from
    unaimed: np.ndarray | bool = False  # which holes are inclined, but have no azimuth

    def __getitem__(self, rows: np.ndarray) -> Stations:
        return Stations(self.hole[rows], self.depth[rows], self.direction[rows], self.readings)

    def plus(self, other: Stations) -> Stations:
        hole, depth = np.r_[self.hole, other.hole], np.r_[self.depth, other.depth]
        both = Stations(
            hole, depth, np.r_[self.direction, other.direction], self.readings + other.readings
        )
        return both[np.lexsort((depth, hole))]

    def first(self, holes: np.ndarray) -> np.ndarray:
        """The direction of each of these holes, at its first station."""
        return self.direction[np.searchsorted(self.hole, holes)]


def read_stations(
    collars: Collars,
    table: Table | None,
    columns: dict[str, str | None],
    angles: Angles,
    logged: np.ndarray,
    problems: Problems,
) -> Stations:
    """At least one station for every hole. `logged` is each one's deepest interval."""
    holes = np.arange(count := len(collars.rows))
    stations = Stations(np.zeros(0, int), np.zeros(0), np.zeros((0, 3)))
    is_inclined = np.zeros(count, bool)
    if table is not None:
        hole, names = collars.match(table, collars.shared_id(table, columns.get("hole")), problems)
        stations = _surveyed(collars, table, hole, names, columns, angles, logged, problems)
        is_inclined = np.isin(holes, hole[stations.readings[0].is_inclined])
        top, below = (
            replace(stations[stations.depth == 0], readings=()),
            stations[stations.depth > 0],
        )
        stations = below.plus(_from_one_north(collars, top, below))

    # The chosen azimuth and dip columns may be the collar table's too.
    chosen = {r: c for r, c in columns.items() if table is None or c in collars.table.columns}
    if collars.table.find("dip", chosen.get("dip")):
        hole = np.full(len(collars.table), -1)
        hole[collars.rows] = holes
        readings = read_angles(collars, collars.table, hole, chosen, angles)
        is_inclined |= readings.is_inclined[collars.rows]
        planned = Stations(holes, np.zeros(count), readings.direction[collars.rows], (readings,))
        planned = _from_one_north(collars, planned, stations)
        direction = planned.direction
        usable = np.isfinite(direction).all(axis=1)
        alone = usable & ~np.isin(holes, stations.hole)
        if table is not None:
            collars.note(problems, "direction from the collar table", alone)
        agrees, both = alone.copy(), usable & ~alone
        agrees[both] = bend(stations.first(holes[both]), direction[both]) < SHARP_BEND
        agrees[stations.hole[stations.depth == 0]] = False
        stations = stations.plus(planned[agrees])

    unsurveyed = ~np.isin(holes, stations.hole)
    collars.note(problems, "hole has no survey", unsurveyed & ~is_inclined)
    collars.note(problems, "hole has no azimuth", unsurveyed & is_inclined)
    vertical = Stations(holes, np.zeros(count), np.tile([0.0, 0.0, -1.0], (count, 1)))
    return replace(stations.plus(vertical[unsurveyed]), unaimed=unsurveyed & is_inclined)


def _from_one_north(collars: Collars, planned: Stations, surveyed: Stations) -> Stations:
    """Stations at collars, turned to the north of the `surveyed` ones if most are off by one angle.

    A rig is lined up on grid north, but the instrument in the hole is often a compass.
    """
    holes, first = np.unique(surveyed.hole, return_index=True)
    _, own, other = np.intersect1d(planned.hole, holes, return_indices=True)
    above, below = planned.direction[own], surveyed.direction[first[other]]
    apart = (azimuth_of(below) - azimuth_of(above) + 180) % 360 - 180
    is_near = surveyed.depth[first[other]] * (collars.units.grid or 1) <= NEAR_COLLAR
    apart = apart[is_near & (np.abs(dip_of(above)) <= STEEPEST_AIMED)]
    if len(apart) < FEWEST_COMPARED or abs(turn := np.median(apart)) < ANOTHER_NORTH:
        return planned
    if np.mean(np.abs(apart - turn) < ANOTHER_NORTH / 2) < 2 / 3:
        return planned
    if not surveyed.readings[0].is_north_known:
        raise InputError(
            f"In most holes of '{collars.table.name}', the surveyed azimuth is about "
            f"{abs(turn):.0f} degrees {'more' if turn > 0 else 'less'} than that at the collar, so "
            "one of them is not from grid north. If the collars' azimuths are right, set "
            f"AZIMUTH_CORRECTION to {-turn:.1f}. If the surveys are, set it to 0."
        )
    log.info("Azimuths at the collars are turned by %.1f degrees, to match the surveys.", turn)
    turned = directions(azimuth_of(planned.direction) + turn, dip_of(planned.direction))
    return replace(planned, direction=turned)


def _surveyed(
    collars: Collars,
    table: Table,
    hole: np.ndarray,
    names: np.ndarray,
    columns: dict[str, str | None],
    angles: Angles,
    logged: np.ndarray,
    problems: Problems,
) -> Stations:
    depth = np.zeros(len(table))
    if table.find("depth", columns.get("depth")) or len(set(names)) < len(table):
        column = table.require("depth", columns.get("depth"))
        depth = table.numbers(column) * collars.units.of_depth(column)
        table.log_use(depth=column)
    readings = read_angles(collars, table, hole, columns, angles)
    direction = readings.direction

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
    where = (f"at {each:g}" for each in depth[rows[past]])
    problems.add("station past the hole's end", table, rows[past], names, where, depth)
    return Stations(hole[rows], depth[rows], direction[rows], (readings,))


def _farthest(collars: Collars, logged: np.ndarray) -> np.ndarray:
    """How deep a station can be. With no total depth, surveys may well outrun the samples."""
    believable = np.where(logged > 0, 2 * logged, 3 * logged.max()) + 500
    return np.where(np.isnan(collars.total_depth), believable, np.fmax(collars.total_depth, logged))


def hole_ends(collars: Collars, stations: Stations, logged: np.ndarray) -> np.ndarray:
    ends = np.fmax(collars.total_depth, logged)
    within = stations.depth <= _farthest(collars, logged)[stations.hole]
    np.maximum.at(ends, stations.hole[within], stations.depth[within])
    return ends


def may_go_on(collars: Collars, stations: Stations, logged: np.ndarray) -> np.ndarray:
    """Which holes have nothing to show where they end: no total depth, nor a survey that deep."""
    is_lowest = stations.depth >= logged[stations.hole] - 1
    return np.isnan(collars.total_depth) & ~np.isin(
        np.arange(len(logged)), stations.hole[is_lowest]
    )
