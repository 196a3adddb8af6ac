"""Read a laboratory's certificate: results by sample number, under several rows of headings.

Laboratories order those rows as they like (method, analyte, unit, detection limit), so each is
known by what it holds. The column of sample numbers is that which holds the user's numbers.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data import headers
from ..data.headers import loosely
from ..data.margins import with_unit
from ..data.table import Table
from ..feedback import InputError

MAX_BYTES = 64 * 1024**2
HEADER_ROWS = 60


@dataclass(frozen=True)
class Certificate:
    table: Table  # the results as written, under headings such as Au_ppm
    samples: np.ndarray  # each row's number, as `loosely` spells it
    analytes: list[str]  # the headings, in which an analyte repeats for each of its methods


def read_certificate(
    cells: pd.DataFrame, name: str, wanted: Collection[str], separator: str = ""
) -> Certificate | None:
    """`cells` are text, indexed by row number. None if it has none of the wanted samples."""
    cells = cells.fillna("").map(str.strip)
    is_wanted = cells.map(loosely).isin(wanted)
    if not is_wanted.any(axis=None):
        return None
    # Short sample numbers may also be results, or line numbers.
    found = cells.where(is_wanted).nunique()
    likely = found.index[found >= found.max() / 2]
    titled = [c for c in likely if cells[c].head(HEADER_ROWS).str.contains("(?i)samp").any()]
    column = (titled or likely)[0]
    top = cells.iloc[: min(is_wanted[column].to_numpy().argmax(), HEADER_ROWS)]
    top = top.drop(columns=column)

    row = _richest(top, _is_analyte)
    if row is None:
        raise InputError(
            f"'{name}' has no row of elements above its results. Give it a heading such as Au_ppm "
            "over each column."
        )
    units = _richest(top.drop(index=row), lambda cell: _is_unit(cell) and headers.grade_unit(cell))
    stated = top.loc[row if units is None else units].map(lambda cell: cell * _is_unit(cell))
    named = top.loc[row][top.loc[row] != ""]
    analytes = [with_unit(heading, stated[place]) for place, heading in named.items()]

    body = cells[cells.index > max(row, units or row)]
    for number, other in body.loc[~is_wanted[column], named.index].iterrows():
        is_heading = 2 * sum(_is_analyte(cell) or _is_unit(cell) for cell in other) > len(named)
        if is_heading and not (top[named.index] == other).all(axis=1).any():
            raise InputError(
                f"Row {number} of '{name}' starts another heading. Save each certificate as a file "
                "of its own."
            )
    body = body[(body[column] != "") & (body[named.index] != "").any(axis=1)]
    results = body[named.index].set_axis(headers.distinct_names(analytes), axis=1)
    table = Table(name, results.astype(object).mask(results == ""), separator=separator)
    return Certificate(table, body[column].map(loosely).to_numpy(object), analytes)


def _is_analyte(cell: str) -> bool:
    """Au or Au_ppm, but not a method such as Au-AA23."""
    words = headers.split_unit(cell)[0]
    return (
        cell != "NA"
        and bool(headers.element_of(cell))
        and (" " not in cell.replace("-", " ") or len(words) == 1 or bool(headers.grade_unit(cell)))
    )


def _is_unit(cell: str) -> bool:
    others, unit = headers.split_unit(cell)
    return bool(unit) and not others


def _richest(rows: pd.DataFrame, holds: Callable[[str], object]) -> int | None:
    """The row with the most cells that pass a test; of equals, the lowest on the page."""
    counts = rows.map(lambda cell: bool(holds(cell))).sum(axis=1).iloc[::-1]
    return counts.idxmax() if counts.any() else None
