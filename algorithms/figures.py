"""The tools that draw. They share the project's legends, and Figures needs QGIS for its pages."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsProject,
)

from ..bridge import layouts, legends
from ..bridge.layers import quiet_gdal
from ..bridge.outputs import Outputs
from ..bridge.process import heed_cancel
from ..bridge.reopening import in_main_thread
from .base import Algorithm, Values
from .parameters import catalogue

FILE = {"kind": "file", "is_output": True}
FILES = {  # which QGIS writes, and not the engine
    "OUTPUT": FILE
    | {
        "label": "Figures",
        "files": "PDF files (*.pdf);;PNG files (*.png);;SVG files (*.svg)",
        "is_needed": True,
        "default": "TEMPORARY_OUTPUT",
    },
    "PROJECT": FILE
    | {
        "label": "Separate QGIS project with the layout",
        "files": "QGIS projects (*.qgz)",
        "is_skipped": True,
    },
}


class Drawing(Algorithm):
    """Any tool with a LEGEND. What the user types there comes before the project's classes."""

    known = ""

    def prepareAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        self.known = legends.as_text(context.project()) if context.project() else ""
        return True

    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        return super().processAlgorithm(self.with_legend(parameters, context), context, feedback)

    def with_legend(self, parameters: Values, context: QgsProcessingContext) -> Values:
        typed = self.parameterAsString(parameters, "LEGEND", context)
        return parameters | {"LEGEND": f"{self.known}; {typed}".strip("; ")}


class Figures(Drawing):
    """The engine draws the layers. QGIS then lays them out, which only its main thread can do."""

    def __init__(self, job: str, declared: dict[str, Any]) -> None:
        own = declared["parameters"]
        folder = own["LAYERS"] | {"is_needed": False, "is_skipped": True}
        super().__init__(job, declared | {"parameters": FILES | own | {"LAYERS": folder}})

    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        parameters = parameters | {"OUTPUT": parameters.get("OUTPUT") or "TEMPORARY_OUTPUT"}
        self.demand_valid(parameters, context)
        asked = {name: self.parameterAsFileOutput(parameters, name, context) for name in FILES}
        path = _checked(Path(asked["OUTPUT"]).absolute())
        project = context.project()
        taken = _in_main(lambda: layouts.folders_in_use(project), feedback) if project else set()
        folder = _free_folder(parameters.get("LAYERS"), path, taken)
        with Outputs([], context, feedback) as outputs:
            staged = {name: outputs.stage(name, "file", to) for name, to in asked.items() if to}
            values = (
                Algorithm(self.job, catalogue()[self.job])
                .create()
                .processAlgorithm(
                    self.with_legend(parameters, context) | {"LAYERS": folder}, context, feedback
                )
            )
            described, folder = values.pop("LAYOUT"), Path(values["LAYERS"])
            is_temporary = Path(QgsProcessingUtils.tempFolder()) in path.parents
            name = described["title"] or ("Figures" if is_temporary else path.stem)
            feedback.pushInfo(f"Laying out {values['PAGES']} pages.")
            _in_main(lambda: _print(name, folder, described, staged), feedback)
            outputs.commit()
        if (older := _numbered(path, values["PAGES"] + 1)) and older.exists():
            feedback.pushWarning(f"'{older.name}' and any later pages are from an earlier run.")
        if project:
            name = _in_main(
                lambda: layouts.add_layout(project, name, folder, described).name(), feedback
            )
            feedback.pushInfo(f"To edit the pages, open '{name}' under Project, Layouts.")
            layouts.news.made.emit(name, str(path))
        return values | {name: output.uri for name, output in outputs.named.items()}


def _free_folder(named: Any, path: Path, taken: set[Path]) -> Any:
    """For the layers. Each layout keeps its own, so a new run leaves the edited pages whole."""
    if not named:
        endings = ("", *(f"_{number}" for number in range(2, len(taken) + 2)))
        folders = (path.with_name(f"{path.stem}_layers{ending}") for ending in endings)
        return str(next(folder for folder in folders if folder not in taken))
    if Path(str(named)).absolute() in taken:
        raise QgsProcessingException(
            f"'{named}' holds the layers of a layout in this project. Choose another folder, or "
            "remove that layout under Project, Layout Manager."
        )
    return named


def _numbered(path: Path, page: int) -> Path | None:
    return None if path.suffix.lower() == ".pdf" else path.with_stem(f"{path.stem}_{page}")


def _checked(path: Path) -> Path:
    if path.suffix.lower() not in layouts.FORMATS:
        raise QgsProcessingException(f"'{path.name}' must end in .pdf, .png or .svg. Rename it.")
    pages = filter(None, (_numbered(path, page) for page in range(2, 200)))
    if not path.exists() and (other := next(filter(Path.exists, pages), None)):
        raise QgsProcessingException(
            f"The pages of '{path.name}' could replace your '{other.name}'. Choose another name."
        )
    return path


@quiet_gdal()
def _print(name: str, folder: Path, described: dict[str, Any], staged: dict[str, str]) -> None:
    """From a project of its own, so that a failure leaves the user's as it was."""
    project = QgsProject()
    try:
        layouts.export(layouts.add_layout(project, name, folder, described), Path(staged["OUTPUT"]))
        project.setFilePathStorage(Qgis.FilePathType.Absolute)  # the file is still to be moved
        if "PROJECT" in staged and not project.write(staged["PROJECT"]):
            raise QgsProcessingException(f"The project could not be saved. {project.error()}")
    finally:
        project.clear()


def _in_main(work: Callable[[], Any], feedback: QgsProcessingFeedback) -> Any:
    heed_cancel(feedback)
    return in_main_thread(work).result()
