"""One self-contained HTML page: the verdict, then plots and tables, then the settings."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from .. import __version__

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MOST_ROWS = 300


def written(value: Any) -> str:
    """A cell as a reader wants it: three or four figures, and a dash for nothing."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(written, value))
    if value is None or pd.isna(value):
        return "–"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        value = float(value)
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{3 if abs(value) < 1 else 4}g}"
    return str(value)


class Report:
    def __init__(self, title: str, verdict: str, settings: dict[str, Any]) -> None:
        self.title, self.verdict, self.settings = title, verdict, settings
        self.parts: list[tuple[str, Any]] = []

    def section(self, heading: str, text: str = "") -> None:
        self.parts.append(("heading", heading))
        self.text(text)

    def page(self, heading: str) -> None:
        """A section that starts a new sheet when printed."""
        self.parts.append(("page", heading))

    def text(self, text: str) -> None:
        if text:
            self.parts.append(("text", text))

    def caution(self, text: str) -> None:
        self.parts.append(("caution", text))

    def table(self, rows: pd.DataFrame | Sequence[dict[str, Any]]) -> None:
        frame = pd.DataFrame(rows)
        cells = frame.head(MOST_ROWS).astype(object).to_numpy()
        numeric = [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]
        self.parts.append(("table", (list(frame.columns), numeric, cells)))
        if len(frame) > MOST_ROWS:
            self.text(f"The first {MOST_ROWS} of {len(frame):,} rows are shown.")

    @contextmanager
    def figure(
        self, caption: str, columns: int = 1, rows: int = 1, height: float = 3.4
    ) -> Iterator[list[Any]]:
        """Yield axes to draw on. Text stays text in the picture, so any script shows."""
        import matplotlib
        from matplotlib.figure import Figure
        from matplotlib.rcsetup import cycler

        style: Any = {
            "svg.fonttype": "none",
            "svg.hashsalt": "orescope",
            "text.parse_math": False,
            "font.size": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.formatter.useoffset": False,
            "axes.formatter.limits": (-5, 8),
            "axes.prop_cycle": cycler(color=COLOURS),
            "legend.frameon": False,
        }
        with matplotlib.rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure((9.5 if columns > 1 else 7, height * rows), layout="constrained")
            yield list(figure.subplots(rows, columns, squeeze=False).ravel())
            picture = io.BytesIO()
            figure.savefig(picture, format="svg", metadata={"Date": None}, dpi=130)
        self.parts.append(("figure", (base64.b64encode(picture.getvalue()).decode(), caption)))

    def save(self, path: Path) -> None:
        environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        environment.filters["written"] = written
        template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
        path.write_text(template.render(vars(self), version=__version__), "utf-8")
