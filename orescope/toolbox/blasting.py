"""What the tools for planned blasts share."""

from pathlib import Path

import pandas as pd
from geopandas import GeoDataFrame

from ..blast.curves import CURVES
from ..blast.forecast import OVERSIZE as USUAL_OVERSIZE
from ..data.legends import breaks_of
from ..data.rounding import significant
from ..io.tables import write_features, write_layer
from . import declare
from .results import Shown

PLANNED = declare.table("Planned blasts")
MODEL = declare.file("Blast model (Kuz-Ram, if not set)", declare.MODEL_FILES)
PAST = declare.table("A few past blasts, to calibrate Kuz-Ram")
ROCK_FACTOR = declare.number(
    "Rock factor for Kuz-Ram (from the table, or 7, if not set)", None, 0.5, 25
)
STRENGTH = declare.number("Explosive's strength for Kuz-Ram (ANFO is 100)", 100.0, 30, 200).advanced
SITE_FIELD = declare.field("Site, mine or pit (recognised, if not set)").advanced
OVERSIZE = declare.positive("Size above which rock is oversize, m", USUAL_OVERSIZE)
UNIFORMITY = declare.number("Uniformity n (from the pattern, if not set)", None, 0.3, 4).advanced
CURVE = declare.choice("Size curve", *CURVES).advanced
EXPLOSIVE_DENSITY = declare.number("Explosive's density, t/m3", None, 0.3, 1.5).advanced


def write(path: Path, table: pd.DataFrame, title: str, field: str, unit: str, flag: str) -> Shown:
    """Coloured by `field`, and hatched where `flag` is set."""
    if isinstance(table, GeoDataFrame):
        write_features(path, table, "")
    else:
        write_layer(path, table)
    values = table[field].dropna().to_numpy()
    steps = breaks_of(values, [20, 40, 60, 80]) if len(values) else [1.0]
    breaks = sorted({significant(each, 2) for each in steps})  # finer steps would be noise
    options = {"field": field, "breaks": breaks, "unit": unit, "flag": flag}
    return Shown(path, title, "flagged", options)
