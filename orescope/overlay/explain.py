"""What each rule does for a target."""

from typing import Any

import numpy as np

from ..data.layer import Layer
from ..grids.percentiles import GroundSample
from ..prospectivity.bodies import Body
from ..prospectivity.reasons import difference, drawn_from, reasons
from .rules import Group
from .scheme import Scheme, Trials


def explain_rules(
    root: Group, layers: list[Layer], targets: list[Body], ground: GroundSample
) -> list[dict[str, Any]]:
    """For each target: how far its rank depends on the weights, and the layers that lift it most.

    A layer's lift is the score that the target would lose if that layer were usual there.
    """
    scheme = Scheme.of(root, layers, ground.percentiles)
    trials, found = Trials.of(scheme, ground, 0), []
    usual = [np.nanmean(each) for each in scheme.memberships(ground.under(scheme.layers))]
    cells, ends = drawn_from(targets)
    for values in np.split(np.stack([each.at(cells) for each in scheme.layers]), ends, axis=1):
        memberships, score, lifts = scheme.memberships(values), scheme.score(values).mean(), []
        for index, layer in enumerate(scheme.layers):
            changed = memberships.copy()
            changed[index] = np.full_like(changed[index], usual[index])
            lift = score - scheme.scores(changed, scheme.weights).mean()
            lifts.append((lift, difference(layer, values[index], ground)))
        sensitivity = 100 * float(trials.ranks(scheme, memberships).std(axis=0).mean())
        found.append({"sensitivity": sensitivity, "reasons": reasons(lifts, 1e-4 * score)})
    return found
