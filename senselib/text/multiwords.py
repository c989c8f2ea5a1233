"""Finding a lexicon's multiwords in a run of tokens."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.maths.vectors import offsets_of
from senselib.text.numbering import numbered
from senselib.text.tokens import cut, fold


class _Level(NamedTuple):
    """The nodes at one depth of the trie. A node's number is its place here."""

    edges: np.ndarray  # sorted: the parent's number times the number of steps, plus the step
    lemma: np.ndarray  # the multiword that ends here, or -1


class Multiwords:
    """A trie of lemmas, walked from every token at once. A step is a word, with or without a pause before it.

    `punctuated` are written lemmas such as "Washington, D.C.", which match with their pauses as well as without.
    """

    def __init__(self, keys: pa.Array, punctuated: list[str], function_words: frozenset[str]) -> None:
        paused_keys, pauses = _keys_and_pauses(punctuated)
        self.lemmas = pa.concat_arrays([keys, pa.array(paused_keys, keys.type)])
        phrases = pc.split_pattern(self.lemmas, "_")
        words, offsets = phrases.values.dictionary_encode(), phrases.offsets.to_numpy()
        self._numbers = numbered(words.dictionary)
        self._step_count = 2 * len(self._numbers) + 2
        steps = 2 * words.indices.to_numpy().astype(np.int64)
        steps[len(steps) - len(pauses) :] += pauses

        # "in on" is no multiword.
        says_something = np.diff(offsets_of(~np.isin(steps // 2, self.numbers(list(function_words))))[offsets]) > 0
        lemma = np.flatnonzero(says_something & (np.diff(offsets) > 1))
        node = steps[offsets[lemma]] // 2
        self._heads = np.bincount(node, minlength=len(self._numbers) + 1) > 0
        self._levels: list[_Level] = []
        while len(lemma):
            at = offsets[lemma] + len(self._levels) + 1
            edges, node = np.unique(node * self._step_count + steps[at], return_inverse=True)
            ends = at + 1 == offsets[lemma + 1]
            self._levels.append(_Level(edges, np.full(len(edges), -1)))
            self._levels[-1].lemma[node[ends]] = lemma[ends]
            lemma, node = lemma[~ends], node[~ends]

    def numbers(self, forms: list[str]) -> np.ndarray:
        """Each form's number among the multiwords' words. All other forms share one more."""
        return np.array([self._numbers.get(form, len(self._numbers)) for form in forms], np.int64)

    def find(
        self, word: np.ndarray, base: np.ndarray, joins: np.ndarray, paused: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first token, length and index into `lemmas` of each multiword, leftmost and longest first.

        `word` and `base` number each token and its base form; `joins` and `paused` say whether it can go on from the
        one before, and whether punctuation parts them. The first or the last token of a multiword may be inflected.
        """
        joins = np.append(joins, False)
        lengths, lemmas = np.zeros(len(word), np.int64), np.full(len(word), -1)
        plain, inflected = np.flatnonzero(self._heads[word]), np.flatnonzero(self._heads[base] & (base != word))
        first, node = np.append(inflected, plain), np.append(base[inflected], word[plain])
        as_written = np.arange(len(first)) >= len(inflected)
        for length, level in enumerate(self._levels, 2):
            goes_on = (node >= 0) & joins[np.minimum(first + length - 1, len(word))]
            first, node, as_written = first[goes_on], node[goes_on], as_written[goes_on]
            if not len(first):
                break
            last = first + length - 1
            parent = node * self._step_count + paused[last]
            node = _child(level, parent + 2 * word[last])
            varies = as_written & (base[last] != word[last])
            readings = (
                (first[~as_written], node[~as_written]),
                (first[varies], _child(level, parent[varies] + 2 * base[last[varies]])),
                (first[as_written], node[as_written]),
            )
            for start, reached in readings:  # a later one wins, as does a longer
                whole = (reached >= 0) & (level.lemma[reached] >= 0)
                lengths[start[whole]], lemmas[start[whole]] = length, level.lemma[reached[whole]]
        first = _leftmost(np.flatnonzero(lengths), lengths)
        return first, lengths[first], lemmas[first]


def _child(level: _Level, edges: np.ndarray) -> np.ndarray:
    node = np.searchsorted(level.edges, edges)
    return np.where(level.edges.take(node, mode="clip") == edges, node, -1)


def _leftmost(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    kept, free = [], 0
    for first, length in zip(firsts.tolist(), lengths[firsts].tolist(), strict=True):
        if first >= free:
            kept.append(first)
            free = first + length
    return np.array(kept, np.int64)


def _keys_and_pauses(lemmas: list[str]) -> tuple[list[str], np.ndarray]:
    """The key of each lemma that has tokens, and for all their tokens whether a pause comes before."""
    tokens = cut(" ".join(lemmas))
    bounds = np.unique(np.searchsorted(tokens.start, offsets_of([len(lemma) + 1 for lemma in lemmas]))).tolist()
    forms = np.array(list(map(fold, tokens.written)), object)[tokens.token].tolist()
    return ["_".join(forms[start:end]) for start, end in pairwise(bounds)], tokens.after_pause
