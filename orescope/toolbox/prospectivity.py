"""Write the maps of a prospectivity learner, and say how to show them."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.grid import Grid
from ..data.layer import Layer
from ..io.rasterwriter import RasterWriter
from ..prospectivity.mapper import Mapper, Tiles
from . import declare
from .results import Shown, raster

if TYPE_CHECKING:
    from ..overlay.fuzzy import FuzzyOverlay
    from ..prospectivity.learner import Prospectivity  # which loads numba

VALIDATION = declare.choice("Hold out", "auto", "holes", "blocks", "deepest", "date").advanced
COVER = declare.table("Cover or outcrop as polygons, or exploration as points")
FIND_COVER = declare.flag("With no layer of cover, find it in the evidence by name", True).advanced
COVER_RASTER = declare.raster("Cover or exploration effort as a raster").advanced
DATE_FIELD = declare.field("Year of discovery, to validate by date", "known").advanced
YEAR = declare.count(
    "Last year to learn from (leaves 30% to test, if not set)", None, 1000, 2200
).advanced
FAR_AUC = declare.number("AUC far from known deposits")
COVER_AUC = declare.number("AUC in the least explored ground")


@dataclass(frozen=True)
class Map:
    path: Path | None  # None if it is not wanted
    name: str
    classes: dict[int, str] | None = None
    ramp: str = "Magma"
    stops: list[float] | None = None


class MapFiles:
    """One `Map` for each of a learner's outputs, in order."""

    def __init__(self, learner: Mapper | FuzzyOverlay, grid: Grid, *maps: Map) -> None:
        self.maps = maps
        self.writers = {
            index: RasterWriter(each.path, grid, each.name, each.classes)
            for index, each in enumerate(maps)
            if each.path
        }
        if 0 in self.writers:
            self.writers[0].findings["VALIDATION"] = learner.tested_  # for targets

    def writing(self, tiles: Tiles) -> Tiles:
        """Pass the tiles on, as each is written."""
        with ExitStack() as files:
            for writer in self.writers.values():
                files.enter_context(writer)
            for window, tile in tiles:
                for index, writer in self.writers.items():
                    writer.write(window, tile[index])
                yield window, tile

    def write(self, tiles: Tiles) -> None:
        for _ in self.writing(tiles) if self.writers else ():
            pass

    def shown(self) -> list[Shown]:
        return [
            raster(writer, writer.name.capitalize(), self.maps[index].ramp, self.maps[index].stops)
            for index, writer in self.writers.items()
        ]


def write_scores(
    learner: Prospectivity,
    layers: list[Layer],
    score: Path | None,
    uncertainty: Path | None,
    unfamiliar: Path | None,
) -> list[Shown]:
    is_relative = learner.tested_["unlabelled"]
    stops = [0, 0.35, 0.5, 0.65, 0.8, 1] if is_relative else [0, 0.05, 0.15, 0.3, 0.6, 1]
    maps = MapFiles(
        learner,
        layers[0].grid,
        Map(score, "prospectivity", stops=stops),
        Map(uncertainty, "uncertainty", ramp="Cividis"),
        Map(unfamiliar, "unfamiliar", {0: "familiar", 1: "unfamiliar"}),
    )
    maps.write(learner.tiles(layers, bool(uncertainty or unfamiliar)))
    return maps.shown()
