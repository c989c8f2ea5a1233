"""What the topic method found: induced senses that the network explains badly, and words that shift between topics."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from senselib.maths.drift import widest_shift
from senselib.model.discovery.findings import NEIGHBOURS, examples, is_content_word
from senselib.model.parts import Parts

_TOPICS_SHOWN = 3
_SUPPORT_PRIOR = 100  # uses at which a finding counts for half
_NAME = 0.5  # any name is borne by people whom a lexicon does not mean to list


def _ranked_by_novelty(parts: Parts) -> pd.DataFrame:
    """Of each word that the network has, the induced sense that it explains worst. Indexed by row of `senses`."""
    senses = (
        parts.senses.select(["sense_id", "lemma", "count", "topics", "novelty"]).to_pandas().dropna(subset="novelty")
    )
    analyzer = parts.space.analyzer

    def is_entry(word: str) -> bool:
        """A lexicon lists "titled" as an adjective, and has its other senses under "title"."""
        inflected = analyzer.base(word) != word and analyzer.base(word) in analyzer.lemmas
        return len(word) > 2 and not inflected and is_content_word(word, analyzer)

    senses = senses.loc[list(map(is_entry, senses["lemma"]))]
    scored = senses.assign(score=senses["novelty"] * senses["count"] / (senses["count"] + _SUPPORT_PRIOR))
    if 2 * len(analyzer.names) < len(analyzer.lemmas):
        scored.loc[scored["lemma"].isin(analyzer.names), "score"] *= _NAME
    return scored.sort_values(["score", "sense_id"], ascending=[False, True]).drop_duplicates("lemma")


def missing_senses(parts: Parts, count: int) -> list[dict[str, Any]]:
    names = dict(zip(parts.topics.topics.tolist(), parts.topics.names, strict=True))
    senses = _ranked_by_novelty(parts).query("score > 0").head(count)
    shown = pc.field("sense_id").isin(pa.array(senses["sense_id"], pa.string()))
    places = parts.folder.read("induced_examples", ["sense_id", "document", "start", "end"], shown).to_pandas()
    return [
        {
            "sense_id": sense["sense_id"],
            "lemma": sense["lemma"],
            "score": round(sense["score"], 3),
            "support": int(sense["count"]),
            "topics": [names[topic] for topic in sense["topics"][:_TOPICS_SHOWN]],
            "neighbours": parts.nearest_words(parts.sense_vectors[row], NEIGHBOURS, sense["lemma"]),
            "examples": examples(*places[places["sense_id"] == sense["sense_id"]].to_numpy().T[1:]),
        }
        for row, sense in senses.iterrows()
    ]


def shifting_words(parts: Parts, count: int) -> list[dict[str, Any]]:
    table = parts.folder.read("topic_vectors", ["word", "topic", "count", "vector"])
    vectors, topics = parts.folder.vectors(table), np.searchsorted(parts.topics.topics, table["topic"].to_numpy())
    shifts = parts.folder.vectors(parts.folder.read("alignments", ["shift"]), "shift")
    counts, found = table["count"].to_numpy(), []
    shares = counts / np.bincount(topics, counts)[topics]
    for word, rows in table.select(["word"]).to_pandas().groupby("word").indices.items():
        if len(rows) > 1 and is_content_word(word, parts.space.analyzer):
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
