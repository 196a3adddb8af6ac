"""The learner of mining areas from terrain."""

from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..data.footprints import Footprint, footprint_of
from ..data.layer import Layer
from ..feedback import InputError, check_choice, log
from ..io.tables import TableInput
from ..learner import Learner, Parts
from ..learning import training
from ..learning.device import one_thread
from .dems import Dem, DemInput, read_dem
from .familiar import Familiar
from .fitting import SCHEDULES, Schedule, guard_for, task_for
from .ground import Ground
from .mapping import TerrainMap, scored
from .minedground import read_ground
from .model import PatchClassifier, score_cells
from .surface import usual_relief

if TYPE_CHECKING:
    import xarray

UNTESTED = {"scores": {}, "verdict": "It holds no blind score.", "has_skill": False}


@dataclass
class Terrain(Learner):
    """Scores ground from 0 to 1 by how like known mining areas its shape is.

    Parameters
    ----------
    network
        `slope_cnn` reads slope and curvature. `paper` (the Conv-3 of Yuan and others), `resnet`
        and `vgg16` read elevation alone.
    epochs, patches
        The most epochs, and the most patches in one. Each network has its own defaults.
    tune
        Lets the particle swarm choose the settings, which takes up to 25 times as long.
    """

    network: str = "slope_cnn"
    epochs: int | None = None
    patches: int | None = None
    tune: bool = False
    seed: int = 0

    kind = "terrain"

    def __post_init__(self) -> None:
        check_choice("network", self.network, tuple(SCHEDULES))

    @property
    def title(self) -> str:
        return self.network

    @property
    def schedule(self) -> Schedule:
        usual = SCHEDULES[self.network]
        settings = usual.settings | ({"epochs": self.epochs} if self.epochs else {})
        return replace(usual, patches=self.patches or usual.patches, settings=settings)

    def fit(self, data: Ground | DemInput, known: TableInput | None = None, **options: Any) -> Self:
        """From `read_ground`'s result, or from its arguments: a DEM, the known areas, and more."""
        schedule = self.schedule
        if not isinstance(data, Ground):
            if known is None:
                raise InputError("Give the known mining areas too, as in fit(dem, mines).")
            data = read_ground(data, known, usual_patch=schedule.patch, **options)
        with one_thread():
            task, scaling = task_for(schedule, data, self.seed)
            search = training.tune(task, schedule.space, schedule.settings) if self.tune else None
            run = search.best if search else training.train_to_best(task, schedule.settings)
            weights = run.weights | guard_for(schedule, task, scaling)
        self.classifier_ = PatchClassifier(self.network, data.cell, scaling, run.settings, weights)
        self.run_, self.search_ = run, search
        self.usual_relief_ = usual_relief([data.heights], data.patch)
        self.familiar_ = Familiar.of(data)
        self.footprint_: Footprint = footprint_of(data.grid) if data.grid else {}
        self.validation_: dict[str, Any] = UNTESTED
        return self

    def predict(self, data: DemInput, z_unit: str = "auto") -> xarray.Dataset:
        """For each cell of a DEM, whose elevations are in `metres`, `feet` or `auto`.

        `unfamiliar` is 1 where the ground is unlike any in training, and there `score` is NaN.
        """
        dem = read_dem(data, z_unit)
        score, unfamiliar = np.empty((2, *dem.own.shape), np.float32)
        with self.scored(dem) as mapped:
            for window, *values in mapped:
                score[window], unfamiliar[window] = values
        layer = Layer("score", dem.own, score.__getitem__, taught=[self.footprint_])
        return dem.own.to_xarray(score=score, unfamiliar=unfamiliar).assign(score=layer.to_xarray())

    def scored(
        self, dem: Dem, tile: int = 256, scratch: Path | None = None
    ) -> AbstractContextManager[TerrainMap]:
        """The scores in windows, for a DEM that is too large for memory."""
        say = log.info if self.validation_["has_skill"] else log.warning
        say("Where it was trained: %s", self.validation_["verdict"])
        if not self.familiar_.is_measured:
            log.warning(
                "This model is from Orescope 0.1.0, so it maps only DEMs that are like its own. "
                "Train it again to map others, and to tell valley floors from mines."
            )
        return scored(self.classifier_, self.familiar_, self.usual_relief_, dem, tile, scratch)

    def predict_rows(self, data: Ground) -> np.ndarray:
        """Unfamiliar ground is never drawn, so it scores 0: a mine there is a miss."""
        with one_thread():
            scores = score_cells(self.classifier_, data.heights, data.cells)
        return np.where(self.familiar_.strange_cells(data), np.float32(0), scores)

    def to_parts(self) -> Parts:
        plain, weights = self.classifier_.to_parts()
        manifest = {"seed": self.seed, "model": plain, "usual_relief": self.usual_relief_}
        manifest |= {"familiar": asdict(self.familiar_), "footprint": self.footprint_}
        return manifest | {"validation": self.validation_}, weights

    @classmethod
    def from_parts(cls, manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        learner = cls(manifest["model"]["network"], seed=manifest["seed"])
        learner.classifier_ = PatchClassifier.from_parts(manifest["model"], arrays)
        learner.usual_relief_ = manifest["usual_relief"]
        scaling, stored = learner.classifier_.scaling, manifest.get("familiar")
        learner.familiar_ = Familiar(**stored) if stored else Familiar.guessed(scaling)
        learner.footprint_ = manifest.get("footprint", {})
        learner.validation_ = manifest["validation"]
        return learner
