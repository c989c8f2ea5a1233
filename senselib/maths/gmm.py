"""Smoothing each word's topic vectors with a Gaussian mixture (Briakou et al. 2019).

A word has at most K points in hundreds of dimensions, so components are spherical, and every step needs only the
points' distances from each other.
"""

import numpy as np

from senselib.maths.compiled import kernel

_MAX_STEPS = 100
_TOLERANCE = 1e-6


@kernel
def expectation_maximisation(
    distances: np.ndarray, shares: np.ndarray, dimensions: int, floor: float
) -> tuple[float, np.ndarray]:
    """The log likelihood and responsibilities (n, m) of a spherical mixture, starting from responsibilities `shares`.

    `distances` (n, n) are squared. `floor` is added to each component's variance.
    """
    n, m = shares.shape
    shares, log_joint, to_mean = shares.copy(), np.empty((n, m)), np.empty(n)
    likelihood = -np.inf
    for _ in range(_MAX_STEPS):
        for c in range(m):
            size = shares[:, c].sum() + 1e-14
            # |x_i - mean|^2 is x_i's mean squared distance from the members, less the members' scatter.
            scatter = 0.0
            for i in range(n):
                to_mean[i] = 0
                for j in range(n):
                    to_mean[i] += shares[j, c] * distances[i, j] / size
                scatter += shares[i, c] * to_mean[i] / (2 * size)
            variance = scatter / dimensions + floor
            constant = np.log(size / n) - dimensions / 2 * np.log(2 * np.pi * variance)
            for i in range(n):
                log_joint[i, c] = constant - (to_mean[i] - scatter) / (2 * variance)
        previous, likelihood = likelihood, 0.0
        for i in range(n):
            peak, total = log_joint[i].max(), 0.0
            for c in range(m):
                shares[i, c] = np.exp(log_joint[i, c] - peak)
                total += shares[i, c]
            for c in range(m):
                shares[i, c] /= total
            likelihood += peak + np.log(total)
        if abs(likelihood - previous) < _TOLERANCE * n:
            break
    return likelihood, shares


@kernel
def _ward_clusterings(distances: np.ndarray) -> np.ndarray:
    """Row m - 1 labels the points 0..m-1 as Ward's method does with m clusters. It gives EM a start without chance."""
    n = len(distances)
    cost, sizes, labels = distances.copy(), np.ones(n), np.zeros((n, n), np.int64)
    for i in range(n):
        labels[n - 1, i] = i
    for m in range(n - 1, 0, -1):
        a, b = 0, 1
        for i in range(m):
            for j in range(i + 1, m + 1):
                if cost[i, j] < cost[a, b]:
                    a, b = i, j
        for k in range(m + 1):
            if k != a and k != b:
                joined = (sizes[a] + sizes[k]) * cost[a, k] + (sizes[b] + sizes[k]) * cost[b, k] - sizes[k] * cost[a, b]
                cost[a, k] = cost[k, a] = joined / (sizes[a] + sizes[b] + sizes[k])
        sizes[a] += sizes[b]
        sizes[b] = sizes[m]  # the last cluster takes b's number
        for k in range(m):
            cost[b, k] = cost[k, b] = cost[m, k]
        for i in range(n):
            labels[m - 1, i] = a if labels[m, i] == b else b if labels[m, i] == m else labels[m, i]
    return labels


@kernel
def _scatter(distances: np.ndarray, shares: np.ndarray) -> float:
    """The summed squared distance of the points from the means of their components."""
    total = 0.0
    for c in range(shares.shape[1]):
        size = shares[:, c].sum() + 1e-14
        for i in range(len(shares)):
            for j in range(i):
                total += shares[i, c] * shares[j, c] * distances[i, j] / size
    return total


@kernel
def components(points: np.ndarray, offsets: np.ndarray, spreads: np.ndarray, most: int) -> np.ndarray:
    """The component of each point (N, d), where word w has points offsets[w]:offsets[w + 1].

    spreads[w] is the squared distance that noise alone puts between a point and its mean. A word gets another
    component, up to `most`, only if that removes twice this much scatter, which is AIC with the variance known. So a
    word with one meaning keeps one. (With the variance fitted, a component of one point would always win.)
    """
    dimensions = points.shape[1]
    chosen = np.zeros(len(points), np.int64)
    for word in range(len(offsets) - 1):
        first, n = offsets[word], offsets[word + 1] - offsets[word]
        if n < 2:
            continue
        distances = np.zeros((n, n))
        for i in range(n):
            for j in range(i):
                x, y, square = points[first + i], points[first + j], np.float32(0)
                for k in range(dimensions):
                    square += (x[k] - y[k]) ** 2
                distances[i, j] = distances[j, i] = square
        starts, lowest = _ward_clusterings(distances), np.inf
        for m in range(1, min(most, n) + 1):
            shares = np.zeros((n, m))
            for i in range(n):
                shares[i, starts[m - 1, i]] = 1
            _, shares = expectation_maximisation(distances, shares, dimensions, spreads[word] / dimensions)
            criterion = _scatter(distances, shares) / spreads[word] + 2 * m
            if criterion < lowest:
                lowest = criterion
                for i in range(n):
                    chosen[first + i] = shares[i].argmax()
    return chosen
