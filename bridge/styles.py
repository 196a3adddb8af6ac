"""The styles that jobs ask for by name. Ramps and colours suit colour-blind readers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsDefaultValue,
    QgsDoubleRange,
    QgsEditorWidgetSetup,
    QgsExpression,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsGraduatedSymbolRenderer,
    QgsPalettedRasterRenderer,
    QgsPalLayerSettings,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsRendererRange,
    QgsRuleBasedLabeling,
    QgsSimpleLineSymbolLayer,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor

from .outputs import open_layer

# Matplotlib's ramps, held here as a headless QGIS may have no style library.
RAMPS = {
    "Viridis": ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"],
    "Magma": ["#fdfce6", "#fd9668", "#cd4071", "#721f81", "#1d1147"],  # pale, where low
    "Diverging": ["#2166ac", "#92c5de", "#e8e8e8", "#f4a582", "#b2182b"],
    "Cividis": ["#00224e", "#434e6c", "#7d7c78", "#bcae6c", "#fee838"],
}
COLOURS = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
    "#332288",
    "#882255",
    "#999933",
    "#44AA99",
    "#661100",
]
GREY = "#b0b0b0"


def _shades(name: str, count: int) -> list[QColor]:
    first, *between, last = map(QColor, RAMPS[name])
    stops = [QgsGradientStop(index / 4, colour) for index, colour in enumerate(between, 1)]
    gradient = QgsGradientColorRamp(first, last, False, stops)
    return [gradient.color(index / max(count - 1, 1)) for index in range(count)]


def _symbol(
    layer: QgsVectorLayer, colour: QColor | str, width: float = 0.9, cased: bool = False
) -> QgsSymbol:
    symbol = QgsSymbol.defaultSymbol(layer.geometryType())
    symbol.setColor(QColor(colour))
    if layer.geometryType() == Qgis.GeometryType.Line:
        symbol.setWidth(width)
        if cased:  # so that it shows on blocks of its own colour
            symbol.setWidth(width := 1.3)
            casing = QgsSimpleLineSymbolLayer(QColor("#ffffff"), width + 0.4)
            symbol.symbolLayer(0).setRenderingPass(1)
            symbol.symbolLayer(0).setPenCapStyle(Qt.PenCapStyle.FlatCap)  # true to length
            symbol.insertSymbolLayer(0, casing)
    elif layer.geometryType() == Qgis.GeometryType.Point:
        symbol.setSize(1.6)
        symbol.symbolLayer(0).setStrokeColor(QColor(colour).darker(130))
    return symbol


def _outline(colour: str) -> QgsFillSymbol:
    return QgsFillSymbol.createSimple(
        {"color": f"#30{colour[1:]}", "outline_color": colour, "outline_width": "0.7"}
    )


def _labels(field: str, size: int) -> QgsPalLayerSettings:
    settings = QgsPalLayerSettings()
    settings.fieldName = field
    text = settings.format()
    text.setSize(size)
    text.buffer().setEnabled(True)
    settings.setFormat(text)
    return settings


def _label(layer: QgsVectorLayer, field: str, size: int) -> None:
    layer.setLabeling(QgsVectorLayerSimpleLabeling(_labels(field, size)))
    layer.setLabelsEnabled(True)


def plain(layer: QgsVectorLayer, label: str = "") -> None:
    is_area = layer.geometryType() == Qgis.GeometryType.Polygon
    layer.setRenderer(
        QgsSingleSymbolRenderer(_outline("#606060") if is_area else _symbol(layer, "#404040", 0.25))
    )
    if label:
        _label(layer, label, 8)


def _step_labels(breaks: list[float]) -> list[str]:
    between = (f"{low:g} to {high:g}" for low, high in zip(breaks, breaks[1:]))
    return [f"up to {breaks[0]:g}", *between, f"over {breaks[-1]:g}"]


def _palette(count: int) -> Iterator[str]:
    return cycle([GREY, "#D55E00"] if count == 2 else COLOURS)


def graduated(
    layer: QgsVectorLayer,
    field: str,
    breaks: list[float],
    ramp: str = "Viridis",
    cased: bool = False,
) -> None:
    labels = _step_labels(breaks)
    steps = zip([-1e300, *breaks], [*breaks, 1e300], _shades(ramp, len(labels)), labels)
    ranges = [
        QgsRendererRange(low, high, _symbol(layer, colour, cased=cased), f"{field} {label}")
        for low, high, colour, label in steps
    ]
    renderer = QgsGraduatedSymbolRenderer(field, ranges)
    # In plan a hole hides itself, so its best grades are drawn last.
    order = QgsFeatureRequest.OrderByClause(QgsExpression.quotedColumnRef(field))
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([order]))
    renderer.setOrderByEnabled(not cased)
    renderer.setUsingSymbolLevels(cased)
    layer.setRenderer(renderer)


def categories(layer: QgsVectorLayer, field: str, names: list[str], cased: bool = False) -> None:
    pairs = [*zip(names, _palette(len(names))), (None, "#ffffff" if cased else GREY)]
    listed = [
        QgsRendererCategory(name, _symbol(layer, colour, cased=cased), name or "other")
        for name, colour in pairs
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, listed))
    layer.renderer().setUsingSymbolLevels(cased)


def frame(layer: QgsVectorLayer) -> None:
    """A section's lines, each labelled past its last point."""
    layer.setRenderer(QgsSingleSymbolRenderer(_symbol(layer, "#80404040", 0.15)))
    rules = QgsRuleBasedLabeling.Rule(None)
    sides = Qgis.LabelQuadrantPosition
    for kind, side in {
        "elevation": sides.Left,
        "position": sides.Below,
        "hole": sides.Above,
    }.items():
        settings = _labels("label", 8)
        settings.geometryGeneratorEnabled, settings.geometryGenerator = True, "end_point($geometry)"
        settings.geometryGeneratorType, settings.placement = (
            Qgis.GeometryType.Point,
            Qgis.LabelPlacement.OverPoint,
        )
        settings.pointSettings().setQuadrant(side)
        rules.appendChild(QgsRuleBasedLabeling.Rule(settings, 0, 0, f"kind = '{kind}'", kind))
    layer.setLabeling(QgsRuleBasedLabeling(rules))
    layer.setLabelsEnabled(True)


