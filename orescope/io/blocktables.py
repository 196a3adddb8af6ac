"""Block models as tables: a row for each block. A CSV has a file beside it for its grid."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy
from affine import Affine
from pyproj import CRS

from ..data.coordinates import coordinates
from ..data.grid import Grid, Window, first_cell
from ..data.headers import distinct_names, key
from ..data.layer import Layer, class_names
from ..data.roles import BLOCK_INDICES, fits
from ..data.table import Table
from ..feedback import InputError, check_limit, log, some
from .tables import TableInput, as_text, path_of, read_table

MAX_CELLS = 30_000_000  # of a mesh
PREAMBLE = 8  # rows
ANGLES, ROTATION_AXES = ([f"{name}{turn}" for turn in "123"] for name in ("angle", "rotaxis"))
WORLD_ORIGIN, OWN_ORIGIN = ([f"{axis}{name}" for axis in "xyz"] for name in ("0", "morig"))
PLACE = ("X", "Y", "Z", "DX", "DY", "DZ")


@dataclass
class BlockTable:
    """A block model from another program, before it is put on a grid."""

    table: Table
    attributes: list[str]  # the columns that say something of a block besides its place
    xyz: np.ndarray  # of centres, on the map
    sizes: np.ndarray | None  # along the blocks' own axes
    axes: np.ndarray | None = None  # those as rows of unit length, if the file gives them
    crs: CRS | None = None
    grid: Grid | None = None  # that it was exported from
    classes: dict[str, dict[int, str]] = field(default_factory=dict)
    is_physical: bool = False  # its columns are plain numbers, whatever they are called

    @classmethod
    def of_mesh(
        cls,
        name: str,
        cells: pd.DataFrame,
        widths: list[np.ndarray],
        corner: np.ndarray,
        axes: np.ndarray,
    ) -> BlockTable:
        """`cells` run along the last axis first."""
        axes = axes / np.linalg.norm(axes, axis=1, keepdims=True).clip(1e-300)
        if not (
            all(len(each) and ((each > 1e-6) & (each < 1e9)).all() for each in widths)
            and (np.abs(corner) < 1e10).all()
            and np.allclose(axes @ axes.T, np.eye(3), atol=1e-3)
        ):
            raise InputError(
                f"The cells of '{name}' have no proper size or place. Export it again."
            )

        def spread(values: list[np.ndarray]) -> np.ndarray:
            return np.stack(np.meshgrid(*values, indexing="ij"), -1).reshape(-1, 3)

        xyz = spread([each.cumsum() - each / 2 for each in widths]) @ axes + corner
        table = Table(name, cells.set_axis(pd.RangeIndex(1, len(cells) + 1)))
        return cls(table, table.columns, xyz, spread(widths), axes)


def check_cell_count(count: int, name: str) -> None:
    check_limit(f"{name} has", count, "cells", MAX_CELLS, "Crop it.")


def read_block_table(
    given: TableInput, chosen: dict[str, str | None], crs: CRS | None
) -> BlockTable:
    """`chosen` has any columns that the user gave the roles x, y, z, dx, dy and dz."""
    table = read_table(given)
    table = replace(table, chosen=table.chosen | {role: c for role, c in chosen.items() if c})
    table = _without_preamble(table)
    if crs and table.geometry is None:
        table = replace(table, crs=crs)
    table, axes = _unrotated(table)
    xyz, own_crs, used = coordinates(table, elevation_column=True)
    if used[2] == "geometry" and np.isnan(xyz[:, 2]).all():
        table.require("z")
    roles = "dx", "dy", "dz"
    sized = list(map(table.require, roles)) if any(map(table.find, roles)) else []
    sizes = np.column_stack([*map(table.numbers, sized)]) if sized else None
    if sizes is not None and (sizes == sizes[0]).all():
        sizes = np.broadcast_to(sizes[0].copy(), sizes.shape)  # which takes no memory
    bad = ~np.isfinite(xyz).all(axis=1) | (sizes is not None and ~(sizes > 0).all(axis=1))
    if bad.any():
        raise InputError(
            f"Row {some(table.rows[bad])} of '{table.name}' lacks a number in "
            f"{some(used + sized)}, or has a size of 0. Mend or remove it."
        )
    log.info("%s: sizes from %s.", table.name, some(sized) or "the spacing of the centres")
    placing = {*BLOCK_INDICES, *ANGLES, *ROTATION_AXES, *WORLD_ORIGIN}
    others = [c for c in table.columns if c not in used + sized and key(c) not in placing]
    blocks = BlockTable(table, _without_positions(table, others, xyz), xyz, sizes, axes, own_crs)
    if path := path_of(given):
        grid, classes = _read_description(path)
        if grid and all(grid.holds(grid.locate(part)).all() for part in np.array_split(xyz, 16)):
            return replace(blocks, grid=grid, classes=classes, crs=own_crs or grid.crs)
        if grid:
            log.warning("'%s' describes other blocks, and is not used.", _beside(path).name)
    return blocks


def _without_preamble(table: Table) -> Table:
    """Some packages put rows of types and defaults under the header."""
    if table.geometry is not None:
        return table
    top = replace(table, frame=table.frame.head(PREAMBLE))
    axes = [table.column(table.chosen[role]) for role in "xyz" if role in table.chosen] or [
        column for role in "xyz" for column in list(fits(role, table.columns))[:1]
    ]
    if axes and (count := np.any([np.isfinite(top.numbers(c)) for c in axes], axis=0).argmax()):
        log.info(
            "Row %s holds no position, and is taken as part of the header.",
            some(table.rows[:count]),
        )
        return replace(table, frame=table.frame.iloc[count:])
    return table


def _without_positions(table: Table, columns: list[str], xyz: np.ndarray) -> list[str]:
    """Vulcan gives each centre in the model's coordinates too. Yttrium is no such column."""
    rows = slice(None, None, len(xyz) // 1000 + 1)
    terms = np.c_[xyz[rows] - xyz[0], np.ones(len(xyz[rows]))]

    def is_position(column: str) -> bool:
        values = table.numbers(column)[rows]
        if not np.isfinite(values).all():
            return False
        misfit = values - terms @ np.linalg.lstsq(terms, values)[0]
        return bool(np.abs(misfit).max() <= 1e-3 * np.ptp(values) + 1e-6)

    alike = [c for role in "xyz" for c in fits(role, columns) if len(key(c)) > 1]
    return [c for c in columns if not (c in alike and is_position(c))]


def _unrotated(table: Table) -> tuple[Table, np.ndarray | None]:
    """Datamine's XC, YC and ZC moved onto the map, and the model's axes there.

    The point X0, Y0, Z0 of the map is XMORIG, YMORIG, ZMORIG of the model. Its axes are turned
    about each ROTAXIS in order, clockwise as seen from that axis's positive end.
    """
    columns = {key(column): column for column in table.columns}

    def stated(names: list[str]) -> np.ndarray:
        found = [np.unique(table.numbers(columns[n]) if n in columns else np.nan) for n in names]
        return np.array([each[0] if len(each) == 1 else np.nan for each in found])

    angles, turns = np.nan_to_num(stated(ANGLES)), stated(ROTATION_AXES)
    origin, own_origin = stated(WORLD_ORIGIN), stated(OWN_ORIGIN)
    # An angle that changes from row to row is an attribute, such as the local anisotropy.
    if not angles.any() and np.isnan(np.r_[origin, turns[0]]).any():
        return table, None
    places = [table.require(role) for role in "xyz"] if table.geometry is None else []
    is_own = [key(column) for column in places] == ["xc", "yc", "zc"]
    if not np.isin(turns[angles != 0], range(4)).all() or (
        is_own and np.isnan(np.r_[origin, own_origin]).any()
    ):
        if not is_own and places:
            return table, None
        raise InputError(
            f"'{table.name}' is a rotated Datamine model, in its own coordinates. Export it with "
            "the fields X0, Y0, Z0, XMORIG, YMORIG, ZMORIG, ANGLE1 to 3 and ROTAXIS1 to 3, or with "
            "world coordinates (XWORLD, YWORLD, ZWORLD)."
        )
    axes = np.eye(3)
    for angle, turn in zip(angles, turns, strict=True):
        if angle and turn:
            about = -np.radians(angle) * axes[int(turn) - 1]
            axes = scipy.spatial.transform.Rotation.from_rotvec(about).apply(axes)
    if not is_own:
        return table, axes
    log.info("%s is a rotated Datamine model. Its centres are moved onto the map.", table.name)
    xyz = (np.column_stack([*map(table.numbers, places)]) - own_origin) @ axes + origin
    frame = table.frame.assign(**dict(zip(places, xyz.T, strict=True)))
    return replace(table, frame=frame), axes


def _beside(path: Path) -> Path:
    return path.with_suffix(".grid.json")


def write_csv(path: Path, layers: list[Layer], windows: Iterable[Window]) -> None:
    """Blocks that have no value in any layer are left out."""
    grid = layers[0].grid
    names = distinct_names([as_text(layer.name) for layer in layers], PLACE)
    with path.open("w", encoding="utf-8", newline="") as file:
        for window in windows:
            values = np.stack([layer.read(window) for layer in layers])
            wanted = ~np.isnan(values).all(axis=0)
            xyz = grid.centres(np.argwhere(wanted) + first_cell(window))
            # Few distinct figures fill these columns, so each is spelled only once.
            place = [pd.Categorical(axis) for axis in xyz.round(4).T]
            sizes = [f"{size:.10g}" for size in grid.spacing[::-1]]
            table = pd.DataFrame(
                dict(
                    zip(
                        PLACE,
                        [*(each.rename_categories(str) for each in place), *sizes],
                        strict=True,
                    )
                )
            )
            for name, layer, column in zip(names, layers, values[:, wanted], strict=True):
                labels = {code: as_text(label) for code, label in (layer.classes or {}).items()}
                table[name] = pd.Series(column).map(labels) if labels else column
            table.to_csv(file, index=False, header=not file.tell(), lineterminator="\n")
    described = {
        "format_version": 1,
        "levels_rows_columns": grid.shape,
        "transform": grid.transform[:6],
        "z_top": grid.z_top,
        "block_height": grid.block_height,
        "crs": grid.crs and grid.crs.to_wkt(),
        "classes": {layer.name: layer.classes for layer in layers if layer.classes},
    }
    _beside(path).write_text(json.dumps(described, indent=1, ensure_ascii=False), "utf-8")


def _read_description(path: Path) -> tuple[Grid | None, dict[str, dict[int, str]]]:
    """The grid and the classes that were written beside a CSV, if any were."""
    if not _beside(path).is_file():
        return None, {}
    try:
        stored = json.loads(_beside(path).read_bytes())
        levels, rows, columns = map(int, stored["levels_rows_columns"])
        grid = Grid(
            Affine(*stored["transform"]),
            (levels, rows, columns),
            float(stored["z_top"]),
            float(stored["block_height"]),
            CRS(stored["crs"]) if stored["crs"] else None,
        )
        return grid, {name: class_names(each) for name, each in stored["classes"].items()}
    except (ValueError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(
            f"'{_beside(path).name}' is damaged ({error}). Remove it, and the grid is found from "
            "the table."
        ) from error
