import json
import shutil

import duckdb
import numpy as np
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose
from pyspark import TaskContext

import senselib.spark
from senselib import InputError, SenseModel
from senselib.pipeline.runtime.tables import run_on_groups
from senselib.store.schema import TABLES
from tests import planted


def table(model, name):
    return pq.read_table(model / name).to_pandas()


def domains(model):
    """The planted domain of each topic, known by its top words."""
    topics = table(model, "topics")
    return {
        topic: max(planted.DOMAINS, key=lambda domain: sum(word.startswith(domain) for word in words))
        for topic, words in zip(topics["topic"], topics["top_words"], strict=True)
    }


def rock_by_domain(model):
    rock = table(model, "topic_vectors").query("word == 'rock'")
    return dict(zip(rock["topic"].map(domains(model)), rock["sense_id"], strict=True))


def test_a_planted_word_splits_in_two_and_most_others_do_not(built):
    assert sorted(domains(built).values()) == sorted(planted.DOMAINS)
    rock = rock_by_domain(built)
    assert rock["music"] != rock["geology"]
    counts = table(built, "senses").query("source == 'topics'").groupby("lemma").size()
    assert (counts[counts.index.str.startswith("plain")] == 1).mean() > 0.8


def test_an_induced_sense_has_examples_of_its_own_and_tags_them_so(built):
    documents, model = list(planted.documents()), SenseModel.load(built)
    examples, domain_of = table(built, "induced_examples"), {id: name for name, id in rock_by_domain(built).items()}
    assert examples["sentence"].isna().all()
    rock = examples[examples["sense_id"].str.startswith("rock#")]
    assert rock["sense_id"].value_counts().tolist() == [3, 3]
    for example in rock.itertuples():
        text, domain = (documents[int(example.document)][name] for name in ("text", "domain"))
        tokens = [text[: example.start], text[example.start : example.end], text[example.end :]]
        assert (tokens[1], domain) == ("rock", domain_of[example.sense_id])
        assert model.disambiguate(tokens, 1, source="topics")[0][0] == example.sense_id


def test_tables_keep_their_promises(built):
    for name in json.loads((built / "manifest.json").read_text())["files"]:
        assert pq.read_table(built / name).schema.names == TABLES[name].names
    senses, words = table(built, "senses"), table(built, "words").set_index("word")["vector"]
    assert senses["sense_id"].is_unique
    assert_allclose(senses.groupby(["lemma", "source"])["weight"].sum(), 1)
    for lemma, own in senses.query("source == 'network'").groupby("lemma"):
        assert_allclose(own["weight"] @ np.stack(own["vector"]), words[lemma], atol=1e-5)
    files = [str(file).replace("[", "[[]") for file in (built / "senses").iterdir()]
    assert duckdb.read_parquet(files).aggregate("count(*), max(len(vector))").fetchall() == [(len(senses), 16)]


def test_the_methods_are_joined(built):
    mixes = table(built, "topic_mixes")
    rock = mixes[mixes["sense_id"].str.startswith("rock")].pivot(index="topic", columns="sense_id", values="weight")
    assert_allclose(rock.sum(axis=1), 1)
    assert rock.idxmax(axis=1).rename(domains(built)).to_dict() == {"music": "rock.music", "geology": "rock.stone"}
    concepts = table(built, "senses").set_index("sense_id")["concept_id"]
    assert {domain: concepts[sense] for domain, sense in rock_by_domain(built).items()} == {
        "music": "rock-music",
        "geology": "stone",
    }
    assert concepts["flour#t1"] is None


def test_a_changed_setting_reruns_only_what_depends_on_it_and_discover_finds_a_hidden_sense(
    built, corpus, cli, tmp_path
):
    model = shutil.copytree(built, tmp_path / "model")
    work = shutil.copytree(built.with_name("work"), tmp_path / "work")
    before = {stage.name for stage in (work / "stages").iterdir()}
    settings = planted.SETTINGS | {"word2vec.shards": 2, "gmm.max_components": 2, "induction.store_text": True}
    lexicon = planted.write_lexicon(
        tmp_path / "lexicon", [s for s in planted.SENSES if s[0] not in ("rock.music", "rock.sway")]
    )
    with pytest.raises(InputError, match="--overwrite"):
        senselib.spark.build(corpus, network=lexicon, out=model, settings=settings)
    senselib.spark.build(
        corpus.repartition(3), network=lexicon, out=model, settings=settings, overwrite=True, work=work
    )
    kept = {stage.name.partition("-")[0] for stage in (work / "stages").iterdir() if stage.name in before}
    assert {"sentences", "word2vec", "topic_word2vec", "align"} <= kept
    assert not {"gmm", "sweeps"} & kept

    for example in table(model, "induced_examples").query("sense_id == 'rock#t1'").itertuples():
        assert example.sentence[example.start - example.sentence_start : example.end - example.sentence_start] == "rock"

    found = json.loads(cli("discover", model, "--json")[1])
    assert found["uncovered_meanings"][0]["term"] == "rock"
    assert found["shifting_words"][0]["word"] == "rock"
    assert table(model, "senses").set_index("sense_id")["concept_id"][rock_by_domain(model)["music"]] is None


