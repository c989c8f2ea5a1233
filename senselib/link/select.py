"""From scores to answers: examples are obeyed, abbreviations follow their long forms, and overlaps are settled."""

import numpy as np

from senselib.match.candidates import Candidates, place
from senselib.maths.learning import NIL

_OF_THE_PLACE = ("start", "end", "long_start", "long_end")


def likeliest(scored: Candidates) -> np.ndarray:
    """Each span's pair with the highest chance, or the first of those."""
    at_peak = np.flatnonzero(scored["chance"] == scored.highest(scored["chance"])[scored.owners])
    return at_peak[np.searchsorted(at_peak, scored.offsets[:-1])]


def select(scored: Candidates, examples: Candidates, refusal: float) -> Candidates:
    """Each span's answer, and a span of its own for each example that is `listed`. They still overlap.

    Each gains its `answer`, which is a sense or NIL, and the `probability` of that; its `best` sense even if the answer
    is NIL, and the `best_chance` of that; and the row of the `example` that decided it, or -1.
    """
    best, is_ruled = likeliest(scored), scored["rule"] >= 0
    sense, chance, nil = scored["sense"][best], scored["chance"][best], scored["nil"]
    is_nil = nil > refusal
    found = scored.assign(
        answer=np.where(is_nil, NIL, sense),
        probability=np.where(is_nil, nil, (1 - nil) * chance),
        best=np.where((nil == 1) & is_ruled, NIL, sense),
        best_chance=chance,
        example=np.full(len(scored), -1),
        listed=np.zeros(len(scored), bool),
    )
    if len(examples):
        found = _obeying(found, examples, examples.index_of(found.text, found.start, found.end))
    if len(short := np.flatnonzero((found["long_start"] >= 0) & (found["example"] < 0))):
        source = np.arange(len(found))
        source[short] = found.index_of(found.text[short], found["long_start"][short], found["long_end"][short])
        own = {name: found[name] for name in (*_OF_THE_PLACE, "listed")}
        found = found.take(np.where(source < 0, np.arange(len(found)), source)).assign(**own)
    if not len(listed := examples.take(examples["listed"])):
        return found
    return Candidates.join([found.take(~found["listed"]), *_labelled(found, listed)]).in_order()


def _obeying(found: Candidates, examples: Candidates, at: np.ndarray) -> Candidates:
    """With the answer of example `at`, wherever that is not -1."""
    answer = examples["answer"][at]
    given = {"answer": answer, "best": answer, "probability": 1, "best_chance": 1, "rule": -1}
    given |= {name: examples[name][at] for name in ("example", "listed")}
    return found.assign(**{name: np.where(at < 0, found[name], values) for name, values in given.items()})


def _labelled(found: Candidates, listed: Candidates) -> list[Candidates]:
    """The examples that have a match, and those that have none and so no candidates."""
    match = found.index_of(listed.text, listed.start, listed.end)
    alone = listed.take(match < 0)
    blank = {name: np.full(len(alone), -1).astype(column.dtype) for name, column in found.spans.items()}
    spans = blank | {name: alone[name] for name in ("text", "start", "end")}
    unmatched = Candidates(alone.offsets, spans, {name: column[:0] for name, column in found.pairs.items()})
    matched = _obeying(found.take(match[match >= 0]), listed, np.flatnonzero(match >= 0))
    return [matched, _obeying(unmatched, alone, np.arange(len(alone)))]


def standing(found: Candidates, concepts: np.ndarray | None = None) -> Candidates:
    """The mentions that stand. Only those that examples label may overlap, unless the senses' `concepts` are given.

    Then a mention also stands inside others, if it is of another concept than they are.
    """
    stands, is_linked = found["listed"].copy(), found["answer"] != NIL
    free = np.flatnonzero(found.take(stands).reach(place(found.text, found.end)) <= place(found.text, found.start))
    stands[free] = found.take(free).longest(is_linked[free])
    if concepts is None:
        return found.take(stands)
    outer, is_open = np.flatnonzero(stands & is_linked), ~stands & is_linked
    starts, ends = place(found.text, found.start), place(found.text, found.end)
    while len(outer) and len(rest := np.flatnonzero(is_open)):
        around = outer[(np.searchsorted(starts[outer], starts[rest], "right") - 1).clip(min=0)]
        is_inside = (starts[rest] >= starts[around]) & (ends[rest] <= ends[around])
        is_open[rest] = is_inside & (concepts[found["best"][rest]] != concepts[found["best"][around]])
        outer = np.flatnonzero(is_open)[found.take(is_open).longest()]
        stands[outer], is_open[outer] = True, False
    return found.take(stands)
