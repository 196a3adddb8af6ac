"""The Krige job with domains, sectors and a limit per hole, against plain kriging of its blocks."""

import tempfile
from functools import partial
from pathlib import Path

from _example import composites
from _timing import heading, row, timed

from orescope.jobs import desurvey, krige, modeldomains, variogram

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        samples, logs, domains = (
            composites(folder, 2, seed=101),
            folder / "logs.gpkg",
            folder / "alteration.tif",
        )
        desurvey.run(folder / "collars.gpkg", folder / "geology.csv", logs, folder / "surveys.csv")
        modeldomains.run(logs, "alteration", domains, radius=2000, block_size=5)
        variogram.run(samples, "Cu_pct", model := folder / "Cu.json")

        heading(
            "Kriging with constraints",
            "Variogram",
            "Sectors",
            "Plain, s",
            "Constrained, s",
            "Ratio",
        )
        for given in (model, None):
            run = partial(krige.run, samples, ["Cu_pct"], folder, given, radius=400)
            plain, _ = timed(partial(run, template=domains, max_per_hole=0), 2)
            for sectors in ("quadrants", "octants"):
                taken, _ = timed(partial(run, domains=domains, sectors=sectors, max_per_hole=6), 2)
                row(
                    "given" if given else "fitted",
                    sectors,
                    f"{plain:.1f}",
                    f"{taken:.1f}",
                    f"{taken / plain:.2f}",
                )
