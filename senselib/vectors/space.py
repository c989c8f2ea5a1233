"""The model's words, and reading texts as those words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from senselib.match.candidates import Candidates, place
from senselib.maths.contexts import WIDE, context_vectors
from senselib.maths.profiles import rarity, word_shares
from senselib.maths.vectors import offsets_of
from senselib.settings import TextSettings
from senselib.store.tables import LazyMatrix, Tables
from senselib.text import english
from senselib.text.batches import Part, in_parts
from senselib.text.word_index import WordIndex
from senselib.vectors.analyzer import Analyzer, Tokens, WordRows

Topics = Sequence[str | None]  # each text's value of the topic column

_FREQUENT = 30_000  # words that `nearest_words` looks among


@dataclass(frozen=True)
class Doc:
    """Some of a batch of texts, analysed once. A text that is too long for one Doc is read in parts."""

    texts: Sequence[str]  # the whole batch
    topics: Topics
    parts: Sequence[Part]
    tokens: Tokens
    rows: np.ndarray  # each token's word, or -1
    lengths: np.ndarray  # the tokens in the word that starts at each

    @cached_property
    def part_texts(self) -> np.ndarray:
        return np.array([part.row for part in self.parts], np.int64)

    @cached_property
    def has_capitals(self) -> np.ndarray:
        """For each part."""
        return np.diff(offsets_of(self.tokens.capital)[self.tokens.offsets]) > 0

    @cached_property
    def verb_cues(self) -> np.ndarray:
        """For each distinct token: how strongly it foretells a verb, in English."""
        return np.array([english.VERB_CUES.get(token.lower().replace("’", "'"), 0) for token in self.tokens.written])

    def own(self, found: Candidates) -> Candidates:
        """The spans that start in these parts, each with its `part` and its `tokens`.

        Those are (t, 4): the span's first token and the one after its last, and the same for its part.
        """
        starts = place(self.part_texts, np.array([part.start for part in self.parts]))
        places = place(found.text, found.start)
        own = slice(*np.searchsorted(places, [starts[0], starts[-1] + len(self.parts[-1].text)]))
        found, part, offsets = found.take(own), np.searchsorted(starts, places[own], "right") - 1, self.tokens.offsets
        tokens = np.column_stack([*self.tokens.within(found), offsets[part], offsets[part + 1]])
        return found.assign(part=part, tokens=tokens)

    def words(self) -> Candidates:
        """The spans that have a vector, each with its `word`."""
        first, tokens = np.flatnonzero(self.rows >= 0), self.tokens
        text, start = np.divmod(tokens.start[first], 1 << 32)
        end = tokens.end[first + self.lengths[first] - 1] - place(text, 0)
        return Candidates.at(text, start, end, word=self.rows[first])


class WordSpace:
    """The `words` table and the analyzer. Each part is read when first needed."""

    def __init__(self, tables: Tables, settings: TextSettings) -> None:
        self.tables, self.language, self.analyzer = tables, settings.language, Analyzer(tables, settings)

    @cached_property
    def _table(self) -> pa.Table:
        return self.tables.read("words", ["word", "count"])

    @cached_property
    def words(self) -> list[str]:
        return self._table["word"].to_pylist()

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self._table["word"])

    @cached_property
    def _rows(self) -> WordRows:
        return WordRows(self.analyzer, self.index)

    @cached_property
    def vectors(self) -> LazyMatrix:
        """(V, d), scaled to unit length."""
        return LazyMatrix(self.tables, "words", "vector", unit_rows=True)

    @cached_property
    def shares(self) -> np.ndarray:
        counts = self._table["count"]
        return word_shares(None if counts.null_count else counts.to_numpy(), len(counts))

    @cached_property
    def rarities(self) -> np.ndarray:
        return rarity(self.shares)

    def row_of(self, word: str) -> int:
        """The row of a word as written, else as the analyzer reads it, or -1."""
        if (row := self.index.find(word)) >= 0:
            return row
        doc = self.doc([word])
        return int(doc.rows[0]) if np.count_nonzero(doc.tokens.length) == 1 else -1

    def docs(
        self, texts: Sequence[str], topics: Topics | None = None, found: Candidates | None = None
    ) -> Iterator[Doc]:
        """A bounded amount of text at a time. If the matches have been `found`, only the texts that have any."""
        rows = range(len(texts)) if found is None else np.unique(found.text).tolist()
        for parts in in_parts(texts[row] for row in rows):
            yield self._doc(texts, topics, [part._replace(row=rows[part.row]) for part in parts], found)

    def doc(self, texts: Sequence[str], topics: Topics | None = None, matches: Candidates | None = None) -> Doc:
        """Short texts, whole."""
        return self._doc(texts, topics, [Part(row, 0, text) for row, text in enumerate(texts)], matches)

    def _doc(self, texts: Sequence[str], topics: Topics | None, parts: list[Part], matches: Candidates | None) -> Doc:
        tokens = self.analyzer.tokens(parts, matches)
        return Doc(texts, topics or [None] * len(texts), parts, tokens, *self._rows.of(tokens))

    def contexts(self, doc: Doc, found: Candidates) -> np.ndarray:
        """(2, t, d): the unit near and wide context of each of the Doc's `own` spans."""
        places = found["tokens"]
        seen = doc.rows[max(0, places[0, 0] - WIDE) : places[:, 1].max() + WIDE] if len(places) else doc.rows[:0]
        return context_vectors(self.vectors.with_rows(seen), self.rarities, doc.rows, places)

    def nearest_words(self, vectors: np.ndarray, count: int, but: list[str]) -> list[list[str]]:
        """For each vector, the nearest of the most frequent words. Rarer ones are mostly noise to a reader."""
        matrix = self.vectors.with_rows(np.arange(min(_FREQUENT, len(self.words))))[:_FREQUENT]
        nearest = np.empty((len(vectors), min(count + 1, len(matrix))), np.int64)
        for first in range(0, len(vectors), 256):
            cosines = vectors[first : first + 256].astype(np.float32) @ matrix.T
            for rank in range(nearest.shape[1]):  # for so few, faster than partitioning
                nearest[first : first + 256, rank] = best = cosines.argmax(axis=1)
                cosines[np.arange(len(best)), best] = -np.inf
        return [
            [self.words[row] for row in rows if self.words[row] != own][:count] if vector.any() else []
            for rows, own, vector in zip(nearest.tolist(), but, vectors, strict=True)
        ]
