"""Do the ranges of a simulation hold, and does a drilling plan find ore? All settings are defaults.

Real deposits: whole holes leave the raw tables, as in deposits.py. The rest are simulated, and the
hidden holes' traces are offered as candidates, with a quarter of their metres as the budget.

Planted deposits: the plan is drilled into the truth, beside two rivals with the same metres. One
steps out on a regular pattern around the known ore, and one drills the highest kriged grade.
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
import scipy
from _example import DATA
from deposits import DEPOSITS, FOLDS, composites, folds, table

import orescope as ore
from orescope.data.angles import directions
from orescope.examples.planted import STYLES, SURFACE, Planted
from orescope.geostats.calibrating import is_inside
from orescope.geostats.kriging import block_nodes
from orescope.grids.evidence import read_layers
from orescope.io.points import read_points
from orescope.jobs import simulate
from orescope.planning.holes import Holes

BUDGET = 3000.0  # m, on planted deposits
NEW = 40.0  # m from known ore, there


def walker_lake(seed: int, folder: Path) -> dict[str, float]:
    source = DATA / "reference" / "walker_lake"
    with rasterio.open(source / "exhaustive_V.tif") as file:
        true = file.read(1).reshape(30, 10, 26, 10).mean(axis=(1, 3))
    grid = {"block_size": 10, "extent": [0.5, 0.5, 260.5, 300.5], "seed": seed}
    figures = {}
    for cutoff in (300, 500, 700):
        found = simulate.run(source / "samples.csv", "V", folder / "lake", cutoff, **grid).values
        mean, low, high, chance = (
            rasterio.open(found[key]).read(1) for key in ("MEAN", "LOW", "HIGH", "CHANCE")
        )
        figures[f"Blocks over {cutoff}, over true"] = chance.sum() / (true >= cutoff).sum()
    inside = ((true >= low) & (true <= high)).mean()
    return {"In the 80% range": inside, "Mean, over true": mean.mean() / true.mean()} | figures


def within_budget(lengths: pd.Series, order: pd.Index, budget: float) -> list:
    taken = []
    for hole in order:
        if lengths[hole] <= budget:
            taken.append(hole)
            budget -= lengths[hole]
    return taken


def replayed(name: str, seed: int, folder: Path, wanted: list[int]) -> dict[str, float]:
    deposit, holes, choices = DEPOSITS[name], [], []
    traces = ore.Drillholes(*deposit.tables().values(), deposit.crs).traces().set_index("hole")
    for fold in folds(name, seed, folder, wanted):
        core, samples = fold.held_out, read_points(fold.samples).samples(deposit.field)
        simulation = ore.Simulation(seed=seed).fit(samples)
        asked = ore.Samples(core[["x", "y", "z"]].to_numpy(), core["grade"].to_numpy())
        found = simulation.predict(asked).fillna(0)
        by_hole = core["hole"].to_numpy()
        means = pd.DataFrame(found["grade"].to_numpy()).groupby(by_hole).mean()
        own = core.assign(claimed=found["mean"].to_numpy()).groupby("hole")
        holes.append(
            own[["grade", "claimed", "distance"]]
            .mean()
            .assign(low=means.quantile(0.1, axis=1), high=means.quantile(0.9, axis=1), n=own.size())
        )

        hidden = traces.loc[means.index]
        budget, lengths = hidden["length"].sum() / 4, hidden["length"]
        plan = ore.plan_holes(simulation, deposit.cutoff, budget, candidates=hidden.reset_index())
        known, listed = plan.outlook.known, plan.holes.set_index("hole")
        is_ore = asked.values >= deposit.cutoff
        cut = pd.DataFrame(
            {"ore": is_ore, "new": is_ore & (known.away(asked.xyz) > known.distance)}
        ).mul(core["length"].to_numpy(), axis=0)
        cut = cut.groupby(by_hole).sum().assign(promised=listed["ore_m"], drilled=lengths)
        points = plan.paths.points(10)
        kriged = np.nan_to_num(ore.Kriging().fit(samples).at(points.xyz, 0 * points.depth)[:, 0])
        orders = {
            "kriged": pd.Series(points.along(kriged) / plan.paths.lengths, listed.index),
            "richest": listed["ore_m"] / listed["length"],
        }
        taken = {"plan": listed.index[listed["chosen"]]} | {
            key: within_budget(lengths, each.sort_values(ascending=False).index, budget)
            for key, each in orders.items()
        }
        choices.append(pd.DataFrame({key: cut.loc[rows].sum() for key, rows in taken.items()}))
        choices[-1]["average"] = cut.sum() / 4

    every, total = pd.concat(holes), sum(choices)
    far = every[every["distance"] >= every["distance"].quantile(2 / 3)]
    share = total.loc["ore"] / total.loc["drilled"]
    return {
        "Holes in the 80% range": is_inside(*every[["grade", "low", "high", "n"]].T.values).mean(),
        "Far grade, claimed over cut": (far["claimed"] @ far["n"]) / (far["grade"] @ far["n"]),
        "New ore, m": total.loc["new", "plan"],
        "By kriged grade": total.loc["new", "kriged"],
        "By average holes": total.loc["new", "average"],
        "Its richest holes' ore, over kriging's": share["richest"] / share["kriged"],
        "Ore promised over cut": total.loc["promised", "plan"] / total.loc["ore", "plan"],
    }


def aimed_at(aims: np.ndarray, heading: np.ndarray, beyond: float) -> Holes:
    """Parallel holes from the surface, as many as the budget buys."""
    reach = np.maximum(SURFACE - aims[:, 2], 10) / -heading[2]
    ends = np.stack([aims - heading * reach[:, None], aims + heading * beyond], axis=1)
    lengths = pd.Series(reach + beyond)
    return Holes.of_paths(ends[within_budget(lengths, lengths.index, BUDGET)])


def spread_out(xyz: np.ndarray, apart: float) -> np.ndarray:
    """Each point in turn, unless it lies near one that was kept."""
    kept = xyz[:1]
    for point in xyz:
        if np.linalg.norm(kept - point, axis=1).min() >= apart and len(kept) < 100:
            kept = np.r_[kept, [point]]
    return kept


def planted(kind: str, seed: int, folder: Path) -> dict[str, float]:
    """The rivals know the body's true plane, and drill the way that the old holes were drilled."""
    deposit, random = Planted(kind, seed), np.random.default_rng(seed)
    here, style = folder / f"{kind}_{seed}", deposit.style
    samples = read_points(composites(deposit.drill(), "EPSG:32645", here)).samples(style.field)
    simulation = ore.Simulation(seed=seed).fit(samples)
    plan = ore.plan_holes(simulation, style.cutoff, BUDGET, traces=here / "traces.gpkg")
    known = scipy.spatial.KDTree(samples.xyz[samples.values >= style.cutoff])
    old = scipy.spatial.KDTree(plan.outlook.site.old.points(5).xyz)

    def cut(holes: Holes) -> tuple[float, float]:
        """Metres of ore in 10 m composites, and those of them that are new."""
        points = holes.points(10)
        depths = points.depth[:, None] + points.length[:, None] * np.linspace(-0.475, 0.475, 20)
        grades = deposit.grade(holes.at(points.hole.repeat(20), depths.ravel())).reshape(-1, 20)
        ore_m = points.length * (grades.mean(axis=1) >= style.cutoff)
        return ore_m.sum(), ore_m @ (known.query(points.xyz)[0] > NEW)

    dip = -90.0 if deposit.dip < 20 else -57.5 - 20 * deposit.is_porphyry
    heading = directions(np.array([deposit.dip_direction + 180]), np.array([dip]))[0]
    beyond = 2 * deposit.radii[2] + 40
    nodes = (np.mgrid[-15:16, -15:16].reshape(2, -1).T + random.random(2)) * 50
    nodes = deposit.centre + nodes @ deposit.axes[:2]
    away = known.query(nodes)[0]
    ring = nodes[(away > NEW) & (away < NEW + 50) & (nodes[:, 2] < SURFACE - style.cover)]
    ring = ring[old.query(ring)[0] > 20]
    stepped = np.mean(
        [cut(aimed_at(random.permutation(ring), heading, beyond))[1] for _ in range(20)]
    )

    grid = plan.outlook.grid
    kriged = simulation.model_.kriging.predict(grid)["estimate"].to_numpy()
    order = np.argsort(-np.nan_to_num(kriged), axis=None)[:20_000]
    richest = grid.centres(np.column_stack(np.unravel_index(order, grid.shape)))
    richest = spread_out(richest[old.query(richest)[0] > 10], 50)
    ore_m, new = cut(plan.paths)

    return {
        "New ore, m": new,
        "By stepping out": stepped,
        "By kriged grade": cut(aimed_at(richest, heading, beyond))[1],
        "Ore promised, m": plan.chosen["ore_m"].sum(),
        "Ore cut, m": ore_m,
    } | tonnes(deposit, here, seed)