def outlines(layer: QgsVectorLayer, section: str, names: list[str]) -> None:
    """For digitising: a new polygon knows its section, and offers the domains already named."""
    symbol = QgsFillSymbol.createSimple(
        {"style": "no", "outline_color": "#000000", "outline_width": "0.4"}
    )
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    _label(layer, "domain", 9)
    index = layer.fields().indexOf
    layer.setDefaultValueDefinition(
        index("section"), QgsDefaultValue(QgsExpression.quotedString(section))
    )
    layer.setEditorWidgetSetup(index("section"), QgsEditorWidgetSetup("Hidden", {}))
    if names:
        choices = {"map": [{name: name} for name in names]}
        layer.setEditorWidgetSetup(index("domain"), QgsEditorWidgetSetup("ValueMap", choices))


def solid(layer: QgsVectorLayer) -> None:
    """Triangles in space, for the 3D view."""
    from qgis._3d import QgsPhongMaterialSettings, QgsPolygon3DSymbol, QgsVectorLayer3DRenderer

    layer.setRenderer(
        QgsSingleSymbolRenderer(
            QgsFillSymbol.createSimple(
                {"color": "#D55E00", "outline_color": "#a04600", "outline_width": "0"}
            )
        )
    )
    symbol, material = QgsPolygon3DSymbol(), QgsPhongMaterialSettings()
    material.setDiffuse(QColor("#D55E00"))
    symbol.setMaterialSettings(material)
    symbol.setAltitudeClamping(Qgis.AltitudeClamping.Absolute)
    layer.setRenderer3D(QgsVectorLayer3DRenderer(symbol))


def targets(layer: QgsVectorLayer, colours: dict[str, str]) -> None:
    listed = [
        QgsRendererCategory(status, _outline(colour), status) for status, colour in colours.items()
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer("status", listed))
    _label(layer, "rank", 12)


def _shade(
    layer: QgsRasterLayer, band: int, items: list[Any], ends: list[float], method: Any
) -> None:
    colours = QgsColorRampShader(*ends, None, method)
    colours.setColorRampItemList([QgsColorRampShader.ColorRampItem(*item) for item in items])
    legend = QgsColorRampLegendNodeSettings()
    legend.setUseContinuousLegend(False)  # the stops are uneven
    colours.setLegendSettings(legend)
    shader = QgsRasterShader(*ends)
    shader.setRasterShaderFunction(colours)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), band, shader)
    renderer.setClassificationMin(ends[0])
    renderer.setClassificationMax(ends[1])
    layer.setRenderer(renderer)


def ramp(layer: QgsRasterLayer, band: int, ramp: str, stops: list[float]) -> None:
    items = [(stop, colour, f"{stop:g}") for stop, colour in zip(stops, _shades(ramp, len(stops)))]
    _shade(layer, band, items, [stops[0], stops[-1]], Qgis.ShaderInterpolationMethod.Linear)


def steps(layer: QgsRasterLayer, breaks: list[float]) -> None:
    """In the colours that `graduated` gives the same breaks."""
    items = zip([*breaks, float("inf")], _shades("Viridis", len(breaks) + 1), _step_labels(breaks))
    _shade(layer, 1, list(items), [breaks[0], breaks[-1]], Qgis.ShaderInterpolationMethod.Discrete)


def classes(layer: QgsRasterLayer, band: int, names: dict[str, str]) -> None:
    listed = [
        QgsPalettedRasterRenderer.Class(int(code), QColor(colour), name)
        for (code, name), colour in zip(names.items(), _palette(len(names)))
    ]
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), band, listed))


STYLES: dict[str, Any] = {
    style.__name__: style
    for style in (
        plain,
        graduated,
        categories,
        frame,
        outlines,
        solid,
        targets,
        ramp,
        steps,
        classes,
    )
}


def save_style(uri: str, shown: dict[str, Any]) -> None:
    """Make a style the layer's default: inside a GeoPackage, or else in a .qml beside the file."""
    layer = open_layer(uri)
    if not shown["style"] or not layer.isSpatial():
        return
    STYLES[shown["style"]](layer, **shown["options"])
    heights = layer.elevationProperties()
    if shown["levels"]:
        top, height = shown["levels"]
        heights.setEnabled(True)
        heights.setMode(Qgis.RasterElevationMode.FixedRangePerBand)
        heights.setFixedRangePerBand(
            {
                band: QgsDoubleRange(top - band * height, top - (band - 1) * height, True, False)
                for band in range(1, layer.bandCount() + 1)
            }
        )
    elif isinstance(layer, QgsVectorLayer) and QgsWkbTypes.hasZ(layer.wkbType()):
        heights.setClamping(Qgis.AltitudeClamping.Absolute)
    if isinstance(layer, QgsVectorLayer) and layer.storageType() == "GPKG":
        save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)  # new in 3.44
        save("Orescope", "", True, "")
    else:
        layer.saveNamedStyle(str(Path(uri).with_suffix(".qml")))
