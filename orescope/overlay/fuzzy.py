"""The public overlay: rules, what known deposits say of them, and their maps."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from ..data.grid import Window
from ..data.layer import Layer
from ..feedback import InputError, check_choice, log, some
from ..grids.evidence import Rasters, read_evidence, read_like
from ..grids.kinds import is_distance
from ..grids.percentiles import GroundSample, Percentiles
from ..grids.tiles import tiled
from ..io.rasters import RasterInput
from ..io.tables import TableInput
from ..learner import Learner, Parts
from ..parallel import in_threads
from ..report.page import Standing, Verdict
from .drafts import likeness_rules, usual_rules
from .judging import Deposits, Judgement, explored, ranks_among, record
from .logic import OPERATORS
from .rules import Group, Rule, parse, read_rules
from .scheme import TRIALS, Scheme, Trials, layers_of

if TYPE_CHECKING:
    import xarray

    from ..prospectivity.mapper import Tiles

MOST_HELD = 200_000_000  # values; larger evidence is read twice
MOST_FOLDS, FOLD_CELLS = 20, 20_000
CHUNK = 32_768  # values at a time, which stay in the processor's cache
FLAT = 0.001  # memberships that differ by less rank nothing


@dataclass
class FuzzyOverlay(Learner):
    """Scores ground by a geologist's rules. Known deposits only judge it, unless `like` is set.

    `fit` leaves the rules in `rules_`, and says how far to trust them in `verdict_`. `predict`
    gives `score` from 0 to 1; its `sensitivity`, which is the standard deviation of a cell's
    percentile as the weights go from half to double; and `incomplete`, where a layer has no value.

    Parameters
    ----------
    rules
        Text, or the path of a file of it. With none, high values and short distances are
        favourable, and each kind of survey counts once.
    operator, gamma
        Joins what the rules leave in no group: "gamma", "index", "and", "or", "product" or "sum".
    like
        Write the rules from the known deposits, to find ground like theirs. Each camp of deposits
        is then judged by rules from the others.

    References
    ----------
    Bonham-Carter (1994), Geographic Information Systems for Geoscientists, chapter 9.
    """

    rules: str | Path | None = None
    operator: str = "gamma"
    gamma: float = 0.9
    like: bool = False
    seed: int = 0

    kind = "fuzzy overlay"
    outputs = ("score", "sensitivity", "incomplete")

    def __post_init__(self) -> None:
        check_choice("The operator", self.operator, OPERATORS)
        if not 0 <= self.gamma <= 1:
            raise InputError(f"Gamma runs from 0 to 1, so it cannot be {self.gamma:g}.")
        self.rules = self.rules if str(self.rules or "").strip() else None
        if self.like and self.rules:
            raise InputError("Ground like the deposits takes its rules from them. Give no others.")

    @property
    def title(self) -> str:
        return "Ground like the deposits" if self.like else "Fuzzy overlay"

    @property
    def verdict_(self) -> Verdict:
        return Verdict(self.tested_["verdict"], standing=Standing(self.tested_["standing"]))

    @property
    def figures_(self) -> dict[str, Any]:
        return self.tested_["scores"]

    @cached_property
    def root(self) -> Group:
        return parse(self.rules_, self.operator, self.gamma)

    @property
    def trained_on(self) -> dict[str, bool]:
        return self.root.needs()

    def fit(
        self,
        data: Rasters,
        known: TableInput | None = None,
        area: TableInput | None = None,
        names: str | None = None,
        categorical: str | None = None,
        cover: TableInput | None = None,
        cover_raster: RasterInput | None = None,
    ) -> Self:
        """The arguments are those of `Evidence`. Rules say for themselves which are classes.

        Cover counts only for ground like the deposits.
        """
        if self.like and known is None:
            raise InputError("Ground like the deposits needs known deposits. Give at least one.")
        for earlier in ("root", "trials"):
            vars(self).pop(earlier, None)
        if self.rules:
            self.rules_: str = read_rules(self.rules)
            layers = read_like(data, self.trained_on, names, area)
            used = layers_of(self.root, layers)
            if unused := [each.name for each in layers if each not in used]:
                log.warning("No rule uses %s.", some(unused, 20))
            layers = used
        else:
            layers = read_evidence(data, names, categorical, area)
        if layers[0].grid.size * len(layers) <= MOST_HELD:
            layers = [replace(each, read=cache(each.read)) for each in layers]
        self.ground_ = ground = GroundSample.of(layers)
        self.percentiles_ = ground.percentiles
        self.deposits_ = deposits = None if known is None else Deposits.read(known, layers, ground)
        self.explored_ = np.arange(len(ground.places))  # the cells that deposits are compared with
        if self.like and deposits:
            self.explored_ = explored(layers, ground, deposits, cover, cover_raster)[:FOLD_CELLS]
        if not self.rules:
            self.rules_ = (
                likeness_rules(layers, ground, self.explored_, deposits)
                if self.like and deposits
                else usual_rules(layers, ground)
            )
            source = "The deposits give" if self.like else "As you gave none, the map uses"
            log.info("%s these rules:\n%s", source, self.rules_)
        self.scheme_ = Scheme.of(self.root, layers, ground.percentiles)
        _check(self.scheme_, ground)
        self.judgement_ = self._judged(layers, deposits) if deposits else None
        self.tested_: dict[str, Any] = record(
            self.judgement_, self._unjudged(known is not None)
        ) | {"overlay": {"text": self.rules_, "operator": self.operator, "gamma": self.gamma}}
        return self

    def _judged(self, layers: list[Layer], deposits: Deposits) -> Judgement | None:
        if self.like and deposits.camp_count < 2:
            return None
        ground, folds = self.ground_, deposits.camps % (MOST_FOLDS if self.like else 1)
        ranks, compared = np.full(len(folds), np.nan), ground.values[:, self.explored_]
        for fold in np.unique(folds):
            scheme, is_held = self.scheme_, folds == fold
            if self.like:
                rules = likeness_rules(layers, ground, self.explored_, deposits[~is_held])
                scheme = Scheme.of(parse(rules), layers, ground.percentiles)
            rows = ground.rows(scheme.layers)
            scores = scheme.score(deposits[is_held].values[rows])
            ranks[is_held] = ranks_among(scores, scheme.score(compared[rows]))
        is_scored = ~np.isnan(ranks)
        if len(blank := np.setdiff1d(deposits.numbers, deposits.numbers[is_scored])):
            log.warning("The deposits in row %s lack a layer, so they judge nothing.", some(blank))
        if not is_scored.any():
            return None
        return Judgement(deposits[is_scored], ranks[is_scored], self.like)

    def _unjudged(self, has_deposits: bool) -> str:
        if self.like:
            return "It shows ground like one camp of deposits, and there is no other to test it on."
        source = (
            "It shows what your rules favour"
            if self.rules
            else "No rules were given, so it only shows where high values and short distances meet"
        )
        return (
            f"{source}, and no known deposit {'lies on it' if has_deposits else 'has judged it'}."
        )

    @cached_property
    def trials(self) -> Trials:
        return Trials.of(self.scheme_, self.ground_, self.seed)

    def tiles(self, layers: list[Layer], in_full: bool = True) -> Tiles:
        """Its maps, a window at a time. Unless `in_full`, it gives only the score."""
        scheme = Scheme.of(self.root, layers, self.percentiles_)
        bare = replace(scheme, layers=[replace(each, read=np.asarray) for each in scheme.layers])
        work = partial(_tile, bare, self.trials if in_full else None)
        return tiled(work, scheme.layers, layers[0].grid.windows())

    def predict(self, data: Rasters = None) -> xarray.Dataset:
        """Score the evidence that was fitted, or other rasters with the same names and units."""
        layers = self.scheme_.layers if data is None else read_like(data, self.trained_on)
        maps = np.full((len(self.outputs), *layers[0].grid.shape), np.nan, np.float32)
        for window, tile in self.tiles(layers):
            maps[:, *window] = tile
        return layers[0].grid.to_xarray(**dict(zip(self.outputs, maps, strict=True)))

    def predict_rows(self, data: pd.DataFrame) -> np.ndarray:
        """The score of each row, from a column for each layer. Classes go by their codes."""
        columns = [layer.name for layer in self.scheme_.layers]
        return self.scheme_.score(data[columns].to_numpy(np.float32).T)

    def to_parts(self) -> Parts:
        arrays = {f"layer {name}": each.values for name, each in self.percentiles_.items()}
        scores = np.array([each.values for each in self.trials.percentiles])
        trials = {"weights": self.trials.weights, "scores": scores}
        return {"like": self.like, "seed": self.seed, "validation": self.tested_}, arrays | trials

    @classmethod
    def from_parts(cls, manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        written = dict(manifest["validation"]["overlay"])
        rules = written.pop("text")
        overlay = cls(None, like=manifest["like"], seed=manifest["seed"], **written)
        overlay.rules_, overlay.tested_ = rules, manifest["validation"]
        overlay.percentiles_ = {
            name.removeprefix("layer "): Percentiles(values)
            for name, values in arrays.items()
            if name.startswith("layer ")
        }
        overlay.trials = Trials(arrays["weights"], list(map(Percentiles, arrays["scores"])))
        return overlay


def _check(scheme: Scheme, ground: GroundSample) -> None:
    """Refuse what is most likely a mistake in a unit, or would leave a blank map."""
    rows = ground.under(scheme.layers)
    for rule, layer, function, row in zip(
        scheme.rules, scheme.layers, scheme.functions, rows, strict=True
    ):
        low, high = (0, 0) if layer.classes else scheme.percentiles[layer.name].values[[0, -1]]
        if low < high and np.ptp(function(np.r_[row[~np.isnan(row)], low, high])) < FLAT:
            raise rule.line.fault(
                f"'{layer.name}' runs from {low:.4g} to {high:.4g}, so this gives all ground the "
                "same membership. Check the unit, or use a percentile such as p80."
            )
        if low < high:
            _check_units(rule, layer, high)
    memberships = scheme.memberships(rows)
    gaps = {
        rule.name: np.isnan(found).mean()
        for rule, found in zip(scheme.rules, memberships, strict=True)
    }
    blank = np.isnan(scheme.scores(memberships, scheme.weights)).mean()
    remedy = (
        f"{max(gaps, key=gaps.__getitem__)} has the most gaps. To score them, end its rule with: "
        "missing 0.5"
    )
    if blank == 1:
        raise InputError(f"No cell has all the layers that the rules use. {remedy}")
    if blank > 0.05:
        log.warning("%.0f%% of the ground lacks a layer, and has no score. %s", 100 * blank, remedy)


def _check_units(rule: Rule, layer: Layer, highest: float) -> None:
    """A `p` or a `km` that was left out still gives a map, and it looks right."""
    numbers = [each.number for each in rule.values if not each.is_percentile]
    if not numbers or (number := max(numbers)) <= 0:
        return
    if len(numbers) < len(rule.values) and max(highest, 1) < number <= 100:
        raise rule.line.fault(
            f"'{layer.name}' reaches only {highest:.4g}. For the percentile, write p{number:g}."
        )
    if 1000 * number <= highest and is_distance(layer):
        cell = layer.grid.spacing[1:].min() * layer.grid.metres_per_unit(layer.name)
        if number < cell / 4:
            raise rule.line.fault(
                f"{number:g} m is far less than a cell of {cell:.4g} m. Did you mean {number:g} km?"
            )


def _tile(scheme: Scheme, trials: Trials | None, layers: list[Layer], window: Window) -> np.ndarray:
    held = [layer.read(window) for layer in layers]
    values = [each.ravel() for each in held]
    maps = np.empty((3 if trials else 1, len(values[0])), np.float32)
    step = CHUNK // (TRIALS // 4 if trials else 1)

    def fill(start: int) -> None:
        rows, own = [each[start : start + step] for each in values], maps[:, start : start + step]
        memberships = scheme.memberships(rows)
        own[0] = scheme.scores(memberships, scheme.weights)[0]
        if trials or all(rule.missing is not None for rule in scheme.rules):
            gaps = np.isnan(rows)
            own[0, gaps.all(axis=0)] = np.nan
        if trials:
            own[1] = 100 * trials.ranks(scheme, memberships).std(axis=0)
            own[2] = gaps.any(axis=0)
            own[1:] += 0 * own[0]

    in_threads(fill, range(0, maps.shape[1], step))
    return maps.reshape(-1, *held[0].shape)
