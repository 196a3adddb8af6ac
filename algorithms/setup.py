"""Getting started."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputFolder,
)

from ..bridge import engine
from ..bridge.install import install
from . import parameters as declare
from .base import Algorithm, Values

SECTION = "Getting started"


class SetUpEngine(Algorithm):
    """Installs the libraries that Orescope computes with, apart from QGIS's own, and checks them on
    a small example. Run it once. If an engine is already there, it is only checked.

    It needs the internet and Python 3.11 or later. The download is about 400 MB, and about 3 GB on
    Linux, where PyTorch includes its GPU libraries.
    """

    title, section = "Set up the engine", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.flag("REINSTALL", "Install again, even if an engine is there"),
            *declare.advanced(declare.file("PYTHON", "Python to install with", "All files (*)")),
            QgsProcessingOutputFolder("ENVIRONMENT", "The engine's environment"),
        ]

    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        if engine.find_python() and not self.parameterAsBoolean(parameters, "REINSTALL", context):
            return engine.run_job(self.name(), {}, feedback)["values"]
        return install(self.parameterAsString(parameters, "PYTHON", context), feedback)["values"]
