"""Print layouts, the project's legends, and Zoom Full."""

import json
import subprocess

import pytest
from orescope_qgis.bridge import engine, legends
from orescope_qgis.bridge.process import PLUGIN, environment
from orescope_qgis.bridge.styles.colours import shades
from orescope_qgis.ui.legend import LegendDialog
from qgis.core import (
    QgsLayoutItemLegend,
    QgsMapLayerLegendUtils,
    QgsProcessingException,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from toolbox import TEMPORARY, run, run_and_load

TITLE = "R&D [% 6 * 7 %] <b>"


@pytest.fixture(scope="module")
def core(tables):
    return run("desurvey", **tables, OUTPUT=TEMPORARY)["OUTPUT"]


def tops(layer):
    return [each.upperValue() for each in layer.renderer().ranges()][:-1]


def test_figures_become_a_pdf_and_a_layout_in_the_projects_legend(core, tmp_path):
    project, dialog = QgsProject.instance(), LegendDialog(None)
    project.addMapLayer(holes := QgsVectorLayer(core, "core"))
    dialog.open_afresh()
    dialog.breaks.setText("0,5 1")
    dialog.buttons.accepted.emit()
    assert "rising" in dialog.status.text()
    dialog.breaks.setText("0.25, 0.7")
    dialog.buttons.accepted.emit()
    assert tops(holes) == [0.25, 0.7]
    composites = run_and_load("composite", INPUT=core, LENGTH=50, OUTPUT=TEMPORARY)["Composites"]
    assert tops(composites) == [0.25, 0.7]

    pdf = tmp_path / "report.pdf"
    given = {"INPUT": core, "SECTIONS": 1, "TITLE": TITLE, "OUTPUT": str(pdf)}
    run_and_load("figures", **given | {"SECTIONS": 0}, STRIP_LOGS="none")
    (first,) = project.layoutManager().layouts()
    first.itemById("Title 1").setText("Edited")
    files = {file: file.read_bytes() for file in (tmp_path / "report_layers").glob("*.gpkg")}
    with pytest.raises(QgsProcessingException, match="holds the layers of a layout"):
        run_and_load("figures", **given, LAYERS=str(tmp_path / "report_layers"))
    layers = run_and_load("figures", **given, STRIP_LOGS="none")
    assert first.itemById("Title 1").text() == "Edited"
    assert {file.read_bytes() == before for file, before in files.items()} == {True}
    layout = project.layoutManager().layoutByName(f"{TITLE} (2)")
    assert pdf.read_bytes().count(b"/Type /Page\n") == layout.pageCollection().pageCount() == 3
    assert tops(layers["Section grades"]) == [0.25, 0.7]
    for page in (1, 2, 3):
        for name in ("Key plan", "Scale bar", "Title"):
            assert layout.itemById(f"{name} {page}").page() == page - 1
        assert isinstance(layout.itemById(f"Legend {page}"), QgsLayoutItemLegend)
    assert layout.itemById("Project 2").currentText().replace("\u200b", "") == TITLE
    section, bar = layout.itemById("Map 2"), layout.itemById("Scale bar 2")
    scale = round(1000 * section.extent().width() / section.rect().width())
    assert f"1:{scale:,} on A4" in layout.itemById("Scale and date 2").currentText()
    assert bar.linkedMap() == section
    assert project.viewSettings().fullExtent().width() < 2 * holes.extent().width() + 2000


def test_pictures_and_a_project_are_made_with_no_project_open(core, tmp_path):
    given = {"INPUT": core, "SECTIONS": 0, "STRIP_LOGS": "none", "OUTPUT": str(tmp_path / "a.svg")}
    (tmp_path / "a_2.svg").write_text("The user's own.")
    with pytest.raises(QgsProcessingException, match=r"replace your 'a_2\.svg'"):
        run("figures", **given)
    (tmp_path / "a_2.svg").unlink()
    run("figures", **given, PROJECT=str(tmp_path / "a.qgz"))
    assert "Drillhole plan" in (tmp_path / "a.svg").read_text("utf-8")
    assert "%·m" in (tmp_path / "a_2.svg").read_text("utf-8")
    (project := QgsProject.instance()).read(str(tmp_path / "a.qgz"))
    shown = project.layoutManager().layoutByName("a").itemById("Map 2").layers()
    assert [layer.isValid() for layer in shown] == [True, True]


def test_a_section_joins_the_project_and_leaves_zoom_full_alone(tables):
    truth = tables["COLLARS"].replace("collars.gpkg", "true_ore.tif")
    (project := QgsProject.instance()).addMapLayer(blocks := QgsRasterLayer(truth, "truth"))
    layers = run_and_load("section", INPUT=truth, OUTPUT=TEMPORARY, FRAME=TEMPORARY)
    assert project.viewSettings().fullExtent().toString(0) == blocks.extent().toString(0)
    (sheet,) = (layer for name, layer in layers.items() if name.startswith("Section of"))
    node = project.layerTreeRoot().findLayer(sheet)
    assert QgsMapLayerLegendUtils.legendNodeUserLabel(node, 0) in ("Classes", "Values")


def test_qgis_and_the_engine_colour_a_grade_alike():
    script = (
        "import json; from orescope.data.legends import *; "
        "print(json.dumps([Legend('', [*range(n)]).colours for n in (2, 5, MOST_BREAKS)]))"
    )
    python = engine.find_python()
    said = subprocess.check_output([python, "-c", script], cwd=PLUGIN, env=environment(python, {}))
    for colours in (listed := json.loads(said)):
        for ours, theirs in zip(shades("Grade", len(colours)), colours):
            assert ours.getRgb()[:3] == pytest.approx(list(bytes.fromhex(theirs[1:])), abs=1)
    assert len(listed[-1]) == legends.MOST_BREAKS + 1
