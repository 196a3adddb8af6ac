import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose
from support import drill, table, vertices

from orescope.feedback import InputError
from orescope.io.tables import read_table

CLEAN = "hole,from,to,Cu,rock\nÅ1,0,1.5,0.25,grès\nÅ1,1.5,3,1.125,schiste altéré\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN, "cp1252"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace(",", "|"), "utf-8"),
        (CLEAN.replace("0.25", "０．２５"), "utf-8"),
        (EUROPEAN, "utf-8-sig"),
        ("sep=;\n" + EUROPEAN, "cp1252"),
        ("Assays, March\n\n" + CLEAN.replace("\n", "\n,,,,\n"), "utf-8"),
        ("Assays,,,,\n" + CLEAN.replace("\n", ",\n"), "utf-8"),
    ],
)
def test_text_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    table = read_table(tmp_path / "t.csv")
    assert table.columns == ["hole", "from", "to", "Cu", "rock"]
    assert list(table.labels("hole")) == ["Å1", "Å1"]
    assert list(table.labels("rock")) == ["grès", "schiste altéré"]
    assert list(table.numbers("Cu")) == [0.25, 1.125]


def test_two_columns_with_a_decimal_comma(tmp_path):
    (tmp_path / "t.csv").write_text("id;au\nÅ1;1,5\n", "utf-8-sig")
    table = read_table(tmp_path / "t.csv")
    assert (table.labels("id")[0], table.numbers("au")[0]) == ("Å1", 1.5)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
def test_chinese_headers(tmp_path, encoding):
    texts = (
        "孔号,东坐标,北坐标,高程\n钻1,0,0,100",
        "孔号,测深,方位角,倾角\n钻1,0,90,-60",
        "孔号,自,至,铜\n钻1,0,100,1",
    )
    paths = [tmp_path / f"{number}.csv" for number in range(3)]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding)
    core, _ = drill(tmp_path, *paths)
    assert (core["hole"][0], core["铜"][0]) == ("钻1", 1)
    assert_allclose(vertices(core)[-1], [50, 0, 13.397], atol=1e-3)


def test_workbook_with_a_title(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Assays"],
        [],
        ["hole", "from", "to", "Cu"],
        ["007", 0, 1, "<0.01"],
        [7, 0, 1, 2.5],
    ):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    core, problems = drill(
        tmp_path, "hole,x,y,z,dip 007,0,0,0,-90 7,9,0,0,-90", None, tmp_path / "t.xlsx"
    )
    assert list(core["hole"]) == ["007", "7"]
    assert np.array_equal(core["Cu"], [0.005, 2.5])
    assert list(problems["row"]) == [4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("x,y\n", "no rows"),
        ("1,2\n3,4\n", "no header"),
        ("id,x,y\na,1,2\nb,1,2\nc,1,5,2\n", "Row 4 .* more cells"),
        ('id,x\na,"1,250"\n', "decimal comma or a thousands separator"),
    ],
)
def test_ambiguous_tables_are_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "t.csv").numbers("x")


def test_a_table_that_is_read_in_parts_keeps_late_text_as_written(tmp_path, monkeypatch):
    monkeypatch.setattr("orescope.io.tables.PART_ROWS", 2)
    rows = "hole,Cu,Au,note 007,0.50,0.25, 007,1.5,1.5, B,2,3, B,4,5, C,<0.01,6.5,late"
    found = read_table(table(tmp_path, "t", rows))
    assert list(found.labels("Cu")) == ["0.50", "1.5", "2", "4", "<0.01"]
    assert list(found.numbers("Au")) == [0.25, 1.5, 3, 5, 6.5]
    assert list(found.labels("hole") + found.labels("note")) == ["007", "007", "B", "B", "Clate"]
