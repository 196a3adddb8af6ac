"""Write rules for a user who gives none: from the layers' names, or from a few deposits."""

from collections import defaultdict

import numpy as np

from ..data.layer import Layer
from ..feedback import InputError, log, some
from ..grids.kinds import (
    is_cover_unit,
    is_density,
    is_distance,
    is_thorium_over_potassium,
    is_undirected,
    kind_of,
)
from ..grids.percentiles import GroundSample
from .judging import Deposits
from .rules import quoted

WHOLE = 0.98  # of the ground; a layer that covers less is not to blank the map
LEAST_WEIGHT = 0.1
BETTER = "rtp", "z"  # a layer gives way to its reduction to the pole, or its anomaly by rock unit


def _gaps(row: np.ndarray, membership: float = 0.5) -> str:
    return f", missing {membership:.2g}" * bool(np.isfinite(row).mean() < WHOLE)


def usual_rules(layers: list[Layer], ground: GroundSample) -> str:
    """High values and short distances are favourable, and each kind of survey counts once."""
    lines, kinds, unused = [], defaultdict(list), []
    taken = {layer.name.casefold() for layer in layers}
    for layer, row in zip(layers, ground.values, strict=True):
        kind, spread = kind_of(layer.name), ground.percentiles.get(layer.name)
        low, high = spread.values[[0, -1]] if spread else (0, 0)
        if taken & {f"{layer.name}_{end}".casefold() for end in BETTER}:
            continue
        kind, is_share = "distance" if is_distance(layer) else kind, 0 <= low < 0.5 < high <= 1
        # A layer that is only called "faults" may be their density, or their distance.
        is_unclear = kind == "structure" and not (is_density(layer.name) or is_share)
        if kind == "surface" or low == high or is_unclear or is_undirected(layer.name):
            unused.append(layer.name)
            continue
        is_membership = is_share and not kind
        is_reversed = kind == "distance" or is_thorium_over_potassium(layer.name)
        function = "low" if is_reversed else "linear 0 to 1" if is_membership else "high"
        lines.append(f"{quoted(layer.name)}: {function}{_gaps(row)}")
        kinds["structure" if kind == "distance" else kind].append(quoted(layer.name))
    if not lines:
        raise InputError(
            f"Nothing says which ground of {some(unused)} is favourable. Write a rule for each "
            "layer, such as: unit: granite = 1, other = 0.2"
        )
    if unused:
        log.warning(
            "%s: left out, as only a rule can say what is favourable there.", some(unused, 20)
        )
    for kind, names in kinds.items():
        if kind and 1 < len(names) < sum(map(len, kinds.values())):
            lines.append(
                f"{f'all_{kind}' if kind in taken else kind} = index of {', '.join(names)}"
            )
    return "\n".join(lines)


def likeness_rules(
    layers: list[Layer], ground: GroundSample, explored: np.ndarray, deposits: Deposits
) -> str:
    """Favour ground that stands out in the same way as the deposits do.

    A layer's weight is how far the deposits' rank lies from that of the `explored` cells of the
    sample, with each camp counting once. Ground that is more extreme than they are scores higher
    still: on real deposits, that finds more of the others than asking for the same values does.
    """
    found, shares, percentiles = [], deposits.shares, ground.percentiles
    # Deposits are found on bare hills, which says nothing of where others are.
    wanted = [each for each in layers if kind_of(each.name) != "surface"] or layers
    for layer, row, own in zip(layers, ground.values, deposits.values, strict=True):
        if layer not in wanted:
            continue
        if layer.classes:
            codes = np.unique(own[~np.isnan(own)])
            hosts = np.array([shares[own == code].sum() for code in codes])
            hosts /= hosts.max(initial=1e-9)
            usual = hosts @ [np.mean(row[explored] == code) for code in codes]
            lead = hosts @ [shares[own == code].sum() for code in codes] - usual
            # Cover may hide any rock.
            given = {name: usual for name in layer.classes.values() if is_cover_unit(name)}
            given |= {layer.classes[int(c)]: host for c, host in zip(codes, hosts, strict=True)}
            rule = "".join(f"{quoted(name)} = {each:.2g}, " for name, each in given.items())
            rule, gaps = f"{rule}other = 0", _gaps(row, usual)
        elif spread := percentiles.get(layer.name):
            usual = np.nan_to_num(spread.rank(row[explored]), nan=0.5).mean()
            lead = 2 * np.nan_to_num(spread.rank(own) - usual) @ shares
            rule, lead, gaps = "high" if lead > 0 else "low", abs(lead), _gaps(row)
        else:
            continue
        found.append((lead, f"{quoted(layer.name)}: {rule}, weight {max(lead, 0.01):.2f}{gaps}"))
    found.sort(key=lambda each: -each[0])
    kept = [rule for lead, rule in found if lead >= LEAST_WEIGHT] or [found[0][1]]
    return "\n".join([*kept, "score = index"])
