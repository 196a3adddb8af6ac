"""Running a tool again over its results, where files are held open as they are on Windows."""

import errno
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from orescope_qgis.bridge import layers, loading, reopening, staging
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from toolbox import RESULT, TEMPORARY, Feedback, raster_bytes, rows, run, run_and_load

WRITES = f"open(given['output'], 'w').write('new'); {RESULT}"


@pytest.fixture
def windows(monkeypatch):
    """A file that is open cannot be moved, replaced or deleted, and nor can its folder."""
    descriptors = Path("/proc/self/fd")
    if not descriptors.is_dir():
        pytest.skip("Open files are found through /proc.")

    def refusing(action):
        def refuse(*paths, **options):
            within = options.get("dir_fd")
            folder = Path.cwd() if within is None else (descriptors / str(within)).resolve()
            held = [each.resolve() for each in descriptors.iterdir() if each.is_file()]
            for path in paths:
                if any(folder / path in (file, *file.parents) for file in held):
                    raise PermissionError(errno.EACCES, "Used by another process", str(path))
            return action(*paths, **options)

        return refuse

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr(staging, "PATIENCE", 0.5)


@pytest.fixture(scope="module")
def core(tables):
    return run("desurvey", **tables, OUTPUT=TEMPORARY)["OUTPUT"]


@pytest.fixture
def write(tables, stub_engine):
    """A run that writes one small file."""

    def write(path, script=WRITES, feedback=None):
        stub_engine(script)
        run("variogram", feedback, INPUT=tables["COLLARS"], FIELD="z", OUTPUT=str(path))

    return write


def in_background(tool, **parameters):
    """As the dialog runs a tool that is not to open its results."""
    context, feedback, ended = QgsProcessingContext(), Feedback(), []
    context.setProject(QgsProject.instance())
    algorithm = QgsApplication.processingRegistry().algorithmById(f"orescope:{tool}")
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    task.executed.connect(lambda is_done, _: ended.append(is_done))
    QgsApplication.taskManager().addTask(task)
    while not ended:
        QgsApplication.processEvents()
        time.sleep(0.01)
    assert ended == [True], feedback.textLog()


def shown(layer):
    provider = layer.dataProvider()
    size = layer.extent(), layer.width(), layer.height()
    blocks = [provider.block(band + 1, *size) for band in range(layer.bandCount())]
    return b"".join(bytes(block.data()) for block in blocks)


def legend(layer):
    return [label for label, _ in layer.renderer().legendSymbologyItems()]


def hidden(folder):
    return list(folder.rglob(".orescope-*"))


def test_loaded_blocks_show_the_new_result(core, windows, tmp_path, monkeypatch):
    given = {"INPUT": core, "FIELDS": "Cu_pct", "OUTPUT": str(tmp_path)}
    grade = run_and_load("krige", **given, BLOCK_SIZE=100)["Cu_pct"]
    variance = QgsRasterLayer(str(tmp_path / "Cu_pct_variance.tif"), "Variance")
    QgsProject.instance().addMapLayer(variance)
    before = [(shown(layer), legend(layer)) for layer in (grade, variance)]
    with pytest.raises(PermissionError):
        os.replace(grade.source(), tmp_path / "moved.tif")

    threads, close = [], reopening._close

    def watched(holder, places):
        if isinstance(holder, QgsProject):
            threads.append(threading.current_thread())
        return close(holder, places)

    monkeypatch.setattr(reopening, "_close", watched)
    in_background("krige", **given, BLOCK_SIZE=50)
    assert threads == [threading.main_thread()]
    for layer, (values, labels) in zip((grade, variance), before):
        fresh = QgsRasterLayer(layer.source())
        assert layer.rasterUnitsPerPixelX() == 50
        assert values != shown(layer) == raster_bytes(layer.source())
        assert legend(layer) == legend(fresh)
        assert layer is grade or labels != legend(layer)  # a grade's round classes may stay
        assert len(layer.elevationProperties().fixedRangePerBand()) == layer.bandCount()
    assert len(QgsProject.instance().mapLayers()) == 2
    assert not hidden(tmp_path)


@pytest.mark.parametrize("name", ["samples.shp", "samples.gpkg", "samples.csv"])
def test_a_loaded_vector_layer_shows_the_new_result(core, windows, tmp_path, name):
    given = {"INPUT": core, "OUTPUT": str(tmp_path / name)}
    (layer,) = run_and_load("composite", **given, LENGTH=50, FIELDS="Cu_pct").values()
    layer.dataProvider().createSpatialIndex()
    count = len(rows(layer))
    assert [*run_and_load("composite", **given, LENGTH=10).values()] == [layer]
    assert len(rows(layer, "Mo_ppm")) == layer.featureCount() > 4 * count
    assert len([*layer.getFeatures(layer.extent().buffered(1))]) == layer.featureCount()
    assert not hidden(tmp_path)


