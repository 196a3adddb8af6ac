"""The report of intercepts, with its tables as a company announces them."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame

from ..data.equivalents import formula
from ..data.legends import Legend, grade_legend
from ..data.table import Table
from ..drillholes.intercepts import Intercepts
from ..drillholes.published import NO_ASSAYS, NO_INTERCEPT
from ..feedback import some
from .maps import Key, points_map
from .page import MOST_ROWS, Report, Verdict, counted, titled, written


def intercept_report(
    made: Intercepts,
    found: GeoDataFrame,
    listed: pd.DataFrame,
    collars: GeoDataFrame,
    including: float | None,
    traces: Table | None,
) -> Report:
    """`found` are the intercepts' lines, and `listed` is their table."""
    unit, amount = made.core.unit, Legend(made.name).amount
    settings = {"Intervals": made.core.table.name, "Cut-off": amount(made.cutoff)}
    settings |= {"Least length": f"{made.min_length:g} {unit}"}
    settings |= {"Longest stretch of waste": f"{made.max_waste:g} {unit}"}
    page = Report("Intercepts", _verdict(made, found, collars), settings)
    if len(found):
        page.open_with(_map, made, found, traces)
        page.caution(_lacking(made))
        page.section("Intercepts", "The holes with the most grade times length come first.")
        _intercepts(page, listed, found, unit)
        page.text(_rules(made, including))
    if len(barren := collars["hole"][collars["result"] == NO_INTERCEPT]):
        page.text(f"These holes have no significant intercept: {some(barren, MOST_ROWS)}.")
    page.section(
        "Collars",
        f"Coordinates are in {collars.crs.name if collars.crs else 'the mine grid'}. Azimuths are "
        "from grid north, and dips are negative down. A total depth is empty where the collars "
        "gave none." + " Give Desurvey's traces to fill the gaps." * (traces is None),
    )
    places = collars[["easting", "northing", "elevation", "total_depth"]]
    table = pd.DataFrame(collars.drop(columns="geometry")).assign(**_fixed(places, 1))
    page.table(table.rename(columns=titled))
    return page


def _verdict(made: Intercepts, found: GeoDataFrame, collars: GeoDataFrame) -> Verdict:
    unit, amount = made.core.unit, Legend(made.name).amount
    holes = counted(int((collars["result"] != NO_ASSAYS).sum()), "assayed hole")
    if not len(found):
        return Verdict(
            f"There is no intercept at a cut-off of {amount(made.cutoff)}, in {holes}.",
            f"The richest sample has {amount(made.grades[made.name].max(), True)}.",
        )
    best = found.loc[found["grade_length"].idxmax()]
    shares = (found["true_width"] / found["length"]).dropna()
    widths = "Lengths are along the hole, and true widths are not known."
    if len(shares):
        low, high = (f"{5 * round(20 * share)}%" for share in shares.quantile([0.1, 0.9]))
        widths = (
            f"True widths are {f'about {low}' if low == high else f'mostly {low} to {high}'} of "
            "the lengths along the hole"
            + f", but are not known for {len(found) - len(shares):,} of them"
            * (len(shares) < len(found))
            + "."
        )
    width = f"{best['true_width']:.1f} {unit}" if best["true_width"] >= 0 else "not known"
    width = f" (true width {width})" * bool(len(shares))
    return Verdict(
        f"The best intercept is {best['length']:.1f} {unit}{width} at "
        f"{amount(best[made.name], True)}, from {best['from_depth']:.1f} {unit} in {best['hole']}.",
        f"A cut-off of {amount(made.cutoff)} gives {counted(len(found), 'intercept')}, in "
        f"{found['hole'].nunique():,} of {holes}.",
        widths,
    )


def _map(page: Report, made: Intercepts, found: GeoDataFrame, traces: Table | None) -> None:
    xyz, line = shapely.get_coordinates(found.geometry, include_z=True, return_index=True)
    grades = found[made.name].to_numpy()
    breaks = [each for each in grade_legend(made.name, grades).breaks if each > made.cutoff]
    legend = Legend(made.name, [made.cutoff, *breaks])
    key = Key(made.name, breaks, legend.colours[1:], legend.labels[1:])
    lines = None if traces is None else traces.geometry
    points_map(page, xyz, grades[line], key, "The intercepts, by their mean grade.", lines)


def _lacking(made: Intercepts) -> str:
    ore = made.grades[made.grades[made.name] >= made.cutoff]
    counts = ore[list(made.factors)].isna().sum()
    return " ".join(
        f"{name} was not assayed in {count:,} of the {len(ore):,} samples over the cut-off, and "
        "counts as 0 in their equivalent grade."
        for name, count in counts[counts > 0].items()
    )


def _fixed(numbers: pd.DataFrame, decimals: int) -> pd.DataFrame:
    return numbers.map(f"{{:.{decimals}f}}".format, "ignore")


def _intercepts(page: Report, listed: pd.DataFrame, found: GeoDataFrame, unit: str) -> None:
    metal = found.groupby("hole")["grade_length"].sum()
    table = listed[listed["interval"] != ""]
    table = table.iloc[np.argsort(-metal[table["hole"]].to_numpy(), kind="stable")]
    table = table.dropna(axis=1, how="all").assign(
        hole=table["hole"].where(~table["hole"].duplicated(), "and"),
        **_fixed(table[["from_depth", "to_depth", "length"]], 2),
    )
    for name in table.select_dtypes("number").columns.drop("true_width", errors="ignore"):
        usual = np.nan_to_num(table[name].abs().median()) or 1  # gets three figures
        table[name] = _fixed(table[[name]], int(np.clip(2 - np.floor(np.log10(usual)), 0, 6)))[name]
    table.loc[table["interval"] == "including", "hole"] = "\N{EM SPACE}including"
    if "true_width" in table:
        table = table.assign(**_fixed(table[["true_width"]], 1))
    titles = {
        "from_depth": "From",
        "to_depth": "To",
        "length": "Length",
        "true_width": "True width",
    }
    titles = {key: f"{title}, {unit}" for key, title in titles.items()}
    table = table.drop(columns=["interval", *["note"] * (not table["note"].any())])
    page.table(table.rename(columns=titles | {"hole": "Hole", "note": "Note"}))


def _rules(made: Intercepts, including: float | None) -> str:
    """What clause 19 of the JORC Code asks to have stated."""
    unit, amount, field = made.core.unit, Legend(made.name).amount, made.grades.columns[1:2]
    widths = (
        "True widths are estimated from a plane through the intercepts of the nearest holes, and "
        "are left out where those lie in no clear plane."
        if made.plane_dip is None
        else f"True widths assume a dip of {made.plane_dip:g}° towards "
        f"{written(made.dip_direction or 0)}°."
    )
    return Verdict(
        f"Intercepts are at least {made.min_length:g} {unit} long at a cut-off of "
        f"{amount(made.cutoff)}, with no stretch of waste over {made.max_waste:g} {unit}.",
        "Grades are uncut, and are weighted by sampled length.",
        "An included interval has a cut-off of twice the intercept's grade, and holds at least a "
        "fifth of its metal."
        if including is None
        else f"Included intervals have a cut-off of {amount(including)}.",
        f"{made.name} is {formula(field[0], made.factors)}." if made.factors else "",
        widths,
    )
