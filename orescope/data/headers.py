"""Take a column's heading apart: its words, its unit, and the element that it names."""

from __future__ import annotations  # QGIS reads this too: see bridge/columns.py

import re
import unicodedata
from functools import lru_cache

from .units import GRADES, LENGTHS, SPELLED

_SIGNS = str.maketrans({"%": " pct ", "°": " deg ", "º": " deg ", "⌀": " ø ", "∅": " ø "})
_SYMBOLS = (
    "Ag Al As Au B Ba Be Bi Br C Ca Cd Ce Cl Co Cr Cs Cu Dy Er Eu F Fe Ga Gd Ge Hf Hg Ho I In Ir K "
    "La Li Lu Mg Mn Mo Na Nb Nd Ni Os P Pb Pd Pr Pt Rb Re Rh Ru S Sb Sc Se Si Sm Sn Sr Ta Tb Te Th "
    "Ti Tl Tm U V W Y Yb Zn Zr"
)
_NAMES = (
    "Ag silver plata argent prata silber 银,Al aluminium aluminum 铝,As arsenic arsenico 砷,"
    "Au gold oro ouro 金,B boron,Ba barium 钡,Be beryllium,Bi bismuth 铋,C carbon,Ca calcium,"
    "Cd cadmium 镉,Ce cerium,Co cobalt cobalto 钴,Cr chromium chrome 铬,Cs caesium cesium,"
    "Cu copper cobre cuivre kupfer 铜,F fluorine,Fe iron hierro fer ferro eisen 铁,Ga gallium,"
    "Ge germanium,Hg mercury 汞,In indium,K potassium,La lanthanum,Li lithium litio 锂,"
    "Mg magnesium,Mn manganese 锰,Mo molybdenum moly molibdeno 钼,Na sodium,Nb niobium,"
    "Nd neodymium,Ni nickel niquel 镍,P phosphorus,Pb lead plomo plomb chumbo blei 铅,"
    "Pd palladium,Pt platinum,Rb rubidium,Re rhenium,S sulphur sulfur 硫,Sb antimony 锑,"
    "Sc scandium,Se selenium,Si silicon silica,Sn tin 锡,Sr strontium,Ta tantalum,Te tellurium,"
    "Th thorium,Ti titanium,Tl thallium,U uranium 铀,V vanadium,W tungsten 钨,Y yttrium,"
    "Zn zinc zinco zink 锌,Zr zirconium"
)
SYMBOLS = {symbol.lower(): symbol for symbol in _SYMBOLS.split()}
_NAMED = {name: each.split()[0] for each in _NAMES.split(",") for name in each.split()[1:]}
_ABOUT_A_GRADE = re.compile(
    r"\b(coverage|filled|variance|anomaly|clr|dl|lod|lor|err|error|sigma|[23]s[de]?|method|rec(overy)?)\b"
    r"| z$"
)
_RUN_TOGETHER = re.compile(
    r"(?<=[a-z\d])(?=(pp[mb]|pct|gpt)\b)|(?<=\b(au|ag|pt|pd))(?=(gt|opt)\b)"
    r"|((?<=\bfrom)|(?<=\bto)|(?<=\bdepth))(?=(ft|feet)\b)"
)


def words(header: str) -> list[str]:
    """The words of a header in lower case, without accents."""
    split = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", header)
    split = re.sub("(?i)per cent", "%", split).translate(_SIGNS)
    plain = "".join(c for c in unicodedata.normalize("NFKD", split) if not unicodedata.combining(c))
    return [w for w in re.findall(r"\w+", _RUN_TOGETHER.sub(" ", plain.lower())) if w != "per"]


def _units_in(parts: list[str]) -> list[tuple[int, int, str]]:
    """Where each starts and stops among the words: the last first, and then the longest."""
    return [
        (start, stop, unit)
        for stop in range(len(parts), 0, -1)
        for start in range(max(stop - 4, 0), stop)
        if (unit := SPELLED.get("".join(parts[start:stop])))
        and (parts[start] != "in" or stop == len(parts))
        and (stop - start == 1 or len(parts[start]) > 1 or "/" in unit)  # `N (m)` is not in nm
    ]


