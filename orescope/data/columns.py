"""The base of dataclasses whose arrays are the columns of one table."""

from dataclasses import fields, replace
from typing import Any, ClassVar, Self

import numpy as np


class Columns:
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __getitem__(self, rows: np.ndarray | slice | list[int]) -> Self:
        """Those rows of every array. The other fields stay as they are."""
        held = ((each.name, getattr(self, each.name)) for each in fields(self))
        return replace(self, **{name: c[rows] for name, c in held if isinstance(c, np.ndarray)})
