"""How a run of text differs from the spelling whose key it has. Each spelling refuses some differences."""

import numpy as np

from senselib.match.characters import ACCENTED, DIGIT, KATAKANA, LETTER, LOWER, SYMBOL, UNSPACED_MARK, UPPER
from senselib.match.letters import (
    BROKEN,
    DASH,
    HANGING,
    HYPHEN,
    LINE,
    SHOUTED,
    SPACE,
    TELLING,
    TOUCHING,
    Letters,
)
from senselib.maths.compiled import kernel

# These are stored in the index. The examples give the spelling, then the text.
OTHER_TERM = 1 << 0  # IL-21, IL-2-1: always refused
FIRST_LOWERED = 1 << 1  # Windows, windows
LAST_LOWERED = 1 << 2  # vitamin A, vitamin a
INNER_LOWERED = 1 << 3  # AIDS, Aids
FIRST_RAISED = 1 << 4  # window, Window in mid-sentence
INNER_RAISED = 1 << 5  # cat, CAT amid lower case
OTHER_CASE = 1 << 6  # any change of case, also one that says nothing
OTHER_ACCENTS = 1 << 7  # Barré, Barre
OTHER_GAP = 1 << 8  # T cell, T-cell
HYPHENATED = 1 << 9  # email, e-mail; or the other way round
JOINED = 1 << 10  # hind limb, hindlimb
SPLIT = 1 << 11  # hindlimb, hind limb
NUMBER_SPLIT = 1 << 12  # B12, B 12
TITLED = 1 << 13  # CA2, Ca2: inner capitals are lowered and the first is not
# Where the run stands.
AMID_CAPITALS = 1 << 14
CAPITAL_EXPECTED = 1 << 15  # first in a sentence, or in a title
ATTACHED = 1 << 16  # the C of "°C", "C-section" or "B.C."
AMID_KATAKANA = 1 << 17

_WRAPPED_LINE = 50, 100  # letters
LOWERED = FIRST_LOWERED | LAST_LOWERED | INNER_LOWERED
RESPELT = OTHER_CASE | OTHER_ACCENTS | OTHER_GAP


@kernel
def compare(
    text: Letters, capitals: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, terms: Letters, bounds: np.ndarray
) -> np.ndarray:
    """The differences of text[firsts[i]:lasts[i]] from terms[bounds[i, 0]:bounds[i, 1]]."""
    letter, kind, look, gap, _, _ = text
    own_letter, _, own_look, own_gap, _, _ = terms
    differences = np.full(len(firsts), OTHER_TERM, np.int32)
    for pair in range(len(firsts)):
        first, last = firsts[pair], lasts[pair]
        if last - first != bounds[pair, 1] - bounds[pair, 0]:
            continue
        found = _standing(letter, kind, gap, first, last)
        if capitals[first] != TELLING:
            found |= AMID_CAPITALS if capitals[first] == SHOUTED else CAPITAL_EXPECTED
        for at in range(first, last):
            own = bounds[pair, 0] + at - first
            if letter[at] != own_letter[own]:
                found |= OTHER_TERM
            if (look[at] ^ own_look[own]) & ACCENTED:
                found |= OTHER_ACCENTS
            inner = at > first and gap[at] == TOUCHING and kind[at - 1] == LETTER
            if look[at] & LOWER and own_look[own] & UPPER:
                found |= OTHER_CASE | (FIRST_LOWERED if at == first else INNER_LOWERED if inner else 0)
                found |= LAST_LOWERED if at == last - 1 else 0
            elif look[at] & UPPER and own_look[own] & LOWER:
                found |= OTHER_CASE
                if inner and capitals[at] != SHOUTED:
                    found |= INNER_RAISED
                elif at == first and capitals[at] == TELLING:
                    found |= FIRST_RAISED
                elif at > first and gap[at] == LINE and look[first] & LOWER and not _is_wrapped(gap, at):
                    found |= OTHER_TERM  # the line starts a sentence
            if at > first and gap[at] != own_gap[own]:
                found |= _regapped(gap[at], own_gap[own], kind[at - 1], kind[at], letter[at - 1])
        differences[pair] = found | (TITLED if found & (FIRST_LOWERED | INNER_LOWERED) == INNER_LOWERED else 0)
    return differences


@kernel
def _is_wrapped(gap: np.ndarray, at: int) -> bool:
    """Whether the line before is as long as a line of prose that was cut to a width."""
    start = at - 1
    while gap[start] < LINE and at - start <= _WRAPPED_LINE[1]:
        start -= 1
    return _WRAPPED_LINE[0] <= at - start <= _WRAPPED_LINE[1]


@kernel
def _regapped(gap: int, own: int, kind_before: int, kind: int, letter_before: int) -> int:
    """What it means that the text has `gap` where the spelling has `own`."""
    if (gap == LINE and own == SPACE) or (gap == BROKEN and (own == HYPHEN or (own == TOUCHING and kind == LETTER))):
        return 0
    if gap == HANGING and own == TOUCHING and kind_before == LETTER and kind == LETTER:  # a line's end, once
        return OTHER_GAP | HYPHENATED
    if gap in (DASH, HANGING) and own != HYPHEN and kind_before != SYMBOL:
        return OTHER_TERM
    if gap != TOUCHING and own != TOUCHING:
        return OTHER_GAP
    if kind_before == DIGIT and kind == DIGIT:
        return OTHER_TERM
    if kind_before == LETTER and kind == LETTER:
        return OTHER_GAP | (HYPHENATED if HYPHEN in (gap, own) else JOINED if gap == TOUCHING else SPLIT)
    if own == TOUCHING and letter_before in (ord("."), ord("!"), ord("?")):  # a sentence ends
        return OTHER_TERM
    return OTHER_GAP | (NUMBER_SPLIT if gap >= SPACE and DIGIT in (kind_before, kind) else 0)


@kernel
def _standing(letter: np.ndarray, kind: np.ndarray, gap: np.ndarray, first: int, last: int) -> int:
    touches_before, touches_after = gap[first] == TOUCHING, gap[last] == TOUCHING
    for edge in (first, last):
        if kind[edge] == KATAKANA and gap[edge] == TOUCHING:
            before = edge - 2 if kind[edge - 1] == UNSPACED_MARK else edge - 1
            if kind[before] == KATAKANA:
                return AMID_KATAKANA
    attached = (
        HYPHEN in (gap[first], gap[last])
        or (touches_before and letter[first - 1] in (ord("°"), ord("."), ord("'"), ord("&")))
        or (touches_after and letter[last] == ord(".") and gap[last + 1] == TOUCHING and kind[last + 1] == LETTER)
    )
    return ATTACHED if attached else 0
