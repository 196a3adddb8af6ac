"""Hyperspectral and multispectral images, read in tiles of reflectance."""

from itertools import product
from typing import Any

import numpy as np

from ..data.bands import Bands
from ..data.grid import STRIP_ROWS, Window
from ..data.spectra import scale_of
from ..feedback import InputError, check_limit, log
from .cubes import open_cube
from .rasters import RasterInput
from .satellites import ADVANCED, scaling_of
from .wavelengths import bands_of, typed_wavelengths

Recording = dict[str, Any]  # how an image was read: its bands, and any scale and offset

TILE_VALUES = 4_000_000
MAX_VALUES = 10**11
SAMPLE = 4_000  # pixels


class Image:
    """`bands` are those in use: in range, clear of water vapour, and not bad or empty."""

    def __init__(
        self,
        given: RasterInput,
        wavelengths: str | None = None,
        known: Recording | None = None,
        with_water: bool = False,
    ) -> None:
        """`known` is how a model's own image was read. It fills in what this one does not say.

        `with_water` keeps the bands of water vapour, which a scanner's own lamp can light.
        """
        self._open(given)
        cube, names, count = self.cube, self.cube.names, len(self.cube.names)
        try:
            stated = typed_wavelengths(wavelengths, names) if wavelengths else cube.wavelengths()
            self.bands, self.indexes = bands_of(stated, count)
        except InputError as cause:
            raise InputError(f"'{self.label}' cannot be used: {cause}.") from cause
        if known and not self.bands.are_known and len(known["names"]) == count:
            self.bands = Bands.from_parts(known)
            places = [names.index(name) if name in names else -1 for name in known["names"]]
            is_named = sorted(places) == list(range(count))
            self.indexes = np.array(places if is_named else range(count))[known["indexes"]]
        self.recording: Recording = {n: each.tolist() for n, each in self.bands.to_parts().items()}
        self.recording |= {"indexes": self.indexes.tolist(), "names": names}
        self.keep(
            self.bands.in_range & (with_water | ~self.bands.in_water) & cube.good[self.indexes]
        )
        self.sample = self._sample()

    def _open(self, given: RasterInput) -> None:
        self.cube = cube = open_cube(given)
        self.label, self.grid, count = cube.label, cube.grid, len(cube.names)
        check_limit(f"'{self.label}' has", self.grid.size * count, "values", MAX_VALUES, "Clip it.")
        self._gain, self._offset = np.ones(count, np.float32), np.zeros(count, np.float32)

    def need_wavelengths(self) -> None:
        if not self.bands.are_known:
            raise InputError(
                f"'{self.label}' states no wavelengths. List them in nm, or name its sensor, "
                "under the advanced parameters."
            )

    def keep(self, chosen: np.ndarray) -> None:
        if not chosen.any():
            raise InputError(
                f"'{self.label}' has no good band between 350 and 2500 nm. Check its wavelengths."
            )
        self.bands, self.indexes = self.bands[chosen], self.indexes[chosen]

    def rescale(self, scale: float | None, offset: float | None) -> None:
        """As given; else by the file's tags, and then as stated or inferred. Call it once."""
        is_tagged = not scale and (self.cube.scaling != [[1], [0]]).any()
        if is_tagged:
            self._gain, self._offset = self.cube.scaling.astype(np.float32)
            self.sample = self.sample * self._gain[self.indexes] + self._offset[self.indexes]
        try:
            if self.bands.are_known and not self.states_scale:
                names = [*self.cube.names, *getattr(self.cube, "files", []), self.label]
                scale, offset = scaling_of(self.bands.centres, self.sample, names, scale, offset)
            divisor = scale or (not is_tagged and self.cube.scale) or scale_of(self.sample, 0.99)
        except InputError as cause:
            remedy = "" if ADVANCED in str(cause) else f", or give the scale and offset {ADVANCED}"
            raise InputError(f"'{self.label}' cannot be used: {cause}{remedy}.") from cause
        added = offset if offset and not (is_tagged and self._offset.any()) else 0.0
        self.sample = self.sample / np.float32(divisor) + np.float32(added)
        self._gain, self._offset = self._gain / divisor, self._offset / divisor + added
        if not is_tagged:
            log.info("%s: reflectance is taken as value / %g %+g.", self.label, divisor, added)
            self.recording |= {"scale": divisor, "offset": added}

    @property
    def states_scale(self) -> bool:
        return bool(self.cube.scale or (self.cube.scaling != [[1], [0]]).any())

    def tiles(self) -> list[Window]:
        """In whole blocks of the file, so that none is unpacked twice."""
        (_, rows, columns), (block_rows, block_columns) = self.grid.shape, self.cube.block
        tall = block_rows if block_rows <= 1024 else STRIP_ROWS
        tall *= max(1, TILE_VALUES // (len(self.cube.names) * columns * tall))
        wide = block_columns * max(1, TILE_VALUES // (len(self.cube.names) * tall * block_columns))
        return [
            (slice(0, 1), slice(row, min(row + tall, rows)), slice(at, min(at + wide, columns)))
            for row, at in product(range(0, rows, tall), range(0, columns, wide))
        ]

    def reflectance(self, stored: np.ndarray) -> np.ndarray:
        """In the bands in use, with NaN for nodata. A pixel of nothing but zeros is nodata too."""
        chosen = stored[:, self.indexes]
        values = np.ascontiguousarray(chosen, np.float32)
        missing = self.cube.missing(chosen, self.indexes) | ~values.any(axis=1, keepdims=True)
        values = values * self._gain[self.indexes] + self._offset[self.indexes]
        values[missing] = np.nan
        return values

    def _scattered(self) -> np.ndarray:
        """Pixels from all over the image."""
        tiles, parts = self.tiles(), []
        for index in np.random.default_rng(0).permutation(len(tiles)):
            stored = self.cube.stored(tiles[index])
            values = self.reflectance(stored[:: len(stored) // (4 * SAMPLE) | 1])
            values = values[np.isfinite(values).any(axis=1)]
            parts.append(values[:: len(values) // (SAMPLE // min(len(tiles), 8)) | 1])
            if len(parts) >= 8 and sum(map(len, parts)) >= SAMPLE // 4:
                break
        return np.concatenate(parts)

    def _sample(self) -> np.ndarray:
        """Whole pixels. Bands that are mostly empty go out of use."""
        if len(sample := self._scattered()):
            is_filled = (np.isfinite(sample).mean(axis=0) > 0.9) & ~_is_dead(sample)
            if is_filled.any() and (~is_filled).mean() > 0.1:
                log.warning(
                    "'%s' is mapped without %s, which are empty in over a tenth of it.",
                    self.label,
                    self.bands[~is_filled],
                )
            self.keep(is_filled)
            sample = sample[:, is_filled]
        if not len(sample := sample[np.isfinite(sample).all(axis=1)]):
            raise InputError(f"'{self.label}' has no pixel with values. Check its nodata.")
        return sample


def _is_dead(sample: np.ndarray) -> np.ndarray:
    """A band that could not be measured is filled with one value, such as 0 or EMIT's -0.01."""
    highest = np.fmax.reduce(sample)
    is_level = highest == np.fmin.reduce(sample)
    return is_level & ((highest <= 0) | (is_level.mean() < 0.5))
