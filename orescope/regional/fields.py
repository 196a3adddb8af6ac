"""Derive the usual filters from those rasters that are plain magnetics or gravity."""

from collections.abc import Iterator
from typing import Any

from ..data.layer import Layer
from ..feedback import InputError, log, some
from ..grids.kinds import filters_in, kind_of

_SHARPER = ["residual", "vertical_derivative", "horizontal_gradient"]
USUAL = {"magnetics": ["rtp", *_SHARPER, "analytic_signal", "tilt"], "gravity": _SHARPER}


def wanted_filters(names: list[str]) -> dict[str, list[str]]:
    """By the name of each grid to filter. Those that the user has given are not made again."""
    wanted = {}
    for kind, usual in USUAL.items():
        own = [name for name in names if kind_of(name) == kind]
        plain = [name for name in own if filters_in(name) <= {"rtp"}]
        plain = [name for name in plain if not any(_comes_from(name, each) for each in plain)]
        for name in plain:
            family = [each for each in own if len(plain) == 1 or each.startswith(name)]
            given = {done for each in family for done in filters_in(each)}
            if left := [each for each in usual if each not in given]:
                wanted[name] = left
    return wanted


def _comes_from(name: str, other: str) -> bool:
    return name.startswith(other) and name[len(other) : len(other) + 1] in ("_", " ", "-")


def filtered(layer: Layer, names: list[str], earth: dict[str, Any]) -> Iterator[Layer]:
    """On the layer's own grid. A total magnetic field is first reduced to the pole.

    `earth` has what was given of the `inclination`, `declination` and `date`.
    """
    from ..geophysics.advice import advise  # these load numba
    from ..geophysics.filters import Filters, Settings, filtered_layers

    is_total_field = kind_of(layer.name) == "magnetics" and not filters_in(layer.name)
    settings = Settings(**earth, to_pole=True) if is_total_field else Settings()
    try:
        filters = Filters(layer, settings)
    except InputError as error:
        log.warning("No filters are made. %s", error)
        return
    is_given = None not in (settings.inclination, settings.declination)
    if is_total_field and not (is_given or filters.frames.middle.place):
        log.warning(
            "'%s' has no CRS that says where it is, so it cannot be reduced to the pole, and its "
            "anomalies may lie beside their sources. Assign its CRS, or give the inclination and "
            "the declination.",
            layer.name,
        )
        settings, names = Settings(), ["analytic_signal"] * ("analytic_signal" in names)
        filters = Filters(layer, settings)
    log.info("'%s' is taken as %s, and gives: %s.", layer.name, kind_of(layer.name), some(names))
    advise(filters, names)
    yield from filtered_layers(layer, names, settings)
