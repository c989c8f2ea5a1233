"""What matching knows of a language. A language is a table in languages.toml, and one that has none has no rules."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib import resources

_TABLES = tomllib.loads((resources.files(__package__) / "languages.toml").read_text("utf-8"))
DESCRIBED_LANGUAGES = frozenset(_TABLES)


@dataclass(frozen=True)
class Language:
    function_words: frozenset[str] = frozenset()  # are not matched in lower case
    conjunctions: frozenset[str] = frozenset()  # across which two terms may share a word
    articles: frozenset[str] = frozenset()  # may follow the word `of` in a term, whose two sides may change places
    of: frozenset[str] = frozenset()
    adjective_endings: frozenset[str] = frozenset()  # such a word cannot follow `of`
    kinds: frozenset[str] = frozenset()  # "type 1" may stand first or last
    unspecified: frozenset[str] = frozenset()  # ends a label in a classification, and is not written in text
    endings: frozenset[str] = frozenset()  # of gender or number, written after a slash or in brackets
    agreeing: frozenset[str] = frozenset()  # the endings of an adjective before its noun, which dictionaries may lack
    transliterations: dict[str, str] = field(default_factory=dict)
    accents_count: bool = False  # even in long words
    capital_nouns: bool = False  # so a noun in lower case may be another word
    swapped_capitals: str = ""  # two capitals, each of which belongs to the other's usual small letter
    definite: frozenset[str] = frozenset()  # an article that is written as part of its word
    prefixes: frozenset[str] = frozenset()  # likewise, without that article and with it
    definite_prefixes: frozenset[str] = frozenset()


@cache
def language_of(code: str) -> Language:
    table = dict(_TABLES.get(code, {}))
    for name, value in table.items():
        if isinstance(getattr(Language, name, None), frozenset):
            table[name] = frozenset(value.split() if isinstance(value, str) else value)
    return Language(**table)
