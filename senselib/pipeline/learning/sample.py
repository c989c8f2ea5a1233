"""The documents that senses are learnt from: a seeded sample of bounded size, with their ids and their own spelling."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.pipeline.corpus.documents import Documents
from senselib.pipeline.runtime.tables import Batches, read, write_rows
from senselib.readers.examples import as_ids
from senselib.storage import Location
from senselib.stored.work import Stage, Summary
from senselib.text.analyzer import as_text

TEXTS = pa.schema({"id": pa.string(), "text": pa.string(), "topic": pa.string()})
_DRAWS = 1 << 30


def sample_documents(spark: SparkSession, out: Location, corpus: Documents, share: float, seed: int) -> Summary:
    def write(batches: Batches, counts: Counter) -> Iterator[dict]:
        for batch in batches:
            counts["documents"] += len(batch)
            yield as_texts(batch)

    drawn = F.pmod(F.xxhash64("text", F.lit(seed)), F.lit(_DRAWS)) < share * _DRAWS
    counts = write_rows(corpus.frame(spark).where(drawn & F.col("text").isNotNull()), write, out / "texts", TEXTS)
    return {"documents": counts["documents"], "share": share}


def as_texts(documents: pa.RecordBatch) -> dict:
    """A corpus's documents as rows of TEXTS."""
    documents = documents.filter(pc.invert(documents["skipped"]))
    texts = list(map(as_text, documents["text"].to_pylist()))
    return {"id": as_ids(documents["id"]), "text": texts, "topic": documents["topic"]}


def read_texts(spark: SparkSession, stage: Stage) -> DataFrame:
    return read(spark, stage / "texts", TEXTS)
