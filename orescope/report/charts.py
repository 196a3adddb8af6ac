"""Parts of charts that several reports draw."""

from typing import Any

import numpy as np

from ..validation.metrics import Ranking


def plain_ticks(axis: Any) -> None:
    """On a logarithmic axis: 0.1, 1 and 10, and no powers."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")


def roc_curve(plot: Any, ranking: Ranking, **style: Any) -> np.ndarray:
    """Returns the places in the ranking that were drawn, of which there are a few hundred."""
    shown = np.unique(np.linspace(0, len(ranking.hits) - 1, 500).astype(int))
    plot.plot(*(each[shown] / each[-1] for each in (ranking.misses, ranking.hits)), **style)
    return shown


def learning_curves(plot: Any, name: str, training: Any, validation: Any, kept: float) -> None:
    """A network's loss or accuracy by epoch."""
    epochs = np.arange(1, len(training) + 1)
    plot.plot(epochs, training, ".-", label="Training set")
    plot.plot(epochs, validation, ".--", label="Validation set")
    plot.axvline(kept, color="grey", linewidth=0.8, label="Epoch kept")
    plot.set(xlabel="Epoch", ylabel=name)
    plot.locator_params(axis="x", integer=True)
