"""Graduated colours, with a warning drawn over the features that are not to be trusted."""

from __future__ import annotations

from qgis.core import (
    Qgis,
    QgsExpression,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsRuleBasedRenderer,
    QgsVectorLayer,
)

from .vectors import graduated

WARNING = "#D55E00"


def flagged(layer: QgsVectorLayer, field: str, breaks: list[float], unit: str, flag: str) -> None:
    graduated(layer, field, breaks, unit=unit)
    renderer = QgsRuleBasedRenderer.convertFromRenderer(layer.renderer(), layer)
    line = {"color": WARNING, "outline_color": WARNING, "outline_width": "0.8"}
    kind, shape = {
        Qgis.GeometryType.Point: (QgsMarkerSymbol, {"name": "cross2", "size": "3.5"}),
        Qgis.GeometryType.Line: (QgsLineSymbol, {"line_style": "dot"}),
    }.get(layer.geometryType(), (QgsFillSymbol, {"style": "diagonal_x"}))
    where = QgsExpression.quotedColumnRef(flag)
    rule = QgsRuleBasedRenderer.Rule(kind.createSimple(line | shape), 0, 0, where, flag)
    renderer.rootRule().appendChild(rule)
    layer.setRenderer(renderer)
