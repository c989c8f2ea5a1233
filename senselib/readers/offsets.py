"""Whether offsets fit their text and, if not, why: other tools count other things than code points."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import regex

from senselib.readers.problems import quote

# Between two letters or digits, in a script that puts spaces between its words.
_LETTER = r"[[\p{L}\p{M}\p{N}]--[\p{Ideographic}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}]]"
_MID_WORD = regex.compile(f"(?<={_LETTER}){_LETTER}", regex.VERSION1)
_CR, _LF = 13, 10

# How much each code point of a text counts.
_UNITS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "UTF-16 units": lambda points: 1 + (points > 0xFFFF),
    "UTF-8 bytes": lambda points: 1 + np.searchsorted([0x80, 0x800, 0x10000], points, "right"),
    "CR LF as one character": lambda points: 1 - ((points == _LF) & (np.roll(points, 1) == _CR)),
    "each line end as two characters": lambda points: 1 + ((points == _LF) & (np.roll(points, 1) != _CR)),
}
_CHANGED = "If the document has changed since it was labelled, delete the row."


class Span(NamedTuple):
    text: str
    start: int
    end: int
    token: str | None


def cuts_word(text: str, offset: int) -> bool:
    return bool(_MID_WORD.match(text, offset))


def span_problem(span: Span) -> str | None:
    """A piece of a word may well be labelled, as in "intra[ocular] pressure". Pieces of two words are a slip."""
    text, start, end, token = span
    found = text[start:end]
    if end > len(text):
        return f"end {end} is past the {len(text):,} characters of the text. {_CHANGED}"
    if not found.strip():
        return f"the text from {start} to {end} is blank. {_CHANGED}"
    if token is not None and not _fits(span):
        return f"the text from {start} to {end} is {quote(found)}, not {quote(token)}. {_CHANGED}"
    cut = cuts_word(text, start), cuts_word(text, end)
    is_ragged = any(cut) and (cut[0] or found[0].isspace()) and (cut[1] or found[-1].isspace())
    if token is None and is_ragged and any(map(str.isspace, found)):
        return f"the text from {start} to {end} is {quote(found)}, which cuts words. {_CHANGED}"
    return None


def miscounted(spans: Sequence[Span]) -> dict[int, str]:
    """Problems, by number, with spans of one file that fit their texts better when counted in another unit."""
    fitting = list(map(_fits, spans))
    if all(fitting):
        return {}
    recounted = {unit: _recounted(spans, widths) for unit, widths in _UNITS.items()}
    # One piece of a word may fit another unit by chance, so the whole file is asked.
    unit = max(recounted, key=lambda unit: len(recounted[unit]))
    if len(recounted[unit]) <= sum(fitting):
        return {}
    return {at: _miscount(spans[at], meant, unit) for at, meant in recounted[unit].items() if not fitting[at]}


def _miscount(given: Span, meant: Span, unit: str) -> str:
    found, other = (quote(span.text[span.start : span.end]) for span in (given, meant))
    problem = f"the text from {given.start} to {given.end} is {found}. The offsets seem to count {unit}, which gives "
    problem += f"{other}. Count code points, as a Python slice does: here {meant.start} to {meant.end}."
    is_piece = given.token is None and given.text[given.start : given.end].isalnum()
    return f"{problem} If {found} is meant, write it in a column named token." if is_piece else problem


def _fits(span: Span) -> bool:
    """Whether it holds its token or, having none, whole words."""
    text, start, end, token = span
    found = text[start:end]
    if end > len(text) or not found:
        return False
    if token is not None:
        # Spreadsheets change line ends, and write true as TRUE.
        return "".join(token.split()).casefold() == "".join(found.split()).casefold()
    return found == found.strip() and not cuts_word(text, start) and not cuts_word(text, end)


def _recounted(spans: Sequence[Span], widths: Callable[[np.ndarray], np.ndarray]) -> dict[int, Span]:
    """In code points, those of the spans that fit when each code point counts its `widths`."""
    by_text = defaultdict(list)
    for at, span in enumerate(spans):
        by_text[span.text].append(at)
    fitting = {}
    for text, numbers in by_text.items():
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        counted = np.append(0, np.cumsum(widths(points)))
        for at in numbers:
            given = [spans[at].start, spans[at].end]
            start, end = (np.searchsorted(counted, given, "right") - 1).tolist()
            if counted[[start, end]].tolist() == given and _fits(meant := Span(text, start, end, spans[at].token)):
                fitting[at] = meant
    return fitting
