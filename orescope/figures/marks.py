"""The lines of a drawing. QGIS draws and labels each by its kind."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ..data.rounding import PLAIN_STEPS, round_size
from ..io.tables import write_layer

type Box = tuple[float, float, float, float]  # left, bottom, right and top


def marks(kind: str, shapes: Any, label: Any = "", name: Any = "") -> pd.DataFrame:
    """`shapes` may be rows of vertices. A `name` picks a colour, as a rock type does."""
    shapes = np.asarray(shapes)
    if shapes.dtype != object:
        shapes = shapely.linestrings(shapes) if shapes.size else np.zeros(0, object)
    return pd.DataFrame({"shape": shapes}).assign(kind=kind, label=label, name=name)


def outline(kind: str, lines: shapely.Geometry, label: str, name: str) -> pd.DataFrame:
    """In several parts, of which the longest has the label."""
    parts = shapely.get_parts(lines)
    lengths = shapely.length(parts)
    return marks(kind, parts, np.where(lengths == lengths.max(initial=0), label, ""), name)


def joined(drawn: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(drawn, ignore_index=True)


def vertices(drawn: pd.DataFrame) -> np.ndarray:
    return np.asarray(shapely.get_coordinates(drawn["shape"].to_numpy()))


def shifted(drawn: pd.DataFrame, right: float) -> pd.DataFrame:
    shapes = shapely.transform(drawn["shape"].to_numpy(), lambda xy: xy + np.array([right, 0]))
    return drawn.assign(shape=shapes)


def write_marks(
    path: Path, drawn: pd.DataFrame, kind: str = "LineString", crs: CRS | None = None
) -> None:
    parts, row = shapely.get_parts(drawn["shape"].to_numpy(), return_index=True)
    kept = ~shapely.is_empty(parts) & (shapely.get_type_id(parts) == _TYPES[kind])
    columns = drawn.drop(columns="shape").iloc[row[kept]]
    write_layer(path, columns, shapely.force_2d(parts[kept]), kind, crs)


_TYPES = {"Point": 0, "LineString": 1, "Polygon": 3}


def round_values(low: float, high: float, most: int) -> np.ndarray:
    """Up to `most` evenly spaced round numbers between two others."""
    step = round_size((high - low) / most, PLAIN_STEPS)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


def bounds_of(points: np.ndarray) -> Box:
    (left, bottom), (right, top) = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    return float(left), float(bottom), float(right), float(top)


def border(box: Box) -> pd.DataFrame:
    return marks("border", [shapely.get_coordinates(shapely.box(*box))])
