"""Find the grid that a table of block centres lies on. Sizes run east, north, up in it."""

from dataclasses import replace

import numpy as np
import scipy
from affine import Affine

from ..data.grid import MAX_LEVELS, Grid
from ..feedback import InputError

TOLERANCE = 0.02  # of a block: centres are written to few decimals
SUBSAMPLE = 100_000
MOST_CUTS, MOST_DIPPING_CUTS = 20, 8  # of a parent's side
FINE_ENOUGH, MOST_FINE_BLOCKS = 1_000_000, 30_000_000


def find_grid(
    xyz: np.ndarray, sizes: np.ndarray | None, rotation: float | None, block: np.ndarray
) -> tuple[Grid, np.ndarray]:
    """The grid of the parent blocks, or of `block` where that is not NaN; and each row's size."""
    if rotation is None:
        rotation = _find_rotation(xyz[:, :2], None if sizes is None else sizes[:, :2])
    local = np.c_[_turned(xyz[:, :2], rotation), xyz[:, 2]]
    if sizes is None:
        sizes = np.broadcast_to(_spacing(local, block), xyz.shape)

    usual = np.array([_parent_size(*each) for each in zip(local.T, sizes.T, strict=True)])
    parent, origin, shape = np.where(np.isnan(block), usual, block), np.zeros(3), []
    for axis, size in enumerate(parent):
        low, high = local[:, axis] - sizes[:, axis] / 2, local[:, axis] + sizes[:, axis] / 2
        edges = low[np.abs(sizes[:, axis] / usual[axis] - 1) <= TOLERANCE]
        # The parents show where the faces are, and together undo their rounding.
        face = edges.min() + np.mean(
            _off_lattice(edges - edges.min(), size).clip(-TOLERANCE * size, TOLERANCE * size)
        ) * (_misfit(edges[:, None], size) < TOLERANCE)
        origin[axis] = face - np.ceil((face - low.min()) / size - TOLERANCE) * size
        shape.append(int(np.ceil((high.max() - origin[axis]) / size - TOLERANCE)))
    west, north, top = origin + parent * [0, shape[1], shape[2]]
    transform = Affine.rotation(-rotation) @ Affine(parent[0], 0, west, 0, -parent[1], north)
    a, b, east, d, e, north = transform[:6]
    transform = Affine(a, b, round(east, 5), d, e, round(north, 5))
    grid = Grid(transform, (shape[2], shape[1], shape[0]), round(float(top), 5), float(parent[2]))
    grid.check_size()
    return grid, sizes


def upright_grid(
    xyz: np.ndarray,
    own: Grid,
    sizes: np.ndarray,
    axes: np.ndarray,
    rotation: float,
    block: np.ndarray,
) -> Grid:
    """One that holds all blocks of a model whose `axes` dip. Its `own` grid is along those axes."""
    centres, axes = (np.c_[_turned(each[:, :2], rotation), each[:, 2]] for each in (xyz, axes))
    across = 1 / np.abs(axes / own.spacing[::-1, None]).max(axis=0)  # a parent, through its centre
    size = np.where(np.isnan(block), across, block)
    reach = sizes @ np.abs(axes) / 2
    low, high = (centres - reach).min(axis=0), (centres + reach).max(axis=0)
    columns, rows, levels = np.ceil((high - low) / size - 1e-6).astype(int).tolist()
    transform = Affine.rotation(-rotation) @ Affine(size[0], 0, low[0], 0, -size[1], high[1])
    grid = Grid(transform, (levels, rows, columns), float(high[2]), float(size[2]))
    grid.check_size()
    return grid


