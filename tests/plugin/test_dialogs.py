"""What a tool's own dialog shows when it opens, and what it refuses before any work is done."""

import ast
from pathlib import Path

import pytest
from orescope_qgis.bridge.process import PLUGIN
from processing.gui.AlgorithmDialog import AlgorithmDialog
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingException,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from toolbox import TEMPORARY, run

# In the order of the alphabet, where QGIS would take the assays for everything.
TABLES = {
    "a": "BHID,FROM,TO,Ag_ppm,Pb_pct,Zn_pct\nT1,0,2,30,1.5,6\nT1,2,4,<1,NS,3",
    "b": "BHID,AT,DIP,BRG\nT1,0,-60,90",
    "c": "BHID,FROM,TO,code\nT1,0,4,shale",
    "d": "BHID,X,Y,Z\nT1,500000,7000000,900",
}
ELSEWHERE = {
    "other assays": "hole,from,to,Cu_ppm,Au_gpt\nG1,0,1,150,2.5",
    "other surveys": "hole,depth,azimuth,dip\nG1,0,10,-70",
}


def load(folder, tables):
    for name, text in tables.items():
        (path := folder / f"{name}.csv").write_text(text)
        QgsProject.instance().addMapLayer(QgsVectorLayer(str(path), name))


@pytest.fixture
def opened():
    """As the toolbox opens one. It gives the values shown, with layers by their names."""
    kept = []

    def named(value):
        if isinstance(value, list):
            return [named(each) for each in value]
        layers = QgsProject.instance().mapLayers().values()
        return next((each.name() for each in layers if value in (each.id(), each.source())), value)

    def values(tool, **changes):
        algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"orescope:{tool}")
        dialog = algorithm.createCustomParametersWidget(None) or AlgorithmDialog(algorithm)
        kept.append((dialog, algorithm))
        dialog.setParameters(changes)
        wrappers = dialog.mainWidget().wrappers
        return {name: named(each.parameterValue()) for name, each in wrappers.items()}

    yield values
    for dialog, _ in kept:
        sip.delete(dialog)


def test_raw_tables_are_told_apart_by_their_columns_and_their_holes(opened, tmp_path):
    load(tmp_path, ELSEWHERE | TABLES)
    for tool in ("desurvey", "drillholestotargets"):
        shown = opened(tool)
        assert [shown[each] for each in ("COLLARS", "SURVEYS", "INTERVALS")] == ["d", "b", "a"]
    assert (shown["ORE_FIELD"], shown["LOGS"], shown["FIELDS"] or None) == ("Zn_pct", None, None)

    if Qgis.versionInt() >= 34400:
        (gold,) = QgsProject.instance().mapLayersByName("other assays")
        assert opened("drillholestotargets", INTERVALS=gold.id())["ORE_FIELD"] == "Au_gpt"
        (logs,) = QgsProject.instance().mapLayersByName("c")
        assert opened("drillholestotargets", LOGS=logs.id())["LOG_FIELD"] == "code"


def test_each_tool_opens_on_the_result_of_the_one_before(opened, tables, tmp_path):
    made = run("desurvey", **tables, OUTPUT=TEMPORARY, TRACES=TEMPORARY)
    samples = run("composite", INPUT=made["OUTPUT"], LENGTH=30, OUTPUT=TEMPORARY)["OUTPUT"]
    run("krige", INPUT=samples, FIELDS="Cu_pct", BLOCK_SIZE=100, OUTPUT=str(tmp_path))
    vectors = {"z": made["OUTPUT"], "y": samples, "x": made["TRACES"], "w": tables["COLLARS"]}
    rasters = ("Cu_pct", "Cu_pct_variance", "Cu_pct_distance", "Cu_pct_confidence")
    QgsProject.instance().addMapLayers(
        [QgsVectorLayer(path, name) for name, path in vectors.items()]
        + [QgsRasterLayer(str(tmp_path / f"{n}.tif"), f"{9 - i}") for i, n in enumerate(rasters)]
        + [QgsRasterLayer(str(Path(tables["COLLARS"]).with_name("terrain.tif")), "Far DEM")]
    )
    expected = {
        "composite": {"INPUT": "z"},
        "intercepts": {"INPUT": "z", "FIELD": "Cu_pct"},
        "krige": {"INPUT": "y", "FIELDS": ["Cu_pct"]},
        "gradetonnage": {"INPUT": "9"},
        "trainprospectivity": {"EVIDENCE": ["9"], "KNOWN": "y", "ORE_FIELD": "Cu_pct"},
        "targets": {"KNOWN": "y", "TRACES": "x"},
        "drillholestotargets": {"COLLARS": "w", "TOPOGRAPHY": None},
        "view3d": {"HOLES": "z", "FIELD": "Cu_pct", "BLOCKS": ["9"], "TOPOGRAPHY": None},
        "mapterrain": {"DEM": "Far DEM"},
    }
    for tool, wanted in expected.items():
        shown = opened(tool)
        assert {name: shown[name] for name in wanted} == wanted, tool


@pytest.mark.parametrize("names", [("terrain_before", "terrain"), ("z DEM 2019", "a DEM 2021-03")])
def test_two_dems_are_put_in_the_order_that_their_names_give(opened, tables, names):
    paths = (Path(tables["COLLARS"]).with_name(f"terrain{end}.tif") for end in ("_before", ""))
    QgsProject.instance().addMapLayers(list(map(QgsRasterLayer, map(str, paths), names)))
    shown = opened("terrainchange")
    assert (shown["BEFORE"], shown["AFTER"]) == names


def test_the_recogniser_that_qgis_shares_needs_no_library_and_no_new_python():
    for name in ("headers", "metals", "roles", "units"):
        source = (PLUGIN / "orescope" / "data" / f"{name}.py").read_text("utf-8")
        nodes = list(ast.walk(ast.parse(source, feature_version=(3, 9))))
        used = {each.name for n in nodes if isinstance(n, ast.Import) for each in n.names}
        used |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        standard = "__future__ dataclasses functools re typing unicodedata"
        assert used <= {"headers", "units", *standard.split()}, name


@pytest.mark.parametrize(
    ("tool", "output", "name", "remedy"),
    [
        ("drillholestotargets", "prospectivity", "score.png", ".tif"),
        ("drillholestotargets", "targets", "targets.dxf", ".gpkg"),
        ("drillholestotargets", "targets_report", "targets.pdf", ".html"),
        ("drillholestotargets", "model", "ore.pt", ".orescope"),
        ("desurvey", "OUTPUT", "core.xls", ".gpkg"),
        ("desurvey", "REPORT", "import.docx", ".html"),
    ],
)
def test_a_wrong_ending_is_refused_before_the_run(tables, stub_engine, tool, output, name, remedy):
    stub_engine("sys.exit('The engine was started.')")
    given = tables | {"ORE_FIELD": "Cu_pct", "CUTOFF": 0.3, "OUTPUT": TEMPORARY, output: name}
    with pytest.raises(QgsProcessingException, match=rf"\({output}\): '{name}'.* in \{remedy}"):
        run(tool, **given)


def test_a_model_passes_on_a_grid_that_qgis_cannot_open(tables, stub_engine, tmp_path, capfd):
    (grid := tmp_path / "dem.grd").write_bytes(bytes(600))
    stub_engine("print(json.dumps({'error': 'Got ' + given['dem']['path']})); sys.exit(1)")
    with pytest.raises(QgsProcessingException, match=f"Got {grid}"):
        run("terraintoareas", DEM=str(grid), KNOWN=tables["COLLARS"])
    assert "ERROR 4" not in capfd.readouterr().err
