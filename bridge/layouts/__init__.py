"""Print layouts, from the pages and layers that the engine's Figures describes."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsLayoutExporter,
    QgsLayoutRenderContext,
    QgsPrintLayout,
    QgsProcessingException,
    QgsProject,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..extent import fit_full_extent
from ..layers import open_layer
from ..legends import name_band
from ..styles import storage
from .pages import ORDER, add_page

FOLDER = "orescope/figures"  # a property of a layout: where its layers lie
FORMATS = ".pdf", ".png", ".svg"
DPI = 250


class _News(QObject):
    made = pyqtSignal(str, str)  # the layout's name, and the file


news = _News()


def add_layout(
    project: QgsProject, name: str, folder: Path, described: dict[str, Any]
) -> QgsPrintLayout:
    """With its layers, in a group that is switched off: sections have no place on the map."""
    manager, wanted, copies = project.layoutManager(), name, 1
    while manager.layoutByName(name):
        copies += 1
        name = f"{wanted} ({copies})"
    group, layers = project.layerTreeRoot().addGroup(f"Layers of {name}"), {}
    group.setItemVisibilityChecked(False)
    group.setExpanded(False)
    for file, title in described["layers"].items():
        path = folder / file
        layer = open_layer(f"{path}|layername={path.stem}" if path.suffix == ".gpkg" else str(path))
        storage.load(layer)
        layer.setName(title)
        name_band(group.addLayer(project.addMapLayer(layer, False)))
        layers[path.stem] = layer
    fit_full_extent(project)

    layout = QgsPrintLayout(project)
    layout.setName(name)
    layout.setUnits(Qgis.LayoutUnit.Millimeters)
    layout.renderContext().setDpi(DPI)
    layout.renderContext().setFlag(QgsLayoutRenderContext.Flag.FlagLosslessImageRendering)
    layout.setCustomProperty(FOLDER, str(folder))
    pages = [page | {"number": number} for number, page in enumerate(described["pages"], 1)]
    for page in sorted(pages, key=lambda page: ORDER.index(page["kind"])):
        add_page(layout, page, described, layers)
    layout.undoStack().stack().clear()
    manager.addLayout(layout)
    return layout


def folders_in_use(project: QgsProject) -> set[Path]:
    """Those that hold the layers of a layout. The user may have edited it, so they are spared."""
    folders = (layout.customProperty(FOLDER) for layout in project.layoutManager().printLayouts())
    return {Path(folder) for folder in folders if folder}


def export(layout: QgsPrintLayout, path: Path) -> None:
    """Pictures after the first are numbered, as name_2.png."""
    exporter, suffix = QgsLayoutExporter(layout), path.suffix.lower()
    if suffix == ".png":
        outcome = exporter.exportToImage(str(path), QgsLayoutExporter.ImageExportSettings())
    else:
        is_pdf = suffix == ".pdf"
        settings = (exporter.PdfExportSettings if is_pdf else exporter.SvgExportSettings)()
        settings.textRenderFormat = (
            Qgis.TextRenderFormat.AlwaysText
        )  # so a hole can be searched for
        settings.forceVectorOutput, settings.exportMetadata = True, False
        if is_pdf:
            settings.appendGeoreference = False  # it would hold for the first page alone
        outcome = (exporter.exportToPdf if is_pdf else exporter.exportToSvg)(str(path), settings)
    ending = {".pdf": b"%%EOF", ".png": b"IEND", ".svg": b"</svg>"}[suffix]
    files = list(path.parent.iterdir())
    is_whole = files and all(ending in file.read_bytes()[-32:] for file in files)
    if outcome != QgsLayoutExporter.ExportResult.Success or not is_whole:
        raise QgsProcessingException(
            f"'{path.name}' could not be written. Check that the disk has room, or choose another "
            "folder."
        )
