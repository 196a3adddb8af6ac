"""Name and style the layers that Processing adds to the project after a run."""

from __future__ import annotations

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
)


class _DefaultStyle(QgsProcessingLayerPostProcessorInterface):
    """Processing opens its results without their stored style."""

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        _waiting.discard(self)
        layer.loadDefaultStyle()
        layer.triggerRepaint()


_waiting: set[_DefaultStyle] = set()  # Python would otherwise collect them before they are called


def in_model(context: QgsProcessingContext) -> bool:
    return context.expressionContext().indexOfScope("algorithm_inputs") >= 0


def requeue(context: QgsProcessingContext, asked: str, uri: str) -> None:
    """Load `uri` in place of the destination as the user spelled it, if that was to be loaded."""
    if asked != uri and context.willLoadLayerOnCompletion(asked):
        queued = context.layersToLoadOnCompletion()
        queued[uri] = queued.pop(asked)
        context.setLayersToLoadOnCompletion(queued)


def dress(
    context: QgsProcessingContext, uri: str, title: str, group: str, add: bool, order: int
) -> None:
    """`add` queues a layer that has no destination of its own to ask for that."""
    if add and context.project() and not in_model(context):
        context.addLayerToLoadOnCompletion(
            uri, QgsProcessingContext.LayerDetails(title, context.project(), title)
        )
    if context.willLoadLayerOnCompletion(uri):
        details, styler = context.layerToLoadOnCompletionDetails(uri), _DefaultStyle()
        details.name = title
        details.forceName = add
        details.groupName = details.groupName or group
        details.layerSortKey = details.layerSortKey or order
        _waiting.add(styler)
        details.setPostProcessor(styler)
