"""The frequent phrases of a bounded part of the corpus. They do not depend on the network, so its edits reuse them."""

import pyarrow as pa
from pyspark.sql import SparkSession

from senselib.pipeline.learning.sample import read_texts
from senselib.pipeline.proposals.counting import count_phrases
from senselib.pipeline.runtime.tables import Batches, run_on_all
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import write_here
from senselib.store.work import Stage
from senselib.text.sampling import Sample

# One task counts them, in under a gigabyte.
_CHARACTERS, _MOST_PHRASES = 20_000_000, 50_000


def gather_phrases(spark: SparkSession, out: Location, sample: Stage, language: str) -> Summary:
    def count(batches: Batches) -> Summary:
        drawn: Sample[str | None] = Sample(_CHARACTERS)
        for batch in batches:
            for text, name in zip(batch["text"].to_pylist(), batch["id"].to_pylist(), strict=True):
                drawn.add(text, name)
        texts, ids = [text[:_CHARACTERS] for text, _ in drawn.documents()], [name for _, name in drawn.documents()]
        phrases = count_phrases(texts, language, _MOST_PHRASES)
        if len(phrases):
            # Typed, since a corpus without ids has only nulls here.
            documents = pa.array(
                [[ids[row] for row in rows] for rows in phrases.pop("documents")], pa.list_(pa.string())
            )
            table = pa.Table.from_pandas(phrases).append_column("documents", documents)
            write_here(out / "phrases", table.schema, [table])
        return {"phrases": len(phrases), "share": drawn.share * sample["share"]}

    return run_on_all(read_texts(spark, sample), count, "id")
