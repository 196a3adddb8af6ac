"""From drillhole tables to samples in space."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterCrs

from .base import Algorithm
from .parameters import (
    ABOVE_ZERO,
    LINES,
    POINTS,
    advanced,
    choice,
    field,
    number,
    report,
    table,
    text,
    vector_out,
)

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
            table("COLLARS", "Collars", needed=True),
            table("SURVEYS", "Surveys"),
            table("INTERVALS", "Assays or logged intervals", needed=True),
            QgsProcessingParameterCrs(
                "CRS", "CRS, unless the collars have one or use a mine grid", optional=True
            ),
            *advanced(
                choice(
                    "DIP_CONVENTION",
                    "Dip convention",
                    "auto",
                    "negative_down",
                    "positive_down",
                    "from_vertical",
                ),
                number(
                    "AZIMUTH_CORRECTION",
                    "Degrees to add to azimuths, to reach grid north",
                    0.0,
                    -360,
                    360,
                ),
                choice("DEPTH_UNIT", "Unit of depths", "auto", "metres", "feet"),
                choice("GRID_UNIT", "Unit of a mine grid with no CRS", "auto", "metres", "feet"),
                choice(
                    "BELOW_DETECTION",
                    "Values below detection count as",
                    "half",
                    "limit",
                    "zero",
                    "missing",
                ),
                choice(
                    "NEGATIVES",
                    "Negative values mean",
                    "auto",
                    "detection_limit",
                    "missing",
                    "keep",
                ),
                text(
                    "MISSING_CODES",
                    "Codes for a missing value",
                    "-99 -999 -9999 -99999 -999.25 -99.99 -999.99",
                ),
                field("COLLAR_HOLE_FIELD", "Collars: hole id", "COLLARS"),
                field("X_FIELD", "Collars: easting", "COLLARS"),
                field("Y_FIELD", "Collars: northing", "COLLARS"),
                field("Z_FIELD", "Collars: elevation", "COLLARS"),
                field("TOTAL_DEPTH_FIELD", "Collars: total depth", "COLLARS"),
                field("SURVEY_HOLE_FIELD", "Surveys: hole id", "SURVEYS"),
                field("DEPTH_FIELD", "Surveys: depth", "SURVEYS"),
                field("AZIMUTH_FIELD", "Surveys: azimuth", "SURVEYS"),
                field("DIP_FIELD", "Surveys: dip", "SURVEYS"),
                field("INTERVAL_HOLE_FIELD", "Intervals: hole id", "INTERVALS"),
                field("FROM_FIELD", "Intervals: from", "INTERVALS"),
                field("TO_FIELD", "Intervals: to", "INTERVALS"),
            ),
            vector_out("OUTPUT", "Drillhole intervals", LINES, needed=True),
            vector_out("TRACES", "Drillhole traces", LINES),
            vector_out("PROBLEMS", "Drillhole problems", POINTS),
            report(),
        ]


class Composite(Algorithm):
    """Averages desurveyed intervals into equal lengths, as 3D points ready for kriging.

    Each element is weighted by its own sampled length, and its coverage is given beside it. A gap
    is not zero: a composite with too little coverage is left empty. Text columns take the value
    that fills most of the length.

    If only promising core was assayed, the composites overstate the rock as a whole.
    """

    title, section = "Composite", SECTION

    def declare(self) -> list[Any]:
        return [
            table("INPUT", "Desurveyed intervals", needed=True, kind=LINES),
            field("FIELDS", "Fields (all, if none is chosen)", "INPUT", several=True),
            number("LENGTH", "Length, in map units", 5.0, ABOVE_ZERO),
            *advanced(
                number("MIN_COVERAGE", "Least sampled share of a composite, %", 50.0, 0, 100),
                choice("SHORT_ENDS", "Ends under half the length", "keep", "merge"),
            ),
            vector_out("OUTPUT", "Composites", POINTS, needed=True),
            report(),
        ]
