"""Serial sections."""

from dataclasses import dataclass
from itertools import product
from string import ascii_uppercase

import numpy as np
import pandas as pd
import shapely
from affine import Affine

from ..blockmodel.sections import Section
from ..blockmodel.slicing import sliced, values_on
from ..data.angles import compass
from ..data.grid import Grid
from ..data.layer import Layer
from ..feedback import InputError, log, some, steps
from . import crosssection
from .assays import Assays
from .callouts import callouts
from .fences import Fences
from .marks import Box, bounds_of, joined, marks, vertices
from .pages import Book
from .site import Site

MOST_SECTIONS = 60
MOST_QUOTED = 5  # intercepts on a section
COLUMNS = 1000  # of blocks, across a frame
GAP = 0.15  # between frames, as a share of the widest
NAMES = [*ascii_uppercase, *map("".join, product(ascii_uppercase, repeat=2))]


@dataclass(frozen=True)
class Sheet:
    section: Section
    drawn: pd.DataFrame  # its holes and targets
    busy: np.ndarray  # points on those and on the ore, which no text should hide
    data: Box  # what its frame must hold


def lines_on(
    fences: Fences, site: Site, assays: Assays, holes: np.ndarray, most: int
) -> list[Section]:
    """The fences through some holes, in the order in which one looks. The richest are kept."""
    paths = assays.paths
    drilled = np.unique(fences.nearest(paths.at(holes, paths.lengths[holes] / 2)[:, :2]))
    spans, number = assays.core.spans, paths.numbers(assays.holes)
    fence = fences.nearest(paths.at(number, (spans.top + spans.bottom) / 2)[:, :2])
    metal = pd.Series(np.nan_to_num(assays.values) * spans.length).groupby(fence).sum()
    kept = np.sort(metal.reindex(drilled, fill_value=0).nlargest(most).index)
    log.info(
        "Sections run towards %03.0f degrees, %g %s apart. Of the %d with holes, the figures have "
        "%d%s.",
        fences.azimuth,
        fences.spacing,
        site.unit,
        len(drilled),
        len(kept),
        ": those with the most metal" * (len(kept) < len(drilled)),
    )
    along = paths.xyz[np.isin(paths.hole, holes), :2] @ fences.along
    ends = np.outer([along.min() - fences.spacing, along.max() + fences.spacing], fences.along)
    offsets = fences.offset + kept * fences.spacing
    return [Section(shapely.LineString(ends + offset * fences.across)) for offset in offsets]


