"""Cutting text into tokens, and the key that a token or a lemma is looked up by."""

import unicodedata
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import regex

from senselib.maths.vectors import offsets_of, spans
from senselib.text.sentences import sentence_ends

# Hyphens, slashes and underscores only separate, so "ice-cream", "ice_cream" and "ice cream" are the same two tokens.
_LETTER = r"[\p{L}\p{M}\p{N}]"
_TAIL = rf"['’](?<={_LETTER}.)[tT]\b|[+#](?<={_LETTER}.)[+#]*+(?!{_LETTER})"  # of "don't", "C++" and "C#"
_CLITIC = rf"['’](?<={_LETTER}.)(?:s|re|ve|ll|d|m)\b"
_TAILS, _CLITICS = map(regex.compile, (_TAIL, _CLITIC))
_LEMMA_TOKEN = regex.compile(f"{_LETTER}++(?:{_TAIL})?|{_CLITIC}")
_ENDLESS_MARKS = regex.compile(r"\p{M}{31}")  # Unicode's stream-safe format allows 30

_OTHER, _IN_WORD, _JOINER, _PAUSE, _NEWLINE, _NEW_PARAGRAPH = range(6)
_KINDS = regex.compile(rf"({_LETTER})|(['’+#])|([,;:()\[\]\"“”«»—])|(\n)|(\u2029)")  # numbered as above


class Cut(NamedTuple):
    """The tokens of a text, and what lies between each and the one before."""

    written: list[str]  # the distinct tokens
    token: np.ndarray  # index into `written`
    start: np.ndarray
    end: np.ndarray
    after_pause: np.ndarray  # any punctuation that a reader would pause at
    after_stop: np.ndarray
    line_breaks: np.ndarray  # two or more part paragraphs
    after_hyphen: np.ndarray  # and nothing else


def cut(text: str) -> Cut:
    points = code_points(text)
    kinds = _kinds_of(text, points)
    start, end, inside = _token_bounds(text, kinds)
    written, token = _distinct(text, points[inside], start, end)

    marks = np.flatnonzero(kinds >= _PAUSE)
    kinds, following = kinds[marks], np.searchsorted(start, marks)

    def count(kind: int) -> np.ndarray:
        return np.bincount(following[kinds == kind], minlength=len(start) + 1)[:-1]

    after_stop = np.bincount(np.searchsorted(start, sentence_ends(text)), minlength=len(start) + 1)[:-1] > 0
    line_breaks = count(_NEWLINE) + 2 * count(_NEW_PARAGRAPH)
    before = points[start - 1]
    after_hyphen = ((before == ord("-")) | (before == ord("‐"))) & (start - 1 == np.append(-2, end)[:-1])
    return Cut(written, token, start, end, after_stop | (count(_PAUSE) > 0), after_stop, line_breaks, after_hyphen)


def _kind_of(point: int) -> int:
    match = _KINDS.match(chr(point))
    return match.lastindex if match else _OTHER


_ASCII_KINDS = bytes(map(_kind_of, range(256)))


def _kinds_of(text: str, points: np.ndarray) -> np.ndarray:
    kinds = np.frombuffer(bytearray(text, "ascii", "replace").translate(_ASCII_KINDS), np.uint8)
    beyond_ascii = np.flatnonzero(points > 127)
    distinct, which = np.unique(points[beyond_ascii], return_inverse=True)
    kinds[beyond_ascii] = np.array(list(map(_kind_of, distinct.tolist())), np.uint8)[which]
    return kinds


def _token_bounds(text: str, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Tokens are the runs of letters with their tails, cut before each clitic. Also which code points they cover."""
    inside, joiners = kinds == _IN_WORD, np.flatnonzero(kinds == _JOINER)
    tails, tail_ends = _spans_of(_TAILS, text, joiners)
    clitics = _spans_of(_CLITICS, text, joiners)[0]
    inside[spans(tails, tail_ends - tails)] = inside[clitics] = True
    start, end = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2).T
    at = np.searchsorted(start, clitics)
    return np.insert(start, at, clitics), np.insert(end, at - 1, clitics), inside


def _spans_of(pattern: regex.Pattern, text: str, starts: np.ndarray) -> np.ndarray:
    """(2, matches). Trying only these starts is several times faster than searching."""
    matches = filter(None, map(pattern.match, repeat(text), starts.tolist()))
    return np.fromiter(chain.from_iterable(match.span() for match in matches), np.int64).reshape(-1, 2).T


def _distinct(text: str, points: np.ndarray, start: np.ndarray, end: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The distinct tokens and which one each is, from the tokens' code points end to end."""
    buffers = [None, pa.py_buffer(4 * offsets_of(end - start)), pa.py_buffer(points)]
    encoded = pa.Array.from_buffers(pa.large_binary(), len(start), buffers).dictionary_encode()
    token = encoded.indices.to_numpy()
    example = np.empty(len(encoded.dictionary), np.int64)
    example[token] = np.arange(len(token))
    return [text[a:b] for a, b in zip(start[example].tolist(), end[example].tolist(), strict=True)], token


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def fold(token: str) -> str:
    """A token in lower case, with composed accents and a plain apostrophe."""
    return composed(token.lower()).replace("’", "'")


def composed(text: str) -> str:
    """In NFC. Ordering a run of marks takes quadratic time, so one longer than any script has is left as it is."""
    return text if text.isascii() or _ENDLESS_MARKS.search(text) else unicodedata.normalize("NFC", text)


def key_of(lemma: str) -> str:
    """The folded tokens joined by underscores: "Ice cream" gives "ice_cream". A lemma of symbols is its own key."""
    if lemma.isascii() and lemma.isalnum():
        return lemma.lower()
    return fold("_".join(_LEMMA_TOKEN.findall(lemma)) or lemma)
