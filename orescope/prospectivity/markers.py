"""Markers: the ranges or classes of evidence that information value weighs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..data.layer import Layer
from ..feedback import InputError, some

MOST_CLASSES = 10
ORE_PER_CLASS = 10

_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
_CONDITION = re.compile(rf"(?:({_NUMBER})\s*(<=?)\s*)?(.+?)\s*(<=|>=|==|<|>|=)\s*(.+)")


@dataclass(frozen=True)
class Marker:
    layer: int
    label: str
    low: float
    high: float  # not included


@dataclass(frozen=True)
class Ranges:
    """One layer's values, cut at both ends of all its markers, so that one pass places a cell."""

    layer: int
    markers: np.ndarray  # their numbers
    edges: np.ndarray
    marked: np.ndarray  # whether each marker covers each range

    @classmethod
    def of(cls, markers: list[Marker]) -> Iterator[Ranges]:
        layers = np.array([each.layer for each in markers])
        ends = np.array([(each.low, each.high) for each in markers], np.float32)
        for layer in np.unique(layers):
            low, high = ends[own := np.flatnonzero(layers == layer)].T[..., None]
            starts = np.r_[np.float32(np.nan), edges := np.union1d(low, high)]
            yield cls(layer, own, edges, (starts >= low) & (starts < high))

    @property
    def count(self) -> int:
        return len(self.edges) + 1

    def index(self, values: np.ndarray) -> np.ndarray:
        """NaN falls in the last range, which no marker covers."""
        return np.searchsorted(self.edges, values, "right")


def _above(value: float) -> float:
    return float(np.nextafter(np.float32(value), np.float32(np.inf)))


def automatic(
    layers: list[Layer],
    values: np.ndarray,
    ore: np.ndarray,
    weight: np.ndarray,
    count: int | None = None,
) -> list[Marker]:
    """A layer's own classes, or ranges that cover equal shares of the rows of `values`."""
    count = count or int(np.clip(ore.sum() // ORE_PER_CLASS, 3, MOST_CLASSES))
    markers = []
    for index, (layer, column) in enumerate(zip(layers, values.T, strict=True)):
        present = ~np.isnan(column)
        distinct = np.unique(column[present])
        if layer.classes:
            markers += [
                Marker(index, name, code, _above(code)) for code, name in layer.classes.items()
            ]
        elif len(distinct) <= max(count, MOST_CLASSES):
            edges = pairwise([-np.inf, *(distinct[1:] + distinct[:-1]) / 2, np.inf])
            markers += [
                Marker(index, f"{value:g}", *ends)
                for value, ends in zip(distinct, edges, strict=False)
            ]
        else:
            shares = np.arange(1, count) / count
            found = np.quantile(
                column[present], shares, weights=weight[present], method="inverted_cdf"
            )
            # A value that fills the lowest class alone, as a detection limit does, keeps it.
            breaks = np.unique(np.maximum(found, distinct[1]))
            for low, high in pairwise([-np.inf, *breaks.tolist(), np.inf]):
                label = (
                    f"under {high:.6g}"
                    if low == -np.inf
                    else f"{low:.6g} or more"
                    if high == np.inf
                    else f"{low:.6g} to {high:.6g}"
                )
                markers.append(Marker(index, label, low, high))
    return markers


def parse(written: str, layers: list[Layer]) -> list[Marker]:
    """From conditions such as `Cu > 0.3; 20 <= Mo < 80; alteration = potassic`."""
    conditions = re.split(r"[;；\n]", written.replace("≥", ">=").replace("≤", "<="))
    markers = [_marker(text.strip(), layers) for text in conditions if text.strip()]
    return list({(marker.layer, marker.low, marker.high): marker for marker in markers}.values())


def _marker(text: str, layers: list[Layer]) -> Marker:
    def refusal(cause: str) -> InputError:
        return InputError(
            f"The marker '{text}' {cause}. Write markers as: Cu > 0.3; 20 <= Mo < 80; alteration "
            "= potassic"
        )

    def lookup(name: str, names: dict[int, str], kind: str) -> int:
        for key, known in names.items():
            if known.casefold() == name.strip("\"'").casefold():
                return key
        raise refusal(f"names none of the {kind} {some(names.values(), 20)}")

    def number(numeral: str) -> float:
        if not re.fullmatch(_NUMBER, numeral) or re.fullmatch(r"[1-9]\d{0,2},\d{3}", numeral):
            raise refusal(f"has '{numeral}' where a plain number belongs")
        return float(numeral.replace(",", "."))

    if not (match := _CONDITION.fullmatch(text)) or (match[1] and match[4][0] != "<"):
        raise refusal("is not a condition")
    least, opening, name, relation, operand = match.groups()
    index = lookup(name, {index: layer.name for index, layer in enumerate(layers)}, "layers")
    classes = layers[index].classes
    value = (
        lookup(operand, classes, "classes") if classes and relation[0] == "=" else number(operand)
    )
    low, high = {
        "<": (-np.inf, value),
        "<=": (-np.inf, _above(value)),
        ">": (_above(value), np.inf),
        ">=": (value, np.inf),
    }.get(relation, (value, _above(value)))
    if least:
        low = _above(number(least)) if opening == "<" else number(least)
    return Marker(index, text, low, high)
