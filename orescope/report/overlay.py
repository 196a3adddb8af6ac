"""The report of a fuzzy overlay: its map, its rules, and how far to trust them."""

from pathlib import Path
from typing import Any

import numpy as np

from ..grids.evidence import read_layer
from ..overlay.fuzzy import FuzzyOverlay
from ..overlay.judging import Judgement, ranks_among
from ..overlay.rules import Group, Rule
from ..overlay.scheme import TRIAL_CELLS, TRIALS
from ..prospectivity.calibration import BEST_SHARE
from .maps import raster_map
from .page import Report, written

MOST_CURVES, MOST_LISTED = 12, 15


def overlay_report(overlay: FuzzyOverlay, scores: Path | None) -> Report:
    layers, deposits = overlay.scheme_.layers, overlay.deposits_
    settings = {
        "Evidence": [layer.name for layer in layers],
        "Grid": layers[0].grid.describe(),
        "Seed": str(overlay.seed),
    }
    page = Report(overlay.title, overlay.verdict_, settings)
    if scores:
        score, dots = read_layer(scores), deposits and deposits.xyz
        page.open_with(raster_map, score, dots, "Known deposits", is_score=True)
    page.section("The rules", _source(overlay))
    page.table(_rule_table(overlay))
    _curves(page, overlay)
    page.section("How far the ranking depends on the weights", _steadiness(overlay))
    if overlay.judgement_:
        _judged(page, overlay.judgement_)
    return page


def _source(overlay: FuzzyOverlay) -> str:
    if overlay.rules:
        return "Each rule turns a layer into a membership, from 0 (no use) to 1 (ideal)."
    source = (
        "These rules come from the deposits. The more they stand out in a layer, the more it "
        "weighs."
        if overlay.like
        else "No rules were given. So high values and short distances are taken as favourable, and "
        "each kind of survey counts once. That suits few kinds of deposit exactly."
    )
    return f"{source} Copy the rules from the log, change them to suit, and run the tool again."


def _rule_table(overlay: FuzzyOverlay) -> list[dict[str, Any]]:
    """A rule that came from the deposits cannot be judged by them."""
    scheme, ground, deposits = overlay.scheme_, overlay.ground_, overlay.deposits_
    memberships = scheme.memberships(ground.under(scheme.layers))
    rows = {}
    for index, (rule, layer) in enumerate(zip(scheme.rules, scheme.layers, strict=True)):
        values = [
            f"p{each.number:g} is {written(scheme.percentiles[layer.name].value(each.number))}"
            for each in rule.values
            if each.is_percentile
        ]
        rows[id(rule)] = {
            "Percentiles": ", ".join(values) or None,
            "Ground over 0.5": f"{np.mean(memberships[index] > 0.5):.0%}",
        }
        if deposits and not overlay.like:
            own = scheme.memberships(deposits.values[ground.rows(scheme.layers)])[index]
            ranks = ranks_among(own, memberships[index])
            rows[id(rule)]["AUC alone"] = np.nanmean(ranks) if any(ranks >= 0) else None
    parts: list[Rule | Group] = [*scheme.root.parts(), scheme.root]
    table = [
        {"Rule": each.line.text} | rows.get(id(each), {})
        for each in sorted(parts, key=lambda each: each.line.number)
    ]
    is_used = any(row.get("Percentiles") for row in table)
    return [{k: v for k, v in row.items() if is_used or k != "Percentiles"} for row in table]


def _curves(page: Report, overlay: FuzzyOverlay) -> None:
    scheme = overlay.scheme_
    pairs = zip(scheme.layers, scheme.functions, strict=True)
    if not (drawn := [pair for pair in pairs if not pair[0].classes][:MOST_CURVES]):
        return
    caption = "Each membership (line), over the spread of its layer's values (grey)."
    with page.panels(caption, len(drawn), 4, 1.9) as plots:
        for plot, (layer, function) in zip(plots, drawn, strict=True):
            values = scheme.percentiles[layer.name].values[2:-2]
            counts, edges = np.histogram(values, 30)
            plot.stairs(counts / counts.max(), edges, fill=True, color="0.88")
            along = np.linspace(edges[0], edges[-1], 300)
            plot.plot(along, function(along))
            plot.set(ylim=(0, 1.03), xlabel=layer.name[:32])
            plot.locator_params(nbins=3)


def _steadiness(overlay: FuzzyOverlay) -> str:
    scheme = overlay.scheme_
    if len(scheme.rules) == 1:
        return "There is one rule, so no weight counts."
    rows = np.array(overlay.ground_.under(scheme.layers))
    scores = scheme.score(rows)
    best = rows[:, scores >= np.nanquantile(scores, 1 - BEST_SHARE)][:, :TRIAL_CELLS]
    ranks = overlay.trials.ranks(scheme, scheme.memberships(best))
    stays = np.mean(ranks >= 1 - 2 * BEST_SHARE, axis=0) >= 0.9
    return (
        f"The map was made again {TRIALS} times, with each weight between half and double its "
        f"value. Of the best {BEST_SHARE:.0%} of the ground, {stays.mean():.0%} stayed in the best "
        f"{2 * BEST_SHARE:.0%} nine times out of ten. The sensitivity raster shows how far each "
        "cell's rank moved, in percentiles. A steady rank does not show that the rules are right."
    )


def _judged(page: Report, judgement: Judgement) -> None:
    page.section("On known deposits", judgement.statistics())
    page.text(
        "Each camp was ranked by rules that came from the other camps alone."
        if judgement.is_left_out
        else "The deposits had no part in the map. The test is blind only if you wrote the rules "
        "without looking at them, and did not change the rules to raise this figure."
    )
    page.text(
        "Deposits are found where rock crops out, so a map of outcrop ranks them well too. The "
        "test says little about ground under cover, unless some of them lie there."
    )
    ranks = judgement.table["rank"].sort_values(ascending=False)
    if len(ranks) <= MOST_LISTED:
        page.table(
            [
                {"Deposit in row": str(row), "Camp": judgement.table["camp"][row] + 1}
                | {"In the best": f"{max(100 * (1 - rank), 0.1):.2g}%"}
                for row, rank in ranks.items()
            ]
        )
        return
    with page.figure("Deposits that the best ground holds. The grey line is a guess.") as (plot,):
        found = 100 * np.arange(len(ranks) + 1) / len(ranks)
        plot.step(np.r_[0, 100 * (1 - ranks), 100], np.r_[found, 100], where="post")
        plot.plot([0, 100], [0, 100], color="grey", linewidth=0.6)
        plot.set(xlabel="Best share of the ground, %", ylabel="Share of the deposits, %")
