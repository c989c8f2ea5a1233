"""Words that shift between topics."""

from typing import Any

import numpy as np

from senselib.curate.discovery.findings import is_content_word
from senselib.link.model import Model
from senselib.maths.drift import widest_shift

_SUPPORT_PRIOR = 100  # uses at which a finding counts for half


def shifting_words(model: Model, count: int) -> list[dict[str, Any]]:
    table = model.tables.read("topic_vectors", ["word", "topic", "count", "vector"])
    vectors, topics = model.tables.vectors(table), np.searchsorted(model.topics.topics, table["topic"].to_numpy())
    shifts = model.tables.vectors(model.tables.read("alignments", ["shift"]), "shift")
    counts, found = table["count"].to_numpy(), []
    shares = counts / np.bincount(topics, counts)[topics]
    for word, rows in table.select(["word"]).to_pandas().groupby("word").indices.items():
        if len(rows) > 1 and is_content_word(word, model.space.analyzer):
            trust = shares[rows] / shares[rows].sum(), counts[rows] / (counts[rows] + _SUPPORT_PRIOR)
            score, a, b = widest_shift(vectors[rows] - shifts[topics[rows]], *trust)
            found.append((-score, word, rows[[a, b]]))
    return [
        {
            "word": word,
            "score": round(-score, 3),
            "support": counts[pair].tolist(),
            "topics": [model.topics.names[topic] for topic in topics[pair]],
            "neighbours": list(
                map(" ".join, model.space.nearest_words(2 * vectors[pair] - vectors[pair[::-1]], 4, [word] * 2))
            ),
        }
        for score, word, pair in sorted(found, key=lambda item: item[:2])[:count]
    ]
