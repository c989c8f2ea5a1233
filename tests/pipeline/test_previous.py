"""Generations of one model: the stored one of format 1, then with an edited taxonomy, then with other text."""

import json
import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from senselib import SenseModel
from senselib.cli import main
from senselib.maths.vectors import cosine
from senselib.pipeline.lineage.table import write_lineage
from senselib.storage import Location
from senselib.store.folder import ModelFolder
from tests import planted

NEW_LABEL = ("jazz guitar.1", "jazz guitar", "n", "jazz-guitar", "a guitar for jazz", 0, ["guitar.1"])
SENSES = [*planted.SENSES[:2], *planted.SENSES[3:], NEW_LABEL]  # without rock.sway
PAGE = Path(__file__).parents[2] / "docs/weekly.md"


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    assert stop.value.code == 0


def manifest(model):
    return json.loads((model / "manifest.json").read_text())


def vectors(model, table="words", key="word"):
    return pd.read_parquet(model / table).set_index(key)["vector"]


def induced(model):
    return pd.read_parquet(model / "senses").query("source == 'topics'").set_index("sense_id").sort_index()


@pytest.fixture(scope="module")
def stored(released):
    return released / "format-1"


@pytest.fixture(scope="module")
def edited(spark, stored, tmp_path_factory):
    """Built over a copy of the stored model."""
    folder = tmp_path_factory.mktemp("edited")
    model = shutil.copytree(stored, folder / "model")
    lexicon = planted.write_lexicon(folder / "lexicon", SENSES)
    inputs = "--corpus", planted.write_corpus(folder / "corpus.jsonl"), "--network", lexicon
    command = "build", *inputs, *planted.set_flags(), "--previous", model, "--out", model, "--overwrite"
    run(*command)
    return model, command


@pytest.fixture(scope="module")
def retrained(edited, tmp_path_factory):
    """docs/weekly.md, run as written, on text in which "rock" has left geology and "loan" has come to cooking."""
    swaps = {"geology": ("rock", "boulder"), "cooking": ("sugar", "loan")}
    rows = [row | {"text": row["text"].replace(*swaps.get(row["domain"], ("", "")))} for row in planted.documents(280)]
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    with chdir(folder := tmp_path_factory.mktemp("weekly")):
        Path("model-1").symlink_to(edited[0])
        Path("corpus").mkdir()
        for week, some in ((1, rows[:260]), (2, rows[260:])):
            pd.DataFrame(some).to_json(f"corpus/week-{week}.jsonl", orient="records", lines=True)
        terms = pd.DataFrame([(s[3], s[1], s[4]) for s in SENSES], columns=["id", "term", "definition"])
        terms.drop_duplicates("id", keep="last").to_csv("taxonomy.csv", index=False)
        Path("settings.toml").write_text("seed = 5\nword2vec.sample = 0\nword2vec.epochs = 3\n")
        for language, text in blocks:
            if language == "python":
                exec(text, {})
            for line in text.splitlines() if language == "sh" else ():
                run(*shlex.split(line)[1:])
    return folder / "model-2"


def test_an_edited_taxonomy_retrains_nothing(stored, edited):
    model, _ = edited
    before, after = vectors(stored), vectors(model)
    np.testing.assert_array_equal(np.stack(after[before.index]), np.stack(before))
    np.testing.assert_array_equal(np.stack(induced(model)["vector"]), np.stack(induced(stored)["vector"]))
    assert induced(model).index.equals(induced(stored).index)
    assert pd.read_parquet(model / "topics").equals(pd.read_parquet(stored / "topics"))
    ran = {name for name, stage in manifest(model)["stages"].items() if not stage.get("previous")}
    assert "sweeps" in ran
    assert not ran & {"sentences", "word2vec", "lda", "topic_word2vec", "gmm"}
    assert manifest(model)["space_id"] == manifest(stored)["model_id"]


def test_a_new_label_gets_a_vector_from_its_uses(stored, edited):
    words = vectors(edited[0])
    assert set(words.index) - set(vectors(stored).index) == {"jazz_guitar"}
    nearness = pd.Series(np.stack(words) @ words["jazz_guitar"], words.index).drop("jazz_guitar")
    assert nearness.idxmax() in planted.DOMAINS["music"]


def test_kept_induced_senses_are_labelled_by_the_new_taxonomy(edited):
    assert set(induced(edited[0]).query("lemma == 'rock'")["concept_id"]) == {"rock-music", "stone"}
    assert "rock.sway" not in set(pd.read_parquet(edited[0] / "topic_mixes")["sense_id"])
    assert SenseModel.load(edited[0]).disambiguate(["jazz", "guitar", "drum", "rock"], 3, source="topics")


