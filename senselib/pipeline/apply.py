"""Running a finished model over files: in this process if they are small, else on Spark. Imports no Spark itself."""

import logging
import os
import uuid
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from senselib.link.model import Model
from senselib.link.rows import Job, open_for_model, output_rows
from senselib.pipeline.applied_corpus import Counts, fingerprint_corpus
from senselib.pipeline.runtime.failures import explained
from senselib.readers import Corpus, ReadOptions
from senselib.storage import Location
from senselib.store.fingerprints import fingerprint_files
from senselib.store.folder import ModelFolder
from senselib.store.output import Columns, Output
from senselib.store.output_table import OutputTable
from senselib.store.schema import VECTOR

SMALL_BYTES = 32 << 20  # some five million words; past that, more cores repay the start of a JVM
# The types that pyarrow and Spark write alike, with Spark's names for them.
_PLAIN_TYPES = {
    pa.string(): "string",
    pa.binary(): "binary",
    pa.bool_(): "boolean",
    pa.int8(): "tinyint",
    pa.int16(): "smallint",
    pa.int32(): "int",
    pa.int64(): "bigint",
    pa.float64(): "double",
    pa.date32(): "date",
    VECTOR: "array<float>",
}
_log = logging.getLogger("senselib")


def apply_to_files(
    job: Job,
    folder: ModelFolder,
    paths: Sequence[Location],
    options: ReadOptions,
    table: Output,
    master: str | None = None,
    verbose: bool = False,
) -> tuple[int, int]:
    """Write the job's rows to `table`. Returns the numbers of rows and of documents."""
    corpus = open_for_model(folder, paths, replace(options, keep=job.keep), job.reads_topic_unasked)
    job = job.for_table(table.stored_columns())
    job.check(folder, corpus.id_column)
    schema = job.schema(corpus.schema, corpus.id_column)
    columns = _sql_types(schema)
    with explained(table.out, building=False):
        if table.partition:
            content = [fingerprint_files(corpus.files), corpus.versions, options.documents]
            table = replace(
                table, corpus=fingerprint_corpus(content, job, replace(options, id_column=corpus.id_column))
            )
        table.check(columns, [folder.location, *paths, *corpus.files])
        for warning in corpus.warnings:
            _log.warning(warning)
        if isinstance(table, OutputTable) and not _needs_spark(corpus, [folder.location, table.out, *paths], master):
            rows, counts = _write_here(job, folder, corpus, table, columns, schema)
        else:
            from senselib.pipeline.apply_on_spark import write_on_spark
            from senselib.pipeline.corpus.documents import read_corpus
            from senselib.pipeline.runtime.session import start_spark

            records = read_corpus(start_spark(master, verbose), corpus)
            rows, counts = write_on_spark(job, folder, records, corpus.id_column, table, columns)
    return rows, counts.documents


def _sql_types(schema: pa.Schema) -> Columns:
    def name_of(kind: pa.DataType) -> str:
        if kind in _PLAIN_TYPES:
            return _PLAIN_TYPES[kind]
        from pyspark.sql.pandas.types import from_arrow_type

        return from_arrow_type(kind, prefer_timestamp_ntz=True).simpleString()

    return {field.name: name_of(field.type) for field in schema}


def is_for_spark(places: Sequence[Location], master: str | None) -> bool:
    """Whatever the size of the work."""
    is_submitted = "PYSPARK_GATEWAY_PORT" in os.environ or "SPARK_REMOTE" in os.environ
    return bool(master or is_submitted or any(place.scheme for place in places))


def _needs_spark(corpus: Corpus, places: Sequence[Location], master: str | None) -> bool:
    if is_for_spark(places, master):
        return True
    if not _PLAIN_TYPES.keys() >= set(corpus.schema.remove(1).types):  # the text is not written
        return True
    return sum(piece.size for piece in corpus.pieces(numbered=False)) > SMALL_BYTES


def _write_here(
    job: Job, folder: ModelFolder, corpus: Corpus, table: OutputTable, columns: Columns, schema: pa.Schema
) -> tuple[int, Counts]:
    counts, model = _count(corpus), Model(folder)
    counts.check(corpus.id_column)

    def write_draft(draft: Location) -> None:
        file = draft / f"part-00000-{uuid.uuid4().hex}.parquet"
        with file.create() as sink, pq.ParquetWriter(sink, schema, store_schema=False) as writer:
            for batch in (batch for piece in corpus.pieces() for batch in piece.read()):
                documents = batch.filter(pc.invert(batch["skipped"]))
                if found := list(output_rows(job, model, documents, corpus.id_column)):
                    writer.write_table(pa.Table.from_batches(found))

    return table.write(columns, write_draft), counts


def _count(corpus: Corpus) -> Counts:
    """A pass of its own, so that a bad record stops the job before the slow part."""
    warnings: list[str] = []
    batches = [batch.select(["id", "skipped"]) for piece in corpus.pieces() for batch in piece.read(warnings)]
    for warning in dict.fromkeys(warnings):
        if warning not in corpus.warnings:
            _log.warning(warning)
    records = pa.Table.from_batches(batches) if batches else corpus.schema.empty_table()
    ids = records["id"].filter(pc.invert(records["skipped"]))
    values, uses = pc.value_counts(ids.drop_null()).flatten()
    repeated = values.filter(pc.greater(uses, 1))
    return Counts(len(ids), len(records) - len(ids), ids.null_count, len(repeated), pc.min(repeated).as_py())
