"""A sample sheet: which of its rows are standards, blanks and duplicates, and their results."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data import headers
from ..data.assays import AssayRules, is_assay, is_measured, read_grades
from ..data.headers import loosely
from ..data.table import Table
from ..drillholes.assaying import sample_column
from ..feedback import InputError, check_limit, log, some

MAX_ROWS = 2_000_000
STANDARD, BLANK, DUPLICATE, ROUTINE = "standard", "blank", "duplicate", "routine"
_ID = "(id|name|code|no|num|number)?"
_QC = "(qc|qaqc|qa|control)"
# Headings, as their words run together. The better come first.
HEADINGS = {
    "type": [
        f"{_QC}(sample)?(type|category|class|code)?",
        "(samp(le)?)?(category|type|kind|class)",
    ],
    "standard": [
        f"({_QC}|sample)?(standard|std|crm|srm|reference(material)?){_ID}",
        f"{_QC}(id|name|ref)",
    ],
    "original": [
        f"(parent|original|orig|primary)(samp(le)?)?{_ID}|dup(licate)?of|samp(le)?(parent|original){_ID}"
    ],
    "batch": [f"(lab)?(batch|job|certificate|cert|workorder|d[ie]spatch){_ID}"],
}
# Words in the column of types, or in a material's name.
_WORDS = {
    BLANK: r"blanks?|blanco|blk|blnk|\b[cfp]?bl\b|\b[cfp]b\b|空白",
    DUPLICATE: r"dup|\brep(eat|licate)?\b|\btwin\b|\b[cfp]d\b|重复",
    STANDARD: r"standard|estandar|std|\b[cs]rm|reference|oreas|标准|标样",
}
_NO_STANDARD = r"(?i)-+|n/?a|no(ne)?|null|0|orig(inal)?|routine|primary|regular|normal|sample|core"


def find_column(table: Table, role: str, chosen: str | None = None) -> str | None:
    if chosen:
        return table.column(chosen)
    spelled = {column: "".join(headers.words(column)) for column in table.columns}
    return next(
        (c for each in HEADINGS[role] for c, name in spelled.items() if re.fullmatch(each, name)),
        None,
    )


def material_key(name: str) -> str:
    """OREAS 501d, Oreas-501D and OREAS501d are one."""
    return re.sub(r"[\s_-]+", "", name).casefold()


@dataclass(frozen=True)
class Results:
    """One element's, for every row. A value below detection is half its limit."""

    values: np.ndarray
    is_below: np.ndarray
    is_over: np.ndarray
    detection: float  # the commonest limit; NaN if no result shows it

    @classmethod
    def of(cls, table: Table, column: str) -> Results:
        values, rules = read_grades(table, column, AssayRules())
        for rule in ("not a number", "negative grade"):
            if rules[rule].any():
                log.warning(
                    "%s: %s in row %s, left out.", column, rule, some(table.rows[rules[rule]])
                )
        is_below = rules["below detection"] | rules["negative detection limit"]
        is_below |= rules["X, read as below detection"]
        limits = pd.Series(2 * values[is_below]).mode()
        detection = table.limits.get(column, limits.max())
        return cls(values, is_below, rules["above the upper limit"], float(detection))


class Sheet:
    """`rows` has the `sample`, `batch`, `kind` and `material` of each row of the table.

    A duplicate's material is its type as written, and `original` is the place of its original.
    """

    def __init__(self, table: Table, chosen: dict[str, str | None], certified: list[str]) -> None:
        check_limit(f"'{table.name}' has", len(table), "rows", MAX_ROWS, "Split it by year.")
        self.table = table
        self.columns = {role: find_column(table, role, chosen.get(role)) for role in HEADINGS}
        self.columns["sample"] = sample_column(table, chosen.get("sample"))
        used = (f"{role} from '{column}'" for role, column in self.columns.items() if column)
        log.info("%s: %s.", table.name, "; ".join(used))
        text = pd.DataFrame(
            {role: table.labels(c) if c else [""] * len(table) for role, c in self.columns.items()}
        )
        kind, material = self._kinds(text, {material_key(name) for name in certified})
        if (kind == ROUTINE).all():
            raise InputError(
                f"No row of '{table.name}' is marked as a standard, a blank or a duplicate. Give "
                "it a column 'type' with those words, or choose that column under the advanced "
                "parameters."
            )
        self.rows = pd.DataFrame(
            {"row": table.rows, "sample": text["sample"], "batch": text["batch"]}
        ).assign(kind=kind, material=material, original=self._originals(text, kind == DUPLICATE))

    def _kinds(self, text: pd.DataFrame, certified: set[str]) -> tuple[np.ndarray, np.ndarray]:
        def says(role: str, kind: str) -> np.ndarray:
            codes, cells = pd.factorize(text[role])
            found = [bool(re.search(_WORDS[kind], " ".join(headers.words(c)))) for c in cells]
            return np.array(found)[codes]

        named = text["standard"].mask(text["standard"].str.fullmatch(_NO_STANDARD), "")
        name = named.where(named != "", text["type"])
        has_original = (text["original"] != "") & (text["original"] != text["sample"])
        is_certified = name.map(material_key).isin(certified)
        kind = np.select(
            [
                says("type", BLANK) | says("standard", BLANK),
                says("type", DUPLICATE) | says("standard", DUPLICATE),
                says("type", STANDARD) | (named != "") | is_certified,
                has_original,
            ],
            [BLANK, DUPLICATE, STANDARD, DUPLICATE],
            ROUTINE,
        )
        if len(others := text["type"][(kind == ROUTINE) & (text["type"] != "")].unique()):
            log.info("These types are taken for routine samples: %s.", some(others, 20))
        name = name.where((kind != DUPLICATE) | (text["type"] == ""), text["type"])
        name = name.where(name != "", DUPLICATE)
        return kind, name.groupby(name.map(material_key)).transform("first").to_numpy()

    def _originals(self, text: pd.DataFrame, is_duplicate: np.ndarray) -> np.ndarray:
        """-1 where there is none, or where its number is not that of just one row."""
        samples, wanted = (text[role].map(loosely) for role in ("sample", "original"))
        places = pd.Series(samples.index, samples)[~samples.duplicated(keep=False).to_numpy()]
        found = wanted.map(places.drop("", errors="ignore")).fillna(-1).to_numpy(int)
        return np.where(is_duplicate & (found != np.arange(len(found))), found, -1)

    def elements(self) -> list[str]:
        table, taken = self.table, self.columns.values()
        return [
            c for c in table.columns if c not in taken and is_assay(c) and is_measured(table, c)
        ]
