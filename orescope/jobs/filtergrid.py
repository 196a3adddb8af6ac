from dataclasses import replace
from pathlib import Path

from ..feedback import log, stage, steps
from ..geophysics.advice import advise
from ..geophysics.filters import MOST_GAIN, ROLL_OFFS, TITLES, Filters, Settings
from ..geophysics.radiometrics import RATIOS
from ..io.rasters import Raster, RasterInput
from ..toolbox import declare, geophysics
from ..toolbox.results import Result, Shown

RADIOMETRIC = *RATIOS, "ternary"
NAMES = *TITLES, "edges", *RADIOMETRIC


@declare.tool("Filter grid", "Evidence", GRIDS=declare.rasters("Filtered grids"))
def run(
    input: RasterInput = declare.raster("Magnetic, gravity or potassium grid"),
    filter: str = replace(declare.choice("Filter", *NAMES), default=None),
    output: Path = declare.raster_out("Filtered grid"),
    more: list[str] | None = declare.choices("More filters, which are saved beside it", *NAMES),
    height: float | None = declare.positive(
        "Height of continuation, m (ten cells up or one cell down, if not set)"
    ),
    wavelength: float | None = declare.positive("Wavelength, m (twenty cells, if not set)"),
    to_pole: bool = declare.flag("Reduce to the pole before the other filters"),
    date: str | None = declare.text("Date of the survey, such as 1998 or 1998-06-30"),
    inclination: float | None = declare.number(
        "Inclination of the field, degrees (from the place and date, if not set)", None, -90, 90
    ),
    declination: float | None = declare.number(
        "Declination from true north, degrees (from the place and date, if not set)",
        None,
        -360,
        360,
    ),
    thorium: RasterInput | None = declare.raster("Thorium grid, for ratios and ternary images"),
    uranium: RasterInput | None = declare.raster("Uranium grid, for ratios and ternary images"),
    edges: Path | None = declare.table_out("Multiscale edges (worms)", "lines", skipped=True),
    long_wavelength: float | None = declare.positive(
        "Long wavelength of a band pass, m (five times the wavelength, if not set)"
    ).advanced,
    roll_off: str = declare.choice("Roll-off of a pass filter", *ROLL_OFFS).advanced,
    most_gain: float = declare.number(
        "Greatest gain, in reduction to the pole and downward continuation", MOST_GAIN, 2, 1000
    ).advanced,
    padding: bool = declare.flag("Remove the trend and pad the edges", True).advanced,
    shading: bool = declare.flag("Add sun shading", True).advanced,
) -> Result:
    """Filters a magnetic or gravity grid, or makes ratios and ternary images from radiometrics.

    Reduction to the pole (rtp) moves magnetic anomalies over their sources. Upward continuation and
    the low pass keep deep sources. The residual, the high pass and the vertical derivative keep
    shallow ones. The horizontal gradient, the tilt and multiscale edges show contacts. For those,
    reduce a total magnetic field to the pole first.

    The grid may have gaps, and be in any CRS. Heights and wavelengths are in metres, derivatives
    are per metre, and the tilt is in degrees. For a ratio or a ternary image, give potassium as the
    input, with the thorium and uranium grids.

    Reduction to the pole assumes that rocks are magnetised along the Earth's field. Where remanence
    is strong, use the analytic signal. Every filter is less certain near gaps and edges, and
    derivatives make noise and flight lines stronger.
    """
    names = list(dict.fromkeys([filter, *(more or [])]))
    paths = [output, *(output.with_stem(f"{output.stem}_{name}") for name in names[1:])]
    is_traced = bool(edges) or "edges" in names
    if set(names) & set(RADIOMETRIC):
        survey = geophysics.read_survey(input, {"thorium": thorium, "uranium": uranium})
    if is_traced or set(names) - set(RADIOMETRIC):
        settings = Settings(
            height,
            wavelength,
            long_wavelength,
            inclination,
            declination,
            date,
            to_pole,
            most_gain,
            roll_off,
            padding,
        )
        filters = Filters(Raster(input).layer(), settings)
        advise(filters, names + ["edges"] * is_traced)

    shown: list[Shown] = []
    if is_traced:
        with stage(0, 0.6, "Tracing edges."):
            lines, shown = geophysics.write_edges(edges, traced := filters.for_edges())
    with stage(0.6 * is_traced, 1):
        for name, path in steps(zip(names, paths, strict=True)):
            if name in RADIOMETRIC:
                shown += geophysics.write_radiometrics(path, survey, name, shading)
            elif name == "edges":
                shown += geophysics.write_edge_heights(path, traced, lines)
            else:
                shown += geophysics.write_filter(path, filters, name, shading)
            log.info("'%s' holds %s.", path.name, shown[-1].title)
    return Result(shown, {"GRIDS": paths})
