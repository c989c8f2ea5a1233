import numpy as np
import pytest
from gensim.models import Word2Vec
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from senselib.maths import word2vec
from senselib.maths.vectors import unit

WORDS, LENGTH, SENTENCES = 120, 10, 6000
RANDOM = np.random.default_rng(0)
# Words on a ring keep company with those near them.
TOKENS = ((RANDOM.integers(WORDS, size=(SENTENCES, 1)) + RANDOM.integers(16, size=(SENTENCES, LENGTH))) % WORDS).astype(
    "i4"
)
SAMPLING = word2vec.Sampling.from_counts(np.bincount(TOKENS.ravel()), 0)


def train(weights, tokens=TOKENS, sampling=SAMPLING, **options):
    options = {"skipgram": True, "window": 5, "negatives": 5, "rates": (0.025, 0), "seed": 1} | options
    word2vec.train(weights, tokens.ravel(), np.arange(len(tokens) + 1) * tokens.shape[1], sampling, **options)
    return weights


def agreement(a, b):
    return np.corrcoef(*((unit(vectors) @ unit(vectors).T).ravel() for vectors in (a, b)))[0, 1]


@pytest.mark.parametrize(("skipgram", "negatives"), [(True, 5), (False, 5), (True, 2), (True, 9)])
def test_the_kernel_learns_the_similarities_that_gensim_does(skipgram, negatives):
    reference = Word2Vec(
        TOKENS.astype(str).tolist(), vector_size=20, sg=skipgram, negative=negatives, sample=0, workers=1, epochs=3
    )
    ours = train(
        word2vec.initial_weights(WORDS, 20, 0), np.tile(TOKENS, (3, 1)), skipgram=skipgram, negatives=negatives
    )
    assert agreement(ours[0], reference.wv[list(map(str, range(WORDS)))]) > 0.97
    assert not ours[:, :, 20:].any()


def test_steps_follow_the_gradient():
    weights = word2vec.initial_weights(3, 20, 0)
    weights[:, :, :20] = np.random.default_rng(0).normal(0, 0.3, (2, 3, 20))
    inputs, outputs = expected = weights.copy()
    for word, context in ((0, 1), (1, 0)):
        errors = 0.1 * ([1, 0] - expit(outputs[[word, 2]] @ inputs[context]))
        change = errors @ outputs[[word, 2]]
        outputs[[word, 2]] += np.outer(errors, inputs[context])
        inputs[context] += change
    always_word_2 = word2vec.Sampling(np.ones(3, np.float32), np.int32([2]))
    assert_allclose(
        train(weights, np.int32([[0, 1]]), always_word_2, negatives=1, rates=(0.1, 0.1)), expected, atol=5e-4
    )


def test_a_frozen_output_layer_stays_and_a_seed_repeats():
    start = train(word2vec.initial_weights(WORDS, 20, 0))
    assert_array_equal(start, train(word2vec.initial_weights(WORDS, 20, 0)))
    moved = train(start.copy(), freeze_output=True)
    assert_array_equal(moved[1], start[1])
    assert (moved[0] != start[0]).any(axis=1).all()


def test_merging_adds_the_changes_of_rare_words_and_averages_those_of_frequent_ones():
    merged = word2vec.merge_changes(np.ones((2, 3), np.float32), 8, np.array([1e-6, 1e3]), np.eye(3, dtype=np.float32))
    assert_allclose(merged, [[1] * 3, [1 / 8] * 3], rtol=1e-4)
