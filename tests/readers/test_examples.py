import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from senselib.errors import InputError
from senselib.readers.examples import check_examples, read_examples, with_concept_ids
from senselib.readers.options import ReadOptions
from senselib.storage import Location

HEADER = "id,start,end,concept_id,token\n"


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        (tmp_path / "examples.csv").write_bytes(text.encode())
        return read_examples(Location.of(tmp_path / "examples.csv"), ReadOptions(**options))

    return run


def rows(examples):
    return [
        tuple(row.values()) for row in examples.table.select(["id", "text", "start", "end", "concept_id"]).to_pylist()
    ]


@pytest.mark.parametrize(
    "text",
    [
        "id,start,end,concept_id\n007,0,4,-a\n007,5e+00,9,\n",
        "\ufeffChecked in May;;;\r\n\r\nConcept ID;ID;Start;End\r\n-a;007;0,0;4\r\n;;;\r\n ;007 ;5;9.0\r\n",
        "id,start,end,token,concept_id,context,candidates\n007,0,4,rock,'-a,'=[rock],a | b\n007,5,9,band,,x,y\n",
    ],
)
def test_sheets_as_they_are_saved(read, text):
    examples = read(text)
    assert rows(examples) == [("007", None, 0, 4, "-a"), ("007", None, 5, 9, None)]
    assert len(examples.warnings) == text.count("Checked in May")


def test_a_workbook_whose_ids_and_offsets_are_numbers(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "start", "end", "concept_id"], [11319941, 0, 1250, 12], [7, 5, 9, None]):
        book.active.append(row)
    book.save(tmp_path / "review.xlsx")
    examples = read_examples(Location.of(tmp_path / "review.xlsx"), ReadOptions())
    assert rows(examples) == [("11319941", None, 0, 1250, "12"), ("7", None, 5, 9, None)]


def test_a_text_keeps_the_spaces_that_its_offsets_count(read):
    examples = read("text,start,end,concept_id,token\n  rock band,2,6,a,rock\n")
    assert rows(examples) == [(None, "  rock band", 2, 6, "a")]
    check_examples(examples, {}, {"a"})


