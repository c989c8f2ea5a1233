"""The rows of the sheets that `review` writes."""

from senselib.curate.reviewing import Doubtful
from senselib.curate.terms import SENTENCES, Term
from senselib.readers.files.guarding import guarded
from senselib.readers.verdicts import SAID, said
from senselib.store.sheets import Cell
from senselib.text.printable import printable, short

OF_MENTIONS = [
    "id",
    "start",
    "end",
    "token",
    "context",
    "concept_id",
    "label",
    "verdict",
    "probability",
    "candidates",
    SAID,
]
_SENTENCES = [f"sentence_{number + 1}" for number in range(SENTENCES)]
OF_TERMS = [
    "term",
    "label",
    "verdict",
    "links",
    "refused",
    "errors",
    *_SENTENCES,
    "concept_id",
    "match",
    "candidates",
    SAID,
]
# A spreadsheet's cell holds 32,767 characters.
_SIDE, _CANDIDATES, _MEANING = 400, 100, 120


def mention_row(document: str, mention: Doubtful) -> list[Cell]:
    label = _label(mention) if mention.concept_id else "none"
    place: list[Cell] = [guarded(document), mention.start, mention.end, guarded(mention.token), _sentence(mention)]
    answer = [mention.concept_id and guarded(mention.concept_id), guarded(label), None]
    chances = [mention.probability and round(mention.probability, 2), _candidates(mention)]
    return [*place, *answer, *chances, said(mention.concept_id, label)]


def term_row(term: Term) -> list[Cell]:
    first, is_listed = term.mentions[0], term.errors is not None
    concept, label = (first.candidates[0].concept_id, _label(first)) if is_listed else (None, "none")
    counts = [term.links, term.refused, term.errors and round(term.errors, 1)]
    sentences = [*map(_sentence, term.mentions), *[None] * SENTENCES][:SENTENCES]
    rest = [concept and guarded(concept), None, _candidates(first), said(concept, label)]
    return [guarded(term.written), guarded(label), None, *counts, *sentences, *rest]


def _label(mention: Doubtful) -> str:
    return printable(short(mention.candidates[0].label, _MEANING))


def _sentence(mention: Doubtful) -> str:
    return printable(f"{mention.before[-_SIDE:]}[[{mention.token}]]{mention.after[:_SIDE]}".strip())


def _candidates(mention: Doubtful) -> str:
    candidates = []
    for candidate in mention.candidates[:_CANDIDATES]:
        meaning = short(": ".join(filter(None, [candidate.label, candidate.gloss])), _MEANING)
        chance = "maybe" if candidate.probability is None else f"{candidate.probability:.0%}"
        candidates.append(f"{candidate.concept_id} ({chance}) {meaning}")
    if mention.none:
        candidates.append(f"none ({mention.none:.0%}) none of these")
    return printable(" | ".join(candidates))
