"""Work through layers window by window, here or on a cluster that cannot see their files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..data.grid import Window, first_cell
from ..data.layer import Layer
from ..feedback import steps
from ..parallel import streamed


def tiled[R](
    work: Callable[..., R],
    layers: list[Layer],
    windows: Iterable[Window],
    more: Callable[[Window], tuple] = lambda _: (),
) -> Iterator[tuple[Window, R]]:
    """Each window with its result. The work gets the layers, the window, and any `more` of it."""
    listed = list(windows)
    bare = [replace(layer, read=np.asarray, companions={}) for layer in layers]
    tiles = ((window, [layer.read(window) for layer in layers], more(window)) for window in listed)
    results = streamed(partial(_from_memory, work, bare), tiles, is_threaded=True)
    return zip(steps(listed), results, strict=True)


def _from_memory[R](
    work: Callable[..., R], layers: list[Layer], tile: tuple[Window, list[np.ndarray], tuple]
) -> R:
    window, values, more = tile
    corner = first_cell(window)

    def read(held: np.ndarray, part: Window) -> np.ndarray:
        return held[
            tuple(slice(s.start - c, s.stop - c) for s, c in zip(part, corner, strict=True))
        ]

    held = [replace(each, read=partial(read, v)) for each, v in zip(layers, values, strict=True)]
    return work(held, window, *more)
