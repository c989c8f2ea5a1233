"""Texts as callers give them, and in batches of bounded size."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from senselib.errors import InputError

_GROUP_CHARACTERS = 8_000_000


def as_text(text: str | Sequence[str] | None) -> str:
    """A text as it is, or ready-made tokens joined by single spaces. None, NaN and pandas' NA are empty."""
    if isinstance(text, str):
        return text
    return " ".join(map(_unless_missing, text)) if isinstance(text, Iterable) else _unless_missing(text)


def _unless_missing(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or pa.scalar(value, from_pandas=True).as_py() is None:
        return ""
    raise InputError(f"{value!r:.60} is not text. Give a string, or a list of strings.")


class Part(NamedTuple):
    row: int  # which text this is a part of
    start: int
    text: str


def in_slices(texts: Sequence[str], characters: int = 1_000_000, overhead: int = 1) -> Iterator[slice]:
    """Whole texts, about so many `characters` at a time: a wordnet matches nearly every word.

    Each text counts for `overhead` more, so that very short ones are bounded too.
    """
    first = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text) + overhead
        if size >= characters or end == len(texts):
            yield slice(first, end)
            first, size = end, 0


def in_parts(texts: Iterable[str]) -> Iterator[list[Part]]:
    """Texts in groups of bounded size. One too long for a group is cut, at the end of a sentence if it has any."""
    group: list[Part] = []
    size = 0
    for row, text in enumerate(texts):
        start = 0
        while True:
            end = start + _GROUP_CHARACTERS
            if end < len(text):
                breaks = (text.rfind(mark, end - _GROUP_CHARACTERS // 2, end) for mark in ("\n", ". ", " "))
                end = next((at + 1 for at in breaks if at > 0), end)
            group.append(Part(row, start, text[start:end]))
            size, start = size + len(group[-1].text) + 1, end
            if size >= _GROUP_CHARACTERS // 2:
                yield group
                group, size = [], 0
            if start >= len(text):
                break
    if group:
        yield group
