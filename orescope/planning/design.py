"""Design holes back from points in the ground to places where the rig may stand."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..data.rounding import round_size
from ..feedback import InputError, log, some
from .choice import MOVING
from .holes import Holes
from .outlook import Outlook
from .rig import LONGEST, Drift, Rig
from .rules import Rules

WAYS = 40  # pads that are tried for each aim
WAYS_TO_PIERCE = 1500
BEST_WAYS = 4  # of those, that go on to be weighed against other aims' holes
SHORTEST, PAST_THE_AIM, ROUND_LENGTH = 50.0, 20.0, 5.0  # m
UNDERGROUND = 15.0  # m; a pad that lies deeper is in a working
INSIDE = 0.15  # the chance of ore from which a collar may lie inside a lens
LEAST_WORTH = 0.02  # of a cell to aim at


@dataclass(frozen=True)
class Designer:
    """`worth` is that of a unit of core in each of the outlook's cells."""

    outlook: Outlook
    worth: np.ndarray
    rig: Rig
    drift: Drift
    pads: np.ndarray | None  # the user's
    budget: float

    @cached_property
    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self.outlook.simulation.seed)

    @property
    def _longest(self) -> float:
        metre = self.outlook.site.metre
        longest = min(self.rig.max_length or LONGEST, self.budget / metre - self.rig.pad_cost)
        return (longest + 1e-6) // ROUND_LENGTH * ROUND_LENGTH * metre

    def candidates(self, count: int) -> tuple[Holes, np.ndarray]:
        """Up to so many holes that keep the rules and are worth the most for their length.

        Each comes with the share of its ore that counts, which is less if it cuts a lens obliquely.
        """
        cells = np.argwhere(self.worth >= max(LEAST_WORTH, 0.05 * self.worth.max()))
        if not len(cells):
            raise InputError(
                f"No ground is worth a hole at a cut-off of {self.outlook.cutoff:g}: the samples "
                "close the ore off, or the targets hold none that is likely. Try the other aim, a "
                "lower cut-off, or a shorter distance for new ore."
            )
        # Drawn by the square of their worth, so that the best ground leads without taking all.
        luck = 2 * np.log(self.worth[*cells.T]) + self._random.gumbel(size=len(cells))
        cells = cells[np.argsort(-luck)[:count]]
        aims = self.outlook.grid.centres(cells + self._random.uniform(-0.5, 0.5, cells.shape))
        ways = self._ways(aims, WAYS, is_exact=False)
        ways = ways[ways["returns"] > 0].sort_values("returns", ascending=False)
        ways = self._clear(ways.groupby("aim").head(2 * BEST_WAYS).head(4 * count))
        ways = ways.groupby("aim").head(BEST_WAYS).head(count)
        return self._holes(ways), ways["counted"].to_numpy()

    def piercing(self, aims: np.ndarray, rows: np.ndarray) -> Holes:
        """For each aim, the hole that is shortest for its angle to the ore, named by its row."""
        ways = self._ways(aims, max(WAYS, min(WAYS_TO_PIERCE, 50_000 // len(aims))), is_exact=True)
        ways = ways.iloc[
            np.argsort((ways["to_aim"] / ways["squareness"]).to_numpy(), kind="stable")
        ]
        ways = self._clear(ways.groupby("aim").head(10 * BEST_WAYS)).groupby("aim").head(1)
        if len(missed := np.delete(rows, ways["aim"])):
            log.warning("No hole within the limits can pierce the point in row %s.", some(missed))
        return self._holes(ways).named(rows[ways["aim"]].astype(str))

    def _ways(self, aims: np.ndarray, count: int, is_exact: bool) -> pd.DataFrame:
        """A row for each pair of an aim and a pad that the rig can join."""
        site, rig = self.outlook.site, self.rig
        aim, pads = self._paired(aims, count)
        pads = pads[is_allowed := site.is_allowed(pads) & np.isfinite(pads[:, 2])]
        aim = aim[is_allowed]
        azimuth, dip, to_aim = self.drift.aimed(pads, aims[aim])
        azimuth, dip = azimuth.round(int(is_exact)), dip.round(int(is_exact))
        is_underground = pads[:, 2] < self._ground(pads[:, :2]) - UNDERGROUND * site.metre
        is_underground &= self.pads is not None
        ways = pd.DataFrame(pads, columns=["x", "y", "z"]).assign(
            aim=aim, azimuth=azimuth % 360 * (dip > -90), dip=dip, to_aim=to_aim, length=to_aim
        )
        ways = ways[(dip >= rig.min_dip) & (dip <= rig.flattest(is_underground)) & (to_aim > 0)]
        self._need(ways, "within the rig's dips, from a place where it may stand")
        least = self._past(ways["to_aim"])
        if least.min() > self._longest:
            raise InputError(
                f"The shortest hole that reaches a target is {least.min() / site.metre:,.0f} m "
                f"long, but the budget, the cost of a pad and the rig allow "
                f"{max(self._longest, 0) / site.metre:,.0f} m. Raise the budget or MAX_LENGTH."
            )
        ways = ways.assign(least=least)[least <= self._longest]
        paths = self._paths(ways)
        heading = paths[:, -1] - paths[:, -2]
        heading /= np.linalg.norm(heading, axis=1, keepdims=True)
        squareness = np.abs(np.vecdot(heading, self.outlook.poles(aims)[ways["aim"]]))
        if (axis := self.outlook.axis) is not None:  # a hole along a pipe's wall may miss it all
            squareness = np.fmin(squareness, np.sqrt((1 - (heading @ axis) ** 2).clip(0)))
        ways = ways.assign(squareness=np.nan_to_num(squareness, nan=1.0))
        # Once for the true width, and once more since an oblique hole shows less of the lens.
        ways["counted"] = ways["squareness"] ** 2
        # A hole that starts inside a lens would not show its width.
        starts = self.outlook.grid.locate(paths[:, 0] + heading * self.outlook.grid.spacing.max())
        is_inside = (self._in_cells(self.outlook.chances, starts) > INSIDE) & ~np.isnan(squareness)
        ways = ways[(ways["squareness"] >= np.sin(np.radians(rig.min_angle))) & ~is_inside]
        self._need(ways, f"that cuts the ore at {rig.min_angle:g} degrees or more")
        parts = [self._ended(ways[start : start + 5000]) for start in range(0, len(ways), 5000)]
        return self._need(pd.concat(parts), "that stays underground")

    @staticmethod
    def _need(ways: pd.DataFrame, condition: str) -> pd.DataFrame:
        if not len(ways):
            raise InputError(
                f"No target can be reached by a hole {condition}. Widen the rig's limits, or check "
                "the pads, the no-go areas and the topography."
            )
        return ways

    def _paired(self, aims: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The number of an aim, and a pad to try for it."""
        site, random, aim = self.outlook.site, self._random, np.arange(len(aims)).repeat(count)
        if self.pads is not None and len(self.pads) <= count:
            aim = np.arange(len(aims)).repeat(len(self.pads))
            return aim, np.tile(self.pads, (len(aims), 1))
        if self.pads is not None:
            ranks = np.geomspace(1, min(len(self.pads), 50 * count), count).round().astype(int)
            ranks = np.minimum(np.maximum(ranks, np.arange(count) + 1), len(self.pads))
            return aim, self.pads[scipy.spatial.KDTree(self.pads).query(aims, ranks)[1].ravel()]
        flattest = min(self.rig.flattest(np.zeros(1, bool))[0], -10.0)
        dip = np.radians(random.uniform(min(self.rig.min_dip, flattest), flattest, len(aim)))
        dip[::count] = np.radians(min(self.rig.min_dip, flattest))
        turn = random.uniform(0, 2 * np.pi, len(aim))
        back, xy = np.c_[np.sin(turn), np.cos(turn)] / np.tan(-dip)[:, None], aims[aim, :2]
        for _ in range(3):  # up the line of the hole, until it meets the ground
            xy = aims[aim, :2] + back * (self._ground(xy) - aims[aim, 2]).clip(0)[:, None]
        # Where pads cost money they lie on a coarse pattern, so that holes can share them.
        spacing = self.outlook.known.distance * (1 + self.rig.pad_cost / 200)
        step = round_size(spacing) if self.rig.pad_cost else 1.0
        is_fixed = self.rig.min_dip == flattest and not self.rig.pad_cost  # rounding would miss it
        xy = xy if is_fixed else (xy / step).round() * step
        places, pad = np.unique(xy @ [1, 1j], return_inverse=True)
        elevations = site.ground(np.c_[places.real, places.imag], is_needed=False)
        return aim, np.c_[xy, elevations[pad].round(2)]

    @cached_property
    def _relief(self) -> scipy.interpolate.RegularGridInterpolator:
        corners = self.outlook.grid.centres(np.array([(0, 0, 0), self.outlook.grid.shape]))
        reach = min(self._longest, 1.5 * np.ptp(corners[:, 2])) + 100 * self.outlook.site.metre
        x, y = np.linspace(corners.min(axis=0) - reach, corners.max(axis=0) + reach, 300).T[:2]
        ground = self.outlook.site.ground(np.reshape(np.meshgrid(x, y, indexing="ij"), (2, -1)).T)
        return scipy.interpolate.RegularGridInterpolator(
            (x, y), ground.reshape(len(x), len(y)), bounds_error=False, fill_value=None
        )

    def _ground(self, xy: np.ndarray) -> np.ndarray:
        """Roughly, but fast."""
        return self._relief(xy)

    def _ended(self, ways: pd.DataFrame) -> pd.DataFrame:
        """Each hole runs on past its aim, to where it returns the most for its length."""
        grid, metre = self.outlook.grid, self.outlook.site.metre
        farthest = ways["least"] + np.linalg.norm(grid.spacing * grid.shape) / 3
        longest = self._holes(ways.assign(length=np.minimum(farthest, self._longest)))
        points = longest.points(grid.spacing.min())
        worth = self._in_cells(self.worth, grid.locate(points.xyz))
        found = pd.Series(worth * points.length).groupby(points.hole).cumsum()
        ends = np.maximum(self._past(points.depth), ways["least"].to_numpy()[points.hole])
        ends = np.minimum(ends, self._longest)
        returns = found / (ends + (MOVING + self.rig.pad_cost / 2) * metre)
        best = returns.groupby(points.hole).idxmax().to_numpy()
        ways = ways.assign(length=ends[best], returns=ways["counted"] * returns.to_numpy()[best])

        # A flat hole may come out into a valley. The relief is rough, so it gets some leeway.
        points = points[
            (points.depth < ends[best][points.hole]) & (points.depth > SHORTEST * metre)
        ]
        points = points[np.arange(0, len(points.hole), 3)]
        in_air = points.xyz[:, 2] > self._ground(points.xyz[:, :2]) + UNDERGROUND * metre
        return ways[points.along(in_air) == 0]

    def _in_cells(self, values: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """0 outside the outlook's grid."""
        grid = self.outlook.grid
        return values[*cells.clip(0, np.subtract(grid.shape, 1)).T] * grid.holds(cells)

    def _past(self, depth: Any) -> Any:
        """A round length that goes well past this depth."""
        metre = self.outlook.site.metre
        length = np.maximum(depth / metre + PAST_THE_AIM, SHORTEST)
        return np.ceil(length / ROUND_LENGTH) * ROUND_LENGTH * metre

    def _clear(self, ways: pd.DataFrame) -> pd.DataFrame:
        self._need(ways, "that is likely to cut ore")
        rules = Rules(self._holes(ways), self.outlook.site, self.rig, True, self.pads is not None)
        return self._need(ways[rules.faults() == ""], "that keeps clear of the old holes")

    def _paths(self, ways: pd.DataFrame) -> np.ndarray:
        angles = ways[["azimuth", "dip", "length"]].to_numpy().T
        return self.drift.paths(ways[["x", "y", "z"]].to_numpy(), *angles)

    def _holes(self, ways: pd.DataFrame) -> Holes:
        return Holes.of_paths(self._paths(ways))
