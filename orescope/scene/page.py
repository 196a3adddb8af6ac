"""Write the parts of a 3D view as one HTML file, with plotly.js inside it."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..feedback import log
from ..report.page import rendered
from .parts import GROUND, Drawn, Part, Space, bounds

MAILABLE = 20e6  # bytes
# Plotly finds the hovered vertex from a 16-bit length along its line, so a line is kept short.
LINE_VERTICES = 3000


def write_page(path: Path, title: str, parts: list[Part], space: Space) -> None:
    from plotly.offline import get_plotlyjs

    whole, near = _boxes(parts)
    # A graphics card's numbers hold a northing only to half a metre.
    origin = np.r_[whole.mean(axis=0)[:2].round(-2), 0]
    groups: dict[str, dict[int, Part]] = {}
    for index, part in enumerate(parts):
        groups.setdefault(part.group, {})[index] = part
    view = {
        "origin": origin.tolist(),
        "unit": space.unit,
        "whole": (whole - origin).T.tolist(),
        "near": (near - origin).T.tolist(),
        "facts": [None if part.facts is None else _columns(part.facts) for part in parts],
        "traces": [
            trace | {"meta": {"part": index, "rows": _pointed(drawn, rows)}}
            for index, part in enumerate(parts)
            for drawn in part.drawn
            for trace, rows in _traces(part, drawn, drawn.xyz - origin)
        ],
    }
    page = rendered(
        Path(__file__).with_name("page.html"),
        title=title,
        groups=groups,
        view=view,
        is_cropped=not np.allclose(whole, near, rtol=0),
        crs=space.crs.name if space.crs else "Mine grid",
        plotly=get_plotlyjs(),
    )
    path.write_text(page, "utf-8")
    log.info("The view takes %.1f MB.", (size := path.stat().st_size) / 1e6)
    if size > MAILABLE:
        log.warning("That may be too much for e-mail. Composites take less room than intervals.")


def _boxes(parts: list[Part]) -> tuple[np.ndarray, np.ndarray]:
    """Around everything; and around the subject, if far holes would dwarf it."""
    solid = [part for part in parts if part.group != GROUND]
    whole = _grown(bounds(solid), 0.05, parts)
    if not (subjects := [part for part in parts if part.is_subject]):
        return whole, whole
    near = _grown(bounds(subjects), 0.12, parts)
    return whole, near if np.ptp(near, axis=0).max() < 0.7 * np.ptp(whole, axis=0).max() else whole


def _grown(box: np.ndarray, share: float, parts: list[Part]) -> np.ndarray:
    """Wider by a share of its size, and as tall as all that lies within it in plan."""
    margin = share * max(np.ptp(box, axis=0).max(), 1)
    low, high = box[:, :2] + [[-margin], [margin]]
    xyz = np.concatenate([part.points for part in parts])
    z = xyz[((xyz[:, :2] >= low) & (xyz[:, :2] <= high)).all(axis=1), 2]
    return np.array([[*low, z.min() - margin / 4], [*high, z.max() + margin / 4]])


def _traces(
    part: Part, drawn: Drawn, xyz: np.ndarray
) -> Iterator[tuple[dict[str, Any], np.ndarray | None]]:
    """As plotly takes them, each with the row of facts of its vertices."""
    colour, size, rows = part.colour, float(drawn.size), drawn.rows
    if drawn.kind == "lines":
        assert rows is not None
        starts = np.flatnonzero(np.diff(rows)) + 1
        cuts = starts[np.unique(starts // LINE_VERTICES, return_index=True)[1][1:]]
        for points, own in zip(np.split(xyz, cuts), np.split(rows, cuts), strict=True):
            gaps = np.flatnonzero(np.diff(own)) + 1
            style = {"type": "scatter3d", "mode": "lines", "line": {"color": colour, "width": size}}
            yield style | _axes(np.insert(points, gaps, np.nan, 0)), np.insert(own, gaps, own[gaps])
    elif drawn.kind == "mesh":
        assert drawn.faces is not None
        corners = dict(zip("ijk", map(_packed, drawn.faces.T), strict=True))
        yield {"type": "mesh3d", "color": colour, "opacity": size} | _axes(xyz) | corners, rows
    else:
        style = {"type": "scatter3d", "mode": "markers", "marker": {"color": colour, "size": size}}
        if drawn.names is not None:
            # Plotly reads tags such as <b> in a label. A space of no width keeps them as text.
            text = [str(name).replace("<", "<\u200b") for name in drawn.names]
            font = {"size": 7 + 2 * size, "color": "#1c2328"}
            style |= {"mode": "markers+text", "text": text, "textfont": font}
        yield style | _axes(xyz), rows


def _pointed(drawn: Drawn, rows: np.ndarray | None) -> dict[str, Any] | None:
    is_see_through = drawn.kind == "mesh" and drawn.size < 1
    return None if rows is None or drawn.is_inert or is_see_through else _packed(rows)


def _axes(xyz: np.ndarray) -> dict[str, Any]:
    return dict(zip("xyz", map(_packed, xyz.T), strict=True))


def _packed(values: np.ndarray) -> dict[str, Any]:
    """For the page to unpack as a typed array. Whole numbers are never negative here."""
    kind = "f4" if values.dtype.kind == "f" else "u2" if values.max(initial=0) < 2**16 else "u4"
    data = base64.b64encode(np.ascontiguousarray(values, f"<{kind}").tobytes()).decode()
    return {"dtype": kind, "bdata": data}


def _columns(facts: pd.DataFrame) -> list[dict[str, Any]]:
    columns = []
    for heading, cells in facts.items():
        if cells.dtype.kind == "f":
            columns.append({"heading": heading, "values": _packed(cells.to_numpy())})
        else:
            codes, names = pd.factorize(cells.fillna(""))
            columns.append({"heading": heading, "values": _packed(codes), "names": [*names]})
    return columns
