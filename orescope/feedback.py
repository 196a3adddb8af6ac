"""How the engine speaks to its caller: a log, a progress figure, and refusals."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("orescope")
progress_log = logging.getLogger("orescope_progress")

_spans = [(0.0, 100.0)]


class InputError(ValueError):
    """A fault that the user can mend. The message names the value and the remedy."""


def _percent(fraction: float) -> float:
    start, stop = _spans[-1]
    return start + fraction * (stop - start)


def progress(fraction: float) -> None:
    """Report the finished share of the current stage."""
    progress_log.info("%.1f", _percent(fraction))


@contextmanager
def stage(start: float, stop: float, message: str = "") -> Iterator[None]:
    """Give the enclosed work the span from `start` to `stop` of the current stage."""
    if message:
        log.info(message)
    _spans.append((_percent(start), _percent(stop)))
    try:
        yield
        progress(1)
    finally:
        _spans.pop()


def steps(items: Iterable[T]) -> Iterator[T]:
    """Yield each item inside an equal share of the current stage."""
    listed = list(items)
    for index, item in enumerate(listed):
        with stage(index / len(listed), (index + 1) / len(listed)):
            yield item


def some(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    listed = [str(item) for item in items]
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