def add_sections(
    book: Book,
    site: Site,
    assays: Assays,
    blocks: Layer | None,
    lines: list[Section],
    width: float,
    scale: float | None,
) -> pd.DataFrame:
    """Returns their lines in plan. Each shows the holes within half the `width` of it."""
    sheets = [_sheet(site, assays, blocks, line, width, row) for row, line in enumerate(lines, 1)]
    scales = np.array([book.scale_for(sheet.data) for sheet in sheets])
    if scale and scale < scales.max():
        log.warning("At 1:%g some sections are cut off. They all fit at 1:%g.", scale, scales.max())
    # One deep section should not shrink all the others.
    scales = (
        np.full(len(sheets), scale) if scale else scales.clip(np.sort(scales)[len(scales) // 2])
    )
    column = book.room[0] * book.millimetre(scales.min()) / COLUMNS
    in_plan, values, start = [], [], 0
    for name, sheet, own in steps(zip(NAMES, sheets, scales.tolist(), strict=False)):
        section, box = sheet.section, _frame(book, sheet.data, own, blocks)
        drawn = joined([sheet.drawn, crosssection.details(site, section, width, box)])
        quoted = _intercepts(site, assays, sheet, width, box, book.millimetre(own))
        rows, shapes, _ = section.features(assays.lines, width)
        in_plan.append(marks("section", [section.part(box[0], box[2])], name))
        book.add(
            "section",
            _texts(site, assays, sheet, width, name, blocks, box),
            own,
            box,
            start * column - box[0],
            sections=joined(
                [crosssection.frame(section, box, name), crosssection.within(drawn, box), quoted]
            ),
            section_grades=crosssection.within(assays.drawn(rows, shapes), box),
            key_plan=in_plan[-1],
        )
        columns = round(COLUMNS * (own + GAP * scales.max()) / scales.min())
        start += columns
        if blocks:
            along = box[0] + (np.arange(columns) + 0.5) * column
            values.append(_blocks(site, blocks, section, box, along))
    if blocks and np.isfinite(side_by_side := np.hstack(values)[None]).any():
        transform = Affine(column, 0, 0, 0, -blocks.grid.block_height, blocks.grid.corner[2])
        grid = Grid(transform, side_by_side.shape)
        layer = Layer.of(blocks.name, grid, side_by_side, blocks.classes)
        book.rasters["section_blocks"] = layer
    elif blocks:
        log.warning("No section crosses a block of '%s' that has a value.", blocks.name)
    return joined(in_plan)


def _sheet(
    site: Site, assays: Assays, blocks: Layer | None, section: Section, width: float, row: int
) -> Sheet:
    holes, targets = crosssection.holes(site, section, width), crosssection.targets(site, section)
    busy = np.r_[_traced(assays, holes, width), vertices(targets)]
    if blocks:
        cut = sliced(blocks, section, site.crs)
        values = cut.read(cut.grid.whole)[0]
        least = assays.cutoff if blocks.name == assays.field else np.inf
        busy = np.r_[busy, cut.grid.plan()[values >= least if len(busy) else np.isfinite(values)]]
    if not len(busy):
        raise InputError(
            f"Section line {row} has no block on it, and no hole within {width / 2:g} {site.unit}. "
            "Move it, or give a wider spacing."
        )
    left, _, right, _ = bounds_of(busy)
    ground = crosssection.ground(site, section, left - width / 10, right + width / 10)
    return Sheet(section, joined([holes, targets]), busy, bounds_of(np.r_[busy, vertices(ground)]))


def _traced(assays: Assays, holes: pd.DataFrame, width: float) -> np.ndarray:
    """Points along the holes that the frame must hold.

    A barren hole need not fit if it only clips the corridor, or lies far from the ore.
    """
    shapes, paths, names = holes["shape"].to_numpy(), assays.paths, holes["label"].to_numpy()
    length = pd.Series(shapely.length(shapes)).groupby(names).transform("sum").to_numpy()
    is_needed = (holes["kind"] == "planned") | holes["label"].isin(assays.intercepts["hole"])
    is_near = length >= paths.lengths[paths.numbers(names)] / 3
    if is_needed.any():
        left, bottom, right, top = shapely.total_bounds(shapes[is_needed])
        reach = max(right - left, top - bottom, 4 * width)
        is_near &= shapely.dwithin(shapely.box(left, bottom, right, top), shapes, reach)
    kept = shapes[is_needed | is_near] if (is_needed | is_near).any() else shapes
    dense = shapely.segmentize(kept[shapely.length(kept) > 0], width / 10)
    return np.asarray(shapely.get_coordinates(np.r_[kept, dense]))


def _frame(book: Book, data: Box, scale: float, blocks: Layer | None) -> Box:
    """Its foot lies between two levels if that loses nothing, so that blocks reach the border."""
    left, bottom, right, top = book.around(data, scale)
    spare = data[1] - bottom
    fall = max(spare - (top - bottom) / 10, 0)  # the sky needs less room than the rock
    if blocks:
        step = blocks.grid.block_height
        nudge = (bottom - fall - blocks.grid.corner[2] + step / 2) % step - step / 2
        fall += nudge if abs(nudge) < spare else 0
    return left, bottom - fall, right, top - fall


def _blocks(site: Site, blocks: Layer, section: Section, box: Box, along: np.ndarray) -> np.ndarray:
    values = values_on(blocks, section, along, site.crs)
    levels, half = blocks.grid.elevations(blocks.grid.whole[0]), blocks.grid.block_height / 2.001
    values[(levels - half < box[1]) | (levels + half > box[3])] = np.nan
    values[:, along > box[2]] = np.nan
    return values


def _intercepts(
    site: Site, assays: Assays, sheet: Sheet, width: float, box: Box, millimetre: float
) -> pd.DataFrame:
    """The best of each hole, for the best holes."""
    points, offset = sheet.section.project(assays.middles(assays.intercepts))
    is_shown = (np.abs(offset) <= width / 2) & shapely.contains_xy(shapely.box(*box), points)
    found = assays.intercepts.assign(along=points[:, 0], up=points[:, 1])
    best = found[is_shown].drop_duplicates("hole").head(MOST_QUOTED)
    texts = assays.named(best, site.unit)
    return callouts(best[["along", "up"]].to_numpy(), texts, sheet.busy, box, millimetre)


def _texts(
    site: Site,
    assays: Assays,
    sheet: Sheet,
    width: float,
    name: str,
    blocks: Layer | None,
    box: Box,
) -> list[str]:
    section, holes = sheet.section, sheet.drawn[sheet.drawn["kind"] == "hole"]
    outside = sorted(set(holes["label"]) - set(crosssection.within(holes, box)["label"]))
    spread, looking = np.ptp(section.corners, axis=0), (section.azimuth - 90) % 360
    axis = int(spread.argmin())
    place = f"{section.corners[0, axis]:.0f} {'EN'[axis]}, looking" if spread[axis] < 0.01 else ""
    return [
        f"Section {name}–{name}′",
        f"{place or 'Looking'} {compass(looking)} ({looking:03.0f}°)",
        f"Holes within {width / 2:g} {site.unit} of the section are projected onto it. Elevations "
        f"and depths are in {site.unit}, with no vertical exaggeration. {assays.basis}"
        + " Logs lie beside the traces." * bool(site.logs)
        + " Blocks are estimates, in paler colours." * bool(blocks)
        + f" Outside the frame: {some(outside, 4)}." * bool(outside),
    ]
