"""The commands of docs/wolfpass.md, run as they are written."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
from support import ROOT, class_names, data, read, read_raster


def test_wolfpass_from_raw_files_to_targets(tmp_path):
    shutil.copytree(
        data("drill/wolfpass"), tmp_path, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    tmp_path.chmod(0o755)
    steps = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "wolfpass.md").read_text("utf-8"), re.S)
    steps += [
        "qgis_process run orescope:importblocks -- INPUT=model.csv OUTPUT=again",
        "qgis_process run orescope:exportblocks -- INPUT=blocks/CU_pct.tif CUTOFF=3 "
        "OUTPUT=rich.obj",
        "qgis_process run orescope:flagsolid -- INPUT=rich.obj TEMPLATE=rock.tif OUTPUT=rich.tif",
    ]
    done = subprocess.run(
        [
            "bash",
            "-ec",
            "\n".join([f'qgis_process() {{ "{ROOT}/scripts/qgis_process" "$@"; }}', *steps]),
        ],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert abs(float(re.search(r"BIAS:\s+(\S+)", done.stdout)[1])) < 5
    assert float(re.search(r"\nAUC:\s+(\S+)", done.stdout)[1]) > 0.85
    assert re.search(r"BLIND:\s+true", done.stdout)

    copper = read_raster(tmp_path / "blocks" / "CU_pct.tif")
    assert np.array_equal(read_raster(tmp_path / "again" / "CU_pct.tif"), copper, equal_nan=True)
    assert np.array_equal(class_names(tmp_path / "rich.tif") == "rich", copper >= 3)
    assert pd.read_csv(tmp_path / "tonnage.csv")["tonnes"].is_monotonic_decreasing
    assert read(tmp_path / "assays_on_section.gpkg")["hole"].nunique() > 4
    assert "new" in set(read(tmp_path / "targets.gpkg")["status"])
