"""Read tables and vector layers as people save them, and write layers."""

import csv
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, TextIO

import geopandas
import numpy as np
import pandas as pd
import pyogrio
import shapely
from pyproj import CRS

from ..data.headers import distinct_names, is_label, key
from ..data.margins import without_margins
from ..data.roles import fits
from ..data.table import Table
from ..feedback import InputError, check_limit, log, writing
from .las import check_las, las_intervals
from .layouts import MOST_HEADER_ROWS, gslib_layout, head_of, layout_of, separator_of
from .text import open_text, read_text
from .unread import refuse_unread
from .workbooks import read_sheet

TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".gslib", ".out", ".xyz", ".prn"}
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm"}
PART_ROWS = 200_000
MAX_FEATURES = 20_000_000
_FORMULA = r"(?!-[\d.]+$)[=+\-@\t\r]"


@dataclass(frozen=True)
class TableSource:
    """A file, and what the user set for it in QGIS."""

    path: str
    layer: str | None = None
    name: str | None = None
    crs: str | None = None
    coordinates: list[str] | None = None  # the x, y and perhaps z column of a text file
    encoding: str | None = None
    chosen: dict[str, str] | None = None  # columns by role


type TableInput = TableSource | Table | pd.DataFrame | str | Path


def path_of(given: TableInput) -> Path | None:
    """None for a table that is in memory."""
    path = given.path if isinstance(given, TableSource) else given
    return Path(path) if isinstance(path, str | Path) else None


def encoding_of(given: TableInput | None) -> str | None:
    """That which the user stated, if any."""
    return given.encoding if isinstance(given, TableSource) else None


def read_table(given: TableInput, name: str = "the table") -> Table:
    """From a file, or from a frame, which messages call `name`."""
    if isinstance(given, Table):
        return given
    if isinstance(given, pd.DataFrame):
        return without_margins(Table.from_frame(given, name))
    source = given if isinstance(given, TableSource) else TableSource(str(given))
    path = Path(source.path)
    name = source.name or path.name
    if not path.exists():
        raise InputError(f"There is no file '{path}'. Check the path.")
    if path.suffix.lower() in TEXT_SUFFIXES:
        with open_text(path, name, source.encoding) as text:
            table = _read_delimited(text, name)
    elif path.suffix.lower() in WORKBOOK_SUFFIXES:
        table = _read_workbook(path, source.layer, name)
    elif path.suffix.lower() == ".las":
        check_las(path, name)
        table = las_intervals(read_text(path, name, source.encoding), name)
    else:
        table = _read_layer(path, source.layer, name, source.encoding)
    if not len(table := without_margins(table)):
        raise InputError(f"'{name}' has no rows. Check its filter or selection, or choose another.")
    if table.geometry is None and "WKT" in table.columns:  # as GIS programs save geometry in text
        written = np.where(table.labels("WKT") == "", np.array(None), table.labels("WKT"))
        geometry = shapely.from_wkt(written, on_invalid="ignore")
        table = replace(table, frame=table.frame.drop(columns="WKT"), geometry=geometry)
    if source.coordinates and not (source.chosen or {}).keys() & {"x", "y"}:
        xyz = np.column_stack([table.numbers(table.column(axis)) for axis in source.coordinates])
        table = replace(table, geometry=shapely.points(xyz))
    crs = CRS(source.crs) if source.crs else table.crs
    return replace(table, crs=crs, chosen=source.chosen or {})


def with_reading(given: TableInput, encoding: str | None, chosen: dict[str, str]) -> TableInput:
    """The same input, to be read in this encoding and with these columns in their roles."""
    if isinstance(given, Table | pd.DataFrame):
        return replace(read_table(given), chosen=chosen)
    source = given if isinstance(given, TableSource) else TableSource(str(given))
    return replace(source, encoding=encoding or source.encoding, chosen=chosen)


