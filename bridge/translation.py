"""Labels and help in the language of QGIS. `make translations` collects them for Qt Linguist."""

from __future__ import annotations

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QLocale, QTranslator

from .process import PLUGIN

CONTEXT = "Orescope"
FOLDER = PLUGIN / "i18n"


def tr(text: str) -> str:
    # As bytes, since PyQt5 refuses a source text that is not ASCII.
    return QCoreApplication.translate(CONTEXT, text.encode())


def install(language: str = "") -> QTranslator:
    """In force for as long as the translator is kept."""
    locale = QLocale(language or QgsApplication.instance().translation() or QgsApplication.locale())
    translator = QTranslator()
    if translator.load(locale, "orescope", "_", str(FOLDER)):
        QCoreApplication.installTranslator(translator)
    return translator
