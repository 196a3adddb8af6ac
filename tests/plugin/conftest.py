"""These tests run in QGIS's own Python, as the toolbox and the modeler do."""

import os
import sys

import pytest
from headless import start_qgis
from qgis.core import QgsProject

start_qgis()

from toolbox import run  # noqa: E402 (Processing must be started first)


def pytest_collection_modifyitems(items):
    """The longest test starts first. Its worker is bound to the next too, so that one is quick."""
    items.sort(key=lambda item: {"test_desktop.py": 0, "test_qt6.py": 1}.get(item.path.name, 2))


@pytest.fixture(autouse=True)
def empty_project():
    yield
    QgsProject.instance().clear()


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    made = run(
        "exampledata", HOLES=16, SAMPLE_LENGTH=10, OUTPUT=str(tmp_path_factory.mktemp("example"))
    )
    return {"COLLARS": made["COLLARS"], "SURVEYS": made["SURVEYS"], "INTERVALS": made["ASSAYS"]}


@pytest.fixture
def stub_engine(tmp_path_factory, monkeypatch):
    """Put a script in the engine's place. It finds the job's arguments in `given`."""

    def install(script):
        path = tmp_path_factory.mktemp("stub") / "python"
        head = "import json, os, subprocess, sys, time\ngiven = json.loads(input())['arguments']"
        path.write_text(f"#!{os.path.realpath(sys.executable)}\n{head}\n{script}\n")
        path.chmod(0o755)
        monkeypatch.setenv("ORESCOPE_PYTHON", str(path))

    return install
