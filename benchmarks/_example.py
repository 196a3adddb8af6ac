"""The example deposit as composites, and where the real data is."""

import os
from pathlib import Path

from orescope.jobs import composite, desurvey, exampledata

DATA = Path(os.environ.get("ORESCOPE_DATA", Path(__file__).parents[2] / "shared" / "data"))
CLONCURRY = DATA / "maps" / "cloncurry_iocg"


def composites(folder: Path, length: float, **example: float) -> Path:
    tables = exampledata.run(folder, **example).values
    core, samples = folder / "core.gpkg", folder / "samples.gpkg"
    desurvey.run(tables["COLLARS"], tables["ASSAYS"], core, tables["SURVEYS"])
    composite.run(core, samples, length=length)
    return samples
