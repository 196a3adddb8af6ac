"""A model's map of an image, made a stripe at a time."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.bands import Bands
from ..data.grid import Window
from ..feedback import InputError, log
from ..io.images import Image
from ..io.rasters import RasterInput
from ..io.rasterwriter import RasterWriter, raster_paths
from .familiarity import are_unlike
from .heldout import Classifier
from .paper import Vote
from .resampling import resampling
from .stripes import gathered, stripes, whole_pixels, write_stripes

if TYPE_CHECKING:
    import xarray

    from .lithology import Lithology

CHUNK = 1024  # pixels, which stay in the processor's cache
MOST_CLASSES = 254


class ImageMap:
    """`model` is the one that maps: the trained one, or its refit for this image."""

    def __init__(
        self,
        trained: Lithology,
        source: RasterInput,
        wavelengths: str | None = None,
        scale: float | None = None,
        offset: float | None = None,
        name_all: bool = False,
    ) -> None:
        self.image = image = Image(source, wavelengths, trained.library_.recording)
        self.classes, own = trained.library_.classes, trained.library_.bands
        if len(self.classes) > MOST_CLASSES:
            raise InputError(
                f"The model has {len(self.classes)} classes, and a map can show {MOST_CLASSES}. "
                "Merge some."
            )
        if own.are_known:
            image.need_wavelengths()
        if not own.are_known and not image.bands.matches(own):
            raise InputError(
                f"The model has {own}, and '{image.label}' has {image.bands}. Train it again, with "
                "the wavelengths of its image."
            )
        _rescale(image, trained, scale, offset)
        bands = trained.shared_bands(image.bands)
        weights = resampling(image.bands, bands)[0]
        self.model = trained.refitted(bands, image.label, image.sample @ weights)
        self.accuracy = self.model.accuracy_
        image.keep(used := weights.sum(axis=1) > 0)
        blend = None if np.array_equal(weights[used], np.eye(len(bands))) else weights[used]
        self._classify = partial(_classify, image, self.model.classifier_, blend, name_all)
        self.legend = dict(enumerate(self.classes + ([] if name_all else ["unfamiliar"])))

    def stripes(self, with_probabilities: bool) -> Iterator[tuple[Window, np.ndarray]]:
        """Layers of class, confidence and each probability.

        The last sets `unfamiliar_share`, and makes `accuracy` NaN if that share is large.
        """
        counts, confidence = np.zeros(len(self.classes) + 2, int), 0.0
        for window, layers in stripes(self.image, partial(self._classify, with_probabilities)):
            codes = np.nan_to_num(layers[0], nan=len(counts) - 1).astype(int)
            counts += np.bincount(codes.ravel(), minlength=len(counts))
            confidence += float(np.nansum(layers[2]))
            yield window, layers[1:]
        self.unfamiliar_share = share = float(counts[-2] / max(counts[:-1].sum(), 1))
        log.info(
            f"Of {counts.sum():,} pixels, {counts[-1]:,} have no data. Of the rest, {share:.0%} "
            "are unlike any spectrum in training, as plants, water, shadow and mixed ground often "
            "are."
        )
        seen = counts[:-1].sum()
        if are_unlike(counts[-2], confidence / max(seen, 1), seen, self.accuracy):
            self.accuracy = np.nan
            log.warning(
                "The model's accuracy does not hold for this image. To map this ground, train on "
                "polygons drawn over known outcrops in it, or use Map minerals."
            )

    def write(
        self, output: Path, confidence: Path | None, folder: Path | None
    ) -> dict[int, RasterWriter]:
        """Each raster that has a path, by its place in `stripes`. `folder` is for probabilities."""
        names = [f"{name}_probability" for name in self.classes] if folder else []
        paths = [output, confidence, *(raster_paths(folder, names) if folder else [])]
        names = ["lithology", "confidence", *names]
        writers = [
            RasterWriter(path, self.image.grid, name, None if layer else self.legend)
            if path
            else None
            for layer, (path, name) in enumerate(zip(paths, names, strict=True))
        ]
        write_stripes(self.stripes(bool(folder)), writers)
        return {layer: writer for layer, writer in enumerate(writers) if writer}

    def to_xarray(self) -> xarray.Dataset:
        grid = self.image.grid
        layers = gathered(self.stripes(True), self.image, 2 + len(self.classes), "classifyimage")
        result = grid.to_xarray(lithology=layers[:1], confidence=layers[1:2])
        result["probability"] = ("rock", *result["lithology"].dims), layers[2:]
        result["lithology"].attrs["classes"] = json.dumps(self.legend)  # as a Layer reads them
        return result.assign_coords(rock=self.classes).assign_attrs(accuracy=self.accuracy)


def _rescale(image: Image, model: Lithology, scale: float | None, offset: float | None) -> None:
    """An image like the model's own is scaled as that was, if its pixels then look as bright."""
    levels = model.library_.reflectance.mean(axis=1)

    def fits(pixels: np.ndarray) -> bool:
        level = pixels.mean(axis=1)
        return bool(((level > levels.min() / 2) & (level < 2 * levels.max())).mean() > 0.02)

    known = model.library_.recording or {}
    is_alike = "scale" in known and Bands.from_parts(known).matches(
        Bands.from_parts(image.recording)
    )
    if (
        is_alike
        and not scale
        and not image.states_scale
        and fits(image.sample / known["scale"] + known["offset"])
    ):
        scale, offset = known["scale"], known["offset"] if offset is None else offset
    image.rescale(scale, offset)
    if (known or model.method == "paper") and not fits(image.sample):  # these heed brightness
        raise InputError(
            f"'{image.label}' has a reflectance of about {np.median(image.sample):.2g}, and the "
            f"model learnt from {np.median(levels):.2g}. Give its scale and offset under the "
            "advanced parameters."
        )


def _classify(
    image: Image,
    classifier: Classifier,
    weights: np.ndarray | None,
    name_all: bool,
    with_probabilities: bool,
    stored: np.ndarray,
) -> np.ndarray:
    """Layers: the class or unfamiliar, the class as mapped, confidence, and each probability."""
    count = len(classifier.library.classes)
    layers = np.full((3 + count * with_probabilities, len(stored)), np.nan, np.float32)
    chunk = CHUNK * (16 if isinstance(classifier, Vote) else 1)  # a call to 1,000 trees is dear
    for places, values in whole_pixels(image, stored, chunk):
        chances, unfamiliar = classifier(values if weights is None else values @ weights)
        best = chances.argmax(axis=1)
        flagged = np.where(unfamiliar, count, best)
        if not name_all:  # a pixel that has no name has no confidence in one
            chances[unfamiliar] = 0
        layers[:3, places] = flagged, best if name_all else flagged, chances.max(axis=1)
        if with_probabilities:
            layers[3:, places] = chances.T
    return layers
