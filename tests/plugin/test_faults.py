"""Every algorithm is cancelled, killed and badly aimed. Inputs and older outputs must survive.

A stub stands in for the engine, so that the fault comes exactly in the middle of writing.
tests/engine/test_faults.py runs the same table against bad inputs and a full disk.
"""

import shutil
from pathlib import Path

import pytest
from qgis.core import QgsProcessingException
from runs import RUNS, within
from toolbox import Feedback, run

HALF_WRITTEN = """
path = given[{name!r}]
open(os.path.join(path, 'older.tif') if os.path.isdir(path) else path, 'w').write('half')
print(json.dumps({{'progress': 50}}), flush=True)
"""
ENDINGS = {
    "cancel": ("time.sleep(60)", "Cancelled"),
    "kill": ("os.kill(os.getpid(), 9)", "killed"),
    "full disk": ("print(json.dumps({'error': 'The disk is full.'})); sys.exit(1)", "disk"),
}


def listed(value):
    return value if isinstance(value, list) else [value]


@pytest.fixture
def inputs(job, tables, tmp_path):
    """Layers that open, under the table's names. The stub never reads them."""
    example = Path(tables["COLLARS"]).parent
    samples = {".gpkg": "collars.gpkg", ".tif": "true_ore.tif"}
    files = within(tmp_path, RUNS[job][0])
    for path in (each for value in files.values() for each in listed(value)):
        path.parent.mkdir(exist_ok=True)
        if path.suffix:
            shutil.copy(example / samples.get(path.suffix, "surveys.csv"), path)
        else:
            path.mkdir()
    return files


def fails(job, inputs, folder, output, message, feedback=None):
    def contents():
        files = (path for path in folder.rglob("*") if not path.name.endswith(".aux.xml"))
        return {path: path.is_file() and path.read_bytes() for path in files}

    def plain(name, value):
        if name in ("start", "end"):
            return "{},{}".format(*value)
        return [str(each) for each in value] if isinstance(value, list) else str(value)

    before, given = contents(), inputs | RUNS[job][1] | dict.fromkeys(RUNS[job][2], output)
    with pytest.raises(QgsProcessingException, match=message):
        run(job, feedback, **{name.upper(): plain(name, value) for name, value in given.items()})
    assert contents() == before


@pytest.mark.parametrize("fault", ENDINGS)
@pytest.mark.parametrize("job", RUNS)
def test_a_run_that_ends_early_changes_nothing(job, fault, inputs, stub_engine, tmp_path):
    ((name, output),) = within(tmp_path / "results", RUNS[job][2]).items()
    older = output if output.suffix else output / "older.tif"
    older.parent.mkdir(parents=True)
    older.write_text("older")
    ending, message = ENDINGS[fault]
    stub_engine(HALF_WRITTEN.format(name=name) + ending)
    feedback = Feedback()
    if fault == "cancel":
        feedback.progressChanged.connect(lambda percent: percent == 50 and feedback.cancel())
    fails(job, inputs, tmp_path, output, message, feedback)


@pytest.mark.parametrize("job", RUNS)
def test_a_folder_that_cannot_be_written_is_named(job, inputs, tmp_path):
    (tmp_path / "locked").write_text("A file, since permissions do not bind an administrator.")
    (output,) = within(tmp_path / "locked", RUNS[job][2]).values()
    fails(job, inputs, tmp_path, output, "locked")


def alike(job):
    """The input that is of the output's kind, if any is."""
    (output,) = RUNS[job][2].values()
    names = [name for name, files in RUNS[job][0].items() if listed(files)[0][-4:] == output[-4:]]
    return names[0] if names else None


@pytest.mark.parametrize("job", [*filter(alike, RUNS)])
def test_an_input_is_never_written_over(job, inputs, tmp_path):
    fails(job, inputs, tmp_path, listed(inputs[alike(job)])[0], "input")
