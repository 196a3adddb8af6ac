"""No output may replace an input, another output, or a file that the user did not name."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..feedback import InputError, some
from ..io import geopackages
from .parameters import Parameter

# Files that are read with another of the same stem.
SIDE_FILES = {
    *(".shp", ".shx", ".dbf", ".prj", ".cpg", ".qix", ".qml", ".csvt", ".tfw", ".wld"),
    *(".tab", ".dat", ".id", ".map", ".mif", ".mid", ".xsd"),
    *(".hdr", ".bip", ".str", ".dtm", ".msh", ".grid.json"),
}
LEDGER = ".orescope-files.json"  # in an output folder: the fingerprints of files that have no tags
REMEDY = "Choose another name for the output."


class Guard:
    """The files that a run reads, and those that it is going to write."""

    def __init__(self, parameters: dict[str, Parameter], values: dict[str, Any]) -> None:
        self.inputs: list[tuple[Path, str | None]] = []  # with the layer, if only one is read
        self.taken: set[str] = set()
        for name, each in parameters.items():
            if each.kind in ("table", "raster", "file", "folder") and not each.is_output:
                for given in (values[name] or []) if each.is_list else [values[name]]:
                    if isinstance(path := getattr(given, "path", given), str | os.PathLike):
                        file = Path(os.fspath(path).partition("|band=")[0])
                        self.inputs.append((file, getattr(given, "layer", None)))

    def claim(self, path: Path, kind: str) -> None:
        """Take a place for an output, unless writing it there would lose something."""
        if path.exists() and not (path.is_dir() if kind == "folder" else path.is_file()):
            raise InputError(f"'{path}' is not a {kind if kind == 'folder' else 'file'}. {REMEDY}")
        if kind == "folder":
            return
        if (place := os.path.normcase(path.resolve())) in self.taken:
            raise InputError(f"'{path}' is also another output of this run. {REMEDY}")
        self.taken.add(place)
        if not path.exists():
            return
        is_database = geopackages.is_database(path)
        for file, layer in self.inputs:
            is_another_layer = is_database and layer and layer.casefold() != path.stem.casefold()
            if file.exists() and file.samefile(path) and not is_another_layer:
                raise InputError(f"'{path}' is also an input of this run. {REMEDY}")
            if file.exists() and _is_part(path.resolve(), file.resolve()):
                raise InputError(f"'{path}' is also a part of an input of this run. {REMEDY}")
        if is_database and kind != "table":
            raise InputError(f"'{path}' is a GeoPackage, and this output is no layer. {REMEDY}")
        if is_database and geopackages.is_reserved(path):
            raise InputError(
                f"'{path}' keeps a raster, styles or projects under the name '{path.stem}'. "
                + REMEDY
            )

    def claim_beside(self, named: Path, moves: dict[Path, Path]) -> None:
        """Take places for the files that were written beside an output, such as its companions."""
        for path in set(moves.values()) - {named}:
            self.claim(path, "file")
            if path.exists() and _is_users_raster(path):
                raise InputError(f"'{named}' would also replace your '{path.name}'. {REMEDY}")

    def claim_folder(self, folder: Path, moves: dict[Path, Path], staged: Path) -> None:
        """Only Orescope's earlier results may be replaced. The new ledger is added to `staged`."""
        ledger, others = {}, []
        with suppress(OSError, ValueError):
            ledger = json.loads((folder / LEDGER).read_text("utf-8"))
        for file, path in sorted(moves.items()):
            self.claim(path, "table" if file.suffix == ".gpkg" else "file")
            if file.suffix == ".samples":
                continue
            name, new = file.relative_to(staged).as_posix(), _fingerprint(file)
            if path.exists() and _fingerprint(path) not in (new, ledger.get(name), None):
                others.append(f"'{name}'")
            if file.suffix != ".tif" or not _own_name(file):
                ledger[name] = new
        if others:
            raise InputError(
                f"The results would replace {some(others)} in '{folder}', which may be your own "
                "work. Nothing was changed. Choose another folder, or move those files out of it."
            )
        if ledger:
            (staged / LEDGER).write_text(json.dumps(ledger, indent=1), "utf-8")

    def left_over(self, folder: Path, series: str) -> list[Path]:
        """An earlier run's rasters of a series that no output replaces, and that no input is."""
        return [
            path
            for path in sorted(folder.glob(series))
            if os.path.normcase(path.resolve()) not in self.taken
            and _own_name(path)
            and not any(file.exists() and file.samefile(path) for file, _ in self.inputs)
        ]


def _is_part(path: Path, file: Path) -> bool:
    """Whether reading `file`, which may be a folder of spectra, also reads `path`."""
    if file.is_dir():
        return path.is_relative_to(file) and path.suffix not in (".gpkg", ".html", ".orescope")
    name, stem = path.name.casefold(), file.stem.casefold()
    if path == file or path.parent != file.parent or not name.startswith(stem):
        return False
    if name.removeprefix(stem) in SIDE_FILES:
        return True
    if name.removeprefix(file.name.casefold()) in (".samples", ".aux.xml", ".ovr", ".xml", ".hdr"):
        return True
    if path.suffix == file.suffix and _own_name(path):
        from ..io.rasters import Raster

        with suppress(InputError):  # the job will say what is wrong with it
            return any(link["file"] == path.name for link in Raster(file).companion_files.values())
    return False


def _own_name(path: Path) -> str | None:
    """The name in a raster that Orescope wrote, and that no other program has saved again."""
    if path.suffix.lower() not in (".tif", ".tiff"):
        return None
    from ..io.rasters import own_name

    return own_name(path)


def _is_users_raster(path: Path) -> bool:
    if path.suffix.lower() == ".vrt":
        from ..io.pictures import SHADE_MARK

        return SHADE_MARK not in path.read_text("utf-8", "replace")
    return path.suffix.lower() in (".tif", ".tiff") and not _own_name(path)


def _fingerprint(path: Path) -> str | None:
    """What two files share if one may replace the other. None if there is nothing to replace."""
    if name := _own_name(path):
        return name.casefold()
    if geopackages.is_database(path):  # whose bytes change with its styles and other layers
        content = geopackages.content(path)
    else:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return content and hashlib.sha256(content.encode()).hexdigest()
