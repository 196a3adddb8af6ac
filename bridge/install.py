"""Install the engine's libraries in an environment of their own, in the user's QGIS profile."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProcessingException, QgsProcessingFeedback, QgsSettings

from . import engine, process

SUITABLE = "import sys, venv, ensurepip; sys.exit(sys.version_info < (3, 11))"


def _base_python(chosen: str, feedback: QgsProcessingFeedback) -> Path:
    # sys.executable may be QGIS itself.
    own = Path(sys.base_prefix, "python.exe" if sys.platform == "win32" else "bin/python3")
    on_path = map(shutil.which, ("python3.12", "python3.11", "python3.13", "python3", "python"))
    for candidate in [chosen] if chosen else filter(None, (own, *on_path)):
        if not process.run(Path(candidate), ["-c", SUITABLE], feedback, feedback.pushConsoleInfo):
            return Path(candidate)
    raise QgsProcessingException(
        f"{repr(chosen) + ' is not' if chosen else 'There seems to be no'} Python 3.11 or later "
        "with the venv module. "
        "Install one from python.org, and choose it under the advanced parameters."
    )


def install(chosen: str, feedback: QgsProcessingFeedback) -> dict[str, Any]:
    """An earlier engine stays in use until the new one has passed its check."""
    base, home = (
        _base_python(chosen, feedback),
        Path(QgsApplication.qgisSettingsDirPath(), "orescope"),
    )
    home.mkdir(parents=True, exist_ok=True)
    fresh = Path(tempfile.mkdtemp(prefix="engine-", dir=home))
    python = engine.python_of(fresh)
    feedback.pushInfo(f"Installing into {fresh}, with {base}.")
    try:
        for program, arguments in (
            (base, ["-m", "venv", str(fresh)]),
            (
                python,
                [
                    "-m",
                    "pip",
                    "install",
                    "--only-binary=:all:",
                    "-r",
                    str(process.PLUGIN / "requirements.txt"),
                ],
            ),
        ):
            if failure := process.run(
                program, arguments, feedback, lambda line: feedback.pushConsoleInfo(line.rstrip())
            ):
                raise QgsProcessingException(
                    f"Set-up failed; check the network and free disk space. {failure}"
                )
        result = engine.run_job("setupengine", {}, feedback, python)
    except BaseException:
        shutil.rmtree(fresh, ignore_errors=True)
        raise
    QgsSettings().setValue(engine.SETTING, str(python))
    for older in set(home.glob("engine-*")) - {fresh}:
        shutil.rmtree(older, ignore_errors=True)
    return result
