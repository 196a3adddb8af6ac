"""Conditional simulation of a grade, about its kriged estimate."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd

from ..data.grid import Grid, Window
from ..data.layer import Layer
from ..data.samples import Samples
from ..feedback import InputError, progress
from ..io.rasters import RasterInput
from ..parallel import in_threads
from ..validation.crossvalidation import cross_validate
from ..validation.splitters import Folds, HoleKFold
from .anamorphosis import Anamorphosis, declustering_weights
from .blocks import blocks_on
from .calibrating import HeldOut, calibrated, hole_ranges
from .distributions import HIGH, LOW, Calibration, Distributions, Estimates
from .fields import RandomFields
from .fitting import fit_variogram
from .grades import OWN_VARIOGRAM, Kriging
from .interpolator import Interpolator, TargetBatch, z_order
from .learner import KrigingLearner
from .orientation import FEWEST_HOLES
from .pattern import Pattern
from .plan import Plan
from .residuals import Residuals, on_blocks
from .safeguards import CONFIDENCE, may_reach
from .subblocks import DRAWS, SubBlocks, finer_grid
from .variogram import Structure, Variogram

if TYPE_CHECKING:
    import xarray

# Any realisations follow these.
COLUMNS: tuple[str, ...] = ("mean", "low", "high", "chance", "confidence")
MOST_REALISATIONS = 1000
# Holes cannot test the change of support. On planted deposits it misses tonnes by about this much.
METHOD_ERROR = 0.1
CHECKED = 60  # the realisations that are drawn along held-out holes
BROAD_RANGE, BROAD_WAVES = 2.0, 16  # in gaps of the drilling pattern

type Observer = Callable[[np.ndarray, np.ndarray, np.ndarray], None]  # xyz, confidence and grades


@dataclass(frozen=True)
class Domain(Interpolator):
    """Gives `COLUMNS`, and the first `kept` realisations. An `observer` is shown all of them."""

    kriging: Kriging
    code: int
    anamorphosis: Anamorphosis
    residuals: Residuals
    pattern: Pattern
    calibration: Calibration = Calibration()  # noqa: RUF009
    broad: RandomFields | None = None
    cutoff: float = np.nan
    kept: int = 0
    observer: Observer | None = None
    sub_blocks: SubBlocks | None = None

    @property
    def width(self) -> int:  # type: ignore[override]
        return len(COLUMNS) + self.kept

    def seeded(self, count: int, seed: int) -> Domain:
        reach = (BROAD_RANGE * self.pattern.gap,) * 3
        variogram = Variogram(0, (Structure("gaussian", 1, reach),))
        origin, key = self.residuals.kriging.neighbourhood_.origin, abs(self.code)
        return replace(
            self,
            residuals=self.residuals.seeded(count, [seed, key, 1]),
            broad=RandomFields(variogram, origin, count, [seed, key, 2], BROAD_WAVES),
        )

    def for_blocks(self, grid: Grid, kriging: Kriging) -> Domain:
        """`kriging` is of that grid's blocks."""
        residuals = self.residuals.for_blocks(grid, kriging.discretisation)
        return replace(self, kriging=kriging, residuals=residuals)

    def known(
        self, batch: TargetBatch, is_drawn: bool, is_broad: bool = True
    ) -> tuple[np.ndarray, np.ndarray, Estimates]:
        """The rows that have an estimate, their confidence, and what is known of them."""
        kriged = self.kriging.parts_[self.code].estimate(batch)
        rows = np.flatnonzero(~np.isnan(kriged[:, 0]))
        batch, kriged, errors, broad = batch[rows], kriged.take(rows, axis=0), None, None
        if not len(rows):
            support = np.zeros((0, 2))
        elif is_drawn:
            support, errors = self.residuals.drawn(batch)
            if is_broad and self.broad:
                grid = self.residuals.grid
                broad = (
                    on_blocks(self.broad, grid, batch.xyz)
                    if grid
                    else self.broad.at(batch.xyz).copy()
                )
        else:
            support = self.residuals.estimate(batch)
        grade, slight, (variance, distance) = kriged[:, 0], self.kriging.linear_below_, support.T
        typical = np.abs(slight * np.sinh(kriged[:, 1]))
        known = Estimates(
            self.anamorphosis,
            grade,
            np.log((typical + slight) / (np.abs(grade) + slight)),
            distance / (distance + self.pattern.spacing),
            variance,
            self.residuals.within,
            errors,
            broad,
        )
        return rows, np.ones(len(rows)) if self.kriging.is_plain else kriged[:, -1], known

    def estimate(self, batch: TargetBatch) -> np.ndarray:
        result = np.full((len(batch.xyz), self.width), np.nan, np.float32)
        is_drawn = bool(self.kept or self.observer)
        rows, confidence, known = self.known(batch, is_drawn, self.calibration.broad > 0)
        if not len(rows):
            return result
        found, batch = Distributions(known, self.calibration), batch[rows]
        chance = found.chance(self.cutoff) if np.isfinite(self.cutoff) else np.nan * confidence
        mean, (low, high) = found.mean, found.ends().T
        grades = found.realisations() if is_drawn else np.zeros((len(rows), 0))
        for own, columns in self.sub_blocks.averaged(batch, known) if self.sub_blocks else ():
            drawn = columns[:, len(COLUMNS) :]
            mean[own], grades[own] = columns[:, 0], drawn[:, : grades.shape[1]]
            low[own], high[own] = np.quantile(drawn[:, :DRAWS], [LOW, HIGH], 1, method="weibull")
            chance[own] = np.heaviside(drawn[:, :DRAWS] - self.cutoff, 1).mean(axis=1)
        for column, values in enumerate((mean, low, high, chance, confidence)):
            result[:, column][rows] = values
        result[rows, len(COLUMNS) :] = grades[:, : self.kept]
        if self.observer:
            self.observer(batch.xyz, confidence, grades)
        return result


