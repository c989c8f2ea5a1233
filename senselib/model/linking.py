"""Which of the network's concepts texts mention."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from senselib.model.deciding import Answers, Decided, answer, settle
from senselib.model.parts import Parts
from senselib.model.tagging import Columns, span_columns
from senselib.text.analyzer import in_slices
from senselib.text.finding import Matches


def decide(parts: Parts, matches: Matches, texts: Sequence[str], labels: Sequence[str | None] | None) -> Decided:
    answers = Answers.join([answer(parts.network, found) for _, found in parts.terms.batches(matches, texts, labels)])
    return settle(matches, answers, parts.pins.of(texts))


def link(
    parts: Parts, texts: Sequence[str], labels: Sequence[str | None] | None = None, with_none: bool = False
) -> Iterator[Columns]:
    """Columns of links, where `row` says which text each is in."""
    for rows in in_slices(texts):
        decided = decide(parts, parts.terms.find(texts[rows]), texts[rows], labels and labels[rows])
        kept = np.flatnonzero(with_none | ~decided.answers.refused)
        answers = decided.answers.take(kept)
        senses = pa.array(answers.sense, mask=answers.refused)
        yield span_columns(texts, rows.start + decided.text[kept], decided.start[kept], decided.end[kept]) | {
            "concept_id": parts.network.concept_ids.take(senses),
            "sense_id": parts.network.sense_ids.take(senses),
            "probability": answers.confidence,
        }
