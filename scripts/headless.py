"""Start QGIS without a window, with Processing and the plugin. For scripts run by with_qgis."""

import atexit
import os
import sys
from functools import cache

import orescope_qgis
from qgis.core import QgsApplication


@cache
def start_qgis() -> tuple[QgsApplication, object]:
    application = QgsApplication([], True, os.environ["QGIS_CUSTOM_CONFIG_PATH"])
    application.initQgis()
    sys.path.append(os.path.join(application.pkgDataPath(), "python", "plugins"))
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = orescope_qgis.classFactory(None)
    plugin.initProcessing()
    atexit.register(application.exitQgis)
    return application, plugin
