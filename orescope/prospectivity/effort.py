"""Where people looked: zones of cover or of exploration effort, and a background to match them.

Deposits are found where rock crops out and where people drill. Against a background from all of
the map, a model learns those places. Against one that was explored alike, it has to learn the
geology (Phillips and others, 2009, Ecological Applications 19, 181-197).
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, product

import numpy as np
import scipy
import shapely

from ..data.coordinates import at_zero
from ..data.grid import Grid, Window, shape_of
from ..data.layer import Layer
from ..feedback import InputError, log, some
from ..grids.evidence import read_evidence
from ..grids.kinds import is_cover_map, is_cover_unit
from ..io.rasters import RasterInput
from ..io.shapes import read_shapes, shapes_in
from ..io.tables import TableInput
from ..io.warping import mask_of
from .known import Known, drawn_from
from .surroundings import Around, Lattice, surroundings

ZONES = 5  # in a layer of measurements
POINT_SCALE = 0.02  # of the map's width; wide, as holes also gather on the deposits themselves
LEAST_SHARE = 0.1  # of the deposits, for a zone to set the standard of exploration
LEAST_COVER = 0.05  # of the ground; units that cover less bend no map
# A survey follows the deposits if they are so much denser in it, its share of them is so far above
# its share of the ground, and that is no accident.
DENSER, LEAST_EXCESS, BY_CHANCE = 3, 0.15, 0.001


@dataclass(frozen=True)
class Effort:
    """Each array has an entry for every zone."""

    zones: Layer  # every cell's zone, with the zones' names as its classes
    cells: np.ndarray
    deposits: np.ndarray

    @property
    def is_hidden(self) -> np.ndarray:
        """The zones in which fewer deposits were found than their area would hold."""
        return self.deposits * self.cells.sum() < self.cells * self.deposits.sum()

    def matched(self, truth: Layer, seed: int) -> Layer:
        """With background blanked at random, until each zone's is in step with its deposits."""
        kept = shares_to_keep(self.deposits, self.cells)

        def read(window: Window) -> np.ndarray:
            labels = truth.read(window)
            is_kept = _tickets(window, seed) < kept[self.zones.read(window).astype(int)]
            return np.where(is_kept | (labels > 0), labels, np.float32(np.nan))

        return replace(truth, read=read)


