"""Vectors for new words in a space that is already trained: à la carte embedding (Khodak et al. 2018)."""

import numpy as np
from scipy import sparse

from senselib.maths.vectors import unit

_WINDOW = 5
_RIDGE = 0.01  # of the mean variance; it only has to keep a small vocabulary from being fitted exactly


def context_counts(tokens: np.ndarray, sentences: np.ndarray, places: np.ndarray, words: int) -> sparse.csr_matrix:
    """(V, V): how often each word stands near the tokens at `places`, by their word. -1 is no word.

    `sentences` has the number of each token's sentence.
    """
    counts = sparse.csr_matrix((words, words), dtype=np.float32)
    for distance in (*range(-_WINDOW, 0), *range(1, _WINDOW + 1)):
        own = places[(places + distance >= 0) & (places + distance < len(tokens))]
        own = own[(sentences[own + distance] == sentences[own]) & (tokens[own + distance] >= 0)]
        nearness = np.full(len(own), _WINDOW + 1 - abs(distance), np.float32)  # as word2vec's shrinking window has it
        counts += sparse.csr_matrix((nearness, (tokens[own], tokens[own + distance])), counts.shape)
    return counts


def from_contexts(contexts: np.ndarray, known_contexts: np.ndarray, known_vectors: np.ndarray) -> np.ndarray:
    """Unit vectors (n, d) from summed `contexts` (n, d), by the linear map that best turns known words' into theirs."""
    known = unit(known_contexts).astype(np.float64)
    gram = known.T @ known
    ridge = (_RIDGE * np.trace(gram) / len(gram) + 1e-9) * np.eye(len(gram))
    transform = np.linalg.solve(gram + ridge, known.T @ known_vectors)
    return unit(unit(contexts) @ transform).astype(np.float32)
