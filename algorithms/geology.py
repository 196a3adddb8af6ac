"""Domains, solids and sections."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingOutputMultipleLayers,
    QgsProcessingOutputNumber,
    QgsProcessingParameterPoint,
)

from . import parameters as declare
from .base import Algorithm

SECTION = "Geology"


class ModelDomains(Algorithm):
    """Models lithology, alteration or a grade shell in blocks, with the chance of each class.

    Give desurveyed logs and the column of classes, or assays and a cut-off for a shell whose
    classes are below and above. Each block takes its likeliest class, by indicator kriging.

    Outlines overrule the holes in the blocks that they cross, and guide those nearby. Digitise them
    in the outlines layer that Section makes, around the whole of a body, and name their domain.

    The result can bound Krige, and serve as evidence: blind validation models it again without the
    held-out holes. With outlines, that score is not blind. Dykes and veins thinner than the hole
    spacing are seldom joined up; the report shows which classes were lost.
    """

    title, section = "Model domains", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Desurveyed logs or assays", needed=True),
            declare.field("FIELD", "Field of classes, or of grades", "INPUT", needed=True),
            declare.number("CUTOFF", "Cut-off, for a grade shell"),
            declare.block_size(),
            *declare.advanced(
                declare.several("OUTLINES", "Outlines digitised on sections", declare.POLYGONS),
                declare.topography(),
            ),
            *declare.grid(),
            *declare.advanced(
                declare.file(
                    "VARIOGRAM",
                    "Variogram, to give a trend (fitted, if not set)",
                    declare.JSON_FILES,
                ),
                declare.length("RADIUS", "Search radius (from the variogram, if not set)"),
                declare.seed(),
            ),
            declare.raster_out("OUTPUT", "Domains", needed=True),
            declare.raster_out("PROBABILITY", "Chance that the class is right"),
            declare.folder_out(
                "PROBABILITIES", "Folder for the chance of each class", needed=False
            ),
            declare.report(),
            QgsProcessingOutputMultipleLayers("LAYERS", "Chance of each class"),
            QgsProcessingOutputNumber("ACCURACY", "Share of held-out core that is classed right"),
        ]


class FlagSolid(Algorithm):
    """Marks the blocks whose centres lie inside closed wireframes, as a class raster.

    Give DXF, OBJ or STL files. Each file, DXF layer or OBJ object is a class, and class 0 is
    outside. Where solids overlap, the smaller one counts. A wireframe that is not closed is refused
    by name.

    Wireframes have no CRS: they must be in the template's, with z as elevation. A solid thinner
    than a block may be missed, so compare the volumes in the report.
    """

    title, section = "Flag solids", SECTION

    def declare(self) -> list[Any]:
        *settings, template = declare.grid()
        return [
            declare.several("INPUT", "Wireframes", declare.FILES, needed=True),
            declare.raster(template.name(), "Block raster whose grid to use"),
            declare.crs("CRS of the wireframes, if there is no block raster"),
            declare.length("BLOCK_SIZE", "Block size, if there is no block raster"),
            *settings,
            *declare.advanced(declare.text("NAME", "Name of the result, as evidence", "solids")),
            declare.raster_out("OUTPUT", "Solids", needed=True),
            declare.report(),
        ]


class Section(Algorithm):
    """Cuts a vertical slice through a block raster, with the nearby holes projected onto it.

    Give a line, which may bend, or click a start and an end. In the result, x is the distance along
    the line and y is the elevation, so the layers lie near the map's origin: use Zoom to Layer, and
    add that view to a print layout. Holes take the blocks' colours if they have the same field.

    For a quick look, use Draw a section in the Orescope menu.

    To interpret the section, digitise polygons in the outlines layer, name their domain, and give
    that layer to Model domains.

    A hole may lie up to half the width off the section, so it need not match the blocks behind it.
    """

    title, section = "Section", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.raster("INPUT", "Block raster", needed=True),
            declare.table("LINE", "Line", kind=declare.LINES),
            QgsProcessingParameterPoint("START", "Start, if there is no line", optional=True),
            QgsProcessingParameterPoint("END", "End, if there is no line", optional=True),
            declare.table("HOLES", "Desurveyed intervals or composites"),
            declare.field("FIELD", "Colour the holes by", "HOLES"),
            *declare.advanced(
                declare.length("WIDTH", "Width of the corridor of holes (4 blocks, if not set)"),
            ),
            declare.raster_out("OUTPUT", "Section", needed=True),
            declare.vector_out("INTERVALS", "Holes on section", declare.ANY_SHAPE),
            declare.vector_out("FRAME", "Section frame", declare.LINES),
            declare.vector_out("OUTLINES", "Section outlines", declare.POLYGONS),
        ]
