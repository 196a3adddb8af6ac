"""Text in panels. Whatever comes from the user's data or files is shown as it is spelled."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

from qgis.core import NULL, Qgis, QgsApplication, QgsMapLayer, QgsProject, QgsVectorLayer
from qgis.gui import QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QLabel, QTextBrowser
from qgis.utils import plugins

from ..bridge.translation import tr


def note(text: str = "") -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setWordWrap(True)
    return label


def warn(iface: Any, text: str) -> None:
    iface.messageBar().pushMessage("Orescope", escape(text), Qgis.MessageLevel.Warning, 0)


class Page(QTextBrowser):
    """HTML whose links act."""

    def __init__(self) -> None:
        super().__init__()
        self.acts: list[Callable[[], None]] = []
        self.setOpenLinks(False)
        self.anchorClicked.connect(lambda url: self.acts[int(url.toString())]())

    def link(self, text: str, act: Callable[..., None], *arguments: Any) -> str:
        self.acts.append(partial(act, *arguments))
        return f'<a href="{len(self.acts) - 1}">{escape(text)}</a>'


def title_of(tool: str) -> str:
    return QgsApplication.processingRegistry().algorithmById(f"orescope:{tool}").displayName()


def is_null(value: Any) -> bool:
    return value is None or value == NULL or value != value


def has_fields(layer: QgsMapLayer, *names: str) -> bool:
    return isinstance(layer, QgsVectorLayer) and set(names) <= set(layer.fields().names())


class LayerChoice(QgsMapLayerComboBox):
    """The project's layers that pass a test."""

    def __init__(self, suits: Callable[[QgsMapLayer], bool]) -> None:
        super().__init__()
        self.suits = suits

    def refresh(self) -> None:
        layers = QgsProject.instance().mapLayers().values()
        self.setExceptedLayerList([layer for layer in layers if not self.suits(layer)])


def open_dialog(iface: Any, tool: str, parameters: dict[str, Any]) -> None:
    """A tool's own dialog, as from the toolbox."""
    if "processing" not in plugins:
        warn(iface, tr("Tick Processing under Plugins, Manage and Install Plugins."))
        return
    import processing

    processing.createAlgorithmDialog(f"orescope:{tool}", parameters).show()
