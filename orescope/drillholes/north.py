"""Turn azimuths from magnetic or true north to the north of the map."""

import re

import numpy as np
import pandas as pd
from affine import Affine

from ..data import headers
from ..data.dates import read_years
from ..data.grid import Grid
from ..data.table import Table
from ..feedback import InputError, some
from ..geophysics.frames import Frame, Frames
from ..geophysics.mainfield import FIRST_YEAR, LAST_YEAR, main_field, survey_date
from .collars import Collars

# In a heading or a cell. The first that fits counts, so `Azi_mag_to_grid` is from grid north.
NORTHS = {
    "grid": r"grid|utm|mga|amg|nat|local|mine|^gn|(?<!ma)gn$",
    "true": r"true|verdade|真|^tn|tn$",
    "magnetic": r"^(?!.*(?<!un)(?<!not)(?<!not )corr).*(mag|磁|^mn|mn$)",
}
_NAMES_A_NORTH = re.compile(r"(az\w*|north)(type|ref\w*|datum|north|grid)|grid(id|name|type)?")
_DATE = re.compile(r"date|year|fecha|日期|^data$|^(drilled|started|completed|finished)$")
_CLERICAL = re.compile(r"load|enter|entry|creat|modif|updat|edit|import|export|valid|report")
SITE = 20_000  # map units, within which north is the same
BLANK_YEAR = 1900  # databases write an empty date as 1899-12-30 or 1900-01-01
EARLIEST_HOLE = 1960  # of those that have no date
MOST_DRIFT = 2.0  # degrees; the middle of such a range is as good as a compass


def stated_norths(table: Table, column: str) -> np.ndarray:
    """For each row, a key of `NORTHS` or else empty text: by the heading, or a column of norths."""
    if north := _north_in(headers.key(column)):
        return np.full(len(table), north)
    for other in table.columns:
        if other != column and _NAMES_A_NORTH.fullmatch(headers.key(other)):
            text = table.text(other)
            return np.array([_north_in(cell) for cell in text.categories])[text.codes]
    return np.full(len(table), "")


def _north_in(written: str) -> str:
    text = written.strip().lower()
    return next((north for north, words in NORTHS.items() if re.search(words, text)), "")


def corrections(
    collars: Collars, table: Table, column: str, hole: np.ndarray, norths: np.ndarray
) -> np.ndarray:
    """The degrees to add to each row's azimuth. Rows whose `hole` is -1 get none."""
    added, is_magnetic = np.zeros(len(table)), norths == "magnetic"
    rows = np.flatnonzero((is_magnetic | (norths == "true")) & (hole >= 0))
    if not len(rows):
        return added
    source = f"The azimuths in '{column}' of '{table.name}' are from {norths[rows[0]]} north"
    years = _years(collars, table, hole) if is_magnetic.any() else np.zeros(len(table))
    xy = collars.xyz[hole[rows], :2]
    sites = np.unique((xy - xy.min(axis=0)) // SITE, axis=0, return_inverse=True)[1]
    for site in range(sites.max() + 1):
        here, (x, y) = rows[sites == site], xy[sites == site].mean(axis=0)
        frame = Frames(Grid(Affine(1, 0, x, 0, -1, y), (1, 1, 1), crs=collars.crs), column).middle
        if not frame.place:
            raise InputError(
                f"{source}, but the collars have no place on the Earth. Give their CRS. For a mine "
                "grid, set AZIMUTH_CORRECTION to the degrees to add to reach its north."
            )
        added[here] = _bearing(frame, 0)
        here = here[is_magnetic[here]]
        dated = years[here][np.isfinite(years[here])]
        for year in np.unique(dated):
            added[here[years[here] == year]] = _magnetic_north(frame, year)
        if len(undated := here[np.isnan(years[here])]):
            first, last = EARLIEST_HOLE, survey_date(None).year
            if len(dated) > len(undated):
                first, last = dated.min(), dated.max()
            possible = [_magnetic_north(frame, each) for each in np.linspace(first, last, 6)]
            if np.ptp(possible) > MOST_DRIFT:
                raise InputError(
                    f"{source}, which moves, and {some(pd.unique(collars.names[hole[undated]]), 3)}"
                    " has no date. Add a column of dates to the surveys or the collars, or set "
                    f"AZIMUTH_CORRECTION: {possible[0]:.1f} for {first:.0f}, or "
                    f"{possible[-1]:.1f} for {last:.0f}."
                )
            added[undated] = (min(possible) + max(possible)) / 2
    return added


def _bearing(frame: Frame, declination: float) -> float:
    """On the map, of a direction that is this many degrees east of true north."""
    return float(np.degrees(np.arctan2(*frame.direction(0, declination)[:2])))


def _magnetic_north(frame: Frame, year: float) -> float:
    assert frame.place
    date = survey_date(f"{np.clip(year, FIRST_YEAR, LAST_YEAR):.0f}")
    return _bearing(frame, main_field(*frame.place, date)[1])


def _years(collars: Collars, table: Table, hole: np.ndarray) -> np.ndarray:
    """Of each row, or else of its collar. NaN where neither has a date."""
    own = _earliest(table)
    return np.where(np.isnan(own), _earliest(collars.table)[collars.rows][hole], own)


def _earliest(table: Table) -> np.ndarray:
    """The first year in each row, but for those in which a database was edited, and its blanks."""
    dated = [
        read_years(table, column)
        for column in table.columns
        if _DATE.search(key := headers.key(column)) and not _CLERICAL.search(key)
    ]
    years = np.array([np.full(len(table), np.nan), *dated])
    return np.fmin.reduce(np.where(years > BLANK_YEAR, years, np.nan))
