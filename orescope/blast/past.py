"""Read the past blasts that a model learns from."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from ..data.headers import split_unit
from ..data.table import Table
from ..feedback import InputError, check_limit, log, some
from ..io.tables import TableInput, read_table
from .blasts import INPUTS, POWDER, ROCK, STRENGTH, Blasts
from .columns import (
    DESIGN,
    GIVING_INPUTS,
    READ_AS,
    Column,
    Columns,
    chosen,
    for_kuz_ram,
    headings_of,
    needed,
    only,
    sources,
)
from .curves import SIZE_NAMES
from .headings import QUANTITIES, quantity_of, size_in
from .outliers import find_outliers
from .records import MOST_WARNINGS, BlastRows, site_key
from .validation import FOLDS

FEWEST, MOST = 15, 20_000
MOST_SITES = 500


def read_blasts(
    table: TableInput,
    field: str | None = None,
    fields: list[str] | None = None,
    site_field: str | None = None,
    read_as: str | None = None,
    density: float | None = None,
    diameter: float | None = None,
    for_calibration: bool = False,
) -> Blasts:
    """Past blasts from a DataFrame or a file. Each faulty row is logged and left out.

    Parameters
    ----------
    table
        A row for each blast, with units in the headings, such as `Burden (ft)`.
    field, fields, site_field
        The columns of x50 or P80, of the inputs and of the site, if they are not recognised.
    read_as
        Corrects headings, as `x50 = cm; V = burden ft`.
    density
        Of the rock, in t/m3, for a powder factor per tonne.
    diameter
        Of the holes, in mm, if the table has only ratios.
    for_calibration
        Take whichever inputs the table has, as Kuz-Ram needs few. A table of under 15 rows is
        always read in this way.
    """
    past = PastBlasts.read(
        table, field, fields, site_field, read_as, density, diameter, for_calibration
    )
    for doubt in past.doubts:
        log.warning(doubt)
    return past.blasts


@dataclass(frozen=True)
class PastBlasts:
    """With what a report tells of their table."""

    blasts: Blasts
    doubts: list[str]
    records: BlastRows
    id_column: str | None

    @classmethod
    def read(
        cls,
        source: TableInput,
        target_field: str | None,
        fields: list[str] | None,
        site_field: str | None,
        read_as: str | None,
        density: float | None,
        diameter: float | None = None,
        for_calibration: bool = False,
    ) -> PastBlasts:
        table = read_table(source)
        remedy = "Select the latest, or those of one site."
        check_limit(f"'{table.name}' has", len(table), "blasts", MOST, remedy)
        headings = headings_of(table, read_as)
        size_name, size = _measured(table, headings, target_field)
        site_column = table.column(site_field) if site_field else _name(table, headings, "site")
        id_column = _name(table, headings, "blast")
        headings = {c: h for c, h in headings.items() if c not in (site_column, size.name)}
        names, used = _inputs(table, headings, fields, for_calibration or len(table) < FEWEST)
        extras = (*DESIGN, *SIZE_NAMES.values())
        records = BlastRows.of(table, headings, used | {size_name: size}, names, density, extras)
        if diameter is not None:
            _give_diameter(records, names, diameter)
        share = next(share for share, name in SIZE_NAMES.items() if name == size_name)
        blasts, doubts = _past_blasts(records, names, share, site_column, id_column)
        columns = {
            quantity: asdict(column)
            for quantity, column in records.columns.items()
            if quantity not in SIZE_NAMES.values()
        }
        layout = {"columns": columns, "site_column": site_column, "density": density}
        return cls(replace(blasts, layout=layout), doubts, records, id_column)


def _name(table: Table, headings: dict[str, str], quantity: str) -> str | None:
    return next((column.name for column in only(table, headings, quantity).values()), None)


def _measured(table: Table, headings: dict[str, str], field: str | None) -> tuple[str, Column]:
    """Which size is learned, and its column."""
    if not (field := field or _name(table, headings, "x50") or _name(table, headings, "P80")):
        raise InputError(
            f"'{table.name}' has no column named x50 or P80. Say which holds the measured size "
            f"{READ_AS}, as 'my column = x50 cm'."
        )
    target = table.column(field)
    heading = headings.get(target, target)
    if (meant := size_in(heading)) not in SIZE_NAMES.values():
        raise InputError(
            f"Column '{target}' of '{table.name}' is the {meant}. Choose the column of measured "
            f"x50 or P80, or, if this is it, write '{target} = x50' {READ_AS}."
        )
    unit = split_unit(heading)[1]
    return meant, Column(target, "" if unit == "percent" else unit)  # as in `80% passing`


def _inputs(
    table: Table, headings: dict[str, str], fields: list[str] | None, for_calibration: bool
) -> tuple[tuple[str, ...], Columns]:
    """The inputs to use, and the columns that give them."""
    apart = ("site", "blast", *SIZE_NAMES.values())
    headings = {c: h for c, h in headings.items() if quantity_of(h) not in apart}
    if fields:
        columns = only(table, headings, "density") | chosen(table, headings, fields)
        names = tuple(name for name in INPUTS if name == POWDER or sources(name, columns))
    else:
        columns = only(table, headings, *GIVING_INPUTS, *[ROCK, STRENGTH] * for_calibration)
        names = INPUTS
    if for_calibration:
        names = for_kuz_ram(columns)
    remedy = (
        ""
        if fields or for_calibration
        else " To train without it, choose the input fields yourself."
    )
    used = needed(table, columns, names, remedy)
    taken = {column.name for column in used.values()}
    if idle := set(map(table.column, fields or [])) & set(headings) - taken:
        raise InputError(
            f"Field(s) {some(sorted(idle))} of '{table.name}' give no input with the others "
            "chosen. Add the burden, of which lengths are taken as ratios, or leave them out."
        )
    return names, used


def _give_diameter(records: BlastRows, names: tuple[str, ...], millimetres: float) -> None:
    known = QUANTITIES["diameter"]
    if not known.least <= millimetres / 1000 <= known.most:
        raise InputError(f"The hole diameter cannot be {millimetres:g} mm. Give it in millimetres.")
    if "burden / diameter" not in names:
        raise InputError(
            f"'{records.table.name}' has no burden / diameter, so a hole diameter does not give "
            "the size of its patterns. Add a column of burden or of bench height."
        )
    if not (is_unsized := np.isnan(records.burden)).any():
        log.warning("The table gives the size of every blast, so the hole diameter is not used.")
    given = records.values.get("diameter", np.nan)
    records.values["diameter"] = np.where(is_unsized, millimetres / 1000, given)


def _past_blasts(
    records: BlastRows,
    names: tuple[str, ...],
    share: float,
    site_column: str | None,
    id_column: str | None,
) -> tuple[Blasts, list[str]]:
    """The blasts to learn from, and a caution for each that stands apart but is kept."""
    table = records.table
    labels = table.labels(site_column) if site_column else np.full(len(table), "", object)
    for row in np.flatnonzero((labels == "") & (labels != "").any()):
        records.add_fault(row, f"'{site_column}' is empty")
    rows = np.flatnonzero(records.is_sound)
    slips, doubts = find_outliers(_sound_blasts(records, names, share, site_column, id_column))
    for index, fault in slips.items():
        records.add_fault(rows[index], f"{fault}, as if a decimal point had slipped")
    blasts = _sound_blasts(records, names, share, site_column, id_column)
    records.warn("are left out")
    blasts = replace(blasts, shortfall=_shortfall(records, blasts, id_column))
    if len(blasts) >= FEWEST and not np.ptp(blasts.measured):
        raise InputError(
            f"Column '{records.columns[blasts.size_name].name}' of '{table.name}' has one value in "
            "every row, so there is nothing to learn. Choose the column of measured fragment sizes."
        )
    cautions = [
        f"Row {table.rows[rows[index]]}: {doubt}. It is kept, so check it."
        for index, doubt in doubts.items()
    ]
    if rest := [table.rows[rows[index]] for index in doubts][MOST_WARNINGS:]:
        cautions[MOST_WARNINGS:] = [f"Also rows {some(rest, 1000)}."]
    return blasts, cautions + _doubts(records, blasts)


def _doubts(records: BlastRows, blasts: Blasts) -> list[str]:
    rows, found = records.table.rows[records.is_sound], []
    reasons = records.pattern().overfilled()
    if (is_overfilled := reasons != "").any():
        found.append(
            f"Row(s) {some(rows[is_overfilled])} are kept, but check them. In row "
            f"{rows[is_overfilled][0]}, {reasons[is_overfilled][0]}."
        )
    if (
        is_odd := ~np.isnan(records.uniformity[records.is_sound]) & np.isnan(blasts.uniformity)
    ).any():
        found.append(
            f"In row(s) {some(rows[is_odd])}, P80 and x50 fit no curve, so they are not used for "
            "the uniformity. Check that P80 is the larger, and that each has the right unit."
        )
    return found


def _sound_blasts(
    records: BlastRows,
    names: tuple[str, ...],
    share: float,
    site_column: str | None,
    id_column: str | None,
) -> Blasts:
    table = records.table
    labels, ids = (
        (table.labels(column) if column else np.full(len(table), "", object))[records.is_sound]
        for column in (site_column, id_column)
    )
    if not (count := records.is_sound.sum()):
        raise InputError(
            f"'{table.name}' has no usable blast. Correct these: {some(records.fault_lines(), 5)}."
        )
    site = pd.factorize(np.array([site_key(label) for label in labels], object))[0]
    sites = tuple(labels[np.unique(site, return_index=True)[1]])
    if count >= FEWEST and len(sites) > min(count / 2, MOST_SITES):
        raise InputError(
            f"Column '{site_column}' of '{table.name}' names {len(sites):,} sites for {count:,} "
            f"blasts; there can be {min(count // 2, MOST_SITES)}. Choose the column that names "
            "each blast's mine or pit."
        )
    blasts = records.blasts(names, site, sites, share)
    # Each site numbers its own blasts. Where there is no id, the same inputs are the same blast.
    keys = [
        f"{at} id {site_key(name)}" if name else f"{at} design {design}"
        for at, name, design in zip(site, ids, blasts.designs(), strict=True)
    ]
    return replace(blasts, ids=pd.factorize(np.array(keys, object))[0])


def _shortfall(records: BlastRows, blasts: Blasts, id_column: str | None) -> str:
    """Why the blasts are too few to test a model on, or else empty text."""
    table = records.table
    if (count := len(blasts)) < FEWEST:
        return (
            f"'{table.name}' has {count} usable blast(s), and at least {FEWEST} are needed to "
            f"learn the effect of each input. Add {FEWEST - count} more"
            f"{', or correct the others' if count < len(table) else ''}."
        )
    if id_column and (count := len(np.unique(blasts.ids))) < FEWEST:
        return (
            f"Column '{id_column}' of '{table.name}' names {count} usable blast(s), and at least "
            f"{FEWEST} are needed. Add {FEWEST - count} more, or, if it is no blast's id, write "
            f"'{id_column} = ignore' {READ_AS}."
        )
    if (count := len(np.unique(blasts.groups()))) < FOLDS:
        return (
            f"The blasts of '{table.name}' have {count} different set(s) of inputs, and at least "
            f"{FOLDS} are needed to test a range. Add blasts of other designs, or more inputs."
        )
    return ""
