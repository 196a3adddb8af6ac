"""Fuzzy overlay against EIS Toolkit, and what its defaults find. Usage: overlay.py [SIDE]"""

import logging
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import geopandas
import numpy as np
import rasterio
from _example import CLONCURRY
from _peers import install
from _timing import heading, row, timed
from affine import Affine
from scipy.ndimage import zoom
from scipy.stats import rankdata

from orescope import FuzzyOverlay
from orescope.examples.district import plant
from orescope.grids.evidence import read_evidence
from orescope.jobs import fuzzyoverlay, gatherevidence, rankground, targets

MAPS, LAYERS, DRAWS = CLONCURRY.parent, 6, 5
RULES = "; ".join(f"layer{n}: {'large' if n % 2 else 'small'} 100" for n in range(LAYERS))


def both_times(work: Callable[[], object]) -> tuple[float, float]:
    start = time.process_time()
    return timed(work, 2)[0], (time.process_time() - start) / 2


def speed(folder: Path, side: int) -> None:
    sys.path.append(str(install("fuzzyoverlay", folder)))
    from eis_toolkit.prediction.fuzzy_overlay import gamma_overlay

    paths, random = [folder / f"layer{n}.tif" for n in range(LAYERS)], np.random.default_rng(0)
    profile = {"driver": "GTiff", "width": side, "height": side, "count": 1, "dtype": "float32"}
    profile |= {"crs": 32633, "transform": Affine(50, 0, 4e5, 0, -50, 7e6), "nodata": np.nan}
    for path in paths:
        with rasterio.open(path, "w", **profile) as file:
            file.write(zoom(random.lognormal(4.6, 0.5, (100, 100)), side / 100, order=1), 1)

    def peer() -> None:
        """It has no memberships, so those are ArcSDM's formulas in numpy."""
        memberships = []
        for n, path in enumerate(paths):
            with rasterio.open(path) as file:
                values = file.read(1, masked=True).filled(np.nan)
            memberships.append(1 / (1 + (values / 100) ** (-5 if n % 2 else 5)))
        with rasterio.open(folder / "peer.tif", "w", **profile, compress="deflate") as file:
            file.write(gamma_overlay(np.stack(memberships), 0.9), 1)

    ours = both_times(lambda: fuzzyoverlay.run(paths, folder / "ours.tif", RULES))
    theirs = both_times(peer)
    title = f"Gamma overlay of {LAYERS} rasters of {side:,} x {side:,}, from files to a file"
    heading(title, "Time", "EIS Toolkit, s", "Orescope, s", "Ratio")
    for name, slow, fast in zip(("Wall clock", "Processor"), theirs, ours, strict=True):
        row(name, f"{slow:.2f}", f"{fast:.2f}", f"{slow / fast:.1f}")
    with rasterio.open(folder / "ours.tif") as one, rasterio.open(folder / "peer.tif") as other:
        print(f"\nThe scores differ by {np.abs(one.read() - other.read()).max():.1g} at most.")


def accuracy(title: str, evidence: list[Path], deposits: geopandas.GeoDataFrame) -> None:
    """Ground like a few deposits is scored on those that lie outside their camps."""
    layers = read_evidence([each.to_xarray() for each in read_evidence(evidence)])
    grid, deposits = layers[0].grid, deposits.to_crs(layers[0].grid.crs)
    cells = grid.locate(np.c_[deposits.get_coordinates(), np.zeros(len(deposits))])
    is_seen = np.any([np.isfinite(each.at(cells)) for each in layers], axis=0)
    cells, deposits = cells[is_seen], deposits[is_seen]

    def auc(overlay: FuzzyOverlay, rows: np.ndarray) -> float:
        scores = overlay.scheme_.score(
            [each.read(grid.whole).ravel() for each in overlay.scheme_.layers]
        )
        ranks = rankdata(scores, nan_policy="omit").reshape(grid.shape)
        return np.nanmean(ranks[*cells[rows].T]) / np.nanmax(ranks)

    figures = [FuzzyOverlay().fit(layers, deposits).figures_["AUC"]]
    for count in (1, 3, 7):
        draws = []
        for seed in range(DRAWS):
            overlay = FuzzyOverlay(like=True).fit(
                layers, few := deposits.sample(count, random_state=seed)
            )
            is_far = deposits.distance(few.union_all()) > overlay.deposits_.reach
            draws.append(auc(overlay, is_far.to_numpy()))
        figures.append(np.mean(draws))
    row(title, *(f"{each:.2f}" for each in figures))


def districts(folder: Path) -> None:
    heading("AUC of the defaults", "District", "No rules", "Like 1", "Like 3", "Like 7")
    planted, gawler = plant(folder, 1), MAPS / "gawler_cu_au"
    curnamona = MAPS / "curnamona" / "evidence"
    given = {
        "Planted": (
            {"evidence": [planted.magnetics, planted.gravity], "faults": planted.faults},
            (planted.truth, "truth"),
        ),
        "Cloncurry": (
            {"evidence": sorted((CLONCURRY / "evidence").glob("*.tif")), "cell_size": 500},
            (CLONCURRY / "deposits.gpkg", "deposits"),
        ),
        "Curnamona": (
            {"evidence": sorted(curnamona.glob("*.tif"))},
            (curnamona.parent / "deposits.gpkg", "cu"),
        ),
        "Lachlan": (
            {"evidence": sorted((MAPS / "lachlan" / "evidence").glob("*.tif"))},
            (MAPS / "lachlan" / "deposits.gpkg", "porphyry_cu"),
        ),
        "Gawler": (
            {
                "faults": next(gawler.glob("Archaean*/*.shp")),
                "geology": gawler / "7MGeology" / "geology_simp.shp",
                "field": "Map_unit",
                "area": gawler / "GCAS_Boundary" / "GCAS_Boundary.shp",
                "cell_size": 3000,
            },
            (gawler / "deposits.gpkg", "cu"),
        ),
    }
    for title, (maps, (path, layer)) in given.items():
        evidence = gatherevidence.run(folder / title, **maps).values["LAYERS"]
        accuracy(title, evidence, geopandas.read_file(path, layer=layer))


def chances(folder: Path) -> None:
    """Some planted deposits are known. The others show whether the targets' chances hold."""
    heading("Targets with no known deposit", "Known", "Targets", "Deposits expected", "Found")
    for seed, count in ((4, 120), (5, 40), (6, 80)):
        planted, score = plant(folder, seed), folder / "score.tif"
        maps = {"evidence": [planted.magnetics, planted.gravity], "faults": planted.faults}
        evidence = gatherevidence.run(folder / str(seed), **maps).values["LAYERS"]
        every = geopandas.read_file(planted.truth).sample(frac=1, random_state=0)
        known, hidden = every[:count], every[count:]
        rankground.run(evidence, score, known)
        targets.run(score, folder / "targets.gpkg", known)
        found = geopandas.read_file(folder / "targets.gpkg").query("status != 'known ore'")
        expected = -np.log1p(-found["chance"]).sum() * len(hidden) / count
        row(count, len(found), f"{expected:.0f}", hidden.within(found.union_all()).sum())


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        speed(Path(name), int(sys.argv[1]) if sys.argv[1:] else 4000)
        chances(Path(name))
        if CLONCURRY.exists():
            districts(Path(name))
