"""Write the ready-made models in resources/. Run it with `scripts/with_qgis python3`."""

from typing import Any

from headless import start_qgis
from orescope_qgis.algorithms import parameters
from orescope_qgis.algorithms.provider import IF_GIVEN, RESOURCES
from orescope_qgis.bridge.loading import SHOWS_FOLDERS
from qgis.core import (
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
)
from qgis.core import QgsProcessingModelChildDependency as Dependency
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF

DRILLHOLES_HELP = """Runs the whole chain: desurvey, composite, krige, validate the blocks, count
their tonnes, train prospectivity and rank targets.

Give the collar, survey and assay tables, the grade that defines ore and its cut-off. Other elements
that you choose are kriged too, counted in the ore, and used as evidence. Give the ground as a
raster or as a mesh, or else it is taken from the collars.

Logs are modelled as rock types. These are evidence for the targets, and divide the tonnes in the
report. They are not hard boundaries for the grades.

Read the import report for rows that were left out, the validation report for how far to trust the
tonnes, and the prospectivity report for how far to trust the targets."""

PLAN_HELP = """Runs the chain from raw tables to a drilling plan: desurvey, composite, simulate the
grade, and choose the holes that return the most for the budget.

Give the collar, survey and assay tables, the grade that defines ore, its cut-off and the budget.
Give the ground as a raster or as a mesh, or else it is taken from the collars.

Read the import report for rows that were left out, the simulation report for the range of the
tonnes, and the plan's report for each hole and for how far to trust it."""

MAPS_HELP = """Goes from whatever you have of a region to targets. Give any of rasters, faults, a
geological map and geochemical samples, in any CRS. Magnetics and gravity are filtered for you, if
their names show what they are.

With 15 known deposits or more, a model learns from them. With fewer, the map shows ground like
them. With none, it favours high values and short distances, and its targets are marked as untested.
If you give rules, as in Fuzzy overlay, the map follows those, and deposits only judge it. Give a
layer of cover if you have one, so that a model does not merely learn where rock crops out.

Read the report's first sentence: it says how far to trust the map. A map with no skill gives no
targets."""

SPECTRA_HELP = """Reads a spectrometer's folder, learns from the readings that you have labelled,
and names the rest.

The table of labels needs a column of the readings' names and one of their rocks. If a rock was read
more than once, it needs a column called specimen too. Read the report's first sentence: it says how
often the model is right on specimens that it has not seen."""

ALTERATION_HELP = """Goes from spectra of core or chips to a model of the alteration in 3D. It names
the minerals in each spectrum, places them down the holes, models the main mineral group as domains,
and kriges one scalar.

The spectra need a hole and a depth. Give the layer from Import spectra, or a table with a column
for each wavelength. No training data are needed. The scalar is any numeric field of Identify
minerals, such as position_2200, white_mica_crystallinity or chlorite_weight.

The scalar is kriged within each domain, so the wavelength of a white mica does not spread into
kaolin, or into rock that has none. The reports of the domains and of the kriging say how well
held-out holes were predicted."""

TERRAIN_HELP = """Learns what known mining areas look like on a DEM, and maps ground like
them.

Ground of the study area that is not outlined counts as not mined, so keep that area to where all
mines are known. The result shows ground that has been worked, not where ore is. Ground
that is unlike the study area is marked as unfamiliar, and has no score."""

CLOSING_HELP = """Every other setting is at its default. To change one, run the tools one by one, or
open this model from the plugin's resources folder in the model designer."""

# The grade first, then any others, whether they come as a list or as text.
ELEMENTS = "@ORE_FIELD || ';' || coalesce(try(array_to_string(@FIELDS, ';'), @FIELDS), '')"

TRAINED = {"MODEL": "Model", "REPORT": "Report"}

made = Source.fromChildOutput


def given(*names: str) -> dict[str, Source]:
    return {name: Source.fromModelParameter(name) for name in names}


def like(source: str, name: str = "", **changes: Any) -> Any:
    """A model's input, as the `tool.PARAMETER` that it feeds is declared, but for the changes."""
    tool, own = source.split(".")
    declared = parameters.catalogue()[tool]["parameters"][own]
    return parameters.parameter(name or own, declared | changes)


