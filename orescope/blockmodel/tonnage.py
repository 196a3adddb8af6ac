"""Tonnes, grade and metal at or above each cut-off, by domain and by confidence."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..data.equivalents import equivalent_name
from ..data.grid import Window, shape_of
from ..data.headers import grade_unit
from ..data.layer import CONFIDENCE, FILLED, NO_CLASS, Layer, common_grid
from ..feedback import InputError, some, steps
from .resources import UNCLASSIFIED
from .support import CLASSES

OUNCE = 31.1034768  # grams in a troy ounce
# The unit of metal, and how much of it a tonne holds at a grade of 1.
METAL = {
    "percent": ("t", 0.01),
    "g/t": ("g", 1.0),
    "kg/t": ("kg", 1.0),
    "ppm": ("g", 1.0),
    "ppb": ("g", 0.001),
    "oz/ton": ("oz", 1 / 0.90718474),
}
DENSEST = 10.0  # t/m³; solid galena has 7.6


def metal_of(unit: str | None) -> tuple[str, float]:
    return METAL.get(unit or "", ("tonnes times grade", 1.0))


@dataclass(frozen=True)
class Model:
    """What is counted. Cut-offs apply to `grade`, or to the equivalent if there are `factors`."""

    grade: Layer
    unit: str | None
    others: list[Layer] = field(default_factory=list)
    factors: dict[str, float] = field(default_factory=dict)  # by the names of `others`
    density: float = 2.7
    densities: Layer | None = None
    shares: Layer | None = None
    zones: Layer | None = None
    codes: list[int] = field(default_factory=list)  # of the zones to count; all, if empty

    def __post_init__(self) -> None:
        for layer in self.metals:
            if not layer.grid.is_3d or layer.classes:
                raise InputError(
                    f"'{layer.name}' is a map or holds classes. Choose a block raster of grades."
                )
            if re.search(r"_(variance|chance|slope|holes|distance|over_[\d.]+)$", layer.name):
                raise InputError(
                    f"'{layer.name}' holds a variance, a chance or a measure of support. Choose a "
                    "raster of grades."
                )
        common_grid([*self.metals, *filter(None, (self.densities, self.shares, self.zones))])

    @property
    def metals(self) -> list[Layer]:
        return [self.grade, *self.others]

    @property
    def name(self) -> str:
        return equivalent_name(self.grade.name) if self.factors else self.grade.name

    @property
    def units(self) -> dict[str, str | None]:
        """Of each column of grades, the one that is cut first."""
        others = {each.name: grade_unit(each.name) for each in self.others}
        return {self.name: self.unit, self.grade.name: self.unit} | others

    def blocks(self, window: Window) -> pd.DataFrame:
        """A row for each block that counts. Grades are numbered as `units`, and NaN if lacking."""
        values = self.grade.read(window)
        zones = self.zones.read(window) if self.zones else np.zeros(shape_of(window), np.uint8)
        rows = ~np.isnan(values) & (np.isin(zones, self.codes) if self.codes else True)
        confidence = _companion(self.grade, CONFIDENCE, window, rows, UNCLASSIFIED)
        filled, grades = _companion(self.grade, FILLED, window, rows, 1), {}
        for layer in self.others:
            own = _companion(layer, FILLED, window, rows, 1)
            is_lacking = (_companion(layer, CONFIDENCE, window, rows, 1) == 0) & (confidence > 0)
            grades[layer.name] = layer.read(window)[rows]
            grades[layer.name] *= np.divide(own, filled, np.ones_like(own), where=own < filled)
            grades[layer.name][is_lacking] = np.nan
        credits = (each * np.nan_to_num(grades[name]) for name, each in self.factors.items())
        first = {self.name: sum(credits, values[rows]), self.grade.name: values[rows]}
        grid = self.grade.grid
        block = grid.spacing.prod() * grid.metres_per_unit(self.grade.name) ** 3
        return pd.DataFrame(
            dict(enumerate((first | grades).values()))
            | {
                "domain": np.nan_to_num(zones[rows], nan=NO_CLASS).astype(int),
                "confidence": confidence.astype(int),
                "volume": block * filled.astype(float) * self._shares(window, rows),
                "density": self._densities(window, rows),
            },
            np.flatnonzero(rows),
        )

    def counted(self) -> Layer:
        """The grade that is cut, in the supported blocks that count."""

        def read(window: Window) -> np.ndarray:
            blocks, values = self.blocks(window), np.full(shape_of(window), np.nan, np.float32)
            blocks = blocks[(blocks["confidence"] > 0) & (blocks["volume"] > 0)]
            values.flat[blocks.index] = blocks[0]
            return values

        return Layer(self.name, self.grade.grid, read)

    def _shares(self, window: Window, rows: np.ndarray) -> np.ndarray | float:
        if not self.shares:
            return 1.0
        shares = np.nan_to_num(self.shares.read(window)[rows].astype(float))
        if ((shares < 0) | (shares > 1.001)).any():
            raise InputError(
                f"'{self.shares.name}' must hold shares from 0 to 1. Divide a percentage by 100 in "
                "the Block calculator."
            )
        return shares

    def _densities(self, window: Window, rows: np.ndarray) -> np.ndarray | float:
        """NaN where the raster has none."""
        if not self.densities:
            return self.density
        densities = self.densities.read(window)[rows].astype(float)
        if (densities > DENSEST).any():
            raise InputError(
                f"A density of {np.nanmax(densities):g} is not in tonnes per cubic metre. Convert "
                "it in the Block calculator."
            )
        return np.where(densities >= 0, densities, np.nan)

    def sample(self) -> np.ndarray:
        """Of the supported blocks' grades, at even steps."""
        grid = self.grade.grid
        lean = replace(self, others=[each for each in self.others if each.name in self.factors])
        parts = (
            part.loc[part["confidence"] > 0, 0].to_numpy()[:: grid.size // 4_000_000 | 1].copy()
            for part in map(lean.blocks, grid.windows())
        )
        return np.concatenate(list(parts))


def _companion(
    layer: Layer, role: str, window: Window, rows: np.ndarray, default: float
) -> np.ndarray:
    if companion := layer.companions.get(role):
        return np.nan_to_num(companion.read(window)[rows])
    return np.full(rows.sum(), default, np.float32)


class Tonnage:
    """A model's sums. Unsupported blocks are kept apart from all others."""

    def __init__(self, model: Model, cutoffs: np.ndarray) -> None:
        self.model, self.cutoffs = model, np.unique(cutoffs)
        self.assumed = 0  # blocks that have no density of their own
        parts = [self._summed(model.blocks(each)) for each in steps(model.grade.grid.windows())]
        self.sums = pd.concat(parts).groupby(level=[0, 1, 2]).sum()
        if self.sums.empty:
            where = " in those domains" if model.codes else ""
            raise InputError(f"'{model.grade.name}' has no grades{where}. Choose another.")

    def _summed(self, blocks: pd.DataFrame) -> pd.DataFrame:
        self.assumed += int(blocks["density"].isna().sum())
        tonnes = blocks["volume"] * blocks["density"].fillna(self.model.density)
        sums = {"blocks": 1, "volume": blocks["volume"], "tonnes": tonnes}
        for index in range(len(self.model.units)):
            sums[f"content {index}"] = tonnes * blocks[index].fillna(0)
            sums[f"lacking {index}"] = tonnes * blocks[index].isna()
        # A block that holds the cut-off as a float32 has reached it.
        reached = np.searchsorted(self.cutoffs.astype(np.float32), blocks[0], side="right")
        return pd.DataFrame(sums).groupby([blocks["domain"], blocks["confidence"], reached]).sum()

    def _above(self, sums: pd.DataFrame) -> pd.DataFrame:
        """A row for each cut-off."""
        between = sums.groupby(level=2).sum().reindex(range(1, len(self.cutoffs) + 1), fill_value=0)
        return between[::-1].cumsum()[::-1].set_axis(self.cutoffs)

    @property
    def _is_supported(self) -> np.ndarray:
        return self.sums.index.get_level_values(1) > 0

    def table(self) -> pd.DataFrame:
        """Of the supported blocks, with a row for each cut-off."""
        table = self._described(self.sums[self._is_supported])
        if CONFIDENCE in self.model.grade.companions:
            unsupported = self._above(self.sums[~self._is_supported])
            table["unsupported_tonnes"] = unsupported["tonnes"].to_numpy()
        return table

    def parts(self, *by: str) -> pd.DataFrame:
        """The same for each "domain", each "confidence", or both. Only the latter has class 0."""
        sums = self.sums if CONFIDENCE in by else self.sums[self._is_supported]
        zones, classes = self.model.zones, self.model.grade.companions.get(CONFIDENCE)
        names = {
            "domain": (zones.classes or {}) | {NO_CLASS: "no domain"} if zones else {0: "all"},
            CONFIDENCE: (classes and classes.classes) or CLASSES,
        }
        tables = []
        for codes, part in sums.groupby(level=list(by)):
            labels = {key: names[key].get(code, code) for key, code in zip(by, codes, strict=True)}
            table = self._described(part)
            tables.append(table.assign(**labels)[[*by, *table]])
        return pd.concat(tables, ignore_index=True) if tables else self.table()[:0]

    def surer(self, cutoff: float) -> float:
        """The tonnes of medium or high confidence."""
        is_sure = self.sums.index.get_level_values(1).isin([2, 3])
        return self._above(self.sums[is_sure]).loc[cutoff, "tonnes"]

    def lacking(self, cutoff: float) -> dict[str, float]:
        """The share of the tonnes in which a metal has no supported grade, and counts as 0."""
        sums = self._above(self.sums[self._is_supported]).loc[cutoff]
        return {
            name: sums[f"lacking {index}"] / sums["tonnes"]
            for index, name in enumerate(self.model.units)
            if sums[f"lacking {index}"]
        }

    def _described(self, sums: pd.DataFrame) -> pd.DataFrame:
        sums = self._above(sums)
        table = sums[["blocks", "volume", "tonnes"]].copy()
        for index, (name, unit) in enumerate(self.model.units.items()):
            metal_unit, factor = metal_of(unit)
            content, start = sums[f"content {index}"], f"{name}_" if index else ""
            table[f"{start}grade"] = content / sums["tonnes"].where(sums["tonnes"] > 0)
            table[f"{start}metal"], table[f"{start}metal_unit"] = content * factor, metal_unit
            if metal_unit == "g":
                table[f"{start}metal_oz"] = content * factor / OUNCE
        return table.reset_index(names="cutoff")


def chosen_codes(zones: Layer | None, names: str | None) -> list[int]:
    """Of domains that are named with semicolons between."""
    if not (
        wanted := [each.strip().casefold() for each in (names or "").split(";") if each.strip()]
    ):
        return []
    if not zones:
        raise InputError(f"To count only {names}, give the raster of domains too.")
    known = {name.casefold(): code for name, code in zones.codes.items()}
    if not known.keys() >= set(wanted):
        raise InputError(
            f"Name the domains to count, with semicolons between, from: {some(zones.codes, 30)}."
        )
    return [known[name] for name in wanted]
