"""Desurvey and compositing of a million intervals, against just reading and writing the files."""

import tempfile
from pathlib import Path

import pandas as pd
import pyogrio
from _timing import heading, row, timed

from orescope.jobs import composite, desurvey, exampledata


def compare(folder: Path, holes: int) -> None:
    exampledata.run(folder, holes, seed=101)
    collars, surveys, assays = (folder / f"{name}.csv" for name in ("collars", "surveys", "assays"))
    core, samples = folder / "core.gpkg", folder / "samples.gpkg"

    def ours() -> None:
        desurvey.run(collars, assays, core, surveys, "EPSG:32645")
        composite.run(core, samples)

    def plain() -> None:
        for path in (collars, surveys, assays):
            pd.read_csv(path)
        for number, frame in enumerate(outputs):
            pyogrio.write_dataframe(frame, folder / f"plain_{number}.gpkg")

    taken, _ = timed(ours)
    outputs = [pyogrio.read_dataframe(path) for path in (core, samples)]
    floor, _ = timed(plain)
    row(f"{len(outputs[0]):,}", f"{floor:.1f}", f"{taken:.1f}", f"{taken / floor:.2f}")


if __name__ == "__main__":
    heading("Desurvey and composite", "Intervals", "pandas and pyogrio, s", "Orescope, s", "Ratio")
    for count in (400, 4000):
        with tempfile.TemporaryDirectory() as name:
            compare(Path(name), count)
