import datetime
import io
from pathlib import Path

import openpyxl
import pytest

from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.readers.files.sheets import Sheet
from senselib.readers.options import parse_columns
from senselib.storage import Location


def sheet(path, required=(["text"],), options=None):
    return Sheet(Location.of(path), options or ReadOptions(), ["id", "text"], required)


def cells(path, **arguments):
    return [row for _, row in sheet(path, **arguments).rows()]


def workbook(hidden=(), merged=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        page.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            page.append(row)
        for area in merged:
            page.merge_cells(area)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "content, texts",
    [
        ('ticket,text\n1,a\n3,"b\nid,text\n5,c"\n4,d\n', ["a", "b\nid,text\n5,c", "d"]),
        ("ticket,text\n1,a\nid,text\n", ["a", "text"]),
        ("text\na\nplease call, text\nthanks, bye\n", ["a", "please call, text", "thanks, bye"]),
        ("text\nID; passport\n", ["ID; passport"]),
        (
            'id,text\n1,"say \\"hi\\", ok"\n2,C:\\new\\\\t\n3,"a\\\\\n\\"b"\n',
            ['say "hi", ok', "C:\\new\\\\t", 'a\\\n"b'],
        ),
        ('id\ttext\n1\t"say \\"hi\\""\n', ['say "hi"']),
        ("id\ttext\n" + "1\ta\n" * 600 + '2\t"b\nc"\n3\t"Go\n4\td\n', ["a"] * 600 + ["b\nc", '"Go', "d"]),
        ('id\ttext\n1\t"Go.\n2\tNow."\n3\tI said "no" twice\n', ['"Go.', 'Now."', 'I said "no" twice']),
    ],
    ids=range(8),
)
def test_the_first_header_wins_and_every_row_is_kept(write, content, texts):
    assert [row[-1] for row in cells(write("a.csv", content))] == texts


@pytest.mark.parametrize("content", ["ticket,body\n1,a\n2,text\n3,b\n", "ticket,body\n1,a\ntext\n"])
def test_a_data_row_is_never_the_header(write, content):
    with pytest.raises(InputError, match=r"line 1: the columns 'ticket', 'body'.*line 3"):
        sheet(write("a.csv", content))


def test_rows_that_are_passed_over_are_named(write):
    read = sheet(write("a.csv", "Exported,today\nid,text\n1,a\nid,text\n2,b\n"))
    assert list(read.rows()) == [(3, ["1", "a"]), (5, ["2", "b"])]
    assert "'Exported today'" in read.warnings[0] and "repeat the header" in read.warnings[1]


def test_the_limit_on_title_lines_is_named(write):
    assert cells(write("a.csv", "title\n" * 50 + "id,text\n1,a")) == [["1", "a"]]
    with pytest.raises(InputError, match=r"line 52.*at most 50"):
        sheet(write("a.csv", "title\n" * 51 + "id,text\n1,a"))


def test_ambiguous_quoting_is_a_problem(write):
    ((line, problem),) = sheet(write("a.tsv", 'id\ttext\n1\t"line one\nname\tvalue"\n')).rows()
    assert line == 2 and "closes on line 3" in problem


def test_a_caller_says_what_a_header_is(write):
    path = write("a.tsv", "Ids\t\tTiers\nUnique ID\tTier 1\tTier 2\n1\ta\tb\n")
    assert sheet(path, lambda names: "Tier 1" in names).columns == ["Unique ID", "Tier 1", "Tier 2"]
    assert cells(path, required=[["id", "unique_id"], ["tier1"]]) == [["1", "a", "b"]]
    assert not sheet(path, [["tier1"], ["absent"]]).found


