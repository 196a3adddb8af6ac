"""Filter grid against exact answers, Oasis montaj and a survey's own filters, and against the same
calls of Harmonica for speed.

python benchmarks/filters.py [CELLS_A_SIDE]. At the usual 8,000, Harmonica needs about 10 GB.
"""

import os
import resource
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import scipy
import xarray
from _timing import heading, row
from affine import Affine

import orescope as ore
from orescope.io.rasters import Raster
from orescope.io.rasterwriter import RasterWriter
from orescope.io.warping import aligned
from orescope.jobs import filtergrid

DATA = Path(os.environ.get("ORESCOPE_DATA", Path(__file__).resolve().parents[2] / "shared/data"))
SIX = ["rtp", "upward", "vertical_derivative", "analytic_signal", "tilt", "highpass"]
SETTINGS = {"inclination": -50, "declination": 10, "height": 200, "wavelength": 2000}
CELL = 50.0


def values_of(path: Path) -> np.ndarray:
    return (raster := Raster(path)).read(raster.grid.whole)[0]


def known_answers() -> None:
    heading("Errors, in % of the signal", "Answer", "Largest, of the peak", "RMS, of the spread")
    prisms = {
        "rtp": "rtp",
        "upward": "up200",
        "vertical_derivative": "d_down",
        "x_derivative": "d_east",
        "y_derivative": "d_north",
        "analytic_signal": "analytic_signal",
        "tilt": "tilt_deg",
    }
    montaj = {"rtp": "filter_rtp", "lowpass": "filter_lp10", "highpass": "filter_hp10"}
    unpadded = {"inclination": 60, "declination": 45, "wavelength": 10, "padding": False}
    for folder, source, answers, settings in (
        (DATA / "geophysics/prisms_exact", "tmi", prisms, SETTINGS),
        (DATA / "geophysics/montaj_filters", "filter_data", montaj, unpadded),
    ):
        made = ore.filter_grid(folder / f"{source}.tif", answers, **settings)
        for name, file in answers.items():
            exact = values_of(folder / f"{file}.tif")
            parts = {name: np.isfinite(exact)}
            if name == "tilt":
                signal = values_of(folder / "analytic_signal.tif")
                parts["tilt, where the gradient is over 0.1% of its peak"] = (
                    signal > signal.max() / 1000
                )
            for label, cells in parts.items():
                error = (made[name].to_numpy() - exact)[cells]
                largest = np.abs(error).max() / np.abs(exact).max()
                typical = np.sqrt(np.mean(error**2)) / exact[cells].std()
                row(f"{folder.name}: {label}", f"{100 * largest:.2f}", f"{100 * typical:.2f}")


def survey() -> None:
    heading("Correlation with Curnamona's own filters", "Filter", "10 cells inside", "Every cell")
    folder = DATA / "maps/curnamona/evidence"
    for source, name, own in (
        ("TMI", "rtp", "TMI_VRTP"),
        ("TMI_VRTP", "vertical_derivative", "TMI_VRTP_1VD"),
        ("TMI_VRTP", "analytic_signal", "TMI_VRTP_AS"),
        ("TMI_VRTP", "tilt", "TMI_VRTP_Tilt"),
        ("GRAV", "vertical_derivative", "GRAV_1VD"),
        ("GRAV", "residual", "GRAV_UC1000_RESIDUAL"),
    ):
        grid = Raster(path := folder / f"{source}.tif").grid
        ours = ore.filter_grid(path, name, height=1000, date="2000")[name].to_numpy()
        theirs = aligned(Raster(folder / f"{own}.tif").layer(), grid).read(grid.whole)[0]
        both = np.isfinite(ours + theirs)
        inside = scipy.ndimage.binary_erosion(both, iterations=10)
        row(own, *(f"{np.corrcoef(ours[at], theirs[at])[0, 1]:.3f}" for at in (inside, both)))


def magnetic_grid(side: int) -> xarray.DataArray:
    """Made up, with the spectrum of a real survey."""
    k = np.hypot(*np.ix_(np.fft.fftfreq(1000), np.fft.rfftfreq(1000)))
    noise = np.fft.rfft2(np.random.default_rng(0).normal(size=(1000, 1000)))
    tile = np.fft.irfft2(noise * np.exp(-10 * k) * (k + 0.002) ** -1.5).astype(np.float32)
    values = np.pad(tile[:side, :side], (0, max(side - 1000, 0)), "wrap")
    places = CELL * np.arange(side)
    return xarray.DataArray(values, {"y": places, "x": places}, ("y", "x"), "TMI")


def with_harmonica(side: int, _: Path) -> Callable[[], object]:
    import harmonica as hm

    warnings.simplefilter("ignore")
    grid = magnetic_grid(side)
    calls = [
        lambda: hm.reduction_to_pole(grid, SETTINGS["inclination"], SETTINGS["declination"]),
        lambda: hm.upward_continuation(grid, SETTINGS["height"]),
        lambda: hm.derivative_upward(grid),
        lambda: hm.total_gradient_amplitude(grid),
        lambda: hm.tilt_angle(grid),
        lambda: hm.gaussian_highpass(grid, SETTINGS["wavelength"]),
    ]
    return lambda: [call().shape for call in calls]


def in_memory(side: int, _: Path) -> Callable[[], object]:
    ore.filter_grid(magnetic_grid(20), "tilt")  # loads the libraries, as above
    grid = magnetic_grid(side)
    return lambda: ore.filter_grid(grid, SIX, **SETTINGS)


def file_to_file(side: int, folder: Path) -> Callable[[], object]:
    grid = ore.Grid(Affine(CELL, 0, 0, 0, -CELL, 0), (1, side, side))
    values = magnetic_grid(side).to_numpy()[None]
    with RasterWriter(folder / "tmi.tif", grid, "TMI") as writer:
        for window in grid.windows():
            writer.write(window, values[window])
    return lambda: filtergrid.run(writer.path, SIX[0], folder / "out.tif", SIX[1:], **SETTINGS)


def measured(prepare: Callable[[int, Path], Callable[[], object]], side: int) -> list[float]:
    """Seconds on the clock, seconds of processor time, and the peak memory in GB."""
    with tempfile.TemporaryDirectory() as folder:
        work = prepare(side, Path(folder))
        clock, processor = time.perf_counter(), time.process_time()
        work()
        seconds = [time.perf_counter() - clock, time.process_time() - processor]
    return [*seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9]


def speed(side: int) -> None:
    heading(
        f"Six filters of {side:,} x {side:,} cells",
        *("Run", "Seconds", "Against Harmonica", "Processor seconds", "Against Harmonica", "GB"),
    )
    runs = {
        "Harmonica, in memory and unpadded": with_harmonica,
        "Orescope, in memory": in_memory,
        "Orescope, from file to files": file_to_file,
    }
    results = []
    for label, prepare in runs.items():
        with ProcessPoolExecutor(1) as pool:  # a process of its own, for its own peak
            results.append(pool.submit(measured, prepare, side).result())
        (clock, processor, memory), peer = results[-1], results[0]
        row(
            label,
            *(f"{clock:.1f}", f"{clock / peer[0]:.2f}"),
            *(f"{processor:.1f}", f"{processor / peer[1]:.2f}", f"{memory:.1f}"),
        )


if __name__ == "__main__":
    known_answers()
    survey()
    speed(int(sys.argv[1]) if sys.argv[1:] else 8000)