@lru_cache(4096)
def split_unit(header: str) -> tuple[tuple[str, ...], str]:
    """A header's other words, and its unit or else empty text."""
    if size := re.fullmatch(r"_(x|y|z|east|north|rl)", header.lower()):  # Micromine's block sizes
        return ("d", {"east": "x", "north": "y", "rl": "z"}.get(size[1], size[1])), ""
    header = re.sub(r"^['′]$|[(\[]['′][)\]]", " ft ", header)
    parts = words(re.sub(r"[(\[]in[)\]]", " inch ", header))
    start, stop, unit = next(iter(_units_in(parts)), (0, 0, ""))
    return (*parts[:start], *parts[stop:]), unit


def key(header: str) -> str:
    """What a header says without case, punctuation or unit: `Depth_From (ft)` is `depthfrom`."""
    return "".join(split_unit(header)[0])


def length_unit(header: str) -> float | None:
    """Metres per unit, where the header names one."""
    return LENGTHS.get(split_unit(header)[1])


def grade_unit(header: str) -> str | None:
    """The unit of concentration, where the header names just one."""
    named = {unit for *_, unit in _units_in(words(header)) if unit in GRADES}
    return named.pop() if len(named) == 1 else None


def is_label(header: str) -> bool:
    """Whether a column's numbers are names, such as sample numbers and rock codes."""
    parts = words(header) or [""]
    whole = "samp(le)?(id|no)?|batch|objectid|lith(o|ology)?|rock(type)?"
    ending = "zone|domain|estdom|rescat|class|category|oxide?state|flag|pass|号|代码"
    return (parts[-1] in {"id", "no", "number", "num", "code", "fid"} and parts != ["no"]) or bool(
        re.fullmatch(f"{whole}|.*({ending})", "".join(parts))
    )


def element_of(header: str) -> str | None:
    """The symbol of the element that a column measures, alone or as an oxide.

    A symbol after other words must be written as one, as in `Top5_As`, or come with a unit.
    """
    parts = words(header)
    if _ABOUT_A_GRADE.search(" ".join(parts)) or (length_unit(header) and len(parts) > 1):
        return None
    for place, word in enumerate(re.findall(r"[^\W_]+", header)):
        bare = re.sub(r"(pp[mb]|pct|gpt|gt|opt|品位|含量)$", "", "".join(words(word)))
        oxidised = re.sub(r"(?<=[a-z])\d?o\d?$", "", bare) if bare != "rho" else ""  # a density
        symbol = SYMBOLS.get(bare) or SYMBOLS.get(oxidised)
        is_written = symbol and len(symbol) > 1 and word.startswith(symbol) and symbol != "In"
        if bare in _NAMED or (symbol and (not place or is_written or grade_unit(header))):
            return _NAMED.get(bare, symbol)
    return None


def is_element(header: str) -> bool:
    """Whether a header names an element, an oxide or a unit of concentration."""
    is_about = _ABOUT_A_GRADE.search(" ".join(words(header)))
    return bool(element_of(header) or (grade_unit(header) and is_grade(header) and not is_about))


def is_grade(header: str) -> bool:
    """Whether a column of numbers may be a grade, and so may be cut or taken as barren."""
    others = "density dens sg bd recovery rec rqd length interval width weight 密度 体重"
    return not set(others.split()) & set(words(header))


def loosely(name: str) -> str:
    """A hole's or a sample's name as it is matched: without case, spaces or full-width signs."""
    return "".join(unicodedata.normalize("NFKC", name).split()).casefold()


def is_spectral_scalar(header: str) -> bool:
    """Whether a column measures an absorption, and so is empty where a reading lacks it.

    These are the scalars of Identify minerals, and such names as `w2200` or `2200D`.
    """
    part, nm = "(position|pos|wavelength|wave?|wvl|w|depth|d)", "(900|2[123][0-9]0)(nm)?"
    return bool(re.fullmatch(f"{part}{nm}|{nm}{part}|.*crystallinity", "".join(words(header))))


def distinct_names(names: list[str], taken: tuple[str, ...] = ()) -> list[str]:
    """Number the names that repeat another or are `taken`. Files ignore letter case."""
    used = {name.casefold() for name in taken}
    wanted = {name.casefold() for name in names}
    result = []
    for name in names:
        unique, number = name, 1
        while unique.casefold() in used or (number > 1 and unique.casefold() in wanted):
            number += 1
            unique = f"{name}_{number}"
        used.add(unique.casefold())
        result.append(unique)
    return result
