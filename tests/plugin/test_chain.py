"""The toolbox, the model and qgis_process agree, and results arrive styled."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from orescope_qgis.bridge.process import PLUGIN
from qgis._3d import Qgs3D, QgsLine3DSymbol, QgsRuleBased3DRenderer
from qgis.core import (
    NULL,
    Qgis,
    QgsDoubleRange,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
    QgsVectorLayerUtils,
)
from qgis.PyQt import sip
from toolbox import TEMPORARY, Feedback, raster_bytes, rows, run, run_and_load

ORE = {"ORE_FIELD": "Cu_pct", "CUTOFF": 0.3}


def command(algorithm, **inputs):
    done = subprocess.run(
        [PLUGIN / "scripts" / "qgis_process", "run", f"orescope:{algorithm}", "-"],
        input=json.dumps({"inputs": inputs}),
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)["results"]


def chain(call, tables, folder):
    traces = str(folder / "traces.gpkg")
    core = call("desurvey", **tables, OUTPUT=str(folder / "core.gpkg"), TRACES=traces)["OUTPUT"]
    samples = call("composite", INPUT=core, LENGTH=10, OUTPUT=str(folder / "samples.gpkg"))[
        "OUTPUT"
    ]
    blocks = call(
        "krige", INPUT=samples, FIELDS=["Cu_pct", "Mo_ppm"], BLOCK_SIZE=30, OUTPUT=str(folder)
    )
    score = call(
        "trainprospectivity",
        EVIDENCE=blocks["LAYERS"],
        KNOWN=samples,
        **ORE,
        OUTPUT=str(folder / "score.tif"),
    )
    found = call(
        "targets",
        INPUT=score["OUTPUT"],
        KNOWN=samples,
        TRACES=traces,
        OUTPUT=str(folder / "targets.gpkg"),
    )
    return (
        raster_bytes(blocks["ESTIMATE"]),
        raster_bytes(score["OUTPUT"]),
        rows(found["OUTPUT"], "rank", "volume"),
    )


def test_three_ways_give_one_result(tables, tmp_path):
    grade, score, targets = chain(run, tables, tmp_path / "toolbox")
    assert targets
    assert chain(command, tables, tmp_path / "command") == (grade, score, targets)

    outputs = dict.fromkeys(("targets", "target_solids", "prospectivity"), TEMPORARY)
    given, feedback = tables | ORE | outputs | {"blocks": str(tmp_path)}, Feedback()
    layers = run_and_load(
        "drillholestotargets", feedback, **given, FIELDS=["Mo_ppm"], BLOCK_SIZE=30
    )
    assert "Reading the tables" in feedback.textLog()
    assert "Condition" not in feedback.textLog()  # on the logs, which were not given
    assert set(layers) == {"Targets", "Target solids", "Prospectivity", "Cu_pct", "Mo_ppm"}
    (group,) = QgsProject.instance().layerTreeRoot().children()
    shown = [node.name() for node in group.findLayers() if node.isVisible()]
    assert (len(group.findLayers()), shown) == (5, ["Targets", "Target solids", "Prospectivity"])
    assert layers["Cu_pct"].renderer().type() == "singlebandpseudocolor"
    assert raster_bytes(str(tmp_path / "Cu_pct.tif")) == grade
    assert raster_bytes(layers["Prospectivity"].source()) == score
    assert rows(layers["Targets"], "rank", "volume") == targets
    assert layers["Targets"].renderer().classAttribute() == "status"


def test_the_model_takes_logs_and_a_mesh_and_counts_tonnes(tables, tmp_path):
    """The ground is level at 4,100 m, below the collars."""
    corners = [f"v {x} {y} 4100" for x in (630_000, 650_000) for y in (3_240_000, 3_260_000)]
    (ground := tmp_path / "ground.obj").write_text("\n".join([*corners, "f 1 2 3", "f 2 4 3"]))
    logs = {"LOGS": str(Path(tables["COLLARS"]).with_name("geology.csv")), "LOG_FIELD": "lithology"}
    outputs = dict.fromkeys(("geology", "prospectivity", "tonnage"), TEMPORARY)
    reports = {name: str(tmp_path / f"{name}.html") for name in ("report", "tonnage_report")}
    given = tables | ORE | logs | outputs | reports
    layers = run_and_load("drillholestotargets", **given, TOPOGRAPHY=str(ground), BLOCK_SIZE=50)
    (group,) = QgsProject.instance().layerTreeRoot().children()
    table, *rasters = (node.name() for node in group.findLayers())
    assert rasters == ["Prospectivity", "Cu_pct", "lithology"]
    assert dict(rows(layers[table], "cutoff", "tonnes"))[0.3] > 1e6
    assert "lithology" in Path(reports["report"]).read_text("utf-8")
    assert "By domain" in Path(reports["tonnage_report"]).read_text("utf-8")
    grades, middle = layers["Cu_pct"], layers["Cu_pct"].extent().center()
    for height, is_rock in ((4110, False), (4060, True)):
        band = grades.elevationProperties().bandForElevationRange(
            grades, QgsDoubleRange(height, height + 1)
        )
        assert grades.dataProvider().sample(middle, band)[1] == is_rock


def test_the_model_of_a_plan_loads_styled_holes_over_the_simulation(tables, tmp_path):
    outputs = {
        "planned_holes": TEMPORARY,
        "simulation": TEMPORARY,
        "sheet": str(tmp_path / "a.csv"),
    }
    layers = run_and_load(
        "drillholestoplan", **tables, **ORE, **outputs, BUDGET=1500, BLOCK_SIZE=50
    )
    assert {"Planned holes", "Chance of 0.3 Cu_pct", "Cu_pct, simulated mean"} <= set(layers)
    holes = layers["Planned holes"]
    assert holes.renderer().type() == "RuleRenderer"
    assert 0 < sum(length for (length,) in rows(holes, "length")) <= 1500
    assert (tmp_path / "a.csv").read_text("utf-8-sig").count("PH0") == holes.featureCount()


def test_the_model_asks_for_the_field_of_its_logs(tables):
    with pytest.raises(QgsProcessingException, match="field of rock types"):
        run("drillholestotargets", **tables, **ORE, LOGS=tables["INTERVALS"])


def test_the_model_asks_for_a_cut_off_that_was_left_at_zero(tables):
    with pytest.raises(QgsProcessingException, match="cut-off is 0"):
        run("drillholestotargets", **tables, ORE_FIELD="Cu_pct", CUTOFF=0.0)


def test_results_arrive_named_and_styled(tables, tmp_path):
    Qgs3D.initialize()  # as the desktop does
    layers = run_and_load(
        "desurvey", **tables, OUTPUT=TEMPORARY, TRACES=TEMPORARY, PROBLEMS=TEMPORARY
    )
    assert set(layers) == {"Drillhole intervals", "Drillhole traces", "Drillhole problems"}
    legend = layers["Drillhole intervals"].renderer()
    assert legend.classAttribute() == "Cu_pct"
    assert re.fullmatch(r"Cu over [\d.]+ %", legend.ranges()[-1].label())
    (group,) = QgsProject.instance().layerTreeRoot().children()
    assert (group.name(), len(group.findLayers())) == ("Desurvey", 3)
    in_3d = sip.cast(layers["Drillhole intervals"].renderer3D(), QgsRuleBased3DRenderer)
    symbols = [sip.cast(rule.symbol(), QgsLine3DSymbol) for rule in in_3d.rootRule().children()]
    assert {symbol.materialSettings().type() for symbol in symbols} == {"simpleline"}
    assert [symbol.materialSettings().ambient() for symbol in symbols] == [
        step.symbol().color() for step in legend.ranges()
    ]

    samples = run("composite", INPUT=layers["Drillhole intervals"], OUTPUT=TEMPORARY)["OUTPUT"]
    assert QgsVectorLayer(samples).renderer().classAttribute() == "Cu_pct"
    layers = run_and_load(
        "krige", INPUT=samples, FIELDS="Cu_pct", BLOCK_SIZE=50, Z_MAX=4200, OUTPUT=str(tmp_path)
    )
    slider = QgsProject.instance().elevationProperties().elevationRange()
    assert (slider.lower(), slider.upper()) == (4200 - 50 * layers["Cu_pct"].bandCount(), 4200)
    for layer in (layers["Cu_pct"], QgsRasterLayer(str(tmp_path / "Cu_pct_variance.tif"))):
        heights = layer.elevationProperties()
        assert layer.renderer().type() == "singlebandpseudocolor"
        assert layer.renderer().legendSymbologyItems()[0][0].endswith((" %", " %²"))
        assert heights.mode() == Qgis.RasterElevationMode.FixedRangePerBand
        assert heights.bandForElevationRange(layer, QgsDoubleRange(4110, 4120)) == 2


def test_a_result_that_is_written_over_stays_in_its_group(tables, tmp_path):
    for _ in range(2):
        run_and_load("desurvey", **tables, OUTPUT=str(tmp_path / "core.gpkg"))
    (group,) = QgsProject.instance().layerTreeRoot().children()
    assert [node.name() for node in group.findLayers()] == ["Drillhole intervals"]


def test_a_batch_may_leave_a_models_optional_layers_blank(tables):
    folder = Path(tables["COLLARS"]).parent
    layers = {"FAULTS": "faults", "GEOLOGY": "units", "KNOWN": "deposits", "AREA": "district"}
    given = {name: str(folder / f"{stem}.gpkg") for name, stem in layers.items()}
    outputs = {"targets": TEMPORARY, "prospectivity": QgsProcessingOutputLayerDefinition("")}
    targets = run("mapstotargets", **given, FIELD="unit", CELL_SIZE=2000, **outputs)["targets"]
    assert "rank" in QgsVectorLayer(targets).fields().names()  # such coarse cells may give none


def test_an_outline_digitised_on_a_section_shapes_the_domains(tables, tmp_path):
    logs = run(
        "desurvey",
        **tables | {"INTERVALS": tables["INTERVALS"].replace("assays", "geology")},
        OUTPUT=TEMPORARY,
    )["OUTPUT"]
    modelling = {"INPUT": logs, "FIELD": "lithology", "BLOCK_SIZE": 25, "OUTPUT": TEMPORARY}
    ends = {"START": "639700,3250010 [EPSG:32645]", "END": "640300,3250010 [EPSG:32645]"}
    outputs = dict.fromkeys(("OUTPUT", "INTERVALS", "FRAME", "OUTLINES"), TEMPORARY)
    layers = run_and_load(
        "section", INPUT=run("modeldomains", **modelling)["OUTPUT"], HOLES=logs, **ends, **outputs
    )
    assert layers["Holes on section"].renderer().classAttribute() == "lithology"

    outlines = layers["Section outlines"]
    outlines.startEditing()  # and never saved
    drawn = QgsVectorLayerUtils.createFeature(
        outlines, QgsGeometry.fromRect(QgsRectangle(20, 3900, 120, 4000))
    )
    drawn["domain"] = "cover"
    outlines.addFeature(drawn)
    domains = run("modeldomains", **modelling, OUTLINES=[outlines])["OUTPUT"]
    outlines.rollBack()
    after = QgsRasterLayer(run("section", INPUT=domains, **ends, OUTPUT=TEMPORARY)["OUTPUT"])
    codes = [
        each.dataProvider().sample(QgsPointXY(70, 3950), 1)[0]
        for each in (layers["Section of lithology"], after)
    ]
    assert [after.renderer().label(code) for code in codes] == ["andesite", "cover"]


def test_core_spectra_become_alteration_domains_and_a_scalar(tables, tmp_path):
    given = {name: tables[name] for name in ("COLLARS", "SURVEYS")}
    given["SPECTRA"] = str(Path(tables["COLLARS"]).with_name("core_spectra.csv"))
    outputs = {"minerals": TEMPORARY, "alteration": TEMPORARY, "blocks": str(tmp_path / "blocks")}
    made = run("spectratoalteration", **given, BLOCK_SIZE=60, **outputs)
    domains = QgsRasterLayer(made["alteration"])
    zones = {each.label for each in domains.renderer().classes()}
    assert zones >= {"dark mica", "white mica", "chlorite"}
    scalar = QgsRasterLayer(str(tmp_path / "blocks/position_2200.tif"))
    found = scalar.dataProvider().bandStatistics(scalar.bandCount() // 3)
    assert 2200 < found.minimumValue < found.maximumValue < 2220


def test_the_spectra_model_names_the_unlabelled_readings(tables):
    example = Path(tables["COLLARS"]).parent
    given = {"INPUT": str(example / "spectra"), "LABELS": str(example / "spectra_labels.csv")}
    named = run("spectratolithology", **given, CLASS_FIELD="rock", lithology=TEMPORARY)["lithology"]
    pairs = rows(named, "rock", "predicted")
    assert len(pairs) == 110
    assert all(predicted == (rock or predicted) != NULL for rock, predicted in pairs)
    assert QgsVectorLayer(named).renderer().classAttribute() == "mapped_as"
