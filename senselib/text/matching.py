"""Which word vector belongs to which lemma."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from senselib.text.analyzer import Analyzer, Tokens
from senselib.text.tokens import key_of

_UNIVERSAL_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
# rock_NOUN, rock|NOUN, and SALDO's rock..nn or rock..nn.1
_TAGGED_WORD = re.compile(r"(.+)(?:[_|](NOUN|PROPN|VERB|ADJ|ADV)|\.\.([a-z]{2,3})(?:\.\d+)?)")


class WordIndex:
    """Finds a lemma among the words of a vector table. Of equal matches the earliest row wins."""

    def __init__(self, words: Sequence[str]) -> None:
        self._written: dict[str, int] = {}
        self._keys: dict[str, int] = {}
        self._tagged: dict[tuple[str, str], int] = {}
        looser: dict[str, int] = {}
        for row, word in enumerate(words):
            spelling = _spelling(word)
            self._written.setdefault(spelling, row)
            if tagged := _TAGGED_WORD.fullmatch(word):
                key = key_of(tagged[1])
                self._tagged.setdefault((key, tagged[3] or _UNIVERSAL_POS[tagged[2]]), row)
            else:
                key = key_of(word)
            (self._keys if key == spelling else looser).setdefault(key, row)
        self._keys = looser | self._keys

    def find(self, lemma: str, pos: str | None = None) -> int:
        """The lemma's row, or -1: with its part of speech, else as written, else by its key."""
        if self._tagged and pos and (row := self._tagged.get((key_of(lemma), pos))) is not None:
            return row
        if (row := self._written.get(_spelling(lemma))) is not None:
            return row
        return self._keys.get(key_of(lemma), -1)

    def row_of_key(self, key: str) -> int:
        """The row for a key that the analyzer made, or -1."""
        return self._keys.get(key, -1)


def token_rows(tokens: Tokens, analyzer: Analyzer, index: WordIndex) -> np.ndarray:
    """Each token's word, or -1. A multiword with a vector stands on its first token; one without leaves its parts."""

    def row_of(form: str) -> int:
        row = index.row_of_key(analyzer.word(form))
        row = row if row >= 0 else index.row_of_key(form)
        return row if row >= 0 else index.row_of_key(analyzer.base(form))

    rows = np.array([*map(row_of, tokens.forms), -1], np.int32)
    whole = rows[tokens.multiword]
    return np.where(whole < 0, rows[tokens.form], np.where(tokens.length > 0, whole, -1))


def _spelling(word: str) -> str:
    return unicodedata.normalize("NFC", word).replace(" ", "_")
