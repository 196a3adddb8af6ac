"""The estimator against GSLIB, gstat, PyKrige and the textbook equations."""

import numpy as np
import pandas as pd
import pytest
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pykrige.ok3d import OrdinaryKriging3D
from support import data

from orescope.data.grid import Grid, cells_of
from orescope.data.samples import Samples
from orescope.geostats.kriging import POINT, OrdinaryKriging, block_nodes
from orescope.geostats.search import Search
from orescope.geostats.variogram import Structure, Variogram, to_unit_sphere

EVERYWHERE = (1e6,) * 3
SPHERE = Variogram(0, (Structure("spherical", 1, (100,) * 3),))


def krige(variogram, xyz, values, targets, neighbours=None, nodes=POINT):
    search = Search(EVERYWHERE, neighbours=neighbours or len(values))
    return OrdinaryKriging(variogram, search, nodes).fit(Samples(xyz, values)).predict(targets)


def flat(x, y):
    return np.c_[x, y, np.zeros(len(x))]


def test_coincident_samples_are_averaged():
    xyz = flat([0, 0, 20], [0, 0, 0])
    assert_allclose(krige(SPHERE, xyz, np.array([1.0, 3, 6]), flat([0, 10], [0, 0]))[:, 0], [2, 4])


def test_kt3d_in_three_dimensions():
    samples = np.loadtxt(data("reference/kt3d/test3d_data.txt"), skiprows=1)
    variogram = Variogram(0.1, (Structure("spherical", 6666.667, (10_000,) * 3),))
    nodes = np.mgrid[:10, :10, :10].reshape(3, -1)[::-1].T.astype(float)
    found = krige(variogram, samples[:, :3], samples[:, 3], nodes)
    assert_allclose(found, np.loadtxt(data("reference/kt3d/test3d_answer.txt")), atol=1e-3)


@pytest.mark.parametrize(
    ("case", "points", "neighbours", "ranges", "azimuth"),
    [
        ("point", 1, None, (897, 897, 897), 0),
        ("block", 4, None, (897, 897, 897), 0),
        ("block_n16", 4, 16, (897, 897, 897), 0),
        ("block_aniso", 4, None, (1200, 600, 600), 30),
    ],
)
def test_gstat_on_the_meuse(case, points, neighbours, ranges, azimuth):
    samples = pd.read_csv(data("reference/meuse_block/meuse_zinc.csv"))
    expected = pd.read_csv(data("reference/meuse_block/gstat_expected.csv"))
    found = krige(
        Variogram(0.05, (Structure("spherical", 0.59, ranges, (azimuth, 0, 0)),)),
        flat(samples.x, samples.y),
        np.log(samples.zinc.to_numpy()),
        flat(expected.x, expected.y),
        neighbours,
        block_nodes(Grid(Affine.scale(40, -40), (1, 1, 1)), points),
    )
    assert_allclose(found, expected[[f"{case}_est", f"{case}_var"]], atol=1e-6)


def test_gstat_leaving_one_out():
    expected = pd.read_csv(data("reference/meuse_block/gstat_loo_cv.csv"))
    samples, each = (
        Samples(flat(expected.x, expected.y), expected.observed.to_numpy()),
        np.arange(155),
    )
    variogram = Variogram(0.05, (Structure("spherical", 0.59, (897,) * 3),))
    kriging = OrdinaryKriging(variogram, Search(EVERYWHERE, neighbours=155)).fit(samples, each)
    assert_allclose(kriging.predict(samples.xyz, each), expected[["est", "var"]], atol=1e-6)


@pytest.mark.parametrize(
    ("model", "stretch"), [("spherical", 1), ("exponential", 1), ("gaussian", 7 / 4 / 3**0.5)]
)
def test_pykrige_with_a_moving_window(model, stretch):
    random = np.random.default_rng(1)
    xyz, values, targets = (
        random.uniform(0, 300, (200, 3)),
        random.normal(size=200),
        random.uniform(0, 300, (90, 3)),
    )
    parameters = {"psill": 0.8, "range": 120 * stretch, "nugget": 0.2}
    expected = OrdinaryKriging3D(*xyz.T, values, model, parameters).execute(
        "points", *targets.T, backend="loop", n_closest_points=12
    )
    found = krige(Variogram(0.2, (Structure(model, 0.8, (120,) * 3),)), xyz, values, targets, 12)
    assert_allclose(found.T, expected, atol=1e-8)


