"""One word2vec for each topic, one topic a task."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from senselib.maths.vectors import unit
from senselib.maths.word2vec import Sampling, initial_weights
from senselib.model.arrays import pack
from senselib.pipeline.corpus.sentences import drawn, read_counts
from senselib.pipeline.corpus.trainers import Spool, spooled, train_gensim, train_kernel
from senselib.pipeline.corpus.word2vec import trained_weights
from senselib.pipeline.corpus.words import origin_of
from senselib.pipeline.runtime.tables import Batches, map_batches, one_task_each, read, task_number, write
from senselib.pipeline.topics.lda import TOPIC_SENTENCES
from senselib.pipeline.work import Facts, Stage
from senselib.settings import Word2VecSettings
from senselib.storage import Location

_ROWS_AT_ONCE = 8192
_WARM_PROGRESS = (0.5, 1.0)  # a warm start takes up the learning rate's fall halfway down

UNALIGNED = pa.schema({"topic": pa.int32(), "word_id": pa.int32(), "count": pa.int64(), "vector": pa.binary()})


def train_topics(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    assigned: Stage,
    warm_start: Stage | None,
    settings: Word2VecSettings,
    min_count: int,
    max_size_ratio: float,
    seed: int,
) -> Facts:
    sizes = {topic: assigned["sizes"][topic] for topic in assigned["kept"]}
    topics = sorted(sizes, key=lambda topic: -sizes[topic])  # the longest tasks start first
    most = max_size_ratio * sum(sizes.values()) / len(sizes) if max_size_ratio else np.inf
    shares = {topic: min(1.0, most / sizes[topic]) for topic in topics}

    def train(batches: Batches) -> Iterator[dict]:
        topic = topics[task_number()]
        with spooled(batches, vocabulary["words"]) as spool:
            vectors = _train_topic(spool, vocabulary, warm_start, settings, min_count, (seed + 1 + topic) % 2**32)
        kept = np.flatnonzero(spool.counts >= min_count)
        for start in range(0, len(kept), _ROWS_AT_ONCE):
            ids = kept[start : start + _ROWS_AT_ONCE]
            yield {
                "topic": [topic] * len(ids),
                "word_id": ids,
                "count": spool.counts[ids],
                "vector": pack(vectors[start : start + len(ids)]),
            }

    plan = [(topic, task, shares[topic]) for task, topic in enumerate(topics)]
    tasks = spark.createDataFrame(pa.table(list(zip(*plan, strict=True)), names=["topic", "task", "share"]))
    sentences = read(spark, assigned / "sentences", TOPIC_SENTENCES).join(F.broadcast(tasks), "topic")
    sampled = sentences.where(drawn(seed, "cap") < F.col("share")).withColumn("task", F.col("task").cast("int"))
    dealt = one_task_each(sampled, len(topics), "task", drawn(seed, "topic order"))
    write(map_batches(dealt.select("tokens", "lengths"), train, UNALIGNED), out / "vectors")
    return {"tasks": len(topics), "sampled": {str(topic): share for topic, share in shares.items() if share < 1}}


def _train_topic(
    spool: Spool, vocabulary: Stage, warm_start: Stage | None, settings: Word2VecSettings, min_count: int, seed: int
) -> np.ndarray:
    """Unit vectors of the words that reach `min_count`."""
    if settings.trainer == "gensim":
        weights = train_gensim(spool, min_count, settings, seed)[None]
    elif warm_start:
        # With the output layer and the sampling of the global model, a word moves only if its contexts differ.
        weights = trained_weights(warm_start).load()
        origin = origin_of(weights[0, :, : settings.dimensions], settings.centre)
        sampling = Sampling.from_counts(read_counts(vocabulary), settings.sample)
        train_kernel(weights, spool, sampling, settings, (seed,), progress=_WARM_PROGRESS, freeze_output=True)
    else:
        weights = initial_weights(len(spool.counts), settings.dimensions, seed)
        sampling = Sampling.from_counts(np.maximum(spool.counts, 1e-9), settings.sample)
        train_kernel(weights, spool, sampling, settings, (seed,), settings.epochs)
    vectors = weights[0, spool.counts >= min_count, : settings.dimensions]
    if not len(vectors):
        return vectors
    return unit(unit(vectors) - (origin if warm_start else origin_of(vectors, settings.centre)))
