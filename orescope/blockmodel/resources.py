"""Which blocks of another program's model its authors put in the Mineral Resource."""

import re

import numpy as np

from ..data import headers
from ..data.table import Table
from ..feedback import log

UNCLASSIFIED = 4  # the code of confidence of a block that counts, where no finer class is known
RESOURCE = {0: "unsupported", UNCLASSIFIED: "in the resource"}
_HEADING = re.compile(r"(?P<sure>res(ource)?|jorc)?(cat(egory|egoria)?|class(ification)?)")
_NAMED = re.compile(r"(?i)mea(s\w*)?|mes|medid\w+|ind(ic\w*)?|inf(er\w*)?|探明|控制|推断")
# These count only beside those, as `Med` may be medium. A reserve is a part of the resource.
_BESIDE = re.compile(r"(?i)med|prov(e[dn]|ad\w+)?|prob(ad\w+|ables?)?")


def in_resource(table: Table) -> np.ndarray | None:
    """A code of `RESOURCE` for each row, if a column has Measured, Indicated or Inferred blocks.

    Under a heading such as RESCAT, those may be written as 1, 2 and 3.
    """
    for column in table.columns:
        if not (heading := _HEADING.fullmatch(headers.key(column))):
            continue
        text = table.text(column)
        cells = [cell.strip(" .") for cell in text.categories]
        is_in = np.array([bool(_NAMED.fullmatch(cell)) for cell in cells])
        is_in |= is_in.any() & np.array([bool(_BESIDE.fullmatch(cell)) for cell in cells])
        is_in = is_in[text.codes] | (
            bool(heading["sure"]) & np.isin(table.numbers(column), [1, 2, 3])
        )
        if is_in.any():
            log.info(
                f"By '{column}', {(~is_in).sum():,} of the {len(table):,} rows are not Measured, "
                "Indicated or Inferred. Their grades are kept, but count as unsupported."
            )
            return is_in * UNCLASSIFIED
    return None
