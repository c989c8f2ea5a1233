"""The one analyzer that serves building and tagging: tokens, base forms, multiwords and sentences.

Python sees each distinct token once; the work for each token is done on arrays.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from senselib.errors import InputError
from senselib.maths.vectors import offsets_of, spans
from senselib.text import english
from senselib.text.multiwords import Multiwords
from senselib.text.numbering import numbered
from senselib.text.tokens import cut, fold

REVISION = 2  # of the words that training gets from the same text and keys
MAX_SENTENCE_WORDS = 1_000  # a longer sentence is cut up, because gensim ignores words past its own limit
_CACHED = 400_000
_GROUP_CHARACTERS = 8_000_000
_LONGEST_WORD = 100  # letters. A longer run, such as a Chinese paragraph, has no base form and is not cached.
_INNER_PAUSE = r"[\pL\pN].*[,;:()\[\]\"“”«»—!?.].*[\pL\pN]"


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
    always capitalised: the surname Banks must not stop "banks" from counting as the lemma "bank". `punctuated` are
    written lemmas with punctuation inside, the only multiwords that may have it in a text.
    """

    def __init__(
        self,
        language: str,
        lemmas: Iterable[str] = (),
        lemmatise: bool = True,
        multiwords: bool = True,
        names: Iterable[str] = (),
        punctuated: Iterable[str] = (),
    ) -> None:
        self.language = language
        self._keys = _distinct(lemmas)
        self.lemmas = numbered(self._keys)
        self.names = numbered(_distinct(names))
        self.punctuated = list(punctuated)
        self.lemmatise = lemmatise
        self.multiwords = multiwords
        self.function_words = english.function_words_of(language)

    @classmethod
    def from_keys(cls, keys: pa.Table, language: str, lemmatise: bool, multiwords: bool) -> "Analyzer":
        """From a table that `analyzer_keys` made. Those of format 1 lack the column `punctuated`."""
        names = keys["key"].filter(keys["name"])
        punctuated = pc.list_flatten(keys["punctuated"]).to_pylist() if "punctuated" in keys.column_names else []
        return cls(language, keys["key"], lemmatise, multiwords, names, punctuated)

    def __getstate__(self) -> dict:
        return vars(self) | {"_multiwords": self._multiwords}  # made once for all the processes that get it

    def base(self, form: str) -> str:
        known = self.language in SUPPORTED_LANGUAGES and len(form) <= _LONGEST_WORD and form.isalpha()
        return _base(form, self.language) if known else form

    def word(self, form: str) -> str:
        """The word that a form counts as, where no capital marks it as a name."""
        if not self.lemmatise:
            return form
        if form not in self.lemmas:
            return self.base(form)
        return self.base(form) if form in self.names and self.base(form) in self.lemmas else form

    def named(self, tokens: Tokens) -> np.ndarray:
        """Which tokens a capital in mid-sentence marks as names. They are words as they stand: "AIDS" is not "aid"."""
        is_name = np.fromiter(map(self.names.__contains__, tokens.forms), bool, len(tokens.forms))
        return is_name[tokens.form] & tokens.capital & ~tokens.after_stop & ~tokens.after_line

    @cached_property
    def _multiwords(self) -> Multiwords:
        return Multiwords(self._keys.filter(pc.match_substring(self._keys, "_")), self.punctuated, self.function_words)

    def tokens(self, texts: Sequence[str], find_multiwords: bool = True) -> Tokens:
        found = cut(" ".join(texts))
        forms = pa.array(map(fold, found.written), pa.large_string()).dictionary_encode()
        capital = np.array([token[0].isupper() for token in found.written], bool)[found.token]

        text_starts = offsets_of([len(text) + 1 for text in texts])
        offsets = np.searchsorted(found.start, text_starts)
        shift = np.repeat(text_starts[:-1], np.diff(offsets))
        opens_text = np.diff(shift, prepend=-1) > 0
        tokens = Tokens(
            forms=forms.dictionary.to_pylist(),
            form=forms.indices.to_numpy().astype(np.int64)[found.token],
            multiword=np.full(len(shift), -1),
            length=np.ones(len(shift), np.int64),
            start=found.start - shift,
            end=found.end - shift,
            capital=capital,
            after_stop=opens_text | found.after_stop,
            after_line=capital & (found.line_breaks > 0),
            offsets=offsets,
        )
        if not find_multiwords or not len(self._multiwords.lemmas):
            return tokens
        return self._with_multiwords(tokens, ~opens_text & (found.line_breaks < 2), found.after_pause)

    def _with_multiwords(self, tokens: Tokens, joins: np.ndarray, paused: np.ndarray) -> Tokens:
        trie = self._multiwords
        word, base = trie.numbers(tokens.forms), trie.numbers(list(map(self.base, tokens.forms)))
        firsts, lengths, found = trie.find(word[tokens.form], base[tokens.form], joins, paused)
        lemmas = trie.lemmas.take(found).dictionary_encode()
        inside, multiword, length = spans(firsts, lengths), tokens.multiword.copy(), tokens.length.copy()
        multiword[inside] = np.repeat(len(tokens.forms) + lemmas.indices.to_numpy(), lengths)
        length[inside], length[firsts] = 0, lengths
        after_stop = tokens.after_stop & (length > 0)  # "Yahoo! Mail"
        forms = tokens.forms + lemmas.dictionary.to_pylist()
        return replace(tokens, forms=forms, multiword=multiword, length=length, after_stop=after_stop)

    def words(self, texts: Sequence[str]) -> Words:
        tokens = self.tokens(texts, self.multiwords)
        kept = np.flatnonzero(tokens.length)
        form = np.where(tokens.multiword < 0, tokens.form, tokens.multiword)[kept]
        opens = (tokens.after_stop | tokens.after_line)[kept]
        place = np.arange(len(kept))
        in_sentence = place - np.maximum.accumulate(np.where(opens, place, 0))
        starts = np.flatnonzero(in_sentence % MAX_SENTENCE_WORDS == 0)
        words = np.array(list(map(self.word, tokens.forms)), object)[form]
        named = self.named(tokens)[kept]
        words[named] = np.array(tokens.forms, object)[form[named]]
        return Words(words, np.append(starts, len(kept)), np.searchsorted(kept[starts], tokens.offsets))

    def sentences(self, text: str | Sequence[str]) -> Iterator[list[str]]:
        """The words of each sentence of one text. `words` is faster on many."""
        found = self.words([as_text(text)])
        return (sentence.tolist() for sentence in np.split(found.words, found.sentences[1:])[:-1])


