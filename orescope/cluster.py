"""Send work to the user's own Dask cluster. None is ever started here, and no port is opened.

A task names only Python's own functions, and carries ours as bytes. So the scheduler needs no
Orescope, and a worker is checked before it opens code that another Python would crash on.
"""

import hashlib
import operator
import os
import pkgutil
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from .feedback import InputError

type Starter = tuple[Callable[[Any], Any], int]  # gives an item's future; how many can run at once

VARIABLE = "ORESCOPE_SCHEDULER"
PATIENCE = 20  # seconds, for the scheduler to answer and for a first worker
REMEDY = "Check the cluster, or clear the scheduler in Processing's options to work here."
is_worker = ContextVar("is_worker", default=False)


def address() -> str:
    """Of the scheduler, or "" for none. A worker does its own share itself."""
    return "" if is_worker.get() else os.environ.get(VARIABLE, "").strip()


@contextmanager
def connection(work: Callable[[Any], Any]) -> Iterator[Starter]:
    import dask
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError
    from distributed.protocol.pickle import dumps

    try:
        client = Client(address(), timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at '{address()}'. {REMEDY}") from error
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}):
        try:
            client.wait_for_workers(1, PATIENCE)
        except TimeoutError as error:
            raise InputError(f"The cluster at '{address()}' has no workers. {REMEDY}") from error
        _check(client)
        # As a task, not scattered data, so that the scheduler can hand it out again.
        shared = client.submit(bytes, dumps(work), pure=False)

        def start(item: Any) -> Any:
            parts = _by_name(_serve), fingerprint(), shared, dumps(item)
            return client.submit(operator.call, *parts, pure=False)

        try:
            yield start, sum(client.nthreads().values())
        except (KilledWorker, FutureCancelledError) as error:
            raise InputError(f"The cluster could not finish ({error}). {REMEDY}") from error
        except ImportError, AttributeError:  # as from a late worker that lacks `_serve`
            _check(client)
            raise


@cache
def fingerprint() -> str:
    """Of this Python and of the engine's code, as a version number would miss an edited copy."""
    files = sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix)
    code = "".join(each.read_text("utf-8") for each in files)
    return f"{sysconfig.get_python_version()} {hashlib.sha256(code.encode()).hexdigest()}"


def _by_name(function: Callable[..., Any]) -> Any:
    """A part of a task that gives the worker's own copy of a function."""
    from dask.task_spec import Task

    return Task(None, pkgutil.resolve_name, f"{__name__}:{function.__name__}")


def _check(client: Any) -> None:
    from dask.task_spec import Task

    versions = client.get_versions()
    ours = versions["client"]["packages"]["distributed"]
    for machine, found in ({address(): versions["scheduler"]} | versions["workers"]).items():
        if (theirs := found["packages"]["distributed"]) != ours:
            raise InputError(
                f"Dask is version {theirs} at {machine}, and {ours} here. Install the plugin's "
                "folder there as docs/hardware.md shows, and start Dask again."
            )
    answers = client.run(Task(None, operator.call, _by_name(fingerprint)), on_error="return")
    for worker, answer in answers.items():
        if answer != fingerprint() and not isinstance(answer, OSError):  # which has just left
            raise _refusal(worker, fingerprint())


def _refusal(worker: str, wanted: str) -> InputError:
    return InputError(
        f"The worker {worker} lacks this version of Orescope on Python {wanted.split()[0]}. "
        "Install the plugin's folder on every worker as docs/hardware.md shows, and restart them."
    )


def _serve(wanted: str, work: bytes, item: bytes) -> Any:
    """Runs on a worker. Every task checks it, because it may have joined after the run began."""
    from distributed import get_worker
    from distributed.protocol.pickle import loads

    if wanted != fingerprint():
        raise _refusal(get_worker().address, wanted)
    is_worker.set(True)
    return _opened(work)(loads(item))


@lru_cache(maxsize=1)
def _opened(work: bytes) -> Callable[[Any], Any]:
    from distributed.protocol.pickle import loads

    return loads(work)
