"""Training spectra from the pixels under labelled polygons or points."""

from dataclasses import replace

import numpy as np
import shapely

from ..data.coordinates import at_zero
from ..data.grid import Grid
from ..data.spectra import Spectra, SpectralBatch
from ..data.table import Table
from ..feedback import InputError
from ..io.images import Image
from ..io.rasters import RasterInput
from ..io.shapes import read_shapes, shapes_in
from ..io.tables import TableInput
from .labelling import library_of, linked_specimens
from .library import Library

MOST_PIXELS = 3_000  # neighbouring pixels are so alike that more add only time
MOST_EACH = 100


def pixel_library(
    image: RasterInput,
    shapes: TableInput,
    class_field: str,
    specimen_field: str | None = None,
    wavelengths: str | None = None,
    scale: float | None = None,
    offset: float | None = None,
    seed: int = 0,
) -> Library:
    """The pixels under labelled polygons or points, for `Lithology` to fit.

    Each feature is a specimen, unless `specimen_field` joins some. `wavelengths`, `scale` and
    `offset` are as in `Lithology.predict`.
    """
    opened = Image(image, wavelengths)
    opened.rescale(scale, offset)
    spectra, features = pixels_under(opened, read_shapes(shapes), class_field, seed)
    return library_of(spectra, class_field, specimen_field, features, opened.recording)


def pixels_under(
    image: Image, table: Table, class_field: str, seed: int
) -> tuple[Spectra, np.ndarray]:
    """With the number of the feature that each lies under. Features that overlap are one."""
    labelled = np.flatnonzero(table.labels(table.column(class_field)) != "")
    if not len(labelled):
        raise InputError(f"No feature of '{table.name}' has a '{class_field}'. Label some.")
    shapes = shapes_in(table, image.grid.crs)[labelled]
    if image.grid.transform.is_identity:  # QGIS draws an image that has no place below the x axis
        shapes = shapely.transform(shapes, lambda xy: np.c_[xy[:, 0], np.abs(xy[:, 1])])
    random, each = np.random.default_rng(seed), min(MOST_EACH, -(-MOST_PIXELS // len(labelled)))
    drawn = [random.permutation(_cells(shape, image.grid))[:each] for shape in shapes]
    cells, feature = np.concatenate(drawn), np.repeat(labelled, [len(part) for part in drawn])

    values = np.full((len(cells), len(image.bands)), np.nan, np.float32)
    for _, rows, columns in image.tiles():
        inside = ((cells >= (rows.start, columns.start)) & (cells < (rows.stop, columns.stop))).all(
            1
        )
        if inside.any():
            low, high = cells[inside].min(axis=0).tolist(), (cells[inside].max(axis=0) + 1).tolist()
            stored = image.cube.stored(
                (slice(0, 1), slice(low[0], high[0]), slice(low[1], high[1]))
            )
            values[inside] = image.reflectance(
                stored[(cells[inside] - low) @ [high[1] - low[1], 1]]
            )
    whole = np.isfinite(values).all(axis=1)
    if not whole.any():
        raise InputError(
            f"No feature of '{table.name}' lies on data in '{image.label}'. Check both layers' CRS."
        )
    table.log_left_out(np.setdiff1d(labelled, feature[whole]), "having no pixel with data")
    pixels = replace(table, frame=table.frame.iloc[feature[whole]], geometry=None)
    batch = SpectralBatch(image.bands, values[whole], np.arange(whole.sum()))
    return Spectra(pixels, [batch]), linked_specimens(feature[whole], cells[whole])


def _cells(shape: shapely.Geometry, grid: Grid) -> np.ndarray:
    """(row, column) of the pixels inside, thinned if they are very many; else of those touched."""
    local = shapely.transform(shape, lambda xy: grid.position(at_zero(xy))[:, 1:])
    local = shapely.intersection(local, shapely.box(0, 0, *grid.shape[1:]))
    if local.is_empty:
        return np.zeros((0, 2), int)
    top, left, bottom, right = np.floor(local.bounds).astype(int)
    step = int(np.sqrt((bottom - top) * (right - left)) // 500 + 1)
    cells = np.mgrid[top : bottom + 1 : step, left : right + 1 : step].reshape(2, -1).T
    cells = cells[shapely.contains_xy(local, *(cells + 0.5).T)] if local.area else cells[:0]
    if not len(cells):
        marks = local.point_on_surface() if local.area else shapely.segmentize(local, 1)
        cells = np.unique(np.floor(shapely.get_coordinates(marks)).astype(int), axis=0)
    return cells[(cells < grid.shape[1:]).all(axis=1)]
