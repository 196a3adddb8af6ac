"""Choose how to rank ground, by how many deposits are known."""

from ..data.layer import Layer
from ..feedback import log
from ..grids.percentiles import GroundSample
from ..io.tables import TableInput
from ..validation.skill import FEWEST_CAMPS
from .judging import Deposits

FEWEST_TO_LEARN = 15  # deposits in different cells


def can_learn(layers: list[Layer], known: TableInput) -> bool:
    """A model needs deposits in each of its folds. With fewer, it would learn their accidents."""
    deposits = Deposits.read(known, layers, GroundSample.of(layers), quiet=True)
    cells = {tuple(cell) for cell in layers[0].grid.locate(deposits.xyz).tolist()}
    is_enough = (
        min(deposits.count, len(cells)) >= FEWEST_TO_LEARN and deposits.camp_count >= FEWEST_CAMPS
    )
    log.info(
        "With %s on the evidence, %s.",
        deposits.in_words,
        "a model is trained" if is_enough else "the map shows ground like theirs",
    )
    return is_enough
