"""The model's words, and reading text as those words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from numbers import Integral

import numpy as np
import pyarrow as pa

from senselib.errors import InputError
from senselib.maths.contexts import WIDE, context_vectors
from senselib.maths.profiles import rarity, word_shares
from senselib.maths.vectors import offsets_of
from senselib.model.folder import ModelFolder, shared_property
from senselib.model.lazy import LazyMatrix
from senselib.text.analyzer import Analyzer, Tokens, as_text
from senselib.text.matching import WordIndex, token_rows
from senselib.text.tokens import key_of

_WORD_CHARACTER = re.compile(r"[^\W_]")
_MULTIWORD_TOKENS = 12  # the target, and the words at the window's edges, may be parts of longer ones


@dataclass(frozen=True)
class Reading:
    """Analysed texts."""

    texts: Sequence[str]
    tokens: Tokens
    rows: np.ndarray  # each token's word, or -1
    labels: Sequence[str | None]  # each text's value of the topic column
    notes: dict[str, np.ndarray] = field(default_factory=dict)  # what has been worked out for these tokens

    @cached_property
    def has_capitals(self) -> np.ndarray:
        """For each text."""
        return np.diff(offsets_of(self.tokens.capital)[self.tokens.offsets]) > 0

    def targets_at(self, text: np.ndarray, start: np.ndarray, end: np.ndarray) -> "Targets":
        """The tokens that spans of code points touch."""
        owner = np.repeat(np.arange(len(self.texts)), np.diff(self.tokens.offsets)) << 32
        first = np.searchsorted(owner + self.tokens.end, (text << 32) + start, "right")
        last = np.searchsorted(owner + self.tokens.start, (text << 32) + end)
        return Targets(self, first, last, text, np.column_stack([start, end]), [], np.zeros_like(text))


@dataclass(frozen=True)
class Targets:
    """Words to be disambiguated. Arrays have one entry for each."""

    reading: Reading
    start: np.ndarray  # first token
    end: np.ndarray
    text: np.ndarray
    spans: np.ndarray  # (t, 2): start and end in code points
    keys: list[str]
    key: np.ndarray  # index into `keys`: the word as it stands, or the lemma that the caller named
    lemma: str | None = None  # as the caller spelt it
    pos: str | None = None

    @property
    def places(self) -> np.ndarray:
        offsets = self.reading.tokens.offsets
        return np.stack([self.start, self.end, offsets[self.text], offsets[self.text + 1]], axis=1)

    def select(self, which: np.ndarray | slice) -> "Targets":
        return replace(self, **{name: getattr(self, name)[which] for name in ("start", "end", "text", "spans", "key")})


class WordSpace:
    """The `words` table and the analyzer. Each part is read when first needed."""

    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder
        self.language: str = folder.manifest["settings"]["text"]["language"]

    @shared_property
    def analyzer(self) -> Analyzer:
        text = self.folder.manifest["settings"]["text"]
        return Analyzer.from_keys(self.folder.read("keys"), self.language, text["lemmatise"], text["multiwords"])

    @cached_property
    def _table(self) -> pa.Table:
        return self.folder.read("words", ["word", "count"])

    @cached_property
    def words(self) -> list[str]:
        return self._table["word"].to_numpy().tolist()

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self._table["word"])

    @cached_property
    def vectors(self) -> LazyMatrix:
        """(V, d), scaled to unit length."""
        return LazyMatrix(self.folder, "words", "vector", self.folder.dimensions, unit_rows=True)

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
        reading = self.read([word])
        return int(reading.rows[0]) if np.count_nonzero(reading.tokens.length) == 1 else -1

    def read(self, texts: Sequence[str], labels: Sequence[str | None] | None = None) -> Reading:
        tokens = self.analyzer.tokens(texts)
        return Reading(texts, tokens, token_rows(tokens, self.analyzer, self.index), labels or [None] * len(texts))

    def contexts(self, targets: Targets) -> np.ndarray:
        """(2, t, d): the unit near and wide context of each target."""
        rows, places = targets.reading.rows, targets.places
        seen = rows[max(0, places[0, 0] - WIDE) : places[:, 1].max() + WIDE] if len(places) else rows[:0]
        return context_vectors(self.vectors.holding(seen), self.rarities, rows, places)

    def every_word(self, reading: Reading) -> Targets:
        tokens = reading.tokens
        start = np.flatnonzero(tokens.length)
        key = np.where(tokens.multiword < 0, tokens.form, tokens.multiword)[start]
        text = np.searchsorted(tokens.offsets, start, "right") - 1
        end = start + tokens.length[start]
        spans = np.column_stack([tokens.start[start], tokens.end[end - 1]])
        return Targets(reading, start, end, text, spans, tokens.forms, key)

    def target(
        self, tokens: Sequence[str], index: int, lemma: str | None = None, pos: str | None = None, alone: bool = False
    ) -> Targets:
        """The caller's token as a target: with the multiword that it is part of, unless `alone` or `lemma` is given."""
        if isinstance(tokens, str):
            raise InputError("`tokens` must be a list of strings, not one string. Split the text first.")
        if not isinstance(index, Integral):
            raise InputError(f"`index` is {index!r}. Give the word's position among the tokens, as a number.")
        if not -len(tokens) <= index < len(tokens):
            raise IndexError(f"index {index} is outside the {len(tokens)} tokens")
        tokens, index = _window(tokens, index % len(tokens))
        reading = self.read([as_text(tokens)])
        found, bounds = reading.tokens, offsets_of([len(token or "") + 1 for token in tokens[: index + 1]])
        start, end = np.searchsorted(found.start, bounds[-2:]).tolist()
        if end - start > 1 and found.forms[found.form[end - 1]].startswith("'"):
            end -= 1  # "bank's"
        key = "_".join(found.forms[form] for form in found.form[start:end])
        if start < end and found.multiword[start] >= 0 and lemma is None:
            first = start - int(np.argmax(found.length[start::-1] > 0))
            last = first + int(found.length[first])
            if (first, last) == (start, end) or (last >= end and not alone):
                start, end, key = first, last, found.forms[found.multiword[first]]
        elif start < end and lemma is not None:
            key = key_of(lemma)
        one = slice(0, int(start < end))  # punctuation is no target
        start, end, zero = np.array([start])[one], np.array([end])[one], np.zeros(1, np.int64)[one]
        spans = np.column_stack([found.start[start], found.end[end - 1]])
        return Targets(reading, start, end, zero, spans, [key], zero, lemma, pos)

    def find(self, word: str, context: str) -> Targets:
        """The first use of `word` in a text, in any inflection. If there is none, the word is put at the text's end."""
        tokens, base = self.read([context]).tokens, self.analyzer.base
        wanted, bases = list(map(base, key_of(word).split("_"))), [base(tokens.forms[form]) for form in tokens.form]
        for at in range(len(bases)):
            if bases[at : at + len(wanted)] == wanted:
                start, end = tokens.start[at], tokens.end[at + len(wanted) - 1]
                return self.target([context[:start], context[start:end], context[end:]], 1, alone=True)
        return self.target([f"{context},", word], 1)


def _window(tokens: Sequence[str], index: int) -> tuple[list[str], int]:
    """The caller's tokens as far as a context reaches, so that a call costs the same in a text of any length."""

    def reach(places: range) -> int:
        worded = (at for at in places if _WORD_CHARACTER.search(tokens[at] or ""))
        return next(islice(worded, WIDE + _MULTIWORD_TOKENS, None), places[-1])

    first, last = reach(range(index, -1, -1)), reach(range(index, len(tokens)))
    return [tokens[at] for at in range(first, last + 1)], index - first
