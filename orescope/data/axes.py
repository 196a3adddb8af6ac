"""The axes that a result's `plot` draws on."""

from typing import Any


def axes_or_new(axes: Any) -> Any:
    if axes is not None:
        return axes
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]
