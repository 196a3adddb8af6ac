"""The base of dataclasses whose arrays are the columns of one table."""

from dataclasses import fields, replace
from typing import Any, Self

import numpy as np


class Columns:
    def __getitem__(self: Any, rows: np.ndarray) -> Self:
        """Those rows of every array. The other fields stay as they are."""
        held = ((each.name, getattr(self, each.name)) for each in fields(self))
        return replace(self, **{name: c[rows] for name, c in held if isinstance(c, np.ndarray)})
