"""Turn assay cells into grades: detection limits, codes for missing values, and text."""

import re
from dataclasses import dataclass

import numpy as np

from ..feedback import log, some
from . import headers
from .rounding import significant
from .table import Table

BELOW_DETECTION = {"half": 0.5, "limit": 1.0, "zero": 0.0, "missing": np.nan}
MISSING_CODES = (-99.0, -999.0, -9999.0, -99999.0, -999.25, -99.99, -999.99)
# Words in cells, in lower case and without spaces.
NOT_SAMPLED = re.compile(
    r"n[/.]?[sa]\.?|#n/a|nan|null|i[/.]?s\.?|ins|nss|lnr|snr|nr|nc|-+|—|/|未取样|未测"
)
NO_ASSAY = re.compile(r"none|[?*]|无")  # in a log, these are codes
UNDER_UNSTATED_LIMIT = re.compile(r"<.*|b\.?[dl]\.?[ld]?\.?|n\.?d\.?|lo?d|未检出")
TRACE = re.compile(r"tr\.?|trace")
_CROSS = re.compile("x")  # some laboratories' sign for below detection
MOST_LIMITS = 12  # a column with more distinct negative values may measure something signed
MOST_CODES = 12


@dataclass(frozen=True)
class AssayRules:
    below_detection: str = "half"
    negatives: str = "auto"  # or "detection_limit", "missing", "keep"
    missing_codes: tuple[float, ...] = MISSING_CODES


def _spelled(table: Table, column: str, *spellings: re.Pattern[str]) -> np.ndarray:
    text = table.text(column)
    cells = ("".join(cell.split()).lower() for cell in text.categories)
    return np.array([any(each.fullmatch(cell) for each in spellings) for cell in cells])[text.codes]


def is_assay(column: str) -> bool:
    """Whether a heading is that of a concentration, and not of something worked out from one."""
    derived = r"\b(clr|alr|ilr|ln|log\d*|n?scores?|ns|z|res(id(ual)?)?|diff|delta|std)\b"
    return headers.is_element(column) and not re.search(derived, " ".join(headers.words(column)))


def is_measured(table: Table, column: str) -> bool:
    """Whether a column holds measurements rather than names.

    A stray word among measurements is a fault. Among a few whole numbers, it is one more code.
    """
    if headers.is_label(column) or table.frame[column].dtype.kind in "bM":
        return False
    cells = table.cells(column)
    if not cells.is_text.any():
        return True
    words = cells.is_text & ~_spelled(table, column, NOT_SAMPLED, UNDER_UNSTATED_LIMIT)
    numbers = cells.values[np.isfinite(cells.values)]
    is_bare_element = headers.element_of(column) and not re.search(r"[\W_]", column)
    if not (headers.split_unit(column)[1] or is_bare_element):
        is_whole = not (numbers % 1).any() and not cells.qualifier.any()
        if is_whole and len(np.unique(numbers)) <= MOST_CODES:
            return not words.any()
        if not is_assay(column) and words.sum() > 0.1 * len(numbers) and not cells.qualifier.any():
            return False
    return bool(len(numbers) >= (words & ~_spelled(table, column, NO_ASSAY, TRACE, _CROSS)).sum())


def read_grades(
    table: Table, column: str, rules: AssayRules
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The grades, and the rows to which each rule was applied."""
    cells = table.cells(column)
    values = cells.values.copy()
    coded = np.isin(values, rules.missing_codes) | (np.abs(values) >= 1e20)
    values[coded] = np.nan
    below, negative = cells.qualifier < 0, (values < 0) & (cells.qualifier == 0)
    limit, void = _negative_codes(values, negative, rules.negatives, is_assay(column))

    unsampled = unstated = crossed = np.zeros(len(values), bool)
    if cells.is_text.any():
        unsampled = _spelled(table, column, NOT_SAMPLED, NO_ASSAY)
        crossed = _spelled(table, column, _CROSS)
        if not is_assay(column):
            unsampled, crossed = unsampled | crossed, np.zeros(len(values), bool)
        unstated = crossed | cells.is_text & _spelled(table, column, UNDER_UNSTATED_LIMIT, TRACE)
        # Where the file has no limit, the lowest figure that was reported stands in for it.
        lowest = np.min(values[values > 0]) if (values > 0).any() else np.nan
        values[unstated] = table.limits.get(column, lowest)
    if column in table.limits and rules.negatives == "auto":
        limit |= negative & (values == -table.limits[column])
        void &= ~limit
    under = below | limit | unstated
    values[under] = np.abs(values[under]) * BELOW_DETECTION[rules.below_detection]
    values[void] = np.nan
    return values, {
        "below detection": below | unstated & ~crossed,
        "X, read as below detection": crossed,
        "negative detection limit": limit,
        "above the upper limit": cells.qualifier > 0,
        "missing-value code": coded,
        "negative grade": void,
        "not sampled": unsampled,
        "not a number": cells.is_text & ~unsampled & ~unstated,
    }


def read_values(table: Table, column: str) -> np.ndarray:
    """For tables that have no problems layer: the rules are logged.

    Negative values stay, unless the column is an element's, or they are all one repeated code.
    """
    plain = table.numbers(column)
    codes, counts = np.unique(
        plain[(plain < 0) & ~np.isin(plain, MISSING_CODES)], return_counts=True
    )
    is_code = len(codes) == 1 and codes[0] % 1 == 0 and counts[0] > 2 and np.nanmax(plain) > 0
    is_grade = len(column) > 1 and len(headers.words(column)) <= 3 and is_assay(column)
    rule = (
        "missing"
        if is_code and (is_grade or (plain % 1 > 0).any())
        else "auto"
        if is_grade
        else "keep"
    )
    values, applied = read_grades(table, column, AssayRules(negatives=rule))
    for rule, where in applied.items():
        if where.any():
            log.warning("%s, %s: %s in row %s.", table.name, column, rule, some(table.rows[where]))
    return values


def _negative_codes(
    values: np.ndarray, negative: np.ndarray, rule: str, of_assay: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Which negative values are detection limits, and which mean nothing."""
    neither = np.zeros(len(values), bool)
    if rule != "auto" or not negative.any():
        return negative & (rule == "detection_limit"), negative & (rule == "missing")
    positive = values[values > 0]
    distinct = np.unique(values[negative])
    is_round = of_assay and np.mean([significant(each, 2) == each for each in distinct]) > 0.9
    if (len(distinct) > MOST_LIMITS and not is_round) or not len(positive):
        return neither, neither
    # Half of a code such as -1 or -9 would be ore. A whole number must lie among the low grades
    # to be a limit, and a fraction at least among the usual ones.
    low, high = np.percentile(positive, [25, 99])
    plausible = -values <= np.where(values <= -1, low, high)
    return negative & plausible, negative & ~plausible
