"""Choose the ground that is worth a hole, and describe it as targets. Lengths are in metres."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy
from pyproj import CRS

from ..data.coordinates import reproject
from ..data.layer import Layer
from ..data.projections import in_degrees
from ..data.rounding import significant
from ..feedback import steps
from ..geostats.ground import ground_surface
from .bodies import Body, among, cells_above, connected, halved, sampled_scores, threshold_for
from .calibration import BEST_SHARE, LEAST_ENRICHMENT, LIKELY, Calibration
from .drilling import Drilling
from .pegging import MOST_AREA, Pegging

ORE_SAMPLES, ORE_SHARE = 3, 0.2  # one stray rich sample does not make a body known ore
LONGEST = 4  # an undrilled target, in gaps between holes
# Holes are aimed at ore, so held-out ones overrate the ground beyond the drilling. In planted
# deposits, its figures are about right if they are cut in step with distance, to this share at the
# farthest that was tested.
CONTINUES = 0.5
MOST_UNTESTED = 0.1  # of a body that is given a skill
MOST_QUERIES = 20_000


@dataclass(frozen=True)
class Target:
    body: Body
    status: str
    zone: int = 0  # on a map, the cells of the high ground that it is a peak of

    @property
    def is_undrilled(self) -> bool:
        return self.status in ("new", "extension")


@dataclass
class Targeting:
    """A `threshold`, or a best `share` of the blocks, overrules what the blind test supports."""

    score: Layer
    tested: dict[str, Any]  # the record of the score's blind test; it may be empty
    drilling: Drilling | None
    share: float | None = None
    threshold: float | None = None
    fewest: int = 8  # blocks
    density: float = 2.7  # t/m³
    kriged: Layer | None = None  # the grade that defines ore
    most_area: float = MOST_AREA  # of a target on a regional map, in m²
    rule: str = field(init=False)  # which ground was taken, or why none was
    too_small: int = field(default=0, init=False)  # bodies
    unlikely: int = field(default=0, init=False)  # bodies
    too_far: int = field(default=0, init=False)  # blocks

    def __post_init__(self) -> None:
        self.grid = self.score.grid
        self.metres = self.grid.metres_per_unit(self.score.name)
        self.is_overruled = self.share is not None or self.threshold is not None
        self.calibration = Calibration.stored(self.tested)
        self.is_regional = (
            self.drilling.is_deposits
            if self.drilling
            else not self.grid.is_3d and not self.tested.get("ore_field")
        )
        self.pegging = Pegging(self.grid, self.most_area / self.metres**2)
        if self.is_regional:
            self.fewest = self.pegging.fewest(self.fewest)

    @property
    def untested(self) -> str:
        """Why nothing vouches for these targets, or else empty."""
        is_tested = "calibration" in self.tested or "by_metres" in self.tested
        unknown = "untested: the score comes with no test" * (self.is_regional and not is_tested)
        return self.tested.get("untested", unknown)

    @cached_property
    def _sampled(self) -> np.ndarray:
        return sampled_scores(self.score)

    @cached_property
    def has_chances(self) -> bool:
        """Whether the score says how likely ore is, as against only ranking the ground."""
        if "calibration" in self.tested:
            return self.calibration.has_skill
        is_chance = self._sampled.min() >= 0 and self._sampled.max() <= 1
        return bool(is_chance and not self.tested.get("unlabelled"))

    def _distances(self, cells: np.ndarray) -> np.ndarray:
        if self.drilling is None:
            return np.full(len(cells), np.nan)
        return self.drilling.from_samples(self.grid.centres(cells))

    def _ground(self) -> Body | None:
        """The blocks that targets are made of."""
        calibration, enrichment = self.calibration, self.calibration.enrichment
        if not self.is_overruled and not calibration.has_skill:
            self.rule = "The score showed no skill on held-out ground, so it ranks none."
            return None
        if not self.is_overruled and enrichment is not None and enrichment < LEAST_ENRICHMENT:
            self.rule = (
                f"The best {BEST_SHARE:.0%} of held-out ground held only "
                f"{BEST_SHARE * enrichment:.0%} of the deposits, which is too few to act on."
            )
            return None
        if self.is_overruled or self.tested.get("unlabelled") or not self.has_chances:
            if self.threshold is None:
                self.threshold = threshold_for(self._sampled, self.share or BEST_SHARE)
            ground, distance = cells_above(self.score, self.threshold), None
            taken = "the peaks of the ground" if self.is_regional else "ground"
            self.rule = f"Targets are {taken} that scores {self.threshold:.3g} or more."
        else:
            ground, distance = self._likely()
            self.rule = (
                "Targets are ground where a hole is more likely than not to cut ore."
                if len(ground)
                else "Nowhere is a hole more likely than not to cut ore."
            )
        if not self.is_overruled and calibration.shown_to:
            distance = self._distances(ground.cells) if distance is None else distance
            is_far = distance > calibration.shown_to
            ground, self.too_far = ground[~is_far], int(is_far.sum())
        return ground

    def _likely(self) -> tuple[Body, np.ndarray]:
        """The blocks, and their distances from samples."""
        tried, is_likely = np.unique(self._sampled), self.calibration.is_likely
        first = bisect_left(tried, True, key=lambda score: is_likely(score[None], 0.0)[0])
        # The sample may have missed the best blocks, which lie above all of it.
        self.threshold = float(tried[max(first - 1, 0)])
        ground = cells_above(self.score, self.threshold)
        rows = is_likely(ground.scores, distance := self._distances(ground.cells))
        return ground[rows], distance[rows]

    def targets(self) -> list[Target]:
        """By falling sum of score above the threshold."""
        if not (ground := self._ground()):
            return []
        assert self.threshold is not None
        drilling, least = self.drilling, self.threshold
        if self.is_regional:
            found = self._pegged(ground, least)
        elif drilling is None:
            bodies, self.too_small = connected(self.grid, ground, self.fewest, least)
            found = [Target(body, "unknown") for body in bodies]
        else:
            found = []
            wholes, self.too_small = connected(self.grid, ground, self.fewest)
            ends = np.cumsum([len(whole) for whole in wholes])
            is_drilled = drilling.is_drilled(Body.joined(wholes).cells)
            for whole, drilled in zip(wholes, np.split(is_drilled, ends), strict=False):
                found += self._parted(whole, drilled, drilling)
        lifts = [(each.body.scores.astype(float) - np.float32(least)).sum() for each in found]
        sizes = [len(each.body) for each in found]
        return [found[index] for index in np.lexsort((np.negative(sizes), np.negative(lifts)))]

    def _pegged(self, ground: Body, least: float) -> list[Target]:
        """A target is new only if it lies farther than its own width from all known ore."""
        zones, self.too_small = connected(self.grid, ground, self.fewest)
        found = [
            Target(body, self._status(body, "new"), len(zone))
            for zone in zones
            for body in self.pegging.peaks(zone, least, self.fewest)
        ]
        if self.drilling is None or self.drilling.ore is None:
            return found
        known = Body.joined([each.body for each in found if each.status == "known ore"])
        ore = np.r_[self.grid.centres(known.cells), self.drilling.samples.xyz[self.drilling.ore]]
        tree = scipy.spatial.KDTree(ore[:, :2])

        def is_beside(body: Body) -> bool:
            reach = self.pegging.width(len(body))
            return bool(tree.query(self.grid.centres(body.cells)[:, :2])[0].min() <= reach)

        return [
            replace(each, status="extension")
            if each.status == "new" and is_beside(each.body)
            else each
            for each in found
        ]

    def _parted(self, whole: Body, is_drilled: np.ndarray, drilling: Drilling) -> list[Target]:
        """Drilled and undrilled ground are never one target, but for slivers of a few blocks."""

        def wraps(body: Body) -> bool:
            return drilling.holes_through_outline(body.cells) > 1

        undrilled = connected(self.grid, whole[~is_drilled], self.fewest, self.threshold)[0]
        flat, apart = (
            np.ravel_multi_index(tuple(each.cells.T), self.grid.shape)
            for each in (whole, Body.joined(undrilled))
        )
        drilled = connected(self.grid, whole[~among(flat, apart)], 1)[0]
        found = [Target(body, self._status(body, "drilled")) for body in drilled]
        status = "extension" if any(each.status == "known ore" for each in found) else "new"
        for body in undrilled:
            parts = halved(self.grid, body, LONGEST * drilling.gap, self.fewest, wraps)
            found += filter(self._is_likely, (Target(part, status) for part in parts))
        kept = [
            each for each in found if len(each.body) >= self.fewest or each.status == "known ore"
        ]
        self.too_small += len(found) - len(kept)
        return kept

    def _is_likely(self, target: Target) -> bool:
        if len(target.body) < self.fewest:
            return True  # it is counted as too small
        drawn = _drawn(target.body)
        chance = self._expected(target, drawn.scores, self._distances(drawn.cells), False)["chance"]
        self.unlikely += (is_unlikely := bool(chance < LIKELY) and not self.is_overruled)
        return not is_unlikely

    def _status(self, body: Body, otherwise: str) -> str:
        if self.drilling is None:
            return "untested" if self.tested.get("untested") else "unknown"
        if self.drilling.ore is None:
            return otherwise
        inside = self.drilling.ore[self.drilling.rows_in(body.cells)[0]]
        fewest = 1 if self.drilling.is_deposits else ORE_SAMPLES
        is_ore = inside.sum() >= fewest or inside.sum() > ORE_SHARE * len(inside)
        return "known ore" if is_ore else otherwise

    def table(self, targets: list[Target]) -> pd.DataFrame:
        rows = [self._row(target) for target in steps(targets)]
        columns = ["status", "chance", "tonnes", "grade", "hole_distance", "skill", "skill_note"]
        table = pd.DataFrame(rows, columns=None if rows else columns)
        table.insert(0, "rank", np.arange(1, len(table) + 1))
        if not self.tested.get("scores", {}).get("BLIND", True):
            table = table.rename(columns={"skill": "skill_not_blind"})
        if self.is_regional and rows:
            table = self._on_a_map(table, targets)
        return table.assign(new_ground=table["status"] == "new")

    def _on_a_map(self, table: pd.DataFrame, targets: list[Target]) -> pd.DataFrame:
        """Latitude and longitude are of WGS 84, as a GPS has them."""
        cell = self.grid.cell_area * self.metres**2
        table = table.assign(
            zone_area=[each.zone * cell for each in targets],
            tested=self.calibration.has_skill and not self.untested,
        )
        if self.grid.crs and in_degrees(self.grid.crs):
            xyz = np.c_[table[["x", "y"]], np.zeros(len(table))]
            longitude, latitude, _ = reproject(xyz, self.grid.crs, CRS(4326)).round(5).T
            table.insert(2, "latitude", latitude)
            table.insert(3, "longitude", longitude)
        return table

    def _row(self, target: Target) -> dict[str, Any]:
        body = target.body
        xyz = self.grid.centres(body.cells)
        # The block nearest to the weighted middle, as the middle of a curved body may lie outside.
        middle = np.average(xyz, axis=0, weights=body.scores - body.scores.min() + 1e-6)
        centre = xyz[np.linalg.norm(xyz - middle, axis=1).argmin()]
        drawn = _drawn(body)
        distance = self._distances(drawn.cells)
        skill, note = skill_over(distance, self.tested.get("by_metres", []))
        if self.untested:
            skill, note = np.nan, self.untested
        elif judges := self.tested.get("judged_by"):
            skill, note = self.tested["scores"]["AUC"], f"judged by {judges}"
        return (
            {"status": target.status}
            | self._expected(target, drawn.scores, distance)
            | {"score_mean": float(body.scores.mean()), "score_max": float(body.scores.max())}
            | self._measured(body, xyz, centre)
            | self._drilled(target, centre)
            | {"skill": skill, "skill_note": note}
        )

    def _expected(
        self, target: Target, scores: np.ndarray, distance: np.ndarray, in_full: bool = True
    ) -> dict[str, Any]:
        """Only what held-out ground showed is stated."""
        calibration = self.calibration
        row = dict.fromkeys(["chance", "tonnes", "grade"][: 3 if self.grid.is_3d else 1], np.nan)
        is_far = np.mean(distance > (calibration.shown_to or np.inf)) > MOST_UNTESTED
        if "calibration" not in self.tested or not calibration.shown_to or is_far:
            return row
        shares = calibration.ore_share(scores, distance)
        if self.tested["unlabelled"]:
            deposits = len(target.body) * shares.mean() / calibration.deposit_cells
            if target.is_undrilled:  # Bayes' rule for an exponential rate, as none was found there
                deposits /= 1 + deposits
            return row | {"chance": -np.expm1(-deposits)}
        outward = np.minimum(distance / calibration.shown_to, 1) if target.is_undrilled else 0
        goes_on = 1 - (1 - CONTINUES) * outward
        chances = np.sort(goes_on * calibration.chance(scores, distance))
        row["chance"] = chances[len(chances) // 2 :].mean()  # a hole is aimed at its better half
        if self.grid.is_3d and in_full:
            row |= self._ore(target, goes_on * shares, outward)
        return row

    def _ore(self, target: Target, shares: np.ndarray, outward: Any) -> dict[str, float]:
        """The grade is that of the ore nearby. Farther out, it is that of ore with such scores."""
        drawn, grade = _drawn(target.body), np.nan
        if self.calibration.grades:
            grades = self.calibration.grade(drawn.scores)
            near = self.drilling and self.drilling.ore_grade(self.grid.centres(drawn.cells))
            grades = grades if near is None else near + outward * (grades - near)
            grade = float(np.average(grades, weights=shares))
        share = shares.mean()
        if self.kriged and grade > 0:  # its ore cannot hold more metal than all of its blocks do
            share = np.clip(np.nan_to_num(self.kriged.at(drawn.cells)).mean() / grade, 0, share)
        block = np.prod(self.grid.spacing * self.metres) * self.density
        return {"tonnes": significant(len(target.body) * share * block, 2), "grade": grade}

    def _measured(self, body: Body, xyz: np.ndarray, centre: np.ndarray) -> dict[str, Any]:
        grid, metres = self.grid, self.metres
        height, *sides = grid.spacing * metres
        area = len(pd.unique(body.cells[:, 1:] @ [grid.shape[2], 1])) * np.prod(sides)
        row = {"blocks": len(body), "area": area, "x": centre[0], "y": centre[1]}
        if not grid.is_3d:
            return row
        half, depths = grid.block_height / 2, np.full(1, np.nan)
        if self.drilling and self.drilling.collars is not None:
            depths = ground_surface(self.drilling.collars, xyz[:, :2]) - xyz[:, 2]
        return row | {
            "z": centre[2],
            "z_top": xyz[:, 2].max() + half,
            "z_bottom": xyz[:, 2].min() - half,
            "volume": len(body) * np.prod(sides) * height,
            "depth_top": np.maximum(depths.min() - half, 0) * metres,
            "depth_bottom": np.maximum(depths.max() + half, 0) * metres,
        }

    def _drilled(self, target: Target, centre: np.ndarray) -> dict[str, Any]:
        if (drilling := self.drilling) is None:
            return {"hole_distance": np.nan}
        distance, nearest = drilling.nearest_hole(centre)
        inside, crossing = drilling.rows_in(target.body.cells)
        names = drilling.paths.holes
        return {
            "hole_distance": distance,
            "nearest_hole": nearest,
            "holes": None if names is None else len(np.unique(names[crossing])),
            "undrilled_share": np.nan if drilling.is_deposits else float(target.is_undrilled),
            "samples": int(inside.sum()),
            "ore_samples": None if drilling.ore is None else int(drilling.ore[inside].sum()),
        }


def _drawn(body: Body) -> Body:
    """Enough of its blocks for a mean."""
    return body[np.random.default_rng(0).permutation(len(body))[:MOST_QUERIES]]


def skill_over(distances: np.ndarray, bands: list[list[Any]]) -> tuple[float, str]:
    """The mean over blocks of the AUC in their (from, to, AUC) bands; and what that rests on."""
    tested = np.array([band for band in bands if band[2] is not None], float)
    if not len(tested) or np.isnan(distances).any():
        return np.nan, "not tested"
    band = np.searchsorted(tested[:, 1], distances)
    if (beyond := np.mean(band == len(tested))) > MOST_UNTESTED:
        return np.nan, f"{beyond:.0%} of it lies past {tested[-1, 1]:.0f} m, where tests end"
    own = tested[band.clip(max=len(tested) - 1)]
    shares = np.unique_counts(own[:, 2])
    auc = shares.values @ (shares.counts / len(own))
    return float(auc), f"tested at {own[:, 0].min():.0f} to {own[:, 1].max():.0f} m"
