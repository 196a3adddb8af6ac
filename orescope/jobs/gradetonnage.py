from pathlib import Path

import numpy as np

from ..blockmodel.cutoffs import chosen_cutoffs
from ..blockmodel.findings import kriged_domains
from ..blockmodel.support import countable, without_support
from ..blockmodel.tonnage import Model, Tonnage, chosen_codes
from ..data.equivalents import read_factors
from ..data.headers import grade_unit
from ..feedback import log
from ..grids.evidence import read_classes, read_layer, read_layers
from ..io.rasters import RasterInput, RasterSource
from ..io.tables import TableInput, write_layer
from ..report.tonnage import tonnage_report
from ..toolbox import common, declare
from ..toolbox.results import Result, Shown

NOTE = "Not a Mineral Resource statement"


@declare.tool(
    "Grade and tonnage",
    "Block models",
    CUTOFF=declare.number("Cut-off of the headline"),
    TONNES=declare.number("Supported tonnes at that cut-off"),
    GRADE=declare.number("Their grade"),
    METAL=declare.number("Their metal"),
    UNSUPPORTED_TONNES=declare.number("Unsupported tonnes, which are not counted"),
)
def run(
    input: RasterInput = declare.raster("Block raster of grades"),
    cutoffs: str | None = declare.text(
        "Cut-offs of the table, with spaces between (round steps, if empty)"
    ),
    density: float = declare.number("Density, t/m³", 2.7, 0.5, 10),
    density_raster: RasterInput | None = declare.raster("Block raster of density").advanced,
    unit: str = declare.choice(
        "Unit of the grade", "auto", "percent", "g/t", "kg/t", "ppm", "ppb", "oz/ton"
    ),
    domains: RasterInput | None = declare.raster("Domains").advanced,
    domain: str | None = declare.text(
        "Domains to count, with semicolons between (all, if empty)"
    ).advanced,
    share: RasterInput | None = declare.raster(
        "Share of each block to count, from 0 to 1"
    ).advanced,
    output: Path | None = declare.table_out("Grade and tonnage"),
    report: Path | None = common.REPORT,
    cutoff: float | None = declare.number("Cut-off of the headline (a usual one, if not set)"),
    metals: list[RasterInput] | None = declare.rasters("Other metals in the same blocks"),
    equivalent: str | None = declare.text(
        "Factors for an equivalent grade, such as: Pb_pct = 0.9; Ag_ppm = 0.03"
    ).advanced,
    breakdown: Path | None = declare.table_out("By domain and confidence", skipped=True),
    samples: TableInput | None = declare.table("Composites, for a model made elsewhere").placed,
    all_blocks: bool = declare.flag("Count unsupported blocks too, as other programs do").advanced,
) -> Result:
    """Counts the tonnes, mean grade and contained metal of a block raster at or above each cut-off,
    as a table and curves, and by domain and by confidence.

    Only blocks that the holes support are counted. Unsupported tonnes are stated apart. For a
    model from another program, its own Measured, Indicated and Inferred blocks count. If it has no
    such classes, give the composites, so that the blocks far from them are left out.

    Other metals are counted in the same blocks. With factors, the cut-off applies to an equivalent
    grade: the first grade, plus each other grade times its factor.

    A grade's unit is read from its name, as in Cu_pct or Au_gpt. Metal is in tonnes for percent,
    and in grams and troy ounces for g/t, ppm and ppb. Blocks with no density in the raster take the
    number given.

    This is not a Mineral Resource statement. Kriging smooths, so it gives too many tonnes at low
    cut-offs and too few at high ones.
    """
    # A model passes all of Krige's estimates as the metals, the first one too.
    sources = {RasterSource.of(each).path: each for each in (input, *(metals or []))}
    grade, *others = (
        without_support(each) if all_blocks else countable(each, samples)
        for each in read_layers(list(sources.values()))
    )
    zones = read_classes(domains) if domains else kriged_domains(grade)
    model = Model(
        grade,
        grade_unit(grade.name) if unit == "auto" else unit,
        others,
        read_factors(equivalent, [each.name for each in others]),
        density,
        read_layer(density_raster) if density_raster else None,
        read_layer(share) if share else None,
        zones,
        chosen_codes(zones, domain),
    )
    listed, headline = chosen_cutoffs(cutoffs, cutoff, model.name, model.unit, model.sample)
    tonnage = Tonnage(model, listed)
    page, table = tonnage_report(tonnage, headline), tonnage.table()
    page.log()
    if headline.reason:
        log.info("%s", headline.reason)
    if report:
        page.save(report)
    shown = []
    if output:
        write_layer(output, table.assign(note=NOTE))
        shown.append(Shown(output, f"Grade and tonnage of {model.name}", ""))
    if breakdown:
        write_layer(breakdown, tonnage.parts("domain", "confidence").assign(note=NOTE))
        shown.append(Shown(breakdown, f"{model.name} by domain and confidence", ""))
    row = table.set_index("cutoff", drop=False).loc[headline.value]
    figures = row.reindex(["cutoff", "tonnes", "grade", "metal", "unsupported_tonnes"]).astype(
        float
    )
    return Result(
        shown, {key.upper(): None if np.isnan(each) else each for key, each in figures.items()}
    )
