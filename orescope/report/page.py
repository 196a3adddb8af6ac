"""One self-contained HTML page: the verdict, the map or section, statistics, and the settings."""

import base64
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from .. import __version__
from ..data.rounding import significant
from ..feedback import log

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MOST_ROWS = 300
_FIGURE = r"[-+]?[\d.,]+(e[-+]\d+)?%?|–|"  # a column of these is set to the right


def written(value: Any) -> str:
    """A cell as a reader wants it: three figures, and a dash for nothing."""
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
        if abs(value) >= 1000 or not 1e-6 < abs(value) < np.inf:
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.3g}"
        return rounded(value)
    return str(value)


def rounded(value: float, figures: int = 3) -> str:
    """An estimate to its significant figures, with no exponent: 12,300 or 0.0457."""
    text = np.format_float_positional(float(value) + 0.0, figures, fractional=False, trim="-")
    return f"{float(text):,.0f}" if abs(float(text)) >= 1000 else text


def _scaled(value: float, figures: int, small: str, large: str, large_from: float = 1e6) -> str:
    """In the large unit, which is a million of the small one, from `large_from` upward."""
    value = significant(value, figures)
    value, unit = (value / 1e6, large) if abs(value) >= large_from else (value, small)
    return f"{rounded(value, figures)} {unit}"


def weight(tonnes: float, figures: int = 3) -> str:
    """As 12.3 Mt, or 457,000 t."""
    return _scaled(tonnes, figures, "t", "Mt")


def area(square_metres: float, figures: int = 3) -> str:
    """As 0.25 km², or 4,570 m²."""
    return _scaled(square_metres, figures, "m²", "km²", large_from=1e5)


def volume(cubic_metres: float, figures: int = 3) -> str:
    """As 12.3 million m³, or 457,000 m³."""
    return _scaled(cubic_metres, figures, "m³", "million m³")


def distance(metres: float, figures: int = 2) -> str:
    """As 12 km, or 80 m."""
    metres = significant(metres, figures)
    value, unit = (metres / 1000, "km") if metres >= 1000 else (metres, "m")
    return f"{rounded(value, figures)} {unit}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """As 1 hole, or 1,200 holes."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def titled(name: str) -> str:
    """A column's or a setting's name as a heading: `total_depth` is Total depth."""
    return name.replace("_", " ").capitalize()


class Standing(StrEnum):
    """How far a result can be trusted. The page and the results panel show each in its own way."""

    PLAIN = "plain"  # a description, which no test judges
    GOOD = "good"
    DOUBTFUL = "doubtful"
    FAILED = "failed"

    def log(self, verdict: str) -> None:
        """What is doubtful or has failed is a warning."""
        (log.info if self in (Standing.PLAIN, Standing.GOOD) else log.warning)("%s", verdict)


class Verdict(str):
    """Sentences that know their standing. Empty ones are left out."""

    standing: Standing

    def __new__(cls, *sentences: str, standing: Standing = Standing.PLAIN) -> Self:
        verdict = super().__new__(cls, " ".join(filter(None, sentences)))
        verdict.standing = standing
        return verdict

    def log(self) -> None:
        self.standing.log(self)


class Report:
    """The verdict is two or three sentences that a manager can act on. Draw the map first."""

    def __init__(
        self,
        title: str,
        verdict: str,
        settings: dict[str, Any],
        standing: Standing | None = None,
    ) -> None:
        self.title, self.verdict, self.settings = title, verdict, settings
        self.standing = standing or getattr(verdict, "standing", Standing.PLAIN)
        self.parts: list[tuple[str, Any]] = []
        self._opening: Callable[[], None] | None = None

    def open_with(self, draw: Callable[..., None], *given: Any, **named: Any) -> None:
        """Put the picture of `draw(report, ...)` under the verdict, if the page is ever saved."""
        self._opening = partial(draw, self, *given, **named)

    def log(self) -> None:
        """The verdict and the cautions, for those who ask for no report."""
        self.standing.log(self.verdict)
        for caution in (text for kind, text in self.parts if kind == "caution"):
            log.warning("%s", caution)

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
        if text:
            self.parts.append(("caution", text))

    def table(self, rows: pd.DataFrame | Sequence[dict[str, Any]]) -> None:
        frame = pd.DataFrame(rows)
        cells = frame.head(MOST_ROWS).astype(object).to_numpy()
        numeric = [all(re.fullmatch(_FIGURE, written(cell)) for cell in each) for each in cells.T]
        self.parts.append(("table", (list(frame.columns), numeric, cells)))
        if len(frame) > MOST_ROWS:
            self.text(f"The first {MOST_ROWS} of {len(frame):,} rows are shown.")

    @contextmanager
    def figure(
        self, caption: str, columns: int = 1, rows: int = 1, height: float = 3.4
    ) -> Iterator[list[Any]]:
        """Yield axes to draw on. Text stays text in the picture, so any script shows."""
        import matplotlib
        from matplotlib.backends.backend_svg import FigureCanvasSVG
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
            figure = Figure((9.5 if columns > 1 else 7, height * rows), 130, layout="constrained")
            yield list(figure.subplots(rows, columns, squeeze=False).ravel())
            picture = io.BytesIO()
            if figure.legends:  # beside a map to scale, one can push labels off the picture
                figure.savefig(picture, format="svg", metadata={"Date": None}, bbox_inches="tight")
            else:  # `savefig` would draw it twice
                FigureCanvasSVG(figure).print_svg(picture, metadata={"Date": None})
        self.parts.append(("figure", (base64.b64encode(picture.getvalue()).decode(), caption)))

    @contextmanager
    def panels(self, caption: str, count: int, columns: int, height: float) -> Iterator[list[Any]]:
        """As `figure`, with `count` axes in as many rows as they need."""
        with self.figure(caption, columns, -(-count // columns), height) as plots:
            for spare in plots[count:]:
                spare.remove()
            yield plots[:count]

    def save(self, path: Path) -> None:

        if self._opening:
            rest, self.parts = self.parts, []
            self._opening()
            self.parts, self._opening = self.parts + rest, None
        path.write_text(rendered(Path(__file__).with_name("page.html"), **vars(self)), "utf-8")


def rendered(template: Path, **values: Any) -> str:
    """Users' text stays text."""
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["written"] = written
    return environment.from_string(template.read_text("utf-8")).render(values, version=__version__)
