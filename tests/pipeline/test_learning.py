"""A taxonomy learnt from the planted corpus; then the same build again with examples and an encoder."""

import csv
import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

import senselib.spark
from senselib import InputError, SenseModel
from senselib.curate.explaining import explain
from senselib.encoder import Encoder
from senselib.link.model import Model
from senselib.match.candidates import Candidates
from senselib.maths.teaching import BIAS_VARIANCE
from senselib.teaching.correcting import teach_term
from tests import planted
from tests.tiny_encoder import write_encoder

DOCUMENTS = list(planted.documents())
MUSIC, GEOLOGY, COOKING, MONEY = (document["text"] for document in DOCUMENTS[:4])
SETTINGS = planted.SETTINGS | {"topics.count": 0, "word2vec.epochs": 5, "learning.uses": 200, "encoder.uses": 200}
# The corpus has "bank" only in the sense of money, and "rock" as often in music as in geology.
TAXONOMY = """id,term,definition
music,rock,song played by a band with guitar and drum
stone,rock,granite or other mineral from a quarry
toy,rock,a coin of credit with a price
slope,bank,a cliff of stone or granite
oven,oven,it bakes flour and butter with sugar
pudding,dessert,a sweet of butter and sugar
"""


def first(word, number):
    start = DOCUMENTS[number]["text"].index(f" {word} ") + 1
    return number, start, start + len(word)


def build(corpus, folder, name, **inputs):
    inputs = {"network": folder / "taxonomy.csv", "topic_column": "domain", "settings": SETTINGS} | inputs
    return senselib.spark.build(corpus, out=folder / name, id_column="id", work=folder / f"{name}-work", **inputs)


