"""Made-up deposits whose true grade is known everywhere, drilled and sampled as people really do.

Fences are clustered, a few holes go deep, some miss, and some have no assays. Only the core that
shows ore is sampled, except in the porphyry, which has unassayed pre-collars. One end of each body
is left undrilled. Lengths are in metres.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.angles import directions
from ..drillholes.trajectory import Trajectories, ragged_range
from ..feedback import check_choice

SURFACE = 1000.0
STATION_SPACING = 30.0
LAST_FENCE, EXTENSION = 0.45, 0.6  # in radii from the centre, towards the undrilled end
HOST = 0.0001  # the grade of host rock, against that of the ore
WAVES = 40


@dataclass(frozen=True)
class Style:
    field: str
    mean: float  # of the ore
    cutoff: float
    radii: tuple[float, float, float]  # along strike, down dip and across
    dips: tuple[float, float]  # least and most, in degrees
    spread: float = 0.5  # the deviation of log grade from place to place
    nugget: float = 0.3  # and from sample to sample
    fold: float = 5.0  # its amplitude
    shoulders: tuple[int, int] = (1, 3)  # the fewest and most samples of waste beside the ore
    cover: float = 20.0
    open_axis: int = 0  # of the radii: the one that leads to the undrilled end


STYLES = {
    "lens": Style("Zn_pct", 7, 2, (330, 190, 7), (45, 75)),
    "folded": Style("Zn_pct", 7, 2, (330, 190, 7), (45, 75), fold=40),
    "vein": Style("Au_gpt", 8, 1, (300, 180, 1.6), (70, 88), 0.7, 0.7, shoulders=(0, 1)),
    "pipe": Style("Cu_pct", 1.6, 0.5, (60, 230, 45), (75, 88), open_axis=1),
    "blanket": Style("Ni_pct", 1.4, 0.5, (400, 260, 5), (0, 8), 0.3, 0.2, 10, (0, 2), cover=60),
    "porphyry": Style("Cu_pct", 0.9, 0.3, (260, 200, 170), (80, 90), 0.25, 0.25),
}


class Planted:
    """One deposit of a kind in `STYLES`, under the given easting and northing."""

    def __init__(
        self, kind: str, seed: int, at: tuple[float, float] = (646_000, 3_250_000)
    ) -> None:
        check_choice("kind", kind, STYLES)
        self.style, self.is_porphyry = STYLES[kind], kind == "porphyry"
        self.seed = [seed, list(STYLES).index(kind)]
        random = np.random.default_rng(self.seed)
        self.radii = self.style.radii * random.uniform(0.8, 1.25, 3)
        self.dip, self.dip_direction = random.uniform(*self.style.dips), random.uniform(0, 360)
        self.axes = directions(
            self.dip_direction + np.array([-90, 0, 0]), np.array([0, -self.dip, 90 - self.dip])
        )
        height = np.linalg.norm(np.add(self.radii, [0, 0, self.style.fold]) * self.axes[:, 2])
        self.centre = np.array([*at, SURFACE - self.style.cover - height])
        self.waves = random.normal(size=(2, WAVES, 3)) / np.clip(self.radii / 3, 12, 70)
        self.phases = random.uniform(0, 2 * np.pi, (3, WAVES))

    def grade(self, xyz: np.ndarray) -> np.ndarray:
        """The true grade at points (east, north, up), without the nugget, whose mean is 1."""
        style, place = self.style, self._unfolded(xyz)
        grades = np.full(len(xyz), HOST * style.mean)
        near = self.is_porphyry | (np.abs(place) < 2 * self.radii).all(axis=1)
        distance = self._distance(place[near])
        if self.is_porphyry:
            mean = style.mean / (1 + (style.mean / style.cutoff - 1) * distance**3)
        else:
            mean = style.mean * np.where(distance < 1, 1, HOST)
        grades[near] = mean * np.exp(
            style.spread * (self._field(place[near], 0) - style.spread / 2)
        )
        return grades

    def in_extension(self, xyz: np.ndarray, start: float = EXTENSION) -> np.ndarray:
        """Which points lie beyond the drilling, at the end where the body is open."""
        axis = self.style.open_axis
        return self._unfolded(xyz)[:, axis] > start * self.radii[axis]

    def ore(self, count: int = 200_000) -> tuple[np.ndarray, np.ndarray, float]:
        """Random points in ore, their grades, and the cubic metres that each stands for.

        The whole of a body with sharp walls is ore. In the porphyry, ore reaches the cut-off.
        """
        reach = self.radii * (1.6 if self.is_porphyry else [1, 1, 2])
        xyz = self._folded(np.random.default_rng(0).uniform(-reach, reach, (count, 3)))
        grades = self.grade(xyz)
        least = self.style.cutoff if self.is_porphyry else 100 * HOST * self.style.mean
        is_ore = (grades >= least) & (xyz[:, 2] < SURFACE)
        return xyz[is_ore], grades[is_ore], float(np.prod(2 * reach)) / count

    def drill(self, holes: int = 70) -> dict[str, pd.DataFrame]:
        """The collar, survey and assay tables, and a log of the ore alone."""
        random, style = np.random.default_rng([*self.seed, 1]), self.style
        collars, depths, surveys = self._planned(holes, random)
        paths = Trajectories(
            collars,
            surveys["hole"].to_numpy(),
            surveys["depth"].to_numpy(),
            directions(surveys["azimuth"].to_numpy(), surveys["dip"].to_numpy()),
        )
        length = 2.0 if self.is_porphyry else min(1.0, round(style.radii[2] / 3, 1))
        hole, sample = ragged_range((depths // length).astype(int))
        xyz = paths.at(hole, (sample + 0.5) * length)
        grades = self.grade(xyz) * random.lognormal(-(style.nugget**2) / 2, style.nugget, len(xyz))
        core = pd.DataFrame({"hole": hole, "from": sample * length, "to": (sample + 1) * length})

        place = self._unfolded(xyz)
        is_ore = (np.abs(place) < 2 * self.radii).all(axis=1)
        is_ore[is_ore] = self._distance(place[is_ore]) < 1
        if self.is_porphyry:
            precollars = random.uniform(60, 260, holes) * (random.random(holes) < 0.6)
            is_taken = sample * length >= precollars[hole]
        else:
            # Half of the holes that miss are sampled where the ore should have been.
            shows = is_ore.copy()
            nearest = pd.Series(np.abs(place[:, 2])).groupby(hole).idxmin().to_numpy()
            shows[nearest[(np.bincount(hole, is_ore) == 0) & (random.random(holes) < 0.5)]] = True
            shoulders = random.integers(*style.shoulders, holes, endpoint=True)[hole]
            is_taken = shows.copy()
            for step in (-3, -2, -1, 1, 2, 3):
                is_taken |= np.roll(shows, step) & (shoulders >= abs(step))
        is_taken &= (random.random(holes) > 0.05)[hole] & (random.random(len(hole)) > 0.01)

        tables = {
            "collars": pd.DataFrame(collars, columns=["x", "y", "z"])
            .assign(max_depth=depths)
            .reset_index(names="hole"),
            "surveys": surveys,
            "assays": core.assign(**{style.field: grades.round(4)})[is_taken],
            "logs": core.assign(unit="ore")[is_ore],
        }
        names = np.array([f"LD{number:03}" for number in range(1, holes + 1)])
        return {name: table.assign(hole=names[table["hole"]]) for name, table in tables.items()}

    def _planned(
        self, holes: int, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
        """Collars, depths and surveys of holes that are aimed at points on the body's plane."""
        # Step-outs are evenly spaced, and infill crowds about one of them, near the surface.
        steps = np.linspace(-1.15, LAST_FENCE, 7)
        infill = steps[4] + np.array([-0.14, -0.07, 0, 0.07, 0.14])
        is_infill = np.arange(holes) >= 0.65 * holes
        along = np.where(is_infill, random.choice(infill, holes), steps[np.arange(holes) % 7])
        rank = (np.arange(holes) // 7 + random.random(holes)) / np.ceil(0.65 * holes / 7)
        across = np.where(is_infill, random.uniform(-0.7, 0.1, holes), 2.1 * rank**1.3 - 0.95)
        aims = np.zeros((holes, 3))
        aims[:, self.style.open_axis], aims[:, 1 - self.style.open_axis] = along, across
        aims = self._folded(aims * self.radii)

        azimuth = self.dip_direction + 180 + random.normal(0, 4, holes)
        dip = np.full(holes, -90.0) if self.dip < 20 else random.uniform(-65, -50, holes)
        dip -= 20 * self.is_porphyry
        heading = directions(azimuth, dip)
        reach = np.maximum(SURFACE - aims[:, 2], 10) / -heading[:, 2]
        collars = aims - heading * reach[:, None]
        collars[:, 2] = SURFACE
        depths = (reach + 2 * self.radii[2] + random.uniform(15, 70, holes)).round()

        hole, station = ragged_range((depths // STATION_SPACING).astype(int) + 1)
        drift = random.normal(size=(2, holes))[:, hole] * station
        surveys = {
            "hole": hole,
            "depth": station * STATION_SPACING,
            "azimuth": ((azimuth[hole] + 0.3 * drift[0]) % 360).round(1),
            "dip": (dip[hole] + 0.15 * np.abs(drift[1])).round(1),
        }
        return collars.round(2), depths, pd.DataFrame(surveys)

    def _field(self, place: np.ndarray, index: int) -> np.ndarray:
        """A smooth random field of variance 1, as a sum of waves."""
        return np.cos(place @ self.waves[index].T + self.phases[index]).sum(1) / np.sqrt(WAVES / 2)

    def _distance(self, place: np.ndarray) -> np.ndarray:
        """From the centre, such that the wall is at 1. Walls pinch and swell."""
        along, down, across = (place / self.radii).T
        if self.is_porphyry:
            return np.sqrt(along**2 + down**2 + across**2)
        swell = np.clip(1 + 0.3 * self._field(place * [1, 1, 0], 1), 0.2, 2)
        return np.hypot(along**2 + down**2, across / swell)

    def _lift(self, place: np.ndarray) -> np.ndarray:
        """How far the fold moves each point across the plane."""
        turn = (place[:, 0] + 0.4 * place[:, 1]) / 80 + self.phases[2, 0]
        return np.outer(self.style.fold * np.sin(turn), [0, 0, 1])

    def _unfolded(self, xyz: np.ndarray) -> np.ndarray:
        """Positions along strike, down dip and across the body."""
        place = (xyz - self.centre) @ self.axes.T
        return place - self._lift(place)

    def _folded(self, place: np.ndarray) -> np.ndarray:
        return (place + self._lift(place)) @ self.axes + self.centre
