"""The minerals and scalars of each pixel of an image, a stripe at a time."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.grid import Window
from ..data.spectra import Spectra
from ..feedback import InputError, log
from ..io.images import Image
from ..io.rasters import RasterInput
from ..io.rasterwriter import RasterWriter, raster_paths
from ..io.tables import TableInput
from ..parallel import plain_blas
from ..spectra.cleaning import is_through_air
from ..spectra.stripes import gathered, stripes, whole_pixels
from . import groups
from .materials import Materials
from .own import materials_with
from .reading import MOST
from .regions import NEEDS, VISIBLE
from .scalars import NAMES
from .sensor import Sensor

if TYPE_CHECKING:
    import xarray

CHUNK = 1024  # pixels, which stay in the processor's cache
DEPTH = 4 + 2 * MOST  # a region's layers: mineral, cause, confidence, fit, groups and weights


class MineralMap:
    """`names` are its rasters, and `classes` the codes of those that hold names.

    Those of the visible start with "visible_". Reading the stripes fills `found` and `causes`.
    """

    def __init__(
        self,
        source: RasterInput,
        materials: list[Materials],
        wavelengths: str | None = None,
        scale: float | None = None,
        offset: float | None = None,
    ) -> None:
        self.image = image = Image(source, wavelengths)
        image.need_wavelengths()
        if image.grid.crs is None:  # perhaps a scan of core, which shows the water in minerals
            scan = Image(source, wavelengths, with_water=True)
            if is_through_air(scan.bands, scan.sample).mean() < 0.1:
                self.image = image = scan
        image.rescale(scale, offset)
        self.sensor = sensor = Sensor(materials, image.bands, image.sample, is_remote=True)
        if not sensor.readers:
            raise InputError(f"'{image.label}' has {image.bands}. {NEEDS}. Check its wavelengths.")
        self.names: list[str] = []
        self.classes: dict[str, dict[int, str]] = {}
        for region, reader in sensor.readers.items():
            named = [region.prefix + name for name in ("group", "mineral")]
            self.classes |= {name: dict(enumerate(reader.labels)) for name in named}
            weights = [groups.weight_name(reader.labels[code]) for code in reader.group_codes]
            self.names += [*named, *(region.prefix + n for n in ("confidence", "fit", *weights))]
        self.names += sensor.scalars.names
        if unmeasured := [name for name in NAMES if name not in self.names]:
            log.info("The bands of '%s' cannot give %s.", image.label, ", ".join(unmeasured))
        self.found = {region: Counter[tuple[str, str]]() for region in sensor.readers}
        self.causes = {region: Counter[str]() for region in sensor.readers}
        if missing := [each.region for each in materials if each.region not in sensor.readers]:
            (log.info if missing[0] is VISIBLE else log.warning)(
                f"'{image.label}' has {image.bands}, so its {missing[0].name} is not read. {NEEDS}."
            )

    def stripes(self) -> Iterator[tuple[Window, Iterator[np.ndarray]]]:
        """Each stripe's rasters come one by one, as there are dozens."""
        for window, layers in stripes(self.image, partial(_layers, self.image, self.sensor)):
            yield window, self._rasters(layers)

    def _rasters(self, layers: np.ndarray) -> Iterator[np.ndarray]:
        for place, (region, reader) in enumerate(self.sensor.readers.items()):
            own = layers[place * DEPTH : (place + 1) * DEPTH]
            (mineral, cause, confidence, fit), ranks = own[:4], own[4:]
            named, weights, has_data = ranks[:MOST], ranks[MOST:], np.isfinite(mineral)
            pairs = 256 * named[0][has_data].astype(int) + mineral[has_data].astype(int)
            for pair, count in zip(*np.unique(pairs, return_counts=True), strict=True):
                self.found[region][reader.labels[pair // 256], reader.labels[pair % 256]] += int(
                    count
                )
            counts = np.bincount(cause[has_data].astype(int), minlength=len(reader.causes))
            self.causes[region] += Counter(
                dict(zip(reader.causes[1:], counts[1:].tolist(), strict=True))
            )
            yield from (named[0], mineral, confidence, fit)
            for code in reader.group_codes:
                yield (weights * (named == code)).sum(axis=0)
        yield from layers[len(self.sensor.readers) * DEPTH :]

    def write(self, paths: dict[str, Path | None], folder: Path | None) -> dict[str, RasterWriter]:
        """Class rasters go to their `paths`, and all others to the `folder`."""
        others = [name for name in self.names if name not in self.classes]
        if folder:
            paths = paths | dict(zip(others, raster_paths(folder, others), strict=True))
        writers = {
            name: RasterWriter(path, self.image.grid, name, self.classes.get(name))
            for name, path in paths.items()
            if path
        }
        with ExitStack() as files:
            for writer in writers.values():
                files.enter_context(writer)
            for window, rasters in self.stripes():
                for name, values in zip(self.names, rasters, strict=True):
                    if name in writers:
                        writers[name].write(window, values[None])
            for name in writers.keys() & self.classes:
                writers[name].classes = self.legend(name)
        return writers

    def legend(self, name: str) -> dict[int, str]:
        """The classes of a raster that were found in it."""
        region = next(r for r in self.found if name in (f"{r.prefix}group", f"{r.prefix}mineral"))
        found = {groups.NONE, *(pair[name.endswith("mineral")] for pair in self.found[region])}
        return {code: label for code, label in self.classes[name].items() if label in found}


def map_minerals(
    image: RasterInput,
    library: Spectra | TableInput | None = None,
    wavelengths: str | None = None,
    scale: float | None = None,
    offset: float | None = None,
    seed: int = 0,
) -> xarray.Dataset:
    """Map the minerals of a reflectance image, with their weights and scalars.

    `library` and `seed` are as in `identify_minerals`, and `wavelengths`, `scale` and `offset` as
    in `Lithology.predict`. The variables `group` and `mineral` hold codes, which their attribute
    `classes` names. The manual's page on minerals lists the others.
    """
    with plain_blas():
        mapped = MineralMap(image, materials_with(library, seed), wavelengths, scale, offset)
        made = ((window, np.array([*rasters], np.float32)) for window, rasters in mapped.stripes())
        layers = gathered(made, mapped.image, len(mapped.names), "mapminerals")
    result = mapped.image.grid.to_xarray(**dict(zip(mapped.names, layers[:, None], strict=True)))
    for name in mapped.classes:
        result[name].attrs["classes"] = json.dumps(mapped.legend(name))
    return result


def _layers(image: Image, sensor: Sensor, stored: np.ndarray) -> np.ndarray:
    count = DEPTH * len(sensor.readers) + len(sensor.scalars.names)
    kind = np.float32 if sensor.scalars.names else np.float16  # a satellite's stripes are wide
    layers = np.full((count, len(stored)), np.nan, kind)
    for places, values in whole_pixels(image, stored, CHUNK):
        found, rows = sensor(values), []
        for each in found.readings.values():
            rows += [each.minerals[:, 0], each.causes, each.confidence, each.fit]
            rows += [*each.groups.T, *each.weights.T]
        layers[:, places] = rows + [found.scalars[name] for name in sensor.scalars.names]
    return layers