def test_the_mixes_of_kept_topics_are_counted_from_uses(edited):
    assert manifest(edited[0])["stages"]["kept_uses"]["uses"] > 1000
    mixes = pd.read_parquet(edited[0] / "topic_mixes").query("sense_id in ('rock.music', 'rock.stone')")
    assert mixes.groupby("sense_id")["weight"].max().min() > 0.95


def test_a_finished_model_holds_no_text_and_no_local_path(edited, retrained):
    sentence = next(planted.documents())["text"].partition(".")[0]
    for model in (edited[0], retrained):
        assert not (model / "_work").exists()
        tables = (pd.read_parquet(file).select_dtypes(object).to_csv() for file in model.glob("*/*.parquet"))
        held = "".join([*tables, (model / "manifest.json").read_text()])
        assert (sentence in held, str(model.parent.parent) in held) == (False, False)


def test_lineage_has_the_edits_of_the_network(edited):
    changed = pd.read_parquet(edited[0] / "lineage").query("change != 'kept'")
    assert changed[["previous_id", "sense_id", "change"]].to_numpy().tolist() == [
        [None, "jazz guitar.1", "added"],
        ["rock.sway", None, "retired"],
    ]


def test_running_it_again_on_its_own_output_changes_nothing(edited, cli):
    model, command = edited
    before = (model / "manifest.json").read_text()
    status, _, said = cli(*command)
    assert (status, "already holds this model" in said) == (0, True)
    assert (model / "manifest.json").read_text() == before


def test_other_text_keeps_the_space_and_the_numbers_of_the_topics(edited, retrained):
    before, after = vectors(edited[0]), vectors(retrained)
    shared = before.index.intersection(after.index)
    assert np.quantile(cosine(np.stack(before[shared]), np.stack(after[shared])), 0.05) > 0.85
    assert manifest(retrained)["space_id"] == manifest(edited[0])["space_id"]
    old, new = (pd.read_parquet(model / "topics")["top_words"] for model in (edited[0], retrained))
    assert all(len(set(a) & set(b)) > 5 for a, b in zip(old, new, strict=True))


def test_ids_follow_meanings_and_a_spent_one_is_recorded(edited, retrained):
    old, new = induced(edited[0]), induced(retrained)
    music, stone = (old.query("lemma == 'rock' and concept_id == @name").index[0] for name in ("rock-music", "stone"))
    assert new.query("lemma == 'rock'").index.tolist() == [music]
    assert stone in set(pd.read_parquet(retrained / "retired_ids")["sense_id"])
    assert set(pd.read_parquet(retrained / "topic_vectors")["sense_id"]) <= set(new.index)

    lineage = pd.read_parquet(retrained / "lineage")
    for column, model in (("previous_id", edited[0]), ("sense_id", retrained)):
        assert set(lineage[column].dropna()) == set(pd.read_parquet(model / "senses")["sense_id"])
    assert set(lineage.query("change == 'kept'")["sense_id"]) == set(old.index) & set(new.index)
    assert lineage.query("lemma == 'loan' and source == 'topics'")["change"].isin(["split", "added"]).any()


def test_diff_lists_the_edits_and_the_links_that_they_change(stored, edited, cli):
    corpus = edited[0].parent / "few.txt"
    corpus.write_text("The band played jazz guitar.\nA loan from the bank.\n")
    result = json.loads(cli("diff", stored, edited[0], "--corpus", corpus, "--json")[1])
    assert (result["follows"], result["same_space"], result["inputs"]) == (True, True, ["network"])
    assert [(row["concept_id"], row["change"]) for row in result["concepts"]] == [
        ("jazz-guitar", "added"),
        ("sway", "removed"),
    ]
    assert (result["words"]["added"], result["words"]["most_moved"], result["topics"]) == (1, [], [])
    assert {(row["token"], row["old"], row["new"], row["near_an_edit"]) for row in result["links"]["changes"]} == {
        ("jazz", "jazz", None, True),
        ("guitar", "guitar", None, True),
        ("jazz guitar", None, "jazz-guitar", True),
    }


def test_diff_matches_induced_senses_only_by_a_lineage(stored, edited, retrained, cli):
    assert re.search(r"Induced senses: 2\d\d kept, .*[1-9]\d* added", cli("diff", edited[0], retrained)[1])
    assert "not built with --previous OLD" in cli("diff", stored, retrained)[1]


def test_the_weekly_page_ends_with_links_of_the_new_model(retrained):
    assert set(pd.read_parquet(retrained.parent / "mentions")["model_id"]) == {manifest(retrained)["model_id"]}


def test_spent_ids_are_handed_on_through_a_model_without_topics(retrained, tmp_path):
    write_lineage(Location.of(tmp_path), ModelFolder(Location.of(retrained)), None, None, matched=False)
    before, after = (set(pd.read_parquet(model / "retired_ids")["sense_id"]) for model in (retrained, tmp_path))
    assert after == before | set(induced(retrained).index)
