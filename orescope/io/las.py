"""Read downhole logs in the Log ASCII Standard of the Canadian Well Logging Society."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.headers import distinct_names, words
from ..data.table import Table
from ..data.units import LENGTHS
from ..feedback import InputError, check_file, log, some

MAX_BYTES = 256 * 1024**2
METRES = {"M": 1.0, "FT": LENGTHS["ft"], ".1IN": LENGTHS["in"] / 10}
MOST_STEPS = 1.5  # that a reading stands for; a longer jump is a gap in the log


def check_las(path: Path, name: str) -> None:
    """Before it is read as text."""
    with path.open("rb") as file:
        if file.read(4) == b"LASF":
            raise InputError(f"'{name}' is a LAS point cloud, not a downhole log. Choose a log.")
    check_file(path, MAX_BYTES, "a LAS log", "Split it by depth.")


def las_intervals(text: str, name: str) -> Table:
    """Each reading as an interval that reaches halfway to the next, with its depths in metres."""
    import lasio

    try:
        las = lasio.read(io.StringIO(text), mnemonic_case="preserve")
        index, *curves = las.curves
        depth = np.asarray(index.data, float)
        columns = [pd.Series(curve.data) for curve in curves]
    except Exception as error:  # lasio raises whatever its parsing does
        raise InputError(
            f"'{name}' cannot be read as a LAS log ({str(error).strip()[-200:]}). Export it again "
            "as LAS 2.0."
        ) from error
    if las.index_unit not in METRES:
        raise InputError(
            f"The first curve of '{name}', {index.mnemonic}, is not a depth in one known unit. "
            "Export the log against depth, with M or FT on that curve and on STRT, STOP and STEP."
        )
    if len(np.unique(depth)) < 2 or not np.isfinite(depth).all():
        raise InputError(
            f"'{name}' needs two or more readings, each with a depth. Export it again."
        )

    order = np.argsort(depth, kind="stable")  # a probe usually logs on its way up
    depth = depth[order] * METRES[las.index_unit]
    steps = np.diff(depth)
    step = np.median(steps[steps > 0])
    halves = np.r_[step, np.where(steps > MOST_STEPS * step, step, steps), step] / 2
    headings = ["_".join([curve.original_mnemonic, *words(curve.unit)]) for curve in curves]
    frame = pd.DataFrame(dict(enumerate(columns)), index=range(len(depth))).iloc[order]
    keys = {
        "hole": _hole(las.well, text, name),
        "from_m": np.maximum(depth - halves[:-1], 0).round(4),
        "to_m": (depth + halves[1:]).round(4),
    }
    frame.columns = distinct_names(headings, tuple(keys))
    frame = pd.DataFrame(keys, index=frame.index).join(frame)
    log.info("%s: hole %s, with the curves %s.", name, keys["hole"], some(headings, 20))
    return Table(name, frame.set_axis(frame.index + 1))


def _hole(well: Any, text: str, name: str) -> str:
    items = {item.mnemonic.upper(): item.value for item in well}
    hole = items.get("WELL", "")
    if not isinstance(hole, str):  # lasio has made 7 of 007
        line = re.search(r"(?im)^\s*WELL\s*\.(.*)", text)
        hole = next(iter(re.findall(r"[^\s:]*\d[^\s:]*", line[1] if line else "")), str(hole))
    return hole or str(items.get("UWI", "")) or Path(name).stem
