"""What the two sources of senses share: finding a word's candidates, and scoring them in context."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from senselib.maths.contexts import evidence, softmax
from senselib.maths.vectors import offsets_of, spans
from senselib.model.space import Targets, WordSpace

NO_SENSES = np.empty(0, np.int64)


@dataclass(frozen=True)
class Scores:
    """Target i has the candidates senses[offsets[i]:offsets[i + 1]], which are rows of their source."""

    offsets: np.ndarray
    senses: np.ndarray
    probabilities: np.ndarray

    def best(self) -> np.ndarray:
        """The position of each target's likeliest candidate. Every target must have one."""
        sizes = np.diff(self.offsets)
        peaks = np.repeat(np.maximum.reduceat(self.probabilities, self.offsets[:-1]), sizes)
        at_peak = np.flatnonzero(self.probabilities == peaks)
        return at_peak[np.searchsorted(at_peak, self.offsets[:-1])]


class SenseSource(ABC):
    """Senses in rows, with those of one key together."""

    def __init__(self, space: WordSpace, table: pa.Table, profiles: np.ndarray) -> None:
        self.space = space
        self.sense_ids: pa.Array = table["sense_id"].combine_chunks()
        self.lemmas: pa.Array = table["lemma"].combine_chunks()
        self.weights: np.ndarray = table["weight"].to_numpy()
        self.profiles = profiles
        keys = table["key"].combine_chunks().dictionary_encode()
        self._order = np.argsort(keys.indices.to_numpy(), kind="stable")
        self._offsets = offsets_of(np.bincount(keys.indices.to_numpy(), minlength=len(keys.dictionary)))
        self._numbers = {key: number for number, key in enumerate(keys.dictionary.to_pylist())}
        self.candidates = lru_cache(200_000)(self._candidates)

    def senses_of(self, key: str) -> np.ndarray:
        number = self._numbers.get(key)
        return NO_SENSES if number is None else self._order[self._offsets[number] : self._offsets[number + 1]]

    @abstractmethod
    def _candidates(self, key: str, lemma: str | None, pos: str | None) -> np.ndarray:
        """The senses that a word of a text may have; or those of the caller's `lemma`, whose key this is."""

    @abstractmethod
    def _log_priors(self, targets: Targets, target: np.ndarray, senses: np.ndarray) -> np.ndarray:
        """For each pair of target and candidate, its score before the context's words are compared."""

    def _found(self, targets: Targets) -> tuple[list[np.ndarray], np.ndarray]:
        used, key = np.unique(targets.key, return_inverse=True)
        return [self.candidates(targets.keys[at], targets.lemma, targets.pos) for at in used.tolist()], key

    def ambiguous(self, targets: Targets) -> Targets:
        found, key = self._found(targets)
        return targets.select(np.array([len(senses) > 1 for senses in found], bool)[key])

    def score(self, targets: Targets, prior_weight: float = 1) -> Scores:
        found, key = self._found(targets)
        sizes = np.array([len(senses) for senses in found], np.int64)
        senses = np.concatenate([NO_SENSES, *found])[spans(offsets_of(sizes)[key], sizes[key])]
        offsets = offsets_of(sizes[key])
        scores = prior_weight * self._log_priors(targets, np.repeat(np.arange(len(key)), sizes[key]), senses)
        scores = scores + evidence(self.space.contexts(targets), self.profiles, offsets, senses)
        return Scores(offsets, senses, softmax(scores, offsets))
