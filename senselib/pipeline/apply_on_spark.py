"""Linking, tagging and embedding as DataFrames. Only what Spark 3.5 and Spark Connect both have is used."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

from senselib.errors import SenselibError
from senselib.link.model import Model
from senselib.link.rows import Job, output_rows
from senselib.pipeline.applied_corpus import Counts, fingerprint_corpus
from senselib.pipeline.catalog.output import CatalogOutput
from senselib.pipeline.catalog.table import CatalogTable
from senselib.pipeline.corpus.documents import FrameDocuments, select_documents
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.failures import explained
from senselib.pipeline.runtime.progress import reported
from senselib.pipeline.runtime.session import check_spark_reaches
from senselib.pipeline.runtime.tables import Batches, literal_uri, spark_uri
from senselib.readers import ReadOptions
from senselib.readers.options import kept_names
from senselib.storage import Location
from senselib.store.arrays import to_lists
from senselib.store.folder import ModelFolder
from senselib.store.output import Columns, Output
from senselib.store.output_table import OutputTable
from senselib.store.parquet import FILE_BYTES, parquet_files
from senselib.text.batches import as_text

_TAG_BYTES = 50  # a generous guess at a stored row, to bound a file's size


@lru_cache(1)
def _model_on_worker(location: Location, model_id: str) -> Model:
    """Python workers are reused, so each opens the model once. Those of an executor share its arrays."""
    # Spark gives each executor folders of its own, and deletes them when it ends.
    own = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0]
    scratch = Path(own, f"senselib-{os.getuid()}") if os.name == "posix" and os.access(own, os.W_OK) else None
    model = Model(ModelFolder(location, scratch))
    if model.manifest.model_id != model_id:
        raise SenselibError(f"The model at {location} was replaced while this job ran. Run the job again.")
    return model


def output_frame(job: Job, folder: ModelFolder, documents: DataFrame, id_column: str) -> DataFrame:
    location, model_id = folder.location, folder.manifest.model_id

    def run(batches: Batches) -> Batches:
        for batch in batches:
            yield from output_rows(job, _model_on_worker(location, model_id), batch, id_column)

    kept = (
        StructField(own, documents.schema[name].dataType)
        for own, name in zip(job.keep, kept_names(job.keep), strict=True)
    )
    schema = StructType(
        [StructField(id_column, documents.schema["id"].dataType), *from_arrow_schema(job.columns), *kept]
    )
    return documents.drop("skipped").mapInArrow(run, schema)


def text_vectors(folder: ModelFolder, text: Column, topic: Column) -> Column:
    """A column of array<float>."""
    location, model_id = folder.location, folder.manifest.model_id

    def embed(texts: pa.Array, topics: pa.Array) -> pa.Array:
        model = _model_on_worker(location, model_id)
        return to_lists(model.embed(list(map(as_text, texts.to_pylist())), topics.to_pylist()))

    return compat.arrow_udf(embed, "array<float>")(text, topic)


def documents_for(job: Job, folder: ModelFolder, corpus: DataFrame, options: ReadOptions) -> DataFrame:
    """The caller's columns under our names, with the model's topic column if it is there and the job reads it."""
    compat.check_version(corpus.sparkSession)
    folder.check_topic_column(options.topic_column)
    job.check(folder, options.id_column or "id")
    built_on = folder.manifest.topic_column if job.reads_topic_unasked else None
    if built_on and not options.topic_column and built_on.lower() in map(str.lower, corpus.columns):
        options = replace(options, topic_column=built_on)
    return select_documents(corpus, replace(options, id_column=options.id_column or "id", keep=job.keep))


def apply_to_table(
    job: Job, folder: ModelFolder, corpus: CatalogTable, options: ReadOptions, table: Output
) -> tuple[int, int]:
    """As `apply_to_files`."""
    with explained(table.out, building=False):
        job = job.for_table(table.stored_columns())
        records, id_column = documents_for(job, folder, corpus.rows(), options), options.id_column or "id"
        if table.partition:
            options = replace(options, id_column=id_column)
            content = FrameDocuments(corpus, options).fingerprint_ids()
            table = replace(table, corpus=fingerprint_corpus(content, job, options))
        columns = dict(output_frame(job, folder, records, id_column).dtypes)
        table.check(columns, [folder.location])
        rows, counts = write_on_spark(job, folder, records, id_column, table, columns)
    return rows, counts.documents


def write_on_spark(
    job: Job, folder: ModelFolder, records: DataFrame, id_column: str, table: Output, columns: Columns
) -> tuple[int, Counts]:
    rows = output_frame(job, folder, records.where("not skipped"), id_column)
    if isinstance(table, OutputTable):
        check_spark_reaches(records.sparkSession, table.out)
    with reported(records.sparkSession, job.name):
        counts = _count(records)  # first, so that a bad record stops the job before the slow part
        counts.check(id_column)
        if isinstance(table, CatalogOutput):
            return table.write(rows), counts
        assert isinstance(table, OutputTable)
        row_bytes = 4 * folder.dimensions if job.name == "embed" else _TAG_BYTES
        writer = rows.write.option("maxRecordsPerFile", FILE_BYTES // row_bytes)

        def write_draft(draft: Location) -> None:
            writer.parquet(spark_uri(draft))
            if draft.scheme:
                merge_if_small(rows, draft)

        return table.write(columns, write_draft), counts


def merge_if_small(rows: DataFrame, draft: Location) -> None:
    """Make one file of those that hold `rows`, since an object store can replace one in a single step, and no more."""
    sizes = parquet_files(draft)
    if len(sizes) < 2 or sum(sizes.values()) > FILE_BYTES:
        return
    pieces, merged = rows.sparkSession.read.schema(rows.schema).parquet(literal_uri(draft)), draft / "merged"
    pieces.coalesce(1).write.parquet(spark_uri(merged))
    for name in parquet_files(merged):
        (merged / name).move_to(draft / name)
    for name in sizes:
        (draft / name).delete()


def _count(records: DataFrame) -> Counts:
    uses, is_read = F.col("count"), ~F.col("skipped")
    is_repeated = F.col("id").isNotNull() & (uses > 1)
    totals = records.groupBy("id", "skipped").count()
    row = totals.agg(
        F.sum(F.when(is_read, uses)),
        F.sum(F.when(~is_read, uses)),
        F.sum(F.when(is_read & F.col("id").isNull(), uses)),
        F.count_if(is_repeated),
        F.min(F.when(is_repeated, F.col("id"))),
    ).collect()[0]
    documents, skipped, null_ids, repeated_ids, a_repeated_id = row
    return Counts(documents or 0, skipped or 0, null_ids or 0, repeated_ids, a_repeated_id)