def tonnes(deposit: Planted, folder: Path, seed: int) -> dict[str, float]:
    """In the supported blocks, whose true grades come from 64 points each.

    Blocks are 10 m wide for even seeds, and 20 m for odd ones.
    """
    field, cutoff, size = deposit.style.field, deposit.style.cutoff, 10 + 10 * (seed % 2)
    found = simulate.run(
        folder / "samples.gpkg", field, folder / "blocks", cutoff, block_size=size, seed=seed
    ).values
    (classes,) = read_layers([folder / "blocks" / "confidence.tif"])
    grid, cells = classes.grid, np.unique(classes.grid.locate(deposit.ore(2_000_000)[0]), axis=0)
    xyz = grid.centres(cells[classes.at(cells) > 0])[:, None] + block_nodes(grid, 4)
    grades = deposit.grade(xyz.reshape(-1, 3)).reshape(len(xyz), -1).mean(axis=1)
    true = 2.7 * size**3 * (grades >= cutoff).sum()
    return {
        "Tonnes over true": found["TONNES"] / true,
        "Their range, from": found["TONNES_LOW"] / true,
        "To": found["TONNES_HIGH"] / true,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*(("walker_lake", *DEPOSITS) if DATA.exists() else ()), *STYLES]
    parser.add_argument("--deposits", nargs="+", choices=known, default=known)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(3))
    parser.add_argument("--folds", nargs="+", type=int, choices=range(FOLDS), default=range(FOLDS))
    parser.add_argument("--keep", type=Path, help="a folder that keeps composites between runs")
    given = parser.parse_args()
    logging.getLogger("orescope").setLevel(logging.ERROR)
    runs = [(name, seed) for name in given.deposits for seed in given.seeds]
    with tempfile.TemporaryDirectory() as scratch:
        work = given.keep or Path(scratch)
        table(
            "Walker Lake",
            ((*run, walker_lake(run[1], work)) for run in runs if run[0] == "walker_lake"),
        )
        table(
            "Held-out holes",
            ((*run, replayed(*run, work, given.folds)) for run in runs if run[0] in DEPOSITS),
        )
        table("Planted truth", ((*run, planted(*run, work)) for run in runs if run[0] in STYLES))
