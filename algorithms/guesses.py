"""Open a dialog with the layers and the fields that its user most likely means.

A guess goes by the words that the user goes by: a parameter's label in English. It is only what the
dialog shows at first. Scripts, batches and models get no guesses.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from qgis.core import Qgis, QgsCoordinateTransform, QgsCsException, QgsProject

from ..bridge.contents import Contents

SURVEYS = ["magnetics", "gravity", "potassium", "thorium", "uranium"]  # all of them are taken
# The kinds of layer that a label asks for, best first. The first pattern that fits counts.
WANTED = {
    "^collars": ["collars"],
    "^surveys": ["surveys"],
    "^assays or log": ["assays", "logs"],
    "^assays": ["assays"],
    "^desurveyed logs or": ["logged core", "core"],
    "^desurveyed logs": ["logged core"],
    "desurveyed.* or composites": ["core", "composites"],
    "^desurveyed": ["core"],
    "^composites, or known": ["composites", "deposits"],
    "^composites": ["composites", "samples"],
    "^samples": ["samples", "composites"],
    "^known deposits": ["deposits"],
    "^traces": ["traces"],
    "^planned holes": ["planned"],
    "^target.*solids": ["solids", "targets"],
    "^score": ["score"],
    "^block rasters?(?! whose)|^evidence rasters": ["grades"],
    "^ground elevations|^elevations|^(earlier|later) dem": ["ground"],
    "^magnetic, gravity": ["magnetics", "gravity", "potassium"],
    "^thorium": ["thorium"],
    "^uranium": ["uranium"],
    "^rasters, such as": SURVEYS,
    "^faults": ["faults"],
    "^geological map": ["geology"],
}
GRADE = re.compile("^grade field(?!s)|^fields?$|of grades|^colour the holes")
ROCKS = re.compile("of (rock types|domains|units|classes, or)|^colour the holes")
EARLIER = re.compile("(?<![a-z])(before|pre|old|earlier|original)(?![a-z])|前")
LATER = re.compile("(?<![a-z])(after|post|new|later|current)(?![a-z])|后")
DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[-_]?([01]\d)(?:[-_]?([0-3]\d))?)?(?!\d)")
LAYERS = ("source", "raster", "multilayer")


class Guessing:
    """For a tool or a model. QGIS calls these only for its dialog, in the main thread."""

    labels: dict[str, str]  # in English, by parameter
    parameterDefinitions: Callable[[], list[Any]]

    def createCustomParametersWidget(self, *_: object) -> None:
        """With no widget of ours, QGIS goes on to build its own dialog for this instance."""
        project = QgsProject.instance()
        layers = [Contents(node.layer()) for node in project.layerTreeRoot().findLayers()]
        chosen: dict[str, Contents] = {}
        for definition, label in self._in_sight():
            if definition.type() in LAYERS:
                if found := _layers_for(definition, label, layers, [*chosen.values()]):
                    chosen[definition.name()], ids = found[0], [each.layer.id() for each in found]
                    is_list = definition.type() == "multilayer"
                    definition.setGuiDefaultValueOverride(ids if is_list else ids[0])
            elif table := chosen.get(_parent(definition)):
                definition.setGuiDefaultValueOverride(_field_for(definition, label, table, layers))

    def autogenerateParameterValues(
        self, values: dict[str, Any], changed: str, mode: Any = None
    ) -> dict[str, Any]:
        """From QGIS 3.44, a field follows a layer that the user has just chosen."""
        table = Contents(QgsProject.instance().mapLayer(str(values.get(changed))))
        for definition, label in self._in_sight():
            if _parent(definition) == changed:
                # The list of fields is filled again after this call, and then shows its default.
                definition.setGuiDefaultValueOverride(_field_for(definition, label, table, []))
        return {}

    def _in_sight(self) -> list[tuple[Any, str]]:
        """A guess at an advanced parameter would change a result unseen."""
        return [
            (each, self.labels.get(each.name(), "").lower())
            for each in self.parameterDefinitions()
            if not each.flags() & Qgis.ProcessingParameterFlag.Advanced
        ]


def _parent(definition: Any) -> str:
    return definition.parentLayerParameterName() if definition.type() == "field" else ""


def _field_for(definition: Any, label: str, table: Contents, layers: list[Contents]) -> Any:
    """Of grades, the main metal, unless only others have been kriged."""
    field = None
    if GRADE.search(label) and table.grade:
        kriged = [each.tags.get("NAME") for each in layers if each.kind == "grades"]
        own = [name for name in kriged if name in table.columns]
        field = own[0] if own and table.grade not in own else table.grade
    elif ROCKS.search(label):
        field = table.rocks
    return [field] if field and definition.allowMultiple() else field


def _layers_for(
    definition: Any, label: str, layers: list[Contents], chosen: list[Contents]
) -> list[Contents]:
    """Best first. They are of the same holes and the same ground as those already chosen."""
    kinds = next((WANTED[words] for words in WANTED if re.search(words, label)), [])
    is_optional = definition.flags() & Qgis.ProcessingParameterFlag.Optional
    layers = [e for e in layers if e.kind in kinds and all(_agree(e, other) for other in chosen)]
    if kinds is SURVEYS:
        return [each for each in layers if _agree(each, layers[0])]
    for kind in kinds:
        found = [each for each in layers if each.kind == kind]
        if kind == "ground" and is_optional and not any(map(_is_on_map, chosen)):
            return []  # it may be of another place
        if label.endswith(("earlier dem", "later dem")):
            return _by_age(found)[:: 1 if "earlier" in label else -1][:1]
        if kind == "core":  # as against its intercepts
            found.sort(key=lambda each: -each.layer.featureCount())
        if kind == "grades":
            return _one_model(found)
        if found:
            return found[:1]
    return []


def _by_age(dems: list[Contents]) -> list[Contents]:
    """Of one place, the oldest first. None unless their names tell: a swap turns cut into fill."""
    names = {each: each.layer.name().lower() for each in dems}
    dated = {each: date.groups("") for each in dems if (date := DATE.search(names[each]))}
    worded = {each: bool(LATER.search(n)) - bool(EARLIER.search(n)) for each, n in names.items()}
    ages: dict[Contents, Any] = dated if len(dated) > 1 else worded
    paired = (a for a in ages if any(ages[a] != ages[b] and _agree(a, b) for b in ages))
    return sorted(paired, key=ages.__getitem__)


def _one_model(rasters: list[Contents]) -> list[Contents]:
    """Those on the grid of the first, and no grade twice."""
    by_name: dict[str | None, Contents] = {}
    for each in rasters:
        if all(each.tags.get(tag) == rasters[0].tags.get(tag) for tag in ("PLACE", "LEVELS")):
            by_name.setdefault(each.tags.get("NAME"), each)
    return list(by_name.values())


def _is_on_map(each: Contents) -> bool:
    return each.layer.isSpatial() and each.layer.crs().isValid()


def _agree(one: Contents, other: Contents) -> bool:
    if one.holes and other.holes and "planned" not in (one.kind, other.kind):
        return bool(one.holes & other.holes)
    if not (_is_on_map(one) and _is_on_map(other)):
        return True
    move = QgsCoordinateTransform(one.layer.crs(), other.layer.crs(), QgsProject.instance())
    try:
        return move.transformBoundingBox(one.layer.extent()).intersects(other.layer.extent())
    except QgsCsException:
        return False
