"""Mark the blocks that lie inside wireframes."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from pyproj import CRS

from ..data.grid import Grid, shape_of
from ..data.layer import NO_CLASS
from ..data.layout import Layout
from ..data.projections import same_crs
from ..feedback import InputError, check_limit, log, some, steps
from ..io.meshes import read_meshes
from ..io.rasterwriter import RasterWriter
from .solids import Crossings, Solid

OUTSIDE = "outside"


def read_solids(paths: list[Path], names: str | None = None) -> list[Solid]:
    """`names` picks some of them, with semicolons between."""
    pairs = {path.with_suffix("") for path in paths if path.suffix.lower() == ".dtm"}
    paths = [p for p in paths if not (p.suffix.lower() == ".str" and p.with_suffix("") in pairs)]
    found = [(path, *mesh) for path in dict.fromkeys(paths) for mesh in read_meshes(path).items()]
    if wanted := {name.strip().casefold() for name in (names or "").split(";")} - {""}:
        if unknown := wanted - {name.casefold() for _, name, _ in found}:
            raise InputError(
                f"There is no wireframe called {some(sorted(unknown))}. Choose from: "
                f"{some((name for _, name, _ in found), 40)}."
            )
        found = [each for each in found if each[1].casefold() in wanted]
    check_limit(
        "There are", len(found), "solids", NO_CLASS - 1, "Put those of one domain on one layer."
    )
    counts = Counter([OUTSIDE, *(name.casefold() for _, name, _ in found)])
    return [
        Solid.of(name if counts[name.casefold()] == 1 else f"{name} of {path.name}", each).closed()
        for path, name, each in found
    ]


def grid_around(
    solids: list[Solid], layout: Layout, template: Grid | None, crs: str | None
) -> Grid:
    """The template, if the solids can lie on it, or else a grid that just holds them."""
    own = CRS(crs) if crs else None
    if template is None:
        xyz = np.concatenate([solid.vertices for solid in solids])
        return layout.over(xyz, True, own, np.ptp(xyz, axis=0).max() / 20, 0)
    layout.template(template)  # which warns of settings that it overrules
    if not template.is_3d:
        raise InputError("The template is a map. Give a block raster, or none.")
    if own and not same_crs(template.crs or own, own):
        raise InputError(
            f"The wireframes are in {own.name}, but the template has {template.describe()}. Use "
            "one CRS for both."
        )
    return template


def classes_of(solids: list[Solid]) -> dict[int, str]:
    return dict(enumerate([OUTSIDE, *(solid.name for solid in solids)]))


def flag_blocks(solids: list[Solid], writer: RasterWriter) -> pd.DataFrame:
    """By code: each solid's name, its volume and that of the blocks inside in m³, the count of
    those, and the count that it flags."""
    grid, count = writer.grid, len(solids) + 1
    cube = grid.metres_per_unit("The grid") ** 3
    crossings = [Crossings(solid, grid) for solid in solids]
    # A smaller solid wins where it overlaps a larger one, as a high-grade core does.
    order = np.argsort([abs(each.level @ each.side) for each in crossings], kind="stable")[::-1]
    within, flagged = np.zeros((2, count), int)
    for window in steps(grid.windows()):
        codes = np.zeros(shape_of(window), np.uint8)
        for index in order:
            inside = crossings[index].inside(window)
            codes[inside] = index + 1
            within[index + 1] += inside.sum()
        flagged += np.bincount(codes.ravel(), minlength=count)
        writer.write(window, codes)
    if not within.any():
        raise InputError(
            f"No block's centre lies in a solid. Check that the grid ({grid.describe()}) covers "
            "them, or use smaller blocks."
        )
    found = pd.DataFrame({"within": within, "flagged": flagged}).iloc[1:]
    found = found.assign(
        name=[solid.name for solid in solids],
        volume=[solid.volume * cube for solid in solids],
        block_volume=found["within"] * grid.spacing.prod() * cube,
    )
    for row in found.head(20).dropna().itertuples():
        log.info(
            f"{row.name} holds {row.volume:,.0f} m³, and its blocks {row.block_volume:,.0f} m³."
        )
    if len(missed := found["name"][found["flagged"] == 0]):
        log.warning("No block is flagged as %s.", some(missed))
    return found
