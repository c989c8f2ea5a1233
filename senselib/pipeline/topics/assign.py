"""The sentences of each topic."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

from senselib.errors import InputError
from senselib.maths import lda
from senselib.maths.vectors import offsets_of
from senselib.pipeline.corpus.vocabulary import read_passages
from senselib.pipeline.runtime.tables import Batches, write_rows
from senselib.pipeline.topics.lda import load_topic_model
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.work import Stage

TOPIC_SENTENCES = pa.schema(
    {"topic": pa.int32(), "key": pa.int64(), "tokens": pa.binary(), "lengths": pa.binary(), "size": pa.int32()}
)


def assign_sentences(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    model: Stage,
    threshold: float,
    min_tokens: int,
    document_prior: bool,
) -> Summary:
    """A sentence joins every topic with a posterior over the threshold, or else the topic that its label names."""
    numbers = {label: number for number, label in enumerate(model["labels"])}

    def assign(batches: Batches, sizes: Counter) -> Iterator[dict]:
        weights, rows = load_topic_model(model)
        for batch in batches:
            found: dict[str, list] = {name: [] for name in TOPIC_SENTENCES.names}
            for passage in batch.to_pylist():
                tokens, lengths = (np.frombuffer(passage[name], np.int32) for name in ("tokens", "lengths"))
                if passage["label"] in numbers:
                    joins = np.tile(np.arange(model["topics"]) == numbers[passage["label"]], (len(lengths), 1))
                else:
                    joins = (
                        lda.sentence_posteriors(weights, rows[tokens], offsets_of(lengths), document_prior) > threshold
                    )
                for topic in np.flatnonzero(joins.any(axis=0)).tolist():
                    chosen = tokens[np.repeat(joins[:, topic], lengths)]
                    row = topic, passage["key"], chosen.tobytes(), lengths[joins[:, topic]].tobytes(), len(chosen)
                    for values, value in zip(found.values(), row, strict=True):
                        values.append(value)
                    sizes[str(topic)] += len(chosen)
            yield found

    counted = write_rows(read_passages(spark, vocabulary), assign, out / "sentences", TOPIC_SENTENCES)
    sizes = np.array([counted[str(topic)] for topic in range(model["topics"])])
    kept = np.flatnonzero(sizes >= min_tokens).tolist()
    if len(kept) < 2:
        raise InputError(
            f"The corpus is too small for {len(sizes)} topics: {len(kept)} of them have {min_tokens} tokens "
            "(topics.min_tokens). Give more text, or lower topics.count."
        )
    names = model["labels"] or range(len(sizes))
    warnings = [
        f"Topic {names[topic]} is dropped: it has {size} tokens, and topics.min_tokens is {min_tokens}."
        for topic, size in enumerate(sizes)
        if topic not in kept and (size or not model["labels"])  # else it is a label of an earlier model only
    ]
    return {"kept": kept, "sizes": sizes.tolist(), "warnings": warnings}
