"""Which satellite a stack of bands came from, which band is which, and how its values are scaled.

An error's message is a cause, to follow the image's name.
"""

import re

import numpy as np

from ..data import spectra
from ..feedback import InputError
from .wavelengths import SENSORS


def _centres(table: str) -> dict[str, float]:
    return {name: float(nm) for name, nm in re.findall(r"(\w+)=(\d+)", table)}


CENTRES = {  # nm, by the band's name
    "sentinel2": _centres(f"{SENSORS['sentinel2']} 10=1375"),
    "landsat8": _centres(SENSORS["landsat8"]),
    "landsat7": _centres("1=485 2=560 3=660 4=835 5=1650 7=2220"),
    "aster": _centres(f"{SENSORS['aster']} 10=8300 11=8650 12=9100 13=10600 14=11300"),
}
TITLES = {
    "sentinel2": "Sentinel-2",
    "landsat8": "Landsat 8 or 9",
    "landsat7": "Landsat 4, 5 or 7",
    "aster": "ASTER",
}
STACKS = {  # as people stack them. Sorting files by name puts band 8A last.
    "sentinel2": [
        "1 2 3 4 5 6 7 8 8A 9 10 11 12",
        "1 2 3 4 5 6 7 8 9 10 11 12 8A",
        "1 2 3 4 5 6 7 8 8A 9 11 12",
        "1 2 3 4 5 6 7 8 9 11 12 8A",
        "2 3 4 5 6 7 8 8A 11 12",
        "2 3 4 5 6 7 8 11 12 8A",
        "2 3 4 5 6 7 8A 11 12",
        "2 3 4 8 11 12",
    ],
    "landsat8": ["1 2 3 4 5 6 7", "2 3 4 5 6 7"],
    "landsat7": ["1 2 3 4 5 6 7", "1 2 3 4 5 7"],
    "aster": ["1 2 3 4 5 6 7 8 9 10 11 12 13 14", "1 2 3 4 5 6 7 8 9", "10 11 12 13 14"],
}
MARKS = {  # in the names of a file and its bands
    "sentinel2": r"SENTINEL|MSIL[12]|\bS2[A-D]?\b|\bB0?8A\b|\bT\d\d[A-Z]{3} \d{8}T",
    "landsat8": r"\bL[CO]0?[89]\b|LANDSAT ?[89]|\bL[89]\b|\bOLI\b|\bST B10\b",
    "landsat7": r"\bL[ET]0?[457]\b|LANDSAT ?[457]|\bL[457]\b|\bETM\b|\bST B6\b",
    "aster": r"\bASTER\b|\bAST\b|\bB(AND)? ?0?3N\b",
}
COLOURS = {  # other names of bands, as catalogues have them
    "BLUE": 485.0,
    "GREEN": 560.0,
    "RED": 660.0,
    "NIR(08)?": 840.0,
    "SWIR ?16?": 1620.0,
    "SWIR ?22?": 2200.0,
}
QUALITY = r"\bSCL\b|\bQA PIXEL\b"
LEVEL_1, LEVEL_2 = 50_000, 1 / 2.75e-5  # the scales of Landsat's Collection 2
ADVANCED = "under the advanced parameters"


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.upper()).strip()


def band_numbers(names: list[str]) -> list[str] | None:
    """Such as "8A", or "" for a band of another kind. None, unless the names tell any."""
    pattern = r"(?:\bB(?:AND)? ?|IMAGEDATA|^(?=\d\d?[AN]?$))0?(\d\d?A?)N?\b"
    found = [re.findall(pattern, plain(name)) for name in names]
    numbers = [each[-1] if each else "" for each in found]
    told = [number for number in numbers if number]
    is_position = all(re.fullmatch(r"BAND ?\d+", plain(name)) for name in names) and numbers == [
        str(place + 1) for place in range(len(names))
    ]
    return numbers if 3 <= len(told) == len(set(told)) and not is_position else None


def colour_centres(names: list[str]) -> np.ndarray | None:
    """For bands that are called red, nir, swir1 and so on."""
    centres = [
        next((nm for colour, nm in COLOURS.items() if re.fullmatch(colour, plain(name))), np.nan)
        for name in names
    ]
    return np.array(centres) if np.isfinite(centres).sum() >= 3 else None


def marked_sensor(names: list[str]) -> str | None:
    text = " | ".join(map(plain, names))
    marked = [sensor for sensor, mark in MARKS.items() if re.search(mark, text)]
    return marked[0] if len(marked) == 1 else None


def nearest_sensor(centres: np.ndarray) -> str | None:
    """The one that has a band near each of these wavelengths."""
    known = centres[centres < 2600]
    misses = {
        sensor: np.abs(known[:, None] - list(own.values())).min(axis=1)
        for sensor, own in CENTRES.items()
    }
    best = min(misses, key=lambda sensor: misses[sensor].sum())
    return best if (misses[best] < 25).all() else None


