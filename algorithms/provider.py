"""The Orescope group of the Processing toolbox."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingModelAlgorithm, QgsProcessingProvider
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtGui import QIcon

from ..bridge import loading
from ..bridge.guard import check_model
from ..bridge.layers import quiet_gdal
from ..bridge.process import PLUGIN
from ..bridge.translation import tr, translate_model
from .base import Algorithm, Values, check_values
from .figures import Drawing, Figures
from .guesses import Guessing
from .parameters import catalogue
from .setup import SET_UP, SetUpEngine

RESOURCES = PLUGIN / "resources"
READ_LATER = "prospectivity", "model", "traces"
IF_GIVEN = "if_"  # and an input's name: the id of a step that asks whether it was given


class ReadyModel(Guessing, QgsProcessingModelAlgorithm):
    """A model from `resources/`, whose id is its file's name."""

    def __init__(self, stem: str) -> None:
        super().__init__()
        self.stem = stem
        self.fromFile(str(RESOURCES / f"{stem}.model3"))
        self.labels = {each.name(): each.description() for each in self.parameterDefinitions()}
        translate_model(self)

    def name(self) -> str:
        return self.stem

    def createInstance(self) -> ReadyModel:
        return ReadyModel(self.stem)

    @quiet_gdal()
    def checkParameterValues(self, parameters: Values, context: Any) -> tuple[bool, str]:
        if bool(parameters.get("LOGS")) != bool(parameters.get("LOG_FIELD")):
            return False, tr("Give both the logs and their field of rock types, or neither.")
        if parameters.get("CUTOFF") == 0:  # as a dialog shows it at first
            return False, tr("The cut-off is 0, so all rock would be ore. Give the grade of ore.")
        return check_values(self, parameters, context)

    @quiet_gdal()
    def processAlgorithm(self, parameters: Values, context: Any, feedback: Any) -> Values:
        check_model(self, parameters, context)
        self._settle_conditions(parameters)
        if parameters.get("LOGS"):
            self._use_geology()
        # QGIS would give an omitted input the default of its step, not the one that is shown.
        shown = {
            each.name(): each.defaultValue()
            for each in self.parameterDefinitions()
            if not each.isDestination()
        }
        # A later step reads these, whether or not the user keeps them.
        needed = {name: parameters.get(name) or "TEMPORARY_OUTPUT" for name in READ_LATER}
        results = super().processAlgorithm(shown | parameters | needed, context, feedback)
        loading.lower(context, results.get("geology") or "")
        return results

    def _settle_conditions(self, parameters: Values) -> None:
        """Switch off the steps whose input was not given. QGIS would log that they "failed"."""
        for name, step in self.childAlgorithms().items():
            for condition in (each.childId for each in step.dependencies()):
                if condition.startswith(IF_GIVEN):
                    self.childAlgorithm(name).setDependencies([])
                    self.removeChildAlgorithm(condition)
                    if not parameters.get(condition.removeprefix(IF_GIVEN).upper()):
                        self.deactivateChildAlgorithm(name)

    def _use_geology(self) -> None:
        """The file cannot say this: QGIS skips every step that reads from a skipped one."""
        geology = Source.fromChildOutput("modeldomains", "OUTPUT")
        for step in ("trainprospectivity", "targets"):
            grades = Source.fromChildOutput("krige", "LAYERS")
            self.childAlgorithm(step).addParameterSources("EVIDENCE", [grades, geology])
        self.childAlgorithm("gradetonnage").addParameterSources("DOMAINS", [geology])


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "orescope"

    def name(self) -> str:
        return "Orescope"

    def icon(self) -> QIcon:
        return QIcon(str(RESOURCES / "icon.svg"))

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        """What QGIS 4 asks instead: pairs of a GDAL driver and an extension."""
        return [("GTiff", extension) for extension in self.supportedOutputRasterLayerExtensions()]

    def defaultVectorFileExtension(self, hasGeometry: bool = True) -> str:
        return "gpkg"

    def supportsNonFileBasedOutput(self) -> bool:
        return False

    def load(self) -> bool:
        """Not yet: the models look for their steps in the registry, which is only now taking us."""
        return True

    def loadAlgorithms(self) -> None:
        self.addAlgorithm(SetUpEngine("setupengine", SET_UP))
        for job, declared in catalogue().items():
            kind = Drawing if "LEGEND" in declared["parameters"] else Algorithm
            self.addAlgorithm((Figures if job == "figures" else kind)(job, declared))
        for model in sorted(RESOURCES.glob("*.model3")):
            self.addAlgorithm(ReadyModel(model.stem))
