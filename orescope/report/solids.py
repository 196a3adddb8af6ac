"""The report of Flag solids."""

from pathlib import Path

import pandas as pd

from ..data.grid import Grid
from ..feedback import some
from ..grids.evidence import read_layer
from .maps import raster_map
from .page import Report, Standing, Verdict, counted

TOLERATED = 0.1  # the share by which the blocks of a solid may differ from it in volume

HEADINGS = {
    "index": "Code",
    "name": "Solid",
    "volume": "Its volume, million m³",
    "block_volume": "Volume of blocks inside, million m³",
    "flagged": "Blocks flagged",
}


def solids_verdict(found: pd.DataFrame, grid: Grid) -> Verdict:
    flagged = found["flagged"].sum()
    shared = found["within"].sum() - flagged
    unlike = found["name"][(found["block_volume"] / found["volume"] - 1).abs() > TOLERATED]
    return Verdict(
        f"{flagged:,} of {grid.size:,} blocks lie in {counted(len(found), 'solid')}.",
        f"The blocks miss the volume of {some(unlike, 4)} by over {TOLERATED:.0%}: use smaller "
        "blocks, or a grid that covers more."
        if len(unlike)
        else f"The blocks have the volume of each solid, within {TOLERATED:.0%}.",
        f"Solids overlap in {shared:,}, where the smaller one counts." * bool(shared),
        standing=Standing.DOUBTFUL if len(unlike) else Standing.GOOD,
    )


def solids_report(found: pd.DataFrame, grid: Grid, files: list[Path], flags: Path) -> Report:
    settings = {"Wireframes": [path.name for path in files], "Grid": grid.describe()}
    page = Report("Flag solids", solids_verdict(found, grid), settings)
    page.open_with(raster_map, read_layer(flags))
    table = found.assign(**found[["volume", "block_volume"]] / 1e6).reset_index()
    page.table(table[list(HEADINGS)].rename(columns=HEADINGS))
    return page
