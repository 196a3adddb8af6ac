"""What a layer of evidence measures, as far as its name and its values tell."""

import re
from functools import lru_cache

import numpy as np

from ..data.headers import element_of, words
from ..data.layer import Layer

# The first kind whose pattern fits one of a name's words counts.
KINDS = {
    "distance": r"dist(ance)?(2\w+|to\w+)?|\w+distance|proximity|距离",
    "surface": r"dem|dtm|srtm|elevation|topo\w*|vegetation|ndvi|"
    r"cover|overburden|outcrops?|thickness|depth|effort|高程",
    "gravity": r"grav(ity|imetric)?\d*|grv|bouguer|c?s?cba|isostatic|freeair|\w*重力\w*",
    "magnetics": r"(aero|air)?mag(netics?)?\d*|tmi\d*|rmi|v?rt[pe]|\w*(航磁|磁异常|磁测)\w*",
    "radiometrics": r"rad|radiometrics?|dose|e(th|u)",
    "spectral": r"aster|landsat|sentinel\d?|hymap|prisma|enmap|(al|fe|mg)?oh|ferr(ic|ous)|kaolin",
    "structure": r"faults?|lineaments?|shears?|intersections?|contacts?|boundar(y|ies)|bndy?s?",
}
# Words that show a grid to be filtered already, by the filter where that is a usual one.
FILTERED = {
    "rtp": r"v?rtp|pole|\w*化极\w*",
    "residual": r"res(idual)?|highpass|hp",
    "vertical_derivative": r"(\d*|f)vd[r\d]?|c?vg|vertical|dz|tz",
    "horizontal_gradient": r"t?hgm?|t?hdr?|horizontal",
    "analytic_signal": r"an?sig|analytic|as|tga",
    "tilt": r"tilt|tdr",
    "": r"derivative|gradient|tzz|svd|d[xy]|(uc|up(con\w*)?)\d*m?|upward|downward|lowpass|lp|"
    r"bandpass|agc|pseudo|pgrav|phase|edges?|worms?|rte|equator|mean|std|correlation|"
    r"dissimilarity|class(es)?|shade[d]?|sus(ceptibility)?|variance|stations?",
}
# A fine survey, and a total field less the IGRF, are no residuals in the sense of a filter.
UNFILTERED = r"(?i)hi(gh)?[\W_]*res(?![a-z])|residual(?=[\W_]*(total|mag\w*[\W_]*inten))"
DENSITY = "dens(ity)?|count|frequency|intensity|length|密度"
FILLERS = r"total|field|anom(aly)?|grid|merged?|\d+m?"
_PART = re.compile("|".join([*KINDS.values(), *FILTERED.values(), DENSITY, FILLERS]))
LONGEST_PART = 20
# High values of these say nothing in favour of ore: textures, compositions and directions.
UNDIRECTED = (
    "correlation|dissimilarity|homogeneity|entropy|std|stdev|variance|composition|position|"
    "wavelength|phase|aspect|azimuth|strike|shade[d]?|hillshade|d[xy]"
)
# Map units that hide the bedrock, whatever rock their names also speak of.
COVER_UNITS = (
    r"cover|overburden|regolith|transported|surficial|superficial|unconsolidated|(al|col|e)luvium|"
    r"sandplain|gravels?|loess|till|moraine|peat|quaternary|holocene|pleistocene|"
    r"\w*(第四系|覆盖|冲积|洪积|风积|黄土)\w*|(cua|qua)terna(rio|ire)|aluvi\w+"
)
# These are cover only if no rock is named, as a lacustrine shale may be of any age.
LOOSE = r"(al|col|e)luvi\w+|a?eolian|dunes?|sands?|drift|playa|swamp|lacustrine|water|glacier"
ROCKS = (
    r"\w+stones?|shales?|slates?|carbonates?|dolomites?|turbidites?|conglomerates?|arenites?|"
    r"quartzites?|(grey|gray)?wackes?|cherts?|formation|group"
)
# Units of the Cenozoic, by a word or by a symbol such as Qa or Czc, are cover unless they are
# crystalline.
YOUNG = r"neogene|tertiary|c(ai|e)nozoic"
CRYSTALLINE = (
    r"\w*(granit|diorit|monzonit|tonalit|syenit|gabbro|dolerit|diabas|porphyr|pegmatit)\w*|"
    r"intrusi\w+|pluton\w*|batholiths?|stocks?|d[iy]kes?|veins?|skarns?|schists?|gneiss(es)?"
)
COVER_SYMBOL = r"(?!Qt?zt?e?\b|Qua|Qfp|Qm[dz])(T?Q|TeQ|Cz)[a-z]{0,3}\d*\b"
# Layers that speak of cover or outcrop, but show something else.
NO_COVER_MAP = (
    "land|vegetation|tree|forest|canopy|cloud|snow|under|beneath|geol(ogy|ogical)?|lith(o|ology)?|"
    f"units|gossans?|{CRYSTALLINE}"
)