def sub_block_cuts(grid: Grid, xyz: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Along levels, rows and columns, the parts of a parent that whole sub-blocks are made of."""
    cuts = np.ones(3, int)
    for axis, parent in enumerate(grid.spacing):
        rows = np.flatnonzero(sizes[:, 2 - axis] < (1 - TOLERANCE) * parent)
        if len(rows := rows[:: len(rows) // SUBSAMPLE + 1]):
            middle, half = grid.position(xyz[rows])[:, axis], sizes[rows, 2 - axis] / parent / 2
            faces = np.r_[middle - half, middle + half]
            fitting = (
                count
                for count in range(2, MOST_CUTS + 1)
                if np.mean(np.abs(_off_lattice(faces * count, 1)) < 2 * TOLERANCE) > 0.99
            )
            cuts[axis] = next(fitting, MOST_CUTS)
    return cuts


def dipping_cuts(grid: Grid, sub_blocks: np.ndarray) -> np.ndarray:
    """No upright blocks fit a model that dips. The fewer its rows, the finer they must be."""
    cuts = np.clip(np.ceil(np.cbrt(FINE_ENOUGH / grid.size)), 2, MOST_DIPPING_CUTS)
    return np.full(3, max(int(cuts), 2 * sub_blocks.max()))


def refined(grid: Grid, cuts: np.ndarray) -> Grid:
    """With each block cut into so many, or into fewer if the grid would be too large."""
    cuts = cuts.copy()
    cuts[0] = min(cuts[0], MAX_LEVELS // grid.shape[0])
    while cuts.max() > 1 and grid.size * cuts.prod() > MOST_FINE_BLOCKS:
        cuts[np.where(cuts > 1, grid.spacing / cuts, np.inf).argmin()] -= 1
    levels, rows, columns = (cuts * grid.shape).tolist()
    return replace(
        grid,
        transform=grid.transform @ Affine.scale(1 / int(cuts[2]), 1 / int(cuts[1])),
        shape=(levels, rows, columns),
        block_height=grid.block_height / int(cuts[0]),
    )


def _parent_size(centres: np.ndarray, sizes: np.ndarray) -> float:
    """Along one axis: the largest if the rest are its sub-blocks, or else the commonest.

    The padding cells of an inversion are large too, but hold no others.
    """
    size = sizes.max()
    face = centres[sizes.argmax()] - size / 2
    straddles = np.abs(_off_lattice(centres - face, size)) < sizes / 2 - 2 * TOLERANCE * size
    if straddles.mean() < 0.01:
        return float(size)
    if sizes.min() > (1 - TOLERANCE) * size:
        raise InputError(
            "The centres do not lie on an upright grid of their own size. Check the size columns "
            "and the rotation; export a dipping model as OMF, or reblock it first."
        )
    kinds, counts = np.unique(sizes.round(4), return_counts=True)
    return float(kinds[counts.argmax()])


def _find_rotation(plan: np.ndarray, sizes: np.ndarray | None) -> float:
    def centres(rows: np.ndarray | slice) -> np.ndarray:
        distinct = np.unique(plan[rows] @ [1, 1j])
        return np.c_[distinct.real, distinct.imag]

    if sizes is None:
        return _rotations(centres(slice(None)))[0]
    kinds, kind, counts = np.unique(
        sizes.round(3) @ [1, 1j], return_inverse=True, return_counts=True
    )
    guesses = _rotations(centres(kind == counts.argmax()))
    # Only oblong blocks can tell the grid's north from its east.
    oblong = np.argmax(counts * (kinds.real != kinds.imag))
    points, size = centres(kind == oblong), np.array([kinds[oblong].real, kinds[oblong].imag])
    return min(guesses, key=lambda angle: round(_misfit(_turned(points, angle), size) / TOLERANCE))


def _turned(plan: np.ndarray, rotation: float) -> np.ndarray:
    turn = Affine.rotation(rotation)
    return plan @ [[turn.a, turn.d], [turn.b, turn.e]]


def _off_lattice(values: np.ndarray, step: np.ndarray | float) -> np.ndarray:
    return values - np.round(values / step) * step


def _misfit(points: np.ndarray, steps: np.ndarray | float) -> float:
    return float(np.abs(_off_lattice(points - points[0], steps) / steps).mean())


def _rotations(plan: np.ndarray) -> list[float]:
    """The azimuths that the grid's north may have, from the directions between nearest centres."""
    if len(plan) < 2:
        return [0.0]
    tree, asked = scipy.spatial.KDTree(plan), plan[:: len(plan) // SUBSAMPLE + 1]
    distance, nearest = tree.query(asked, k=[2])
    steps = (plan[nearest[:, 0]] - asked)[distance[:, 0] < 1.1 * distance.min()] @ [1, 1j]
    angle, shortest = -np.degrees(np.angle(np.sum(steps**4)) / 4), np.abs(steps).mean()
    # Longer and longer lines of centres then fix the angle to the last digit.
    for _ in range(3):
        local = _turned(plan - plan.mean(axis=0), angle)
        tilts = []
        for across, along in (local.T, local.T[::-1]):
            order = np.argsort(across)
            line = np.r_[0, np.diff(across[order]) > 0.3 * shortest].cumsum()
            a, b = (
                each[order] - (np.bincount(line, each[order]) / np.bincount(line))[line]
                for each in (across, along)
            )
            tilts.append((a @ b, b @ b))
        angle += np.degrees((tilts[0][0] - tilts[1][0]) / max(tilts[0][1] + tilts[1][1], 1e-300))
    slack = np.degrees(0.002 * shortest / np.ptp(plan, axis=0).max())
    angle = (
        next(
            (
                round(angle, digits)
                for digits in range(6)
                if abs(round(angle, digits) - angle) <= slack
            ),
            angle,
        )
        + 0.0
    )
    return [angle, angle - 90 if angle > 0 else angle + 90]


def _spacing(local: np.ndarray, block: np.ndarray) -> np.ndarray:
    """The size of blocks that are all alike. `block` stands in where the centres cannot show it."""
    tree = scipy.spatial.KDTree(local, balanced_tree=False)
    asked = local[:: len(local) // SUBSAMPLE + 1]
    apart = tree.query(asked, k=[2])[0][:, 0]
    least = 0.1 * np.min(apart[apart > 0], initial=np.inf)
    size = block.copy()
    for axis, values in enumerate(local.T):
        values = np.sort(values)
        plane = np.r_[0, np.diff(values) > least].cumsum()
        planes = np.bincount(plane, values - values[0]) / np.bincount(plane)
        if len(planes) > 1:
            step = planes[-1] / np.round(np.diff(planes) / np.diff(planes).min()).sum()
            size[axis] = next(
                each
                for each in (round(step, 2), round(step, 4), step)
                if abs(each - step) * planes[-1] / step <= TOLERANCE * step / 4
            )
    if np.isnan(size).any():
        raise InputError(
            "The blocks lie in one row or level, which does not show their size. Give the block "
            "size and height."
        )
    is_regular = (np.abs(_off_lattice(local - local[0], size)) <= 2 * TOLERANCE * size).all()
    # Parents among sub-blocks would pass for small blocks with nothing beside them.
    if (
        not is_regular
        or np.mean(apart > 1.05 * size.max()) > 0.02
        or not _evenly_filled(local, size)
    ):
        raise InputError(
            "The centres do not lie on one regular grid. For sub-blocks or uneven cells, export "
            "each block's size too (as DX, DY and DZ); for a rotated grid, give its rotation."
        )
    return size


def _evenly_filled(local: np.ndarray, size: np.ndarray) -> bool:
    """Whether most blocks have another right beside them along each axis that has several."""
    cells = np.rint((local - local.min(axis=0)) / size).astype(np.int64)
    steps = np.r_[1, (cells.max(axis=0)[:2] + 2).cumprod()]
    flat = cells @ steps
    asked = flat[:: len(flat) // SUBSAMPLE + 1]
    return all(
        np.mean(np.isin(asked + step, flat) | np.isin(asked - step, flat)) > 0.5
        for step, count in zip(steps, cells.max(axis=0), strict=True)
        if count
    )
