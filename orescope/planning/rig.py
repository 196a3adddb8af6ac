"""What the rig can drill, and how its holes bend."""

from dataclasses import dataclass

import numpy as np

from ..data.angles import azimuth_of, dip_of, directions
from ..feedback import InputError, log
from .holes import Holes

SURFACE_DIP, LONGEST, CLEARANCE = -45.0, 1000.0, 10.0  # degrees and metres, where none is set
SEGMENTS = 16  # of a hole that drifts
STEEPEST_DRIFTING = -85.0  # a steeper hole has no azimuth to speak of
FEWEST_SURVEYED, SHORTEST_SURVEYED = 5, 100.0  # holes, and metres


@dataclass(frozen=True)
class Rig:
    """The limits of a drilling programme. Lengths are in metres, and dips are negative down.

    Designed holes keep to the defaults. The user's own holes are held only to limits that are set.

    Attributes
    ----------
    min_dip, max_dip
        By default, holes dip at -90 to -45 degrees from the surface, and any way underground.
    max_length
        By default 1,000 m.
    clearance
        From old holes and from each other. By default 10 m.
    min_angle
        In degrees, between a hole and a lens or vein that it cuts.
    pad_cost
        Each new pad takes this many metres from the budget.
    drift
        Whether planned holes bend as the old ones did.
    """

    min_dip: float = -90.0
    max_dip: float | None = None
    max_length: float | None = None
    clearance: float | None = None
    min_angle: float = 40.0
    pad_cost: float = 0.0
    drift: bool = False

    def __post_init__(self) -> None:
        if self.max_dip is not None and self.max_dip < self.min_dip:
            raise InputError(
                f"The rig's dips would run from {self.min_dip:g} up to {self.max_dip:g}. Dips are "
                "negative down, so the steepest is the lower number, as in -90 to -45."
            )

    def flattest(self, is_underground: np.ndarray) -> np.ndarray:
        if self.max_dip is not None:
            return np.full(len(is_underground), self.max_dip)
        return np.where(is_underground, 90.0, max(SURFACE_DIP, self.min_dip))


@dataclass(frozen=True)
class Drift:
    """In degrees for each map unit drilled: to the right, and upward."""

    turn: float = 0.0
    lift: float = 0.0

    @classmethod
    def of(cls, old: Holes, metre: float) -> Drift:
        """The median of the inclined holes that were surveyed, and so are not quite straight."""
        (azimuth, dip), (last_azimuth, last_dip) = old.angles(), old.angles(1)
        turn, lift = (last_azimuth - azimuth + 180) % 360 - 180, last_dip - dip
        rows = (dip > STEEPEST_DRIFTING) & (dip < 0) & (old.lengths > SHORTEST_SURVEYED * metre)
        rows &= np.hypot(turn, lift) > 0.05
        if rows.sum() < FEWEST_SURVEYED:
            log.warning(
                "Only %d inclined holes have surveys, which is too few to show how holes drift. "
                "The planned holes are straight.",
                rows.sum(),
            )
            return cls()
        drift = cls(*(float(np.median((each / old.lengths)[rows])) for each in (turn, lift)))
        log.info(
            "In each 100 m, old holes turn by %+.1f degrees and lift by %+.1f.",
            100 * metre * drift.turn,
            100 * metre * drift.lift,
        )
        return drift

    def paths(
        self, collars: np.ndarray, azimuth: np.ndarray, dip: np.ndarray, length: np.ndarray
    ) -> np.ndarray:
        """As (holes, vertices, 3). The first segment has the collar's own direction."""
        count = SEGMENTS if self != Drift() else 1
        step = length[:, None] / count
        drilled = step * (np.arange(count) + 0.5) * (np.arange(count) > 0)
        drilled *= (dip > STEEPEST_DRIFTING)[:, None]
        azimuths, dips = azimuth[:, None] + self.turn * drilled, dip[:, None] + self.lift * drilled
        ways = directions(azimuths.ravel(), dips.ravel()).reshape(-1, count, 3)
        return np.concatenate([collars[:, None], ways * step[..., None]], axis=1).cumsum(axis=1)

    def aimed(
        self, collars: np.ndarray, aims: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The azimuth, dip and length that take a hole to its aim. The length is NaN if none do."""
        straight = aims - collars
        for _ in range(8 if self != Drift() else 1):
            azimuth, dip = azimuth_of(straight), dip_of(straight)
            length = np.linalg.norm(straight, axis=1)
            straight += (miss := aims - self.paths(collars, azimuth, dip, length)[:, -1])
        return azimuth, dip, np.where(np.linalg.norm(miss, axis=1) < 0.1, length, np.nan)
