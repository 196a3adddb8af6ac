"""Send work to the user's own Dask cluster. None is ever started here, and no port is opened."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .feedback import InputError

VARIABLE = "ORESCOPE_SCHEDULER"
Starter = tuple[Callable[[Any], Any], int]  # gives a future for an item; how many can run at once
PATIENCE = 20  # seconds, for the scheduler to answer and for a first worker
_is_worker = ContextVar("is_worker", default=False)


def address() -> str:
    """Of the scheduler, or "" for none. A worker does its own share itself."""
    return "" if _is_worker.get() else os.environ.get(VARIABLE, "").strip()


@dataclass(frozen=True)
class _Parcel:
    """Keeps Dask from looking inside its content for tasks."""

    content: Any


def _kept(parcel: _Parcel) -> _Parcel:
    return parcel


def _call(work: _Parcel, item: _Parcel) -> Any:
    _is_worker.set(True)
    return work.content(item.content)


@contextmanager
def connection(work: Callable[[Any], Any]) -> Iterator[Starter]:
    import dask
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError

    remedy = "Check the cluster, or clear the scheduler in Processing's options to work here."
    try:
        client = Client(address(), timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at '{address()}'. {remedy}") from error
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}):
        try:
            client.wait_for_workers(1, PATIENCE)
        except TimeoutError as error:
            raise InputError(f"The cluster at '{address()}' has no workers. {remedy}") from error
        _check_code(client)
        threads = sum(client.nthreads().values())
        # As a task, not scattered data, so that the scheduler can hand it out again.
        shared = client.submit(_kept, _Parcel(work), pure=False)
        try:
            yield lambda item: client.submit(_call, shared, _Parcel(item), pure=False), threads
        except (KilledWorker, FutureCancelledError) as error:
            raise InputError(f"The cluster could not finish ({error}). {remedy}") from error


def fingerprint() -> str:
    """Of the engine's code, as a version number would miss an edited copy."""
    files = sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256("".join(each.read_text("utf-8") for each in files).encode()).hexdigest()


def _check_code(client: Any) -> None:
    def theirs() -> str:  # sent whole, since a worker may lack the package
        try:
            from orescope.cluster import fingerprint
        except ImportError:
            return ""
        return fingerprint()

    ours = fingerprint()
    answers = client.run(theirs, on_error="ignore")
    if others := [worker for worker, found in answers.items() if found != ours]:
        raise InputError(
            f"The worker {others[0]} lacks this version of Orescope. Install the plugin's folder "
            "on every worker with pip, and start them again."
        )
