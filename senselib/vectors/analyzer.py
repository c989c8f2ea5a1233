"""The one analyzer that serves training and linking: tokens, base forms, multiwords and sentences.

Python sees each distinct token once; the work for each token is done on arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from senselib.match.candidates import Candidates, place
from senselib.match.finder import Finder
from senselib.maths.vectors import offsets_of, spans
from senselib.settings import TextSettings
from senselib.store.arrays import whole
from senselib.store.tables import Tables, shared_property
from senselib.text.batches import Part
from senselib.text.languages import language_of
from senselib.text.markup import unmarked
from senselib.text.tokens import cut, fold
from senselib.text.word_index import WordIndex

REVISION = 3  # of the words that training gets from the same text and labels
MAX_SENTENCE_WORDS = 1_000  # a longer sentence is cut up, because gensim ignores words past its own limit
_CACHED = 400_000
_LONGEST_WORD = 100  # letters. A longer run, such as a Chinese paragraph, has no base form.


@dataclass(frozen=True)
class Tokens:
    """The tokens of several texts or parts of them, end to end and without punctuation."""

    written: list[str]  # the distinct ones
    offsets: np.ndarray  # part i has the tokens offsets[i]:offsets[i + 1]
    token: np.ndarray  # this and the rest have an entry for each token: its index into `written`
    start: np.ndarray  # this and `end` are `place`s
    end: np.ndarray
    capital: np.ndarray  # it starts with a capital letter
    after_stop: np.ndarray  # it is the first of a sentence
    after_line: np.ndarray  # it is the first of a line that is not merely a wrapped one
    after_hyphen: np.ndarray  # only a hyphen parts it from the one before; this has one more entry, for the end
    multiword: np.ndarray  # the label of the multiword that it is part of, or -1
    length: np.ndarray  # tokens in the word that starts here: 1, more for a multiword, 0 inside one

    def within(self, found: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """The first token that each span touches, and the one after its last."""
        first = np.searchsorted(self.end, place(found.text, found.start), "right")
        return first, np.searchsorted(self.start, place(found.text, found.end))

    @property
    def telling_capital(self) -> np.ndarray:
        return self.capital & ~self.after_stop & ~self.after_line


@dataclass(frozen=True)
class Sentences:
    """The words of several texts, as training sees them."""

    words: np.ndarray  # strings
    sentences: np.ndarray  # sentence i has words sentences[i]:sentences[i + 1]
    texts: np.ndarray  # text i has sentences texts[i]:texts[i + 1]


class Analyzer:
    """Turns text into the words of a model, by the network's `keys`, `labels` and `terms`, if it has any.

    A form that is not itself a key counts as its base form, and a match of a label of several tokens as one word.
    """

    def __init__(self, tables: Tables, settings: TextSettings) -> None:
        self.tables, self.settings, self.language = tables, settings, settings.language
        self.function_words = language_of(self.language).function_words
        self._word_of = lru_cache(_CACHED)(lambda written: self.word(fold(written)))

    @cached_property
    def _keys(self) -> tuple[frozenset[str], frozenset[str]]:
        """The keys of single words, and the names among them."""
        keys = self.tables.read("keys")
        keys = keys.filter(pc.invert(pc.match_substring(keys["key"], "_")))
        return frozenset(keys["key"].to_pylist()), frozenset(keys["key"].filter(keys["name"]).to_pylist())

    @property
    def names(self) -> frozenset[str]:
        """The keys that are always capitalised. The surname Banks must not stop "banks" from counting as "bank"."""
        return self._keys[1]

    @shared_property
    def _labels(self) -> pa.Table:
        return self.tables.read("labels", ["key"]).combine_chunks()

    @shared_property
    def _is_multiword(self) -> np.ndarray:
        """For each label, and last for any other number."""
        return np.append(np.asarray(pc.match_substring(self._labels["key"], "_")), False)

    @cached_property
    def _finder(self) -> Finder:
        index = self.tables.read("terms")
        return Finder(index.filter(self._is_multiword[index["label"].to_numpy()]), self.language)

    def base(self, form: str) -> str:
        known = self.language in SUPPORTED_LANGUAGES and len(form) <= _LONGEST_WORD and form.isalpha()
        return _base(form, self.language) if known else form

    def word(self, form: str) -> str:
        """The word that a folded form counts as, where no capital marks it as a name."""
        keys, names = self._keys
        if not self.settings.lemmatise:
            return form
        if form not in keys:
            return self.base(form)
        return self.base(form) if form in names and self.base(form) in keys else form

    def keys_of(self, labels: np.ndarray) -> list[str]:
        return whole(self._labels["key"]).take(labels).to_pylist()

    def multiwords_in(self, matches: Candidates) -> np.ndarray:
        """For each match of the finder, its most exact label that is a multiword, or -1."""
        labels = matches["label"]
        pairs = np.flatnonzero(self._is_multiword[labels.clip(max=len(self._is_multiword) - 1)])[::-1]
        found = np.full(len(matches), -1)
        found[matches.owners[pairs]] = labels[pairs]
        return found

    def tokens(self, parts: Sequence[Part], matches: Candidates | None = None) -> Tokens:
        """`matches` have the column `multiword`. Without them, the multiwords are looked for."""
        tokens = _tokens(parts)
        if matches is None:
            if not self._is_multiword.any():
                return tokens
            matches = self._finder.find_as_spelt([part.text for part in parts])
            rows, shifts = np.array([(part.row, part.start) for part in parts], np.int64).reshape(-1, 2)[matches.text].T
            matches = matches.assign(text=rows, start=matches.start + shifts, end=matches.end + shifts)
            matches = matches.assign(multiword=self.multiwords_in(matches))
        matches = Candidates.at(
            **{n: matches[n][matches["multiword"] >= 0] for n in ("text", "start", "end", "multiword")}
        )
        first, last = tokens.within(matches)
        several = np.flatnonzero(last - first > 1)
        kept = several[matches.take(several).longest()]
        first, lengths = first[kept], (last - first)[kept]
        inside = spans(first, lengths)
        tokens.multiword[inside] = np.repeat(matches["multiword"][kept], lengths)
        tokens.length[inside], tokens.length[first] = 0, lengths
        return replace(tokens, after_stop=tokens.after_stop & (tokens.length > 0))  # "Yahoo! Mail"

    def sentences(self, texts: Sequence[str]) -> Sentences:
        parts = [Part(row, 0, text) for row, text in enumerate(texts)]
        tokens = self.tokens(parts) if self.settings.multiwords else _tokens(parts)
        words = np.array(list(map(self._word_of, tokens.written)), object)[tokens.token]
        # A name is a word as it stands: "AIDS" is not "aid".
        forms = np.array([form if form in self.names else None for form in map(fold, tokens.written)], object)
        named = np.flatnonzero(tokens.telling_capital & forms.astype(bool)[tokens.token])
        words[named] = forms[tokens.token[named]]
        joined = np.flatnonzero(tokens.length > 1)
        words[joined] = self.keys_of(tokens.multiword[joined])

        kept = np.flatnonzero(tokens.length)
        opens, number = (tokens.after_stop | tokens.after_line)[kept], np.arange(len(kept))
        in_sentence = number - np.maximum.accumulate(np.where(opens, number, 0))
        starts = np.flatnonzero(in_sentence % MAX_SENTENCE_WORDS == 0)
        return Sentences(words[kept], np.append(starts, len(kept)), np.searchsorted(kept[starts], tokens.offsets))


class WordRows:
    """The rows of tokens among some words' vectors."""

    def __init__(self, analyzer: Analyzer, index: WordIndex) -> None:
        self._analyzer, self._index = analyzer, index
        self._of_written, self._of_name = lru_cache(_CACHED)(self._row), lru_cache(_CACHED)(self._name_row)

    def _row(self, written: str) -> int:
        form = fold(written)
        row = self._index.row_of_key(self._analyzer.word(form))
        row = row if row >= 0 else self._index.row_of_key(form)
        return row if row >= 0 else self._index.row_of_key(self._analyzer.base(form))

    def _name_row(self, written: str) -> int:
        row = self._index.row_of_key(form) if (form := fold(written)) in self._analyzer.names else -1
        return row if row >= 0 else self._of_written(written)

    def of(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """Each token's row or -1, and the tokens in the word that starts there.

        A multiword with a vector stands on its first token. One without leaves its parts.
        """
        rows = np.fromiter(map(self._of_written, tokens.written), np.int32, len(tokens.written))[tokens.token]
        named = np.flatnonzero(tokens.telling_capital)
        distinct, which = np.unique(tokens.token[named], return_inverse=True)
        rows[named] = np.array([self._of_name(tokens.written[at]) for at in distinct.tolist()], np.int32)[which]

        inside = np.flatnonzero(tokens.multiword >= 0)
        labels, which = np.unique(tokens.multiword[inside], return_inverse=True)
        joined = np.array(list(map(self._index.row_of_key, self._analyzer.keys_of(labels))), np.int32)[which]
        inside, joined, lengths = inside[joined >= 0], joined[joined >= 0], np.ones(len(rows), np.int64)
        lengths[inside] = tokens.length[inside]
        rows[inside] = np.where(lengths[inside] > 0, joined, -1)
        return rows, lengths


def _tokens(parts: Sequence[Part]) -> Tokens:
    found = cut(" ".join(unmarked(part.text) for part in parts))
    origins = offsets_of([len(part.text) + 1 for part in parts])
    offsets = np.searchsorted(found.start, origins)
    places = np.array([(part.row << 32) + part.start for part in parts], np.int64)
    shift, after_stop = np.repeat(places - origins[:-1], np.diff(offsets)), found.after_stop
    after_stop[offsets[offsets < len(after_stop)]] = True
    capital = np.array([token[0].isupper() for token in found.written], bool)[found.token]
    return Tokens(
        written=found.written,
        offsets=offsets,
        token=found.token,
        start=found.start + shift,
        end=found.end + shift,
        capital=capital,
        after_stop=after_stop,
        after_line=capital & (found.line_breaks > 0),
        after_hyphen=np.append(found.after_hyphen, False),
        multiword=np.full(len(shift), -1),
        length=np.ones(len(shift), np.int64),
    )


@lru_cache(_CACHED)
def _base(form: str, language: str) -> str:
    base = fold(simplemma.lemmatize(form, lang=language))
    return base if base.isalpha() else form
