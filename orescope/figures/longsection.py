"""A long section of grade times thickness, with the points at which holes pierce the ore."""

import numpy as np
import pandas as pd
import scipy
import shapely
from affine import Affine

from ..blockmodel.sections import Section
from ..blockmodel.slicing import check_unit
from ..data.angles import compass
from ..data.coordinates import reproject
from ..data.grid import Grid, first_cell
from ..data.layer import Layer
from ..feedback import log
from . import crosssection
from .assays import Assays
from .callouts import callouts
from .fences import unit_vector
from .marks import Box, bounds_of, joined, marks, vertices
from .pages import Book
from .paths import Paths
from .site import Site

MOST_QUOTED = 8
PARTS = 4  # of a block's side; whole blocks would fall unevenly into an oblique section's columns
NAME = "LS"


def add_long_section(
    book: Book, site: Site, assays: Assays, blocks: Layer | None, holes: np.ndarray, azimuth: float
) -> pd.DataFrame:
    """At right angles to sections that run towards `azimuth`. Returns its line in plan."""
    paths = assays.paths
    everywhere = assays.intercepts.drop_duplicates("hole")
    best = everywhere[np.isin(paths.numbers(everywhere["hole"]), holes)]
    if best.empty:
        least = assays.legend.amount(assays.cutoff)
        log.warning("No hole has an intercept of %s, so there is no long section.", least)
        return marks("long section", [])
    pierced = assays.middles(best)
    along = unit_vector((azimuth + 90) % 180)
    reach = np.ptp(paths.xyz[np.isin(paths.hole, holes)], axis=0).sum() + 1
    middle = np.median(pierced[:, :2], axis=0)
    section = Section(shapely.LineString([middle - reach * along, middle + reach * along]))

    points = section.project(pierced)[0]
    barren = np.setdiff1d(
        paths.numbers(assays.holes[np.isfinite(assays.values)]), paths.numbers(everywhere["hole"])
    )
    missed, passes = _passes(paths, barren, pierced)
    passes = section.project(passes)[0]
    shown = np.r_[points, passes]
    metal = _accumulated(blocks, site, section, assays) if blocks else None
    if metal:
        cells = metal.grid.plan()[np.isfinite(metal.read(metal.grid.whole)[0])]
        half = metal.grid.spacing[:0:-1] / 2
        shown = np.r_[shown, cells - half, cells + half]
        book.rasters["long_section_blocks"] = metal
    left, _, right, _ = bounds_of(shown)
    left, right = left - reach / 500, right + reach / 500
    ground = crosssection.ground(site, section, left, right)
    data: Box = bounds_of(np.r_[shown, vertices(ground)])
    box = book.around(data, scale := book.scale_for(data))

    stubs = passes[:, None] + [[0, 0], [0, reach / 1e5]]
    quoted = assays.named(best.head(MOST_QUOTED), site.unit)
    drawn = [
        crosssection.ground(site, section, box[0], box[2]),
        callouts(points[:MOST_QUOTED], quoted, shown, box, book.millimetre(scale)),
        marks("barren", stubs, paths.names[missed]),
    ]
    columns = best[["hole", "from_depth", "to_depth", "length", "grade", "grade_length"]].assign(
        label=np.where(np.arange(len(best)) < MOST_QUOTED, "", best["hole"]),
        shape=shapely.points(points),
    )
    looking = (section.azimuth - 90) % 360
    notes = (
        "Each hole's best intercept is projected onto the section, so lenses may overlap, and a "
        "point may lie above the ground line. "
        f"{assays.basis} Elevations are in {site.unit}."
        + " The shading is grade times horizontal thickness, of the blocks that reach the cut-off."
        * bool(metal)
    )
    if far := len(everywhere) - len(best):
        notes += f" Distant holes with intercepts that are not shown: {far}."
    book.add(
        "long section",
        [
            f"Long section {NAME}–{NAME}′",
            f"{assays.legend.element} grade × thickness, looking {compass(looking)} "
            f"({looking:03.0f}°)",
            notes,
        ],
        scale,
        box,
        long_section=joined(
            [crosssection.frame(section, box, NAME), crosssection.within(joined(drawn), box)]
        ),
        pierce_points=columns,
        key_plan=marks("long section", [section.part(box[0], box[2])], NAME),
    )
    return marks("long section", [section.part(left, right)], NAME)


def _passes(paths: Paths, holes: np.ndarray, pierced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The holes that pass near the ore and miss it, and where each comes nearest.

    A hole that is nearest at its collar or its end never crossed the ore, and says nothing of it.
    """
    tree = scipy.spatial.KDTree(pierced)
    near = 3 * np.percentile(tree.query(pierced, 2)[0][:, 1], 75) if len(pierced) > 1 else np.inf
    depths = paths.lengths[holes, None] * np.linspace(0, 1, 101)
    xyz = paths.at(holes.repeat(101), depths.ravel()).reshape(-1, 101, 3)
    distance = tree.query(xyz)[0]
    nearest = distance.argmin(axis=1)
    kept = (nearest % 100 > 0) & (distance.min(axis=1) <= near)
    return holes[kept], xyz[kept, nearest[kept]]


def _accumulated(blocks: Layer, site: Site, section: Section, assays: Assays) -> Layer | None:
    """Grade times thickness across the section, of the blocks that reach the cut-off."""
    if blocks.name.casefold() != assays.field.casefold():
        log.info("The long section has no blocks, as '%s' is not %s.", blocks.name, assays.field)
        return None
    check_unit(blocks, site.crs)
    grid, size = blocks.grid, float(blocks.grid.spacing[1:].max())
    sums = np.zeros((grid.shape[0], int(section.length / size) + 1))
    parts = (np.mgrid[:1, :PARTS, :PARTS].reshape(3, -1).T + 0.5) / PARTS - 0.5
    for window in grid.windows():
        values = blocks.read(window)
        is_ore = values >= np.float32(assays.cutoff)
        cells = np.argwhere(is_ore) + first_cell(window)
        for part in parts * [0, 1, 1]:
            xyz = grid.centres(cells + part)
            xyz = reproject(xyz, grid.crs or site.crs, site.crs or grid.crs)
            column = (section.beside(0, xyz)[0] // size).astype(int)
            inside = (column >= 0) & (column < sums.shape[1])
            np.add.at(sums, (cells[inside, 0], column[inside]), values[is_ore][inside])
    if not sums.any():
        return None
    metal = np.where(sums, sums * grid.cell_area / PARTS**2 / size, np.nan)[None]
    sheet = Grid(Affine(size, 0, 0, 0, -grid.block_height, grid.corner[2]), metal.shape)
    return Layer.of("grade_length", sheet, metal)
