"""What a column may be to a tool, and how well a heading fits that.

A heading is a name, other words and a unit. The other words tell rivals apart: `NAT_Azimuth` is
better than `Azimuth_MAG`. Every vocabulary here is a regular expression on words run together.
"""

from __future__ import annotations  # QGIS reads this too: see bridge/columns.py

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from .headers import split_unit
from .units import DENSITIES, GRADES, LENGTHS

# These make a column one about the quantity, or another quantity.
_NOT_ITSELF = re.compile(
    r"err(or)?|acc(uracy)?|prec(ision)?|method|type|source|date|time|units?|flag|code|comments?|"
    r"offset|diff|delta|change|dev(iation)?|corr(ection)?|decl(ination)?|std|sd|var|min|max|size|"
    r"index|vertical|datum|score|eoh|toe|end|field"
)


class Fit(NamedTuple):
    rank: tuple[int, int, int]  # by the other words, the name and the unit; the lowest is best
    name: str
    rest: str  # the other words
    is_loose: bool  # some of them are unknown


@dataclass(frozen=True)
class Role:
    names: str  # best first, with spaces between
    units: dict[str, float] = field(default_factory=dict)  # none, for a column of text
    besides: str = ""  # words that change nothing
    ladder: str = "."  # words that make it better or worse than "." (none), best first
    telling: str = ""  # the names that count beside unknown words too
    fillers: str = ""  # words that may stand within a name

    def fit(self, heading: str) -> Fit | None:
        written, unit = split_unit(heading)
        parts = [word for word in written if not re.fullmatch(self.fillers, word)] or [unit]
        if (unit in GRADES and unit not in self.units) or len(heading) > 100:
            return None
        rungs, names = self.ladder.split(), self.names.split()
        known = "|".join(filter(None, [self.besides, *(rung for rung in rungs if rung != ".")]))
        any_known = f"(?:{known})*" if known else ""
        units = [*self.units, unit].index(unit)

        def fit_of(tier: int, name: str, others: list[str], is_loose: bool) -> Fit:
            said = [
                each[0]
                for word in others
                if known and re.fullmatch(any_known, word)
                for each in re.finditer(known, word)
            ]
            steps = [i for i, rung in enumerate(rungs) for word in said if re.fullmatch(rung, word)]
            is_unsure = is_loose or bool(self.besides and unit and unit not in self.units)
            step = max(steps + [rungs.index(".") + 1] * is_unsure, default=rungs.index("."))
            return Fit((step, tier, units), name, "".join(others), is_loose)

        # A symbol may follow the name, as in `Burden B`.
        has_symbol = len(parts) > 1 and re.fullmatch("|".join(names), parts[-1])
        for text in ("".join(parts), "".join(parts[:-1]))[: 2 if has_symbol else 1]:
            for tier, name in enumerate(names):
                pattern = f"(?P<before>{any_known})(?P<name>{name})(?P<after>{any_known})"
                # The whole pattern is slow to compile, and most names are not there at all.
                if re.search(name, text) and (found := re.fullmatch(pattern, text)):
                    return fit_of(tier, found["name"], [found["before"], found["after"]], False)
        if not self.besides or any(map(_NOT_ITSELF.fullmatch, parts)):
            return None
        outside = split_unit(re.sub(r"(?<=.)[(\[（].*|(?<=.)_\d$", "", heading))[0]
        for start in range(len(parts)):
            for stop in range(min(start + 3, len(parts)), start, -1):
                name, sides = "".join(parts[start:stop]), (parts[:start], parts[stop:])
                is_outer = any(re.fullmatch(any_known, "".join(side)) for side in sides)
                if (is_outer and re.fullmatch(self.telling, name)) or name == "".join(outside):
                    for tier in (t for t, each in enumerate(names) if re.fullmatch(each, name)):
                        return fit_of(tier, name, [*sides[0], *sides[1]], True)
        return None


DATUMS = (
    r"gda(94|2020)|agd(66|84)|wgs(19)?84|nad(19)?(27|83)|sad69|psad56|ed50|etrs89|sirgas(2000)?"
)
_NATIONAL = rf"{DATUMS}|(utm|mga|amg|nztm|gk)\d{{0,4}}|z(one)?\d\d?[ns]?|nat(ional)?|reg(ional)?"
LOCAL = "local|mine"
_FORMER = "plan(ned)?|design|prop(osed)?|nominal|orig(inal)?|old|raw"
_FINAL = "actual|final|best|surveyed|corrected"
_PLACE = (
    rf"coord(inate|enada|onnee)?s?|(?!local)loc(ation)?|pos(ition)?|collar|hole|sample|point|grid|"
    rf"cent(re|er|roid)|mid|gps|ahd|dd|dec(imal)?|{_NATIONAL}|坐标|孔口"
)
_ALONG = "depth|samp(le)?|geol|interval|m|孔深|深度"
_ANGLES = {"deg": 1.0}
LONGITUDES, LATITUDES = "lon(g|gitude?)?|经度|долгота", "lat(itude?)?|纬度|широта"
_EAST = "east(ings?)?|este?|leste|ost|rechtswert|东"
_NORTH = "north(ings?)?|norte|nord|hochwert|北"
_UP = "elev(ation|acion)?|rl|cota|cote|高程|标高"
_AZIMUTH = "azimuth?|azimute|azim?|azm?|brg|bearing|方位角?|азимут"
_DIP = "dip|pendage|manteo|buzamiento|mergulho|倾角"
INCLINATIONS, ZENITHS = "inc(l|lination|linacion|linaison)?", "zenith|天?顶角"
_HOLE = "(drill|bore)?hole|ddh|dh|bh"
_ID = "(id|name|no|num|number|nr|code)"