def read_cells(path: Path, encoding: str | None = None) -> tuple[pd.DataFrame, str]:
    """A text file or a first sheet as text, by row number, with no header; and its separator."""
    if not path.exists():
        raise InputError(f"There is no file '{path}'. Check the path.")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        rows, separator = _texts(read_sheet(path, None, path.name)), ""
    else:
        lines = read_text(path, path.name, encoding).split("\n")
        separator = separator_of(head_of(lines[:MOST_HEADER_ROWS]))
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"'{path.name}' is not a table ({error}). Save it as CSV.") from error
    cells = pd.DataFrame(dict(enumerate(zip_longest(*rows, fillvalue=""))))
    return cells.set_axis(cells.index + 1), separator


def _texts(rows: list[list[object]]) -> list[list[str]]:
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def _read_delimited(text: TextIO, name: str) -> Table:
    lines, start = list(islice(text, MOST_HEADER_ROWS)), 0
    following = iter(text.readline, "")  # a file that is iterated over cannot tell its place
    layout = gslib_layout(lines)
    separator = r"\s+" if layout else separator_of(head_of(lines))
    try:
        text.seek(0)
        if layout:
            top = [line.split() for line in head_of(lines[layout.start :])]
            list(islice(following, layout.start))
        else:
            top = list(csv.reader(head_of(lines), delimiter=separator, skipinitialspace=True))
            layout = layout_of(top, name)
            top = top[layout.start :]
            list(islice(csv.reader(following, delimiter=separator), layout.start))
        start, top = layout.start, [layout.names, *top]
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            body = _parsed(
                text,
                _textual(top),
                sep=separator,
                names=range(max(map(len, top)) + 1),
                index_col=False,
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
            )
    except (csv.Error, pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + start), str(error).strip())
        raise InputError(
            f"'{name}' is not a regular table ({cause}). Look there for a stray separator or "
            "an unclosed quotation mark."
        ) from error
    overflow = body.iloc[:, len(layout.names) :].notna().any(axis=1)
    if overflow.any():
        raise InputError(
            f"Row {overflow.argmax() + start + 1} of '{name}' has more cells than the header has "
            "names. Quote any cell that holds the separator, or name the extra column."
        )
    return replace(layout, names=list(map(_from_text, layout.names))).table(name, body, separator)


def _parsed(text: TextIO, textual: list[int], **options: Any) -> pd.DataFrame:
    """In parts, whose text is made compact at once. A column holds text, or else only numbers."""
    start, kinds = text.tell(), dict.fromkeys(textual, object)
    reader = pd.read_csv(text, dtype=kinds, chunksize=PART_ROWS, low_memory=False, **options)
    parts = [{column: _compact(cells) for column, cells in part.items()} for part in reader]
    if mixed := [c for c in parts[0] if len({part[c].dtype.kind for part in parts}) > 1]:
        text.seek(start)
        return _parsed(text, textual + mixed, **options)
    columns = {}
    for column in list(parts[0]):
        pieces = [part.pop(column) for part in parts]
        is_text = isinstance(pieces[0], pd.Categorical)
        columns[column] = (pd.api.types.union_categoricals if is_text else np.concatenate)(pieces)
    return pd.DataFrame(columns, copy=False)


def _compact(cells: pd.Series) -> np.ndarray | pd.Categorical:
    if cells.dtype.kind in "fi":
        return cells.to_numpy(float)
    codes, written = pd.factorize(cells.to_numpy())
    merged, distinct = pd.factorize(np.array([_from_text(str(cell)) for cell in written], object))
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], pd.Index(distinct, "str"))


def as_text(cell: str) -> str:
    """With an apostrophe, if a spreadsheet would take it for a formula. Reading undoes it."""
    return f"'{cell}" if re.match(_FORMULA, cell) else cell


def _from_text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and re.match(_FORMULA, cell[1:]) else cell


def _textual(top: list[list[str]]) -> list[int]:
    """The columns to keep as written, so that 007 is not 7. Decimals read faster as numbers."""
    header, *rows = top
    plain = {
        index
        for index, name in enumerate(header)
        if not is_label(name)
        and key(name) != "name"
        and not fits("hole", [name])
        and any(
            re.fullmatch(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,})|\d{4,}\.\d+)", cell)
            for row in rows
            for cell in row[index : index + 1]
        )
    }
    return [index for index in range(max(map(len, top)) + 1) if index not in plain]


