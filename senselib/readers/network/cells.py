"""Cells of a taxonomy's table that hold several values, or a yes or a no."""

import re
from itertools import pairwise
from typing import TypeAlias

import regex

_LOCANT = r"(?:\d+[a-zA-Z]{0,2}|[A-Za-zα-ω]\d*|alpha|beta|gamma|delta|omega|cis|trans)['′″’]*"
# Inside brackets nothing separates: "t(9;22)", "benzo[a,h]anthracene".
_BRACKETS = r"(?:\([^()|\n]*+\)|\[[^\[\]|\n]*+\])(*SKIP)(*FAIL)"
_COMMAS_OF_A_NAME = (
    r"(?<=\d),(?=\d)",  # 1,2-dichloroethane
    rf"(?<=\b{_LOCANT}),(?=(?:{_LOCANT},){{0,20}}{_LOCANT}[-‐‑–])",  # N,N-dimethylformamide
    r"(?<=acid),(?= [^,]*\b(?:ester|salt)s?\b)",  # acetic acid, ethyl ester
    r",(?= (?:[^,]|,\S){1,200}-\s*(?:, |$))",  # benzene, 1,2-dichloro-
)
MARKS = regex.compile(rf"{_BRACKETS}|[|;\r\n]")
COMMAS = regex.compile(rf"{_BRACKETS}|(?:{'|'.join(_COMMAS_OF_A_NAME)})(*SKIP)(*FAIL)|,")
MARKS_OR_COMMAS = regex.compile(f"{MARKS.pattern}|{COMMAS.pattern}")
_NUMBER = re.compile(r"(^|\s)\d+$")
BARS = re.compile(r"[|\r\n]")

Separator: TypeAlias = re.Pattern[str] | regex.Pattern[str]

_YES = "yes y true t 1 1.0 x ✓ exact strict case-sensitive sensitive obsolete deprecated retired"
_NO = "no n false f 0 0.0 - none default normal any auto loose fuzzy flexible case-insensitive insensitive active"
_ANSWERS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def split(cell: str | None, separator: Separator) -> list[str]:
    return [value for value in map(str.strip, separator.split(cell)) if value] if cell else []


def commas_separate(cell: str) -> bool:
    """Whether a comma has no space after it, which in a name only follows a number: "46,XX", but "apnoea, sleep"."""
    pieces = COMMAS.split(cell)
    return any(after[:1].strip() and not _NUMBER.search(before) for before, after in pairwise(pieces))


def yes_or_no(cell: str | None) -> bool | None:
    """An empty cell is a no. None if the cell is neither."""
    return _ANSWERS.get(re.sub(r"[\s_]+", "-", cell.lower())) if cell else False
