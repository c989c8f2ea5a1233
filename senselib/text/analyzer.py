"""The one analyzer that serves building and tagging: tokens, base forms, multiwords and sentences.

Python sees each distinct whitespace-separated chunk once; the work for each token is done on arrays.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import simplemma

from senselib.maths.vectors import offsets_of, spans
from senselib.text import english
from senselib.text.multiwords import Multiwords
from senselib.text.tokens import PUNCTUATION, SENTENCE_ENDS, TOKEN, fold

MAX_SENTENCE_WORDS = 1_000  # a longer sentence is cut up, because gensim ignores words past its own limit
_CACHED = 400_000
_GROUP_CHARACTERS = 8_000_000
_WORD, _PAUSE, _STOP = range(3)
_IS_SPACE = np.array([chr(point).isspace() for point in range(0x3002)])  # no higher code point is a space


@dataclass(frozen=True)
class Tokens:
    """The tokens of several texts, end to end and without punctuation. Arrays have one entry for each token."""

    forms: list[str]  # the distinct folded tokens and multiword lemmas
    form: np.ndarray  # index into `forms`
    multiword: np.ndarray  # index into `forms` of the multiword that the token is part of, or -1
    length: np.ndarray  # tokens in the word that starts here: 1, more for a multiword, 0 inside one
    start: np.ndarray  # code points into the token's own text
    end: np.ndarray
    capital: np.ndarray  # starts with a capital letter
    after_stop: np.ndarray  # first in its text, or after a full stop
    after_line: np.ndarray  # first on a line that is not merely a wrapped one
    offsets: np.ndarray  # text i has tokens offsets[i]:offsets[i + 1]


@dataclass(frozen=True)
class Words:
    """The words of several texts, as training sees them."""

    words: np.ndarray  # strings
    sentences: np.ndarray  # sentence i has words sentences[i]:sentences[i + 1]
    texts: np.ndarray  # text i has sentences texts[i]:texts[i + 1]


class Analyzer:
    """Turns text into the words of a model.

    `lemmas` are the keys of the network's lemmas. With `lemmatise`, a form that is not itself a lemma becomes its base
    form; with `multiwords`, a run of tokens that spells a lemma becomes one word. `names` are the lemmas that are
    always capitalised: the surname Banks must not stop "banks" from counting as "bank".
    """

    def __init__(
        self,
        language: str,
        lemmas: Iterable[str] = (),
        lemmatise: bool = True,
        multiwords: bool = True,
        names: Iterable[str] = (),
    ) -> None:
        self.language = language
        self.lemmas = frozenset(lemmas)
        self.names = frozenset(names)
        self.lemmatise = lemmatise
        self.multiwords = multiwords
        self.function_words = english.FUNCTION_WORDS if language == "en" else frozenset()
        self.base = lru_cache(_CACHED)(self._base)
        self.word = lru_cache(_CACHED)(self._word)

    @classmethod
    def from_keys(cls, keys: pa.Table, language: str, lemmatise: bool, multiwords: bool) -> "Analyzer":
        """From a table of lemma keys, with a column that marks the names."""
        return cls(
            language, keys["key"].to_pylist(), lemmatise, multiwords, keys["key"].filter(keys["name"]).to_pylist()
        )

    def __reduce__(self) -> tuple:
        return Analyzer, (self.language, self.lemmas, self.lemmatise, self.multiwords, self.names)

    def _base(self, form: str) -> str:
        if self.language == "none" or not form.isalpha():
            return form
        base = fold(simplemma.lemmatize(form, lang=self.language))
        return base if base.isalpha() else form

    def _word(self, form: str) -> str:
        listed = form in self.lemmas and form not in self.names
        return self.base(form) if self.lemmatise and not listed else form

    @cached_property
    def _multiwords(self) -> Multiwords:
        phrases = (lemma.split("_") for lemma in self.lemmas if "_" in lemma)
        return Multiwords([parts for parts in phrases if not self.function_words.issuperset(parts)], self.base)

    def tokens(self, texts: Sequence[str], find_multiwords: bool = True) -> Tokens:
        joined = " ".join(texts)
        points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        chunks, chunk, chunk_starts = _split(joined, points)
        cuts = list(map(_cut, chunks))
        sizes = np.fromiter(map(len, (cut[0] for cut in cuts)), np.int64, len(cuts))
        forms, form = _factorise(list(chain.from_iterable(cut[0] for cut in cuts)))
        facts = np.frombuffer(b"".join(cut[1] for cut in cuts), np.int32).reshape(-1, 4)

        piece = spans(offsets_of(sizes)[chunk], sizes[chunk])
        origin = np.repeat(chunk_starts, sizes[chunk])
        kept = np.flatnonzero(facts[piece, 3] == _WORD)
        stops = np.cumsum(facts[piece, 3] == _STOP)[kept]
        piece, origin = piece[kept], origin[kept]
        form, start, end, capital = form[piece], origin + facts[piece, 0], origin + facts[piece, 1], facts[piece, 2] > 0

        text_starts = offsets_of([len(text) + 1 for text in texts])
        offsets = np.searchsorted(start, text_starts)
        shift = np.repeat(text_starts[:-1], np.diff(offsets))
        opens_text = np.diff(shift, prepend=-1) > 0
        after_stop = opens_text | (np.diff(stops, prepend=0) > 0)
        after_line = capital & (np.diff(np.searchsorted(np.flatnonzero(points == 10), start), prepend=0) > 0)

        multiword, length = np.full(len(form), -1), np.ones(len(form), np.int64)
        if find_multiwords:
            joins = ~opens_text & (np.diff(kept, prepend=0) == 1)
            firsts, lengths, found = self._multiwords.find(forms, form, joins)
            lemmas, lemma = _factorise(found)
            inside = spans(firsts, lengths)
            multiword[inside], length[inside] = np.repeat(len(forms) + lemma, lengths), 0
            length[firsts] = lengths
            forms += lemmas
        return Tokens(
            forms, form, multiword, length, start - shift, end - shift, capital, after_stop, after_line, offsets
        )

    def words(self, texts: Sequence[str]) -> Words:
        tokens = self.tokens(texts, self.multiwords)
        kept = np.flatnonzero(tokens.length)
        form = np.where(tokens.multiword < 0, tokens.form, tokens.multiword)[kept]
        opens = (tokens.after_stop | tokens.after_line)[kept]
        place = np.arange(len(kept))
        in_sentence = place - np.maximum.accumulate(np.where(opens, place, 0))
        starts = np.flatnonzero(in_sentence % MAX_SENTENCE_WORDS == 0)
        words = np.array(list(map(self.word, tokens.forms)), object)[form]
        return Words(words, np.append(starts, len(kept)), np.searchsorted(kept[starts], tokens.offsets))

    def sentences(self, text: str | Sequence[str]) -> Iterator[list[str]]:
        """The words of each sentence of one text. `words` is faster on many."""
        found = self.words([as_text(text)])
        return (sentence.tolist() for sentence in np.split(found.words, found.sentences[1:])[:-1])


def as_text(text: str | Sequence[str] | None) -> str:
    """A text as it is, or ready-made tokens joined by single spaces."""
    return text if isinstance(text, str) else " ".join(token or "" for token in (() if text is None else text))


class Part(NamedTuple):
    row: int  # which text this is a part of
    start: int
    text: str


def in_parts(texts: Iterable[str]) -> Iterator[list[Part]]:
    """Texts in groups of bounded size. One too long for a group is cut, at the end of a sentence if it has any."""
    group: list[Part] = []
    size = 0
    for row, text in enumerate(texts):
        start = 0
        while True:
            end = start + _GROUP_CHARACTERS
            if end < len(text):
                breaks = (text.rfind(mark, end - _GROUP_CHARACTERS // 2, end) for mark in ("\n", ". ", " "))
                end = next((at + 1 for at in breaks if at > 0), end)
            group.append(Part(row, start, text[start:end]))
            size, start = size + len(group[-1].text) + 1, end
            if size >= _GROUP_CHARACTERS // 2:
                yield group
                group, size = [], 0
            if start >= len(text):
                break
    if group:
        yield group


@lru_cache(_CACHED)
def _cut(chunk: str) -> tuple[tuple[str, ...], bytes]:
    """A chunk's folded tokens, and for each its start, end, capital and kind as int32."""
    forms, facts = [], array("i")
    for match in TOKEN.finditer(chunk):
        token = match[0]
        forms.append(fold(token))
        facts.extend((*match.span(), token[0].isupper(), (token in PUNCTUATION) + (token in SENTENCE_ENDS)))
    return tuple(forms), facts.tobytes()


def _split(text: str, points: np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct chunks between spaces, then which one each chunk is and where it starts."""
    solid = ~_IS_SPACE.take(points, mode="clip")
    starts, ends = np.flatnonzero(np.diff(solid, prepend=False, append=False)).reshape(-1, 2).T
    buffers = [None, pa.py_buffer(4 * offsets_of(ends - starts)), pa.py_buffer(points[solid])]
    encoded = pa.Array.from_buffers(pa.large_binary(), len(starts), buffers).dictionary_encode()
    chunk = encoded.indices.to_numpy()
    example = np.empty(len(encoded.dictionary), np.int64)
    example[chunk] = np.arange(len(chunk))
    return list(map(text.__getitem__, map(slice, starts[example].tolist(), ends[example].tolist()))), chunk, starts


def _factorise(items: list[str]) -> tuple[list[str], np.ndarray]:
    numbers = dict(zip(dict.fromkeys(items), count()))
    return list(numbers), np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))
