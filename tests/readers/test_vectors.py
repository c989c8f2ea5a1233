import pickle
import struct

import pyarrow as pa
import pytest

from senselib.errors import InputError
from senselib.readers import ReadOptions, open_vectors
from senselib.storage import Location

CLEAN = {"oak": [1, 0.5], "élan": [-2, 0], "Oak": [0, 3]}
TEXT = "oak 1 0.5\nélan -2 0\nOak 0 3\n"


def binary(entries, between=b"\n", count=None):
    rows = [
        (word if isinstance(word, bytes) else word.encode()) + b" " + struct.pack("<2f", *row)
        for word, row in entries.items()
    ]
    return b"%d 2\n" % (count or len(rows)) + between.join(rows)


@pytest.mark.parametrize(
    "name, content",
    [
        ("glove.txt", TEXT),
        ("v.vec.gz", "3 2\n" + TEXT),
        ("text.bin", "3 2\n" + TEXT),
        ("v.txt", "\ufeff3 2\r\n" + TEXT.replace("\n", " \r\n\r\n")),
        ("v.tsv", TEXT.replace(" ", "\t")),
        ("v.txt", "  " + TEXT.replace(" ", "   ")),
        ("v.bin.xz", binary(CLEAN) + b"\n"),
        ("no-suffix", binary(CLEAN, b"")),
        ("v.parquet", {"Word": list(CLEAN), "note": list("abc"), "vector": list(CLEAN.values())}),
        ("v.parquet", {"token": list(CLEAN), "e": pa.array(CLEAN.values(), pa.list_(pa.float32(), 2))}),
        ("v.parquet", {"word": list(CLEAN), "vector": [{"type": 1, "values": row} for row in CLEAN.values()]}),
    ],
    ids=range(11),
)
def test_every_form_gives_the_same_vectors(write, vectors, name, content):
    assert vectors(write(name, content)) == CLEAN


@pytest.mark.parametrize("word", ["heavy metal", ".\xa0.", "\x85", "nan", "null", '"', "#", "1999", "1999 tour"])
@pytest.mark.parametrize("first", [True, False])
def test_odd_words_stay_whole(write, vectors, word, first):
    row = f"{word} 7 8\n"
    assert vectors(write("v.txt", row + TEXT if first else TEXT + row)) == CLEAN | {word: [7, 8]}


def test_a_folder_of_parts_may_have_empty_ones(write, vectors, tmp_path):
    write("part-0.parquet", {"word": pa.array([], pa.string()), "vector": pa.array([], pa.list_(pa.float32()))})
    write("part-1.parquet", {"word": list(CLEAN), "vector": list(CLEAN.values())})
    write("_SUCCESS", "")
    assert vectors(tmp_path) == CLEAN


def test_a_table_may_not_give_a_word_two_vectors(write, vectors, tmp_path):
    write("part-0.parquet", {"word": ["oak", "elm", "oak"], "vector": [[1, 2], [3, 4], [1, 2]]})
    assert vectors(tmp_path) == {"oak": [1, 2], "elm": [3, 4]}
    write("part-1.parquet", {"word": ["elm"], "vector": [[5, 6]]})
    with pytest.raises(InputError, match=r"part-1.parquet, row 1: 'elm' has another vector"):
        vectors(tmp_path)


