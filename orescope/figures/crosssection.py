"""The lines of one cross section: its frame, and all that lies on or near it."""

from itertools import pairwise

import numpy as np
import pandas as pd
import rasterio.features
import shapely

from ..blockmodel.flagging import OUTSIDE
from ..blockmodel.sections import Section
from ..blockmodel.slicing import sliced
from ..data.angles import azimuth_of, compass
from ..data.layer import Layer
from ..data.rounding import PLAIN_STEPS, round_size
from ..data.table import Table
from ..drillholes.core import HOST_ROCK
from .marks import Box, border, bounds_of, joined, marks, outline, round_values, vertices
from .paths import Paths
from .site import OTHER, Site

GROUND_POINTS = 300
UNBOUNDED = OUTSIDE, HOST_ROCK, "below"  # not bodies, but the rock around them


def fitted(
    site: Site, section: Section, width: float, blocks: Layer, samples: np.ndarray
) -> pd.DataFrame:
    """All the lines of a section, in a frame that just holds its blocks, samples and holes."""
    drawn = joined([holes(site, section, width), targets(site, section)])
    cells = blocks.grid.plan()[np.isfinite(blocks.read(blocks.grid.whole)[0])]
    half = blocks.grid.spacing[:0:-1] / 2
    points = np.r_[cells - half, cells + half, samples, vertices(drawn)]
    left, _, right, _ = bounds_of(points)
    _, bottom, _, top = bounds_of(np.r_[points, vertices(ground(site, section, left, right))])
    room = (top - bottom) / 15
    box = max(left - room, 0), bottom - room, min(right + room, section.length), top + room
    inside = within(joined([drawn, details(site, section, width, box)]), box)
    return joined([frame(section, box), inside, _scale_bar(box, site.unit)])


def holes(site: Site, section: Section, width: float) -> pd.DataFrame:
    """The drilled and planned holes within the corridor, which decide how much is shown."""
    drawn = [marks("hole", [])]
    if paths := site.paths:
        rows, shapes, _ = section.features(paths.traces, width)
        drawn.append(marks("hole", shapely.simplify(shapes, width / 1000), paths.names[rows]))
    if planned := site.planned:
        rows, shapes, _ = section.features(planned.geometry, width)
        drawn.append(marks("planned", shapes, planned.labels(planned.require("hole"))[rows]))
    return joined(drawn)


def targets(site: Site, section: Section) -> pd.DataFrame:
    """A solid is cut where it lies. Of an outline in plan, only the limits are known."""
    drawn = [marks("target", [])]
    if table := site.targets:
        assert table.geometry is not None
        ranks, statuses = target_texts(table)
        for row in np.flatnonzero(
            shapely.intersects(shapely.envelope(table.geometry), section.line)
        ):
            if is_solid(shape := table.geometry[row]):
                drawn.append(outline("target", _cut(shape, section), ranks[row], statuses[row]))
            elif {"z_top", "z_bottom"} <= set(table.columns):
                low, high = table.numbers("z_bottom")[row], table.numbers("z_top")[row]
                crossed = shapely.get_coordinates(shapely.make_valid(shape) & section.line)
                if len(crossed) > 1 and low < high:
                    along = section.line.project(shapely.points(crossed))
                    limits = border((along.min(), low, along.max(), high))["shape"]
                    drawn.append(marks("target limits", limits, ranks[row], statuses[row]))
    return joined(drawn)


def is_solid(shape: shapely.Geometry) -> bool:
    return bool(np.ptp(shapely.get_coordinates(shape, include_z=True)[:, 2]) > 0)


