"""Layers that are worked out from each pixel of an image, a stripe of rows at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby

import numpy as np

from ..data.grid import Window, shape_of
from ..feedback import InputError, steps
from ..io.images import Image
from ..io.rasterwriter import RasterWriter
from ..parallel import streamed

Stripes = Iterable[tuple[Window, np.ndarray]]  # each as (layer, row, column)

MOST_IN_MEMORY = 10**9  # values


def stripes(
    image: Image, work: Callable[[np.ndarray], np.ndarray]
) -> Iterator[tuple[Window, np.ndarray]]:
    """`work` turns stored values, as (pixel, band), into (layer, pixel)."""
    tiles = image.tiles()
    done = zip(steps(tiles), streamed(work, map(image.cube.stored, tiles)), strict=True)
    for rows, stripe in groupby(done, key=lambda pair: pair[0][1]):
        parts = [part.reshape(-1, *shape_of(tile)[1:]) for tile, part in stripe]
        layers = np.concatenate(parts, axis=2)
        yield (slice(0, 1), rows, slice(0, layers.shape[2])), layers


def whole_pixels(
    image: Image, stored: np.ndarray, chunk: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The places and reflectance of the pixels that have every band, a `chunk` at a time."""
    for at in range(0, len(stored), chunk):
        values = image.reflectance(stored[at : at + chunk])
        if len(whole := np.flatnonzero(np.isfinite(values.sum(axis=1)))):
            yield at + whole, values[whole]


def write_stripes(made: Stripes, writers: Sequence[RasterWriter | None]) -> None:
    """Each layer goes to the writer in its place, if there is one."""
    with ExitStack() as files:
        opened = {layer: files.enter_context(each) for layer, each in enumerate(writers) if each}
        for window, layers in made:
            for layer, writer in opened.items():
                writer.write(window, layers[layer, None])


def gathered(made: Stripes, image: Image, count: int, job: str) -> np.ndarray:
    """All `count` layers in memory. `job` is the tool that would write them to files instead."""
    if image.grid.size * count > MOST_IN_MEMORY:
        raise InputError(
            f"'{image.label}' is too large to map in memory. Clip it, or map it from file to file "
            f"with orescope.jobs.{job}."
        )
    return np.concatenate([layers for _, layers in made], axis=1)
