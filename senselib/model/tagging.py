"""The sense of every ambiguous word in many texts at once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from senselib.model.deciding import answer
from senselib.model.network_senses import NetworkSenses
from senselib.model.parts import Parts
from senselib.text.analyzer import in_parts

Columns = dict[str, Any]


def tag(
    parts: Parts, texts: Sequence[str], labels: Sequence[str | None] | None = None, source: str | None = None
) -> Iterator[Columns]:
    """Columns of tags, where `row` says which text each is in."""
    senses = parts.source(source)
    pinned = parts.pins.of(texts) if isinstance(senses, NetworkSenses) else None
    for group in in_parts(texts):
        rows, shifts = np.array([(part.row, part.start) for part in group]).T
        reading = parts.space.read([part.text for part in group], labels and [labels[row] for row in rows])
        mentions = senses.mentions(parts.space.every_word(reading), least=2)
        answers = answer(senses, mentions, refusing=False)
        text = mentions.targets.text
        start, end = mentions.targets.spans.T + shifts[text]
        if pinned is not None:
            answers = answers.obeying(pinned, pinned.at(rows[text], start, end))
            kept = np.flatnonzero(answers.sense >= 0)  # a word that an example labels as none gets no tag
            answers, text, start, end = answers.take(kept), text[kept], start[kept], end[kept]
        yield span_columns(texts, rows[text], start, end) | {
            "lemma": senses.lemmas.take(answers.sense),
            "sense_id": senses.sense_ids.take(answers.sense),
            "probability": answers.probability,
            "concept_id": senses.concept_ids.take(answers.sense),
        }


def span_columns(texts: Sequence[str], row: np.ndarray, start: np.ndarray, end: np.ndarray) -> Columns:
    tokens = [texts[at][a:b] for at, a, b in zip(row.tolist(), start.tolist(), end.tolist(), strict=True)]
    return {"row": row, "start": start, "end": end, "token": tokens}
