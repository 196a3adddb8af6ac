"""Gather a database's tables: from a workbook's sheets, LAS logs and laboratory certificates."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pandas as pd

from ..data import headers
from ..data.roles import fits
from ..data.table import Table
from ..feedback import InputError, check_file, log, some
from ..io.certificates import MAX_BYTES, read_certificate
from ..io.tables import WORKBOOK_SUFFIXES, TableInput, TableSource, path_of, read_cells, read_table
from ..io.workbooks import sheet_names
from .assaying import sample_column, sample_numbers, with_results
from .problems import Problems

type Files = Sequence[str | Path] | str | Path | None

# For each part: a word of its sheet's usual name, the columns that it needs, and a pair that
# points to another part.
PARTS = {
    "collars": ("collar", ("hole", "x", "y"), ("from", "to")),
    "surveys": ("surv", ("hole", "dip"), ("x", "y")),
    "intervals": ("assay", ("hole", "from", "to"), ("dip", "azimuth")),
}


class Workbook:
    def __init__(self, path: Path) -> None:
        self.path, self.names = path, sheet_names(path)

    @cached_property
    def sheets(self) -> dict[str, Table]:
        """Those that are tables."""
        sheets = {}
        for name in self.names:
            with suppress(InputError):
                title = f"{self.path.name}, sheet {name}"
                sheets[name] = read_table(TableSource(str(self.path), name, title))
        return sheets

    def sheet(self, part: str, is_given: bool) -> Table | None:
        """The sheet that has the part's columns. Of several, that which is named for it."""
        title, needed, barred = PARTS[part]
        found = {
            name: table
            for name, table in self.sheets.items()
            if all(fits(role, table.columns) for role in needed)
            and (title in name.lower() or not all(fits(role, table.columns) for role in barred))
            and not (part == "surveys" and "struct" in name.lower())  # the dips of veins
        }
        named = [name for name in found if title in name.lower()]
        assayed = [name for name in found if any(map(headers.is_element, found[name].columns))]
        # A workbook that is given for a part stands for its first sheet, if that fits.
        first = [name for name in self.names[:1] if name in found and is_given]
        best = first or named or (assayed if part == "intervals" else []) or list(found)
        if len(best) > 1:
            raise InputError(
                f"The sheets {some(best)} of '{self.path.name}' could each hold the {part}. Add "
                "the right sheet to QGIS as a layer, and choose that."
            )
        for name in best:
            log.info("The %s are sheet '%s' of %s.", part, name, self.path.name)
        return found[best[0]] if best else None


def _sheet_of(
    source: TableInput, part: str, is_given: bool, books: dict[Path, Workbook]
) -> Table | None:
    """The part's sheet, if the source is a workbook of several. `books` keeps those opened."""
    path = path_of(source)
    is_settled = is_given and isinstance(source, TableSource) and source.layer
    if not path or path.suffix.lower() not in WORKBOOK_SUFFIXES or not path.exists() or is_settled:
        return None
    book = books[path] = books.get(path) or Workbook(path)
    return book.sheet(part, is_given) if len(book.names) > 1 else None


def read_collar_table(collars: TableInput) -> Table:
    """From a workbook, the sheet that holds them."""
    return _sheet_of(collars, "collars", True, {}) or read_table(collars)


def read_tables(
    collars: TableInput, surveys: TableInput | None, intervals: TableInput | None, las: Files
) -> tuple[Table, Table | None, Table]:
    """What is not given is looked for among the sheets of the collars' workbook."""
    books: dict[Path, Workbook] = {}

    def read(part: str, given: TableInput | None) -> Table | None:
        if given is None:
            return _sheet_of(collars, part, False, books)
        return _sheet_of(given, part, True, books) or read_table(given, part)

    if las and intervals is not None:
        raise InputError("Give either a table of intervals or LAS logs. Run Desurvey for each.")
    collar_table = read("collars", collars)
    interval_table = _stacked(_listed(las)) if las else read("intervals", intervals)
    if collar_table is None or interval_table is None:
        raise InputError(
            "Give the assays or logs: as a table of intervals, as LAS files, or as a sheet of the "
            "collars' workbook."
        )
    columns = interval_table.columns
    if sample_column(interval_table, None) and not (fits("hole", columns) or fits("to", columns)):
        raise InputError(
            f"'{interval_table.name}' has sample numbers, but no holes or depths. If it is a "
            "laboratory's certificate, give it as CERTIFICATES, and give the table of each "
            "sample's hole and depths as INTERVALS."
        )
    return collar_table, read("surveys", surveys), interval_table


def with_certificates(
    table: Table, files: Files, chosen: str | None, problems: Problems, encoding: str | None
) -> Table:
    """The intervals with their samples' results. `chosen` is their column of sample numbers."""
    numbers, certificates = sample_numbers(table, chosen), []
    wanted = set(numbers) - {""}
    for path in _listed(files):
        check_file(path, MAX_BYTES, "a certificate", "Split it.")
        cells, separator = read_cells(path, encoding)
        if not (certificate := read_certificate(cells, path.name, wanted, separator)):
            raise InputError(
                f"No sample of '{table.name}' ({some(sorted(wanted), 3)}) is in '{path.name}'. "
                "Check the sample numbers, or leave that certificate out."
            )
        certificates.append(certificate)
    return with_results(table, numbers, certificates, problems)


def _listed(files: Files) -> list[Path]:
    return [Path(each) for each in ([files] if isinstance(files, str | Path) else files or [])]


def _stacked(paths: list[Path]) -> Table:
    """The logs of several holes as one table, whose rows are numbered straight through."""
    logs = [read_table(path) for path in paths]
    frame = pd.concat([each.frame for each in logs], ignore_index=True)
    return Table(some((each.name for each in logs), 3), frame.set_axis(frame.index + 1))
