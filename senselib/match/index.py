"""The table of spellings that a model stores, with the differences that each refuses."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from senselib.match import differences as differs
from senselib.match.inflection import is_small_word, is_word
from senselib.match.keys import keys_of
from senselib.match.letters import read_each
from senselib.match.spellings import ACRONYM_LETTERS, AS_WRITTEN, INFLECTED, spellings_of
from senselib.match.substitutions import Substitutions
from senselib.text.languages import language_of

TERM_INDEX = pa.schema(
    [
        ("label", pa.int32()),
        ("spelling", pa.string()),
        ("form", pa.int8()),
        ("refuses", pa.int32()),  # bits of differences.py
        ("key", pa.uint64()),
        ("openings", pa.list_(pa.uint32())),
    ]
)

_LABELS_AT_ONCE = 50_000
_WORDS = re.compile(r"[^\W\d_]+")
_SHORT = 3  # letters. Most words this short are also acronyms, and the other way round.
_SHORT_ENOUGH_FOR_ACCENTS = 5  # outside English, accents tell short words apart: Swedish "far" and "får"


def index_terms(
    labels: pa.Table, language: str, first: int = 0, substitutions: Substitutions | None = None
) -> pa.Table:
    """Every spelling of the labels, which are numbered from `first`. Two indexes end to end are an index."""
    parts = [TERM_INDEX.empty_table()]
    for at in range(0, len(labels), _LABELS_AT_ONCE):
        some = zip(
            *labels.select(["written", "pos", "exact"]).slice(at, _LABELS_AT_ONCE).to_pydict().values(), strict=True
        )
        rows = [
            (number, *row)
            for number, label in enumerate(some, first + at)
            for row in _rows(label, language, substitutions)
        ]
        if rows:
            parts.append(_with_keys(*zip(*rows, strict=True)))
    return pa.concat_tables(parts)


def index_spellings(written: Sequence[str] | pa.ChunkedArray, language: str, first: int = 0) -> pa.Table:
    """The same for labels that have no part of speech and need not match exactly."""
    nothing = pa.nulls(len(written))
    return index_terms(pa.table({"written": written, "pos": nothing, "exact": nothing}), language, first)


def index_loosely(written: Sequence[str], language: str) -> pa.Table:
    """The same in any case and with any gaps, even for labels that running text hardly ever means."""
    rows = [
        (number, spelling, form, differs.OTHER_TERM)
        for number, label in enumerate(written)
        for spelling, form in spellings_of(label, None, language).items()
    ]
    return _with_keys(*zip(*rows, strict=True))


def rekeyed(index: pa.Table) -> pa.Table:
    """With the keys that its spellings have now."""
    return _with_keys(*index.select(TERM_INDEX.names[:4]).to_pydict().values())


def _with_keys(label: Sequence[int], spelling: Sequence[str], form: Sequence[int], refuses: Sequence[int]) -> pa.Table:
    letters, offsets = read_each(list(spelling))
    keys, openings, bounds = keys_of(letters.letter, offsets)
    columns = [label, spelling, form, refuses, keys, pa.ListArray.from_arrays(bounds, openings)]
    return pa.table(columns, schema=TERM_INDEX).filter(np.diff(offsets) > 0)


def _rows(given: tuple, language: str, substitutions: Substitutions | None) -> list[tuple[str, int, int]]:
    written, pos, exact = given
    label = " ".join((written or "").replace("_", " ").split())
    if exact:
        return [(label, AS_WRITTEN, differs.OTHER_TERM | differs.RESPELT)]
    own = _refusals(label, False, pos, language)
    if own is None:
        return []
    is_plain_phrase = " " in label and label.replace(" ", "").isalpha()  # its spellings all refuse the same
    rows: list[tuple[str, int, int]] = []
    for spelling, form in spellings_of(label, pos or None, language, substitutions).items():
        refuses = own if is_plain_phrase or not rows else _refusals(spelling, form == INFLECTED, pos, language)
        if refuses is not None:
            rows.append((spelling, form, refuses))
    return rows


def _refusals(spelling: str, inflected: bool, pos: str | None, language: str) -> int | None:
    """The differences that rule a match out, or None if running text hardly ever means the label by this spelling."""
    words = _WORDS.findall(spelling)
    rules = language_of(language)
    common = [word.lower() in rules.function_words for word in words]
    refuses = differs.OTHER_TERM
    if pos or language != "en":  # a wordnet lists "blackbird" and "black bird" apart, and Swedish writes them apart
        refuses |= differs.SPLIT | differs.JOINED
    elif any(common) or min(map(len, words), default=0) < _SHORT:
        refuses |= differs.JOINED
    if len(spelling) <= _SHORT + 1:
        refuses |= differs.AMID_KATAKANA
    if not words:
        return refuses | differs.ATTACHED

    if len(words) == 1 and language != "en" and (rules.accents_count or len(spelling) <= _SHORT_ENOUGH_FOR_ACCENTS):
        refuses |= differs.OTHER_ACCENTS
    if rules.capital_nouns and spelling.istitle() and len(words) == 1 and is_small_word(spelling.lower(), language):
        refuses |= differs.FIRST_LOWERED  # "Wagen", "wagen"
    if all(common) and spelling.replace(" ", "").isalpha():
        if spelling.islower() or inflected:
            return None
        if not spelling.isupper() or len(spelling) == 1:  # "May", "The Who"
            unproven = differs.CAPITAL_EXPECTED | differs.AMID_CAPITALS
            return refuses | differs.OTHER_CASE | differs.ATTACHED | differs.SPLIT | unproven
    elif all(common) and spelling.islower():  # "has-been"
        return refuses | differs.OTHER_GAP
    if len(words) == 1:
        return refuses | _of_one_word(spelling, words[0], common[0], inflected, language)

    if common[0] and words[0].isupper() and (len(words[0]) > 1 or len(words) == 2):  # "IT support", "A band"
        refuses |= differs.FIRST_LOWERED
        refuses |= differs.CAPITAL_EXPECTED if len(words[0]) == 1 else differs.INNER_LOWERED
    if common[-1] and words[-1].isupper() and not words[0].isupper():  # "vitamin A"
        refuses |= differs.LAST_LOWERED
    return refuses


def _of_one_word(spelling: str, word: str, common: bool, inflected: bool, language: str) -> int:
    has_digits = any(map(str.isdigit, spelling))
    if len(word) == 1 and word.lower() != word.upper():
        if spelling == word:
            return differs.OTHER_CASE | differs.ATTACHED
        return differs.OTHER_CASE | differs.NUMBER_SPLIT if has_digits else 0
    if has_digits:
        if common:
            return differs.LOWERED | differs.NUMBER_SPLIT
        return differs.TITLED if len(word) < _SHORT else 0

    stem = word.removesuffix("s")
    if stem[1:] == stem[1:].lower():  # "cat" is not "CAT", nor "aids" "AIDS"
        return differs.INNER_RAISED | differs.SPLIT if len(word) <= _SHORT + inflected else 0
    if len(stem) > ACRONYM_LETTERS or spelling != word:
        return 0
    refuses = differs.HYPHENATED | differs.SPLIT | (differs.INNER_RAISED if inflected else 0)
    if common or is_word(word.lower(), language) or is_word(stem.lower(), language):
        return refuses | differs.LOWERED | (differs.AMID_CAPITALS if len(word) > 2 or common else 0)
    # "sql" and "html" can only be the acronyms. "Des" and "mm" can be much else.
    if len(stem) < _SHORT or (len(stem) == _SHORT and not set(stem.upper()).isdisjoint("AEIOU")):
        return refuses | differs.LOWERED
    return refuses
