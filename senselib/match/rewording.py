"""Other wordings of a label: those that the label itself lists, and those that follow from it by a rule."""

import re
from collections.abc import Iterator
from functools import cache
from unicodedata import normalize

from senselib.text.languages import language_of

# Not X, which is as often a letter: "chromosome X".
_ROMAN = dict(
    zip(
        ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "XI", "XII", "XIII"],
        map(str, (*range(1, 10), 11, 12, 13)),
        strict=True,
    )
)
_NUMERALS = _ROMAN | {number: roman for roman, number in _ROMAN.items()}
_NUMERAL = re.compile(rf"(?<=[^\W\d_]{{2}} )(?:{'|'.join(_NUMERALS)})(?= |$)")
_ALTERNATIVE = re.compile(r" \[[^\[\]]{4,}\]")  # "Pertussis [whooping cough]"
_OPTIONAL = re.compile(r"(?<!\b[Pp]oly) \([^\W\d_A-Z][^\d()]{3,}\)(?= )")  # "Essential (primary) hypertension"
_SPECIES = re.compile(r"([A-Z])[a-z]{2,}(?:a|us|um|[aei]s|er|on?|x) ([a-z]{3,}(?:ae?|i|is|us|um|es|ns|er))")
_SHARED_LETTERS = 3  # of "Koch" and "Köchin"
_MOST_WORDS = 4  # of a label whose sides may change places
_PREFIXED_LETTERS = 4  # a shorter word with one letter before it is likelier another word


def listed_wordings(label: str, code: str) -> list[str]:
    """The label, then itself without what a classification adds, and each gender that it gives."""
    language, found = language_of(code), [label]
    for pattern in (_unspecified(code), _ALTERNATIVE, _OPTIONAL):
        found += [bare for spelling in found if (bare := pattern.sub("", spelling)) != spelling and bare]
    if language.endings:
        marked = ending_marks(code, "/")
        found += [marked.sub(form, found[-1]) for form in ("", r"\g<ending>") if marked.search(found[-1])]
        sides = [side.strip() for side in found[-1].split("/")]
        if len(sides) == 2 and _opening(sides[0]) and _opening(sides[0]) == _opening(sides[1]):
            found += _both_genders(*sides)
    if language.transliterations:
        table = {cased(old): cased(new) for old, new in language.transliterations.items() for cased in (str, str.title)}
        found += [spelling.translate(str.maketrans(table)) for spelling in found]
    return found


def _opening(word: str) -> list[str]:
    return [letter for letter in normalize("NFD", word.lower()) if letter.isalpha()][:_SHARED_LETTERS]


def _both_genders(first: str, second: str) -> list[str]:
    """What follows one word and its other gender belongs to both: "Leiter/Leiterin der Pflege"."""
    return [first if " " in first else " ".join([first, *second.split()[1:]]), second]


@cache
def _unspecified(code: str) -> re.Pattern[str]:
    said = "|".join(map(re.escape, sorted(language_of(code).unspecified))) or "(?!)"
    return re.compile(rf"(?<=\w)[,،]? (?:{said})$", re.IGNORECASE)


@cache
def ending_marks(code: str, also: str = "") -> re.Pattern[str]:
    """An ending of gender or number that is set off from its word, as in "chargé(e)", or by the sign `also`."""
    endings = "|".join(sorted(language_of(code).endings)) or "(?!)"
    return re.compile(rf"(?:(\()|[*:·{also}])(?<=[^\W\d_]{{3}}.)-?(?P<ending>{endings})(?(1)\)|\b)")


def rewordings(spelling: str, code: str) -> Iterator[str]:
    """With the other kind of numeral, with or without an article, and with its two sides exchanged."""
    if " " not in spelling:
        return
    language, found = language_of(code), [spelling]
    if (renumbered := _NUMERAL.sub(lambda numeral: _NUMERALS[numeral[0]], spelling)) != spelling:
        found.append(renumbered)
        yield renumbered
    if species := _SPECIES.fullmatch(spelling):
        yield species.expand(r"\1. \2")
    for words in (each.split() for each in found):
        if len(words) > 2 and words[-2].lower() in language.kinds:
            yield " ".join(words[-2:] + words[:-2]).removesuffix(",")
        elif len(words) > 2 and words[0].lower() in language.kinds:
            yield " ".join(words[2:] + words[:2])
    words = spelling.split()
    grammar = [at for at, word in enumerate(words) if word.lower() in language.function_words]
    if not all(map(str.isalpha, words)):
        return
    if grammar and 0 < (at := grammar[0]) < len(words) - 1 and words[at].lower() in language.of:
        head, of, rest = words[:at], words[at], words[at + 1 :]
        rest = rest[1:] if rest[0].lower() in language.articles else rest
        yield from (" ".join([*head, of, *article.split(), *rest]) for article in ["", *sorted(language.articles)])
        if rest and grammar[-1] < len(words) - len(rest) and len(head) + len(rest) <= _MOST_WORDS:
            yield " ".join(rest + head)
    elif not grammar and len(words) < _MOST_WORDS and not words[-2].endswith(tuple(language.adjective_endings)):
        # Only with an article: a wine glass is no glass of wine.
        for of, article in ((of, article) for of in sorted(language.of) for article in sorted(language.articles)):
            yield " ".join([words[-1], of, article, *words[:-1]])


def prefixed(spelling: str, code: str) -> Iterator[str]:
    """With the articles and particles that a language writes as part of the first word."""
    language = language_of(code)
    for article in language.definite:
        first, *others = spelling.removeprefix(article).split(" ")
        agreeing = [article + word.removeprefix(article) for word in others]
        for rest in [others, agreeing] if others else [[]]:
            yield from (" ".join([prefix + first, *rest]) for prefix in sorted(language.definite_prefixes))
            if len(first) >= _PREFIXED_LETTERS and not spelling.startswith(article):
                yield from (" ".join([prefix + first, *rest]) for prefix in ["", *sorted(language.prefixes)])
