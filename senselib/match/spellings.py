"""The ways in which running text spells a label, apart from case, accents and gaps."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice, product

from senselib.match import inflection
from senselib.match.abbreviations import abbreviates
from senselib.match.rewording import listed_wordings, prefixed, rewordings
from senselib.match.substitutions import Substitutions, substituted
from senselib.text.languages import language_of

# Forms, the most exact first. They are stored in the index, but for the last, which only a text has.
AS_WRITTEN, VARIANT, INFLECTED, REWORDED, SUBSTITUTED, SHORTENED = range(6)

_WORDS = re.compile(r"([^\W\d_]+)")
_PREPOSITION = re.compile(r"[ -](?:of|in|on|at|for|to|with|from|by|de|general$)\b", re.IGNORECASE)
_QUALIFIED = re.compile(r"(.+) \(([^()]{4,}|[A-Z]{2,})\)")
_LIST = re.compile(" and | or |&")
_EPONYM = re.compile(r"(?<=[a-z])(?= (?:[Dd]isease|[Ss]yndrome)$)")
_REPUNCTUATIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (", ", " "),
        (r"\(([^()]+)\)(?=.)", r" \1 "),
        ("'s ", " "),
        ("'(?=s )|(?<=s)'(?= )", ""),
        (r"\b(alpha|beta|gamma|delta|kappa) (?=[A-Z]\b)", r"\1"),  # NF-κB
        (" & ", " and "),
        (" and ", " & "),
        (
            r"(?<=\b[A-Z])\.(?=[A-Z]\.)|(?<=\w)\.(?= )|(?:(?<=\.[A-Z])|(?<= \w\w)|(?<= \w\w\w))\.$",
            "",
        ),  # U.S., St., Inc.
    ]
]
_MARKS = re.compile(r"[,()\[\]'’&.:]| and |a [A-Z]\b")
_MOST_FORMS = 200  # of one label; every Finnish or Turkish word alone has dozens
_MOST_REWORDED = 2  # spellings of one label
_GRAMMAR_LETTERS = 3  # a word this short that seems inflected is likelier an article or an acronym
ACRONYM_LETTERS = 5  # a longer word in capitals is seldom an acronym that spells an ordinary word

# British and American, as parts of words.
_DIALECTS = """
    haem:hem aemi:emi paed:ped anaes:anes faec:fec caec:cec gynaec:gynec aetio:etio palaeo:paleo archaeo:archeo
    oesoph:esoph oedem:edem oestr:estr foet:fet coeli:celi rrhoe:rrhe pnoea:pnea sulph:sulf leuco:leuko
    colour:color tumour:tumor behaviour:behavior labour:labor favour:favor flavour:flavor harbour:harbor honour:honor
    humour:humor neighbour:neighbor odour:odor vapour:vapor armour:armor centre:center fibre:fiber metre:meter
    litre:liter theatre:theater titre:titer goitre:goiter isation:ization ising:izing ised:ized iser:izer lyse:lyze
    licence:license defence:defense offence:offense catalogue:catalog analogue:analog programme:program grey:gray
    aluminium:aluminum modelling:modeling labelling:labeling counsell:counsel travell:travel signalling:signaling
    jewellery:jewelry mould:mold ageing:aging aeroplane:airplane
"""
_AMERICAN = dict(pair.split(":") for pair in _DIALECTS.split())
_BRITISH = {american: british for british, american in _AMERICAN.items()}
_RESPELLINGS = [(re.compile("|".join(parts)), parts) for parts in (_AMERICAN, _BRITISH)]


def spellings_of(
    label: str, pos: str | None, language: str, substitutions: Substitutions | None = None
) -> dict[str, int]:
    """Each spelling with its form, the label's own first. A wordnet lists its own wordings."""
    wordings = [label] if pos else listed_wordings(label, language)
    plain = [
        each for wording in wordings for each in (_repunctuated(wording, pos) if _MARKS.search(wording) else [wording])
    ]
    if language == "en":
        if label[:1].isupper() and label.count(" ") == 1 and "'" not in label:
            plain.append(_EPONYM.sub("'s", label))
        plain += [respelt for spelling in plain for respelt in _in_each_dialect(spelling)]
    found = dict.fromkeys(plain, VARIANT) | {plain[0]: AS_WRITTEN}
    plain = list(found)
    for spelling in plain:
        for form in (*_forms(spelling, pos, language), *prefixed(spelling, language)):
            found.setdefault(form, INFLECTED)
    for spelling in () if pos else sorted((each for each in plain if "," not in each), key=len)[:_MOST_REWORDED]:
        for other in rewordings(spelling, language):
            found |= {form: REWORDED for form in (other, *_forms(other, pos, language)) if form not in found}
        for other in substituted(spelling, substitutions or {}, language):
            found |= {form: SUBSTITUTED for form in (other, *_forms(other, pos, language)) if form not in found}
    return found


def _forms(spelling: str, pos: str | None, language: str) -> Iterator[str]:
    return _english_forms(spelling, pos) if language == "en" else _listed_forms(spelling, language)


