"""Made-up data to try the tools on."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingOutputFolder,
    QgsProcessingOutputRasterLayer,
    QgsProcessingOutputVectorLayer,
)

from . import parameters as declare
from .base import Algorithm
from .setup import SECTION

TABLES = (
    "COLLARS SURVEYS ASSAYS GEOLOGY FAULTS UNITS DEPOSITS DISTRICT SPECTRA_LABELS MINED_AREAS "
    "BLASTS PLANNED_BLASTS"
)


class ExampleData(Algorithm):
    """Makes up data for every workflow, to try the tools on.

    A porphyry copper deposit has collars, surveys, assays of six elements, and logs. Most holes
    test a main body. A few end in the halo above a deep body, without reaching it. The folder also
    gets the answer, which no real project has: the true bodies and a block raster of true ore
    (0.3% Cu or more).

    Around it lie a district with faults, a geological map and deposits; a spectrometer's folder
    with labels and an image; a terrain with mines; and past and planned blasts.
    """

    title, section = "Example data", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.count("HOLES", "Holes", 34, 8, 100_000),
            *declare.advanced(
                declare.number("SAMPLE_LENGTH", "Sample length, m", 2.0, 0.1, 50),
                declare.number("SCALE", "Size of the deposit, against the usual", 1.0, 0.2, 20),
                declare.seed(),
            ),
            declare.folder_out("OUTPUT", "Folder"),
            *(
                QgsProcessingOutputVectorLayer(name, name.replace("_", " ").title())
                for name in TABLES.split()
            ),
            QgsProcessingOutputFolder("SPECTRA", "Spectra"),
            QgsProcessingOutputRasterLayer("IMAGE", "Hyperspectral image"),
            QgsProcessingOutputRasterLayer("DEM", "Terrain"),
        ]
