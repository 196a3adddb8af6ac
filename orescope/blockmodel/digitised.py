"""Read outlines: polygons digitised on Orescope's sections, or 3D polygons in map coordinates."""

import numpy as np
import shapely

from ..data.coordinates import reproject_in_space
from ..data.grid import Grid
from ..feedback import InputError, log
from ..io.tables import TableInput, read_table
from .outlines import Outline
from .sections import Section


def read_outlines(source: TableInput, field: str, grid: Grid) -> list[Outline]:
    """The class is in the column `domain`, or else in the one named like the logs' `field`."""
    table = read_table(source)
    if table.geometry is None or shapely.get_dimensions(table.geometry).max() != 2:
        raise InputError(
            f"'{table.name}' has no polygons. Digitise them in the outlines layer that Section "
            "makes."
        )
    columns = {name.casefold(): name for name in table.columns}
    labels = table.labels(columns.get("domain") or table.column(field))
    usable = (labels != "") & (shapely.get_dimensions(table.geometry) == 2)
    is_frame = np.zeros(len(table), bool)
    outlines = []
    if (
        "section" in columns
        and (lines := table.labels(columns["section"])).any()
        and not shapely.has_z(table.geometry).any()
    ):
        is_frame[np.unique(lines, return_index=True)[1]] = True
        if len(named := set(lines) - {""}) == 1:
            lines[:] = named.pop()
        for row in np.flatnonzero(usable):
            line = shapely.from_wkt(lines[row] or None, on_invalid="ignore")
            if not isinstance(line, shapely.LineString):
                raise InputError(
                    f"Row {table.rows[row]} of '{table.name}' does not say which section it is on. "
                    "Copy its 'section' from that section's frame."
                )
            section = Section(line)
            polygon = shapely.make_valid(table.geometry[row]) & shapely.box(
                0, -1e6, section.length, 1e6
            )
            outlines.append(Outline(labels[row], polygon, section.to_map))
    elif shapely.has_z(table.geometry[usable]).all():
        moved = reproject_in_space(table.geometry[usable], table.crs, grid.crs)
        outlines = list(map(Outline.in_space, labels[usable], moved, strict=False))
    else:
        raise InputError(
            f"'{table.name}' has neither elevations nor a 'section' column. Digitise in the "
            "outlines layer that Section makes."
        )
    table.log_left_out(~usable & ~is_frame, "having no domain or no polygon")
    for row, outline in zip(table.rows[usable], outlines, strict=True):
        if not len(outline.blocks(grid)):
            log.warning("%s: row %s is off the grid, or thinner than a block.", table.name, row)
    return outlines
