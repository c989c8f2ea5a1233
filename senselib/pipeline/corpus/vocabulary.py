"""The words that are frequent enough to get a vector, and the passages as ids of those."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.errors import InputError
from senselib.maths.vectors import offsets_of
from senselib.pipeline.corpus.sentences import TEXT
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, read, write_rows
from senselib.plan.refusals import LEAST_WORDS, too_few_words
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import read_here, write_here
from senselib.store.work import Stage

VOCABULARY = pa.schema({"word": pa.string(), "count": pa.int64()})
PASSAGES = pa.schema(
    {
        "key": pa.int64(),  # a hash of the content, which orders passages the same way however they were stored
        "tokens": pa.binary(),  # word ids, int32
        "lengths": pa.binary(),
        "size": pa.int32(),
        "label": pa.string(),
    }
)


def number_words(
    spark: SparkSession, out: Location, sentences: Stage, min_count: int, max_words: int, rare_words_will_do: bool
) -> Summary:
    text, warnings = read(spark, sentences / "text", TEXT), []
    counts = text.select(F.explode(F.split("words", " ")).alias("word")).groupBy("word").count()

    def most_frequent(least: int) -> pa.Table:
        return compat.to_arrow(counts.where(f"count >= {least}").orderBy(F.desc("count"), "word").limit(max_words))

    kept = most_frequent(min_count)
    if len(kept) < LEAST_WORDS and rare_words_will_do:
        warnings.append(f"Hardly a word occurs {min_count} times, so all words get vectors, which will mean little.")
        kept = most_frequent(1)
    if len(kept) < LEAST_WORDS:
        raise InputError(too_few_words(sentences["tokens"], len(kept), min_count))
    write_here(out / "vocabulary", VOCABULARY, [kept])

    def to_ids(batches: Batches, _: Counter) -> Iterator[pa.Table]:
        vocabulary = read_here(out / "vocabulary", VOCABULARY)["word"].combine_chunks()
        return (_as_ids(batch, vocabulary) for batch in batches)

    write_rows(text.withColumn("key", F.xxhash64("words", "lengths", "label")), to_ids, out / "passages", PASSAGES)
    return {"table": "vocabulary", "words": len(kept), "tokens": pc.sum(kept["count"]).as_py(), "warnings": warnings}


def _as_ids(batch: pa.RecordBatch, vocabulary: pa.Array) -> pa.Table:
    words = pc.split_pattern(batch["words"], " ")
    ids = pc.index_in(words.flatten(), vocabulary).fill_null(-1).to_numpy()
    lengths = [np.frombuffer(packed, np.int32) for packed in batch["lengths"].to_pylist()]
    known = offsets_of(ids >= 0)
    new_lengths = np.diff(known[offsets_of(np.concatenate(lengths))]).astype(np.int32)
    bounds = known[words.offsets.to_numpy()]
    passages = {
        "key": batch["key"],
        "tokens": _split(ids[ids >= 0], bounds),
        "lengths": _split(new_lengths, offsets_of(list(map(len, lengths)))),
        "size": np.diff(bounds),
        "label": batch["label"],
    }
    return pa.table(passages).filter(np.diff(bounds) > 0)


def _split(values: np.ndarray, bounds: np.ndarray) -> list[bytes]:
    return [values[start:end].tobytes() for start, end in pairwise(bounds)]


def joined(batch: pa.RecordBatch, column: str) -> np.ndarray:
    """A batch's `tokens` or `lengths`, end to end."""
    return np.frombuffer(bytearray().join(batch[column].to_pylist()), np.int32)


def read_vocabulary(vocabulary: Stage) -> pa.Array:
    return read_here(vocabulary / "vocabulary", VOCABULARY, ["word"])["word"].combine_chunks()


def read_counts(vocabulary: Stage) -> np.ndarray:
    return read_here(vocabulary / "vocabulary", VOCABULARY, ["count"])["count"].to_numpy()


def read_passages(spark: SparkSession, vocabulary: Stage) -> DataFrame:
    return read(spark, vocabulary / "passages", PASSAGES)


def drawn(seed: int, purpose: str) -> Column:
    """A number in [0, 1) for each passage, fixed by its content and the seed."""
    return F.pmod(F.xxhash64("key", F.lit(seed), F.lit(purpose)), F.lit(1 << 52)) / (1 << 52)
