"""Language tags (BCP 47). langcodes is imported where it is needed, because it is slow to load."""

from collections import Counter
from functools import cache

from senselib.readers.problems import some
from senselib.storage import Location


@cache
def language_code(tag: str | None) -> str | None:
    """`en-GB` and `eng` both give `en`, the form that settings use. None if the tag has no two-letter code."""
    code = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    if len(code) == 3 and code.isascii() and code.isalpha():
        import langcodes

        code = langcodes.get(code).prefer_macrolanguage().language or ""
    return code if len(code) == 2 else None


def language_of(tag: str) -> str:
    """The tag without its script and region."""
    return language_code(tag) or tag.lower().partition("-")[0]


SAME, COMPATIBLE, OTHER_REGION, FOREIGN = range(4)


@cache
def distance(tag: str | None, wanted: str | None) -> int:
    """How far a text's tag is from the one wanted. A tag that is silent on a point agrees with any on it."""
    if not tag or not wanted:
        return COMPATIBLE
    if language_of(tag) != language_of(wanted):
        return FOREIGN
    if tag.lower() == wanted.lower():
        return SAME
    import langcodes

    if not (langcodes.tag_is_valid(tag) and langcodes.tag_is_valid(wanted)):
        return COMPATIBLE
    both = langcodes.get(tag), langcodes.get(wanted)
    # A region implies a script: zh-TW is zh-Hant.
    if len({one.maximize().script for one in both if one.script or one.territory}) > 1:
        return FOREIGN
    return OTHER_REGION if len({one.territory for one in both if one.territory}) > 1 else COMPATIBLE


def choose_language(path: Location, counts: Counter[str | None], wanted: str | None, warnings: list[str]) -> str | None:
    """The one wanted, else the commonest. `counts` has the number of labels with each tag, or with none."""
    if not (tags := Counter({tag: count for tag, count in counts.items() if tag})):
        return None
    if wanted and any(distance(tag, wanted) < FOREIGN for tag in tags):
        language = wanted
    else:
        used = Counter(map(language_of, tags.elements()))
        if "en" in used:  # an English ontology often tags only a few labels, and its translations
            used["en"] += counts[None]
        language = min(used, key=lambda code: (-used[code], code != "en", code))
        if wanted:
            warnings.append(f"{path}: has no labels in text.language, {wanted!r}.")
    if others := sorted(tag for tag in tags if distance(tag, language) == FOREIGN):
        warnings.append(
            f"{path}: used the labels in {language!r}, not those in {some(others)}. Set text.language to choose."
        )
    return language
