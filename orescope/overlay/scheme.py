"""Rules that are bound to layers, and so can score ground."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial

import numpy as np

from ..data.layer import Layer
from ..feedback import some
from ..grids.percentiles import GroundSample, Percentiles
from . import logic
from .rules import Group, Rule, listed, plain

SPREAD = 5.0  # of large and small, as in ArcSDM
TRIALS, TRIAL_CELLS = 24, 30_000
VARIED = 2.0  # a weight is tried from this many times less to this many times more


@dataclass(frozen=True)
class Scheme:
    """Values come as a row for each of the `layers`, which are in the order of the rules."""

    root: Group
    layers: list[Layer]
    percentiles: dict[str, Percentiles]  # of the layers of measurements

    @classmethod
    def of(cls, root: Group, layers: list[Layer], percentiles: dict[str, Percentiles]) -> Scheme:
        chosen = layers_of(root, layers)
        known = {plain(name): each for name, each in percentiles.items()}
        for rule, layer in zip(root.rules(), chosen, strict=True):
            if not layer.classes and plain(layer.name) not in known:
                raise rule.line.fault("the layer has no value on this ground. Remove the rule.")
        own = {each.name: known[plain(each.name)] for each in chosen if not each.classes}
        return cls(root, chosen, own)

    @cached_property
    def rules(self) -> list[Rule]:
        return self.root.rules()

    @cached_property
    def weights(self) -> np.ndarray:
        """As (1, part), in the order of the root's parts."""
        return np.array([[each.weight for each in self.root.parts()]], np.float32)

    @cached_property
    def functions(self) -> list[Callable[[np.ndarray], np.ndarray]]:
        return [
            _by_class(rule, layer)
            if rule.function == "classes"
            else _by_value(rule, self.percentiles[layer.name])
            for rule, layer in zip(self.rules, self.layers, strict=True)
        ]

    def memberships(self, values: np.ndarray | list[np.ndarray]) -> list[np.ndarray]:
        """NaN where a layer has no value, unless its rule says what that counts as."""
        found = []
        for rule, function, row in zip(self.rules, self.functions, values, strict=True):
            found.append(function(row))
            if rule.missing is not None:
                found[-1][np.isnan(row)] = rule.missing
        return found

    def scores(self, memberships: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
        """As (trial, cell), for weights as (trial, part)."""
        scores = _scored(self.root, iter(memberships), iter(weights.T[..., None]))
        return np.broadcast_to(scores, (len(weights), len(memberships[0])))

    def score(self, values: np.ndarray | list[np.ndarray]) -> np.ndarray:
        return self.scores(self.memberships(values), self.weights)[0]


@dataclass(frozen=True)
class Trials:
    """The same rules with other weights."""

    weights: np.ndarray  # (trial, part)
    percentiles: list[Percentiles]  # of each trial's scores

    @classmethod
    def of(cls, scheme: Scheme, ground: GroundSample, seed: int) -> Trials:
        """Each weight goes evenly through its range, in an order of its own."""
        factors = np.tile(VARIED ** np.linspace(-1, 1, TRIALS), (scheme.weights.size, 1)).T
        weights = scheme.weights * np.random.default_rng(seed).permuted(factors, axis=0)
        weights = np.ascontiguousarray(weights, np.float32)
        rows = [each[:TRIAL_CELLS] for each in ground.under(scheme.layers)]
        if np.isnan(scheme.score(rows)).mean() > 0.9:
            rows = ground.under(scheme.layers)
        scores = scheme.scores(scheme.memberships(rows), weights)
        return cls(weights, list(map(Percentiles.of, scores)))

    def ranks(self, scheme: Scheme, memberships: list[np.ndarray]) -> np.ndarray:
        """As (trial, cell): the share of the ground that each cell outscores."""
        pairs = zip(self.percentiles, scheme.scores(memberships, self.weights), strict=True)
        return np.array([spread.rank(scores) for spread, scores in pairs])


def layers_of(root: Group, layers: list[Layer]) -> list[Layer]:
    """The layer of each rule."""
    given, chosen = {plain(layer.name): layer for layer in layers}, []
    for rule in root.rules():
        if not (layer := given.get(plain(rule.name))):
            raise rule.line.fault(
                f"there is no evidence called '{rule.name}'. Choose from "
                f"{some((each.name for each in layers), 60)}."
            )
        if layer.classes and rule.function != "classes":
            first = next(iter(layer.classes.values()))
            raise rule.line.fault(
                f"'{layer.name}' holds classes. List them, as in: {first} = 1, other = 0.2"
            )
        chosen.append(layer)
    return chosen


def _scored(
    group: Group, memberships: Iterator[np.ndarray], weights: Iterator[np.ndarray]
) -> np.ndarray:
    members, own = [], []
    for each in group.members:
        members.append(
            _scored(each, memberships, weights) if isinstance(each, Group) else next(memberships)
        )
        own.append(next(weights))
    if len(members) == 1:  # a weight counts only against others
        return members[0]
    return logic.combined(group.operator, members, own, group.gamma)


def _by_value(rule: Rule, ground: Percentiles) -> Callable[[np.ndarray], np.ndarray]:
    values = [ground.value(v.number) if v.is_percentile else v.number for v in rule.values]
    if rule.function == "high":
        return ground.rank
    if rule.function == "low":
        return lambda row: 1 - ground.rank(row)
    if rule.function == "linear":
        if np.float32(values[0]) == np.float32(values[1]):
            raise rule.line.fault(f"both ends are at {values[0]:g}. Put them farther apart.")
        return partial(logic.linear, none=values[0], full=values[1])
    if rule.function == "near":
        spread = rule.spread or (rule.within or 1) ** -2
        return partial(logic.near, midpoint=values[0], spread=spread)
    midpoint = values[0] if values else ground.value(50)
    if midpoint <= 0:
        raise rule.line.fault(
            f"'{rule.function}' needs a midpoint over 0, and this one is {midpoint:g}. Use high, "
            "low or linear, which take any values."
        )
    return partial(getattr(logic, rule.function), midpoint=midpoint, spread=rule.spread or SPREAD)


def _by_class(rule: Rule, layer: Layer) -> Callable[[np.ndarray], np.ndarray]:
    """A class that is named in full overrules a pattern, such as *granite*."""
    names = {code: plain(name) for code, name in (layer.classes or {}).items()}
    exact: dict[int, float] = {}
    matched: dict[int, float] = {}
    other = None
    for typed, membership in rule.classes.items():
        for name in [typed] if plain(typed) in names.values() else listed(typed):
            wanted = plain(name.strip('"'))
            if codes := [code for code in names if names[code] == wanted]:
                exact |= dict.fromkeys(codes, membership)
            if plain(name) in ("other", "others"):
                other = membership
            elif not codes:
                pattern = wanted.replace("[", "[[]")
                if not (codes := [code for code in names if fnmatchcase(names[code], pattern)]):
                    raise rule.line.fault(
                        f"'{layer.name}' has no class '{name}'. Choose from "
                        f"{some((layer.classes or {}).values(), 60)}."
                    )
                matched = dict.fromkeys(codes, membership) | matched
    given = matched | exact
    if other is None and (left := [n for c, n in (layer.classes or {}).items() if c not in given]):
        raise rule.line.fault(f"nothing is said of {some(left)}. Add them, or add: other = 0.1")
    codes = sorted(names)
    memberships = np.array([*(given.get(code, other) for code in codes), np.nan], np.float32)
    ends = np.array(codes, np.float32)
    return lambda row: memberships[np.searchsorted(ends, row)]  # NaN sorts last
