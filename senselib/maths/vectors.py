"""Small operations on rows of vectors."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors (..., d) scaled to length 1. Zero vectors stay zero."""
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    return vectors / np.where(lengths > 0, lengths, 1).astype(vectors.dtype)


def cosine(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Row by row, (..., d) with (..., d). A zero vector gives 0."""
    return np.einsum("...d,...d->...", unit(a), unit(b))


def offsets_of(lengths: np.ndarray | list[int]) -> np.ndarray:
    """Run i of the given lengths spans offsets[i]:offsets[i + 1]."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges start:start + length, end to end."""
    return np.repeat(starts - offsets_of(lengths)[:-1], lengths) + np.arange(np.sum(lengths), dtype=np.int64)


def spherical_kmeans(vectors: np.ndarray, centroids: np.ndarray, rounds: int) -> tuple[np.ndarray, np.ndarray]:
    """From some first `centroids` (k, d): the cluster of each unit vector (n,), and each cluster's sum (k, d)."""
    one_hot = np.eye(len(centroids), dtype=np.float32)
    for _ in range(rounds):
        members = (vectors @ centroids.T).argmax(axis=1)
        centroids = unit(sums := one_hot[members].T @ vectors)
    return members, sums
