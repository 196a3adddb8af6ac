"""From mapped features and samples to evidence."""

from __future__ import annotations

from typing import Any

from . import parameters as declare
from .base import Algorithm

SECTION = "Evidence"


class VectorEvidence(Algorithm):
    """Turns faults, intrusions or a geological map into an evidence raster.

    Distance is in metres to the nearest feature, and 0 inside a polygon. Density is km of line, or
    points, per km². Intersections and contacts give the distance to where lines cross or branch,
    and to where units of the field meet. Categories gives the field as classes.

    Use one study area and cell size for all layers, and they share a grid. Layers in degrees get an
    equal-area projection. Features outside the area still count, so do not clip them first.

    Mapping is most detailed where rock crops out and mines are, so a model may learn where
    geologists have been. Never make evidence from the known deposits themselves.
    """

    title, section = "Vector evidence", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Features", needed=True),
            declare.choice(
                "MEASURE",
                "Measure",
                "distance",
                "density",
                "intersections",
                "contacts",
                "categories",
            ),
            declare.field("FIELD", "Field of units, for contacts and categories", "INPUT"),
            declare.area(),
            declare.length("CELL_SIZE", "Cell size, m (a few hundred across, if not set)"),
            *declare.advanced(
                declare.raster("TEMPLATE", "Take the grid from this raster instead"),
                declare.length(
                    "RADIUS", "Radius for density, m (a thirtieth of the map, if not set)"
                ),
                declare.crs("CRS of the result"),
                declare.text("NAME", "Name of the result, as evidence"),
            ),
            declare.raster_out("OUTPUT", "Evidence", needed=True),
        ]


class Geochemistry(Algorithm):
    """Prepares soil, stream or rock samples for Krige: clean values, log-ratios, principal
    components and anomalies.

    Values such as &lt;0.5, negative limits and zeros count as below detection. Each element gets a
    centred log-ratio (_clr), and a class (_anomaly) of 1 or 2 where it is two or three robust
    deviations above its background. PC1 and onward are components of the log-ratios. Samples in
    degrees are projected, since kriging needs metres.

    One background serves the whole survey. Where rock types, sample media or laboratories differ,
    run each on its own, or the anomalies will map those.
    """

    title, section = "Geochemistry", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Samples", needed=True),
            declare.field("FIELDS", "Elements (all, if none is chosen)", "INPUT", several=True),
            declare.crs("CRS, if the samples have none or are in degrees"),
            *declare.advanced(
                declare.choice(
                    "BELOW_DETECTION", "Values below detection count as", "half", "limit"
                ),
                declare.count("COMPONENTS", "Most principal components", 5, 1, 100),
            ),
            declare.vector_out("OUTPUT", "Geochemistry", declare.POINTS, needed=True),
            declare.report(),
        ]
