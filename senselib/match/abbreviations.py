"""Abbreviations that a text defines, found as Schwartz and Hearst (2003) describe, and what their uses mean."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import regex

from senselib.match.candidates import Candidates, place
from senselib.maths.vectors import spans
from senselib.text import english
from senselib.text.markup import HIDDEN
from senselib.text.sentences import sentence_ends

_SHORT_FORM = r"[^\W_][\w&/.+‐‑–-]{1,9}"
_INTRODUCED = (
    rf"(?:or |hereafter,? |hereinafter,? )?(?:the (?=[\"“'‘]))?[\"“'‘{HIDDEN}]*"
    rf"(?P<short>{_SHORT_FORM})[\"”'’{HIDDEN}]*(?:[)\]）]|[;,]\s)"
)
_BRACKETS = re.compile(rf"[(\[（](?:{_INTRODUCED}|(?P<long>[^\W\d_][\w\s'’,‐‑–-]{{5,120}})[)\]）])")
_LAST_WORD = re.compile(rf"(?<![^\s(\"“]){_SHORT_FORM}(?=\s?$)")
_WORDS_BACKWARDS = regex.compile(r"(?r)[\w'’]+")
_NOT_CROSSED = re.compile(r"[;:]\s|[()]")
_LABEL = re.compile(r"[IVX]+|\d+\w|[A-Z][-–][A-Z]")  # of a figure or an item: "(II)", "(2B)", "(A-C)"
_ALIKE = 0.7  # of two long forms' letters, in order: "human immunodeficiency virus type 1" is still HIV
_LOOKED_BACK = 160  # code points: fifteen words, the most that a short form of ten letters may stand for


class Definition(NamedTuple):
    short: str  # in the singular
    start: int  # of the long form
    end: int


def find_definitions(text: str) -> Iterator[Definition]:
    """Each "long form (LF)" and "LF (long form)"."""
    for brackets in _BRACKETS.finditer(text):
        opening, short = brackets.start(), brackets["short"]
        if short and _is_short_form(short):
            origin = max(0, opening - _LOOKED_BACK)
            before = text[origin:opening].rstrip().rstrip(f'"”{HIDDEN}').removesuffix("'s").removesuffix("’s")
            if (start := _long_form_start(short, before)) >= 0:
                yield Definition(_singular(short), origin + start, origin + len(before))
                continue
        if text[max(0, opening - 4) : opening].islower():  # the usual case, and a quick test
            continue
        if (word := _LAST_WORD.search(text, max(0, opening - 11), opening)) and _is_short_form(word[0]):
            start, end = brackets.span("short" if short else "long")
            if abbreviates(word[0], text[start:end]):
                yield Definition(_singular(word[0]), start, end)


def abbreviates(short: str, long_form: str) -> bool:
    return _long_form_start(short, long_form) == 0


def may_stand_for(labels: Sequence[str], short: str, long_form: str) -> bool:
    """Whether a concept with these labels may be meant by a short form that a text spells out in its own words.

    It is not, if its own labels spell those letters out quite otherwise: "high frequency (HF)" is no heart failure.
    """
    own = [label.lower() for label in labels if abbreviates(short.upper(), label)]
    return not own or any(SequenceMatcher(None, label, long_form.lower()).ratio() >= _ALIKE for label in own)


def _is_short_form(word: str) -> bool:
    if word.islower():
        return word.isalpha() and word not in english.FUNCTION_WORDS
    is_name = len(word) > 3 and word.istitle() and word.isalpha()
    return word != word.lower() and not is_name and not _LABEL.fullmatch(word)


def _singular(short: str) -> str:
    return short[:-1] if short.endswith("s") and short[-2].isupper() and len(short) > 2 else short


def _long_form_start(short: str, before: str) -> int:
    """Where the long form starts that ends `before`, or -1."""
    letters = [letter for letter in _singular(short).lower() if letter.isalnum()]
    if len(letters) < 2:  # "(C++)"
        return -1
    lower = before.replace("İ", "I").lower()  # the one letter whose lower case is longer
    start = _start_by_initials(letters, lower)
    if start < 0 and not short.islower():  # a plain word in brackets is seldom an abbreviation
        start = _start_by_letters(letters, lower)
    if start < 0:
        return -1
    long_form = before[start:]
    words = long_form.split()
    if len(words) > min(len(letters) + 5, 2 * len(letters)) or short in words or len(long_form) <= len(short) + 1:
        return -1
    return -1 if _NOT_CROSSED.search(long_form) or sentence_ends(long_form + "x") else start


def _start_by_initials(letters: list[str], before: str) -> int:
    """Tried first, because the letters of "EAE" are also all in "encephalomyelitis"."""
    left = len(letters)
    for word in _WORDS_BACKWARDS.finditer(before):
        if word[0][0] == letters[left - 1]:
            left -= 1
            if not left:
                return word.start()
        elif left == len(letters) or word[0] not in english.FUNCTION_WORDS:
            break
    return -1


def _start_by_letters(letters: list[str], before: str) -> int:
    """The shortest end of `before` that has the letters in order, the first of them an initial."""
    at = len(before)
    for letter in reversed(letters):
        if (at := before.rfind(letter, 0, at)) < 0:
            return -1
    while at > 0 and before[at - 1].isalnum():
        at = before.rfind(letters[0], 0, at)
    return at


class Spans(NamedTuple):
    """Definitions' long forms, or uses, of numbered short forms. Sorted by text and start."""

    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    short: np.ndarray


