"""Labels and help in the language of QGIS. `make translations` collects them for Qt Linguist."""

from __future__ import annotations

import re

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm
from qgis.PyQt.QtCore import QCoreApplication, QLocale, QTranslator

from .process import PLUGIN

CONTEXT = "Orescope"
FOLDER = PLUGIN / "i18n"


def tr(text: str) -> str:
    # As bytes, since on Qt5 it refuses a source text that is not ASCII.
    return QCoreApplication.translate(CONTEXT, text.encode())


def translate_model(model: QgsProcessingModelAlgorithm) -> None:
    """A model's file holds English."""
    model.setName(tr(model.displayName()))
    model.setGroup(tr(model.group()))
    for definition in model.parameterDefinitions():
        definition.setDescription(tr(definition.description()))
    paragraphs = re.findall("<p>(.*?)</p>", model.helpContent()["ALG_DESC"])
    model.setHelpContent({"ALG_DESC": "".join(f"<p>{tr(each)}</p>" for each in paragraphs)})


def install(language: str = "") -> QTranslator:
    """In force for as long as the translator is kept."""
    locale = QLocale(language or QgsApplication.instance().translation() or QgsApplication.locale())
    translator = QTranslator()
    if translator.load(locale, "orescope", "_", str(FOLDER)):
        QCoreApplication.installTranslator(translator)
    return translator
