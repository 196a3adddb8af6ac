"""Other programs that do the core of a tool's job, from the same files to a file.

None of them validates or writes a report. Each takes the tool's arguments, and loads only its own
libraries. As a script, this reads the engine's request, and runs that tool's peer.
"""

import json
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PEERS: dict[str, Callable[..., None]] = {}
# EIS Toolkit pins TensorFlow and an older Python, which the modules used here do not need.
EIS = ["--no-deps", "--ignore-requires-python", "eis_toolkit==1.1.6", "beartype==0.23.1"]
LIBRARIES = {"weightsofevidence": EIS, "fuzzyoverlay": EIS, "terrainchange": ["xdem==0.2.3"]}
RANGE = 200  # m, of the variogram that the peers are given


def install(job: str, folder: Path) -> Path:
    """These pin other libraries than Orescope does, so they lie apart. Returns where."""
    if job in LIBRARIES and not (folder / job).exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder / job]
        subprocess.run([*pip, *LIBRARIES[job]], check=True)
    return folder / job


def peer(run: Callable[..., None]) -> Callable[..., None]:
    """It is named after its tool, and its docstring is its name in the table."""
    PEERS[run.__name__] = run
    return run


def _gdal(*lines: str) -> None:
    subprocess.run(
        [HERE.parent / "scripts" / "with_qgis", "python3", "-c", "\n".join(lines)], check=True
    )


def _layer(path: str) -> Any:
    import pyogrio

    return pyogrio.read_dataframe(path, layer=0)


def _places(layer: Any) -> Any:
    return layer.get_coordinates(include_z=True).to_numpy()


def _read(path: str) -> tuple[Any, dict[str, Any]]:
    import rasterio

    with rasterio.open(path) as file:
        return file.read(), dict(file.profile)


def _write(name: str, values: Any, like: dict[str, Any]) -> None:
    import rasterio

    values = values.reshape(-1, like["height"], like["width"]).astype("float32")
    profile = like | {"count": len(values), "dtype": "float32", "nodata": float("nan")}
    with rasterio.open(f"{name}.tif", "w", **profile) as file:
        file.write(values)


def _blocks(path: str | Path) -> tuple[Any, dict[str, Any]]:
    """A block raster's grid as boitata's, and its profile."""
    import boitata
    import rasterio

    with rasterio.open(path) as file:
        top, height = (float(file.tags()[tag]) for tag in ("Z_TOP", "BLOCK_HEIGHT"))
        corner = *file.bounds[:2], top - height * file.count
        counts = file.width, file.height, file.count
        return boitata.BlockModel(corner, (*file.res, height), counts), dict(file.profile)


def _variogram() -> Any:
    import boitata

    return boitata.Variogram([boitata.Structure("spherical", 0.9, RANGE)], nugget=0.1)


def _drillholes(collars: str, surveys: str, intervals: str) -> Any:
    import boitata
    import pandas as pd

    holes = _layer(collars)
    holes[["X", "Y", "Z"]] = _places(holes)
    names = {"hole": "hole", "at": "depth", "azimuth": "azimuth", "dip": "dip"}
    stations = pd.read_csv(surveys).eval("dip = -dip")
    tables = holes[["hole", "X", "Y", "Z"]], stations, pd.read_csv(intervals)
    columns = ({name: table[name].to_numpy() for name in table} for table in tables)
    return boitata.Drillholes(*columns, **names, from_="from", to="to")


def _write_points(points: Any) -> None:
    import geopandas

    table = {name: points[name] for name in points.column_names}
    places = geopandas.points_from_xy(*points.coords.T)
    geopandas.GeoDataFrame(table, geometry=places, crs=32645).to_file("points.gpkg")


@peer
def desurvey(collars: str, surveys: str, intervals: str, **_: Any) -> None:
    """boitata, to midpoints"""
    _write_points(_drillholes(collars, surveys, intervals).samples())


@peer
def composite(input: str, length: float, **_: Any) -> None:
    """boitata, from the raw tables"""
    tables = (Path(input).with_name(name) for name in ("collars.gpkg", "surveys.csv", "assays.csv"))
    holes = _drillholes(*map(str, tables))
    _write_points(holes.composite(length, [n for n in holes.interval_columns if "_p" in n]))


