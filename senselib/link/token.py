"""One of the caller's tokens as a mention, for `disambiguate` and `similarity`."""

import re
from collections.abc import Sequence
from itertools import islice
from numbers import Integral

import numpy as np

from senselib.errors import InputError
from senselib.link.linker import Linker
from senselib.match.candidates import Candidates
from senselib.maths.contexts import WIDE
from senselib.maths.vectors import offsets_of
from senselib.store.schema import NETWORK
from senselib.text.batches import as_text
from senselib.vectors.space import Doc

_WORD_CHARACTER = re.compile(r"[^\W_]")
_MULTIWORD_TOKENS = 12  # the token, and the words at the window's edges, may be parts of longer ones


class Token:
    """`span` is empty if the token is mere punctuation."""

    doc: Doc
    span: Candidates
    written: str
    _linker: Linker
    _matches: Candidates | None

    def __init__(self, linker: Linker, tokens: Sequence[str], index: int) -> None:
        if isinstance(tokens, str):
            raise InputError("`tokens` must be a list of strings, not one string. Split the text first.")
        if not isinstance(index, Integral):
            raise InputError(f"`index` is {index!r}. Give the word's position among the tokens, as a number.")
        if not -len(tokens) <= index < len(tokens):
            raise IndexError(f"index {index} is outside the {len(tokens)} tokens")
        tokens, index = _window(tokens, index % len(tokens))
        self._linker, text = linker, as_text(tokens)
        self._matches = linker.lexicon.find([text]) if NETWORK in linker.sources else None
        self.doc = linker.space.doc([text], None, self._matches)

        own, bounds = self.doc.tokens, offsets_of([len(token or "") + 1 for token in tokens[: index + 1]])
        first, last = np.searchsorted(own.start, bounds[-2:]).tolist()
        if last - first > 1 and own.written[own.token[last - 1]][0] in "'’":
            last -= 1  # "bank's"
        start, end = own.start[first:last][:1], own.end[first:last][-1:]
        self.span = self.doc.own(Candidates.at(0 * start, start, end))
        self.written = text[start[0] : end[0]] if first < last else ""

    def candidates(
        self, source: str | None = None, lemma: str | None = None, pos: str | None = None, alone: bool = False
    ) -> Candidates:
        """At most one span: the longest mention that holds the token or, if `alone`, just the token."""
        linker, lexicon = self._linker, self._linker.lexicon_of(source)
        if not len(self.span):
            return lexicon.given(self.span, [])
        if lemma is None:
            matches = self._matches if linker.choose_source(source) == NETWORK else None
            found = self.doc.own(linker.induced.of_words(self.doc.words()) if matches is None else matches)
            (first, last), (low, high) = self.span["tokens"][0, :2], found["tokens"][:, :2].T
            found = found.take((low == first) & (high == last) if alone else (low <= first) & (high >= last))
            found = found.take(found.longest())
            found = found.where(lexicon.having(found["sense"], pos))
            # The finder passes over function words, and a word inside a multiword has no row of its own.
            if len(found) or not (pos or (alone and matches is None)):
                return found
        return lexicon.given(self.span, [lexicon.senses_of(lemma or self.written, pos)])


def _window(tokens: Sequence[str], index: int) -> tuple[list[str], int]:
    """The caller's tokens as far as a context reaches, so that a call costs the same in a text of any length."""

    def reach(places: range) -> int:
        worded = (at for at in places if _WORD_CHARACTER.search(tokens[at] or ""))
        return next(islice(worded, WIDE + _MULTIWORD_TOKENS, None), places[-1])

    first, last = reach(range(index, -1, -1)), reach(range(index, len(tokens)))
    return [tokens[at] for at in range(first, last + 1)], index - first
