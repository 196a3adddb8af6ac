"""The Orescope plugin for QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    from .plugin import Plugin  # late, so that tools without QGIS can import this folder

    return Plugin(iface)
