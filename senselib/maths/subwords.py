"""Vectors for the pieces of words, trained so that two names of one concept lie closer than names of others.

A text is the sum of its words, and a word the weighted sum of its pieces. Shapes: n texts, w words, p pieces, d
dimensions. The constants are round figures from a plateau of `python -m tests.fitting naming`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from senselib.maths.compiled import kernel
from senselib.maths.vectors import offsets_of

DIMENSIONS = 128
_BATCH, _LEAST_STEPS = 512, 100
_WORDS_READ = 8  # of a longer text, a fresh sample each time


class Training(NamedTuple):
    passes: int = 2
    rate: float = 0.25
    sharpness: float = 9.0
    gloss: float = 0.25  # the share of a label's partners that are its gloss, and that are labels of its parent
    parent: float = 0.1


class Kin(NamedTuple):
    """Texts are the labels, sorted by concept, and then a gloss for each concept."""

    concepts: np.ndarray  # of each label
    parents: np.ndarray  # one of each concept, or -1


def train_pieces(
    texts: sparse.csr_matrix, words: sparse.csr_matrix, kin: Kin, seed: int, training: Training
) -> np.ndarray:
    """Vectors (p, d), from `texts` (n, w) of ones and `words` (w, p) of weights.

    They start at random, where cosines are those of TF-IDF. So labels with no synonyms, gloss or parent still work.
    """
    random = np.random.default_rng(seed)
    pieces = random.standard_normal((words.shape[1], DIMENSIONS), np.float32) / np.float32(np.sqrt(DIMENSIONS))
    squares, slots = np.zeros(len(pieces), np.float32), np.full(len(pieces), -1, np.int32)
    for rows in _batches(kin, texts.getnnz(axis=1)[len(kin.concepts) :] > 0, random, training):
        batch = texts[rows.ravel()]
        lengths = np.diff(batch.indptr)
        batch.data *= random.random(batch.nnz) * np.repeat(lengths, lengths) < _WORDS_READ
        batch.eliminate_zeros()
        used, column = np.unique(batch.indices, return_inverse=True)
        batch, own = sparse.csr_matrix((batch.data, column, batch.indptr), (rows.size, len(used))), words[used]
        gradient = batch.T @ _gradient(batch @ (own @ pieces), kin.concepts[rows[0]], training.sharpness)
        _descend(pieces, squares, slots, own.indptr, own.indices, own.data, gradient, training.rate)
    return pieces


def _batches(kin: Kin, has_gloss: np.ndarray, random: np.random.Generator, training: Training) -> Iterator[np.ndarray]:
    """(2, b): labels, and for each a synonym, its gloss or a label of its parent."""
    count, sizes = len(kin.concepts), np.bincount(kin.concepts, minlength=len(has_gloss))
    starts, batches = offsets_of(sizes), -(-count // _BATCH)
    for _ in range(max(training.passes, _LEAST_STEPS // batches)):
        labels = random.permutation(count)
        concept, (which, kind) = kin.concepts[labels], random.random((2, count))
        first, size, parent = starts[concept], sizes[concept], kin.parents[concept]
        partners = first + (labels - first + 1 + (which * (size - 1)).astype(int)) % size
        kind = np.where(size == 1, kind / 2, kind)  # with no synonym, the others are twice as likely
        partners = np.where((kind < training.gloss) & has_gloss[concept], count + concept, partners)
        to_parent = (kind >= training.gloss) & (kind < training.gloss + training.parent) & (parent >= 0)
        partners = np.where(to_parent, starts[parent] + (which * sizes[parent]).astype(int), partners)
        yield from np.array_split(np.stack([labels, partners]), batches, axis=1)


def _gradient(sums: np.ndarray, concepts: np.ndarray, sharpness: float) -> np.ndarray:
    """Of the softmax loss with which each of b labels and b partners (2b, d) picks the other out of the batch."""
    lengths = np.sqrt(np.einsum("nd,nd->n", sums, sums))[:, None] + np.float32(1e-6)
    units, own = sums / lengths, np.arange(len(concepts))
    labels, partners = np.split(units, 2)
    errors = np.exp((np.float32(sharpness) * labels) @ partners.T)
    errors[(concepts[:, None] == concepts) & (own[:, None] != own)] = 0  # another name of the concept is no rival
    errors *= 1 / errors.sum(axis=1, keepdims=True) + 1 / errors.sum(axis=0)
    errors[own, own] -= 2
    gradient = np.vstack([errors @ partners, errors.T @ labels])
    return (gradient - units * np.einsum("nd,nd->n", gradient, units)[:, None]) / lengths


@kernel
def _descend(
    pieces: np.ndarray, squares: np.ndarray, slots: np.ndarray,
    offsets: np.ndarray, indices: np.ndarray, weights: np.ndarray, gradient: np.ndarray, rate: float,
) -> None:  # fmt: skip
    """One step of AdaGrad, with a rate for each piece, from the `gradient` of some words. `slots` are all -1."""
    d, touched, count = pieces.shape[1], np.empty(len(indices), np.int32), 0
    for piece in indices:
        if slots[piece] < 0:
            slots[piece], touched[count] = count, piece
            count += 1
    totals = np.zeros((count, d), np.float32)
    for word in range(len(gradient)):
        own = gradient[word]
        for at in range(offsets[word], offsets[word + 1]):
            total, weight = totals[slots[indices[at]]], weights[at]
            for k in range(d):
                total[k] += weight * own[k]
    for slot in range(count):
        piece, total, square = touched[slot], totals[slot], np.float32(0)
        for k in range(d):
            square += total[k] * total[k]
        slots[piece], squares[piece] = -1, squares[piece] + square
        vector, step = pieces[piece], np.float32(rate / np.sqrt(squares[piece] + 1e-6))
        for k in range(d):
            vector[k] -= step * total[k]


class Words(NamedTuple):
    """Texts as their words."""

    offsets: np.ndarray  # text i has the words rows[offsets[i]:offsets[i + 1]]
    rows: np.ndarray
    vectors: np.ndarray  # (w, d) unit
    weights: np.ndarray  # (w,)


@kernel
def coverage(left: Words, left_texts: np.ndarray, right: Words, right_texts: np.ndarray) -> np.ndarray:
    """(2, pairs): how much of the left text the right one says, and the reverse, from 0 to 1.

    A word is said by the square of its cosine with the nearest word on the other side, and counts by its weight.
    """
    covered, best = np.zeros((2, len(left_texts))), np.empty(np.diff(right.offsets).max() + 1, np.float32)
    for pair in range(len(left_texts)):
        others = right.rows[right.offsets[right_texts[pair]] : right.offsets[right_texts[pair] + 1]]
        best[: len(others)], total = 0, 1e-9
        for row in left.rows[left.offsets[left_texts[pair]] : left.offsets[left_texts[pair] + 1]]:
            own, nearest = left.vectors[row], np.float32(0)
            for at in range(len(others)):
                other, cosine = right.vectors[others[at]], np.float32(0)
                for k in range(len(own)):
                    cosine += own[k] * other[k]
                nearest, best[at] = max(nearest, cosine), max(best[at], cosine)
            covered[0, pair] += left.weights[row] * nearest**2
            total += left.weights[row]
        covered[0, pair], total = covered[0, pair] / total, 1e-9
        for at in range(len(others)):
            covered[1, pair] += right.weights[others[at]] * best[at] ** 2
            total += right.weights[others[at]]
        covered[1, pair] /= total
    return covered
