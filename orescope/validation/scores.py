"""Held-out predictions, and the figures that sum them up."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.axes import axes_or_new
from .metrics import Auc, Ranking
from .splitters import Folds


@dataclass(frozen=True, repr=False)
class Scores:
    """Figures are those of the learner; `scores[title]` gives those of a baseline.

    Grades and sizes have `r2`, `rmse`, `mae` and `ratio`; classes have `accuracy`; and ore against
    barren ground has `auc`. A row with no prediction counts as 0, or as a wrong class.
    """

    folds: Folds
    truth: np.ndarray  # of the rows that were tested, in their order
    predictions: dict[str, np.ndarray]  # by title, the learner's first
    fitted: dict[str, list[Any]]  # each fold's copy of each learner
    is_leaky: bool = False  # a supplied setting was learned from the rows that are tested

    def __getitem__(self, title: str) -> Scores:
        return replace(self, predictions={title: self.predictions[title]})

    @property
    def predicted(self) -> np.ndarray:
        return next(iter(self.predictions.values()))

    @property
    def errors(self) -> np.ndarray:
        """The prediction less the truth, in the unit of the data."""
        return np.nan_to_num(self.predicted) - self.truth

    @property
    def r2(self) -> float:
        """1 if every prediction is right, and 0 if they do no better than the true mean."""
        return float(1 - np.mean(self.errors**2) / self.truth.var())

    @property
    def rmse(self) -> float:
        """In the unit of the data."""
        return float(np.sqrt(np.mean(self.errors**2)))

    @property
    def mae(self) -> float:
        """In the unit of the data."""
        return float(np.abs(self.errors).mean())

    @property
    def ratio(self) -> float:
        """Of the predictions' sum to the truth's: for grades, metal claimed over metal cut."""
        return float(np.nansum(self.predicted) / self.truth.sum())

    @property
    def accuracy(self) -> float:
        """The share of rows whose class is right, from 0 to 1."""
        return float(np.mean(self.predicted == self.truth))

    @property
    def auc(self) -> float:
        """Pairs are compared within their own fold."""
        numbers = self.folds.numbers[self.folds.numbers >= 0]
        return Auc(self.truth, np.nan_to_num(self.predicted), numbers)()

    def table(self) -> pd.DataFrame:
        """A row of figures for the learner, and one for each baseline."""
        kinds = {"f": ["r2", "rmse", "mae", "ratio"], "b": ["auc"]}
        figures = kinds.get(self.truth.dtype.kind, ["accuracy"])
        rows = {name: [getattr(self[name], each) for each in figures] for name in self.predictions}
        return pd.DataFrame.from_dict(rows, orient="index", columns=figures)

    def __repr__(self) -> str:
        state = "Not blind, as the learner may know the tested rows" if self.is_leaky else "Blind"
        return f"{state}: {len(self.truth):,} rows in {len(self.folds)} fold(s)\n{self.table():}"

    def plot(self, axes: Any = None) -> Any:
        """Truth against prediction, the ROC curve, or the confusion matrix. Returns the axes."""
        axes = axes_or_new(axes)
        if self.truth.dtype.kind == "f":
            axes.plot(np.nan_to_num(self.predicted), self.truth, ".", markersize=3, alpha=0.5)
            axes.axline((0, 0), slope=1, color="grey")
            axes.set(xlabel="Predicted", ylabel="Measured", title=f"R² {self.r2:.2f}")
        elif self.truth.dtype == bool:
            for name, scores in self.predictions.items():
                ranking = Ranking(self.truth, np.nan_to_num(scores), np.ones(len(scores)))
                shares = (each / each[-1] for each in (ranking.misses, ranking.hits))
                axes.plot(*shares, label=f"{name}, AUC {self[name].auc:.2f}")
            axes.set(xlabel="False positive rate", ylabel="True positive rate")
            axes.legend()
        else:
            from sklearn.metrics import ConfusionMatrixDisplay

            ConfusionMatrixDisplay.from_predictions(
                self.truth, self.predicted, ax=axes, cmap="Blues", xticks_rotation="vertical"
            )
            axes.set(title=f"Accuracy {self.accuracy:.0%}")
        if self.is_leaky:
            axes.set_title(f"{axes.get_title()} (not blind)")
        return axes