def _read_workbook(path: Path, sheet: str | None, name: str) -> Table:
    rows = read_sheet(path, sheet, name)
    layout = layout_of(_texts(rows[:MOST_HEADER_ROWS]), name)
    body = pd.DataFrame(dict(enumerate(zip_longest(*rows[layout.start :]))), dtype=object)
    body = body.reindex(columns=range(max(body.shape[1], len(layout.names))))
    return layout.table(name, body.infer_objects())


def _read_layer(path: Path, layer: str | None, name: str, encoding: str | None) -> Table:
    suffix = path.suffix.lower()
    try:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # GDAL's own
            names = [found for found, _ in pyogrio.list_layers(path) if found != "layer_styles"]
            if layer is None and len(names) != 1:
                raise InputError(f"'{name}' holds the layers {', '.join(names)}. Choose one.")
            count = pyogrio.read_info(path, layer or names[0])["features"]
            check_limit(f"'{name}' has", count, "features", MAX_FEATURES, "Select a part of it.")
            encoding = encoding if suffix in (".shp", ".dbf") else None
            frame = pyogrio.read_dataframe(path, layer or names[0], encoding, fid_as_index=True)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        refuse_unread(path)
        raise InputError(
            f"'{name}' cannot be read ({error}). Save it as a GeoPackage or CSV."
        ) from error
    words = [*frame.columns, *frame.select_dtypes("str").head(5000).to_numpy().ravel()]
    if garbled := next((word for word in words if "\ufffd" in str(word)), None):
        log.warning("'%s' has garbled text, as '%s'. Set its encoding in QGIS.", name, garbled)
    return Table.of(frame, name)


def clear_of(frame: pd.DataFrame, taken: Iterable[str]) -> pd.DataFrame:
    """With a number after each column whose name is taken, as by a result."""
    names = distinct_names(list(frame.columns), tuple(taken))
    for old, new in zip(frame.columns, names, strict=True):
        if old != new:
            log.info("Column '%s' is written as '%s', as its name is taken.", old, new)
    return frame.set_axis(names, axis=1)


def write_layer(
    path: Path,
    frame: pd.DataFrame,
    geometry: np.ndarray | None = None,
    kind: str = "",
    crs: CRS | None = None,
    metadata: dict[str, str] | None = None,
) -> None:
    """Write a GeoPackage of one layer, named after the file, with geometry of the given kind."""
    frame = clear_of(frame, ("fid", "geom", "geometry")).reset_index(drop=True)
    geometry = geometry if kind or geometry is None else _of_one_kind(geometry)
    if geometry is not None:
        frame = geopandas.GeoDataFrame(frame, geometry=geopandas.array.GeometryArray(geometry, crs))
    faults = pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError
    with writing(path, *faults), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")  # a mine grid has none
        pyogrio.write_dataframe(
            frame,
            path,
            path.stem,
            "GPKG",
            geometry_type=kind or None,
            layer_metadata=metadata or None,
        )
        # The index is written last, and GDAL only logs a failure there.
        abilities = pyogrio.read_info(path, path.stem)["capabilities"]
        if geometry is not None and not abilities["fast_spatial_filter"]:
            raise pyogrio.errors.DataSourceError("it is cut short")


def write_features(
    path: Path, layer: geopandas.GeoDataFrame, kind: str, metadata: dict[str, str] | None = None
) -> None:
    columns = pd.DataFrame(layer.drop(columns=layer.geometry.name))
    write_layer(path, columns, layer.geometry.to_numpy(), kind, layer.crs, metadata)


def _of_one_kind(geometry: np.ndarray) -> np.ndarray:
    """A shapefile mixes single and multiple parts, which a GeoPackage layer cannot."""
    kinds, whole = shapely.get_type_id(geometry), geometry.copy()
    for single, multiple, gather in (
        (0, 4, shapely.multipoints),
        (1, 5, shapely.multilinestrings),
        (3, 6, shapely.multipolygons),
    ):
        if multiple in kinds and single in kinds:
            whole[kinds == single] = gather(geometry[kinds == single, None])
    return whole
