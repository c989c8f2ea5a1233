"""A text as the letters, digits and symbols that terms are spelt with, and what lies between them."""

from typing import NamedTuple

import numpy as np

from senselib.match.characters import (
    ACCENT,
    ACCENTED,
    DIGIT,
    INVISIBLE,
    KATAKANA,
    LETTER,
    LONG_DASH,
    LOWER,
    MARK,
    NEW_PARAGRAPH,
    NEWLINE,
    SHORT_DASH,
    SOFT_HYPHEN,
    SYMBOL,
    TAIL,
    UNSPACED_MARK,
    UPPER,
    Alphabet,
    alphabet_of,
)
from senselib.maths.compiled import kernel
from senselib.text.tokens import code_points

# Gaps. BROKEN is a hyphen at the end of a line, and HANGING one before a space. DASH is long, or follows a space.
TOUCHING, HYPHEN, BROKEN, SPACE, HANGING, DASH, LINE, PARAGRAPH = range(8)
_CITING_WORD = 8  # letters. A shorter word with digits is likelier a name, such as "notch1".
SEPARATOR = "\u2029"  # between texts that are read together


class Letters(NamedTuple):
    """One entry for each letter, digit or symbol. The last entry is a symbol that stands for the end."""

    letter: np.ndarray  # code point, in lower case and without accents
    kind: np.ndarray
    look: np.ndarray  # UPPER, LOWER and ACCENTED
    gap: np.ndarray  # what comes before it
    start: np.ndarray  # code points into the text
    end: np.ndarray


def read_letters(text: str) -> Letters:
    points = code_points(text + SEPARATOR + "~")
    alphabet = alphabet_of(points)
    room = len(points) + np.count_nonzero(points > 127) * np.diff(alphabet.offsets).max()
    types = (np.uint32, np.uint8, np.uint8, np.uint8, np.int32, np.int32)
    letters = Letters(*(np.empty(room, dtype) for dtype in types))
    count = _read(points, alphabet, letters)
    return Letters(*(array[:count] for array in letters))


def read_each(texts: list[str]) -> tuple[Letters, np.ndarray]:
    """The letters of short texts, of which text i has offsets[i]:offsets[i + 1]."""
    letters = read_letters(SEPARATOR.join(texts))
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    return letters, np.searchsorted(letters.start, np.append(0, ends).astype(np.int32))


@kernel
def _read(points: np.ndarray, alphabet: Alphabet, out: Letters) -> int:
    rows, offsets, letters, kinds, cases = alphabet
    letter, kind, look, gap, start, end = out
    count, pending, soft = 0, PARAGRAPH, False
    for at in range(len(points)):
        row = rows[points[at]]
        for entry in range(offsets[row], offsets[row + 1]):
            found = kinds[entry]
            if found <= SYMBOL:
                letter[count], kind[count], look[count] = letters[entry], found, cases[entry]
                gap[count], start[count], end[count] = pending, at, at + 1
                count, pending, soft = count + 1, TOUCHING, False
            elif found <= TAIL:
                if pending == TOUCHING:
                    look[count - 1] |= ACCENTED * (found == ACCENT)
                    end[count - 1] = at + 1
            elif found == SOFT_HYPHEN:
                soft = pending == TOUCHING
            elif found != INVISIBLE and not (points[at] == ord("\r") and points[at + 1] == ord("\n")):
                pending, soft = _widened(HYPHEN if soft and found == NEWLINE else pending, found), False
    return count


@kernel
def _widened(gap: int, kind: int) -> int:
    """A gap with one more character in it."""
    if kind == NEW_PARAGRAPH or gap == PARAGRAPH:
        return PARAGRAPH
    if kind == NEWLINE:
        return BROKEN if gap in (HYPHEN, HANGING) else PARAGRAPH if gap in (LINE, BROKEN) else LINE
    if kind in (SHORT_DASH, LONG_DASH):
        if gap == LINE:  # an item of a list
            return PARAGRAPH
        return HYPHEN if gap == TOUCHING and kind == SHORT_DASH else DASH
    return SPACE if gap == TOUCHING else HANGING if gap == HYPHEN else gap


