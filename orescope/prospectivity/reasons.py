"""Say why a target on a map is one. A reason must be a way in which it differs from the ground."""

import numpy as np

from ..data.layer import Layer
from ..grids.percentiles import GroundSample
from .bodies import Body

EXPLAINED = 200  # cells of each target
MOST_REASONS = 3
ORDINARY = 0.25  # a layer differs only in this share of the ground at either end of its range
RARER = 2  # a class differs only if it is this many times commoner in the target


def drawn_from(targets: list[Body]) -> tuple[np.ndarray, np.ndarray]:
    """Some cells of each target, and the rows at which to split them by target again."""
    drawn = [np.random.default_rng(0).permutation(each.cells)[:EXPLAINED] for each in targets]
    return np.concatenate(drawn), np.cumsum([len(each) for each in drawn])[:-1]


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def difference(layer: Layer, values: np.ndarray, ground: GroundSample) -> str:
    """How a target's cells differ from the rest of the map. It is empty if they hardly do."""
    if np.isnan(values).mean() > 0.5:
        return ""
    if layer.classes:
        codes, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        code, share = codes[counts.argmax()], counts.max() / len(values)
        usual = np.mean(ground.under([layer])[0] == code)
        return bool(share >= max(0.5, RARER * usual)) * (
            f"{layer.name} is {layer.classes[int(code)].replace('; ', ', ')} in {share:.0%} of it, "
            f"against {100 * usual:.2g}% of the map"
        )
    if not (spread := ground.percentiles.get(layer.name)):
        return ""
    here, median = float(np.nanmedian(values)), spread.value(50)
    rank = float(spread.rank(np.array([here]))[0])
    if ORDINARY < rank < 1 - ORDINARY or figure(here) == figure(median):
        return ""
    end, tail = ("high", 1 - rank) if rank > 0.5 else ("low", rank)
    return (
        f"{end} {layer.name} ({figure(here)}, against a usual {figure(median)}, and in the "
        f"{end}est {np.ceil(100 * tail):.0f}% of the map)"
    )


def reasons(lifts: list[tuple[float, str]], least: float) -> str:
    """Of (how much a layer lifts the score, its words), those that lift it most."""
    said = [words for lift, words in sorted(lifts, reverse=True) if words and lift > least]
    return "; ".join(said[:MOST_REASONS]) or "no one layer stands out"
