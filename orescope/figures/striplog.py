"""Strip logs: one hole to a page, with its rock types and grades side by side."""

import re

import numpy as np
import pandas as pd
import shapely

from ..data.angles import azimuth_of, dip_of
from ..data.headers import is_element
from ..data.legends import Legend
from ..data.rounding import PLAIN_STEPS, round_size
from ..drillholes.spans import LEAST_GAP, sampled_runs
from ..feedback import InputError, check_limit, some
from .assays import Assays
from .marks import border, joined, marks, round_values
from .pages import SCALES, Book
from .paths import Paths
from .site import OTHER, Site

MOST_LOGS = 100
BEST = 3  # holes, where none is named
MOST_GRADES = 3
MOST_QUOTED = 8
HEAD, AXIS, UNITS, LOG, QUOTES, GAP = 11, 12, 10, 32, 42, 5  # mm


def holes_to_log(written: str | None, assays: Assays) -> list[str]:
    assayed = sorted(set(assays.holes[np.isfinite(assays.values)]))
    word = (written or "").strip().casefold()
    if word in ("", "none"):
        return [] if word else list(assays.intercepts["hole"].drop_duplicates()[:BEST])
    known = {name.casefold(): name for name in assays.core.names}
    asked = [each.strip() for each in re.split("[,;，；]", written or "") if each.strip()]
    if word != "all" and (unknown := [name for name in asked if name.casefold() not in known]):
        raise InputError(
            f"'{assays.core.table.name}' has no hole {some(unknown)}. Give names such as "
            f"{some(assayed, 3)}; or all, or none."
        )
    chosen = assayed if word == "all" else [known[name.casefold()] for name in asked]
    check_limit("There would be", len(chosen), "strip logs", MOST_LOGS, "Name fewer holes.")
    return list(dict.fromkeys(chosen))


