"""Surpac's wireframes: the triangles of a .dtm file, on the points of a .str file."""

import re
from pathlib import Path

import numpy as np

from ..feedback import InputError, check_file
from .unread import unread

MAX_BYTES = 1024**3
_TRIANGLE = re.compile(rb"^ *\d+ *, *(\d+) *, *(\d+) *, *(\d+)", re.M)


def read_surpac(path: Path) -> dict[str, np.ndarray]:
    """By object. `path` is either file of the pair."""
    dtm = _of_pair(path, ".dtm")
    content = _ascii(dtm)
    named = Path(content.split(b",", 1)[0][:255].decode(errors="replace").replace("\\", "/")).name
    points, is_break = _points(_of_pair(dtm, ".str", named))
    _, *objects = re.split(rb"^ *OBJECT *, *(\d+).*", content, flags=re.M)
    if objects and not re.search(rb"^ *END\W*\Z", objects[-1][-200:], re.M):
        raise InputError(f"'{dtm.name}' is cut short. Copy it again.")
    meshes: dict[str, list[np.ndarray]] = {}
    for number, body in zip(objects[::2], objects[1::2], strict=True):
        faces = np.array(_TRIANGLE.findall(body), float).reshape(-1, 3) - 1
        if ((faces < 0) | (faces >= len(points))).any() or is_break[faces.astype(int)].any():
            raise InputError(
                f"'{dtm.name}' uses points that its string file does not have, as if that was "
                "edited later. Save the wireframe again in Surpac, and copy both files."
            )
        meshes.setdefault(f"{dtm.stem} {int(number)}", []).append(points[faces.astype(int)])
    return {name: np.concatenate(parts) for name, parts in meshes.items()}


def _of_pair(path: Path, suffix: str, named: str = "") -> Path:
    beside = {each.name.casefold(): each for each in path.parent.iterdir()}
    for name in (path.stem + suffix, named):
        if (found := beside.get(name.casefold())) and found.suffix.lower() == suffix:
            return found
    raise InputError(
        f"'{path.stem}{suffix}' is not beside '{path.name}'. A Surpac wireframe needs both files."
    )


def _ascii(path: Path) -> bytes:
    check_file(path, MAX_BYTES, "a wireframe", "Simplify it.")
    if b"\0" in (content := path.read_bytes()):
        raise unread(path, "a binary Surpac file", "Surpac", "save it as text, or export DXF")
    return b"\n".join(content.splitlines())


def _points(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """After the title and the axis, each line is a string's number, north, east and up.

    Number 0 is a break between strings, and triangles count those lines too.
    """
    lines = [line for line in _ascii(path).splitlines()[2:] if line.strip(b" \t\x1a")]
    try:
        rows = np.array([line.split(b",", 4)[:4] for line in lines], float).reshape(len(lines), 4)
    except ValueError as error:
        raise InputError(
            f"'{path.name}' has a line that is not a string number and three coordinates. Save it "
            "again in Surpac."
        ) from error
    return rows[:, [2, 1, 3]], rows[:, 0] == 0
