from pathlib import Path

from ..drillholes.core import own_columns
from ..drillholes.desurvey import CHOICES, Drillholes
from ..feedback import log, stage
from ..io.tables import TableInput, write_features
from ..io.traces import as_metadata
from ..report.drillholes import assumption, import_report, import_verdict
from ..toolbox import common, declare
from ..toolbox.results import Result, Shown, by_value


@declare.tool("Desurvey", "Drillholes")
def run(
    collars: TableInput = declare.table("Collars"),
    intervals: TableInput | None = declare.table("Assays or logged intervals"),
    output: Path = declare.table_out("Drillhole intervals", "lines"),
    surveys: TableInput | None = declare.table("Surveys"),
    crs: str | None = declare.crs("CRS, unless the collars have one or use a mine grid"),
    dip_convention: str = declare.choice("Dip convention", *CHOICES["dip_convention"]).advanced,
    azimuth_correction: float | None = declare.number(
        "Degrees to add to azimuths, to reach grid north", None, -360, 360
    ).advanced,
    depth_unit: str = declare.choice("Unit of depths", *CHOICES["depth_unit"]).advanced,
    grid_unit: str = declare.choice(
        "Unit of a mine grid with no CRS", *CHOICES["grid_unit"]
    ).advanced,
    below_detection: str = declare.choice(
        "Values below detection count as", *CHOICES["below_detection"]
    ).advanced,
    negatives: str = declare.choice("Negative values mean", *CHOICES["negatives"]).advanced,
    missing_codes: str = declare.text(
        "Codes for a missing value", Drillholes.missing_codes
    ).advanced,
    background: str | None = declare.text(
        "Take all unsampled core as barren, at these grades, as Cu = 0.01; Au = 0"
    ).advanced,
    collar_hole_field: str | None = declare.field("Collars: hole id", "collars").advanced,
    x_field: str | None = declare.field("Collars: easting", "collars").advanced,
    y_field: str | None = declare.field("Collars: northing", "collars").advanced,
    z_field: str | None = declare.field("Collars: elevation", "collars").advanced,
    total_depth_field: str | None = declare.field("Collars: total depth", "collars").advanced,
    survey_hole_field: str | None = declare.field("Surveys: hole id", "surveys").advanced,
    depth_field: str | None = declare.field("Surveys: depth", "surveys").advanced,
    azimuth_field: str | None = declare.field("Surveys: azimuth", "surveys").advanced,
    dip_field: str | None = declare.field("Surveys: dip", "surveys").advanced,
    interval_hole_field: str | None = declare.field("Intervals: hole id", "intervals").advanced,
    from_field: str | None = declare.field("Intervals: from", "intervals").advanced,
    to_field: str | None = declare.field("Intervals: to", "intervals").advanced,
    traces: Path | None = declare.table_out("Drillhole traces", "lines"),
    problems: Path | None = declare.table_out("Drillhole problems", "points"),
    report: Path | None = common.REPORT,
    unsampled: str = declare.choice("Core with no sample is", *CHOICES["unsampled"]),
    certificates: list[Path] | None = declare.files(
        "Laboratory certificates, to join by sample number"
    ),
    sample_field: str | None = declare.field("Intervals: sample number", "intervals").advanced,
    las: list[Path] | None = declare.files("LAS logs, in the place of intervals").advanced,
) -> Result:
    """Places assays or logged intervals in space, as 3D lines along minimum-curvature paths.

    Give a collar table or point layer, a survey table, and a table of from-to intervals: CSV, Excel
    or any QGIS layer. The usual column names are recognised, and the log says which were used. With
    no survey table, azimuth and dip come from the collars; a hole with neither is vertical.

    If one workbook holds collars, surveys and assays on separate sheets, give it once, as the
    collars. If the intervals have sample numbers, the laboratory's certificates can supply their
    grades. Downhole geophysics can come from LAS files.

    The dips' sign is read from the table as a whole, taking most holes to go down. Set the
    convention yourself if most go up, as they may underground. Values such as &lt;0.01 count as
    half the limit; NS, blanks and codes such as -999 count as unsampled.

    Azimuths are from grid north, unless a heading such as Azimuth_Mag or Azimuth_True says
    otherwise. Those are corrected for the place and the date of each hole.

    Where only the core that showed ore was sampled or logged, the rest is filled in as barren or as
    host rock, and flagged. Elsewhere, unsampled core is unknown. The verdict says what was assumed,
    and you can overrule it.

    Read the problems layer or the report before going on: every row that was changed or left out is
    there. Then look at the holes on a map, because eastings alone cannot show a wrong UTM zone.
    """
    with stage(0, 0.5, "Reading the tables."):
        holes = Drillholes(
            collars,
            surveys,
            intervals,
            crs,
            certificates=certificates,
            las=las,
            dip_convention=dip_convention,
            azimuth_correction=azimuth_correction,
            depth_unit=depth_unit,
            grid_unit=grid_unit,
            below_detection=below_detection,
            negatives=negatives,
            missing_codes=missing_codes,
            unsampled=unsampled,
            background=background,
            collar_columns={
                "hole": collar_hole_field,
                "x": x_field,
                "y": y_field,
                "z": z_field,
                "total_depth": total_depth_field,
            },
            survey_columns={
                "hole": survey_hole_field,
                "depth": depth_field,
                "azimuth": azimuth_field,
                "dip": dip_field,
            },
            interval_columns={
                "hole": interval_hole_field,
                "from": from_field,
                "to": to_field,
                "sample": sample_field,
            },
        )
    with stage(0.5, 1):
        core = holes.core()
        write_features(output, core, "LineString Z", as_metadata(holes.traces(with_footwall=True)))
        layers = [by_value(output, "Drillhole intervals", own_columns(core))]
        if traces:
            write_features(traces, holes.traces(), "LineString Z")
            layers.append(Shown(traces, "Drillhole traces"))
        if problems:
            write_features(problems, holes.problems(), "Point Z")
            kinds = {"field": "problem", "names": list(holes.found.summary()["problem"].unique())}
            layers.append(Shown(problems, "Drillhole problems", "categories", kinds))
    import_verdict(holes).log()
    if advice := assumption(holes)[1]:
        log.info("%s", advice)
    if report:
        import_report(holes).save(report)
    return Result(layers)
