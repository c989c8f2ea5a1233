"""`review` and `show --explain`, without Spark. tests/pipeline/test_corrections.py builds from a sheet."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from senselib.curate import reviewing
from senselib.curate.describing import describe_concept, describe_word, similar_words
from senselib.curate.explaining import explain
from senselib.link.model import Model
from senselib.link.rows import Job, answers
from senselib.link.select import select, standing
from senselib.link.weights import PAPER
from senselib.match.candidates import Candidates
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


def test_other_terms_and_documents_get_their_turn(stored):
    model, texts = Model.open(stored), ["rock rock", "rock", "bank"]
    found = model.link(texts).assign(probability=np.array([0.5, 0.5, 0.5, 0.45]))
    chosen = reviewing.drawn_by_doubt(model, texts, found, 4)
    assert {mention.row for mention in chosen[:2]} == {0, 1}
    assert [mention.row for mention in chosen[2:]] == [2, 0]


def test_a_terms_mentions_are_drawn_in_proportion_to_their_doubt(stored):
    model, texts = Model.open(stored), ["rock"] * 3000
    found = model.link(texts).assign(probability=np.tile([0.42, 0.72, 0.92], 1000))
    rows = [mention.row for mention in reviewing.drawn_by_doubt(model, texts, found, 300)]
    assert np.bincount(np.array(rows) % 3) / 300 == pytest.approx([0.6, 0.3, 0.1], abs=0.07)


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
    cli("link", stored, "--corpus", corpus, "--out", tmp_path / "links", "--with-none")
    columns = ["id", "start", "end", "concept_id"]
    links = pd.read_parquet(tmp_path / "links").query("token != 'C'")[columns]
    for file in (sheet, tmp_path / "sheet.xlsx"):
        examples = read_examples(Location.of(file), ReadOptions())
        check_examples(examples, documents, None)
        assert {*map(tuple, examples.table.to_pandas()[columns].values)} >= {*map(tuple, links.values)}
        assert len(examples.table) == len(links) + sum(not row["probability"] for row in rows)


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


def test_the_sample_is_bounded(stored, tmp_path):
    model, file = Model.open(stored), planted.write_corpus(tmp_path / "c.jsonl", 40)
    sample = reviewing.sample_corpus(model, open_corpus([Location.of(file)], ReadOptions()), 20_000)
    assert not sample.whole
    assert 19_000 < sum(map(len, sample.texts)) < 24_000
    for mention in reviewing.worth_reviewing(model, sample.texts, sample.topics, 30):
        assert (mention.token in {sense[1] for sense in planted.SENSES}) == (mention.probability is not None)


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
    found = Model.open(stored).lexicon.find(["rock jazz drum"])
    found = found.assign(nil=np.zeros(3), rule=np.full(3, -1)).with_pairs(
        np.arange(4), sense=np.zeros(3, int), chance=np.ones(3)
    )
    start, end, answer, listed = map(np.array, zip(*examples, strict=True))
    given = Candidates.at(0 * start, start, end, answer=answer, listed=listed, example=np.arange(len(start)))
    selected = standing(select(found, given.in_order(), 0.5))
    assert list(zip(selected.start, selected.end, selected["answer"], strict=True)) == expected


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
            meant = 1 - found["none"]["probability"] if command == "link" else 1
            assert meant * odds[0] / odds.sum() == pytest.approx(row["probability"])


def test_the_words_that_counted_are_those_of_the_sense(cli, stored):
    context = "the price of a loan, when the band played rock and jazz"
    found = json.loads(cli("show", stored, "Rocks", "--context", context, "--explain", "--json")[1])["link"]
    assert found["concept_id"] == "rock-music"
    assert [(word["word"], word["choice"] > 1) for word in found["words"][:2]] == [("jazz", True), ("band", True)]
    out = cli("show", stored, "rock", "--context", f"{context}\x1b[31m", "--explain")[1]
    runner_up = f"runner-up, {found['candidates'][1]['concept_id']}"
    assert all(part in out for part in (runner_up, "uses", "words for rock-music: jazz", "\\x1b"))


def test_the_encoder_is_explained_and_reviewed(stored, tmp_path):
    model = Model.open(stored)
    folder = tiny_encoder.write_encoder(tmp_path / "encoder", ["rock stone played"])
    model.folder.plain = {f"encoder/{file.name}": Location.of(file) for file in folder.iterdir()}
    model.scoring = PAPER.model_copy(update={"network": {"prior": 2.0, "read*encoded_gloss": 1.0, "nil": -1.0}})
    model.settings = replace(model.settings, encoder_doubt=-1)
    text = "The played rock"  # only the encoder knows "played"
    (row,) = pa.table(next(answers(Job("link", with_none=True), model, [text]))).to_pylist()
    found = explain(model, text, None, row["start"])["link"]
    assert found["probability"] == row["probability"]
    assert found["candidates"][0]["terms"]["encoded_gloss"]
    assert [word["word"] for word in found["words"]] == ["played"]
    (mention,) = reviewing.worth_reviewing(model, [text], [None], 5)
    assert mention.probability == row["probability"]
    assert mention.none + sum(candidate.probability for candidate in mention.candidates) == pytest.approx(1)


def test_show_takes_a_concept_or_a_phrase(cli, stored):
    concept = json.loads(cli("show", stored, "rock-music", "--json")[1])["concept"]
    assert (concept["gloss"], [term["term"] for term in concept["terms"]]) == ("song played by a band", ["rock"])
    assert re.search(r"terms    rock \(\d+\), stone \([\d,]+\)", cli("show", stored, "stone")[1])
    out = cli("show", stored, "Ice-creams", "--context", "butter, sugar and ice cream")[1]
    assert out.index("1.00  ice cream.food") < out.index("0.00  ice cream.band")


def test_a_hidden_label_leads_to_its_concept_and_is_not_shown(stored):
    model = Model.open(stored)
    hidden = pa.array([name == "stone.1" for name in model.senses["sense_id"].to_pylist()])
    senses = model.senses.set_column(model.senses.column_names.index("hidden"), "hidden", hidden)
    model.senses = senses.slice(0, senses["source"].to_pylist().count("network"))
    assert [sense["sense_id"] for sense in describe_word(model, "stone", None)["senses"]] == ["rock.stone"]
    assert [term["term"] for term in describe_concept(model, "stone")["terms"]] == ["rock"]
    assert "stone" not in similar_words(model, "stonne")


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
