"""Cutting text into tokens, and the key that a token or a lemma is looked up by."""

import unicodedata

import numpy as np
import regex

_LETTER = r"[\p{L}\p{M}\p{N}]"
_WORD = rf"{_LETTER}++(?:['’][tT]\b|[+#]++(?!{_LETTER}))?"  # also "don't", "C++" and "C#"
_CLITIC = rf"['’](?<={_LETTER}.)(?:s|re|ve|ll|d|m)\b"
_FULL_STOP = r"[.](?<!\b(?:\p{L}|Mrs?|Dr|St|vs)[.])(?=[\"”’')\]]|$)"
_PAUSE = r"[,;:()\[\]\"“”«»—]"

# Hyphens, slashes and underscores only separate, so "ice-cream", "ice_cream" and "ice cream" are the same two tokens.
TOKEN = regex.compile(f"{_WORD}|{_PAUSE}|{_FULL_STOP}|[!?。]|{_CLITIC}")
_LEMMA_TOKEN = regex.compile(f"{_WORD}|{_CLITIC}")

SENTENCE_ENDS = frozenset(".!?。")
PUNCTUATION = SENTENCE_ENDS | frozenset(',;:()[]"“”«»—')


def fold(token: str) -> str:
    """A token in lower case, with composed accents and a plain apostrophe."""
    return unicodedata.normalize("NFC", token.lower()).replace("’", "'")


def key_of(lemma: str) -> str:
    """The folded tokens joined by underscores: "Ice cream" gives "ice_cream". A lemma of symbols is its own key."""
    if lemma.isascii() and lemma.isalnum():
        return lemma.lower()
    return fold("_".join(_LEMMA_TOKEN.findall(lemma)) or lemma)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