@peer
def variogram(input: str, field: str, **_: Any) -> None:
    """boitata, in one direction"""
    import boitata

    samples = _layer(input)
    found = boitata.experimental_variogram(_places(samples), samples[field].to_numpy(), 20, 400)
    Path("variogram.json").write_text(found.fit().to_json())


@peer
def krige(input: str, fields: list[str], output: str, **_: Any) -> None:
    """krigekit"""
    from kriging import SPHERE, Samples, Variogram
    from kriging import peer as krigekit

    layer, (blocks, like) = _layer(input), _blocks(Path(output, f"{fields[0]}.tif"))
    for field in fields:
        known = layer.dropna(subset=field)
        samples = Samples(_places(known) - blocks.origin, known[field].to_numpy())
        centres = blocks.coords[:, None] - blocks.origin
        _write(field, krigekit(samples, Variogram(0.1, (SPHERE,)), centres).T, like)


@peer
def modeldomains(input: str, field: str, template: str, **_: Any) -> None:
    """boitata's indicator kriging"""
    import boitata
    import shapely

    logs, (blocks, like) = _layer(input), _blocks(template)
    shares = [0.1, 0.3, 0.5, 0.7, 0.9]
    points = shapely.line_interpolate_point(logs.geometry.to_numpy()[:, None], shares, True)
    kriging = boitata.CategoricalIndicatorKriging(_variogram(), boitata.Search(RANGE))
    codes = logs[field].factorize()[0].repeat(len(shares))
    kriging.fit(shapely.get_coordinates(points, include_z=True), codes)
    _write("classes", kriging.predict(blocks).most_likely, like)


@peer
def flagsolid(input: list[str], template: str, **_: Any) -> None:
    """boitata"""
    import boitata

    blocks, like = _blocks(template)
    _write("inside", boitata.read_mesh(input[0]).proportion(blocks), like)


@peer
def gradetonnage(input: str, density: float, **_: Any) -> None:
    """boitata"""
    import boitata
    import numpy as np

    grades = (values := _read(input)[0])[np.isfinite(values)].astype(float)
    boitata.write_csv("t.csv", boitata.grade_tonnage(grades, np.arange(15) / 10, density=density))


@peer
def simulate(input: str, field: str, cutoff: float, output: str, **_: Any) -> None:
    """boitata's sequential simulation"""
    import boitata

    samples, (blocks, like) = _layer(input).dropna(subset=field), _blocks(Path(output, "mean.tif"))
    simulation = boitata.SGS(_variogram(), search=boitata.Search(10 * RANGE))
    simulation.fit(_places(samples), samples[field].to_numpy())
    _write(
        "mean",
        simulation.simulate(blocks, n=100, cutoffs=[cutoff], quantiles=[0.1, 0.9]).mean,
        like,
    )


@peer
def blockcalculator(input: list[str], **_: Any) -> None:
    """`gdal_calc`"""
    _gdal(
        "from osgeo_utils.gdal_calc import Calc",
        f"Calc('A + B / 2500', 'sum.tif', allBands='A', A={input[0]!r}, B={input[1]!r},",
        "     creation_options=['COMPRESS=DEFLATE', 'INTERLEAVE=BAND'], quiet=True)",
    )


@peer
def vectorevidence(input: str, output: str, **_: Any) -> None:
    """GDAL's rasterize and proximity"""
    _gdal(
        "from osgeo import gdal",
        f"like, make = gdal.Open({output!r}), gdal.GetDriverByName('GTiff').CreateCopy",
        "lines, far = make('lines.tif', like), make('far.tif', like)",
        "lines.GetRasterBand(1).Fill(0)",
        f"gdal.Rasterize(lines, {input!r}, burnValues=[1])",
        "gdal.ComputeProximity(lines.GetRasterBand(1), far.GetRasterBand(1), ['DISTUNITS=GEO'])",
    )


