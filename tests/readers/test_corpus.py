import json
import pickle

import pyarrow as pa
import pytest

from senselib.errors import InputError
from senselib.readers import ReadOptions, open_corpus
from senselib.readers.corpus import pieces
from senselib.readers.corpus.survey import label_problems, survey_corpus
from senselib.readers.files import streams
from senselib.storage import Location

TEXTS = ["Sjön är blå", 'Il a dit "été", puis', "Привет"]
JSON_LINES = "".join(json.dumps({"id": at, "text": text}) + "\n" for at, text in enumerate(TEXTS))
CSV = 'id,text\n0,Sjön är blå\n1,"Il a dit ""été"", puis"\n2,Привет\n'


def opened(path, **options):
    return open_corpus([Location.of(path)], ReadOptions(**options))


@pytest.mark.parametrize("compression", ["", ".gz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize(
    "name, content",
    [("a.txt", "\n".join(TEXTS)), ("a.jsonl", JSON_LINES), ("a.csv", CSV), ("a.parquet", {"text": TEXTS})],
)
def test_every_format_and_compression(write, documents, name, content, compression):
    assert documents(write(name + compression, content), column="text") == TEXTS


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", "\ufeff" + "\r\n".join(TEXTS)),
        ("a.txt", "\r".join(TEXTS)),
        ("part-00000", JSON_LINES),
        ("000000_0", {"text": TEXTS}),
        ("a.json", json.dumps([{"text": text} for text in TEXTS], indent=2)),
        ("a.jsonl", "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n").replace('"text"', '"Text"')),
        ("a.csv", "\ufeffText;\r\n;\r\n TEXT ;Id\r\n" + "".join(f"{text};1\r\n;\r\n" for text in TEXTS)),
        ("a.csv", CSV.replace('""é', '\\"é').replace('é""', 'é\\"')),
        ("a.csv", "text\n" + "\n".join(TEXTS)),
        ("a.parquet", {"text": pa.array(TEXTS).dictionary_encode()}),
        ("a.parquet", {"text": pa.array(TEXTS, pa.large_binary())}),
    ],
)
def test_files_as_users_save_them(write, documents, name, content):
    assert documents(write(name, content), column="text") == TEXTS


def test_a_leading_quote_in_tsv_is_text_but_real_quoting_is_undone(write, documents):
    assert documents(write("a.tsv", 'text\tid\n"Go\t1\nnow," he said\t2\n'), column="text") == ['"Go', 'now," he said']
    assert documents(write("b.tsv", 'id\ttext\n1\t"two\nlines"\n2\t"a ""b"""\n'), column="text") == [
        "two\nlines",
        'a "b"',
    ]


def test_ids_keep_their_name_and_type(write, documents):
    path = write("a.parquet", {"Doc": pa.array([7], pa.int32()), "text": ["a"]})
    corpus = open_corpus([Location.of(path)], ReadOptions(id_column="doc"))
    assert (corpus.id_column, corpus.schema.field("id").type) == ("Doc", pa.int32())
    assert documents(write("a.jsonl", JSON_LINES), column="id") == [0, 1, 2]
    assert documents(write("a.csv", "id,text\n007,a\n"), column="id") == ["007"]


def test_made_ids_tell_files_of_one_name_apart(write, documents):
    train, test = write("train/x/a.txt", "a\n\nb\n"), write("test/x/a.txt", "c\n")
    assert documents(train.parent.parent, column="id") == ["x/a.txt:1", "x/a.txt:2", "x/a.txt:3"]
    assert documents(train, test, train, column="id")[2:] == ["train/x/a.txt:3", "test/x/a.txt:1"]
    assert "more than once" in open_corpus([Location.of(train)] * 2, ReadOptions()).warnings[0]


def test_files_with_and_without_ids_mix(write, documents, tmp_path):
    write("a.jsonl", '{"id": 1, "text": "a"}')
    write("b.jsonl", '{"text": "b"}')
    assert documents(tmp_path, column="id") == ["1", "b.jsonl:1"]


def test_a_file_each_in_nested_folders(write, documents, tmp_path):
    write("sci.med/101", "caf\xe9\r\nau lait".encode("latin-1"))
    write("rec.autos/102", "")
    assert documents(tmp_path, documents="file", encoding="latin-1", topic_column="folder") == [
        ("rec.autos/102", "", "rec.autos", False),
        ("sci.med/101", "café\r\nau lait", "sci.med", False),
    ]


def test_token_arrays(write, documents):
    tokens = [["New York", "is"], None, []]
    assert documents(write("a.parquet", {"text": tokens}), column="text") == tokens
    assert documents(write("a.jsonl", '{"text": ["New York", "is"]}\n{}\n[]\n'), column="text") == tokens


