"""Show 3D lines and points in the 3D view, in the colours of their legend."""

from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsVectorLayer

HOLE_WIDTH = 4  # pixels
SAMPLE_RADIUS = 4.0  # map units


def show_in_3d(layer: QgsVectorLayer) -> None:
    if layer.geometryType() == Qgis.GeometryType.Polygon:
        return
    try:
        from qgis import _3d
    except ImportError:  # a QGIS built without it
        return
    legend, root = layer.renderer(), _3d.QgsRuleBased3DRenderer.Rule(None)
    items = legend.legendSymbolItems()
    for item in items:
        material = _3d.QgsPhongMaterialSettings()
        material.setAmbient(item.symbol().color())  # all that colours a simple line
        material.setDiffuse(item.symbol().color().darker(250))
        symbol: Any
        if layer.geometryType() == Qgis.GeometryType.Line:
            symbol = _3d.QgsLine3DSymbol()
            symbol.setRenderAsSimpleLines(True)
            symbol.setWidth(HOLE_WIDTH if len(items) > 1 else 1)
            symbol.setAltitudeBinding(Qgis.AltitudeBinding.Vertex)
        else:
            symbol = _3d.QgsPoint3DSymbol()
            symbol.setShape(Qgis.Point3DShape.Sphere)
            symbol.setShapeProperties({"radius": SAMPLE_RADIUS})
        symbol.setMaterialSettings(material)
        symbol.setAltitudeClamping(Qgis.AltitudeClamping.Absolute)
        condition, _ = legend.legendKeyToExpression(item.ruleKey(), layer)
        root.appendChild(_3d.QgsRuleBased3DRenderer.Rule(symbol, condition, item.label()))
    layer.setRenderer3D(_3d.QgsRuleBased3DRenderer(root))
