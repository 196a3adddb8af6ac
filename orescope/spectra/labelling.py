"""From spectra and their labels to a library that a model can learn from and be tested on."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.bands import Bands
from ..data.samples import components
from ..data.spectra import Spectra, SpectralBatch
from ..data.table import Table
from ..feedback import InputError, check_limit, log, some
from ..io.spectra import read_spectra
from ..io.tables import TableInput
from .cleaning import cleaned
from .library import DARKEST, Library
from .others import copied
from .repeats import with_repeats_joined
from .resampling import on_bands

MAX_SPECTRA = 20_000
UNGROUPED = (
    "No field names the specimens, so repeat readings were looked for by their names and their "
    "spectra. If any were missed, the score is not blind and is too high."
)


def spectral_library(
    spectra: Spectra | TableInput, class_field: str, specimen_field: str | None = None
) -> Library:
    """The labelled spectra, cleaned and on one set of bands, for `Lithology` to fit.

    Parameters
    ----------
    spectra
        What `read_spectra` gives or takes, such as a DataFrame with a column for each wavelength.
    class_field
        The column of rock names. Rows with none are left out.
    specimen_field
        The column that repeat readings of one rock share. By default it is `specimen`, or sample
        numbers that repeat, or the hole.
    """
    spectra = spectra if isinstance(spectra, Spectra) else read_spectra(spectra)
    return library_of(spectra, class_field, specimen_field)


def library_of(
    spectra: Spectra,
    class_field: str,
    specimen_field: str | None,
    features: np.ndarray | None = None,
    recording: dict[str, Any] | None = None,
) -> Library:
    """Pixels also give the feature that each lies under, and how their image was read."""
    table, batches, is_image = spectra.table, spectra.batches, features is not None
    column = table.column(class_field)
    (specimens, grouping) = _specimens(table, specimen_field, features)
    names = _classes(table, column)
    labelled = np.flatnonzero(names != "")
    check_limit(
        f"'{table.name}' has",
        len(labelled),
        "labelled spectra",
        MAX_SPECTRA,
        "Select some of each class.",
    )
    batches = [part for batch in batches if len((part := batch.among(labelled)).rows)]
    if not batches:
        raise InputError(
            f"No spectrum of '{table.name}' has a '{column}'. Label some, or choose another field."
        )
    if len(labelled) < len(table):
        log.info(
            "%s spectra have no '%s', and are not learnt from.",
            f"{len(table) - len(labelled):,}",
            column,
        )

    native = usual_bands(batches)
    bands = native.working()
    clean = on_bands(
        batches if is_image else [cleaned(each) for each in batches], bands, len(labelled)
    )
    rows, kept = (
        _complete(np.isfinite(clean), names[labelled])
        if len(bands)
        else (labelled < 0, np.zeros(0, bool))
    )
    if kept.sum() < 3:
        raise InputError(
            f"The labelled spectra of '{table.name}' share fewer than 3 bands between 350 and "
            "2500 nm. Check their wavelengths, and keep one kind of sensor."
        )
    if kept.mean() < 0.75:
        short = np.isnan(clean[:, ~kept]).mean(axis=1) > 0.5
        log.warning(
            "The model does without %s, which row %s of '%s' lack. Leave those rows out to use "
            "them.",
            bands[~kept],
            some(table.rows[labelled[short]]),
            table.name,
        )
    if not rows.all():
        log.warning(
            "%s: row %s left out, for lack of bands that the others have.",
            table.name,
            some(table.rows[labelled[~rows]]),
        )
    classes, labels = np.unique(names[labelled[rows]].astype(str), return_inverse=True)
    clean = clean[rows][:, kept]
    groups = specimens[labelled[rows]]
    groups = groups if is_image else _without_copies(groups, clean)
    caveat = "" if grouping or is_image else UNGROUPED
    grouping = grouping or ("each feature on the image" if is_image else "their names and spectra")
    library = Library(
        bands[kept], clean, labels, groups, classes.tolist(), caveat, recording, grouping
    )
    if caveat:
        joined = with_repeats_joined(library, spectra.names[labelled[rows]])
        library = replace(library, specimens=joined)
        log.info(f"The {len(library):,} readings seem to be of {len(set(joined)):,} specimens.")
    _check(library, table.name, column)
    library = replace(library, copied=copied(library))

    native = native[native.in_range]
    raw = on_bands(batches, native, len(labelled))[rows]
    whole = np.isfinite(raw).all(axis=0)
    return replace(library, raw=replace(library, bands=native[whole], reflectance=raw[:, whole]))


def _specimens(
    table: Table, chosen: str | None, shapes: np.ndarray | None
) -> tuple[np.ndarray, str]:
    """A number for each row's specimen, and the column that it came from, if any."""
    own = np.arange(len(table)) if shapes is None else shapes
    given, hole = table.find("specimen", chosen), table.find("hole")
    named = {
        column: pd.Series(table.labels(column), dtype=str).str.casefold().replace("", None)
        for column in (given, hole)
        if column
    }
    # A running sample number groups nothing. Then neighbours in core are as alike as repeats.
    is_meant = (
        given and (chosen or "specimen" in given.lower()) and named[given].notna().mean() > 0.5
    )
    usable = [
        column
        for column, names in named.items()
        if (column == given and is_meant) or 3 <= names.nunique() < names.count()
    ]
    if usable:
        log.info("Readings with the same '%s' stay in one fold.", usable[0])
        codes = pd.factorize(named[usable[0]])[0]
        return np.where(codes < 0, own, own.max() + 1 + codes), usable[0]
    return own, ""


