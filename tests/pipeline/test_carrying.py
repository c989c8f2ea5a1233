"""Corrections from one model to the next, starting from what 79b858a stored."""

import pandas as pd
import pytest

import senselib.spark
from senselib import SenseModel
from senselib.plan import make_plan
from senselib.readers import ReadOptions
from senselib.settings import resolve_settings
from senselib.storage import Location
from senselib.store.folder import ModelFolder
from tests import planted

OWN_TEXT = "The cradle began to rock by the ledge."


@pytest.fixture(scope="module")
def released(released):
    return released / "79b858a"


def answers(model, sheet):
    """Each row's answer and its probability, by the row's place."""
    texts, found = {row["id"]: row["text"] for row in planted.documents()}, []
    for row in sheet.itertuples():
        links = SenseModel.load(model).link(texts[row.id], with_none=True)
        found += [(link.concept_id or "", link.probability) for link in links if link.start == row.start]
    return found


@pytest.mark.parametrize("given", ["the old sheets", "no sheets", "no sheets and other text"])
def test_the_next_model_obeys_the_corrections_of_the_last(spark, corpus, released, tmp_path, given):
    inputs = {"examples": released / "corrections"} if given == "the old sheets" else {}
    corpus = corpus.where("id >= 234") if given == "no sheets and other text" else corpus
    inputs |= {"network": released / "lexicon", "vectors": released / "model/words", "previous": released / "model"}
    senselib.spark.build(corpus, **inputs, out=tmp_path / "next", settings={"topics.count": 0})

    sheet = pd.read_csv(released / "corrections/1.csv", keep_default_na=False)
    assert answers(tmp_path / "next", sheet) == [(concept, 1) for concept in sheet["concept_id"]]
    model = SenseModel.load(tmp_path / "next")
    assert [(link.concept_id, link.probability) for link in model.link(OWN_TEXT)] == [("sway", 1), ("slope", 1)]
    assert [link.concept_id for link in model.link("two ledges of granite")] == ["slope", "granite"]
    taught, before = (len(pd.read_parquet(folder / "taught_by")) for folder in (tmp_path / "next", released / "model"))
    assert taught == before


def carried(released, examples=None, network=None, **settings):
    places = [network or released / "lexicon", released / "model/words"]
    given = examples and Location.of(examples)
    previous = Location.of(released / "model")
    resolved = resolve_settings("default", settings)
    plan = make_plan(None, *map(Location.of, places), ReadOptions(), resolved, given, None, previous)
    assert not plan.problems
    return plan.corrections.carried, plan.corrections.warnings


def test_what_is_given_again_is_replaced_and_what_is_new_is_added(released, tmp_path):
    everything = len(ModelFolder(Location.of(released / "model")).read("examples"))
    (folder := tmp_path / "corrections").mkdir()
    (folder / "own.csv").write_text("text,start,end,concept_id\nA rock,2,6,stone\n")
    assert len(carried(released, folder)[0]) == len(carried(released)[0]) == everything
    (folder / "own.csv").write_text(f"text,start,end,concept_id\n{OWN_TEXT},20,24,stone\n")
    assert len(carried(released, folder)[0]) == 0
    assert len(carried(released, folder / "own.csv")[0]) == everything
    assert carried(released, **{"examples.carry": False})[0] is None


def test_a_correction_ends_with_its_concept(released, tmp_path):
    lexicon = planted.write_lexicon(tmp_path / "lexicon", [sense for sense in planted.SENSES if sense[3] != "sway"])
    rows, (warning,) = carried(released, network=lexicon)
    assert ("sway" in rows["concept_id"].to_pylist(), "2 earlier corrections" in warning, "'sway'" in warning) == (
        0,
        1,
        1,
    )
