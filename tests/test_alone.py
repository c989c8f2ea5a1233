"""A model of a taxonomy alone: made, asked, taught and saved, with no corpus and no Java."""

import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from senselib import InputError, SenseModel

TAXONOMY = """id,term,parent,synonyms,definition
work,worker,,,
dev,software developer,work,programmer|software engineer|application developer,writes computer programs
acc,accountant,work,bookkeeper,keeps and audits financial accounts
ceo,chief executive officer,work,managing director,leads a company
hearse,hearse driver,work,driver,carries coffins to funerals
bus,bus driver,work,coach driver,carries passengers on a route
nurse,specialist nurse,work,,cares for patients in a hospital
bird,crane,,,a tall wading bird with long legs that nests in marshes
lift,crane,,,a machine with a boom and a hook that lifts heavy loads
"""


@pytest.fixture(scope="module")
def taxonomy(tmp_path_factory):
    (file := tmp_path_factory.mktemp("alone") / "jobs.csv").write_text(TAXONOMY)
    return file


@pytest.fixture(scope="module")
def model(taxonomy):
    return SenseModel.from_network(taxonomy)


def concepts(model, text):
    return [link.concept_id for link in model.link(text)]


def test_it_links_and_the_words_of_a_gloss_choose_the_sense(model):
    assert concepts(model, "Two programmers and a bus driver") == ["dev", "bus"]
    assert concepts(model, "the crane lifts loads by its hook") == ["lift"]
    assert concepts(model, "a crane nests in the marshes") == ["bird"]


def assert_senses_sum_to_the_word(model, word):
    space, senses = model._model.space, model.senses(word)
    assert sum(sense.weight * sense.vector for sense in senses) == pytest.approx(
        space.vectors[space.row_of(word)], abs=1e-4
    )
    assert senses[0].vector @ senses[1].vector < 0.99 * np.prod([np.linalg.norm(sense.vector) for sense in senses])


def test_its_sense_vectors_meet_the_constraint(model):
    assert_senses_sum_to_the_word(model, "crane")


def test_the_command_starts_no_java_and_gives_the_same_model(model, taxonomy, tmp_path):
    command = [sys.executable, "-m", "senselib", "build", "--network", taxonomy, "--out", tmp_path / "model"]
    subprocess.run(command, check=True, env={"PATH": "", "JAVA_HOME": str(tmp_path)})
    assert SenseModel.load(tmp_path / "model").normalise("acountant") == model.normalise("acountant")


