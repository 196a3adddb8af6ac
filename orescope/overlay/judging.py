"""What known deposits say of a map that was not fitted to them, however few they are."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy.special import ndtr

from ..data.layer import Layer
from ..feedback import InputError, log, some
from ..grids.percentiles import GroundSample
from ..io.rasters import RasterInput
from ..io.tables import TableInput
from ..prospectivity.calibration import BEST_SHARE, LEAST_ENRICHMENT
from ..prospectivity.effort import named_cover, read_effort
from ..prospectivity.known import deposit_cells
from ..prospectivity.labels import points_on
from ..report.page import Standing, Verdict, counted, distance
from ..validation.metrics import interval
from ..validation.skill import FEWEST_CAMPS

CAMPS_ACROSS = 15  # a camp reaches this many times less far than the ground is wide
CAMPS_FOR_INTERVAL = 10
UNTESTED = "untested: no known deposit has judged this map"


@dataclass(frozen=True)
class Deposits:
    """Those that have evidence. One that is a polygon has a row for each of its cells."""

    xyz: np.ndarray
    values: np.ndarray  # (layer, row)
    numbers: np.ndarray  # of each row's deposit, as in its table
    camps: np.ndarray  # deposits that lie together are one piece of evidence
    reach: float  # of a camp, in metres

    @classmethod
    def read(
        cls, known: TableInput, layers: list[Layer], ground: GroundSample, quiet: bool = False
    ) -> Deposits:
        if (grid := layers[0].grid).is_3d:
            raise InputError(
                "Known deposits can judge a map, but the evidence is block rasters. Leave them "
                "out, or use Train prospectivity."
            )
        points = points_on(grid, known, None)
        table, xyz = points.table, points.xyz[points.placed]
        if points.depths() is not None:
            raise InputError(
                f"'{table.name}' holds samples down holes, and each would count as a deposit. Give "
                "one point or polygon for each deposit."
            )
        values = np.stack([layer.at(grid.locate(xyz)) for layer in layers])
        is_seen, numbers = ~np.isnan(values).all(axis=0), table.rows[points.placed]
        if not is_seen.any():
            raise InputError(
                f"No deposit of '{table.name}' lies where there is evidence ({grid.describe()}). "
                "Check its CRS, or leave it out."
            )
        if len(unseen := np.setdiff1d(numbers, numbers[is_seen])) and not quiet:
            log.warning("%s: row %s left out, having no evidence.", table.name, some(unseen))
        reach = np.sqrt(ground.cells * grid.cell_area) / CAMPS_ACROSS
        xyz, numbers, metres = xyz[is_seen], numbers[is_seen], grid.metres_per_unit(table.name)
        return cls(xyz, values[:, is_seen], numbers, _camps(xyz, numbers, reach), reach * metres)

    def __getitem__(self, rows: np.ndarray) -> Deposits:
        kept = self.xyz[rows], self.values[:, rows], self.numbers[rows], self.camps[rows]
        return Deposits(*kept, self.reach)

    @property
    def count(self) -> int:
        return len(np.unique(self.numbers))

    @property
    def camp_count(self) -> int:
        return len(np.unique(self.camps))

    @property
    def in_words(self) -> str:
        count, camps = self.count, self.camp_count
        return counted(count, "known deposit") + f" in {counted(camps, 'camp')}" * (camps < count)

    @property
    def shares(self) -> np.ndarray:
        """Of each row, so that each camp counts the same."""
        return 1 / np.bincount(self.camps)[self.camps] / self.camp_count


def _camps(xyz: np.ndarray, numbers: np.ndarray, reach: float) -> np.ndarray:
    """Each camp forms about the deposit that has the most neighbours left."""
    owner = np.unique(numbers, return_inverse=True)[1]
    xy = pd.DataFrame(xyz[:, :2]).groupby(owner).mean().to_numpy()
    tree, camps = scipy.spatial.KDTree(xy), np.full(len(xy), -1)
    for row in np.lexsort((*xy.T, -tree.query_ball_point(xy, reach, return_length=True))):
        if camps[row] < 0:
            near = np.array(tree.query_ball_point(xy[row], reach))
            camps[near[camps[near] < 0]] = camps.max() + 1
    return camps[owner]


def explored(
    layers: list[Layer],
    ground: GroundSample,
    deposits: Deposits,
    cover: TableInput | None,
    cover_raster: RasterInput | Layer | None,
) -> np.ndarray:
    """Those cells of the sample that leave each zone of cover in step with its deposits."""
    cells = layers[0].grid.locate(deposits.xyz)
    if cover is None and not (
        cover_raster := cover_raster or named_cover(layers, cells, ground.places)
    ):
        return np.arange(len(ground.places))
    truth = deposit_cells(layers[0].grid, cells)
    matched = read_effort(cover, cover_raster, None, truth, layers).matched(truth, 0)
    return np.flatnonzero(~np.isnan(matched.at(ground.places)))


def ranks_among(scores: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """The share of the ground that each score beats. Equal ground counts by half."""
    rising = np.sort(ground[~np.isnan(ground)])
    beaten = np.searchsorted(rising, scores) + np.searchsorted(rising, scores, "right")
    return beaten / (2 * max(len(rising), 1)) + 0 * scores


@dataclass(frozen=True)
class Judgement:
    deposits: Deposits
    ranks: np.ndarray  # of their rows, on a map that was made without them
    is_left_out: bool  # the rules came from the other camps

    @cached_property
    def table(self) -> pd.DataFrame:
        """The `rank` and `camp` of each deposit, by its row."""
        rows = pd.DataFrame({"rank": self.ranks, "camp": self.deposits.camps})
        return rows.groupby(self.deposits.numbers).agg({"rank": "mean", "camp": "first"})

    @property
    def auc(self) -> float:
        return float(self.table["rank"].mean())

    def capture(self, share: float) -> float:
        return float((self.table["rank"] >= 1 - share).mean())

    @property
    def luck(self) -> float:
        """The chance that as many camps, placed at random, would rank as well.

        Camps that are left out in turn vouch for each other in pairs, which doubles the variance.
        """
        ranks = self.table.groupby("camp")["rank"].mean()
        return float(ndtr((0.5 - ranks.mean()) * np.sqrt(12 * len(ranks) / (1 + self.is_left_out))))

    @property
    def interval(self) -> tuple[float, float] | None:
        """Of the AUC, from drawing whole camps again."""
        camps = self.table.groupby("camp")["rank"].agg(["sum", "count"])
        if (count := len(camps)) < CAMPS_FOR_INTERVAL:
            return None
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), 1000)
        return interval(draws @ camps["sum"].to_numpy() / (draws @ camps["count"].to_numpy()))

    @property
    def is_too_few(self) -> bool:
        return self.deposits.camp_count < FEWEST_CAMPS

    @property
    def has_failed(self) -> bool:
        return self.auc <= 0.5 or (not self.is_too_few and self.luck > 0.05)

    @property
    def enrichment(self) -> float | None:
        return None if self.is_too_few else self.capture(BEST_SHARE) / BEST_SHARE

    def verdict(self) -> Verdict:
        how = "Left out in turn, the" if self.is_left_out else "The"
        ranked = (
            f"{how} {self.deposits.in_words} outscored {self.auc:.0%} of the ground"
            f"{' on average' * (self.deposits.count > 1)}, where a guess gives 50%."
        )
        if self.has_failed:
            return Verdict(
                "This map has no skill that the known deposits can show.",
                ranked,
                "Do not choose ground by it.",
                standing=Standing.FAILED,
            )
        if self.is_too_few:
            few = "This map is untested: too few deposits are known to show that it works."
            return Verdict(few, ranked, standing=Standing.DOUBTFUL)
        is_weak = (self.enrichment or 0) < LEAST_ENRICHMENT
        is_thin = self.interval is None
        return Verdict(
            "This map ranks known deposits better than chance.",
            ranked,
            f"Its best {BEST_SHARE:.0%} held {self.capture(BEST_SHARE):.0%} of them"
            f"{', which is too few to choose ground by' * is_weak}.",
            "So few camps cannot say how good it is." * (is_thin and not is_weak),
            standing=Standing.DOUBTFUL if is_weak or is_thin else Standing.GOOD,
        )

    def statistics(self) -> str:
        text = f"The AUC is {self.auc:.2f}"
        if bounds := self.interval:
            text += " (95% interval {:.2f} to {:.2f})".format(*bounds)
        text += f". Deposits within {distance(self.deposits.reach)} count as one camp. "
        if self.is_too_few:
            return text + f"A test needs {FEWEST_CAMPS} camps, so this figure may be luck."
        luck = "under 0.1%" if self.luck < 0.001 else f"{self.luck:.1%}"
        return text + f"The chance that camps placed at random would rank as well is {luck}."


def record(judgement: Judgement | None, unjudged: str) -> dict[str, Any]:
    """What a map of scores keeps of its test, as `Targets` reads it. It states no chances."""
    verdict = Verdict("This map is untested.", unjudged, standing=Standing.DOUBTFUL)
    figures = {"AUC": None, "CAPTURE_10": None}
    found: dict[str, Any] = {"calibration": {}, "untested": UNTESTED, "scores": figures}
    if judgement:
        verdict, counts = judgement.verdict(), judgement.deposits.in_words
        found = {
            "calibration": {
                "has_skill": not judgement.has_failed,
                "enrichment": judgement.enrichment,
            },
            "untested": f"untested: {counts} cannot show skill" * judgement.is_too_few,
            "judged_by": counts,
            "scores": {"AUC": judgement.auc, "CAPTURE_10": judgement.capture(0.1)},
        }
    verdict.log()
    return found | {"unlabelled": True, "verdict": str(verdict), "standing": verdict.standing.value}
