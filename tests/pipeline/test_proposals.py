import csv
import json
import shutil

import numpy as np
import pandas as pd
import pytest

import senselib.spark
from senselib.curate.discovery.meanings import read_clusters, scored_clusters
from senselib.curate.discovery.rows import taxonomy_rows
from senselib.link.model import Model
from senselib.link.taxonomy import Taxonomy
from senselib.pipeline.proposals.placing import place
from senselib.readers import ReadOptions, read_network
from senselib.storage import Location
from senselib.store.sheets import write_sheet
from tests import planted

SETTINGS = planted.SETTINGS | {"topics.count": 0}
# It lacks granite, and rock as music. Its two banks cannot be told apart, and no text has a zither.
TAXONOMY = """id,term,parent,definition
001,stone,,hard mineral from a quarry
002,rock,001,stone or granite of a cliff
003,mineral,001,stone from a quarry
004,cliff,001,a wall of granite or stone
010,jazz,,song played by a band
011,guitar,010,played in a jazz band
012,zither,010,like a guitar
020,bank (firm),,gives a loan or credit
021,bank (branch),,gives a loan or credit
"""


@pytest.fixture(scope="module")
def folder(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("proposals")
    (folder / "taxonomy.csv").write_text(TAXONOMY)
    planted.write_corpus(folder / "corpus.jsonl")
    places = {"network": folder / "taxonomy.csv", "out": folder / "model", "work": folder / "work"}
    senselib.spark.build(corpus, **places, settings=SETTINGS)
    return folder


def test_discover_finds_what_the_taxonomy_lacks_with_counts_and_sentences(folder, cli):
    arguments = "discover", folder / "model", "--corpus", folder / "corpus.jsonl"
    found, documents = json.loads(cli(*arguments, "--json")[1]), list(planted.documents())
    (meaning,) = found["uncovered_meanings"]
    assert (meaning["term"], meaning["share"]) == ("rock", pytest.approx(0.5, abs=0.1))
    assert {documents[int(example["id"])]["domain"] for example in meaning["examples"]} == {"music"}

    granite = next(row for row in found["new_terms"][:5] if row["term"] == "granite")
    assert granite["uses"] == sum(document["text"].count("granite") for document in documents)
    assert granite["concepts"][0]["concept_id"] in ("001", "002", "003", "004")
    assert [example["token"] for example in granite["examples"]] == ["granite"] * 3
    assert found["unused_concepts"] == [{"concept_id": "012", "label": "zither", "uses_below": 0}]
    assert (found["shifting_words"], found["notes"]) == ([], {})
    assert "[granite]" in cli(*arguments)[1]


def test_a_term_whose_uses_and_vector_fit_no_sense_is_listed_though_none_of_them_is_refused(folder):
    model = Model.open(folder / "model")
    clusters, senses = read_clusters(model)
    lemmas = np.array(model.lexicon.lemmas.to_pylist())
    clusters = clusters[lemmas[clusters["term"]] == "guitar"].assign(none=0.0)
    assert not scored_clusters(model, clusters, senses)["strays"].any()
    model.lexicon.profiles.whole()[lemmas == "guitar"] = model.lexicon.profiles[np.argmax(lemmas == "bank")]
    assert scored_clusters(model, clusters.assign(fit=0.0), senses)["strays"].any()


def test_review_asks_once_about_a_term_that_the_taxonomy_lacks_and_the_answer_links_it(folder, corpus, cli, tmp_path):
    file, model = folder / "corpus.jsonl", shutil.copytree(folder / "model", tmp_path / "model")

    def unlisted(name):
        assert cli("review", model, "--corpus", file, "--out", tmp_path / name, "--count", 10_000)[0] == 0
        sheet = pd.read_csv(tmp_path / name, dtype=str, encoding="utf-8-sig")
        return sheet[sheet["probability"].isna()].set_index("token")

    first = unlisted("1.csv")
    assert first.index.is_unique
    assert first["concept_id"].isna().all()
    assert not {"rock", "cliff", "jazz"} & set(first.index)
    assert "(maybe)" in first.loc["granite", "candidates"]
    assert not list(senselib.SenseModel.load(model).link("granite"))

    other = first.index.drop("granite")[0]
    first.loc[["granite", other]].assign(verdict=["002", "none"]).to_csv(tmp_path / "examples.csv")
    inputs = {"network": folder / "taxonomy.csv", "examples": tmp_path / "examples.csv"}
    senselib.spark.build(corpus, **inputs, out=model, settings=SETTINGS, overwrite=True)
    assert [link.concept_id for link in senselib.SenseModel.load(model).link("a cliff of granite")] == ["004", "002"]
    assert set(first.index) - set(unlisted("2.csv").index) == {"granite", other}


def test_a_term_goes_below_its_head_and_one_that_is_like_nothing_gets_no_guess(folder):
    model = Model.open(folder / "model")
    phrases = pd.DataFrame({"term": ["steep cliff", "Qwxzy"], "long_form": None})
    below, nothing = place(Taxonomy.of(model), phrases)["senses"]
    assert "cliff" in model.lexicon.written.take(below).to_pylist()
    assert nothing == []


def pasted_together(taxonomy, sheet):
    both = sheet.with_name("both.csv")
    pd.concat(pd.read_csv(file, dtype=str, encoding="utf-8-sig") for file in (taxonomy, sheet)).to_csv(
        both, index=False
    )
    return read_network(Location.of(both), ReadOptions())


def test_the_sheet_reads_back_alone_and_added_to_the_taxonomy(folder, cli, tmp_path):
    sheet = tmp_path / "proposals.csv"
    assert cli("discover", folder / "model", "--out", sheet)[0] == 0
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    added = sum(row["proposal"].startswith("new") for row in rows)
    assert "granite" in read_network(Location.of(sheet), ReadOptions()).senses["lemma"].to_pylist()
    both = pasted_together(folder / "taxonomy.csv", sheet)
    assert (len(both.concepts), both.lemma_sizes["rock"]) == (9 + added, 2)

    assert cli("discover", folder / "model", "--out", sheet)[0] == 2
    assert cli("discover", folder / "model", "--out", sheet, "--overwrite")[0] == 0


def test_a_taxonomy_without_ids_gets_rows_that_name_concepts_by_their_terms(tmp_path):
    (tmp_path / "mine.csv").write_text("term,parent\nPet,\nGuinea pig,Pet\n")
    concepts = read_network(Location.of(tmp_path), ReadOptions()).concepts
    pig = {"concept_id": "pet/guinea_pig", "label": "Guinea pig"}
    terms = [
        {"term": term, "uses": 9, "examples": [], "concepts": [pig | {"relation": relation}]}
        for term, relation in (("cavy", "synonym"), ("Peruvian", "parent"))
    ]
    rows = taxonomy_rows(concepts, {"uncovered_meanings": [], "new_terms": terms})
    write_sheet(Location.of(tmp_path / "new.csv"), *rows, False)
    both = pasted_together(tmp_path / "mine.csv", tmp_path / "new.csv")
    assert both.concepts["parents"].to_pylist() == [[], ["pet"], ["pet/guinea_pig"]]
    assert "pet/guinea_pig#cavy" in both.senses["sense_id"].to_pylist()


def test_examples_leave_the_proposals_alone(folder, corpus, tmp_path):
    work = shutil.copytree(folder / "work", tmp_path / "work")
    before = {stage.name for stage in (work / "stages").iterdir()}
    (tmp_path / "examples.csv").write_text("text,start,end,concept_id\nrock from a quarry,0,4,002\n")
    inputs = {"network": folder / "taxonomy.csv", "examples": tmp_path / "examples.csv"}
    senselib.spark.build(corpus, out=tmp_path / "model", settings=SETTINGS, work=work, **inputs)
    kept = {stage.name.partition("-")[0] for stage in (work / "stages").iterdir() if stage.name in before}
    assert kept >= {"phrases", "proposals", "learn"}
