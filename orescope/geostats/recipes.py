"""The provenance of kriged grades and of modelled domains."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from ..data.grid import Grid, Window, shape_of
from ..data.headers import is_spectral_scalar
from ..data.layer import Given, Layer, SampledLayer, by_window
from ..data.points import Points
from ..data.provenance import NO_GROUP, Holdout, Recipe
from ..data.samples import Samples
from ..feedback import InputError
from .classes import IndicatorKriging
from .grades import Kriging
from .plan import Plan

BY_PRODUCTS = ("kriged in logarithms", "share of variance left")


@dataclass(frozen=True)
class Kriged(Recipe):
    """Its by-products come from the same weights: a mean that no single rich sample can carry, and
    how little the samples say."""

    samples: Samples
    plan: Plan
    variance: bool = False  # the raster holds the kriging variance, not the estimate
    domains: Given | None = None
    domain_recipe: Recipe | None = None  # makes the domains again
    located: np.ndarray | None = None  # the samples that took their domain from their block
    presence: Modelled | None = None  # of an absorption: only blocks of class 1 have a value

    def estimate(self, grid: Grid, cells: np.ndarray, holdout: Holdout) -> np.ndarray:
        samples, codes = self.samples, None
        if domains := self.domain_recipe or self.domains:
            assert self.located is not None
            assert samples.domains is not None
            homes, labels = grid.locate(samples.xyz[self.located]), samples.domains.copy()
            both = replace(holdout, own=np.r_[holdout.own, np.full(len(homes), NO_GROUP)])
            made = domains.estimate(grid, np.r_[cells, homes], both)[:, 0]
            codes, labels[self.located] = np.split(made, [len(cells)])
            samples = replace(samples, domains=labels)
        found = self.within(samples, cells, grid, holdout, codes)
        if self.presence:
            found[self.presence.estimate(grid, cells, holdout)[:, 0] != 1] = np.nan
        return found

    def within(
        self,
        samples: Samples,
        cells: np.ndarray,
        grid: Grid,
        holdout: Holdout,
        codes: np.ndarray | None,
    ) -> np.ndarray:
        """As `estimate`, once the domains of samples and cells are settled."""
        seen, groups = holdout.sees(samples)
        if not seen.any():
            return np.full((len(cells), 3), np.nan)
        codes = np.zeros(len(cells)) if codes is None else codes
        kriging = self.fitted(grid, samples[seen], groups)
        return self.columns(kriging, kriging.at(grid.centres(cells), codes, holdout.own), codes)

    def fitted(self, grid: Grid, samples: Samples, groups: np.ndarray | None = None) -> Kriging:
        return Kriging(**vars(self.plan)).fit(samples, groups, with_twin=True).for_blocks(grid)

    def columns(self, kriging: Kriging, kriged: np.ndarray, codes: np.ndarray) -> np.ndarray:
        estimate, twin, variance = np.moveaxis(kriged[..., :3].astype(np.float32), -1, 0)
        own, typical = (
            variance if self.variance else estimate,
            kriging.linear_below_ * np.sinh(twin),
        )
        return np.stack([own, typical, variance / kriging.sills(codes)], axis=-1)

    def codes(self, window: Window, wanted: np.ndarray) -> np.ndarray:
        """The domains of a window's blocks, NaN where they are not wanted."""
        codes = self.domains[window] if self.domains else np.zeros(shape_of(window), np.float32)
        return np.where(wanted, codes, np.float32(np.nan))

    def leaks(self, independent: bool) -> bool:
        domains = self.domain_recipe or self.domains
        return bool(domains and domains.leaks(independent)) or _has_seen(self, independent)


@dataclass(frozen=True)
class Modelled(Recipe):
    """Classes from logged samples, whose values are codes, and from outlines drawn on sections."""

    samples: Samples
    plan: Plan
    count: int  # of classes
    drawn: Samples | None = None
    column: int = 0  # of what `IndicatorKriging.at` gives

    def estimate(self, grid: Grid, cells: np.ndarray, holdout: Holdout) -> np.ndarray:
        seen, groups = holdout.sees(self.samples)
        if not seen.any():
            return np.full((len(cells), 1), np.nan)
        kriging = IndicatorKriging(**vars(self.plan))
        kriging.fit(self.samples[seen], groups, self.drawn, self.count)
        return kriging.at(grid.centres(cells), holdout.own)[:, [self.column]]

    def leaks(self, independent: bool) -> bool:
        # Whoever drew outlines saw every hole.
        return self.drawn is not None or _has_seen(self, independent)


