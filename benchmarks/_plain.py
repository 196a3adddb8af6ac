"""The least that a script could do: read the files before `--`, and write those after it again."""

import sys
import tempfile
from pathlib import Path


def copy(path: Path, to: Path | None) -> None:
    if path.is_dir():
        for each in path.iterdir():
            copy(each, to)
    elif path.suffix in (".csv", ".sed"):
        import pandas as pd

        table = (
            pd.read_csv(path, sep="\t", skiprows=4) if path.suffix == ".sed" else pd.read_csv(path)
        )
        if to:
            table.to_csv(to / path.name)
    elif path.suffix == ".gpkg":
        import pyogrio

        layer = pyogrio.read_dataframe(path, layer=0)
        if to:
            pyogrio.write_dataframe(layer, to / path.name)
    elif path.suffix == ".tif":
        import rasterio

        with rasterio.open(path) as file:
            values, profile = file.read(), file.profile
        if to:
            with rasterio.open(to / path.name, "w", **profile) as file:
                file.write(values)


if __name__ == "__main__":
    middle = sys.argv.index("--")
    with tempfile.TemporaryDirectory() as scratch:
        for place, name in enumerate(sys.argv):
            if place not in (0, middle):
                copy(Path(name), Path(scratch) if place > middle else None)
