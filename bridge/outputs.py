"""Outputs are written beside their destinations, checked, and only then moved into place."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsProcessingException,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

RASTERS = (".tif", ".tiff")
STALE = (".aux.xml", ".ovr")  # would describe the raster that was replaced
_IN_GEOPACKAGE = re.compile(
    r"""ogr:dbname='(.+)' table="(.+?)".*|(.+\.gpkg)\|layername=(.+)""", re.I
)


@dataclass
class Output:
    kind: str  # "vector", "raster", "file" or "folder"
    path: Path
    layer: str  # its name in a GeoPackage
    staged: Path

    @property
    def is_geopackage(self) -> bool:
        return self.kind == "vector" and self.path.suffix.lower() == ".gpkg"

    @property
    def files(self) -> list[Path]:
        if self.kind != "folder":
            return [self.staged]
        return [file for file in self.staged.rglob("*") if not file.is_dir()]

    @property
    def uri(self) -> str:
        shares_file = self.is_geopackage and _layers_in(self.path) != [self.layer]
        return f"{self.path}|layername={self.layer}" if shares_file else str(self.path)


def _layers_in(path: Path) -> list[str]:
    found = QgsProviderRegistry.instance().querySublayers(str(path)) if path.is_file() else []
    return [layer.name() for layer in found if layer.name() != "layer_styles"]


def open_layer(uri: str) -> QgsRasterLayer | QgsVectorLayer:
    if uri.lower().endswith(RASTERS):
        return QgsRasterLayer(uri, "", "gdal", QgsRasterLayer.LayerOptions(False))
    return QgsVectorLayer(uri, "", "ogr", QgsVectorLayer.LayerOptions(False))


class Outputs(ExitStack):
    """Whatever has not been committed on leaving is removed."""

    def __init__(self, inputs: list[tuple[str, str | None]]) -> None:
        super().__init__()
        self.inputs = inputs
        self.named: dict[str, Output] = {}

    def stage(self, name: str, kind: str, destination: str) -> str:
        """Where the engine is to write an output."""
        match = _IN_GEOPACKAGE.fullmatch(destination) if kind == "vector" else None
        path = Path(os.path.realpath((match[1] or match[3]) if match else destination))
        layer = (match[2] or match[4]) if match else path.stem
        if kind == "raster" and path.suffix.lower() not in RASTERS:
            raise QgsProcessingException(
                f"'{path.name}' must be a GeoTIFF, which keeps levels and names. End it in .tif."
            )
        if kind == "vector" and not QgsVectorFileWriter.driverForExtension(path.suffix):
            raise QgsProcessingException(
                f"'{destination}' is not a file format that QGIS writes. End it in .gpkg."
            )
        if path.exists() and path.is_dir() != (kind == "folder"):
            raise QgsProcessingException(
                f"'{path}' is {'a folder' if path.is_dir() else 'a file'}. Choose another name for "
                f"{name}."
            )
        # A file among the parents then fails here, and not once the work is done.
        home = next(
            each
            for each in (path, *path.parents)
            if each.is_dir() or (each != path and each.exists())
        )
        try:
            folder = Path(tempfile.mkdtemp(prefix=".orescope-", dir=home))
        except OSError as error:
            raise QgsProcessingException(
                f"Nothing can be written in '{home}' ({error.strerror}). Choose another folder."
            ) from error
        self.callback(shutil.rmtree, folder, ignore_errors=True)
        (folder / "new").mkdir()
        # The engine names a GeoPackage's layer after its file.
        staged = (
            folder
            / "new"
            / {"folder": "", "vector": re.sub(r"[/\\]", "_", layer) + ".gpkg"}.get(kind, path.name)
        )
        output = Output(kind, path, layer, staged)
        self._refuse_clash(path, layer if output.is_geopackage else None)
        self.named[name] = output
        return str(staged)

    def _refuse_clash(self, path: Path, layer: str | None) -> None:
        others = [
            (str(each.path), each.layer if each.is_geopackage else None)
            for each in self.named.values()
        ]
        for role, used in (("an input", self.inputs), ("another output", others)):
            for other, other_layer in used:
                same = (
                    path.samefile(other)
                    if path.exists() and os.path.exists(other)
                    else path == Path(other)
                )
                if same and not (
                    layer and other_layer and layer.casefold() != other_layer.casefold()
                ):
                    raise QgsProcessingException(
                        f"'{path}' is also {role} of this run. Choose another name for the output."
                    )

    def final(self, staged: str) -> str:
        """Where a staged path is once committed."""
        for output in self.named.values():
            if Path(staged) == output.staged:
                return output.uri
            if output.staged in Path(staged).parents:
                return str(output.path / Path(staged).relative_to(output.staged))
        return staged

    def commit(self) -> None:
        moves: dict[Path, Path] = {}
        additions = []
        for name, output in self.named.items():
            _check(name, output)
            if output.is_geopackage and (output.path in moves or _layers_in(output.path)):
                additions.append(output)  # the file's other layers stay, and QGIS may have it open
            elif output.kind == "folder":
                for file in output.files:
                    destination = output.path / file.relative_to(output.staged)
                    self._refuse_clash(destination, None)
                    moves[destination] = file
            elif output.kind == "vector" and not output.is_geopackage:
                _copy_layer(output, output.staged.with_name(output.path.name))
                converted = set(output.staged.parent.iterdir()) - set(
                    output.staged.parent.glob("*.gpkg*")
                )
                moves |= {output.path.with_name(file.name): file for file in converted}
            else:  # with any file that the engine wrote beside it
                moves |= {
                    output.path.with_name(file.name): file
                    for file in output.staged.parent.iterdir()
                    if file != output.staged
                }
                moves[output.path] = output.staged
        with ExitStack() as undo:
            try:
                for destination, file in moves.items():
                    _move(file, destination, undo)
            except OSError as error:
                raise QgsProcessingException(
                    f"'{destination}' cannot be written ({error.strerror}). Close it, or choose "
                    "another name."
                ) from error
            for output in additions:
                _copy_layer(output, output.path)
            undo.pop_all()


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


def _move(file: Path, destination: Path, undo: ExitStack) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    for suffix in ("", *STALE):
        older, aside = Path(f"{destination}{suffix}"), Path(f"{file}{suffix}.older")
        if older.is_file():
            os.replace(older, aside)
            undo.callback(os.replace, aside, older)
    os.replace(file, destination)
    undo.callback(destination.unlink)


class _AsText(QgsVectorFileWriter.FieldValueConverter):
    """Put an apostrophe before text that a spreadsheet would take for a formula."""

    def convert(self, index: int, value: object) -> object:
        is_formula = isinstance(value, str) and re.match(r"(?!-[\d.]+$)[=+\-@\t\r]", value)
        return f"'{value}" if is_formula else value


def _copy_layer(output: Output, path: Path) -> None:
    layer, options = open_layer(str(output.staged)), QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName = (
        QgsVectorFileWriter.driverForExtension(path.suffix),
        output.layer,
    )
    options.fileEncoding = "UTF-8"
    options.attributes = layer.attributeList()[1:]  # without the feature id
    if output.is_geopackage:
        options.actionOnExistingFile = (
            QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        )
    elif options.driverName == "CSV":
        options.fieldValueConverter = as_text = _AsText()  # noqa: F841 (QGIS does not keep it alive)
    if options.driverName == "CSV" and layer.isSpatial():
        options.layerOptions = [
            "GEOMETRY=AS_XYZ"
            if layer.geometryType() == Qgis.GeometryType.Point
            else "GEOMETRY=AS_WKT"
        ]
    error, message, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(path), QgsCoordinateTransformContext(), options
    )
    if error:
        raise QgsProcessingException(f"'{output.path}' cannot be written: {message}")
