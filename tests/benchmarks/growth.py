"""Why the published topic method loses to its global vectors here: by corpus size, and by each of its settings."""

from itertools import islice

import numpy as np
import pandas as pd
import pyarrow.compute as pc

import senselib.spark
from senselib.evaluation import datasets
from senselib.evaluation.scoring import compare, percent, spearman
from senselib.model.parts import Parts
from senselib.pipeline.runtime.session import start_spark
from senselib.storage import Location
from tests.benchmarks import inputs

_EVERY = 16, 32, 8  # of Wikipedia's documents; the settings are varied on the first
_BASE = {"topics.count": 20, "word2vec.trainer": "kernel"}
_VARIED = [
    {"topics.anchor_choice": "random"},
    {"topics.anchors": 500},
    {"topics.threshold": 0.5},
    {"topics.count": 5},
    {"topics.count": 50},
]
_WELL_SEEN = 100  # uses of a word in a topic


def _similarities(posteriors, vectors):
    """AvgSimC of uses 2i and 2i + 1, from their posteriors (n, K) and their words' vectors (n, K, d)."""
    expected = np.einsum("nk,nkd->nd", posteriors, vectors)
    return np.round(np.sum(expected[::2] * expected[1::2], axis=1), 5)


def _scores(parts):
    pairs, topics = datasets.scws(Location.of(inputs.DATA / "scws")), parts.topics
    uses, gold = [use for pair in pairs for use in (pair.a, pair.b)], np.array([pair.gold for pair in pairs])
    rows = np.array([parts.space.row_of(tokens[at]) for tokens, at in uses])
    targets, alike = (parts.space.target(*use, alone=True) for use in uses), np.ones(len(topics.topics))
    posteriors = np.array([topics.around(each)[0] if len(each.start) else alike / len(alike) for each in targets])
    vectors = np.array([topics.word_vectors(max(row, 0)) * (row >= 0) for row in rows])
    plain = (parts.space.vectors[np.maximum(rows, 0)] * (rows >= 0)[:, None])[:, None]

    seen = parts.folder.read("topic_vectors", ["word", "topic"], pc.field("count") >= _WELL_SEEN)
    is_seen = np.zeros((len(parts.space.words) + 1, len(alike)), bool)
    words = list(map(parts.space.index.row_of_key, seen["word"].to_pylist()))
    is_seen[words, np.searchsorted(topics.topics, seen["topic"].to_numpy())] = True
    others = {
        "other_context": _similarities(np.random.default_rng(0).permutation(posteriors), vectors),
        "well_seen": _similarities(posteriors, np.where(is_seen[rows, :, None], vectors, plain)),
    }
    baseline, covered = _similarities(np.ones((len(rows), 1)), plain), (rows.reshape(-1, 2) >= 0).all(axis=1)
    row = compare(spearman, gold, _similarities(posteriors, vectors), baseline, covered)
    return row | {name: percent(spearman(gold, values) - spearman(gold, baseline)) for name, values in others.items()}


def scws_growth():
    """Every 32nd, 16th and 8th document of Wikipedia, under the paper preset with 20 topics, trained by the kernel.

    AvgSimC of the topic vectors on all SCWS pairs. `other_context` is the difference if each use gets the topics of
    another, and `well_seen` if a word keeps its global vector in the topics where it has under 100 uses.
    """
    spark = start_spark("local[1]")
    for every in _EVERY:
        out, file = inputs.fresh(f"growth-{every}"), inputs.KEPT / "growth.parquet"
        pd.DataFrame({"text": list(islice(inputs.texts("full"), 0, None, every))}).to_parquet(file)
        for varied in [{}, *_VARIED] if every == _EVERY[0] else [{}]:
            corpus, settings = spark.read.parquet(str(file)), _BASE | varied
            stages = senselib.spark.build(corpus, out=out, preset="paper", settings=settings, overwrite=True)["stages"]
            sizes = {"tokens": stages["sentences"]["tokens"], "topic_tokens": int(np.mean(stages["assign"]["sizes"]))}
            yield {"every": every, "settings": varied} | sizes | _scores(Parts.open(out))