def shares_to_keep(deposits: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Of each zone's background. The best explored of the main zones keeps all of its own."""
    rates = deposits / np.maximum(background, 1)
    is_main = deposits >= min(LEAST_SHARE * deposits.sum(), deposits.max())
    return rates / max(rates[is_main].max(), 1e-12)


def matched_rows(known: Known, rows: np.ndarray) -> np.ndarray:
    """Thin the background of some rows to match their own deposits, and no held-out ones."""
    if known.zones is None:
        return rows
    counts = (
        np.bincount(known.zones[rows & side], minlength=known.zones.max() + 1)
        for side in (known.ore, ~known.ore)
    )
    tickets = np.random.default_rng(0).random(len(rows))
    return rows & (known.ore | (tickets < shares_to_keep(*counts)[known.zones]))


def _tickets(window: Window, seed: int) -> np.ndarray:
    """A number from 0 to 1 for each cell, which is the same in any window."""
    rows = (np.random.default_rng([seed, row]).random(window[2].stop) for row in np.r_[window[1]])
    return np.array(list(rows))[None, :, window[2]]


def telltale_extent(known: Known, layers: list[Layer]) -> Layer | None:
    """That of a survey which was laid out over the deposits, and so gives held-out ones away.

    It is 0 outside, and rises inwards, because deposits lie in the middle of their grids.
    """
    found, count = {}, int(known.ore.sum())
    for layer in layers if count else ():
        is_inside = ~np.isnan(layer.at(known.cells))
        ground, share = np.average(is_inside, weights=known.weight), is_inside[known.ore].mean()
        if (
            share - ground >= LEAST_EXCESS
            and share * (1 - ground) >= DENSER * ground * (1 - share)
            and scipy.special.bdtrc(round(share * count) - 1, count, ground) < BY_CHANCE
        ):
            found[share - ground] = layer
    if not found:
        return None
    survey = found[max(found)]
    log.warning(
        "'%s' has values mostly about the known deposits, so its extent alone would give them away "
        "to the test. Each deposit is compared with ground that was surveyed alike.",
        survey.name,
    )
    grid = survey.grid
    inside = Layer("", grid, lambda window: np.isfinite(survey.read(window)).astype(np.float32))
    scale = _scale(grid, known.weight.sum())
    (share,) = surroundings([inside], [Around("mean", 0, scale)])
    return Layer(
        f"the coverage of {survey.name}",
        grid,
        lambda window: inside.read(window) * share.read(window).round(2),
    )


def named_cover(layers: list[Layer], deposits: np.ndarray, ground: np.ndarray) -> Layer | None:
    """The cover that the evidence itself shows: a layer of it, or units of a geological map.

    The arguments are the cells of the deposits, and an even sample of the ground. A unit that holds
    its share of the deposits hides none, and may be their host, as alluvium is for placers.
    """
    if found := next((each for each in layers if is_cover_map(each.name)), None):
        values = found.at(ground)
        if np.nanmin(values, initial=np.inf) < np.nanmax(values, initial=-np.inf):
            log.info("By its name, '%s' is taken as the layer of cover.", found.name)
            return found
    for layer in layers:
        units = {code: name for code, name in (layer.classes or {}).items() if is_cover_unit(name)}
        held, spread = (layer.at(each) for each in (deposits, ground)) if units else ((), ())
        codes = [code for code in units if np.mean(held == code) < np.mean(spread == code)]
        if codes and LEAST_COVER <= np.isin(spread, codes).mean() < 1:
            log.info(
                "In '%s', the cover is taken to be %s.", layer.name, some(map(units.get, codes), 20)
            )
            read = partial(_among, layer, codes)
            return Layer(f"the cover in {layer.name}", layer.grid, read, {0: "bedrock", 1: "cover"})
    return None


def _among(layer: Layer, codes: list[int], window: Window) -> np.ndarray:
    return np.isin(values := layer.read(window), codes) + 0 * values


def _scale(grid: Grid, cells: float) -> float:
    return max(POINT_SCALE * np.sqrt(cells * grid.cell_area), grid.spacing[1:].max())


def read_effort(
    shapes: TableInput | None,
    raster: RasterInput | Layer | None,
    extent: Layer | None,
    truth: Layer,
    layers: list[Layer],
) -> Effort:
    """It does not matter which way the layer runs: the deposits show where people looked."""
    if shapes is not None and raster is not None:
        raise InputError("Give the cover either as a vector layer or as a raster, and not both.")
    grid, drawn = truth.grid, replace(drawn_from(truth, layers, 0), unlabelled=True)
    if shapes is None:
        (layer,) = [extent] if extent and raster is None else read_evidence([raster], grid=grid)
    else:
        layer = _from_shapes(shapes, grid, _scale(grid, drawn.weight.sum()))
    zones = _zones(layer, layer.at(drawn.cells), drawn.learning_weight)
    if len(np.unique(zones.at(drawn.cells))) < 2:
        raise InputError(
            f"'{layer.name}' is the same all over the evidence ({grid.describe()}), so it cannot "
            "show where people looked. Check its CRS, or leave it out."
        )
    if extent and not (shapes is None and raster is None):
        zones = _crossed(zones, _zones(extent, extent.at(drawn.cells), drawn.learning_weight))
    zone, names = zones.at(drawn.cells).astype(int), zones.classes or {}
    cells, deposits = (np.bincount(zone, drawn.weight * s, len(names)) for s in (1, drawn.ore))
    effort = Effort(zones, cells, deposits)
    log.info(
        "By %s, the least explored %.0f%% of the ground holds %.0f%% of the known deposits. The "
        "background is drawn to match.",
        zones.name,
        *(100 * each[effort.is_hidden].sum() / each.sum() for each in (cells, deposits)),
    )
    return effort


def _crossed(first: Layer, second: Layer) -> Layer:
    """A zone for each pair of their zones."""
    names = [list((each.classes or {}).values()) for each in (first, second)]
    return Layer(
        f"{first.name} and {second.name}",
        first.grid,
        lambda window: len(names[1]) * first.read(window) + second.read(window),
        dict(enumerate(map(", ".join, product(*names)))),
    )


def _from_shapes(source: TableInput, grid: Grid, scale: float) -> Layer:
    """Polygons give inside and outside. Points or lines, such as holes, give their density."""
    table = read_shapes(source)
    shapes = shapes_in(table, grid.crs)
    if (is_area := shapely.get_dimensions(table.geometry) == 2).all():

        def inside(window: Window) -> np.ndarray:
            return np.nan_to_num(mask_of(shapes, grid, window))[None]

        return Layer(table.name, grid, inside, {0: "outside", 1: "inside"})
    if is_area.any():
        raise InputError(f"'{table.name}' mixes polygons with other shapes. Give one kind.")
    lattice, xy = (
        Lattice(grid, scale),
        shapely.get_coordinates(shapely.centroid(shapely.get_parts(shapes))),
    )
    cells = grid.locate(at_zero(xy))
    counts = np.zeros(lattice.shape)
    np.add.at(counts, tuple((cells[grid.holds(cells), 1:] // lattice.strides).T), 1)
    square_km = lattice.spacing.prod() * grid.metres_per_unit(table.name) ** 2 / 1e6
    density = scipy.ndimage.gaussian_filter(counts / square_km, scale / lattice.spacing)
    values = density.astype(np.float32)
    return Layer(f"{table.name} per km²", grid, lambda window: lattice.read(values, window))


def _zones(layer: Layer, drawn: np.ndarray, weight: np.ndarray) -> Layer:
    """A layer's classes, or ranges of its values. Cells with no value are a zone too."""
    drawn, weight = drawn[~np.isnan(drawn)], weight[~np.isnan(drawn)]
    distinct = np.array(sorted(layer.classes)) if layer.classes else np.unique(drawn)
    if layer.classes or len(distinct) <= ZONES:
        breaks, names = distinct[1:], [(layer.classes or {}).get(v, f"{v:g}") for v in distinct]
    else:
        # An end that fills a zone alone, as a thickness of 0 does, is kept apart from the rest.
        ends = [b for a, b in pairwise(distinct[:2]) if np.mean(drawn == a) > 0.02]
        shares = np.arange(1, ZONES) / ZONES
        found = np.quantile(drawn, shares, weights=weight, method="inverted_cdf")
        breaks = np.unique(np.r_[ends, found[found > distinct[0]]])
        lows, highs = np.r_[distinct[0], breaks], np.r_[breaks, distinct[-1]]
        names = [f"{low:.3g} to {high:.3g}" for low, high in zip(lows, highs, strict=True)]
        names[: len(ends)] = [f"{distinct[0]:.3g}"] * len(ends)

    def read(window: Window) -> np.ndarray:
        values = layer.read(window)
        zone = np.where(np.isnan(values), len(names), np.searchsorted(breaks, values, "right"))
        return zone.astype(np.float32).reshape(shape_of(window))

    return Layer(layer.name, layer.grid, read, dict(enumerate([*names, "no value"])))
