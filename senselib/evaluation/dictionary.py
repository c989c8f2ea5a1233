"""The baseline of linking: a plain dictionary match, in lower case, longest first."""

import re
from collections.abc import Iterable, Iterator

_TOKEN = re.compile(r"\w+|[^\w\s]")


class Dictionary:
    def __init__(self, labels: Iterable[tuple[str, str]]) -> None:
        """From (label, concept) pairs. A label of several concepts means the first."""
        self._concepts: dict[tuple[str, ...], str] = {}
        self._longest: dict[str, int] = {}  # by first token
        for label, concept in labels:
            if tokens := tuple(token.lower() for token in _TOKEN.findall(label)):
                self._concepts.setdefault(tokens, concept)
                self._longest[tokens[0]] = max(len(tokens), self._longest.get(tokens[0], 0))

    def matches(self, text: str) -> Iterator[tuple[int, int, str]]:
        """(start, end, concept), from left to right without overlaps."""
        found = list(_TOKEN.finditer(text))
        tokens, free = tuple(token[0].lower() for token in found), 0
        for at, token in enumerate(tokens):
            if at < free or token not in self._longest:
                continue
            for end in range(min(at + self._longest[token], len(tokens)), at, -1):
                if concept := self._concepts.get(tokens[at:end]):
                    yield found[at].start(), found[end - 1].end(), concept
                    free = end
                    break
