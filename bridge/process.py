"""Run another Python, clear of QGIS's environment, until it ends or the user cancels."""

from __future__ import annotations

import os
import queue
import signal
import subprocess  # nosec B404
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from qgis.core import QgsProcessingException, QgsProcessingFeedback

PLUGIN = Path(__file__).resolve().parents[1]

# These point at QGIS's own Python, PROJ, GDAL and Qt.
HOST_VARIABLES = (
    "PYTHON",
    "__PYVENV",
    "PROJ_",
    "GDAL_",
    "CPL_",
    "GEOTIFF_",
    "QT_",
    "CONDA_",
    "VIRTUAL_ENV",
    "LD_LIBRARY_PATH",
    "DYLD_",
    "MPLBACKEND",
    "OSGEO4W_",
)
POLL = 0.1  # seconds


def heed_cancel(feedback: QgsProcessingFeedback) -> None:
    if feedback.isCanceled():
        raise QgsProcessingException("Cancelled. Nothing was written.")


def environment(python: Path, variables: dict[str, str]) -> dict[str, str]:
    dropped = *HOST_VARIABLES, *map(str.upper, variables)
    kept = {
        name: value for name, value in os.environ.items() if not name.upper().startswith(dropped)
    }
    system = (
        str(Path(os.environ["SYSTEMROOT"], "System32")) if sys.platform == "win32" else os.defpath
    )
    return (
        kept
        | variables
        | {
            "PATH": f"{python.parent}{os.pathsep}{system}",
            "PYTHONPATH": str(PLUGIN),
            "PYTHONSAFEPATH": "1",
            "PYTHONNOUSERSITE": "1",
            "PYTHONUTF8": "1",
        }
    )


def run(
    python: Path,
    arguments: list[str],
    feedback: QgsProcessingFeedback,
    hear: Callable[[str], None],
    request: str = "",
    variables: dict[str, str] | None = None,
    each_second: Callable[[], None] = lambda: None,
) -> str | None:
    """Pass each line of standard output to `hear`. Returns how the process failed, if it did."""
    try:
        process = subprocess.Popen(  # nosec B603
            [str(python), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment(python, variables or {}),
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        return f"'{python}' cannot be started ({error.strerror})."
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()
    last_words: deque[str] = deque(maxlen=15)
    pipes = [
        threading.Thread(target=work, args=given, daemon=True)
        for work, *given in (
            (_send, process.stdin, request),
            (_drain, process.stdout, lines.put),
            (_drain, process.stderr, last_words.append),
        )
    ]
    for pipe in pipes:
        pipe.start()
    try:
        due = time.monotonic() + 1
        while process.poll() is None and not feedback.isCanceled():
            pipes[1].join(POLL)
            if time.monotonic() > due:
                each_second()
                due = time.monotonic() + 1
            while not lines.empty():
                hear(lines.get())
            if not pipes[1].is_alive():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL)
    finally:
        _end_tree(process)
    heed_cancel(feedback)
    for pipe in pipes:
        pipe.join(2)
    while not lines.empty():
        hear(lines.get())
    if not process.returncode:
        return None
    ending = (
        f"It was killed by signal {-process.returncode}, perhaps for lack of memory."
        if process.returncode < 0
        else f"It ended with code {process.returncode}."
    )
    return f"{ending}\n{''.join(last_words)[-3000:]}".strip()


def _send(pipe: IO[str], text: str) -> None:
    with suppress(OSError), pipe:  # a process that dies early is reported by its exit code
        pipe.write(text)


def _drain(pipe: IO[str], keep: Callable[[str], None]) -> None:
    with pipe:
        for line in pipe:
            keep(line)


def _end_tree(process: subprocess.Popen[str]) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:
        taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run(  # nosec B603
            [taskkill, "/T", "/F", "/PID", str(process.pid)],
            capture_output=True,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )
    process.wait()