def test_partition_folders_are_columns(write, documents, tmp_path):
    write("area=arts%2Ffilm/part-0.snappy.parquet", {"id": [1], "text": ["a"]})
    write("area=__HIVE_DEFAULT_PARTITION__/part-0.snappy.parquet", {"id": [2], "text": [None]})
    write("_SUCCESS", "")
    assert documents(tmp_path, topic_column="area") == [(2, None, None, False), (1, "a", "arts/film", False)]


def test_only_known_litter_is_passed_over_in_silence(write, documents, tmp_path):
    for name in ("_x", ".y", "_SUCCESS", "._x.crc", ".DS_Store", "README.md", ".ipynb_checkpoints/z"):
        write(name, name)
    assert documents(tmp_path, column="text") == [".y", "_x"]
    (warning,) = open_corpus([Location.of(tmp_path)], ReadOptions()).warnings
    assert "README.md" in warning and ".ipynb_checkpoints/z" in warning and "_SUCCESS" not in warning


def test_globs_and_literal_paths(write, documents, tmp_path):
    for name in ("a1.txt", "a[1].txt", "b:{c}.txt", "deep/er/d.txt"):
        write(name, name)
    expected = {
        "a[1].txt": ["a[1].txt"],
        "b:{c}.txt": ["b:{c}.txt"],
        "a[0-9].txt": ["a1.txt"],
        "{a1,zz}.*": ["a1.txt"],
        "**/d.txt": ["deep/er/d.txt"],
        "de*": ["deep/er/d.txt"],
    }
    assert {pattern: documents(tmp_path / pattern, column="text") for pattern in expected} == expected
    with pytest.raises(InputError, match="no such file"):
        documents(tmp_path / "*.csv")


def test_both_ways_to_negate_a_class(write, documents, tmp_path):
    for name in ("a1.txt", "b1.txt"):
        write(name, name)
    assert [documents(tmp_path / f"[{sign}a]1.txt", column="text") for sign in "^!"] == [["b1.txt"]] * 2


@pytest.mark.parametrize(
    "name",
    [
        "a.txt~",
        "a.txt.tmp",
        "a.txt._COPYING_",
        "a.txt.bak",
        "#a.txt#",
        "a.txt.part",
        ".b.txt.inprogress.f0",
        "__magic_job-1/x",
    ],
)
def test_backups_and_files_in_flight_are_passed_over_with_a_warning(write, documents, tmp_path, name):
    write("a.txt", "a")
    write(name, "b")
    assert documents(tmp_path, column="text") == ["a"] and name in opened(tmp_path).warnings[0]
    assert documents(tmp_path / name, column="text") == ["b"]


@pytest.mark.parametrize("name", ["a.txt.gz", "a (1).txt", "a(2).txt.zst", "a - Copy (2).txt", "Copy of a.txt"])
def test_a_copy_counts_once_and_a_different_file_is_data(write, documents, tmp_path, name):
    start = "word " * 20_000
    write("a.txt", start + "a")
    write(name, start + "a")
    assert documents(tmp_path, column="id") == ["a.txt:1"]
    (warning,) = opened(tmp_path).warnings
    assert repr(name) in warning and "'a.txt'" in warning
    write(name, start + "b")
    assert len(documents(tmp_path)) == 2 and not opened(tmp_path).warnings


def test_equal_files_of_other_names_or_folders_are_data(write, documents, tmp_path):
    for name in ("x/a.txt", "x/b.txt", "y/a (1).txt"):
        write(name, "a")
    assert len(documents(tmp_path)) == 3


@pytest.mark.parametrize("form", ["dictionary", "categorical", "prefixes", "tokens"])
def test_parquet_batches_are_bounded_by_their_decoded_size(write, monkeypatch, form):
    monkeypatch.setattr(pieces, "BATCH_BYTES", 100_000)
    texts = ["short"] * 3000 + ["long " * 10_000] * 300
    column = {"categorical": pa.array(texts).dictionary_encode(), "tokens": [[text] for text in texts]}.get(form, texts)
    encoding = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"} if form == "prefixes" else {}
    (piece,) = opened(write("a.parquet", {"text": column}, **encoding)).pieces()
    batches = list(piece.read())
    assert pa.Table.from_batches(batches)["id"].to_pylist() == [f"a.parquet:{row}" for row in range(1, 3301)]
    sizes = sorted(batch.nbytes for batch in batches)
    assert sizes[-1] < 33 * 50_000  # a step of 32 rows may meet the long texts unprepared
    assert sizes[-3] < 110_000
    assert len(batches[0]) > 1000


