"""From samples to block models and maps."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingOutputMultipleLayers,
    QgsProcessingOutputRasterLayer,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFolderDestination,
)

from .base import Algorithm
from .parameters import (
    ABOVE_ZERO,
    JSON_FILES,
    TABLE,
    Parameter,
    advanced,
    choice,
    count,
    field,
    file,
    file_out,
    flag,
    hole_field,
    number,
    raster,
    report,
    table,
    vector_out,
)

SECTION = "Estimation"


def _as_map() -> Parameter:
    return flag("AS_MAP", "Ignore elevations, and make a map")


class Variogram(Algorithm):
    """Measures how samples differ with distance, and fits a nested model for Krige to use.

    The report plots the model against the measurements in all directions, down the hole and along
    each axis. Anisotropy is kept only if it predicts left-out holes clearly better, unless you
    insist on it. Ranges are practical ranges, and angles follow GSLIB.

    Look at the plots: with few holes, or a trend, a fitted range can be far from the truth. The
    file is JSON, and can be edited.
    """

    title, section = "Fit variogram", SECTION

    def declare(self) -> list[Any]:
        return [
            table("INPUT", "Composites or samples", needed=True),
            field("FIELD", "Field", "INPUT", needed=True),
            *advanced(
                choice("MODEL", "Model", "spherical", "exponential", "gaussian"),
                count("STRUCTURES", "Most nested structures", 2, 1, 3),
                choice("ANISOTROPY", "Anisotropy", "auto", "none", "always"),
                number("LAG", "Lag, in map units (widening, if not set)", least=ABOVE_ZERO),
                count("LAGS", "Lags", 20, 3, 200),
                hole_field("INPUT"),
                _as_map(),
            ),
            file_out("OUTPUT", "Variogram", JSON_FILES, needed=True),
            vector_out("EXPERIMENTAL", "Measured variogram", TABLE),
            report(),
        ]


class Krige(Algorithm):
    """Estimates grades in blocks by ordinary kriging: a block model from 3D points, or a map from
    2D ones.

    Each field gives a raster and its kriging variance. A block raster's bands are levels, the top
    one first: step through them with View, Elevation Controller. With no variogram, one is fitted
    to each field.

    Blocks beyond the search's reach stay empty, and so does the air. Unless you give the highest
    elevation, the ground is taken from the uppermost collars.

    Kriging smooths, and carries the last grades of a hole out to the end of its search. Far from
    holes, where the variance is high, an estimate is little more than a guess.
    """

    title, section = "Krige", SECTION

    def declare(self) -> list[Any]:
        return [
            table("INPUT", "Composites or samples", needed=True),
            field("FIELDS", "Fields", "INPUT", needed=True, several=True),
            number(
                "BLOCK_SIZE",
                "Block size, in map units (from the hole spacing, if not set)",
                least=ABOVE_ZERO,
            ),
            file("VARIOGRAM", "Variogram (fitted, if not set)", JSON_FILES),
            *advanced(
                number(
                    "BLOCK_HEIGHT", "Block height (the block size, if not set)", least=ABOVE_ZERO
                ),
                QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
                number("Z_MIN", "Lowest elevation"),
                number("Z_MAX", "Highest elevation"),
                raster("TEMPLATE", "Take the grid from this raster instead"),
                count("NEIGHBOURS", "Most samples for a block", 24, 1, 1000),
                count("MIN_NEIGHBOURS", "Fewest samples for a block", 3, 1, 1000),
                number(
                    "RADIUS", "Search radius (from the variogram, if not set)", least=ABOVE_ZERO
                ),
                count("MAX_PER_HOLE", "Most samples from one hole (0: no limit)", 8, 0, 1000),
                count("DISCRETISATION", "Points along a block's side (1: its centre)", 3, 1, 10),
                hole_field("INPUT"),
                _as_map(),
            ),
            QgsProcessingParameterFolderDestination("OUTPUT", "Folder"),
            report(),
            QgsProcessingOutputMultipleLayers("LAYERS", "Estimates"),
            QgsProcessingOutputRasterLayer("ESTIMATE", "Estimate of the first field"),
            QgsProcessingOutputRasterLayer("VARIANCE", "Variance of the first field"),
        ]