@dataclass
class Uncalibrated:
    """The kriging of the grade, and each domain's normal scores."""

    plan: Plan
    title = "Kriging"

    def has_seen(self, samples: Samples) -> bool:
        return bool(self.plan.variogram and self.plan.variogram.has_seen(samples))

    def fit(self, samples: Samples) -> Self:
        self.kriging = Kriging(**vars(self.plan)).fit(samples, with_twin=True)
        samples, codes = replace(samples, values=self.kriging.held_), codes_of(samples)
        self.pattern, self.domains = self.kriging.pattern_ or Pattern.of(samples), {}
        scores, shapes = np.full(len(samples), np.nan), {}
        for code in self.kriging.parts_:
            inside = samples[rows := codes == code]
            weights = declustering_weights(inside.xyz, self.pattern.gap)
            shapes[code] = Anamorphosis(inside.values, weights)
            scores[rows] = shapes[code].scores
        self.scores = replace(samples, values=scores)
        for code, anamorphosis in shapes.items():
            inside = self.scores[codes == code]
            enough = inside if len(inside) >= OWN_VARIOGRAM else self.scores[~np.isnan(codes)]
            variogram = self.plan.variogram or fit_variogram(enough)
            residuals = Residuals(inside, variogram.scaled(1 / variogram.sill))
            self.domains[code] = Domain(self.kriging, code, anamorphosis, residuals, self.pattern)
        return self

    def predict_rows(self, samples: Samples) -> np.ndarray:
        return self.kriging.predict_rows(samples)

    def held_out(self, samples: Samples, rows: np.ndarray, fold: int, seed: int) -> list[HeldOut]:
        """These rows of the samples took no part in the fit."""
        parts = []
        for code, domain in self.domains.items():
            if len(own := rows[codes_of(samples)[rows] == code]):
                own = own[np.argsort(z_order(samples.xyz[own]), kind="stable")]
                batch = TargetBatch(samples.xyz[own], np.arange(len(own)))
                found, _, known = domain.seeded(CHECKED, seed).known(batch, True)
                if len(found):
                    parts.append(HeldOut(fold, samples[own[found]], own[found], known))
        return parts


