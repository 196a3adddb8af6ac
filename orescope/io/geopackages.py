"""Put a layer into a GeoPackage that exists, so that a failure leaves the file as it was.

The layer is the one that is named after the file.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..feedback import InputError, writing

QGIS_TABLES = ("layer_styles", "qgis_projects")


def is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(
            f"'{path}' cannot be written ({error}). Close it elsewhere and check that the disk "
            "has room, or choose another name."
        ) from error


def _tables(path: Path) -> set[str]:
    """Those of the user, as against the format's own."""
    with _opened(path) as database:
        rows = database.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
        own = "gpkg_", "rtree_", "sqlite_"
        return {name.casefold() for (name,) in rows if not name.startswith(own)}


def is_reserved(path: Path) -> bool:
    """Whether the layer's name is that of a raster, or of one of QGIS's tables."""
    with _opened(path) as database:
        rasters = database.execute(
            "SELECT table_name FROM gpkg_contents WHERE data_type NOT IN ('features', 'attributes')"
        )
        return path.stem.casefold() in (*QGIS_TABLES, *(name.casefold() for (name,) in rasters))


def content(path: Path) -> str | None:
    """The layer's features as text, or None if there is no such layer."""
    if path.stem.casefold() not in _tables(path):
        return None
    import pyogrio.raw

    *_, geometry, columns = pyogrio.raw.read(path, path.stem)
    return repr([each.tolist() for each in (geometry, *columns) if each is not None])


def with_other_layers(new: Path, path: Path) -> Path:
    """A file beside `new` that holds its layer, and everything else that `path` holds."""
    if not (others := _tables(path) - {path.stem.casefold()}):
        return new
    import pyogrio.raw

    draft = new.with_name(f"{new.stem}.merged.gpkg")
    with _opened(path) as database, closing(sqlite3.connect(draft)) as copy:
        database.backup(copy, progress=_never_wait)
    faults = pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError
    with writing(path, *faults), pyogrio.raw.open_arrow(new) as (about, rows):
        shape = {key: about[key] or None for key in ("geometry_name", "geometry_type", "crs")}
        metadata = pyogrio.read_info(new)["layer_metadata"]
        pyogrio.raw.write_arrow(rows, draft, path.stem, "GPKG", **shape, layer_metadata=metadata)
    if not others <= _tables(draft):  # pyogrio starts afresh if it cannot open a file
        raise InputError(f"No layer can be added to '{path}'. Choose another name for the output.")
    return draft


def overwrite(path: Path, draft: Path) -> None:
    """In one transaction, of which programs that have the file open are told."""
    with _opened(path) as database, closing(sqlite3.connect(draft)) as source:
        source.backup(database, progress=_never_wait)


def _never_wait(status: int, *_: int) -> None:
    """A backup would try for ever on a locked file."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("it is locked")
