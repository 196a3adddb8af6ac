"""What was wrong in a drillhole database, and what was done about it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..data.table import Table
from ..feedback import log, some

# Each problem, whether it costs data or may misplace it, and the action taken.
RULES = {
    "no hole id": (True, "Row left out."),
    "collar has no position": (True, "Hole left out."),
    "collar repeated": (False, "The first row is used."),
    "collars disagree": (True, "Hole left out, as its position is uncertain."),
    "collar far from the rest": (True, "Kept. Check its coordinates."),
    "hole has no collar": (True, "Row left out."),
    "hole id spelled differently": (
        False,
        "Matched to its collar, ignoring spaces and letter case.",
    ),
    "hole has no survey": (True, "Taken as vertical."),
    "hole has no azimuth": (True, "Hole left out, as it is not vertical."),
    "hole points into the air": (
        True,
        "Hole left out. Correct the sign of its dip or, if it is underground, set DIP_CONVENTION.",
    ),
    "hole has no total depth": (False, "Taken to go on below its samples, in barren rock."),
    "direction from the collar table": (
        False,
        "The collar's azimuth and dip hold for the whole hole.",
    ),
    "hole has no intervals": (False, "Only its trace is drawn."),
    "hole points upward": (False, "Kept as surveyed."),
    "station unusable": (True, "Station left out."),
    "station repeated": (False, "The first at that depth is used."),
    "station out of line": (
        True,
        "Station left out, as those above and below agree with each other.",
    ),
    "sharp bend": (True, "Kept as surveyed. Check the survey."),
    "impossible dogleg": (True, "Kept as surveyed, though rods cannot bend so. Check the survey."),
    "station past the hole's end": (False, "Gives direction only; the trace is not lengthened."),
    "depths unusable": (True, "Row left out."),
    "rows out of order": (False, "Sorted by depth."),
    "interval past the hole's end": (False, "Kept; the trace is lengthened."),
    "interval repeated": (False, "Kept. Composites average the repeats that have a value."),
    "overlap": (
        False,
        "Kept. Composites average the overlapping values and count the length once.",
    ),
    "gap": (False, "Counts as unsampled."),
    "blank row": (False, "Counts as unsampled."),
    "sample number repeated": (True, "Each of its intervals gets the result. Check the numbers."),
    "sample has no interval": (False, "Left out, as standards, blanks and duplicates should be."),
    "sample has no result": (False, "Counts as unknown until its certificate is given."),
    "sample assayed again": (False, "The first result is used."),
    "below detection": (False, "Replaced as the rule for values below detection says."),
    "X, read as below detection": (False, "Replaced as the rule for such values says."),
    "negative detection limit": (False, "Read as below that limit."),
    "above the upper limit": (False, "Set to the limit."),
    "missing-value code": (False, "Left empty."),
    "negative grade": (True, "Left empty, as it is too large for a detection limit."),
    "not sampled": (False, "Left empty."),
    "not a number": (True, "Left empty."),
}
COLUMNS = ["problem", "serious", "table", "row", "hole", "depth", "detail", "action"]


class Problems:
    def __init__(self) -> None:
        self._found: list[pd.DataFrame] = []

    def add(
        self,
        problem: str,
        table: Table,
        where: np.ndarray,
        holes: np.ndarray,
        detail: Iterable[str] | str = "",
        depth: np.ndarray | float = 0.0,
    ) -> None:
        """Note a problem at some of a table's rows. `holes` and `depth` cover all its rows."""
        rows = table.rows[where]
        if len(rows):
            serious, action = RULES[problem]
            depths = np.broadcast_to(depth, len(table))[where]
            details = detail if isinstance(detail, str) else list(detail)
            values = [problem, serious, table.name, rows, holes[where], depths, details, action]
            self._found.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))

    def table(self) -> pd.DataFrame:
        empty = pd.DataFrame([["", False, "", 0, "", 0.0, "", ""]], columns=COLUMNS).iloc[:0]
        return pd.concat([empty, *self._found], ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """A row for each kind of problem in each table, the serious ones first."""
        groups = self.table().groupby(["serious", "problem", "table", "action"], sort=False)
        summary = groups.agg(
            count=("row", "size"),
            rows=("row", lambda rows: some(rows.unique(), 4)),
            holes=("hole", lambda holes: some(holes.unique(), 4)),
            example=("detail", "first"),
        )
        return summary.reset_index().sort_values("serious", ascending=False, kind="stable")

    def log(self) -> None:
        line = "{table}: {problem}, {count:,} time(s); row {rows}; hole {holes}. {action}"
        for kind in self.summary().to_dict("records") if self._found else ():
            (log.warning if kind["serious"] else log.info)(line.format(**kind))