def _classes(table: Table, column: str) -> np.ndarray:
    """Names that differ only in letter case or spacing take the commonest spelling."""
    written = pd.Series([" ".join(each.split()) for each in table.labels(column)], dtype=str)
    names = written.groupby(written.str.casefold()).transform(lambda same: same.mode()[0])
    if (names != written).any():
        log.info(
            "Classes spelt in two ways are joined: %s.", some(names[names != written].unique())
        )
    if (names.str.casefold() == "unfamiliar").any():
        raise InputError(f"'{table.name}' has a class 'unfamiliar', which results use. Rename it.")
    return names.to_numpy(object)


def _check(library: Library, source: str, column: str) -> None:
    counts, classes = library.specimen_counts(), np.array(library.classes)
    if len(classes) < 2:
        raise InputError(f"'{source}' has one '{column}' only ({classes[0]}). Label two or more.")
    if (counts > 1).sum() < 2:
        raise InputError(
            f"In '{source}', {some(classes[counts < 2])} of '{column}' have one specimen each, so "
            "no model can be tested. Label two specimens (or polygons) of each class at least, "
            "and five for a fair score."
        )
    if (counts < 2).any():
        log.warning(
            "%s: one specimen only, which counts as wrong when held out.", some(classes[counts < 2])
        )


def usual_bands(batches: list[SpectralBatch]) -> Bands:
    """Those of the sensor that took the most spectra."""
    counts = Counter[bytes]()
    for batch in batches:
        counts[batch.bands.working().centres.tobytes()] += len(batch.rows)
    return max(batches, key=lambda b: counts[b.bands.working().centres.tobytes()]).bands


def _complete(present: np.ndarray, names: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The spectra and bands to keep, so that none lacks any. A spectrum is dear, a class more."""
    lacking = (~present).sum(axis=0)
    options: list[tuple[float, Any, Any]] = []
    for most in np.unique(lacking):
        bands = lacking <= most
        rows = present[:, bands].all(axis=1)
        classes = len(set(names[rows])) if bands.sum() >= 3 else 0
        options.append((classes + rows.mean() ** 3 * bands.mean(), rows, bands))
    return max(options, key=lambda option: option[0])[1:]


def linked_specimens(specimens: np.ndarray, marks: np.ndarray, within: float = 0) -> np.ndarray:
    """Specimen numbers, made one wherever two rows have the same marks."""
    # Sorted by one projection, copies lie side by side, even if saved with fewer digits.
    order = np.argsort(marks @ np.random.default_rng(0).normal(size=marks.shape[1]))
    links = [(specimens, specimens)]
    for apart in range(1, min(len(order), 9)):
        first, second = order[:-apart], order[apart:]
        same = np.abs(marks[first] - marks[second]).max(axis=1) <= within
        links.append((specimens[first[same]], specimens[second[same]]))
    first, second = np.concatenate(links, axis=1)
    return components(specimens.max() + 1, first, second)[specimens]


def _without_copies(specimens: np.ndarray, reflectance: np.ndarray) -> np.ndarray:
    """Join specimens that hold the same spectrum. With few bands, shapes agree by chance."""
    if reflectance.shape[1] < 20:
        return linked_specimens(specimens, reflectance)
    return linked_specimens(
        specimens, reflectance / reflectance.mean(axis=1, keepdims=True).clip(DARKEST), 5e-4
    )
