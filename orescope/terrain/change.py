"""Cut and fill between two DEMs: areas, volumes and their errors."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import geopandas
import numpy as np
import scipy

from ..data.grid import Grid, Window
from ..feedback import InputError, check_choice, stage, steps
from ..io.shapes import read_area
from ..io.tables import TableInput
from ..io.warping import mask_of
from .coregistration import FEWEST_POINTS, Alignment, Lattice
from .dems import DemInput, in_blocks, read_dem
from .detection import LIMIT, averaged, changed, numbered, with_margins
from .difference import Difference
from .noise import Correlation, Scatter, densest, some_of
from .overlap import Overlap
from .volumes import Areas

if TYPE_CHECKING:
    import xarray

ALIGNMENTS = "auto", "vertical", "none"
MOST_BLOCKS = 4_000_000  # areas are outlined on blocks of several cells, if there are more cells
FINEST = 0.005  # m; no DEM is trusted further
STRICT, LOOSE = 2.5, 4.0  # deviations that count as noise, before and after change is set aside


@dataclass(frozen=True)
class Change:
    """What `terrain_change` found. Volumes are in cubic metres, and errors are at 95%.

    Attributes
    ----------
    cut, fill
        Both are positive. `cut_error`, `fill_error` and `net_error` go with them.
    areas
        A GeoDataFrame of the areas of cut and of fill, the largest volume first.
    shift
        How far the later DEM lay to the east, to the north and above the earlier one, in metres.
    limit
        The usual limit of detection of one cell, in metres.
    """

    cut: float
    fill: float
    cut_error: float
    fill_error: float
    net_error: float
    areas: geopandas.GeoDataFrame
    shift: np.ndarray
    limit: float
    names: tuple[str, str]
    grid: Grid
    block: int  # cells along a side of the blocks that the arrays below have
    alignment: Alignment
    difference: Difference
    level: float  # m, which is still to be taken from the difference's cells
    stable: np.ndarray
    counted: np.ndarray  # the areas with their margins
    errors: np.ndarray  # one deviation, m
    scatter: Scatter
    correlation: Correlation
    misfit: float  # the RMS difference of the stable ground before the alignment, m

    def __repr__(self) -> str:
        return (
            f"<Change in {len(self.areas)} areas: cut {self.cut:,.0f} ± {self.cut_error:,.0f} m³, "
            f"fill {self.fill:,.0f} ± {self.fill_error:,.0f} m³>"
        )

    @property
    def blocks(self) -> Grid:
        return in_blocks(self.grid, self.block)

    def tiles(self) -> Iterator[tuple[Window, dict[str, np.ndarray]]]:
        for window in steps(self.grid.windows()):
            rows, columns = (np.arange(side.start, side.stop) for side in window[1:])
            values = self.difference.cells.at(rows, columns) - np.float32(self.level)
            counted, errors = (
                each[rows // self.block].repeat(self.block, axis=1)[:, : len(columns)]
                for each in (self.counted, self.errors)
            )
            zero = values - values  # which keeps the gaps
            maps = np.where(counted, values, zero), values, LIMIT * errors + zero
            names = "change", "difference", "limit"
            yield window, {name: each[None] for name, each in zip(names, maps, strict=True)}

    def to_xarray(self) -> xarray.Dataset:
        """In metres: the detected `change`, the whole `difference`, and the `limit` of it."""
        tiles = [maps for _, maps in self.tiles()]
        whole = {name: np.hstack([maps[name] for maps in tiles]) for name in tiles[0]}
        return self.grid.to_xarray(**whole)


def terrain_change(
    before: DemInput,
    after: DemInput,
    stable: TableInput | None = None,
    align: str = "auto",
    min_area: float = 0.0,
    min_change: float = 0.0,
    before_unit: str = "auto",
    after_unit: str = "auto",
    scratch: Path | None = None,
) -> Change:
    """Align two DEMs on stable ground, and measure the cut and the fill between them.

    Parameters
    ----------
    before, after
        Paths or `DataArray`s, on any grids.
    stable
        Polygons of ground that did not change. By default it is found from the DEMs.
    align
        "auto" moves the later DEM sideways and up or down, turns it, and takes out a tilt or a
        dome, as far as the stable ground supports. "vertical" does not move it sideways or turn
        it, and "none" leaves it where it is.
    min_area, min_change
        Smaller areas, in m², are left out. So are those that nowhere changed by so many metres.
    before_unit, after_unit
        Of the elevations: "auto", "metres" or "feet".
    scratch
        A folder for the working copies of large DEMs.

    References
    ----------
    Nuth and Kaab (2011), Co-registration and bias corrections of satellite elevation data sets for
    quantifying glacier thickness change. The Cryosphere 5, 271-290.
    Hugonnet and others (2022), Uncertainty analysis of digital elevation models by spatial
    inference from stable terrain. IEEE JSTARS 15, 6456-6472.
    """
    check_choice("align", align, ALIGNMENTS)
    with stage(0, 0.3, "Reading the DEMs."):
        dems = read_dem(before, before_unit), read_dem(after, after_unit)
        overlap = Overlap.of(*dems, scratch)
    block = int(np.ceil(np.sqrt(overlap.grid.size / MOST_BLOCKS)))
    blocks, is_aligned = in_blocks(overlap.grid, block), align != "none"
    allowed = np.ones(blocks.shape[1:], bool)
    if stable is not None:
        allowed = mask_of(read_area(stable, blocks.crs), blocks, blocks.whole) == 1
    lattice = Lattice.over(overlap, allowed & overlap.shared(block), block)
    lattice.check_units((dems[0].name, dems[1].name))
    floor = max(lattice.rounding(), FINEST)

    with stage(0.3, 0.6, "Finding the stable ground."):
        found = lattice.fit(align == "auto", floor) if is_aligned else Alignment()
        difference = Difference.of(overlap, found, block, scratch)
        ground = _first_stable(difference, allowed, floor, is_aligned)
    lattice = Lattice.over(overlap, ground, block)
    if is_aligned:
        with stage(0.6, 0.85, "Aligning the DEMs on it."):
            found = lattice.fit(align == "auto", floor, found)
            difference = Difference.of(overlap, found, block, scratch)
    valid = difference.counts > 0
    for _ in range(3):  # the noise is measured where there is no change, which depends on the noise
        former = ground & valid
        heights = difference.less(difference.level(former) * is_aligned)
        scatter, errors = _errors(heights, difference, former, LOOSE, floor)
        signs = changed(scores := heights / errors, valid, former, LOOSE)
        ground = _clear_of(signs, allowed & valid)
        if np.count_nonzero(ground != former) < 0.02 * np.count_nonzero(ground):
            break

    correlation = Correlation.of(np.where(ground, scores.clip(-5, 5), np.float32(np.nan)))
    labels, signs = numbered(signs)
    cell = float(overlap.grid.cell_area * overlap.metres**2)
    widened = with_margins(labels, signs, scores, valid, correlation)
    if np.count_nonzero(ground & (widened == 0)) > FEWEST_POINTS:
        ground &= widened == 0
    level = difference.level(ground)
    areas = Areas(labels, widened, signs, difference.counts * cell)
    whole = areas.table(difference.less(level * is_aligned))
    is_kept = (whole["area_m2"] >= min_area) & (whole["max_change_m"].abs() >= min_change)
    table = whole[is_kept & (whole["volume_m3"] > 0)]
    areas, offset = areas.only(table.index), 0.0 if is_aligned else level
    margins = table["margin_m3"].reindex(range(len(signs)), fill_value=0).to_numpy()
    effects = difference.effects(found)
    own, totals = areas.errors(errors, correlation, ground, effects, offset, margins)
    cut, fill = (float(table["volume_m3"][table["kind"] == kind].sum()) for kind in ("cut", "fill"))
    return Change(
        cut,
        fill,
        cut_error=totals[0],
        fill_error=totals[1],
        net_error=totals[2],
        areas=areas.outlined(table.assign(error_m3=own[table.index]), blocks),
        shift=found.raised(level - offset).in_metres(overlap),
        limit=LIMIT * float(np.median(some_of(errors, valid))),
        names=(dems[0].name, dems[1].name),
        grid=overlap.grid,
        block=block,
        alignment=found,
        difference=difference,
        level=level - offset,
        stable=ground,
        counted=areas.widened > 0,
        errors=errors,
        scatter=scatter,
        correlation=correlation,
        misfit=float(np.sqrt(np.nanmean((lattice.after(np.zeros(2)) - lattice.before) ** 2))),
    )


def _errors(
    means: np.ndarray, difference: Difference, stable: np.ndarray, limit: float, floor: float
) -> tuple[Scatter, np.ndarray]:
    scatter = Scatter.of(
        some_of(means, stable), some_of(difference.roughness, stable), limit, floor
    )
    return scatter, scatter.at(difference.roughness)


def _first_stable(
    difference: Difference, allowed: np.ndarray, floor: float, is_aligned: bool
) -> np.ndarray:
    """Much of the ground may have changed, so only its quietest part is taken for noise."""
    valid, means = difference.counts > 0, difference.means
    ground = allowed & valid
    if is_aligned:  # a wide, thin change pulls the fit, but stands apart once noise is averaged
        cover = averaged(ground.astype(np.float32), 9)
        smooth = some_of(averaged(means * ground, 9), ground) / some_of(cover, ground)
        means = difference.less(densest(smooth)[0])
    errors = _errors(means, difference, ground, STRICT, floor)[1]
    return _clear_of(changed(means / errors, valid, ground, STRICT), ground)


def _clear_of(signs: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """The ground that is neither changed nor beside a change."""
    for width in (7, 1):
        stable = ground & ~scipy.ndimage.maximum_filter(signs != 0, width)
        if np.count_nonzero(stable) >= max(
            FEWEST_POINTS, 0.1 * np.count_nonzero(ground) * (width > 1)
        ):
            return stable
    raise InputError(
        "Too little stable ground was found to measure the error on. Give polygons of ground that "
        "did not change, or DEMs that reach further beyond the works."
    )