def test_the_first_of_a_repeated_word_wins_across_batches(write, monkeypatch):
    monkeypatch.setattr("senselib.readers.vectors.opening._BATCH_VALUES", 4)
    opened = open_vectors(Location.of(write("v.txt", TEXT + "oak 9 9\n")), ReadOptions())
    for _ in range(2):
        assert [(words, rows.tolist()) for words, rows in opened.batches()] == [
            (["oak", "élan"], [[1, 0.5], [-2, 0]]),
            (["Oak"], [[0, 3]]),
        ]
    (warning,) = opened.warnings
    assert "'oak'" in warning


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("v.txt", TEXT + "ash 7\n", "line 4: 'ash' has 1 values, not 2"),
        ("v.txt", "ash 7\n" + TEXT, "line 1: 'ash' has 1 values, not 2"),
        ("v.txt", TEXT + "ash 7 8 9\n", "line 4: 'ash' has 3 values, not 2"),
        ("v.txt", TEXT + "ash 7 0,5\n", "line 4: 'ash' has '0,5'"),
        ("v.txt", TEXT + "ash nan 1\n", "line 4: 'ash' has the value nan"),
        ("v.txt", TEXT + "ash 1e99 1\n", "line 4: 'ash' has the value inf"),
        ("v.bin", binary(CLEAN | {b"caf\xc3": [1, 1]}), "entry 4.*--vectors-encoding.*--bad-bytes"),
        ("v.parquet", {"word": [*CLEAN, "ash"], "vector": [*CLEAN.values(), None]}, "row 4: 'ash' has 0 values"),
        ("v.parquet", {"word": [*CLEAN, "ash"], "vector": [*CLEAN.values(), [1, None]]}, "row 4: 'ash' has the value"),
    ],
    ids=range(9),
)
def test_a_bad_row_is_named_or_skipped(write, vectors, name, content, message):
    path = write(name, content)
    with pytest.raises(InputError, match=f"{name}, {message}"):
        vectors(path)
    assert vectors(path, skip_malformed=True) == CLEAN


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("v.txt", "5 2\n" + TEXT, "promises 5 vectors, but the file has 3"),
        ("v.txt", "2 2\n" + TEXT, "promises 2 vectors, but the file has 3"),
        ("v.bin", binary(CLEAN, count=2), "promises 2 vectors, but the file has 3"),
        ("v.bin", binary(CLEAN)[:-3], "entry 3 of 3.*cut short"),
        ("v.bin", b"1 999999999\nx \0", "the limit is 4096"),
        ("v.csv", "oak,1,2\n", "line 1.*not a word and its numbers"),
        ("v.txt", "", "holds no vectors"),
        ("v.kv", pickle.dumps({}), "pickle.*save_word2vec_format"),
        ("v.parquet", {"word": ["a"], "x": [1.0]}, "no column 'vector'.*x: double"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused(write, vectors, name, content, message):
    with pytest.raises(InputError, match=message):
        vectors(write(name, content))


def test_problems_are_listed_together_up_to_a_cap(write, vectors):
    with pytest.raises(InputError) as caught:
        vectors(write("v.txt", "50 2\n" + "ash 1\n" * 50))
    assert len(str(caught.value).splitlines()) == 21


@pytest.mark.parametrize("name", ["model.bin", "model.bin.gz"])
def test_a_fasttext_model_gives_gensims_vectors(write, vectors, tmp_path, name):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([["дуб", "oak", "oaken", "a"]] * 5, vector_size=4, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "saved"))
    content = (tmp_path / "saved").read_bytes()
    expected = {word: pytest.approx(model.wv[word].tolist(), abs=1e-6) for word in model.wv.index_to_key}
    assert vectors(write(name, content)) == expected
    with pytest.raises(InputError, match="cut short"):
        vectors(write(name, content[:400]))


def test_sparse_spark_vectors_are_expanded(write, vectors):
    def sparse(*indices):
        return {"type": 0, "size": 3, "indices": indices, "values": [7.0] * len(indices)}

    rows = [sparse(0, 2), sparse(1), sparse(), {"type": 1, "values": [1.0, 2.0, 3.0]}]
    expected = {"a": [7, 0, 7], "b": [0, 7, 0], "c": [0, 0, 0], "d": [1, 2, 3]}
    assert vectors(write("v.parquet", {"word": list("abcd"), "vector": rows})) == expected
    with pytest.raises(InputError, match="sparse vector of 'a'"):
        vectors(write("v.parquet", {"word": ["a"], "vector": [sparse(3)]}))


def test_the_limit_on_a_binary_word_is_named(write, vectors):
    assert len(vectors(write("v.bin", binary(CLEAN | {"x" * 10_000: [1, 1]})))) == 4
    for length in (10_001, 50_000):
        with pytest.raises(InputError, match=r"entry 4.*limit of 10,000 bytes"):
            vectors(write("v.bin", binary(CLEAN | {"x" * length: [1, 1]})))


@pytest.mark.parametrize("name, content", [("v.txt", TEXT), ("v.bin", binary(CLEAN))], ids=["text", "binary"])
def test_the_corpus_encoding_does_not_garble_words(write, vectors, name, content):
    with pytest.raises(InputError, match="--vectors-encoding utf-8"):
        vectors(write(name, content), encoding="latin-1")
    assert vectors(write(name, content), encoding="latin-1", vectors_encoding="utf-8") == CLEAN
