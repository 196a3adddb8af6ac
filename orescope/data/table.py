"""A user's table: finding its columns, and reading their cells as text or numbers."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pyproj import CRS

from ..feedback import InputError, log, some
from . import headers, recognition
from .roles import fits
from .units import GRADES

_COMMA_DECIMAL = re.compile(r"[<>]?[-+]?(\d{1,3}(\.\d{3})+|\d*),\d+([eE][-+]?\d+)?")
_COMMA_GROUPED = re.compile(r"[<>]?[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_GROUPED = re.compile(r"[<>]?[-+]?[1-9]\d{0,2}(\.\d{3})+")
# A mark followed by exactly three digits may separate thousands, unless what precedes forbids it.
_SURE_COMMA = re.compile(
    r"^[<> -]*(0?,\d+|\d[\d. ]*,(\d\d?|\d{4,})|\d[\d. ]{3,},\d+|\d{1,3}(\.\d{3}){2,})[ %°]*$", re.M
)
_SURE_POINT = re.compile(
    r"^[<> -]*(0?\.\d+|\d[\d,]*\.(\d\d?|\d{4,})|\d[\d,]{3,}\.\d+)[ %°]*$", re.M
)
_ANY_COMMA, _ANY_POINT = re.compile(r",|\.\d{3}\."), re.compile(r"\.")  # quick to rule out
_BARE = re.compile(r"[0.,]*[1-9][\d.,]*")
_TIDY = str.maketrans("−–≤≥", "--<>", "= '’")
_ANGLE = re.compile(
    r"([-−NSEW]?) ?([\d.]+) ?(?:[°º˚]|deg) ?"
    r"(?:([\d.]+) ?['′’] ?(?:([\d.]+) ?(?:''|[\"″”])? ?)?)?([NSEW]?)"
)


def _degrees(angle: re.Match[str]) -> str:
    """From degrees, minutes and seconds. A bearing such as N45°E is not read."""
    before, *parts, after = angle.groups()
    if (before and after) or any((part and part.count(".") > 1) or part == "." for part in parts):
        return angle[0]
    size = sum(float(part or 0) / 60**place for place, part in enumerate(parts))
    return str(-size if before + after in ("-", "−", "S", "W") else size)


@dataclass(frozen=True)
class Cells:
    """A column read as numbers."""

    values: np.ndarray  # NaN where blank or not a number
    qualifier: np.ndarray  # -1 after "<", 1 after ">", else 0
    is_text: np.ndarray  # neither blank nor a number


@dataclass(frozen=True)
class Table:
    name: str
    frame: pd.DataFrame  # indexed by the row numbers that the user sees
    crs: CRS | None = None
    geometry: np.ndarray | None = None  # of shapely objects
    separator: str = ""
    chosen: dict[str, str] = field(default_factory=dict)  # the columns that the user gave roles
    limits: dict[str, float] = field(default_factory=dict)  # of detection, where the file has them

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str) -> Table:
        """With the geometry and CRS of a GeoDataFrame."""
        if not (column := getattr(frame, "active_geometry_name", None)):
            return cls(name, frame)
        crs = None if frame.crs is None or frame.crs.name.startswith("Undefined") else frame.crs
        return cls(name, pd.DataFrame(frame.drop(columns=column)), crs, frame.geometry.to_numpy())

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "the table") -> Table:
        """A user's own. Named levels of its index become columns."""
        if frame.empty:
            raise InputError(f"'{name}' has no rows. Check how it was filtered.")
        levels = [level for level in frame.index.names if level and level not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
        if not (frame.index.is_unique and pd.api.types.is_integer_dtype(frame.index)):
            frame = frame.reset_index(drop=True)
        names = headers.distinct_names(list(map(str, frame.columns)))
        return cls.of(frame.set_axis(names, axis=1), name)

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, mask: np.ndarray) -> Table:
        geometry = None if self.geometry is None else self.geometry[mask]
        return replace(self, frame=self.frame[mask], geometry=geometry)

    @property
    def rows(self) -> np.ndarray:
        return self.frame.index.to_numpy()

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def column(self, name: str) -> str:
        """The column that the user named, in any letter case, and perhaps without its unit."""
        if name in self.frame:
            return name
        alike = [c for c in self.columns if c.strip().casefold() == name.strip().casefold()] or [
            c for c in self.columns if headers.split_unit(c)[0] == tuple(headers.words(name))
        ]
        if len(alike) == 1:
            return alike[0]
        raise InputError(
            f"'{self.name}' has no column '{name}'. Choose one of: {some(self.columns, 30)}."
        )

    def find(self, role: str, chosen: str | None = None) -> str | None:
        """The column chosen for one of `roles.ROLES`, or else that which fits it best."""
        if chosen := chosen or self.chosen.get(role):
            return self.column(chosen)
        if rivals := recognition.rivals(self, role):
            title = recognition.TITLES.get(role, role)
            return recognition.settled(self, rivals, title, recognition.how_to_choose(role))
        return None

    def require(self, role: str, chosen: str | None = None) -> str:
        if column := self.find(role, chosen):
            return column
        title = recognition.TITLES.get(role, role)
        raise InputError(
            f"'{self.name}' has no {title} column that Orescope recognises among "
            f"{some(self.columns, 30)}. {recognition.how_to_choose(role)}, or name it "
            f"'{title.replace('spectrum', 'name')}'."
        )

    def log_use(self, **columns: str) -> None:
        """Say which column has each role, and which others could have had it."""
        titles = recognition.TITLES | {"hole": "hole id", "from": "top", "to": "bottom"}
        used = [f"{titles.get(role, role)} from '{c}'" for role, c in columns.items()]
        others = [c for role in columns for c in fits(role, self.columns)]
        left = [repr(c) for c in dict.fromkeys(others) if c not in columns.values()]
        aside = f" Not used for that: {some(left)}." if left else ""
        log.info("%s: %s.%s", self.name, "; ".join(used), aside)

    def log_left_out(self, rows: np.ndarray, reason: str) -> None:
        """Warn of the rows, if any, that a mask or their places pick."""
        if len(numbers := pd.unique(self.rows[rows])):
            log.warning("%s: row %s left out, %s.", self.name, some(numbers), reason)

    def text(self, column: str) -> pd.Categorical:
        """The cells as written, with blanks as empty text."""
        codes, distinct = pd.factorize(self.frame[column])
        written = [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in distinct]
        merged, names = pd.factorize(np.array([*written, ""], dtype=object))
        return pd.Categorical.from_codes(merged[codes], pd.Index(names, dtype=object))

    def labels(self, column: str) -> np.ndarray:
        """The cells as text without surrounding spaces."""
        text = self.text(column)
        return np.array([name.strip() for name in text.categories], dtype=object)[text.codes]

    def hole_names(self, chosen: str | None = None) -> np.ndarray:
        """Of each row. One that names no hole is a hole of its own, called after its row."""
        column = self.find("hole", chosen)
        names = self.labels(column) if column else np.full(len(self), "", object)
        names[names == ""] = [f"row {row}" for row in self.rows[names == ""]]
        return names

    def cells(self, column: str) -> Cells:
        series = self.frame[column]
        if pd.api.types.is_numeric_dtype(series):
            values = series.to_numpy(float, na_value=np.nan)
            finite = np.where(np.isinf(values), np.nan, values)
            return Cells(finite, np.zeros(len(values), np.int8), np.isinf(values))
        text = self.text(column)
        written = text.categories.to_numpy()
        values = np.array(pd.to_numeric(written, errors="coerce"), dtype=float)
        qualifier, is_text = np.zeros(len(written), np.int8), np.zeros(len(written), bool)
        self._check_points(column, written)
        odd = np.flatnonzero(~np.isfinite(values) | bool(self._decimal_marks[0]))
        plain = [written[index].strip() for index in odd]
        # Beside bare numbers of no stated unit, a percentage is on an unknown scale.
        unit = headers.grade_unit(column)
        signed = np.array([cell.endswith("%") for cell in plain], bool)
        if signed.any() and (unit or not any(map(_BARE.fullmatch, written))):
            plain = [cell.removesuffix("%") for cell in plain]
        tidied = [self._plain_numeral(cell, column) for cell in plain]
        values[odd] = pd.to_numeric(
            np.array([t.lstrip("<>") for t in tidied], object), errors="coerce"
        )
        values[odd[signed]] *= GRADES["percent"] / GRADES[unit or "percent"]
        values[np.isinf(values)] = np.nan
        qualifier[odd] = [t.startswith(">") - t.startswith("<") for t in tidied]
        is_text[odd] = np.isnan(values[odd]) & np.array([t != "" for t in tidied], bool)
        qualifier[is_text] = 0
        return Cells(values[text.codes], qualifier[text.codes], is_text[text.codes])

    def numbers(self, column: str) -> np.ndarray:
        """Plain numbers, and NaN for anything else."""
        cells = self.cells(column)
        return np.where(cells.qualifier == 0, cells.values, np.nan)

    def typed(self) -> pd.DataFrame:
        """The columns to write: a text file's numbers as numbers, but 007 and ids as text."""
        frame = self.frame.copy()
        ids = [*fits("hole", self.columns), *list(fits("spectrum", self.columns))[:1]]
        for column, kind in frame.dtypes.items():
            if isinstance(kind, pd.CategoricalDtype) or (
                self.geometry is None and kind.name == "object"
            ):
                text, cells = self.labels(column), self.cells(column)
                is_id = headers.is_label(column) or column in ids
                is_text = is_id or cells.is_text.any() or cells.qualifier.any()
                if is_text or any(re.match(r"0\d", each) for each in self.text(column).categories):
                    frame[column] = np.where(text == "", np.array(None), text)
                else:
                    frame[column] = cells.values
        return frame

    def _check_points(self, column: str, written: np.ndarray) -> None:
        """Refuse 850 beside 1.250, unless the table or its separator shows what a point means."""
        commas, points = self._decimal_marks
        is_settled = column in commas | points or bool(commas) != bool(points)
        if self.separator in ("", ",") or is_settled:
            return
        grouped = [cell for cell in written if _POINT_GROUPED.fullmatch(cell)]
        is_mixed = any(c.endswith("0") for c in grouped) and any(
            re.fullmatch(r"\d{2,3}", cell) for cell in written
        )
        if grouped and (self.separator == ";" or is_mixed):
            raise InputError(
                f"'{grouped[0]}' in column '{column}' of '{self.name}' could have a decimal point "
                "or a thousands separator. Save the table without thousands separators, or with "
                "commas between its columns."
            )

    def _plain_numeral(self, cell: str, column: str) -> str:
        if angle := _ANGLE.fullmatch(cell.replace(",", ".")):
            return _degrees(angle)
        cell = unicodedata.normalize("NFKC", cell).translate(_TIDY)  # full-width digits too
        commas, points = self._decimal_marks
        # A column settles its own decimal mark where it can, and follows the table where not.
        comma = column in commas or (bool(commas) and not points)
        if not comma and _COMMA_GROUPED.fullmatch(cell):
            if column not in points and (commas or not points):
                raise InputError(
                    f"'{cell}' in column '{column}' of '{self.name}' could have a decimal comma or "
                    "a thousands separator. Save the table without thousands separators."
                )
            return cell.replace(",", "")
        if _COMMA_DECIMAL.fullmatch(cell) or (
            comma and column not in points and _POINT_GROUPED.fullmatch(cell)
        ):
            return cell.replace(".", "").replace(",", ".")
        return cell

    @cached_property
    def _decimal_marks(self) -> tuple[set[str], set[str]]:
        """The columns that surely use a decimal comma, and those that surely use a point."""
        written = {
            column: "\n".join(self.text(column).categories)
            for column in self.columns
            if not pd.api.types.is_numeric_dtype(self.frame[column])
        }
        commas, points = (
            {
                column
                for column, cells in written.items()
                if mark.search(cells) and sure.search(cells)
            }
            for mark, sure in ((_ANY_COMMA, _SURE_COMMA), (_ANY_POINT, _SURE_POINT))
        )
        if self.separator:  # the reader took these for plain decimals
            points |= set(self.frame.select_dtypes("float"))
        if self.separator == ";" and not points:
            commas |= {column for column, cells in written.items() if re.search(r"\d,\d", cells)}
        return commas, points
