"""Checking, counting, combining and exchanging block models."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingOutputMultipleLayers,
    QgsProcessingOutputNumber,
    QgsProcessingOutputRasterLayer,
    QgsProcessingParameterString,
)

from . import parameters as declare
from .base import Algorithm

SECTION = "Block models"
EXPORTS = (
    "CSV (*.csv);;VTK (*.vtk);;Open Mining Format (*.omf);;Shell as DXF (*.dxf);;Shell as OBJ "
    "(*.obj);;Shell as STL (*.stl)"
)


class ValidateBlocks(Algorithm):
    """Checks a block model against its samples: bias, swath plots and leave-hole-out errors.

    A raster from Krige holds its own samples. For any other, give the composites under Advanced; no
    hole can then be left out, and the errors are not blind.

    Bias is the blocks' mean against that of the samples, declustered by the volume that each is
    nearest to. Within 5% is usual. A model can pass these checks and still be wrong far from holes,
    where there is nothing to check it against.
    """

    title, section = "Validate blocks", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.raster("INPUT", "Block raster of grades", needed=True),
            *declare.advanced(
                declare.table("SAMPLES", "Composites, for a model made elsewhere"),
                declare.field("FIELD", "Their grade field", "SAMPLES"),
                declare.seed(),
            ),
            declare.vector_out("OUTPUT", "Errors", declare.POINTS),
            declare.vector_out("SWATH_TABLE", "Swaths", declare.TABLE, by_default=False),
            declare.report(),
            QgsProcessingOutputNumber("BIAS", "Bias against declustered samples, %"),
            QgsProcessingOutputNumber("RMSE", "RMSE with the hole left out"),
            QgsProcessingOutputNumber("MEAN_ERROR", "Mean error with the hole left out"),
            QgsProcessingOutputNumber("SLOPE", "Slope of samples on estimates"),
        ]


class GradeTonnage(Algorithm):
    """Counts the tonnes, mean grade and contained metal of a block raster at or above each cut-off,
    as a table and curves.

    The grade's unit is read from its name, as in Cu_pct or Au_gpt. Metal is in tonnes for percent,
    and in grams and troy ounces for g/t, ppm and ppb. Blocks with no density in the raster take the
    number given.

    This is not a Mineral Resource statement. It counts every estimated block, however far from a
    hole, unless you limit it to domains. Kriging smooths, so it gives too many tonnes at low
    cut-offs and too few at high ones.
    """

    title, section = "Grade and tonnage", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.raster("INPUT", "Block raster of grades", needed=True),
            declare.text("CUTOFFS", "Cut-offs, with spaces between (round steps, if empty)"),
            declare.number("DENSITY", "Density, t/m³", 2.7, 0.5, 10),
            declare.choice(
                "UNIT",
                "Unit of the grade",
                "auto",
                "percent",
                "g/t",
                "kg/t",
                "ppm",
                "ppb",
                "oz/ton",
            ),
            *declare.advanced(
                declare.raster("DENSITY_RASTER", "Block raster of density"),
                declare.raster("DOMAINS", "Domains"),
                declare.text("DOMAIN", "Domains to count, with semicolons between"),
                declare.raster("SHARE", "Share of each block to count, from 0 to 1"),
            ),
            declare.vector_out("OUTPUT", "Grade and tonnage", declare.TABLE),
            declare.report(),
        ]


class BlockCalculator(Algorithm):
    """Works out an expression in every block of every level. QGIS's raster calculator would keep
    one level.

    Call layers by name, in double quotes if it has spaces, and classes in single quotes:
    if(rock = 'dacite', Cu_pct + 0.7 * "Au g/t", 0). There are + - * / ^, comparisons, and, or, not,
    if, min, max, abs, sqrt, exp, ln, log10, coalesce, null, and the block's centre x, y and z. A
    bare condition gives a class raster of no and yes.

    Nodata spreads through everything but coalesce and the unused side of an if. Blind validation
    repeats the calculation on evidence made without the held-out holes.
    """

    title, section = "Block calculator", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.rasters("INPUT", "Rasters, all on one grid", needed=True),
            QgsProcessingParameterString("EXPRESSION", "Expression", multiLine=True),
            declare.text("NAME", "Name of the result, with its unit", "calculated"),
            *declare.advanced(declare.names()),
            declare.raster_out("OUTPUT", "Result", needed=True),
        ]


class ImportBlocks(Algorithm):
    """Reads a block model or a geophysical inversion from a table with a row for each block, into a
    block raster for each column.

    It needs the blocks' centres in map coordinates and, for sub-blocks or uneven cells, their
    sizes. The usual column names are recognised, and a rotation in plan is found from the centres.
    Text columns become class rasters; codes such as -99 become nodata.

    Sub-blocks are merged into their parents: numbers by volume, or by mass if there is a density
    column, and classes by majority. That dilutes grades, so tonnes above a cut-off will change.
    Corners given in place of centres cannot be detected.
    """

    title, section = "Import blocks", SECTION

    def declare(self) -> list[Any]:
        columns = {
            "X": "Easting of the centre",
            "Y": "Northing of the centre",
            "Z": "Elevation of the centre",
            "DX": "Size along x",
            "DY": "Size along y",
            "DZ": "Size along z",
        }
        return [
            declare.table("INPUT", "Block table", needed=True),
            declare.field("FIELDS", "Fields (all, if none is chosen)", "INPUT", several=True),
            declare.crs("CRS, unless it is a mine grid"),
            *declare.advanced(
                declare.length("BLOCK_SIZE", "Block size (the parents', if not set)"),
                declare.length("BLOCK_HEIGHT", "Block height (the parents', if not set)"),
                declare.number(
                    "ROTATION", "Azimuth of the model's y axis (found, if not set)", None, -360, 360
                ),
                *(
                    declare.field(f"{name}_FIELD", label, "INPUT")
                    for name, label in columns.items()
                ),
            ),
            declare.folder_out("OUTPUT", "Folder for the rasters"),
            QgsProcessingOutputMultipleLayers("LAYERS", "Block rasters"),
            QgsProcessingOutputRasterLayer("FIRST", "Block raster of the first field"),
        ]


class ExportBlocks(Algorithm):
    """Writes block rasters for other programs, or a closed shell around their high grades.

    The file's ending picks the format. CSV, VTK and OMF hold the blocks of every raster given. Keep
    the .grid.json beside a CSV: it has the grid and the CRS, and Import blocks reads it.

    DXF, OBJ and STL hold the shell of the first raster at the cut-off. So does the shell layer,
    which QGIS's 3D view shows. A shell is smoothed between block centres, so its volume is a little
    under that of the blocks.
    """

    title, section = "Export blocks", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.rasters("INPUT", "Block rasters, all on one grid", needed=True),
            declare.number("CUTOFF", "Cut-off, for a shell"),
            *declare.advanced(declare.names()),
            declare.file_out("OUTPUT", "File", EXPORTS),
            declare.vector_out("SHELL", "Shell", declare.POLYGONS, by_default=False),
        ]
