"""What the two sources of senses share: looking up the senses that a word may have."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pyarrow as pa

from senselib.maths.vectors import offsets_of, spans
from senselib.model.arrays import whole
from senselib.model.folder import shared_property
from senselib.model.mentions import Mentions
from senselib.model.space import Targets, WordSpace
from senselib.text.numbering import numbered

NO_SENSES = np.empty(0, np.int64)


class SenseSource(ABC):
    """Senses in rows, looked up by key."""

    def __init__(self, space: WordSpace, table: pa.Table) -> None:
        self.space, self.folder = space, space.folder
        self.sense_ids: pa.Array = whole(table["sense_id"])
        self.lemmas: pa.Array = whole(table["lemma"])
        self._keys = table["key"]
        self.candidates = lru_cache(200_000)(self._candidates)

    @property
    @abstractmethod
    def concept_ids(self) -> pa.Array:
        """Of each sense."""

    @abstractmethod
    def _candidates(self, key: str, lemma: str | None, pos: str | None) -> np.ndarray:
        """The senses that a word of a text may have; or those of the caller's `lemma`, whose key this is."""

    @shared_property
    def lemma_numbers(self) -> np.ndarray:
        """For each sense, the row of its lemma's first."""
        return first_rows(self.lemmas)

    @shared_property
    def _by_key(self) -> tuple[Mapping[str, int], np.ndarray, np.ndarray]:
        keys = self._keys.combine_chunks().dictionary_encode()
        numbers = keys.indices.to_numpy()
        offsets = offsets_of(np.bincount(numbers, minlength=len(keys.dictionary)))
        return numbered(keys.dictionary), offsets, np.argsort(numbers, kind="stable")

    def senses_of(self, key: str) -> np.ndarray:
        numbers, offsets, order = self._by_key
        number = numbers.get(key)
        return NO_SENSES if number is None else order[offsets[number] : offsets[number + 1]]

    def mentions(self, targets: Targets, least: int = 1) -> Mentions:
        """The targets that have `least` candidates or more."""
        used, key = np.unique(targets.key, return_inverse=True)
        found = [self.candidates(targets.keys[at], targets.lemma, targets.pos) for at in used.tolist()]
        sizes = np.array([len(senses) for senses in found], np.int64)
        kept = sizes[key] >= least
        key = key[kept]
        senses = np.concatenate([NO_SENSES, *found])[spans(offsets_of(sizes)[key], sizes[key])]
        offsets, unmarked = offsets_of(sizes[key]), np.zeros(len(senses), bool)
        terms = np.minimum.reduceat(self.lemma_numbers[senses], offsets[:-1])
        return Mentions(targets.select(kept), terms, offsets, senses, unmarked, unmarked)


def first_rows(values: pa.Array) -> np.ndarray:
    """For each value, the row where it first occurs."""
    numbers = values.dictionary_encode().indices.to_numpy()
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))[numbers]
