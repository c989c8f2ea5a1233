"""All that differs between Spark 3.5, 4.0, later releases and Spark Connect. No other module asks which it is."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyspark
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from senselib.errors import SenselibError

_OLDEST, _FIRST_UNKNOWN = (3, 5), (5, 0)


def _version(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text)[:2]))


def check_version(spark: SparkSession) -> None:
    if not _OLDEST <= _version(spark.version) < _FIRST_UNKNOWN:
        raise SenselibError(f"senselib runs on Spark 3.5 and 4.x, and this is Spark {spark.version}. Use one of those.")
    if _version(spark.version) < (4, 0) and (java := _java_version(spark)) >= 21:
        raise SenselibError(f"The Arrow of Spark 3.5 fails on Java {java}. Set JAVA_HOME to Java 17, or use Spark 4.")


def _java_version(spark: SparkSession) -> int:
    """0 where it cannot be asked."""
    with suppress(Exception):
        return int(_context(spark)._jvm.System.getProperty("java.specification.version").partition(".")[0])
    return 0


def setting(spark: SparkSession, key: str, hidden: str | None = None) -> str | None:
    """None if it is not set. Databricks' serverless compute refuses to show most settings, and those are `hidden`."""
    with suppress(PySparkException):
        return spark.conf.get(key, None)
    return hidden


def home_problem() -> str | None:
    """pyspark starts the JVM of SPARK_HOME, and fails obscurely if that is of another release."""
    home = os.environ.get("SPARK_HOME")
    jar = next(Path(home).glob("jars/spark-core_*.jar"), None) if home else None
    if not jar or _version(theirs := jar.stem.split("-", 2)[2]) == _version(pyspark.__version__):
        return None
    return (
        f"SPARK_HOME ({home}) holds Spark {theirs}, and Python has pyspark {pyspark.__version__}. Run the job with "
        "that Spark's spark-submit, or unset SPARK_HOME for local mode."
    )


def _context(spark: SparkSession) -> Any:
    """The SparkContext, or None under Spark Connect."""
    with suppress(AttributeError, NotImplementedError):
        return spark.sparkContext
    return None


def batch_limits(spark: SparkSession) -> dict[str, str]:
    """Rows here hold whole passages and vectors, so Spark's batches of thousands would be hundreds of megabytes."""
    if _version(spark.version) < (4, 0):
        return {"spark.sql.execution.arrow.maxRecordsPerBatch": "1024"}
    return {"spark.sql.execution.arrow.maxRecordsPerBatch": "8192", "spark.sql.execution.arrow.maxBytesPerBatch": "16m"}


def parallelism(spark: SparkSession) -> int:
    """How many tasks run at once."""
    if context := _context(spark):
        return context.defaultParallelism
    return 1 + spark.range(1 << 16).select(F.spark_partition_id().alias("task")).agg(F.max("task")).collect()[0][0]


def task_counts(spark: SparkSession) -> tuple[int, int]:
    """The finished and all tasks of what is running. Spark Connect does not tell, and gives zeros."""
    if not (context := _context(spark)):
        return 0, 0
    tracker = context.statusTracker()
    stages = list(filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())))
    return sum(stage.numCompletedTasks for stage in stages), sum(stage.numTasks for stage in stages)


def log_errors_only(spark: SparkSession) -> None:
    if context := _context(spark):
        context.setLogLevel("ERROR")


def hadoop_setting(spark: SparkSession, key: str) -> str | None:
    """A setting of Spark's connectors, from a credential store if it is kept in one."""
    if context := _context(spark):
        value = context._jsc.hadoopConfiguration().getPassword(key)
        return "".join(value) if value else None
    return setting(spark, f"spark.hadoop.{key}") or setting(spark, key)


def open_connector(spark: SparkSession, uri: str) -> None:
    """Raise whatever Spark raises without a connector for this URI. Spark Connect cannot be asked in advance."""
    if context := _context(spark):
        context._jvm.org.apache.hadoop.fs.Path(uri).getFileSystem(context._jsc.hadoopConfiguration())


def to_arrow(frame: DataFrame) -> pa.Table:
    if _version(frame.sparkSession.version) >= (4, 0) and hasattr(type(frame), "toArrow"):
        return frame.toArrow()
    return pa.Table.from_pylist([row.asDict() for row in frame.collect()], to_arrow_schema(frame.schema))


def arrow_udf(function: Callable[[pa.Array, pa.Array], pa.Array], result: str) -> Callable[..., Column]:
    """A UDF of two Arrow columns. Before Spark 4.1 they pass through pandas, which is slower."""
    if hasattr(F, "arrow_udf"):
        return F.arrow_udf(function, result)  # type: ignore[call-overload]

    def through_pandas(first: pd.Series, second: pd.Series) -> pd.Series:
        return function(pa.array(first), pa.array(second)).to_pandas()

    return F.pandas_udf(through_pandas, result)  # type: ignore[call-overload]
