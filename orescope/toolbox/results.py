"""What a job returns: its numbers, and how QGIS should show each layer that it wrote."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..data.headers import is_element, key, split_unit
from ..data.legends import above_background, breaks_of, grade_legend
from ..data.metals import main_grade
from ..data.roles import fits

if TYPE_CHECKING:
    from ..io.rasterwriter import RasterWriter

MOST_CATEGORIES = 40


@dataclass(frozen=True)
class Shown:
    """`style` names one of `bridge.styles`, and `options` are its arguments."""

    path: Path
    title: str
    style: str = "plain"
    options: dict[str, Any] = field(default_factory=dict)
    levels: list[float] | None = None  # a block raster's top and block height
    load: bool = True
    is_section: bool = False  # its x and y are no place on the map


@dataclass(frozen=True)
class Result:
    layers: list[Shown] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    stale: list[Path] = field(default_factory=list)  # an earlier run's files, for QGIS to remove


def by_value(path: Path, title: str, values: pd.DataFrame) -> Shown:
    """Colour features by their main grade or first column of numbers, or else of names."""
    filled = values.dropna(axis=1, how="all")
    for name in filled.select_dtypes("number").columns[:1]:
        if is_element(name):
            name = main_grade(filled.select_dtypes("number").mean().to_dict())
            breaks = grade_legend(name, filled[name].to_numpy(float)).breaks
            options = {"field": name, "breaks": breaks, "ramp": "Grade", "grade": name}
            return Shown(path, title, "graduated", options)
        breaks = breaks_of(filled[name].to_numpy(), [25, 50, 70, 85, 95])
        return Shown(path, title, "graduated", {"field": name, "breaks": breaks})
    # A style is often passed on, so it names no holes or samples.
    kinds = [n for n in filled.columns if not (fits("hole", [n]) or key(n).startswith("samp"))]
    for name in kinds[:1]:
        common = filled[name].value_counts().index[:MOST_CATEGORIES]
        return Shown(path, title, "categories", {"field": name, "names": sorted(common)})
    return Shown(path, title)


def _is_grade(name: str) -> bool:
    """Cu_pct is one, but a raster of its distance or its probability is not."""
    return is_element(name) and len(split_unit(name)[0]) == 1


def raster(
    written: RasterWriter,
    title: str = "",
    ramp: str = "Viridis",
    stops: list[float] | None = None,
    load: bool = True,
    samples: np.ndarray | None = None,
) -> Shown:
    """Show a raster at its richest level, until the elevation slider picks another.

    A grade takes the classes of its `samples`, so that it does not matter which is loaded first.
    """
    grid = written.grid
    levels = None if grid.z_top is None else [grid.z_top, grid.block_height]
    options: dict[str, Any] = {"band": int(np.argmax(written.level_sums)) + 1}
    if written.classes:
        return Shown(
            written.path,
            title or written.name,
            "classes",
            options | {"names": written.classes},
            levels,
            load,
        )
    if stops is None and ramp == "Viridis" and _is_grade(written.name):
        breaks = grade_legend(
            written.name, written.subsample if samples is None else samples
        ).breaks
        options |= {"breaks": breaks, "grade": written.name}
        return Shown(written.path, title or written.name, "steps", options, levels, load)
    if stops is None:
        stops = (
            breaks_of(above_background(written.subsample), [2, 40, 70, 90, 97, 99.7])
            if len(written.subsample)
            else [0, 1]
        )
    return Shown(
        written.path,
        title or written.name,
        "ramp",
        options | {"ramp": ramp, "stops": stops},
        levels,
        load,
    )
