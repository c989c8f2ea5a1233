"""A corpus as a DataFrame of id, text, topic and skipped: from files, or from the caller's own DataFrame."""

from collections.abc import Iterator

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.errors import InputError
from senselib.pipeline.runtime.tables import Batches, map_batches
from senselib.pipeline.work import Facts
from senselib.readers import Corpus, ReadOptions

_TASK_BYTES = 16 << 20
_FILE_COST_BYTES = 4096


def read_corpus(spark: SparkSession, corpus: Corpus) -> DataFrame:
    pieces = corpus.pieces()
    size = sum(piece.size + _FILE_COST_BYTES for piece in pieces)
    wanted = max(min(spark.sparkContext.defaultParallelism, 1 + size // (1 << 18)), size // _TASK_BYTES)
    wanted += -wanted % min(wanted, spark.sparkContext.defaultParallelism)  # whole waves of tasks
    tasks = max(1, min(len(pieces), wanted))
    shared = spark.sparkContext.broadcast(pieces)

    def read_pieces(batches: Batches) -> Iterator[dict]:
        for task in (task for batch in batches for task in batch["id"].to_pylist()):
            for piece in shared.value[task::tasks]:
                yield from (dict(zip(batch.schema.names, batch.columns, strict=True)) for batch in piece.read())

    documents = map_batches(spark.range(tasks, numPartitions=tasks), read_pieces, corpus.schema)
    # A compressed file is read by one task, but the slower work that follows need not be.
    return documents.repartition(wanted) if 2 * tasks <= wanted else documents


def text_and_topic(frame: DataFrame, options: ReadOptions) -> tuple[Column, Column]:
    text = column(frame, options.text_column)
    if (kind := frame.select(text).dtypes[0][1]) not in ("string", "array<string>"):
        raise InputError(f"Column {options.text_column!r} is {kind}. It must be string or array<string>.")
    return text, (column(frame, options.topic_column) if options.topic_column else F.lit(None)).cast("string")


def select_documents(frame: DataFrame, options: ReadOptions) -> DataFrame:
    """The caller's columns under our names. Without an id column in `options`, the id is null."""
    text, topic = text_and_topic(frame, options)
    identity = column(frame, options.id_column) if options.id_column else F.lit(None).cast("string")
    return frame.select(identity.alias("id"), text.alias("text"), topic.alias("topic"), F.lit(False).alias("skipped"))


def column(frame: DataFrame, name: str) -> Column:
    """A column by its literal name, which may hold dots."""
    if name.lower() not in map(str.lower, frame.columns):
        raise InputError(f"There is no column {name!r}. The columns are: {', '.join(frame.columns)}.")
    return F.col(f"`{name.replace('`', '``')}`")


def fingerprint_documents(documents: DataFrame) -> Facts:
    """By content, whatever the order of the rows."""
    rows, total = documents.agg(F.count("*"), F.sum(F.xxhash64("text", "topic").cast("decimal(38,0)"))).collect()[0]
    return {"rows": rows, "fingerprint": str(total)}