def learning(
    evidence: Any, known: Source, *settings: str, tool: str = "trainprospectivity", **aims: Source
) -> dict[str, Any]:
    """The last two steps of both models."""
    shared = {"EVIDENCE": evidence, "KNOWN": known}
    trained = {"INPUT": made(tool, "OUTPUT"), "MODEL": made(tool, "MODEL")}
    results = {
        "OUTPUT": "Prospectivity",
        "UNCERTAINTY": "Uncertainty",
        "UNFAMILIAR": "Unfamiliar",
        "MODEL": "Model",
        "REPORT": "Report",
    }
    return {
        tool: (shared | given(*settings, "SEED"), results),
        "targets": (shared | trained | aims, {"OUTPUT": "Targets", "REPORT": "Targets report"}),
    }


def if_given(model: QgsProcessingModelAlgorithm, name: str, top: int) -> Dependency:
    step = QgsProcessingModelChildAlgorithm("native:condition")
    step.setChildId(IF_GIVEN + name.lower())
    step.setDescription(f"If {name} is given")
    condition = {"name": f"that {name} is given", "expression": f"coalesce(@{name}, '') <> ''"}
    step.setConfiguration({"conditions": [condition]})
    step.setPosition(QPointF(1150, top))
    return Dependency(model.addChildAlgorithm(step), condition["name"])


def write(title: str, text: str, inputs: list[Any], steps: dict[str, Any], **only_if: str) -> None:
    """A step's key is its tool's id, and perhaps a name after a space.

    `only_if` names steps that run only if some input of text or a field is given.
    """
    model = QgsProcessingModelAlgorithm(title, "Ready-made models", "models")
    paragraphs = f"{text}\n\n{CLOSING_HELP}".split("\n\n")
    model.setHelpContent(
        {"ALG_DESC": "".join(f"<p>{' '.join(each.split())}</p>" for each in paragraphs)}
    )
    inputs.append(like("exampledata.SEED"))
    order = [definition.name() for definition in inputs]
    for row, definition in enumerate(inputs):
        box = QgsProcessingModelParameter(definition.name())
        box.setPosition(QPointF(130, 50 + 65 * row))
        model.addModelParameter(definition, box)
    model.setParameterOrder(order)

    top = 60
    for key, (sources, results) in steps.items():
        tool, _, label = key.partition(" ")
        step = QgsProcessingModelChildAlgorithm(f"orescope:{tool}")
        step.setChildId(label or tool)
        step.setDescription(label or step.algorithm().displayName())
        step.setPosition(QPointF(520, top))
        for parameter, source in sources.items():
            step.addParameterSources(parameter, source if isinstance(source, list) else [source])
        if label in only_if:
            step.setDependencies([if_given(model, only_if[label], top)])
        outputs = {}
        for place, (output, name) in enumerate(results.items()):
            outputs[name] = box = QgsProcessingModelOutput(name, name)
            box.setDefaultValue("TEMPORARY_OUTPUT")
            box.setChildId(label or tool)
            box.setChildOutputName(output)
            box.setPosition(QPointF(860, top + 45 * place))
        step.setModelOutputs(outputs)
        model.addChildAlgorithm(step)
        top += max(120, 45 * len(results))
    if "composite" in steps:  # the grades lie in a folder, and a model loads only its destinations
        model.setVariables({SHOWS_FOLDERS: True})
    model.updateDestinationParameters()
    model.setOutputOrder(
        ["planholes:OUTPUT"] * ("planholes" in steps)
        + ["targets:OUTPUT", "composite:OUTPUT", "desurvey:TRACES", "trainprospectivity:OUTPUT"]
        + ["rankground:OUTPUT"] * ("rankground" in steps)
    )
    model.toFile(str(RESOURCES / f"{title.lower().replace(' ', '')}.model3"))


def raw_tables() -> list[Any]:
    return [
        like("desurvey.COLLARS"),
        like("desurvey.SURVEYS"),
        like("desurvey.INTERVALS", label="Assays", is_needed=True),
        like("desurvey.CRS", label="CRS, unless the collars have one"),
        like("intercepts.FIELD", "ORE_FIELD", parent="INTERVALS"),
        like("trainprospectivity.CUTOFF", is_needed=True),
    ]


def desurveying() -> dict[str, Any]:
    tables = given("COLLARS", "SURVEYS", "INTERVALS", "CRS")
    return {"desurvey": (tables, {"TRACES": "Traces", "REPORT": "Import report"})}