def test_a_model_runs_again_over_its_loaded_results(tables, core, windows, tmp_path):
    given = tables | {"ORE_FIELD": "Cu_pct", "CUTOFF": 0.3, "blocks": str(tmp_path)}
    files = {"prospectivity": str(tmp_path / "score.tif"), "targets": str(tmp_path / "t.shp")}
    example = Path(tables["COLLARS"]).parent
    shutil.copy(example / "true_ore.tif", tmp_path / "score.tif")
    run("krige", INPUT=core, FIELDS="Cu_pct", BLOCK_SIZE=100, OUTPUT=str(tmp_path))
    layers = [QgsRasterLayer(str(tmp_path / name), name) for name in ("score.tif", "Cu_pct.tif")]
    QgsProject.instance().addMapLayers(layers)
    in_background("drillholestotargets", **given, **files, BLOCK_SIZE=45)
    assert [layer.rasterUnitsPerPixelX() for layer in layers] == [45, 45]
    assert not hidden(tmp_path)


def test_a_layer_keeps_its_table_when_the_geopackage_has_gained_another(core, tmp_path):
    path = str(tmp_path / "samples.gpkg")
    (layer,) = run_and_load("composite", INPUT=core, LENGTH=50, OUTPUT=path).values()
    run("intercepts", INPUT=core, FIELD="Cu_pct", CUTOFF=0.3, OUTPUT=f"{path}|layername=cuts")
    new = run("composite", INPUT=core, LENGTH=20, OUTPUT=path)["OUTPUT"]
    assert rows(layer, "Cu_pct") == rows(new, "Cu_pct")


def test_a_replaced_rasters_samples_go_with_it(core, tables, tmp_path):
    run("krige", INPUT=core, FIELDS="Cu_pct", BLOCK_SIZE=100, OUTPUT=str(tmp_path))
    assert (record := tmp_path / "Cu_pct.tif.samples").exists()
    faults = str(Path(tables["COLLARS"]).with_name("faults.gpkg"))
    run("vectorevidence", INPUT=faults, CELL_SIZE=2000, OUTPUT=str(tmp_path / "Cu_pct.tif"))
    assert not record.exists()


def test_unsaved_edits_are_not_lost_to_a_rerun(core, tmp_path):
    given = {"INPUT": core, "OUTPUT": str(tmp_path / "samples.gpkg")}
    (layer,) = run_and_load("composite", **given, LENGTH=50).values()
    count = layer.featureCount()
    layer.startEditing()
    layer.deleteFeature(1)
    with pytest.raises(QgsProcessingException, match="edits that are not saved"):
        run("composite", **given, LENGTH=10)
    assert len(rows(layer)) == count - 1
    layer.rollBack()
    (kept,) = tmp_path.glob("orescope-kept-*/new/samples.gpkg")
    assert QgsVectorLayer(str(kept)).featureCount() > 4 * count


def test_a_file_that_another_program_holds_loses_neither_result(core, windows, tmp_path):
    given = {"INPUT": core, "OUTPUT": str(tmp_path / "s.shp"), "REPORT": str(tmp_path / "s.html")}
    (layer,) = run_and_load("composite", **given, LENGTH=50).values()
    count, before = layer.featureCount(), {file: file.read_bytes() for file in tmp_path.iterdir()}
    with open(given["REPORT"]), pytest.raises(QgsProcessingException, match="html' can") as fault:
        run("composite", **given, LENGTH=10)
    assert {file: file.read_bytes() for file in before} == before
    assert len(rows(layer)) == count
    (kept,) = tmp_path.glob("orescope-kept-*/new/s.shp")
    assert str(kept.parent) in str(fault.value)
    assert len(rows(str(kept))) > 4 * count
    assert list(tmp_path.glob("orescope-kept-*/new/s.html"))
    assert not hidden(tmp_path)


def test_a_file_that_is_held_for_a_moment_is_waited_for(write, windows, tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "PATIENCE", 20)
    with open(path := tmp_path / "v.json", "w") as held:
        threading.Timer(1, held.close).start()
        write(path)
    assert path.read_text() == "new"


def test_a_script_that_blocks_the_main_thread_does_not_hang(write, tmp_path, monkeypatch):
    monkeypatch.setattr(reopening, "PATIENCE", 0.2)
    (path := tmp_path / "v.json").write_text("older")
    layer = QgsProject.instance().addMapLayer(QgsVectorLayer("Point", "scratch", "memory"))

    def replace():
        with reopening.released([reopening.Place(path)], QgsProcessingContext()):
            path.write_text("new")

    thread = threading.Thread(target=replace, daemon=True)
    thread.start()
    thread.join(10)
    QgsApplication.processEvents()
    assert (path.read_text(), layer.isValid()) == ("new", True)


def test_results_are_made_in_a_folder_that_colleagues_may_read(write, tmp_path):
    """On Windows a folder of mode 700 is its owner's alone, and so are files moved out of it."""
    (tmp_path / "usual").mkdir()
    modes = "[os.stat(os.path.dirname(given['output']) + up).st_mode for up in ('', '/..')]"
    write(tmp_path / "v.json", f"open(given['output'], 'w').write(str({modes})); {RESULT}")
    assert (tmp_path / "v.json").read_text() == str([(tmp_path / "usual").stat().st_mode] * 2)


