"""A corpus as a DataFrame of id, text, topic and skipped: from files, or from the caller's own DataFrame."""

import pickle
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.errors import InputError
from senselib.pipeline.catalog.table import CatalogTable, identifier
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, map_batches
from senselib.plan.inputs import CorpusFiles, Texts, corpus_reading
from senselib.readers import Corpus, ReadOptions
from senselib.readers.options import kept_names
from senselib.storage import Location
from senselib.store.fingerprints import fingerprint
from senselib.store.manifest import Summary

_TASK_BYTES = 16 << 20
_LEAST_TASK_BYTES = 1 << 18
_FILE_COST_BYTES = 4096


class Documents(Texts, Protocol):
    """A corpus of any kind."""

    def frame(self, spark: SparkSession, ids: bool = True) -> DataFrame:
        """Without `ids` that column may hold anything, which can save a pass over the corpus."""


class FileDocuments(CorpusFiles):
    def frame(self, spark: SparkSession, ids: bool = True) -> DataFrame:
        return read_corpus(spark, self.corpus, ids)


class FrameDocuments:
    def __init__(self, corpus: DataFrame | CatalogTable, options: ReadOptions) -> None:
        frame = corpus.rows() if isinstance(corpus, CatalogTable) else corpus
        self._table = corpus if isinstance(corpus, CatalogTable) else None
        if not options.id_column and "id" in frame.columns:
            options = replace(options, id_column="id")
        self._frame, self._options = select_documents(frame, options), options
        self.files: list[Location] = []
        self.warnings: list[str] = []

    def frame(self, spark: SparkSession, ids: bool = True) -> DataFrame:
        return self._frame

    def describe(self) -> Summary:
        rows, content = self._hash("text", "topic")
        names = [str(self._table)] if self._table else []
        return {"names": names, "rows": rows, "fingerprint": fingerprint([content, corpus_reading(self._options)])}

    def fingerprint_ids(self) -> str:
        return self._hash("id", "text")[1]

    def _hash(self, *columns: str) -> tuple[int, str]:
        """By a table's snapshot, or else by content, whatever the order of the rows."""
        if self._table and self._table.snapshot:
            return self._frame.count(), fingerprint([self._table.snapshot, "id" in columns and self._options.id_column])
        rows, total = self._frame.agg(F.count("*"), F.sum(F.xxhash64(*columns).cast("decimal(38,0)"))).collect()[0]
        return rows, str(total)


def read_corpus(spark: SparkSession, corpus: Corpus, ids: bool = True) -> DataFrame:
    pieces, cores = corpus.pieces(numbered=ids), compat.parallelism(spark)
    size = sum(piece.size + _FILE_COST_BYTES for piece in pieces)
    wanted = max(min(cores, 1 + size // _LEAST_TASK_BYTES), size // _TASK_BYTES)
    wanted += -wanted % min(wanted, cores)  # whole waves of tasks
    tasks = max(1, min(len(pieces), wanted))
    # There may be millions of pieces, and a task should unpack only its own.
    shares = [zlib.compress(pickle.dumps(pieces[task::tasks])) for task in range(tasks)]

    def read_pieces(batches: Batches) -> Iterator[dict]:
        for task in (task for batch in batches for task in batch["id"].to_pylist()):
            for piece in pickle.loads(zlib.decompress(shares[task])):
                yield from (dict(zip(batch.schema.names, batch.columns, strict=True)) for batch in piece.read())

    documents = map_batches(spark.range(tasks, numPartitions=tasks), read_pieces, corpus.schema)
    # A compressed file is read by one task, but the slower work that follows need not be.
    return documents.repartition(wanted) if 2 * tasks <= wanted else documents


def text_and_topic(frame: DataFrame, options: ReadOptions) -> tuple[Column, Column]:
    text = column(frame, options.text_column)
    if (kind := frame.select(text).dtypes[0][1]) not in ("string", "array<string>"):
        raise InputError(f"Column {options.text_column!r} is {kind}. It must be string or array<string>.")
    if not options.topic_column:
        return text, F.lit(None).cast("string")
    topic = column(frame, options.topic_column).cast("string")
    return text, F.when(topic.rlike(r"(?U)\S"), topic)  # a blank label is none


def select_documents(frame: DataFrame, options: ReadOptions) -> DataFrame:
    """The caller's columns under our names. Without an id column in `options`, the id is null."""
    text, topic = text_and_topic(frame, options)
    identity = column(frame, options.id_column) if options.id_column else F.lit(None).cast("string")
    kept = (column(frame, own).alias(name) for own, name in zip(options.keep, kept_names(options.keep), strict=True))
    ours = identity.alias("id"), text.alias("text"), topic.alias("topic"), F.lit(False).alias("skipped")
    return frame.select(*ours, *kept)


def column(frame: DataFrame, name: str) -> Column:
    """A column by its literal name, which may hold dots."""
    if name.lower() not in map(str.lower, frame.columns):
        raise InputError(f"There is no column {name!r}. The columns are: {', '.join(frame.columns)}.")
    return F.col(identifier(name))
