import re
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from ..blast.blasts import INPUTS, POWDER, Blasts
from ..blast.columns import Column, Columns, chosen, headings_of, needed, recognise, sources
from ..blast.headings import quantity_of, split_unit
from ..blast.methods import METHODS
from ..blast.model import Model
from ..blast.records import Records, site_key
from ..blast.rivals import compare
from ..blast.validation import SITE, TEN, Validation, scores
from ..feedback import InputError, log, some, stage
from ..headers import words
from ..io.models import write_model
from ..io.tables import TableInput, read_table
from ..report import blast as pages
from ..table import Table
from .results import Result

FEWEST, MOST = 15, 20_000
MOST_SITES = 500


def run(
    input: TableInput,
    target_field: str,
    fields: list[str] | None = None,
    site_field: str | None = None,
    method: str = "hybrid",
    read_as: str | None = None,
    density: float | None = None,
    seed: int = 0,
    model: Path | None = None,
    report: Path | None = None,
) -> Result:
    if method not in METHODS:
        raise InputError(f"There is no method '{method}'. Choose one of: {', '.join(METHODS)}.")
    table = read_table(input)
    if len(table) > MOST:
        raise InputError(
            f"'{table.name}' has {len(table):,} blasts, over the limit of {MOST:,}. Select the "
            "latest, or those of one site."
        )
    records, names, site_column = _read(table, target_field, fields, site_field, read_as, density)
    blasts = _past_blasts(records, names, site_column)

    split = 0.3 if report else 1
    with stage(0, split, f"Validating on {len(blasts):,} blasts at {len(blasts.sites)} site(s)."):
        validation = Validation.of(method, blasts, seed)
        trained = Model.fit(method, blasts, (validation.widths[TEN], validation.widths[SITE]), seed)
    log.info(pages.verdict(blasts, validation))
    for caution in pages.cautions(trained, blasts, validation):
        log.warning(caution)
    found = {way: scores(blasts.x50, x50) for way, x50 in validation.predicted.items()}
    covered = {way: float(each.mean()) for way, each in validation.is_covered.items()}
    values = found[validation.finest] | {
        "SITE_R2": found.get(SITE, {}).get("R2"),
        "COVERAGE": covered[validation.finest],
        "SITE_COVERAGE": covered.get(SITE),
    }
    if model:
        columns = {q: asdict(column) for q, column in records.columns.items() if q != "x50"}
        reading = {"columns": columns, "site_column": site_column, "density": density}
        manifest = {"model": trained.manifest, "seed": seed, "scores": values} | reading
        write_model(model, "blast", manifest, trained.weights)
    if report:
        with stage(split, 1, "Comparing with other methods."):
            rivals = compare(method, blasts, validation, seed)
        settings = {"Blasts": table.name, "Method": method, "Site": site_column, "Seed": seed}
        settings |= {name.capitalize(): each for name, each in records.described().items()}
        pages.training(trained, blasts, validation, rivals, records.fault_lines(), settings).save(
            report
        )
    return Result(values=values)


def _read(
    table: Table,
    target_field: str,
    fields: list[str] | None,
    site_field: str | None,
    read_as: str | None,
    density: float | None,
) -> tuple[Records, tuple[str, ...], str | None]:
    """The rows, the inputs to use, and the column of sites."""
    headings, target = headings_of(table, read_as), table.column(target_field)
    heading = headings.pop(target, target)
    other_size = re.search(r"\b[pxdk]([1-46-9]\d)\b", " ".join(words(heading)))
    meant = f"size that {other_size[1]}% passes" if other_size else quantity_of(heading)
    if meant not in ("", "x50"):
        raise InputError(
            f"Column '{target}' of '{table.name}' is the {meant}. Choose the column of measured "
            "x50."
        )
    size = Column(target, split_unit(heading)[1])

    def found(quantity: str) -> Columns:
        return recognise(table, {c: h for c, h in headings.items() if quantity_of(h) == quantity})

    site = table.column(site_field) if site_field else None
    site = site or next((column.name for column in found("site").values()), None)
    headings = {c: h for c, h in headings.items() if c != site and quantity_of(h) != "site"}
    if fields:
        columns = found("density") | chosen(table, headings, fields)
        names = tuple(name for name in INPUTS if name == POWDER or sources(name, columns))
    else:
        columns, names = recognise(table, headings), INPUTS
    remedy = "" if fields else " To train without it, choose the input fields yourself."
    used = needed(table, columns | {"x50": size}, names, remedy)
    taken = {column.name for column in used.values()}
    if idle := set(map(table.column, fields or [])) & set(headings) - taken:
        raise InputError(
            f"Field(s) {some(sorted(idle))} of '{table.name}' give no input with the others "
            "chosen. Add the burden, of which lengths are taken as ratios, or leave them out."
        )
    return Records.of(table, used, names, density), names, site


def _past_blasts(records: Records, names: tuple[str, ...], site_column: str | None) -> Blasts:
    table = records.table
    labels = table.labels(site_column) if site_column else np.full(len(table), "", object)
    for row in np.flatnonzero((labels == "") & (labels != "").any()):
        records.blame(row, f"'{site_column}' is empty")
    if (count := records.is_sound.sum()) < FEWEST:
        faults = f" {some(records.fault_lines(), 5)}." if count < len(table) else ""
        raise InputError(
            f"'{table.name}' has {count} usable blast(s), and at least {FEWEST} are needed. Add "
            f"{FEWEST - count} more{', or correct the others' if faults else ''}.{faults}"
        )
    records.warn("are left out")
    labels = labels[records.is_sound]
    site = pd.factorize(np.array([site_key(label) for label in labels], object))[0]
    sites = tuple(labels[np.unique(site, return_index=True)[1]])
    if len(sites) > min(count / 2, MOST_SITES):
        raise InputError(
            f"Column '{site_column}' of '{table.name}' names {len(sites):,} sites for {count:,} "
            f"blasts; there can be {min(count // 2, MOST_SITES)}. Choose the column that names "
            "each blast's mine or pit."
        )
    blasts = records.blasts(names, site, sites)
    if not np.ptp(blasts.x50):
        raise InputError(
            f"Column '{records.columns['x50'].name}' of '{table.name}' has one value in every "
            "row, so there is nothing to learn. Choose the column of measured fragment sizes."
        )
    return blasts
