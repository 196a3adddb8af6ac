"""The rules of QGIS's pyqt5_to_pyqt6.py, which itself runs only in a QGIS built on Qt6."""

import ast
import enum
import importlib
import re

from orescope_qgis.bridge.process import PLUGIN

FILES = [
    file
    for pattern in ("*.py", "algorithms/*.py", "bridge/**/*.py", "ui/*.py")
    for file in PLUGIN.glob(pattern)
]
GONE = (
    r"\b(PyQt5|PyQt6|PyQt\.Qt|QVariant|QRegExp|QDesktopWidget|qApp|resources_rc|exec_|MidButton)\b"
    r"|Metrics(\(\))?\.width\(|activated\[str\]"
)


def faults(source):
    tree, found = ast.parse(source, feature_version=(3, 9)), []
    names = {
        each.asname or each.name: getattr(importlib.import_module(node.module), each.name, None)
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("qgis")
        for each in node.names
    }

    def value(node):
        if isinstance(node, ast.Attribute):
            return getattr(value(node.value), node.attr, None)
        return names.get(getattr(node, "id", None))

    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            kind = type(value(node))
            is_member = issubclass(kind, enum.Enum) or type(kind).__name__ == "enumtype"
            if is_member and value(node.value) is not kind:
                found.append(ast.unparse(node))
    return found + [each[0] for each in re.finditer(GONE, source)]


def test_the_check_finds_what_qt6_lacks():
    source = (
        "from qgis.core import QgsWkbTypes\nfrom qgis.PyQt.QtCore import Qt\n"
        "Qt.AlignLeft, Qt.AlignmentFlag.AlignLeft, QgsWkbTypes.PointGeometry, dialog.exec_()"
    )
    assert sorted(faults(source)) == ["QgsWkbTypes.PointGeometry", "Qt.AlignLeft", "exec_"]


def test_the_plugin_is_ready_for_qt6():
    assert len(FILES) > 30
    assert not {file.name: found for file in FILES if (found := faults(file.read_text("utf-8")))}
