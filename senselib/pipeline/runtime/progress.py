"""Progress of long stages, sent to the `senselib` logger."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.sql import SparkSession

from senselib.stored.background import every

log = logging.getLogger("senselib")
_REPORT_SECONDS = 20


@contextmanager
def reported(spark: SparkSession, name: str) -> Iterator[None]:
    """Say that a step has started, how far its tasks have come, and how long it took."""
    started, tracker = time.monotonic(), spark.sparkContext.statusTracker()

    def report() -> None:
        stages = list(filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())))
        done, tasks = sum(stage.numCompletedTasks for stage in stages), sum(stage.numTasks for stage in stages)
        log.info("%s: %.0f s%s", name, time.monotonic() - started, f", {done} of {tasks} tasks" if tasks else "")

    log.info("%s ...", name)
    with every(_REPORT_SECONDS, report):
        yield
    log.info("%s: done in %.0f s", name, time.monotonic() - started)
