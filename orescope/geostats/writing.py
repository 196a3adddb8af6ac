"""Krige or model a whole grid, a tile at a time, into rasters."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..blockmodel.checks import CHECKS, Draw, findings
from ..data.grid import WINDOW_CELLS, Grid, Window
from ..data.layer import Layer
from ..data.provenance import to_record
from ..feedback import InputError, log
from ..grids.tiles import tiled
from ..io.rasterwriter import RasterWriter, raster_paths
from .blocks import Blocks
from .classes import IndicatorKriging
from .grades import Kriging
from .recipes import Kriged, Modelled
from .safeguards import CONFIDENCE

STEPS = {"slope": 1 / 128, "distance": 1 / 4}  # fewer digits make a far smaller file


def write_grades(
    name: str, recipe: Kriged, kriging: Kriging, blocks: Blocks, files: dict[str, Path]
) -> dict[str, RasterWriter]:
    """A raster for each of the `files`, which are named by the columns of the kriging."""
    grid, writers = blocks.grid, dict[str, RasterWriter]()
    # Universal kriging is too slow to repeat for every hole left out.
    records = {
        column: to_record(replace(recipe, variance=column == "variance"))
        for column in ("estimate", "variance")
        if kriging.trend == "none"
    }
    with ExitStack() as stack:
        estimate = writers["estimate"] = stack.enter_context(
            RasterWriter(files["estimate"], grid, name, record=records.get("estimate"))
        )
        for column, path in list(files.items())[1:]:
            writers[column] = (
                estimate.companion(column, path, CONFIDENCE)
                if column == "confidence"
                else stack.enter_context(
                    RasterWriter(
                        path, grid, f"{name}_{column}", None, records.get(column), estimate.records
                    )
                )
            )
        wanted = _with_absorption(name, recipe.presence, blocks) if recipe.presence else blocks.rock
        zones = Layer("domains", grid, lambda window: recipe.codes(window, wanted(window)))
        work, draw = partial(_kriged, kriging.for_blocks(grid), list(files)), Draw(grid)
        for window, result in tiled(work, [zones], grid.windows()):
            for column, writer in writers.items():
                writer.tags["ESTIMATED"] = "from samples"
                writer.write(window, result[column])
            draw.add(window, result["estimate"], result.get("confidence"), zones.read(window))
        if not estimate.count:
            search = next(iter(kriging.parts_.values())).search
            raise InputError(
                f"No block has {search.min_neighbours} samples of {name} near it. Check that the "
                f"grid ({grid.describe()}) covers the samples, or widen the search."
            )
        estimate.findings[CHECKS] = findings(draw, recipe.samples, kriging.held_)
    return writers


def _with_absorption(
    name: str, presence: Modelled, blocks: Blocks
) -> Callable[[Window], np.ndarray]:
    log.info("%s is left empty where the readings nearby mostly lack that absorption.", name)
    kriging = IndicatorKriging(**vars(presence.plan)).fit(presence.samples, count=2)
    return lambda window: kriging.over(blocks.grid, window, blocks.rock(window))[..., 0] == 1


def _kriged(
    kriging: Kriging, columns: list[str], zones: list[Layer], window: Window
) -> dict[str, np.ndarray]:
    found = kriging.over(zones[0].grid, window, zones[0].read(window))
    result = {name: found[..., kriging.columns_.index(name)].copy() for name in columns}
    return result | {
        name: np.rint(result[name] / step) * step for name, step in STEPS.items() if name in result
    }


def class_writers(
    name: str,
    classes: list[str],
    recipe: Modelled,
    grid: Grid,
    output: Path,
    probability: Path | None,
    probabilities: Path | None,
) -> dict[int, RasterWriter]:
    """By the columns of the kriging. Those in one folder share their file of samples."""
    wanted = {0: (output, name)} | (
        {1: (probability, f"{name}_probability")} if probability else {}
    )
    if probabilities:
        titles = [f"{name}_{each}" for each in classes]
        wanted |= dict(enumerate(zip(raster_paths(probabilities, titles), titles, strict=True), 2))
    writers, records = {}, None
    for column, (path, title) in wanted.items():
        names = None if column else dict(enumerate(classes))
        record = to_record(replace(recipe, column=column))
        writers[column] = RasterWriter(path, grid, title, names, record, records)
        records = writers[column].records
    return writers


def write_classes(
    kriging: IndicatorKriging, blocks: Blocks, writers: dict[int, RasterWriter]
) -> np.ndarray:
    """`writers` go by the columns of the kriging. Returns how many blocks each class got."""
    counts = np.zeros(len(kriging.classes_), int)
    with ExitStack() as files:
        for writer in writers.values():
            files.enter_context(writer)
        rock = Layer("rock", blocks.grid, lambda window: blocks.rock(window).astype(np.float32))
        windows = blocks.grid.windows(2 * WINDOW_CELLS // (len(counts) + 1))
        for window, result in tiled(partial(_modelled, kriging), [rock], windows):
            codes = result[..., 0]
            counts += np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(counts))
            for column, writer in writers.items():
                writer.write(window, result[..., column])
        if not counts.any():
            raise InputError(
                f"No block is near a sample. Check that the grid ({blocks.grid.describe()}) covers "
                "the holes."
            )
    return counts


def _modelled(kriging: IndicatorKriging, rock: list[Layer], window: Window) -> np.ndarray:
    return kriging.over(rock[0].grid, window, rock[0].read(window) > 0)
