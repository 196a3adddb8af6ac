"""Reflectance spectra, as every reader gives them: ascending in nm, and as fractions."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..feedback import InputError, check_limit, log, some
from .axes import axes_or_new
from .bands import Bands
from .table import Table

MAX_VALUES = 200_000_000


@dataclass(frozen=True)
class SpectralBatch:
    bands: Bands
    reflectance: np.ndarray  # (spectrum, band), as a fraction; NaN where masked
    rows: np.ndarray  # each spectrum's place in its table
    splices: tuple[float, ...] = ()  # the last wavelength of each detector but the last

    @classmethod
    def of(
        cls,
        wavelengths: np.ndarray,
        reflectance: np.ndarray,
        widths: np.ndarray | None = None,
        splices: tuple[float, ...] = (),
    ) -> SpectralBatch:
        """From bands in any order, in nm or micrometres."""
        if not len(wavelengths) or not (np.isfinite(wavelengths) & (wavelengths > 0)).all():
            raise InputError("its wavelengths are not all positive numbers. Check that column")
        unit = 1000 if wavelengths.max() < 100 else 1
        centres, first = np.unique((wavelengths * unit).round(4), return_index=True)
        bands = Bands.at(centres)
        if widths is not None and len(widths) == len(wavelengths) and (widths > 0).all():
            bands = Bands(centres, widths[first] * unit)
        values = np.atleast_2d(reflectance)[:, first]
        values = np.where(np.abs(values) < 1e20, values, np.nan)  # libraries' deleted channels
        return cls(bands, values, np.arange(len(values)), splices)

    def among(self, rows: np.ndarray) -> SpectralBatch:
        """Those in the ascending `rows`, numbered by their place there."""
        kept = np.isin(self.rows, rows)
        places = np.searchsorted(rows, self.rows[kept])
        return replace(self, reflectance=self.reflectance[kept], rows=places)

    def patterns(self) -> Iterator[SpectralBatch]:
        """Split into batches that have no masked value."""
        present, alike = np.isfinite(self.reflectance), dict[bytes, list[int]]()
        for row, pattern in enumerate(np.packbits(present, axis=1)):
            alike.setdefault(pattern.tobytes(), []).append(row)
        for rows in alike.values():
            kept = present[rows[0]]
            yield SpectralBatch(self.bands[kept], self.reflectance[rows][:, kept], self.rows[rows])


def merged(batches: list[SpectralBatch]) -> list[SpectralBatch]:
    """One batch for each instrument."""
    alike: dict[tuple[object, ...], list[SpectralBatch]] = {}
    for batch in batches:
        key = batch.bands.centres.tobytes(), batch.bands.widths.tobytes(), batch.splices
        alike.setdefault(key, []).append(batch)
    return [
        replace(
            same[0],
            reflectance=np.concatenate([batch.reflectance for batch in same]),
            rows=np.concatenate([batch.rows for batch in same]),
        )
        for same in alike.values()
    ]


@dataclass(frozen=True, repr=False)
class Spectra:
    """Readings from one instrument or several, as `orescope.read_spectra` gives them.

    Wavelengths are in nm, and reflectance is a fraction of 1. `to_frame` gives them as a table.
    """

    table: Table  # a row for each spectrum, with a `name` and without its values
    batches: list[SpectralBatch]

    def __post_init__(self) -> None:
        count = sum(batch.reflectance.size for batch in self.batches)
        check_limit(f"'{self.table.name}' has", count, "values", MAX_VALUES, "Split it.")

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"{len(self):,} spectra, with {', '.join(self.table.columns)}"

    @property
    def names(self) -> np.ndarray:
        return self.table.labels(self.table.column("name"))

    def to_frame(self) -> pd.DataFrame:
        """The table's columns, and then reflectance under each wavelength in nm."""
        parts = [pd.DataFrame(b.reflectance, b.rows, b.bands.centres) for b in self.batches]
        values = pd.concat(parts).sort_index(axis=1).reindex(range(len(self)))
        return pd.concat([self.table.typed(), values.set_axis(self.table.rows)], axis=1)

    def plot(self, axes: Any = None) -> Any:
        """Draw every spectrum. Returns the matplotlib axes."""
        axes = axes_or_new(axes)
        for batch in self.batches:
            axes.plot(batch.bands.centres, batch.reflectance.T, label=self.names[batch.rows])
        axes.set(xlabel="Wavelength, nm", ylabel="Reflectance")
        return axes

    def profiles(self) -> np.ndarray:
        """JSON, as EnMAP-Box's libraries have it, with any widths and splices."""
        written = np.full(len(self.table), None, object)
        for batch in self.batches:
            shared = {"x": batch.bands.centres.tolist(), "xUnit": "nm", "yUnit": "fraction"}
            if not np.array_equal(batch.bands.widths, Bands.at(batch.bands.centres).widths):
                shared["fwhm"] = batch.bands.widths.round(3).tolist()
            shared |= {"splices": list(batch.splices)} if batch.splices else {}
            start = json.dumps(shared, separators=(",", ":"))[:-1]
            # pandas writes numbers several times as fast as json does, and NaN as null.
            rows = pd.DataFrame(batch.reflectance).to_json(orient="values", double_precision=7)
            written[batch.rows] = [f'{start},"y":[{row}]}}' for row in rows[2:-2].split("],[")]
        return written


def scale_of(values: np.ndarray, share: float = 0.9) -> float:
    """What a reflectance of 1 is written as, by the brightest of the darker `share` of spectra.

    Glints and poor white references reach 2, but no set of rocks is all darker than 2.5%.
    """
    ranked = np.sort(values, axis=1)  # NaN last
    counts = np.isfinite(ranked).sum(axis=1)
    bright = ranked[np.arange(len(ranked)), counts * 3 // 4][counts > 0]
    brightest = np.quantile(bright, share, method="lower") if len(bright) else 0
    if brightest > 15_000:
        raise InputError(
            f"its values reach {brightest:,.0f}, so they are counts. Convert them to reflectance"
        )
    return 1 if brightest <= 2.5 else 100 if brightest <= 250 else 10_000


def as_fraction(batch: SpectralBatch, source: str, scale: float | None = None) -> SpectralBatch:
    is_guessed, scale = scale is None, scale or scale_of(batch.reflectance)
    if is_guessed and scale > 1:
        log.info("%s: a value of %g is taken as a reflectance of 1.", source, scale)
        peaks = np.fmax.reduce(batch.reflectance, axis=1)
        if len(dark := batch.rows[(peaks > 0) & (peaks < scale / 100)]):
            log.warning(
                "%s: spectrum %s would reflect under 1%% of the light. If those are in another "
                "unit than the rest, put them in a file of their own.",
                source,
                some(dark + 1),
            )
    return replace(batch, reflectance=batch.reflectance / scale)
