"""Say which settings a filter used, and warn of those that are probably a mistake."""

from datetime import datetime

import numpy as np

from ..feedback import log
from ..grids.kinds import is_named_tmi, is_reduced, kind_of
from .filters import Filters, Settings
from .frames import Frame
from .mainfield import main_field

OLD_SURVEY = datetime(1980, 1, 1)
TOLERATED = 2  # degrees by which the field may be wrong, before a map shows it
SUSPECT = 15  # degrees between the given field and the Earth's
LOW_LATITUDE = 20  # degrees of inclination
DEEPEST = 10  # cells of downward continuation
USED_BY = {
    "height": ("upward", "downward", "residual", "edges"),
    "wavelength": ("lowpass", "highpass", "bandpass"),
    "inclination": ("rtp", "rte"),
}


def advise(filters: Filters, names: list[str]) -> None:
    rows, columns = spacing = filters.frames.middle.spacing
    log.info("'%s' has cells of %.4g x %.4g m.", filters.layer.name, columns, rows)
    width = (spacing * filters.layer.grid.shape[1:]).min()
    if {"upward", "residual", "edges"} & set(names) and filters.height > width / 4:
        log.warning(
            "The height of %g m is large for a grid that is %.0f m wide. The result depends on "
            "the field outside the grid, which is not known.",
            filters.height,
            width,
        )
    if any(name.endswith("pass") for name in names) and filters.wavelength < 2 * spacing.min():
        log.warning(
            "The grid holds no wave as short as %g m. The wavelength is in metres, and should be "
            "at least two cells.",
            filters.wavelength,
        )
    if "downward" in names and filters.depth > DEEPEST * filters.cell:
        log.warning(
            "Continuing %g m down removes waves shorter than about twice that, which could not be "
            "made stable. For a sharper map, give a height of a few cells.",
            filters.depth,
        )
    if "edges" in names and is_named_tmi(filters.layer.name):
        names = [*names, "rtp"]
    _warn_of_unused(filters.settings, names)
    if filters.settings.to_pole or {"rtp", "rte"} & set(names):
        _advise_on_field(filters, filters.settings.to_pole or "rtp" in names)


def _warn_of_unused(settings: Settings, names: list[str]) -> None:
    """Someone who gives the field's direction with a tilt expects that of the reduced grid."""
    used = {*names, *["rtp"] * settings.to_pole}
    for setting, users in USED_BY.items():
        if getattr(settings, setting) is not None and not used & set(users):
            log.warning(
                "%s has no effect, as it is only for %s.%s",
                setting.upper(),
                ", ".join(users),
                " To reduce to the pole first, set TO_POLE." * ("rtp" in users),
            )


def _advise_on_field(filters: Filters, is_to_pole: bool) -> None:
    settings, frame = filters.settings, filters.frames.middle
    angles = filters.angles(frame)
    is_given = None not in (settings.inclination, settings.declination)
    log.info(
        "The field has an inclination of %.1f° and a declination of %.1f° from %s north%s.",
        *angles,
        "true" if frame.place else "grid",
        "" if is_given else f", at the middle of the grid in {filters.date.year} (IGRF)",
    )
    if kind_of(filters.layer.name) == "gravity" or is_reduced(filters.layer.name):
        log.warning(
            "By its name, '%s' is gravity or is already reduced. Reduce only a total magnetic "
            "field, or the anomalies will move away from their sources.",
            filters.layer.name,
        )
    if is_to_pole and abs(angles[0]) < LOW_LATITUDE:
        log.warning(
            "So near the magnetic equator, bodies that strike north give almost no anomaly, and "
            "no filter can restore them. Expect weak streaks to the north and south of each "
            "high. Compare the result with the analytic signal."
        )
    if not frame.place:
        return
    earth = main_field(*frame.place, filters.date)
    if _apart(frame, angles, earth) > SUSPECT:
        log.warning(
            "The Earth's field at this place has an inclination of %.0f° and a declination of "
            "%.0f°. Check the angles that you gave. Inclination is negative south of the magnetic "
            "equator.",
            *earth,
        )
    drift = _apart(frame, earth, main_field(*frame.place, OLD_SURVEY))
    if settings.inclination is None and not settings.date and drift > TOLERATED:
        log.warning(
            "Today's field was used, but here it has turned by %.0f° since %d. For an older "
            "survey, give its date.",
            drift,
            OLD_SURVEY.year,
        )


def _apart(frame: Frame, first: tuple[float, float], second: tuple[float, float]) -> float:
    """The degrees between two directions."""
    cosine = frame.direction(*first) @ frame.direction(*second)
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))
