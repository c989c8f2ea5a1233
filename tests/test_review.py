"""`review` and `show --explain`, without Spark. tests/pipeline/test_corrections.py builds from a sheet."""

import csv
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from senselib.maths.choosing import most_settling, thinned
from senselib.model import reviewing
from senselib.model.deciding import Answers, settle
from senselib.model.describing import describe_concept, describe_word, similar_words
from senselib.model.explaining import explain
from senselib.model.linking import link
from senselib.model.parts import Parts
from senselib.model.pins import Pinned
from senselib.model.weights import FORMAT_1
from senselib.readers import ReadOptions, open_corpus
from senselib.readers.examples import check_examples, read_examples
from senselib.readers.files.guarding import guarded, unguarded
from senselib.storage import Location
from tests import planted, tiny_encoder

CHANGED = ["007", "1.10", "2E5", "123456789012", "3-4", "1/2", "MARCH1", "5pm", "true", "2024-05-01T10:00", "'007"]
KEPT = ["7", "11532192", "apple.train.0", "UBERON:0000970", "P53", "e2", "may", "'tis", "corpus.txt:12"]
TEXTS = [
    "The band played rock and jazz. Café (C) music has a guitar, and C has a drum. A quarry has granite rocks.",
    "=1+1 a loan from the bank,\nand ice\ncream \x1b[31m by the low cliff's bank 😀 rock",
]


def write_corpus(file, documents):
    file.write_text("".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in documents))
    return file


