from pathlib import Path

from ..drillholes.composite import SHORT_ENDS, Composites
from ..drillholes.core import own_columns
from ..feedback import log
from ..io.tables import TableInput, write_features
from ..io.traces import metadata_of
from ..report.drillholes import composite_report, composite_verdict
from ..toolbox import common, declare
from ..toolbox.results import Result, by_value


@declare.tool("Composite", "Drillholes")
def run(
    input: TableInput = declare.table("Desurveyed intervals", "lines"),
    output: Path = declare.table_out("Composites", "points"),
    fields: list[str] | None = declare.fields("Fields (all, if none is chosen)"),
    length: float = declare.positive("Length, in map units", Composites.length),
    geology: TableInput | None = declare.table(
        "Desurveyed logs, to break at their contacts", "lines"
    ).advanced,
    domain_field: str | None = declare.field("Their column of domains", "geology").advanced,
    top_cuts: str | None = declare.text("Top cuts, as Cu = 5; Au = p99 (a percentile)").advanced,
    min_coverage: float = declare.number(
        "Least sampled share of a composite, %", Composites.min_coverage, 0, 100
    ).advanced,
    short_ends: str = declare.choice("Ends under half the length", *SHORT_ENDS).advanced,
    report: Path | None = common.REPORT,
) -> Result:
    """Averages desurveyed intervals into equal lengths, as 3D points ready for kriging.

    Each element is weighted by its own sampled length, and its coverage is given beside it. A gap
    is not zero: a composite with too little coverage is left empty. Text columns take the value
    that fills most of the length.

    Under Advanced, give logs to break the composites at contacts and to carry the rock types. The
    report shows the metal that each top cut would remove. Core that Desurvey filled in as barren
    counts, and its share of each composite is given.
    """
    made = Composites(
        input,
        length,
        fields=fields,
        geology=geology,
        domain_field=domain_field,
        top_cuts=top_cuts,
        min_coverage=min_coverage,
        short_ends=short_ends,
    )
    points = made.points()
    write_features(output, points, "Point Z", metadata_of(input))
    log.info(composite_verdict(made))
    if report:
        composite_report(made).save(report)
    return Result(
        [by_value(output, "Composites", own_columns(points).drop(columns=[*made.coverages]))]
    )
