"""From drillhole tables to samples in space."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputNumber

from . import parameters as declare
from .base import Algorithm

SECTION = "Drillholes"


class Desurvey(Algorithm):
    """Places assays or logged intervals in space, as 3D lines along minimum-curvature paths.

    Give a collar table or point layer, a survey table, and a table of from-to intervals: CSV, Excel
    or any QGIS layer. The usual column names are recognised, and the log says which were used. With
    no survey table, azimuth and dip come from the collars; a hole with neither is vertical.

    The dips' sign is read from the table as a whole, taking most holes to go down. Set the
    convention yourself if most go up, as they may underground. Values such as &lt;0.01 count as
    half the limit; NS, blanks and codes such as -999 count as unsampled, never as zero.

    Read the problems layer or the report before going on: every row that was changed or left out
    is there. A wrong CRS or a magnetic azimuth cannot be detected.
    """

    title, section = "Desurvey", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("COLLARS", "Collars", needed=True),
            declare.table("SURVEYS", "Surveys"),
            declare.table("INTERVALS", "Assays or logged intervals", needed=True),
            declare.crs("CRS, unless the collars have one or use a mine grid"),
            *declare.advanced(
                declare.choice(
                    "DIP_CONVENTION",
                    "Dip convention",
                    "auto",
                    "negative_down",
                    "positive_down",
                    "from_vertical",
                ),
                declare.number(
                    "AZIMUTH_CORRECTION",
                    "Degrees to add to azimuths, to reach grid north",
                    0.0,
                    -360,
                    360,
                ),
                declare.choice("DEPTH_UNIT", "Unit of depths", "auto", "metres", "feet"),
                declare.choice(
                    "GRID_UNIT", "Unit of a mine grid with no CRS", "auto", "metres", "feet"
                ),
                declare.choice(
                    "BELOW_DETECTION",
                    "Values below detection count as",
                    "half",
                    "limit",
                    "zero",
                    "missing",
                ),
                declare.choice(
                    "NEGATIVES",
                    "Negative values mean",
                    "auto",
                    "detection_limit",
                    "missing",
                    "keep",
                ),
                declare.text(
                    "MISSING_CODES",
                    "Codes for a missing value",
                    "-99 -999 -9999 -99999 -999.25 -99.99 -999.99",
                ),
                declare.text(
                    "BACKGROUND", "Grade of unsampled core, as Cu = 0.01; Au = 0 (empty: left out)"
                ),
                declare.field("COLLAR_HOLE_FIELD", "Collars: hole id", "COLLARS"),
                declare.field("X_FIELD", "Collars: easting", "COLLARS"),
                declare.field("Y_FIELD", "Collars: northing", "COLLARS"),
                declare.field("Z_FIELD", "Collars: elevation", "COLLARS"),
                declare.field("TOTAL_DEPTH_FIELD", "Collars: total depth", "COLLARS"),
                declare.field("SURVEY_HOLE_FIELD", "Surveys: hole id", "SURVEYS"),
                declare.field("DEPTH_FIELD", "Surveys: depth", "SURVEYS"),
                declare.field("AZIMUTH_FIELD", "Surveys: azimuth", "SURVEYS"),
                declare.field("DIP_FIELD", "Surveys: dip", "SURVEYS"),
                declare.field("INTERVAL_HOLE_FIELD", "Intervals: hole id", "INTERVALS"),
                declare.field("FROM_FIELD", "Intervals: from", "INTERVALS"),
                declare.field("TO_FIELD", "Intervals: to", "INTERVALS"),
            ),
            declare.vector_out("OUTPUT", "Drillhole intervals", declare.LINES, needed=True),
            declare.vector_out("TRACES", "Drillhole traces", declare.LINES),
            declare.vector_out("PROBLEMS", "Drillhole problems", declare.POINTS),
            declare.report(),
        ]


class Composite(Algorithm):
    """Averages desurveyed intervals into equal lengths, as 3D points ready for kriging.

    Each element is weighted by its own sampled length, and its coverage is given beside it. A gap
    is not zero: a composite with too little coverage is left empty. Text columns take the value
    that fills most of the length.

    Under Advanced, give logs to break the composites at contacts and to carry the rock types. The
    report shows the metal that each top cut would remove. If only promising core was assayed, the
    composites overstate the rock as a whole: see Desurvey's report.
    """

    title, section = "Composite", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Desurveyed intervals", needed=True, kind=declare.LINES),
            declare.field("FIELDS", "Fields (all, if none is chosen)", "INPUT", several=True),
            declare.length("LENGTH", "Length, in map units", 5.0),
            *declare.advanced(
                declare.table(
                    "GEOLOGY", "Desurveyed logs, to break at their contacts", kind=declare.LINES
                ),
                declare.field("DOMAIN_FIELD", "Their column of domains", "GEOLOGY"),
                declare.text("TOP_CUTS", "Top cuts, as Cu = 5; Au = p99 (a percentile)"),
                declare.number(
                    "MIN_COVERAGE", "Least sampled share of a composite, %", 50.0, 0, 100
                ),
                declare.choice("SHORT_ENDS", "Ends under half the length", "keep", "merge"),
            ),
            declare.vector_out("OUTPUT", "Composites", declare.POINTS, needed=True),
            declare.report(),
        ]


class Intercepts(Algorithm):
    """Picks the significant intervals of each hole from desurveyed assays, as a company would
    announce them. They come out as 3D lines with their length and grades.

    An intercept starts and ends at or above the cut-off. It spans a stretch of waste or unsampled
    core only if that is short enough, and the whole still averages the cut-off. Every grade is
    averaged by sampled length, uncut.

    Lengths are along the hole. The true width is less, unless the hole crosses the body squarely.
    """

    title, section = "Intercepts", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Desurveyed assays", needed=True, kind=declare.LINES),
            declare.field("FIELD", "Grade field", "INPUT", needed=True),
            declare.number("CUTOFF", "Cut-off", needed=True),
            declare.number("MIN_LENGTH", "Least length, in map units", 2.0, 0),
            declare.number("MAX_WASTE", "Longest stretch of internal waste", 3.0, 0, 10_000),
            declare.vector_out("OUTPUT", "Intercepts", declare.LINES, needed=True),
            declare.report(),
            QgsProcessingOutputNumber("COUNT", "Number of intercepts"),
        ]
