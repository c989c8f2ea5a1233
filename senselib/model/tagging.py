"""The sense of every ambiguous token in many texts at once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from senselib.model.candidates import SenseSource
from senselib.text.analyzer import in_parts

_TARGETS_AT_ONCE = 8192


def tag(
    source: SenseSource, texts: Sequence[str], labels: Sequence[str | None] | None = None
) -> Iterator[dict[str, Any]]:
    """Columns of tags, where `row` says which text each is in."""
    for group in in_parts(texts):
        rows, shifts = np.array([(part.row, part.start) for part in group]).T
        reading = source.space.read([part.text for part in group], labels and [labels[row] for row in rows])
        ambiguous = source.ambiguous(source.space.every_word(reading))
        for first in range(0, len(ambiguous.start), _TARGETS_AT_ONCE):
            targets = ambiguous.select(slice(first, first + _TARGETS_AT_ONCE))
            scores = source.score(targets)
            best, row = scores.best(), rows[targets.text]
            start = reading.tokens.start[targets.start] + shifts[targets.text]
            end = reading.tokens.end[targets.end - 1] + shifts[targets.text]
            yield {
                "row": row,
                "start": start,
                "end": end,
                "token": [texts[at][a:b] for at, a, b in zip(row.tolist(), start.tolist(), end.tolist(), strict=True)],
                "lemma": source.lemmas.take(scores.senses[best]),
                "sense_id": source.sense_ids.take(scores.senses[best]),
                "probability": scores.probabilities[best],
            }