def target_texts(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """The label and the status of each target."""
    ranks = table.labels("rank") if "rank" in table.columns else table.rows
    has_status = "status" in table.columns
    return (
        np.array([f"Target {rank}" for rank in ranks]),
        table.labels("status") if has_status else np.full(len(table), "unknown"),
    )


def _cut(solid: shapely.Geometry, section: Section) -> shapely.Geometry:
    """Where the section's planes cross a solid's faces, which are convex."""
    rings = shapely.get_exterior_ring(shapely.get_parts(solid))
    xyz, face = shapely.get_coordinates(rings, include_z=True, return_index=True)
    cuts = []
    for leg, (start, stop) in enumerate(pairwise(section.chainage)):
        ahead, left = section.beside(leg, xyz)
        edges = np.flatnonzero((np.diff(left > 0) != 0) & (np.diff(face) == 0))
        share = (left[edges] / (left[edges] - left[edges + 1]))[:, None]
        points = np.c_[start + ahead, xyz[:, 2]]
        crossings = (1 - share) * points[edges] + share * points[edges + 1]
        lines = shapely.multilinestrings(crossings.round(4).reshape(-1, 2, 2))
        cuts += [*shapely.get_parts(shapely.clip_by_rect(lines, start, -1e9, stop, 1e9))]
    return shapely.line_merge(shapely.MultiLineString(cuts))


def ground(site: Site, section: Section, left: float, right: float) -> pd.DataFrame:
    along = np.linspace(left, right, GROUND_POINTS)
    kind, heights = site.ground(section.to_map(np.c_[along, along])[:, :2])
    pieces = np.split(np.c_[along, heights], np.flatnonzero(np.diff(np.isnan(heights))) + 1)
    known = (each for each in pieces if len(each) > 1 and np.isfinite(each).all())
    return marks(kind, [shapely.LineString(each) for each in known])


def details(site: Site, section: Section, width: float, box: Box) -> pd.DataFrame:
    """The ground, domains, logs, collars and depths within a frame."""
    drawn = [ground(site, section, box[0], box[2])]
    if site.domains:
        drawn += _contacts(sliced(site.domains, section, site.crs))
    if logs := site.logs:
        rows, shapes, _ = section.features(logs.core.table.geometry, width)
        units = logs.units[rows]
        for unit in pd.unique(units[pd.notna(units)]):
            name, is_unit = unit if unit in logs.names else OTHER, units == unit
            drawn.append(marks("log", shapes[is_unit], name=name))
    if site.paths:
        drawn.append(_depths(site.paths, section, width, box))
    return joined(drawn)


def _contacts(domains: Layer) -> list[pd.DataFrame]:
    """Each line has its domain on the left. The edge of the model is no contact."""
    codes, names = domains.read(domains.grid.whole)[0], domains.classes or {}
    found = rasterio.features.shapes(codes, np.isfinite(codes), transform=domains.grid.transform)
    areas = [(shapely.geometry.shape(shape), names[int(code)]) for shape, code in found]
    edge = shapely.union_all([area for area, _ in areas]).boundary
    return [
        marks("domain", [shapely.line_merge(contact, directed=True)], name=name)
        for area, name in areas
        if name not in UNBOUNDED
        for contact in [shapely.orient_polygons(area).boundary - edge]
    ]


def _depths(paths: Paths, section: Section, width: float, box: Box) -> pd.DataFrame:
    """A tick across the trace at round depths, and a collar at depth 0."""
    size = max(box[2] - box[0], box[3] - box[1])
    step, half = round_size(size / 25, PLAIN_STEPS), size / 230
    near = np.flatnonzero(shapely.dwithin(section.line, paths.traces, width / 2))
    hole, depth = paths.stations(near, step)
    points, offset = section.project(paths.at(hole, depth))
    ahead = points - section.project(paths.at(hole, depth - step / 10))[0]
    length = np.linalg.norm(ahead, axis=1, keepdims=True)
    across = half * ahead[:, ::-1] * [-1, 1] / np.where(length > 0, length, np.inf)
    ticks, kept = np.stack([points - across, points + across], axis=1), np.abs(offset) <= width / 2
    labels = [f"{each:g}" if round(each / step) % 2 == 0 else "" for each in depth[kept]]
    collars, offset = section.project(paths.collars)
    collars = collars[np.abs(offset) <= width / 2]
    stubs = np.stack([collars, collars - [0, size / 1e4]], axis=1)
    return joined([marks("depth", ticks[kept], labels), marks("collar", stubs)])


def within(drawn: pd.DataFrame, box: Box) -> pd.DataFrame:
    shapes = shapely.clip_by_rect(drawn["shape"].to_numpy(), *box)
    return drawn.assign(shape=shapes)[~shapely.is_empty(shapes)]


def frame(section: Section, box: Box, name: str = "") -> pd.DataFrame:
    """Elevations, round eastings or northings, and the place and bearing of each end."""
    left, bottom, right, top = box
    levels = round_values(bottom + (top - bottom) / 50, top, 10)  # clear of the ends' positions
    bends = section.chainage[1:-1]
    along = np.r_[left, bends[(bends > left) & (bends < right)], right]
    places = section.to_map(np.c_[along, along])[:, :2]
    drawn = [
        border(box),
        marks("elevation", [[(right, z), (left, z)] for z in levels], [f"{z:g}" for z in levels]),
        marks(
            "position",
            [[(x, top), (x, bottom)] for x in along],
            [f"{east:.0f} E\n{north:.0f} N" for east, north in places],
        ),
    ]
    for (start, stop), ends in zip(pairwise(along), pairwise(places), strict=True):
        axis = int(np.abs(ends[1] - ends[0]).argmax())
        first, last = ends[0][axis], ends[1][axis]
        if most := round(8 * (stop - start) / (right - left)):
            values = round_values(min(first, last), max(first, last), most)
            lines = start + (values - first) / (last - first) * (stop - start)
            labels = [f"{value:.10g} {'EN'[axis]}" for value in values]
            drawn.append(marks("coordinate", [[(x, bottom), (x, top)] for x in lines], labels))
    azimuth = float(azimuth_of(places[-1] - places[0]))
    for kind, x, text in (
        ("left end", left, f"{name}  {compass(azimuth + 180)}"),
        ("right end", right, f"{compass(azimuth)}  {name and name + '′'}"),
    ):
        drawn.append(marks(kind, [[(x, bottom), (x, top)]], text.strip()))
    return joined(drawn)


def _scale_bar(box: Box, unit: str) -> pd.DataFrame:
    """In the lower left corner. A layout has its own."""
    left, bottom, right, top = box
    length, rise = round_size((right - left) / 10, PLAIN_STEPS), (top - bottom) / 50
    x, z = left + 2 * rise, bottom + 2 * rise
    bar = [(x, z + rise), (x, z), (x + length, z), (x + length, z + rise)]
    return marks("scale", [bar], f"{length:g} {unit}")
