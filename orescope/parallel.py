"""Spread work over this machine's cores, or over the user's cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import psutil
from threadpoolctl import threadpool_limits

from . import cluster
from .feedback import silence_progress

MOST_PROCESSES = 5  # one per particle; each holds its own copy of torch
MOST_AHEAD = 64  # tiles on a cluster at once, whose results this machine must hold


def core_count() -> int:
    """A cluster gives each core a tile of its own. More threads would only take more memory."""
    if cluster.is_worker.get():
        return 1
    process = psutil.Process()  # macOS has no affinity
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()


@contextmanager
def plain_blas() -> Iterator[None]:
    """One thread: our matrices are too small for more, and sums would vary with their count."""
    is_set = os.environ.get("OPENBLAS_NUM_THREADS") == "1"  # looking takes a few milliseconds
    with nullcontext() if is_set else threadpool_limits(1, "blas"):
        yield


@contextmanager
def _pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    with plain_blas(), ThreadPoolExecutor(threads) as pool:
        yield pool


def in_threads[T, R](work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """For work that releases the GIL. It stays on this machine."""
    with _pool(cores := core_count()) as pool:
        return list((pool.map if cores > 1 else map)(work, items))


def in_processes[T, R](work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """For work that holds it. The processes stay for the next call."""
    if cluster.address():
        return list(streamed(work, items))
    from joblib import Parallel, delayed

    workers = min(core_count(), MOST_PROCESSES)
    return Parallel(workers, batch_size=1, max_nbytes=None)(map(delayed(work), items))


def streamed[T, R](
    work: Callable[[T], R], tiles: Iterable[T], is_threaded: bool = False
) -> Iterator[R]:
    """Results in order, with a few tiles under way while the caller reads and writes others.

    The work may run on another machine, so it must not touch files or report progress.
    `is_threaded` work already uses every core.
    """
    with (
        cluster.connection(work) if cluster.address() else _here(work, is_threaded) as (start, room)
    ):
        started: deque[Future[R]] = deque()
        for tile in tiles:
            started.append(start(tile))
            if len(started) > min(room, MOST_AHEAD):
                yield started.popleft().result()
        while started:
            yield started.popleft().result()


@contextmanager
def _here[T, R](work: Callable[[T], R], is_threaded: bool) -> Iterator[cluster.Starter]:
    threads = 1 if is_threaded else core_count()
    with _pool(threads) as pool:
        yield lambda tile: pool.submit(work, tile), threads


@contextmanager
def meanwhile() -> Iterator[ThreadPoolExecutor]:
    """Threads for work whose results are wanted later. What has not begun by the end is dropped."""
    with plain_blas(), ThreadPoolExecutor(core_count(), initializer=silence_progress) as pool:
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
