"""Judge which gaps between samples were passed over because the core looked barren.

A geologist who samples selectively takes the core that shows ore, usually with a shoulder of waste
on each side, and does so in hole after hole. A pre-collar, or a batch that is still at the
laboratory, leaves another pattern: sampling starts or stops whatever the grade, and the holes
nearby have ore beside the gap.
"""

import numpy as np
import pandas as pd
import scipy

from .spans import LEAST_GAP, Overlay, Spans, cut, sampled_runs, whole_holes
from .trajectory import Trajectories

LONG_GAP = 5.0  # m, and at least three samples' length; a shorter gap says nothing of the practice
LOW = 0.2  # in richness, which runs from 0 in the poorest samples to 1 at the mean grade
GROUND = 24  # the nearest assayed holes, which show how that ground was sampled
LEAST_HOLES = 3  # sampled alike, to make it a practice
MOST = 0.6  # the share of its holes, or of its gaps' edges, that speaks for a ground
LONGEST_PICK = 30.0  # m; nobody drills a pre-collar to take so little core below it
STEP = 10.0  # m, at which holes are compared with their neighbours
MOST_BESIDE = 0.35  # the richness of the neighbours, beside all the long gaps of a ground


def passed_over(
    gaps: Spans,
    samples: Spans,
    grades: pd.DataFrame,
    ends: np.ndarray,
    may_go_on: np.ndarray,
    paths: Trajectories,
    metre: float,
) -> np.ndarray:
    """Which of the gaps are barren. With no `grades`, as in a log, every sample counts as ore.

    In a hole that `may_go_on`, a gap may reach below its known end. That part is no evidence.
    """
    usual = np.median(samples.length)
    known = np.minimum(gaps.bottom, ends[gaps.hole]) - gaps.top
    is_long = known >= max(LONG_GAP * metre, 3 * usual)

    def per_hole(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(gaps.hole, amounts, len(ends))

    skipped = per_hole(known * is_long) / np.maximum(ends, LEAST_GAP)
    if (skipped >= 0.25).sum() < LEAST_HOLES:
        return np.zeros(len(gaps), bool)

    above, below = _edges(gaps, samples)
    beside_long = np.r_[above[is_long], below[is_long]]
    richness = _richness(grades, samples.length, beside_long[beside_long >= 0])
    is_low, is_ore = np.r_[richness <= LOW, False], np.r_[richness > LOW, False]  # -1 is no sample
    has_ore_edge = is_ore[above] | is_ore[below]

    # A pre-collar is one gap, above all samples. A selective hole also leaves core below them, or
    # at least stops soon after a short stretch that starts and ends in waste.
    last = np.full(len(ends), -1)
    last[samples.hole] = np.arange(len(samples))
    goes_on = per_hole((above >= 0) & (known >= usual) & (is_long | (below < 0))) > 0
    leaves_much = per_hole((above >= 0) & is_long) > 0
    in_waste = (per_hole((above < 0) & is_low[below]) > 0) & is_low[last]
    picks = ((skipped >= 0.25) & leaves_much) | ((skipped >= 0.5) & (goes_on | in_waste))

    # With no total depth, a hole seems to stop at its ore. That counts if most holes nearby do.
    ground = _grounds(samples, paths, len(ends))
    is_brief = np.bincount(samples.hole, samples.length, len(ends)) <= LONGEST_PICK * metre
    stops = may_go_on & is_brief & (skipped >= 0.5)
    picks |= stops & ((picks | stops)[ground].mean(axis=1) >= MOST)

    def around(amounts: np.ndarray) -> np.ndarray:
        """For each gap, the sum of the holes' amounts over its ground."""
        return amounts[ground].sum(axis=1)[gaps.hole]

    def share_around(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return around(per_hole(part * is_long)) / np.maximum(
            around(per_hole(whole * is_long)), 1e-9
        )

    picking = around(picks)
    practice = picking / ground.shape[1]
    is_selective = (picking >= LEAST_HOLES) & (picks[gaps.hole] | (practice >= 0.5))

    edges = picks[gaps.hole] * ((above >= 0) * 1.0 + (below >= 0))
    shoulders = share_around(picks[gaps.hole] * (is_low[above] * 1.0 + is_low[below]), edges)
    is_selective &= (shoulders >= MOST) | (practice >= MOST)
    if not is_selective.any():
        return is_selective

    # Pre-collars do not speak for the ground, as they may well lie in ore.
    beside, asked = np.zeros(len(gaps)), known * picks[gaps.hole]
    near = np.isin(gaps.hole, ground[gaps.hole[is_selective]])
    deepest = ends.copy()
    np.maximum.at(deepest, gaps.hole, gaps.bottom)
    beside[near] = _richness_beside(gaps[near], samples, richness, deepest, paths, STEP * metre)
    is_selective &= share_around(beside * asked, asked) <= MOST_BESIDE

    # Where shoulders are the rule, a gap that touches ore has some other cause. Where only the ore
    # is ever sampled, it is the usual thing.
    is_usual = (shoulders < 0.85) & (practice >= np.where(picks[gaps.hole], MOST, 0.8))
    runs = sampled_runs(samples, LEAST_GAP)
    run_above, run_below = (np.r_[runs.length, 0][side] for side in _edges(gaps, runs))
    is_lost = is_ore[above] & is_ore[below] & (gaps.length <= run_above + run_below)
    is_lost |= (above >= 0) & (below >= 0) & (gaps.length <= 2 * usual)
    is_barren = is_selective & ~(has_ore_edge & (is_lost | ~is_usual | (beside > 0.5)))
    is_barren &= (known > 0) | (skipped[gaps.hole] >= 0.25)  # a hole sampled throughout has ended
    return is_barren & (around(per_hole(is_barren) > 0) >= LEAST_HOLES)


def _edges(gaps: Spans, samples: Spans) -> tuple[np.ndarray, np.ndarray]:
    """The sample that touches each gap from above, and from below; -1 for none."""

    def touching(ends: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        order = np.argsort(ends, kind="stable")
        found = order[np.searchsorted(ends[order], wanted).clip(max=len(ends) - 1)]
        return np.where(ends[found] == wanted, found, -1)

    (top, bottom), (start, stop) = samples.keys, gaps.keys
    return touching(bottom, start), touching(top, stop)


def _richness(grades: pd.DataFrame, lengths: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Each sample's mean over the grades that fall towards the gaps, as those of the ore do.

    The scale starts at the poorest samples and not at zero, since waste may hold 25% Fe.
    """
    scaled = {}
    for name, column in grades.items():
        present = column.notna().to_numpy()
        if present[edges].sum() > len(edges) / 4:
            low, high = np.percentile(column[present], [5, 99])
            capped = column.clip(low, high).to_numpy() - low
            mean = np.average(capped[present], weights=lengths[present])
            if mean > 0 and np.nanmedian(capped[edges]) < mean / 2:
                scaled[name] = capped / mean
    return pd.DataFrame(scaled, index=range(len(lengths))).mean(axis=1).fillna(1).to_numpy(float)


def _grounds(samples: Spans, paths: Trajectories, count: int) -> np.ndarray:
    """For each hole, the sampled holes whose samples lie nearest to its own, itself among them."""
    holes, first, sizes = np.unique(samples.hole, return_index=True, return_counts=True)
    middles = paths.at(holes, samples.top[first + sizes // 2])
    ground = np.zeros((count, min(GROUND, len(holes))), int)
    ground[holes] = holes[scipy.spatial.KDTree(middles).query(middles, ground.shape[1])[1]]
    return ground


def _richness_beside(
    gaps: Spans,
    samples: Spans,
    richness: np.ndarray,
    ends: np.ndarray,
    paths: Trajectories,
    step: float,
) -> np.ndarray:
    """Along each gap, the mean richness in the nearest other hole, with unsampled core as 0."""
    holes = np.unique(samples.hole)
    pieces = cut(whole_holes(ends)[holes], step)
    mean, sampled = Overlay(samples, pieces).mean(richness)
    metal = np.r_[np.minimum(np.nan_to_num(mean) * sampled / pieces.length, 2), 0]
    asked = cut(gaps, step)
    xyz, where = (paths.at(each.hole, (each.top + each.bottom) / 2) for each in (pieces, asked))
    # The hole's own pieces are among the nearest, so this sees others up to 15 steps away.
    near = scipy.spatial.KDTree(xyz, balanced_tree=False).query(where, 32)[1]
    is_other = np.r_[pieces.hole, -1][near] != asked.hole[:, None]
    nearest = near[np.arange(len(near)), is_other.argmax(axis=1)]
    return Overlay(asked, gaps).mean(metal[nearest] * is_other.any(axis=1))[0]
