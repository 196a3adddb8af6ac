"""Find a Python for the engine, or fetch one."""

from __future__ import annotations

import hashlib
import http.client
import os
import platform
import re
import shutil
import ssl
import sys
import tempfile
import urllib.request
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from qgis.core import QgsApplication, QgsProcessingException, QgsProcessingFeedback

from .. import engine, process
from ..translation import tr
from .source import Source, without_logins

MINORS = (11, 12, 13)  # every pinned library has wheels for these
RELEASES = "https://github.com/astral-sh/python-build-standalone/releases/download"
CHECKSUMS = Path(__file__).with_name("pythons.sha256")
# Debian's Python lacks ensurepip until python3-venv is installed.
PROBE = (
    "import ensurepip, platform, sqlite3, ssl, sys, venv;"
    "print(sys.version_info[1], platform.machine(), sys.maxsize > 2**32)"
)


@dataclass(frozen=True)
class Computer:
    system: str = sys.platform
    machine: str = platform.machine()
    root: Path = Path("/")
    qgis_python: Path = Path(sys.base_prefix)  # sys.executable may be QGIS itself
    variables: Mapping[str, str] = field(default_factory=lambda: os.environ)

    def installed(self) -> list[Path]:
        """Pythons that outlast an upgrade of QGIS. Only on Linux is the user's PATH passed on."""
        if self.system == "win32":
            known = {name.upper(): Path(value) for name, value in self.variables.items()}
            folders = known["LOCALAPPDATA"] / "Programs/Python", known["PROGRAMFILES"]
            found = [each / f"Python3{minor}/python.exe" for minor in MINORS for each in folders]
        elif self.system == "darwin":
            folders_there = "Library/Frameworks/Python.framework/Versions/3.{}", "opt/homebrew"
            found = [
                self.root / each.format(minor) / f"bin/python3.{minor}"
                for minor in MINORS
                for each in folders_there
            ]
        else:
            names = *(f"python3.{minor}" for minor in MINORS), "python3"
            path = [*map(Path, os.get_exec_path(self.variables)), self.qgis_python / "bin"]
            found = [folder / name for name in names for folder in path if folder.is_absolute()]
        return [each for each in found if each.is_file()]

    def bundled(self) -> list[Path]:
        """OSGeo4W's, also in the standalone installer. That of QGIS.app makes broken venvs."""
        return [self.qgis_python / "python.exe"] if self.system == "win32" else []

    def build(self) -> str:
        """An Intel QGIS may run on Apple silicon, the only Mac that PyTorch is built for."""
        builds = {"win32": "x86_64-pc-windows-msvc", "darwin": "aarch64-apple-darwin"}
        return builds.get(self.system, f"{self.machine}-unknown-{self.system}-gnu")


def choose(
    chosen: str, source: Source, portable: bool, feedback: QgsProcessingFeedback, computer: Computer
) -> Path:
    """`portable` prefers the fetched one, so that a folder of downloads lacks nothing."""
    made_for = re.findall(r"-cp3(\d+)-cp3", " ".join(os.listdir(source.folder)))
    minors = sorted(set(map(int, made_for))) if source.offline and made_for else MINORS
    faults = []

    def fetched() -> Iterator[Path]:
        try:
            yield _fetch(source, feedback, computer)
        except OSError as error:
            faults.append(without_logins(f"It could not be fetched: {error}. "))

    if chosen:
        if (_minor(Path(chosen), feedback, computer) or 0) < MINORS[0]:
            raise QgsProcessingException(
                f"'{chosen}' is not a 64-bit Python 3.11 or later with the venv module. Choose "
                "another, or leave the choice to set-up."
            )
        return Path(chosen)
    order = [iter(computer.installed()), fetched()]
    for candidates in (*(reversed(order) if portable else order), computer.bundled()):
        for python in candidates:
            if _minor(python, feedback, computer) in minors:
                return python
    versions = " or ".join(f"3.{minor}" for minor in minors)
    remedy = (
        "The engine needs a Mac with Apple silicon. On one, install"
        if computer.system == "darwin"
        else "Install"
    )
    raise QgsProcessingException(
        f"No Python {versions} was found. {''.join(faults)}{remedy} Python from python.org (on "
        "Debian or Ubuntu, the python3-venv package), and run set-up again."
    )


def libraries_beside(python: Path) -> Path | None:
    """OSGeo4W keeps its Python's SSL and SQLite in QGIS's bin, where a venv does not look."""
    folder = python.parent.parent.parent / "bin"
    return folder if (folder / "o4w_env.bat").is_file() else None


def _minor(python: Path, feedback: QgsProcessingFeedback, computer: Computer) -> int | None:
    said: list[str] = []
    failure = process.run(python, ["-c", PROBE], feedback, said.append)
    found = re.search(r"^(\d+) (\S+) True$", "".join(said), re.MULTILINE)
    if failure or not found or (computer.system == "darwin" and found[2] != "arm64"):
        return None
    return int(found[1])


def _fetch(source: Source, feedback: QgsProcessingFeedback, computer: Computer) -> Path:
    listed = (line.split() for line in CHECKSUMS.read_text().splitlines())
    checksum, address = next((each for each in listed if computer.build() in each[1]), ("", ""))
    if not address:
        raise OSError(f"there is no build for {computer.build()}")
    archive = source.folder / address.rpartition("/")[2]
    if not _matches(archive, checksum):
        if source.offline:
            raise OSError(f"the folder has no sound copy of {archive.name}")
        feedback.setProgressText(tr("Downloading Python"))
        _download(f"{RELEASES}/{quote(address)}", archive, source, feedback)
        if not _matches(archive, checksum):
            archive.unlink()
            raise OSError("the download was cut short or altered")
    folder = engine.home() / f"python-{checksum[:8]}"
    if not folder.is_dir():
        with tempfile.TemporaryDirectory(dir=engine.home()) as scratch:
            shutil.unpack_archive(archive, scratch)
            os.rename(Path(scratch, "python"), folder)
    return folder / ("python.exe" if computer.system == "win32" else "bin/python3")


def _matches(path: Path, checksum: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum


def _download(url: str, path: Path, source: Source, feedback: QgsProcessingFeedback) -> None:
    context = ssl.create_default_context()  # which trusts nothing in some builds of QGIS
    if trusted := bytes(QgsApplication.authManager().trustedCaCertsPemText()):
        context.load_verify_locations(cadata=trusted.decode())
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler(source.proxies() or None),
        urllib.request.HTTPSHandler(context=context),
    )
    try:
        with opener.open(url, timeout=20) as reply, path.open("wb") as file:
            while chunk := reply.read1(2**18):
                process.heed_cancel(feedback)
                file.write(chunk)
    except http.client.HTTPException as error:
        raise OSError(type(error).__name__) from None
