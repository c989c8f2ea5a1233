import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import senselib.spark
from senselib import InputError, SenseModel
from senselib.curate.describing import describe_concept
from senselib.link.model import Model
from senselib.storage import Location
from senselib.store.folder import ModelFolder
from tests.planted import write_tables

VECTORS = "rock 1 1 0.5\nstone 2 0 0\njazz 0 2 0\nbass 0 1 2\n"


def build(folder, senses, edges, vectors=VECTORS, preset="paper", **settings):
    network = write_tables(folder / "network", senses=senses, edges=edges)
    (folder / "vectors.txt").write_text(vectors)
    manifest = senselib.spark.build(
        network=network, vectors=folder / "vectors.txt", out=folder / "model", preset=preset, settings=settings
    )
    return pd.read_parquet(folder / "model/senses").set_index("sense_id").sort_index(), manifest["stages"]


def named(*sense_ids):
    return [("sense_id", "lemma"), *((sense_id, sense_id.partition(".")[0]) for sense_id in sense_ids)]


@pytest.fixture(scope="module")
def corners(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corners")
    senses = named(
        *[
            "rock.1",
            "rock.2",
            "rock.3",
            "stone.1",
            "jazz.1",
            "bebop.1",
            "hardbop.1",
            "bass.1",
            "bass.2",
            "lost.1",
            "alone.1",
        ]
    )
    edges = [
        ("source", "target", "weight", "relation"),
        ("rock.1", "stone.1", 0.5, "kind"),
        ("rock.2", "jazz.1", 1, ""),
        ("rock.2", "lost.1", 9, ""),
        ("rock.2", "rock.2", 9, ""),
        ("bebop.1", "jazz.1", 1, ""),
        ("hardbop.1", "bebop.1", 1, ""),
        ("bass.1", "jazz.1", 1, ""),
        ("bass.2", "bass.1", 1, ""),
        ("lost.1", "alone.1", 1, ""),
        ("alone.1", "lost.1", 1, ""),
    ]
    return *build(folder, senses, edges, **{"network.relation_weights.kind": 3}), folder


def test_the_paper_preset_finds_the_optimal_mix(corners):
    senses, stages, _ = corners
    assert senses.loc[["rock.1", "rock.2", "rock.3"], "weight"].tolist() == pytest.approx([0.486, 0.514, 0], abs=5e-4)
    assert stages["sweeps"]["converged"]
    assert stages["sweeps"]["sweeps"][-1]["objective"] < stages["sweeps"]["sweeps"][0]["objective"]


@pytest.mark.parametrize(("lemma", "vector"), [("rock", [1, 1, 0.5]), ("bass", [0, 1, 2]), ("stone", [2, 0, 0])])
def test_the_constraint_holds_with_lonely_senses_and_neighbours_of_the_same_lemma(corners, lemma, vector):
    own = corners[0].query("lemma == @lemma")
    assert_allclose(own["weight"] @ np.stack(own["vector"]), vector, atol=1e-6)


def test_signal_travels_through_lemmas_without_vectors_and_a_component_without_any_is_zeros(corners):
    senses, stages, folder = corners
    assert_allclose(
        np.stack(senses.loc[["bebop.1", "hardbop.1", "lost.1"], "vector"]), [[0, 2, 0], [0, 2, 0], [0, 0, 0]]
    )
    assert (stages["sweeps"]["senses_without_vector"], stages["sweeps"]["senses_without_neighbours"]) == (2, 6)
    assert SenseModel.load(folder / "model").neighbours("lost.1") == []


def test_a_model_of_the_network_alone_answers_every_call(corners):
    model = SenseModel.load(corners[2] / "model")
    assert [model.disambiguate([word, "rock"], 1)[0][0] for word in ("stone", "jazz")] == ["rock.1", "rock.2"]
    assert model.similarity(["jazz", "rock"], 1, ["jazz"], 0) > model.similarity(["stone", "rock"], 1, ["jazz"], 0)
    assert_allclose(model.embed(["jazz"]), [[0, 1, 0]])
    with pytest.raises(InputError, match="--corpus"):
        model.disambiguate(["rock"], 0, source="topics")


def test_partitions_change_neither_the_result_nor_the_models_id(spark, tmp_path):
    random = np.random.default_rng(0)
    ids = [f"w{lemma}.{number}" for number, lemma in enumerate(random.integers(90, size=200))]
    senses = [(*row, "gloss" if at == 0 else f"w{at % 70} w{at % 11}") for at, row in enumerate(named(*ids))]
    edges = [("source", "target", "weight"), *((*random.choice(ids, 2), random.random()) for _ in range(700))]
    vectors = "".join(f"w{word} {' '.join(map(str, random.normal(size=6)))}\n" for word in range(70))
    (one, facts), (many, split) = (
        build(tmp_path / str(count), senses, edges, vectors, "default", partitions=count, **{"network.max_sweeps": 3})
        for count in (1, 3)
    )
    assert split["blocks"]["blocks"] == 3
    assert_allclose(np.stack(many["vector"]), np.stack(one["vector"]), atol=1e-6)
    assert_allclose(many["weight"], one["weight"], atol=1e-6)
    assert_allclose(pd.DataFrame(split["sweeps"]["sweeps"]), pd.DataFrame(facts["sweeps"]["sweeps"]), rtol=1e-5)
    assert not facts["sweeps"]["converged"]

    folders = [ModelFolder(Location.of(tmp_path / count / "model")) for count in "13"]
    assert folders[0].manifest.model_id == folders[1].manifest.model_id
    rows = [folder.read("profiles", ["lemma", "sense_id"]).to_pylist() for folder in folders]
    assert rows[0] == rows[1] == sorted(rows[0], key=lambda row: (row["lemma"], row["sense_id"]))


def test_the_exact_mix_is_the_same_across_blocks_even_in_those_without_neighbours(corners, tmp_path):
    folder = corners[2]
    settings = {"network.relation_weights.kind": 3, "network.max_sweeps": 2}
    inputs = {"network": folder / "network", "vectors": folder / "vectors.txt", "preset": "paper"}
    for out, partitions in (("many", 6), ("one", 1)):
        senselib.spark.build(**inputs, out=tmp_path / out, settings=settings | {"partitions": partitions})
    many, one = (pd.read_parquet(tmp_path / out / "senses") for out in ("many", "one"))
    assert_allclose(np.stack(many["vector"]), np.stack(one["vector"]), atol=1e-6)


@pytest.mark.parametrize(
    ("texts", "taxonomy", "warning"),
    [
        (
            ["The rock band played jazz.", "A rock is a stone."] * 100,
            "rock,jazz\nrock,stone\njazz,\nstone,",
            None,
        ),
        (["我喜欢摇滚乐。", "花岗岩是石头。"], "摇滚乐,\n花岗岩,", "No lemma of the network has a vector"),
    ],
)
def test_a_few_documents_and_a_taxonomy_give_a_model_that_links(spark, tmp_path, texts, taxonomy, warning):
    (tmp_path / "t.csv").write_text(f"term,parent\n{taxonomy}\n", encoding="utf-8")
    corpus = spark.createDataFrame(pd.DataFrame({"text": texts}))
    manifest = senselib.spark.build(corpus, network=tmp_path / "t.csv", out=tmp_path / "model")
    assert manifest["sources"] == ["network"]
    assert warning in " ".join(manifest["warnings"]) if warning else not manifest["warnings"]
    assert taxonomy.partition(",")[0] in [link.token for link in SenseModel.load(tmp_path / "model").link(texts[0])]


def test_spellings_of_one_concept_are_one_sense_that_each_of_them_finds(spark, tmp_path):
    (tmp_path / "terms.csv").write_text(
        "id,term,synonyms,hidden,exact\nG,rock,ROCK|jazz,,\nM,rock,stone,,\nB,bass,BASS,,bass|BASS\n"
        "H,Hard-Rock,hard rock,hard/rock,Hard-Rock\nS,hard rock,,,\n"
    )
    (tmp_path / "vectors.txt").write_text(VECTORS)
    out = tmp_path / "model"
    manifest = senselib.spark.build(network=tmp_path / "terms.csv", vectors=tmp_path / "vectors.txt", out=out)
    model, linker = SenseModel.load(out), Model.open(out)
    assert sorted(sense.sense_id for sense in model.senses("rock")) == ["G#rock", "M#rock"]
    assert [(sense.sense_id, sense.weight) for sense in model.senses("bass")] == [("B#bass", 1)]
    assert manifest["stages"]["lemmas"]["ambiguous_lemmas"] == 2
    assert {term["term"] for term in describe_concept(linker, "H")["terms"]} == {"Hard-Rock", "hard rock"}

    texts = ["a bass", "a BASS", "a Bass", "some Hard-Rock", "some hard rocks"]
    matches = linker.lexicon.find(texts)
    senses = linker.lexicon.sense_ids.take(matches["sense"]).to_pylist()
    found = [pair for pair in zip(matches.text[matches.owners], senses, strict=True) if pair[1][0] in "BH"]
    assert found == [(0, "B#bass"), (1, "B#bass"), (3, "H#hard_rock"), (4, "H#hard_rock")]
    # The caller's spelling is a further label of one concept, and the first of the other.
    senses = linker.lexicon.senses_of("hard rock", None)
    assert linker.lexicon.sense_ids.take(senses).to_pylist() == ["H#hard_rock", "S#hard_rock"]