def test_a_workbook_gives_the_sheet_that_has_the_columns_as_text(write):
    values = [1.0, 0.1 + 0.2, "007", True, datetime.date(2024, 2, 1), 123456789012345]
    rows = [[], [None, "Title"], [None, "id", "text"], *([None, value, "a"] for value in values)]
    read = sheet(write("a.xlsx", workbook(["old"], notes=[["Read me"]], old=rows, data=rows)))
    expected = ["1", "0.3", "007", "TRUE", "2024-02-01", "123456789012345"]
    assert [(line, row[1]) for line, row in read.rows()] == list(enumerate(expected, 4))
    assert "'notes'" in read.warnings[0]
    with pytest.raises(InputError, match="sheets 'a', 'b' all have"):
        sheet(write("a.xlsx", workbook(a=rows, b=rows)))


def test_the_limit_on_cells_is_named(write, monkeypatch):
    monkeypatch.setattr("senselib.readers.files.workbooks.MAX_SHEET_CELLS", 3)
    with pytest.raises(InputError, match="2 rows and 2 columns, and the limit is 3"):
        sheet(write("a.xlsx", workbook(a=[["id", "text"], [1, "a"]])))


def test_a_stray_cell_far_from_the_table_is_named(write):
    rows = [["id", "text"], *[[]] * 20_000, {"XFD": "stray"}]
    with pytest.raises(InputError, match=r"limit is 50,000,000 cells\. Delete stray cells"):
        sheet(write("a.xlsx", workbook(a=rows)))


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_errors_merges_and_formulas_as_libreoffice_saves_them(suffix):
    """The title and the first id are merged. The column `check`, which is not used, has errors on lines 4 and 8."""
    read = sheet(Path(__file__).parents[1] / "inputs" / "workbooks" / f"marks.{suffix}")
    rows = {line: row if isinstance(row, str) else row[1:3] for line, row in read.rows(used=["id", "text"])}
    assert rows.pop(6).startswith("cell C6 holds an error")
    assert rows == {4: ["g", "a"], 5: ["g", "b"], 7: ["i", ""], 9: ["j", "cd"]}
    assert [line for line, row in read.rows() if isinstance(row, str)] == [4, 6, 8]


@pytest.mark.parametrize(
    "value, problem", [("#N/A", "holds an error"), ("=A1", "is a formula with no saved"), (10**17, "is a number of")]
)
def test_a_cell_without_a_value_is_refused_only_where_it_is_read(write, documents, network, value, problem):
    rows = [["text", "term", "aside", "parent"], ["a", "bat", value], [None, None, None, value]]
    path = write("a.xlsx", workbook(a=rows))
    assert documents(path, column="text") == ["a"]
    with pytest.raises(InputError, match=f"line 2: cell C2 {problem}"):
        documents(path, topic_column="aside")
    with pytest.raises(InputError, match=f"^[^\n]*line 3: cell D3 {problem}"):
        network(path)


def test_a_merged_value_fills_its_range_but_makes_no_row(write):
    rows = [["id", "text"], [], ["g", "a"], [None, "b"], ["h", "tall"], [], ["#REF!", "c"], [None, "d"]]
    read = cells(write("a.xlsx", workbook(a=rows, merged=["A1:A2", "A3:A4", "A5:A6", "B5:B6", "A7:A8"])))
    assert read[:3] == [["g", "a"], ["g", "b"], ["h", "tall"]]
    assert [row[:22] for row in read[3:]] == ["cell A7 holds an error"] * 2


def test_the_corpus_encoding_never_garbles_another_input(write):
    utf8, latin = write("a.csv", "text\ncafé"), write("b.csv", "text\ncafé".encode("latin-1"))
    shared = ReadOptions(encoding="latin-1").for_input("network")
    own = ReadOptions(encoding="latin-1", network_encoding="utf-8").for_input("network")
    assert cells(latin, options=shared) == cells(utf8, options=own) == [["café"]]
    with pytest.raises(InputError, match=r"garble 'café'. Add --network-encoding utf-8"):
        sheet(utf8, options=shared)


def test_column_assignments():
    assert parse_columns(["Term=Our name", "id = a=b"]) == (("id", "a=b"), ("term", "Our name"))
    with pytest.raises(InputError, match="ROLE=HEADER"):
        parse_columns(["term"])
