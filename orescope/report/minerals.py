"""The reports of Identify minerals and Map minerals."""

import json
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from ..data.layer import Layer
from ..minerals import groups
from ..minerals.maps import MineralMap
from ..minerals.reading import UNSURE
from ..minerals.references import CREDIT
from ..minerals.regions import INFRARED, Region, are_broad
from ..minerals.sensor import Sensor
from ..minerals.tables import Identification
from .maps import Key, raster_map
from .page import Report, Standing, Verdict, counted

Found = dict[Region, Counter[tuple[str, str]]]  # spectra, by first group and mineral
Causes = dict[Region, Counter[str]]

MOST_EXAMPLES, MOST_HOLES = 6, 4
MEANING = (
    "A weight is a mineral's share of the absorption, and not of the rock. Quartz, feldspar and "
    "sulphides do not absorb here, and a little clay can hide much carbonate or chlorite. Check "
    "the names that matter against X-ray diffraction or thin sections."
)


def identification_report(result: Identification, settings: dict[str, Any]) -> Report:
    frame, found, causes = result.frame, Found(), Causes()
    sensor = max(result.sensors, key=lambda pair: len(pair[1].rows))[0]
    for region in (each.region for each in result.materials):
        first = frame[[region.prefix + name for name in ("group_1", "mineral_1", "note")]]
        if len(first := first[first.iloc[:, 0].notna()]):
            found[region] = Counter(zip(first.iloc[:, 0], first.iloc[:, 1], strict=True))
            causes[region] = Counter(first.iloc[:, 2].dropna())
    report = _report("Minerals", "spectra", found, causes, sensor, settings)
    report.open_with(_overview, result, found)
    return report


def map_report(mapped: MineralMap, first: Layer, settings: dict[str, Any]) -> Report:
    report = _report("Mineral map", "pixels", mapped.found, mapped.causes, mapped.sensor, settings)
    names = first.classes or {}
    breaks = np.add([*names][:-1], 0.5).tolist()
    key = Key("Group", breaks, groups.colours_of([*names.values()]), [*names.values()])
    report.open_with(raster_map, first, key=key)
    return report


def _report(
    title: str, noun: str, found: Found, causes: Causes, sensor: Sensor, settings: dict[str, Any]
) -> Report:
    main = next(iter(found))
    total, unsure = found[main].total(), causes[main][UNSURE]
    is_broad = are_broad(sensor.bands)
    verdict = Verdict(
        *(_summary(region, counts, noun) for region, counts in found.items()),
        "The bands are broad, so take these groups as places to check in the field." * is_broad,
        f"{unsure / total:.0%} are {UNSURE}." * (unsure > 0.3 * total),
        standing=Standing.DOUBTFUL if is_broad or unsure > 0.3 * total else Standing.PLAIN,
    )
    report = Report(title, verdict, settings)
    for region, counts in found.items():
        report.section(f"In the {region.name}", MEANING * (region is INFRARED))
        rows = [(*pair, count) for pair, count in counts.most_common() if pair[0] != groups.NONE]
        rows += [(groups.NONE, cause, count) for cause, count in causes[region].most_common()]
        table = pd.DataFrame(rows, columns=["First group", "Mineral, or cause", noun.title()])
        report.table(table.assign(Share=[f"{row[2] / counts.total():.1%}" for row in rows]))
    report.section("What this sensor can tell", f"It has {sensor.bands}.")
    for region, reader in sensor.readers.items():
        noise = sensor.noise[region]
        report.text(
            f"In the {region.name}, "
            + f"the noise is {noise:.2%} of the reflectance. There, " * (noise > 0)
            + (
                f"only the group is given for {', '.join(reader.merged)}, as simulated spectra "
                "of these could not be told from others of their group."
                if reader.merged
                else "simulated spectra of each mineral could be told from the others of its group."
            )
        )
    report.section("The library", CREDIT)
    return report


