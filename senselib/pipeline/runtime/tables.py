"""Reading and writing the Parquet tables between stages, from Spark."""

import re
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.model.arrays import to_lists, unpack
from senselib.model.schema import TABLES
from senselib.storage import Location
from senselib.stored.tables import FILE_BYTES

Batches = Iterator[pa.RecordBatch]


def spark_uri(location: Location) -> str:
    """A bare path would be looked up on the cluster's default file system."""
    return location.uri if location.scheme else f"file://{location.uri}"


def read(spark: SparkSession, location: Location, schema: pa.Schema) -> DataFrame:
    literal = re.sub(r"([\[\]{}*?\\])", r"\\\1", spark_uri(location))  # Spark reads these characters as a glob
    return spark.read.schema(from_arrow_schema(schema)).parquet(literal)


def write(frame: DataFrame, location: Location, partition_by: str | None = None) -> None:
    # Vectors have no repeated values, so a dictionary is wasted work.
    writer = frame.write.mode("overwrite").option("parquet.enable.dictionary", "false")
    (writer.partitionBy(partition_by) if partition_by else writer).parquet(spark_uri(location))


def map_batches(frame: DataFrame, function: Callable[[Batches], Iterable[dict]], schema: pa.Schema) -> DataFrame:
    """mapInArrow with output columns given by name, because Spark itself matches them by position."""

    def by_name(batches: Batches) -> Batches:
        return (pa.RecordBatch.from_pydict(columns, schema) for columns in function(batches))

    return frame.mapInArrow(by_name, from_arrow_schema(schema))


def one_task_each(frame: DataFrame, tasks: int, task: Column | str, *order: Column | str) -> DataFrame:
    """Rows numbered i go to task i, in order. Plain repartitioning lets numbers collide or share a task."""
    return frame.repartitionById(tasks, task).sortWithinPartitions(task, *order)


def task_number() -> int:
    """Inside a UDF that follows `one_task_each`, the number of the rows that it has."""
    context = TaskContext.get()
    assert context is not None
    return context.partitionId()


def run_tasks(spark: SparkSession, tasks: int, function: Callable[[int], None]) -> None:
    """Call function(0), ..., function(tasks - 1) on the executors."""

    def call(batches: Batches) -> Batches:
        for batch in batches:
            for number in batch["id"].to_pylist():
                function(number)
            yield batch

    numbers = spark.range(tasks, numPartitions=tasks)
    numbers.mapInArrow(call, numbers.schema).collect()


def write_published(frame: DataFrame, table: str, location: Location, rows: int, width: int) -> None:
    """Write a table of the model in a few files of good size, its packed vectors becoming array<float>.

    Tasks write the files themselves, because the JVM would take the arrays apart float by float.
    """
    schema = TABLES[table]
    packed = {name for name, kind in frame.dtypes if kind == "binary"}

    def write_file(batches: Batches) -> Batches:
        file = location / f"part-{task_number():05}.parquet"
        with file.create() as sink, pq.ParquetWriter(sink, schema, use_dictionary=False) as writer:
            for batch in batches:
                columns = [
                    to_lists(unpack(batch[name], width)) if name in packed else batch[name] for name in schema.names
                ]
                writer.write_table(pa.table(columns, schema=schema))
        yield from ()

    size = rows * (4 * width * len(packed) + 50)
    files = max(1 + size // FILE_BYTES, min(1 + 8 * size // FILE_BYTES, 4))
    location.delete()
    frame.select(*schema.names).coalesce(files).mapInArrow(write_file, "done int").collect()