@dataclass(frozen=True)
class BlindTest:
    """Each part has a calibration that was fitted without its fold."""

    folds: Folds
    parts: list[HeldOut]
    calibrations: list[Calibration]
    is_blind: bool

    @cached_property
    def holes(self) -> pd.DataFrame:
        return hole_ranges(self.parts, self.calibrations)

    @property
    def doubt(self) -> float:
        """The relative deviation of the level of all grades, which no realisation holds.

        It is how far these holes could have misled the correction, any bias that is left, and the
        error of the method.
        """
        holes = self.holes
        cut, claimed = (holes[key] * holes["samples"] for key in ("cut", "claimed"))
        if holes["cut"].min() < 0 or not cut.sum():
            return METHOD_ERROR
        errors = (claimed - cut) / cut.sum()
        left = errors.groupby(holes["is_far"]).sum()
        return float(np.sqrt(errors @ errors + left @ left + METHOD_ERROR**2))

    @cached_property
    def uncorrected(self) -> pd.DataFrame:
        return hole_ranges(self.parts, [Calibration()] * len(self.parts))


@dataclass
class Simulation(KrigingLearner):
    """Simulate a grade in blocks, or on a map, to give the range of what may be there.

    The mean follows `Kriging`, whose settings it takes: its local orientation, domains, outliers
    and limits. About that mean, declustered normal scores vary as the kriging errors of a Gaussian
    field do. Five folds of held-out holes then correct the mean and the spread.

    Parameters
    ----------
    variogram
        Of the normal scores. Its shape also serves to krige the grade.
    realisations
        How many are drawn. Each depends only on the `seed` and on its own number.

    References
    ----------
    Chiles and Delfiner (2012), Geostatistics, 2nd edition, chapters 6 and 7. Wiley.
    """

    realisations: int = 100
    seed: int = 0

    kind: ClassVar[str] = "simulation"

    @property
    def own_settings(self) -> dict[str, int]:
        return {"realisations": self.realisations, "seed": self.seed}

    def fit(self, samples: Samples) -> Self:
        self._check(samples)
        if self.trend != "none":
            raise InputError("A simulation follows the local mean, and takes no trend.")
        if not 1 <= self.realisations <= MOST_REALISATIONS:
            raise InputError(f"Ask for 1 to {MOST_REALISATIONS:,} realisations.")
        if not np.ptp(samples.values):
            raise InputError(
                f"Every sample of {samples.name} is {samples.values[0]:g}, so there is nothing to "
                "simulate. Choose another field."
            )
        self.samples_ = samples
        # Side by side with the folds, so that no core waits for the last of them.
        steps: list[Callable] = [Uncalibrated(self.plan).fit, self._tested]
        self.model_, (self.calibration_, self.test_) = in_threads(lambda each: each(samples), steps)
        self.domains_ = {
            code: replace(each, calibration=self.calibration_).seeded(self.realisations, self.seed)
            for code, each in self.model_.domains.items()
        }
        return self

    def _tested(self, samples: Samples) -> tuple[Calibration, BlindTest | None]:
        pattern = Pattern.of(samples)
        if pattern.count < FEWEST_HOLES or len(samples) < 30:
            return Calibration(), None
        numbered = replace(samples, holes=pattern.holes)
        folds = HoleKFold(5, self.seed).split(numbered)
        scores = cross_validate(Uncalibrated(self.plan), samples, folds, spread=_with_progress)
        fits = dict(zip(folds, scores.fitted[Uncalibrated.title], strict=True))

        def held_out(fold: int) -> list[HeldOut]:
            rows = np.flatnonzero(folds.numbers == fold)
            return fits[fold].held_out(numbered, rows, fold, self.seed)

        parts = [part for each in in_threads(held_out, fits) for part in each]
        if len(tested := sorted({part.fold for part in parts})) < 2:
            return Calibration(), None
        chosen = [[part for part in parts if part.fold != fold] for fold in (*tested, None)]
        *others, calibration = in_threads(calibrated, chosen)
        blind = [others[tested.index(part.fold)] for part in parts]
        return calibration, BlindTest(folds, parts, blind, not scores.is_leaky)

    def at(
        self, xyz: np.ndarray, codes: np.ndarray, cutoff: float = np.nan, kept: int = 0
    ) -> np.ndarray:
        """A row for each point, on the samples' support: `COLUMNS`, and `kept` realisations."""
        result = np.full((len(xyz), len(COLUMNS) + kept), np.nan, np.float32)
        for code, domain in self.domains_.items():
            result[codes == code] = replace(domain, cutoff=cutoff, kept=kept).predict(
                xyz[codes == code]
            )
        return result

    def for_blocks(self, grid: Grid) -> BlockSimulation:
        kriging, domains = self.model_.kriging, []
        count, slight = max(self.realisations, DRAWS), 3 * kriging.linear_below_
        fine = finer_grid(grid, self.model_.pattern.spacing) if self.discretisation > 1 else None
        whole, divided = kriging.for_blocks(grid), kriging.for_blocks(fine or grid)
        for domain in self.domains_.values():
            sub_blocks = None
            if fine:
                small = replace(domain.seeded(count, self.seed), kept=count)
                sub_blocks = SubBlocks(small.for_blocks(fine, divided), grid, fine, slight)
            domains.append(replace(domain.for_blocks(grid, whole), sub_blocks=sub_blocks))
        return BlockSimulation(grid, domains, self.realisations)

    def predict_rows(self, samples: Samples) -> np.ndarray:
        return self.at(samples.xyz, codes_of(samples))[:, 0]

    def predict(
        self,
        targets: Grid | Samples,
        cutoff: float | None = None,
        topography: RasterInput | None = None,
    ) -> xarray.Dataset:
        """The `mean`, the `low` and `high` ends of the 80% range, the class of `confidence`, the
        `chance` of reaching any cut-off, and the `grade` of each realisation.

        They lie on z, y and x, or at the places of other samples. The air is NaN.
        """
        import xarray

        least, count = np.nan if cutoff is None else cutoff, self.realisations
        shown = {name: COLUMNS.index(name) for name in COLUMNS if name != "chance" or cutoff}
        if isinstance(targets, Samples):
            found = self.at(targets.xyz, codes_of(targets), least, count)
            maps = xarray.Dataset(
                {name: ("sample", found[:, index]) for name, index in shown.items()},
                {name: ("sample", axis) for name, axis in zip("xyz", targets.xyz.T, strict=True)},
            )
        else:
            blocks = blocks_on(targets, self.samples_, topography)
            codes = np.where(blocks.rock(targets.whole), 0, np.nan)
            found = self.for_blocks(targets).over(targets.whole, codes, least, count)
            layer = partial(Layer, grid=targets, altered=True)
            maps = xarray.Dataset(
                {
                    name: layer(
                        f"{self.samples_.name}_{name}",
                        read=found[..., index].__getitem__,
                        classes=CONFIDENCE if name == "confidence" else None,
                    ).to_xarray()
                    for name, index in shown.items()
                }
            )
        grades = found[..., len(COLUMNS) :].reshape(*maps["mean"].shape, count)
        return maps.assign(grade=((*maps["mean"].dims, "realisation"), grades))


@dataclass(frozen=True)
class BlockSimulation:
    """All that a tile needs, here or on a cluster."""

    grid: Grid
    domains: list[Domain]
    realisations: int

    def over(
        self,
        window: Window,
        codes: np.ndarray,
        cutoff: float,
        kept: int = 0,
        observer: Observer | None = None,
    ) -> np.ndarray:
        """As `Simulation.at`, for the blocks of a window."""
        result = np.full((*codes.shape, len(COLUMNS) + kept), np.nan, np.float32)
        for domain in self.domains:
            domain = replace(domain, cutoff=cutoff, kept=kept, observer=observer)
            is_near = may_reach(domain.kriging.parts_[domain.code], self.grid, window)
            domain.predict_grid(self.grid, window, (codes == domain.code) & is_near, result)
        return result


def _with_progress[T, R](work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """As `in_threads`. The fits of the folds take most of the time, and calibration the rest."""
    listed, done = list(items), itertools.count(1)

    def step(item: T) -> R:
        result = work(item)
        progress(next(done) / (len(listed) + 1))
        return result

    return in_threads(step, listed)


def codes_of(samples: Samples) -> np.ndarray:
    return np.zeros(len(samples)) if samples.domains is None else samples.domains
