import pickle
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from senselib import InputError, SenseModel
from senselib.link import rows
from senselib.link.model import Model
from senselib.link.rows import Job, answers
from senselib.link.weights import learnt_scoring
from senselib.store.folder import ModelFolder
from senselib.store.schema import FORMAT_VERSION
from senselib.text.batches import in_slices
from senselib.vectors.space import WordSpace
from senselib.vectors.topics import TopicSpace

MUSIC, GEOLOGY = (
    ["The", "band", "played", "rock", "and", "jazz"],
    ["A", "quarry", "of", "granite", ",", "ROCK", "and", "stone"],
)


@pytest.fixture(scope="module")
def model(stored):
    return SenseModel.load(stored)


def calls(model):
    return {
        "senses": [[sense.sense_id, sense.weight] for sense in model.senses("rock")],
        "network": model.disambiguate(MUSIC, 3),
        "topics": model.disambiguate(GEOLOGY, 5, source="topics"),
        "neighbours": model.neighbours("rock.stone", 3),
        "numbers": [["similarity", model.similarity(MUSIC, 3, GEOLOGY, 5)]]
        + [[f"embed {at}", value] for at, value in enumerate(model.embed([MUSIC])[0].tolist())],
    }


@pytest.mark.parametrize("word", ["rock", "Rocks", "rocked", "ice cream", "ice_creams", "cafe\u0301", "banks"])
def test_inflected_forms_and_multiwords_find_their_lemma(model, word):
    weights = [sense.weight for sense in model.senses(word) if sense.source == "network"]
    assert len(weights) > 1
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) == pytest.approx(1)


def test_context_overcomes_the_counts(model):
    assert model.disambiguate(MUSIC, 3)[0][0] == "rock.music"
    assert model.disambiguate(GEOLOGY, 5)[0][0] == "rock.stone"
    assert model.disambiguate(["rock"], 0)[-1][0] == "rock.sway"  # which the corpus never means
    assert model.disambiguate(MUSIC, 3, source="topics")[0][0] != model.disambiguate(GEOLOGY, 5, source="topics")[0][0]


def test_lemma_pos_and_inflection_narrow_the_candidates(model):
    assert model.disambiguate(MUSIC, 3, pos="NOUN") == model.disambiguate(MUSIC, 3, pos="n") != []
    assert model.disambiguate(MUSIC, 3, pos="v") == model.disambiguate(["They", "rocked"], 1) == [("rock.sway", 1)]
    assert dict(model.disambiguate(["cliff", "xyz"], 1, lemma="Bank")).keys() == {"bank.money", "bank.slope"}


def test_a_call_reads_no_more_of_a_longer_document(model, monkeypatch):
    sizes, read = [], WordSpace.doc
    monkeypatch.setattr(WordSpace, "doc", lambda *given: sizes.append(len(given[1][0])) or read(*given))
    short, long = (model.disambiguate(MUSIC * 2 * half, len(MUSIC) * half + 3) for half in (100, 10_000))
    assert (short, sizes[0]) == (long, sizes[1])


def test_links_do_not_depend_on_how_texts_are_sliced(stored, monkeypatch):
    model, texts = Model.open(stored), ["rock and jazz", "", "nothing", "a bank of granite rock", "the bank's loan"]

    def links():
        batches = [pd.DataFrame(columns) for columns in answers(Job("link"), model, texts, [None] * len(texts))]
        return len(batches), pd.concat(batches)[["row", "start", "sense_id"]].to_numpy().tolist()

    _, whole = links()
    monkeypatch.setattr(rows, "in_slices", partial(in_slices, characters=14))
    assert links() == (3, whole)
    assert {row for row, _, _ in whole} == {0, 3, 4}


def test_a_model_pickles_after_any_call(model):
    before = calls(model), list(model.link("rock and jazz"))
    copy = pickle.loads(pickle.dumps(model))
    assert (calls(copy), list(copy.link("rock and jazz"))) == before


def test_a_topic_with_a_blank_name_does_not_capture_unlabelled_texts(stored):
    model = Model.open(stored)
    model.tables.held["topics"] = pa.table({"name": ["", "a", "b", "c"]})
    doc = model.space.doc(["jazz band", "granite cliff", "oven flour"], [None, "", None])
    posteriors = TopicSpace(model.space, from_column=True).of_parts(doc)
    assert len(set(posteriors.argmax(axis=1))) == 3


@pytest.mark.parametrize(("tokens", "index"), [(["ice", "cream"], 0), (["ice", "creams"], -1), (["(ice-cream),"], 0)])
def test_any_part_of_a_multiword_means_all_of_it(model, tokens, index):
    assert model.disambiguate(tokens, index)[0][0] == "ice cream.food"