def add_strip_log(book: Book, site: Site, assays: Assays, name: str) -> None:
    """On these pages, y is minus the depth."""
    paths = assays.paths
    (hole,), rows = paths.numbers(np.array([name])), np.flatnonzero(assays.holes == name)
    spans, (width, height) = assays.core.spans[rows], book.room
    length = max(paths.lengths[hole], spans.bottom.max())
    top = _first_depth(site, assays, name, length)
    scale = round_size((length - top) * site.metres * 1000 / (height - HEAD - 4), SCALES)
    mm = book.millimetre(scale)
    box = 0.0, (HEAD - height) * mm - top, width * mm, HEAD * mm - top

    def level(left: float, right: float, depths: np.ndarray) -> list[list[tuple[float, float]]]:
        return [[(left * mm, -depth), (right * mm, -depth)] for depth in depths]

    def heading(left: float, right: float, text: str) -> pd.DataFrame:
        return marks("heading", level(left, right, np.array([top - 0.7 * HEAD * mm])), text)

    depths = round_values(top, length, 16)
    elevations = paths.at(np.full(len(depths), hole), depths)[:, 2]
    start = AXIS + LOG * bool(site.logs) + GAP
    drawn = [
        border((0, -length - 4 * mm, *box[2:])),
        heading(-AXIS, 0, f"Depth,\n{site.unit}"),
        heading(0, AXIS, f"Elev.,\n{site.unit}"),
        heading(width - QUOTES, width, "Intercepts"),
        marks("level", level(width - QUOTES, 0, depths), [f"{each:g}" for each in depths]),
        marks("note", level(0, 0.5, depths), [f"{each:.0f}" for each in elevations]),
        marks("rule", level(0, width - QUOTES, np.array([length]))),
        marks(
            "note",
            level(AXIS - 1, AXIS, np.array([length + 2 * mm])),
            f"End of {'hole' if paths.are_whole else 'data'}, {length:.1f} {site.unit}",
        ),
    ]
    fills = [marks("bar", [])]
    if (logs := site.logs) is not None:
        drawn.append(heading(AXIS, AXIS + LOG, logs.field))
        is_own = logs.core.names[logs.core.spans.hole] == name
        for unit in pd.unique(logs.units[is_own & pd.notna(logs.units)]):
            runs = sampled_runs(logs.core.spans[is_own & (logs.units == unit)], LEAST_GAP)
            boxes = shapely.box(AXIS * mm, -runs.bottom, (AXIS + UNITS) * mm, -runs.top)
            fills.append(marks("log", boxes, name=unit if unit in logs.names else OTHER))
            middles = ((runs.top + runs.bottom) / 2)[runs.length > mm]
            drawn.append(marks("note", level(AXIS + UNITS, AXIS + UNITS + 0.5, middles), unit))

    grades = assays.grades.iloc[rows]
    others = [each for each in grades.columns[1:] if is_element(each) and grades[each].max() > 0]
    fields = [assays.field, *others][:MOST_GRADES]
    track, bars = (width - QUOTES - start) / len(fields), []
    for place, field in enumerate(fields):
        left, values = start + place * track, grades[field].to_numpy().clip(0)
        most = round_size(np.nanmax(np.r_[values, 0]) or 1.0, (1, 2, 3, 4, 5, 6, 8, 10, 20))
        right = left + (track - GAP) * np.nan_to_num(values) / most
        bars.append(
            shapely.box(left * mm, -spans.bottom, np.maximum(right, left + 0.2) * mm, -spans.top)
        )
        if place:
            fills.append(marks("bar", bars[-1][np.isfinite(values)]))
        named = Legend(field)
        drawn.append(
            heading(left, left + track - GAP, f"{named.element}, {named.unit}".strip(", "))
        )
        for share in (0, 0.5, 1):
            x = (left + share * (track - GAP)) * mm
            drawn.append(marks("coordinate", [[(x, -length), (x, -top)]], f"{share * most:g}"))

    found = assays.intercepts[assays.intercepts["hole"] == name].head(MOST_QUOTED)
    x = (width - QUOTES + 1) * mm
    tops, bottoms = found["from_depth"], found["to_depth"]
    quoted = zip(assays.quoted(found, site.unit), tops, strict=True)
    drawn.append(
        marks(
            "span",
            [[(x, -upper), (x, -lower)] for upper, lower in zip(tops, bottoms, strict=True)],
            [f"{text}\nfrom {upper:.1f} {site.unit}" for text, upper in quoted],
        )
    )
    book.add(
        "strip log",
        [
            f"Strip log of {name}",
            _collar(site, paths, hole),
            f"Core with no bar was not assayed. {assays.basis}"
            + f" Nothing was logged or assayed above {top:g} {site.unit}." * bool(top),
        ],
        scale,
        box,
        max([page.extent[2] for page in book.pages if page.kind == "strip log"], default=0)
        + box[2],
        strip_logs=joined(drawn),
        log_columns=joined(fills),
        log_grades=assays.drawn(rows, bars[0]),
        key_plan=marks("logged hole", paths.traces[[hole]], name),
    )


def _first_depth(site: Site, assays: Assays, name: str, length: float) -> float:
    """The collar, unless the top third of the hole has nothing to show."""
    tops = assays.core.spans.top[(assays.holes == name) & assays.grades.notna().any(axis=1)]
    if logs := site.logs:
        is_own = logs.core.names[logs.core.spans.hole] == name
        tops = np.r_[tops, logs.core.spans.top[is_own & pd.notna(logs.units)]]
    if not len(tops) or (first := tops.min()) < length / 3:
        return 0.0
    step = round_size((length - first) / 5, PLAIN_STEPS)
    return float(first // step * step)


def _collar(site: Site, paths: Paths, hole: int) -> str:
    collar = paths.collars[hole]
    step = paths.at(np.array([hole]), np.array([3 / site.metres]))[0] - collar
    azimuth, dip = round(float(azimuth_of(step))) % 360, dip_of(step)
    return f"{collar[0]:.0f} E, {collar[1]:.0f} N, {collar[2]:.0f} {site.unit}\n" + (
        "Vertical" if dip < -89.5 else f"Azimuth {azimuth:03d}°, dip {dip:.0f}°"
    )
