"""Sentences for the places that a model stores. It stores no text, so they come from the corpus, read without Spark."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from senselib.encoder.passages import passage_of
from senselib.readers import Corpus
from senselib.readers.examples import as_ids
from senselib.readers.offsets import cuts_word
from senselib.text.batches import as_text

_WORDS = 30  # of a sentence, around the mention
_SPACES = re.compile(r"\s+")

_log = logging.getLogger("senselib")


class Place(NamedTuple):
    id: str  # of a document, as text
    start: int
    end: int


class Quote(NamedTuple):
    """A sentence in three parts that join as they are, with each run of white space as one space."""

    before: str
    token: str
    after: str


def quote(text: str, start: int, end: int, words: int = _WORDS) -> Quote:
    first, last = passage_of(text, start, end, words)
    return Quote(*(_SPACES.sub(" ", part) for part in (text[first:start], text[start:end], text[end:last])))


def read_quotes(corpus: Corpus, places: Iterable[Place]) -> dict[Place, Quote]:
    """One pass, which ends when all are found. Places that the corpus does not have are left out, with a warning."""
    wanted: dict[str, set[Place]] = defaultdict(set)
    for place in places:
        wanted[place.id].add(place)
    total = sum(map(len, wanted.values()))
    quotes: dict[Place, Quote] = {}
    for name, text in _documents(corpus, wanted):
        found = {place for place in wanted.get(name, ()) if _fits(text, place)}
        quotes |= {place: quote(text, place.start, place.end) for place in found}
        wanted[name] -= found
        if len(quotes) == total:
            break
    if len(quotes) < total:
        _log.warning(
            "The corpus lacks %d of %d example sentences. Give the corpus and --id-column that the model was built on.",
            total - len(quotes),
            total,
        )
    return quotes


def _documents(corpus: Corpus, wanted: dict[str, set[Place]]) -> Iterator[tuple[str, str]]:
    for piece in corpus.pieces() if wanted else ():
        for batch in piece.read():
            names = as_ids(batch["id"])
            for row in np.flatnonzero([name in wanted for name in names]).tolist():
                yield str(names[row]), as_text(batch["text"][row].as_py())


def _fits(text: str, place: Place) -> bool:
    """Another text under the same id would mostly be cut in mid-word."""
    token = text[place.start : place.end]
    is_whole = 0 < len(token.strip()) == place.end - place.start
    return is_whole and not cuts_word(text, place.start) and not cuts_word(text, place.end)
