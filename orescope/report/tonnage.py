"""The report of grade and tonnage."""

import pandas as pd

from ..blockmodel.checks import bias_caution, held_back_caution
from ..blockmodel.cutoffs import Cutoff
from ..blockmodel.findings import findings_of
from ..blockmodel.tonnage import OUNCE, Model, Tonnage, metal_of
from ..data.equivalents import formula
from ..data.headers import element_of
from ..data.layer import CONFIDENCE
from ..data.legends import Legend
from .maps import raster_map
from .page import Report, Standing, Verdict, rounded, weight

PRECIOUS = "Au", "Ag", "Pt", "Pd"
GRAMS = {"t": 1e6, "kg": 1e3, "g": 1.0, "oz": OUNCE}
MUCH_HELD_BACK = 10.0  # percent of the metal
NOT_A_RESOURCE = (
    "This is not a Mineral Resource statement. It has had no test of economic extraction, and no "
    "review by a Competent or Qualified Person."
)


def tonnage_report(tonnage: Tonnage, cutoff: Cutoff) -> Report:
    model, table = tonnage.model, tonnage.table()
    codes = model.zones.codes if model.zones else {}
    settings = {
        "Grades": formula(model.grade.name, model.factors),
        "Unit": model.unit,
        "Grid": model.grade.grid.describe(),
        "Density, t/m³": model.densities.name if model.densities else model.density,
        "Domains": [name for name, code in codes.items() if code in model.codes] or "all",
        "Share of each block": model.shares.name if model.shares else "whole",
    }
    page = Report("Grade and tonnage", _verdict(tonnage, cutoff), settings)
    page.open_with(raster_map, model.counted(), cutoff=cutoff.value)
    page.text(cutoff.reason)
    for caution in _cautions(tonnage, cutoff):
        page.caution(caution * (caution not in page.verdict))
    if CONFIDENCE in model.grade.companions:
        page.section(
            f"By confidence, at {cutoff.value:g}",
            "Unsupported blocks are in no total. They lie too far outside the drilling or, in an "
            "imported model, outside its own resource classes.",
        )
        page.table(_titled(_at(tonnage.parts(CONFIDENCE), cutoff)[::-1], model, "cutoff"))
    if model.zones:
        page.section(f"By domain, at {cutoff.value:g}")
        page.table(_titled(_at(tonnage.parts("domain"), cutoff), model, "cutoff"))
    page.section("By cut-off")
    _curves(page, table, model.name, cutoff)
    page.table(_titled(table, model))
    return page


def _at(table: pd.DataFrame, cutoff: Cutoff) -> pd.DataFrame:
    return table[table["cutoff"] == cutoff.value]


def _verdict(tonnage: Tonnage, cutoff: Cutoff) -> Verdict:
    model, row = tonnage.model, _at(tonnage.table(), cutoff).iloc[0]
    is_classified = CONFIDENCE in model.grade.companions
    first, *others = (Legend(name) for name in model.units)
    grades = ", ".join(each.amount(row[f"{each.name}_grade"], True) for each in others)
    held = "no tonnes"
    if row["tonnes"]:
        held = f"{weight(row['tonnes'])} at {first.amount(row['grade'], True)}"
        held += f", with {grades}" if others else _metal(model, row)
    support = "All of its blocks count, as they were not checked against the holes."
    if is_classified:
        sure = tonnage.surer(cutoff.value)
        parts = [f"Those of high or medium confidence hold {weight(sure)}"] if sure else []
        if unsupported := row["unsupported_tonnes"]:
            another = "and another" if parts else "Another"
            parts.append(f"{another} {weight(unsupported)} is unsupported, and is not counted")
        support = f"{', '.join(parts)}." * bool(parts)
    found = {layer.name: findings_of(layer) for layer in model.metals}
    doubts = [bias_caution(*pair) for pair in found.items()]
    doubts += [held_back_caution(*pair, MUCH_HELD_BACK) for pair in found.items()]
    return Verdict(
        f"At {'a default' if cutoff.reason else 'a'} cut-off of {first.amount(cutoff.value)}, "
        f"{'the supported blocks hold' if is_classified else 'the model holds'} {held}.",
        support,
        next(filter(None, doubts), ""),
        standing=Standing.DOUBTFUL if any(doubts) or not is_classified else Standing.PLAIN,
    )