def _axis(names: str) -> Role:
    ladder = f"world|{_FINAL} . {LOCAL}|{_FORMER}"
    return Role(names, LENGTHS | _ANGLES, _PLACE, ladder, "|".join(names.split()[:2]))


def _size(axis: str) -> Role:
    size = "(d|inc|size|dim|len|length|blocksize|cellsize|尺寸)"
    return Role(f"{size}{axis}|{axis}{size}", LENGTHS)


ROLES = {
    "hole": Role(
        f"({_HOLE})id ({_HOLE}){_ID}? collarid siteid well{_ID}? "
        f"{_ID}?(sondage|sondaje|pozo|furo|taladro|bohrung|trou|скважина){_ID}? "
        "(钻孔|孔|工程)(号|编号|名称?)|钻孔",
        besides="company",
        telling=f"({_HOLE}){_ID}",
    ),
    "x": _axis(f"{_EAST}|xc?|e {LONGITUDES}"),
    "y": _axis(f"{_NORTH}|yc?|n {LATITUDES}"),
    "z": _axis(f"{_UP}|zc? altitude|ahd height|h"),
    "total_depth": Role(
        "(max|total|final|end|eoh)depth|depth(max|total|final|eoh)|eoh|终孔(深度|孔深)|总深度 "
        "holedepth|td|(hole|total)length|孔深 depth|profundidade?|profondeur|深度 length|longueur",
        LENGTHS,
        "hole|drill(ed)?",
        f"{_FINAL} . {_FORMER}",
    ),
    "depth": Role(
        "depth|at|md|profundidade?|profondeur|tiefe|глубина|测深|测[斜点]深度 dist(ance)? "
        "from|depthfrom|fromdepth 深度|孔深",
        LENGTHS,
        "survey(ed)?|measured|downhole|station|reading|at",
        telling="depth",
    ),
    "azimuth": Role(
        f"{_AZIMUTH} trend|direction|dip(dir|direction|azimuth)",
        _ANGLES,
        "collar|hole|survey(?!ed)|north|angle",
        f"grid|gn|{_NATIONAL} {_FINAL} . true|tn|gyro {LOCAL} {_FORMER} mag(n|netic)?|mn|磁",
        _AZIMUTH,
    ),
    "dip": Role(
        f"{_DIP} plunge {INCLINATIONS} {ZENITHS}",
        _ANGLES,
        "collar|hole|survey(?!ed)|angle",
        f"{_FINAL} . {_FORMER}",
        f"{_DIP}|inclination",
    ),
    "from": Role(
        "from|desde|de|von|от|自|从|起 start|起始|起深 top|顶深", LENGTHS, _ALONG, telling="from"
    ),
    "to": Role(
        "to|hasta|ate|bis|до|至|到|止 end|终止|止深 bottom|base|底深 a",
        LENGTHS,
        _ALONG,
        telling="to",
    ),
    "spectrum": Role(
        "name spectrum spectrumname spectrumid file filename reading readingid readingname scan "
        "scanid sample samplename sampleid sampleno id column1 文件名 名称 样品号"
    ),
    "specimen": Role(f"specimen specimen{_ID} sampleid sample(no|number) sample 标本号 样品号"),
    "folder": Role("folder directory"),
    "profiles": Role("profiles profile"),
    "wavelength": Role("wavelengths? wvl wl lambda nm 波长", {"nm": 1.0, "um": 1000.0}),
    "reflectance": Role("reflectance refl reflect value 反射率", {"": 1.0, "percent": 0.01}),
    "density": Role("density dens sg bd bulkdensity specificgravity 密度 体重", DENSITIES),
} | {f"d{axis}": _size(axis) for axis in "xyz"}
BLOCK_INDICES = {*"ijk", "ijk", "id", "blockid"} | {
    each.replace("*", axis) for each in ("i*", "n*", "*morig") for axis in "xyz"
}


def fits(role: str, headings: list[str]) -> dict[str, Fit]:
    """Best first. A heading that is wholly another role's does not fit this one loosely."""
    found = {
        heading: fit
        for heading in headings
        if not heading[:1].isdigit()  # spares thousands of wavelengths
        and (fit := ROLES[role].fit(heading))
        and not (fit.is_loose and _is_taken(heading))
    }
    return dict(sorted(found.items(), key=lambda each: each[1].rank))


def _is_taken(heading: str) -> bool:
    return any((fit := role.fit(heading)) and not fit.is_loose for role in ROLES.values())
