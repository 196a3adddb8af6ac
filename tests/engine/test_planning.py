"""Plans are drilled into a planted lens, and are measured here with Shapely and SciPy."""

import numpy as np
import pandas as pd
import pytest
import scipy
import shapely
from affine import Affine
from geopandas import GeoDataFrame
from numpy.testing import assert_allclose
from support import read, write_raster

import orescope as ore
from orescope.data.table import Table
from orescope.examples.planted import Planted
from orescope.geostats.kriging import block_nodes
from orescope.jobs import composite, desurvey, planholes
from orescope.planning.outlook import KnownOre
from orescope.planning.replay import AVERAGE, PLAN, Replay, years_of
from orescope.report.planning import plan_verdict

CRS = "EPSG:32645"
LENS = Planted("lens", 1)
OWN = pd.DataFrame({"hole": ["A", "B"], "dip": [-60, None]}).assign(
    x=646_000, y=3_250_000, z=1000, azimuth=0, length=2000
)


@pytest.fixture(scope="module")
def drilled():
    tables = LENS.drill(50)
    holes = ore.Drillholes(tables["collars"], tables["surveys"], tables["assays"], CRS)
    return ore.composite(holes.core(), 10), holes.traces()


@pytest.fixture(scope="module")
def simulation(drilled):
    return ore.Simulation().fit(ore.Samples.from_frame(drilled[0], "Zn_pct"))


@pytest.fixture(scope="module")
def plan(simulation, drilled):
    def planned(budget=1500, *given, **options):
        return ore.plan_holes(simulation, 2, budget, *given, traces=drilled[1], **options)

    return planned


@pytest.fixture(scope="module")
def usual(plan):
    return plan(2500)


def metres_along(line):
    """A point in each metre."""
    xyz = shapely.get_coordinates(line, include_z=True)
    depth = np.r_[0, np.linalg.norm(np.diff(xyz, axis=0), axis=1).cumsum()]
    return np.column_stack([np.interp(np.arange(0.5, depth[-1]), depth, axis) for axis in xyz.T])


def apart(first, others):
    tree = scipy.spatial.KDTree(np.vstack([metres_along(each) for each in others]))
    return tree.query(metres_along(first))[0].min()


def points(*xyz):
    return GeoDataFrame(geometry=shapely.points(np.array(xyz)), crs=CRS)


def box(east):
    return GeoDataFrame(geometry=[shapely.box(600_000, 3_200_000, east, 3_300_000)], crs=CRS)


def test_blocks_that_are_thicker_than_the_lens_keep_its_tonnes(simulation):
    grid = ore.Grid.around(simulation.samples_, 40)
    blocks = simulation.predict(grid, 2)
    is_supported = blocks["confidence"].to_numpy() > 0
    nodes = grid.centres(np.argwhere(is_supported))[:, None] + block_nodes(grid, 5)
    true = (LENS.grade(nodes.reshape(-1, 3)).reshape(len(nodes), -1).mean(axis=1) >= 2).sum()
    drawn = (blocks["grade"].to_numpy()[is_supported] >= 2).mean(axis=1).sum()
    assert blocks["chance"].to_numpy()[is_supported].sum() == pytest.approx(drawn, rel=0.02)
    assert drawn == pytest.approx(true, rel=0.1)


def test_a_plan_knows_of_unassayed_holes_without_being_given_the_traces(tmp_path):
    collars = pd.DataFrame({"hole": [*"ABCDE"], "x": [0, 60, 0, 60, 30], "y": [0, 0, 60, 60, 30]})
    collars = collars.assign(z=500, azimuth=0, dip=-90, length=100)
    assays = pd.DataFrame({"hole": np.repeat([*"ABCD"], 10), "from": [*range(0, 100, 10)] * 4})
    assays = assays.assign(to=assays["from"] + 10, Zn_pct=np.random.default_rng(0).gamma(2, 1, 40))
    desurvey.run(collars, assays, core := tmp_path / "core.gpkg")
    composite.run(core, samples := tmp_path / "samples.gpkg", length=10)
    # A hole of the collar table may be only proposed, and is no twin of itself.
    for name, note in (("beside E", "twins E"), ("E", "")):
        own = collars.tail(1).assign(hole=name)
        planholes.run(samples, "Zn_pct", 2, 900, tmp_path / "plan.gpkg", candidates=own)
        assert read(tmp_path / "plan.gpkg")["note"].tolist() == [note]


