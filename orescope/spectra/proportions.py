"""The fractions of end members in each spectrum of a table, or each pixel of an image."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..data.grid import Window
from ..data.spectra import Spectra, SpectralBatch
from ..feedback import InputError, log, some, steps
from ..io.images import Image
from ..io.rasters import RasterInput
from ..io.rasterwriter import RasterWriter, raster_paths
from ..io.shapes import read_shapes
from ..io.spectra import read_spectra, read_spectral_table
from ..io.tables import TableInput, read_table
from ..parallel import plain_blas
from .cleaning import cleaned
from .endmembers import EndMembers
from .naming import interval_columns
from .pixels import pixels_under
from .resampling import resampling
from .stripes import gathered, stripes, whole_pixels, write_stripes
from .unmixing import Mixing, misfit, unmixed

if TYPE_CHECKING:
    import xarray

WORST = 0.1  # the misfit over which the end members do not explain a spectrum
CHUNK = 4096  # spectra
UNFAMILIAR = "unfamiliar"


def measured(spectra: Spectra, name_field: str | None) -> EndMembers:
    return EndMembers.of(replace(spectra, batches=[*map(cleaned, spectra.batches)]), name_field)


def proportions(
    spectra: Spectra, members: EndMembers, asked: str, worst: float
) -> tuple[pd.DataFrame, np.ndarray]:
    """A row for each spectrum, and its fitted curve as JSON."""
    table, mixing, curves = spectra.table, None, []
    fractions, misfits = (
        np.full((len(table), len(members.names)), np.nan),
        np.full(len(table), np.nan),
    )
    notes = np.full(len(table), "It has no spectrum.", object)
    parts = [part for batch in spectra.batches for part in cleaned(batch).patterns()]
    for part in steps(sorted(parts, key=lambda part: -part.reflectance.size)):
        try:
            shared = members.on(part.bands)
        except InputError as error:
            notes[part.rows] = str(error)
            continue
        values = part.reflectance @ resampling(part.bands, shared.bands)[0]
        mixing = mixing or shared.mixing_of(values, asked, is_image=False)
        fractions[part.rows], fitted = unmixed(shared.reflectance, values, mixing)
        misfits[part.rows], notes[part.rows] = misfit(values, fitted), None
        curves.append(SpectralBatch(shared.bands, fitted.astype(float).round(5), part.rows))
    if mixing is None:
        raise InputError(f"'{table.name}' cannot be unmixed. {notes[0]}")
    if (is_unread := np.isnan(misfits)).any():
        unread = some(spectra.names[is_unread])
        log.warning("%s: %s not unmixed. The 'note' field says why.", table.name, unread)
    is_poor = misfits > worst
    _say_how_many(int(is_poor.sum()), len(table), worst)
    fractions[is_poor], notes[is_poor] = np.nan, "The end members do not explain it."
    names = np.array(members.names, object)[np.nan_to_num(fractions).argmax(axis=1)]
    names[is_poor], names[is_unread] = UNFAMILIAR, None
    columns = {
        f"{name}_fraction": each
        for name, each in zip(members.names, fractions.T.round(4), strict=True)
    }
    columns |= {"misfit": misfits.round(4), "mixing": np.full(len(table), str(mixing))}
    frame = pd.DataFrame({"main": names} | columns | interval_columns(table) | {"note": notes})
    return frame, Spectra(table, curves).profiles()


class ProportionMap:
    """The end members are spectra, or else points or polygons that mark them on the image."""

    def __init__(
        self, image: Image, given: TableInput, name_field: str | None, asked: str, worst: float
    ) -> None:
        self.image, self.worst = image, worst
        members = _end_members(image, given, name_field).on(image.bands)
        weights = resampling(image.bands, members.bands)[0]
        self.names = members.names
        self.mixing = members.mixing_of(image.sample @ weights, asked, is_image=True)
        image.keep(used := weights.sum(axis=1) > 0)
        self._work = partial(_layers, image, weights[used], members.reflectance, self.mixing, worst)

    def stripes(self) -> Iterator[tuple[Window, np.ndarray]]:
        """The main end member, the misfit, and each fraction. The last sets `mean_misfit`."""
        count, poor, total = 0, 0, 0.0
        for window, layers in stripes(self.image, self._work):
            count, poor = (
                count + np.isfinite(layers[1]).sum(),
                poor + (layers[1] > self.worst).sum(),
            )
            total += float(np.nansum(layers[1]))
            yield window, layers
        self.mean_misfit = total / max(count, 1)
        _say_how_many(poor, count, self.worst)

    def write(self, folder: Path) -> list[RasterWriter]:
        names = ["main", "misfit", *(f"{name}_fraction" for name in self.names)]
        legend = dict(enumerate([*self.names, UNFAMILIAR]))
        writers = [
            RasterWriter(path, self.image.grid, name, legend if name == "main" else None)
            for name, path in zip(names, raster_paths(folder, names), strict=True)
        ]
        write_stripes(self.stripes(), writers)
        return writers


@plain_blas()
def unmix_spectra(
    spectra: Spectra | TableInput,
    end_members: Spectra | TableInput,
    name_field: str | None = None,
    mixing: str = "auto",
    most_misfit: float = WORST,
) -> pd.DataFrame:
    """The fraction of each end member in each spectrum, and the misfit.

    Parameters
    ----------
    spectra, end_members
        What `read_spectra` gives or takes.
    name_field
        The end members' column of names. Spectra that share a name are averaged.
    mixing
        "intimate" for grains side by side, by Hapke's model; "areal" for patches; or "auto".
    most_misfit
        A spectrum that fits worse gets no fractions. It is a share of the spectrum's brightness.
    """
    read, pure = (s if isinstance(s, Spectra) else read_spectra(s) for s in (spectra, end_members))
    frame = proportions(read, measured(pure, name_field), mixing, most_misfit)[0]
    frame.insert(0, "name", read.names)
    return frame


@plain_blas()
def unmix_image(
    image: RasterInput,
    end_members: TableInput,
    name_field: str | None = None,
    mixing: str = "auto",
    most_misfit: float = WORST,
    wavelengths: str | None = None,
    scale: float | None = None,
    offset: float | None = None,
) -> xarray.Dataset:
    """As `unmix_spectra`, for each pixel: `fraction` by `member`, and `misfit`.

    The end members may also be named points or polygons on the image. `wavelengths`, `scale` and
    `offset` are as in `Lithology.predict`.
    """
    opened = Image(image, wavelengths)
    opened.rescale(scale, offset)
    mapped = ProportionMap(opened, end_members, name_field, mixing, most_misfit)
    layers = gathered(mapped.stripes(), opened, 2 + len(mapped.names), "unmiximage")
    result = opened.grid.to_xarray(misfit=layers[1:2])
    result["fraction"] = ("member", *result["misfit"].dims), layers[2:]
    return result.assign_coords(member=mapped.names).assign_attrs(mixing=str(mapped.mixing))


def _end_members(image: Image, given: TableInput, name_field: str | None) -> EndMembers:
    table = read_table(given)
    try:
        spectra = read_spectral_table(table)
    except InputError:
        if table.geometry is None or table.find("profiles"):
            raise
        column = table.column(name_field or "name")
        return EndMembers.of(pixels_under(image, read_shapes(table), column, 0)[0], column)
    image.need_wavelengths()
    return measured(spectra, name_field)


def _layers(
    image: Image,
    weights: np.ndarray,
    members: np.ndarray,
    mixing: Mixing,
    worst: float,
    stored: np.ndarray,
) -> np.ndarray:
    layers = np.full((2 + len(members), len(stored)), np.nan, np.float32)
    is_same = np.array_equal(weights, np.eye(len(weights)))
    for places, pixels in whole_pixels(image, stored, CHUNK):
        values = pixels if is_same else pixels @ weights
        fractions, fitted = unmixed(members, values, mixing)
        is_poor = (misfits := misfit(values, fitted)) > worst
        layers[:2, places] = np.where(is_poor, len(members), fractions.argmax(axis=1)), misfits
        layers[2:, places[~is_poor]] = fractions[~is_poor].T
    return layers


def _say_how_many(poor: int, count: int, worst: float) -> None:
    if poor:
        (log.warning if poor > 0.2 * count else log.info)(
            f"{poor:,} of {count:,} spectra have a misfit over {worst:.0%}, and get no fractions. "
            "They may hold a material that is not among the end members, such as plants."
        )
