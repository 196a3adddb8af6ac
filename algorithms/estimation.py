"""From samples to block models and maps."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingOutputMultipleLayers,
    QgsProcessingOutputRasterLayer,
)

from . import parameters as declare
from .base import Algorithm
from .parameters import Parameter

SECTION = "Estimation"


def _as_map() -> Parameter:
    return declare.flag("AS_MAP", "Ignore elevations, and make a map")


class Variogram(Algorithm):
    """Measures how the grades of composites or samples differ with distance, and fits a nested
    model for Krige to use.

    The report plots the model against the measurements in all directions, down the hole and along
    each axis. Anisotropy is kept only if it predicts left-out holes clearly better, unless you
    insist on it. Ranges are practical ranges, and angles follow GSLIB.

    Look at the plots: with few holes, or a trend, a fitted range can be far from the truth. The
    file is JSON, and can be edited.
    """

    title, section = "Fit variogram", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Composites or samples", needed=True),
            declare.field("FIELD", "Field", "INPUT", needed=True),
            *declare.advanced(
                declare.choice("MODEL", "Model", "spherical", "exponential", "gaussian"),
                declare.count("STRUCTURES", "Most nested structures", 2, 1, 3),
                declare.choice("ANISOTROPY", "Anisotropy", "auto", "none", "always"),
                declare.length("LAG", "Lag, in map units (widening, if not set)"),
                declare.count("LAGS", "Lags", 20, 3, 200),
                declare.hole_field("INPUT"),
                _as_map(),
            ),
            declare.file_out("OUTPUT", "Variogram", declare.JSON_FILES, needed=True),
            declare.vector_out("EXPERIMENTAL", "Measured variogram", declare.TABLE),
            declare.report(),
        ]


class Krige(Algorithm):
    """Estimates grades in blocks by ordinary kriging: a block model from 3D points, or a map from
    2D ones.

    Each field gives a raster and its kriging variance. A block raster's bands are levels, the top
    one first: step through them with View, Data Filtering, Elevation Controller. With no variogram,
    one is fitted to each field.

    Blocks beyond the search's reach stay empty, and so does the air. Unless you give the ground or
    the highest elevation, the ground is taken from the uppermost collars. With domains, a block
    sees only the samples of its own, and each domain gets a variogram.

    Kriging smooths, and carries the last grades of a hole out to the end of its search. Far from
    holes, where the variance is high, an estimate is little more than a guess.
    """

    title, section = "Krige", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Composites or samples", needed=True),
            declare.field("FIELDS", "Fields", "INPUT", needed=True, several=True),
            declare.block_size(),
            *declare.advanced(
                declare.file("VARIOGRAM", "Variogram (fitted, if not set)", declare.JSON_FILES),
                declare.raster("DOMAINS", "Domains, as hard boundaries and as the grid"),
                declare.topography(),
            ),
            *declare.grid(),
            *declare.advanced(
                declare.field("DOMAIN_FIELD", "The samples' logged domain", "INPUT"),
                declare.number("INDICATOR", "Krige the chance of reaching this grade instead"),
                declare.choice(
                    "TREND",
                    "Trend (linear: universal kriging of points, for small sets)",
                    "none",
                    "linear",
                ),
                declare.count("NEIGHBOURS", "Most samples for a block", 24, 1, 1000),
                declare.count("MIN_NEIGHBOURS", "Fewest samples for a block", 3, 1, 1000),
                declare.count(
                    "MAX_PER_HOLE", "Most samples from one hole (0: no limit)", 8, 0, 1000
                ),
                declare.choice("SECTORS", "Sectors", "none", "quadrants", "octants"),
                declare.count(
                    "MAX_PER_SECTOR", "Most samples from one sector (0: an equal share)", 0, 0, 1000
                ),
                declare.length("RADIUS", "Search radius (from the variogram, if not set)"),
                declare.length("RADIUS_SEMI", "Search radius across (the same, if not set)"),
                declare.length("RADIUS_MINOR", "Shortest search radius (as across, if not set)"),
                declare.number("AZIMUTH", "Azimuth of the search's long axis", None, -360, 360),
                declare.number("DIP", "Its dip, negative down", None, -90, 90),
                declare.number("ROLL", "Roll about it", None, -360, 360),
                declare.count(
                    "DISCRETISATION", "Points along a block's side (1: its centre)", 3, 1, 10
                ),
                declare.hole_field("INPUT"),
                _as_map(),
            ),
            declare.folder_out("OUTPUT", "Folder for the rasters"),
            declare.report(),
            QgsProcessingOutputMultipleLayers("LAYERS", "Estimates"),
            QgsProcessingOutputRasterLayer("ESTIMATE", "Estimate of the first field"),
            QgsProcessingOutputRasterLayer("VARIANCE", "Variance of the first field"),
        ]
