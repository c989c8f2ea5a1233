"""The topics of a model: their posterior for a text, and each word's vector in each of them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from senselib.maths import lda
from senselib.maths.contexts import WIDE
from senselib.model.arrays import to_matrix
from senselib.model.folder import shared_property
from senselib.model.space import Reading, Targets, WordSpace
from senselib.text.matching import WordIndex, token_rows


class TopicSpace:
    """Topics are numbered here by their place in the `topics` table, since dropped ones leave gaps in `topic`."""

    def __init__(self, space: WordSpace) -> None:
        self.space, self.folder = space, space.folder
        table = self.folder.read("topics", ["topic", "name"])
        self.topics: np.ndarray = table["topic"].to_numpy()
        self.names: list[str] = table["name"].to_pylist()
        self._labels = {name: at for at, name in enumerate(self.names)} if self.folder.manifest["topic_column"] else {}

    @shared_property
    def _model(self) -> tuple[WordIndex, np.ndarray]:
        table = self.folder.read("topic_model")
        return WordIndex(table["word"].to_pylist()), to_matrix(table["weights"], len(self.topics))

    def of_texts(self, reading: Reading) -> np.ndarray:
        """p(topic | text), shape (texts, K)."""
        offsets = reading.tokens.offsets
        return self._posteriors(reading, offsets[:-1], offsets[1:], np.arange(len(offsets) - 1))

    def around(self, targets: Targets) -> np.ndarray:
        """p(topic | the words around each target), shape (targets, K)."""
        start, end, text_start, text_end = targets.places.T
        first, last = np.maximum(text_start, start - WIDE), np.minimum(text_end, end + WIDE)
        return self._posteriors(targets.reading, first, last, targets.text)

    def of_stretches(self, targets: Targets) -> np.ndarray:
        """Much as `around`, and quicker for many targets: the text is cut into stretches, and each is read once."""
        start, _, text_start, text_end = targets.places.T
        firsts = start - (start - text_start) % WIDE
        firsts, some, stretch = np.unique(firsts, return_index=True, return_inverse=True)
        lasts = np.minimum(text_end[some], firsts + WIDE)
        firsts = np.maximum(text_start[some], lasts - WIDE)  # a text's last stretch may be a word or two
        return self._posteriors(targets.reading, firsts, lasts, targets.text[some])[stretch]

    def _posteriors(self, reading: Reading, starts: np.ndarray, ends: np.ndarray, text: np.ndarray) -> np.ndarray:
        """A text whose label names a topic has that topic. One with no telling word has all topics alike."""
        index, weights = self._model
        if "topic_rows" not in reading.notes:
            reading.notes["topic_rows"] = token_rows(reading.tokens, self.space.analyzer, index)
        known = np.array([self._labels.get(label, -1) if label else -1 for label in reading.labels], np.int64)[text]
        posteriors = lda.posteriors(weights, reading.notes["topic_rows"], starts, np.where(known < 0, ends, starts))
        posteriors[known >= 0, known[known >= 0]] = 1
        posteriors[~posteriors.any(axis=1)] = 1 / len(self.topics)
        return posteriors

    @shared_property
    def _vectors(self) -> tuple[np.ndarray, np.ndarray, pa.Array]:
        """The topic vectors; the row among them (V, K) of each word in each topic, or -1; and their senses."""
        table = self.folder.read("topic_vectors", ["word", "topic", "sense_id", "vector"])
        words = pc.dictionary_encode(table["word"].combine_chunks())
        word = np.array([self.space.index.row_of_key(key) for key in words.dictionary.to_pylist()])[words.indices]
        slots = np.full((len(self.space.words) + 1, len(self.topics)), -1, np.int32)
        slots[word, np.searchsorted(self.topics, table["topic"].to_numpy())] = np.arange(len(table))
        return self.folder.vectors(table), slots[:-1], table["sense_id"].combine_chunks()

    def senses_by_topic(self, row: int) -> list[str | None]:
        _, slots, sense_ids = self._vectors
        return sense_ids.take(pa.array(slots[row], mask=slots[row] < 0)).to_pylist()

    def word_vectors(self, row: int) -> np.ndarray:
        """(K, d): a word's vector in each topic, or its global vector where it has none."""
        vectors, slots, _ = self._vectors
        return np.where(slots[row, :, None] >= 0, vectors[slots[row]], self.space.vectors[row])

    def sum_vectors(self, bags: sparse.csr_matrix, posteriors: np.ndarray) -> np.ndarray:
        """(texts, d): the sum of all topic vectors, each by bags[text, word] x posteriors[text, topic]."""
        vectors, slots, _ = self._vectors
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
            sums[first : first + step] = own @ vectors + part @ self.space.vectors.holding(part.indices)
        return sums
