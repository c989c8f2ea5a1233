"""The topics of a model: their posterior for a text, and each word's vector in each of them."""

from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy import sparse

from senselib.match.candidates import Candidates
from senselib.maths import lda
from senselib.maths.contexts import WIDE
from senselib.store.arrays import to_matrix
from senselib.store.tables import LazyMatrix, shared_property
from senselib.vectors.space import Doc, WordSpace


class TopicSpace:
    """Topics are numbered here by their place in the `topics` table, since dropped ones leave gaps in `topic`."""

    def __init__(self, space: WordSpace, from_column: bool) -> None:
        self.space, self.tables = space, space.tables
        table = self.tables.read("topics", ["topic", "name"])
        self.topics: np.ndarray = table["topic"].to_numpy()
        self.names: list[str] = table["name"].to_pylist()
        self._numbers = {name: at for at, name in enumerate(self.names) if name and from_column}

    @shared_property
    def _weights(self) -> np.ndarray:
        """(V, K): p(word | topic) for each word of the space, or zeros."""
        table, weights = self.tables.read("topic_model"), np.zeros((len(self.space.words) + 1, len(self.topics)), "f4")
        weights[self._rows_of(table["word"])] = to_matrix(table["weights"], len(self.topics))
        return weights[:-1]

    @shared_property
    def _telling(self) -> np.ndarray:
        """For each word and last for none: its row, or -1 if the topics know nothing of it."""
        return np.append(np.where(self._weights.any(axis=1), np.arange(len(self._weights)), -1), -1).astype(np.int32)

    def _rows_of(self, words: pa.ChunkedArray) -> np.ndarray:
        distinct = words.combine_chunks().dictionary_encode()
        return np.array(list(map(self.space.index.row_of_key, distinct.dictionary.to_pylist())), int)[distinct.indices]

    def of_parts(self, doc: Doc) -> np.ndarray:
        """p(topic | part), shape (parts, K)."""
        return self._posteriors(doc, doc.tokens.offsets[:-1], doc.tokens.offsets[1:], doc.part_texts)

    def around(self, doc: Doc, found: Candidates) -> np.ndarray:
        """p(topic | the words around each span), shape (t, K)."""
        start, end, part_start, part_end = found["tokens"].T
        return self._posteriors(doc, np.maximum(part_start, start - WIDE), np.minimum(part_end, end + WIDE), found.text)

    def of_stretches(self, doc: Doc, found: Candidates) -> np.ndarray:
        """Much as `around`, and quicker for many spans: the text is cut into stretches, and each is read once."""
        start, _, part_start, part_end = found["tokens"].T
        firsts = start - (start - part_start) % WIDE
        firsts, some, stretch = np.unique(firsts, return_index=True, return_inverse=True)
        lasts = np.minimum(part_end[some], firsts + WIDE)
        firsts = np.maximum(part_start[some], lasts - WIDE)  # a text's last stretch may be a word or two
        return self._posteriors(doc, firsts, lasts, found.text[some])[stretch]

    def _posteriors(self, doc: Doc, starts: np.ndarray, ends: np.ndarray, text: np.ndarray) -> np.ndarray:
        """A text whose column names a topic has that topic. One with no telling word has all topics alike."""
        known = np.array([self._numbers.get(doc.topics[row] or "", -1) for row in text.tolist()], np.int64)
        low, high = starts.min(initial=len(doc.rows)), ends.max(initial=0)
        rows = self._telling[doc.rows[low:high]]
        posteriors = lda.posteriors(self._weights, rows, starts - low, np.where(known < 0, ends, starts) - low)
        posteriors[known >= 0, known[known >= 0]] = 1
        posteriors[~posteriors.any(axis=1)] = 1 / len(self.topics)
        return posteriors

    @shared_property
    def slots(self) -> np.ndarray:
        """(V, K): the row in `topic_vectors` of each word in each topic, or -1."""
        table = self.tables.read("topic_vectors", ["word", "topic"])
        slots = np.full((len(self.space.words) + 1, len(self.topics)), -1, np.int32)
        slots[self._rows_of(table["word"]), np.searchsorted(self.topics, table["topic"].to_numpy())] = range(len(table))
        return slots[:-1]

    @cached_property
    def _vectors(self) -> LazyMatrix:
        return LazyMatrix(self.tables, "topic_vectors", "vector")

    def word_vectors(self, row: int) -> np.ndarray:
        """(K, d): a word's vector in each topic, or its global vector where it has none."""
        return np.where(self.slots[row, :, None] >= 0, self._vectors[self.slots[row]], self.space.vectors[row])

    def sum_vectors(self, bags: sparse.csr_matrix, posteriors: np.ndarray) -> np.ndarray:
        """(texts, d): the sum of all topic vectors, each by bags[text, word] x posteriors[text, topic]."""
        vectors, slots = self._vectors.whole(), self.slots
        sums, step = np.empty((bags.shape[0], vectors.shape[1]), np.float32), max(1, 20_000 // len(self.topics))
        for first in range(0, len(sums), step):
            part = bags[first : first + step]
            part.sum_duplicates()
            text = part.tocoo().row
            shares, slot = part.data[:, None] * posteriors[first + text], slots[part.indices]
            entry, topic = np.nonzero(slot >= 0)
            own = sparse.csr_matrix(
                (shares[entry, topic], (text[entry], slot[entry, topic])), (part.shape[0], len(vectors))
            )
            part.data = (shares * (slot < 0)).sum(axis=1)
            sums[first : first + step] = own @ vectors + part @ self.space.vectors.with_rows(part.indices)
        return sums
