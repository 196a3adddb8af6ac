"""How the engine speaks to its caller: a log, a progress figure, and refusals."""

import errno
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

log = logging.getLogger("orescope")
progress_log = logging.getLogger("orescope_progress")

DISK_REMEDY = "Check that the disk has room, or choose another folder."

_span = ContextVar("span", default=(0.0, 100.0))
_is_silent = ContextVar("is_silent", default=False)


class InputError(ValueError):
    """A fault that the user can mend. The message names the value and the remedy."""


def explained(error: BaseException) -> str | None:
    """What to tell the user, unless the fault is Orescope's own."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Use larger blocks or a smaller extent."
    if isinstance(error, ImportError):
        return f"The engine lacks a library ({error}). Run Orescope's 'Set up the engine'."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"A result could not be written ({error.strerror}). {DISK_REMEDY}"
    return None


@contextmanager
def writing(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """For libraries whose errors do not say that the disk is full."""
    try:
        yield
    except faults as error:
        raise InputError(f"'{path.name}' could not be written ({error}). {DISK_REMEDY}") from error


def _percent(fraction: float) -> float:
    start, stop = _span.get()
    return start + fraction * (stop - start)


def progress(fraction: float) -> None:
    """Report the finished share of the current stage."""
    if not _is_silent.get():
        progress_log.info("%.1f", _percent(fraction))


def silence_progress() -> None:
    """Of this thread."""
    _is_silent.set(True)


@contextmanager
def stage(start: float, stop: float, message: str = "") -> Iterator[None]:
    """Give the enclosed work the span from `start` to `stop` of the current stage."""
    if message:
        log.info(message)
    outer = _span.get()
    _span.set((_percent(start), _percent(stop)))
    try:
        yield
        progress(1)
    finally:
        _span.set(outer)


def steps[T](items: Iterable[T]) -> Iterator[T]:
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


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise InputError(f"{name} cannot be '{value}'. Choose one of: {', '.join(choices)}.")


def check_limit(subject: str, count: float, things: str, most: int, remedy: str) -> None:
    """Refuse a job that is too large. `subject` starts the message, as in "'core.csv' has"."""
    if count > most:
        raise InputError(f"{subject} {count:,.0f} {things}, over the limit of {most:,}. {remedy}")


def check_file(path: Path, most_bytes: int, kind: str, remedy: str) -> None:
    """Refuse a file that is missing, or that is too large for its `kind`, such as "a wireframe"."""
    if not path.is_file():
        raise InputError(f"There is no file '{path}'. Check the path.")
    if path.stat().st_size > most_bytes:
        size, unit = (most_bytes >> 30, "GB") if most_bytes >> 30 else (most_bytes >> 20, "MB")
        raise InputError(f"'{path.name}' is over the limit of {size} {unit} for {kind}. {remedy}")