def _summary(region: Region, counts: Counter[tuple[str, str]], noun: str) -> str:
    by_group, total = Counter[str](), counts.total()
    for (group, _), count in counts.items():
        by_group[group] += count
    named = total - by_group.pop(groups.NONE, 0)
    leading = [
        f"{group} ({n / total:.0%})" for group, n in by_group.most_common(3) if n > total / 100
    ]
    return (
        f"The {region.name} names a mineral in {named:,} of "
        f"{counted(total, 'spectrum' if noun == 'spectra' else 'pixel', noun)}"
        + f", most often {', '.join(leading)}" * bool(leading)
        + "."
    )


def _overview(report: Report, result: Identification, found: Found) -> None:
    region = next(iter(found))
    prefix = region.prefix
    _logs(report, result, prefix)
    frame = result.frame.dropna(subset=f"{prefix}weight_1")
    commonest = frame[f"{prefix}mineral_1"].value_counts().index[:MOST_EXAMPLES]
    if not len(commonest):
        return
    caption = "A spectrum of each of the commonest minerals, of middling fit, and its fitted curve."
    with report.panels(caption, len(commonest), 3, 2.3) as plots:
        for plot, mineral in zip(plots, commonest, strict=True):
            own = frame[frame[f"{prefix}mineral_1"] == mineral].sort_values(f"{prefix}fit")
            row = own.iloc[len(own) // 2]
            curve = pd.DataFrame(json.loads(result.fitted[row.name]), dtype=float)
            curve = curve[curve.x.between(*region.diagnostic)]
            part = next(part for _, part in result.sensors if row.name in part.rows)
            inside = part.bands.within(*region.diagnostic)
            measured = part.reflectance[part.rows == row.name][0, inside]
            plot.plot(part.bands.centres[inside], measured, "k", label="Measured")
            plot.plot(curve.x, curve.y, "C1--", label="Fitted")
            named = row.filter(regex=f"^{prefix}mineral_").dropna()
            plot.set_title(f"{result.spectra.names[row.name][:30]}\n{' + '.join(named)}", size=9)
            plot.set_xlabel("Wavelength, nm")
        plots[0].set_ylabel("Reflectance")
        plots[0].legend()


def _logs(report: Report, result: Identification, prefix: str) -> None:
    """Groups and the 2200 nm position down the holes that have most readings."""
    table, frame = result.spectra.table, result.frame
    if not (column := table.find("depth") or table.find("from")):
        return
    hole, depths = table.find("hole"), table.numbers(column)
    holes = pd.Series(table.labels(hole) if hole else [""] * len(table))[np.isfinite(depths)]
    if not len(shown := holes.value_counts().index[:MOST_HOLES]):
        return
    names = [*frame.filter(regex=f"^{prefix}group_").stack().dropna().value_counts().index]
    names = [name for name in names if name != groups.NONE]
    colours = groups.colours_of(names)
    caption = "The weight of each group down the hole, and the position of the 2200 nm absorption."
    with report.figure(caption, 2 * len(shown), height=5) as plots:
        for name, log, trend in zip(shown, plots[::2], plots[1::2], strict=True):
            rows = holes.index[holes == name]
            edges = np.histogram_bin_edges(depths[rows], min(80, len(rows)))
            counts, left = np.histogram(depths[rows], edges)[0].clip(1), np.zeros(len(edges) - 1)
            for group, colour in zip(names, colours, strict=True):
                weights = frame[prefix + groups.weight_name(group)][rows].fillna(0)
                means = np.histogram(depths[rows], edges, weights=weights)[0] / counts
                log.barh(edges[:-1], means, np.diff(edges), left, align="edge", color=colour)
                left += means
            trend.plot(frame.position_2200[rows], depths[rows], "k.", ms=2, rasterized=True)
            log.set(title=name[:20], xlabel="Weight", xlim=(0, 1), ylim=edges[[-1, 0]])
            trend.set(
                xlabel="Position, nm",
                xlim=(2185, 2230),
                ylim=edges[[-1, 0]],
                yticks=[],
                xticks=[2200, 2220],
            )
        plots[0].set_ylabel(column[:30])
        Key("Group", [], colours[::-1], names[::-1]).draw(plots[0])
