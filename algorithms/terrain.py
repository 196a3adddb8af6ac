"""Mining areas from terrain."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputNumber

from . import parameters as declare
from .base import Algorithm
from .parameters import Parameter

SECTION = "Terrain"


def _dem() -> Parameter:
    return declare.raster("DEM", "Elevations or bathymetry", needed=True)


def _z_unit() -> Parameter:
    return declare.choice("Z_UNIT", "Unit of elevations", "auto", "metres", "feet")


class TrainTerrain(Algorithm):
    """Learns the shape of known mining areas from a DEM, and tests that on blocks of ground that it
    has not seen. Map terrain then applies the saved model.

    Give outlines or points. All other ground in the study area counts as not mined, so if only
    part of the DEM was surveyed, outline that part.

    The default, slope_cnn, reads slope and curvature, and trains in about a minute. The others
    read elevation alone: paper is the Conv-3 of Yuan and others, and vgg16 takes hours. The log
    states the time before training starts.

    A DEM from after mining teaches it to detect workings, not to predict ore. Read the report's
    first sentence: it sets the blind score beside a random forest's.
    """

    title, section = "Train terrain", SECTION

    def declare(self) -> list[Any]:
        return [
            _dem(),
            declare.table("KNOWN", "Known mining areas", True, declare.ANY_SHAPE),
            declare.area(),
            declare.choice("NETWORK", "Network", "slope_cnn", "paper", "resnet", "vgg16"),
            *declare.advanced(
                _z_unit(),
                declare.count("PATCH_SIZE", "Patch size, in cells (16 to 128)", None, 1),
                declare.length(
                    "CELL_SIZE", "Cell size, m (from the DEM and the mines, if not set)"
                ),
                declare.length("RADIUS", "Radius of a mine that is given as a point, m"),
                declare.length("FOLD_SIZE", "Width of a held-out block, m"),
                declare.count("EPOCHS", "Most epochs", None, 1, 1000),
                declare.count("PATCHES", "Most patches in an epoch", None, 20, 100_000),
                declare.flag("TUNE", "Tune with the particle swarm (up to 25 times slower)"),
                declare.seed(),
            ),
            declare.file_out("MODEL", "Model", declare.MODEL_FILES),
            declare.report(),
            QgsProcessingOutputNumber("AUC", "AUC on held-out ground"),
            QgsProcessingOutputNumber(
                "ACCURACY", "Accuracy there, with both classes weighing alike"
            ),
            QgsProcessingOutputNumber("BASELINE_AUC", "AUC of a random forest"),
            QgsProcessingOutputNumber("BASELINE_ACCURACY", "Accuracy of a random forest"),
            QgsProcessingOutputNumber("RANDOM_SPLIT_AUC", "AUC on random patches (not blind)"),
        ]


class MapTerrain(Algorithm):
    """Scores every cell of a DEM from 0 to 1 by how like a model's known mining areas its
    surroundings are, and outlines the areas that score high.

    The DEM may be in degrees or feet, below sea level, finer than the one that was learned from,
    or up to three times coarser. Unless the file says otherwise, elevations are taken to be in
    metres, or in feet where the CRS is.

    The score is a likeness, not the chance of a mine. Plains, lakes, towns and road cuts can score
    high if the training ground had none. In another landscape, train again.
    """

    title, section = "Map terrain", SECTION

    def declare(self) -> list[Any]:
        return [
            _dem(),
            declare.file("MODEL", "Model", declare.MODEL_FILES, needed=True),
            *declare.advanced(
                _z_unit(),
                declare.number("THRESHOLD", "Least score of an area", 0.5, 0, 1),
                declare.number(
                    "MIN_AREA",
                    "Smallest area or hole, m² (1% of a patch, if not set)",
                    None,
                    0,
                ),
                declare.count("TILE_SIZE", "Tile size, in cells (changes no score)", 256, 16, 2048),
            ),
            declare.raster_out("OUTPUT", "Terrain score", needed=True),
            declare.vector_out("AREAS", "Areas like known mines", declare.POLYGONS),
            QgsProcessingOutputNumber("SHARE", "Share of the ground at or over the least score"),
            QgsProcessingOutputNumber("COUNT", "Number of areas"),
        ]
