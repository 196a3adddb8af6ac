"""The report of a lithology model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..feedback import some
from ..spectra.heldout import FOLDS, HeldOutSpectra, held_out
from ..spectra.importance import deciding
from ..spectra.library import Library
from ..spectra.lithology import Lithology
from ..validation.splitters import SpecimenKFold
from .page import COLOURS, Report, Standing, Verdict

MOST_DRAWN = 40  # classes
RELIABLE = 0.7  # the least share of right names, for a model to be called good
CONFIDENCE = {
    "ensemble": "A confidence of 0.8 should be right 8 times in 10, even if one reading in three "
    "is of none of these classes. The spectra below are all of these classes, so they should be "
    "right more often than their confidence says.",
    "paper": "A confidence of 0.8 should be right 8 times in 10, among these classes only.",
}


def _interval(library: Library, predicted: np.ndarray) -> tuple[float, float]:
    """Wilson's, at 95%. Repeat readings are not new trials, so specimens are counted."""
    right, count = np.mean(predicted == library.labels), len(np.unique(library.specimens))
    reach = 1.96 * np.sqrt(right * (1 - right) * count + 0.96)
    return (right * count + 1.92 - reach) / (count + 3.84), (right * count + 1.92 + reach) / (
        count + 3.84
    )


def verdict(blind: HeldOutSpectra) -> Verdict:
    library, guess = blind.library, blind.library.guessing
    found = (
        f"The model names {blind.accuracy:.0%} of held-out spectra rightly, among "
        f"{len(library.classes)} classes, where guessing gets {guess:.0%}."
    )
    if _interval(library, blind.predicted)[0] <= guess:
        advice = "That is not clearly better than guessing: do not map with it."
        return Verdict(found, advice, standing=Standing.FAILED)
    recall = pd.Series(blind.predicted == library.labels).groupby(library.labels).mean()
    weak = [library.classes[index] for index in recall[recall < 0.5].sort_values().index]
    is_good = blind.accuracy >= RELIABLE and not library.caveat
    return Verdict(
        found,
        f"It is wrong more often than right for {some(weak, 4)}."
        if weak
        else "It finds most spectra of every class.",
        "The test is not blind, so expect less on new specimens." * bool(library.caveat),
        standing=Standing.GOOD if is_good else Standing.DOUBTFUL,
    )


def statistics(blind: HeldOutSpectra, other: HeldOutSpectra) -> str:
    library = blind.library
    low, high = _interval(library, blind.predicted)
    return (
        f"{'On readings' if library.caveat else 'Blind, on specimens'} held out: "
        f"{blind.title} names {blind.accuracy:.1%} of {len(library):,} spectra rightly (95% "
        f"interval {low:.0%} to {high:.0%}), against {other.accuracy:.1%} for {other.title}."
    )


def training_report(model: Lithology, other: HeldOutSpectra, sources: dict[str, Any]) -> Report:
    library, blind = model.library_, model.held_out_
    settings = sources | {"Specimens from": library.grouping, "Method": model.method}
    settings |= {"Bands": str(library.bands), "Seed": model.seed}
    if most := getattr(other.classifiers[0], "most", None):
        settings["Spectra a fold for the paper's classifiers"] = most
    if trees := getattr(other.classifiers[0], "trees", None):
        settings["Trees in the paper's forest"] = trees
    report = Report("Lithology from spectra", verdict(blind), settings)
    report.open_with(_confusion_matrix, library, blind)
    report.caution(library.caveat)
    _models(report, model, other)
    _classes(report, library, blind)
    _wavelengths(report, library, blind)
    report.section(
        "Confidence",
        f"{CONFIDENCE[model.method]} A rock of another kind is often flagged as unfamiliar, but "
        "not when its spectrum is like theirs. Of the held-out spectra, "
        f"{blind.unfamiliar.mean():.0%} were flagged.",
    )
    rows = pd.DataFrame(
        {"stated": blind.probabilities.max(axis=1), "right": blind.predicted == library.labels}
    )
    steps = rows.groupby(
        pd.cut(
            rows.stated,
            [0, 0.5, 0.7, 0.9, 1.01],
            labels=["under 0.5", "0.5 to 0.7", "0.7 to 0.9", "over 0.9"],
        ),
        observed=True,
    )
    report.table(
        [
            {
                "Confidence": name,
                "Spectra": len(step),
                "Mean confidence": step.stated.mean(),
                "Share right": step.right.mean(),
            }
            for name, step in steps
        ]
    )
    return report


def _models(report: Report, model: Lithology, other: HeldOutSpectra) -> None:
    library, blind, classifier = model.library_, model.held_out_, model.classifier_
    report.section(
        "Every model",
        statistics(blind, other),
    )
    report.text(
        f"{len(np.unique(library.specimens)):,} specimens in {len(blind.classifiers)} folds. "
        "The ensemble weighs its members inside each fold's training spectra. The best member "
        "below is best in hindsight, so its score flatters it. The mean of classes counts each "
        "class alike.",
    )
    shares = dict(zip(classifier.members, classifier.arrays.get("shares", []), strict=False))
    answers = {}
    for each in (blind, other):
        answers[each.title] = each.predicted
        answers |= {f"– {name}": choice for name, choice in each.choices.items()}
    if len(np.unique(library.specimens)) < len(library):
        readings = replace(library, specimens=np.arange(len(library)))
        shuffled = held_out(classifier, library, SpecimenKFold(FOLDS, model.seed).split(readings))
        answers[f"{blind.title} on a random split of readings (not blind)"] = shuffled.predicted
    report.table(
        [
            {
                "Model": name[0].upper() + name[1:],
                "Accuracy": np.mean(predicted == library.labels),
                "95% interval": "{:.2f} to {:.2f}".format(*_interval(library, predicted)),
                "Mean of classes": pd.Series(predicted == library.labels)
                .groupby(library.labels)
                .mean()
                .mean(),
            }
            | ({"Weight": round(shares.get(name[2:], np.nan), 2)} if shares else {})
            for name, predicted in answers.items()
        ]
    )


