"""The example project: made-up data for each workflow, and dialogs that are filled in for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsMapLayer,
    QgsProject,
    QgsRasterLayer,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QStandardPaths

from ..bridge.outputs import RASTERS
from ..bridge.translation import tr
from .background import Background
from .widgets import Page, link, open_dialog, warn

ENTRY = "Orescope", "example"
OUTPUT_NAME = "orescope/example"  # a layer's property


class Made(str):
    """The layer that holds an output of `exampledata`."""


class Beside(str):
    """A file in the project's folder."""


@dataclass
class Workflow:
    title: str
    story: str
    layers: dict[str, str]  # their names, by output of `exampledata`, from the top down
    steps: dict[str, dict[str, Any]]  # the parameters of each tool


def workflows() -> list[Workflow]:
    return [
        Workflow(
            tr("Drillholes"),
            tr("A drilled porphyry copper deposit. Where should the next holes go?"),
            {
                "COLLARS": tr("Collars"),
                "SURVEYS": tr("Surveys"),
                "ASSAYS": tr("Assays"),
                "GEOLOGY": tr("Logs"),
            },
            {
                "drillholestotargets": {
                    "COLLARS": Made("COLLARS"),
                    "SURVEYS": Made("SURVEYS"),
                    "INTERVALS": Made("ASSAYS"),
                    "ORE_FIELD": "Cu_pct",
                    "CUTOFF": 0.3,
                    "FIELDS": ["Mo_ppm"],
                    "BLOCK_SIZE": 25,
                }
            },
        ),
    ]


def is_example(project: QgsProject) -> bool:
    return project.readBoolEntry(*ENTRY)[0]


def open_project(iface: Any, then: Callable[[], None]) -> None:
    """In a new folder each time, so that nothing done in an earlier one is lost."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folders = (Path(documents, f"Orescope example {number}") for number in count(1))
    folder = next(each for each in folders if not each.exists())
    waiting = iface.messageBar().createMessage("Orescope", tr("Making the example data…"))
    iface.messageBar().pushWidget(waiting, Qgis.MessageLevel.Info, 10)

    def finish(outputs: dict[str, str]) -> None:
        if not iface.newProject(True):  # which offers to save the one that is open
            return
        project = QgsProject.instance()
        _fill(project, outputs)
        iface.mapCanvas().setReferencedExtent(project.viewSettings().defaultViewExtent())
        if not project.write(str(folder / "example.qgz")):
            warn(iface, project.error())
        then()

    job = Background("exampledata", {"OUTPUT": str(folder)})
    job.succeeded.connect(finish)
    job.failed.connect(lambda fault: fault and warn(iface, fault))
    job.start()


def _fill(project: QgsProject, outputs: dict[str, str]) -> None:
    for index, workflow in enumerate(workflows()):
        group = project.layerTreeRoot().addGroup(workflow.title)
        group.setExpanded(index == 0)
        group.setItemVisibilityChecked(index == 0)
        for output, title in workflow.layers.items():
            kind = QgsRasterLayer if outputs[output].endswith(RASTERS) else QgsVectorLayer
            layer = kind(outputs[output], title)
            layer.setCustomProperty(OUTPUT_NAME, output)
            group.addLayer(project.addMapLayer(layer, False))
    collars = _layers(project)["COLLARS"]
    project.setCrs(collars.crs())
    project.viewSettings().setDefaultViewExtent(_surroundings(collars))
    project.writeEntryBool(*ENTRY, True)


def _layers(project: QgsProject) -> dict[str, QgsMapLayer]:
    return {layer.customProperty(OUTPUT_NAME): layer for layer in project.mapLayers().values()}


def _surroundings(layer: QgsMapLayer) -> QgsReferencedRectangle:
    return QgsReferencedRectangle(layer.extent().scaled(1.3), layer.crs())


def _title_of(tool: str) -> str:
    return QgsApplication.processingRegistry().algorithmById(f"orescope:{tool}").displayName()


class ExamplePage(Page):
    def __init__(self, iface: Any) -> None:
        super().__init__(self._start)
        self.iface = iface
        self.steps = [(workflow, tool) for workflow in workflows() for tool in workflow.steps]
        lead = tr("All of this data is made up. A link opens a tool that is filled in: press Run.")
        parts = [f"<p>{escape(lead)}</p>"]
        for workflow in workflows():
            links = (
                link(self.steps.index((workflow, tool)), _title_of(tool)) for tool in workflow.steps
            )
            heading = f"<b>{escape(workflow.title)}</b>"
            parts.append(f"<p>{'<br>'.join([heading, escape(workflow.story), *links])}</p>")
        self.setHtml("".join(parts))

    def _start(self, index: int) -> None:
        (workflow, tool), project = self.steps[index], QgsProject.instance()
        layers = _layers(project)
        own = [layers[name] for name in workflow.layers if name in layers]
        for layer in own:
            node = project.layerTreeRoot().findLayer(layer)
            node.setItemVisibilityCheckedParentRecursive(True)
            node.parent().setExpanded(True)
        for layer in [each for each in own if each.isSpatial()][:1]:
            self.iface.mapCanvas().setReferencedExtent(_surroundings(layer))
            self.iface.mapCanvas().refresh()

        def resolved(value: Any) -> Any:
            if isinstance(value, Made):
                return layers.get(value)
            return str(Path(project.homePath(), value)) if isinstance(value, Beside) else value

        given = {name: resolved(value) for name, value in workflow.steps[tool].items()}
        open_dialog(self.iface, tool, given)
