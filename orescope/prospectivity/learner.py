"""The public learner: a method, its blind test beside baselines, and its final model."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..data.layer import Layer
from ..feedback import InputError, log, some, stage
from ..learner import Parts
from ..learning.swarm import Settings
from . import stored
from .bagging import fit_bagged
from .baseline import REDRAWS, LayerAlone, reached, start
from .evidence import Evidence, Subset
from .familiar import Familiar
from .information import InformationValue
from .mapper import Mapper, Tiles
from .model import OreModel
from .rows import Rows
from .split import Split
from .verdicts import NEARNESS, leak_caution, what_it_holds

TITLES = {
    "auto": "The method that suits the data",
    "consensus": "The consensus",
    "pso_cnn": "PSO-CNN",
    "paper": "The paper's CNN",
    "forest": "Random forest",
    "xgboost": "XGBoost",
    "logistic": "Logistic regression",
    "ensemble": "The ensemble",
}


FEWEST_GROUPS = 5  # of ore and of barren ground in training; networks cannot be tuned on fewer
MUCH_ORE = 0.05  # of a map; outlines that cover this much can train networks
SIMPLE = "Logistic regression and a forest"


@dataclass
class Prospectivity(Mapper):
    """Learns where ore lies from `Evidence`, and tests that on ground which it has not seen.

    `fit` leaves the blind test in `scores_`, and says what it shows in `verdict_`. `predict` gives
    `prospectivity` from 0 to 1, its `uncertainty`, and `unfamiliar`, which is 1 where the evidence
    is unlike that of training.

    Parameters
    ----------
    method
        "auto": "consensus" for deposits on a map, and otherwise "pso_cnn". "consensus": the mean
        of a ridge regression, extra trees and information value, with nothing tuned.
        "pso_cnn": networks, tuned by a particle swarm, correct the kriged grade or a simpler model
        from each block's surroundings. "paper": the network of Luo and others. Or "forest",
        "xgboost", "logistic", or "ensemble", which averages those three.
    cv
        `HoleKFold`, `GroundKFold` or `DateSplit`. By default five folds hold out whole holes or,
        where there are none, columns of ground. Evidence that has dates is split by date.

    References
    ----------
    Kennedy and Eberhart (1995), Particle swarm optimization. Proceedings of ICNN'95, 1942-1948.
    """

    method: str = "auto"
    cv: Any = None
    seed: int = 0

    kind = "prospectivity"
    outputs = ("prospectivity", "uncertainty", "unfamiliar")

    def __post_init__(self) -> None:
        if self.method not in TITLES:
            raise InputError(
                f"There is no method '{self.method}'. Choose one of: {', '.join(TITLES)}."
            )

    @property
    def title(self) -> str:
        """Of what its map holds."""
        return getattr(self, "stand_in_", None) or TITLES[getattr(self, "method_", self.method)]

    @property
    def threshold_(self) -> float:
        return self.model_.threshold

    @property
    def trained_on(self) -> dict[str, bool]:
        return self.model_.trained_on

    def reach(self, evidence: Evidence) -> float:
        """How far the method looks around a block, in map units."""
        return 0.0 if self.method == "paper" or self.title == _alone(evidence) else evidence.reach

    def fit(self, data: Evidence | Subset) -> Self:
        self.method_ = self._method(data.evidence if isinstance(data, Subset) else data)
        if isinstance(data, Subset):
            self.stand_in_ = self._stand_in(data.evidence, data.split)
            return self._train(data)
        split = self._split(data)
        self.stand_in_ = self._stand_in(data, split)
        alone = [LayerAlone(_alone(data))] * (self.title != _alone(data))
        with data.remaking(split, self.reach(data), final=[True, False]):
            with stage(0, len(split) / (len(split) + 1)):
                self._validate(data, split, *alone, InformationValue())
            with stage(len(split) / (len(split) + 1), 1):
                self._train(whole := data.subset(split, None, split.training(None)))
            with stage(1, 1):
                met = [self._centres(whole, blind) for blind in (True, False)]
        tested_to = float(np.percentile(self.skill_.distance, 98))
        familiar = Familiar.of(np.concatenate(met)[:, : self.model_.own_channels])
        self.model_: OreModel = replace(self.model_, tested_to=tested_to, familiar=familiar)
        self.tested_ = self._tested(data)
        if patchy := [e.name for e in self.model_.predictors if not (e.required or e.derived)]:
            log.info("Where %s has no value, the other layers give the score.", some(patchy))
        if held := what_it_holds(self.model_):
            log.info("%s", held)
        if data.leaky:
            log.warning(leak_caution(data.leaky))
        return self

    def _train(self, data: Subset) -> Self:
        log.info(
            "Training on all known ground."
            if data.fold is None
            else f"Fold {data.fold + 1} of {len(data.split)}."
        )
        reach = self.reach(data.evidence)
        with stage(0, 0.3):
            layers, rows = data.evidence.read_by(reach), data.rows(reach)
        with stage(0.3, 1):
            redraws = REDRAWS * (data.fold is None)
            self.model_ = self.trained(layers, rows, data.evidence.anchor, reach, redraws)
        return self

    def _method(self, evidence: Evidence) -> str:
        known, method = evidence.known, self.method
        if method == "auto":
            is_sparse = (
                known.emphasis is not None or np.average(known.ore, weights=known.weight) < MUCH_ORE
            )
            is_regional = known.unlabelled and not evidence.is_drilled
            method = "consensus" if is_regional and is_sparse else "pso_cnn"
        if known.emphasis is not None and method != "consensus":
            raise InputError(
                f"The method '{method}' cannot weigh deposits by size. Choose 'consensus', or "
                "leave the size field out."
            )
        if evidence.nearness and method == "paper":
            raise InputError("The paper's method reads only its layers. Leave nearness out.")
        return method

    def _stand_in(self, evidence: Evidence, split: Split) -> str | None:
        """What takes the place of the networks, in every fold alike, if there is too little ore."""
        ore = evidence.known.ore
        sides = (split.training(fold) & side for fold in split for side in (ore, ~ore))
        fewest = min(len(np.unique(split.groups[rows])) for rows in sides)
        if self.method_ != "pso_cnn" or fewest >= FEWEST_GROUPS:
            return None
        return SIMPLE if evidence.anchor is None else _alone(evidence)

    def trained(
        self,
        layers: list[Layer],
        rows: Rows,
        anchor: int | None,
        reach: float,
        redraws: int = 0,
        settings: Settings | None = None,
    ) -> OreModel:
        base = start(layers, rows, anchor, redraws)
        if self.stand_in_ not in (None, SIMPLE):
            return base
        given = base, *reached(base, layers, rows), reach * base.is_3d, self.seed, settings
        if self.stand_in_ or self.method_ not in ("pso_cnn", "paper"):
            return fit_bagged(self.method_, *given)
        from . import fitting  # torch is slow to load, and on macOS clashes with xgboost

        return (fitting.fit_cnn if self.method_ == "pso_cnn" else fitting.fit_paper)(*given)

    def _centres(self, data: Subset, blind: bool) -> np.ndarray:
        reach = self.reach(data.evidence)
        rows = data.rows(reach, blind)
        centres = replace(rows, values=rows.values[..., :1])
        return reached(self.model_, data.evidence.read_by(reach), centres)[0][:, 0]

    def _tested(self, evidence: Evidence) -> dict[str, Any]:
        skill, baselines = self.skill_, list(self.skill_.scores)[1:]
        baseline = max(baselines, key=skill.auc) if evidence.anchor is None else _alone(evidence)
        figures = {
            "AUC": skill.auc(self.title),
            "BASELINE_AUC": skill.auc(baseline),
            "INFORMATION_VALUE_AUC": skill.auc(InformationValue.title),
            "DISTANCE_AUC": skill.auc(NEARNESS),
            "CAPTURE_10": skill.ranking(self.title).capture(0.1),
            "THRESHOLD": self.threshold_,
            "BLIND": not evidence.leaky,
        }
        return self._record(evidence, figures)

    def predict_rows(self, data: Subset) -> np.ndarray:
        reach = self.reach(data.evidence)
        values, layers = list(data.rows(reach).values), data.evidence.read_by(reach)
        return self.model_.score(self.model_.encode(values, layers))

    def tiles(self, layers: list[Layer], in_full: bool = True) -> Tiles:
        scored = strange = 0
        for window, tile in self.model_.assess_grid(self.model_.select(layers), in_full):
            scored, strange = scored + np.isfinite(tile[0]).sum(), strange + (tile[2:] == 1).sum()
            yield window, tile
        if not scored:
            raise InputError(
                "No block has all the evidence that the model needs. Check that the layers overlap "
                "and hold values."
            )
        if in_full:
            (log.warning if strange > scored / 20 else log.info)(
                "%.1f%% of the scored ground has evidence unlike that of training.",
                100 * strange / scored,
            )

    def to_parts(self) -> Parts:
        plain, arrays = stored.to_parts(self.model_)
        return {"seed": self.seed, "model": plain, "validation": self.tested_}, arrays

    @classmethod
    def from_parts(cls, manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        learner = cls(manifest["model"]["method"], seed=manifest["seed"])
        learner.model_ = stored.from_parts(manifest["model"], arrays)
        learner.tested_ = manifest["validation"]
        return learner


def _alone(evidence: Evidence) -> str:
    if evidence.anchor is None:
        return "Best layer alone"
    layer = evidence.layers[evidence.anchor]
    return "Kriging alone" if layer.recipe else f"{layer.name} alone"
