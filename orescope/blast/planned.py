"""Read planned blasts as a model's past ones were read."""

from dataclasses import dataclass
from typing import Any

import geopandas
import numpy as np
import pandas as pd

from ..data.headers import split_unit
from ..data.table import Table
from ..feedback import InputError, check_limit, log, some
from ..io.tables import TableInput, clear_of, read_table
from .blasts import BLOCK, NEW_SITE, POWDER, RATIOS, ROCK, STRENGTH, Blasts
from .calibration import KUZRAM
from .columns import DESIGN, GIVING_INPUTS, for_kuz_ram, headings_of, needed, only, unit_needed
from .headings import QUANTITIES, quantity_of
from .model import SizeModel, joined
from .pattern import DENSEST_EXPLOSIVE, Pattern
from .records import BlastRows, site_key

MOST = 100_000
LIGHTEST_EXPLOSIVE = 0.3  # t/m3


@dataclass(frozen=True)
class PlannedBlasts:
    """`blasts`, `pattern` and `reasons` are those of the sound rows."""

    model: SizeModel
    records: BlastRows
    blasts: Blasts
    pattern: Pattern
    reasons: np.ndarray  # why a blast is marked, or empty text

    @classmethod
    def read(
        cls,
        source: TableInput,
        model: SizeModel,
        layout: dict[str, Any],
        site_field: str | None,
        read_as: str | None,
        density: float | None,
        explosive_density: float | None,
    ) -> PlannedBlasts:
        if explosive_density is not None and not (
            LIGHTEST_EXPLOSIVE <= explosive_density <= DENSEST_EXPLOSIVE
        ):
            raise InputError(
                f"The explosive's density cannot be {explosive_density:g} t/m3. ANFO has about 0.8."
            )
        table = read_table(source)
        check_limit(f"'{table.name}' has", len(table), "blasts", MOST, "Split it.")
        headings, is_kuz_ram = _headings(table, layout, read_as, site_field), model.method == KUZRAM
        wanted = ["site", *GIVING_INPUTS, *[ROCK] * is_kuz_ram]
        # Past blasts that name no strength are taken to have had the same explosive.
        if is_kuz_ram and (not model.site_names or STRENGTH in layout["columns"]):
            wanted.append(STRENGTH)
        columns = only(table, headings, *wanted)
        names = for_kuz_ram(columns) if is_kuz_ram else model.names
        used = needed(table, columns, names, "")
        for quantity in (
            POWDER,
            BLOCK,
            "modulus",
            "charge per hole",
        ):  # no other column settles these
            usual = next(iter(QUANTITIES[quantity].units))
            earlier = layout["columns"].get(quantity, {}).get("unit", usual)
            if quantity in used and not used[quantity].unit and earlier != usual:
                fault = f"names no unit, and training had {earlier}"
                raise unit_needed(table, quantity, used[quantity], fault)
        records = BlastRows.of(table, headings, used, names, density or layout["density"], DESIGN)
        if not records.is_sound.any():
            raise InputError(
                f"No row of '{table.name}' can be predicted. Correct these: "
                f"{some(records.fault_lines(), 5)}."
            )
        records.warn("get no prediction")
        if ROCK in names and np.isnan(model.weights["corrections"]).any():
            log.warning(
                "At a site with past blasts, their rock factor replaces that of '%s'. To have "
                "yours scaled instead, give the past blasts a column of rock factors too.",
                used[ROCK].name,
            )
        site_column = columns["site"].name if "site" in columns else None
        blasts = _planned_blasts(records, model, names, site_column)
        pattern = records.pattern(explosive_density)
        reasons = joined(model.unfamiliar(blasts), pattern.overfilled())
        return cls(model, records, blasts, pattern, reasons)

    @property
    def rows(self) -> np.ndarray:
        return self.records.table.rows[self.records.is_sound]

    @property
    def labels(self) -> np.ndarray:
        """Each blast's id, or else its row."""
        table = self.records.table
        ids = [name for name in table.columns if quantity_of(name) == "blast"]
        names = table.labels(ids[0])[self.records.is_sound] if ids else [""] * len(self.blasts)
        return np.array([name or f"Row {row}" for name, row in zip(names, self.rows, strict=True)])

    @property
    def lacking_ratios(self) -> list[str]:
        return [name for name in RATIOS if name not in self.blasts.names]

    def with_results(self, results: pd.DataFrame, flag: str, note: str) -> pd.DataFrame:
        """The whole table, with results for its sound rows. A faulty one gets a flag and a note."""
        table, is_sound = self.records.table, self.records.is_sound
        results = results.set_axis(self.rows).reindex(table.rows)
        results[flag] = results[flag].ne(False)
        results[note] = np.where(is_sound, results[note], self.records.faults)
        frame = clear_of(table.typed(), [*results.columns, "geometry"]).join(results)
        if table.geometry is None:
            return frame
        return geopandas.GeoDataFrame(frame, geometry=table.geometry, crs=table.crs)


def _headings(
    table: Table, layout: dict[str, Any], read_as: str | None, site_field: str | None
) -> dict[str, str]:
    """A column that training had is read as it was then, unless the user says otherwise."""
    then = {
        column["name"].casefold(): f"{quantity} {column['unit']}"
        for quantity, column in layout["columns"].items()
    } | {(layout["site_column"] or "").casefold(): "site"}
    headings = {}
    for name, heading in headings_of(table, read_as).items():
        earlier = then.get(name.casefold(), heading)
        if heading == name:
            headings[name] = earlier
        elif quantity_of(heading):
            headings[name] = heading
        else:  # the user gave only a unit
            headings[name] = " ".join([*split_unit(earlier)[0], split_unit(heading)[1]])
    if site_field:
        headings = {n: h for n, h in headings.items() if quantity_of(h) != "site"}
        headings[table.column(site_field)] = "site"
    return headings


def _planned_blasts(
    records: BlastRows, model: SizeModel, names: tuple[str, ...], site_column: str | None
) -> Blasts:
    labels = np.full(records.is_sound.sum(), "", object)
    if site_column and any(model.site_names):
        labels = records.table.labels(site_column)[records.is_sound]
    known = {site_key(name): index for index, name in enumerate(model.site_names)}
    site = np.array([known.get(site_key(label), NEW_SITE) for label in labels])
    blasts = model.placed(records.blasts(names, site, model.site_names, model.share), labels == "")
    if model.site_names and (is_new := blasts.sites == NEW_SITE).any():
        log.warning(
            "%s blast(s) count as at a new site (%s), and get a wider range. If they are at one "
            "of %s, give that name in a 'site' column.",
            f"{is_new.sum():,}",
            some(dict.fromkeys(label or "unnamed" for label in labels[is_new])),
            some(model.site_names, 12),
        )
    return blasts
