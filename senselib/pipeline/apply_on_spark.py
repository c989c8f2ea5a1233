"""Linking, tagging and embedding as DataFrames. Only what Spark 3.5 and Spark Connect both have is used."""

from functools import lru_cache

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

from senselib.errors import SenselibError
from senselib.model import embedding
from senselib.model.arrays import to_lists
from senselib.model.folder import ModelFolder
from senselib.model.parts import Parts
from senselib.model.rows import Job, output_rows
from senselib.pipeline.apply import Counts
from senselib.pipeline.corpus.documents import read_corpus
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.progress import reported
from senselib.pipeline.runtime.session import check_spark_reaches, start_spark
from senselib.pipeline.runtime.tables import Batches, spark_uri
from senselib.readers import Corpus
from senselib.storage import Location
from senselib.stored.output_table import Columns, OutputTable
from senselib.stored.tables import FILE_BYTES
from senselib.text.analyzer import as_text

_TAG_BYTES = 50  # a generous guess at a stored row, to bound a file's size


@lru_cache(1)
def _model_on_worker(location: Location, model_id: str) -> Parts:
    """Python workers are reused, so each loads the model once."""
    parts = Parts.open(location)
    if parts.folder.manifest["model_id"] != model_id:
        raise SenselibError(f"The model at {location} was replaced while this job ran. Run the job again.")
    return parts


def output_frame(job: Job, folder: ModelFolder, documents: DataFrame, id_column: str) -> DataFrame:
    location, model_id = folder.location, folder.manifest["model_id"]

    def run(batches: Batches) -> Batches:
        for batch in batches:
            yield from output_rows(job, _model_on_worker(location, model_id), batch, id_column)

    identity = StructField(id_column, documents.schema["id"].dataType)
    schema = StructType([identity, *from_arrow_schema(job.columns_beside(id_column))])
    return documents.select("id", "text", "topic").mapInArrow(run, schema)


def text_vectors(folder: ModelFolder, text: Column, topic: Column) -> Column:
    """A column of array<float>."""
    location, model_id = folder.location, folder.manifest["model_id"]

    def embed(texts: pa.Array, topics: pa.Array) -> pa.Array:
        parts = _model_on_worker(location, model_id)
        return to_lists(embedding.embed(parts, list(map(as_text, texts.to_pylist())), topics.to_pylist()))

    return compat.arrow_udf(embed, "array<float>")(text, topic)


def write_on_spark(
    job: Job,
    folder: ModelFolder,
    corpus: Corpus,
    table: OutputTable,
    columns: Columns,
    master: str | None,
    verbose: bool,
) -> tuple[int, Counts]:
    spark = start_spark(master, verbose)
    check_spark_reaches(spark, table.out)
    records = read_corpus(spark, corpus)
    rows = output_frame(job, folder, records.where("not skipped"), corpus.id_column)
    rows = rows.drop(*(name for name in rows.columns if name not in columns))
    row_bytes = 4 * folder.dimensions if job.name == "embed" else _TAG_BYTES
    writer = rows.write.option("maxRecordsPerFile", FILE_BYTES // row_bytes)
    with reported(spark, job.name):
        counts = _count(records)  # first, so that a malformed record stops the job before the slow part
        return table.write(columns, lambda draft: writer.parquet(spark_uri(draft))), counts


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
