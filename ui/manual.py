"""The manual that ships with the plugin."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtGui import QDesktopServices, QImage, QTextDocument
from qgis.PyQt.QtWidgets import QDialog, QHBoxLayout, QListWidget, QTextBrowser, QWidget

from ..bridge.process import PLUGIN
from ..bridge.translation import tr

DOCS = PLUGIN / "docs"
FIRST = "tutorial", "install", "drillholes", "geology", "estimation", "evidence", "prospectivity"
LAST = "reference", "troubleshooting", "python", "conventions", "performance", "architecture"
PICTURE_WIDTH = 720


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, url: QUrl) -> Any:
        if not url.path().endswith(".png"):
            return super().loadResource(kind, url)
        picture = QImage(str(DOCS / "pictures" / url.fileName()))
        width = min(picture.width(), PICTURE_WIDTH)
        return picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Orescope manual"))
        self.resize(1040, 720)
        between = sorted({page.stem for page in DOCS.glob("*.md")} - {*FIRST, *LAST})
        self.pages = [*FIRST, *between, *LAST]
        self.contents, self.reader = QListWidget(maximumWidth=240), _Reader(openLinks=False)
        self.contents.setWordWrap(True)
        for page in self.pages:
            title = (DOCS / f"{page}.md").read_text("utf-8").partition("\n")[0]
            self.contents.addItem(title.lstrip("# "))
        self.contents.currentRowChanged.connect(self._read)
        self.reader.anchorClicked.connect(self._follow)
        row = QHBoxLayout(self)
        row.addWidget(self.contents)
        row.addWidget(self.reader)

    def open_at(self, page: str) -> None:
        self.contents.setCurrentRow(self.pages.index(page))
        self.show()
        self.raise_()

    def _read(self, row: int) -> None:
        url = QUrl.fromLocalFile(str(DOCS / f"{self.pages[row]}.md"))
        self.reader.setSource(url, QTextDocument.ResourceType.MarkdownResource)

    def _follow(self, url: QUrl) -> None:
        if url.scheme() == "https":
            QDesktopServices.openUrl(url)
        elif (page := url.fileName().removesuffix(".md")) in self.pages:
            self.open_at(page)
