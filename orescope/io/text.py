"""Read a file of text, in whatever encoding it was saved."""

import re
from pathlib import Path
from typing import TextIO

import chardet

from ..feedback import InputError, check_file, log, some

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
GUESSED = ["gb18030", "cp1252", "cp1251"]
MAX_TEXT_BYTES = 2 * 1024**3
PART = 2**20  # bytes


def read_text(path: Path, name: str, encoding: str | None = None, quiet: bool = False) -> str:
    with open_text(path, name, encoding, quiet) as file:
        return file.read()


def open_text(path: Path, name: str, encoding: str | None = None, quiet: bool = False) -> TextIO:
    """Unicode is known by itself. Other text is in `encoding`, or else in a guessed one."""
    check_file(path, MAX_TEXT_BYTES, "a text table", "Split it.")
    sample, allowed = _sample(path), UNICODE + ([encoding] if encoding else GUESSED)
    try:
        found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=allowed)
        with path.open(encoding=(read_as := str(found["encoding"]))) as file:
            while file.read(PART):  # to fail now, if any of it is in another encoding
                pass
    except (ValueError, LookupError) as error:
        raise InputError(
            f"'{name}' is not readable text{f' in {encoding}' if encoding else ''}. Save it as CSV "
            "in UTF-8 from the program that made it, or set ENCODING to its own, such as cp1250."
        ) from error
    if not (encoding or quiet or read_as.lower().startswith(("utf", "ascii"))):
        log.warning(
            "'%s' is not in UTF-8, and is guessed to be in %s. It then holds: %s. If that is "
            "garbled, set ENCODING.",
            name,
            read_as,
            some((cell[:40] for cell in sample.decode(read_as, "replace").splitlines()), 5),
        )
    return path.open(encoding=read_as)


def _sample(path: Path) -> bytes:
    """The cells that are not ASCII. A table's few words would be lost among its numbers."""
    with path.open("rb") as file:
        if 0 in (start := file.read(1000)):  # bytes cannot be cut into cells in UTF-16
            return start
        file.seek(0)
        parts = iter(lambda: file.read(PART) + file.readline(), b"")
        lines = (line for part in parts if not part.isascii() for line in part.splitlines())
        cells = (
            cell for line in lines if not line.isascii() for cell in re.split(rb"[,;\t]", line)
        )
        return b"\n".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))
