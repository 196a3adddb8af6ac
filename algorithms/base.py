"""One algorithm class for every job: parameters are converted by their type."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

from qgis.core import (
    NULL,
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterNumber,
    QgsProcessingUtils,
    QgsProperty,
)
from qgis.PyQt.QtGui import QIcon

from ..bridge import endings, engine, loading, runs, styles
from ..bridge.inputs import Inputs, is_file, is_folder, wkt
from ..bridge.layers import quiet_gdal
from ..bridge.outputs import Outputs
from ..bridge.process import PLUGIN
from ..bridge.translation import tr
from .guesses import Guessing
from .parameters import FILES, RASTERS, is_acceptable, parameter, returned

Values = dict[str, Any]


def icon(name: str) -> QIcon:
    path = PLUGIN / "resources" / "icons" / f"{name}.svg"
    return QIcon(str(path if path.is_file() else PLUGIN / "resources" / "icon.svg"))


class Algorithm(Guessing, QgsProcessingAlgorithm):
    """The id is the engine's job, and each parameter, in lower case, is an argument of that job."""

    def __init__(self, job: str, declared: dict[str, Any]) -> None:
        super().__init__()
        self.job, self.declared = job, declared
        self.labels = {name: each["label"] for name, each in declared["parameters"].items()}

    def name(self) -> str:
        return self.job

    def displayName(self) -> str:
        return tr(self.declared["title"])

    def group(self) -> str:
        return tr(self.declared["group"])

    def groupId(self) -> str:
        return self.declared["group"].lower().replace(" ", "")

    def icon(self) -> QIcon:
        return icon(self.groupId())

    def shortHelpString(self) -> str:
        return "\n\n".join(map(tr, self.declared["help"]))

    def createInstance(self) -> Algorithm:
        return type(self)(self.job, self.declared)

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        listed = self.declared["parameters"].items()
        for name, each in sorted(listed, key=lambda pair: "is_output" in pair[1]):
            self.addParameter(parameter(name, each | {"label": tr(each["label"])}))
        for name, each in self.declared["returns"].items():
            self.addOutput(returned(name, each | {"label": tr(each["label"])}))

    @quiet_gdal()
    def checkParameterValues(
        self, parameters: Values, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        return check_values(self, parameters, context)

    def demand_valid(self, parameters: Values, context: QgsProcessingContext) -> None:
        """Models and scripts may skip the check, and QGIS then reads a bad value as the default."""
        is_valid, fault = self.checkParameterValues(parameters, context)
        if not is_valid:
            raise QgsProcessingException(fault)

    @quiet_gdal()
    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        # A model passes nothing for an output that its user skipped, though a later step needs it.
        parameters = parameters | {
            each.name(): "TEMPORARY_OUTPUT"
            for each in self.destinationParameterDefinitions()
            if (_is_blank(parameters.get(each.name())) and not each.checkValueIsAcceptable(None))
            or (loading.in_model(context) and _is_empty_cell(parameters.get(each.name())))
        }
        self.demand_valid(parameters, context)
        with tempfile.TemporaryDirectory(dir=QgsProcessingUtils.tempFolder()) as scratch:
            inputs = Inputs(context, feedback, Path(scratch))
            arguments = {
                each.name().lower(): self._argument(each, parameters, inputs)
                for each in self.parameterDefinitions()
                if not each.isDestination() and not _is_blank(parameters.get(each.name()))
            }
            with Outputs(inputs.files, context, feedback) as outputs:
                asked = {}
                for each in self.destinationParameterDefinitions():
                    asked[each.name()], kind = self._destination(each, parameters, context)
                    if destination := asked[each.name()]:
                        if destination.startswith("memory:"):
                            destination = each.generateTemporaryDestination(context)
                        arguments[each.name().lower()] = outputs.stage(
                            each.name(), kind, destination
                        )
                given = {name: value for name, value in arguments.items() if value is not None}
                bound = {name.lower(): str(each.path) for name, each in outputs.named.items()}
                result = engine.run_job(self.name(), given, feedback, destinations=bound)
                outputs.commit([Path(each) for each in result.get("stale", [])])

        values = {name: _located(value, outputs) for name, value in result["values"].items()}
        for name, output in outputs.named.items():
            values[name] = output.uri
            loading.requeue(context, asked[name], values[name])
        # PyQt hears late of a provider that is deleted off the main thread, and then disowns any
        # new one at its address. So no layer is let go until all are styled.
        styled = []
        for place, shown in enumerate(result["layers"]):
            uri = outputs.final(shown["path"])
            styled.append(styles.save_style(uri, shown, feedback))
            in_folder = uri not in (output.uri for output in outputs.named.values())
            if not (in_folder or shown["load"]):
                loading.withdraw(context, uri)
            beside = outputs.beside(shown["path"])
            is_wanted = not beside or context.willLoadLayerOnCompletion(beside.uri)
            add = in_folder and shown["load"] and is_wanted
            loading.dress(context, uri, shown["title"], self.displayName(), add, place)
        files = {name: values[name] for name in outputs.named}
        if context.project() and ("REPORT" in files or not loading.in_model(context)):
            runs.announce(self, files, [each["title"] for each in result["layers"]])
        return values

    def _argument(self, definition: Any, parameters: Values, inputs: Inputs) -> Any:
        kind, context, value = definition.type(), inputs.context, parameters[definition.name()]
        asked = parameters, definition.name(), context
        if kind == "source":
            return inputs.table(
                definition,
                self.parameterAsString(*asked) if isinstance(value, QgsProperty) else value,
            )
        if kind == "raster":
            return inputs.rasters(definition, value)[0]
        if kind == "multilayer" and definition.layerType() == RASTERS:
            return inputs.rasters(definition, value)
        if kind == "multilayer" and definition.layerType() == FILES:
            return [inputs.file(path) for path in self.parameterAsFileList(*asked)]
        if kind == "multilayer":
            return [inputs.table(definition, layer) for layer in self.parameterAsLayerList(*asked)]
        if kind == "file":
            return inputs.file(self.parameterAsFile(*asked))
        if kind == "field" and definition.allowMultiple():
            return [name for name in self.parameterAsStrings(*asked) if name]
        if kind == "enum" and definition.allowMultiple():
            return self.parameterAsEnumStrings(*asked)
        if kind == "number":
            is_whole = definition.dataType() == QgsProcessingParameterNumber.Type.Integer
            return (self.parameterAsInt if is_whole else self.parameterAsDouble)(*asked)
        if kind == "boolean":
            return self.parameterAsBoolean(*asked)
        if kind == "crs":
            crs = self.parameterAsCrs(*asked)
            if not crs.isValid() and isinstance(value, str):
                raise QgsProcessingException(
                    f"'{value}' is no CRS that QGIS knows. Write it as EPSG:32633."
                )
            return wkt(crs)
        if kind == "extent":
            box = self.parameterAsExtent(*asked, self._working_crs(parameters, context))
            return (
                None
                if box.isNull()
                else [box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()]
            )
        if kind == "point":
            point = self.parameterAsPoint(*asked, self._working_crs(parameters, context))
            return [point.x(), point.y()]
        return self.parameterAsString(*asked)

    def _working_crs(
        self, parameters: Values, context: QgsProcessingContext
    ) -> QgsCoordinateReferenceSystem:
        """That of the input, into which extents and points are moved."""
        asked, kind = (parameters, "INPUT", context), self.parameterDefinition("INPUT").type()
        if kind == "raster":
            layer = self.parameterAsRasterLayer(*asked)
            return layer.crs() if layer else QgsCoordinateReferenceSystem()
        source = self.parameterAsSource(*asked) if kind == "source" else None
        return source.sourceCrs() if source else self.parameterAsCrs(parameters, "CRS", context)

    def _destination(
        self, definition: Any, parameters: Values, context: QgsProcessingContext
    ) -> tuple[str, str]:
        """Ask only once: a temporary output gets a new path each time."""
        kind = definition.type().removesuffix("Destination")
        resolve = (
            self.parameterAsOutputLayer
            if kind in ("vector", "raster")
            else self.parameterAsFileOutput
        )
        return resolve(parameters, definition.name(), context), kind


def check_values(
    tool: QgsProcessingAlgorithm, parameters: Values, context: QgsProcessingContext
) -> tuple[bool, str]:
    for definition in tool.parameterDefinitions():
        name, value = definition.name(), parameters.get(definition.name())
        if definition.type() in ("source", "raster") and is_file(value):
            continue  # if QGIS cannot open it, the engine reads it or says why not
        if definition.type() == "source" and is_folder(value):
            continue
        if not is_acceptable(definition, value, context):
            return False, f"{definition.description()} ({name}) {_remedy(definition, value)}"
        if fault := endings.fault_of(definition, value, context):
            return False, f"{definition.description()} ({name}): {fault}"
    return True, ""


def _is_blank(value: Any) -> bool:
    return (
        value is None
        or (isinstance(value, (str, list)) and not value)
        or (isinstance(value, type(NULL)) and value == NULL)
    )


def _is_empty_cell(value: Any) -> bool:
    """What a batch passes for a layer that was given no file."""
    is_layer = isinstance(value, QgsProcessingOutputLayerDefinition)
    return is_layer and value.sink == QgsProperty.fromValue("")


def _remedy(definition: Any, value: Any) -> str:
    if _is_blank(value):
        return "is needed."
    if definition.type() == "enum":
        return f"cannot be '{value}'. Choose one of: {', '.join(definition.options())}."
    if definition.type() == "number":
        low, high = definition.minimum(), definition.maximum()
        bounds = (f" from {low:g}" if low > -1e300 else "") + (
            f" up to {high:g}" if high < 1e300 else ""
        )
        return f"cannot be '{value}'. Give a number{bounds}."
    if definition.type() == "file" and definition.fileFilter() and os.path.exists(str(value)):
        known = endings.listed(definition.fileFilter())
        return f"cannot use '{value}'. Give a file that ends in {known}."
    return f"cannot use '{value}'. Check that it exists, and is of the kind asked for."


def _located(value: Any, outputs: Outputs) -> Any:
    if isinstance(value, list):
        return [_located(each, outputs) for each in value]
    return outputs.final(value) if isinstance(value, str) and os.path.isabs(value) else value
