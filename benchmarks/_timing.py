"""Time rivals side by side."""

import platform
import time
from collections.abc import Callable
from typing import Any

from orescope.cores import core_count


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The least of several times, in seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def heading(title: str, *columns: str) -> None:
    print(f"\n{title} ({core_count()} cores, {platform.machine()})\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
