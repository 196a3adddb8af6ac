"""Outputs are written beside their destinations, checked, and only then moved into place."""

from __future__ import annotations

import math
import re
import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsVectorFileWriter,
)

from .guard import Guard
from .layers import RASTERS, Place, copy_layer, is_geopackage, layers_in, open_layer, split
from .reopening import UnsavedEdits, released
from .staging import Staging, move, set_aside, sweep

SMALLEST_DATABASE = 512  # bytes: one page of SQLite
ROOM = 3  # times a layer's size: for itself, for SQLite's journal, and to spare
METADATA_TABLES = """SELECT name, sql FROM staged.sqlite_master
    WHERE name IN ('gpkg_metadata', 'gpkg_metadata_reference')
    AND name NOT IN (SELECT name FROM main.sqlite_master)"""
METADATA_LINK = """INSERT INTO main.gpkg_metadata_reference
    (reference_scope, table_name, md_file_id) VALUES ('table', ?, ?)"""
METADATA_EXTENSION = """INSERT INTO main.gpkg_extensions
    SELECT * FROM staged.gpkg_extensions WHERE table_name = ?"""


@dataclass
class Output:
    kind: str  # "vector", "raster", "file" or "folder"
    path: Path
    layer: str  # its name in a GeoPackage
    staging: Staging

    @property
    def staged(self) -> Path:
        if self.kind == "vector":  # the engine names a GeoPackage's layer after its file
            return self.staging.new / (re.sub(r"[/\\]", "_", self.layer) + ".gpkg")
        return self.staging.new / ("" if self.kind == "folder" else self.path.name)

    @property
    def files(self) -> list[Path]:
        if self.kind != "folder":
            return [self.staged]
        return [file for file in self.staged.rglob("*") if not file.is_dir()]

    @property
    def uri(self) -> str:
        if self.kind != "vector" or not is_geopackage(self.path):
            return str(self.path)
        is_alone = layers_in(self.path) == [self.layer] == [self.path.stem]
        return str(self.path) if is_alone else f"{self.path}|layername={self.layer}"

    def destinations(self) -> dict[Path, Place]:
        """Where each finished file goes, with any that were written beside it."""
        if self.kind == "folder":
            paths = {file: self.path / file.relative_to(self.staged) for file in self.files}
            return {
                file: Place(path, file.stem if is_geopackage(path) else None)
                for file, path in paths.items()
            }
        if self.kind == "vector" and is_geopackage(self.path):
            own = {self.staged: Place(self.path, self.layer)}
        elif self.kind == "vector":
            converted = self.staged.with_name(self.path.name)
            if fault := copy_layer(str(self.staged), converted, self.layer):
                raise OSError(0, fault, str(self.path))
            own = {}
        else:
            own = {self.staged: Place(self.path)}
        beside = (file for file in self.staging.new.iterdir() if file != self.staged)
        return {
            file: Place(self.path.with_name(file.name))
            for file in sorted(beside)
            if not file.name.endswith((".gpkg-wal", ".gpkg-shm"))
        } | own


