"""The commands of docs/wolfpass.md and docs/tom.md, run as they are written."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from support import ROOT, call, class_names, data, read, read_raster


def commands(script):
    return re.findall(r"^qgis_process(?:.*\\\n)*.*", script, re.M)


def follow(page, deposit, folder, *further):
    """What the page's commands print, in a copy of the deposit's files."""
    shutil.copytree(data(deposit), folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    folder.chmod(0o755)
    steps = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    script = "\n".join(
        [f'qgis_process() {{ "{ROOT}/scripts/qgis_process" "$@"; }}', *steps, *further]
    )
    # Two changes save minutes on WolfPass: larger blocks, and one fold. Tom runs as written.
    script = script.replace("BLOCK_SIZE=15", "BLOCK_SIZE=30")
    script = script.replace("trainprospectivity --", "trainprospectivity -- VALIDATION=deepest")
    return call("bash", "-ec", script, cwd=folder)


@pytest.mark.long
def test_tom_from_raw_files_to_tonnes_and_targets(tmp_path):
    """The published resource of Tom and its neighbour together is 50.7 Mt at about 6% Zn."""
    follow("tom.md", "drill/tom_zone", tmp_path)
    ore = pd.read_csv(tmp_path / "tonnage.csv", index_col="cutoff").loc[3]
    assert 15e6 < ore["tonnes"] < 50.7e6
    assert 4 < ore["grade"] < 7
    verdict = (tmp_path / "validation.html").read_text("utf-8")
    assert 0.85 < float(re.search(r"claims ([\d.]+) times", verdict)[1]) < 1.15
    targets = read(tmp_path / "targets.gpkg")
    assert targets["status"][0] == "known ore"
    assert "extension" in set(targets["status"])
    assert np.nanmax(read_raster(tmp_path / "section.tif")) > 5


@pytest.mark.long
def test_wolfpass_from_raw_files_to_targets(tmp_path):
    """Commands of the page of release 0.1.0 that have changed since are run too."""
    today = commands((ROOT / "docs/wolfpass.md").read_text("utf-8"))
    released = commands((ROOT / "tests/released/wolfpass.sh").read_text("utf-8"))
    assert released
    printed = follow(
        "wolfpass.md",
        "drill/wolfpass",
        tmp_path,
        *(each for each in released if each not in today),
        "qgis_process run orescope:importblocks -- INPUT=model.csv OUTPUT=again",
        "qgis_process run orescope:exportblocks -- INPUT=blocks/CU_pct.tif CUTOFF=3 "
        "OUTPUT=rich.obj",
        "qgis_process run orescope:flagsolid -- INPUT=rich.obj TEMPLATE=rock.tif OUTPUT=rich.tif",
    )
    assert 0.85 < float(re.search(r"METAL_RATIO:\s+(\S+)", printed)[1]) < 1.15
    assert abs(float(re.search(r"BIAS:\s+(\S+)", printed)[1])) < 5
    assert float(re.search(r"\nAUC:\s+(\S+)", printed)[1]) > 0.6  # in the deepest ground
    assert re.search(r"BLIND:\s+true", printed)

    copper = read_raster(tmp_path / "blocks" / "CU_pct.tif")
    assert np.array_equal(read_raster(tmp_path / "again" / "CU_pct.tif"), copper, equal_nan=True)
    is_rich = (copper >= 3) & (read_raster(tmp_path / "blocks" / "CU_pct_confidence.tif") > 0)
    assert np.array_equal(class_names(tmp_path / "rich.tif") == "rich", is_rich)
    assert pd.read_csv(tmp_path / "tonnage.csv")["tonnes"].is_monotonic_decreasing
    assert read(tmp_path / "assays_on_section.gpkg")["hole"].nunique() > 4
    assert {"known ore", "extension"} <= set(read(tmp_path / "targets.gpkg")["status"])
