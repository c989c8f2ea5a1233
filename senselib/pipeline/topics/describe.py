"""The topics' names and top words."""

import numpy as np

from senselib.pipeline.corpus.vocabulary import read_vocabulary
from senselib.pipeline.topics.lda import load_topic_model
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage

_TOP_WORDS = 20


def describe_topics(out: Location, vocabulary: Stage, model: Stage, assigned: Stage, aligned: Stage) -> Summary:
    """The `topics` and `topic_model` tables, for the topics that were aligned."""
    weights, rows = load_topic_model(model)
    words, kept = read_vocabulary(vocabulary).to_numpy(zero_copy_only=False)[rows >= 0], aligned["kept"]
    # Relevance (Sievert and Shirley 2014): frequent in the topic, and more so than elsewhere.
    relevance = np.log(weights + 1e-12) - 0.5 * np.log(weights.mean(axis=1, keepdims=True) + 1e-12)
    top_words = [words[np.argsort(-relevance[:, topic], kind="stable")[:_TOP_WORDS]].tolist() for topic in kept]
    names = [
        model["labels"][t] if model["labels"] else " ".join(top[:3]) for t, top in zip(kept, top_words, strict=True)
    ]
    tokens = [assigned["sizes"][topic] for topic in kept]
    write_here(
        out / "topics", TABLES["topics"], [{"topic": kept, "name": names, "top_words": top_words, "tokens": tokens}]
    )
    write_here(out / "topic_model", TABLES["topic_model"], [{"word": words, "weights": weights[:, kept]}])
    return {"topics": len(kept), "from_column": bool(model["labels"])}
