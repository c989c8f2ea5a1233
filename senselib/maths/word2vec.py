"""word2vec with negative sampling (Mikolov et al. 2013) over word ids, and the merging of shards."""

from dataclasses import dataclass

import numpy as np

from senselib.maths.compiled import kernel
from senselib.maths.lanes import LANES, load, multiply_add, padded_zeros, prefetch, spread, store, total

_NOISE_TABLE_SIZE = 1 << 21
_CURVATURE_WORDS = 30_000
_GROUP = 6  # targets trained together: a word and five negatives
_SIGMOID_RANGE, _SIGMOID_STEPS = 8, 64
_SIGMOID = (1 / (1 + np.exp(-np.linspace(-8, 8, 2 * _SIGMOID_RANGE * _SIGMOID_STEPS + 1)))).astype(np.float32)


@dataclass(frozen=True)
class Sampling:
    """The two random draws of training, both worked out from the words' counts."""

    keep: np.ndarray  # (V,) the chance that a use of the word is trained on
    noise: np.ndarray  # word ids in proportion to count ** 0.75

    @classmethod
    def from_counts(cls, counts: np.ndarray, sample: float) -> "Sampling":
        ratio = sample * counts.sum() / np.maximum(counts, 1)
        keep = np.sqrt(ratio) + ratio if sample else np.ones(len(counts))
        size = min(_NOISE_TABLE_SIZE, 64 * len(counts))
        bounds = np.cumsum(counts**0.75)
        slots = np.diff(np.round(bounds / bounds[-1] * size), prepend=0).astype(np.int64)
        return cls(keep.astype(np.float32), np.repeat(np.arange(len(counts), dtype=np.int32), slots))


def initial_weights(words: int, dimensions: int, seed: int) -> np.ndarray:
    """(2, V, d padded to whole lanes): small random input vectors, then zero output vectors."""
    weights = padded_zeros(2, words, dimensions)
    uniform = np.random.default_rng(seed).random((words, dimensions), np.float32)
    weights[0, :, :dimensions] = (2 * uniform - 1) / dimensions
    return weights


def train(
    weights: np.ndarray,
    tokens: np.ndarray,
    offsets: np.ndarray,
    sampling: Sampling,
    *,
    skipgram: bool,
    window: int,
    negatives: int,
    rates: tuple[float, float],
    seed: int,
    freeze_output: bool = False,
) -> None:
    """One pass over the sentences tokens[offsets[i]:offsets[i + 1]], updating `weights` (2, V, d) in place.

    The learning rate falls in a straight line between `rates`.
    """
    if weights.shape[2] % LANES or not weights.flags.c_contiguous or tokens.max(initial=0) >= weights.shape[1]:
        raise ValueError("weights must come from padded_zeros, with a row for every word id")
    _train(
        weights[0], weights[1], tokens, offsets, sampling.keep, sampling.noise,
        skipgram, window, negatives, float(rates[0]), float(rates[1]), np.uint64(seed), freeze_output,
    )  # fmt: skip


