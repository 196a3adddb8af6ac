"""From evidence and known ore to scores and targets."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputBoolean, QgsProcessingOutputNumber

from . import parameters as declare
from .base import Algorithm
from .parameters import Parameter

SECTION = "Prospectivity"


def _evidence(needed: bool = True) -> Parameter:
    return declare.rasters("EVIDENCE", "Evidence rasters", needed)


def _ore() -> list[Parameter]:
    return [
        declare.field("ORE_FIELD", "Grade field, for composites", "KNOWN"),
        declare.number("CUTOFF", "Cut-off: ore has this grade or more"),
    ]


def _known_ore() -> list[Parameter]:
    return [
        _evidence(),
        declare.table("KNOWN", "Composites, or known deposits"),
        *_ore(),
        declare.area(),
        *declare.advanced(
            declare.raster(
                "ORE", "Raster of known ore (1) and other ground (0), in place of points"
            )
        ),
    ]


def _validation() -> list[Parameter]:
    return declare.advanced(
        declare.choice("VALIDATION", "Hold out", "auto", "holes", "blocks", "deepest"),
        declare.text(
            "CATEGORICAL", "Names of evidence that holds classes, or none (recognised, if empty)"
        ),
        declare.length("FOLD_SIZE", "Width of a held-out block, m"),
        declare.flag("INDEPENDENT", "Evidence that Krige did not make owes nothing to these holes"),
        declare.names(),
        declare.hole_field("KNOWN"),
        declare.seed(),
    )


def _trust() -> list[Parameter]:
    return [
        declare.raster_out("UNCERTAINTY", "Uncertainty"),
        declare.raster_out("UNFAMILIAR", "Unfamiliar evidence"),
    ]


def _fit() -> QgsProcessingOutputNumber:
    return QgsProcessingOutputNumber(
        "FIT_AUC", "AUC on the ground that was learned from (not blind)"
    )


def _scores() -> list[Any]:
    return [
        QgsProcessingOutputNumber("AUC", "AUC on held-out ground"),
        QgsProcessingOutputBoolean("BLIND", "Whether the AUC is blind"),
    ]


class InformationValue(Algorithm):
    """Scores each block by how strongly its markers go with known ore, and outlines a favourable
    zone. Give evidence rasters, and either known deposits or composites with a cut-off.

    A marker's weight is log10 of its share of the ore over its share of the ground. Markers are
    classes of each evidence layer, or your own, such as: Cu_pct &gt; 0.2; 20 &lt;= Mo_ppm &lt; 80;
    alteration = potassic. The threshold lies where the share of ore kept meets the share of ore in
    what is kept.

    The AUC comes from held-out holes or blocks of ground. Layers that say the same thing count
    twice, so the score ranks ground but is not a probability.
    """

    title, section = "Information value", SECTION

    def declare(self) -> list[Any]:
        return [
            *_known_ore(),
            *declare.advanced(
                declare.text("MARKERS", "Markers, with semicolons between (automatic, if empty)"),
                declare.count("CLASSES", "Automatic classes for each layer", None, 2, 100),
                declare.number("THRESHOLD", "Threshold of the favourable zone"),
            ),
            *_validation(),
            declare.raster_out("OUTPUT", "Information value"),
            declare.raster_out("ZONE", "Favourable zone"),
            declare.vector_out("WEIGHTS", "Information value weights", declare.TABLE),
            declare.report(),
            *_scores(),
            _fit(),
            QgsProcessingOutputNumber("THRESHOLD", "Threshold"),
        ]


class WeightsOfEvidence(Algorithm):
    """Updates the prior chance of a deposit with a weight for each evidence layer, by Bayes' rule.
    Give evidence rasters and known deposits. The result is a raster of posterior chance.

    Classes get a weight each. A measurement, such as distance to faults, is accumulated from its
    better end, and cut in two where its studentised contrast is highest. The table lists W+, W- and
    the contrast of every class, in natural logarithms.

    By default a cell is the unit, and counts once. With a unit area, every deposit counts, and the
    posterior is the chance of one in that area.

    The method takes the layers to be independent. Where the report's test says that they are not,
    high posteriors are too high, and only their order can be trusted.
    """

    title, section = "Weights of evidence", SECTION

    def declare(self) -> list[Any]:
        return [
            *_known_ore(),
            declare.length("UNIT_AREA", "Unit area, km² (one cell, if not set)"),
            *declare.advanced(
                declare.text("ASCENDING", "Names of evidence that favours ore where it is low"),
                declare.text("DESCENDING", "Names of evidence that favours ore where it is high"),
            ),
            *_validation(),
            declare.raster_out("OUTPUT", "Posterior"),
            declare.raster_out("DEVIATION", "Posterior deviation"),
            declare.vector_out("WEIGHTS", "Weights of evidence", declare.TABLE),
            declare.report(),
            *_scores(),
            _fit(),
            QgsProcessingOutputNumber("CI_RATIO", "Deposits known over deposits predicted"),
            QgsProcessingOutputNumber("CI_P_VALUE", "Agterberg-Cheng test of independence"),
        ]


class TrainProspectivity(Algorithm):
    """Learns where ore lies from evidence rasters, and tests that on ground that it has not seen.

    Give composites with a grade and a cut-off, known deposits as points or polygons, or a raster of
    ore. Ground with no known deposit is not taken as barren, so such a score ranks ground but is
    not a chance. Rasters on other grids are aligned to the first.

    In pso_cnn, a network tuned by a particle swarm reads each block's surroundings, and corrects
    the kriged grade or a simpler model; it is kept only if it clearly helps. The paper method is
    the network of Luo and others. The ensemble averages forest, xgboost and logistic.

    Each fold kriges the evidence again without its held-out holes. Other 3D evidence may hold what
    those holes know, so the score is then called not blind. Read the report's first sentence: it
    says whether the model beat simple baselines. No score finds ore of a kind that it never met.
    """

    title, section = "Train prospectivity", SECTION

    def declare(self) -> list[Any]:
        return [
            *_known_ore(),
            declare.choice(
                "METHOD", "Method", "pso_cnn", "paper", "forest", "xgboost", "logistic", "ensemble"
            ),
            *_validation(),
            declare.raster_out("OUTPUT", "Prospectivity"),
            *_trust(),
            declare.file_out("MODEL", "Model", declare.MODEL_FILES),
            declare.report(),
            *_scores(),
            QgsProcessingOutputNumber(
                "BASELINE_AUC", "AUC of kriging alone, or else of the best baseline"
            ),
            QgsProcessingOutputNumber("DISTANCE_AUC", "AUC of distance to known ore"),
            QgsProcessingOutputNumber("THRESHOLD", "Threshold"),
            QgsProcessingOutputNumber("INFORMATION_VALUE_AUC", "AUC of information value"),
            QgsProcessingOutputNumber("RANDOM_SPLIT_AUC", "AUC on a random split (not blind)"),
            QgsProcessingOutputNumber("CAPTURE_10", "Share of held-out ore in the best tenth"),
        ]


class ApplyProspectivity(Algorithm):
    """Scores evidence with a saved model: after new holes, or on other ground.

    Layers are matched to the model by name, in any order, and must be in the units that it was
    trained on. A block with missing evidence gets no score.

    The model's skill was measured where it was trained. On another deposit it may be far lower,
    above all where the evidence is marked as unfamiliar.
    """

    title, section = "Apply prospectivity", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.file("MODEL", "Model", declare.MODEL_FILES, needed=True),
            _evidence(),
            declare.area(),
            *declare.advanced(declare.names()),
            declare.raster_out("OUTPUT", "Prospectivity", needed=True),
            *_trust(),
        ]


class Targets(Algorithm):
    """Finds connected bodies of high score in a raster, and ranks them by size and strength.

    Each is an outline in plan with its volume, depth range and distance to the nearest hole, in
    metres. Its status is known ore, extension (some ore, but mostly undrilled), drilled (tested,
    with no ore) or new. Its skill is the blind AUC at its own distance from holes. With the model
    and its evidence, it also gets its uncertainty and the three layers that lift it most.

    By default the best 5% of blocks count, so even barren ground has targets: check their scores.
    Where the skill is empty, nothing that far from holes was ever tested.
    """

    title, section = "Targets", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.raster("INPUT", "Score", needed=True),
            declare.table("KNOWN", "Composites, or known deposits"),
            declare.file("MODEL", "Model, for uncertainty and reasons", declare.MODEL_FILES),
            _evidence(needed=False),
            declare.number("SHARE", "Best share of the scored blocks, %", 5.0, 0.001, 50),
            *declare.advanced(
                declare.number("THRESHOLD", "Least score, in place of the share"),
                declare.count("MIN_BLOCKS", "Fewest blocks in a target", 8, 1),
                declare.count("MAX_TARGETS", "Most targets", 100, 1, 10_000),
                declare.names(),
                *_ore(),
                declare.hole_field("KNOWN"),
            ),
            declare.vector_out("OUTPUT", "Targets", declare.POLYGONS, needed=True),
            declare.report(),
            QgsProcessingOutputNumber("COUNT", "Number of targets"),
        ]
