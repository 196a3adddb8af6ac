"""Terrain change: volumes and errors on planted cases, Mud River, and speed against xdem."""

import argparse
import json
import logging
import os
import sys
import tempfile
from pathlib import Path

import geopandas
import numpy as np
import rasterio
from _example import DATA
from _peers import install
from _timing import heading, in_python, row, watched
from affine import Affine
from scipy.ndimage import gaussian_filter

import orescope as ore

CELL = 5.0
# Each is a sum of (deviation in metres, smoothing in cells).
NOISES = {
    "0.5 m, independent": [(0.5, 0)],
    "0.3 m, correlated over 30 m": [(0.15, 0), (0.26, 2)],
    "0.3 m, correlated up to 200 m": [(0.21, 0), (0.15, 2), (0.15, 12)],
    "Growing with slope": [(0.15, 0), (0.1, 1)],
}


def plant(folder: Path, side: int, noise: str, seed: int, is_dug: bool = True) -> np.ndarray:
    """Write two DEMs of made-up hills, and return the true cut and fill."""
    random, axis = np.random.default_rng(seed), (np.arange(side) + 0.5) * CELL
    waves = random.normal(size=(25, 2)) * random.choice([0.004, 0.012, 0.03], (25, 1))
    sizes = 0.05 / np.hypot(*waves.T).clip(0.004) * np.exp(1j * random.uniform(0, 7, 25))
    east, south, up = random.uniform(-15, 15, 3)

    def hills(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        down, across = np.exp(1j * np.outer(y, waves[:, 1])), np.exp(1j * np.outer(waves[:, 0], x))
        return 500 + ((sizes * down).astype(np.complex64) @ across.astype(np.complex64)).real

    def error() -> np.ndarray:
        total = np.zeros((side, side), np.float32)
        for size, width in NOISES[noise]:
            white = random.standard_normal((side + 80, side + 80), np.float32)
            total += size * (3.545 * width or 1) * gaussian_filter(white, width)[40:-40, 40:-40]
        if "slope" in noise:
            total *= 1 + 12 * np.hypot(*np.gradient(hills(axis, axis), CELL))
        return total

    def squared(x: float, y: float, radius: float) -> np.ndarray:
        across, down = (
            ((axis - moved) / axis[-1] - middle).astype(np.float32)
            for moved, middle in ((east, x), (south, y))
        )
        return (across**2 + down[:, None] ** 2) / radius**2

    pit = 25 * (1 - squared(0.3, 0.33, 0.125)).clip(0) * is_dug  # with a sharp rim
    dump = 15 * np.exp(-squared(0.68, 0.66, 0.09)) * is_dug  # which thins out without end
    dems = {
        "before": hills(axis, axis) + 0.3 * error(),
        "after": hills(axis - east, axis - south) + dump - pit + float(up) + error(),
    }
    place = Affine(CELL, 0, 500_000, 0, -CELL, 7_000_000)
    for name, heights in dems.items():
        layout = side, side, 1, "EPSG:32633", place, "float32", -9999
        with rasterio.open(folder / f"{name}.tif", "w", "GTiff", *layout) as file:
            file.write(heights, 1)
    return np.array([pit.sum(dtype=float), dump.sum(dtype=float)]) * CELL**2


def planted(folder: Path, seeds: int) -> None:
    columns = "Mean miss", "RMS miss", "Within 2%", "Within the error", "Areas from noise alone"
    heading(f"A pit and a dump, {seeds} seeds", "Noise", *columns)
    pair = folder / "before.tif", folder / "after.tif"
    for number, noise in enumerate(NOISES, 1):
        misses, errors, false = [], [], 0
        for seed in 1000 * number + 500 + np.arange(seeds):
            truth = plant(folder, 240, noise, seed)
            found = ore.terrain_change(*pair)
            misses += list([found.cut, found.fill] / truth - 1)
            errors += list([found.cut_error, found.fill_error] / truth)
            plant(folder, 240, noise, seed, is_dug=False)
            false += len(ore.terrain_change(*pair).areas)
        sizes = np.abs(misses)
        shares = (f"{np.mean(sizes <= limit):.0%}" for limit in (0.02, np.array(errors)))
        row(noise, f"{np.mean(misses):+.2%}", f"{np.sqrt(np.mean(sizes**2)):.2%}", *shares, false)


def mud_river() -> None:
    folder = DATA / "terrain" / "mud_river_wv"
    pair = folder / "dem_pre_mining.tif", folder / "dem_post_mining.tif"
    mines = geopandas.read_file(folder / "mined_areas.gpkg")
    mined = mines.union_all()
    rest = mined.envelope.buffer(9000).difference(mined.buffer(50))
    given = geopandas.GeoDataFrame(geometry=[rest], crs=mines.crs)
    heading("Mud River, million m³", "Stable ground", "Cut", "Fill", "Shift, m", "Areas in mines")
    for name, stable in (("Found", None), ("Outside the mapped mines", given)):
        found = ore.terrain_change(*pair, stable)
        volumes = (found.cut, found.cut_error), (found.fill, found.fill_error)
        inside = found.areas.intersection(mined).area.sum() / found.areas.area.sum()
        amounts = (f"{size / 1e6:.0f} ± {error / 1e6:.0f}" for size, error in volumes)
        row(name, *amounts, found.shift.round(1), f"{inside:.0%} of their ground")


def speed(folder: Path, side: int, peer: Path | None) -> None:
    peer = peer or install("terrainchange", folder)
    truth = plant(folder, side, next(iter(NOISES)), 0)
    pair = {name: folder / f"{name}.tif" for name in ("before", "after")}
    columns = "Seconds", "Processor seconds", "Ratio", "Peak MB", "Miss of cut and fill"
    heading(f"{side:,} x {side:,} cells, file to file", "Tool", *columns)

    def used() -> float:
        return os.times().children_user + os.times().children_system

    def show(tool: str, took: tuple[float, float], work: float, volumes: list[float]) -> None:
        misses = ", ".join(f"{each:+.1%}" for each in volumes / truth - 1)
        ratio = f"{took[0] / ours[0]:.1f}"
        row(tool, f"{took[0]:.1f}", f"{work:.1f}", ratio, f"{took[1]:.0f}", misses)

    start, outputs = used(), {"output": folder / "change.tif", "areas": folder / "areas.gpkg"}
    ours = in_python("terrainchange", pair | outputs)
    volumes = geopandas.read_file(outputs["areas"]).groupby("kind")["volume_m3"].sum()
    show("Orescope", ours, used() - start, list(volumes))
    script, start = Path(__file__).with_name("_xdem.py"), used()
    took = watched(["env", f"PYTHONPATH={peer}", sys.executable, script, folder])
    volumes = json.loads((folder / "xdem.json").read_text())
    show("xdem, with no areas and no errors", took, used() - start, volumes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["planted", "mud", "speed"])
    parser.add_argument("--seeds", type=int, default=25)
    parser.add_argument("--side", type=int, default=4000, help="of the DEMs that are timed")
    parser.add_argument("--xdem", type=Path, help="a folder that it is already installed in")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        if "planted" in options.parts:
            planted(Path(scratch), options.seeds)
        if "mud" in options.parts and DATA.exists():
            mud_river()
        if "speed" in options.parts:
            speed(Path(scratch), options.side, options.xdem)
