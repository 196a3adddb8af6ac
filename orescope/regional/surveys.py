"""Spread the metals of a geochemical survey over a map, as far as its samples reach."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from ..data.coordinates import at_zero, reproject
from ..data.grid import Grid
from ..data.headers import element_of
from ..data.layer import Layer
from ..data.table import Table
from ..feedback import InputError, log, some
from ..geostats.geochemistry import analyse
from ..geostats.rockunits import units_on_map
from ..geostats.samplesets import read_samples
from ..io.tables import TableInput
from ..prospectivity.labels import points_on

# Ore metals and their pathfinders. The elements that only form rocks would bury them.
METALS = "Ag As Au Bi Ce Co Cu La Li Mo Nb Ni Pb Pd Pt Sb Sn Ta Te U W Zn".split()  # noqa: SIM905
NEIGHBOURS, REACH = 8, 1.5  # a cell reads that many samples, within 1.5 times their usual distance
FADED = 4 / 3  # reaches from the nearest sample
AT_WORKINGS = 500.0  # m from a deposit
CROWDED = 3  # times as dense there as on other sampled ground


def survey_layers(
    table: Table,
    elements: list[str] | None,
    grid: Grid,
    known: TableInput | None,
    geology: TableInput | None,
    field: str | None,
) -> Iterator[Layer]:
    """Each is a mean of the nearest samples, weighted by inverse squared distance.

    A grade is averaged in logarithms. With a geological map, it also gives a layer `_z`: how many
    robust deviations it lies above the background of its own rock unit.
    """
    samples = read_samples([table], elements, grid.crs, "half", None, None)
    metals = {name: each for name, each in samples.assays.items() if element_of(name) in METALS}
    samples = replace(samples, assays=samples.assays if elements else metals or samples.assays)
    measures = pd.DataFrame({name: np.log(each.values) for name, each in samples.assays.items()})
    if geology is not None:
        samples = replace(samples, units=units_on_map(samples.xyz, samples.crs, geology, field))
        measures = measures.join(pd.DataFrame(analyse(samples, 1).scores).add_suffix("_z"))
    xyz = reproject(at_zero(samples.xyz), samples.crs, grid.crs)
    is_used = np.isfinite(xyz).all(axis=1)
    is_used[is_used] = grid.holds(grid.locate(xyz[is_used]))
    if is_used.sum() <= NEIGHBOURS:
        raise InputError(
            f"Only {is_used.sum()} samples of '{table.name}' lie on the map ({grid.describe()}). "
            "Check their CRS, or leave them out."
        )
    if not is_used.all():
        log.warning(
            "%s: row %s left out, being off the map.", table.name, some(table.rows[~is_used])
        )
    xyz, measures = xyz[is_used], measures[is_used]
    plan, reach = grid.plan().reshape(-1, 2), _reach(_by_cell(grid, xyz, measures)[0], grid)
    if known is not None:
        is_kept = ~_at_workings(grid, xyz, plan, reach, known, table.name)
        xyz, measures = xyz[is_kept], measures[is_kept]
    if not len(xyz):
        return
    xy, means = _by_cell(grid, xyz, measures)
    tree = scipy.spatial.KDTree(xy)
    reached = np.flatnonzero(np.isfinite(tree.query(plan, distance_upper_bound=FADED * reach)[0]))
    apart, rows = tree.query(plan[reached], np.arange(min(NEIGHBOURS, len(xy))) + 1)
    # Weights fade out at twice the reach, so that no sample leaves a ring on the map.
    weights = (1 - apart / (2 * reach)).clip(0) / (apart**2 + grid.cell_area / 4)
    # Past the last sample, values fade to the background. An edge would show on the score.
    kept = np.interp(apart[:, 0] / reach, [FADED / 2, FADED], [1, 0])
    log.info("The samples give maps of %s.", some(samples.assays, 30))
    for name, column in means.items():
        near, values = column.to_numpy()[rows], np.full(grid.size, np.nan, np.float32)
        with np.errstate(invalid="ignore"):
            mean = np.nansum(weights * near, axis=1) / (weights * np.isfinite(near)).sum(axis=1)
        mean = kept * mean + (1 - kept) * column.median()
        values[reached] = np.exp(mean) if name in samples.assays else mean
        yield Layer.of(str(name), grid, values)


def _by_cell(
    grid: Grid, xyz: np.ndarray, measures: pd.DataFrame
) -> tuple[np.ndarray, pd.DataFrame]:
    """The mean place and values of the samples in each cell."""
    cell = np.ravel_multi_index(tuple(grid.locate(xyz).T), grid.shape)
    return pd.DataFrame(xyz[:, :2]).groupby(cell).mean().to_numpy(), measures.groupby(cell).mean()


def _reach(xy: np.ndarray, grid: Grid) -> float:
    apart = scipy.spatial.KDTree(xy).query(xy, [min(NEIGHBOURS + 1, len(xy))])[0]
    return REACH * float(max(np.median(apart), grid.spacing[1:].max()))


def _at_workings(
    grid: Grid, xyz: np.ndarray, plan: np.ndarray, reach: float, known: TableInput, name: str
) -> np.ndarray:
    """Samples that were taken because a deposit is there would give it away to the test."""
    deposits = points_on(grid, known, None)
    tree = scipy.spatial.KDTree(deposits.xyz[deposits.placed, :2])
    radius = max(AT_WORKINGS / grid.metres_per_unit(name), grid.spacing[1:].max())
    sampled = plan[scipy.spatial.KDTree(xyz[:, :2]).query(plan, 1, 0, 2, reach)[0] < np.inf]
    is_there, is_ground = (tree.query(each)[0] <= radius for each in (xyz[:, :2], sampled))
    share, ground = is_there.mean(), is_ground.mean()
    if is_there.sum() < NEIGHBOURS or share * (1 - ground) <= CROWDED * ground * (1 - share):
        return np.zeros(len(xyz), bool)
    log.warning(
        "The samples of '%s' crowd about the known deposits, and would give them away to the test. "
        "The %d that lie beside one are left out.",
        name,
        is_there.sum(),
    )
    return is_there
