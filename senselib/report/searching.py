"""What the page's search needs to take "mice" to "mouse"."""

import re
from collections.abc import Iterable

from senselib.match.inflection import listed_forms, plurals

_WORD = re.compile(r"[^\W\d_]{2,}")


def inflected_forms(names: Iterable[str], language: str) -> list[str]:
    """For each word of the names that has other forms: the word and its forms, with spaces between."""
    lines = []
    for word in sorted(set(_WORD.findall(" ".join(names).lower()))):
        forms = {*listed_forms(word, language), *(plurals(word) if language == "en" else ())}
        # The page takes off a final s by itself.
        if forms := forms - {word, f"{word}s"}:
            lines.append(" ".join([word, *sorted(forms)]))
    return lines