def recipes_for(
    points: Points,
    fields: list[str],
    plan: Plan,
    zones: Layer | None,
    domain_field: str | None,
    indicator: float | None,
) -> dict[str, Kriged]:
    """By the name of each raster to be made."""
    if domain_field and not zones:
        raise InputError(
            "A domain field needs the blocks' domains too. Make them with Model domains or Flag "
            "solids."
        )
    codes, located = points.domains(zones, domain_field) if zones else (None, None)
    given, remade = (Given.of(zones), zones.recipe) if zones else (None, None)
    recipes = {}
    for field in fields:
        values = points.values(field)
        rows = np.isfinite(values) & (codes is None or ~np.isnan(codes))
        if not rows.any():
            raise InputError(
                f"No sample of {field} lies in a domain. Check that the domains cover the samples."
            )
        presence = _presence(points, values, plan) if is_spectral_scalar(field) else None
        if indicator is not None:
            field, values = f"{field}_over_{indicator:g}", (values >= indicator).astype(float)
            if not np.ptp(values[rows]):
                raise InputError(
                    f"{'Every' if values[rows][0] else 'No'} sample reaches the indicator's "
                    f"cut-off of {indicator:g}. Check its unit."
                )
        samples = replace(points.all_rows(), values=values, domains=codes, name=field)[rows]
        recipes[field] = Kriged(
            samples,
            plan,
            False,
            given,
            remade,
            None if located is None else located[rows],
            presence,
        )
    return recipes


def _presence(points: Points, values: np.ndarray, plan: Plan) -> Modelled | None:
    """Where readings have an absorption, unless all do. Its wavelength means nothing elsewhere."""
    is_present = np.isfinite(values[points.placed])
    if is_present.all():
        return None
    return Modelled(replace(points.located(), values=is_present.astype(float)), plan, 2)


def _has_seen(recipe: Kriged | Modelled, independent: bool) -> bool:
    """Whether a supplied variogram was fitted to the holes. If that is not known, the user says."""
    variogram = recipe.plan.variogram
    if variogram is None or (variogram.fitted_to is None and independent):
        return False
    return variogram.has_seen(recipe.samples)


def by_products(layer: Layer, known: Kriging | None = None) -> list[Layer]:
    """Of a kriged estimate, as layers that are kriged as they are read. Other layers have none.

    `known` is the recipe's fit, if that is at hand.
    """
    recipe, grid = layer.recipe, layer.grid
    if not isinstance(recipe, Kriged) or recipe.variance:
        return []
    fitted = cache(lambda: known or recipe.fitted(grid, recipe.samples))

    def kriged(window: Window, wanted: np.ndarray | bool = True) -> np.ndarray:
        codes = recipe.codes(window, wanted & ~np.isnan(layer.read(window)))
        return recipe.columns(fitted(), fitted().over(grid, window, codes), codes)

    # The layers are read in turn, and share one pass.
    @lru_cache(1)
    def in_window(*sides: tuple[int, int]) -> np.ndarray:
        levels, rows, columns = (slice(*side) for side in sides)
        return kriged((levels, rows, columns))

    @lru_cache(1)
    def at_cells(packed: bytes) -> np.ndarray:
        cells = np.frombuffer(packed, np.int64).reshape(-1, 3)
        values = np.full((len(cells), 1 + len(BY_PRODUCTS)), np.nan, np.float32)
        for window, rows, local in by_window(grid, cells):
            wanted = np.zeros(shape_of(window), bool)
            wanted[local] = True
            values[rows] = kriged(window, wanted)[local]
        return values

    def product(column: int, name: str) -> Layer:
        def read(window: Window) -> np.ndarray:
            return in_window(*((side.start, side.stop) for side in window))[..., column]

        def at(cells: np.ndarray) -> np.ndarray:
            return at_cells(cells.astype(np.int64).tobytes())[:, column]

        return SampledLayer(f"{layer.name}, {name}", grid, read, derived=True, sampled=at)

    return [product(column, name) for column, name in enumerate(BY_PRODUCTS, 1)]
