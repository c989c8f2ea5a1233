import numpy as np
from gensim.models import LdaModel
from numpy.testing import assert_allclose
from scipy import sparse

from senselib.maths import lda


def planted(documents=300):
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(200, 0.05), 4)
    return topics, sparse.csr_matrix(
        [random.multinomial(150, mix @ topics) for mix in random.dirichlet([0.2] * 4, documents)]
    )


def test_planted_topics_are_recovered():
    topics, counts = planted()
    found = lda.fit(counts.indices, counts.data, counts.indptr, 200, 4, seed=0)
    assert np.abs(topics[:, None] - found.T).sum(axis=2).min(axis=1).max() < 0.15


def test_inference_equals_gensim():
    _, counts = planted(60)
    corpus = [list(zip(row.indices, row.data, strict=True)) for row in counts]
    model = LdaModel(corpus, 4, {word: str(word) for word in range(200)}, passes=5, random_state=0, iterations=500)
    expected = model.inference(corpus)[0]
    offsets = np.arange(61) * 150
    found = lda.posteriors(
        np.ascontiguousarray(model.expElogbeta.T), np.repeat(counts.indices, counts.data), offsets[:-1], offsets[1:]
    )
    assert_allclose(found, expected / expected.sum(axis=1, keepdims=True), atol=0.01)


def test_a_sentence_without_known_words_joins_no_topic():
    topics = np.float32([[0.9, 0.1], [0.1, 0.9]])
    for document_prior in (False, True):
        shares = lda.sentence_posteriors(topics, np.array([0, 0, -1]), np.array([0, 2, 2, 3]), document_prior)
        assert (shares > 0.2).tolist() == [[True, False], [False, False], [False, False]]