def with_abbreviations(
    matches: Candidates, definitions: Spans, uses: Spans, agrees: Callable[[int, int], bool]
) -> Candidates:
    """Gives each use the candidates of its long form, in place of whatever its own letters matched.

    If the long form is no label, a use keeps those of its own labels for which `agrees(label, definition)`.
    """
    defined = _definition_of(uses, definitions)
    text, start, end, defined = (column[defined >= 0] for column in (*uses[:3], defined))
    long_form = _match_of(definitions, matches)[defined]
    is_term = long_form >= 0

    # A match that lies within a use is dropped, unless it is itself a long form.
    reach = np.append(-1, np.maximum.accumulate(place(text, end)))
    use = np.searchsorted(place(text, start), place(matches.text, matches.start), "right") - 1
    stays = reach[use + 1] < place(matches.text, matches.end)
    stays[long_form[is_term]] = True
    possible = stays[matches.owners]
    for pair in np.flatnonzero(~possible & ~matches["recased"]).tolist():
        match = matches.owners[pair]
        if not is_term[at := use[match]] and (matches.start[match], matches.end[match]) == (start[at], end[at]):
            possible[pair] = agrees(int(matches["label"][pair]), int(defined[at]))

    long_forms = matches.take(long_form[is_term])
    short_forms = long_forms.assign(long_start=long_forms.start, long_end=long_forms.end)
    short_forms = short_forms.assign(start=start[is_term], end=end[is_term])
    return Candidates.join([matches.where(possible), short_forms]).in_order()


def _definition_of(uses: Spans, definitions: Spans) -> np.ndarray:
    """For each use the last definition before it in its text, else the first after it, else -1."""
    pairs, pair = np.unique(place(definitions.text, definitions.short), return_inverse=True)
    wanted = place(uses.text, uses.short)
    used = np.searchsorted(pairs, wanted).clip(max=len(pairs) - 1)
    order = np.argsort(place(pair, definitions.start))
    places = place(pair, definitions.start)[order]
    # The short form of "LF (long form)" stands just before its own definition.
    last_before = np.searchsorted(places, place(used, uses.end + len(" (")), "right") - 1
    return np.where(pairs[used] == wanted, order[np.maximum(last_before, np.searchsorted(places, place(used, 0)))], -1)


def _match_of(definitions: Spans, matches: Candidates) -> np.ndarray:
    """The shortest match that ends with each long form and covers it, or -1."""
    ends = place(matches.text, matches.end)
    order = np.lexsort((-matches.start, ends))
    wanted = place(definitions.text, definitions.end)
    low, high = np.searchsorted(ends[order], wanted), np.searchsorted(ends[order], wanted, "right")
    definition, match = np.repeat(np.arange(len(wanted)), high - low), order[spans(low, high - low)]
    covers = matches.start[match] <= definitions.start[definition]
    covered, shortest = np.unique(definition[covers], return_index=True)
    found = np.full(len(wanted), -1)
    found[covered] = match[covers][shortest]
    return found
