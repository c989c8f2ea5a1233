"""The mix p of one lemma's senses (Johansson and Nieto Piña 2015): exact as published, or soft."""

import numpy as np

from senselib.maths.compiled import kernel, ordered_kernel

EXACT_SENSES = 10  # up to here the search is exhaustive
_DESCENT_STEPS = 200
_SOFT_STEPS, _SOFT_STEP = 200, 0.04  # a step under 1 / sharpness, and enough of them to settle


def soft_mix(
    offsets: np.ndarray, lemmas: np.ndarray, profiles: np.ndarray, priors: np.ndarray, sharpness: float = 20.0
) -> np.ndarray:
    """The p (n,) that maximises sharpness x cos(l, sum_j p_j profile_j) - KL(p, prior), by mirror ascent.

    Lemma i has the vector lemmas[i] and the senses offsets[i]:offsets[i + 1]. If the mix kept to a lexicon's counts
    where the corpus differs, equation 9 would load the corpus's meaning onto the wrong senses. The sharpness was
    chosen on the even-numbered SCWS pairs, by `tests.fitting mix`.
    """
    return _soft_mix(offsets, lemmas, profiles, priors, float(sharpness))


@kernel
def _soft_mix(
    offsets: np.ndarray, lemmas: np.ndarray, profiles: np.ndarray, priors: np.ndarray, sharpness: float
) -> np.ndarray:
    mix = priors.copy()
    for i in range(len(lemmas)):
        first, last = offsets[i], offsets[i + 1]
        if last - first == 1 or not lemmas[i].any():
            continue
        own, p = profiles[first:last], mix[first:last]
        gram, fit = own @ own.T, own @ lemmas[i] / np.linalg.norm(lemmas[i])
        shift, overlap = np.zeros(len(p)), np.empty(len(p))
        for _ in range(_SOFT_STEPS):
            square, product, total = 1e-12, 0.0, 0.0
            for j in range(len(p)):
                overlap[j] = 0
                for k in range(len(p)):
                    overlap[j] += gram[j, k] * p[k]
                square, product = square + p[j] * overlap[j], product + p[j] * fit[j]
            for j in range(len(p)):
                slope = (fit[j] - product * overlap[j] / square) / np.sqrt(square)
                shift[j] += _SOFT_STEP * (min(max(sharpness * slope, -30), 30) - shift[j])
                p[j] = priors[first + j] * np.exp(shift[j])
                total += p[j]
            p /= total
    return mix


@ordered_kernel
def exact_mix(gram: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The p (m,) that minimises |sum_j p_j (c_j - l)|^2 / sum_j (p_j^2 / W_j).

    `gram` (m, m) holds (c_j - l).(c_k - l) and `weights` (m,) the W_j. With q_j = p_j / sqrt(W_j) the loss is the
    Rayleigh quotient of A_jk = sqrt(W_j W_k) gram_jk over q >= 0.
    """
    roots = np.sqrt(weights)
    a = gram * np.outer(roots, roots)
    best = np.zeros(len(a))
    vertex = np.argmin(np.diag(a))
    best[vertex] = 1
    # A sense that opposes no other cannot lower the quotient by sharing, so it counts only as a vertex.
    opposed = np.flatnonzero((a < 0).sum(axis=1))
    if len(opposed):
        part = a[opposed][:, opposed]
        loss, q = _branch_and_bound(part) if len(opposed) <= EXACT_SENSES else _descend_from_many_starts(part)
        if loss < a[vertex, vertex]:
            best[vertex] = 0
            for j in range(len(opposed)):
                best[opposed[j]] = q[j] * roots[opposed[j]]
    return best / best.sum()


@ordered_kernel
def _lowest_eigenpair(a: np.ndarray, support: np.ndarray) -> tuple[float, np.ndarray]:
    values, vectors = np.linalg.eigh(a[support][:, support])
    q = np.zeros(len(a))
    sign = 1 if vectors[:, 0].sum() > 0 else -1
    for j in range(len(support)):
        q[support[j]] = sign * vectors[j, 0]
    return values[0], q


@ordered_kernel
def _branch_and_bound(a: np.ndarray) -> tuple[float, np.ndarray]:
    """The optimum is the lowest eigenvector of its support, and no subset of a support has a lower eigenvalue."""
    m = len(a)
    loss, best = np.inf, np.zeros(m)
    waiting = [((1 << m) - 1, 0)]  # a support as bits, and the first sense that may still be removed from it
    while waiting:
        bits, first = waiting.pop()
        value, q = _lowest_eigenpair(a, np.flatnonzero((bits >> np.arange(m)) & 1))
        if value >= loss:
            continue
        if q.min() >= 0:
            loss, best = value, q
        else:
            for sense in range(first, m):
                waiting.append((bits & ~(1 << sense), sense + 1))
    return loss, best


@ordered_kernel
def _descend_from_many_starts(a: np.ndarray) -> tuple[float, np.ndarray]:
    """Coordinate descent from each sense, from all but each, and from all; then the best support's eigenvector."""
    m = len(a)
    loss, best = np.inf, np.zeros(m)
    for start in range(2 * m + 1):
        q = np.zeros(m) if start < m else np.ones(m)
        if start < 2 * m:
            q[start % m] = start < m
        value = _descend(a, q)
        if value < loss:
            loss, best = value, q
    value, q = _lowest_eigenpair(a, np.flatnonzero(best))
    return (value, q) if q.min() >= 0 and value < loss else (loss, best)


@ordered_kernel
def _descend(a: np.ndarray, q: np.ndarray) -> float:
    """Lower the quotient by moving one q_j at a time, in place."""
    aq = a @ q
    top, bottom = q @ aq, q @ q
    for _ in range(_DESCENT_STEPS):
        before = top / bottom
        for j in range(len(a)):
            value = top / bottom
            if a[j, j] <= value:
                continue
            step = max(-q[j], (value * q[j] - aq[j]) / (a[j, j] - value))
            top += step * (2 * aq[j] + step * a[j, j])
            bottom += step * (2 * q[j] + step)
            q[j] += step
            for k in range(len(a)):
                aq[k] += step * a[j, k]
        if before - top / bottom <= 1e-13 * abs(before):
            break
    return top / bottom
