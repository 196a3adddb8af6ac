"""Statistics by domain, top cuts and contacts, against sums that can be done by hand."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import data, drill, read

from orescope import InputError
from orescope.drillholes.contacts import Log, contacts_of
from orescope.drillholes.core import read_core
from orescope.jobs import gradestatistics

COLLARS = "hole,x,y,z,depth A,0,0,100,12 B,50,0,100,12"


def statistics(folder, assays, logs=None, collars=COLLARS, drilled=None, **options):
    if logs:
        (logged := folder / "logs").mkdir()
        drill(logged, collars, None, logs, unsampled="unknown")
        options["geology"] = logged / "core.gpkg"
    drill(folder, collars, None, assays, **drilled or {})
    outputs = {"output": folder / "s.gpkg", "cuts": folder / "c.gpkg"}
    gradestatistics.run(folder / "core.gpkg", **outputs, **options)
    return [read(path).set_index("domain") for path in outputs.values()]


def test_figures_are_by_length_and_of_real_assays_alone(tmp_path):
    table, cuts = statistics(
        tmp_path,
        "hole,from,to,Cu_pct A,0,3,1 A,3,4,9 A,4,5,NS B,0,4,2",
        "hole,from,to,rock A,0,2.9,wall A,2.9,12,<b>$x$ B,0,1,WALL",
        drilled={"unsampled": "barren"},
        top_cuts="Cu_pct = 5",
        report=tmp_path / "r.html",
    )
    whole = table.loc["all"]
    assert_allclose(list(whole[["samples", "holes", "length", "mean"]]), [3, 2, 8, 20 / 8])
    assert_allclose(list(whole[["lower_quartile", "median", "maximum"]]), [1, 2, 9])
    assert whole["cv"] == pytest.approx(np.std([1, 1, 1, 9, 2, 2, 2, 2]) / 2.5)
    assert whole["metal_in_top_1_pct"] == pytest.approx(100 * 0.08 * 9 / 20)
    assert table["mean"].to_dict() == {"all": 2.5, "<b>$x$": 9, "not logged": 2, "wall": 1}
    given = cuts.query("basis == 'given'").loc["all"]
    assert_allclose(list(given[["samples_cut", "metal_removed_pct", "mean_after"]]), [1, 20, 2])
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "average 2.50% Cu over 8 m of core, in 2 holes" in page
    assert "passed over as barren, and is in no figure" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("grade", "kind"),
    [
        (lambda past: np.where(past > 0, 3.0, 0.5), "sharp"),
        (lambda past: 2 + past / 12, "gradual"),
        (lambda past: 2 + 0 * past, "little change"),
    ],
)
def test_a_step_is_told_from_a_slope_whichever_way_it_is_crossed(tmp_path, grade, kind):
    """Half of the holes pass from the wall into the ore, and half from the ore into the wall."""
    hole, top = np.repeat(np.arange(12), 30), np.tile(np.arange(0, 60.0, 2), 12)
    past = (top + 1 - 26 - 2 * (hole % 3)) * np.where(hole % 2, 1, -1)
    rows = {"hole": hole, "from": top, "to": top + 2, "Cu_pct": grade(past)}
    pd.DataFrame(rows | {"rock": np.where(past > 0, "ore", "wall")}).to_csv(
        assays := tmp_path / "a.csv", index=False
    )
    drill(tmp_path, "hole,x,y,z " + " ".join(f"{h},{h * 50},0,0" for h in range(12)), None, assays)
    core = read_core(tmp_path / "core.gpkg")
    log = Log.of(core, None, "rock")
    (contact,) = contacts_of(log, core.spans, core.table.numbers("Cu_pct"), 20)
    assert (contact.first, contact.crossings, contact.kind) == ("ore", 12, kind)
    assert_allclose(contact.bins["distance"], np.arange(-19, 20, 2))
    assert_allclose(contact.bins["grade"], grade(-np.arange(-19.0, 20, 2)))


def test_core_that_was_sampled_twice_counts_once(tmp_path):
    table, _ = statistics(
        tmp_path,
        "hole,from,to,Cu_pct A,0,2,1 A,2,4,8 A,2,4,10 A,0,2,",
        "hole,from,to,rock A,0,12,wall",
    )
    assert_allclose(list(table.loc["all", ["length", "mean"]]), [4, 5])


def test_a_sample_that_spans_a_contact_is_left_out(tmp_path):
    (logs := tmp_path / "logs").mkdir()
    drill(logs, COLLARS, None, "hole,from,to,rock A,0,3,x A,3,12,y")
    drill(tmp_path, COLLARS, None, "hole,from,to,Cu A,0,2,1 A,2,4,5 A,4,6,9", unsampled="unknown")
    core = read_core(tmp_path / "core.gpkg")
    log = Log.of(core, logs / "core.gpkg", None)
    (contact,) = contacts_of(log, core.spans, core.table.numbers("Cu"), 20)
    assert list(contact.bins["grade"]) == [1, 9]


def test_a_gap_in_the_log_or_the_next_hole_makes_no_contact(tmp_path):
    assays = "hole,from,to,Cu,rock A,0,2,1,x A,2,3,1, A,3,5,1,y B,0,2,1,x"
    drill(tmp_path, COLLARS, None, assays, unsampled="unknown")
    core = read_core(tmp_path / "core.gpkg")
    assert not contacts_of(Log.of(core, None, "rock"), core.spans, np.ones(4), 1e6)


def test_wolfpass_gold_is_as_pandas_counts_it(tmp_path):
    files = [data(f"drill/wolfpass/Wolfpass_{n}.csv") for n in ("collar", "WP_assay", "WP_lith")]
    assays, logs = map(pd.read_csv, files[1:])
    table, _ = statistics(
        tmp_path, files[1], files[2], files[0], fields=["AU_gpt"], domain_field="grouped_lith"
    )
    halved = np.where(assays["AU_gpt"].str.startswith("<"), 0.5, 1)
    assays["gold"] = halved * pd.to_numeric(assays["AU_gpt"].str.lstrip("<"), errors="coerce")
    assays = assays.dropna(subset="gold").eval("middle = (FROM + TO) / 2\nlength = TO - FROM")
    both = assays.merge(logs, on="BHID").query("FROM_y <= middle < TO_y")
    sums = both.eval("metal = gold * length").groupby("grouped_lith")[["metal", "length"]].sum()
    assert len(sums) > 3
    assert_allclose(table["mean"][sums.index], sums["metal"] / sums["length"], rtol=2e-3)


@pytest.mark.parametrize("grades", [(0, 0), (-3, 4), (2, 2)])
def test_any_numbers_can_be_plotted(tmp_path, grades):
    assays = "hole,from,to,v,rock A,0,1,{},x A,1,2,{},y".format(*grades)
    options = {"domain_field": "rock", "report": tmp_path / "r.html"}
    table, _ = statistics(tmp_path, assays, drilled={"negatives": "keep"}, **options)
    assert table["mean"]["all"] == np.mean(grades)


def test_logs_in_the_place_of_assays_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"has no grades\. Choose the desurveyed assays"):
        statistics(tmp_path, "hole,from,to,rock A,0,1,granite")
