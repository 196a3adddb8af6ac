"""Getting started."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessingContext, QgsProcessingException, QgsProcessingFeedback

from ..bridge import engine
from .base import Algorithm, Values

HELP = """Installs the libraries that Orescope computes with, apart from QGIS's own, and checks them
on a small example. Run it once. An engine that is already up to date is only checked.

The download is about 500 MB, and includes Python if this computer has no suitable one. A
run that is cancelled or fails resumes next time, and an earlier engine keeps working
meanwhile.

QGIS's own proxy is used unless you give another. For a computer with no internet, keep the
downloads on one of the same system, and carry that folder over.

On Linux, a mirror that lacks PyTorch's small build sends about 3 GB."""
ADVANCED = {
    "MIRROR": ("text", "Package mirror"),
    "PROXY": ("text", "Proxy (as in QGIS's options, if empty)"),
    "PYTHON": ("file", "Python to install with"),
    "KEEP": ("folder", "Keep the downloads in this folder"),
    "WHEELS": ("folder", "Install offline, from this folder of downloads"),
    "EXISTING": ("folder", "Use this Python environment, and install nothing"),
}
SET_UP = {
    "title": "Set up the engine",
    "group": "Getting started",
    "help": [" ".join(paragraph.split()) for paragraph in HELP.split("\n\n")],
    "parameters": {
        "REINSTALL": {
            "kind": "flag",
            "label": "Install again, even if an engine is there",
            "default": False,
        },
        **{
            name: {"kind": kind, "label": label, "files": "All files (*)", "is_advanced": True}
            for name, (kind, label) in ADVANCED.items()
        },
    },
    "returns": {"ENVIRONMENT": {"kind": "folder", "label": "The engine's environment"}},
}


class SetUpEngine(Algorithm):
    """The one tool that is declared in QGIS, as it runs before there is an engine."""

    def checkParameterValues(
        self, parameters: Values, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        """Processing logs the parameters of a run that starts, so none may hold a password."""
        given = self._given(parameters, context)
        if "@" in given["PROXY"] + given["MIRROR"]:
            return False, (
                "An address cannot hold a password, as it would be logged. Enter a proxy's under "
                "Settings, Options, Network, or set https_proxy or PIP_INDEX_URL."
            )
        if given["MIRROR"] and not given["MIRROR"].startswith(("https://", "http://")):
            return False, f"The mirror '{given['MIRROR']}' must start with https:// or http://."
        if given["WHEELS"] and not any(Path(given["WHEELS"]).glob("*.whl")):
            return False, (
                f"'{given['WHEELS']}' holds no .whl files. Choose the folder in which another "
                "computer kept its downloads."
            )
        return super().checkParameterValues(parameters, context)

    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        from ..bridge import install  # late, as its networking would slow each start of QGIS

        self.demand_valid(parameters, context)
        given, python = self._given(parameters, context), engine.find_python()
        if given["EXISTING"]:
            return install.adopt(Path(given["EXISTING"]).absolute(), feedback)
        anew = self.parameterAsBoolean(parameters, "REINSTALL", context) or any(
            given[name] for name in ("PYTHON", "KEEP", "WHEELS")
        )
        if python and not anew and not engine.is_outdated():
            try:
                return install.check(python, feedback)
            except QgsProcessingException as error:
                if feedback.isCanceled():
                    raise
                raise QgsProcessingException(
                    f"The engine failed its check. Install it again (REINSTALL).\n\n{error}"
                ) from error
        folder = Path(given["WHEELS"] or given["KEEP"] or install.downloads()).absolute()
        proxy = given["PROXY"]
        proxy = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        source = install.Source(folder, bool(given["WHEELS"]), given["MIRROR"], proxy)
        return install.install(source, given["PYTHON"], feedback)

    def _given(self, parameters: Values, context: QgsProcessingContext) -> dict[str, str]:
        return {
            name: self.parameterAsString(parameters, name, context).strip() for name in ADVANCED
        }