def write_examples(file, rows):
    with open(file, "w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([("id", "start", "end", "concept_id"), *rows])
    return file


@pytest.fixture(scope="module")
def folder(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("learning")
    (folder / "taxonomy.csv").write_text(TAXONOMY)
    build(
        corpus,
        folder,
        "learnt",
        encoder=write_encoder(folder / "encoder", [TAXONOMY, *(each["text"] for each in DOCUMENTS)]),
    )
    return folder


@pytest.fixture(scope="module")
def learnt(folder):
    return SenseModel.load(folder / "learnt")


@pytest.fixture(scope="module")
def taught(corpus, folder):
    rows = [(*first("rock", 1), "toy"), (*first("oven", 2), ""), (*first("café", 2), "pudding")]
    rows += [(*first("bank", number), "slope") for number in range(7, 127, 4)]
    shutil.copytree(folder / "learnt-work", folder / "taught-work")
    build(corpus, folder, "taught", encoder=folder / "encoder", examples=write_examples(folder / "examples.csv", rows))
    return SenseModel.load(folder / "taught")


def concepts(model, text, token, **options):
    return [link.concept_id for link in model.link(text, with_none=True, **options) if link.token == token]


def test_each_domain_gets_its_own_concept(learnt):
    assert (set(concepts(learnt, MUSIC, "rock")), set(concepts(learnt, GEOLOGY, "rock"))) == ({"music"}, {"stone"})


def test_a_meaning_that_the_taxonomy_lacks_is_refused_and_a_plain_term_is_not(learnt):
    assert (set(concepts(learnt, MONEY, "bank")), set(concepts(learnt, COOKING, "oven"))) == ({None}, {"oven"})
    assert not learnt.link(MONEY)


def test_what_is_learnt_reaches_the_mix_and_the_vectors_still_sum_to_the_word(learnt, folder):
    senses = {sense.concept_id: sense for sense in learnt.senses("rock")}
    assert senses["toy"].weight < 0.1 < 0.35 < min(senses["music"].weight, senses["stone"].weight)
    word = pd.read_parquet(folder / "learnt/words").set_index("word")["vector"]["rock"]
    assert sum(sense.weight * sense.vector for sense in senses.values()) == pytest.approx(word, abs=1e-4)


def test_a_term_with_one_concept_is_linked_without_reading_its_profile(folder):
    model = Model.open(folder / "learnt")
    assert concepts(SenseModel(model), "an oven and a dessert", "dessert") == ["pudding"]
    assert not model.lexicon.profiles.with_rows(np.array([-1])).any()


def test_a_terms_sample_is_bounded_and_stands_for_all_its_uses(folder):
    uses = json.loads((folder / "learnt/manifest.json").read_text())["stages"]["uses"]
    assert uses["uses"] < 3 * 250 < uses["matches"] / 4
    assert pd.read_parquet(folder / "learnt/clusters")["uses"].sum() == pytest.approx(uses["matches"], rel=0.15)


def test_the_topic_column_moves_a_mention_toward_its_own_sense(folder):
    def odds_of_music(topic):
        candidates = explain(Model.open(folder / "learnt"), "rock", topic, 0, None)["link"]["candidates"]
        chances = {candidate["concept_id"]: candidate["probability"] for candidate in candidates}
        return chances["music"] / chances["stone"]

    assert odds_of_music("music") > 2 * odds_of_music(None) > 4 * odds_of_music("geology")


def test_the_rest_of_a_document_decides_a_mention_that_has_no_context(learnt):
    gap = " zzz" * 150
    assert [concepts(learnt, f"{text}{gap} rock", "rock")[-1] for text in (MUSIC, GEOLOGY)] == ["music", "stone"]


def test_an_example_is_obeyed_at_its_own_place_and_spoils_no_other(taught):
    rocks, ovens = concepts(taught, GEOLOGY, "rock"), concepts(taught, COOKING, "oven")
    assert (rocks.count("toy"), set(rocks), ovens.count(None), set(ovens)) == (1, {"toy", "stone"}, 1, {None, "oven"})
    assert set(concepts(taught, MUSIC, "rock")) == {"music"}


def test_examples_teach_documents_that_have_none(taught):
    assert set(concepts(taught, MONEY, "bank")) == {"slope"}


def test_a_labelled_spelling_becomes_a_term(learnt, taught):
    text = DOCUMENTS[6]["text"]
    assert (concepts(learnt, text, "café"), set(concepts(taught, text, "café"))) == ([], {"pudding"})


def test_new_examples_redo_only_the_learning(taught, folder):
    before, after = (
        {path.name for path in (folder / f"{name}-work/stages").iterdir()} for name in ("learnt", "taught")
    )
    redone = {name.partition("-")[0] for name in after - before}
    assert redone == {"example_texts", "examples"}


def test_teaching_a_model_gives_what_a_build_with_the_examples_does(learnt, taught, folder):
    corpus = planted.write_corpus(folder / "corpus.jsonl")
    once = learnt.teach(examples=folder / "examples.csv", corpus=corpus)
    for model in (once, once.teach(examples=folder / "examples.csv", corpus=corpus)):
        for text in (MUSIC, GEOLOGY, COOKING, MONEY):
            ours, built = (
                [(link.concept_id, round(link.probability, 4)) for link in one.link(text)] for one in (model, taught)
            )
            assert ours == built
        assert [sense.weight for sense in model.senses("rock")] == pytest.approx(
            [s.weight for s in taught.senses("rock")]
        )


def test_an_example_that_does_not_fit_is_reported_with_its_line(corpus, folder):
    examples = write_examples(folder / "wrong.csv", [(*first("rock", 0), "music"), (9999, 0, 4, "music")])
    with pytest.raises(InputError, match=r"wrong\.csv.*3.*9999"):
        build(corpus, folder, "refused", examples=examples)


def test_spark_and_python_give_the_same_links(taught, corpus, folder):
    rows = senselib.spark.link(corpus.where("id < 4"), folder / "taught", with_none=True).toPandas()
    rows = rows.sort_values(["id", "start"])
    links = [link for each in DOCUMENTS[:4] for link in taught.link(each["text"], True, each["domain"])]
    assert rows["concept_id"].tolist() == [link.concept_id for link in links]
    assert np.array_equal(rows["probability"], [link.probability for link in links])


def test_the_encoder_reads_only_doubtful_mentions(learnt, monkeypatch):
    read, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, *given: read.append(len(given[1])) or encode(self, *given))
    learnt.link(COOKING)
    assert not sum(read)
    learnt.link("plain0x0 rock")
    assert sum(read)


def test_a_model_with_an_encoder_never_answers_without_it(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"senselib\[encoder\]"):
        SenseModel.load(folder / "learnt").link(COOKING)


def test_examples_teach_by_the_encoder_where_word_vectors_say_nothing():
    labels, words = np.arange(20) % 2, np.array([[0.8, 0.6, 0], [0.8, 0, 0.6]], np.float32)
    spans = {"answer": labels, "odds": np.full(20, -5.0), "encoded": words[labels], "contexts": np.zeros((20, 4))}
    keys, weights = teach_term(
        Candidates(np.arange(0, 41, 2), spans, {"concept": np.tile([0, 1], 20), "score": np.zeros(40)}), 1.5
    )
    assert keys.tolist() == [-1, 0, 1]
    odds = words @ (weights[1] - weights[2])[4:7]
    assert odds[0] > 2 > -2 > odds[1]
    assert not weights[0, 4:7].any()


def test_one_none_does_not_refuse_a_terms_uses_in_other_contexts():
    spans = {"answer": [-1], "odds": [-1.3], "contexts": [[1.0, 0, 1, 0]], "encoded": [[]]}
    example = Candidates(
        np.array([0, 1]), {name: np.array(values) for name, values in spans.items()}, {"concept": np.array([0])}
    )
    _, weights = teach_term(example, BIAS_VARIANCE)
    assert -1.3 + weights[0] @ [0.3, 0.9, 0.3, 0.9, 1] < 0 < -1.3 + weights[0] @ [1, 0, 1, 0, 1]


@pytest.mark.parametrize("described", [True, False])
def test_learnt_shares_count_only_where_a_gloss_or_a_parent_holds_them(folder, described):
    model = Model.open(folder / "learnt")
    assert model.lexicon.is_described.all()
    model.lexicon.is_described = np.full(len(model.lexicon.sense_ids), described)
    candidates = explain(model, MUSIC, None, first("rock", 0)[1])["link"]["candidates"]
    assert any(candidate["terms"]["rare"] for candidate in candidates) == described


def test_the_taxonomy_and_the_general_language_say_which_labels_are_seldom_meant(spark, tmp_path):
    (tmp_path / "t.csv").write_text(
        "id,term,synonyms,parent\nH,hearse driver,driver,\n"
        "N,nerve,,\nF,femoral nerve,,N\nG,nerve gas,,\nX,xylophonist,,\n"
    )
    (tmp_path / "vectors.txt").write_text("driver 1 0\nnerve 0 1\n")
    senselib.spark.build(network=tmp_path / "t.csv", vectors=tmp_path / "vectors.txt", out=tmp_path / "model")
    signs = pd.read_parquet(tmp_path / "model/signs").set_index(pd.read_parquet(tmp_path / "model/profiles")["written"])
    assert signs.index[signs["part_of_label"] > 0].tolist() == ["driver"]
    assert signs["heads"][signs["heads"] > 0].to_dict() == {"nerve": pytest.approx(np.log(2))}
    assert signs["commonness"]["driver"] > signs["commonness"]["nerve"] > signs["commonness"]["xylophonist"] == 0
    links = SenseModel.load(tmp_path / "model").link("a driver and a hearse driver", with_none=True)
    assert [link.concept_id for link in links] == [None, "H"]