def _metal(model: Model, row: pd.Series) -> str:
    if not model.unit:
        return ""
    tonnes = row["metal"] * GRAMS[row["metal_unit"]] / 1e6
    if _is_precious(model.name):
        ounces = tonnes * 1e6 / OUNCE
        return (
            f", or {rounded(ounces / 1e6)} Moz" if ounces >= 1e6 else f", or {rounded(ounces)} oz"
        )
    return f", or {weight(tonnes)} of metal"


def _is_precious(name: str) -> bool:
    return element_of(name.replace("Eq", "")) in PRECIOUS


def _cautions(tonnage: Tonnage, cutoff: Cutoff) -> list[str]:
    model, cautions = tonnage.model, [NOT_A_RESOURCE]
    for layer in model.metals:
        found = findings_of(layer)
        cautions += [bias_caution(layer.name, found), held_back_caution(layer.name, found)]
    cautions += [
        f"The name '{name}' states no unit, so its metal is tonnes times grade."
        + " Choose the unit to get it as a weight." * (name == model.name)
        for name, unit in model.units.items()
        if not unit
    ]
    cautions += [
        f"{name} has no supported estimate in {share:.1%} of these tonnes, and counts as 0 there."
        for name, share in tonnage.lacking(cutoff.value).items()
        if share >= 0.0005
    ]
    if tonnage.assumed:
        cautions.append(
            f"{tonnage.assumed:,} blocks have no density in the raster, and take {model.density:g}."
        )
    return cautions


def _curves(page: Report, table: pd.DataFrame, name: str, cutoff: Cutoff) -> None:
    caption = (
        "Kriging smooths, so it gives too many tonnes at low cut-offs and too few at high ones. "
        "The grey line is the headline's cut-off."
    )
    with page.figure(caption) as (tonnes,):
        grade = tonnes.twinx()
        tonnes.axvline(cutoff.value, color="grey", linewidth=0.8)
        tonnes.plot(table["cutoff"], table["tonnes"] / 1e6, ".-", color="C0")
        grade.plot(table["cutoff"], table["grade"], ".--", color="C1")
        tonnes.set(xlabel=f"Cut-off, {name}", ylim=(0, None))
        tonnes.set_ylabel("Million tonnes (solid)", color="C0")
        grade.set_ylabel("Mean grade (dashed)", color="C1")
        grade.spines["right"].set_visible(True)


def _titled(table: pd.DataFrame, model: Model, *left_out: str) -> pd.DataFrame:
    """With headings for a reader, and fewer columns for each metal if there are several."""
    titles = {"domain": "Domain", CONFIDENCE: "Confidence", "cutoff": "Cut-off"}
    is_large = table["tonnes"].max() >= 1e6
    tonnes, scale = ("Mt", 1e6) if is_large else ("kt", 1e3)
    scales = {"tonnes": scale, "unsupported_tonnes": scale}
    titles["tonnes"] = f"Tonnes, {tonnes}"
    for index, (name, unit) in enumerate(model.units.items()):
        start, label = f"{name}_" if index else "", Legend(name).element
        titles[f"{start}grade"], metal = name, f"{start}metal"
        if not unit:
            titles[metal], scales[metal] = f"{label} times {tonnes}", scale
            continue
        title, grams = ("koz", 1e3 * OUNCE) if _is_precious(name) else ("kt", 1e9)
        titles[metal], scales[metal] = f"{label} metal, {title}", grams / GRAMS[metal_of(unit)[0]]
    titles["unsupported_tonnes"] = f"Unsupported, {tonnes}"
    table = table.assign(**{key: table[key] / each for key, each in scales.items() if key in table})
    kept = [key for key in titles if key in table and key not in left_out]
    return table[kept].rename(columns=titles)
