"""Made-up data to try the tools on."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputVectorLayer

from . import parameters as declare
from .base import Algorithm
from .setup import SECTION


class ExampleData(Algorithm):
    """Makes up a porphyry copper deposit and drills it, to try the tools on.

    The folder gets collars, surveys, assays of six elements, and logged lithology and alteration.
    Most holes test a main body. A few end in the halo above a deep body, without reaching it.

    It also gets the answer, which no real project has: the true bodies' outlines and a block
    raster of true ore (0.3% Cu or more).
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
                QgsProcessingOutputVectorLayer(name.upper(), name)
                for name in ("Collars", "Surveys", "Assays", "Geology")
            ),
        ]
