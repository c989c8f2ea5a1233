"""Which senses keep their ids, and what a previous model lends to training. None of it needs Spark."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from senselib.maths import lda
from senselib.maths.lineage import Senses
from senselib.maths.vectors import unit
from senselib.pipeline.corpus.words import read_vectors, write_words
from senselib.pipeline.lineage.ids import NEW, OLD, SPENT, match_senses
from senselib.pipeline.lineage.space import rotate_words
from senselib.plan.previous import retraining
from senselib.storage import Location
from senselib.store.work import Stage

# All senses of a word share most of their vector, so that any two have a cosine of 0.86.
MEANINGS = dict(zip("abcde", unit(np.hstack([np.full((5, 1), 2.5), np.eye(5)])), strict=True))


def follow(old, new, spent=(), drift=0, contexts=True):
    """`old` gives each id its meanings, as letters; `new` lists those of the new senses, heaviest first."""
    rows = [(name, meanings, OLD) for name, meanings in old.items()] + [(name, "", SPENT) for name in spent]
    rows += [(f"rock#t{number}", meanings, NEW) for number, meanings in enumerate(new, 1)]
    senses = pd.DataFrame(rows, columns=["sense_id", "meanings", "age"]).assign(lemma="rock", weight=1.0)
    senses["topics"] = [list(map(ord, meanings)) for meanings in senses["meanings"]]
    vectors = unit(np.array([sum(map(MEANINGS.get, meanings), np.zeros(6)) for meanings in senses["meanings"]]))
    centroids = unit(vectors * [0, 1, 1, 1, 1, 1]) * contexts
    vectors = unit(np.column_stack([vectors, drift * (senses["age"] == NEW)]))
    lineage, renames = match_senses(senses, Senses(vectors, centroids))
    drafted = senses.query("age == @NEW")
    ids = dict(zip(drafted["sense_id"].replace(renames), drafted["meanings"], strict=True))
    return ids, {tuple(row) for row in lineage[["previous_id", "sense_id", "change"]].to_numpy()}


def test_ids_follow_meanings_and_not_ranks():
    ids, lineage = follow({"rock#t1": "a", "rock#t2": "b"}, ["b", "a"])
    assert ids == {"rock#t2": "b", "rock#t1": "a"}
    assert {change for *_, change in lineage} == {"kept"}


def test_a_split_leaves_the_id_with_the_nearer_part():
    ids, lineage = follow({"rock#t1": "aab"}, ["b", "a"])
    assert ids == {"rock#t1": "a", "rock#t2": "b"}
    assert lineage == {("rock#t1", "rock#t1", "kept"), ("rock#t1", "rock#t2", "split")}


def test_a_merged_sense_points_to_its_heir():
    _, lineage = follow({"rock#t1": "a", "rock#t2": "b"}, ["abb"])
    assert lineage == {("rock#t2", "rock#t2", "kept"), ("rock#t1", "rock#t2", "merged")}


def test_a_new_meaning_does_not_get_the_id_of_one_that_left():
    ids, _ = follow({"rock#t1": "a", "rock#t2": "b"}, ["a", "c"], spent=["rock#t9"])
    assert ids == {"rock#t1": "a", "rock#t10": "c"}


def test_where_a_word_has_drifted_its_contexts_tell_which_senses_have_stayed():
    old = {"rock#t1": "a", "rock#t2": "b"}
    assert follow(old, ["b", "c"], drift=0.6)[0] == {"rock#t2": "b", "rock#t3": "c"}
    assert follow(old, ["b", "c"], drift=0.6, contexts=False)[0] == {"rock#t3": "b", "rock#t4": "c"}


@pytest.mark.parametrize("seed", range(3))
def test_no_id_has_two_meanings_in_any_number_of_generations(seed):
    random, ids, meant = np.random.default_rng(seed), {}, {}
    for _ in range(12):
        spent = meant.keys() - ids.keys()
        ids, _ = follow(ids, random.choice(list(MEANINGS), random.integers(2, 5), replace=False), spent)
        assert not spent & ids.keys()
        assert all(meant.setdefault(name, meaning) == meaning for name, meaning in ids.items())


@pytest.mark.parametrize(
    ("changes", "given", "words", "topics"),
    [
        (["--network", "--examples", "network.gloss_weight", "network.normalise"], False, False, False),
        (["gmm.noise"], False, False, True),
        (["--corpus"], False, True, True),
        (["--corpus", "seed"], True, False, True),
        (["network.normalise"], True, True, True),
    ],
)
def test_only_what_a_change_bears_on_is_retrained(changes, given, words, topics):
    assert tuple(map(bool, retraining(changes, given))) == (words, topics)


def test_words_are_turned_onto_the_previous_ones_unless_they_are_unrelated(tmp_path):
    random, folder = np.random.default_rng(0), Location.of(tmp_path)
    names, (vectors, unrelated) = [f"w{n}" for n in range(300)], unit(random.normal(size=(2, 300, 16)))

    def stage(name, words, matrix):
        return Stage(folder / name, write_words(folder / name, [(words, None, matrix)], 16))

    previous, turn = stage("previous", names, vectors), np.linalg.qr(random.normal(size=(16, 16)))[0]
    summary = rotate_words(folder / "out", stage("turned", names[::-1], vectors[::-1] @ turn), previous)
    np.testing.assert_allclose(read_vectors(Stage(folder / "out", summary), np.arange(300)), vectors[::-1], atol=1e-5)
    for name, words, matrix in (("noise", names, unrelated), ("foreign", [f"x{name}" for name in names], vectors)):
        assert not rotate_words(folder / "refused", stage(name, words, matrix), previous)["agrees"]


def test_a_trained_word_moves_as_far_as_its_new_uses_outweigh_its_old_ones(tmp_path):
    folder, names = Location.of(tmp_path), [f"w{n}" for n in range(2000)]
    old = unit(np.random.default_rng(0).normal(size=(2000, 4)))
    new, counts = old.copy(), np.full(2000, 100)
    old[:3], new[:3], counts[1] = [1, 0, 0, 0], [0, 1, 0, 0], 900
    previous, trained = (
        Stage(folder / name, write_words(folder / name, [rows], 4))
        for name, rows in (
            ("old", (names, np.full(2000, 100), old)),
            ("new", (["w0", "w1", "x", *names[3:]], counts, new)),
        )
    )
    followed = read_vectors(Stage(folder / "out", rotate_words(folder / "out", trained, previous)), np.arange(3))
    np.testing.assert_allclose(followed, unit(np.array([[1.0, 1, 0, 0], [1, 9, 0, 0], [0, 1, 0, 0]])), atol=0.01)


def test_lda_keeps_the_order_of_known_topics_and_finds_a_new_one():
    random, blocks = np.random.default_rng(0), np.kron(np.eye(4), np.ones(10))
    documents = sparse.csr_matrix(random.poisson(2 * blocks[np.arange(80) % 4]))
    known = blocks[[3, 2, 0, 1]].T * [1, 0, 1, 1]
    topics = lda.fit(documents.indices, documents.data, documents.indptr, 40, 4, 0, known)
    assert (blocks @ topics).argmax(axis=0).tolist() == [3, 2, 0, 1]


def test_a_label_without_documents_draws_no_text():
    topics = lda.from_labels(sparse.csr_matrix(np.eye(2, dtype=np.float32)), np.array([0, 2]), 3)
    np.testing.assert_allclose(topics.sum(axis=0), [1, 0, 1], rtol=1e-5)