def test_a_table_of_links_names_its_documents_as_the_corpus_does(tmp_path):
    (tmp_path / "week=1").mkdir()
    links = {"ticket": [7, 8], "start": [0, 1], "end": [4, 5], "concept_id": ["'=a", None], "probability": [1, 0.5]}
    pq.write_table(pa.table(links), tmp_path / "week=1/part-0.parquet")
    examples = read_examples(Location.of(tmp_path), ReadOptions(id_column="ticket"))
    assert rows(examples) == [("7", None, 0, 4, "'=a"), ("8", None, 1, 5, None)]
    assert examples.table["place"][1].as_py().endswith("part-0.parquet, row 2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,start,end\nd,0,4\n", "concept_id"),
        ("start,end,concept_id\n0,4,a\n", "no column 'id'"),
        (HEADER, "holds no examples"),
        (HEADER + ",0,4,a\n", "line 2: has neither an id nor a text"),
        (HEADER + "d,1.000,2000,a\n", "line 2: start '1.000' is not an offset"),
        (HEADER + "d,-1,4,a\n", "line 2: start '-1'"),
        (HEADER + "d,4,4,a\n", "line 2: end 4 is not after start 4"),
        (HEADER + "e,0,4,a\n", "line 2: the corpus has no document 'e'"),
        (HEADER + "d,0,4,A\n", "line 2: the taxonomy has no concept 'A'"),
        (HEADER + "d,5,10,a\n", "line 2: end 10 is past the 9 characters"),
        (HEADER + "d,4,5,a\n", "line 2: the text from 4 to 5 is blank"),
        (HEADER + "d,1,5,a,rock\n", "line 2: the text from 1 to 5 is 'ock ', not 'rock'"),
        (HEADER + "d,0,4,a\nd,0,4,\n", "line 3: labels as none the mention that .*line 2 labels as 'a'"),
        (HEADER + "d,0,4,a\ncopy,0,4,\n", "line 3: labels as none .*line 2 labels as 'a', in a copy of the same"),
        ("id,text,start,end,concept_id\nd,,0,4,a\n,rock band,0,4,\n", "line 3: .*line 2 labels as 'a', in a copy"),
        (HEADER + "d,0,4\n", "line 2: ends before concept_id"),
        ("id,start,end,token,concept_id\nd,0,4,rock\n", "line 2: ends before concept_id"),
        (
            HEADER + "d,2,7,a\n",
            "line 2: the text from 2 to 7 is 'ck ba', which cuts words. If the document has changed",
        ),
        (HEADER + "d,5,9,a,rock\n", "not 'rock'. If the document has changed since it was labelled, delete the row.$"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        check_examples(read(text), dict.fromkeys(["d", "copy"], "rock band"), {"a"})


def test_examples_may_nest_and_repeat(read):
    examples = read(HEADER + "d,0,4,a,ROCK\nd,0,9,b,rock  band\nd,0,4,a\n")
    check_examples(examples, {"d": "rock band"}, {"a", "b"})
    assert len(examples.table) == 3


@pytest.mark.parametrize(
    ("before", "shift", "unit"),
    [
        ("Spring 🌱🌱. ", 2, "UTF-16 units"),
        ("Café, déjà. ", 3, "UTF-8 bytes"),
        ("One\r\ntwo\r\n", -2, "CR LF as one character"),
        ("One\ntwo\n", 2, "each line end as two characters"),
    ],
)
@pytest.mark.parametrize("token", ["", "crane"])
def test_offsets_in_another_unit_are_refused_with_the_right_ones(read, before, shift, unit, token):
    text = f"{before}The crane called."
    at = text.index("crane")
    examples = read(f"{HEADER}plain,0,4,a\nd,{at + shift},{at + shift + 5},a,{token}\n")
    with pytest.raises(
        InputError, match=f"^[^\n]*line 3: .* count {unit}, which gives 'crane'.* here {at} to {at + 5}"
    ):
        check_examples(examples, {"plain": "rock", "d": text}, {"a"})


def test_a_piece_of_a_word_may_be_labelled(read):
    documents = {"d": "éé antisera and intraocular pressure", "short": "ééé ab cdefg", "zh": "🌱 我看见一只鹤 飞"}
    # As bytes the first would be the word "ab", but the file's other offsets would not fit.
    pieces = "short,7,9,a\nd,12,15,a\nd,28,36,a\nd,7,11,a\nd,21,36,a\nzh,3,5,a\nd,9,14,a,ra an\n"
    check_examples(read(HEADER + pieces), documents, {"a"})
    with pytest.raises(InputError, match="UTF-8 bytes"):
        check_examples(read(HEADER + "short,7,9,a\n"), documents, {"a"})


LABELS = [("Rock", "a"), ("rock", "b"), ("Rock music", "b"), ("Oklahoma", "OK"), ("right", "c")]
SHEET = "id,start,end,concept_id,label,Verdict,candidates,model_said\n"


def answers(examples):
    return with_concept_ids(examples, LABELS, {"gone"}).table["concept_id"].to_pylist()


@pytest.mark.parametrize(
    ("cells", "taught"),
    [
        ("a,Rock,,,a = Rock", []),
        (",none,,,none", []),
        ("a,Rock,?,,a = Rock", []),
        *((f"a,Rock,{word},,a = Rock", ["a"]) for word in ("yes", " Y ", "ok", "Correct", "x", "TRUE", "right")),
        (",none,yes,,none", [None]),
        ("a,Rock,None,,a = Rock", [None]),
        ("a,Rock,b,,a = Rock", ["b"]),
        (",none,rock  MUSIC,,none", ["b"]),
        ("OK,Oklahoma,OK,,OK = Oklahoma", ["OK"]),
        ("b,Rock,,,a = Rock", ["b"]),
        ("OK,Rock,yes,,a = Rock", ["OK"]),
        (",Rock,,,a = Rock", [None]),
        ("a,none,,,none", ["a"]),
        ("a", ["a"]),
    ],
)
def test_only_a_row_that_was_touched_teaches(read, cells, taught):
    assert answers(read(f"{SHEET}d,0,4,{cells}\n")) == taught


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("a,Rock,no,,a = Rock", "does not say what is right"),
        ("a,Rock,FALSE,,a = Rock", "does not say what is right"),
        ("a,Rock,rock,,a = Rock", "is a label of the concepts 'a', 'b'"),
        ("a,Rock,#N/A,,a = Rock", "names no concept"),
        ("a,Rock,OK,,a = Rock", "is also a concept's id"),
        ("a,Rock music,,,a = Rock", "the label was changed"),
        (",Rock music,yes,,none", "the label was changed"),
        ("a,Rock,gone,,a = Rock", "'gone' is obsolete"),
        ("gone,,yes,,gone = Old", "'gone' is obsolete"),
        *((f"{cell},Rock,,,a = Rock", "looks like a missing value") for cell in ("#N/A", "NULL", "NaN", "NA")),
    ],
)
def test_a_verdict_that_could_be_misread_is_refused(read, cells, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        answers(read(f"{SHEET}d,0,4,{cells}\n"))


def test_not_a_number_in_parquet_is_not_none(tmp_path):
    table = {"id": ["d"], "start": [0], "end": [4], "concept_id": [float("nan")], "candidates": [["a"]]}
    pq.write_table(pa.table(table), tmp_path / "part-0.parquet")
    with pytest.raises(InputError, match="row 1: concept_id 'nan' looks like a missing value"):
        answers(read_examples(Location.of(tmp_path), ReadOptions()))


def test_sheets_with_and_without_verdicts_lie_in_one_folder(tmp_path):
    sheets = {
        "1-notes": "concept_id,candidates,verdict\nd,0,1,a,a (0.90) Rock,\nd,0,2,,b (perhaps) Rock,wrong",
        "2-trimmed": "concept_id,candidates,verdict\nd,0,3,a,a (90%) Rock (0.50) mm,\nd,0,4,a,,b",
        "3-renamed": "concept_id,notes,model_said\nd,0,5,a,fine,a = Rock\nd,0,6,c,,a = Rock",
        "4-untouched": "concept_id,verdict,model_said\nd,0,7,a,,a = Rock",
    }
    for name, text in sheets.items():
        (tmp_path / f"{name}.csv").write_text(f"id,start,end,{text}\n")
    examples = read_examples(Location.of(tmp_path), ReadOptions())
    assert [row[3:] for row in rows(examples)] == [(1, "a"), (2, None), (4, "b"), (6, "c")]
    assert [warning.split("/")[-1][0] for warning in examples.warnings] == ["1", "2", "4"]
