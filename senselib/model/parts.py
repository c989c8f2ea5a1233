"""The parts of a model, each loaded when first needed."""

import os
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.model.candidates import SenseSource
from senselib.model.folder import ModelFolder, shared_property
from senselib.model.induced_senses import InducedSenses
from senselib.model.lazy import LazyMatrix
from senselib.model.network_senses import NetworkSenses
from senselib.model.pins import Pins
from senselib.model.schema import NETWORK, TABLES, TOPICS
from senselib.model.space import WordSpace
from senselib.model.terms import Terms
from senselib.model.topic_space import TopicSpace
from senselib.storage import Location
from senselib.text.tokens import key_of


class Parts:
    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder
        self.space = WordSpace(folder)

    def __reduce__(self) -> tuple:
        return Parts, (self.folder,)

    @classmethod
    def open(cls, place: str | os.PathLike[str] | Location) -> "Parts":
        return cls(ModelFolder(Location.of(place)))

    @cached_property
    def network(self) -> NetworkSenses:
        self.folder.choose_source(NETWORK)
        return NetworkSenses(self.space)

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.network)

    @cached_property
    def pins(self) -> Pins:
        return Pins(self.folder)

    @cached_property
    def topics(self) -> TopicSpace:
        self.folder.choose_source(TOPICS)
        return TopicSpace(self.space)

    @cached_property
    def induced(self) -> InducedSenses:
        return InducedSenses(self.topics, self.senses)

    def source(self, name: str | None) -> SenseSource:
        return self.network if self.folder.choose_source(name) == NETWORK else self.induced

    @shared_property
    def senses(self) -> pa.Table:
        """The `senses` table without its vectors."""
        return self.folder.read(
            "senses", [name for name in TABLES["senses"].names if name != "vector"]
        ).combine_chunks()

    @cached_property
    def sense_vectors(self) -> LazyMatrix:
        """In the order of `senses`."""
        return LazyMatrix(self.folder, "senses", "vector", self.folder.dimensions)

    def sense_rows(self, sense_ids: list[str]) -> np.ndarray:
        try:
            return np.array([self._rows[sense_id] for sense_id in sense_ids], np.int64)
        except KeyError as error:
            raise InputError(f"The model has no sense {error}. `senses(word)` lists a word's sense ids.") from None

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {sense_id: row for row, sense_id in enumerate(self.senses["sense_id"].to_pylist())}

    def rows_of_word(self, word: str) -> np.ndarray:
        """Rows of `senses` for a word, or else for its base form: by source, the heaviest first."""
        analyzer, found = self.space.analyzer, [np.empty(0, np.int64)]
        tokens, key = analyzer.tokens([word]), key_of(word)
        whole = (
            [tokens.forms[tokens.multiword[0]]] if len(tokens.form) > 1 and tokens.length[0] == len(tokens.form) else []
        )
        keys = list(dict.fromkeys([key, analyzer.base(key), *whole]))
        # Arrow cannot hold half a character, and no key has one.
        wanted = pa.array([key.encode(errors="replace") for key in keys], pa.string())
        places = pc.index_in(self.senses["key"], wanted).fill_null(-1).to_numpy()
        spelt = np.flatnonzero(places >= 0)
        spelt = spelt[np.argsort(-self.senses["weight"].to_numpy()[spelt], kind="stable")]
        for source in self.folder.sources:
            own = spelt[self.senses["source"].take(spelt).to_numpy() == source]
            # A name such as Banks does not hide the common word.
            found += [own[places[own] == at] for at in np.unique(places[own])[: 2 if key in analyzer.names else 1]]
        return np.concatenate(found)

    def nearest_words(self, vector: np.ndarray, count: int, but: str) -> list[str]:
        return self.nearest_words_of(vector[None], count, [but])[0]

    def nearest_words_of(self, vectors: np.ndarray, count: int, but: list[str], among: int = 30_000) -> list[list[str]]:
        """For each vector, the nearest of the `among` most frequent words. Rarer ones are mostly noise to a reader."""
        words = self.space.words
        matrix = self.space.vectors.holding(np.arange(min(among, len(words))))[:among]
        nearest = np.empty((len(vectors), min(count + 1, len(matrix))), np.int64)
        for first in range(0, len(vectors), 256):
            cosines = vectors[first : first + 256].astype(np.float32) @ matrix.T
            for place in range(nearest.shape[1]):  # for so few, faster than partitioning
                nearest[first : first + 256, place] = best = cosines.argmax(axis=1)
                cosines[np.arange(len(best)), best] = -np.inf
        return [
            [words[row] for row in rows if words[row] != own][:count] if vector.any() else []
            for rows, own, vector in zip(nearest.tolist(), but, vectors, strict=True)
        ]
