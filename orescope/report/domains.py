"""Report parts for domains."""

from typing import Any

import numpy as np

from ..data.angles import azimuth_of, dip_of
from ..feedback import some
from ..geostats.sheets import Sheet
from ..validation.scores import Scores
from .page import Report, Standing, Verdict

LOST = 0.25  # a class is lost if less than this share of its held-out core is found


def domains_verdict(
    name: str, classes: list[str], scores: Scores | None, has_outlines: bool, is_3d: bool
) -> Verdict:
    unit, whole = ("holes", "core") if is_3d else ("samples", "ground")
    if not scores:
        return Verdict(
            f"There are too few {unit} to test this model of {name}.",
            "Check it by eye before you use it.",
            standing=Standing.DOUBTFUL,
        )
    logged = np.unique(scores.truth).astype(int)
    lost = [
        code for code in logged if np.mean(scores.predicted[scores.truth == code] == code) < LOST
    ]
    guessed = scores["commonest"].accuracy
    has_failed = len(lost) >= len(logged) - 1 > 0
    doubt = ""
    if lost:
        doubt = (
            f"It loses {some((classes[code] for code in lost), 4)} between the {unit}, so do not "
            "rely on it there."
        )
    elif scores.accuracy <= guessed:
        doubt = "That is no better than a guess, so its contacts may be far out."
    elif scores.is_leaky:
        doubt = f"The test is not blind, as the variogram saw those {unit}."
    return Verdict(
        f"In held-out {unit}{' and without the outlines' * has_outlines}, this model of {name} is "
        f"right for {scores.accuracy:.0%} of the {whole}.",
        f"Copying the nearest {unit[:-1]} gives {scores['nearest'].accuracy:.0%}, and guessing the "
        f"commonest class {guessed:.0%}.",
        doubt,
        standing=Standing.FAILED if has_failed else Standing.DOUBTFUL if doubt else Standing.GOOD,
    )


def describe_sheet(sheet: Sheet, classes: list[str]) -> str:
    pole = sheet.axes[2] * np.copysign(1, sheet.axes[2, 2])
    return (
        f"{classes[sheet.code]} is joined as a sheet through {len(sheet.cuts)} holes. It dips "
        f"{90 - dip_of(pole):.0f} degrees towards {azimuth_of(pole):03.0f}."
    )


def domain_sections(
    report: Report,
    names: list[str],
    logged: np.ndarray,
    guessed: np.ndarray | None,
    blocks: np.ndarray,
) -> None:
    report.section(
        "Classes",
        "Where the holes do not show the shape of a unit, little of it is found when they are held "
        "out. Draw its outlines, or flag a wireframe.",
    )
    rows = []
    for code, name in enumerate(names):
        row: dict[str, Any] = {
            "Code": code,
            "Class": name,
            "Samples, %": 100 * np.mean(logged == code),
            "Blocks, %": 100 * blocks[code] / blocks.sum(),
        }
        if guessed is not None:
            right = 100 * np.sum((logged == code) & (guessed == code))
            for title, among in (
                ("Found when held out, %", logged),
                ("Right where predicted, %", guessed),
            ):
                row[title] = right / np.sum(among == code) if (among == code).any() else np.nan
        rows.append(row)
    report.table(rows)