def test_a_folder_that_refuses_is_not_tried_for_ever(write, tmp_path, monkeypatch):
    tries, mkdir = [], os.mkdir

    def refuse(path, *more):
        if Path(path).parent != tmp_path:
            return mkdir(path, *more)
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(QgsProcessingException, match=r"Nothing can be written.*Access is denied"):
        write(tmp_path / "v.json")
    assert len(tries) == 1


@pytest.fixture
def other_run(tmp_path):
    """Another QGIS, in the middle of a run. Yields its process and its folder."""
    script = (
        "import pathlib, sys\nfrom orescope_qgis.bridge.staging import Staging\n"
        "run = Staging.create(pathlib.Path(sys.argv[1]))\n"
        "(run.new / 'half.tif').write_text('half')\nprint(run.folder, flush=True)\ninput()"
    )
    command, pipe = [sys.executable, "-c", script, tmp_path], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        yield process, Path(process.stdout.readline().strip())
        process.kill()


def age(folder):
    for each in (folder, *folder.rglob("*")):
        os.utime(each, (0, 0))


def test_a_killed_runs_folder_is_swept_and_a_live_runs_is_not(write, other_run, tmp_path):
    process, folder = other_run
    ours = staging.Staging.create(tmp_path)
    age(folder)
    write(tmp_path / "v.json")
    assert set(hidden(tmp_path)) == {folder, ours.folder}
    process.kill()
    process.wait()
    write(tmp_path / "v.json")
    assert hidden(tmp_path) == [ours.folder]


def test_a_run_on_another_computer_is_left_alone(write, other_run, tmp_path):
    process, folder = other_run
    process.kill()
    process.wait()
    (folder / "lock").write_text(f"{process.pid}\nqgis\nanother-computer\n")
    age(folder)
    write(tmp_path / "v.json")
    assert hidden(tmp_path) == [folder]


def test_the_only_copy_of_an_older_file_is_never_swept(write, other_run, tmp_path):
    process, folder = other_run
    (folder / "new" / "half.tif.older").write_text("older")
    process.kill()
    process.wait()
    write(tmp_path / "v.json", feedback=(feedback := Feedback()))
    (kept,) = tmp_path.glob("orescope-kept-*/new/half.tif.older")
    assert kept.read_text() == "older"
    assert str(kept.parents[1]) in feedback.textLog()


def test_a_folder_with_no_lock_is_swept_only_after_a_day(write, tmp_path):
    """Release 0.1.0 made no locks."""
    old, recent, users = (tmp_path / f".orescope-{name * 8}" for name in "abc")
    for folder in (old / "new", recent / "new", users / "notes"):
        folder.mkdir(parents=True)
    age(old)
    age(users)
    write(tmp_path / "v.json")
    assert set(hidden(tmp_path)) == {recent, users}


def test_qgis_4_is_offered_only_geotiff():
    provider = QgsApplication.processingRegistry().providerById("orescope")
    formats = provider.supportedOutputRasterLayerFormatAndExtensions()
    assert formats == [("GTiff", "tif"), ("GTiff", "tiff")]


def test_the_main_thread_opens_no_result_while_its_tool_still_runs(core, tmp_path, monkeypatch):
    """The desktop hung when both asked QGIS for a file's layers at once."""
    deferred = []
    monkeypatch.setattr(loading, "in_main_thread", deferred.append)
    run_and_load("composite", INPUT=core, LENGTH=50, OUTPUT=str(tmp_path / "a.gpkg"))
    QgsProject.instance().clear()
    assert deferred
    monkeypatch.setattr(layers, "layers_in", lambda *_: pytest.fail("A file was opened."))
    for work in deferred:
        work()


def test_an_earlier_runs_stale_files_are_removed(tables, stub_engine, tmp_path):
    for name in ("stale.txt", "mine.txt"):
        (tmp_path / name).write_text("old")
    result = {"result": {"layers": [], "values": {}, "stale": [str(tmp_path / "stale.txt")]}}
    stub_engine(
        f"open(given['output'] + '/new.txt', 'w').write('new'); print(json.dumps({result}))"
    )
    run("krige", INPUT=tables["COLLARS"], FIELDS="z", OUTPUT=str(tmp_path))
    assert sorted(path.stem for path in tmp_path.glob("*.txt")) == ["mine", "new"]


def test_intervals_keep_the_holes_paths_in_a_geopackage_that_exists(tables, tmp_path):
    from osgeo import ogr

    path = shutil.copy(tables["COLLARS"], tmp_path / "project.gpkg")
    run("desurvey", **tables, OUTPUT=str(path))
    project = ogr.Open(str(path))
    paths = json.loads(project.GetLayer("project").GetMetadataItem("ORESCOPE_TRACES"))
    assert len(paths) == len(rows(tables["COLLARS"]))
