"""What a model found that a lexicon would not tell: missing senses, and words that shift between topics."""

from typing import Any

import numpy as np
import pandas as pd

from senselib.maths.drift import widest_shift
from senselib.model.parts import Parts
from senselib.model.schema import NETWORK, TOPICS
from senselib.text.analyzer import Analyzer

_NEIGHBOURS = 6
_TOPICS_SHOWN = 3
_SUPPORT_PRIOR = 100  # uses at which a finding counts for half


def discover(parts: Parts, count: int) -> dict[str, Any]:
    """`missing_senses` is None for a model without a network."""
    parts.folder.choose_source(TOPICS)
    has_network = NETWORK in parts.folder.sources
    return {
        "missing_senses": missing_senses(parts, count) if has_network else None,
        "shifting_words": shifting_words(parts, count),
    }


def _is_content_word(word: str, analyzer: Analyzer) -> bool:
    """Numbers and lone letters keep other company in every table and code listing, and would head both rankings."""
    return sum(map(str.isalpha, word)) > 1 and word not in analyzer.function_words


def ranked_by_novelty(parts: Parts) -> pd.DataFrame:
    """Induced senses of words that the network has, those that it explains worst first. Indexed by row of `senses`."""
    senses = (
        parts.senses.select(["sense_id", "lemma", "count", "topics", "novelty"]).to_pandas().dropna(subset="novelty")
    )
    analyzer = parts.space.analyzer

    def is_entry(word: str) -> bool:
        """A lexicon lists "titled" as an adjective, and has its other senses under "title"."""
        inflected = analyzer.base(word) != word and analyzer.base(word) in analyzer.lemmas
        return len(word) > 2 and not inflected and _is_content_word(word, analyzer)

    senses = senses.loc[list(map(is_entry, senses["lemma"]))]
    scored = senses.assign(score=senses["novelty"] * senses["count"] / (senses["count"] + _SUPPORT_PRIOR))
    return scored.sort_values(["score", "sense_id"], ascending=[False, True])


def missing_senses(parts: Parts, count: int) -> list[dict[str, Any]]:
    names = dict(zip(parts.topics.topics.tolist(), parts.topics.names, strict=True))
    return [
        {
            "sense_id": sense["sense_id"],
            "lemma": sense["lemma"],
            "score": round(sense["score"], 3),
            "support": int(sense["count"]),
            "topics": [names[topic] for topic in sense["topics"][:_TOPICS_SHOWN]],
            "neighbours": parts.nearest_words(parts.sense_vectors[row], _NEIGHBOURS, sense["lemma"]),
        }
        for row, sense in ranked_by_novelty(parts).query("score > 0").head(count).iterrows()
    ]


def shifting_words(parts: Parts, count: int) -> list[dict[str, Any]]:
    table = parts.folder.read("topic_vectors", ["word", "topic", "count", "vector"])
    vectors, topics = parts.folder.vectors(table), np.searchsorted(parts.topics.topics, table["topic"].to_numpy())
    shifts = parts.folder.vectors(parts.folder.read("alignments", ["shift"]), "shift")
    counts, found = table["count"].to_numpy(), []
    shares = counts / np.bincount(topics, counts)[topics]
    for word, rows in table.select(["word"]).to_pandas().groupby("word").indices.items():
        if len(rows) > 1 and _is_content_word(word, parts.space.analyzer):
            trust = shares[rows] / shares[rows].sum(), counts[rows] / (counts[rows] + _SUPPORT_PRIOR)
            score, a, b = widest_shift(vectors[rows] - shifts[topics[rows]], *trust)
            found.append((-score, word, rows[[a, b]]))
    return [
        {
            "word": word,
            "score": round(-score, 3),
            "support": counts[pair].tolist(),
            "topics": [parts.topics.names[topic] for topic in topics[pair]],
            "neighbours": [
                " ".join(parts.nearest_words(2 * vectors[row] - vectors[other], 4, word))
                for row, other in (pair, pair[::-1])
            ],
        }
        for score, word, pair in sorted(found, key=lambda item: item[:2])[:count]
    ]
