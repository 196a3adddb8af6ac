"""What a model makes of each layer: its importance, its response curve, and a target's reasons."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from ..data.layer import Layer
from ..grids.percentiles import GroundSample
from ..validation.folds import even_weights
from ..validation.metrics import Auc
from .bodies import Body
from .model import OreModel
from .reasons import difference, drawn_from, figure, reasons
from .rows import Rows

CURVE_ROWS = 400
LEAST_LIFT = 0.05  # in log odds


def importances(model: OreModel, layers: list[Layer], rows: Rows, seed: int) -> list[float]:
    """The AUC that held-out rows lose when each layer is shuffled among them."""
    patches, random, lost = model.encode(list(rows.values), layers), np.random.default_rng(seed), []
    whole = Auc(rows.ore, model.score(patches))(rows.weight)
    for index in model.heads:
        shuffled, order = patches.copy(), random.permutation(len(patches))
        for each in model.family(index):
            shuffled[..., model.channels(each)] = patches[order, :, model.channels(each)]
        lost.append(whole - Auc(rows.ore, model.score(shuffled))(rows.weight))
    return lost


def _score_with(
    model: OreModel, layers: list[Layer], values: np.ndarray, index: int, value: float
) -> np.ndarray:
    """With one layer at a value all through each patch."""
    return model.score(model.encode(list(model.with_value(values, layers, index, value)), layers))


def responses(
    model: OreModel, layers: list[Layer], rows: Rows, seed: int, names: list[str]
) -> dict[str, tuple[list[Any], list[float]]]:
    """The mean score of ore and other ground alike, as each layer goes through its range."""
    drawn = np.random.default_rng(seed).choice(
        len(rows.ore), CURVE_ROWS, p=even_weights(rows.ore) / 2
    )
    curves = {}
    for index, (predictor, layer) in enumerate(zip(model.predictors, layers, strict=False)):
        column = rows.values[index, :, 0]
        if layer.name not in names or np.isnan(column).all():
            continue
        codes = layer.codes
        steps = (
            predictor.classes
            or np.unique(
                np.nanpercentile(np.r_[column, column[drawn]], np.linspace(1, 99, 21))
            ).tolist()
        )
        values = [codes[str(step)] if layer.classes else float(step) for step in steps]
        scores = (_score_with(model, layers, rows.values[:, drawn], index, each) for each in values)
        curves[layer.name] = steps, [float(each.mean()) for each in scores]
    return curves


def explain(
    model: OreModel, layers: list[Layer], targets: list[Body], ground: GroundSample | None = None
) -> list[dict[str, Any]]:
    """For each target: its uncertainty, and the three layers that lift its score most.

    A layer's lift is the log odds that the target would lose if that layer were usual there.
    Given the `ground` of a map, a layer counts only if the target differs from that ground in it.
    """
    cells, ends = drawn_from(targets)
    cells = cells[:, None] + model.offsets(layers[0].grid)
    every = np.stack([layer.at(cells) for layer in layers])
    found = []
    for values in np.split(every, ends, axis=1):
        score, spread, is_strange = model.assess(model.encode(list(values), layers))
        lifts = []
        for index, (predictor, layer) in enumerate(zip(model.predictors, layers, strict=True)):
            column = values[index, :, 0]
            if predictor.derived or np.isnan(column).all():
                continue
            codes = layer.codes
            usual = codes.get(str(predictor.usual), -1) if layer.classes else float(predictor.usual)
            present = column[~np.isnan(column)]
            words = (
                difference(layer, column, ground) if ground else _in_words(layer, present, usual)
            )
            if not words:
                continue
            without = _score_with(model, layers, values, index, usual)
            lift = np.mean(np.subtract(*logit(np.clip([score, without], 1e-9, 1 - 1e-9))))
            lifts.append((lift, words))
        row = {"uncertainty": float(spread.mean()), "unfamiliar_share": float(is_strange.mean())}
        found.append(row | {"reasons": reasons(lifts, LEAST_LIFT)})
    return found


def mean_evidence(layers: list[Layer], bodies: list[Body]) -> dict[str, np.ndarray]:
    """Of each measurement, in each body."""
    cells, owner = Body.joined(bodies).cells, np.repeat(range(len(bodies)), list(map(len, bodies)))
    return {
        f"mean_{layer.name}": pd.Series(layer.at(cells), dtype=float)
        .groupby(owner)
        .mean()
        .to_numpy()
        for layer in layers
        if bodies and not layer.classes
    }


def _in_words(layer: Layer, values: np.ndarray, usual: float) -> str:
    if layer.classes:
        codes, counts = np.unique(values, return_counts=True)
        return (
            f"{layer.name} is {layer.classes.get(int(codes[counts.argmax()]))} in "
            f"{counts.max() / len(values):.0%} of it"
        )
    end = "high" if (here := np.median(values)) > usual else "low"
    return f"{end} {layer.name} ({figure(here)}, against a usual {figure(usual)})"
