"""What the tools that draw have in common: their parameters, and the styles of their layers."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.layer import Layer
from ..data.legends import Legend, grade_legend
from ..figures.assays import Assays
from ..figures.blocks import blocks_legend
from ..figures.marks import joined, write_marks
from ..figures.pages import Book
from ..figures.site import Site
from ..io.rasterwriter import write_raster
from ..report.targets import STATUS_COLOURS
from . import common, declare
from .results import Shown

TRACES = declare.table("Traces of all holes, assayed or not", "lines")
LOGS = declare.table("Desurveyed logs", "lines")
LOG_FIELD = declare.field("Their column of rock types", "logs")
DOMAINS = declare.raster("Domains, to outline").advanced
TARGETS = declare.table("Target solids, or their outlines", "polygons")
PLANNED = declare.table("Planned holes", "lines")
TOPOGRAPHY = replace(common.TOPOGRAPHY, is_advanced=False)
GROUND_MESH = replace(common.GROUND_MESH, is_advanced=False)
LEGEND = declare.text("Grade classes, as 1, 2, 5 (the project's, if not set)")


def named_only(legend: str | None) -> str:
    """The classes that say which grade they are for."""
    return ";".join(part for part in re.split("[;；\n]", legend or "") if "=" in part)


def grade_options(legend: Legend) -> dict[str, Any]:
    return {"breaks": legend.breaks, "ramp": "Grade", "grade": legend.name}


def blocks_shown(path: Path, title: str, blocks: Layer, breaks: list[float]) -> Shown:
    if blocks.classes:
        return Shown(path, title, "classes", {"band": 1, "names": blocks.classes, "is_pale": True})
    return Shown(path, title, "steps", {"breaks": breaks, "grade": blocks.name, "is_pale": True})


def marks_shown(
    path: Path, title: str, drawn: pd.DataFrame, site: Site, blocks: Layer | None
) -> Shown:
    """A unit has one colour in logs, outlines and blocks."""
    classes = (each.classes or {} for each in (blocks, site.domains) if each)
    modelled = [name for each in classes for name in each.values()]
    logged = site.logs.names if site.logs else []
    options = {
        "kinds": drawn.groupby("kind")["name"].unique().map(sorted).to_dict(),
        "units": list(dict.fromkeys([*modelled, *logged])),
        "statuses": STATUS_COLOURS,
    }
    return Shown(path, title, "marks", options)


def write_book(
    folder: Path, book: Book, site: Site, assays: Assays, blocks: Layer | None, written: str | None
) -> list[Shown]:
    """Each of its layers as a file in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    legend, shown = assays.legend, []
    best = assays.intercepts.drop_duplicates("hole")["grade_length"].to_numpy(float)
    metal = grade_legend(f"{legend.element}_length", best, named_only(written))
    metal_unit = f"{legend.unit or legend.element}·{site.unit}"
    for name, pages in book.layers.items():
        path, drawn = folder / f"{name}.gpkg", joined(pages)
        title, is_map = name.replace("_", " ").capitalize(), "plan" in name
        kind = {"pierce_points": "Point", "log_columns": "Polygon", "log_grades": "Polygon"}
        write_marks(path, drawn, kind.get(name, "LineString"), site.crs if is_map else None)
        if name == "pierce_points":
            each = Shown(path, title, "pierced", {"breaks": metal.breaks, "unit": metal_unit})
        elif name.endswith("_grades"):
            options = {"field": "grade", "cased": not is_map, "unit": legend.unit}
            each = Shown(path, title, "assayed", options | grade_options(legend))
        elif name == "key_plan":
            each = Shown(path, title, "key_plan")
        else:
            each = marks_shown(path, title, drawn, site, blocks)
        shown.append(replace(each, is_section=not is_map))
    for name, sheet in book.rasters.items():
        path, title = folder / f"{name}.tif", name.replace("_", " ").capitalize()
        write_raster(path, sheet)
        if name == "long_section_blocks":
            options = {"breaks": metal.breaks, "unit": metal_unit, "is_pale": True}
            each = Shown(path, title, "steps", options)
        else:
            assert blocks
            is_same = blocks.name.casefold() == legend.name.casefold()
            own = legend if is_same else blocks_legend(blocks, None, named_only(written))
            each = blocks_shown(path, title, blocks, own.breaks)
        shown.append(replace(each, is_section=True))
    return [replace(each, load=False) for each in shown]
