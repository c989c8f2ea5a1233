"""The inflected forms of one word in lower case."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES, DefaultDictionaryFactory

from senselib.text.languages import language_of


def _pairs(text: str) -> list[tuple[str, str]]:
    return [(pair.partition(":")[0], pair.partition(":")[2]) for pair in text.split()]


# Singular and plural. These hold for whole words, ...
_IRREGULAR = _pairs("""
    ox:oxen louse:lice person:people ovum:ova datum:data vas:vasa axis:axes iris:irides genus:genera
    corpus:corpora viscus:viscera femur:femora stoma:stomata crus:crura quiz:quizzes taxon:taxa penny:pence
""")
# ... these for the end of a compound too, ...
_COMPOUND = _pairs("""
    man:men child:children foot:feet tooth:teeth goose:geese mouse:mice leaf:leaves loaf:loaves thief:thieves
    sheaf:sheaves hoof:hooves arf:arves alf:alves elf:elves olf:olves knife:knives wife:wives life:lives eau:eaux
    glion:glia drion:dria terion:teria menon:mena zoon:zoa hedron:hedra maton:mata amen:amina umen:umina ynx:ynges
    inx:inges anx:anges ymis:ymides itis:itides
""")
# ... and these for words long enough to be Latin or Greek: "bus" and "drum" are not.
_CLASSICAL = _pairs("a:ae us:i um:a is:es ex:ices ix:ices oma:omata ema:emata ens:entia")
_CLASSICAL_LETTERS = 5
# Endings of words that are no plural, or that mean something else without their s.
_NO_SINGULAR = """
    ss us sis itis news goods means series species lens nomics physics matics istics netics politics ethics
    ronics anics namics letics robotics classics alytics optics graphics
"""
# A noun of Latin or Greek shape and its adjective. The stem must be long enough to be this noun's alone.
_RELATIONAL = _pairs("""
    ula:ular ule:ular ulum:ular ulus:ular olus:olar ellum:ellar illa:illary ea:eal ina:inal era:eral bra:bral ta:tal
    ulla:ullary ium:ial eum:eal tum:tal num:nal brum:bral mus:mic pus:pal gus:geal rus:ral eus:ear mis:mal vis:vic
    ex:ical ynx:yngeal yme:ymal derm:dermal cyte:cytic blast:blastic phragm:phragmatic bryo:bryonic eleton:eletal
    euron:euronal drion:drial glion:glionic stine:stinal rtery:rterial omen:ominal orax:oracic creas:creatic
    uterus:uterine
""")
_RELATIONAL_LETTERS = 6
# Common words that these rules would make of a noun that they no longer belong to: vertex, radium, ammonium.
_STRAYED = """
    vertical radial medial nuclear several signal trivial regular circular modular insular imperial colloquial sagittal
    capital particular popular secular singular material general literal lateral liberal cardinal terminal
    ammonia india california francia germania gallia mini
"""
_FALSE_FRIENDS = frozenset(_STRAYED.split())
_SIBILANTS = ("s", "x", "z", "ch", "sh")


@lru_cache(1 << 18)
def plurals(word: str) -> list[str]:
    forms = [many for one, many in _IRREGULAR if word == one] or _reended(word, _COMPOUND) or classical_plurals(word)
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return [word[:-1] + "ies", *forms]
    if word.endswith(("o", "ch")):  # photos and tomatoes, stomachs and arches
        return [word + "s", word + "es", *forms]
    if word.endswith("s") and not word.endswith(("ss", "us", "as", "lens", "iris", "pelvis")):
        return forms
    return [word + ("es" if word.endswith(_SIBILANTS) else "s"), *forms]


def classical_plurals(word: str) -> list[str]:
    irregular = [many for one, many in _IRREGULAR if word == one and many.endswith("a")]
    forms = _reended(word, _CLASSICAL) if len(word) >= _CLASSICAL_LETTERS else []
    return irregular or [form for form in forms if form not in _FALSE_FRIENDS]


@lru_cache(1 << 18)
def singulars(word: str) -> list[str]:
    """The words that have this one among their plurals."""
    if word.endswith(tuple(_NO_SINGULAR.split())) or (len(word) < 4 and word != "men"):
        return []
    endings = [("", "s"), ("", "es"), ("y", "ies"), *_IRREGULAR, *_COMPOUND, *_CLASSICAL]
    guesses = [word.removesuffix(many) + one for one, many in endings if word.endswith(many)]
    guesses = [guess for guess in dict.fromkeys(guesses) if len(guess) > 2 and word in plurals(guess)]
    # "bases" is the plural of base and not of bas, and "retina" of nothing. Only a dictionary can tell.
    known = [guess for guess in guesses if is_word(guess, "en")]
    return known or (guesses if word.endswith(("s", "ae", "i", "ia")) else [])


def adjectives(word: str) -> list[str]:
    """Such as "retinal". A short noun has none: "local" is not about a locus, nor "viral" always about a virus."""
    forms = _reended(word, _RELATIONAL) if len(word) >= _RELATIONAL_LETTERS else []
    return [form for form in forms if form not in _FALSE_FRIENDS]


def verb_forms(word: str) -> list[str]:
    listed = [form for form in listed_forms(word, "en") if not form.endswith(("er", "est"))]
    stem = word.removesuffix("e")
    return listed or [*plurals(word)[:1], stem + "ed", stem + "ing"]


def comparatives(word: str) -> list[str]:
    return [form for form in listed_forms(word, "en") if form.endswith(("er", "est", "worse", "worst"))]


def listed_forms(word: str, language: str) -> list[str]:
    """The forms that simplemma's dictionary gives this base form."""
    return _dictionary(language)[1].get(word, [])


def listed_base(word: str, language: str) -> str:
    return _dictionary(language)[0].get(word, word)


def is_word(word: str, language: str) -> bool:
    """Whether the dictionary has this word in lower case."""
    return word in _dictionary(language)[0]


def is_small_word(word: str, language: str) -> bool:
    """Whether the dictionary has it without a capital, as a form of another word than the noun."""
    return _listed(language).get(word, word.title()).islower()


@lru_cache(2)
def _listed(language: str) -> Mapping[str, str]:
    return DefaultDictionaryFactory().get_dictionary(language) if language in SUPPORTED_LANGUAGES else {}


@lru_cache(2)
def _dictionary(language: str) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The base of each form in lower case, and the forms of each base."""
    bases, forms = {}, defaultdict(list)
    has_capitals = language_of(language).capital_nouns
    for form, base in _listed(language).items():
        if form.isalpha() and (form.islower() or has_capitals):
            bases[form.lower()] = base.lower()
            if form != base:
                forms[base.lower()].append(form.lower())
    return bases, forms


def _reended(word: str, endings: list[tuple[str, str]]) -> list[str]:
    return [word.removesuffix(old) + new for old, new in endings if word.endswith(old)]
