"""How common words are in the general language."""

from functools import cache


@cache
def frequencies_in(language: str) -> dict[str, float]:
    """The commonest word first. A language that has no list gives no such evidence."""
    import wordfreq  # slow to import

    language = language.partition("-")[0]
    return wordfreq.get_frequency_dict(language) if language in wordfreq.available_languages() else {}
