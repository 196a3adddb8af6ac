"""The cluster and the GPU, as chosen in Processing's options."""

from __future__ import annotations

import os

from qgis.core import QgsProcessingProvider, QgsSettings

from .translation import tr

SCHEDULER, NO_GPU = "ORESCOPE_SCHEDULER", "ORESCOPE_NO_GPU"


def offer(provider: QgsProcessingProvider) -> None:
    from processing.core.ProcessingConfig import ProcessingConfig, Setting

    ProcessingConfig.settingIcons[provider.name()] = provider.icon()
    for name, label, default in (
        (SCHEDULER, tr("Address of a Dask scheduler (empty: work on this machine)"), ""),
        (NO_GPU, tr("Keep networks off the GPU"), False),
    ):
        ProcessingConfig.addSetting(Setting(provider.name(), name, label, default))
    ProcessingConfig.readSettings()


def withdraw() -> None:
    from processing.core.ProcessingConfig import ProcessingConfig

    for name in {SCHEDULER, NO_GPU} & set(ProcessingConfig.settings):
        ProcessingConfig.removeSetting(name)


def is_gpu_wanted() -> bool:
    return variables()["ORESCOPE_DEVICE"] != "cpu"


def variables() -> dict[str, str]:
    """For the engine. Those already in the environment come first."""
    settings, where = QgsSettings(), "Processing/Configuration/"
    chosen = {
        SCHEDULER: settings.value(where + SCHEDULER, "", str),
        "ORESCOPE_DEVICE": "cpu" if settings.value(where + NO_GPU, False, bool) else "auto",
    }
    return {name: os.environ.get(name, value) for name, value in chosen.items()}
