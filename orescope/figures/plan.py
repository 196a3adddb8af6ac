"""A plan of the drilling."""

import numpy as np
import pandas as pd
import scipy
import shapely
import skimage

from ..data.coordinates import at_zero
from ..data.rounding import round_size
from .assays import Assays
from .crosssection import is_solid, target_texts
from .marks import Box, border, bounds_of, joined, marks, outline, round_values
from .pages import SCALES, Book
from .site import Site

CONTOUR_POINTS = 250  # along each side
CROWDED = 4.0  # mm between collars, below which names have no room
MOST_DETAILS, FEWEST_CROWDED = 4, 20  # sheets, and the crowded collars that are worth one


def add_plan(
    book: Book, site: Site, assays: Assays, holes: np.ndarray, lines: pd.DataFrame
) -> None:
    """The frame holds the given holes, the planned ones, and the `lines` of the sections."""
    paths = assays.paths
    drawn = [lines]
    if planned := site.planned:
        drawn.append(marks("planned", planned.geometry, planned.labels(planned.require("hole"))))
    shapes = np.r_[paths.traces[holes], joined(drawn)["shape"]]
    data = bounds_of(shapely.get_coordinates(shapes))
    box = book.around(data, scale := book.scale_for(data))
    if table := site.targets:
        assert table.geometry is not None
        for shape, label, status in zip(table.geometry, *target_texts(table), strict=True):
            drawn.append(outline("target", _footprint(shape), label, status))
    stubs = paths.collars[:, None, :2] + [[0, 0], [0, book.millimetre(scale) / 100]]
    drawn += [marks("trace", paths.traces), marks("collar", stubs, paths.names)]
    notes = (
        f"Holes are projected to the surface. Grades up to "
        f"{assays.legend.amount(assays.legend.breaks[0])} are not drawn. A name is left out where "
        "there is no room for it."
    )
    if len(contours := _contours(site, box)):
        notes += f" Contours are elevations in {site.unit}."
    if not paths.are_whole:
        notes += " Holes are drawn and counted only as far as they have data."
    common = notes
    if outside := int((~shapely.intersects(shapely.box(*box), paths.traces)).sum()):
        notes += f" Holes outside this plan: {outside}, shown in the key plan."
    rows = np.flatnonzero(assays.values > assays.legend.breaks[0])
    book.add(
        "plan",
        [
            "Drillhole plan",
            f"{len(paths.names):,} holes, {paths.lengths.sum():,.0f} {site.unit}",
            notes,
        ],
        scale,
        box,
        plan=joined([contours, *drawn]),
        plan_grades=assays.drawn(rows, assays.lines[rows]),
        key_plan=border(box),
    )
    closer = round_size(scale / 3.4, SCALES)
    frames = _details(book, paths.collars[holes, :2], scale, closer)
    for number, frame in enumerate(frames, 1):
        texts = ["Drillhole plan", f"Detail {number} of {len(frames)}", common]
        book.add("plan", texts, closer, frame, key_plan=border(frame))


def _details(book: Book, collars: np.ndarray, scale: float, closer: float) -> list[Box]:
    """Frames at the `closer` scale, from north to south, over the most crowded collars."""
    apart = scipy.spatial.KDTree(collars).query(collars, 2)[0][:, 1]
    left, frames = collars[apart < CROWDED * book.millimetre(scale)], list[Box]()
    half = 0.45 * book.room * book.millimetre(closer)
    while len(left) >= FEWEST_CROWDED and len(frames) < MOST_DETAILS:
        places = left[:: len(left) // 300 + 1]
        inside = (np.abs(places[:, None] - left) < half).all(axis=2)
        if (held := inside[inside.sum(axis=1).argmax()]).sum() < FEWEST_CROWDED:
            break
        frames.append(book.around(bounds_of(left[held]), closer))
        left = left[~shapely.contains_xy(shapely.box(*frames[-1]), left)]
    return sorted(frames, key=lambda frame: -frame[1])


def _footprint(target: shapely.Geometry) -> shapely.Geometry:
    faces = shapely.force_2d(shapely.get_parts(target))
    if is_solid(target):
        faces = faces[shapely.area(faces) > 0]
    return shapely.union_all(shapely.make_valid(faces), grid_size=0.001).boundary


def _contours(site: Site, box: Box) -> pd.DataFrame:
    drawn = [marks("contour", [])]
    if site.surface:
        step = np.subtract(box[2:], box[:2]) / (CONTOUR_POINTS - 1)
        xy = np.moveaxis(np.mgrid[:CONTOUR_POINTS, :CONTOUR_POINTS], 0, -1) * step + box[:2]
        heights = site.surface(at_zero(xy.reshape(-1, 2)))
        if len(known := np.unique(heights[np.isfinite(heights)])) > 1:
            for level in round_values(known[0], known[-1], 20):
                found = skimage.measure.find_contours(heights.reshape(xy.shape[:2]), level)
                lines = [shapely.LineString(each * step + box[:2]) for each in found]
                drawn.append(marks("contour", lines, f"{level:g}"))
    return joined(drawn)
