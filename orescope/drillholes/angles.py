"""Read azimuths and dips as directions: which sign is down, and which north is meant."""

import re
from dataclasses import dataclass

import numpy as np
import scipy

from ..data.angles import dip_of, directions
from ..data.recognition import candidates, how_to_choose, settled
from ..data.roles import INCLINATIONS, LOCAL, ROLES, ZENITHS
from ..data.table import Table
from ..feedback import InputError, log
from .collars import Collars
from .north import corrections, stated_norths

FAN = 5.0  # map units within which holes share a drill site
WORKINGS = 100.0  # map units within which holes may be drilled from one drive
FLATTEST_FROM_SURFACE = 30  # degrees


class AmbiguousDips(InputError):
    """The table does not show whether a positive dip points up or down."""


@dataclass(frozen=True)
class Angles:
    """What the user said of the tables' angles."""

    dip_convention: str = "auto"  # or "negative_down", "positive_down", "from_vertical"
    azimuth_correction: float | None = None  # degrees added, to reach grid north


@dataclass(frozen=True)
class Readings:
    """The angles of each row of a table, in degrees. They are NaN where impossible."""

    azimuth: np.ndarray  # from grid north
    dip: np.ndarray  # negative down
    convention: str  # of the dips as they were written
    added: np.ndarray  # to the azimuths as they were written
    is_north_known: bool  # from the table or from the user

    @property
    def direction(self) -> np.ndarray:
        return directions(self.azimuth, self.dip)

    @property
    def is_inclined(self) -> np.ndarray:
        """Enough to need an azimuth. Without one, a steeper hole is taken to be vertical."""
        return np.abs(self.dip) < 88


def read_angles(
    collars: Collars, table: Table, hole: np.ndarray, columns: dict[str, str | None], angles: Angles
) -> Readings:
    """`hole` is that of each row, or -1."""
    dip_column = table.require("dip", columns.get("dip"))
    dip = table.numbers(dip_column)
    convention = angles.dip_convention
    if convention == "auto":
        known = hole >= 0
        convention = _infer_convention(table.name, dip_column, dip[known], hole[known], collars.xyz)
    dip = {"negative_down": dip, "positive_down": -dip, "from_vertical": dip - 90}[convention]
    dip = np.where(np.abs(dip) <= 90, dip, np.nan)
    table.log_use(dip=dip_column)
    log.info("%s: dips are read as %s.", table.name, convention.replace("_", " "))

    if not (is_inclined := np.abs(dip) < 90).any():
        return Readings(np.zeros(len(table)), dip, convention, np.zeros(0), False)
    column = table.require("azimuth", columns.get("azimuth") or _local_azimuth(collars, table))
    azimuth = np.where(np.abs(dip) == 90, 0, table.numbers(column))
    azimuth[np.abs(azimuth) > 360] = np.nan
    table.log_use(azimuth=column)
    if angles.azimuth_correction is not None:
        added = np.full(len(table), angles.azimuth_correction)
        return Readings(azimuth + added, dip, convention, added, True)
    norths, aimed = stated_norths(table, column), np.where(is_inclined, hole, -1)
    added = corrections(collars, table, column, aimed, norths)
    if added.any():
        log.info("%s: %s degrees are added to reach grid north.", table.name, spread(added))
    return Readings(azimuth + added, dip, convention, added, bool((norths != "").any()))


def spread(added: np.ndarray) -> str:
    """The corrections of some azimuths, in words."""
    made = added[added != 0] if added.any() else np.zeros(1)
    return " to ".join(dict.fromkeys(f"{each:.1f}" for each in (made.min(), made.max())))


def into_the_air(collars: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Which holes go steeply up, with no flatter hole nearby to show that they are underground.

    `start` is the direction of each at its collar.
    """
    dip = dip_of(start).round(3)
    is_air = dip > FLATTEST_FROM_SURFACE
    if is_air.any():
        flat = scipy.spatial.KDTree(collars[np.abs(dip) <= FLATTEST_FROM_SURFACE])
        is_air[is_air] = flat.query(collars[is_air])[0] > WORKINGS
    return is_air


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
    if positive <= negative:
        return "negative_down"
    # The holes of an underground fan may as well go up, and so show nothing.
    site = np.unique((collars[holes] / FAN).round(), axis=0, return_inverse=True)[1]
    is_fan = (np.bincount(site) > 1) & (np.bincount(site, at_start < FLATTEST_FROM_SURFACE) > 0)
    is_flat = (np.abs(at_start) > 5) & (np.abs(at_start) < FLATTEST_FROM_SURFACE)  # but no trench
    is_mixed = negative > (positive + negative) / 4
    if is_mixed or is_fan[site].mean() > 0.75 or is_flat.sum() > max(len(holes) / 3, 1):
        raise AmbiguousDips(
            f"In '{source}', {positive} hole(s) have positive dips and {negative} negative, and "
            "they may be underground. Positive could mean up or down. Set DIP_CONVENTION to "
            "negative_down or positive_down."
        )
    return "positive_down"
