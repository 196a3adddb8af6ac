"""Read the orientation that a user gives: one plane, structural measurements, or a surface."""

from pathlib import Path

import numpy as np
from pyproj import CRS

from ..data import headers
from ..feedback import InputError, log, some
from ..io.meshes import read_meshes
from ..io.points import read_points
from ..io.tables import TableInput
from .orientation import Planes

MOST_PLANES = 20_000


def read_orientation(
    choice: str,
    dip: float | None,
    dip_direction: float | None,
    measurements: TableInput | None,
    surface: Path | None,
    crs: CRS | None,
) -> Planes | str:
    """The `choice` stands unless one of the three is given."""
    if (dip is None) != (dip_direction is None):
        raise InputError("Give both the dip of the geology and its dip direction.")
    if sum(each is not None for each in (dip, measurements, surface)) > 1:
        raise InputError("Give only one of a dip, structural measurements and a surface.")
    if dip is not None and dip_direction is not None:
        return Planes.dipping(dip, dip_direction)
    if measurements is not None:
        return _measured(measurements, crs)
    if surface:
        triangles = np.concatenate(list(read_meshes(surface).values()))
        return Planes.of_triangles(triangles[:: -(-len(triangles) // MOST_PLANES)])
    return choice


def _measured(source: TableInput, crs: CRS | None) -> Planes:
    """A strike follows the right-hand rule."""
    points = read_points(source, crs=crs)
    table = points.table
    keys = {headers.key(column): column for column in table.columns}
    towards = next((keys[key] for key in keys if key.startswith(("dipdir", "dipaz", "倾向"))), None)
    bearing = towards or next(
        (keys[key] for key in keys if key.startswith(("strike", "走向"))), None
    )
    dips = next((keys[key] for key in ("dip", "dipangle", "倾角") if key in keys), None)
    if not (dips and bearing):
        raise InputError(
            f"'{table.name}' needs a column called dip, and one called dip_direction or strike. "
            f"It has {some(table.columns, 30)}."
        )
    dip, direction = np.abs(table.numbers(dips)), table.numbers(bearing) + (0 if towards else 90)
    usable = points.placed & (dip <= 90) & (np.abs(direction) <= 450)
    if not usable.any():
        raise InputError(f"No row of '{table.name}' has a dip of 0 to 90 degrees and a direction.")
    table.log_left_out(~usable, "having no full attitude")
    log.info("%s: planes from '%s' and '%s'.", table.name, dips, bearing)
    return Planes.dipping(dip[usable], direction[usable], points.xyz[usable])
