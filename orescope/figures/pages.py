"""Pages, and the layers that they show. QGIS turns these into a print layout."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..data.layer import Layer
from ..data.rounding import round_size
from .marks import Box, shifted

PAPERS = {"A4": (297, 210), "A3": (420, 297), "Letter": (279.4, 215.9), "Tabloid": (431.8, 279.4)}
MARGIN, PANEL = 10, 56  # mm around the page, and for the legend and title on its right
LABELS = np.array([12, 9])  # mm on each side of a frame, for its coordinates
SCALES = 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5, 8, 10, 20


@dataclass(frozen=True)
class Page:
    kind: str  # "plan", "section", "long section" or "strip log"
    title: str
    subtitle: str
    notes: str
    scale: float  # 1 to this
    extent: Box  # of its map
    size: tuple[float, float]  # of its map, in mm


@dataclass
class Book:
    """Each layer holds all the pages of a kind side by side, so that one style serves them all."""

    paper: str
    metres: float  # in a map unit
    pages: list[Page] = field(default_factory=list)
    layers: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    rasters: dict[str, Layer] = field(default_factory=dict)

    @property
    def room(self) -> np.ndarray:
        """The width and height of a frame, in mm."""
        return np.array(PAPERS[self.paper]) - [2 * MARGIN + PANEL, 2 * MARGIN] - 2 * LABELS

    def scale_for(self, *boxes: Box) -> float:
        """The largest round scale at which each fits, with some room around it."""
        sizes = np.array([np.subtract(box[2:], box[:2]) for box in boxes])
        return round_size(max(1.05 * (sizes / self.room).max() * self.metres * 1000, 10), SCALES)

    def millimetre(self, scale: float) -> float:
        """In map units."""
        return scale / 1000 / self.metres

    def around(self, box: Box, scale: float) -> Box:
        """A whole frame, with the box in its middle."""
        middle, half = np.add(box[:2], box[2:]) / 2, self.room * self.millimetre(scale) / 2
        (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
        return left, bottom, right, top

    def add(
        self,
        kind: str,
        texts: list[str],
        scale: float,
        frame: Box,
        right: float = 0.0,
        **drawn: Any,
    ) -> None:
        """A page with its title, subtitle and notes. What is `drawn` moves `right`, with the frame.

        A plan's coordinates are QGIS's own. Other pages draw theirs, just outside the frame.
        """
        x, y = LABELS * self.millimetre(scale) * (kind != "plan")
        extent = frame[0] + right - x, frame[1] - y, frame[2] + right + x, frame[3] + y
        width, height = (self.room + 2 * LABELS * (kind != "plan")).tolist()
        self.pages.append(Page(kind, texts[0], texts[1], texts[2], scale, extent, (width, height)))
        for name, each in drawn.items():
            moved = each if name == "key_plan" else shifted(each, right)
            self.layers[name].append(moved.assign(page=len(self.pages)))
