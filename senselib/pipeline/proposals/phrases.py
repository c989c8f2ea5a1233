"""The frequent phrases of a bounded part of the corpus. They do not depend on the network, so its edits reuse them."""

from collections.abc import Iterable

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from senselib.pipeline.learning.sample import read_texts
from senselib.pipeline.runtime.tables import Batches, run_on_all
from senselib.storage import Location
from senselib.stored.tables import write_here
from senselib.stored.work import Stage, Summary
from senselib.text.phrases import count_phrases

# One task counts them, in under a gigabyte.
_CHARACTERS, _MOST_PHRASES = 20_000_000, 50_000


def gather_phrases(spark: SparkSession, out: Location, sample: Stage, language: str) -> Summary:
    def count(batches: Batches) -> Summary:
        ids, texts, share = first_texts(batches, _CHARACTERS)
        phrases = count_phrases(texts, language, _MOST_PHRASES)
        if len(phrases):
            # Typed, since a corpus without ids has only nulls here.
            documents = pa.array(
                [[ids[row] for row in rows] for rows in phrases.pop("documents")], pa.list_(pa.string())
            )
            table = pa.Table.from_pandas(phrases).append_column("documents", documents)
            write_here(out / "phrases", table.schema, [table])
        return {"phrases": len(phrases), "share": share * sample["share"]}

    return run_on_all(read_texts(spark, sample), count, F.xxhash64("text"), "id")


def first_texts(batches: Iterable[pa.RecordBatch], characters: int) -> tuple[list[str], list[str], float]:
    """The ids and texts of the first so many characters, and their share of all."""
    ids, texts, seen = [], [], 0
    for batch in batches:
        for name, text in zip(batch["id"].to_pylist(), batch["text"].to_pylist(), strict=True):
            if seen < characters:
                ids.append(name)
                texts.append(text[: characters - seen])
            seen += len(text)
    return ids, texts, min(1.0, characters / max(seen, 1))