def test_a_plan_cuts_the_new_ore_that_it_promises(usual, drilled):
    known = drilled[0][drilled[0]["Zn_pct"] >= 2].geometry
    known = scipy.spatial.KDTree(shapely.get_coordinates(known, include_z=True))
    core = [metres_along(line) for line in usual.holes.geometry]
    core = np.vstack([each[: len(each) // 10 * 10] for each in core]).reshape(-1, 10, 3)
    is_ore = LENS.grade(core.reshape(-1, 3)).reshape(-1, 10).mean(axis=1) >= 2
    assert 10 * is_ore.sum() == pytest.approx(usual.holes["ore_m"].sum(), rel=0.4)
    assert (known.query(core[is_ore, 5])[0] > 30).mean() > 0.7
    assert (usual.holes["ore_m_low"] <= usual.holes["ore_m_high"]).all()
    assert np.diff(usual.curve["returned"]).min() >= 0


def test_a_plan_keeps_to_the_budget_the_rig_and_the_other_holes(usual, drilled):
    holes = usual.holes
    assert 2200 < holes["length"].sum() <= 2500
    assert holes["dip"].between(-90, -45).all()
    assert_allclose(holes["z"], 1000, atol=0.5)
    for row, line in enumerate(holes.geometry):
        assert apart(line, [*drilled[1].geometry, *holes.geometry.drop(row)]) >= 10
    azimuth, dip = np.radians(holes[["azimuth", "dip"]].to_numpy().T)
    ways = np.c_[np.cos(dip) * np.sin(azimuth), np.cos(dip) * np.cos(azimuth), np.sin(dip)]
    ends = shapely.get_coordinates(holes.geometry, include_z=True).reshape(-1, 2, 3)
    assert_allclose(
        ends[:, 1], holes[["x", "y", "z"]] + ways * holes[["length"]].to_numpy(), atol=0.01
    )
    assert np.degrees(np.arcsin(np.abs(ways @ LENS.axes[2]))).min() > 35


def test_collars_lie_on_the_topography_and_outside_no_go_areas(plan, usual, tmp_path):
    columns = np.arange(200) * 10.0 + 5
    dem = write_raster(
        tmp_path / "dem.tif", np.tile(980 + columns / 50, (200, 1)), None,
        Affine(10, 0, 645_000, 0, -10, 3_251_000), CRS,
    )  # fmt: skip
    swamp = shapely.multipoints(usual.holes[["x", "y"]].to_numpy()).buffer(40)
    rig = ore.Rig(-70, -55, max_length=300)
    holes = plan(
        1500, "discover", rig, topography=dem, no_go=GeoDataFrame(geometry=[swamp], crs=CRS)
    ).holes
    assert_allclose(holes["z"], 980 + (holes["x"] - 645_000) / 50, atol=0.02)
    assert not shapely.intersects_xy(swamp, holes["x"], holes["y"]).any()
    assert holes["dip"].between(-70, -55).all()
    assert holes["length"].max() <= 300


def test_ground_on_another_datum_is_named_in_the_verdict(plan, tmp_path):
    place = Affine(1000, 0, 645_000, 0, -1000, 3_251_000)
    low = plan(
        topography=write_raster(tmp_path / "dem.tif", np.full((2, 2), 850), None, place, CRS)
    )
    assert "150 above 'dem'" in plan_verdict(low, None)


def test_a_hole_from_elsewhere_may_not_start_beside_an_old_one(plan, drilled):
    crossed = metres_along(drilled[1].geometry[0])[80]
    line = shapely.LineString([crossed - np.array([20, 0, 0]), crossed + np.array([80, 0, 0])])
    own = GeoDataFrame(geometry=[line], crs=CRS)
    (hole,) = plan(rig=ore.Rig(clearance=10), candidates=own).holes.itertuples()
    assert (hole.chosen, hole.note[:8]) == (False, "too near")


def test_a_cost_for_each_pad_makes_holes_share_them(plan):
    holes = plan(3000, rig=ore.Rig(pad_cost=300)).holes
    pads = len(holes[["x", "y"]].drop_duplicates())
    assert pads == holes["pad"].nunique() < len(holes)
    assert holes["length"].sum() + 300 * pads <= 3000


def test_holes_fan_out_from_an_underground_working(plan):
    middle = LENS.centre + 80 * LENS.axes[2]
    drive = shapely.LineString([middle - 250 * LENS.axes[0], middle + 250 * LENS.axes[0]])
    holes = plan(800, pads=GeoDataFrame(geometry=[drive], crs=CRS)).holes
    assert_allclose(holes["z"], middle[2])
    assert shapely.distance(drive, shapely.points(holes[["x", "y"]])).max() < 0.01
    assert holes["dip"].max() > -45


@pytest.mark.parametrize("drift", [False, True])
def test_a_hole_is_designed_back_from_a_point(plan, drift):
    aim = LENS.centre + 230 * LENS.axes[0]
    (hole,) = plan(rig=ore.Rig(drift=drift), pierce=points(aim)).chosen.itertuples()
    core = metres_along(hole.geometry)
    assert np.linalg.norm(core - aim, axis=1).min() < 0.8
    lift = np.degrees(np.arcsin(core[-1, 2] - core[-2, 2])) - hole.dip
    # The planted holes lift by 0.15 degrees in 30 m, times the size of a normal deviate.
    assert lift == pytest.approx(drift * 0.67 * 0.15 * hole.length / 30, abs=0.05 + 0.4 * drift)


def test_to_define_it_drills_nearer_to_the_known_ore(plan, usual):
    defined = plan(2500, "define")
    shares = [
        each.holes["new_ore_m"].sum() / each.holes["ore_m"].sum() for each in (defined, usual)
    ]
    assert shares[0] < shares[1]
    assert 0.05 < defined.curve["returned"][defined.curve["chosen"]].iloc[-1] < 0.8


def test_a_plan_keeps_to_its_targets(plan):
    end = shapely.Point(LENS.centre[:2] - 150 * LENS.axes[0, :2]).buffer(120)
    holes = plan(targets=GeoDataFrame({"rank": [4]}, geometry=[end], crs=CRS)).holes
    assert set(holes["target"]) == {"4"}
    assert holes.intersects(end).all()


def test_the_users_own_holes_are_all_assessed(plan, usual, drilled):
    own = pd.DataFrame(usual.holes[["hole", "x", "y", "z", "azimuth", "dip", "length"]].head(3))
    own = pd.concat(
        [own, own.head(1).assign(hole="copy"), own.head(1).assign(hole="away", x=640_000)]
    )
    budget = own["length"].iloc[:3].sum()
    holes = plan(budget, candidates=own.assign(dip=-own["dip"])).holes.set_index("hole")
    assert sorted(holes["rank"]) == [1, 2, 3, 4, 5]
    assert set(holes.index[holes["chosen"]]) == {"PH001", "PH002", "PH003"}
    assert holes.loc["copy", "note"] == "too near a better hole"
    assert holes.loc["away", "note"] == "outside the estimate"
    assert holes.loc["away", ["ore_m", "ore_chance", "ore_m_high"]].tolist() == [0, 0, 0]
    assert_allclose(holes.loc[own["hole"][:3], "ore_m"], usual.holes["ore_m"][:3], rtol=0.02)
    twins = plan(candidates=drilled[1].head(2)).holes
    assert not twins["chosen"].any()
    assert (twins["note"] == "twins " + twins["hole"]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 20}, r"shortest hole that reaches a target is \d+ m"),
        ({"pads": points([640_000, 3_250_000])}, "No target can be reached"),
        ({"no_go": box(700_000)}, "No target can be reached"),
        ({"targets": box(610_000)}, "No ground is worth a hole"),
        ({"candidates": OWN.head(1)}, "too small for one hole. The cheapest takes 2,000 m"),
        ({"candidates": OWN.assign(hole="A")}, "several rows for A"),
        ({"candidates": OWN}, "no usable azimuth, dip or length in row"),
    ],
)
def test_what_cannot_be_planned_says_why(plan, options, message):
    with pytest.raises(ore.InputError, match=message):
        plan(**options)