@pytest.mark.parametrize("late", ["007", 7.0, True, 2**40])
def test_a_late_file_with_another_id_type_is_refused(write, documents, tmp_path, late):
    for number in range(4):
        write(f"{number}.parquet", {"id": pa.array([number], pa.int32()), "text": ["a"]})
    write("5.parquet", {"id": [late], "text": ["a"]})
    with pytest.raises(InputError, match=r"5.parquet: .*'id'.*int32"):
        documents(tmp_path)


@pytest.mark.parametrize("suffix", [".jsonl", ""])
def test_a_late_file_keeps_its_own_ids_and_format(write, documents, tmp_path, suffix):
    for number in range(4):
        write(f"{number}{suffix}", '{"text": "a"}' if suffix else "a")
    write(f"5{suffix}", '{"id": "T-9", "text": "b"}')
    assert [row[:2] for row in documents(tmp_path)[3:]] == [(f"3{suffix}:1", "a"), ("T-9", "b")]


def test_a_survey_reports_ids_and_labels_that_will_confuse(write):
    rows = zip([1, 1, None, None, 2], ["music", " Music", "\xe9t\xe9", "e\u0301te\u0301", "film"], strict=True)
    path = write("a.jsonl", "".join(json.dumps({"id": id, "text": "a", "area": area}) + "\n" for id, area in rows))
    survey = survey_corpus(opened(path, topic_column="area"))
    (missing, repeated), labels = survey.warnings, label_problems(survey.topics)
    assert "2 documents have no id" in missing and "the ids 1." in repeated
    assert len(labels) == 2 and "' Music', 'music'" in labels[0]
    path = write("b.jsonl", '{"id": "x", "text": "a"}\n{"text": "a"}')
    assert "1 records lack the id" in survey_corpus(opened(path)).warnings[0]


def test_check_refuses_topic_labels_that_may_be_one(write, cli):
    text = " ".join(f"word{letter}{other}" for letter in "abcdefghij" for other in "abcdefghij")
    path = write("a.csv", "text,area\n" + f"{text},Music\n{text},music\n{text},film\n" * 20)
    status, out, _ = cli("check", "--corpus", path, "--topic-column", "area")
    assert status == 2 and "'Music', 'music' differ only by" in out


def test_a_file_name_cannot_steer_the_terminal(write, cli, tmp_path):
    write("docs/a\x1b[2J.jsonl", "not JSON")
    status, _, errors = cli("build", "--corpus", tmp_path / "docs", "--out", tmp_path / "model")
    assert status == 2 and "a\\x1b[2J.jsonl" in errors and "\x1b" not in errors


def test_lines_are_counted_only_for_ids(write, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 50)
    monkeypatch.setattr(pieces, "count_lines", None)
    survey = survey_corpus(opened(write("a.txt", "some words\n" * 60)))
    assert (survey.documents, survey.warnings) == (60, [])
    assert len(opened(write("a.jsonl", JSON_LINES * 10)).pieces()) > 10


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.csv", "text,area\na,\nb, \nc,x"),
        ("a.jsonl", '{"text": "a", "area": NaN}\n{"text": "b", "area": " "}\n{"text": "c", "area": "x"}'),
        ("a.parquet", {"text": list("abc"), "area": ["", " ", "x"]}),
    ],
)
def test_a_blank_topic_is_null(write, documents, name, content):
    assert documents(write(name, content), topic_column="area", column="topic") == [None, None, "x"]


def test_a_stray_nul_is_text(write, documents):
    assert documents(write("a.txt", "one\ntw\0o"), column="text") == ["one", "tw\0o"]


@pytest.mark.parametrize(
    "name, content",
    [("a.csv", "n,body\n1,a\n"), ("a.jsonl", '{"n": 1, "body": "a"}'), ("a.parquet", {"n": [1], "body": ["a"]})],
)
def test_a_wrong_column_lists_those_that_exist(write, name, content):
    with pytest.raises(InputError, match=r"no column 'text'.*'n', 'body'.*--text-column"):
        open_corpus([Location.of(write(name, content))], ReadOptions())


def test_a_late_file_without_the_text_column_is_not_read_as_nulls(write, documents, tmp_path):
    for number in range(6):
        write(f"{number}.jsonl", '{"text": "a"}' if number < 5 else '{"body": "a"}')
    with pytest.raises(InputError, match=r"5.jsonl: has no column 'text'"):
        documents(tmp_path)


