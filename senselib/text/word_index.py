"""Which word vector belongs to which lemma."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.text.tokens import composed, key_of

_UNIVERSAL_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_PLAIN_WORD = "^[a-z0-9]+(_[a-z0-9]+)*$"
# rock_NOUN, rock|NOUN, and SALDO's rock..nn or rock..nn.1
_TAGGED_WORD = re.compile(r"(.+)(?:[_|](NOUN|PROPN|VERB|ADJ|ADV)|\.\.([a-z]{2,3})(?:\.\d+)?)")


class WordIndex:
    """Finds a lemma among the words of a vector table. Of equal matches the earliest row wins."""

    def __init__(self, words: Sequence[str] | pa.Array | pa.ChunkedArray) -> None:
        column = words if isinstance(words, pa.Array | pa.ChunkedArray) else pa.array(words, pa.large_string())
        is_plain = np.asarray(pc.match_substring_regex(column, _PLAIN_WORD))
        # Most words are their own spelling and key, and are listed once. The rest take more work.
        plain, others = np.flatnonzero(is_plain)[::-1], np.flatnonzero(~is_plain)
        self._keys: dict[str, int] = dict(zip(column.take(plain).to_pylist(), plain.tolist(), strict=True))
        self._written: dict[str, int] = {}  # the spellings that are not keys
        self._looser: dict[str, int] = {}  # the keys of those
        self._tagged: dict[tuple[str, str], int] = {}
        for row, word in zip(others.tolist(), column.take(others).to_pylist(), strict=True):
            spelling, tagged = _spelling(word), _TAGGED_WORD.fullmatch(word)
            key = key_of(tagged[1] if tagged else _with_clitics_joined(word))
            if tagged:
                self._tagged.setdefault((key, tagged[3] or _UNIVERSAL_POS[tagged[2]]), row)
            if key == spelling:
                self._keys[key] = min(row, self._keys.get(key, row))
            else:
                self._written.setdefault(spelling, row)
                self._looser.setdefault(key, row)

    def find(self, lemma: str, pos: str | None = None) -> int:
        """The lemma's row, or -1: with its part of speech, else as written, else by its key."""
        if self._tagged and pos and (row := self._tagged.get((key_of(lemma), pos))) is not None:
            return row
        spelling = _spelling(lemma)
        if (row := self._written.get(spelling, self._keys.get(spelling))) is not None:
            return row
        return self.row_of_key(key_of(lemma))

    def row_of_key(self, key: str) -> int:
        """The row for a key that the analyzer made, or -1."""
        row = self._keys.get(key)
        return self._looser.get(key, -1) if row is None else row


def _with_clitics_joined(word: str) -> str:
    """Training writes "parkinson_'s_disease", which has to be its own key."""
    return word.replace("_'", "'").replace("_", " ") if "_'" in word else word


def _spelling(word: str) -> str:
    return composed(word).replace(" ", "_")