def _confusion(library: Library, blind: HeldOutSpectra) -> tuple[np.ndarray, np.ndarray]:
    """Counts as (true class, name given), and the classes to draw."""
    count = len(library.classes)
    counts = np.bincount(library.labels * count + blind.predicted, minlength=count**2)
    confusion = counts.reshape(count, count)
    return confusion, np.sort(np.argsort(-confusion.sum(axis=1), kind="stable")[:MOST_DRAWN])


def _confusion_matrix(report: Report, library: Library, blind: HeldOutSpectra) -> None:
    (confusion, drawn), names = _confusion(library, blind), np.array(library.classes)
    count, sizes = len(names), confusion.sum(axis=1)
    which = "" if len(drawn) == count else f", for the {MOST_DRAWN} largest classes"
    with report.figure(
        f"The names that held-out spectra got{which}. The diagonal is right.",
        height=min(7, 2.2 + 0.22 * count),
    ) as (axes,):
        shown = confusion[np.ix_(drawn, drawn)]
        shares = shown / sizes[drawn, None]
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(shown):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(
                column, row, shown[row, column], ha="center", va="center", color=colour, size=8
            )
        axes.set_xticks(
            range(len(drawn)), names[drawn], rotation=60, ha="right", rotation_mode="anchor"
        )
        axes.set_yticks(range(len(drawn)), names[drawn])
        axes.set(xlabel="Named as", ylabel="True class")


def _classes(report: Report, library: Library, blind: HeldOutSpectra) -> None:
    (confusion, drawn), names = _confusion(library, blind), np.array(library.classes)
    right, sizes = np.diag(confusion), confusion.sum(axis=1)
    wrong = confusion - np.diag(right)
    report.section(
        "Each class",
        "Recall is the share of a class that was found. Precision is the share of its name's uses "
        "that were right.",
    )
    report.table(
        pd.DataFrame(
            {
                "Class": names,
                "Spectra": sizes,
                "Specimens": library.specimen_counts(),
                "Recall": right / sizes,
                "Precision": right / np.where(confusion.any(axis=0), confusion.sum(axis=0), np.nan),
                "Most often taken for": np.where(
                    wrong.any(axis=1), names[wrong.argmax(axis=1)], "–"
                ),
            }
        )
    )
    columns = min(len(drawn), 3 if len(drawn) in (5, 6, 9) else 4)
    x = library.bands.axis
    breaks = np.flatnonzero((np.diff(x) > 5 * np.median(np.diff(x))) & (len(x) > 30)) + 1
    caption = "Each class's mean spectrum, with the band that holds 80% of its spectra."
    with report.panels(caption, len(drawn), columns, 1.7) as panels:
        for axes, index in zip(panels, drawn, strict=True):
            spectra = library.reflectance[library.labels == index]
            at, mean, low, high = np.insert(
                [x, spectra.mean(axis=0), *np.percentile(spectra, [10, 90], axis=0)],
                breaks,
                np.nan,
                axis=1,
            )
            axes.fill_between(at, low, high, color=COLOURS[0], alpha=0.2, linewidth=0)
            axes.plot(at, mean, linewidth=1)
            axes.set_title(names[index], size=9)
        panels[0].figure.supxlabel(_axis(library), size=9)
        panels[0].figure.supylabel("Reflectance", size=9)


def _axis(library: Library) -> str:
    return "Wavelength, nm" if library.bands.are_known else "Band"


def _wavelengths(report: Report, library: Library, blind: HeldOutSpectra) -> None:
    windows = deciding(blind)
    report.section(
        "The wavelengths that decide",
        "Each window of the held-out spectra was replaced by a straight line, to see how much of "
        "the true class's probability is lost. The name is of what usually absorbs there.",
    )
    best = windows[windows.loss > 0].sort_values("loss", ascending=False)
    place = best["at"] // (100 if library.bands.are_known else 1)
    best = best[~best.cause.where(best.cause != "", place).duplicated()].head(6)
    with report.figure("The probability lost without each window.", height=2.8) as (axes,):
        widths = (windows.high - windows.low) / 2
        axes.bar(windows.low + widths, windows.loss, 0.9 * widths.clip(upper=widths.median()))
        for row in best.itertuples():
            axes.annotate(
                row.cause,
                ((row.low + row.high) / 2, row.loss),
                (0, 3),
                textcoords="offset points",
                ha="center",
                size=8,
            )
        axes.set(xlabel=_axis(library), ylabel="Probability lost")
        axes.margins(y=0.15)
    report.table(
        [
            {
                "Window": f"{row.low:.0f} to {row.high:.0f}",
                "Deepest at": f"{row.at:.0f}",
                "Usual cause": row.cause or "–",
                "Probability lost": row.loss,
            }
            for row in best.itertuples()
        ]
    )
