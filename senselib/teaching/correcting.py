"""Where the model disagrees with the examples of a term, what would put it right."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from senselib.link.linker import Linker
from senselib.match.candidates import Candidates, place
from senselib.maths.learning import NIL, UNLABELLED
from senselib.maths.teaching import CONTEXT_VARIANCE, ENCODED_VARIANCE, corrections, without_common_part
from senselib.store.parquet import to_table
from senselib.store.schema import TABLES
from senselib.teaching.refitting import Labelled
from senselib.text.batches import in_slices

MOST_EXAMPLES = 2_000  # of one term; more would teach it nothing new


def score_examples(linker: Linker, texts: pa.Table) -> Labelled | None:
    """The labelled matches by term, with all the columns of the score.

    Each has its `example`, its `answer`, its two `contexts` side by side, and its word as `encoded`, which may have no
    width. It says whether it `stands`: `link` would not have given a match that lies inside a longer one.
    """
    names = list(linker.scoring.network)
    parts = [part for rows in in_slices(texts["text"].to_pylist()) for part in _scored(linker, texts[rows], names)]
    if not parts:
        return None
    found = Candidates.join(parts)
    # Examples are numbered by their documents' digests, so the first are a fair sample.
    order = np.unique(place(found["term"], found["example"]), return_index=True)[1]
    terms = found["term"][order]
    return Labelled(names, found.take(order[np.arange(len(order)) - np.searchsorted(terms, terms) < MOST_EXAMPLES]))


def _scored(linker: Linker, texts: pa.Table, names: list[str]) -> Iterator[Candidates]:
    group, concepts = texts.to_pydict(), linker.lexicon.concepts
    matches = _labelled_matches(linker, group)
    # A term's other mentions in the document count toward the score that is to be corrected.
    terms = place(matches.text, matches["term"])
    only = np.isin(terms, terms[matches["answer"] != UNLABELLED])
    for scores in linker.score(matches, group["text"], group["topic"], only) if only.any() else ():
        features, found = scores.features, scores.features.found
        columns = Labelled.of(scores, concepts[found["sense"]] == found["answer"][found.owners], names).found
        encoded = features.encoded_contexts[0] if linker.scorer().reads else np.zeros((len(found), 0), np.float32)
        columns = columns.assign(contexts=np.hstack(list(features.contexts)), encoded=encoded)
        columns = columns.assign(**{name: found[name] for name in ("example", "answer", "stands")})
        pairs = {**columns.pairs, "concept": concepts[found["sense"]]}
        yield columns.with_pairs(found.offsets, **pairs).take(found["answer"] != UNLABELLED)


def _labelled_matches(linker: Linker, texts: dict[str, list]) -> Candidates:
    """All matches. Each has its `answer`: a concept, NIL or UNLABELLED; and if it has one, its row as `example`."""
    found, examples = linker.lexicon.find(texts["text"]), linker.examples.of_digests(np.array(texts["digest"]))
    shifts = np.array([shift or 0 for shift in texts["shift"]], np.int64)[found.text]
    at = examples.index_of(found.text, shifts + found.start, shifts + found.end)
    concepts = linker.lexicon.concepts
    answers = np.append(np.where(examples["answer"] == NIL, NIL, concepts[examples["answer"]]), UNLABELLED)[at]
    is_possible = (answers == NIL) | found.highest(concepts[found["sense"]] == answers[found.owners])
    found = found.assign(answer=np.where(is_possible, answers, UNLABELLED), stands=found.longest())
    if any(texts["remembered"]):
        remembered = np.array([context or [0] * linker.dimensions for context in texts["remembered"]], np.float32)
        found = found.assign(remembered=remembered[found.text])
    return found.assign(example=np.append(examples["example"], -1)[at])


def taught_table(found: Candidates, variance: float) -> pa.Table:
    """From examples by term, with the model's own `odds` of NIL and `score` of each pair."""
    bounds, width = np.flatnonzero(np.diff(found["term"], prepend=-1)).tolist(), found["contexts"].shape[1] // 2
    taught = [teach_term(found.take(slice(a, b)), variance) for a, b in zip(bounds, [*bounds[1:], None], strict=True)]
    concepts, weights = (np.concatenate(part) for part in zip(*taught, strict=True))
    terms = np.repeat(found["term"][bounds], [len(own) for own, _ in taught])
    near, wide, encoded = np.hsplit(weights[:, :-1], [width, 2 * width])
    rows = {"term": terms, "concept": concepts, "bias": weights[:, -1].astype(float)}
    return to_table(rows | {"near": near, "wide": wide, "encoded": encoded}, TABLES["taught"])


def teach_term(examples: Candidates, variance: float) -> tuple[np.ndarray, np.ndarray]:
    """NIL and the term's concepts, and the corrections of each.

    NIL is corrected apart from the choice, and without the encoder, which reads few mentions for its sake.
    """
    contexts, is_nil = examples["contexts"], examples["answer"] == NIL
    widths = contexts.shape[1], examples["encoded"].shape[1]
    either = np.column_stack([np.zeros(len(is_nil)), examples["odds"]])
    accepting, refusing = corrections(contexts, either, is_nil.astype(int), variance)
    keys, weights = [NIL], [np.insert(refusing - accepting, widths[0], np.zeros(widths[1]))]

    meant = examples.take(~is_nil)
    concepts, column = np.unique(meant["concept"], return_inverse=True)
    if len(concepts) > 1:
        scores = np.full((len(meant), len(concepts)), -np.inf)
        scores[meant.owners, column] = meant["score"]
        inputs = np.hstack([meant["contexts"], without_common_part(meant["encoded"])])
        variances = np.repeat([CONTEXT_VARIANCE, ENCODED_VARIANCE], widths)
        keys += concepts.tolist()
        weights += list(corrections(inputs, scores, np.searchsorted(concepts, meant["answer"]), variance, variances))
    return np.array(keys), np.array(weights)
