"""A wordnet whose two senses of "rock" differ in nothing but their example sentences."""

from dataclasses import replace

import pyarrow as pa
import pytest

import senselib.plan
import senselib.spark
from senselib import SenseModel
from senselib.curate.explaining import explain
from senselib.link.model import Model
from senselib.pipeline.learning.illustrations import illustrations_of
from senselib.readers.network.neutral import ILLUSTRATIONS
from tests.tiny_encoder import write_encoder

VECTORS = "rock 1 1 0\nquarry 1 0 0\ngranite 1 0.1 0\nguitar 0 1 0\ndrum 0.1 1 0\nthing 0 0 1\n"
WORDNET = """<LexicalResource><Lexicon id="x" language="en">
<LexicalEntry id="e"><Lemma writtenForm="rock" partOfSpeech="n"/>
  <Sense id="stone" synset="s1"/><Sense id="music" synset="s2"><Example>rock guitar</Example></Sense></LexicalEntry>
<Synset id="s1"><Definition>thing</Definition><Example>a drum</Example><Example>quarry rocks</Example></Synset>
<Synset id="s2"><Definition>thing</Definition></Synset>
</Lexicon></LexicalResource>
"""


@pytest.fixture(scope="module")
def model(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("illustrated")
    (folder / "wn.xml").write_text(WORDNET)
    (folder / "vectors.txt").write_text(VECTORS)
    encoder = write_encoder(folder / "encoder", [WORDNET, VECTORS])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(senselib.plan, "_LEAST_WORDNET_SENSES", 1)
        senselib.spark.build(
            network=folder / "wn.xml", vectors=folder / "vectors.txt", encoder=encoder, out=folder / "model"
        )
    return folder / "model"


def test_a_sentence_is_kept_with_its_words_place_if_it_has_that_word(model):
    assert Model.open(model).tables.read("illustrations", ["texts", "starts", "ends"]).to_pylist() == [
        {"texts": ["rock guitar"], "starts": [0], "ends": [4]},
        {"texts": ["quarry rocks"], "starts": [7], "ends": [12]},
    ]


def test_no_sentence_need_have_its_word(model):
    given = pa.table([["s1", "unknown"], ["a drum", "rock"]], schema=ILLUSTRATIONS)
    assert not len(illustrations_of(Model.open(model), given)["concept"])


@pytest.mark.parametrize(("neighbour", "sense"), [("granite", "stone"), ("drum", "music")])
def test_a_context_like_a_senses_sentences_chooses_it(model, neighbour, sense):
    best, probability = SenseModel.load(model).disambiguate([neighbour, "rock"], 1)[0]
    assert (best, probability > 0.8) == (sense, True)


@pytest.mark.parametrize(("text", "sense"), [("quarry rocks", "stone"), ("rock guitar", "music")])
def test_the_encoder_reads_the_sentences_too(model, text, sense):
    model = Model.open(model)
    model.settings = replace(model.settings, encoder_doubt=-1)
    candidates = explain(model, text, None, text.index("rock"))["tag"]["candidates"]
    assert max(candidates, key=lambda each: each["terms"]["encoded_illustrations"])["sense_id"] == sense


def test_similarity_reads_none_of_them(model):
    model = Model.open(model)
    model.lexicon.illustrations = None
    assert SenseModel(model).similarity(["granite", "rock"], 1, ["granite", "rock"], 1) == pytest.approx(1)
