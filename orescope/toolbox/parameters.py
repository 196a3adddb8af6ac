"""A tool's parameter, and the check of the value that a caller gives for it."""

import numbers
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..feedback import InputError

ABOVE_ZERO = 1e-6


@dataclass(frozen=True)
class Parameter:
    kind: str
    label: str  # with its unit
    default: Any = None
    least: float | None = None
    most: float | None = None
    choices: tuple[str, ...] = ()
    parent: str = ""  # the table that a field belongs to
    shape: str = ""  # of a layer's features: "points", "lines", "polygons" or "any"
    files: str = ""  # a file dialog's filter
    series: str = ""  # a pattern of the rasters in a folder that each run replaces as a whole
    is_list: bool = False
    is_output: bool = False
    is_skipped: bool = False  # an output that the dialog leaves out until it is asked for
    is_advanced: bool = False
    is_needed: bool = False
    is_placed: bool = False

    @property
    def advanced(self) -> Any:
        """The same parameter, under Advanced in the dialog."""
        return replace(self, is_advanced=True)

    @property
    def placed(self) -> Any:
        """The same table, with parameters that say which of its columns hold positions."""
        return replace(self, is_placed=True)

    def checked(self, name: str, value: Any) -> Any:
        """The value as the tool takes it: paths as paths, and one item as a list of one."""
        if self.is_list and value is not None:
            is_one = isinstance(value, str | dict) or hasattr(value, "columns")
            given = [value] if is_one or not isinstance(value, Iterable) else value
            value = [self._item(name, each) for each in given] or None
        elif value is not None:
            value = self._item(name, value)
        if value is None and self.is_needed:
            raise InputError(f"{self.label} ({name}) is needed.")
        return self.default if value is None else value

    def _item(self, name: str, value: Any) -> Any:
        def refusal(remedy: str) -> InputError:
            shown = value if isinstance(value, str | numbers.Real) else f"a {type(value).__name__}"
            return InputError(f"{self.label} ({name}) cannot be '{shown}'. {remedy}")

        is_path = isinstance(value, str | os.PathLike)
        if self.is_output or self.kind in ("file", "folder"):
            if not is_path:
                raise refusal("Give a path.")
            return Path(value) if value else None
        match self.kind:
            case "table" | "raster":
                if (source := _source(self.kind, value, name)) is None and not is_path:
                    raise refusal(f"Give the path of a {self.kind}.")
                return (value or None) if is_path else source
            case "choice" if value not in self.choices:
                raise refusal(f"Choose one of: {', '.join(self.choices)}.")
            case "flag" if value not in (True, False):
                raise refusal("Give True or False.")
            case "text" | "expression" | "field" if not isinstance(value, str):
                raise refusal("Give text.")
            case "number" | "count":
                if not self._holds(value):
                    raise refusal(f"Give a {self.numbers}.")
                return int(value) if self.kind == "count" else float(value)
            case "extent" | "point":
                size = 4 if self.kind == "extent" else 2
                parts = list(value) if isinstance(value, Iterable) else []
                if len(parts) != size or not all(map(self._holds, parts)):
                    raise refusal(
                        "Give (west, south, east, north)." if size > 2 else "Give (x, y)."
                    )
                return [float(part) for part in parts]
        return value

    def _holds(self, value: Any) -> bool:
        return (
            isinstance(value, numbers.Real)
            and abs(number := float(value)) < float("inf")
            and (self.least is None or number >= self.least)
            and (self.most is None or number <= self.most)
            and (self.kind != "count" or number.is_integer())
        )

    @property
    def numbers(self) -> str:
        """Those that it takes, in words."""
        low = "" if self.least is None else f" from {self.least:g}"
        return (
            ("whole number" if self.kind == "count" else "number")
            + (" over 0" if self.least == ABOVE_ZERO else low)
            + ("" if self.most is None else f" up to {self.most:g}")
        )


def _source(kind: str, value: Any, name: str) -> Any:
    """From a frame, or from QGIS's description of a layer. Each reader loads only if it is used."""
    if kind == "raster":
        from ..io.rasters import RasterSource

        source = RasterSource(**value) if isinstance(value, dict) else value
        return source if isinstance(source, RasterSource) else None
    from ..data.table import Table
    from ..io.tables import TableSource, read_table

    if hasattr(value, "columns"):
        return read_table(value, name)
    source = TableSource(**value) if isinstance(value, dict) else value
    return source if isinstance(source, TableSource | Table) else None