def sensor_of(numbers: list[str] | None, sample: np.ndarray) -> str:
    """From the bands that a stack has, where only one satellite's stack would have them."""
    count, level = sample.shape[1], np.nanmedian(sample, axis=0)
    is_landsat = np.nanmedian(level) > 7000
    if numbers:
        told = set(numbers) - {""}
        if told & {"13", "14"}:
            return "aster"
        if "12" in told:
            return "sentinel2"
        if "6" not in told and {"1", "5", "7"} <= told:
            return "landsat7"
        if told == set("123456789") and not is_landsat:
            return "aster"
        if told == set("2348"):
            return "sentinel2"
        if is_landsat or (told <= set("1234567") and {"6", "7"} <= told):
            sixth = level[numbers.index("6")] if "6" in told else 0
            return "landsat7" if sixth > 38_000 else "landsat8"  # a temperature
    elif count == 7:
        return "landsat7" if level[5] > 38_000 else "landsat8"
    elif count in (10, 12, 13) and not is_landsat:
        return "sentinel2"
    elif count == 14:
        return "aster"
    raise InputError(f"its {count} bands could be those of several satellites. Choose its sensor")


def stacked_numbers(sensor: str, sample: np.ndarray) -> list[str]:
    """For bands with no names. Band 8A is told from the others by its likeness to band 8."""
    fitting = [each.split() for each in STACKS[sensor] if len(each.split()) == sample.shape[1]]
    if not fitting:
        raise InputError(
            f"its {sample.shape[1]} bands are no usual stack of {TITLES[sensor]}. List them in "
            f"order {ADVANCED}, such as 2, 3, 4, 8, 11, 12"
        )

    def unlikeness(numbers: list[str]) -> float:
        broad, narrow = (sample[:, numbers.index(each)] for each in ("8", "8A"))
        return float(np.nanmean(np.abs(broad - narrow)))

    return min(fitting, key=unlikeness) if len(fitting) > 1 else fitting[0]


def scale_of(
    sensor: str | None, bands: dict[str, np.ndarray], names: list[str], offset: float | None
) -> float:
    """The value of a reflectance of 1, from samples of the bands."""
    floors, values = _floors(bands), np.concatenate(list(bands.values()))
    top, floor = np.nanquantile(values, 0.98), min(floors.values())
    if top <= 2.5:
        return 1
    if top <= 255:
        raise InputError(
            "its values look like 8-bit counts, and the ratios and masks need reflectance. Use a "
            "surface reflectance product, such as AST_07XT or Landsat's Level 2. If they are "
            f"reflectance, give the scale {ADVANCED}"
        )
    if floor < 4000 or np.nanmedian(values) < 6500:
        return 1000 if sensor == "aster" and top <= 1100 else 10_000
    text = " | ".join(map(plain, names))
    if re.search(r"\bL1(TP|GT|GS)\b", text) or offset == -0.1:
        return LEVEL_1
    if re.search(r"\bSR\b|\bL2S[PR]\b", text) or offset == -0.2 or 6500 < floor < 8500:
        return LEVEL_2
    if floor < 6500 and floors.get("blue", np.inf) > 7500:  # the air brightens Level 1's blue
        return LEVEL_1
    raise InputError(
        f"its values could be Landsat's Level 1 or Level 2. Give the scale and offset {ADVANCED}: "
        "36363.6 and -0.2 for Level 2, or 50000 and -0.1 for Level 1"
    )


def offset_of(sensor: str | None, bands: dict[str, np.ndarray], scale: float) -> float:
    """The reflectance to add. Sentinel-2's constant shows in its darkest pixels."""
    for landsat, offset in ((LEVEL_1, -0.1), (LEVEL_2, -0.2)):
        if np.isclose(scale, landsat, 1e-3):
            return offset
    floors = _floors(bands)
    if sensor != "sentinel2" or not np.isclose(scale, 10_000) or min(floors.values()) < 800:
        return 0
    if floors.get("swir1", floors["nir"]) < 1300 and floors["red"] < 1800:
        return -0.1
    raise InputError(
        "it has no dark pixels, to show whether 1000 was added to its values, as in Sentinel-2 "
        f"products made since 25 January 2022. Set the offset {ADVANCED}: -0.1 if so, or else 0"
    )


def scaling_of(
    centres: np.ndarray,
    sample: np.ndarray,
    names: list[str],
    scale: float | None,
    offset: float | None,
) -> tuple[float | None, float | None]:
    """Fills in the scale and offset of a satellite's counts, whose bands have these `centres`."""
    bands = {
        role: sample[:, np.abs(centres - nm).argmin()]
        for role, nm in {"blue": 485, "red": 660, "nir": 840, "swir1": 1620}.items()
        if np.abs(centres - nm).min() < 40
    }
    sensor = nearest_sensor(centres) if len(centres) <= len(CENTRES["sentinel2"]) else None
    if not (sensor and {"red", "nir"} <= set(bands) and np.quantile(sample, 0.98) > 255):
        return scale, offset
    if not scale:
        scale = scale_of(sensor, bands, names, offset)
        if scale == 10_000:
            spectra.scale_of(sample)  # refuses the counts of a camera that has similar bands
    return scale, offset_of(sensor, bands, scale) if offset is None else offset


def _floors(bands: dict[str, np.ndarray]) -> dict[str, float]:
    """Each band's darkest values, which are those of water or shadow if there is any."""
    return {role: np.nanquantile(each[each != 0], 0.001) for role, each in bands.items()}


def clouds_and_shadows(name: str, flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As a product's own quality band marks them: Sentinel-2's SCL, or Landsat's QA_PIXEL."""
    flags = np.nan_to_num(flags).astype(np.int64)
    if "SCL" in plain(name).split():
        return np.isin(flags, [8, 9, 10]), flags == 3
    return flags & 0b1110 > 0, flags & 0b10000 > 0
