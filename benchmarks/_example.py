"""The example deposit as composites."""

from pathlib import Path

from orescope.jobs import composite, desurvey, exampledata


def composites(folder: Path, length: float, **example: float) -> Path:
    tables = exampledata.run(folder, **example).values
    core, samples = folder / "core.gpkg", folder / "samples.gpkg"
    desurvey.run(tables["COLLARS"], tables["ASSAYS"], core, tables["SURVEYS"])
    composite.run(core, samples, length=length)
    return samples
