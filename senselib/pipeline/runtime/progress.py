"""Progress of long steps, sent to the `senselib` logger."""

from contextlib import AbstractContextManager

from pyspark.sql import SparkSession

from senselib.pipeline.runtime import compat
from senselib.store.work import logged


def task_status(spark: SparkSession) -> str:
    done, tasks = compat.task_counts(spark)
    return f", {done} of {tasks} tasks" if tasks else ""


def reported(spark: SparkSession, name: str) -> AbstractContextManager[None]:
    """Say that a step has started, how far its tasks have come, and how long it took."""
    return logged(name, lambda: task_status(spark))
