"""A drilled porphyry deposit, and the answer."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ..data.grid import cells_of
from ..data.layer import Layer
from ..data.layout import Layout, rock
from ..feedback import check_limit, log
from ..io.rasterwriter import write_raster
from ..io.tables import write_layer
from ..toolbox.results import Result, Shown, raster
from .porphyry import ORE_GRADE, Porphyry

EXAMPLE_CRS = CRS(32645)
ORIGIN = np.array([640_000.0, 3_250_000.0, 0.0])
MAX_SAMPLES = 10_000_000


def write(output: Path, seed: int, holes: int, sample_length: float, scale: float) -> Result:
    samples, remedy = holes * 500 * scale / sample_length, "Ask for fewer holes or longer samples."
    check_limit("That makes about", samples, "samples", MAX_SAMPLES, remedy)
    output.mkdir(parents=True, exist_ok=True)
    deposit = Porphyry(seed, scale)
    tables = deposit.drill(holes, sample_length)
    collars = tables["collars"]
    collars[["x", "y"]] = (collars[["x", "y"]] + ORIGIN[:2]).round(2)
    for name, table in tables.items():
        table.to_csv(output / f"{name}.csv", index=False)
    points = shapely.points(collars[["x", "y", "z"]].to_numpy())
    write_layer(output / "collars.gpkg", collars, points, "Point Z", EXAMPLE_CRS)
    log.info("Drilled %d holes and assayed %s samples.", holes, f"{len(tables['assays']):,}")

    # The answer, which no real project has: where the ore truly is.
    bodies = deposit.main, deposit.deep
    corners = np.array(
        [body.centre + side * 1.5 * body.radii for body in bodies for side in (-1, 1)]
    )
    grid = Layout(20 * scale).over(corners + ORIGIN, True, EXAMPLE_CRS, 0, 0)
    is_ore = deposit.copper(grid.centres(cells_of(grid.whole)) - ORIGIN) >= ORE_GRADE
    is_rock = rock(grid, grid.whole, deposit.ground(grid.plan() - ORIGIN[:2]))
    ore = Layer.of("true ore", grid, np.where(is_rock, is_ore, np.nan), {0: "waste", 1: "ore"})
    truth = write_raster(output / "true_ore.tif", ore)
    circle = shapely.get_coordinates(shapely.Point(0, 0).buffer(1))
    outlines = shapely.polygons(
        [circle * body.radii[:2] + (body.centre + ORIGIN)[:2] for body in bodies]
    )
    extents = pd.DataFrame(
        {
            "body": body.name,
            "z_top": body.centre[2] + body.radii[2],
            "z_bottom": body.centre[2] - body.radii[2],
        }
        for body in bodies
    )
    write_layer(output / "true_bodies.gpkg", extents, outlines, "Polygon", EXAMPLE_CRS)

    return Result(
        [
            Shown(output / "collars.gpkg", "Collars", options={"label": "hole"}),
            *(
                Shown(output / f"{name}.csv", name.title(), "")
                for name in ("surveys", "assays", "geology")
            ),
            Shown(output / "true_bodies.gpkg", "True ore bodies", options={"label": "body"}),
            raster(truth, load=False),
        ],
        {"COLLARS": output / "collars.gpkg"}
        | {name.upper(): output / f"{name}.csv" for name in ("surveys", "assays", "geology")},
    )
