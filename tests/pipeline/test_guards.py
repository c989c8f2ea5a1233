"""Scores on slices of real labelled sets, which a change to finding, learning or scoring must not lower.

Only training documents are used. Each floor is about a point below what was measured.
"""

import pandas as pd
import pytest

import senselib.spark
from senselib import SenseModel
from senselib.evaluation import links
from senselib.link.model import Model
from senselib.readers import ReadOptions
from senselib.storage import Location


@pytest.fixture
def scores(spark, tmp_path):
    def run(folder, network, labels, is_chosen, leave_out=None):
        gold, corpus = pd.read_csv(folder / labels, dtype=str), tmp_path / "corpus.jsonl"
        gold[is_chosen(gold["id"])].to_csv(tmp_path / "gold.csv", index=False)
        texts = pd.read_json(folder / "corpus.jsonl", lines=True, dtype=False)
        texts[texts["id"].isin(gold["id"][is_chosen(gold["id"])])].to_json(corpus, orient="records", lines=True)
        settings = {"word2vec.dimensions": 64}
        frame = spark.read.json(str(corpus))
        senselib.spark.build(frame, network=folder / network, out=tmp_path / "model", settings=settings)
        given = Location.of(tmp_path / "gold.csv"), [Location.of(corpus)], ReadOptions()
        tables = links(Model.open(tmp_path / "model"), *given, leave_out and Location.of(folder / leave_out))
        return {row["measure"]: row["score"] for row in tables["results"] + tables["labelled_spans"]}

    return run


def test_cell_types_in_twenty_articles(scores, data):
    def is_chosen(ids):
        return ids.isin(sorted(set(ids))[:20])

    assert scores(data / "craft", "CL.obo.gz", "CL.train.csv", is_chosen, "CL.unused-classes.txt")["F1"] > 65


def test_four_ambiguous_nouns(scores, data):
    def is_chosen(ids):
        return ids.str.match(r"(apple|crane|java|spring)\.")

    assert scores(data / "coarsewsd", "glossary.csv", "train.csv", is_chosen)["accuracy, mean over terms"] > 91


def test_a_term_that_fills_the_corpus_is_not_refused_for_it(scores, data, tmp_path):
    gold = pd.read_csv(data / "coarsewsd/train.csv")
    plain = gold["id"][gold["concept_id"] == gold["concept_id"][gold["id"].str.startswith("crane.")].mode()[0]]
    scores(data / "coarsewsd", "glossary.csv", "train.csv", lambda ids: ids.isin(plain))
    model, texts = SenseModel.load(tmp_path / "model"), pd.read_json(tmp_path / "corpus.jsonl", lines=True)["text"]
    answers = [link.concept_id for text in texts for link in model.link(text, with_none=True) if link.token == "crane"]
    assert answers.count(None) < 0.05 * len(answers)
