"""A made-up porphyry copper deposit, drilled as a first campaign would be.

Most holes test the main body. A few are placed over a deep body and end in its halo, so finding it
proves no skill: `planted` is for that. Positions are in metres, with the main body under the
origin.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.angles import directions
from ..drillholes.trajectory import Trajectories, ragged_range

ORE_GRADE = 0.3  # % Cu
SURFACE = 4200.0
STATION_SPACING = 30.0
HALO_GRADE = 0.24  # holes over the deep body stop at this mean grade, or before any ore


@dataclass(frozen=True)
class Orebody:
    name: str
    centre: np.ndarray
    radii: np.ndarray  # of the ore shell
    peak: float  # % Cu

    def distance(self, xyz: np.ndarray) -> np.ndarray:
        """From the centre, in shell radii."""
        return np.linalg.norm((xyz - self.centre) / self.radii, axis=-1)

    def copper(self, xyz: np.ndarray) -> np.ndarray:
        """The mean grade: `ORE_GRADE` at the shell, with a long halo outside it."""
        return self.peak / (1 + (self.peak / ORE_GRADE - 1) * self.distance(xyz) ** 3)


class Porphyry:
    def __init__(self, seed: int, scale: float = 1.0) -> None:
        self.random = random = np.random.default_rng(seed)
        self.scale = scale
        self.bearing = directions(
            random.uniform(60, 120, 1) + random.choice([0, 180]), np.zeros(1)
        )[0]
        up = np.array([0, 0, 1.0])
        self.main = Orebody(
            "main", (SURFACE - 230 * scale) * up, np.array([150, 125, 165]) * scale, 1.0
        )
        deep = (SURFACE - 610 * scale) * up + 560 * scale * self.bearing
        self.deep = Orebody("deep", deep, np.array([135, 135, 130]) * scale, 0.9)
        self.waves = random.normal(size=(7, 3, 48)) / (45 * scale)
        self.phases = random.uniform(0, 2 * np.pi, (7, 48))

    def ground(self, xy: np.ndarray) -> np.ndarray:
        x, y = xy[..., 0] / self.scale, xy[..., 1] / self.scale
        return SURFACE + self.scale * (0.04 * y + 22 * np.sin(x / 210) * np.cos(y / 260))

    def _field(self, xyz: np.ndarray, index: int) -> np.ndarray:
        """A smooth random field of variance 1, as a sum of waves."""
        waves = zip(self.waves[index].T, self.phases[index], strict=True)
        return sum(np.cos(xyz @ wave + phase) for wave, phase in waves) / np.sqrt(24)

    def copper(self, xyz: np.ndarray) -> np.ndarray:
        mean = 0.01 + self.main.copper(xyz) + self.deep.copper(xyz)
        return mean * np.exp(0.2 * self._field(xyz, 0) - 0.02)

    def _zone(self, xyz: np.ndarray) -> np.ndarray:
        """Distance from the nearer body's centre in shell radii, with ragged edges."""
        return np.minimum(self.main.distance(xyz), self.deep.distance(xyz)) + 0.1 * self._field(
            xyz, 6
        )

    def assays(self, xyz: np.ndarray) -> dict[str, np.ndarray]:
        """Gold and silver follow copper, molybdenum rims it, and lead and zinc lie farther out."""
        copper, zone = self.copper(xyz), self._zone(xyz)
        rim, fringe = np.exp(-(((zone - 1) / 0.45) ** 2)), np.exp(-(((zone - 2) / 0.6) ** 2))
        means = {
            "Au_ppm": 0.004 + 0.6 * copper**1.2,
            "Ag_ppm": 0.2 + 3 * copper + fringe,
            "Mo_ppm": 3 + 90 * rim,
            "Pb_ppm": 15 + 140 * fringe,
            "Zn_ppm": 50 + 420 * fringe,
        }
        grades = {
            name: mean * np.exp(0.3 * self._field(xyz, i))
            for i, (name, mean) in enumerate(means.items(), 1)
        }
        return {
            name: (grade * self.random.lognormal(-0.03, 0.25, len(xyz))).round(
                3 if name[:2] in "Cu Au Ag" else 1
            )
            for name, grade in ({"Cu_pct": copper} | grades).items()
        }

    def geology(self, xyz: np.ndarray) -> dict[str, np.ndarray]:
        zone, depth = self._zone(xyz), self.ground(xyz) - xyz[:, 2]
        return {
            "lithology": np.select(
                [depth < 12 * self.scale, zone < 0.8, zone < 1.05],
                ["cover", "porphyry", "breccia"],
                "andesite",
            ),
            "alteration": np.select(
                [zone < 0.9, zone < 1.5, zone < 2.4], ["potassic", "phyllic", "propylitic"], "fresh"
            ),
        }

    def drill(self, holes: int, sample_length: float) -> dict[str, pd.DataFrame]:
        """The collar, survey, assay and geology tables."""
        random, scale = self.random, self.scale
        scouts = max(3, round(holes * 0.15))
        is_scout = np.arange(holes) >= holes - scouts
        plan = np.r_[
            _sunflower(holes - scouts, 360 * scale, random),
            _sunflower(scouts, 115 * scale, random) + self.deep.centre[:2],
        ]
        collars = np.column_stack([plan, self.ground(plan)]).round(2)
        depths = np.where(is_scout, 700, random.uniform(440, 580, holes)) * scale

        hole, station = ragged_range(np.ceil(depths / STATION_SPACING).astype(int) + 1)
        drift = random.normal(size=(2, holes))[:, hole] * station / scale
        azimuth = ((random.uniform(0, 360, holes)[hole] + 0.4 * drift[0]) % 360).round(1)
        dip = np.where(is_scout, -87, random.uniform(-86, -70, holes))[hole] + 0.15 * np.abs(
            drift[1]
        )
        surveys = pd.DataFrame(
            {
                "hole": hole,
                "depth": station * STATION_SPACING,
                "azimuth": azimuth,
                "dip": dip.round(1),
            }
        )
        paths = Trajectories(
            collars, hole, station * STATION_SPACING, directions(azimuth, dip.round(1))
        )

        hole, sample = ragged_range(np.maximum(depths // sample_length, 1).astype(int))
        xyz = paths.at(hole, (sample + 0.5) * sample_length)
        assays = self.assays(xyz)
        is_ore = (assays["Cu_pct"] >= ORE_GRADE) & (self.deep.distance(xyz) < 1.6)
        too_deep = (is_ore | (self.deep.copper(xyz) > HALO_GRADE)) & (sample > 0)
        kept = ~pd.Series(too_deep).groupby(hole).cummax().to_numpy()
        core = pd.DataFrame(
            {"hole": hole, "from": sample * sample_length, "to": (sample + 1) * sample_length}
        )
        core, xyz = core[kept].round(4), xyz[kept]
        ends = core.groupby("hole")["to"].max().to_numpy()

        logged = core.assign(**self.geology(xyz))
        units = logged[["hole", "lithology", "alteration"]]
        rules = dict.fromkeys(logged.columns, "first") | {"to": "last"}
        tables = {
            "collars": pd.DataFrame(collars, columns=["x", "y", "z"])
            .assign(max_depth=ends)
            .reset_index(names="hole"),
            "surveys": surveys[surveys["depth"] <= ends[surveys["hole"]]],
            "assays": core.join(pd.DataFrame(assays)),
            "geology": logged.groupby((units != units.shift()).any(axis=1).cumsum()).agg(rules),
        }
        names = np.array([f"DH{number:03}" for number in range(1, holes + 1)])
        return {name: table.assign(hole=names[table["hole"]]) for name, table in tables.items()}


def _sunflower(count: int, radius: float, random: np.random.Generator) -> np.ndarray:
    """Points spread evenly over a disc, a little out of line."""
    index = np.arange(count)
    angle = index * np.pi * (3 - np.sqrt(5)) + random.uniform(0, 2 * np.pi)
    points = (
        radius
        * np.sqrt((index + 0.5) / count)[:, None]
        * np.column_stack([np.cos(angle), np.sin(angle)])
    )
    return points + random.normal(0, 0.12 * radius / np.sqrt(count), (count, 2))
