"""Name, style and group the layers that Processing adds to the project after a run."""

from __future__ import annotations

from functools import partial

from qgis.core import (
    Qgis,
    QgsDoubleRange,
    QgsLayerTreeGroup,
    QgsLayerTreeLayer,
    QgsLayerTreeNode,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProject,
    QgsRasterLayer,
)

from .extent import fit_full_extent
from .layers import Place, place_of
from .legends import adopt, has_levels, name_band
from .reopening import in_main_thread, layers_at
from .styles import storage
from .styles.rasters import is_shade

PLACE = "orescope/place"  # a layer's property: its position among the results of its tool
SHOWS_FOLDERS = "orescope_shows_folders"  # a model's variable: load what its steps put in folders
BELOW = 100  # a place after those of any one tool


class _Arrival(QgsProcessingLayerPostProcessorInterface):
    """Processing opens its results without their stored style, and a model's in any order."""

    def __init__(self, uri: str, run: str, place: int) -> None:
        super().__init__()
        self.uri, self.run, self.place = uri, run, place
        self.group: QgsLayerTreeGroup | None = None

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        _waiting.discard(self)
        is_written_over = layer.customProperty(PLACE) is not None
        _restyle(layer)
        layer.setCustomProperty(PLACE, self.place)
        queued = context.layersToLoadOnCompletion()
        _widen_slider(queued[self.uri].project, layer)
        fit_full_extent(queued[self.uri].project)
        root = queued[self.uri].project.layerTreeRoot()
        node = root.findLayer(layer)
        if node is None or is_written_over or queued[self.uri].groupName:
            return  # it has its place
        if self.group is None:
            self.group = root.insertGroup(0, self.run)
            for details in queued.values():
                if isinstance(other := details.postProcessor(), _Arrival):
                    other.group = self.group
        _move(node, self.group)


_waiting: set[_Arrival] = set()  # Python would otherwise collect them before they are called


def _restyle(layer: QgsMapLayer) -> None:
    place = layer.customProperty(PLACE)
    storage.load(layer)  # which clears the layer's properties
    if place is not None:
        layer.setCustomProperty(PLACE, place)
    if project := layer.project():
        adopt(project, layer)
        if node := project.layerTreeRoot().findLayer(layer):
            name_band(node)
    layer.triggerRepaint()


def _restyle_loaded(project: QgsProject, place: Place) -> None:
    """A layer that was written over may not be queued, and its old legend would mislead."""
    for layer in layers_at(project, [place]):
        _restyle(layer)


def _widen_slider(project: QgsProject, layer: QgsMapLayer) -> None:
    """The elevation slider runs from 0 to 100, unless the project has a range."""
    if has_levels(layer):
        heights = project.elevationProperties()
        spans = [heights.elevationRange(), layer.elevationProperties().calculateZRange(layer)]
        ends = [
            end for span in spans if not span.isInfinite() for end in (span.lower(), span.upper())
        ]
        heights.setElevationRange(QgsDoubleRange(min(ends), max(ends)))


def _depth(layer: QgsMapLayer) -> tuple[int, int]:
    """Outlines, points, lines, tables and then rasters, so that none hides another."""
    kinds = Qgis.GeometryType.Polygon, Qgis.GeometryType.Point, Qgis.GeometryType.Line
    if isinstance(layer, QgsRasterLayer):
        return 4, layer.customProperty(PLACE)
    kind = layer.geometryType()
    return kinds.index(kind) if kind in kinds else 3, layer.customProperty(PLACE)


def _move(node: QgsLayerTreeLayer, group: QgsLayerTreeGroup) -> None:
    above = sum(_depth(_layer_of(each)) <= _depth(node.layer()) for each in group.children())
    group.insertChildNode(above, node.clone())
    node.parent().removeChildNode(node)
    _pair_with_shade(group)
    rasters = [each for each in group.children() if isinstance(_layer_of(each), QgsRasterLayer)]
    for covered in rasters[1:]:
        covered.setItemVisibilityChecked(False)
        covered.setExpanded(False)


def _layer_of(node: QgsLayerTreeNode) -> QgsMapLayer:
    return node.findLayers()[-1].layer() if isinstance(node, QgsLayerTreeGroup) else node.layer()


def _pair_with_shade(group: QgsLayerTreeGroup) -> None:
    """One tick then shows a map with its own sun shading, and never with that of another."""
    nodes = group.children()
    for index, (shade, colours) in enumerate(zip(nodes, nodes[1:])):
        upper, lower = _layer_of(shade), _layer_of(colours)
        if is_shade(upper) and upper.customProperty(PLACE) + 1 == lower.customProperty(PLACE):
            pair = group.insertGroup(index, lower.name())
            for node in (shade, colours):
                node.setItemVisibilityChecked(True)
                node.setExpanded(node is colours)
                pair.addChildNode(node.clone())
                group.removeChildNode(node)
            return


def in_model(context: QgsProcessingContext) -> bool:
    return context.expressionContext().indexOfScope("algorithm_inputs") >= 0


def requeue(context: QgsProcessingContext, asked: str, uri: str) -> None:
    """Load `uri` in place of the destination as the user spelled it, if that was to be loaded."""
    if asked != uri and context.willLoadLayerOnCompletion(asked):
        queued = context.layersToLoadOnCompletion()
        queued[uri] = queued.pop(asked)
        context.setLayersToLoadOnCompletion(queued)


def withdraw(context: QgsProcessingContext, uri: str) -> None:
    """Leave out of the project a destination that turned out to have nothing to show."""
    if context.willLoadLayerOnCompletion(uri):
        queued = context.layersToLoadOnCompletion()
        del queued[uri]
        context.setLayersToLoadOnCompletion(queued)


def lower(context: QgsProcessingContext, uri: str) -> None:
    """Keep one of a model's rasters from covering its main result."""
    if context.willLoadLayerOnCompletion(uri):
        context.layerToLoadOnCompletionDetails(uri).postProcessor().place += 2 * BELOW


def dress(
    context: QgsProcessingContext, uri: str, title: str, tool: str, add: bool, place: int
) -> None:
    """`add` queues a layer that has no destination of its own to ask for that."""
    if project := context.project():
        in_main_thread(partial(_restyle_loaded, project, place_of(uri)))
    if add and in_model(context):
        add, place = bool(context.expressionContext().variable(SHOWS_FOLDERS)), BELOW + place
    if add and context.project():
        context.addLayerToLoadOnCompletion(
            uri, QgsProcessingContext.LayerDetails(title, context.project(), title)
        )
    if context.willLoadLayerOnCompletion(uri):
        model = in_model(context) and context.expressionContext().variable("model_name")
        arrival = _Arrival(uri, model or tool, place)
        details = context.layerToLoadOnCompletionDetails(uri)
        details.name = title
        details.forceName = add
        _waiting.add(arrival)
        details.setPostProcessor(arrival)