def curvatures(weights: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """(2, d, d): how steeply the loss bends around an input vector and around an output vector.

    Each is the second moment of the other layer's vectors, weighted as negatives are drawn from `uses` (V,).
    """
    shares = (uses**0.75 / np.sum(uses**0.75))[:_CURVATURE_WORDS, None].astype(np.float32)
    return np.stack([(layer[: len(shares)] * shares).T @ layer[: len(shares)] for layer in weights[::-1]])


def merge_changes(summed: np.ndarray, shards: int, steps: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """The change (n, d) that the shards would have made one after another, from the sum of their separate changes.

    steps (n,) is the sum of the step sizes that one shard spent on each vector. Along an axis with curvature h, a shard
    covers 1 - exp(-h steps) of the way to the optimum, and all of them in turn would cover 1 - exp(-h steps shards).
    So the changes of a rare word are added, and those of a frequent word averaged. Always adding diverges, and always
    averaging leaves rare words untrained.
    """
    bends, axes = np.linalg.eigh(curvature)
    reach = np.outer(steps.astype(np.float32), np.maximum(bends, 0)) + np.float32(1e-9)
    return (summed @ axes * (np.expm1(-shards * reach) / np.expm1(-reach) / shards)) @ axes.T


@kernel
def _random(state: np.uint64) -> np.uint64:
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@kernel
def _below(state: np.uint64, bound: int) -> np.int64:
    return np.int64(((state >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@kernel
def _step(
    inputs: np.ndarray, rows: np.ndarray, count: int, outputs: np.ndarray, targets: np.ndarray,
    labels: np.ndarray, rates: np.ndarray, errors: np.ndarray, freeze_output: bool, upcoming: np.ndarray,
) -> None:  # fmt: skip
    """One gradient step of `count` input rows against six output rows. Rows are given as flat positions."""
    width = outputs.shape[1]
    t0, t1, t2, t3, t4, t5 = targets[0], targets[1], targets[2], targets[3], targets[4], targets[5]
    zero, one = spread(np.float32(0)), spread(np.float32(1))
    for i in range(count):
        s0 = s1 = s2 = s3 = s4 = s5 = zero
        for j in range(0, width, LANES):
            x = load(inputs, rows[i] + j)
            s0, s1 = multiply_add(x, load(outputs, t0 + j), s0), multiply_add(x, load(outputs, t1 + j), s1)
            s2, s3 = multiply_add(x, load(outputs, t2 + j), s2), multiply_add(x, load(outputs, t3 + j), s3)
            s4, s5 = multiply_add(x, load(outputs, t4 + j), s4), multiply_add(x, load(outputs, t5 + j), s5)
        for k, score in enumerate((total(s0), total(s1), total(s2), total(s3), total(s4), total(s5))):
            slot = np.int64(score * np.float32(_SIGMOID_STEPS) + np.float32(_SIGMOID_RANGE * _SIGMOID_STEPS + 0.5))
            errors[i, k] = rates[k] * (labels[k] - _SIGMOID[min(max(slot, 0), len(_SIGMOID) - 1)])
    for j in range(0, width, LANES):
        for k in range(_GROUP):
            prefetch(outputs, upcoming[k] + j)
        y0, y1, y2 = load(outputs, t0 + j), load(outputs, t1 + j), load(outputs, t2 + j)
        y3, y4, y5 = load(outputs, t3 + j), load(outputs, t4 + j), load(outputs, t5 + j)
        s0 = s1 = s2 = s3 = s4 = s5 = zero
        for i in range(count):
            x = load(inputs, rows[i] + j)
            e0, e1, e2 = spread(errors[i, 0]), spread(errors[i, 1]), spread(errors[i, 2])
            e3, e4, e5 = spread(errors[i, 3]), spread(errors[i, 4]), spread(errors[i, 5])
            s0, s1, s2 = multiply_add(e0, x, s0), multiply_add(e1, x, s1), multiply_add(e2, x, s2)
            s3, s4, s5 = multiply_add(e3, x, s3), multiply_add(e4, x, s4), multiply_add(e5, x, s5)
            x = multiply_add(e0, y0, multiply_add(e1, y1, multiply_add(e2, y2, x)))
            store(inputs, rows[i] + j, multiply_add(e3, y3, multiply_add(e4, y4, multiply_add(e5, y5, x))))
        if not freeze_output:
            # Loaded again, because one word may be drawn twice.
            store(outputs, t0 + j, multiply_add(one, s0, load(outputs, t0 + j)))
            store(outputs, t1 + j, multiply_add(one, s1, load(outputs, t1 + j)))
            store(outputs, t2 + j, multiply_add(one, s2, load(outputs, t2 + j)))
            store(outputs, t3 + j, multiply_add(one, s3, load(outputs, t3 + j)))
            store(outputs, t4 + j, multiply_add(one, s4, load(outputs, t4 + j)))
            store(outputs, t5 + j, multiply_add(one, s5, load(outputs, t5 + j)))


@kernel
def _train(
    inputs: np.ndarray, outputs: np.ndarray, tokens: np.ndarray, offsets: np.ndarray, keep: np.ndarray,
    noise: np.ndarray, skipgram: bool, window: int, negatives: int, first_rate: float, last_rate: float,
    state: np.uint64, freeze_output: bool,
) -> None:  # fmt: skip
    """The context words of a position share its negatives (Ji et al. 2016), so each output row is fetched once."""
    width, sentences = inputs.shape[1], len(offsets) - 1
    longest = np.diff(offsets).max() if sentences else 0
    groups = negatives // _GROUP + 1
    words = np.empty(longest + 1, np.int64)
    targets = np.zeros(((longest + 1) * groups, _GROUP), np.int64)
    rows, errors = np.empty(2 * window, np.int64), np.empty((2 * window, _GROUP), np.float32)
    labels, rates = np.zeros(_GROUP, np.float32), np.empty(_GROUP, np.float32)
    mean, mean_row = np.zeros((2, width), np.float32), np.zeros(1, np.int64)  # CBOW's input, after and before a step

    for sentence in range(sentences):
        rate = np.float32(first_rate + (last_rate - first_rate) * sentence / sentences)
        length = 0
        for at in range(offsets[sentence], offsets[sentence + 1]):
            state = _random(state)
            words[length] = tokens[at] * width
            length += keep[tokens[at]] * 2**24 > _below(state, 2**24)
        if length < 2:
            continue
        for at in range(length):
            for k in range(groups * _GROUP):
                state = _random(state)
                drawn = noise[_below(state, len(noise))] * width if 0 < k <= negatives else words[at]
                targets[at * groups + k // _GROUP, k % _GROUP] = drawn

        for at in range(length):
            state = _random(state)
            reach, count = 1 + _below(state, window), 0
            for other in range(max(0, at - reach), min(length, at + reach + 1)):
                if other != at:
                    rows[count] = words[other]
                    count += 1
            ahead = words[min(at + window, length - 1)]
            for j in range(0, width, LANES):
                prefetch(inputs, ahead + j)
                if not skipgram:
                    x = spread(np.float32(0))
                    for i in range(count):
                        x = multiply_add(spread(np.float32(1 / count)), load(inputs, rows[i] + j), x)
                    store(mean, j, x)
                    store(mean, width + j, x)
            for group in range(at * groups, (at + 1) * groups):
                labels[0] = group == at * groups
                for k in range(_GROUP):
                    # Padding, and a negative that is the word itself, teach nothing.
                    rates[k] = rate if labels[k] or targets[group, k] != words[at] else 0
                now, upcoming = targets[group], targets[group + 1]
                if skipgram:
                    _step(inputs, rows, count, outputs, now, labels, rates, errors, freeze_output, upcoming)
                else:
                    _step(mean, mean_row, 1, outputs, now, labels, rates, errors, freeze_output, upcoming)
            if not skipgram:
                for j in range(0, width, LANES):
                    change = multiply_add(spread(np.float32(-1)), load(mean, width + j), load(mean, j))
                    for i in range(count):
                        x = multiply_add(spread(np.float32(1)), change, load(inputs, rows[i] + j))
                        store(inputs, rows[i] + j, x)
