"""Place the tables of a drillhole database in space."""

import re
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pyproj import CRS

from ..data import headers
from ..data.assays import BELOW_DETECTION, MISSING_CODES, AssayRules
from ..feedback import InputError, check_choice
from ..io.tables import TableInput, encoding_of
from .angles import Angles, into_the_air
from .collars import read_collars
from .core import features
from .intervals import read_intervals
from .problems import Problems
from .sources import Files, read_tables, with_certificates
from .spans import Spans, whole_holes
from .surveys import hole_ends, may_go_on, read_stations
from .trajectory import Trajectories
from .units import METRES, Units
from .unsampled import UNSAMPLED, classify_gaps

# The first of each is the default.
CHOICES = {
    "dip_convention": ("auto", "negative_down", "positive_down", "from_vertical"),
    "depth_unit": ("auto", *METRES),
    "grid_unit": ("auto", *METRES),
    "below_detection": tuple(BELOW_DETECTION),
    "negatives": ("auto", "detection_limit", "missing", "keep"),
    "unsampled": UNSAMPLED,
}


@dataclass(eq=False, repr=False)
class Drillholes:
    """A drillhole database, read and checked. It gives `core()`, `traces()` and `problems()`.

    Each table is a DataFrame, a GeoDataFrame or a path. Holes follow minimum-curvature arcs
    (Sawaryn and Thorogood, 2005, doi:10.2118/84246-PA).

    Args:
        collars: Hole ids and positions, and perhaps total depths, azimuths and dips. A workbook
            may hold the other tables too, on separate sheets.
        surveys: Depths along the holes, with azimuths and dips in degrees. It may be None.
        intervals: Assays or logs, each from one depth to another.
        crs: A projected CRS, unless the collars have one or lie on a mine grid.
        certificates: Laboratory files, whose results join the intervals by sample number.
        las: LAS logs, one for each hole, in the place of `intervals`.
        dip_convention: "negative_down", "positive_down" or "from_vertical".
        azimuth_correction: Degrees to add to azimuths, to reach grid north. By default, those
            that the table says are from magnetic or true north are corrected for their place.
        depth_unit: "metres" or "feet". Results are in the unit of the map.
        grid_unit: The same, for a mine grid with no CRS.
        below_detection: Such values count as "half" the limit, the "limit", "zero" or "missing".
        negatives: They mean a "detection_limit", or "missing", or are values to "keep".
        missing_codes: Numbers that stand for a missing value, with spaces between.
        unsampled: Core with no sample is "barren" or "unknown". With "auto", it is barren where
            sampling was evidently selective. Barren core gets rows whose `background` is "yes".
        background: Take unsampled core as barren, at these grades: "Cu = 0.01; Au = 0".
        collar_columns: Those that are not recognised, by role: hole, x, y, z, total_depth.
        survey_columns: The same, for hole, depth, azimuth and dip.
        interval_columns: The same, for hole, from, to and sample.
    """

    collars: TableInput
    surveys: TableInput | None = None
    intervals: TableInput | None = None
    crs: CRS | str | int | None = None
    _: KW_ONLY
    certificates: Files = None
    las: Files = None
    dip_convention: str = CHOICES["dip_convention"][0]
    azimuth_correction: float | None = None
    depth_unit: str = CHOICES["depth_unit"][0]
    grid_unit: str = CHOICES["grid_unit"][0]
    below_detection: str = CHOICES["below_detection"][0]
    negatives: str = CHOICES["negatives"][0]
    missing_codes: str = " ".join(f"{code:g}" for code in MISSING_CODES)
    unsampled: str = UNSAMPLED[0]
    background: str | None = None
    collar_columns: dict[str, str | None] = field(default_factory=dict)
    survey_columns: dict[str, str | None] = field(default_factory=dict)
    interval_columns: dict[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            check_choice(name, getattr(self, name), choices)
        if self.background and self.unsampled == "unknown":
            raise InputError("Unknown core cannot have a background grade. Set only one of them.")
        self.found = found = Problems()
        collars, surveys, intervals = read_tables(
            self.collars, self.surveys, self.intervals, self.las
        )
        if self.certificates:
            chosen = self.interval_columns.get("sample")
            intervals = with_certificates(
                intervals, self.certificates, chosen, found, encoding_of(self.intervals)
            )
        self.survey_table, self.interval_table = surveys, intervals
        # A probe's curves are no assays: they may be negative, and a gap in them is not barren.
        is_probed = self.las or intervals.name.lower().endswith(".las")
        negatives = "keep" if is_probed and self.negatives == "auto" else self.negatives
        hint = _depth_unit_hint(
            intervals.find("from", self.interval_columns.get("from")),
            surveys.find("depth", self.survey_columns.get("depth")) if surveys else None,
            collars.find("total_depth", self.collar_columns.get("total_depth")),
        )
        units = Units(METRES.get(self.depth_unit), METRES.get(self.grid_unit), hint)
        crs = CRS(self.crs) if self.crs else None
        self.holes = holes = read_collars(collars, self.collar_columns, crs, units, found)

        rules = AssayRules(self.below_detection, negatives, _codes(self.missing_codes))
        hole, top, bottom, values = read_intervals(
            holes, intervals, self.interval_columns, rules, found
        )
        logged = np.zeros(len(holes.rows))
        np.maximum.at(logged, hole, bottom)

        angles = Angles(self.dip_convention, self.azimuth_correction)
        self.stations = stations = read_stations(
            holes, surveys, self.survey_columns, angles, logged, found
        )
        self.paths = Trajectories(holes.xyz, stations.hole, stations.depth, stations.direction)
        is_placed = self._placed()
        if not (rows := is_placed[hole]).any():
            found.log()
            raise InputError(
                f"No hole of '{intervals.name}' has a usable azimuth and dip. Check the surveys."
            )
        self.spans, self.values = Spans(hole, top, bottom)[rows], values[rows]
        self.ends = hole_ends(holes, stations, logged) * is_placed
        self.gaps = classify_gaps(
            intervals,
            self.spans,
            self.values,
            holes.names,
            self.ends,
            may_go_on(holes, stations, logged),
            self.paths,
            1 / (holes.units.grid or 1),
            "unknown" if is_probed and not self.background else self.unsampled,
            self.background,
        )
        holes.note(found, "hole has no total depth", self.gaps.supposed.hole)
        found.log()

    def _placed(self) -> np.ndarray:
        """Which holes have a direction that can be believed."""
        holes, stations = self.holes, self.stations
        start = stations.first(np.arange(len(holes.rows)))
        is_air = into_the_air(holes.xyz, start) & (self.dip_convention == "auto")
        holes.note(self.found, "hole points into the air", is_air)
        holes.note(self.found, "hole points upward", (start[:, 2] > 1e-9) & ~is_air)
        return ~(is_air | stations.unaimed)

    def core(self) -> GeoDataFrame:
        """The intervals as 3D lines, with `hole`, `from_depth`, `to_depth` and their values."""
        spans, values = self.spans, self.values
        if len(self.gaps.barren) or self.background:
            spans, values = self.gaps.filled(spans, values)
        return features(self.holes.names, spans, values, self._lines(spans), self.holes.crs)

    def traces(self, with_footwall: bool = False) -> GeoDataFrame:
        """Each hole as one 3D line, with `hole`, `length` and any `total_depth` that is known.

        `with_footwall` adds the barren core that a hole of unknown depth is taken to go on into.
        """
        ends, supposed = self.ends.copy(), self.gaps.supposed
        if with_footwall:
            np.maximum.at(ends, supposed.hole, supposed.bottom)
        columns = {"hole": self.holes.names, "length": ends}
        columns["total_depth"] = np.where(np.isnan(self.holes.total_depth), np.nan, ends)
        lines = self._lines(whole_holes(ends))
        return GeoDataFrame(columns, geometry=lines, crs=self.holes.crs)

    def problems(self) -> GeoDataFrame:
        """Each row that was changed or left out, as a point down its hole if that has a place."""
        table = self.found.table()
        hole = pd.Index(self.holes.names).get_indexer(table["hole"])
        depth = np.nan_to_num(table["depth"].to_numpy(float)).clip(0, self.ends[hole])
        points = shapely.points(self.paths.at(np.maximum(hole, 0), depth))
        points[hole < 0] = None
        return GeoDataFrame(table, geometry=points, crs=self.holes.crs)

    def _lines(self, spans: Spans) -> np.ndarray:
        vertices, line = self.paths.lines(spans.hole, spans.top, spans.bottom)
        return shapely.linestrings(vertices, indices=line)


def desurvey(
    collars: TableInput,
    surveys: TableInput | None = None,
    intervals: TableInput | None = None,
    crs: CRS | str | int | None = None,
    **settings: Any,
) -> GeoDataFrame:
    """Place assays or logs in space, as 3D lines along minimum-curvature paths.

    The tables are DataFrames, GeoDataFrames or paths. The result has `hole`, `from_depth` and
    `to_depth`, in the unit of the map, and then the intervals' own columns. `Drillholes` describes
    the settings, and also gives the traces and the problems that were found.
    """
    return Drillholes(collars, surveys, intervals, crs, **settings).core()


def _codes(written: str) -> tuple[float, ...]:
    try:
        return tuple(float(code) for code in re.split(r"[\s;,]+", written) if code)
    except ValueError as error:
        raise InputError(
            f"Missing-value codes '{written}' must be numbers with spaces between."
        ) from error


def _depth_unit_hint(*columns: str | None) -> float | None:
    """The unit named in depth headers, if those that name one agree."""
    named = {headers.length_unit(column or "") for column in columns}
    named -= {None, 0.01, 0.001}  # a core scanner's cm say nothing of the surveys
    return named.pop() if len(named) == 1 else None