def test_building_the_same_model_again_touches_nothing(built, corpus, lexicon):
    before = {file: file.stat().st_mtime_ns for file in built.rglob("*")}
    senselib.spark.build(corpus, network=lexicon, out=built, settings=planted.SETTINGS | {"word2vec.shards": 2})
    assert {file: file.stat().st_mtime_ns for file in built.rglob("*")} == before


def test_without_topics_the_space_stays_and_their_tables_go(built, corpus, lexicon, tmp_path):
    model, before = shutil.copytree(built, tmp_path / "model"), json.loads((built / "manifest.json").read_text())
    settings = planted.SETTINGS | {"word2vec.shards": 2, "topics.count": 0}
    manifest = senselib.spark.build(corpus, network=lexicon, out=model, settings=settings, overwrite=True)
    assert (manifest["sources"], manifest["space_id"]) == (["network"], before["space_id"])
    assert (manifest["inputs"]["network"]["names"], manifest["warnings"]) == (["lexicon"], [])
    assert set(table(model, "senses")["source"]) == {"network"}
    assert not (model / "topic_vectors").exists()


def test_k_topics_run_as_k_tasks(spark):
    assert spark.conf.get("spark.sql.adaptive.enabled") == "true"
    rows = spark.range(400).selectExpr("cast(id % 10 as int) as topic").where("topic != 7")

    def seen(topic, batches):
        return TaskContext.get().partitionId(), [value for batch in batches for value in batch["topic"].to_pylist()]

    results = run_on_groups(rows, "topic", 10, seen)
    assert results.pop(7)[1] == []
    assert results == [[topic, [topic] * 40] for topic in range(10) if topic != 7]


@pytest.fixture(scope="module")
def labelled(spark, tmp_path_factory):
    """The paper's method from files, on the user's own topics, with a tiny topic and a very long line."""
    from senselib.cli import main

    folder = tmp_path_factory.mktemp("labelled")
    extra = [("tiny", "jazz band"), (None, "granite " * 12_000), ("music", None)]
    documents = [*planted.documents(), *({"id": -1, "domain": domain, "text": text} for domain, text in extra)]
    (folder / "c.jsonl").write_text("".join(json.dumps(document) + "\n" for document in documents))
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "build",
                "--corpus",
                f"{folder}/c.jsonl",
                "--topic-column",
                "domain",
                "--preset",
                "paper",
                "--out",
                f"{folder}/model",
                *planted.set_flags(),
            ]
        )
    return folder / "model"


def test_the_papers_method_splits_the_planted_word(labelled):
    assert len(set(rock_by_domain(labelled).values())) == 2
    assert not list(labelled.glob("induced*"))


def test_topics_keep_their_names_a_tiny_one_is_dropped_and_no_token_is_lost(labelled):
    manifest = json.loads((labelled / "manifest.json").read_text())
    assert table(labelled, "topics")["name"].tolist() == sorted(planted.DOMAINS)
    assert any("Topic tiny is dropped" in warning for warning in manifest["warnings"])
    assert manifest["stages"]["sentences"]["empty"] == 1
    planted_uses = sum(document["text"].count("granite") for document in planted.documents())
    assert table(labelled, "words").set_index("word")["count"]["granite"] == planted_uses + 12_000


def test_tag_honours_the_topic_column_and_infers_unknown_values(spark, labelled):
    rows = [
        (0, "rock", "music"),
        (1, "rock", "geology"),
        (2, "rock jazz band song", "unseen"),
        (3, "rock cliff quarry", None),
    ]
    tags = senselib.spark.tag(spark.createDataFrame(rows, "id int, text string, domain string"), labelled).where(
        "start = 0"
    )
    rock = rock_by_domain(labelled)
    assert [row.sense_id for row in tags.sort("id").collect()] == [rock["music"], rock["geology"]] * 2
    assert SenseModel.load(labelled).disambiguate(["jazz", "band", "rock"], 2)[0][0] == rock["music"]


def test_given_vectors_are_the_space_that_topics_are_aligned_to(built, corpus, lexicon, tmp_path):
    model = shutil.copytree(built, tmp_path / "model")
    words = table(built, "words").query("word != 'flour'")
    words = words.assign(vector=[-vector[::-1] for vector in words["vector"]])
    words[["word", "vector"]].to_parquet(tmp_path / "v.parquet")
    settings = planted.SETTINGS | {"word2vec.shards": 2}
    inputs = {"network": lexicon, "vectors": tmp_path / "v.parquet"}
    senselib.spark.build(corpus, **inputs, out=model, settings=settings, overwrite=True)
    aligned = table(model, "topic_vectors").merge(words, on="word")
    assert np.median(np.einsum("nd,nd->n", np.stack(aligned["vector_x"]), np.stack(aligned["vector_y"]))) > 0.9
    assert len(set(rock_by_domain(model).values())) == 2


def test_a_corpus_too_small_for_k_topics_says_so(corpus, tmp_path):
    with pytest.raises(InputError, match="too small for 20 topics"):
        senselib.spark.build(corpus.where("id < 5"), out=tmp_path / "model")