class Outputs:
    """Whatever has not been committed on leaving is removed."""

    def __init__(
        self,
        inputs: list[tuple[str, str | None]],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self.context, self.feedback = context, feedback
        self.named: dict[str, Output] = {}
        self.stagings: list[Staging] = []
        self.guard = Guard()
        for path, layer in inputs:
            self.guard.protect(Place(Path(path), layer))
        self.guard.protect_model(context)
        self.inputs = list(self.guard.taken)

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, *_: object) -> None:
        for staging in self.stagings:
            staging.close()

    def stage(self, name: str, kind: str, destination: str) -> str:
        """Where the engine is to write an output."""
        path, layer = split(destination)
        if kind == "vector" and not QgsVectorFileWriter.driverForExtension(path.suffix):
            raise QgsProcessingException(
                f"'{destination}' is not a file format that QGIS writes. End it in .gpkg."
            )
        if path.exists() and path.is_dir() != (kind == "folder"):
            raise QgsProcessingException(
                f"'{path}' is {'a folder' if path.is_dir() else 'a file'}. Choose another name for "
                f"{name}."
            )
        self.guard.claim(destination, kind)
        # A file among the parents then fails here, and not once the work is done.
        home = next(
            each
            for each in (path, *path.parents)
            if each.is_dir() or (each != path and each.exists())
        )
        try:
            staging = Staging.create(home)
        except OSError as error:
            raise QgsProcessingException(
                f"Nothing can be written in '{home}' ({error.strerror}). Choose another folder."
            ) from error
        self.named[name] = output = Output(kind, path, layer or path.stem, staging)
        self.stagings.append(staging)
        for kept in sweep(home):
            self.feedback.pushWarning(
                f"An earlier run was stopped while it replaced files. They are safe in '{kept}'."
            )
        return str(output.staged)

    def final(self, staged: str) -> str:
        """Where a staged path is once committed."""
        for output in self.named.values():
            if Path(staged) == output.staged:
                return output.uri
            if output.staged in Path(staged).parents:
                path = output.path / Path(staged).relative_to(output.staged)
                is_shared = is_geopackage(path) and len(layers_in(path)) > 1
                return f"{path}|layername={path.stem}" if is_shared else str(path)
        beside = self.beside(staged)
        return str(beside.path.with_name(Path(staged).name)) if beside else staged

    def beside(self, staged: str) -> Output | None:
        """The raster that a staged file was written beside."""
        rasters = (each for each in self.named.values() if each.kind == "raster")
        return next((each for each in rasters if each.staged.parent == Path(staged).parent), None)

    def commit(self, stale: Sequence[Path] = ()) -> None:
        """Put every output in place, or none. A finished result is never thrown away.

        The `stale` files of an earlier run are removed, unless this run or its model reads them.
        """
        gone = [Place(p) for p in stale if not any(Place(p).overlaps(e) for e, _ in self.inputs)]
        for name, output in self.named.items():
            _check(name, output)
        try:
            places = self._destinations()
            with released([*places.values(), *gone], self.context), ExitStack() as undo:
                for older in (each for path, _ in gone for each in (path, *_describing(path))):
                    folder = next(each for each in self.named.values() if each.path == older.parent)
                    set_aside(older, folder.staging.new, undo)
                _put_in_place(places)
                undo.pop_all()
        except (OSError, QgsProcessingException) as error:
            kept = ", ".join(f"'{staging.keep() / 'new'}'" for staging in self.stagings)
            self.stagings = []
            raise QgsProcessingException(
                f"{_explain(error)} The finished results are in {kept}."
            ) from error
        while self.stagings:
            self.stagings.pop().remove()  # with the files that were replaced

    def _destinations(self) -> dict[Path, Place]:
        """Only now are the files in a folder known, and those that lie beside an output."""
        places, guard = {}, Guard(self.inputs)
        for output in self.named.values():
            for file, place in output.destinations().items():
                guard.refuse_clash(place)
                guard.taken.append((place, "another output of this run"))
                places[file] = place
        return places


def _explain(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    remedy = "Save or discard them" if isinstance(error, UnsavedEdits) else "Close it elsewhere"
    fault = f"'{error.filename}' cannot be written ({error.strerror})"
    return f"{fault}. {remedy}, or choose another name."


def _check(name: str, output: Output) -> None:
    files = output.files
    if not files or not all(file.is_file() and file.stat().st_size for file in files):
        raise QgsProcessingException(
            f"The engine ended without writing {name}. Nothing was changed."
        )
    for file in files:
        if file.suffix.lower() in (*RASTERS, ".gpkg") and not open_layer(str(file)).isValid():
            raise QgsProcessingException(
                f"'{file.name}' was not written whole; the disk may be full. Nothing was changed."
            )


def _put_in_place(places: dict[Path, Place]) -> None:
    additions = {}
    with ExitStack() as undo:
        for file, (path, table) in places.items():
            # A GeoPackage is never replaced: it may hold other layers, styles or a project.
            if table and path.is_file() and path.stat().st_size >= SMALLEST_DATABASE:
                additions[file] = path, table
                continue
            try:
                for stale in _describing(path):
                    if Place(stale) not in places.values():
                        set_aside(stale, file.parent, undo)
                move(file, path, undo)
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(path)) from error
        # QGIS deletes the older layer before it writes the new one, and cannot undo that.
        needed = ROOM * sum(file.stat().st_size for file in additions)
        for path, _ in additions.values():
            if shutil.disk_usage(path.parent).free < needed:
                raise QgsProcessingException(
                    f"The disk has too little room to write into '{path}' safely. Free "
                    f"{math.ceil(needed / 1e6)} MB, or choose another folder."
                )
        for file, (path, table) in additions.items():
            if fault := copy_layer(str(file), path, table):
                raise OSError(0, fault, str(path))
            _copy_metadata(file, path, table)
        undo.pop_all()


def _copy_metadata(file: Path, path: Path, table: str) -> None:
    """QGIS copies a layer without it. It holds the holes' paths, whose lack a plan reports."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as database, database:
        run = database.execute
        run("ATTACH ? AS staged", [str(file)])
        for row in run("SELECT * FROM staged.gpkg_metadata").fetchall():
            for name, creation in run(METADATA_TABLES).fetchall():
                run(creation)
                run(METADATA_EXTENSION, [name])
            added = run("INSERT INTO main.gpkg_metadata VALUES (NULL, ?, ?, ?, ?)", row[1:])
            run(METADATA_LINK, [table, added.lastrowid])


def _describing(path: Path) -> list[Path]:
    """Statistics, overviews, samples, indexes and a CRS that would not fit the new file."""
    stale = [Path(f"{path}{suffix}") for suffix in (".aux.xml", ".ovr", ".samples")]
    if path.suffix.lower() == ".shp" and path.exists():
        stale += map(path.with_suffix, (".qix", ".sbn", ".sbx", ".prj", ".qpj"))
    return stale
