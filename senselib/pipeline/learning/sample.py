"""The documents that senses are learnt from: a seeded sample of bounded size, with their ids and their own spelling."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession

from senselib.pipeline.corpus.documents import Documents
from senselib.pipeline.runtime.tables import Batches, read, write_rows
from senselib.readers.examples import as_ids
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.work import Stage
from senselib.text.batches import as_text, in_slices
from senselib.text.sampling import digest, draws

TEXTS = pa.schema({"id": pa.string(), "text": pa.string(), "topic": pa.string(), "digest": pa.int64()})
_OF_THE_DOCUMENT = 2**31  # a place that no mention has, so that the draws of its uses are independent


def sample_documents(spark: SparkSession, out: Location, corpus: Documents, share: float, seed: int) -> Summary:
    def write(batches: Batches, counts: Counter) -> Iterator[pa.Table]:
        for texts in map(as_texts, batches):
            drawn = texts.filter(draws(texts["digest"].to_numpy(), _OF_THE_DOCUMENT, seed) < share)
            counts["documents"] += len(drawn)
            yield drawn

    counts = write_rows(corpus.frame(spark).where("text is not null"), write, out / "texts", TEXTS)
    return {"documents": counts["documents"], "share": share}


def as_texts(documents: pa.RecordBatch) -> pa.Table:
    """A corpus's documents as rows of TEXTS."""
    documents = documents.filter(pc.invert(documents["skipped"]))
    texts = list(map(as_text, documents["text"].to_pylist()))
    digests = np.array(list(map(digest, texts)), np.int64)
    return pa.table([as_ids(documents["id"]), texts, documents["topic"], digests], schema=TEXTS)


def read_texts(spark: SparkSession, stage: Stage) -> DataFrame:
    return read(spark, stage / "texts", TEXTS)


def in_groups(batches: Batches) -> Iterator[dict[str, list]]:
    """The columns of a bounded amount of text at a time."""
    for batch in batches:
        columns = batch.to_pydict()
        for rows in in_slices(columns["text"]):
            yield {name: values[rows] for name, values in columns.items()}
