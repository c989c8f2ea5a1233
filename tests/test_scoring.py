"""The score's columns, and what labelled examples make of its shared weights."""

import numpy as np
import pytest
from scipy.special import expit

from senselib.errors import InputError
from senselib.link.linker import Linker
from senselib.match.candidates import Candidates
from senselib.store.manifest import Scoring
from senselib.teaching.refitting import Labelled, refitted
from tests.in_memory import linker_of

DEFAULTS = {"preferred": 1.0, "nil": -2.0}


def scores_of(text, weights):
    plain = linker_of(["rock", "Rock", "jazz"])
    linker = Linker(plain.tables, plain.settings, Scoring(network=weights))
    (scores,) = linker.score(linker.lexicon.find([text]), [text])
    return scores


def test_a_product_counts_for_nil_by_the_chances_of_the_candidates():
    scores = scores_of("some Rock and jazz", {"recased": -np.log(3), "nil": -1, "nil*candidates*inflected": 9})
    assert scores.column("nil*candidates") == pytest.approx([np.log(2), 0])
    assert scores.column("candidates*recased") == pytest.approx([0, np.log(2), 0])
    assert scores.chances == pytest.approx([0.75, 0.25, 1])
    assert scores.candidates["nil"] == pytest.approx(expit([-1, -1]))


def test_evidence_that_a_model_lacks_is_zero():
    names = "commonness", "part_of_label", "heads", "breadth", "overlap", "away*stray", "read*encoded_gloss"
    scores = scores_of("rock and jazz", {})
    assert not np.any([scores.column(f"nil*{name}") for name in names])


def test_a_hyphen_counts_only_if_it_joins_two_words():
    scores = scores_of("jazz-like, acid-jazz, -jazz - jazz jazz-", {})
    assert scores.column("nil*hyphenated").tolist() == [1, 1, 0, 0, 0]


def test_a_weight_of_a_later_release_is_refused():
    with pytest.raises(InputError, match="scores by novelty"):
        scores_of("jazz", {"nil*novelty": 1}).candidates  # noqa: B018


def examples(meant, terms=None):
    count = len(meant)
    spans = {"term": np.arange(count) if terms is None else terms, "nil": np.ones((count, 1))}
    pairs = {"choice": np.ones((count, 1)), "right": np.array(meant)}
    return Labelled(list(DEFAULTS), Candidates(np.arange(count + 1), spans, pairs))


def test_thirty_labels_mend_the_base_rate():
    assert expit(refitted(examples([True, True, False, False, False] * 6), DEFAULTS)["nil"]) == pytest.approx(0.53, 0.1)


@pytest.mark.parametrize(
    "given",
    [
        examples([True] * 30),
        examples([False] * 29 + [True]),
        examples([True, False] * 15, np.arange(30) % 3),
    ],
    ids=["mentions alone", "mistakes alone", "a few terms"],
)
def test_examples_that_are_no_sample_leave_the_base_rate(given):
    assert refitted(given, DEFAULTS) == DEFAULTS