@peer
def filtergrid(input: str, **_: Any) -> None:
    """Harmonica, unpadded"""
    import harmonica
    import numpy as np
    import xarray

    (values,), like = _read(input)
    places = [np.arange(count) * like["transform"].a for count in values.shape]
    grid = xarray.DataArray(np.nan_to_num(values[::-1]), places, ("northing", "easting"))
    _write("rtp", harmonica.reduction_to_pole(grid, 45, 0).to_numpy()[::-1], like)
    _write("tilt", harmonica.tilt_angle(grid).to_numpy()[::-1], like)


@peer
def fuzzyoverlay(evidence: list[str], **_: Any) -> None:
    """EIS Toolkit"""
    import numpy as np
    from eis_toolkit.prediction.fuzzy_overlay import gamma_overlay

    layers, (like, *_) = zip(*map(_read, evidence), strict=True)
    memberships = [1 / (1 + (each[0] / np.nanmean(each)) ** 5) for each in layers]
    _write("overlay", gamma_overlay(np.stack(memberships), 0.9), like)


@peer
def weightsofevidence(evidence: list[str], known: str, **_: Any) -> None:
    """EIS Toolkit"""
    import rasterio
    from eis_toolkit.prediction.weights_of_evidence import weights_of_evidence_calculate_weights

    for path, kind in zip(evidence, ("ascending", "categorical"), strict=True):
        with rasterio.open(path) as file:
            weights_of_evidence_calculate_weights(file, _layer(known), weights_type=kind)


@peer
def trainlithology(input: str, class_field: str, **_: Any) -> None:
    """scikit-learn's forest, in five folds"""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import cross_val_predict

    from orescope.io.spectra import read_spectral_table

    spectra, forest = read_spectral_table(input), RandomForestClassifier(n_jobs=-1)
    known = spectra.batches[0].reflectance, spectra.table.labels(class_field)
    cross_val_predict(forest, *known)
    forest.fit(*known)


@peer
def classifyimage(input: str, **_: Any) -> None:
    """Spectral Python's angles to five pixels"""
    import spectral

    image, like = _read(input)
    cube = image.transpose(1, 2, 0).astype("float32")
    _write("rocks", spectral.spectral_angles(cube, cube[0, :5]).argmin(axis=-1), like)


@peer
def mapminerals(input: str, **_: Any) -> None:
    """A loop over SciPy's `nnls`"""
    import numpy as np
    import rasterio
    from minerals import INFRARED, Bands, Materials, plain_fit, usgs

    with rasterio.open(input) as file:
        bands = Bands.at(np.array([float(file.tags(band)["wavelength"]) for band in file.indexes]))
    image, like = _read(input)
    references = usgs()[np.isin(usgs().minerals, Materials(INFRARED).minerals)]
    rows = (plain_fit(references, bands, each.T.clip(1e-4)) for each in image.swapaxes(0, 1))
    _write("minerals", np.array([each.argmax(axis=1) for each in rows]), like)


@peer
def unmiximage(input: str, **_: Any) -> None:
    """A loop over SciPy's `nnls`"""
    import numpy as np
    from scipy.optimize import nnls

    image, like = _read(input)
    pixels = image.reshape(len(image), -1).T
    members = pixels[:: len(pixels) // 5 + 1].T.astype(float)
    _write("fractions", np.array([nnls(members, each)[0] for each in pixels]).T, like)


@peer
def terrainchange(before: str, after: str, **_: Any) -> None:
    """xdem"""
    Path("before.tif").symlink_to(before)
    Path("after.tif").symlink_to(after)
    sys.argv[1:] = ["."]
    runpy.run_path(str(HERE / "_xdem.py"))


@peer
def trainblast(input: str, target_field: str, **_: Any) -> None:
    """XGBoost, SVR and a forest, in ten folds"""
    import pandas as pd
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.model_selection import cross_val_predict
    from sklearn.svm import SVR
    from xgboost import XGBRegressor

    past = pd.read_csv(input).select_dtypes("number")
    for each in (XGBRegressor(n_estimators=50, max_depth=3), SVR(), RandomForestRegressor()):
        cross_val_predict(each, past.drop(columns=target_field), past[target_field], cv=10)


if __name__ == "__main__":
    asked = json.loads(input())
    sys.path[:0] = str(Path(sys.argv[1], asked["job"])), str(HERE.parent)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        PEERS[asked["job"]](**asked["arguments"])