def test_ore_is_not_promised_far_past_its_known_ends():
    pipe = np.argwhere(np.ones((9, 9, 41))) * 10.0
    asked = np.array([[40, 40, 200], [100, 40, 200], [40, 40, 420]])
    chances = KnownOre(pipe, 20).lasting(asked)
    assert_allclose(chances, [1, (100 / 120) ** 2, (420 / 440) ** 2], atol=0.03)


def test_the_replay_hides_the_latest_holes(usual, drilled):
    names = drilled[1]["hole"]
    dates = np.where(np.arange(len(names)) % 3, "5-Mar-68", "14/07/2021")
    years = years_of(
        Table.from_frame(
            pd.DataFrame({"hole": names, "Validated": "1/1/2025", "Drill date": dates})
        ),
        None,
    )
    assert set(years) == {1968, 2021}
    latest, every = Replay.of(usual.outlook, years), Replay.of(usual.outlook)
    assert (latest.since, every.since) == (2021, None)
    assert 0.2 < latest.totals.loc[AVERAGE, "drilled"] / every.totals.loc[AVERAGE, "drilled"] < 0.45
    assert every.totals.loc[AVERAGE, "ore"] == pytest.approx(
        (drilled[0]["Zn_pct"] >= 2).sum() * 2.5, rel=0.01
    )
    assert every.totals.loc[PLAN, "new"] > every.totals.loc[AVERAGE, "new"]


def test_the_tool_works_in_metres_on_a_map_in_feet(drilled, usual, tmp_path):
    feet = "+proj=utm +zone=45 +datum=WGS84 +units=ft"
    samples, traces = (
        each.set_geometry(each.scale(*[1 / 0.3048] * 3, origin=(0, 0, 0))).set_crs(
            feet, allow_override=True
        )
        for each in drilled
    )
    samples[["from_depth", "to_depth"]] /= 0.3048
    files = {"sheet": tmp_path / "sheet.gpkg", "report": tmp_path / "plan.html"}
    values = planholes.run(
        samples, "Zn_pct", 2, 2500, tmp_path / "plan.gpkg", traces=traces, **files
    ).values
    holes, sheet = read(tmp_path / "plan.gpkg"), read(files["sheet"])
    assert_allclose(
        [len(metres_along(line)) * 0.3048 for line in holes.geometry], sheet["length_m"], atol=0.5
    )
    assert 2200 < values["METRES"] <= 2500
    assert values["ORE_METRES"] == pytest.approx(usual.holes["ore_m"].sum(), rel=0.3)
    assert files["report"].read_text("utf-8").count("<figcaption>The chance") == values["COUNT"]
