"""A CRS's unit, the place that it is meant for, and how true its lengths are there."""

from functools import lru_cache

import numpy as np
from pyproj import CRS, Transformer
from pyproj.crs import GeographicCRS

from ..feedback import InputError

MINE_GRID_IN_FEET = (
    'LOCAL_CS["Mine grid (feet)",UNIT["foot",0.3048],AXIS["E",EAST],AXIS["N",NORTH]]'
)
MOST_STRETCH = 0.02  # of lengths. Most countries' own projections stay within it.


def unit_length(crs: CRS | None) -> float:
    """The metres in a unit of elevation, and of a projected map whatever its scale.

    A mine grid with no CRS is in metres, and so are the elevations of a map in degrees.
    """
    return 1.0 if not crs or crs.is_geographic else float(crs.axis_info[0].unit_conversion_factor)


def unit_name(metres: float) -> str:
    return {1.0: "m", 0.3048: "ft"}.get(round(metres, 4), "map units")


def same_crs(first: CRS | None, second: CRS | None) -> bool:
    """Compare by meaning, as one CRS has many names."""
    if first is None or second is None:
        return first is second
    return first.equals(second, ignore_axis_order=True) or (
        _epsg(first) is not None and _epsg(first) == _epsg(second)
    )


@lru_cache(64)
def _epsg(crs: CRS) -> int | None:
    """Searching for a CRS that has no code takes a third of a second."""
    return crs.to_epsg()


def middle_of(points: np.ndarray) -> np.ndarray:
    """(east, north), unmoved by a few stray points. NaN if no point is known."""
    known = points[:: len(points) // 10_000 + 1, :2]
    known = known[np.isfinite(known).all(axis=1)]
    return np.median(known, axis=0) if len(known) else np.full(2, np.nan)


def in_degrees(crs: CRS) -> CRS | None:
    """On the same datum. Its own geographic CRS may be in grads, as in France and Morocco."""
    own = crs.geodetic_crs
    if own is None or own.axis_info[0].unit_name.lower() == "degree":
        return own and own.to_2d()
    return GeographicCRS(own.name, own.datum)


def _to_degrees(crs: CRS) -> Transformer | None:
    degrees = in_degrees(crs)
    return Transformer.from_crs(crs, degrees, always_xy=True) if degrees else None


def degrees_outside(points: np.ndarray, crs: CRS) -> float:
    """How far they lie from the region that a CRS is meant for. Infinite, if off the Earth."""
    middle = middle_of(points)
    if not (moving := _to_degrees(crs)) or np.isnan(middle).any():
        return 0.0
    east, north = moving.transform(*middle)
    back = moving.transform(east, north, direction="INVERSE")
    if not (abs(north) <= 90 and abs(east) <= 360 and np.allclose(back, middle, 0, 1000)):
        return np.inf
    if meridian := crs.prime_meridian:
        east += np.degrees(meridian.longitude * float(meridian.unit_conversion_factor))
    # A CRS that is written out may have lost its region.
    if not (area := crs.area_of_use or ((code := crs.to_epsg()) and CRS(code).area_of_use)):
        return 0.0
    across = (
        0.0
        if (east - area.west) % 360 <= (area.east - area.west) % 360.001
        else min((area.west - east) % 360, (east - area.east) % 360)
    )
    return max(across * np.cos(np.radians(north)), area.south - north, north - area.north, 0)


def stretch(crs: CRS, points: np.ndarray) -> float:
    """By what share lengths on the map exceed those on the ground, in the worst direction."""
    if not (moving := _to_degrees(crs)) or not (earth := crs.get_geod()):
        return 0.0
    turns = np.linspace(0, np.pi, 8, endpoint=False)
    middle = middle_of(points)
    here = np.repeat([moving.transform(*middle)], len(turns), axis=0).T
    there = moving.transform(*(middle + 100 * np.c_[np.sin(turns), np.cos(turns)]).T)
    with np.errstate(divide="ignore"):
        shares = np.nan_to_num(100 * unit_length(crs) / earth.inv(*here, *there)[2] - 1)
    return float(shares[np.abs(shares).argmax()])


def _is_web_mercator(crs: CRS) -> bool:
    conversion = (crs.sub_crs_list or [crs])[0].coordinate_operation
    return bool(conversion and "Pseudo Mercator" in conversion.method_name)


def is_true_to_scale(crs: CRS, points: np.ndarray | None) -> bool:
    """Points far outside its region are on a mine grid that was only given this CRS."""
    if crs.is_geographic or _is_web_mercator(crs):
        return False
    return (
        points is None
        or abs(stretch(crs, points)) <= MOST_STRETCH
        or degrees_outside(points, crs) > 5
    )


def _check_scale(crs: CRS, source: str, points: np.ndarray | None) -> None:
    if not is_true_to_scale(crs, points):
        share = 0 if points is None else stretch(crs, points)
        size = f" Here they are {abs(share):.1%} too {'long' if share > 0 else 'short'}." * bool(
            share
        )
        raise InputError(
            f"'{source}' is in {crs.name}, whose lengths are not those on the ground.{size} Areas "
            "and tonnes would be wrong too. Reproject it to its UTM zone or a local projection."
        )


def metres_per_unit(crs: CRS | None, source: str, at: np.ndarray | None = None) -> float:
    """The length of one map unit. A mine grid with no CRS counts as metres.

    A CRS is refused if that length is not the length on the ground, near the points `at`.
    """
    if crs is None:
        return 1.0
    if crs.is_geographic:
        raise InputError(
            f"'{source}' is in degrees ({crs.name}), but distances need metres or feet. Reproject "
            "it to a projected CRS, such as its UTM zone; if its coordinates are already "
            "projected, assign it that CRS."
        )
    _check_scale(crs, source, at)
    return unit_length(crs)