INVALID_STRINGS = pa.array([b"a", b"caf\xe9", b"b"]).view(pa.string())


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.txt", b"a\ncaf\xe9\nb\n", "line 2.*--encoding.*--bad-bytes"),
        ("a.jsonl", '{"text": "a"}\n{"text": "cut\n{"text": "b"}', "line 2.*not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": 5}\n{"text": "b"}', "line 2: the text 5"),
        ("a.jsonl", '{"text": "a"}\n{"text": "\\ud83d"}\n{"text": "b"}', "line 2.*half a character"),
        ("a.jsonl", '{"text": "a"}\n' + "[" * 100_000 + '\n{"text": "b"}', "line 2.*not valid JSON"),
        ("a.csv", "id,text\n1,a\n2,x,y\n3,b\n", "line 3.*3 cells"),
        ("a.csv", 'id,text\n1,a\n2,"open\n3,b\n', "line 3.*quoting"),
        ("a.parquet", {"text": INVALID_STRINGS}, "row 2.*--bad-bytes"),
    ],
    ids=range(8),
)
def test_a_malformed_record_stops_the_read_or_is_counted(write, documents, name, content, message):
    path = write(name, content)
    with pytest.raises(InputError, match=f"{name}, {message}"):
        documents(path)
    rows = documents(path, skip_malformed=True)
    assert [(text, skipped) for _, text, _, skipped in rows] == [("a", False), (None, True), ("b", False)]


def test_bad_bytes_can_be_replaced(write, documents):
    assert documents(write("a.txt", b"caf\xe9\n"), bad_bytes="replace", column="text") == ["caf\ufffd"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_read_only_when_declared(write, documents, encoding):
    path = write("a.txt", "\n".join(TEXTS).encode(encoding))
    assert documents(path, encoding=encoding, column="text") == TEXTS
    with pytest.raises(InputError, match="--encoding"):
        documents(path, bad_bytes="replace", skip_malformed=True)


@pytest.mark.parametrize("name", ["a.txt.gz", "a.txt.bz2", "a.txt.xz", "a.txt.zst"])
def test_a_cut_download_is_refused(write, documents, name):
    path = write(name, "\n".join(map(str, range(5000))))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=f"{name}: cannot be read"):
        documents(path)


@pytest.mark.parametrize(
    "name, message", [("a.tar.gz", "Unpack"), ("a.xlsx", "as CSV"), ("a.parquet", "cannot be read")]
)
def test_other_formats_are_refused(write, documents, name, message):
    with pytest.raises(InputError, match=message):
        documents(write(name, "text"))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\n\r"])
def test_pieces_of_a_big_file_keep_exact_line_numbers(write, documents, monkeypatch, ending):
    path = write("a.txt", ending.join(f"rad {number} är" for number in range(60)))
    whole = documents(path)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 50)
    divided = pickle.loads(pickle.dumps(opened(path).pieces()))
    assert len(divided) > 10 and sum(piece.size for piece in divided) == path.stat().st_size
    assert documents(path) == whole


def test_an_error_in_a_late_piece_has_its_true_line(write, documents, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 50)
    with pytest.raises(InputError, match="line 31: 'oops'"):
        documents(write("a.jsonl", JSON_LINES * 10 + "oops\n" + JSON_LINES))


def test_big_parquet_divides_by_row_group(write, documents, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1)
    path = write("a.parquet", {"text": list("abcde")}, row_group_size=2)
    assert len(opened(path).pieces()) == 3
    assert [row[:2] for row in documents(path)] == [(f"a.parquet:{n}", text) for n, text in enumerate("abcde", 1)]


@pytest.mark.parametrize("name", ["a.txt", "a.parquet"])
def test_batches_are_bounded(write, monkeypatch, name):
    monkeypatch.setattr(pieces, "BATCH_BYTES", 1000)
    texts = [f"{number:400}" for number in range(30)]
    path = write(name, "\n".join(texts) if name == "a.txt" else {"text": texts})
    (piece,) = opened(path).pieces()
    assert max(map(len, piece.read())) <= 3


def test_a_record_of_100_megabytes_passes(write):
    (piece,) = open_corpus([Location.of(write("a.txt", b"word " * 20_000_000))], ReadOptions()).pieces()
    assert [batch["text"][0].as_buffer().size for batch in piece.read()] == [100_000_000]


@pytest.mark.parametrize("content, unit", [("x" * 5000, "line"), ("x\n" * 2500, "file")], ids=["line", "file"])
def test_a_record_past_the_limit_is_refused(write, documents, monkeypatch, content, unit):
    monkeypatch.setattr(streams, "MAX_RECORD_CHARACTERS", 1000)
    with pytest.raises(InputError, match="over 1,000 characters"):
        documents(write("a.txt.gz", content), documents=unit)


def test_unknown_options_are_refused():
    with pytest.raises(InputError, match="--encoding 'klingon'"):
        ReadOptions(encoding="klingon")
