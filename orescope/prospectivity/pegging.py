"""Cut the high ground of a regional map down to targets of a size that one could peg."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..data.grid import Grid
from .bodies import Body, connected

MOST_AREA = 25e6  # m²
PEAKS_ACROSS = 70  # a map; on a wide one, every ripple of its best zone would else be a target


@dataclass(frozen=True)
class Pegging:
    grid: Grid
    limit: float  # of a target's area, in square map units

    @property
    def most_cells(self) -> int:
        return max(int(self.limit / self.grid.cell_area + 1e-6), 1)

    @property
    def most_area(self) -> float:
        """One cell, if that is over the limit."""
        return float(self.most_cells * self.grid.cell_area)

    def fewest(self, asked: int) -> int:
        """Coarse cells must not leave every target too small."""
        return min(asked, max(self.most_cells // 3, 1))

    def width(self, cells: int) -> float:
        """Of a square of so many cells, but wide enough to take in a cell's neighbours."""
        sides = self.grid.spacing[1:]
        return float(max(np.sqrt(cells * sides.prod()), 1.01 * np.hypot(*sides)))

    def peaks(self, zone: Body, threshold: float, fewest: int) -> list[Body]:
        """A zone that is small enough stays whole. Any other gives the ground about its peaks.

        A peak is the highest cell within one to two times a target's width, as the map is
        wider. No two targets of a zone touch.
        """
        xy, reach = self.grid.centres(zone.cells)[:, :2], self.width(self.most_cells)
        if len(zone) <= self.most_cells and np.hypot(*np.ptp(xy, axis=0)) <= 3 * reach:
            return [zone]
        tree, gap = scipy.spatial.KDTree(xy), max(self.width(1), reach / 10)
        across = np.sqrt(self.grid.size * self.grid.cell_area)
        apart = float(np.clip(across / PEAKS_ACROSS, reach, 2 * reach))
        # Where scores are equal, the middle of the zone comes first.
        order = np.lexsort((np.hypot(*(xy - xy.mean(axis=0)).T), -zone.scores))
        lift = zone.scores.astype(float) - threshold
        lift += 0.25 * lift.max() or 1.0
        is_passed, is_free, found = np.zeros(len(zone), bool), np.ones(len(zone), bool), []
        for peak in order:
            if is_passed[peak]:
                continue
            around = np.array(tree.query_ball_point(xy[peak], apart + gap, return_sorted=True))
            distance = np.hypot(*(xy[around] - xy[peak]).T)
            rivals = around[distance <= apart]
            is_passed[rivals[zone.scores[rivals] <= zone.scores[peak]]] = True
            if zone.scores[rivals].max() > zone.scores[peak] or not is_free[peak]:
                continue
            is_near = (distance <= reach) & is_free[around]
            worth = lift[around] * (1 - 0.9 * (distance / reach) ** 2)  # so that it is compact
            best = around[is_near][np.argsort(-worth[is_near], kind="stable")[: self.most_cells]]
            body = self._holding(zone[np.sort(best)], zone.cells[peak])
            if len(body) >= fewest:
                found.append(body)
                own = scipy.spatial.KDTree(self.grid.centres(body.cells)[:, :2])
                is_free[around] &= np.isinf(own.query(xy[around], distance_upper_bound=gap)[0])
        return found

    def _holding(self, ground: Body, cell: np.ndarray) -> Body:
        parts = connected(self.grid, ground, 1)[0]
        return next(part for part in parts if (part.cells == cell).all(axis=1).any())
