"""Outline the ground that scores high, a strip at a time."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio.features
import shapely
from affine import Affine
from pyproj import CRS

from ..data.coordinates import reproject
from ..data.grid import Grid
from ..data.layer import Layer
from ..data.projections import metres_per_unit
from ..feedback import steps
from ..io.tables import write_layer
from ..io.warping import burned
from .dems import Dem


def write_areas(path: Path, score: Layer, dem: Dem, threshold: float, least: float) -> int:
    """Areas and holes under `least` square metres are dropped. The largest area comes first."""
    grid = score.grid
    outlines = _outlines(score, threshold, least / dem.spacing.prod())
    means = _means(score, outlines)
    placed = _placed(outlines, grid, grid.crs)
    true = _placed(outlines, dem.layer.grid, dem.crs)
    areas = shapely.area(true) * metres_per_unit(dem.crs, dem.name) ** 2
    order = np.argsort(-areas, kind="stable")
    frame = pd.DataFrame(
        {
            "rank": np.arange(len(order)) + 1,
            "area_m2": areas[order].round(1),
            "mean_score": means[order],
        }
    )
    write_layer(path, frame, placed[order], "Polygon", grid.crs)
    return len(order)


def _placed(outlines: np.ndarray, grid: Grid, crs: CRS | None) -> np.ndarray:
    def move(xy: np.ndarray) -> np.ndarray:
        cells = np.c_[np.zeros(len(xy)), xy[:, ::-1] - 0.5]
        return reproject(grid.centres(cells), grid.crs, crs)[:, :2]

    return shapely.transform(outlines, move)


def _outlines(score: Layer, threshold: float, least: float) -> np.ndarray:
    """In columns and rows, whose whole numbers let the strips join exactly."""
    whole: list[shapely.Polygon] = []
    cut: list[shapely.Polygon] = []
    for window in score.grid.windows():
        marked, rows = score.read(window)[0] >= threshold, window[1]
        for shape, _ in rasterio.features.shapes(
            marked.view(np.uint8), marked, transform=Affine.translation(0, rows.start)
        ):
            part = shapely.geometry.shape(shape)
            if part.bounds[1] == rows.start or part.bounds[3] == rows.stop:
                cut.append(part)
            elif part.area >= least:
                whole.append(part)
    cleaned = [
        shapely.Polygon(
            part.exterior, [hole for hole in part.interiors if shapely.Polygon(hole).area >= least]
        )
        for part in (*whole, *shapely.get_parts(shapely.disjoint_subset_union_all(cut)))
        if part.area >= max(least, 1)
    ]
    # Takes out the cells' steps, and lets no two outlines cross.
    return (
        shapely.coverage_simplify(np.array(cleaned, object), 1.0)
        if cleaned
        else np.zeros(0, object)
    )


def _means(score: Layer, outlines: np.ndarray) -> np.ndarray:
    plain = replace(score.grid, transform=Affine.identity())
    sums, counts = np.zeros((2, len(outlines)))
    tree = shapely.STRtree(outlines)
    for window in steps(plain.windows()):
        box = 0, window[1].start, window[2].stop, window[1].stop
        near = tree.query(shapely.box(*box))
        parts = shapely.clip_by_rect(outlines[near], *box)
        filled = ~shapely.is_empty(parts)
        owner, values = burned(parts[filled], near[filled], plain, window), score.read(window)[0]
        inside = ~np.isnan(owner + values)
        sums += np.bincount(owner[inside].astype(int), values[inside], len(outlines))
        counts += np.bincount(owner[inside].astype(int), minlength=len(outlines))
    return np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0).round(4)
