"""xdem's cut and fill between before.tif and after.tif, in the folder that is named."""

import json
import sys
from pathlib import Path

import numpy as np
import xdem

folder = Path(sys.argv[1])
before, after = xdem.DEM(folder / "before.tif"), xdem.DEM(folder / "after.tif")
after = xdem.coreg.NuthKaab().fit_and_apply(before, after, random_state=0)
change = after.reproject(before, silent=True) - before
heights = change.get_nanarray()
is_changed = np.abs(heights) > 1.96 * xdem.spatialstats.nmad(heights)
change.to_file(folder / "xdem.tif")
found = heights[is_changed].astype(float) * np.prod(before.res)
(folder / "xdem.json").write_text(json.dumps([-found[found < 0].sum(), found[found > 0].sum()]))
