"""Score the familiar ground of a DEM, a band at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..data.grid import Grid, Window, shape_of
from ..data.layer import Layer
from ..data.units import FOOT
from ..feedback import InputError, log, stage, steps
from ..io.rasters import Raster
from ..io.rasterwriter import RasterWriter
from ..io.warping import aligned
from ..parallel import core_count, streamed
from .crops import COARSEST
from .dems import Dem, check_size, resampled
from .familiar import Familiar, unlikeness
from .model import PatchClassifier, duration, score_band, seconds_a_patch
from .surface import usual_relief

BAND_CELLS = 8_000_000
NOTABLE = 0.01  # the share of unfamiliar ground that is worth a warning

type Strips = Iterator[tuple[Window, np.ndarray]]
type TerrainMap = Iterator[tuple[Window, np.ndarray, np.ndarray]]  # scores, and 1 if unfamiliar


@contextmanager
def scored(
    model: PatchClassifier,
    familiar: Familiar,
    relief: float,
    dem: Dem,
    tile: int,
    folder: Path | None = None,
) -> Iterator[TerrainMap]:
    """On the DEM's own grid. `relief` is the usual one in training, and `folder` is for scratch."""
    own, grid = dem.layer.grid, _grid_for(dem, model)
    with TemporaryDirectory(dir=folder) as scratch:
        heights = dem.layer
        if grid is not own:
            # Resampled once and apart from the tiles, so that their size cannot show.
            with stage(0, 0.15, f"Resampling onto {grid.describe()}."):
                pieces = resampled(heights, grid, grid.whole)
                heights = _stored(Path(scratch, "heights.tif"), grid, pieces)
        strips = partial(_strips, heights, model.scaling.patch)
        ratio = _relief_ratio(dem, heights, usual_relief(strips(), model.scaling.patch), relief)
        _state_cost(model, grid)
        blocks, fault = familiar.strange_layer(heights, model.scaling.patch)
        if not familiar.is_measured and (unlike := unlikeness(model.scaling, ratio, strips())):
            blocks, fault = Layer("unfamiliar", own, _everywhere), unlike
        with stage(0.15, 0.85, "Scoring the ground."):
            pieces = _scores(model, heights, tile)
            if grid is not own:
                scores = _stored(Path(scratch, "scores.tif"), grid, pieces)
                pieces = resampled(scores, own, own.whole)
            yield _on_the_ground(pieces, dem, blocks and aligned(blocks, own), fault)


def _everywhere(window: Window) -> np.ndarray:
    return np.ones(shape_of(window), np.float32)


def _is_strange(strange: Layer | None, window: Window) -> np.ndarray:
    """Interpolation takes the steps out of the blocks' outline."""
    return strange.read(window) > 0.5 if strange else np.zeros(shape_of(window), bool)


def _on_the_ground(pieces: Strips, dem: Dem, unfamiliar: Layer | None, fault: str) -> TerrainMap:
    missed = present = unlike = 0
    for window, values in pieces:
        blank = np.isnan(dem.layer.read(window))
        strange = _is_strange(unfamiliar, window) & ~blank
        missed += int(np.count_nonzero(np.isnan(values) & ~blank))
        present += int(np.count_nonzero(~blank))
        unlike += int(np.count_nonzero(strange))
        values[blank | strange] = np.nan
        yield window, values, np.where(blank, np.float32(np.nan), strange)
    if unlike:
        (log.warning if unlike > NOTABLE * present else log.info)(
            f"{unlike / present:.1%} of '{dem.name}' is unfamiliar, mostly because it is {fault} "
            "than the ground that the model learned from. It has no score, and no area is drawn "
            "there. To map it, train a model on ground like it."
        )
    if missed:
        log.warning(
            "%d cells are left with no score, as resampling found no ground near them.", missed
        )


def _grid_for(dem: Dem, model: PatchClassifier) -> Grid:
    if (coarse := dem.spacing.max()) > model.cell * (COARSEST + 0.5):
        raise InputError(
            f"'{dem.name}' has cells of {coarse:,.4g} m, too coarse to show what the model learned "
            f"on cells of {model.cell:,.4g} m. Use a finer DEM, or train with a cell size of "
            f"{coarse:,.4g} m."
        )
    if coarse > 1.5 * model.cell:
        log.warning(
            f"'{dem.name}' is coarser than the model's cells of {model.cell:.4g} m, so the map may "
            f"fall short of the blind score. Training with a cell size of {coarse:.4g} m tests "
            "that."
        )
    grid = dem.grid(model.cell)
    for each in (dem.layer.grid, grid):
        check_size(each, dem.name)
    return grid


def _stored(path: Path, grid: Grid, pieces: Strips) -> Layer:
    with RasterWriter(path, grid, path.stem) as writer:
        for window, values in pieces:
            writer.write(window, values)
    return Layer(path.stem, grid, Raster(path).read)


def _strips(heights: Layer, patch: int) -> Iterator[np.ndarray]:
    """All of a small DEM, and parts from all over a large one."""
    level, rows, columns = heights.grid.whole
    tall = max(2 * patch, BAND_CELLS // 4 // columns.stop)
    tops = range(0, rows.stop, max(tall, rows.stop // 16))
    for top in tops:
        yield heights.read((level, slice(top, min(top + tall, rows.stop)), columns))[0]


def _relief_ratio(dem: Dem, heights: Layer, found: float, trained: float) -> float:
    """Few files name their vertical unit, and the wrong one makes a plausible, wrong map."""
    if not (found and trained):
        windows = heights.grid.windows()
        if all(np.isnan(heights.read(window)).all() for window in windows):
            raise InputError(f"'{dem.name}' has no elevations. Check its nodata value.")
        return 1.0
    ratio = found / trained
    said = (
        f"A patch of '{dem.name}' has about {found:,.3g} m of relief, against {trained:,.3g} m "
        "where the model was trained"
    )
    # A CRS in feet often has elevations in metres, so less evidence is asked of that mistake.
    other, within = (FOOT, 1.35) if dem.z_unit == 1 else (1 / FOOT, 1.8)
    if not dem.is_unit_known and 1 / within < ratio * other < within:
        raise InputError(
            f"{said}, as if its elevations were in {'feet' if other < 1 else 'metres'}. Set the "
            "unit of elevations (Z_UNIT) to feet or to metres, whichever is true."
        )
    return ratio


def _state_cost(model: PatchClassifier, grid: Grid) -> None:
    """Of networks that score one patch at a time."""
    if model.is_windowed:
        patches, cores = grid.size / model.stride**2, core_count()
        seconds = seconds_a_patch(model) * patches / cores
        (log.warning if seconds > 3600 else log.info)(
            f"Scoring {patches:,.0f} patches with {model.network} on {cores} CPU core(s) will take "
            f"up to about {duration(seconds)}."
        )


def _scores(model: PatchClassifier, heights: Layer, tile: int) -> Strips:
    """In bands as wide as the grid, each read with the model's margin."""
    level, rows, columns = heights.grid.whole
    margin, stride = model.margin, model.stride
    tall, wide = (
        max(side // stride, 1) * stride for side in (min(tile, BAND_CELLS // columns.stop), tile)
    )
    strips = [slice(top, min(top + tall, rows.stop)) for top in range(0, rows.stop, tall)]
    windows = [(level, strip, columns) for strip in strips]
    bands = (heights.around(window, np.array([0, margin, margin]))[0] for window in windows)
    scores = streamed(partial(score_band, model, wide), bands, is_threaded=True)
    for window, score in zip(steps(windows), scores, strict=True):
        yield window, score[None]
