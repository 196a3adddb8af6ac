"""Maps of deposits with default settings: four real regions, and planted districts under cover."""

import argparse
import tempfile
from pathlib import Path

import geopandas
import numpy as np
import shapely
from _example import DATA
from _timing import heading, row
from sklearn.metrics import roc_auc_score

import orescope as ore
from orescope.examples.district import plant
from orescope.grids.evidence import read_evidence
from orescope.jobs import vectorevidence

MAPS = DATA / "maps"
REGIONS = {  # the folder, and its layer of deposits
    "Cloncurry": ("cloncurry_iocg", "deposits"),
    "Gawler": ("gawler_cu_au", "cu"),
    "Curnamona": ("curnamona", "cu"),
    "Lachlan": ("lachlan", "porphyry_cu"),
}


def from_vectors(folder: Path, faults: Path, units: Path, field: str, **grid: Path) -> list[Path]:
    """The five layers that Maps to targets makes of faults and a geological map."""
    measures = dict.fromkeys(("distance", "density", "intersections"), (faults, None))
    measures |= dict.fromkeys(("contacts", "categories"), (units, field))
    for measure, (source, column) in measures.items():
        vectorevidence.run(source, folder / f"{measure}.tif", measure, column, name=measure, **grid)
    return [folder / f"{measure}.tif" for measure in measures]


def region(name: str, folder: Path, seeds: range) -> float:
    """Returns the lead over the best baseline."""
    source = MAPS / REGIONS[name][0]
    rasters = sorted(source.glob("evidence/*.tif")) or from_vectors(
        folder,
        next(source.glob("Archaean*/*.shp")),
        source / "7MGeology/geology_simp.shp",
        "Map_unit",
        area=source / "GCAS_Boundary/GCAS_Boundary.shp",
    )
    known = geopandas.read_file(source / "deposits.gpkg", layer=REGIONS[name][1])
    layers, runs = read_evidence(rasters), []
    for seed in seeds:
        learner = ore.Prospectivity(seed=seed).fit(ore.Evidence(layers, known, seed=seed))
        figures = [learner.figures_[each] for each in ("CAPTURE_10", "FAR_AUC")]
        runs.append([*map(learner.skill_.auc, learner.skill_.scores), *figures])
    own, *baselines, capture, far = np.mean(runs, axis=0)
    lead = own - max(baselines)
    aucs = (f"{each:.3f}" for each in (own, *baselines))
    row(name, *aucs, f"{lead:+.3f}", f"{capture:.0%}", f"{far:.3f}")
    return lead


def district(folder: Path, seed: int, covers: list[str]) -> list[list[float]]:
    """The AUC of the covered deposits, against the whole map and against covered ground."""
    made = plant(folder, seed)
    rasters = [made.gravity, made.magnetics, made.potassium]
    rasters += from_vectors(folder, made.faults, made.units, "unit", template=made.gravity)
    xy = shapely.get_coordinates(geopandas.read_file(made.truth).query("covered").geometry)
    (thickness,), found = ore.Evidence(made.thickness, made.found).layers, []
    grid = thickness.grid
    cells = tuple(grid.locate(np.c_[xy, np.zeros(len(xy))])[:, 1:].T)
    for cover in covers:
        given = {"cover": getattr(made, cover, None), "find_cover": cover != "ignored"}
        evidence = ore.Evidence(rasters, made.found, seed=seed, **given)
        maps = ore.Prospectivity(seed=seed).fit(evidence).predict(evidence)
        scores = maps["prospectivity"].to_numpy()
        grounds = scores.ravel(), scores[thickness.read(grid.whole)[0] > 0]
        found.append(
            [
                roc_auc_score(np.arange(len(xy) + len(each)) < len(xy), np.r_[scores[cells], each])
                for each in grounds
            ]
        )
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--regions", nargs="*", default=[*REGIONS] * MAPS.exists(), choices=REGIONS)
    covers = ["ignored", "none", "cover", "collars"]
    parser.add_argument("--covers", nargs="*", default=covers, choices=covers)
    given = parser.parse_args()
    seeds = range(5, 5 + given.seeds)  # which took no part in the design
    with tempfile.TemporaryDirectory() as name:
        if given.regions:
            baselines = "Best layer", "Information value", "Nearness"
            columns = "Region", "AUC", *baselines, "Lead", "In the best tenth", "Far AUC"
            heading(f"Blocks held out, mean of {given.seeds} seeds", *columns)
            leads = [region(each, Path(name), seeds) for each in given.regions]
            row("Mean", *[""] * 4, f"{np.mean(leads):+.3f}", "", "")
        if given.covers:
            heading("Covered deposits", "Layer of cover", "Against all ground", "Against cover")
            for seed in seeds:
                (Path(name) / str(seed)).mkdir()
            aucs = np.mean([district(Path(name) / str(s), s, given.covers) for s in seeds], axis=0)
            for cover, pair in zip(given.covers, aucs, strict=True):
                row(cover, *(f"{each:.3f}" for each in pair))
