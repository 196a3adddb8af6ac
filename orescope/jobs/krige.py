import re
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from ..evidence.recipes import Kriged
from ..feedback import InputError, log, stage, steps
from ..geostats.ground import ground_surface, surface_collars
from ..geostats.kriging import OrdinaryKriging, block_nodes
from ..geostats.layout import lay_out, rock, with_samples_buried
from ..geostats.plan import Plan
from ..geostats.samples import hole_spacing
from ..grid import Grid
from ..io.rasters import Raster, RasterInput, RasterWriter
from ..io.tables import TableInput, distinct_names, read_table
from ..io.variograms import read_variogram
from ..report.geostats import describe_variogram, variogram_table
from ..report.page import Report
from .results import Result, raster
from .samples import Points, read_points


def run(
    input: TableInput,
    fields: list[str],
    output: Path,
    variogram: Path | None = None,
    block_size: float | None = None,
    block_height: float | None = None,
    extent: list[float] | None = None,
    z_min: float | None = None,
    z_max: float | None = None,
    template: RasterInput | None = None,
    neighbours: int = 24,
    min_neighbours: int = 3,
    radius: float | None = None,
    max_per_hole: int = 8,
    discretisation: int = 3,
    hole_field: str | None = None,
    as_map: bool = False,
    report: Path | None = None,
) -> Result:
    table = read_table(input)
    fields = list(dict.fromkeys(map(table.column, fields)))
    grid = Raster(template).grid if template else None
    as_map = as_map or table.find("z") in fields or (grid is not None and not grid.is_3d)
    points = read_points(table, hole_field, as_map, grid.crs if grid else None)
    if grid and grid.is_3d and not points.is_3d:
        raise InputError(
            f"The template is a block raster, but '{table.name}' has no elevations. Use 3D points."
        )

    plan = Plan(None, radius, neighbours, min_neighbours, max_per_hole, discretisation)
    if variogram:
        model, fitted_to = read_variogram(variogram)
        plan = replace(plan, variogram=model)
        if others := [field for field in fields if fitted_to and field != fitted_to]:
            log.warning(
                "The variogram is that of %s, so the variance of %s is not to scale.",
                fitted_to,
                ", ".join(others),
            )
    with stage(0, 0.2):
        samples = {field: points.samples(field) for field in fields}
        settled = {field: plan.settle(samples[field]) for field in steps(fields)}
    if grid is None:
        located = points.located()
        spacing, reach = (
            hole_spacing(located),
            max(max(search.radii) for _, search in settled.values()),
        )
        margin = min(reach, max(1.5 * spacing, 0.1 * np.ptp(located.xyz, axis=0).max()) or reach)
        grid = lay_out(
            located.xyz,
            points.is_3d,
            points.crs,
            spacing,
            margin,
            block_size,
            block_height,
            extent,
            z_min,
            z_max,
        )
    grid = replace(grid, crs=points.crs)
    log.info("The grid has %s.", grid.describe())
    top_is_given = z_max is not None or (template is not None and points.holes is None)
    ground = _ground(points, grid) if grid.is_3d and not top_is_given else None

    output.mkdir(parents=True, exist_ok=True)
    stems = [re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", field) for field in fields]
    files = [
        output / f"{name}.tif"
        for name in distinct_names(stems + [f"{stem}_variance" for stem in stems])
    ]
    estimates, variances = [], []
    with stage(0.2, 1):
        for index, field in steps(enumerate(fields)):
            model, search = settled[field]
            log.info("Kriging %s, with %s.", field, describe_variogram(model, grid.is_3d))
            kriging = OrdinaryKriging(model, search, block_nodes(grid, discretisation)).fit(
                samples[field]
            )
            if merged := len(samples[field]) - len(kriging.xyz_):
                log.info(
                    "%s: %d samples share a place with another, and are averaged.", field, merged
                )
            used = {"used": {"variogram": model.to_dict(), "search": asdict(search)}}
            records = [
                Kriged(samples[field], plan, variance).to_record() | used
                for variance in (False, True)
            ]
            with (
                RasterWriter(files[index], grid, field, record=records[0]) as estimate,
                RasterWriter(
                    files[len(fields) + index], grid, f"{field}_variance", record=records[1]
                ) as variance,
            ):
                for window in steps(grid.windows()):
                    wanted = None if ground is None else rock(grid, window, ground)
                    result = kriging.predict_grid(grid, window, wanted)
                    estimate.write(window, result[..., 0])
                    variance.write(window, result[..., 1])
            if not estimate.count:
                raise InputError(
                    f"No block has {kriging.fewest_} samples of {field} within "
                    f"{max(search.radii):g}. Check that the grid ({grid.describe()}) covers the "
                    "samples, or widen the search."
                )
            estimates.append(estimate)
            variances.append(variance)

    if report:
        counts = "; ".join(f"{each.name} in {each.count:,}" for each in estimates)
        settings = {
            "Samples": table.name,
            "Grid": grid.describe(),
            "Ground": "not applied" if ground is None else "from the uppermost collars",
        }
        settings |= {
            "Neighbours": f"{min_neighbours} to {neighbours}",
            "Most per hole": str(max_per_hole or "no limit"),
            "Points along a block's side": str(discretisation),
        }
        page = Report(
            "Kriging",
            f"Of {grid.size:,} blocks, these are estimated: {counts}. The rest are in the air or "
            "out of reach.",
            settings,
        )
        for estimate, (model, search) in zip(estimates, settled.values(), strict=True):
            radii = " x ".join(f"{length:.4g}" for length in search.radii[: 3 if grid.is_3d else 2])
            page.section(
                estimate.name,
                f"{len(samples[estimate.name]):,} samples, searched to {radii}. The variogram was "
                f"{'given' if variogram else 'fitted'}.",
            )
            variogram_table(page, model, grid.is_3d)
        page.save(report)
    return Result(
        [
            *map(raster, estimates),
            *(raster(each, ramp="Cividis", load=False) for each in variances),
        ],
        {"LAYERS": files[: len(fields)], "ESTIMATE": files[0], "VARIANCE": files[len(fields)]},
    )


def _ground(points: Points, grid: Grid) -> np.ndarray:
    located = points.located()
    collars = surface_collars(located, points.depths())
    ground = ground_surface(collars, grid.plan().reshape(-1, 2)).reshape(grid.shape[1:])
    return with_samples_buried(ground, grid, located.xyz)