def textbook(variogram, search, samples, target, nodes):
    """One block: rank every sample, and solve the bordered system."""
    offset = (samples.xyz - target) @ to_unit_sphere(search.radii, search.angles).T
    sector = (offset < 0) @ [1, 2, 4] % (search.sectors or 1)
    columns = {"distance": np.linalg.norm(offset, axis=1), "hole": samples.holes, "sector": sector}
    ranked = pd.DataFrame(columns).query("distance <= 1").sort_values("distance")
    offered = ranked.groupby("hole").head(search.max_per_hole or len(samples))
    kept = offered.groupby("sector").head(search.max_per_sector if search.sectors else len(samples))
    near = kept.index[: search.neighbours]
    if len(near) < search.min_neighbours:
        return [np.nan, np.nan]
    xyz = samples.xyz[near]
    left = np.pad(variogram.sill - variogram.gamma(xyz[:, None] - xyz), (0, 1), constant_values=1)
    left[-1, -1] = 0
    right = np.r_[variogram.covariance(xyz[:, None] - target - nodes).mean(axis=1), 1]
    weights = np.linalg.solve(left, right)
    within = variogram.covariance(nodes[:, None] - nodes).mean() + variogram.nugget * (
        len(nodes) == 1
    )
    return [weights[:-1] @ samples.values[near], within - weights @ right]


@pytest.mark.parametrize("sectors", [0, 4, 8])
@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(0, 6), st.integers(1, 2))
def test_the_fast_path_solves_the_textbook_system(sectors, seed, neighbours, per_hole, points):
    random = np.random.default_rng(seed)
    holes = np.repeat(np.arange(9), 40)
    down = random.normal([0, 0, -4], 1, (9, 3))[holes] * np.tile(np.arange(40), 9)[:, None]
    samples = Samples(random.uniform(0, 200, (9, 3))[holes] + down, random.normal(size=360), holes)
    structures = (
        Structure(model, 0.4, random.uniform(30, 200, 3), random.uniform(-90, 90, 3))
        for model in ("spherical", "exponential")
    )
    variogram = Variogram(0.1, tuple(structures))
    search = Search(
        random.uniform(40, 200, 3),
        random.uniform(-90, 90, 3),
        neighbours,
        min(2, neighbours),
        per_hole,
        sectors,
        int(random.integers(1, 7)),
    )
    grid = Grid(
        Affine.translation(0, 200) @ Affine.rotation(10) @ Affine.scale(7, -9),
        (23, 19, 29),
        150.0,
        8.0,
    )
    nodes = block_nodes(grid, points)
    found = (
        OrdinaryKriging(variogram, search, nodes)
        .fit(samples)
        .predict_grid(grid, grid.whole)
        .reshape(-1, 2)
    )
    some = random.choice(grid.size, 25)
    targets = grid.centres(cells_of(grid.whole)).reshape(-1, 3)[some]
    assert_allclose(
        found[some],
        [textbook(variogram, search, samples, target, nodes) for target in targets],
        atol=1e-8,
    )


def test_a_hundred_thousand_samples_are_honoured():
    xyz = np.random.default_rng(0).uniform(0, 2000, (100_000, 3))
    found = krige(SPHERE, xyz, xyz[:, 0], xyz[:500], 24)
    assert_allclose(found, np.c_[xyz[:500, 0], np.zeros(500)], atol=1e-6)


def test_grades_are_never_negative():
    random = np.random.default_rng(0)
    xyz, spikes = random.uniform(0, 200, (300, 3)), 50.0 * (random.random(300) < 0.05)
    targets = random.uniform(0, 200, (2000, 3))
    assert (krige(SPHERE, xyz, spikes - 1, targets, 24)[:, 0] + 1).min() < 0
    assert krige(SPHERE, xyz, spikes, targets, 24)[:, 0].min() == 0


@pytest.mark.parametrize("per_hole", [0, 3, 12])
def test_curved_holes_in_any_order_leave_out_their_groups(per_hole):
    """With 27 nodes and two structures of one shape, and more groups than one batch takes."""
    random = np.random.default_rng(per_hole)
    holes, depth = np.divmod(random.permutation(12 * 60), 60)
    bend = np.c_[20 * np.sin(depth / 9 + holes), depth * holes / 6, -3.0 * depth]
    samples = Samples(random.uniform(0, 150, (12, 3))[holes] + bend, random.normal(size=720), holes)
    groups, angles = holes * 4 + depth // 17, (30, -20, 10)
    ranges = np.array([[40, 20, 10], [200, 100, 50]])
    variogram = Variogram(0.1, tuple(Structure("spherical", 0.4, r, angles) for r in ranges))
    search = Search((300, 150, 60), angles, 20, 2, per_hole)
    nodes = block_nodes(Grid(Affine.scale(6, -6), (1, 1, 1), 0.0, 4.0), 3)
    targets = samples.xyz + random.normal(0, 3, (720, 3))
    found = OrdinaryKriging(variogram, search, nodes).fit(samples, groups).predict(targets, groups)
    expected = [
        textbook(variogram, search, samples[groups != groups[row]], targets[row], nodes)
        for row in range(20)
    ]
    assert_allclose(found[:20], expected, atol=2e-7)
