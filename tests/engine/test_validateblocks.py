"""Bias, held-out holes, and the way of their findings into later verdicts."""

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose
from pykrige.ok import OrdinaryKriging
from support import centres, data, read, sample_raster, vertices, write_blocks, write_points

from orescope.blockmodel.heldout import HeldOut, Remade
from orescope.data.samples import Samples
from orescope.grids.evidence import read_layers
from orescope.jobs import blockcalculator, gradetonnage, krige, modeldomains, validateblocks
from orescope.validation.splitters import HoleKFold


@pytest.fixture(autouse=True)
def whole_log(caplog):
    caplog.set_level("INFO", "orescope")


def test_errors_are_pykriges_without_the_hole(tmp_path):
    random = np.random.default_rng(0)
    xy = np.column_stack(np.divmod(random.choice(400, 30, replace=False), 20)) * 10.0 + 5
    hole, values = np.arange(30) // 3, random.normal(size=30)
    (tmp_path / "v.json").write_text(
        '{"nugget": 0.2, "structures": [{"model": "spherical", "sill": 0.8, "ranges": [90]}]}'
    )
    points = write_points(tmp_path / "p.gpkg", xy, hole=hole.astype(str), v=values)
    blocks = krige.run(
        points,
        ["v"],
        tmp_path,
        tmp_path / "v.json",
        10,
        neighbours=30,
        radius=999,
        discretisation=1,
    )
    figures = validateblocks.run(
        blocks.values["ESTIMATE"], output=tmp_path / "e.gpkg", report=tmp_path / "r.html"
    ).values

    model = {"psill": 0.8, "range": 90, "nugget": 0.2}
    expected = np.concatenate(
        [
            OrdinaryKriging(*xy[hole != each].T, values[hole != each], "spherical", model).execute(
                "points", *xy[hole == each].T
            )[0]
            for each in range(10)
        ]
    )
    assert_allclose(read(tmp_path / "e.gpkg")["error"], expected - values, atol=1e-6)
    assert figures["RMSE"] == pytest.approx(np.sqrt(np.mean((expected - values) ** 2)), rel=1e-5)


def test_bias_is_against_declustered_samples(tmp_path):
    """The west half has nine samples of 3, and the east half one of 1: their mean is 2, not 2.8."""
    blocks = write_blocks(tmp_path / "Cu.tif", np.full((3, 3, 2), 2.2))
    xyz = centres(blocks)[1, 1, [0] * 9 + [1]] + np.random.default_rng(0).normal(0, 0.1, (10, 3))
    samples = write_points(tmp_path / "p.gpkg", xyz, Cu=np.r_[[3.0] * 9, 1])
    figures = validateblocks.run(
        blocks, samples, swath_table=tmp_path / "s.gpkg", report=tmp_path / "r.html"
    ).values
    assert figures == {"BIAS": pytest.approx(10, abs=1e-4)}
    swaths = read(tmp_path / "s.gpkg").query("axis == 'Easting'")
    assert_allclose(
        swaths[["position", "blocks", "declustered", "sample_count"]],
        [[500_012.5, 2.2, 3, 9], [500_037.5, 2.2, 1, 1]],
        rtol=1e-6,
    )