def _distinct(strings: Iterable[str]) -> pa.Array:
    return (strings if isinstance(strings, pa.ChunkedArray) else pa.array(list(strings), pa.string())).unique()


@lru_cache(_CACHED)
def _base(form: str, language: str) -> str:
    base = fold(simplemma.lemmatize(form, lang=language))
    return base if base.isalpha() else form


def analyzer_keys(senses: pa.Table) -> pa.Table:
    """What the analyzer needs of senses with `key`, `written` and `capitalised`: one row for each key, sorted."""
    keys = senses.group_by("key").aggregate([("capitalised", "all")]).sort_by("key").combine_chunks()
    marked = senses.select(["key", "written"]).filter(pc.match_substring_regex(senses["written"], _INNER_PAUSE))
    marked = marked.sort_by("written").group_by("key", use_threads=False).aggregate([("written", "distinct")])
    punctuated = marked["written_distinct"].take(pc.index_in(keys["key"], marked["key"]))
    return pa.table({"key": keys["key"], "name": keys["capitalised_all"], "punctuated": punctuated})


def as_text(text: str | Sequence[str] | None) -> str:
    """A text as it is, or ready-made tokens joined by single spaces. None, NaN and pandas' NA are empty."""
    if isinstance(text, str):
        return text
    return " ".join(map(_unless_missing, text)) if isinstance(text, Iterable) else _unless_missing(text)


def _unless_missing(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or pa.scalar(value, from_pandas=True).as_py() is None:
        return ""
    raise InputError(f"{value!r:.60} is not text. Give a string, or a list of strings.")


class Part(NamedTuple):
    row: int  # which text this is a part of
    start: int
    text: str


def in_slices(texts: Sequence[str], characters: int = 4_000_000, overhead: int = 1) -> Iterator[slice]:
    """Whole texts, about so many `characters` at a time: a wordnet matches nearly every word.

    Each text counts for `overhead` more, so that very short ones are bounded too.
    """
    first = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text) + overhead
        if size >= characters or end == len(texts):
            yield slice(first, end)
            first, size = end, 0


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
