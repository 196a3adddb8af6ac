"""The tags that give a block raster its elevations."""

import json
import math
from typing import Any

import numpy as np
from pyproj import CRS

from ..data.grid import Grid
from ..data.projections import unit_length
from ..data.units import FOOT
from ..feedback import InputError

FAR = 100_000  # map units: a change of unit moves a grid further than a clip does
USUAL_SHAPES = np.array([1, 1.25, 2, 2.5, 4, 5])  # a block's width over its height


def level_tags(grid: Grid) -> dict[str, str]:
    tags = {"Z_TOP": grid.z_top, "BLOCK_HEIGHT": grid.block_height, "LEVELS": grid.shape[0]}
    written = {tag: str(value) for tag, value in tags.items()}
    if grid.crs:
        place = [float(each) for each in (grid.spacing[2], *grid.corner[:2])]
        written |= {"Z_UNIT": str(unit_length(grid.crs)), "PLACE": json.dumps(place)}
    return written


def read_levels(dataset: Any, label: str, is_rewritten: bool) -> tuple[float, float]:
    """The top and the height of a level, in the unit of the file's CRS.

    Reprojecting a raster from metres to feet changes its cells, and leaves its tags as they were.
    """
    tags, transform = dataset.tags(), dataset.transform
    try:
        top, height = float(tags["Z_TOP"]), float(tags["BLOCK_HEIGHT"])
        levels, written_in = int(tags.get("LEVELS", dataset.count)), float(tags.get("Z_UNIT", 1))
        first_cell, *first_corner = map(float, json.loads(tags.get("PLACE", "[0, 0, 0]")))
        if not (height > 0 and written_in > 0 and np.isfinite([top, height]).all()):
            raise ValueError(height)
        moved = math.dist(first_corner, (transform.c, transform.f))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"'{label}' has no valid Z_TOP and BLOCK_HEIGHT tags, so its elevations are not known. "
            "Use the original block raster, or mend the tags."
        ) from error
    if levels != dataset.count:
        raise InputError(
            f"'{label}' has {dataset.count} band(s) but was made with {levels} levels, so its "
            "elevations are no longer known. Use the original raster."
        )
    if not dataset.crs:
        return top, height
    crs, cell = CRS(dataset.crs.to_wkt()), math.hypot(transform.a, transform.d)
    if "Z_UNIT" in tags:
        is_in_place = math.isclose(cell, first_cell) and moved < FAR  # its CRS was only corrected
        scale = 1.0 if is_in_place else written_in / unit_length(crs)
        return top * scale, height * scale
    if "LEVELS" in tags and is_rewritten and _may_have_changed_unit(crs, cell, height):
        raise InputError(
            f"'{label}' seems to have been reprojected between metres and feet: its blocks are "
            f"{cell:.6g} wide and {height:g} high, and the unit of that height is not recorded. "
            "Use the original raster. To reproject that, first copy it with the Block calculator, "
            "which records the unit."
        )
    return top, height


def _may_have_changed_unit(crs: CRS, cell: float, height: float) -> bool:
    """For format 1, which did not record the unit. Nobody chooses blocks of 131.233 ft."""
    if crs.is_geographic or math.isclose(4 * cell, round(4 * cell), rel_tol=1e-6):
        return False
    return unit_length(crs) != 1 or bool(np.isclose(cell / FOOT / height, USUAL_SHAPES, 0.02).any())
