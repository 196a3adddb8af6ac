"""Length-weighted composites of drillhole intervals."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame

from ..data.headers import is_spectral_scalar
from ..feedback import InputError, check_choice, check_limit, log, some
from ..io.tables import TableInput
from .core import FLAG, Core, features, read_core
from .sampling import by_field, top_cut
from .spans import LEAST_GAP, Overlay, Spans, contacts, cut, sampled_runs, split_at

MAX_COMPOSITES = 20_000_000
SHORT_ENDS = ("keep", "merge")


@dataclass(eq=False, repr=False)
class Composites:
    """Composites, with what their report needs. `composite` describes the settings."""

    intervals: TableInput
    length: float = 5.0
    _: KW_ONLY
    fields: list[str] | str | None = None
    geology: TableInput | None = None
    domain_field: str | None = None
    top_cuts: str | None = None
    min_coverage: float = 50.0
    short_ends: str = SHORT_ENDS[0]

    def __post_init__(self) -> None:
        check_choice("short_ends", self.short_ends, SHORT_ENDS)
        if not (0 < self.length < np.inf and 0 <= self.min_coverage <= 100):
            raise InputError("length must be over 0, and min_coverage from 0 to 100.")
        self.core = core = read_core(self.intervals)
        self.values = values = core.values(
            [self.fields] if isinstance(self.fields, str) else self.fields
        )
        grades = values.select_dtypes("number")
        held = (
            grades if grades.notna().any(axis=None) else values.drop(columns=FLAG, errors="ignore")
        )
        # Core that lacks an absorption was read too, and tells Krige where the mineral ends.
        is_read = any(map(is_spectral_scalar, grades))
        self.sampled = held.notna().any(axis=1).to_numpy() | is_read
        self.assayed = core.assayed(values)
        logged, logs = read_logs(core, self.geology, self.domain_field)
        self.domain = None if logs.empty else logs.columns[0]

        runs = self._runs()
        if self.domain:
            log.info("Composites break where '%s' changes.", self.domain)
            runs = split_at(runs, contacts(logged, logs[self.domain].to_numpy()))
        self.spans = cut(runs, self.length, merge_ends=self.short_ends == "merge")
        self.means, self.coverages = self._averaged(self._capped())
        if self.domain:
            overlay = Overlay(logged, self.spans)
            for name, column in logs.items():
                if name == self.domain or name not in self.means:
                    self.means[name] = overlay.majority(column.to_numpy())

    def points(self) -> GeoDataFrame:
        core, spans = self.core, self.spans
        middles = shapely.points(core.at(spans.hole, (spans.top + spans.bottom) / 2))
        return features(
            core.names, spans, self.means, middles, core.table.crs, after=self.coverages
        )

    def _runs(self) -> Spans:
        if not self.sampled.any():
            raise InputError(
                f"The chosen fields of '{self.core.table.name}' hold no values. Choose its grades "
                "or rock types."
            )
        runs = sampled_runs(self.core.spans[self.sampled], bridge=self.length)
        count, subject = runs.length.sum() / self.length, f"A length of {self.length:g} makes"
        check_limit(subject, count, "composites", MAX_COMPOSITES, "Use a longer one.")
        return runs

    def _capped(self) -> pd.DataFrame:
        values, assayed, lengths = self.values, self.assayed, self.core.spans.length
        caps = by_field(self.top_cuts or "", assayed, "top cut")
        self.cuts = [top_cut(name, assayed[name].to_numpy(), lengths, caps[name]) for name in caps]
        for each in self.cuts:
            log.info(
                "%s: a top cut of %.4g lowers %d samples, and removes %.1f%% of the metal.",
                *each.values(),
            )
        return values.assign(**{name: values[name].clip(upper=cap) for name, cap in caps.items()})

    def _averaged(self, values: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        overlay, least = Overlay(self.core.spans, self.spans), self.min_coverage
        means, coverages = {}, {}
        if has_filled := self.core.is_filled.any():
            was_sampled = _length(overlay, ~self.core.is_filled & self.sampled)
        for name, column in values.items():
            if not pd.api.types.is_numeric_dtype(column):
                means[name] = overlay.majority(column.to_numpy())
                continue
            mean, covered = overlay.mean(column.to_numpy())
            coverage = coverages[f"{name}_coverage"] = (covered / self.spans.length).round(6)
            too_thin = coverage * 100 < least - 1e-4
            if has_filled:
                # Samples that were not analysed for this element are like those that were. Without
                # this, the barren core beside them would stand for the whole composite.
                real, analysed = overlay.mean(column.where(self.assayed[name].notna()).to_numpy())
                missed = (was_sampled - analysed) * (covered > analysed + LEAST_GAP)
                too_thin |= (part := missed > LEAST_GAP) & (analysed * 100 < least * was_sampled)
                mean[part] = (mean * covered + real * missed)[part] / (covered + missed)[part]
            means[name] = np.where(too_thin, np.nan, mean)
            if count := (too_thin & (covered > 0)).sum():
                log.info("%s: %d composites under %g%% sampled are left empty.", name, count, least)
        if has_filled:
            share = _length(overlay, self.core.is_filled) / self.spans.length
            coverages[f"{FLAG}_share"] = share.round(6)
        return pd.DataFrame(means), coverages


def _length(overlay: Overlay, rows: np.ndarray) -> np.ndarray:
    """How much of each composite those rows cover."""
    return overlay.mean(np.where(rows, 1, np.nan))[1]


def composite(core: TableInput, length: float = Composites.length, **settings: Any) -> GeoDataFrame:
    """Average desurveyed intervals into equal lengths, as 3D points at their middles.

    Each grade is weighted by its own sampled length, and `<field>_coverage` gives the sampled
    share (Rossi and Deutsch, 2014, Mineral Resource Estimation, chapter 5). Where `desurvey` filled
    barren core, `background_share` gives its share of each composite.

    Args:
        core: What `desurvey` gives, or the path of the Desurvey tool's output.
        length: Along the hole, in the unit of the map.
        fields: The columns to average; all, if None.
        geology: Desurveyed logs. Composites break at their contacts, and carry their names.
        domain_field: The column whose changes are contacts: of `geology`, or else of `core`.
        top_cuts: As "Cu = 5; Au = p99", where p99 is a percentile. They cap the samples.
        min_coverage: A grade is left empty if less than this percentage was sampled.
        short_ends: "keep" an end under half the length, or "merge" it with the composite above.
    """
    return Composites(core, length, **settings).points()


def read_logs(
    core: Core, geology: TableInput | None, field: str | None
) -> tuple[Spans, pd.DataFrame]:
    """Logged lengths of the core's holes, and their text: first that whose changes are contacts."""
    if geology is None:
        return core.spans, pd.DataFrame(
            {core.table.column(field): core.logged(core.table.column(field))} if field else {}
        )
    logged = read_core(geology, "geology")
    logs = logged.values().select_dtypes(exclude="number").drop(columns=FLAG, errors="ignore")
    if not field and logs.empty:
        raise InputError(
            f"'{logged.table.name}' has no column of names. Choose the field that holds its "
            "domains."
        )
    field = logged.table.column(field or logs.columns[0])
    logs = pd.DataFrame({field: logged.logged(field)}).join(
        logs.drop(columns=field, errors="ignore")
    )
    hole = pd.Index(core.names).get_indexer(logged.names)[logged.spans.hole]
    if (hole < 0).all():
        raise InputError(
            f"No hole of '{logged.table.name}' is in '{core.table.name}'. Desurvey both with the "
            "same collars."
        )
    if unlogged := sorted(set(core.names) - set(logged.names)):
        log.warning("'%s' has no log of %s.", logged.table.name, some(unlogged))
    return replace(logged.spans, hole=hole)[hole >= 0], logs[hole >= 0]
