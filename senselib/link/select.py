"""From scores to answers: examples are obeyed, abbreviations follow their long forms, and overlaps are settled."""

import numpy as np

from senselib.match.candidates import Candidates, place
from senselib.maths.learning import NIL


def likeliest(scored: Candidates) -> np.ndarray:
    """Each span's pair with the highest chance, or the first of those."""
    at_peak = np.flatnonzero(scored["chance"] == scored.highest(scored["chance"])[scored.owners])
    return at_peak[np.searchsorted(at_peak, scored.offsets[:-1])]


def select(scored: Candidates, examples: Candidates, refusal: float) -> Candidates:
    """The mentions that stand. Only those that examples label may overlap.

    Each gains its `answer`, which is a sense or NIL, and the `probability` of that; its `best` sense even if the answer
    is NIL, and the `best_chance` of that; and the row of the `example` that decided it, or -1.
    """
    best = likeliest(scored)
    sense, chance, nil = scored["sense"][best], scored["chance"][best], scored["nil"]
    is_nil = nil > refusal
    found = scored.assign(
        best=np.where((nil == 1) & (scored["rule"] >= 0), NIL, sense),
        best_chance=chance,
        example=np.full(len(scored), -1),
    )
    found = found.assign(answer=np.where(is_nil, NIL, sense), probability=np.where(is_nil, nil, (1 - nil) * chance))
    if len(examples):
        found = _obeying(found, examples, examples.index_of(found.text, found.start, found.end))
    if len(short := np.flatnonzero((found["long_start"] >= 0) & (found["example"] < 0))):
        source, own = np.arange(len(found)), ("start", "end", "long_start", "long_end")
        source[short] = found.index_of(found.text[short], found["long_start"][short], found["long_end"][short])
        found = found.take(np.where(source < 0, np.arange(len(found)), source)).assign(**{n: found[n] for n in own})

    listed = examples.take(examples["listed"])
    if not len(listed):
        return found.take(found.longest(found["answer"] != NIL))
    free = found.take(listed.reach(place(found.text, found.end)) <= place(found.text, found.start))
    return Candidates.join([free.take(free.longest(free["answer"] != NIL)), *_labelled(found, listed)]).in_order()


def _obeying(found: Candidates, examples: Candidates, at: np.ndarray) -> Candidates:
    """With the answer of example `at`, wherever that is not -1."""
    answer = examples["answer"][at]
    given = {"answer": answer, "best": answer, "example": examples["example"][at], "probability": 1, "best_chance": 1}
    given["rule"] = -1
    return found.assign(**{name: np.where(at < 0, found[name], values) for name, values in given.items()})


def _labelled(found: Candidates, listed: Candidates) -> list[Candidates]:
    """The examples that have a match, and those that have none and so no candidates."""
    match = found.index_of(listed.text, listed.start, listed.end)
    alone = listed.take(match < 0)
    blank = {name: np.full(len(alone), -1, column.dtype) for name, column in found.spans.items()}
    spans = blank | {name: alone[name] for name in ("text", "start", "end")}
    unmatched = Candidates(alone.offsets, spans, {name: column[:0] for name, column in found.pairs.items()})
    return [found.take(match[match >= 0]), _obeying(unmatched, alone, np.arange(len(alone)))]