def drillholes_to_targets() -> None:
    inputs = [
        *raw_tables(),
        like("composite.FIELDS", label="Other elements", parent="INTERVALS"),
        like("composite.LENGTH", label="Composite length", default=10.0),
        like("krige.BLOCK_SIZE"),
        like("gradetonnage.DENSITY"),
        like("krige.TOPOGRAPHY", is_advanced=False),
        like("krige.GROUND_MESH", is_advanced=False),
        like("desurvey.INTERVALS", "LOGS", label="Logs"),
        like(
            "modeldomains.FIELD",
            "LOG_FIELD",
            label="Their field of rock types",
            parent="LOGS",
            is_needed=False,
        ),
    ]
    elements, composites = Source.fromExpression(ELEMENTS), made("composite", "OUTPUT")
    grades, layers = made("krige", "ESTIMATE"), made("krige", "LAYERS")
    ground = given("TOPOGRAPHY", "GROUND_MESH")
    steps = desurveying() | {
        "composite": (
            {"INPUT": made("desurvey", "OUTPUT"), "FIELDS": elements} | given("LENGTH"),
            {"OUTPUT": "Composites"},
        ),
        "krige": (
            {"INPUT": composites, "FIELDS": elements} | given("BLOCK_SIZE") | ground,
            {"OUTPUT": "Blocks", "REPORT": "Kriging report"},
        ),
        "desurvey logs": (
            given("COLLARS", "SURVEYS", "CRS") | {"INTERVALS": given("LOGS")["LOGS"]},
            {"REPORT": "Logs report"},
        ),
        # ReadyModel passes its result to the later steps.
        "modeldomains": (
            {"INPUT": made("logs", "OUTPUT"), "FIELD": given("LOG_FIELD")["LOG_FIELD"]}
            | {"TEMPLATE": grades}
            | given("SEED")
            | ground,
            {"OUTPUT": "Geology", "REPORT": "Geology report"},
        ),
        "validateblocks": (
            {"INPUT": grades} | given("CUTOFF", "SEED"),
            {"REPORT": "Validation report"},
        ),
        "gradetonnage": (
            {"INPUT": grades, "METALS": layers} | given("CUTOFF", "DENSITY"),
            {"OUTPUT": "Tonnage", "REPORT": "Tonnage report"},
        ),
    }
    drilling = {"TRACES": made("desurvey", "TRACES")} | given("DENSITY")
    steps |= learning(layers, composites, "ORE_FIELD", "CUTOFF", **drilling)
    steps["targets"][1]["SOLIDS"] = "Target solids"
    write("Drillholes to targets", DRILLHOLES_HELP, inputs, steps, logs="LOG_FIELD")


def drillholes_to_plan() -> None:
    inputs = [
        *raw_tables(),
        like("planholes.BUDGET"),
        like("planholes.AIM"),
        like("composite.LENGTH", label="Composite length", default=10.0),
        like("krige.BLOCK_SIZE"),
        like("gradetonnage.DENSITY"),
        like("krige.TOPOGRAPHY", is_advanced=False),
        like("krige.GROUND_MESH", is_advanced=False),
        like("planholes.NO_GO", is_advanced=False),
    ]
    field = given("ORE_FIELD")["ORE_FIELD"]
    grade = {"INPUT": made("composite", "OUTPUT"), "FIELD": field}
    grade |= given("CUTOFF", "TOPOGRAPHY", "GROUND_MESH", "SEED")
    steps = desurveying() | {
        "composite": (
            {"INPUT": made("desurvey", "OUTPUT"), "FIELDS": field} | given("LENGTH"),
            {"OUTPUT": "Composites"},
        ),
        "simulate": (
            grade | given("BLOCK_SIZE", "DENSITY"),
            {"OUTPUT": "Simulation", "TONNAGE": "Tonnage", "REPORT": "Simulation report"},
        ),
        "planholes": (
            grade
            | {"TRACES": made("desurvey", "TRACES")}
            | given("BUDGET", "AIM", "NO_GO", "COLLARS"),
            {"OUTPUT": "Planned holes", "SHEET": "Sheet", "REPORT": "Report"},
        ),
    }
    write("Drillholes to plan", PLAN_HELP, inputs, steps)


def maps_to_targets() -> None:
    """The engine chooses the method. A model cannot: its outputs belong to one step each."""
    gathered = "FAULTS GEOLOGY FIELD EVIDENCE SAMPLES ELEMENTS AREA CELL_SIZE".split()  # noqa: SIM905
    gathered += ["MAGNETICS", "GRAVITY", "INCLINATION", "DECLINATION", "DATE", "CATEGORICAL"]
    ranked = ["KNOWN", "COVER", "COVER_RASTER", "RULES", "RULES_FILE"]
    inputs = [
        *(like(f"gatherevidence.{name}") for name in gathered),
        *(like(f"rankground.{name}") for name in ranked),
        like("targets.MAX_AREA", label="Largest target, km²"),
    ]
    inputs.insert(6, inputs.pop(len(gathered)))  # the deposits
    layers = made("gatherevidence", "LAYERS")
    steps = {"gatherevidence": (given(*gathered, "KNOWN"), {"OUTPUT": "Evidence folder"})}
    steps |= learning(
        layers, given("KNOWN")["KNOWN"], *ranked, tool="rankground", **given("MAX_AREA")
    )
    write("Maps to targets", MAPS_HELP, inputs, steps)


