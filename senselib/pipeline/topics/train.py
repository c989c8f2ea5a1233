"""One word2vec for each topic, one topic a task."""

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

from senselib.maths.vectors import unit
from senselib.maths.word2vec import Sampling, initial_weights
from senselib.pipeline.corpus.trainers import Spool, spooled, train_gensim, train_kernel
from senselib.pipeline.corpus.vocabulary import drawn, read_counts
from senselib.pipeline.corpus.word2vec import trained_weights
from senselib.pipeline.corpus.words import origin_of
from senselib.pipeline.runtime.tables import Batches, lookup, read, run_on_groups
from senselib.pipeline.topics.assign import TOPIC_SENTENCES
from senselib.settings import Word2VecSettings
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import part, write_file
from senselib.store.work import Stage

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
) -> Summary:
    sizes = {topic: assigned["sizes"][topic] for topic in assigned["kept"]}
    topics = sorted(sizes, key=lambda topic: -sizes[topic])  # the longest tasks start first
    most = max_size_ratio * sum(sizes.values()) / len(sizes) if max_size_ratio else np.inf
    shares = {topic: min(1.0, most / sizes[topic]) for topic in topics}

    def train(task: int, sentences: Batches) -> None:
        topic = topics[task]
        with spooled(sentences, vocabulary["words"]) as spool:
            vectors = _train_topic(spool, vocabulary, warm_start, settings, min_count, (seed + 1 + topic) % 2**32)
        ids = np.flatnonzero(spool.counts >= min_count)
        rows = {"topic": np.full(len(ids), topic), "word_id": ids, "count": spool.counts[ids], "vector": vectors}
        write_file(part(out / "vectors", topic), UNALIGNED, [rows])

    every = range(len(assigned["sizes"]))
    task = lookup([topics.index(topic) if topic in sizes else -1 for topic in every], "topic")
    share = lookup([shares.get(topic, 0.0) for topic in every], "topic")
    sentences = read(spark, assigned / "sentences", TOPIC_SENTENCES).where(drawn(seed, "cap") < share)
    run_on_groups(sentences.withColumn("task", task), "task", len(topics), train, drawn(seed, "topic order"))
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
