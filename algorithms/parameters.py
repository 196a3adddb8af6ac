"""Short ways to declare parameters. One without a default is optional unless it is `needed`."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorDestination,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

TABLE = Qgis.ProcessingSourceType.Vector
POINTS = Qgis.ProcessingSourceType.VectorPoint
LINES = Qgis.ProcessingSourceType.VectorLine
POLYGONS = Qgis.ProcessingSourceType.VectorPolygon
ANY_SHAPE = Qgis.ProcessingSourceType.VectorAnyGeometry
FILES = Qgis.ProcessingSourceType.File
MODEL_FILES = "Orescope models (*.orescope)"
JSON_FILES = "JSON files (*.json)"


def advanced(*parameters: Parameter) -> list[Parameter]:
    for parameter in parameters:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return list(parameters)


def table(name: str, label: str, needed: bool = False, kind: Any = TABLE) -> Parameter:
    return QgsProcessingParameterFeatureSource(name, label, [kind], optional=not needed)


def field(
    name: str, label: str, parent: str, needed: bool = False, several: bool = False
) -> Parameter:
    return QgsProcessingParameterField(
        name, label, None, parent, allowMultiple=several, optional=not needed
    )


def raster(name: str, label: str, needed: bool = False) -> Parameter:
    return QgsProcessingParameterRasterLayer(name, label, optional=not needed)


def several(name: str, label: str, kind: Any, needed: bool = False) -> Parameter:
    return QgsProcessingParameterMultipleLayers(name, label, kind, optional=not needed)


def rasters(name: str, label: str, needed: bool = False) -> Parameter:
    return several(name, label, Qgis.ProcessingSourceType.Raster, needed)


def crs(label: str) -> Parameter:
    return QgsProcessingParameterCrs("CRS", label, optional=True)


def file(name: str, label: str, files: str, needed: bool = False) -> Parameter:
    return QgsProcessingParameterFile(name, label, optional=not needed, fileFilter=files)


def folder(name: str, label: str) -> Parameter:
    kind = Qgis.ProcessingFileParameterBehavior.Folder
    return QgsProcessingParameterFile(name, label, kind, optional=True)


def number(
    name: str,
    label: str,
    default: float | None = None,
    least: float | None = None,
    most: float | None = None,
    needed: bool = False,
) -> Parameter:
    kind = Qgis.ProcessingNumberParameterType.Double
    parameter = QgsProcessingParameterNumber(
        name, label, kind, default, default is None and not needed
    )
    if least is not None:
        parameter.setMinimum(least)
    if most is not None:
        parameter.setMaximum(most)
    return parameter


def length(name: str, label: str, default: float | None = None) -> Parameter:
    return number(name, label, default, 1e-6)


def count(
    name: str, label: str, default: int | None, least: int, most: int = 2**31 - 1
) -> Parameter:
    kind = Qgis.ProcessingNumberParameterType.Integer
    return QgsProcessingParameterNumber(name, label, kind, default, default is None, least, most)


def choice(name: str, label: str, *options: str) -> Parameter:
    """The first option is the default."""
    return QgsProcessingParameterEnum(
        name, label, options, False, options[0], usesStaticStrings=True
    )


def flag(name: str, label: str, default: bool = False) -> Parameter:
    return QgsProcessingParameterBoolean(name, label, default)


def text(name: str, label: str, default: str | None = None) -> Parameter:
    return QgsProcessingParameterString(name, label, default, optional=True)


def vector_out(
    name: str, label: str, kind: Any, needed: bool = False, by_default: bool = True
) -> Parameter:
    return QgsProcessingParameterVectorDestination(name, label, kind, None, not needed, by_default)


def folder_out(name: str, label: str, needed: bool = True) -> Parameter:
    return QgsProcessingParameterFolderDestination(name, label, None, not needed, needed)


def raster_out(name: str, label: str, needed: bool = False) -> Parameter:
    return QgsProcessingParameterRasterDestination(name, label, optional=not needed)


def file_out(name: str, label: str, files: str, needed: bool = False) -> Parameter:
    return QgsProcessingParameterFileDestination(name, label, files, optional=not needed)


def report() -> Parameter:
    return file_out("REPORT", "Report", "HTML files (*.html)")


def seed() -> Parameter:
    return count("SEED", "Random seed", 0, 0)


def hole_field(parent: str) -> Parameter:
    return field("HOLE_FIELD", "Hole id column, if it is not recognised", parent)


def names() -> Parameter:
    return text("NAMES", "Names for the rasters, in order, with commas between")


def block_size() -> Parameter:
    return length("BLOCK_SIZE", "Block size, in map units (from the hole spacing, if not set)")


def topography() -> Parameter:
    return raster("TOPOGRAPHY", "Ground elevations (from the collars, if not set)")


def grid() -> list[Parameter]:
    return advanced(
        length("BLOCK_HEIGHT", "Block height (the block size, if not set)"),
        QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
        number("Z_MIN", "Lowest elevation"),
        number("Z_MAX", "Highest elevation"),
        number("ROTATION", "Azimuth of the grid's north, degrees", 0.0, -360, 360),
        raster("TEMPLATE", "Take the grid from this raster instead"),
    )


def area() -> Parameter:
    return table("AREA", "Study area", kind=POLYGONS)
