import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from senselib.errors import InputError
from senselib.readers.examples import check_examples, read_examples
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
    return [tuple(row.values()) for row in examples.table.drop_columns(["token", "place"]).to_pylist()]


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
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        check_examples(read(text), {"d": "rock band"}, {"a"})


def test_examples_may_nest_and_repeat(read):
    examples = read(HEADER + "d,0,4,a,ROCK\nd,0,9,b,rock  band\nd,0,4,a\n")
    check_examples(examples, {"d": "rock band"}, {"a", "b"})
    assert len(examples.table) == 3