def test_held_out_estimates_are_those_of_a_model_that_never_had_the_holes(tmp_path, caplog):
    """Domains, variogram, orientation and reach are all made again."""
    core = read(data("cases/gaps-between-fences/single.gpkg"))
    core["rock"] = np.where(core["Cu_pct"] > 0.1, "porphyry", "wall")

    def modelled(name, rows, **grid):
        rows.to_file(samples := tmp_path / f"{name}.gpkg")
        rows.drop(columns="rock").to_file(assays := tmp_path / f"{name}_assays.gpkg")
        modeldomains.run(samples, "rock", rock := tmp_path / f"{name}.tif", z_max=4240, **grid)
        return krige.run(assays, ["Cu_pct"], tmp_path / name, domains=rock).values["ESTIMATE"]

    whole = modelled("whole", core, block_size=40)
    validateblocks.run(whole, output=tmp_path / "e.gpkg", report=tmp_path / "r.html")
    assert "This is not fully blind" not in caplog.text
    errors = read(tmp_path / "e.gpkg")
    samples = Samples.from_frame(core, "Cu_pct")
    tested = errors[HoleKFold(5, 0).split(samples).numbers == 0]
    without = modelled("without", core[~core["hole"].isin(tested["hole"])], template=whole)
    (layer,) = read_layers([without])
    again = Remade(layer.recipe, layer.grid).predict_rows(Samples.from_frame(tested, "block"))
    assert np.isfinite(again).sum() > 30
    assert_allclose(tested["left_out"], again, atol=1e-6)
    # The recipe repeats its raster closely, but not exactly.
    assert np.nanmedian(np.abs(again - sample_raster(without, vertices(tested)))) < 0.005


def test_claims_count_nodata_as_no_metal():
    xyz = np.c_[np.arange(6.0) * 10, np.zeros((6, 2))]
    samples = Samples(xyz, np.array([1.0, 3, 2, 2, 1, 1]), np.array([*"AABBCC"]))
    estimates, distances = np.array([2, 2, 1, 4, np.nan, 1]), np.array([5.0, 5, 9, 9, 50, 70])
    claims = HeldOut(samples, estimates, distances).claims(2)
    assert_allclose(claims["ratio"], [10 / 10, 9 / 8, 1 / 2, 8 / 6])
    assert list(claims["holes"]) == [3, 2, 1, 2]


@pytest.mark.parametrize("count", [10, 20])
def test_a_few_samples_with_no_holes_are_validated(tmp_path, count):
    random = np.random.default_rng(0)
    xy, values = random.uniform(0, 100, (count, 2)), random.normal(size=count)
    points = write_points(tmp_path / "p.gpkg", xy, v=values)
    blocks = krige.run(points, ["v"], tmp_path, block_size=10).values["ESTIMATE"]
    figures = validateblocks.run(blocks, report=tmp_path / "r.html").values
    assert "BIAS" in figures
    assert ("RMSE" in figures) == (count == 20)  # a variogram needs ten
    assert "METAL_RATIO" not in figures  # the values have signs


@pytest.mark.parametrize("has_findings", [True, False])
def test_bias_reaches_the_tonnage_even_through_the_calculator(tmp_path, caplog, has_findings):
    """With a pure nugget, every block gets the mean of nine crowded rich holes and a barren one."""
    xy = np.r_[np.random.default_rng(0).uniform(0, 20, (9, 2)), [[200, 10]]]
    points = write_points(tmp_path / "p.gpkg", np.c_[xy, range(1, 11)], Cu_pct=[1.0] * 9 + [0])
    (variogram := tmp_path / "v.json").write_text(
        '{"nugget": 1, "structures": [{"model": "spherical", "sill": 0.001, "ranges": [1]}]}'
    )
    blocks = krige.run(points, ["Cu_pct"], tmp_path, variogram, 10, radius=999, z_max=10)
    blocks = blocks.values["ESTIMATE"]
    if not has_findings:
        with rasterio.open(blocks, "r+") as file:
            file.update_tags(CHECKS="")
    bias = validateblocks.run(blocks).values["BIAS"]
    assert bias > 50
    blockcalculator.run([blocks], "Cu_pct * 2", tmp_path / "twice.tif", "twice")
    blockcalculator.run([tmp_path / "twice.tif"], "twice / 2", tmp_path / "back.tif", "CuEq_pct")
    for raster in (blocks, tmp_path / "back.tif"):
        caplog.clear()
        gradetonnage.run(raster, all_blocks=True)
        assert f"The blocks of Cu_pct are {bias:.0f}% richer" in caplog.text
    assert gradetonnage.run(blocks).values["TONNES"] >= 2700  # a block that holds a sample counts
