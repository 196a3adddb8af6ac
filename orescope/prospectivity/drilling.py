"""The ground that has been tested: samples, the holes that they lie in, and holes with none."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy
import shapely

from ..data.grid import Grid, shape_of
from ..data.layer import Layer, by_window
from ..data.samples import Samples, hole_tree
from ..feedback import InputError, log
from ..geostats.ground import surface_collars
from ..geostats.pattern import Pattern
from ..geostats.recipes import Kriged
from ..geostats.surroundings import Surroundings
from ..io.tables import TableInput, read_table
from ..planning.holes import Holes
from .bodies import among
from .calibration import capped
from .labels import cutoff_for, points_on

# In a regular pattern, no ground is farther from a hole than 0.7 of the spacing.
TESTED_SHARE = 0.75
FARTHEST_TESTED = 100.0  # m, however far apart the holes are
NEAREST_ORE = 12  # samples


@dataclass(frozen=True)
class Drilling:
    grid: Grid
    samples: Samples
    ore: np.ndarray | None  # of each sample, if a cut-off is known
    collars: np.ndarray | None  # at the surface
    paths: Samples  # points along every hole, whether or not it was sampled

    @property
    def metres(self) -> float:
        return self.grid.metres_per_unit("The score")

    @property
    def is_deposits(self) -> bool:
        """Points on a map, which show nothing around them to be barren."""
        return self.paths.holes is None and not self.grid.is_3d

    @cached_property
    def _trees(self) -> tuple[scipy.spatial.KDTree, scipy.spatial.KDTree]:
        return hole_tree(self.samples.xyz), hole_tree(self.paths.xyz)

    def from_samples(self, xyz: np.ndarray) -> np.ndarray:
        """In metres."""
        return self._trees[0].query(xyz, workers=-1)[0] * self.metres

    @cached_property
    def _ore(self) -> tuple[scipy.spatial.KDTree, np.ndarray]:
        assert self.ore is not None
        ore = self.samples[self.ore]
        holes = np.arange(len(ore)) if ore.holes is None else ore.holes
        return hole_tree(ore.xyz), capped(ore.values, holes)

    def ore_grade(self, xyz: np.ndarray) -> np.ndarray | None:
        """The mean of the ore samples that lie nearest to each point, if there are grades."""
        if self.ore is None or not self.samples.values[self.ore].any():
            return None
        tree, grades = self._ore
        nearest = np.arange(min(NEAREST_ORE, len(grades))) + 1
        return grades[tree.query(xyz, nearest, workers=-1)[1]].mean(axis=1)

    def nearest_hole(self, xyz: np.ndarray) -> tuple[float, str | None]:
        """Its distance in metres, and its name."""
        distance, row = self._trees[1].query(xyz)
        name = None if self.paths.holes is None else str(self.paths.holes[row])
        return distance * self.metres, name

    @cached_property
    def _pattern(self) -> Pattern:
        pattern = Pattern.of(self.paths)
        return replace(pattern, gap=min(pattern.gap, FARTHEST_TESTED / self.metres))

    @cached_property
    def reach(self) -> float:
        """How far around it a hole has tested the ground, in map units."""
        has_spacing = self.paths.holes is not None and self._pattern.count > 1
        spacing = self._pattern.spacing if has_spacing else 0
        block = self.grid.spacing[0 if self.grid.is_3d else 1 :].max()
        return float(max(min(TESTED_SHARE * spacing, FARTHEST_TESTED / self.metres), 1.5 * block))

    @property
    def gap(self) -> float:
        """The widest step between holes, as from one fence to the next, in map units."""
        return max(self._pattern.gap, 3 * self.reach)

    def is_drilled(self, cells: np.ndarray) -> np.ndarray:
        """Within reach of a hole, or of the ground that lies between neighbouring holes."""
        xyz = self.grid.centres(cells)
        is_drilled = np.isfinite(self._trees[1].query(xyz, 1, 0, 2, self.reach, workers=-1)[0])
        if self.paths.holes is None or self._pattern.count < 3:
            return is_drilled
        paths = replace(self.paths, values=self.paths.values[:, None])
        surroundings = Surroundings(paths, self._pattern, None)
        others = np.flatnonzero(~is_drilled)
        for window, rows, local in by_window(self.grid, cells[others]):
            wanted = np.zeros(shape_of(window), bool)
            wanted[local] = True
            overhang = surroundings.predict_grid(self.grid, window, wanted)[*local, -1]
            is_drilled[others[rows]] = overhang <= self.reach
        return is_drilled

    def rows_in(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which samples lie in these blocks, and which points of the paths."""
        wanted = np.ravel_multi_index(tuple(cells.T), self.grid.shape)
        samples, paths = (among(blocks, wanted) for blocks in self._blocks)
        return samples, paths

    def holes_through_outline(self, cells: np.ndarray) -> int:
        """Of these blocks in plan, between their highest and lowest level."""
        _, rows, columns = self.grid.shape
        level, place = np.divmod(self._blocks[1], rows * columns)
        inside = (level >= cells[:, 0].min()) & (level <= cells[:, 0].max())
        inside[inside] = np.isin(place[inside], cells[:, 1:] @ [columns, 1], kind="table")
        holes = self.paths.holes
        return int(inside.sum()) if holes is None else len(np.unique(holes[inside]))

    @cached_property
    def _blocks(self) -> list[np.ndarray]:
        return [
            np.where(
                self.grid.holds(cells := self.grid.locate(points.xyz)),
                np.ravel_multi_index(tuple(cells.T), self.grid.shape, mode="clip"),
                -1,
            )
            for points in (self.samples, self.paths)
        ]


