"""What the simulation expects of the ground, and which ore would be new."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy

from ..data.grid import Grid
from ..data.layer import Layer
from ..data.layout import Layout
from ..data.rounding import significant
from ..data.samples import Samples
from ..geostats.distributions import HIGH, LOW
from ..geostats.orientation import half_sphere
from ..geostats.pattern import Pattern
from ..geostats.simulation import COLUMNS, BlockSimulation, Simulation
from .holes import Holes, Points
from .site import Site

USUAL_STEP = 10.0  # m, where the samples do not show their length
MOST_CELLS = 1_500_000
SLIGHT = 0.002  # a chance that is not worth drawing realisations for
TABULAR = 0.45  # a body's thickness over its width, under which it is a sheet
SLENDER = 0.55  # and its width over its length, under which it is a pipe
CHANCE, CONFIDENCE = COLUMNS.index("chance"), COLUMNS.index("confidence")


@dataclass(frozen=True)
class KnownOre:
    xyz: np.ndarray
    distance: float  # ore that lies farther from it is new

    @staticmethod
    def usual_distance(pattern: Pattern, metre: float) -> float:
        """A step as long as those of the drilling so far."""
        step = max(pattern.spacing, min(pattern.gap / 2, 50 * metre))
        return significant(min(step / metre, 100), 2) * metre

    @cached_property
    def _tree(self) -> scipy.spatial.KDTree:
        return scipy.spatial.KDTree(self.xyz)

    def away(self, xyz: np.ndarray) -> np.ndarray:
        return self._tree.query(xyz, distance_upper_bound=2 * self.distance, workers=-1)[0]

    @cached_property
    def _faces(self) -> tuple[np.ndarray, np.ndarray]:
        """Many directions, and how far the ore reaches back and forth in each."""
        # Evenly spread once the body is made round, or else they would miss the sides of a pipe.
        spreads, axes = np.linalg.eigh(
            np.cov(self.xyz.T, bias=True) + np.eye(3) * self.distance**2 / 12
        )
        normals = np.r_[np.eye(3), half_sphere(150)] / np.sqrt(spreads) @ axes.T
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        along = (self.xyz - self.xyz[:1]) @ normals.T
        return normals, np.array([along.min(axis=0), along.max(axis=0)])

    def lasting(self, xyz: np.ndarray) -> np.ndarray:
        """The chance that the ore goes on so far past its known ends. It is 1 between them.

        Held-out holes were aimed at ore, so they cannot show how soon it ends where nobody drilled.
        A body that was followed for 100 m is given a chance of (100 / 120)² to last 20 m more.
        """
        past = np.zeros(len(xyz))
        for start in range(0, len(xyz) * bool(len(self.xyz)), 20_000):
            (normals, (least, most)), rows = self._faces, slice(start, start + 20_000)
            along = (xyz[rows] - self.xyz[0]) @ normals.T
            beyond = np.maximum(along - most, least - along) / (most - least + self.distance)
            past[rows] = beyond.max(axis=1).clip(0)
        return (1 + past) ** -2

    def worth(self, away: np.ndarray) -> np.ndarray:
        """How new ore counts, from 0 to 1. With a sharp limit, holes would crowd just past it."""
        return ((away / self.distance - 0.7) / 0.5).clip(0, 1)


def sample_length(samples: Samples, metre: float) -> float:
    """The usual step from one sample to the next in its hole."""
    assert samples.holes is not None
    order = np.lexsort(
        (samples.xyz[:, 2] if samples.depths is None else samples.depths, samples.holes)
    )
    steps = np.linalg.norm(np.diff(samples.xyz[order], axis=0), axis=1)
    steps = steps[(samples.holes[order][1:] == samples.holes[order][:-1]) & (steps > 0)]
    return max(float(np.median(steps)), 0.5 * metre) if len(steps) else USUAL_STEP * metre


@dataclass(frozen=True)
class Outlook:
    """Ore is core that reaches the cut-off over the length of a sample."""

    simulation: Simulation
    cutoff: float
    known: KnownOre
    site: Site
    domains: Layer | None

    @cached_property
    def step(self) -> float:
        return sample_length(self.simulation.samples_, self.site.metre)

    def _codes(self, xyz: np.ndarray) -> np.ndarray:
        domains = self.domains
        return domains.at(domains.grid.locate(xyz)) if domains else np.zeros(len(xyz))

    @cached_property
    def grid(self) -> Grid:
        """Coarse cells about the known ore, on which many holes can be screened at once."""
        pattern, samples = self.simulation.model_.pattern, self.simulation.samples_
        margin = min(pattern.gap, 4 * pattern.spacing)
        low, high = self.known.xyz.min(axis=0) - margin, self.known.xyz.max(axis=0) + margin
        high[2] = min(high[2], samples.xyz[:, 2].max() + margin / 4)
        size = max(np.cbrt(np.prod(high - low) / MOST_CELLS), min(self.step, pattern.spacing / 2))
        return Layout(size).over(np.array([low, high]), True, samples.crs, size, 0)

    @cached_property
    def _cells(self) -> np.ndarray:
        grid, simulation = self.grid, self.simulation
        ground = self.site.ground(grid.plan().reshape(-1, 2)).reshape(grid.shape[1:])
        # No hole is aimed at ground that is shallower than any ore so far, as that may be cover.
        cover = max(
            (self.site.ground(self.known.xyz[:, :2]) - self.known.xyz[:, 2]).min() - self.step, 0
        )
        is_rock = grid.elevations(grid.whole[0])[:, None, None] <= ground - cover
        codes = np.full(grid.shape, np.nan)
        codes[is_rock] = self._codes(grid.centres(np.argwhere(is_rock)))
        at_points = BlockSimulation(grid, list(simulation.domains_.values()), 0)
        cells = np.nan_to_num(at_points.over(grid.whole, codes, self.cutoff))
        chances = cells[..., CHANCE]
        rows = chances > SLIGHT
        chances[rows] *= self.known.lasting(grid.centres(np.argwhere(rows)))
        return cells

    @property
    def chances(self) -> np.ndarray:
        """Of ore, at the centre of each cell."""
        return self._cells[..., CHANCE]

    @property
    def is_supported(self) -> np.ndarray:
        return self._cells[..., CONFIDENCE] > 0

    def poles(self, xyz: np.ndarray) -> np.ndarray:
        """Square to the sheet of likely ore around each point, or NaN where the ore is no sheet.

        Where most of it is a sheet, a point at a fold or a junction takes the nearest one's pole.
        """
        cells = np.argwhere(self.chances >= min(0.5, 0.6 * self.chances.max()))
        ore = self.grid.centres(np.random.default_rng(0).permutation(cells)[:8000])
        nodes, tree = ore[:300], scipy.spatial.KDTree(ore)
        poles, flatness = np.full(nodes.shape, np.nan), np.full(len(nodes), TABULAR**2)
        scale = max(self.simulation.model_.pattern.spacing, 2 * self.grid.spacing.max())
        for reach in (2, 3.5, 6):
            for row, near in enumerate(tree.query_ball_point(nodes, reach * scale)):
                if len(near) > 15:
                    spreads, axes = np.linalg.eigh(np.cov(ore[near].T))
                    if spreads[0] < flatness[row] * spreads[1]:
                        poles[row], flatness[row] = axes[:, 0], spreads[0] / spreads[1]
        if (is_sheet := ~np.isnan(poles[:, 0])).mean() > 0.5:
            nodes, poles = nodes[is_sheet], poles[is_sheet]
        return poles[scipy.spatial.KDTree(nodes).query(xyz)[1]]

    @cached_property
    def axis(self) -> np.ndarray | None:
        """The long axis of the known ore, if that is a pipe."""
        spreads, axes = np.linalg.eigh(np.cov(self.known.xyz.T, bias=True))
        is_pipe = spreads[1] < SLENDER**2 * spreads[2] and spreads[0] > TABULAR**2 * spreads[1]
        return axes[:, 2] if is_pipe else None

    def chance(self, xyz: np.ndarray) -> np.ndarray:
        simulated = self.simulation.at(xyz, self._codes(xyz), self.cutoff)[:, CHANCE]
        return np.nan_to_num(simulated) * self.known.lasting(xyz)

    def grades(self, xyz: np.ndarray) -> np.ndarray:
        """As (points, realisations), and NaN where there is no estimate."""
        count = self.simulation.realisations
        return self.simulation.at(xyz, self._codes(xyz), kept=count)[:, len(COLUMNS) :]

    def likely(self, holes: Holes) -> tuple[Points, np.ndarray]:
        """The points of holes that may be ore, and their chances."""
        points = holes.points(self.step)
        chance = self.chance(points.xyz)
        return points[chance > SLIGHT], chance[chance > SLIGHT]

    def reaches(self, holes: Holes) -> np.ndarray:
        """Whether the simulation has an estimate anywhere along each hole."""
        points = holes.points(5 * self.step)
        return (
            points.along(np.isfinite(self.simulation.at(points.xyz, self._codes(points.xyz))[:, 0]))
            > 0
        )

    def forecast(self, holes: Holes) -> pd.DataFrame:
        """What each hole may cut, with 80% ranges. Lengths and depths are in metres."""
        batches = np.array_split(
            np.arange(len(holes)), holes.lengths.sum() // self.step // 50_000 + 1
        )
        parts = [self._forecast(holes[rows]) for rows in batches if len(rows)]
        return pd.concat(parts, ignore_index=True)

    def _forecast(self, holes: Holes) -> pd.DataFrame:
        (points, chance), metre = self.likely(holes), self.site.metre
        grades = np.nan_to_num(self.grades(points.xyz), nan=-np.inf)
        # One draw for a whole realisation, since all of a hole may lie past the ore's end.
        luck = np.random.default_rng(self.simulation.seed).random(grades.shape[1])
        is_ore = (grades >= self.cutoff) & (luck < self.known.lasting(points.xyz)[:, None])
        ore = points.along(is_ore)
        first, last = np.full((2, *ore.shape), np.nan)
        np.fmin.at(
            first,
            points.hole,
            np.where(is_ore, (points.depth - points.length / 2)[:, None], np.nan),
        )
        np.fmax.at(
            last, points.hole, np.where(is_ore, (points.depth + points.length / 2)[:, None], np.nan)
        )
        metal = points.along(np.where(is_ore, grades, 0))
        is_new = self.known.away(points.xyz) > self.known.distance

        def ranged(
            name: str, values: np.ndarray, middle: np.ndarray | None
        ) -> dict[str, np.ndarray]:
            low, median, high = pd.DataFrame(values.T).quantile([LOW, 0.5, HIGH]).to_numpy()
            return {
                name: median if middle is None else middle,
                f"{name}_low": low,
                f"{name}_high": high,
            }

        with np.errstate(invalid="ignore"):  # a hole that cuts no ore has no grade
            return pd.DataFrame(
                {"ore_chance": (ore > 0).mean(axis=1)}
                | ranged("ore_m", ore / metre, points.along(chance) / metre)
                | {"new_ore_m": points.along(chance * is_new) / metre}
                | ranged("ore_from", first / metre, None)
                | ranged("ore_to", last / metre, None)
                | ranged("grade", metal / ore, metal.sum(axis=1) / ore.sum(axis=1))
            )
