"""Every algorithm meets every bad input that it can take, and a disk that fills.

tests/plugin/test_faults.py runs the same table against the faults that the bridge must catch.
"""

import json
import re
import resource
import runpy
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest
import rasterio
import runs
from leaks import leaked
from runs import RUNS
from support import ROOT, read, vertices

from orescope.feedback import InputError, explained

# These lend only their grid.
MAY_BE_EMPTY = {("modeldomains", "template"), ("flagsolid", "template")}


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return (made := tmp_path_factory.mktemp("runs")), runs.run_all(made)


@pytest.fixture(scope="module")
def folder(chain):
    return chain[0]


def emptied(path, copy):
    if path.suffix == ".csv":
        copy.write_text(path.read_text().splitlines()[0] + "\n")
    else:
        read(path).iloc[:0].to_file(copy)


def blanked(path, copy):
    with rasterio.open(shutil.copy(path, copy), "r+") as file:
        file.nodata = 0 if file.nodata is None else file.nodata
        file.write(np.full((file.count, *file.shape), file.nodata, file.dtypes[0]))


def without_crs(path, copy):
    if path.suffix == ".gpkg":
        with pytest.warns(UserWarning, match="crs"):
            read(path).set_crs(None, allow_override=True).to_file(copy)
    else:
        with rasterio.open(shutil.copy(path, copy), "r+") as file:
            file.crs = rasterio.CRS()


def truncated(path, copy):
    copy.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def foreign(path, copy):
    shutil.copy(path.with_name("blast.orescope" if path.stem != "blast" else "ore.orescope"), copy)


def oversized(path, copy):
    """It claims a size that no tool takes, and fills next to no disk."""
    if path.suffix == ".gpkg":
        with closing(sqlite3.connect(shutil.copy(path, copy))) as database, database:
            database.execute("UPDATE gpkg_ogr_contents SET feature_count = 1e9")
    elif path.suffix == ".tif":
        huge = {"width": 2**18, "height": 2**18, "blockxsize": 2**13, "blockysize": 2**13}
        huge |= {"tiled": True, "sparse_ok": True, "bigtiff": "yes", "interleave": "band"}
        with rasterio.open(path) as old, rasterio.open(copy, "w", **old.meta | huge) as new:
            for band in (0, *old.indexes):
                new.update_tags(band, **old.tags(band))
    else:
        with copy.open("wb") as file:
            file.truncate(2**31 + 1)
    return copy


DAMAGES = {
    ".csv": [emptied],
    ".gpkg": [emptied, truncated],
    ".tif": [blanked, truncated],
    ".json": [truncated],
    ".orescope": [truncated, foreign],
}


def cases(damages):
    return [
        pytest.param(job, name, damage, id=f"{job}-{name}-{damage.__name__}")
        for job, (inputs, _, _) in RUNS.items()
        for name, file in inputs.items()
        for suffix, listed in damages.items()
        if np.ravel(file)[-1].endswith(suffix)
        for damage in listed
        if (job, name) not in MAY_BE_EMPTY or damage is without_crs
    ]


def run_damaged(folder, scratch, job, name, damage):
    given = runs.within(folder, RUNS[job][0])[name]
    *rest, last = given if isinstance(given, list) else [given]
    (scratch / "in").mkdir()
    damage(last, copy := scratch / "in" / last.name)
    runs.run(job, folder, scratch, **{name: [*rest, copy] if isinstance(given, list) else copy})


def test_the_table_has_every_job():
    jobs = {
        path.stem
        for path in (ROOT / "orescope/jobs").glob("*.py")
        if "\ndef run(" in path.read_text("utf-8")
    }
    assert jobs - set(RUNS) == {"setupengine"}
    timed = runpy.run_path(str(ROOT / "benchmarks/_workload.py"))["workload"](1)
    assert {job for job, _ in timed} == set(RUNS), "Give each tool a row in `make bench`."


@pytest.mark.parametrize(("job", "name", "damage"), cases(DAMAGES))
def test_a_bad_input_is_refused_in_plain_words(folder, tmp_path, job, name, damage):
    with pytest.raises(InputError, match=r"\. [A-Z].*\.$"):  # the cause, and then the remedy
        run_damaged(folder, tmp_path, job, name, damage)


# The input that sets the size of a job, where that is not the first. Or else a setting that does.
SIZED_BY = {"importspectra": "labels"}
TOO_LARGE = {"exampledata": {"holes": 100_000, "sample_length": 0.1}}


@pytest.mark.parametrize("job", RUNS)
def test_too_large_a_job_is_refused_with_a_limit_that_the_manual_states(folder, tmp_path, job):
    if not (change := TOO_LARGE.get(job)):
        name = SIZED_BY.get(job) or next(iter(RUNS[job][0]))
        given = runs.within(folder, RUNS[job][0])[name]
        copies = [oversized(path, tmp_path / path.name) for path in np.ravel([given])]
        change = {name: copies if isinstance(given, list) else copies[0]}
    with pytest.raises(InputError, match="limit") as caught:
        runs.run(job, folder, tmp_path / "out", **change)
    number, unit = re.search(r"limit\D*([\d,]*\d)( [GM]B)?", str(caught.value)).groups("")
    size = int(number.replace(",", ""))
    spellings = f"{size:,}{unit}", f"{size / 1e6:,g} million", f"{size / 1e9:g} billion"
    stated = (ROOT / "docs/conventions.md").read_text("utf-8").partition("## Limits")[2]
    assert any(f" {each}" in stated for each in spellings)