def _says(name: str, pattern: str) -> bool:
    parts = (part for word in words(name) for part in _parts(word) or [word])
    return any(re.fullmatch(pattern, part) for part in parts)


@lru_cache(4096)
def _parts(word: str) -> tuple[str, ...]:
    """Of a word that is made wholly of known ones, such as `tmirtp1vd`. Any other has none."""
    if _PART.fullmatch(word):
        return (word,)
    for cut in range(min(len(word) - 1, LONGEST_PART), 1, -1):
        if _PART.fullmatch(word[:cut]) and (rest := _parts(word[cut:])):
            return word[:cut], *rest
    return ()


def kind_of(name: str) -> str:
    """One of `KINDS`, or "geochemistry", or empty."""
    kind = next((kind for kind, pattern in KINDS.items() if _says(name, pattern)), "")
    if kind == "gravity" and _says(name, "pseudo"):
        return "magnetics"
    if kind == "surface" and _says(name, "aster") and _says(name, "index|content"):
        return "spectral"
    if not kind and _says(name, "index") and _says(name, "silica|quartz|gypsum|opaque|clay|iron"):
        return "spectral"
    return kind or ("geochemistry" if element_of(name.removesuffix("_anomaly")) else "")


def is_density(name: str) -> bool:
    return _says(name, DENSITY)


def is_undirected(name: str) -> bool:
    return _says(name, UNDIRECTED)


def is_thorium_over_potassium(name: str) -> bool:
    """That ratio is low over potassic alteration."""
    return bool(re.search(r"\be?th ?(over )?k\b", " ".join(words(name))))


def is_cover_unit(name: str) -> bool:
    """Of a class of a geological map."""
    if _says(name, COVER_UNITS):
        return True
    is_young = re.match(COVER_SYMBOL, name) or _says(name, YOUNG)
    is_loose = _says(name, LOOSE) and not _says(name, ROCKS)
    return bool(is_young or is_loose) and not _says(name, CRYSTALLINE)


def is_cover_map(name: str) -> bool:
    """Of a layer that shows where the bedrock is hidden, or how deeply."""
    if _says(name, "depth|thickness") and _says(name, "basement|bedrock"):
        return True
    is_other = _says(name, NO_COVER_MAP) or kind_of(name) == "distance" or element_of(name)
    return not is_other and _says(name, r"cover|overburden|outcrops?|\w*覆盖层\w*")


def is_reduced(name: str) -> bool:
    """To the pole, or to the equator."""
    return _says(name, FILTERED["rtp"] + "|rte|equator|pseudo|pgrav")


def is_named_tmi(name: str) -> bool:
    """Whether it is surely a total field that was not reduced. `magnetics` may be either."""
    return _says(name, r"tmi\d*") and filters_in(name) <= {"residual"}


def is_distance(layer: Layer) -> bool:
    """Whatever its name, a distance grows by one metre in each metre, away from its features."""
    if kind_of(layer.name) == "distance":
        return True
    if layer.classes or min((grid := layer.grid).shape[1:]) < 3:
        return False
    windows = list(grid.windows())
    values = layer.read(windows[len(windows) // 2])[0]
    if min(values.shape) < 2 or not (values > 0).any() or (values < 0).any():
        return False
    slopes = np.array(np.gradient(values, *grid.spacing[1:]))[:, values > 0]
    slopes = slopes[:, np.isfinite(slopes).all(axis=0)][:, :: values.size // 100_000 | 1]
    if not slopes.size:
        return False
    per_metre = np.hypot(*slopes) / grid.metres_per_unit(layer.name)
    is_plane = slopes.std(axis=1).max() < 0.05 * np.abs(slopes).mean()
    shares = [np.mean(np.abs(per_metre * unit - 1) < 0.1) for unit in (1, 1000, 0.3048)]
    return max(shares) > 0.6 and not is_plane


def filters_in(name: str) -> set[str]:
    """Those that a grid has been through. An unusual one has an empty name."""
    name = re.sub(UNFILTERED, "", name)
    return {kind for kind, pattern in FILTERED.items() if _says(name, pattern)}
