"""The styles that jobs ask for by name. Ramps and colours suit colour-blind readers."""

from __future__ import annotations

from itertools import cycle
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsDoubleRange,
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
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
    QgsWkbTypes,
)
from qgis.PyQt.QtGui import QColor

from .outputs import open_layer

# Matplotlib's ramps, held here as a headless QGIS may have no style library.
RAMPS = {
    "Viridis": ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"],
    "Magma": ["#fdfce6", "#fd9668", "#cd4071", "#721f81", "#1d1147"],  # pale, where low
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


def _symbol(layer: QgsVectorLayer, colour: QColor | str, width: float = 0.9) -> QgsSymbol:
    symbol = QgsSymbol.defaultSymbol(layer.geometryType())
    symbol.setColor(QColor(colour))
    if layer.geometryType() == Qgis.GeometryType.Line:
        symbol.setWidth(width)
    elif layer.geometryType() == Qgis.GeometryType.Point:
        symbol.setSize(1.6)
        symbol.symbolLayer(0).setStrokeColor(QColor(colour).darker(130))
    return symbol


def _outline(colour: str) -> QgsFillSymbol:
    return QgsFillSymbol.createSimple(
        {"color": f"#30{colour[1:]}", "outline_color": colour, "outline_width": "0.7"}
    )


def _label(layer: QgsVectorLayer, field: str, size: int) -> None:
    settings = QgsPalLayerSettings()
    settings.fieldName = field
    text = settings.format()
    text.setSize(size)
    text.buffer().setEnabled(True)
    settings.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)


def plain(layer: QgsVectorLayer, label: str = "") -> None:
    is_area = layer.geometryType() == Qgis.GeometryType.Polygon
    layer.setRenderer(
        QgsSingleSymbolRenderer(_outline("#606060") if is_area else _symbol(layer, "#404040", 0.25))
    )
    if label:
        _label(layer, label, 8)


def graduated(layer: QgsVectorLayer, field: str, breaks: list[float]) -> None:
    labels = [
        f"up to {breaks[0]:g}",
        *(f"{low:g} to {high:g}" for low, high in zip(breaks, breaks[1:])),
        f"over {breaks[-1]:g}",
    ]
    steps = zip([-1e300, *breaks], [*breaks, 1e300], _shades("Viridis", len(labels)), labels)
    ranges = [
        QgsRendererRange(low, high, _symbol(layer, colour), f"{field} {label}")
        for low, high, colour, label in steps
    ]
    renderer = QgsGraduatedSymbolRenderer(field, ranges)
    # In plan a hole hides itself, so its best grades are drawn last.
    renderer.setOrderBy(
        QgsFeatureRequest.OrderBy(
            [QgsFeatureRequest.OrderByClause(QgsExpression.quotedColumnRef(field))]
        )
    )
    renderer.setOrderByEnabled(True)
    layer.setRenderer(renderer)


def categories(layer: QgsVectorLayer, field: str, names: list[str]) -> None:
    listed = [
        QgsRendererCategory(name, _symbol(layer, colour), name)
        for name, colour in zip(names, cycle(COLOURS))
    ]
    layer.setRenderer(
        QgsCategorizedSymbolRenderer(
            field, [*listed, QgsRendererCategory(None, _symbol(layer, GREY), "other")]
        )
    )


def targets(layer: QgsVectorLayer, colours: dict[str, str]) -> None:
    listed = [
        QgsRendererCategory(status, _outline(colour), status) for status, colour in colours.items()
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer("status", listed))
    _label(layer, "rank", 12)


def ramp(layer: QgsRasterLayer, band: int, ramp: str, stops: list[float]) -> None:
    colours = QgsColorRampShader(stops[0], stops[-1])
    colours.setColorRampItemList(
        [
            QgsColorRampShader.ColorRampItem(stop, colour, f"{stop:g}")
            for stop, colour in zip(stops, _shades(ramp, len(stops)))
        ]
    )
    legend = QgsColorRampLegendNodeSettings()
    legend.setUseContinuousLegend(False)  # the stops are uneven
    colours.setLegendSettings(legend)
    shader = QgsRasterShader(stops[0], stops[-1])
    shader.setRasterShaderFunction(colours)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), band, shader)
    renderer.setClassificationMin(stops[0])
    renderer.setClassificationMax(stops[-1])
    layer.setRenderer(renderer)


def classes(layer: QgsRasterLayer, band: int, names: dict[str, str]) -> None:
    palette = [GREY, "#D55E00"] if len(names) == 2 else COLOURS
    listed = [
        QgsPalettedRasterRenderer.Class(int(code), QColor(colour), name)
        for (code, name), colour in zip(names.items(), cycle(palette))
    ]
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), band, listed))


STYLES: dict[str, Any] = {
    style.__name__: style for style in (plain, graduated, categories, targets, ramp, classes)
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