def has_several_places(job):
    files = np.concatenate([np.ravel(each) for each in RUNS[job][0].values()] or [[]])
    return sum(str(each).endswith((".gpkg", ".tif")) for each in files) > 1


@pytest.mark.parametrize(
    ("job", "name", "damage"),
    [
        each
        for each in cases({".gpkg": [without_crs], ".tif": [without_crs]})
        if has_several_places(each.values[0])
    ],
)
def test_a_crs_that_only_some_inputs_have_is_never_passed_over(
    folder, tmp_path, caplog, job, name, damage
):
    try:
        run_damaged(folder, tmp_path, job, name, damage)
    except InputError as error:
        said = str(error)
    else:
        said = " ".join(each.getMessage() for each in caplog.records if each.levelname == "WARNING")
    assert "CRS" in said


@pytest.mark.parametrize("job", RUNS)
def test_a_full_disk_fails_the_run(folder, tmp_path, job):
    """The largest file is cut just short, where a writer's last error is easiest to miss."""
    (output,) = runs.within(folder, RUNS[job][2]).values()
    largest = max(each.stat().st_size for each in [*output.rglob("*.*")] or [output])
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(0.9 * largest), before[1]))
    try:
        with pytest.raises((OSError, InputError)) as caught:
            runs.run(job, folder, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert "disk" in explained(caught.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("job", [job for job in RUNS if RUNS[job][0]])
def test_no_input_is_written_over(folder, job):
    (output,) = RUNS[job][2]
    for path in np.concatenate([*map(np.ravel, runs.within(folder, RUNS[job][0]).values())]):
        with pytest.raises(InputError, match=r"also an input|is not a"):
            runs.run(job, folder, folder, **{output: path})


def test_every_result_names_files_that_exist(chain):
    for result in chain[1].values():
        values = (each for value in result.values.values() for each in np.ravel([value]))
        paths = [each for each in values if str(chain[0]) in str(each)]
        assert all(Path(path).exists() for path in paths + [each.path for each in result.layers])


def test_only_the_files_of_samples_hold_names_or_positions(chain, tmp_path):
    folder, results = chain
    layers = [
        read(folder / f"{name}.gpkg")
        for name in ("collars", "core", "samples", "deposits", "spectra")
    ]
    places = np.unique(np.concatenate([vertices(each)[:, :2] for each in layers]), axis=0)
    names = {*layers[0]["hole"], *read(folder / "blasts.csv")["blast"]}
    names |= {*np.ravel(read(folder / "spectra_labels.csv")[["name", "specimen"]])}
    # The bridge makes each style from these.
    styles = [[each.title, each.options] for result in results.values() for each in result.layers]
    (tmp_path / "styles.json").write_text(json.dumps(styles, default=str))
    files = [
        path
        for path in (*folder.rglob("*.*"), tmp_path / "styles.json")
        if path.suffix not in (".gpkg", ".csv", ".sed", ".html", ".samples")
        and path.name != ".orescope-files.json"  # it lists the example's own files
    ]
    assert {".tif", ".orescope", ".json"} <= {path.suffix for path in files}
    found = {path.name: leaked(path, names, places) for path in files}
    assert {name: leak for name, leak in found.items() if any(leak)} == {}
    holes, positions = leaked(folder / "blocks/Cu_pct.tif.samples", names, places)
    assert holes == sorted(layers[0]["hole"])
    assert len(positions) >= 0.9 * len(layers[2])


@pytest.mark.skipif(
    not hasattr(psutil.Process, "cpu_affinity"), reason="macOS cannot pin a process"
)
def test_one_core_gives_what_all_give(folder, tmp_path):
    own = psutil.Process().cpu_affinity()
    cores = own[:1] if len(own) > 1 else psutil.Process().parent().cpu_affinity()  # see conftest.py
    script = (
        f"import psutil, runpy; psutil.Process().cpu_affinity({cores}); "
        "runpy.run_path('tests/runs.py', run_name='__main__')"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], cwd=ROOT, check=True)
    for path in sorted(folder.rglob("*.*")):
        other = tmp_path / path.relative_to(folder)
        if path.suffix == ".gpkg":  # which holds the time that it was written
            assert read(path).equals(read(other)), path.name
        else:
            assert path.read_bytes() == other.read_bytes(), path.name


@pytest.mark.parametrize(
    ("job", "change"),
    [
        ("krige", {"block_size": 0.04}),
        ("modeldomains", {"block_size": 0.04, "template": None}),
        ("flagsolid", {"block_size": 0.04, "template": None}),
        ("importblocks", {"block_size": 0.04}),
        ("vectorevidence", {"cell_size": 1}),
    ],
)
def test_a_size_a_thousand_times_too_small_gets_a_count_and_one_that_would_do(
    folder, tmp_path, job, change
):
    with pytest.raises(InputError, match=r"have [\d,]+ blocks.* at least [\d.]+"):
        runs.run(job, folder, tmp_path, **change)