def _repunctuated(label: str, pos: str | None) -> list[str]:
    found = [label.replace("’", "'")]
    if pos is None and (qualified := _QUALIFIED.fullmatch(found[0])):
        name, qualifier = qualified.groups()
        if not qualifier.isupper():  # "Mercury (planet)", but not "chromium (VI)"
            found.append(name)
        elif abbreviates(qualifier, name):
            found += [name, qualifier]
    parts = found[-1].split(", ")
    if pos is None and 1 < len(parts) <= 3 and not _LIST.search(label):
        found.append(" ".join(reversed(parts)))  # "Diabetes Mellitus, Type 2"
    for pattern, replacement in _REPUNCTUATIONS:
        if pattern.search(label):
            found += [pattern.sub(replacement, spelling).strip() for spelling in found[:_MOST_FORMS]]
    return found


def _in_each_dialect(spelling: str) -> list[str]:
    respelt = list(map(_dialects_of, _WORDS.split(spelling)))
    return ["".join(side) for side in zip(*respelt, strict=True)]


@lru_cache(1 << 18)
def _dialects_of(word: str) -> list[str]:
    return [_respelt(word, pattern, parts) for pattern, parts in _RESPELLINGS]


def _respelt(word: str, pattern: re.Pattern[str], parts: dict[str, str]) -> str:
    lower = word.lower()
    respelt = pattern.sub(lambda part: parts[part[0]], lower)
    # "chemical" has no British spelling "chaemical". A word that the dictionary lacks gets the benefit of the doubt.
    if respelt == lower or (inflection.is_word(lower, "en") and not inflection.is_word(respelt, "en")):
        return word
    return _cased_like(word, respelt)


def _english_forms(spelling: str, pos: str | None) -> Iterator[str]:
    pieces = _WORDS.split(spelling)  # the words are at the odd places
    if len(pieces) == 1:
        return
    last = len(pieces) - 2
    if pos == "v":
        yield from _with_forms(pieces, 1, inflection.verb_forms)
        if "-" in spelling:
            yield from _with_forms(pieces, last, inflection.verb_forms)
    elif pos in ("a", "s", "r"):
        yield from _with_forms(pieces, 1, inflection.comparatives)
    else:
        numbers = _both_numbers if pos is None else inflection.plurals
        if preposition := _PREPOSITION.search(spelling):  # "points of sale"
            head = len(_WORDS.split(spelling[: preposition.start()])) - 2
            yield from _with_forms(pieces, head, numbers) if head > 0 else ()
        if pieces[-1] or len(pieces[last]) == 1:  # "type 2", "vitamin A"
            return
        if pieces[last].isupper() and len(pieces[last]) <= ACRONYM_LETTERS:
            yield spelling + "s"
            if pieces[last].endswith("S"):
                return
        yield from _with_forms(pieces, last, numbers)
        if pos is None and last == 1:
            yield from _with_forms(pieces, last, inflection.adjectives)
        if pos is None and last == 3 and pieces[2] == " ":  # "retinal detachment"
            yield from _with_forms(pieces, 1, inflection.adjectives)
        if last == 3:  # "corpora lutea"
            both = product(*(inflection.classical_plurals(word.lower()) for word in pieces[1::2]))
            yield from (_with_words(pieces, forms) for forms in both)


def _listed_forms(spelling: str, language: str) -> Iterator[str]:
    """Words agree, so each may be inflected: "maladies cardiaques"."""
    pieces = _WORDS.split(spelling)
    choices = [
        _forms_in(word.lower(), language, at < len(pieces) - 2 and len(word) > 4)
        for at, word in enumerate(pieces)
        if at % 2
    ]
    for at in range(1, len(pieces), 2):
        yield from _with_forms(pieces, at, lambda word: _forms_in(word, language)[1:_MOST_FORMS])
    if len(choices) > 1:
        yield from (_with_words(pieces, forms) for forms in islice(product(*choices), _MOST_FORMS))


def _forms_in(word: str, language: str, agrees: bool = False) -> list[str]:
    """The word, then its other forms. A plural's base is one; the verb that a noun resembles is not: "porte"."""
    base = inflection.listed_base(word, language)
    if len(base) > len(word) or len(word) <= _GRAMMAR_LETTERS or base[0] != word[0]:  # the dictionary has slips
        base = word
    forms = [word, base, *inflection.listed_forms(base, language)]
    endings = sorted(language_of(language).agreeing) if agrees else []
    stems = [word.removesuffix(ending) for ending in endings if word.endswith(ending)]
    return list(dict.fromkeys([*forms, *(stem + ending for stem in stems for ending in endings)]))


@lru_cache(1 << 18)
def _both_numbers(word: str) -> list[str]:
    return inflection.plurals(word) + inflection.singulars(word)


def _with_forms(pieces: list[str], at: int, forms_of: Callable[[str], list[str]]) -> list[str]:
    before, word, after = "".join(pieces[:at]), pieces[at], "".join(pieces[at + 1 :])
    return [before + _cased_like(word, form) + after for form in forms_of(word.lower())]


def _with_words(pieces: list[str], words: tuple[str, ...]) -> str:
    changed = pieces.copy()
    changed[1::2] = map(_cased_like, pieces[1::2], words)
    return "".join(changed)


def _cased_like(word: str, form: str) -> str:
    if word.islower():
        return form
    if word.isupper():
        return form.upper()
    return word + form[len(word) :] if form.startswith(word.lower()) else form.capitalize()
