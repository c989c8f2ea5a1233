"""Documents to sentences of words, the vocabulary, and sentences of word ids.

The unit of work is a passage: a document, or a run of sentences of a long one.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.errors import InputError
from senselib.maths.vectors import offsets_of
from senselib.pipeline.network.load import load_analyzer
from senselib.pipeline.runtime.tables import Batches, map_batches, read, write
from senselib.pipeline.work import Facts, Stage
from senselib.settings import TextSettings
from senselib.storage import Location
from senselib.stored.tables import read_here, write_here
from senselib.text.analyzer import Analyzer, as_text, in_parts

PASSAGE_WORDS = 5_000

_TEXT = pa.schema(
    {
        "words": pa.string(),  # joined by spaces
        "lengths": pa.binary(),  # of the sentences, int32
        "size": pa.int32(),
        "label": pa.string(),  # the user's own topic
        "kind": pa.string(),  # document, continued, empty or skipped
    }
)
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


def analyse(
    spark: SparkSession, out: Location, documents: DataFrame, keys: Stage | None, settings: TextSettings
) -> Facts:
    def cut(batches: Batches) -> Iterator[dict]:
        analyzer = load_analyzer(keys, settings)
        for batch in batches:
            yield from _passages(analyzer, batch)

    write(map_batches(documents.select("text", "topic", "skipped"), cut, _TEXT), out / "text")
    totals = read(spark, out / "text", _TEXT).groupBy("kind").agg(F.count("*"), F.sum("size")).collect()
    rows = {kind: count for kind, count, _ in totals}
    documents_read, empty, skipped = (rows.get(kind, 0) for kind in ("document", "empty", "skipped"))
    if not documents_read:
        raise InputError(f"The corpus has no words: {empty} documents are empty. Check --corpus and --text-column.")
    warnings = [f"{empty} documents are null or have no words."] * bool(empty)
    warnings += [f"{skipped} malformed records were skipped."] * bool(skipped)
    return {
        "documents": documents_read,
        "passages": documents_read + rows.get("continued", 0),
        "tokens": sum(size for _, _, size in totals),
        "empty": empty,
        "skipped": skipped,
        "warnings": warnings,
    }


def _passages(analyzer: Analyzer, batch: pa.RecordBatch) -> Iterator[dict]:
    labels, skipped = batch["topic"].to_pylist(), batch["skipped"].to_pylist()
    worded = np.zeros(len(batch), bool)
    for parts in in_parts(map(as_text, batch["text"].to_pylist())):
        found = analyzer.words([part.text for part in parts])
        lengths = np.diff(found.sentences).astype(np.int32)
        rows = []
        for part, first, last in zip(parts, found.texts, found.texts[1:], strict=False):
            passage = (found.sentences[first:last] - found.sentences[first]) // PASSAGE_WORDS
            bounds = [*(first + np.flatnonzero(np.diff(passage, prepend=-1))), last]
            for start, end in pairwise(bounds):
                words = found.words[found.sentences[start] : found.sentences[end]].tolist()
                kind = "continued" if worded[part.row] else "document"
                rows.append((" ".join(words), lengths[start:end].tobytes(), len(words), labels[part.row], kind))
                worded[part.row] = True
        yield _columns(rows)
    yield _columns([("", b"", 0, None, "skipped" if skipped[row] else "empty") for row in np.flatnonzero(~worded)])


def _columns(rows: list[tuple]) -> dict:
    return {name: [row[at] for row in rows] for at, name in enumerate(_TEXT.names)}


def number_words(spark: SparkSession, out: Location, sentences: Stage, min_count: int, max_words: int) -> Facts:
    """Count the words, and write the passages again as ids of the frequent ones."""
    text = read(spark, sentences / "text", _TEXT).where("size > 0")
    counts = text.select(F.explode(F.split("words", " ")).alias("word")).groupBy("word").count()
    kept = counts.where(F.col("count") >= min_count).orderBy(F.desc("count"), "word").limit(max_words).toArrow()
    if len(kept) < 2:
        raise InputError(
            f"The corpus is too small: of its {sentences['tokens']} tokens, {len(kept)} words occur {min_count} times "
            "or more. Give more text, or lower word2vec.min_count."
        )
    write_here(out / "vocabulary", VOCABULARY, [{"word": kept["word"], "count": kept["count"]}])

    def to_ids(batches: Batches) -> Iterator[dict]:
        vocabulary = read_here(out / "vocabulary", VOCABULARY)["word"].combine_chunks()
        for batch in batches:
            words = pc.split_pattern(batch["words"], " ")
            ids = pc.index_in(words.flatten(), vocabulary).fill_null(-1).to_numpy()
            lengths = [np.frombuffer(packed, np.int32) for packed in batch["lengths"].to_pylist()]
            known = offsets_of(ids >= 0)
            new_lengths = np.diff(known[offsets_of(np.concatenate(lengths))]).astype(np.int32)
            bounds = known[words.offsets.to_numpy()]
            yield {
                "key": batch["key"],
                "tokens": _split(ids[ids >= 0], bounds),
                "lengths": _split(new_lengths, offsets_of(list(map(len, lengths)))),
                "size": np.diff(bounds),
                "label": batch["label"],
            }

    keyed = text.withColumn("key", F.xxhash64("words", "lengths", "label"))
    write(map_batches(keyed, to_ids, PASSAGES).where("size > 0"), out / "passages")
    return {"table": "vocabulary", "words": len(kept), "tokens": pc.sum(kept["count"]).as_py()}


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
