"""Put another program's block model on a grid, as a raster for each attribute."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from pyproj import CRS

from ..data import headers
from ..data.assays import is_measured, read_values
from ..data.grid import Grid
from ..data.layer import CONFIDENCE, FILLED, NO_CLASS
from ..data.table import Table
from ..feedback import InputError, log, some, steps
from ..io import omf, ubc
from ..io.blocktables import BlockTable, read_block_table
from ..io.rasterwriter import RasterWriter, raster_paths
from ..io.tables import TableInput, path_of
from .lattice import TOLERANCE, dipping_cuts, find_grid, refined, sub_block_cuts, upright_grid
from .regularise import WHOLE, Owners, Pieces
from .resources import RESOURCE, in_resource


def read_blocks(
    given: TableInput,
    columns: dict[str, str | None],
    crs: CRS | None,
    mesh: Path | None,
    model: str | None,
) -> BlockTable:
    """From a table, an OMF file, or a UBC-GIF model."""
    path = path_of(given)
    suffix = path.suffix.lower() if path and path.is_file() else None
    if path and suffix == ".omf":
        blocks = omf.read_volume(path, model)
    elif path and suffix is not None and (mesh or suffix in (ubc.MESH, *ubc.MODELS)):
        blocks = ubc.read_inversion(path, mesh)
    else:
        blocks = read_block_table(given, columns, crs)
    return replace(blocks, crs=crs or blocks.crs)


def regularised(blocks: BlockTable, block: np.ndarray, rotation: float | None) -> Owners | Pieces:
    """Rows are averaged into blocks of size `block`. If it is all NaN, they keep their values."""
    xyz, sizes, grid, table = blocks.xyz, blocks.sizes, blocks.grid, blocks.table
    is_averaged, axes = blocks.is_physical or not np.isnan(block).all(), None
    if blocks.axes is not None:
        steepest = int(np.abs(blocks.axes[:, 2]).argmax())
        order = [*(axis for axis in range(3) if axis != steepest), steepest]
        axes, sizes = blocks.axes[order], None if sizes is None else sizes[:, order]
        rotation = _azimuth(axes)
    if axes is not None and rotation is not None and np.abs(axes[2, :2]).max() > 1e-6:
        log.info("The model dips, so it is resampled into upright blocks.")
        own, sizes = find_grid(along := xyz @ axes.T, sizes, 0, np.full(3, np.nan))
        grid = upright_grid(xyz, own, sizes, axes, rotation, block)
        cuts = dipping_cuts(grid, sub_block_cuts(own, along, sizes))
    else:
        is_asked = is_averaged or rotation is not None
        if is_asked or not grid or sizes is None or not _fits(grid, xyz, sizes):
            grid, sizes = find_grid(xyz, sizes, rotation, block)
        cuts, axes = sub_block_cuts(grid, xyz, sizes), None
    grid = replace(grid if is_averaged else refined(grid, cuts), crs=blocks.crs)
    grid.metres_per_unit(table.name)
    log.info("The grid has %s.", grid.describe())
    if is_averaged and (merged := (grid.spacing[::-1] / np.median(sizes, axis=0)).prod()) > 1.5:
        log.warning(
            "Each block merges about %.0f of the usual cells. To keep their detail, give a smaller "
            "block size.",
            merged,
        )
    rows = (Pieces if is_averaged else Owners)(grid, xyz, sizes, axes)
    if rows.is_overlapping.any():
        raise InputError(
            f"Row {some(table.rows[rows.is_overlapping])} of '{table.name}' overlap. "
            "Remove repeated blocks, or check the size columns and the rotation."
        )
    if isinstance(rows, Owners) and (lost := np.count_nonzero(rows.taken == 0)):
        log.info(f"{lost:,} small rows lie between the blocks' centres. Others stand in for them.")
    return rows


def _azimuth(axes: np.ndarray) -> float:
    """Of the second axis, or square to the first if that is more level."""
    first, second = axes[:2]
    east, north = second[:2] if abs(second[2]) <= abs(first[2]) else (-first[1], first[0])
    return round(float(np.degrees(np.arctan2(east, north))), 9) + 0.0


def _fits(grid: Grid, xyz: np.ndarray, sizes: np.ndarray) -> bool:
    """Whether the rows are still whole blocks of the grid that they were exported from."""
    parts = np.array_split(xyz, 16)  # to spare memory
    off_centre = max(np.abs(grid.position(each) % 1 - 0.5).max(initial=0) for each in parts)
    extremes = sizes.min(axis=0), sizes.max(axis=0)
    return bool(off_centre < TOLERANCE and np.allclose(extremes, grid.spacing[::-1], 1e-3))


def write_attributes(
    blocks: BlockTable, pieces: Owners | Pieces, fields: list[str] | None, folder: Path
) -> list[RasterWriter]:
    table, end = blocks.table, f"_{FILLED}"
    columns = list(dict.fromkeys(map(table.column, fields))) if fields else blocks.attributes
    # Our own exports have a column for each companion.
    rated = {name for name in columns if f"{name}_{CONFIDENCE}" in blocks.classes}
    tied = {name + end for name in columns} | {f"{name}_{CONFIDENCE}" for name in rated}
    columns = [name for name in columns if name not in tied]
    names = [*columns, *sorted(tied)]
    paths = dict(zip(names, raster_paths(folder, names), strict=True))
    density, written, resource = _density(table), [], in_resource(table)
    for name in steps(columns):
        path, beside = paths[name], paths[name + end]
        if blocks.is_physical or (name not in blocks.classes and is_measured(table, name)):
            values = table.numbers(name) if blocks.is_physical else read_values(table, name)
            classes = None
            weights = density if headers.is_grade(name) else None
            share = np.nan_to_num(table.numbers(name + end)) if name + end in table.columns else 1
            means = pieces.mean(values, weights)
            filled = pieces.filled(np.isfinite(values) * share, weights)
            if isinstance(pieces, Owners):
                _check_total(name, pieces, values * (1 if weights is None else weights))
        else:
            codes, classes = _codes(table, name, blocks.classes.get(name))
            means, filled = pieces.majority(codes), np.ones(1)
        if np.isnan(means).all() or len(classes or ()) >= NO_CLASS:
            log.warning(
                "Column '%s' is left out, as it is empty or has over %d classes.",
                name,
                NO_CLASS - 1,
            )
            continue
        with RasterWriter(path, pieces.grid, name, classes) as writer:
            if partial := int(((filled > 0) & (filled < 1 - WHOLE)).sum()):
                log.info(
                    f"{name} fills part of {partial:,} blocks; {beside.name} holds the shares."
                )
                _write(writer.companion(FILLED, beside), pieces, filled.clip(0, 1))
            if name in rated and (column := f"{name}_{CONFIDENCE}") in table.columns:
                codes, classes = _codes(table, column, blocks.classes[column])
                companion = writer.companion(CONFIDENCE, paths[column], classes)
                _write(companion, pieces, pieces.majority(codes))
            elif resource is not None and not classes and headers.is_grade(name):
                companion = writer.companion(CONFIDENCE, classes=RESOURCE)
                _write(companion, pieces, pieces.majority(resource))
            _write(writer, pieces, means)
        written.append(writer)
    if not written:
        raise InputError(
            f"'{table.name}' has no column of values or classes. Export the model with its "
            "attributes."
        )
    log.info(f"{len(table):,} rows fill {max(each.count for each in written):,} blocks.")
    return written


def _check_total(name: str, owners: Owners, values: np.ndarray) -> None:
    """Rows that are not made of whole blocks keep their metal only on average."""
    sizes = np.abs(np.nan_to_num(values))
    if (due := sizes @ owners.volumes) and abs((kept := sizes @ owners.taken / due) - 1) > 0.001:
        (log.warning if abs(kept - 1) > WHOLE else log.info)(
            f"The raster holds {kept:.1%} of the table's {name}, as the rows do not fit its blocks "
            "exactly. To keep all of it, give a block size, and the rows are averaged."
        )


def _density(table: Table) -> np.ndarray | None:
    column = table.find("density")
    if not column or not ((values := table.numbers(column)) > 0).any():
        return None
    log.info("Where blocks are merged, grades are weighted by '%s'.", column)
    return np.where(values >= 0, values, np.median(values[values > 0]))


def _codes(
    table: Table, column: str, known: dict[int, str] | None
) -> tuple[np.ndarray, dict[int, str]]:
    text = table.text(column)
    labels = [re.sub(r"(?<=^\d)\.0+$", "", cell.strip()) for cell in text.categories]
    names = sorted({labels[code] for code in pd.unique(text.codes)} - {"", "-99", "-999"})
    if names and all(
        re.fullmatch(r"\d*[.,]\d+ ?[^\d\s]+|\d+ ?(%|pp[mb]|g/t)", name) for name in names
    ):
        raise InputError(
            f"Column '{column}' of '{table.name}' has units in its cells, as in '{names[0]}'. Put "
            "the unit in the header, and leave plain numbers."
        )
    classes = dict(enumerate(names))
    if known and set(known.values()) >= set(names):
        classes = known
    elif set(names) <= set(map(str, range(NO_CLASS))):
        classes = {code: str(code) for code in sorted(map(int, names))}
    codes = pd.Series(labels).map({name: code for code, name in classes.items()})
    return codes.fillna(-1).to_numpy(int)[text.codes], classes


def _write(writer: RasterWriter, pieces: Owners | Pieces, values: np.ndarray) -> None:
    for window in writer.grid.windows():
        writer.write(window, pieces.placed(values, window))
