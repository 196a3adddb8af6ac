"""Add Orescope to the Processing toolbox and, on the desktop, to the menu bar."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication

from .algorithms.provider import Provider
from .bridge import hardware, translation


class Plugin:
    def __init__(self, iface: Any) -> None:
        self.iface, self.translator = iface, translation.install()
        self.provider: Provider | None = None
        self.menu: Any = None

    def initProcessing(self) -> None:
        """All that qgis_process calls."""
        if self.provider is None:
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)
            self.provider.refreshAlgorithms()

    def initGui(self) -> None:
        from .ui.menu import Menu

        self.initProcessing()
        hardware.offer(self.provider)
        self.menu = Menu(self.iface)

    def unload(self) -> None:
        if self.menu is not None:
            hardware.withdraw()
            self.menu.remove()
            self.menu = None
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
            self.provider = None
