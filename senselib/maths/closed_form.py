"""Sense vectors in closed form, one lemma at a time (Johansson and Nieto Piña 2015).

A zero vector stands for "none": a lemma without a word vector, or a sense that no signal has reached.
"""

from dataclasses import dataclass

import numpy as np

from senselib.maths.compiled import kernel, ordered_kernel
from senselib.maths.mix import exact_mix


@dataclass(frozen=True)
class Neighbourhoods:
    """Running sums over each sense's neighbours, which may arrive in several parts."""

    sums: np.ndarray  # (n, d) sum_k w_jk n_jk
    weights: np.ndarray  # (n,) W_j
    squares: np.ndarray  # (n,) sum_k w_jk |n_jk|^2

    @classmethod
    def around(cls, vectors: np.ndarray, weight: float) -> "Neighbourhoods":
        """Each sense starts with one neighbour (n, d) of the given weight, such as its gloss vector."""
        squares = np.einsum("nd,nd->n", vectors, vectors).astype(np.float64)
        return cls(vectors * np.float32(weight), (squares > 0) * float(weight), weight * squares)

    def add(self, senses: np.ndarray, rows: np.ndarray, weights: np.ndarray, vectors: np.ndarray) -> None:
        """Edge i makes vectors[rows[i]] a neighbour of senses[i]. Neighbours without a vector do not count."""
        squares = np.einsum("nd,nd->n", vectors, vectors)
        _add(self.sums, self.weights, self.squares, senses, rows, weights, vectors, squares)

    def objective(self, vectors: np.ndarray) -> np.ndarray:
        """Equation 2 for each sense (n,): sum_k w_jk |s_j - n_jk|^2."""
        squares, products = np.einsum("nd,nd->n", vectors, vectors), np.einsum("nd,nd->n", vectors, self.sums)
        return np.maximum(0, self.weights * squares - 2 * products + self.squares)


@ordered_kernel
def _add(
    sums: np.ndarray, total_weights: np.ndarray, total_squares: np.ndarray,
    senses: np.ndarray, rows: np.ndarray, weights: np.ndarray, vectors: np.ndarray, squares: np.ndarray,
) -> None:  # fmt: skip
    for edge in range(len(senses)):
        sense, row, weight = senses[edge], rows[edge], weights[edge]
        if squares[row] > 0:
            total_weights[sense] += weight
            total_squares[sense] += weight * squares[row]
            total, vector = sums[sense], vectors[row]
            for k in range(len(vector)):
                total[k] += weight * vector[k]


@kernel
def senses_for_mix(centroids: np.ndarray, weights: np.ndarray, lemma: np.ndarray, mix: np.ndarray) -> np.ndarray:
    """Equations 8 and 9, (m, d): s_j = c_j - (p_j / W_j) r, with r = (sum_j p_j c_j - l) / sum_j (p_j^2 / W_j)."""
    m, d = centroids.shape
    residual, scale, senses = -lemma.astype(np.float64), 0.0, np.empty((m, d))
    for j in range(m):
        scale += mix[j] ** 2 / weights[j]
        for k in range(d):
            residual[k] += mix[j] * centroids[j, k]
    for j in range(m):
        pull = mix[j] / weights[j] / scale
        for k in range(d):
            senses[j, k] = centroids[j, k] - pull * residual[k]
    return senses


@kernel
def gram_of(centroids: np.ndarray, lemma: np.ndarray) -> np.ndarray:
    """(c_j - l).(c_k - l), shape (m, m)."""
    m, d = centroids.shape
    gram = np.empty((m, m))
    for i in range(m):
        for j in range(i + 1):
            product = 0.0
            for k in range(d):
                product += (centroids[i, k] - lemma[k]) * (centroids[j, k] - lemma[k])
            gram[i, j] = gram[j, i] = product
    return gram


def solve_lemmas(
    offsets: np.ndarray, lemmas: np.ndarray, sums: np.ndarray, weights: np.ndarray, prior: np.ndarray, search: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Sense vectors (n, d) and mixes (n,), where lemma i has vector lemmas[i] and senses offsets[i]:offsets[i + 1].

    The mix is `prior`, or with `search` the exact optimum. Where the derivation is silent:
    - The senses of a lemma without a vector are their centroids.
    - A sense without neighbours is the lemma's vector. It would take the whole mix at no cost, so the search gives it
      none, unless no sense of the lemma has neighbours.
    """
    # Numba drops a branch only for None, and the search takes it longer to compile than all the rest.
    return _solve_lemmas(offsets, lemmas, sums, weights, prior, search or None)


@kernel
def _solve_lemmas(
    offsets: np.ndarray, lemmas: np.ndarray, sums: np.ndarray, weights: np.ndarray, prior: np.ndarray,
    search: bool | None,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    d = sums.shape[1]
    senses, mix = np.zeros(sums.shape, np.float32), prior.copy()
    for i in range(len(lemmas)):
        first, last, lemma = offsets[i], offsets[i + 1], lemmas[i]
        has_vector, m = lemma.any(), 0
        for j in range(first, last):
            m += weights[j] > 0
            source, sense = (lemma, senses[j]) if has_vector else (sums[j], senses[j])
            scale = np.float32(1 if has_vector or weights[j] == 0 else 1 / weights[j])
            for k in range(d):
                sense[k] = source[k] * scale
        if not has_vector or m == 0 or last - first == 1:
            continue
        linked = first + np.flatnonzero(weights[first:last] > 0)
        centroids = np.empty((m, d))
        for j in range(m):
            total, inverse = sums[linked[j]], 1 / weights[linked[j]]
            for k in range(d):
                centroids[j, k] = total[k] * inverse
        if search is not None:
            p = exact_mix(gram_of(centroids, lemma), weights[linked])
            mix[first:last] = 0
            for j in range(m):
                mix[linked[j]] = p[j]
        else:
            p = prior[linked] / prior[linked].sum()
        solved = senses_for_mix(centroids, weights[linked], lemma, p)
        for j in range(m):
            sense = senses[linked[j]]
            for k in range(d):
                sense[k] = solved[j, k]
    return senses, mix
