"""Terms that share a word across "and" or "or": the first of "lung and liver transplants" is a lung transplant."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
import regex

from senselib.match.candidates import Candidates, place
from senselib.match.spellings import SHORTENED
from senselib.text.languages import language_of

_WORD = r"[\p{L}\p{N}]+"
_BEFORE = regex.compile(rf"(?r)(?<![\p{{L}}\p{{N}}-])(?:({_WORD})(-?), ){{0,3}}({_WORD})(-?)")
_AFTER = regex.compile(rf"{_WORD}(?![\p{{L}}\p{{N}}-])")
_LOOKED_BACK = 120
_LEAST_SHARED = 4  # letters of a compound

Reading = tuple[int, int, int, str]  # a word's text, start and end, and the term that it may be short for


@cache
def _conjunction(language: str) -> re.Pattern[str]:
    return re.compile(rf" (?:{'|'.join(map(re.escape, sorted(language_of(language).conjunctions))) or '(?!)'}) ")


def with_shortened(
    matches: Candidates, texts: Sequence[str], language: str, find: Callable[[list[str]], Candidates]
) -> Candidates:
    """Each word that makes a term with its neighbour's shared part gains that term's candidates, before its own."""
    sites = [(row, *site.span()) for row, text in enumerate(texts) for site in _conjunction(language).finditer(text)]
    if not (sites and len(matches)):
        return matches
    text, before, after = np.array(sites).T
    readings: list[Reading] = []
    for own, edges, read in ((matches.start, after, _before), (matches.end, before, _after)):
        places, wanted = place(text, edges), place(matches.text, own)
        site = np.searchsorted(places, wanted).clip(max=len(places) - 1)
        for at in np.flatnonzero(places[site] == wanted).tolist():
            row, start, end = sites[site[at]]
            readings += read(row, texts[row], start, end, texts[row][matches.start[at] : matches.end[at]])
    if not (terms := [term for *_, term in readings]):
        return matches
    found = find(terms)
    found = found.where((found.are_whole(terms))[found.owners] & ~found["recased"])
    text, start, end = np.array([reading[:3] for reading in readings])[found.text].T
    found = found.assign(text=text, start=start, end=end).take(np.unique(place(text, start), return_index=True)[1])
    found = found.with_pairs(found.offsets, **{**found.pairs, "form": np.full_like(found["form"], SHORTENED)})
    return Candidates.join([found, matches]).merged()


def _before(row: int, text: str, start: int, end: int, term: str) -> Iterator[Reading]:
    """The words before the conjunction at start:end, each with an end of the `term` that follows it."""
    if " " not in (term := " ".join(term.split())) and text[start - 1] != "-":
        return
    listed = _BEFORE.match(text, max(0, start - _LOOKED_BACK), start)
    for number in (3, 1) if listed else ():
        for (first, last), hyphen in zip(listed.spans(number), listed.captures(number + 1), strict=True):
            # After a hanging hyphen, the shared part may begin inside a word: "pre- and postnatal care".
            cuts = range(2, len(term) - _LEAST_SHARED + 1) if hyphen else [term.find(" ")] * (" " in term)
            yield from ((row, first, last, text[first:last] + term[cut:]) for cut in cuts)


def _after(row: int, text: str, start: int, end: int, term: str) -> Iterator[Reading]:
    """A letter or a number after the conjunction, in place of the one that ends the `term`: "influenza A and B"."""
    shared, _, own = term.rpartition(" ")
    if shared and _is_index(own) and (word := _AFTER.match(text, end)) and _is_index(word[0]):
        yield row, word.start(), word.end(), f"{shared} {word[0]}"


def _is_index(word: str) -> bool:
    return len(word) <= 4 and (word.isdigit() or word.isupper())