def spectra_to_lithology() -> None:
    inputs = [
        like("importspectra.INPUT"),
        like("importspectra.LABELS", label="Table of labels", is_needed=True),
        like("trainlithology.CLASS_FIELD", label="Its field of classes", parent="LABELS"),
    ]
    spectra = {"INPUT": made("importspectra", "OUTPUT")}
    steps = {
        "importspectra": (given("INPUT", "LABELS"), {}),
        "trainlithology": (spectra | given("CLASS_FIELD", "SEED"), TRAINED),
        "classifyspectra": (
            spectra | {"MODEL": made("trainlithology", "MODEL")},
            {"OUTPUT": "Lithology"},
        ),
    }
    write("Spectra to lithology", SPECTRA_HELP, inputs, steps)


def spectra_to_alteration() -> None:
    inputs = [
        like("desurvey.COLLARS"),
        like("desurvey.SURVEYS"),
        like("identifyminerals.INPUT", "SPECTRA", label="Spectra, with hole and depth"),
        like("desurvey.CRS", label="CRS, unless the collars have one"),
        like(
            "vectorevidence.NAME",
            "SCALAR",
            label="Scalar to krige",
            default="position_2200",
            is_advanced=False,
        ),
        like("composite.LENGTH", label="Composite length", default=10.0),
        like("krige.BLOCK_SIZE"),
        like("krige.TOPOGRAPHY", is_advanced=False),
        like("krige.GROUND_MESH", is_advanced=False),
        like("identifyminerals.LIBRARY", is_advanced=True),
    ]
    core, scalar = made("desurvey", "OUTPUT"), given("SCALAR")["SCALAR"]
    ground, group = given("TOPOGRAPHY", "GROUND_MESH"), Source.fromStaticValue("group_1")
    both = Source.fromExpression("@SCALAR || ';group_1'")
    steps = {
        "identifyminerals": (
            {"INPUT": given("SPECTRA")["SPECTRA"]} | given("LIBRARY", "SEED"),
            {"REPORT": "Minerals report"},
        ),
        "desurvey": (
            given("COLLARS", "SURVEYS", "CRS")
            | {"INTERVALS": made("identifyminerals", "OUTPUT")}
            | {"UNSAMPLED": Source.fromStaticValue("unknown")},  # no wavelength is barren
            {"OUTPUT": "Minerals", "REPORT": "Import report"},
        ),
        "modeldomains": (
            {"INPUT": core, "FIELD": group} | given("BLOCK_SIZE", "SEED") | ground,
            {"OUTPUT": "Alteration", "REPORT": "Alteration report"},
        ),
        "composite": ({"INPUT": core, "FIELDS": both} | given("LENGTH"), {}),
        "krige": (
            {"INPUT": made("composite", "OUTPUT"), "FIELDS": scalar}
            | {"DOMAINS": made("modeldomains", "OUTPUT"), "DOMAIN_FIELD": group}
            | ground,
            {"OUTPUT": "Blocks", "REPORT": "Kriging report"},
        ),
    }
    write("Spectra to alteration", ALTERATION_HELP, inputs, steps)


def terrain_to_areas() -> None:
    inputs = [
        like("trainterrain.DEM", label="Elevations or depths"),
        like("trainterrain.KNOWN", shape=""),
        like("trainterrain.AREA"),
    ]
    results = {"AREAS": "Areas", "OUTPUT": "Score", "UNFAMILIAR": "Unfamiliar"}
    steps = {
        "trainterrain": (given("DEM", "KNOWN", "AREA", "SEED"), TRAINED),
        "mapterrain": (given("DEM") | {"MODEL": made("trainterrain", "MODEL")}, results),
    }
    write("Terrain to areas", TERRAIN_HELP, inputs, steps)


if __name__ == "__main__":
    start_qgis()
    drillholes_to_targets()
    drillholes_to_plan()
    maps_to_targets()
    spectra_to_lithology()
    spectra_to_alteration()
    terrain_to_areas()
