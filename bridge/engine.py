"""Find the engine's Python, and run one job in it."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsSettings

from . import process

SETTING = "orescope/python"


def python_of(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def find_python() -> Path | None:
    """The one named by ORESCOPE_PYTHON or by set-up, or else a checkout's own."""
    named = os.environ.get("ORESCOPE_PYTHON") or QgsSettings().value(SETTING, "")
    python = Path(named) if named else python_of(process.PLUGIN / ".venv")
    return python if python.is_file() else None


def run_job(
    job: str, arguments: dict[str, Any], feedback: QgsProcessingFeedback, python: Path | None = None
) -> dict[str, Any]:
    python = python or find_python()
    if python is None:
        raise QgsProcessingException(
            "Orescope's engine is not set up. Run 'Set up the engine' (orescope:setupengine) in "
            "the "
            "Processing toolbox, or set ORESCOPE_PYTHON to the Python of an environment that has "
            "it."
        )
    ending: dict[str, Any] = {}
    live = {
        "progress": feedback.setProgress,
        "log": feedback.pushInfo,
        "warning": feedback.pushWarning,
    }

    def hear(line: str) -> None:
        try:
            ((kind, content),) = json.loads(line).items()
        except (ValueError, AttributeError):
            feedback.pushConsoleInfo(line.rstrip())
            return
        if kind in live:
            live[kind](content)
        else:
            ending[kind] = content

    request = json.dumps({"job": job, "arguments": arguments}) + "\n"
    failure = process.run(python, ["-m", "orescope"], feedback, hear, request)
    if "error" in ending:
        if "trace" in ending:
            feedback.pushDebugInfo(ending["trace"])
        raise QgsProcessingException(ending["error"])
    if failure or "result" not in ending:
        raise QgsProcessingException(f"The engine gave no result. {failure or ''}".strip())
    return ending["result"]
