"""The shape of the default network. `learning.dense` runs it on the CPU, and torch on a GPU."""

from itertools import product

import numpy as np

from ..learning.dense import Branch
from ..learning.swarm import Settings


def branches(points: int, settings: Settings) -> list[Branch]:
    """Convolutions over a block's nearest neighbours, beside a dense layer on the whole patch.

    A 2 x 2 x 2 kernel is mirrored into each corner of the 3 x 3 x 3 patch, so that it always reads
    outward from the centre; 1 x 1 x 1 convolutions and mean pooling follow. That part favours no
    direction, and so learns from few holes. The dense layer tells directions and scales apart.
    A map's cell is one point, whose channels hold its surroundings, so every kernel is 1 x 1.
    """
    axes = 3 if points >= 27 else 2 if points >= 9 else 0
    sides, taps = (np.array(list(product(pair, repeat=axes)), int) for pair in ((1, 2), (0, 1)))
    corners = (sides[:, None] * taps) @ 3 ** np.arange(axes)[::-1]
    names = (f"convolutions.{number}" for number in range(int(settings["depth"])))
    found = [Branch(corners, dict.fromkeys(names, int(settings["width"])) | {"output": 1})]
    if units := int(settings.get("dense_width", 0)):  # not on maps, nor in release 0.1.0
        found.append(Branch(np.arange(points)[None], {"dense.1": units, "dense.3": 1}))
    return found
