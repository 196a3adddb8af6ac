"""The ZIP meets the QGIS plugin repository's rules, and pip installs a working engine."""

import configparser
import json
import os
import re
import runpy
import shutil
import sys
import zipfile

import pytest
from support import ROOT, call, with_kernels

import orescope

NEEDED = "name description version qgisMinimumVersion author email about tracker repository"
KINDS = ".py .pyi .txt .md .html .svg .png .model3 .ts .qm .sha256 .toml .json .npz .typed"


def files_in(folder):
    found = (file for file in folder.rglob("*.*") if "__pycache__" not in file.parts)
    return {file.relative_to(folder) for file in found}


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip")
    runpy.run_path(ROOT / "scripts/build_zip.py")["build"](path := folder / "plugin.zip")
    assert path.stat().st_size < 25e6
    with zipfile.ZipFile(path) as archive:
        assert all(re.match(r"orescope_qgis/[^.]", name) for name in archive.namelist())
        archive.extractall(folder)
    return folder / "orescope_qgis"


def test_the_zip_is_whole_and_holds_nothing_forbidden(plugin):
    metadata = configparser.ConfigParser()
    metadata.read(plugin / "metadata.txt", "utf-8")
    general = metadata["general"]
    assert all(general[name] for name in NEEDED.split())
    assert general["version"] == orescope.__version__
    assert all((plugin / name).is_file() for name in ("LICENSE", "__init__.py", general["icon"]))
    assert {file.suffix for file in plugin.rglob("*")} <= {"", *KINDS.split()}
    for folder in ("algorithms", "bridge", "ui", "orescope", "resources", "i18n", "docs"):
        assert files_in(plugin / folder) == files_in(ROOT / folder)


@pytest.mark.long
def test_bandit_and_detect_secrets_find_nothing(plugin):
    # The repository lets an upload waive these two: asserts, and NumPy generators called `random`.
    call(sys.executable, "-m", "bandit", "--quiet", "--skip=B101,B311", "--recursive", plugin)
    scan = "-m", "detect_secrets", "--cores=1", "scan", "--all-files", "--no-verify"
    assert json.loads(call(sys.executable, *scan, cwd=plugin))["results"] == {}


def test_the_manuals_links_lead_somewhere(plugin):
    for page in (plugin / "README.md", *plugin.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_pip_installs_a_package_that_runs_the_documented_script(plugin, tmp_path):
    source = shutil.copytree(plugin, tmp_path / "source")
    author = "-c", "user.name=Test", "-c", "user.email=test@example.org"
    for step in (["init"], ["add", "."], [*author, "commit", "--message=All"]):
        call("git", *step, cwd=source)
    pip = sys.executable, "-m", "pip"
    call(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    (wheel,) = tmp_path.glob("*.whl")
    for name, origin in {"wheel": wheel, "git": f"git+{source.as_uri()}"}.items():
        call(*pip, "install", "--no-deps", "--no-compile", "--target", tmp_path / name, origin)
        assert files_in(tmp_path / name / "orescope") == files_in(ROOT / "orescope")
    (metadata,) = tmp_path.glob("wheel/*.dist-info/METADATA")
    needs = re.findall(r"Requires-Dist: ([^;\n]+)", metadata.read_text("utf-8"))
    assert any(each.startswith("torch") for each in needs)
    assert all(re.fullmatch(r"[\w-]+>=[\d.]+", each) for each in needs)

    # The two installs hold the same bytes, so one run of the script speaks for both.
    for file in files_in(ROOT / "orescope"):
        wheel, git = (tmp_path / name / "orescope" / file for name in ("wheel", "git"))
        assert wheel.read_bytes() == git.read_bytes()
    *_, script = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S
    )
    elsewhere = os.environ | {"PYTHONPATH": str(with_kernels(tmp_path / "wheel"))}
    printed = call(sys.executable, "-c", script, cwd=tmp_path, env=elsewhere)
    assert re.fullmatch(r"[1-9] targets, with a blind AUC of 0\.9\d\n", printed)
    assert (tmp_path / "porphyry/targets.html").is_file()
