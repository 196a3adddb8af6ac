"""Run one of the tools while the window stays alive."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsApplication,
    QgsMapLayer,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal


class _Feedback(QgsProcessingFeedback):
    said = pyqtSignal(str)
    began = pyqtSignal(str)
    fault = ""

    def setProgressText(self, text: str) -> None:
        self.began.emit(text)

    def pushInfo(self, text: str) -> None:
        self.said.emit(text)

    pushConsoleInfo = pushDebugInfo = pushWarning = pushInfo

    def reportError(self, text: str, fatalError: bool = False) -> None:
        self.fault = self.fault or text


class Background(QObject):
    """Its context has no project, so nothing is loaded, nor listed among the runs."""

    succeeded = pyqtSignal(object)
    failed = pyqtSignal(str)  # with no text, if it was cancelled

    def __init__(self, tool: str, parameters: dict[str, Any]) -> None:
        super().__init__()
        self.algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"orescope:{tool}")
        self.parameters, self.feedback = parameters, _Feedback()
        self.context = QgsProcessingContext()
        self.context.setTransformContext(QgsProject.instance().transformContext())

    def start(self) -> None:
        self.task = QgsProcessingAlgRunnerTask(
            self.algorithm, self.parameters, self.context, self.feedback
        )
        layers = [each for each in self.parameters.values() if isinstance(each, QgsMapLayer)]
        self.task.setDependentLayers(layers)
        self.task.executed.connect(self._end)
        _running.add(self)
        QgsApplication.taskManager().addTask(self.task)

    def is_running(self) -> bool:
        return self in _running

    def cancel(self) -> None:
        self.feedback.cancel()

    def _end(self, is_done: bool, results: dict[str, Any]) -> None:
        _running.discard(self)
        if is_done:
            self.succeeded.emit(results)
        else:
            self.failed.emit("" if self.feedback.isCanceled() else self.feedback.fault)


_running: set[Background] = set()  # a task would crash on a context that Python had collected


def abandon_all() -> None:
    for job in _running:
        job.blockSignals(True)
        job.cancel()