@kernel
def word_edges(letters: Letters) -> tuple[np.ndarray, np.ndarray]:
    """Whether a match may start at each letter, and whether it may end just before it."""
    letter, kind, look, gap, _, _ = letters
    opens, closes = np.ones(len(letter), np.bool_), np.ones(len(letter), np.bool_)
    for at in range(1, len(letter) - 1):
        in_word = kind[at - 1] <= DIGIT or kind[at - 1] == MARK
        if gap[at] != TOUCHING:
            if gap[at] == BROKEN and kind[at - 1] == LETTER and look[at] & LOWER:
                opens[at] = closes[at] = False
        elif (kind[at] <= DIGIT and in_word) or kind[at] in (MARK, UNSPACED_MARK):
            opens[at], closes[at] = False, kind[at] == DIGIT and _is_citation(letters, at)
        elif kind[at] == SYMBOL and in_word:
            opens[at] = False  # ".NET" is not in "ASP.NET"
            symbol, goes_on = letter[at], gap[at + 1] == TOUCHING
            alone = at == 1 or gap[at - 1] != TOUCHING or kind[at - 2] > DIGIT
            if symbol == ord(".") or symbol == ord(","):  # 2.5
                inside = goes_on and kind[at - 1] == DIGIT and kind[at + 1] == DIGIT
            elif symbol == ord("'"):
                is_ending = goes_on and (gap[at + 2] != TOUCHING or kind[at + 2] > DIGIT)
                inside = is_ending and letter[at + 1] == ord("t")  # don't
                if alone and goes_on and kind[at + 1] == LETTER and not (is_ending and letter[at + 1] == ord("s")):
                    closes[at] = False  # d'origine
            elif symbol == ord("&"):  # R&D
                inside = goes_on and alone and kind[at + 1] == LETTER
            else:  # C# and C++
                inside = alone and kind[at - 1] == LETTER and symbol in (ord("#"), ord("+"))
                goes_on = goes_on and letter[at + 1] == symbol
            if inside:
                closes[at] = False
                if goes_on:
                    opens[at + 1] = closes[at + 1] = False
    return opens, closes


@kernel
def _is_citation(letters: Letters, at: int) -> bool:
    """Whether these are up to three digits that end a long plain word, as a note's number does in a PDF's text."""
    _, kind, look, gap, _, _ = letters
    for before in range(at - 1, at - _CITING_WORD, -1):
        if before < 1 or not look[before] & LOWER or gap[before] != TOUCHING:
            return False
    for after in range(at + 1, at + 4):
        if gap[after] != TOUCHING or kind[after] != DIGIT:
            return gap[after] != TOUCHING or kind[after] == SYMBOL
    return False


# What a capital says where it stands.
TELLING, EXPECTED, SHOUTED = range(3)
_SHOUTED_WORDS = 4  # fewer words in capitals amid ordinary text are likelier acronyms: "the US IT sector"
_LONG_WORD = 5  # titles leave shorter words in lower case, such as "with" and "from"


@kernel
def capitals(letters: Letters) -> np.ndarray:
    """For each letter: SHOUTED amid capitals, EXPECTED in a title or at the start of a sentence, else TELLING."""
    letter, kind, look, gap, _, _ = letters
    says = np.full(len(letter), TELLING, np.uint8)
    line = run = word = 0  # where these began; a run has no lower case
    run_words, capitalised, in_title, opening = 1, 0, True, True
    for at in range(len(letter)):
        new_line = gap[at] >= LINE
        if new_line or look[at] & LOWER:
            if run_words >= _SHOUTED_WORDS or (new_line and run == line and run_words > 1):
                says[run:at] = SHOUTED
            run, run_words = at if new_line and not look[at] & LOWER else at + 1, 1
        elif gap[at] == SPACE and look[at] & UPPER and at > run + 1 and look[at - 1] & look[at - 2] & UPPER:
            run_words += 1

        if gap[at] != TOUCHING or kind[at] != LETTER or kind[at - 1] != LETTER:
            if at - word >= _LONG_WORD and look[word] & LOWER and gap[word] != HYPHEN:
                in_title = False
            if new_line:
                if in_title and capitalised > 2 and letter[at - 1] != ord("."):
                    for before in range(line, at):
                        says[before] = max(says[before], EXPECTED)
                line, capitalised, in_title, opening = at, 0, True, True
            word = at
            capitalised += look[at] & UPPER
            if kind[at] <= KATAKANA:
                says[at], opening = EXPECTED if opening else TELLING, False
            elif letter[at] in (ord("."), ord("!"), ord("?"), ord(":"), ord('"')) and at + 1 < len(letter):
                opening |= (gap[at + 1] == TOUCHING) == (letter[at] == ord('"'))
    return says
