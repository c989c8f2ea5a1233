"""Which of the network's concepts texts mention."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from senselib.model.deciding import Answers, answer, settle
from senselib.model.parts import Parts
from senselib.model.tagging import Columns, span_columns


def link(
    parts: Parts, texts: Sequence[str], labels: Sequence[str | None] | None = None, with_none: bool = False
) -> Iterator[Columns]:
    """Columns of links, where `row` says which text each is in."""
    network, matches = parts.network, parts.terms.find(texts)
    answers = Answers.join([answer(network, found) for found in parts.terms.mentions(matches, texts, labels)])
    standing, answers = settle(matches, answers)
    if not with_none:
        kept = np.flatnonzero(~answers.refused)
        standing, answers = standing[kept], answers.take(kept)
    senses = pa.array(answers.sense, mask=answers.refused)
    yield span_columns(texts, matches.text[standing], matches.start[standing], matches.end[standing]) | {
        "concept_id": network.concept_ids.take(senses),
        "sense_id": network.sense_ids.take(senses),
        "probability": answers.confidence,
    }
