"""Lithology from spectra."""

from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsProcessingOutputNumber, QgsProcessingParameterFile

from . import parameters as declare
from .base import Algorithm

SECTION = "Spectra"


def spectra_source() -> Any:
    """A picker can offer folders or files, not both; a typed or dropped path may be either."""
    folder = Qgis.ProcessingFileParameterBehavior.Folder
    return QgsProcessingParameterFile("INPUT", "Folder of spectra, or one file's path", folder)


def _image_settings() -> list[Any]:
    return [
        declare.text("WAVELENGTHS", "Image's wavelengths in nm, or sentinel2, landsat8 or aster"),
        declare.length("SCALE", "Image value of a reflectance of 1 (inferred, if not set)"),
        declare.number("OFFSET", "Reflectance to add after scaling", None, -1, 1),
    ]


def _model() -> Any:
    return declare.file("MODEL", "Lithology model", declare.MODEL_FILES, needed=True)


class ImportSpectra(Algorithm):
    """Reads a spectrometer's files into one layer, with a row for each reading.

    It takes ASD files and their text exports, Spectral Evolution .sed, SVC .sig, ENVI libraries,
    ECOSTRESS text, and wide or long tables, mixed in a folder and its subfolders. Readings with GPS
    become points. Files that cannot be read are listed with the cause.

    To label readings, give a table with a column of their names, and others such as rock,
    specimen, hole, depth or coordinates. Or sort the files into a subfolder for each rock.

    Values are kept as measured. A text export that does not say what it holds is taken to be
    reflectance: do not give it radiance.
    """

    title, section = "Import spectra", SECTION

    def declare(self) -> list[Any]:
        return [
            spectra_source(),
            declare.table("LABELS", "Table of labels, or of holes and depths"),
            *declare.advanced(
                declare.field(
                    "NAME_FIELD", "Its column of names, if it is not recognised", "LABELS"
                ),
                declare.crs("CRS of coordinate columns"),
            ),
            declare.vector_out("OUTPUT", "Spectra", declare.TABLE, needed=True),
            declare.vector_out("PROBLEMS", "Unreadable files", declare.TABLE),
            QgsProcessingOutputNumber("COUNT", "Spectra read"),
            QgsProcessingOutputNumber("UNREADABLE", "Files not read"),
        ]


class TrainLithology(Algorithm):
    """Learns to name rocks or minerals from labelled spectra, and scores itself on specimens that
    it has not seen.

    Give the layer from Import spectra, or a table with a column for each wavelength. Rows with no
    class are skipped. To learn from an image, give labelled polygons and the image instead. Label
    at least five specimens, or polygons, of each class.

    The ensemble chooses its own preprocessing. Paper is the published vote of a forest, the nearest
    neighbour and an SVM on raw reflectance. The report shows both.

    Choose the specimen field if any rock was read more than once, or the score will be too high.
    The score holds for rocks prepared and measured as these were. The model file holds the labelled
    spectra, so that it can be refitted for other sensors.
    """

    title, section = "Train lithology", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Labelled spectra, or polygons on an image", needed=True),
            declare.field("CLASS_FIELD", "Class field", "INPUT", needed=True),
            declare.field("SPECIMEN_FIELD", "Specimen field", "INPUT"),
            declare.raster("IMAGE", "Image, to learn from polygons"),
            *declare.advanced(
                declare.choice("METHOD", "Method", "ensemble", "paper"),
                declare.count("TREES", "Trees in the paper's forest", 1000, 1, 10_000),
                *_image_settings(),
                declare.seed(),
            ),
            declare.file_out("MODEL", "Model", declare.MODEL_FILES, needed=True),
            declare.report(),
            QgsProcessingOutputNumber("ACCURACY", "Accuracy on held-out specimens"),
            QgsProcessingOutputNumber("PAPER_ACCURACY", "That of the paper's vote"),
        ]


class ClassifySpectra(Algorithm):
    """Names each spectrum with a lithology model.

    Each gets its best class, a confidence, the runner-up, and the position and depth of its three
    main absorptions. Readings with a hole and a depth also get an interval, so the result can go
    to Desurvey.

    Spectra from another sensor are resampled. Where they lack bands, the model is refitted on the
    rest, and each row gives the accuracy that is left.

    The model knows only its own classes. A spectrum unlike all of them is flagged as unfamiliar,
    and drawn in grey; but a new rock that looks like a known one gets that name.
    """

    title, section = "Classify spectra", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Spectra", needed=True),
            _model(),
            declare.vector_out("OUTPUT", "Lithology", declare.TABLE, needed=True),
            QgsProcessingOutputNumber("ACCURACY", "The model's accuracy on these bands"),
            QgsProcessingOutputNumber("UNFAMILIAR", "Unfamiliar spectra"),
        ]


class ClassifyImage(Algorithm):
    """Maps a hyperspectral or multispectral reflectance image with a lithology model.

    It writes a class for each pixel, and the confidence in it. These, and each class's probability,
    can serve as evidence for prospectivity. A model from a spectrometer is refitted on the image's
    bands and noise, and the log gives the accuracy that is left.

    That accuracy is for pure, bare rock. Pixels unlike any training spectrum, such as plants, water
    and most mixtures, are mapped as unfamiliar, with no confidence. If most are, draw polygons on
    known outcrops and train on the image itself.
    """

    title, section = "Classify image", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.raster("INPUT", "Reflectance image", needed=True),
            _model(),
            *declare.advanced(
                *_image_settings(),
                declare.flag("NAME_ALL", "Give unfamiliar pixels their nearest class"),
            ),
            declare.raster_out("OUTPUT", "Lithology", needed=True),
            declare.raster_out("CONFIDENCE", "Confidence"),
            declare.folder_out("PROBABILITIES", "Probability of each class", needed=False),
            QgsProcessingOutputNumber("ACCURACY", "The model's accuracy on these bands"),
            QgsProcessingOutputNumber("UNFAMILIAR_SHARE", "Share of pixels that are unfamiliar"),
        ]
