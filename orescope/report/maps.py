"""The map, or the plan and section, that a report opens with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy
import shapely
from affine import Affine

from ..data.angles import azimuth_of
from ..data.grid import first_cell
from ..data.layer import Layer
from ..data.legends import Legend, grade_legend
from ..data.rounding import round_size
from .page import Report

MOST_CELLS, LONGEST_SIDE = 4_000_000, 1000  # of the copy of a raster that is drawn
MOST_DOTS, MOST_TRACES = 40_000, 3000
MOST_CLASSES = 20
HEIGHT = 4.3  # inches
COMPASS = "north north-east east south-east south south-west west north-west".split()  # noqa: SIM905


def thinned(layer: Layer) -> Layer:
    """A copy in memory, of every few cells if it is large, without its unsupported blocks."""
    layer, grid = layer.supported(), layer.grid
    step = int(np.ceil(max(np.cbrt(grid.size / MOST_CELLS), max(grid.shape[1:]) / LONGEST_SIDE)))
    values = np.full(-(-np.array(grid.shape) // step), np.nan, np.float32)
    windows = grid.windows()
    if step > 2:  # most levels need not be read
        plan = [window[1:] for window in replace(grid, shape=(1, *grid.shape[1:])).windows()]
        windows = ((slice(at, at + 1), *p) for at in range(0, grid.shape[0], step) for p in plan)
    for window in windows:
        part, skipped = layer.read(window), -first_cell(window) % step
        part = part[tuple(slice(each, None, step) for each in skipped)]
        start = (first_cell(window) + skipped) // step
        values[tuple(map(slice, start, start + part.shape, strict=True))] = part
    back = (step - 1) / 2  # so that each cell keeps its centre
    coarse = replace(
        grid,
        transform=grid.transform @ Affine.translation(-back, -back) @ Affine.scale(step),
        shape=values.shape,
        z_top=None if grid.z_top is None else grid.z_top + back * grid.block_height,
        block_height=step * grid.block_height,
    )
    return Layer.of(layer.name, coarse, values, layer.classes)


@dataclass(frozen=True)
class Key:
    """The colours of a picture: each value takes that of the class between two breaks."""

    title: str
    breaks: Sequence[float]
    colours: Sequence[Any]
    labels: Sequence[str]

    @classmethod
    def of(cls, legend: Legend) -> Key:
        return cls(legend.name, legend.breaks, legend.colours, legend.labels)

    @classmethod
    def of_classes(cls, title: str, names: dict[int, str], counts: np.ndarray) -> Key:
        """The commonest class is grey. So are the rarest, if there are too many to tell apart."""
        from matplotlib import colormaps

        codes = sorted(names)
        commonest, *others = sorted(codes, key=lambda code: -counts[code])[:MOST_CLASSES]
        order = [0, 2, 4, 6, 8, 10, 12, 16, 18, 1, 3, 5, 7, 9, 11, 13, 17, 19, 14]
        colours = dict(zip(others, colormaps["tab20"](order), strict=False))
        return cls(
            title,
            np.add(codes[:-1], 0.5).tolist(),
            [colours.get(code, "#d5d9de") for code in codes],
            [names[code] if code in (commonest, *others) else "" for code in codes],
        )

    def paint(self, values: np.ndarray) -> np.ndarray:
        from matplotlib.colors import to_rgba_array

        painted = to_rgba_array(self.colours)[np.searchsorted(self.breaks, values)]
        painted[np.isnan(values)] = 0
        return painted

    def draw(self, plot: Any, *marks: Any) -> None:
        from matplotlib.patches import Patch

        pairs = [pair for pair in zip(self.colours, self.labels, strict=True) if pair[1]][::-1]
        plot.figure.legend(
            [*(Patch(color=colour) for colour, _ in pairs), *marks],
            [*(label[:30] for _, label in pairs), *(mark.get_label() for mark in marks)],
            title=self.title[:30],
            alignment="left",
            markerscale=1.5,
            loc="outside right center",
        )


def raster_map(
    report: Report,
    layer: Layer,
    dots: np.ndarray | None = None,
    label: str = "Samples",
    cutoff: float | None = None,
    is_score: bool = False,
    key: Key | None = None,
) -> None:
    """A map as it is, and a block model as a plan with a section across its best part.

    `dots` are places to mark, as (east, north, up). The lowest class ends at any `cutoff`.
    """
    layer = thinned(layer)
    grid, values = layer.grid, layer.read(layer.grid.whole)
    if not len(present := values[~np.isnan(values)]):
        return
    if layer.classes:
        counts = np.bincount(present.astype(int), minlength=max(layer.classes) + 1)
        key = key or Key.of_classes(layer.name, layer.classes, counts)
        weights = (np.isfinite(values) & (values != counts.argmax())) * 1.0
        level = int(weights.sum(axis=(1, 2)).argmax())
        plan, title = values[level], f"Plan at {grid.elevations(slice(level, level + 1))[0]:.0f}"
    else:
        plan, title = np.fmax.reduce(values), "Plan: the highest value at any depth"
        key = _ranks(present) if is_score else Key.of(_legend(layer.name, plan, cutoff))
        weights = np.fmax(values - np.float32(key.breaks[0]), 0)
    dots = np.zeros((0, 3)) if dots is None else dots[:: len(dots) // MOST_DOTS + 1]
    caption = "White ground has no value, or none that the data support." * bool(
        np.isnan(values).any()
    )
    with report.figure(caption, 1 + grid.is_3d, height=HEIGHT if grid.is_3d else 5.6) as plots:
        marks = draw_plan(plots[0], layer, key.paint(plan), dots, label)
        if grid.is_3d:
            plots[0].set_title(title)
            weights = weights if weights.any() else np.isfinite(values)
            _section(plots[0], plots[1], layer, key, weights, dots)
        key.draw(plots[0], *marks)


def _legend(name: str, values: np.ndarray, cutoff: float | None) -> Legend:
    if cutoff is None:
        return grade_legend(name, values)
    ore = values[values > cutoff]
    if not len(ore):
        return Legend(name, [cutoff])
    top = float(np.percentile(ore, 98))
    step = round_size((top - cutoff) / 5)
    steps = (step * np.arange(np.ceil(cutoff / step + 0.5), top / step)).round(12)
    return Legend(name, [cutoff, *steps.tolist()])


def _ranks(scores: np.ndarray) -> Key:
    """A score means most as a rank, whatever its scale."""
    shares = np.array([25, 10, 5, 2, 1])
    breaks = np.percentile(scores, 100 - shares)
    # Equal scores cannot be split, so each class is named by the share that it really covers.
    breaks = np.unique(breaks[breaks < scores.max()]) if np.ptp(scores) else breaks[:1]
    breaks = breaks if len(breaks) else scores[scores < scores.max()].max(keepdims=True)
    labels = [f"best {100 * np.mean(scores > each):.2g}%" for each in breaks]
    colours = Legend("", breaks.tolist()).colours
    return Key("Ground, by score", breaks.tolist(), colours, ["the rest", *labels])


def draw_plan(
    plot: Any, layer: Layer, painted: np.ndarray, dots: np.ndarray, label: str
) -> list[Any]:
    from matplotlib.transforms import Affine2D

    _, rows, columns = layer.grid.shape
    place = Affine2D(np.array(layer.grid.transform).reshape(3, 3))
    plot.imshow(
        painted,
        extent=(0, columns, rows, 0),
        transform=place + plot.transData,
        interpolation="nearest",
    )
    corners = place.transform([(0, 0), (columns, 0), (0, rows), (columns, rows)])
    style: dict[str, Any] = {"ms": 1.5 if len(dots) > 1500 else 3, "mew": 0}
    if len(dots) <= 600 and not layer.grid.is_3d:
        style = {"ms": 7, "mec": "white", "mew": 0.7}
    marks = plot.plot(*dots[:, :2].T, ".", color="black", label=label, rasterized=True, **style)
    (west, south), (east, north) = corners.min(axis=0), corners.max(axis=0)
    plot.set(xlim=(west, east), ylim=(south, north))
    label_axes(plot, "Easting", "Northing")
    return marks if len(dots) else []


def _section(
    plan: Any, plot: Any, layer: Layer, key: Key, weights: np.ndarray, dots: np.ndarray
) -> None:
    """Through the column that has the most weight, across the strike of the ground around it."""
    grid, columns = layer.grid, weights.sum(axis=0, dtype=float)
    xy, weight = grid.plan()[columns > 0], columns[columns > 0]
    low, high = np.percentile(xy, [0.5, 99.5], axis=0, method="inverted_cdf", weights=weight)
    half = 0.7 * (high - low).max() + 2 * grid.spacing[1:].max()
    (west, south), (east, north) = (low + high) / 2 - half, (low + high) / 2 + half
    plan.set(xlim=(west, east), ylim=(south, north))

    centre = xy[scipy.ndimage.gaussian_filter(columns, 2)[columns > 0].argmax()]
    near = (xy - centre) * np.sqrt(weight * (np.hypot(*(xy - centre).T) < half))[:, None]
    across = np.linalg.eigh(near.T @ near)[1][:, 0]
    across *= 1 if across[0] >= 0 else -1
    facing = np.array([-across[1], across[0]])
    along, z = np.linspace(-0.7 * half, 0.7 * half, 600), grid.elevations(grid.whole[0])
    line = centre + along[:, None] * across
    xyz = np.dstack(np.broadcast_arrays(line[:, 0], line[:, 1], z[:, None]))
    cut = layer.at(grid.locate(xyz))
    top, bottom = z[0] + grid.block_height / 2, z[-1] - grid.block_height / 2
    plot.imshow(key.paint(cut), extent=(0, 1.4 * half, bottom, top), interpolation="nearest")
    if len(filled := z[np.isfinite(cut).any(axis=1)]):
        plot.set_ylim(filled[-1] - 2 * grid.block_height, filled[0] + 2 * grid.block_height)
    plot.autoscale(False)
    beside = dots[np.abs((dots[:, :2] - centre) @ facing) <= 1.5 * grid.spacing[1:].max()]
    places = (beside[:, :2] - line[0]) @ across, beside[:, 2]
    plot.plot(*places, ".", color="black", markersize=1.5, rasterized=True)
    plot.set_title(f"Section A–B, looking {looking(facing)}")
    label_axes(plot, "Distance from A", "Elevation")
    plan.plot(*line[[0, -1]].T, color="black", linewidth=0.8)
    for name, end, side in (("A", line[0], -1), ("B", line[-1], 1)):
        offset = {"xytext": 7 * side * across, "textcoords": "offset points"}
        plan.annotate(name, end, ha="center", va="center", weight="bold", **offset)


def points_map(
    report: Report,
    xyz: np.ndarray,
    values: np.ndarray,
    key: Key,
    caption: str,
    traces: np.ndarray | None = None,
) -> None:
    """Dots in plan and, if their elevations differ, from the side. The highest lie on top.

    `traces` are 3D lines to draw behind them, as far as the dots' view reaches.
    """
    from matplotlib.collections import LineCollection

    rows = np.flatnonzero(np.isfinite(values) & np.isfinite(xyz[:, :2]).all(axis=1))
    if not len(rows):
        return
    rows = rows[np.argsort(values[rows], kind="stable")][:: -(len(rows) // MOST_DOTS + 1)][::-1]
    is_3d = bool(np.ptp(np.nan_to_num(xyz[rows, 2:])) > 0) if xyz.shape[1] > 2 else False
    classes, size = np.searchsorted(key.breaks, values[rows]), 3 if len(rows) > 1000 else 7
    drawn = np.zeros(0) if traces is None else traces[:: len(traces) // MOST_TRACES + 1]
    paths = [shapely.get_coordinates(line, include_z=True) for line in drawn]
    with report.figure(caption, 1 + is_3d, height=HEIGHT) as plots:
        views = zip(plots, ("Plan", "Looking north"), ("Northing", "Elevation"), strict=False)
        for axis, (plot, title, upward) in enumerate(views, 1):
            for index, colour in enumerate(key.colours):
                places = xyz[rows[classes == index]][:, [0, axis]].T
                plot.plot(*places, ".", color=colour, markersize=size, mew=0, rasterized=True)
            lines = LineCollection([path[:, [0, axis]] for path in paths], color="0.7", lw=0.4)
            plot.add_collection(lines, autolim=False).set(rasterized=True, zorder=1)
            plot.set_title(title * is_3d)
            plot.margins(0.1)
            wide, high = np.ptp(xyz[rows][:, [0, axis]], axis=0)
            label_axes(plot, "Easting", upward, "box" if wide / 5 < high < 2 * wide else "datalim")
        key.draw(plots[0])


def label_axes(plot: Any, across: str, upward: str, adjustable: str = "box") -> None:
    """True to scale, with few enough coordinates for them to be read."""
    plot.set(xlabel=across, ylabel=upward)
    plot.set_aspect("equal", adjustable)
    plot.locator_params(nbins=4)
    plot.spines[:].set(visible=True, color="0.6")


def looking(facing: np.ndarray) -> str:
    """The direction of a view, given as (east, north), in words."""
    return COMPASS[round(float(azimuth_of(facing)) / 45) % 8]
