"""Weights of evidence against EIS Toolkit, and applying models against their own libraries."""

import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import torch
from _example import CLONCURRY
from _peers import install
from _timing import heading, row, timed
from sklearn.ensemble import RandomForestClassifier

from orescope import load
from orescope.data.layer import Layer
from orescope.grids.evidence import read_evidence
from orescope.jobs import applyprospectivity, trainprospectivity, weightsofevidence
from orescope.parallel import core_count
from orescope.prospectivity.labels import read_labels
from orescope.prospectivity.model import OreModel
from orescope.prospectivity.patches import Patches

EVIDENCE, DEPOSITS = sorted((CLONCURRY / "evidence").glob("*.tif")), CLONCURRY / "deposits.gpkg"
KINDS = "ascending", "ascending", "descending", "categorical"


def weights(folder: Path) -> None:
    sys.path.append(str(install("weightsofevidence", folder)))
    from eis_toolkit.prediction.weights_of_evidence import weights_of_evidence_calculate_weights

    def peer() -> None:
        for path, kind in zip(EVIDENCE, KINDS, strict=True):
            with rasterio.open(path) as file, warnings.catch_warnings(action="ignore"):
                weights_of_evidence_calculate_weights(
                    file, geopandas.read_file(DEPOSITS), weights_type=kind
                )

    outputs = {
        "output": folder / "p.tif",
        "deviation": folder / "s.tif",
        "weights": folder / "w.gpkg",
    }
    fast, _ = timed(lambda: weightsofevidence.run(EVIDENCE, DEPOSITS, **outputs), 2)
    slow, _ = timed(peer)
    row("Weights of evidence, EIS Toolkit", f"{slow:.1f}", f"{fast:.1f}", f"{slow / fast:.1f}")


def features(model: OreModel, layers: list[Layer], cells: np.ndarray) -> np.ndarray:
    return Patches.of(model.encode([each.at(cells[:, None]) for each in layers], layers)).summary()


def plain_predictor(method: str, model: OreModel, layers: list[Layer]) -> Callable[[], object]:
    """With every cell's inputs made beforehand, and no file read or written."""
    cells = np.argwhere(np.ones(layers[0].grid.shape, bool))
    inputs = np.concatenate([features(model, layers, part) for part in np.array_split(cells, 12)])
    if method == "forest":
        known = read_labels(layers[: len(EVIDENCE)], DEPOSITS, None, None, None, None, 0)[1].known
        forest = RandomForestClassifier(
            200,
            max_depth=8,
            min_samples_leaf=5,
            max_samples=1260,
            class_weight="balanced",
            n_jobs=core_count(),
        )
        forest.fit(features(model, layers, known.cells), known.ore)
        return lambda: forest.predict_proba(inputs)
    (network,) = model._committee.networks
    return torch.no_grad()(
        lambda: [network(part) for part in torch.from_numpy(inputs[:, None]).split(8192)]
    )


def applying(folder: Path, method: str, library: str) -> None:
    trainprospectivity.run(EVIDENCE, DEPOSITS, method=method, model=(path := folder / "m.orescope"))
    model = load(path).model_
    fast, _ = timed(lambda: applyprospectivity.run(path, EVIDENCE, folder / "score.tif"), 2)
    slow, _ = timed(plain_predictor(method, model, model.select(read_evidence(EVIDENCE))))
    row(f"Applying `{method}`, {library}", f"{slow:.1f}", f"{fast:.1f}", f"{slow / fast:.1f}")


if __name__ == "__main__" and CLONCURRY.exists():
    heading("Cloncurry's 3.1 million cells", "Task and peer", "Peer, s", "Orescope, s", "Ratio")
    with tempfile.TemporaryDirectory() as name:
        applying(Path(name), "forest", "scikit-learn")
        applying(Path(name), "paper", "torch")
        weights(Path(name))