def rows_of(sheet):
    with open(sheet, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_only_what_a_spreadsheet_would_change_is_guarded():
    assert [guarded(cell) for cell in CHANGED + KEPT] == [f"'{cell}" for cell in CHANGED] + KEPT
    assert [unguarded(guarded(cell)) for cell in CHANGED + KEPT] == CHANGED + KEPT


def chosen(terms, contexts, doubt, totals, count):
    uses = np.eye(4, dtype=np.float32)[contexts]
    return list(most_settling(np.array(terms), uses, np.array(doubt), np.array(totals), count))


def test_doubt_comes_first_then_other_contexts_and_other_terms():
    assert chosen([0, 0], [0, 0], [0.1, 0.4], [1.0], 1) == [1]
    assert chosen([0, 1], [0, 0], [0.4, 0.4], [1.0, 9.0], 1) == [1]
    # A context that many share beats a lone one, and its copies then teach nothing.
    assert chosen([0, 0, 0, 0, 1], [1, 0, 0, 0, 0], [0.4] * 5, [1.6, 0.1], 9) == [1, 0, 4, 2, 3]


def test_the_pool_is_shared_by_doubt():
    terms, draws = np.repeat([1, 0], 10), np.arange(20.0)[::-1]
    assert thinned(terms, draws, np.array([1.0, 3.1]), 5, 4).tolist() == [19, 9, 8, 7]
    assert thinned(terms, draws, np.array([1.0, 3.1]), 2, 99).tolist() == [19, 18, 9, 8]


def test_a_sheet_is_examples_as_written_and_as_a_workbook(cli, stored, tmp_path):
    names = [*CHANGED, "=cmd()", "-1", "7"]
    documents = {name: f"{TEXTS[at % 2]} {at}" for at, name in enumerate(names)}
    corpus, sheet = write_corpus(tmp_path / "c.jsonl", documents.items()), tmp_path / "sheet.csv"
    assert cli("review", stored, "--corpus", corpus, "--out", sheet, "--count", 999)[0] == 0
    rows = rows_of(sheet)
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@")) or "\x1b" in cell]
    assert {row["id"] for row in rows} == {f"'{name}" for name in names[:-1]} | {"7"}
    assert "C" not in {row["token"] for row in rows}

    assert not len(read_examples(Location.of(sheet), ReadOptions()).table)
    assert {(row["concept_id"], row["label"]) for row in rows} > {("stone", "rock"), ("jazz", "jazz")}

    rows = [row | {"verdict": "yes"} for row in rows]
    pd.DataFrame(rows).to_csv(sheet, index=False)
    book = openpyxl.Workbook()
    for row in [rows[0].keys(), *(row.values() for row in rows)]:
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(tmp_path / "sheet.xlsx")
    cli("link", stored, "--corpus", corpus, "--out", tmp_path / "links")
    columns = ["id", "start", "end", "concept_id"]
    links = pd.read_parquet(tmp_path / "links").query("token != 'C'")[columns]
    for file in (sheet, tmp_path / "sheet.xlsx"):
        examples = read_examples(Location.of(file), ReadOptions())
        check_examples(examples, documents, None)
        assert sorted(examples.table.to_pandas()[columns].values.tolist()) == sorted(links.values.tolist())


def test_a_sheet_is_never_replaced_nor_written_among_the_inputs(cli, stored, tmp_path):
    write_corpus(tmp_path / "c.jsonl", enumerate(TEXTS))
    (tmp_path / "mine.csv").write_text("my corrections")
    for corpus, out, message in [
        ("c.jsonl", "mine.csv", "may hold your corrections"),
        ("c.jsonl", "sheet.xlsx", "ends in .csv"),
        ("", "sheet.csv", "which this command reads"),
    ]:
        status, _, error = cli("review", stored, "--corpus", tmp_path / corpus, "--out", tmp_path / out)
        assert status == 2
        assert message in error
    assert sorted(file.name for file in tmp_path.iterdir()) == ["c.jsonl", "mine.csv"]
    assert (tmp_path / "mine.csv").read_text() == "my corrections"


def test_documents_that_no_example_could_name_are_passed_over(cli, stored, tmp_path):
    documents = [("a", "rock 1"), ("a", "rock 2"), (None, "rock 3"), (" b", "rock 4"), ("c", "rock 5"), ("d", "rock 5")]
    corpus = write_corpus(tmp_path / "c.jsonl", documents)
    assert "shared: 4." in cli("review", stored, "--corpus", corpus, "--out", tmp_path / "1.csv")[2]
    assert [row["id"] for row in rows_of(tmp_path / "1.csv")] == ["c"]
    write_corpus(corpus, [("a", "nothing here")])
    assert "Wrote nothing" in cli("review", stored, "--corpus", corpus, "--out", tmp_path / "2.csv")[1]
    assert not (tmp_path / "2.csv").exists()


def test_the_sample_and_the_pool_are_bounded(stored, tmp_path, monkeypatch):
    parts, file = Parts.open(stored), planted.write_corpus(tmp_path / "c.jsonl", 40)
    sample = reviewing.sample_corpus(parts, open_corpus([Location.of(file)], ReadOptions()), 20_000)
    assert not sample.whole
    assert 19_000 < sum(map(len, sample.texts)) < 24_000
    _, totals = reviewing.pool_of(parts, sample.texts, sample.topics, 999)
    monkeypatch.setattr(reviewing, "_AT_ONCE", 5_000)
    monkeypatch.setattr(reviewing, "_POOL", 30)
    pool, in_groups = reviewing.pool_of(parts, sample.texts, sample.topics, 999)
    assert len(pool) == 30
    assert in_groups == pytest.approx(totals)
    for mention in reviewing.worth_reviewing(parts, sample.texts, sample.topics, 30):
        assert mention.token in {sense[1] for sense in planted.SENSES}


@pytest.mark.parametrize(
    ("examples", "expected"),
    [
        ([(0, 9, 1, True), (5, 9, 2, True)], [(0, 9, 1), (5, 9, 2), (10, 14, 0)]),
        ([(0, 9, 1, True), (5, 12, 2, True)], [(0, 9, 1), (5, 12, 2)]),
        ([(0, 14, -1, True), (0, 4, 2, True)], [(0, 14, -1), (0, 4, 2)]),
        ([(0, 9, -1, False)], [(0, 4, 0), (5, 9, 0), (10, 14, 0)]),
    ],
)
def test_examples_that_overlap_all_stand(stored, examples, expected):
    matches = Parts.open(stored).terms.find(["rock jazz drum"])
    pinned = Pinned(np.zeros(len(examples), int), *map(np.array, zip(*examples, strict=True)), np.arange(len(examples)))
    decided = settle(matches, Answers(np.zeros(3, int), np.ones(3), np.zeros(3)), pinned)
    assert list(zip(decided.start, decided.end, decided.answers.sense, strict=True)) == expected


@pytest.mark.parametrize("source", ["network", "topics"])
def test_an_explanation_agrees_with_the_tables(cli, stored, tmp_path, source):
    corpus = write_corpus(tmp_path / "c.jsonl", enumerate(TEXTS))
    for command in ("link", "tag") if source == "network" else ("tag",):
        flags = ["--source", source] if command == "tag" else []
        cli(command, stored, "--corpus", corpus, "--out", tmp_path / command, *flags)
        rows = pd.read_parquet(tmp_path / command).to_dict("records")
        assert len(rows) > 2
        for row in rows:
            place = "--corpus", corpus, "--id", row["id"], "--offset", row["end"] - 1, "--source", source
            found = json.loads(cli("show", stored, *place, "--json")[1])[command]
            assert all(found[key] == row[key] for key in ("start", "end", "token", "sense_id", "probability"))
            assert (found["long_form"] or {}).get("token") == ("Café" if row["token"] == "C" else None)
            odds = np.exp([sum(candidate["terms"].values()) for candidate in found["candidates"]])
            assert odds[0] / odds.sum() == pytest.approx(row["probability"])


def test_the_words_that_counted_are_those_of_the_sense(cli, stored):
    context = "the price of a loan, when the band played rock and jazz"
    found = json.loads(cli("show", stored, "Rocks", "--context", context, "--explain", "--json")[1])["link"]
    assert found["concept_id"] == "rock-music"
    assert [(word["word"], word["choice"] > 1) for word in found["words"][:2]] == [("jazz", True), ("band", True)]
    out = cli("show", stored, "rock", "--context", f"{context}\x1b[31m", "--explain")[1]
    runner_up = f"runner-up, {found['candidates'][1]['concept_id']}"
    assert all(part in out for part in (runner_up, "prior", "words for rock-music: jazz", "\\x1b"))


def test_the_encoder_is_explained_and_reviewed(stored, tmp_path):
    parts = Parts.open(stored)
    folder = tiny_encoder.write_encoder(tmp_path / "encoder", ["rock stone played"])
    parts.folder.read_file = lambda name: (folder.parent / name).read_bytes()
    encoded = {"network": {"prior": 2.0, "encoded_gloss": 1.0}, "none": {"bias": -1.0}}
    parts.folder.manifest["scoring"] = FORMAT_1 | {"encoded": encoded}
    parts.folder.manifest["settings"]["encoder"] = {"window": 20, "doubt": -1}
    text = "The played rock"  # only the encoder knows "played"
    (row,) = pa.table(next(link(parts, [text], with_none=True))).to_pylist()
    found = explain(parts, text, None, row["start"])["link"]
    assert found["probability"] == row["probability"]
    assert found["candidates"][0]["terms"]["encoded_gloss"]
    assert [word["word"] for word in found["words"]] == ["played"]
    (mention,) = reviewing.worth_reviewing(parts, [text], [None], 5)
    assert mention.probability == row["probability"]
    assert mention.none + sum(candidate.probability for candidate in mention.candidates) == pytest.approx(1)


def test_show_takes_a_concept_or_a_phrase(cli, stored):
    concept = json.loads(cli("show", stored, "rock-music", "--json")[1])["concept"]
    assert (concept["gloss"], [term["term"] for term in concept["terms"]]) == ("song played by a band", ["rock"])
    assert "terms    rock, stone" in cli("show", stored, "stone")[1]
    out = cli("show", stored, "Ice-creams", "--context", "butter, sugar and ice cream")[1]
    assert out.index("1.00  ice cream.food") < out.index("0.00  ice cream.band")


def test_a_hidden_label_leads_to_its_concept_and_is_not_shown(stored):
    parts = Parts.open(stored)
    hidden = pa.array([name == "stone.1" for name in parts.senses["sense_id"].to_pylist()])
    senses = parts.senses.set_column(parts.senses.column_names.index("hidden"), "hidden", hidden)
    parts.senses = senses.slice(0, senses["source"].to_pylist().count("network"))
    assert [sense["sense_id"] for sense in describe_word(parts, "stone", None)["senses"]] == ["rock.stone"]
    assert [term["term"] for term in describe_concept(parts, "stone")["terms"]] == ["rock"]
    assert "stone" not in similar_words(parts, "stonne")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give a WORD"),
        ("rock --explain", "no text to explain"),
        ("rock --id 0", "go together"),
        ("rock --corpus {corpus} --id 0 --context rock", "not both"),
        ("rock --corpus {corpus} --id 9", "no document '9'"),
        ("oven --corpus {corpus} --id 0", "does not mention 'oven'"),
        ("--corpus {corpus} --id 0 --offset 999", "past the text's"),
        ("rock-music --context rock --explain", "is a concept"),
    ],
)
def test_show_names_what_is_wrong(cli, stored, tmp_path, arguments, message):
    corpus = write_corpus(tmp_path / "c.jsonl", enumerate(TEXTS))
    status, _, error = cli("show", stored, *arguments.format(corpus=corpus).split())
    assert status == 2
    assert message in error
