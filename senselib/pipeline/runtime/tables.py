"""Reading the Parquet tables between stages, and dealing their rows to tasks.

A task writes its own file and returns what it counted. That saves a job for each count, and keeps the JVM from taking
vectors apart float by float. A file appears whole and under a fixed name, so a task can safely run twice.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, GroupedData, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.storage import Location
from senselib.store.parquet import part, write_file

Batches = Iterator[pa.RecordBatch]
Frames = Iterator[pd.DataFrame]

RESULTS = pa.schema({"number": pa.int32(), "result": pa.string()})  # what each task returned, as JSON
_SLOT = "_slot"


def spark_uri(location: Location) -> str:
    """A bare path would be looked up on the cluster's default file system. Databricks' mounts take no `file:`."""
    if "DATABRICKS_RUNTIME_VERSION" in os.environ and location.uri.startswith(("/Volumes/", "/dbfs/")):
        return re.sub("^/dbfs/", "dbfs:/", location.uri)
    return location.uri if location.scheme else f"file://{location.uri}"


def literal_uri(location: Location) -> str:
    """For reading, where Spark takes these characters for a glob."""
    return re.sub(r"([\[\]{}*?\\])", r"\\\1", spark_uri(location))


def read(spark: SparkSession, location: Location, schema: pa.Schema) -> DataFrame:
    return spark.read.schema(from_arrow_schema(schema)).parquet(literal_uri(location))


def map_batches(frame: DataFrame, function: Callable[[Batches], Iterable[dict]], schema: pa.Schema) -> DataFrame:
    """mapInArrow with output columns given by name, because Spark itself matches them by position."""

    def by_name(batches: Batches) -> Batches:
        return (pa.RecordBatch.from_pydict(columns, schema) for columns in function(batches))

    return frame.mapInArrow(by_name, from_arrow_schema(schema))


def map_numbers(
    spark: SparkSession, tasks: int, function: Callable[[int], Iterable[pd.DataFrame]], schema: pa.Schema
) -> DataFrame:
    """The rows of function(0), ..., function(tasks - 1), each a task of its own."""

    def call(frames: Frames) -> Frames:
        for frame in frames:
            for number in frame["id"].tolist():
                yield from function(number)

    return spark.range(tasks, numPartitions=tasks).mapInPandas(call, from_arrow_schema(schema))


def result_row(number: int, result: Any) -> pd.DataFrame:
    return pd.DataFrame({"number": [number], "result": [json.dumps(result)]})


def collect_results(results: DataFrame) -> dict[int, Any]:
    return {number: json.loads(result) for number, result in sorted(results.collect())}


def run_tasks(spark: SparkSession | None, tasks: int, function: Callable[[int], Any]) -> list:
    """The results of function(0), ..., function(tasks - 1), which run on the executors or, with no Spark, here."""
    if spark is None:
        return json.loads(json.dumps(list(map(function, range(tasks)))))
    results = map_numbers(spark, tasks, lambda number: [result_row(number, function(number))], RESULTS)
    return list(collect_results(results).values())


def write_rows(
    frame: DataFrame, function: Callable[[Batches, Counter], Iterable[dict]], location: Location, schema: pa.Schema
) -> Counter:
    """Write the rows that `function` makes of the frame's, however those are divided. Returns the sum of its counts."""

    def write(batches: Batches) -> Iterator[dict]:
        context, counts = TaskContext.get(), Counter[str]()
        assert context is not None
        file = context.partitionId()  # only a name that no other task has
        write_file(part(location, file), schema, function(batches, counts))
        yield {"number": [file], "result": [json.dumps(counts)]}

    return sum(map(Counter, collect_results(map_batches(frame, write, RESULTS)).values()), Counter())


def lookup(values: Sequence[float], column: str) -> Column:
    """values[column], as one expression: a literal for each value would be a call to the JVM for each."""
    literals = (f"{value}D" if isinstance(value, float) else str(value) for value in values)
    return F.expr(f"array({', '.join(literals)})[{column}]")


def one_task_each(frame: DataFrame, column: str, tasks: int) -> DataFrame:
    """Rows with i in `column` go to task i. Partitioned by that column itself, some numbers would share a task."""
    return frame.withColumn(_SLOT, lookup(_keys_landing_on(tasks), column)).repartition(tasks, _SLOT)


def _keys_landing_on(tasks: int) -> list[int]:
    """For each task an int that Spark hashes to it. Were the hash to change, tasks would be shared but still right."""
    keys: dict[int, int] = {}
    candidates = count()
    while len(keys) < tasks:
        key = next(candidates)
        keys.setdefault(_murmur3(key) % tasks, key)
    return [keys[task] for task in range(tasks)]


def _murmur3(key: int, seed: int = 42) -> int:
    """Spark's `hash` of an int. scikit-learn has the same, but takes a second to import."""

    def mixed(value: int, factor: int, turn: int = 0) -> int:
        value = value * factor % 2**32
        return (value << turn | value >> (32 - turn)) % 2**32

    state = mixed(seed ^ mixed(mixed(key, 0xCC9E2D51, 15), 0x1B873593), 1, 13)
    state = ((5 * state + 0xE6546B64) % 2**32) ^ 4
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        state = mixed(state ^ state >> shift, factor)
    return (state + 2**31) % 2**32 - 2**31


def grouped(frame: DataFrame, column: str, tasks: int) -> GroupedData:
    """A group for each number in `column`, and a task for each group."""
    return one_task_each(frame, column, tasks).groupBy(_SLOT)


def run_on_groups(
    frame: DataFrame, column: str, tasks: int, function: Callable[[int, Batches], Any], *order: Column | str
) -> list:
    """The results of function(i, the rows with i in `column`) for each i below `tasks`. Rows stream in, in order."""

    def call(batches: Batches) -> Iterator[dict]:
        for number, runs in groupby(_runs(batches, column), itemgetter(0)):
            yield {"number": [number], "result": [json.dumps(function(number, map(itemgetter(1), runs)))]}

    dealt = one_task_each(frame, column, tasks).sortWithinPartitions(column, *order)
    results = collect_results(map_batches(dealt, call, RESULTS))
    if empty := [number for number in range(tasks) if number not in results]:
        rest = run_tasks(frame.sparkSession, len(empty), lambda at: function(empty[at], iter(())))
        results |= zip(empty, rest, strict=True)
    return [results[number] for number in range(tasks)]


def run_on_all(frame: DataFrame, function: Callable[[Batches], Any], *order: Column | str) -> Any:
    """The result of function(all the rows, in order), in one task."""
    return run_on_groups(frame.withColumn("all", F.lit(0)), "all", 1, lambda _, rows: function(rows), *order)[0]


def _runs(batches: Batches, column: str) -> Iterator[tuple[int, pa.RecordBatch]]:
    for batch in batches:
        numbers = batch[column].to_numpy()
        for start, end in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)), len(numbers)]):
            yield int(numbers[start]), batch.slice(start, end - start)
