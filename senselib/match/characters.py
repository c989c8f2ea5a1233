"""What each code point counts as when terms are matched."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from senselib.maths.vectors import offsets_of
from senselib.text.markup import CONTINUED

# Kinds. UNSPACED is a script that puts no space between words; MARK is a vowel sign or the like, part of a letter.
LETTER, DIGIT, KATAKANA, UNSPACED, MARK, UNSPACED_MARK, SYMBOL = range(7)
# Terms are not spelt with these. A TAIL belongs to the letter before it, and says nothing.
ACCENT, TAIL, INVISIBLE, SOFT_HYPHEN, BLANK, NEWLINE, NEW_PARAGRAPH, SHORT_DASH, LONG_DASH = range(7, 16)
UPPER, LOWER, ACCENTED = 1, 2, 4

_KINDS = {
    NEW_PARAGRAPH: r"\u2029",
    NEWLINE: r"[\n\r\v\f\x85\u2028]",
    BLANK: r"[\s_\p{Cc}\u200b・]",
    SOFT_HYPHEN: r"\xad",
    LONG_DASH: r"[—―]",
    SHORT_DASH: r"[\p{Pd}−]",
    ACCENT: r"[\u0300-\u036f]",
    TAIL: rf"[{CONTINUED}\u0640\u064b-\u0655\u0670]",  # and Arabic's vowel marks, which are seldom written
    INVISIBLE: r"[\p{Cf}\p{Variation_Selector}]",
    UNSPACED_MARK: r"[\u3099\u309a]|(?=\p{M})[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]",
    MARK: r"\p{M}",
    KATAKANA: r"[\p{Katakana}ー]",
    UNSPACED: r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]",
    LETTER: r"\p{L}",
    DIGIT: r"\p{Nd}",
    SYMBOL: r".",
}
_KIND = regex.compile("|".join(f"({pattern})" for pattern in _KINDS.values()))
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"  # a footnote's number follows a word without being part of it

# What Unicode does not decompose. Of Greek, the letters that names use: not mu, or "μg" would be a mug.
_GREEK = "alpha beta gamma delta epsilon zeta theta kappa lambda sigma omega"
_SPELT_OUT = dict(zip("αβγδεζθκλσω", _GREEK.split(), strict=True))
_SPELT_OUT |= {"æ": "ae", "œ": "oe", "ø": "o\u0338", "ł": "l\u0337", "đ": "d\u0335", "ı": "i\u0307"}
_PLAIN = str.maketrans("’‘ʼ´`′“”™℠®©", "''''''\"\"    ")


class Alphabet(NamedTuple):
    """Code point p is read as the entries offsets[row[p]]:offsets[row[p] + 1]: "ﬁ" as two, "é" as "e" and an accent."""

    row: np.ndarray
    offsets: np.ndarray
    letter: np.ndarray  # in lower case
    kind: np.ndarray
    case: np.ndarray


def alphabet_of(points: np.ndarray) -> Alphabet:
    """The alphabet of ASCII and these code points."""
    return _alphabet(tuple(np.unique(points[points > 127]).tolist()))


@lru_cache(8)
def _alphabet(beyond_ascii: tuple[int, ...]) -> Alphabet:
    points = [*range(128), *beyond_ascii]
    row = np.zeros(points[-1] + 1, np.int32)
    row[points] = np.arange(len(points))
    readings = list(map(_reading, points))
    letter, kind, case = np.array([entry for reading in readings for entry in reading], np.uint32).T.copy()
    return Alphabet(row, offsets_of(list(map(len, readings))), letter, kind.astype(np.uint8), case.astype(np.uint8))


@lru_cache(1 << 16)
def _reading(point: int) -> list[tuple[int, int, int]]:
    written = chr(point).translate(_PLAIN)
    entries = []
    for part in unicodedata.normalize("NFKD", written):
        case = UPPER if part.isupper() else LOWER if part.islower() else 0
        for letter in "".join(_SPELT_OUT.get(folded, folded) for folded in part.casefold()):
            kind = SYMBOL if written in _RAISED else list(_KINDS)[_KIND.match(letter).lastindex - 1]
            entries.append((ord(letter), kind, case))
            case = 0
    return entries
