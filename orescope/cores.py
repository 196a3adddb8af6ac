"""Spread work over this machine's cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import psutil
from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")

MOST_PROCESSES = 5  # one per particle; each holds its own copy of torch


def core_count() -> int:
    process = psutil.Process()  # macOS has no affinity
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()


def in_threads(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """For work that releases the GIL. BLAS keeps to one thread, so that sums repeat exactly."""
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(core_count()) as pool:
        return list(pool.map(work, items))


def in_processes(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """For work that holds it. The processes stay for the next call."""
    from joblib import Parallel, delayed

    workers = min(core_count(), MOST_PROCESSES)
    return Parallel(workers, batch_size=1, max_nbytes=None)(map(delayed(work), items))