def test_it_can_be_saved_and_pickled_and_replaces_nothing_unasked(model, tmp_path):
    model.save(tmp_path / "model")
    for same in (SenseModel.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert same.link("a crane nests") == model.link("a crane nests")
    with pytest.raises(InputError, match="holds a model already"):
        model.save(tmp_path / "model")
    (tmp_path / "own.txt").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        model.save(tmp_path, overwrite=True)


def test_bare_terms_will_do(tmp_path):
    (tmp_path / "terms.csv").write_text("term\nkidney\nliver\nheart valve\n")
    model = SenseModel.from_network(tmp_path / "terms.csv")
    assert [link.token for link in model.link("The heart valves and the liver.")] == ["heart valves", "liver"]
    assert [model.normalise(name)[0].label for name in ("kidneys", "valve, heart")] == ["kidney", "heart valve"]


@pytest.mark.parametrize(
    ("name", "concept"),
    [
        ("Acountant", "acc"),
        ("nruse", "nurse"),
        ("Sr. Software Eng.", "dev"),
        ("CEO", "ceo"),
        ("Driver, Bus", "bus"),
        ("URGENT: hearse driver wanted (Leeds)", "hearse"),
    ],
)
def test_a_name_bears_typos_abbreviations_order_and_extra_words(model, name, concept):
    assert model.normalise(name)[0].concept_id == concept


def test_the_probability_says_when_nothing_fits(model):
    (exact, second), (stray,) = model.normalise("Bookkeeper", top=2), model.normalise("chocolate cake recipe", top=1)
    assert (exact.rank, exact.label, second.rank) == (1, "accountant", 2)
    assert exact.probability > 0.8 > 0.1 > max(second.probability, stray.probability)
    assert model.normalise("") == model.normalise("?!") == []
    assert len(model.normalise("driver", top=100)) == 9


def test_labelled_strings_teach_it_and_are_carried_on(model, tmp_path):
    (tmp_path / "a.csv").write_text("text,concept_id\ncode ninja,dev\nbus,\nbean counter,acc|ceo\n")
    (tmp_path / "b.csv").write_text("Text;Concept ID\nward sister;nurse\n")
    taught = model.teach(examples=tmp_path / "a.csv").teach(examples=tmp_path / "b.csv")
    assert [taught.normalise(name)[0].concept_id for name in ("senior code ninjas", "Ward Sister")] == ["dev", "nurse"]
    assert taught.normalise("bus")[0].probability < 0.1
    assert {row.concept_id for row in taught.normalise("bean counter") if row.probability > 0.4} == {"acc", "ceo"}
    assert not taught.link("a code ninja")


def test_a_table_of_mentions_that_lacks_an_offset_is_not_taken_for_strings(model, tmp_path):
    (tmp_path / "a.csv").write_text("text,begin,end,concept_id\nour coder,4,9,dev\n")
    with pytest.raises(InputError, match="no column 'start'"):
        model.teach(examples=tmp_path / "a.csv")


def test_examples_move_the_mix_and_the_vectors_and_can_be_taken_back(model, tmp_path):
    rows = "".join(f"the crane lifts {load} loads,4,9,lift\n" for load in range(12))
    (tmp_path / "a.csv").write_text(f"text,start,end,concept_id\n{rows}")
    taught = model.teach(examples=tmp_path / "a.csv")
    assert (taught.senses("crane")[0].concept_id, taught.senses("crane")[0].weight > 0.75) == ("lift", True)
    assert_senses_sum_to_the_word(taught, "crane")
    for again, before in zip(
        taught.teach(settings={"examples.carry": False}).senses("crane"), model.senses("crane"), strict=True
    ):
        assert again.weight == pytest.approx(before.weight)
        assert again.vector == pytest.approx(before.vector, abs=1e-4)


@pytest.mark.parametrize("folder", ["format-1", "format-2", "79b858a/model"])
def test_a_model_of_an_earlier_release_normalises_and_is_taught(cli, released, tmp_path, folder):
    shutil.copytree(released / folder, tmp_path / "old")
    (tmp_path / "rules.csv").write_text("term,action\njazz,block\n")
    (tmp_path / "more.csv").write_text("text,start,end,concept_id\na fiddle,2,8,guitar\n")
    flags = "--rules", tmp_path / "rules.csv", "--examples", tmp_path / "more.csv"
    assert cli("teach", tmp_path / "old", *flags, "--out", tmp_path / "new")[0] == 0
    old, new = SenseModel.load(tmp_path / "old"), SenseModel.load(tmp_path / "new")
    assert old.normalise("granit")[0].concept_id == "granite"
    assert (concepts(old, "jazz on fiddles"), concepts(new, "jazz on fiddles")) == (["jazz"], ["guitar"])
    assert {sense.sense_id for sense in new.senses("rock")} == {sense.sense_id for sense in old.senses("rock")}


def test_the_commands_normalise_a_column_and_score_it(cli, model, tmp_path):
    model.save(tmp_path / "model")
    (titles := tmp_path / "titles.csv").write_text(
        "id,text,concept_id\n1,Acountant,acc\n2,coach drivers,bus\n3,cake,\n"
    )
    assert cli("normalise", tmp_path / "model", "--corpus", titles, "--out", tmp_path / "out", "--top", 2)[0] == 0
    rows = pd.read_parquet(tmp_path / "out")
    assert list(rows) == ["id", "rank", "concept_id", "label", "probability", "model_id"]
    assert rows.query("rank == 1")["label"].tolist()[:2] == ["accountant", "bus driver"]
    status, out, _ = cli("evaluate", "normalise", tmp_path / "model", "--data", titles)
    assert (status, out.splitlines()[2].split()[:3]) == (0, ["right", "first", "100"])