@pytest.mark.parametrize("token", ["qwerty", "", ",", "rock-solid", "\ud800"])
@pytest.mark.parametrize("source", ["network", "topics"])
def test_an_unknown_token_has_no_senses(model, token, source):
    assert model.disambiguate([token], 0, source=source) == model.disambiguate(["rock", token], 1, source=source) == []
    assert model.senses(token) == []
    assert model.similarity([token], 0, MUSIC, 3) == 0


def test_similarity_depends_on_context(model):
    assert model.similarity(MUSIC, 3, ["guitar", "song"], 0) > model.similarity(GEOLOGY, 5, ["guitar", "song"], 0)
    assert model.similarity(MUSIC, 3, MUSIC, 3) == pytest.approx(1)


def test_neighbours_are_other_lemmas_and_never_padded(model):
    found = model.neighbours("rock.music", 1000)
    assert found[0][0] in {"jazz.1", "guitar.1", "drum.1", "café.music", "ice cream.band"}
    assert len(found) == 14


def test_embed(model):
    vectors = model.embed(["jazz guitar", ["band", "song"], "granite cliff", "", None, np.nan, "qwerty"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0, 0, 0, 0], abs=1e-6)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
    assert model.embed([]).shape == (0, 16)


def test_embed_damps_a_repeated_word(model):
    guitar, granite, both = model.embed(["guitar", "granite", "guitar " * 16 + "granite"])
    (much, little), *_ = np.linalg.lstsq(np.column_stack([guitar, granite]), both)
    assert 2 < much / little < 8


@pytest.mark.parametrize("source", ["network", "topics"])
def test_tagging_many_texts_agrees_with_disambiguate(model, stored, source):
    texts = ["😀 Rock, jazz and  drums", "guitar rocks", "", "granite rock bank. Ice cream", "qwerty"]
    (tags,) = answers(Job("tag", source), Model.open(stored), texts)
    assert len(tags["row"]) >= 3
    for at, row in enumerate(tags["row"]):
        text, start, end = texts[row], tags["start"][at], tags["end"][at]
        best = model.disambiguate([text[:start], text[start:end], text[end:]], 1, source=source)[0]
        assert (tags["sense_id"][at].as_py(), tags["probability"][at]) == (best[0], pytest.approx(best[1]))


def test_tag_and_link_find_the_same_mentions(stored):
    model, texts = Model.open(stored), ["see example.com/rock for the cafe, ice-creams and jazz", "Banks rocked"]
    (links,), (tags,) = (answers(job, model, texts) for job in (Job("link", with_none=True), Job("tag")))
    assert links["token"] == ["cafe", "ice-creams", "jazz", "Banks", "rocked"]
    assert tags["token"] == ["cafe", "ice-creams", "Banks"]


def test_the_shared_model_is_as_a_build_would_write_it(stored):
    manifest = Model.open(stored).manifest
    assert (manifest.format_version, manifest.scoring) == (FORMAT_VERSION, learnt_scoring(False))


def test_misuse_is_named(model):
    for call, message in [
        (lambda: model.embed("one text"), "list of texts"),
        (lambda: model.embed(pd.DataFrame({"text": ["rock"]})), "not a DataFrame"),
        (lambda: model.link(["one text", "another"]), "several texts"),
        (lambda: model.link(pd.Series(["one text", "another"])), "several texts"),
        (lambda: model.disambiguate("one text", 0), "list of strings"),
        (lambda: model.disambiguate(MUSIC, 3, source="wordnet"), "not from wordnet"),
        (lambda: model.neighbours("rock.9"), "no sense 'rock.9'"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_a_call_reads_only_its_tables_and_no_spark_is_imported(stored, monkeypatch):
    read, original = set(), ModelFolder.read
    monkeypatch.setattr(ModelFolder, "read", lambda self, table, *more: read.add(table) or original(self, table, *more))
    SenseModel.load(stored).disambiguate(MUSIC, 3)
    assert not read & {"senses", "edges", "topic_vectors", "clusters", "proposals"}
    assert {"words", "profiles", "terms"} <= read
    program = "import sys, senselib; senselib.SenseModel.load(sys.argv[1]).senses('rock'); print(*sys.modules)"
    assert "pyspark" not in subprocess.check_output([sys.executable, "-c", program, stored], text=True).split()


@pytest.mark.parametrize("damage", ["missing", "truncated", "newer", "no manifest"])
def test_a_damaged_model_is_refused_by_name(stored, tmp_path, damage):
    copy = shutil.copytree(stored, tmp_path / "model")
    file, manifest = next(copy.glob("topic_vectors/*")), copy / "manifest.json"
    harm, named = {
        "missing": (file.unlink, file.name),
        "truncated": (lambda: file.write_bytes(file.read_bytes()[:-9]), file.name),
        "newer": (lambda: manifest.write_text('{"format_version": 99}'), "format_version 99"),
        "no manifest": (manifest.unlink, "manifest.json"),
    }[damage]
    harm()
    with pytest.raises(InputError, match=named):
        SenseModel.load(copy)
