"""Finding a lexicon's multiwords in a run of tokens."""

from collections.abc import Callable, Sequence

import numpy as np

_MULTIPLIER = 1_000_003


class Multiwords:
    """Proposes matches by a rolling hash of base forms, then checks their spelling."""

    def __init__(self, phrases: Sequence[list[str]], base: Callable[[str], str]) -> None:
        self._base = base
        self._lemmas = {"_".join(parts) for parts in phrases}
        # The hashes of phrases, and of the openings of longer ones, by length. They hold in this process only.
        self._whole: dict[int, np.ndarray] = {}
        self._known: dict[int, np.ndarray] = {}
        going_on = list(phrases)
        hashes = np.zeros(len(phrases), np.int64)
        for length in range(1, max(map(len, phrases), default=0) + 1):
            hashes = hashes * _MULTIPLIER + self._hash([parts[length - 1] for parts in going_on])
            ends = np.array([len(parts) == length for parts in going_on])
            self._known[length] = np.unique(hashes)
            self._whole[length] = np.isin(self._known[length], hashes[ends])
            going_on, hashes = [parts for parts in going_on if len(parts) > length], hashes[~ends]

    def _hash(self, forms: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(hash, map(self._base, forms)), np.int64, len(forms))

    def find(self, forms: list[str], form: np.ndarray, joins: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The first token, length and lemma of each multiword, leftmost and longest first.

        Token i is forms[form[i]], and joins[i] says that no punctuation parts it from the one before. The first or the
        last token of a multiword may be inflected.
        """
        firsts, lengths, lemmas, free = [], [], [], 0
        for first, shorter in sorted(self._propose(self._hash(forms)[form], joins)) if self._lemmas else ():
            if first < free:
                continue
            head, *middle, tail = map(forms.__getitem__, form[first : first - shorter].tolist())
            inner = "_".join(("", *middle, ""))
            if (
                (lemma := head + inner + tail) in self._lemmas
                or (lemma := head + inner + self._base(tail)) in self._lemmas
                or (lemma := self._base(head) + inner + tail) in self._lemmas
            ):
                firsts.append(first)
                lengths.append(-shorter)
                lemmas.append(lemma)
                free = first - shorter
        return np.array(firsts, np.int64), np.array(lengths, np.int64), lemmas

    def _propose(self, token_hashes: np.ndarray, joins: np.ndarray) -> list[tuple[int, int]]:
        """(first token, minus the length) of each run that hashes like a phrase."""
        joins = np.append(joins, False)
        firsts, hashes = np.arange(len(token_hashes)), token_hashes
        proposed: list[tuple[int, int]] = []
        for length in range(2, len(self._known) + 1):
            goes_on = joins[firsts + length - 1]
            firsts = firsts[goes_on]
            hashes = hashes[goes_on] * _MULTIPLIER + token_hashes[firsts + length - 1]
            slots = np.searchsorted(self._known[length], hashes) % len(self._known[length])
            known = self._known[length][slots] == hashes
            proposed += [(first, -length) for first in firsts[known & self._whole[length][slots]].tolist()]
            firsts, hashes = firsts[known], hashes[known]
            if not len(firsts):
                break
        return proposed
