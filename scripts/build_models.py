"""Write the ready-made models in resources/. Run it with `scripts/with_qgis python3`."""

from headless import start_qgis
from orescope_qgis.algorithms import parameters as declare
from orescope_qgis.algorithms.provider import RESOURCES
from qgis.core import (
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF

HELP = """Runs the whole chain: desurvey, composite, krige, train prospectivity and rank targets.

Give the collar, survey and assay tables, the grade that defines ore and its cut-off. Other elements
that you choose are kriged too, as evidence. Read the import report for rows that were left out, and
the prospectivity report for how far to trust the map.

Every other setting is at its default. To change one, run the tools one by one, or open
resources/drillholestotargets.model3 from the plugin's folder in the model designer."""

# The grade first, then any others, whether they come as a list or as text.
ELEMENTS = "@ORE_FIELD || ';' || coalesce(try(array_to_string(@FIELDS, ';'), @FIELDS), '')"


def drillholes_to_targets() -> QgsProcessingModelAlgorithm:
    model = QgsProcessingModelAlgorithm("Drillholes to targets", "Ready-made models", "models")
    model.setHelpContent(
        {"ALG_DESC": "".join(f"<p>{part}</p>" for part in HELP.split("\n\n")).replace("\n", " ")}
    )
    inputs = [
        declare.table("COLLARS", "Collars", needed=True),
        declare.table("SURVEYS", "Surveys"),
        declare.table("INTERVALS", "Assays", needed=True),
        declare.crs("CRS, unless the collars have one"),
        declare.field("ORE_FIELD", "Grade field", "INTERVALS", needed=True),
        declare.number("CUTOFF", "Cut-off: ore has this grade or more", needed=True),
        declare.field("FIELDS", "Other elements", "INTERVALS", several=True),
        declare.length("LENGTH", "Composite length", 10.0),
        declare.block_size(),
        *declare.advanced(declare.seed()),
    ]
    order = [definition.name() for definition in inputs]
    for row, definition in enumerate(inputs):
        box = QgsProcessingModelParameter(definition.name())
        box.setPosition(QPointF(130, 50 + 65 * row))
        model.addModelParameter(definition, box)
    model.setParameterOrder(order)

    def given(*names: str) -> dict[str, Source]:
        return {name: Source.fromModelParameter(name) for name in names}

    elements, made = Source.fromExpression(ELEMENTS), Source.fromChildOutput
    composites = made("composite", "OUTPUT")
    steps = {
        "desurvey": (
            given("COLLARS", "SURVEYS", "INTERVALS", "CRS"),
            {"TRACES": "Traces", "REPORT": "Import report"},
        ),
        "composite": (
            {"INPUT": made("desurvey", "OUTPUT"), "FIELDS": elements} | given("LENGTH"),
            {"OUTPUT": "Composites"},
        ),
        "krige": (
            {"INPUT": composites, "FIELDS": elements} | given("BLOCK_SIZE"),
            {"OUTPUT": "Blocks"},
        ),
        "trainprospectivity": (
            {"EVIDENCE": made("krige", "LAYERS"), "KNOWN": composites}
            | given("ORE_FIELD", "CUTOFF", "SEED"),
            {"OUTPUT": "Prospectivity", "MODEL": "Model", "REPORT": "Report"},
        ),
        "targets": (
            {
                "INPUT": made("trainprospectivity", "OUTPUT"),
                "KNOWN": composites,
                "EVIDENCE": made("krige", "LAYERS"),
            },
            {"OUTPUT": "Targets", "REPORT": "Targets report"},
        ),
    }
    for row, (name, (sources, results)) in enumerate(steps.items()):
        step = QgsProcessingModelChildAlgorithm(f"orescope:{name}")
        step.setChildId(name)
        step.setDescription(step.algorithm().displayName())
        step.setPosition(QPointF(520, 70 + 135 * row))
        for parameter, source in sources.items():
            step.addParameterSources(parameter, [source])
        outputs = {}
        for place, (output, title) in enumerate(results.items()):
            outputs[title] = box = QgsProcessingModelOutput(title, title)
            box.setDefaultValue("TEMPORARY_OUTPUT")
            box.setChildId(name)
            box.setChildOutputName(output)
            box.setPosition(QPointF(860, 55 + 135 * row + 45 * place))
        step.setModelOutputs(outputs)
        model.addChildAlgorithm(step)
    model.updateDestinationParameters()
    model.setOutputOrder(
        ["targets:OUTPUT", "composite:OUTPUT", "desurvey:TRACES", "trainprospectivity:OUTPUT"]
    )
    return model


if __name__ == "__main__":
    start_qgis()
    drillholes_to_targets().toFile(str(RESOURCES / "drillholestotargets.model3"))
