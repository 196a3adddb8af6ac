"""The section tool: drag a line on the map, and see the blocks and holes along it."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    Qgis,
    QgsLayerTree,
    QgsLayerTreeModel,
    QgsMapLayer,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsReferencedPointXY,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.gui import (
    QgsDockWidget,
    QgsDoubleSpinBox,
    QgsFieldComboBox,
    QgsLayerTreeView,
    QgsMapCanvas,
    QgsMapMouseEvent,
    QgsMapTool,
    QgsMapToolPan,
    QgsRubberBand,
)
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QWidget

from ..bridge.loading import has_levels
from ..bridge.translation import tr
from .background import Background
from .widgets import LayerChoice, has_fields, note

LEAST_DRAG = 5  # pixels; less is a click


def _is_holes(layer: QgsMapLayer) -> bool:
    return has_fields(layer, "hole", "from_depth") and QgsWkbTypes.hasZ(layer.wkbType())


class LineTool(QgsMapTool):
    drawn = pyqtSignal(QgsPointXY, QgsPointXY)

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.band, self.pressed = QgsRubberBand(canvas, Qgis.GeometryType.Line), None
        self.band.setColor(QColor("#D55E00"))
        self.band.setSecondaryStrokeColor(QColor("white"))
        self.band.setWidth(3)

    def canvasPressEvent(self, event: QgsMapMouseEvent) -> None:
        self.pressed = event.pixelPoint() if event.button() == Qt.MouseButton.LeftButton else None

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if ends := self._ends(event):
            self.band.reset(Qgis.GeometryType.Line)
            for end in ends:
                self.band.addPoint(end)

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        self.canvasMoveEvent(event)
        if ends := self._ends(event):
            self.drawn.emit(*ends)
        self.pressed = None

    def _ends(self, event: QgsMapMouseEvent) -> list[QgsPointXY]:
        start, end = self.pressed, event.pixelPoint()
        if start is None or (end - start).manhattanLength() < LEAST_DRAG:
            return []
        return [self.toMapCoordinates(start), self.toMapCoordinates(end)]


class SectionPanel(QgsDockWidget):
    def __init__(self, iface: Any) -> None:
        super().__init__(tr("Orescope section"), iface.mainWindow())
        self.setObjectName("OrescopeSection")
        self.map, self.project = iface.mapCanvas(), QgsProject.instance()
        self.tool, self.status = LineTool(self.map), note()
        self.ends: dict[str, QgsReferencedPointXY] = {}
        self.layers: list[QgsMapLayer] = []
        self.chosen: set[QWidget] = set()
        self.job: Background | None = None

        self.view, self.tree, legend = QgsMapCanvas(), QgsLayerTree(), QgsLayerTreeView()
        self.pan, self.model = QgsMapToolPan(self.view), QgsLayerTreeModel(self.tree)
        self.view.setMapTool(self.pan)
        self.view.setCanvasColor(QColor("white"))
        self.view.enableAntiAliasing(True)
        self.view.setMinimumHeight(17 * self.fontMetrics().height())
        legend.setModel(self.model)
        legend.setFixedWidth(14 * self.fontMetrics().height())
        self.setWidget(QWidget())
        grid = QGridLayout(self.widget())
        grid.addLayout(self._controls(), 0, 0, 1, 2)
        grid.addWidget(self.view, 1, 0)
        grid.addWidget(legend, 1, 1)
        grid.addLayout(self._footer(), 2, 0, 1, 2)
        grid.setRowStretch(1, 1)

        self.tool.drawn.connect(self._take_line)
        self.closed.connect(self._put_away)
        self.project.cleared.connect(self._put_away)
        self.project.layersAdded.connect(self._list_layers)

    def _controls(self) -> QHBoxLayout:
        self.blocks, self.holes = LayerChoice(has_levels), LayerChoice(_is_holes)
        self.field, self.corridor = QgsFieldComboBox(), QgsDoubleSpinBox()
        self.holes.setAllowEmptyLayer(True)
        self.field.setAllowEmptyFieldName(True)
        self.corridor.setRange(0, 1e6)
        self.corridor.setDecimals(0)
        self.corridor.setSingleStep(10)
        self.corridor.setClearValue(0, tr("4 blocks"))
        self.corridor.setKeyboardTracking(False)
        self.holes.layerChanged.connect(self.field.setLayer)
        self.corridor.valueChanged.connect(self._cut)
        row = QHBoxLayout()
        for label, choice in (
            (tr("Blocks"), self.blocks),
            (tr("Holes"), self.holes),
            (tr("Colour by"), self.field),
        ):
            choice.setMinimumWidth(5 * self.fontMetrics().height())
            choice.activated.connect(self._choose)
            row.addWidget(QLabel(label))
            row.addWidget(choice, 1)
        row.addWidget(QLabel(tr("Corridor")))
        row.addWidget(self.corridor)
        return row

    def _footer(self) -> QHBoxLayout:
        draw, self.keep = QPushButton(tr("Draw a line")), QPushButton(tr("Add to the project"))
        self.keep.setEnabled(False)
        draw.clicked.connect(self.begin)
        self.keep.clicked.connect(self._add_to_project)
        row = QHBoxLayout()
        for widget, stretch in ((self.status, 1), (draw, 0), (self.keep, 0)):
            row.addWidget(widget, stretch)
        return row

    def begin(self) -> None:
        self._offer_layers()
        self.setUserVisible(True)
        self.map.setMapTool(self.tool)
        self.status.setText(tr("Drag a line across the blocks on the map."))

    def _list_layers(self) -> None:
        for choice in (self.blocks, self.holes):
            choice.refresh()

    def _offer_layers(self) -> None:
        """The uppermost that suit, unless the user has chosen."""
        self._list_layers()
        layers = [node.layer() for node in self.project.layerTreeRoot().findLayers()]
        for choice in (self.blocks, self.holes):
            if choice not in self.chosen:
                choice.setLayer(next(filter(choice.suits, layers), None))

    def _choose(self) -> None:
        self.chosen.add(self.sender())
        self._cut()

    def _take_line(self, start: QgsPointXY, end: QgsPointXY) -> None:
        self._offer_layers()
        crs = self.map.mapSettings().destinationCrs()
        self.ends = {
            "START": QgsReferencedPointXY(start, crs),
            "END": QgsReferencedPointXY(end, crs),
        }
        self._cut()

    def _cut(self) -> None:
        blocks = self.blocks.currentLayer()
        if blocks is None:
            self.status.setText(tr("The project has no block model. Make one with Krige."))
        if blocks is None or not self.ends:
            return
        self._stop()
        given = {
            "INPUT": blocks,
            "HOLES": self.holes.currentLayer(),
            "FIELD": self.field.currentField(),
            "WIDTH": self.corridor.value() or None,
        }
        outputs = dict.fromkeys(("OUTPUT", "INTERVALS", "FRAME"), "TEMPORARY_OUTPUT")
        title = tr("Section of {layer}").format(layer=blocks.name())
        self.job = Background("section", given | self.ends | outputs)
        self.job.succeeded.connect(lambda results: self._display(results, title))
        self.job.failed.connect(self._clear)
        self.status.setText(tr("Cutting the section…"))
        self.job.start()

    def _display(self, results: dict[str, str], title: str) -> None:
        self._clear(tr("The line's start is on the left. Scroll to zoom."))
        self.layers = [
            QgsVectorLayer(results["FRAME"], tr("Section frame")),
            QgsVectorLayer(results["INTERVALS"], tr("Holes on section")),
            QgsRasterLayer(results["OUTPUT"], title),
        ]
        for layer in reversed(self.layers[1:]):
            self.tree.addLayer(layer)
        self.view.setLayers(self.layers)
        box = self.layers[0].extent()
        self.view.setExtent(box.buffered(0.15 * box.height()).scaled(1.05))  # room for the labels
        self.view.refresh()
        self.keep.setEnabled(True)

    def _add_to_project(self) -> None:
        group = self.project.layerTreeRoot().insertGroup(0, self.layers[-1].name())
        for layer in self.layers:
            group.addLayer(self.project.addMapLayer(layer.clone(), False))
        self.status.setText(
            tr("It lies near the map's origin: use Zoom to Group. Its files are temporary.")
        )

    def _stop(self) -> None:
        if self.job:
            self.job.blockSignals(True)
            self.job.cancel()

    def _clear(self, status: str) -> None:
        self.status.setText(status)
        self.view.setLayers([])
        self.tree.removeAllChildren()
        self.layers = []
        self.keep.setEnabled(False)

    def _put_away(self) -> None:
        self._stop()
        self._clear("")
        self.ends, self.chosen = {}, set()
        self.tool.band.reset(Qgis.GeometryType.Line)
        self.map.unsetMapTool(self.tool)
