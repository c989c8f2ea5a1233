"""Turning what Spark and the operating system raise into a cause and a remedy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from senselib.errors import InputError, SenselibError

_RAISED_ON_AN_EXECUTOR = re.compile(r"senselib\.errors\.(InputError|SenselibError): (.*?)(?:\n\n|\n\s+at |\Z)", re.S)
_RESUME = "Finished stages are kept, so run the same command again."
_MEMORY_REMEDY = (
    "Raise `partitions`, lower word2vec.max_words or word2vec.dimensions, or run fewer tasks at once "
    "(--master local[N], or spark.executor.cores)."
)
_CAUSES = {
    "No space left on device|Disk quota exceeded": (
        "A disk is full: either the one that holds {out}, or Spark's scratch folder (SPARK_LOCAL_DIRS). "
        f"Free some space. {_RESUME}"
    ),
    "Permission denied|Read-only file system|Operation not permitted|AccessDenied|ACCESS_DENIED": (
        "Access was refused ({line}). Check that the driver and the executors may write to {out} and read the inputs."
    ),
    "Not a directory|Mkdirs failed|NO_SUCH_BUCKET|NoSuchBucket": (
        "Cannot write to {out} ({line}). Give --out a folder or bucket that can be written to."
    ),
    r"java\.lang\.OutOfMemoryError|SparkOutOfMemoryError": (
        "Spark's JVM ran out of memory. Raise spark.executor.memory, or SPARK_DRIVER_MEMORY in local mode, "
        f"or raise `partitions`. {_RESUME}"
    ),
    "MemoryError|Cannot allocate memory|Memory allocation still failed": (
        f"A Python worker ran out of memory. Raise spark.executor.pyspark.memory if it is set. "
        f"{_MEMORY_REMEDY} {_RESUME}"
    ),
    "Python worker exited unexpectedly|exceeding (physical )?memory limits|OOMKilled": (
        "A Python worker was killed, most likely for running out of memory. On a cluster raise "
        f"spark.executor.memoryOverhead. {_MEMORY_REMEDY} {_RESUME}"
    ),
    "ModuleNotFoundError": (
        "The executors lack a Python package ({line}). Ship senselib and its dependencies with --archives."
    ),
}


@contextmanager
def explained(out: object) -> Iterator[None]:
    """Re-raise failures with a known cause as senselib's errors. Others pass through."""
    try:
        yield
    except SenselibError:
        raise
    except Exception as error:
        text = f"{type(error).__name__}: {error}"
        if raised := _RAISED_ON_AN_EXECUTOR.search(text):
            raise (InputError if raised[1] == "InputError" else SenselibError)(raised[2].strip()) from error
        for pattern, message in _CAUSES.items():
            if line := re.search(f".{{0,200}}(?:{pattern}).{{0,200}}", text):
                raise SenselibError(message.format(out=out, line=line[0].strip())) from error
        raise