def read_drilling(
    grid: Grid,
    known: TableInput | None,
    traces: TableInput | None,
    layers: list[Layer],
    hole_field: str | None,
    ore_field: str | None,
    cutoff: float | None,
    tested: dict[str, Any],
) -> Drilling | None:
    """From the known points, or else the samples in the evidence. Ore is as the model had it."""
    field = ore_field or tested.get("ore_field")
    cutoff = tested.get("cutoff") if cutoff is None else cutoff
    recipes = [(layer.name == field, layer.recipe) for layer in layers if layer.recipe]
    ore, depths, lines = None, None, None if traces is None else _along(traces, grid)
    if known is not None:
        points = points_on(grid, known, hole_field)
        table, samples, depths = points.table, points.located(), points.depths()
        is_lines = table.geometry is not None and shapely.get_dimensions(table.geometry).max() > 0
        if is_lines and depths is None:
            raise InputError(
                f"'{table.name}' has whole lines, but samples are needed. Give the composites "
                "there, and give the lines as the traces."
            )
        if field and (ore_field or field in table.columns):
            values = points.values(field)[points.placed]
            samples = replace(samples, values=values)
            ore = values >= cutoff_for(values, field, cutoff)
        elif samples.holes is None:
            ore = np.ones(len(samples), bool)  # bare points are deposits
    elif recipes:
        is_grade, recipe = max(recipes, key=lambda each: each[0])
        samples = recipe.samples
        if is_grade and isinstance(recipe, Kriged) and cutoff is not None:
            ore = samples.values >= cutoff
    elif lines is not None:
        samples = lines
    else:
        log.warning("With no known holes, targets have no depth, distance or status.")
        return None
    if ore is None:
        log.warning(
            "With no ore field and cut-off, known ore cannot be told from other drilled ground."
        )
    paths = Samples(samples.xyz, np.zeros(len(samples)), samples.holes)
    collars = surface_collars(samples, depths) if grid.is_3d else None
    if lines is not None:
        paths = _joined(lines, paths)
        collars = surface_collars(paths) if grid.is_3d else None
    if ore is not None:  # a row with no grade is drilled ground, but it says nothing of the ore
        samples, ore = samples[is_assayed := ~np.isnan(samples.values)], ore[is_assayed]
    return Drilling(grid, samples, ore, collars, paths)


def _along(source: TableInput, grid: Grid) -> Samples:
    """Points on each trace, close enough together that they miss no block."""
    table = read_table(source, "the traces")
    if not grid.is_3d and table.geometry is not None:
        table = replace(table, geometry=shapely.force_3d(table.geometry))
    holes = Holes.of_lines(table, grid.crs)
    points = holes.points(grid.spacing[0 if grid.is_3d else 1 :].min() / 2)
    names = holes.names[np.r_[holes.hole, points.hole]]
    return Samples(np.r_[holes.xyz, points.xyz] * [1, 1, grid.is_3d], np.zeros(len(names)), names)


def _joined(lines: Samples, samples: Samples) -> Samples:
    """Holes that have samples but no trace count too."""
    assert lines.holes is not None
    if samples.holes is None:
        return lines
    others = samples[~np.isin(samples.holes, lines.holes)]
    assert others.holes is not None
    holes = np.r_[lines.holes, others.holes]
    return Samples(np.r_[lines.xyz, others.xyz], np.zeros(len(holes)), holes)
