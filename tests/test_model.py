import json
import pickle
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

from senselib import InputError, SenseModel
from senselib.model import linking
from senselib.model.folder import ModelFolder
from senselib.model.parts import Parts
from senselib.model.space import WordSpace
from senselib.model.tagging import tag
from senselib.model.topic_space import TopicSpace
from senselib.storage import Location
from senselib.text.analyzer import in_slices
from tests import planted

MUSIC, GEOLOGY = (
    ["The", "band", "played", "rock", "and", "jazz"],
    ["A", "quarry", "of", "granite", ",", "ROCK", "and", "stone"],
)
LABELLED = "The cradle began to rock by the ledge."  # the stored model of format 2 has examples in it


@pytest.fixture(scope="module")
def model(stored):
    return SenseModel.load(stored)


def answers(model):
    return {
        "senses": [[sense.sense_id, sense.weight] for sense in model.senses("rock")],
        "network": model.disambiguate(MUSIC, 3),
        "topics": model.disambiguate(GEOLOGY, 5, source="topics"),
        "neighbours": model.neighbours("rock.stone", 3),
        "numbers": [["similarity", model.similarity(MUSIC, 3, GEOLOGY, 5)]]
        + [[f"embed {at}", value] for at, value in enumerate(model.embed([MUSIC])[0].tolist())],
    }


def answers_of_format_2(model):
    texts = [next(planted.documents())["text"][:300], "A cliff of rock and granite. The bank gave a loan of coin."]
    links = [link for text in texts for link in model.link(text, with_none=True)]
    places = [[f"{link.start} {link.token} {link.sense_id}", link.probability] for link in links]
    return answers(model) | {
        "links": places,
        "labelled": [[link.token, link.probability] for link in model.link(LABELLED)],
    }


@pytest.mark.parametrize("names", [("format-2", "format-2.json"), ("79b858a/model", "79b858a/answers.json")])
def test_a_format_2_model_is_whole_and_gives_the_answers_that_it_gave_when_built(stored, names):
    folder, answered = (stored.parent / name for name in names)
    ModelFolder(Location.of(folder)).verify()
    expected, found = json.loads(answered.read_text()), answers_of_format_2(SenseModel.load(folder))
    assert {name: dict(pairs) for name, pairs in found.items()} == {
        name: pytest.approx(dict(pairs), abs=1e-4) for name, pairs in expected.items()
    }


def test_a_format_1_model_gives_the_answers_that_it_gave_when_built(model, stored):
    expected = json.loads(stored.with_suffix(".json").read_text())
    assert {name: dict(pairs) for name, pairs in answers(model).items()} == {
        name: pytest.approx(dict(pairs), abs=1e-4) for name, pairs in expected.items()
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
    assert model.disambiguate(["rock"], 0)[0][0] == "rock.stone"
    assert model.disambiguate(MUSIC, 3, source="topics")[0][0] != model.disambiguate(GEOLOGY, 5, source="topics")[0][0]


def test_lemma_pos_and_inflection_narrow_the_candidates(model):
    assert model.disambiguate(MUSIC, 3, pos="NOUN") == model.disambiguate(MUSIC, 3, pos="n") != []
    assert model.disambiguate(MUSIC, 3, pos="v") == model.disambiguate(["They", "rocked"], 1) == [("rock.sway", 1)]
    assert dict(model.disambiguate(["cliff", "xyz"], 1, lemma="Bank")).keys() == {"bank.money", "bank.slope"}


def test_a_call_reads_no_more_of_a_longer_document(model, monkeypatch):
    sizes, read = [], WordSpace.read
    monkeypatch.setattr(WordSpace, "read", lambda self, texts: sizes.append(len(texts[0])) or read(self, texts))
    short, long = (model.disambiguate(MUSIC * 2 * half, len(MUSIC) * half + 3) for half in (100, 10_000))
    assert (short, sizes[0]) == (long, sizes[1])


def test_links_do_not_depend_on_how_texts_are_sliced(stored, monkeypatch):
    parts, texts = Parts.open(stored), ["rock and jazz", "", "nothing", "a bank of granite rock", "the bank's loan"]

    def links():
        batches = [pd.DataFrame(columns) for columns in linking.link(parts, texts, [None] * len(texts))]
        return len(batches), pd.concat(batches)[["row", "start", "sense_id"]].to_numpy().tolist()

    _, whole = links()
    monkeypatch.setattr(linking, "in_slices", partial(in_slices, characters=14))
    assert links() == (3, whole)
    assert {row for row, _, _ in whole} == {0, 3, 4}


def test_a_model_pickles_after_any_call(model):
    before = answers(model), list(model.link("rock and jazz"))
    copy = pickle.loads(pickle.dumps(model))
    assert (answers(copy), list(copy.link("rock and jazz"))) == before


def test_a_topic_with_a_blank_name_does_not_capture_unlabelled_texts(stored):
    space = Parts.open(stored).space
    topics = TopicSpace(space)
    topics._labels = {"": 0}
    posteriors = topics.of_texts(space.read(["jazz band", "granite cliff", "oven flour"], [None, "", None]))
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
    texts = ["😀 Rock, jazz and  rocks", "", "granite rock bank. Ice cream", "qwerty"]
    (tags,) = tag(Parts.open(stored), texts, source=source)
    assert len(tags["row"]) >= 3
    for at, row in enumerate(tags["row"]):
        text, start, end = texts[row], tags["start"][at], tags["end"][at]
        best = model.disambiguate([text[:start], text[start:end], text[end:]], 1, source=source)[0]
        assert (tags["sense_id"][at].as_py(), tags["probability"][at]) == (best[0], pytest.approx(best[1]))


def test_misuse_is_named(model):
    for call, message in [
        (lambda: model.embed("one text"), "list of texts"),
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
    assert read == {"words", "keys", "profiles"}
    program = "import sys, senselib; senselib.SenseModel.load(sys.argv[1]).senses('rock'); print(*sys.modules)"
    assert "pyspark" not in subprocess.check_output([sys.executable, "-c", program, stored], text=True).split()


@pytest.mark.parametrize("damage", ["missing", "truncated", "newer", "no manifest"])
def test_a_damaged_model_is_refused_by_name(stored, tmp_path, damage):
    copy = shutil.copytree(stored, tmp_path / "model")
    file, manifest = next(copy.glob("topic_vectors/*")), copy / "manifest.json"
    harm, named = {
        "missing": (file.unlink, file.name),
        "truncated": (lambda: file.write_bytes(file.read_bytes()[:-9]), file.name),
        "newer": (lambda: manifest.write_text('{"format_version": 3}'), "format_version 3"),
        "no manifest": (manifest.unlink, "manifest.json"),
    }[damage]
    harm()
    with pytest.raises(InputError, match=named):
        SenseModel.load(copy)
