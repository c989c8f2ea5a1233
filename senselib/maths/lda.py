"""Latent Dirichlet allocation by online variational Bayes (Hoffman et al. 2010)."""

from functools import partial

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import digamma

from senselib.maths.compiled import kernel
from senselib.maths.vectors import unit

_MAX_STEPS = 50
_TOLERANCE = 1e-3
_OUTSIDE_DOCUMENT = 0.01  # the prior of a topic that the document lacks
_PASSES = 4
_LEAST_UPDATES = 60
_BATCH_DOCUMENTS = 256


@kernel
def _exp_digamma(x: float) -> np.float32:
    shift, y = 0.0, x - 0.5
    if x < 3:
        shift = (3 * x * (x + 2) + 2) / (x * (x + 1) * (x + 2))  # 1/x + 1/(x+1) + 1/(x+2)
        y += 3
    series = y + 1 / (24 * y) - 37 / (5760 * y * y * y)
    return np.float32(series * np.exp(-shift) if shift else series)


@kernel
def _infer(
    topics: np.ndarray, words: np.ndarray, counts: np.ndarray, starts: np.ndarray, ends: np.ndarray,
    statistics: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Each text's gamma (n, K), with alpha = 1/K. Adds expected counts to `statistics` (V, K), unless that is empty."""
    k = topics.shape[1]
    alpha = np.float32(1 / k)
    gammas = np.empty((len(starts), k), np.float32)
    longest = (ends - starts).max() if len(starts) else 0
    # Words run along the rows of `local`, so that the inner loops are long and contiguous.
    local, ratios, theta = np.empty((k, longest), np.float32), np.empty(longest, np.float32), np.empty(k, np.float32)
    for text in range(len(starts)):
        first, n, gamma = starts[text], ends[text] - starts[text], gammas[text]
        for i in range(n):
            for t in range(k):
                local[t, i] = topics[words[first + i], t]
        gamma[:] = alpha
        theta[:] = 1
        for _ in range(_MAX_STEPS if n else 0):
            ratios[:n] = 1e-30
            for t in range(k):
                share = theta[t]
                if share > 0:
                    for i in range(n):
                        ratios[i] += share * local[t, i]
            for i in range(n):
                ratios[i] = counts[first + i] / ratios[i]
            change = np.float32(0)
            for t in range(k):
                if theta[t] > 0:
                    expected = np.float32(0)
                    for i in range(n):
                        expected += ratios[i] * local[t, i]
                    expected = alpha + theta[t] * expected
                    change += abs(expected - gamma[t])
                    gamma[t] = expected
                    # A topic that has lost its last trace of a word never returns, so it is left out from here on.
                    theta[t] = _exp_digamma(expected) * (expected - alpha > 1e-4)
            if change < _TOLERANCE * k:
                break
        for i in range(n if len(statistics) else 0):
            for t in range(k):
                statistics[words[first + i], t] += theta[t] * local[t, i] * ratios[i]
    return gammas


def posteriors(topics: np.ndarray, words: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """p(topic | text), shape (n, K), where text i is words[starts[i]:ends[i]] and `topics` (V, K) is p(word | topic).

    Words numbered -1 are passed over. A text with no other word gets zeros: it has no topic, rather than every topic.
    """
    known = words >= 0
    before = np.append(0, np.cumsum(known))
    starts, ends, words = before[starts], before[ends], words[known].astype(np.int32)
    gammas = _infer(topics, words, np.ones(len(words), np.float32), starts, ends, np.empty((0, 0), np.float32))
    return gammas / gammas.sum(axis=1, keepdims=True) * (ends > starts)[:, None]


def sentence_posteriors(topics: np.ndarray, words: np.ndarray, offsets: np.ndarray, document_prior: bool) -> np.ndarray:
    """p(topic | sentence), shape (n, K), for the sentences of one document.

    On its own, a sentence about granite is drawn to music by the word "rock". The document's posterior corrects that.
    """
    shares = posteriors(topics, words, offsets[:-1], offsets[1:])
    if document_prior:
        shares *= posteriors(topics, words, offsets[:1], offsets[-1:]) + _OUTSIDE_DOCUMENT
        shares /= shares.sum(axis=1, keepdims=True) + 1e-30
    return shares


def fit(
    words: np.ndarray,
    counts: np.ndarray,
    offsets: np.ndarray,
    vocabulary: int,
    k: int,
    seed: int,
    known: np.ndarray | None = None,
) -> np.ndarray:
    """p(word | topic), shape (V, K), from documents given as the rows of a CSR matrix of counts.

    `known` (V, K) is in proportion to p(word, topic) of an earlier fit, which this one then takes up where it stopped.
    A column of zeros is a topic that is still to be found.
    """
    random = np.random.default_rng(seed)
    words, counts, offsets = words.astype(np.int32), counts.astype(np.float32), offsets.astype(np.int64)
    documents = len(offsets) - 1
    size = min(_BATCH_DOCUMENTS, documents)
    updates = range(max(_LEAST_UPDATES, _PASSES * documents // size))
    seeded = partial(_seed_topics, words, counts, offsets, vocabulary, k, random)
    if known is None or not known.any():
        parameters = seeded()
    else:
        parameters = (known * (counts.sum() / known.sum()) + 1 / k).astype(np.float32)
        if (free := ~known.any(axis=0)).any():
            parameters[:, free] = _least_like(seeded(), known)[:, : free.sum()]
        updates = range(len(updates), 2 * len(updates))
    for update in updates:
        batch = random.choice(documents, size, replace=False)
        topics = np.exp(digamma(parameters) - digamma(parameters.sum(axis=0)))
        statistics = np.zeros_like(parameters)
        _infer(_by_word(topics), words, counts, offsets[batch], offsets[batch + 1], statistics)
        parameters += (update + 2) ** -0.5 * (1 / k + documents / size * statistics - parameters)
    return parameters / parameters.sum(axis=0)


def _least_like(candidates: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """The columns of `candidates` (V, K), first those that are farthest from all `topics` in Hellinger's distance."""
    likeness = unit(np.sqrt(candidates.T)) @ unit(np.sqrt(topics.T)).T
    return candidates[:, np.argsort(likeness.max(axis=1), kind="stable")]


def _by_word(topics: np.ndarray) -> np.ndarray:
    """Inference ignores the scale of a word's row, and rows that peak at 1 keep float32 far from underflow."""
    return topics / np.maximum(topics.max(axis=1, keepdims=True), 1e-37)


def _seed_topics(
    words: np.ndarray, counts: np.ndarray, offsets: np.ndarray, vocabulary: int, k: int, random: np.random.Generator
) -> np.ndarray:
    """Start from clusters of documents. From noise, some topics die and others stay blends of two subjects."""
    # Imported here because tagging needs this module but not scikit-learn, which is slow to load.
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfTransformer

    matrix = csr_matrix((counts, words, offsets), shape=(len(offsets) - 1, vocabulary))
    seed = int(random.integers(2**31))
    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(matrix)
    reduced = TruncatedSVD(min(2 * k, *matrix.shape), random_state=seed).fit_transform(weighted)
    labels = KMeans(k, n_init=3, random_state=seed).fit_predict(unit(reduced))
    clusters = matrix.T @ np.eye(k, dtype=np.float32)[labels]
    return np.ascontiguousarray(clusters + random.gamma(100, 0.01, clusters.shape), np.float32)


def from_labels(documents: csr_matrix, labels: np.ndarray, k: int) -> np.ndarray:
    """p(word | topic), shape (V, K), when each document's topic is known. Smoothed toward the words' overall shares.

    A topic without documents gets zeros, so that no text is drawn to it.
    """
    counts = documents.T @ np.eye(k, dtype=np.float32)[labels]
    counts += 0.1 * counts.mean(axis=1, keepdims=True) + 1e-3
    return counts / counts.sum(axis=0) * (np.bincount(labels, minlength=k) > 0)
