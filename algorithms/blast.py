"""Blast fragmentation."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputNumber

from . import parameters as declare
from .base import Algorithm
from .parameters import Parameter

SECTION = "Blasting"


def _site() -> Parameter:
    return declare.field("SITE_FIELD", "Site, mine or pit (recognised, if not set)", "INPUT")


def _reading() -> list[Parameter]:
    return [
        declare.text("READ_AS", "Read columns as, for example: x50 = cm; V = burden ft"),
        declare.number("DENSITY", "Rock density, t/m3, for a powder factor per tonne", None, 1, 6),
    ]


class TrainBlast(Algorithm):
    """Learns the mean fragment size, x50, from 15 or more past blasts, and tests itself on blasts
    and sites that it has not seen.

    Give a table or layer with burden, spacing, bench height, hole diameter and stemming (or the
    ratios S/B, H/B, B/D and T/B), powder factor, in-situ block size, Young's modulus and the
    measured x50. The usual names are recognised. Put units in the headings, as x50_cm or Burden
    (ft). A powder factor with no unit is taken as kg/m3. If you lack an input, choose the fields
    that you have under the advanced parameters.

    The default method blends trees with a power law that starts from Kuznetsov's equation; more
    explosive never gives coarser rock. 'power_law' is that law alone, and 'paper' is XGBoost as
    published. The report sets the model beside other methods.

    Name each blast's site if there are several: a model does much worse at a new site, and only
    then can it say by how much. It knows nothing of timing, explosive type, water or drilling
    accuracy, and it repeats any bias in how x50 was measured.
    """

    title, section = "Train a blast model", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Past blasts", needed=True),
            declare.field("TARGET_FIELD", "Measured x50", "INPUT", needed=True),
            _site(),
            *declare.advanced(
                declare.field(
                    "FIELDS", "Input fields (recognised, if none is chosen)", "INPUT", several=True
                ),
                declare.choice("METHOD", "Method", "hybrid", "power_law", "paper"),
                *_reading(),
                declare.seed(),
            ),
            declare.file_out("MODEL", "Blast model", declare.MODEL_FILES),
            declare.report(),
            *(
                QgsProcessingOutputNumber(name, label)
                for name, label in {
                    "R2": "R2 on held-out blasts",
                    "RMSE": "RMSE on held-out blasts, m",
                    "MAE": "MAE on held-out blasts, m",
                    "COVERAGE": "Share of held-out blasts within the 90% range",
                    "SITE_R2": "R2 at held-out sites",
                    "SITE_COVERAGE": "Share within the 90% range at held-out sites",
                }.items()
            ),
        ]


class PredictBlast(Algorithm):
    """Predicts the mean fragment size of planned blasts, in metres, with a 90% range.

    Give a layer or table with the model's inputs, in any order and with units in the headings. The
    result keeps its shapes and columns, and adds x50, x50_low and x50_high. The range is wider at a
    site that the model has not seen, so name the site as in training.

    'unfamiliar' marks a design or rock outside the training blasts, and 'reason' names the input.
    There even the wider range may not hold. A row with a missing, zero or negative input gets no
    x50, and its reason says why.

    With a target, 'target_pf' is the least powder factor that reaches it, in your column's unit,
    or 'target_note' says that none within the data does. The pattern is held as it is, and about
    half of such blasts will still come out coarser. It takes no account of flyrock or vibration.
    """

    title, section = "Predict fragmentation", SECTION

    def declare(self) -> list[Any]:
        return [
            declare.table("INPUT", "Planned blasts", needed=True),
            declare.file("MODEL", "Blast model", declare.MODEL_FILES, needed=True),
            declare.length("TARGET_X50", "Target x50, m, to find the powder factor for"),
            *declare.advanced(
                _site(),
                *_reading(),
                declare.length("OVERSIZE", "Size above which rock is oversize, m"),
                declare.number("UNIFORMITY", "Uniformity n of your muck piles", None, 0.3, 4),
            ),
            declare.vector_out("OUTPUT", "Predicted x50, m", declare.TABLE, needed=True),
            QgsProcessingOutputNumber("COUNT", "Number of blasts predicted"),
            QgsProcessingOutputNumber("UNFAMILIAR", "Number of them that are unfamiliar"),
        ]
