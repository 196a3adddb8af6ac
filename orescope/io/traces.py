"""The paths of all the holes, which go from Desurvey to a drilling plan in each layer's metadata.

Intervals and composites show only the core that was assayed, but a new hole must miss all of it.
"""

import json

import numpy as np
import pyogrio
import shapely
from geopandas import GeoDataFrame

from ..data.table import Table
from .tables import TableInput, TableSource, path_of

KEY = "ORESCOPE_TRACES"
VERTICES = 11  # of each path
LEEWAY = 5.0  # map units


def as_metadata(traces: GeoDataFrame) -> dict[str, str]:
    """Of lines as `Drillholes.traces` gives them."""
    traces = traces[traces["length"] > 0]
    counts = shapely.get_num_coordinates(traces.geometry.to_numpy())
    chosen = (counts.cumsum() - counts)[:, None] + np.outer(counts - 1, np.linspace(0, 1, VERTICES))
    paths = shapely.get_coordinates(traces.geometry, include_z=True)[chosen.round().astype(int)]
    by_name = dict(zip(map(str, traces["hole"]), paths.round(2).tolist(), strict=True))
    return {KEY: json.dumps(by_name, separators=(",", ":"))}


def metadata_of(source: TableInput) -> dict[str, str]:
    """That which holds the paths, to pass on. Only a GeoPackage has any."""
    if not (path := path_of(source)) or path.suffix.lower() != ".gpkg":
        return {}
    layer = source.layer if isinstance(source, TableSource) else None
    layer = layer or next(name for name, _ in pyogrio.list_layers(path) if name != "layer_styles")
    found = pyogrio.read_info(path, layer)["layer_metadata"] or {}
    return {KEY: found[KEY]} if KEY in found else {}


def carried_traces(source: TableInput, table: Table) -> GeoDataFrame | None:
    """None unless they enclose the features of the `table`, which may have been moved since."""
    if table.geometry is None or not (paths := json.loads(metadata_of(source).get(KEY, "{}"))):
        return None
    lines = shapely.linestrings(list(paths.values()))
    outward = (shapely.total_bounds(table.geometry) - shapely.total_bounds(lines)) * [-1, -1, 1, 1]
    if outward.max() > LEEWAY:
        return None
    return GeoDataFrame({"hole": list(paths)}, geometry=lines, crs=table.crs)
